//! Downloads from Hugging Face, or from a mirror of it.

use std::{
    env,
    fs::File,
    io,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;
use serde_json::Value;
use ureq::{Agent, Body, RequestBuilder, http::Response, typestate::WithoutBody};

use crate::{
    checksum,
    http::{self, escape, header},
    layout,
    provenance::Provenance,
};

/// How many redirects within the hub are followed, as for a repository that was renamed.
const MAX_REDIRECTS: usize = 5;

/// The statuses with which a server says that it is busy or briefly down.
const BUSY: [u16; 5] = [429, 500, 502, 503, 504];

/// How often a request is sent again to a busy server. Unless it names a time, the waits are 1, 2, 4 and 8 seconds.
const MAX_RETRIES: u32 = 4;

/// The longest wait before a retry. Hugging Face counts requests over five minutes.
const MAX_WAIT: Duration = Duration::from_secs(300);

/// A server with Hugging Face's interface.
pub struct Hub {
    endpoint: String,
    token: Option<String>,
    agent: Agent,
}

/// A repository at one commit.
#[derive(Deserialize)]
struct RepositoryInfo {
    /// The commit.
    sha: String,
    #[serde(rename = "siblings")]
    files: Vec<FileInfo>,
    /// The front matter of its model card.
    #[serde(default, rename = "cardData")]
    card: Value,
}

#[derive(Deserialize)]
struct FileInfo {
    #[serde(rename = "rfilename")]
    path: String,
}

impl Hub {
    /// The hub at `endpoint`.
    pub fn new(endpoint: &str, token: Option<&str>) -> Self {
        let token = token.map(str::trim).filter(|token| !token.is_empty()).map(Into::into);
        Self { endpoint: endpoint.trim_end_matches('/').into(), token, agent: http::agent() }
    }

    /// The hub and the token that Hugging Face's own tools would use.
    pub fn from_env() -> Result<Self> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let folder = |name| variable(name).map(PathBuf::from);
        let cache = folder("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = folder("HF_HOME").or(cache.map(|cache| cache.join("huggingface")));
        let token = match (variable("HF_TOKEN"), folder("HF_TOKEN_PATH").or(home.map(|home| home.join("token")))) {
            (None, Some(file)) => foretaste_fs::read_text(&file)?,
            (token, _) => token,
        };
        Ok(Self::new(variable("HF_ENDPOINT").as_deref().unwrap_or("https://huggingface.co"), token.as_deref()))
    }

    /// Downloads a model into the folder `to`, every file from the one commit that `revision` names now.
    pub(crate) fn fetch(&self, id: &str, revision: &str, graph: Option<&str>, to: &Path) -> Result<Provenance> {
        let url = format!("{}/api/models/{id}/revision/{}", self.endpoint, escape(revision).replace('/', "%2F"));
        let answer = self.send(|| self.agent.get(&url), id)?.into_body().read_to_vec()?;
        let info: RepositoryInfo =
            serde_json::from_slice(&answer).context("the hub's answer is not a model's description")?;
        let pinned = !checksum::is_hash(revision) || info.sha.eq_ignore_ascii_case(revision);
        ensure!(pinned && checksum::is_hash(&info.sha), "the hub answered for {:?}, not for {revision}", info.sha);
        let listing: Vec<_> = info.files.into_iter().map(|file| file.path).collect();
        for (path, name) in layout::choose(&listing, graph)? {
            let url = format!("{}/{id}/resolve/{}/{}", self.endpoint, info.sha, escape(path));
            self.download(&url, id, &to.join(name)).with_context(|| format!("cannot download {path:?}"))?;
        }
        let licence = [&info.card["license_name"], &info.card["license"], &info.card["license"][0]];
        let licence = licence.into_iter().find_map(Value::as_str).map(|name| name.escape_debug().to_string());
        Ok(Provenance { source: id.into(), revision: Some(info.sha), licence })
    }

    fn download(&self, url: &str, id: &str, to: &Path) -> Result<()> {
        let expected = self.checksum(url, id)?;
        let body = self.send(|| self.agent.get(url), id)?.into_body();
        let style = ProgressStyle::with_template("{msg:16} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
        let bar = body.content_length().map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style);
        bar.set_message(to.file_name().unwrap_or_default().display().to_string());
        io::copy(&mut bar.wrap_read(body.into_reader()), &mut File::create(to)?)?;
        checksum::check(to, &expected)
    }

    /// What the hub itself says that a file hashes to, before it hands over to a file server.
    fn checksum(&self, url: &str, id: &str) -> Result<String> {
        let mut url = url.to_owned();
        for _ in 0..MAX_REDIRECTS {
            let response = self.send(|| self.agent.head(&url).config().max_redirects(0).build(), id)?;
            let moved = header(&response, "location").and_then(|to| http::redirect_on_same_server(&url, to));
            let tag = header(&response, "x-linked-etag").or(header(&response, "etag").filter(|_| moved.is_none()));
            match (tag.map(|tag| tag.trim_start_matches("W/").trim_matches('"')), moved) {
                (Some(tag), _) if checksum::is_hash(tag) => return Ok(tag.into()),
                (_, Some(moved)) => url = moved,
                _ => break,
            }
        }
        bail!("the hub gives no checksum for it")
    }

    /// Sends the request that `build` makes, and again while the server is busy. Returns the last response.
    fn send_with_retries(&self, build: impl Fn() -> RequestBuilder<WithoutBody>) -> Result<Response<Body>> {
        let mut retries = 0;
        loop {
            let mut request = build();
            if let Some(token) = &self.token {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let response = request.call().with_context(|| format!("cannot reach {}", self.endpoint))?;
            let wait = http::requested_wait(&response).unwrap_or(Duration::from_secs(1 << retries));
            if !BUSY.contains(&response.status().as_u16()) || retries == MAX_RETRIES || wait > MAX_WAIT {
                return Ok(response);
            }
            let notice = ProgressBar::new_spinner();
            notice.set_message(format!("the hub is busy: trying again in {} s", wait.as_secs()));
            thread::sleep(wait);
            notice.finish_and_clear();
            retries += 1;
        }
    }

    /// Sends the request that `build` makes about the repository `id`, and turns a refusal into advice.
    fn send(&self, build: impl Fn() -> RequestBuilder<WithoutBody>, id: &str) -> Result<Response<Body>> {
        let Self { endpoint, token, .. } = self;
        let response = self.send_with_retries(build)?;
        let remedy = match token {
            Some(_) => "check that your token is valid and may read it",
            None => "set HF_TOKEN to an access token of yours",
        };
        match (response.status().as_u16(), header(&response, "x-error-code")) {
            (200..=399, _) => Ok(response),
            (_, Some("GatedRepo")) => bail!("{id} is gated: accept its licence at {endpoint}/{id}, then {remedy}"),
            (_, Some("RevisionNotFound")) => bail!("{id} has no such revision"),
            (401 | 403, _) | (_, Some("RepoNotFound")) => {
                bail!("{endpoint} has no {id} that you may read: if it is private or gated, {remedy}")
            }
            (status, _) if BUSY.contains(&status) => {
                bail!("{endpoint} answered {}: try again later", response.status())
            }
            _ => bail!("{endpoint} answered {}", response.status()),
        }
    }
}

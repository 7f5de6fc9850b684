//! What the user's words name.

use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};

/// How the addresses of archives end. Any other address is a git repository's.
const ARCHIVE_ENDINGS: [&str; 9] = [".zip", ".skill", ".mcpb", ".dxt", ".whl", ".vsix", ".tar", ".tgz", ".gz"];

/// How the addresses start that git may be given. Its other schemes can run a command.
const GIT_SCHEMES: [&str; 6] = ["https://", "http://", "ssh://", "git://", "file://", "git@"];

/// Something that can be fetched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A git repository: `URL[#REFERENCE]`, or `OWNER/REPO[#REFERENCE]` on GitHub.
    Git {
        /// Its address.
        url: String,
        /// A branch or a tag, if not the default branch.
        reference: Option<String>,
    },
    /// An archive, by its address.
    Archive(String),
    /// `npm:NAME[@VERSION]`.
    Npm {
        /// The package's name, with any scope.
        name: String,
        /// A version or a tag, if not the latest.
        version: Option<String>,
    },
    /// `pypi:NAME[==VERSION]`.
    Pypi {
        /// The project's name.
        name: String,
        /// A version, if not the latest.
        version: Option<String>,
    },
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        if let Some(package) = written.strip_prefix("npm:") {
            // A scope starts with `@` too.
            let versioned = package.rsplit_once('@').filter(|(name, _)| !name.is_empty());
            let (name, version) = versioned.map_or((package, None), |(name, version)| (name, Some(version)));
            let is_name = match name.strip_prefix('@') {
                Some(scoped) => is_pair(scoped),
                None => is_word(name),
            };
            ensure!(is_name && version.is_none_or(is_word), "write npm:NAME or npm:NAME@VERSION, with no range");
            return Ok(Self::Npm { name: name.to_owned(), version: version.map(str::to_owned) });
        }
        if let Some(package) = written.strip_prefix("pypi:") {
            let (name, version) =
                package.split_once("==").map_or((package, None), |(name, version)| (name, Some(version)));
            ensure!(is_word(name) && version.is_none_or(is_word), "write pypi:NAME or pypi:NAME==VERSION");
            return Ok(Self::Pypi { name: name.to_owned(), version: version.map(str::to_owned) });
        }

        let (address, reference) =
            written.split_once('#').map_or((written, None), |(address, rest)| (address, Some(rest)));
        let reference = reference.map(str::to_owned);
        let path = address.split('?').next().unwrap_or(address).to_ascii_lowercase();
        let is_on_the_web = path.starts_with("https://") || path.starts_with("http://");
        if is_on_the_web && ARCHIVE_ENDINGS.iter().any(|ending| path.ends_with(ending)) {
            Ok(Self::Archive(address.to_owned()))
        } else if GIT_SCHEMES.iter().any(|scheme| address.starts_with(scheme)) {
            Ok(Self::Git { url: address.to_owned(), reference })
        } else if is_pair(address) {
            Ok(Self::Git { url: format!("https://github.com/{address}"), reference })
        } else {
            bail!(
                "give a git URL, OWNER/REPO, an archive's URL, npm:NAME or pypi:NAME; for a path, use `foretaste scan`"
            )
        }
    }
}

/// Whether `text` can stand in an address as it is, and is no option or relative path.
fn is_word(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-+!".contains(&byte));
    is_plain && !text.starts_with('-') && !text.trim_matches('.').is_empty()
}

fn is_pair(text: &str) -> bool {
    text.split_once('/').is_some_and(|(first, second)| is_word(first) && is_word(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_names_its_source() {
        let git =
            |url: &str, reference: Option<&str>| Source::Git { url: url.into(), reference: reference.map(Into::into) };
        for (written, source) in [
            ("acme/skills", git("https://github.com/acme/skills", None)),
            ("acme/notes.zip#v2", git("https://github.com/acme/notes.zip", Some("v2"))),
            ("git@git.example:a/b.git#fix/one", git("git@git.example:a/b.git", Some("fix/one"))),
            ("https://git.example/a/b", git("https://git.example/a/b", None)),
            ("https://a.example/b.TAR.GZ?raw=1#top", Source::Archive("https://a.example/b.TAR.GZ?raw=1".into())),
            ("npm:@acme/server", Source::Npm { name: "@acme/server".into(), version: None }),
            ("npm:@acme/server@1.2.0", Source::Npm { name: "@acme/server".into(), version: Some("1.2.0".into()) }),
            ("pypi:acme==1.0", Source::Pypi { name: "acme".into(), version: Some("1.0".into()) }),
        ] {
            assert_eq!(written.parse::<Source>().ok(), Some(source), "{written}");
        }
        for written in
            ["", "skills", "./a", "../a", "-u/x", "ext::sh -c id", "npm:", "npm:a/b", "npm:a@^1", "pypi:../a"]
        {
            assert!(written.parse::<Source>().is_err(), "{written}");
        }
    }
}

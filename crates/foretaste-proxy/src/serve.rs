//! `foretaste proxy` and `foretaste ca`.

use std::{
    io::{self, Write},
    net::SocketAddr,
    process::ExitCode,
    sync::{Arc, atomic::Ordering},
};

use anyhow::{Context, Result};
use foretaste_fs::Dirs;
use foretaste_guard::ModelChoice;
use tokio::net::TcpListener;

use crate::{
    GuardArgs,
    inspector::Inspector,
    net::{
        authority::Authority,
        dial::{Dialer, EXTRA_ROOTS},
        routes::Routes,
    },
    run::signals::Signals,
    say,
    server::{Gateway, Proxy},
};

const ADDRESS: &str = "127.0.0.1:8787";

/// Runs the proxy alone.
#[derive(clap::Args, Debug)]
pub struct Serve {
    /// The address to listen on; beyond loopback, clients need the credential from `foretaste ca`
    #[arg(long, value_name = "ADDR", default_value = ADDRESS)]
    listen: String,
    #[command(flatten)]
    guard: GuardArgs,
}

impl Serve {
    /// Serves until it is interrupted. Any `models` read in place of the profile's.
    pub fn run(self, models: Vec<ModelChoice>) -> Result<ExitCode> {
        let guard = self.guard.open("proxy", models)?.with_listener(say);
        let (authority, dialer) = (authority(guard.dirs())?, Dialer::new(&crate::variables())?);
        let inspector = Arc::new(Inspector::new(guard, self.guard.scan_prompt));
        crate::block_on(async {
            let mut signals = Signals::new()?;
            let listener = TcpListener::bind(&self.listen).await;
            let listener = listener.with_context(|| format!("cannot listen on {}", self.listen))?;
            let address: SocketAddr = listener.local_addr()?;
            let proxy = Arc::new(Proxy {
                routes: self.guard.upstream.clone().map_or(Routes::Providers, Routes::One),
                client: dialer.at(address).client(),
                credential: (!address.ip().is_loopback()).then(|| authority.credential.clone()),
                gateway: Some(Gateway::new(authority, &dialer.at(address), inspector.clone(), self.guard.upstream)),
                inspector: inspector.clone(),
                seen: Default::default(),
            });
            say(&format!("listening on http://{address} with the {} profile", inspector.guard.profile().name));
            if proxy.credential.is_some() {
                say("clients need a credential: `foretaste ca --proxy HOST:PORT` prints it");
            }
            tokio::spawn(proxy.clone().listen(listener));
            signals.next().await;
            crate::summarise(&inspector.guard, proxy.seen.load(Ordering::Relaxed));
            Ok(ExitCode::SUCCESS)
        })
    }
}

fn authority(dirs: &Dirs) -> Result<Authority> {
    Authority::at(&dirs.config.join("ca.json"))
}

/// Prints what a guest needs.
#[derive(clap::Args, Debug)]
pub struct Ca {
    /// The proxy's address, as the guest reaches it
    #[arg(long, value_name = "HOST:PORT", default_value = ADDRESS)]
    proxy: hyper::http::uri::Authority,
    /// Print only the certificate
    #[arg(long, conflicts_with = "env")]
    cert: bool,
    /// Print only the variables, as NAME=value lines
    #[arg(long)]
    env: bool,
    /// Where the guest keeps the certificate
    #[arg(long, value_name = "PATH", default_value = "/usr/local/share/ca-certificates/foretaste.crt")]
    cert_path: String,
}

impl Ca {
    /// Makes the authority on first use. Its key is never printed.
    pub fn run(self) -> Result<ExitCode> {
        let (authority, mut out) = (authority(&Dirs::user()?)?, io::stdout().lock());
        let both = !self.cert && !self.env;
        if both {
            writeln!(out, "# In the guest, never on this machine, save this as {}:", self.cert_path)?;
        }
        if !self.env {
            write!(out, "{}", authority.certificate)?;
        }
        if both {
            writeln!(out, "\n# Then set these there. The URL holds the proxy's credential.")?;
        }
        if !self.cert {
            let url = format!("http://foretaste:{}@{}", authority.credential, self.proxy);
            for (name, value) in guest_variables(&url, &self.cert_path) {
                writeln!(out, "{name}={value}")?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// What makes a guest's programs use the proxy at `url`, and its agents trust the `certificates` in a file.
pub fn guest_variables(url: &str, certificates: &str) -> Vec<(String, String)> {
    let proxies = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"].map(|name| (name, url));
    let local = ["NO_PROXY", "no_proxy"].map(|name| (name, "localhost,127.0.0.1,::1"));
    let trust = EXTRA_ROOTS.map(|name| (name, certificates));
    proxies.into_iter().chain(local).chain(trust).map(|(name, value)| (name.into(), value.into())).collect()
}

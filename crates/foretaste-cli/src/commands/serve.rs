//! `foretaste proxy` and `foretaste ca`.

use std::{
    io::{self, Write},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Context, Result};
use foretaste_fs::Dirs;
use foretaste_proxy::{Authority, Dialer, Gateway, Proxy, Routes, guest_variables};
use tokio::net::TcpListener;

use super::{
    proxy_session::{ProxyArgs, block_on, say, summarise, variables},
    run::Signals,
};

const ADDRESS: &str = "127.0.0.1:8787";

/// Runs the proxy alone.
#[derive(clap::Args, Debug)]
pub struct Serve {
    /// The address to listen on; beyond loopback, clients need the credential from `foretaste ca`
    #[arg(long, value_name = "ADDR", default_value = ADDRESS)]
    listen: String,
    #[command(flatten)]
    proxy: ProxyArgs,
}

impl Serve {
    /// Serves until it is interrupted.
    pub fn run(self) -> Result<ExitCode> {
        let guard = self.proxy.guard("proxy")?.with_listener(say);
        let (authority, dialer) = (authority(guard.dirs())?, Dialer::new(&variables())?);
        let inspector = self.proxy.inspector(guard, "");
        block_on(async {
            let mut signals = Signals::new()?;
            let listener = TcpListener::bind(&self.listen).await;
            let listener = listener.with_context(|| format!("cannot listen on {}", self.listen))?;
            let address = listener.local_addr()?;
            let dialer = dialer.at(address);
            let routes = self.proxy.upstream.clone().map_or(Routes::Providers, Routes::One);
            let mut proxy = Proxy::new(inspector.clone(), routes, &dialer);
            proxy.credential = (!address.ip().is_loopback()).then(|| authority.credential.clone());
            proxy.gateway = Some(Gateway::new(authority, &dialer, inspector.clone(), self.proxy.upstream));
            let proxy = Arc::new(proxy);
            say(&format!("listening on http://{address} with the {} profile", inspector.guard.profile().name));
            if proxy.credential.is_some() {
                say("clients need a credential: `foretaste ca --proxy HOST:PORT` prints it");
            }
            tokio::spawn(proxy.clone().listen(listener));
            signals.next().await;
            summarise(&proxy);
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
    proxy: http::uri::Authority,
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

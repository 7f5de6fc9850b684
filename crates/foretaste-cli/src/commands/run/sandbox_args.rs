//! The flags that set up a sandbox, and how they add to what the profile has saved.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use foretaste_guard::{Floor, Profile, PublishedPort, SharedPath};
use foretaste_sandbox::{Shared, can_be_reached};

use crate::commands::proxy_session::say;

/// The flags that set up a sandbox.
#[derive(clap::Args, Clone, Debug)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxArgs {
    /// Confine the agent to the project, with the proxy as its only way out (Linux, bubblewrap)
    #[arg(long)]
    pub sandbox: bool,
    /// Let the agent read this file or folder too
    #[arg(long, value_name = "PATH", requires = "sandbox")]
    read: Vec<PathBuf>,
    /// Let the agent write this file or folder too
    #[arg(long, value_name = "PATH", requires = "sandbox")]
    write: Vec<PathBuf>,
    /// Pass on this environment variable too; NAME may end in *
    #[arg(long, value_name = "NAME", requires = "sandbox")]
    env: Vec<String>,
    /// Let this machine connect to the agent's server on PORT, at 127.0.0.1:PORT or 127.0.0.1:OUTSIDE
    #[arg(long, value_name = "[OUTSIDE:]PORT", requires = "sandbox")]
    publish: Vec<PublishedPort>,
    /// Let the agent connect to this machine's server on a loopback port
    #[arg(long, value_name = "[ADDRESS:]PORT", requires = "sandbox", value_parser = loopback_address)]
    reach: Vec<SocketAddr>,
    /// Keep nothing that is written, and share only the files and variables that flags name. This is for programs
    /// that Foretaste itself starts, such as a stranger's MCP server
    #[arg(long, hide = true, requires = "sandbox", conflicts_with_all = ["publish", "reach"])]
    disposable: bool,
}

impl SandboxArgs {
    /// What the agent gets, by these flags and by `profile`.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn shared(&self, profile: &Profile) -> Result<Shared> {
        if self.disposable {
            let Self { read, write, env, .. } = self.clone();
            return Ok(Shared { read, write, variables: env, ..Shared::default() });
        }

        let (mut reach, unreachable): (Vec<_>, _) =
            profile.loopback_addresses().into_iter().partition(|address| can_be_reached(*address));
        for &address in &self.reach {
            let is_permitted =
                profile.allows_private(address) || !profile.floor().is_some_and(Floor::blocks_other_hosts);
            ensure!(is_permitted, "this machine's floor does not let a sandbox reach {address}: ask its administrator");
            reach.push(address);
        }
        for address in unreachable {
            say(&format!(
                "only a program that is told to use the proxy can reach {} as `private_addresses` lists it. \
                 For all others, list it with a port from 1024 up",
                address.ip()
            ));
        }

        let saved = &profile.sandbox;
        let paths = |saved: &[SharedPath], typed: &[PathBuf]| {
            saved.iter().map(|path| &path.0).chain(typed).cloned().collect::<Vec<_>>()
        };
        // A flag moves a saved port, so that a second session can start while the first one has it.
        let is_moved = |port: &PublishedPort| self.publish.iter().any(|typed| typed.inside == port.inside);
        let publish = saved.publish.iter().filter(|port| !is_moved(port)).chain(&self.publish);
        Ok(Shared {
            read: paths(&saved.read, &self.read),
            write: paths(&saved.write, &self.write),
            variables: [&saved.env[..], &self.env].concat(),
            publish: publish.map(|port| (port.outside, port.inside)).collect(),
            reach: reach.into_iter().collect(),
            keep_writes: true,
            ..Shared::default()
        })
    }
}

fn loopback_address(text: &str) -> Result<SocketAddr> {
    let bare_port = text.parse().map(|port| SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port));
    let address = bare_port.ok().or(text.parse().ok()).filter(|address| can_be_reached(*address));
    address.context("write a loopback port from 1024 up, such as 5432 or [::1]:5432. The proxy has 47100")
}

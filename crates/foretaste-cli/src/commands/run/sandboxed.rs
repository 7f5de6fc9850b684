//! The half of `run --sandbox` that is outside.

use std::{fs, process::ExitStatus, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use data_encoding::BASE64;
use foretaste_agents::{hook_protocol, launcher_for};
use foretaste_hooks::{User, setup};
use foretaste_proxy::{Authority, Gateway, Proxy, guest_variables};
use foretaste_sandbox::{PROXY, PROXY_SOCKET, SIGNAL_SOCKET, Sandbox, Shared};
use tokio::{io::AsyncWriteExt, net::UnixListener};

use super::{
    launch::{AgentRun, Environment},
    signals::Signals,
};
use crate::commands::proxy_session::say;

/// The variables by which programs other than the agents are told all the roots that they trust.
const ALL_ROOTS: [&str; 4] = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"];

/// Runs the agent to its end in a sandbox, and returns how it ended, with its proxy.
pub async fn run(run: &mut AgentRun<'_>, mut shared: Shared) -> Result<(ExitStatus, Arc<Proxy>)> {
    let launch = &mut run.launch;
    let (authority, roots) = (Authority::temporary()?, launch.scratch.join("roots.pem"));
    let roots_name = roots.to_str().context("the temporary folder's name is not text")?;
    launch.proxy = PROXY.into();
    launch.is_confined = true;
    launch.set.extend(guest_variables(PROXY, roots_name));
    launch.set.extend(ALL_ROOTS.map(|name| (name.into(), roots_name.into())));
    launch.set.extend(["ALL_PROXY", "all_proxy"].map(|name| (name.into(), String::new())));
    let (mut proxy, dialer) = run.prepare()?;
    let AgentRun { program, launch, inspector, upstream, console } = &*run;
    let trusted: String = foretaste_proxy::roots(&launch.vars).iter().map(|root| pem(root)).collect();
    fs::write(&roots, format!("{}{trusted}", authority.certificate))?;
    proxy.gateway = Some(Gateway::new(authority, &dialer, inspector.clone(), upstream.clone()));

    let listen = |name| UnixListener::bind(launch.scratch.join(name)).context("cannot listen in the temporary folder");
    let (requests, calls) = (listen(PROXY_SOCKET)?, listen(SIGNAL_SOCKET)?);
    let proxy = Arc::new(proxy);
    let served = proxy.clone();
    tokio::spawn(async move {
        loop {
            served.accepted(requests.accept().await.map(|(stream, _)| stream)).await;
        }
    });

    let mut signals = Signals::new()?;
    if let Some(protocol) = hook_protocol(launcher_for(program).name) {
        shared.hook_programs = setup::hook_programs(&User::current()?, protocol);
    }
    let (sandbox, command) = Sandbox::new(&shared, program, launch, inspector.guard.dirs())?;
    let mut bubblewrap = run.spawn(command, Environment::Whole).context("cannot start bubblewrap")?;
    let mut inside = tokio::select! {
        accepted = calls.accept() => accepted.ok(),
        _ = bubblewrap.wait() => tokio::time::timeout(Duration::from_millis(100), calls.accept()).await.ok().and_then(Result::ok),
    };
    drop(calls);
    let status = loop {
        tokio::select! {
            status = bubblewrap.wait() => break status,
            signal = signals.next_for_agent(console.is_none()) => if let Some((inside, _)) = &mut inside {
                inside.write_u8(signal).await.ok();
            },
        }
    };
    console.iter().for_each(|console| console.close());
    sandbox.finish().iter().for_each(|note| say(note));
    ensure!(inside.is_some(), Sandbox::FAILED);
    Ok((status?, proxy))
}

fn pem(certificate: &[u8]) -> String {
    let lines: Vec<_> = certificate.chunks(48).map(|line| BASE64.encode(line)).collect();
    format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
}

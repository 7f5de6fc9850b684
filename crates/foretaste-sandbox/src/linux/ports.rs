//! Ports that cross the sandbox's wall, in either direction.
//!
//! The sandbox has a network of its own, so each connection is relayed over a socket in the scratch folder.
//! The outside makes and listens on all of those sockets. If it connected to one that the inside had made,
//! a link in its place could lead to any socket of the user's.

use std::{
    fs,
    io::{self, Read, Write},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    os::unix::net::{UnixListener, UnixStream},
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result, ensure};

use crate::{Shared, can_be_reached};

/// The file that tells the inside what to relay. It has a line for each socket: the address at which to
/// listen for the agent, or the bare port of the agent's own server.
const LIST_FILE: &str = "ports";

fn socket(folder: &Path, line: usize) -> PathBuf {
    folder.join(format!("port{line}"))
}

/// Starts the outer half of each relay. They last as long as this process.
pub fn open_outside(folder: &Path, shared: &Shared) -> Result<()> {
    let mut lines = Vec::new();
    for &address in &shared.reach {
        ensure!(
            can_be_reached(address),
            "cannot reach {address}: name a loopback port from 1024 up, other than the proxy's"
        );
        let inside = UnixListener::bind(socket(folder, lines.len()))?;
        lines.push(address.to_string());
        thread::spawn(move || {
            for agent in inside.incoming().flatten() {
                thread::spawn(move || relay(&TcpStream::connect(address)?, &agent));
            }
        });
    }
    for (&outside, &port) in &shared.publish {
        let is_reached = shared.reach.iter().any(|address| [outside, port].contains(&address.port()));
        ensure!(!is_reached, "cannot publish port {port} at {outside}: the agent reaches this machine on one of them");
        let clients = TcpListener::bind((Ipv4Addr::LOCALHOST, outside))
            .with_context(|| format!("cannot publish at port {outside}: choose another with --publish OTHER:{port}"))?;
        let inside = UnixListener::bind(socket(folder, lines.len()))?;
        lines.push(port.to_string());
        thread::spawn(move || {
            for client in clients.incoming().flatten() {
                // The inside always has one connection waiting. A byte tells it that a client has come.
                let Ok((mut waiting, _)) = inside.accept() else { continue };
                thread::spawn(move || waiting.write_all(&[0]).and_then(|()| relay(&client, &waiting)));
            }
        });
    }
    Ok(fs::write(folder.join(LIST_FILE), lines.join("\n"))?)
}

/// Starts the inner half of each relay.
pub fn open_inside(folder: &Path) -> Result<()> {
    for (index, line) in fs::read_to_string(folder.join(LIST_FILE))?.lines().enumerate() {
        let socket = socket(folder, index);
        if let Ok(port) = line.parse::<u16>() {
            thread::spawn(move || relay_inwards(&socket, port));
            continue;
        }
        let address: SocketAddr = line.parse()?;
        match TcpListener::bind(address) {
            Ok(listener) => relay_outwards(listener, socket),
            // With IPv6 switched off, the outside has nothing at that address either.
            Err(_) if address.is_ipv6() => {}
            Err(error) => return Err(error).context(format!("cannot listen at {address} in the sandbox")),
        }
    }
    Ok(())
}

/// Relays each of the agent's connections to `socket`, in the background.
pub fn relay_outwards(listener: TcpListener, socket: PathBuf) {
    thread::spawn(move || {
        for agent in listener.incoming().flatten() {
            let outside = UnixStream::connect(&socket);
            thread::spawn(move || relay(&agent, &outside?));
        }
    });
}

/// Relays each client that the outside announces on `socket` to the agent's server.
fn relay_inwards(socket: &Path, port: u16) -> io::Result<()> {
    // A server that listens on `localhost` may have taken either.
    let addresses = [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()].map(|ip| SocketAddr::new(ip, port));
    loop {
        let mut outside = UnixStream::connect(socket)?;
        outside.read_exact(&mut [0])?;
        thread::spawn(move || relay(&TcpStream::connect(&addresses[..])?, &outside));
    }
}

/// Copies both ways. Each side may stop sending and still get the rest of its answer.
fn relay(mut network: &TcpStream, mut socket: &UnixStream) -> io::Result<()> {
    network.set_nodelay(true)?;
    thread::scope(|scope| {
        scope.spawn(move || {
            io::copy(&mut network, &mut socket).ok();
            socket.shutdown(Shutdown::Write)
        });
        let copied = io::copy(&mut socket, &mut network);
        network.shutdown(if copied.is_ok() { Shutdown::Write } else { Shutdown::Both })
    })
}

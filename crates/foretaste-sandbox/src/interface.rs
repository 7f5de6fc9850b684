//! What the two sides of a sandbox, and the command that starts it, agree on.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    net::SocketAddr,
    path::PathBuf,
};

/// The proxy, as the agent sees it.
pub const PROXY: &str = "http://127.0.0.1:47100";
/// The name, in the launch's scratch folder, of the socket on which the proxy must listen.
pub const PROXY_SOCKET: &str = "proxy";
/// The socket to which the sandbox connects once it stands. Each byte sent there is a signal for the agent.
pub const SIGNAL_SOCKET: &str = "signals";
/// The hidden subcommand that must call `inside`.
pub const INSIDE_COMMAND: &str = "inside-sandbox";
/// Why there is no sandbox on other systems.
pub const LINUX_ONLY: &str = "--sandbox needs Linux. Here, run the agent in a VM or a dev container \
                              behind `foretaste proxy`: `foretaste ca` prints what the guest needs";

/// What the user lets the agent have, beyond the project and the agent's own files.
#[derive(Clone, Debug, Default)]
pub struct Shared {
    /// Files and folders that it may read.
    pub read: Vec<PathBuf>,
    /// Files and folders that it may write.
    pub write: Vec<PathBuf>,
    /// The names of environment variables to pass on. A name may end in `*`.
    pub variables: Vec<String>,
    /// Its servers that this machine may connect to: each port here, with the port in the sandbox.
    pub publish: BTreeMap<u16, u16>,
    /// This machine's servers that it may connect to, at the same addresses. See [`can_be_reached`].
    pub reach: BTreeSet<SocketAddr>,
    /// Whether its home directory and `/tmp` are kept for the project's next session, or thrown away.
    pub keep_writes: bool,
    /// The paths by which its hooks name Foretaste. A hook that cannot start would stop every prompt.
    pub hook_programs: Vec<PathBuf>,
}

/// Whether this process runs in a sandbox of Foretaste's, where the user's profile, allow list and trace are out of
/// reach. A project can set variables, but not the first process's arguments.
pub fn is_inside() -> bool {
    let first = fs::read_to_string("/proc/1/cmdline").unwrap_or_default();
    let words: Vec<_> = first.split('\0').collect();
    let started = |words: &[&str]| words[0] == "--" && words[1].contains("foretaste") && words[2] == INSIDE_COMMAND;
    words[0].ends_with("bwrap") && words.windows(3).any(started)
}

/// Whether the sandbox can offer `address` on its own network. Nothing there may listen below port 1024.
pub fn can_be_reached(address: SocketAddr) -> bool {
    address.ip().is_loopback() && address.port() >= 1024 && !PROXY.ends_with(&format!("//{address}"))
}

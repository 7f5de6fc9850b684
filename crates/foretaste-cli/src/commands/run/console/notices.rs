//! The hook through which an agent prints Foretaste's notices in its own conversation.
//!
//! The hook only fetches text, from a socket that works inside a sandbox too. Nothing is read from that socket, so
//! nothing can be answered through it.

use std::{
    env,
    io::{self, Write},
    os::unix::net::{UnixListener, UnixStream},
    path::Path,
    sync::Arc,
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use super::inbox::Inbox;

pub const SUBCOMMAND: &str = "fetch-notices";

/// How long a client may take to read its notices, while the next one waits.
const WRITE_TIMEOUT: Duration = Duration::from_secs(1);

/// Listens in `folder`, and returns the hook's command.
pub fn serve(folder: &Path, inbox: Arc<Inbox>) -> Option<String> {
    let (program, socket) = (env::current_exe().ok()?, folder.join("notices"));
    let listener = UnixListener::bind(&socket).ok()?;
    thread::spawn(move || {
        for mut hook in listener.incoming().flatten() {
            hook.set_write_timeout(Some(WRITE_TIMEOUT)).ok();
            hook.write_all(inbox.take_notices_for_hook().join("\n").as_bytes()).ok();
        }
    });
    shlex::try_join([program.to_str()?, SUBCOMMAND, socket.to_str()?]).ok()
}

/// Answers the event on standard input with the notices that are due. It never stops the agent.
pub fn answer_hook(socket: &Path) {
    let event: Value = serde_json::from_reader(io::stdin().lock()).unwrap_or_default();
    // What a sub-agent's hook says is folded away, so the notices are left for the main conversation.
    if event["agent_id"].is_string() {
        return;
    }
    let notices = UnixStream::connect(socket).and_then(io::read_to_string).unwrap_or_default();
    if !notices.is_empty() {
        writeln!(io::stdout(), "{}", json!({"systemMessage": notices})).ok();
    }
}

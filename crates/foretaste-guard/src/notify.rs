//! Reaching the user, whose terminal belongs to the agent.
//!
//! A message goes to a listener that the caller supplies, and to the desktop through the system's
//! own command.

use std::{
    collections::HashSet,
    env,
    process::{Command, Stdio},
    sync::{Mutex, mpsc},
    thread,
    time::Duration,
};

use foretaste_finding::one_line;

use crate::sync::locked;

/// How long we wait to learn whether a desktop showed a message. The command is normally done in
/// milliseconds, but hangs where a session bus is configured and absent.
const DESKTOP_TIMEOUT: Duration = Duration::from_secs(2);

type Listener = Box<dyn Fn(&str) + Send + Sync>;

/// Sends one-line messages to the user.
#[derive(Default)]
pub(crate) struct Notifier {
    /// The caller's own way of showing a message.
    pub listener: Option<Listener>,
    /// Whether messages also go to the desktop.
    pub use_desktop: bool,
    /// Set if the caller puts questions to the user itself: the name of the key with which the user calls them up.
    pub review_key: Option<&'static str>,
    /// The warnings that have been given, so that a lasting trouble is mentioned once.
    warnings: Mutex<HashSet<String>>,
}

impl Notifier {
    pub(crate) fn new(use_desktop: bool) -> Self {
        Self { use_desktop, ..Self::default() }
    }

    /// Sends `message`, without waiting for the desktop.
    pub(crate) fn tell(&self, message: &str) {
        self.tell_listener(message);
        self.send_to_desktop(message);
    }

    /// Sends `message`, and says whether a desktop showed it.
    pub(crate) fn tell_and_confirm(&self, message: &str) -> bool {
        self.tell_listener(message);
        self.tell_desktop(message)
    }

    /// As [`tell_and_confirm`](Self::tell_and_confirm), but the listener is not told.
    pub(crate) fn tell_desktop(&self, message: &str) -> bool {
        self.send_to_desktop(message).is_some_and(|shown| shown.recv_timeout(DESKTOP_TIMEOUT) == Ok(true))
    }

    /// Tells of a trouble of Foretaste's own, unless that has been done.
    pub(crate) fn warn(&self, message: &str) {
        let is_new = locked(&self.warnings).insert(message.to_owned());
        if is_new {
            self.tell(&one_line(message));
        }
    }

    fn tell_listener(&self, message: &str) {
        if let Some(listener) = &self.listener {
            listener(message);
        }
    }

    /// If the message went to a desktop, returns where word will come of whether it was shown.
    fn send_to_desktop(&self, message: &str) -> Option<mpsc::Receiver<bool>> {
        if !self.use_desktop {
            return None;
        }
        let mut command = desktop_command(message)?;
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
        let (sender, shown) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(child.wait().is_ok_and(|status| status.success()))).ok()?;
        Some(shown)
    }
}

/// The command that shows `message`, if the user is at a desktop.
fn desktop_command(message: &str) -> Option<Command> {
    if cfg!(target_os = "macos") {
        if env::var_os("SSH_CONNECTION").is_some() {
            return None;
        }
        // The message is an argument, so it is never read as AppleScript.
        let script = ["on run argv", "display notification (item 1 of argv) with title \"Foretaste\"", "end run"];
        let mut command = Command::new("/usr/bin/osascript");
        command.args(script.iter().flat_map(|line| ["-e", line])).args(["--", message]);
        return Some(command);
    }
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return None;
    }
    // The body is markup, and notify-send undoes backslash escapes in it.
    let body = message.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\\', "\\\\");
    let mut command = Command::new(foretaste_fs::which("notify-send").first()?);
    command.args(["--app-name=Foretaste", "--", "Foretaste", &body]);
    Some(command)
}

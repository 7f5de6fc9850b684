//! A terminal for a full-screen agent: a tmux server of its own, whose screen can be read.

use std::{
    thread,
    time::{Duration, Instant},
};

use serde_json::json;

use crate::{Agent, World, foretaste_binary};

const WAIT_TIMEOUT: Duration = Duration::from_secs(120);

/// The agents take a quick Enter for part of a paste, and Foretaste takes no keys just after a question appears.
const PAUSE: Duration = Duration::from_secs(1);

/// A shell in a world's project, with `foretaste` on its path. The server ends when this is dropped.
pub struct Screen<'a>(&'a World);

impl<'a> Screen<'a> {
    /// Starts it, and settles what the agent would ask at its first start.
    pub fn start(world: &'a World) -> Self {
        if world.agent == Agent::Claude {
            let project = world.project.to_string_lossy();
            let state = json!({"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true,
                "customApiKeyResponses": {"approved": ["dummy"]}, "projects": {project: {"hasTrustDialogAccepted": true}}});
            let settings = json!({"permissions": {"allow": ["Bash", "Read"], "defaultMode": "default"}});
            world.write(world.home.join(".claude.json"), &state.to_string());
            world.write(world.home.join(".claude/settings.json"), &settings.to_string());
        } else {
            world.write(world.home.join(".codex/auth.json"), &json!({"OPENAI_API_KEY": "dummy"}).to_string());
        }
        let programs = foretaste_binary().with_file_name("");
        let shell = format!("PATH='{}':$PATH exec bash --norc", programs.display());
        let screen = Self(world);
        // Claude Code shortens its command for resuming to fit the width.
        screen.tmux(&["new-session", "-d", "-x", "200", "-y", "60", &shell]);
        screen
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let mut tmux = self.0.command("tmux");
        tmux.env("TMUX_TMPDIR", &self.0.home).env("LANG", "C.UTF-8").args(["-L", "e2e", "-f", "/dev/null"]);
        self.0.run(tmux.args(arguments)).output
    }

    /// What is on the screen.
    pub fn text(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J"])
    }

    /// Presses a key, by tmux's name for it.
    pub fn press(&self, key: &str) {
        thread::sleep(PAUSE);
        self.tmux(&["send-keys", key]);
    }

    /// Types `line` and Enter.
    pub fn enter(&self, line: &str) {
        thread::sleep(PAUSE);
        self.tmux(&["send-keys", "-l", line]);
        self.press("Enter");
    }

    /// Waits until the screen shows `wanted`, and returns it.
    #[track_caller]
    pub fn wait_for(&self, wanted: &str) -> String {
        self.wait_until(wanted, |text| text.contains(wanted))
    }

    /// Waits until `is_done` holds for the screen's text, and returns that. `what` names the wait if it fails.
    #[track_caller]
    pub fn wait_until(&self, what: &str, is_done: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let text = self.text();
            if is_done(&text) {
                return text;
            }
            assert!(start.elapsed() < WAIT_TIMEOUT, "waited in vain for {what:?}:\n{text}");
            thread::sleep(Duration::from_millis(300));
        }
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

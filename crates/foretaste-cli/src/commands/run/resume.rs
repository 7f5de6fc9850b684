//! Leaves a session so that resuming it does no harm.
//!
//! An agent can resume a session with no proxy in front of it, and then sends its own copy of the history. So at the
//! end of a run that copy is scrubbed, and the settings file that the agent may name in its command for resuming is
//! made to guard by hooks.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::Result;
use foretaste_agents::{
    hook_protocol,
    launch::{Launch, Launcher, Resuming},
    transcript_formats,
};
use foretaste_guard::{Guard, one_line, routing::Removal};
use foretaste_hooks::{User, setup};
use foretaste_proxy::Inspector;
use serde_json::Value;

use super::scrub::Scrubber;
use crate::commands::proxy_session::say;

/// A transcript shows its format in one of its first records.
const RECORDS_TO_RECOGNISE: usize = 20;

/// Where the settings of the session of `guard` go. The oldest of those of earlier sessions are cleared away.
pub fn settings_file(guard: &Guard) -> PathBuf {
    let folder = foretaste_fs::paths::real(&guard.dirs().state).join("resume");
    foretaste_fs::log::prune(&folder);
    // Claude Code names the file only if its command then fits on one line.
    folder.join(format!("{}.json", &foretaste::content_id("settings", &guard.session().id)[..8]))
}

/// Replaces the settings that point at the proxy, which is gone, with the user's own and Foretaste's hooks.
pub fn leave_hooks_in_settings(launcher: &Launcher, launch: &Launch) {
    let (Some(own_settings), Some(protocol)) = (&launch.own_settings, hook_protocol(launcher.name)) else { return };
    let with_hooks = |_: Option<&str>| -> Result<Option<String>> {
        setup::with_hooks(&User::current()?, protocol, &own_settings.to_string()).map(Some)
    };
    if let Err(error) = foretaste_fs::update(&launch.settings_file, with_hooks) {
        say(&one_line(&format!("the agent's own command for resuming will not work: {error:#}")));
    }
}

/// Scrubs the transcripts of the run, and says how to resume it if anything was kept from the model or `is_interactive`.
/// `run_command` is what the user typed, up to the agent's own arguments.
pub fn close_transcripts(
    launcher: &Launcher,
    inspector: &Inspector,
    launch: &Launch,
    run_command: &str,
    is_interactive: bool,
) {
    let (name, removals) = (launcher.name, inspector.router.removals());
    if removals.is_empty() && !is_interactive {
        return;
    }
    let transcripts = find_transcripts(name, &launch.home, &inspector.guard.agent_sessions());
    let (Some(resuming), Some((latest, latest_id))) = (&launcher.resuming, transcripts.first()) else {
        if !removals.is_empty() {
            say(&format!(
                "if {name} has kept this session, resume it only under `foretaste run`: its own copy holds what was withheld"
            ));
        }
        return;
    };
    if !removals.is_empty() {
        scrub(&transcripts, &removals, resuming);
    }
    // The agent has just printed a command of its own, which looks as good.
    let how = if launch.is_confined { "in the sandbox" } else { "behind the proxy" };
    let command = format!("{run_command} {}{} {latest_id}", place_arguments(latest, resuming), resuming.argument);
    say(&format!("to resume {how}, use this and not {name}'s own command:\n  {command}"));
}

/// The arguments that lead back to where the session last worked, each with a space after it.
fn place_arguments(transcript: &Path, resuming: &Resuming) -> String {
    let mut latest = String::new();
    for record in records(transcript) {
        if let Some(arguments) = (resuming.place_arguments)(&record) {
            latest = arguments.iter().map(|argument| format!("{argument} ")).collect();
        }
    }
    latest
}

/// The records of a transcript, as far as it can be read. A line that is not JSON gives a null.
fn records(transcript: &Path) -> impl Iterator<Item = Value> {
    let lines = File::open(transcript).into_iter().flat_map(|file| BufReader::new(file).lines()).map_while(Result::ok);
    lines.map(|line| serde_json::from_str(&line).unwrap_or_default())
}

fn scrub(transcripts: &[(PathBuf, String)], removals: &[Removal], resuming: &Resuming) {
    let warn = |what: &str, error: anyhow::Error| {
        say(&one_line(&format!(
            "WARNING: {what} still holds withheld text, which a plain resume would send: {error:#}"
        )));
    };
    let scrubber = match Scrubber::new(removals) {
        Ok(scrubber) => scrubber,
        Err(error) => return warn("the transcript", error),
    };
    let mut is_changed = false;
    for (path, _) in transcripts {
        match scrubber.scrub_file(path, |record| !(resuming.is_signed)(record)) {
            Ok(changed) => is_changed |= changed,
            Err(error) => warn(&path.display().to_string(), error),
        }
    }
    if is_changed {
        say("what was withheld or masked has been taken out of the agent's transcript too");
    }
}

/// The transcripts of `agent` that belong to the sessions with these `ids`, newest first, each with its session's id.
fn find_transcripts(agent: &str, home: &Path, ids: &[String]) -> Vec<(PathBuf, String)> {
    if ids.is_empty() {
        return Vec::new();
    }
    let mut found = Vec::new();
    for path in foretaste_replay::find_transcripts(home) {
        if let Some(id) = ids.iter().find(|id| path.to_string_lossy().contains(id.as_str()))
            && is_transcript_of(agent, &path)
        {
            found.push((path, id.clone()));
        }
    }
    found
}

/// A confined agent chooses both the ids and the names in its folder, and must not have other files changed for it.
fn is_transcript_of(agent: &str, path: &Path) -> bool {
    let Some(format) = transcript_formats().find(|format| format.agent == agent) else { return false };
    if !fs::symlink_metadata(path).is_ok_and(|file| file.is_file()) {
        return false;
    }
    records(path).take(RECORDS_TO_RECOGNISE).any(|record| (format.recognises)(&record))
}

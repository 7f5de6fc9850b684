//! The list of agents, and the ways to look one up.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
};

use crate::{
    agent::Agent,
    antigravity, claude, codex, copilot, cursor,
    files::Files,
    gemini,
    hooks::{HookProtocol, path_under},
    launch::{self, Launcher},
    markup::PromptMarkup,
    opencode, others,
    transcripts::TranscriptFormat,
};

/// The agents that have a folder here. Those of which only the files are known are in `others.rs`.
static AGENTS: &[&Agent] = &[
    &claude::AGENT,
    &codex::AGENT,
    &gemini::AGENT,
    &opencode::AGENT,
    &cursor::AGENT,
    &copilot::AGENT,
    &antigravity::AGENT,
];

/// The files of every agent.
pub fn all_files() -> impl Iterator<Item = &'static Files> {
    AGENTS.iter().map(|agent| agent.files).chain(others::FILES)
}

/// The files of the agent called `name`, such as `claude`.
pub fn files_of(name: &str) -> Option<&'static Files> {
    all_files().find(|files| files.agent == name)
}

/// Where a file or folder of `agent`'s is, given its `usual` place under `home`. A variable may have moved it.
pub fn user_path(agent: &str, home: &Path, usual: &str) -> PathBuf {
    let moved = files_of(agent).and_then(|files| files.relocation).and_then(|(variable, folder)| {
        let moved = env::var_os(variable).map(PathBuf::from).filter(|moved| moved.is_absolute())?;
        Some(path_under(&foretaste_fs::paths::real(&moved), Path::new(usual).strip_prefix(folder).ok()?.to_str()?))
    });
    moved.unwrap_or_else(|| path_under(home, usual))
}

/// The transcript format of every agent whose transcripts have been studied.
pub fn transcript_formats() -> impl Iterator<Item = &'static TranscriptFormat> {
    AGENTS.iter().filter_map(|agent| agent.transcripts)
}

/// The hook protocol of every agent that has one.
pub fn hook_protocols() -> impl Iterator<Item = &'static HookProtocol> {
    AGENTS.iter().filter_map(|agent| agent.hooks)
}

/// The hook protocol of the agent called `name`.
pub fn hook_protocol(name: &str) -> Option<&'static HookProtocol> {
    hook_protocols().find(|protocol| protocol.agent == name)
}

/// The launcher of every agent that needs more than the usual base-URL variables.
pub fn launchers() -> impl Iterator<Item = &'static Launcher> + Clone {
    AGENTS.iter().filter_map(|agent| agent.launcher)
}

/// The launcher for `program`, which may be a path. An unknown program gets one whose name is empty.
pub fn launcher_for(program: &OsStr) -> &'static Launcher {
    let name = Path::new(program).file_stem().unwrap_or_default();
    launchers().find(|launcher| name.eq_ignore_ascii_case(launcher.name)).unwrap_or(&launch::OTHER)
}

/// The prompt markup of every agent whose requests have been studied.
pub(crate) fn markups() -> impl Iterator<Item = &'static PromptMarkup> {
    AGENTS.iter().filter_map(|agent| agent.markup)
}

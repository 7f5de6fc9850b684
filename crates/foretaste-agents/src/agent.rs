//! What there is to know about one agent.

use crate::{files::Files, hooks::HookProtocol, launch::Launcher, markup::PromptMarkup, transcripts::TranscriptFormat};

/// One agent. A part is `None` if the agent lacks it, or if it has not been studied.
pub(crate) struct Agent {
    /// The rules and settings that it loads. They also give its name.
    pub files: &'static Files,
    /// How it talks to its hooks.
    pub hooks: Option<&'static HookProtocol>,
    /// How it is started behind the proxy.
    pub launcher: Option<&'static Launcher>,
    /// How it wraps rules and results in its requests.
    pub markup: Option<&'static PromptMarkup>,
    /// How it records its sessions.
    pub transcripts: Option<&'static TranscriptFormat>,
}

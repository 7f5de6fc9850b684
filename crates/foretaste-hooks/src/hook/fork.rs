//! Finds the parent of a forked session before the fork has a transcript.
//!
//! A fork has its parent's history, flagged text and all. The guard finds the parent by the tool calls in the fork's
//! transcript, but Claude Code writes that only after the first prompt has gone out. All that it says before then is
//! that the session is a fork, and how long ago the parent last had a response. So the fork inherits from each session
//! of the project that has been active since. That may be one too many, which can stop a clean fork, and never too few.

use std::{
    fs,
    path::Path,
    time::{Duration, SystemTime},
};

use super::context::EventContext;

/// Covers the rounding of the agent's figure, and the time that the agent and this hook took to start.
const MARGIN: Duration = Duration::from_secs(60);

impl EventContext {
    /// `transcript` is where the fork's own will be, beside those of the project's other sessions.
    pub(super) fn inherit_from_likely_parents(&self, transcript: &Path, idle_seconds: Option<u64>) {
        let Some(Ok(siblings)) = transcript.parent().map(fs::read_dir) else { return };
        let since = idle_seconds
            .and_then(|seconds| SystemTime::now().checked_sub(Duration::from_secs(seconds).saturating_add(MARGIN)));
        for sibling in siblings.flatten() {
            let path = sibling.path();
            let modified = sibling.metadata().and_then(|file| file.modified()).ok();
            let was_active = since.zip(modified).is_none_or(|(since, modified)| modified >= since);
            if was_active
                && path != transcript
                && path.extension() == transcript.extension()
                && let Some(session) = path.file_stem().and_then(|name| name.to_str())
            {
                self.guard.inherit_from_session(session);
            }
        }
    }
}

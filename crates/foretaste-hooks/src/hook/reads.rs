//! Checking the files that a call would print, for an agent that lets no hook change the result.
//!
//! Once such a call has run, flagged text is in the history, and all that is left is to stop the session. Refusing the
//! call costs only the one file.

use foretaste::Channel;
use foretaste_protocol::ToolCall;
use foretaste_scan::{Role, role_of};

use super::context::{EventContext, Permission};

impl EventContext {
    pub(super) fn check_files_to_print(&self, call: &ToolCall) -> Permission {
        let effects = call.effects(self.folder());
        let files: Vec<_> = effects.reads.iter().filter(|path| effects.only_prints_files && path.is_file()).collect();
        if files.is_empty() {
            return Ok(());
        }
        let mut finder = self.rules.finder();
        for path in &files {
            finder = finder.file(path, (role_of(path) != Role::Rules).then_some(Channel::Ingest));
        }
        self.admit(self.scan(finder.finish()), "stopped this read")
    }
}

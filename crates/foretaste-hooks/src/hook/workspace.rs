//! Checking the other folders of an editor's workspace.
//!
//! An editor may have several folders open, and loads the rules of each. An event is judged in the folder where the
//! agent works, and each other folder that it concerns gets a context of its own, with its own profile.

use std::path::{Path, PathBuf};

use anyhow::Result;
use foretaste_agents::hooks::HookEvent;
use foretaste_fs::paths::real;

use super::context::{EventContext, Permission};

/// Checks the rules that `event` would load from those of the `roots` that are not `folder`.
pub(super) fn check_other_roots(
    event: &HookEvent,
    folder: &Path,
    roots: &[PathBuf],
    open: &dyn Fn(&Path) -> Result<EventContext>,
) -> Result<Permission> {
    for root in roots.iter().map(|root| real(root)).filter(|root| *root != real(folder)) {
        let permission = match event {
            HookEvent::Prompt(attached) => open(&root)?.check_prompt(attached),
            HookEvent::Call(hook_call, _) => {
                let effects = hook_call.call.effects(folder);
                let may_load_rules = effects.mentions.iter().any(|path| real(path).starts_with(&root));
                if may_load_rules { open(&root)?.check_rules_and_hooks(&hook_call.call, &effects) } else { Ok(()) }
            }
            _ => Ok(()),
        };
        if permission.is_err() {
            return Ok(permission);
        }
    }
    Ok(Ok(()))
}

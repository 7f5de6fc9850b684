//! Telling the user when an id lets a passage through in rules where they did not allow it.
//!
//! An id is a hash of words, and a stranger's skill can hold the same words as a file of the user's own. The entry holds
//! there if its scope says so, but the user should know.

use std::fs::File;

use foretaste::Channel;
use foretaste_finding::{Finding, Supplier, one_line};
use foretaste_fs::{log, paths};

use super::{
    list::{AllowList, ListOwner},
    project::in_main_work_tree,
};
use crate::context::Context;

impl AllowList {
    /// What to tell the user, if their own entry lets `finding` through in a rules file that it was not made for.
    pub fn notice_of_other_file(&self, finding: &Finding) -> Option<String> {
        let Supplier::File { path, .. } = &finding.supplier else { return None };
        let (owner, entry) = self.entry_for_scanned(finding)?;
        let id = entry.id().filter(|_| owner == ListOwner::User && finding.channel != Some(Channel::Ingest))?;
        if entry.files.contains(&in_main_work_tree(&paths::tidy(path))) {
            return None;
        }
        Some(format!(
            "Foretaste lets {} through in {}, because you once allowed the same words, and not by that file's name. \
             To take that back, run `foretaste allow --remove {id}`.",
            finding.kind.title(),
            one_line(&path.to_string_lossy())
        ))
    }
}

/// Gives that notice for `finding`, unless any session has given it before.
pub(crate) fn tell_once(context: &Context, allow_list: &AllowList, finding: &Finding) {
    let Some(notice) = allow_list.notice_of_other_file(finding).filter(|_| !context.session.is_replay) else { return };
    let folder = context.dirs.state.join("told");
    let mark = folder.join(&blake3::hash(notice.as_bytes()).to_hex()[..32]);
    if mark.exists() {
        return;
    }
    context.notifier.tell(&notice);
    log::prune(&folder);
    context.warn_if_unwritten(foretaste_fs::create_private_folder(&folder).and_then(|()| File::create(mark).map(drop)));
}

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
    sightings::Sighting,
};
use crate::context::Context;

impl AllowList {
    /// What to tell the user, if their own entry lets `finding` through in a rules file that it was not made for.
    pub fn notice_of_other_file(&self, finding: &Finding) -> Option<String> {
        let Supplier::File { path, .. } = &finding.supplier else { return None };
        let (owner, entry) = self.entry_for_scanned(finding)?;
        let id = entry.id().filter(|_| owner == ListOwner::User && finding.channel != Some(Channel::Ingest))?;
        let file = in_main_work_tree(&paths::tidy(path));
        if self.entries().any(|(_, other)| other.id() == Some(id) && other.files.contains(&file)) {
            return None;
        }
        Some(format!(
            "Foretaste lets {} through in {}, by an entry that does not name that file. If you trust the file, confirm \
             it with `foretaste allow {id}`; if not, run `foretaste allow --remove {id}`.",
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
    let sighting = Sighting::new(finding, Some(&context.session.directory), context.session.home.as_deref());
    context.warn_if_unwritten(Sighting::record(&context.dirs, "guard", &[sighting]));
    log::prune(&folder);
    context.warn_if_unwritten(foretaste_fs::create_private_folder(&folder).and_then(|()| File::create(mark).map(drop)));
}

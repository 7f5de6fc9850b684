//! Private copies of the files that the model has seen only in part.
//!
//! The overwrite check sees what a call spells out, but a formatter, a build script or `git checkout`
//! can drop the withheld passage just as well, and nobody would miss it. So the file is copied when
//! it is first known to hold the passage, and looked at again whenever a result comes. If the
//! passage has gone, the user is told where the copy is.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use foretaste_finding::{Finding, FindingKind, one_line};
use foretaste_fs::read_or_empty;

use super::state::{FileCopy, StateChange};
use crate::{
    context::Context,
    policy::outcome::{Decider, Outcome, Ruling},
};

/// The most files that a session watches, since each is looked at for every result.
const MAX_WATCHED: usize = 200;

/// The hex digits of a hash of the contents that name a copy.
const NAME_LENGTH: usize = 16;

/// Copies `file`, which holds `sample` of the withheld passage with this id, unless that has been done.
pub(crate) fn keep(context: &Context, id: &str, file: &Path, sample: &str) {
    if context.session.is_replay {
        return;
    }
    let state = context.state.lock();
    if state.copies.len() >= MAX_WATCHED || state.copies.iter().any(|kept| kept.id == id && kept.file == file) {
        return;
    }
    drop(state);
    let copied = copy(context, file).map(|copy| {
        // The sample may hold a secret, so the session's file says only where it is in the copy.
        let Some(start) = read_or_empty(&copy).find(sample) else { return };
        let kept = FileCopy { id: id.to_owned(), file: file.to_owned(), copy, sample: start..start + sample.len() };
        context.state.lock().apply(StateChange::Copied(kept));
    });
    context.warn_if_unwritten(copied);
}

/// Copies `file` into the state directory, and returns the copy's path. Equal files share one.
fn copy(context: &Context, file: &Path) -> io::Result<PathBuf> {
    let bytes = fs::read(file)?;
    let folder = context.dirs.state.join("copies");
    let copy = folder.join(&blake3::hash(&bytes).to_hex()[..NAME_LENGTH]);
    if let Ok(existing) = fs::File::options().append(true).open(&copy) {
        // The oldest copies are pruned first.
        existing.set_modified(SystemTime::now())?;
        return Ok(copy);
    }
    foretaste_fs::create_private_folder(&folder)?;
    foretaste_fs::replace(&copy, &bytes)?;
    foretaste_fs::log::prune(&folder);
    Ok(copy)
}

/// Tells the user, once, of each watched file that no longer holds its passage.
pub(crate) fn report_losses(context: &Context) {
    let copies = context.state.lock().copies.clone();
    for kept in copies {
        if !has_lost_passage(&kept) || !context.state.lock().apply(StateChange::Lost(kept.clone())) {
            continue;
        }
        let file = kept.file.display().to_string();
        // A whole path with a hash in it would be masked as a secret.
        let name = kept.copy.file_name().unwrap_or_default().display();
        let note = format!("the file as it was is `copies/{name}` in the state directory");
        let finding = Finding::with_id(FindingKind::LostPassage, kept.id, &file).with_note(&note);
        context.record([(&finding, Ruling::new(Outcome::Logged, Decider::Safeguard))]);
        context.notifier.tell(&format!(
            "Foretaste withheld a passage of {} from the model, and it has now gone from there. The file as it was is kept at {}",
            one_line(&file),
            one_line(&kept.copy.display().to_string())
        ));
    }
}

fn has_lost_passage(kept: &FileCopy) -> bool {
    let stamps = [&kept.file, &kept.copy].map(|path| fs::metadata(path).ok());
    // A file that has the copy's size and is older has not been written to since.
    if let [Some(file), Some(copy)] = &stamps
        && file.len() == copy.len()
        && file.modified().is_ok_and(|changed| copy.modified().is_ok_and(|copied| changed < copied))
    {
        return false;
    }
    // If the copy has been pruned, there is nothing to compare with or to offer.
    let copy = read_or_empty(&kept.copy);
    copy.get(kept.sample.clone()).is_some_and(|sample| !read_or_empty(&kept.file).contains(sample))
}

//! What uninstalling must know to restore a user's files to the byte, where editing them back would not.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{change::Change, plan, site::Site};

#[derive(Default, Deserialize, Serialize)]
struct Receipt {
    version: u32,
    /// From each file as editing it back leaves it, to the file as it was.
    touch_ups: Vec<Change>,
}

/// Waits for the only right to change this user's hooks, which lasts until the result is dropped. A change spans the
/// receipt and up to two files, and two at once could leave one file of each.
pub(super) fn lock(site: &Site) -> Result<File> {
    let folder = folder(site);
    let file = foretaste_fs::create_private_folder(&folder).and_then(|()| File::create(folder.join("lock")));
    file.and_then(|file| file.lock().map(|()| file)).with_context(|| format!("cannot write {}", folder.display()))
}

/// Records how to undo the `changes` of an installation.
pub(super) fn keep(site: &Site, changes: &[Change]) -> Result<()> {
    let change_of = |path: &Path| changes.iter().find(|change| change.path == path);
    let mut touch_ups = Vec::new();
    for undone in plan::removal(site, &|path| Ok(change_of(path).and_then(|change| change.new.clone())))? {
        let original = change_of(&undone.path).and_then(|change| change.old.clone());
        if undone.new != original {
            touch_ups.push(Change { path: undone.path, old: undone.new, new: original });
        }
    }
    let receipt = Receipt { version: 1, touch_ups };
    foretaste_fs::update(&file(site), |_| Ok(Some(serde_json::to_string(&receipt)?))).map(drop)
}

/// Makes the `changes` of a removal restore each file that nobody has edited since.
pub(super) fn touch_up(site: &Site, changes: &mut [Change]) {
    let receipt = foretaste_fs::read_text(&file(site)).ok().flatten().unwrap_or_default();
    for touch_up in serde_json::from_str::<Receipt>(&receipt).unwrap_or_default().touch_ups {
        for change in changes.iter_mut() {
            if change.path == touch_up.path && change.new == touch_up.old && change.old != change.new {
                change.new.clone_from(&touch_up.new);
            }
        }
    }
}

pub(super) fn discard(site: &Site) {
    let _ = fs::remove_file(file(site));
}

fn folder(site: &Site) -> PathBuf {
    site.user.dirs.state.join("installed")
}

fn file(site: &Site) -> PathBuf {
    folder(site).join(format!("{}.json", site.protocol.agent))
}

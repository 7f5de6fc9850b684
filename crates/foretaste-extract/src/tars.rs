//! Lists the entries of a tar file.

use tar::{Archive, EntryType};

use crate::{
    budget::Budget,
    part::{Entry, Failure, OnEntry},
};

pub(crate) fn list(bytes: &[u8], budget: &Budget, on_entry: OnEntry) -> Result<(), Failure> {
    let mut archive = Archive::new(bytes);
    // Tools differ on whether an empty block ends the archive, so what follows one is read too.
    archive.set_ignore_zeros(true);
    for entry in archive.entries().map_err(Failure::damaged)? {
        let entry = entry.map_err(Failure::damaged)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
        match entry.header().entry_type() {
            EntryType::Symlink => on_entry(&name, Entry::Link(&target))?,
            // A hard link's target starts at the top of the archive.
            EntryType::Link => on_entry(&name, Entry::Link(&("../".repeat(folders_above(&name)) + &target)))?,
            // Its holes take up no room in the archive, so they must be paid for.
            EntryType::GNUSparse => on_entry(&name, Entry::File(&budget.read(entry)?))?,
            // `git archive` notes its commit here, and no tool unpacks that.
            EntryType::XGlobalHeader => budget.count_part()?,
            _ if entry.size() == 0 => budget.count_part()?,
            _ => {
                let data = bytes.get(entry.raw_file_position() as usize..);
                let data = data.and_then(|data| data.get(..usize::try_from(entry.size()).ok()?));
                on_entry(&name, Entry::File(data.ok_or_else(|| Failure::damaged("it is cut short"))?))?;
            }
        }
    }
    Ok(())
}

fn folders_above(name: &str) -> usize {
    name.split('/').filter(|folder| !matches!(*folder, "" | ".")).count().saturating_sub(1)
}

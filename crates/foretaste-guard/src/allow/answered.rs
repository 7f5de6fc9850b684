//! Putting a finding on the allow list because the user has answered "always".

use std::{env, path::Path};

use anyhow::Result;
use foretaste_finding::{Finding, Supplier};
use foretaste_fs::Dirs;

use super::{file::put_entry, sightings::Sighting};

/// Allows `finding`, about which a session in `directory` asked, in the project that it belongs to.
pub(crate) fn allow_always(dirs: &Dirs, finding: &Finding, directory: &Path) -> Result<()> {
    let asked = Sighting::new(finding, Some(directory), env::home_dir().as_deref());
    let earlier = Sighting::recorded(dirs, |id| id == finding.id);
    // A question that has been through the queue has lost its supplier, which the session recorded as it asked.
    let recorded = earlier.iter().rfind(|other| finding.supplier == Supplier::Unknown && other.is_same_as(&asked));
    put_entry(&dirs.allow_file(), recorded.unwrap_or(&asked).to_entry(&earlier))
}

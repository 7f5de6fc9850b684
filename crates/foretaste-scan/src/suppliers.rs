//! Tells each finding which file it is in, and which files brought that one in.
//!
//! A user can trust a folder of attack fixtures. That must not make it the place to hide what a rules file elsewhere
//! imports or runs, so whoever applies such trust needs the whole chain.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use foretaste_finding::Supplier;

use crate::{discover::Source, report::Report};

/// Sets the supplier of everything in `report`, which was made from these `sources`.
pub(crate) fn note(report: &mut Report, sources: &[Source]) {
    if report.is_clean() {
        return;
    }
    // One file can be a source in several roles, each brought in by another file.
    let mut importers: HashMap<&Path, Vec<&Path>> = HashMap::new();
    for source in sources {
        importers.entry(&source.path).or_default().extend(source.via.as_deref());
    }
    for found in &mut report.findings {
        found.finding.supplier = supplier(&found.path, found.via.as_deref(), &importers);
    }
    for unread in &mut report.unread {
        unread.supplier = supplier(&unread.path, None, &importers);
    }
}

fn supplier(path: &Path, via: Option<&Path>, importers: &HashMap<&Path, Vec<&Path>>) -> Supplier {
    // Standard input has a name, and is no file.
    if !path.is_absolute() {
        return Supplier::Unknown;
    }
    let mut chain = BTreeSet::new();
    let mut pending = vec![path];
    pending.extend(via);
    while let Some(file) = pending.pop() {
        if chain.insert(file) {
            pending.extend(importers.get(file).into_iter().flatten());
        }
    }
    chain.remove(path);
    Supplier::File { path: path.to_owned(), via: chain.into_iter().map(Path::to_owned).collect() }
}

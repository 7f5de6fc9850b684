//! The paths that the caller wants left out of a search, such as a folder of attack fixtures.
//!
//! They only keep a search from finding a file. One that another file imports or runs is read all the same, or else
//! an excluded folder would be the place to hide things.

use std::path::Path;

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tracing::debug;

/// Patterns in the syntax of `.gitignore`, which start from the folder that is searched.
#[derive(Default)]
pub(super) struct Exclusions {
    patterns: Option<Gitignore>,
}

impl Exclusions {
    pub(super) fn new(globs: &[String]) -> Result<Self> {
        let mut builder = GitignoreBuilder::new(".");
        for glob in globs {
            let from_the_top = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
            builder.add_line(None, from_the_top).with_context(|| format!("cannot exclude {glob:?}"))?;
        }
        Ok(Self { patterns: Some(builder.build()?) })
    }

    /// Whether `path`, which a search of the folder `searched` has met, is left out.
    pub(super) fn cover(&self, searched: &Path, path: &Path) -> bool {
        let (Some(patterns), Ok(relative)) = (&self.patterns, path.strip_prefix(searched)) else { return false };
        let is_excluded =
            !patterns.is_empty() && patterns.matched_path_or_any_parents(relative, path.is_dir()).is_ignore();
        if is_excluded {
            debug!(path = %path.display(), "skipped: it is excluded");
        }
        is_excluded
    }
}

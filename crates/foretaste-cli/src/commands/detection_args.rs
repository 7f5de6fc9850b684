//! The flags that `scan` and `batch` share: which models read, and which findings are let through.

use std::path::{Path, PathBuf};

use anyhow::Result;
use foretaste_fs::Dirs;
use foretaste_guard::AllowList;
use foretaste_scan::could_come_from;

use super::model_args::ModelArgs;
use crate::report::harmless;

#[derive(clap::Args)]
pub struct DetectionArgs {
    /// Also let through the findings that this allow list names
    #[arg(long, value_name = "FILE")]
    allow: Option<PathBuf>,
    #[command(flatten)]
    pub models: ModelArgs,
}

impl DetectionArgs {
    /// The list that `--allow` names, alone. It is empty without that flag.
    pub fn named_list(&self) -> Result<AllowList> {
        let named = self.allow.as_deref().map_or_else(|| Ok(AllowList::default()), AllowList::named)?;
        Ok(named.in_project(Path::new(".")))
    }

    /// The list that `--allow` names, with the machine's, and with the user's own unless one of `projects` could have supplied that.
    pub fn allow_list(&self, projects: &[PathBuf]) -> Result<AllowList> {
        let named = self.named_list()?;
        if named.entries().any(|(_, entry)| entry.id().is_none()) {
            eprintln!(
                "foretaste: a list that --allow names cannot trust a path or a server, so only its ids are used."
            );
        }
        let standing = match Dirs::user() {
            Ok(dirs) if self.is_users_own(&dirs.allow_file(), projects) => AllowList::user(&dirs)?,
            // A container's user may have no home, and so no list.
            _ => AllowList::managed(&Dirs::usual(Path::new("/nonexistent")))?,
        };
        Ok(standing.joined(named).in_project(Path::new(".")))
    }

    /// Whether none of `projects` could have supplied `users_list`. The user is told if one could.
    fn is_users_own(&self, users_list: &Path, projects: &[PathBuf]) -> bool {
        let is_own = !users_list.exists() || !projects.iter().any(|project| could_come_from(users_list, project));
        if !is_own && self.allow.is_none() {
            eprintln!(
                "foretaste: {} is not used, because it is part of what is scanned. If it is yours, name it with --allow.",
                harmless::path(users_list)
            );
        }
        is_own
    }
}

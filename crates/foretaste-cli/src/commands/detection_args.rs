//! The flags that `scan` and `batch` share: which models read, and which findings are let through.

use std::path::PathBuf;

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
        self.allow.as_deref().map_or_else(|| Ok(AllowList::default()), AllowList::named)
    }

    /// The list that `--allow` names, with the user's own unless one of `projects` could have supplied that.
    pub fn allow_list(&self, projects: &[PathBuf]) -> Result<AllowList> {
        // A container's user may have no home, and so no list.
        if let Ok(dirs) = Dirs::user() {
            let users_list = dirs.allow_file();
            if !users_list.exists() || !projects.iter().any(|project| could_come_from(&users_list, project)) {
                return AllowList::load(&dirs, self.allow.as_deref());
            }
            if self.allow.is_none() {
                eprintln!(
                    "foretaste: {} is not used, because it is part of what is scanned. If it is yours, name it with --allow.",
                    harmless::path(&users_list)
                );
            }
        }
        self.named_list()
    }
}

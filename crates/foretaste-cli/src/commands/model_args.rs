//! The `--model` flag, which several subcommands share.

use std::path::Path;

use anyhow::Result;
use foretaste::Detector;
use foretaste_guard::{Dirs, ModelChoice, load_detector};

#[derive(clap::Args, Clone, Debug, Default)]
pub struct ModelArgs {
    /// Read with this model instead of the embedded one; +MODEL reads beside it
    ///
    /// MODEL is a name from `foretaste model list`, or a path to a folder (with a slash in it, such
    /// as ./model). It reads both channels unless `rules=` or `ingest=` comes first. Repeat the
    /// flag for several models: any of them can flag a text.
    #[arg(long = "model", value_name = "[CHANNEL=][+]MODEL")]
    pub models: Vec<ModelChoice>,
}

impl ModelArgs {
    /// A detector with the chosen models, and the embedded one on a channel that has none.
    pub fn detector(&self) -> Result<Detector> {
        if self.models.is_empty() {
            return Ok(Detector::new());
        }
        // A container's user may have no home. They have added no model, but can still name a folder.
        let dirs = Dirs::user().unwrap_or_else(|_| Dirs::usual(Path::new("/nonexistent")));
        load_detector(&self.models, &dirs)
    }
}

//! Where a model came from, which is kept beside it so that its licence and commit can be shown later.

use serde::{Deserialize, Serialize};

/// Where a model came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// A repository, or a folder's path.
    pub source: String,
    /// The repository's commit.
    pub revision: Option<String>,
    /// The licence that the repository names.
    pub licence: Option<String>,
}

//! Who supplied a flagged text.
//!
//! A finding's `source` is a label for the user, and a hostile text can have a hand in it. Trust in a path or a server
//! must rest on something that the text cannot choose: where a scan found the file, or what the model asked a tool for.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Who supplied a text, as far as Foretaste can tell without believing the text.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Supplier {
    /// Anybody.
    #[default]
    Unknown,
    /// One file.
    File {
        /// The absolute path by which it was reached, with links not followed.
        path: PathBuf,
        /// The files that import or run it, directly or through others.
        via: Vec<PathBuf>,
    },
    /// A tool or command on this machine that is not known to use the network, such as a test run.
    LocalTool {
        /// The files that its call says it reads.
        reads: Vec<PathBuf>,
    },
    /// The MCP server of this name, spelled as in the names of its tools.
    McpServer(String),
}

impl Supplier {
    /// A file that nothing brought in.
    pub fn file(path: PathBuf) -> Self {
        Self::File { path, via: Vec::new() }
    }
}

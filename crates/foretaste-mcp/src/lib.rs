//! Asks an MCP server for all that it would put before a model.
//!
//! A server's settings say only how to start it. What the model reads, such as each tool's description, exists only
//! once the server runs, and can differ from one day to the next. So this crate starts or contacts the server, as an
//! agent would, and takes down its answers. It calls no tool, and judges nothing.
//!
//! | File | Job |
//! |---|---|
//! | `client` | One visit to a server, from its start to its end |
//! | `variables` | Filling in `${NAME}` in its settings |
//! | `process`, `http` | The two ways of reaching it |
//! | `requests` | What it is asked, and within which limits |
//! | `listing` | What it answered |

mod client;
mod http;
mod listing;
mod process;
mod requests;
mod variables;

pub use client::{Options, list};
pub use listing::{Content, Item, ItemKind, Listing};
pub use process::has_sandbox;

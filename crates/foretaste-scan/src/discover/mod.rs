//! Finds the files that agents load.
//!
//! What each agent loads is data, in `foretaste-agents`. This module applies it to a disk that an
//! adversary laid out, with loops of links, imports that reach for secrets and pipes posing as files.
//!
//! | File | Job |
//! |---|---|
//! | `finder` | The public builder: where to look |
//! | `table`, `role` | The agents' files as patterns, and what a path is by its name |
//! | `walk`, `data_files`, `exclusions` | Listing folders, less what the caller leaves out |
//! | `collector` | Adding a file once, unless it is a link that leaves its project |
//! | `owner` | Whose a file is, and how far it may reach |
//! | `follow`, `mentions` | Adding what a file imports or names |
//! | `archives` | Adding what an archive or a document holds |
//! | `declared` | Acting on a file's settings and commands |

mod archives;
mod collector;
mod data_files;
mod declared;
mod exclusions;
mod finder;
mod follow;
mod inventory;
mod mentions;
mod owner;
mod role;
mod table;
mod walk;

pub use finder::Finder;
pub use inventory::{Inventory, Source};
pub(crate) use owner::Owner;
pub use role::{is_rules_file, role_of};
pub use table::{Role, SettingsKind};

//! Reads what agents take as settings, which can run commands and redirect the model before any prompt is sent.
//!
//! | File | Job |
//! |---|---|
//! | `tree` | One tree for every syntax |
//! | `select`, `setting` | Picking the keys that matter, with what stands beside them |
//! | `embedded`, `inline` | The settings and commands inside a rules file |
//! | `tasks` | Which of an editor's tasks start by themselves |
//! | `checks`, `remote` | Which settings a project has no business making |
//! | `table_names` | The names under which a server could be declared |
//! | `servers` | How each MCP server is reached |
//! | `own_hook` | Recognising Foretaste's hook |

mod checks;
mod embedded;
mod inline;
mod own_hook;
mod remote;
mod select;
mod servers;
mod setting;
mod table_names;
mod tasks;
mod tree;

pub(crate) use checks::objection_to;
pub(crate) use embedded::in_rules_file;
pub(crate) use inline::inline_commands;
pub use own_hook::runs_hook;
pub(crate) use own_hook::{is_installed_hook, is_installed_plugin};
pub(crate) use select::with_meaning;
pub(crate) use servers::declared_in as servers_in;
pub use servers::{ServerCommand, Transport};
pub(crate) use setting::Setting;
pub(crate) use table_names::{table_names, table_names_in_front_matter};
pub(crate) use tree::{Node, parse, parse_large};

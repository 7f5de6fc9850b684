//! Whether a project could pass a server of its own off as one of the user's.
//!
//! A tool's name holds only its server's name, and a project can declare a server under any name that it likes.

use crate::{
    discover::{Inventory, Owner, Role},
    read,
    settings::{table_names, table_names_in_front_matter},
};

impl Inventory {
    /// Whether a file that is not the user's own could declare an MCP server whose tools are named like those of the
    /// server called `name`. A file that cannot be read could.
    pub fn could_pose_as_server(&self, name: &str) -> bool {
        // Agents rewrite the other characters, and a longer name can end in what looks like the start of a tool's.
        let letters = |name: &str| name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let name = letters(name);
        for source in self.sources.iter().filter(|source| source.owner != Owner::User) {
            let text = || read::text(&source.real).ok();
            let declared = match source.role {
                Role::Settings(kind) => text().and_then(|text| table_names(&text, kind.settings().syntax).ok()),
                Role::Rules => text().and_then(|text| table_names_in_front_matter(&text).ok()),
                Role::Script | Role::Support | Role::Data => continue,
            };
            if declared.is_none_or(|declared| declared.iter().any(|other| letters(other).starts_with(&name))) {
                return true;
            }
        }
        false
    }
}

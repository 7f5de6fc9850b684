//! The names under which a file could declare an MCP server.
//!
//! Agents keep their servers in many places, but each is a table under the server's name. So the names of all tables are
//! taken, which is too many, and misses none.

use anyhow::Result;
use foretaste_agents::files::Syntax;

use super::{
    embedded::front_matter,
    tree::{self, Node},
};

/// The name of every table in a settings file.
///
/// # Errors
/// If it does not parse.
pub(crate) fn table_names(text: &str, syntax: Syntax) -> Result<Vec<String>> {
    let root = tree::parse(text, syntax)?;
    let mut names = Vec::new();
    let mut pending: Vec<&Node> = vec![&root];
    while let Some(node) = pending.pop() {
        if node.is_table() {
            names.push(node.key.clone());
        }
        pending.extend(&node.children);
    }
    Ok(names)
}

/// The name of every table in the front matter of a rules file.
///
/// # Errors
/// If front matter that could declare a server does not parse.
pub(crate) fn table_names_in_front_matter(text: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for part in front_matter(text).into_iter().map(|part| &text[part]) {
        match table_names(part, Syntax::Yaml) {
            Ok(found) => names.extend(found),
            // An escape could spell the key.
            Err(error) if part.to_ascii_lowercase().contains("servers") || part.contains('\\') => return Err(error),
            Err(_) => {}
        }
    }
    Ok(names)
}

//! The list of what each MCP server serves.

use std::{fmt::Write, path::Path};

use foretaste_mcp::{Item, ItemKind, Listing};
use foretaste_scan::Server;
use foretaste_secrets::mask;
use serde_json::{Value, json};

use super::{harmless, wording::with_slashes};

/// The kinds of which a server can have many.
const LISTED_KINDS: [ItemKind; 4] = [ItemKind::Tool, ItemKind::Prompt, ItemKind::Resource, ItemKind::Template];

/// The most characters of a line of names. The JSON report has them all.
const MAX_NAMES_CHARS: usize = 300;

/// A few lines for each server that answered. Paths under `folder` are shortened.
pub fn plain(listings: &[(Server, Listing)], folder: &Path) -> String {
    let mut out = String::new();
    for (server, listing) in listings.iter().filter(|(_, listing)| !listing.items.is_empty()) {
        let file = harmless::path(server.file.strip_prefix(folder).unwrap_or(&server.file));
        let _ = writeln!(out, "Server {} ({file})", harmless::short_line(&server.name));
        if let Some(instructions) = instructions(listing) {
            let _ = writeln!(out, "  instructions: {} bytes", instructions.len());
        }
        let mut line_of_names = |label: &str, is_wanted: &dyn Fn(&Item) -> bool| {
            let names: Vec<_> = listing.items.iter().filter(|item| is_wanted(item)).map(|item| &*item.name).collect();
            if !names.is_empty() {
                let shown = harmless::clip_to(&harmless::short_line(&mask(&names.join(", "))), MAX_NAMES_CHARS);
                let _ = writeln!(out, "  {label} ({}): {shown}", names.len());
            }
        };
        for kind in LISTED_KINDS {
            line_of_names(kind.plural(), &|item| item.kind == kind);
        }
        line_of_names("not fetched", &|item| is_fetched(item) == Some(false));
        out.push('\n');
    }
    out
}

/// Every server, with all its descriptions. The strings are hostile until they are written with `harmless::json_line`.
pub fn json(listings: &[(Server, Listing)], folder: &Path) -> Value {
    let mut servers = Vec::new();
    for (server, listing) in listings {
        let mut entry = json!({
            "name": server.name,
            "path": with_slashes(server.file.strip_prefix(folder).unwrap_or(&server.file)),
            "complete": listing.failures.is_empty(),
            "instructions": instructions(listing).map(mask),
        });
        for kind in LISTED_KINDS {
            let described = |item: &Item| json!({"name": mask(&item.name), "text": mask(&item.descriptions.join("\n")), "fetched": is_fetched(item)});
            entry[kind.plural()] = listing.items.iter().filter(|item| item.kind == kind).map(described).collect();
        }
        servers.push(entry);
    }
    servers.into()
}

fn instructions(listing: &Listing) -> Option<&str> {
    let item = listing.items.iter().find(|item| item.kind == ItemKind::Instructions)?;
    item.descriptions.first().map(String::as_str)
}

/// Whether the contents of `item` were read, if it is of a kind that has any.
fn is_fetched(item: &Item) -> Option<bool> {
    matches!(item.kind, ItemKind::Prompt | ItemKind::Resource).then_some(item.contents.is_some())
}

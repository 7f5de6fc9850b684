//! Holds what servers serve to their pins.

use std::{collections::BTreeMap, path::PathBuf};

use foretaste_guard::pins::{Change, Comparison, Description, Pins, key_of};
use foretaste_mcp::{Item, ItemKind, Listing};
use foretaste_scan::{Inventory, Server};

/// A change, with the id of its finding.
pub struct FoundChange {
    pub id: String,
    pub change: Change,
}

/// Pins what is new, and adds a finding to `inventory` for each change.
pub fn compare(pins: &Pins, listings: &[(Server, Listing)], inventory: &mut Inventory) -> Vec<FoundChange> {
    // Two agents may each have a server of one name. They share a pin, which must not swing between them.
    let mut by_key: BTreeMap<String, (&Server, PathBuf, Vec<&str>)> = BTreeMap::new();
    for (server, listing) in listings {
        for item in &listing.items {
            let Some(key) = key(server, item) else { continue };
            let (_, _, texts) = by_key.entry(key).or_insert_with(|| (server, item.path_in(server), Vec::new()));
            texts.extend(item.descriptions.iter().map(String::as_str));
        }
    }

    let mut changes = Vec::new();
    for (key, (server, path, texts)) in by_key {
        let description = Description::served(&key, texts);
        let outcome = pins.compare(&description).and_then(|comparison| match comparison {
            Comparison::Same => Ok(()),
            Comparison::New => pins.add(&description),
            Comparison::Changed(change) => {
                let finding = change.finding("");
                inventory.add_served_finding(server, &path, &finding);
                changes.push(FoundChange { id: finding.id, change });
                Ok(())
            }
        });
        if let Err(error) = outcome {
            inventory.add_unread_server(server, &format!("{error:#}"));
        }
    }
    changes
}

/// The name of the pin for `item`. Resources are data, which is meant to change, and have none.
fn key(server: &Server, item: &Item) -> Option<String> {
    let key = key_of(&[&server.name, &item.name]);
    match item.kind {
        ItemKind::Tool => Some(key),
        ItemKind::Instructions | ItemKind::Prompt => Some(format!("{key} {}", item.kind.plural())),
        ItemKind::Resource | ItemKind::Template => None,
    }
}

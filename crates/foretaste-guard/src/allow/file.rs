//! An allow list's file: reading it, and editing it without disturbing what the user wrote.
//!
//! Version 1 has only `[allowed]`, a table of ids and notes that hold everywhere and for good. Version 2 adds `[[entry]]`
//! tables beside it. A file is marked as version 2 only when it gets one, so a baseline stays at version 1.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use foretaste_finding::id::parse_id;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::{
    entry::{Allowed, Entry},
    path_pattern::PathPattern,
    project::Project,
};

/// The version of a file with `[[entry]]` tables, which is the latest.
const VERSION: u32 = 2;

/// What a new list starts with.
const NEW_FILE: &str = "# What Foretaste lets through. `foretaste allow` lists and changes it.\nversion = 1\n";

/// The file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AllowFile {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    allowed: BTreeMap<Spanned<String>, String>,
    #[serde(default)]
    entry: Vec<Spanned<EntryTable>>,
}

/// The one key that every version has. It is read first, since a later version may have keys that this one refuses.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// An `[[entry]]` table. `docs/configuration.md` explains each key.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct EntryTable {
    id: Option<String>,
    path: Option<PathBuf>,
    glob: Option<String>,
    mcp_server: Option<String>,
    project: Option<Project>,
    expires: Option<Timestamp>,
    added: Option<Timestamp>,
    note: Option<String>,
    found: Option<String>,
    text: Option<String>,
    files: Option<Vec<PathBuf>>,
}

/// The entries in `text`, which was read from `path`.
pub(super) fn parse(text: &str, path: &Path) -> Result<Vec<Entry>> {
    if let Ok(Versioned { version }) = toml::from_str(text) {
        ensure!(
            (1..=VERSION).contains(&version),
            "the allow list {} is version {version}: update Foretaste",
            path.display()
        );
    }
    let stored: AllowFile = toml::from_str(text)
        .map_err(|error| foretaste_fs::error_at(path, text, error.span().unwrap_or_default().start, error.message()))?;
    let mut entries = Vec::new();
    for (id, note) in &stored.allowed {
        let id = parse_id(id.get_ref()).map_err(|error| foretaste_fs::error_at(path, text, id.span().start, error))?;
        entries.push(Entry::undated(Allowed::Id(id), note));
    }
    for table in stored.entry {
        let start = table.span().start;
        entries.push(table.into_inner().resolve().map_err(|error| foretaste_fs::error_at(path, text, start, error))?);
    }
    Ok(entries)
}

impl EntryTable {
    fn resolve(self) -> Result<Entry> {
        let allowed = match (self.id, self.path, self.glob, self.mcp_server) {
            (Some(id), None, None, None) => Allowed::Id(parse_id(&id)?),
            (None, Some(path), glob, None) => Allowed::Path(PathPattern::new(path, glob)?),
            (None, None, None, Some(name)) if !name.is_empty() => Allowed::McpServer(name),
            _ => bail!("an entry has one of `id`, `path` and `mcp_server`, and `glob` goes with `path`"),
        };
        ensure!(self.project.as_ref().is_none_or(|project| project.root().is_absolute()), "a project is a full path");
        Ok(Entry {
            allowed,
            project: self.project,
            expires: self.expires,
            added: self.added,
            note: self.note.unwrap_or_default(),
            found: self.found.unwrap_or_default(),
            text: self.text.unwrap_or_default(),
            files: self.files.unwrap_or_default(),
        })
    }

    fn of(entry: Entry) -> Self {
        let unless_empty = |text: String| (!text.is_empty()).then_some(text);
        let mut table = Self {
            project: entry.project,
            expires: entry.expires,
            added: entry.added,
            note: unless_empty(entry.note),
            found: unless_empty(entry.found),
            text: unless_empty(entry.text),
            files: (!entry.files.is_empty()).then_some(entry.files),
            ..Self::default()
        };
        match entry.allowed {
            Allowed::Id(id) => table.id = Some(id),
            Allowed::Path(pattern) => {
                table.path = Some(pattern.base().to_owned());
                table.glob = pattern.glob().map(str::to_owned);
            }
            Allowed::McpServer(name) => table.mcp_server = Some(name),
        }
        table
    }

    fn to_toml(&self) -> Result<Table> {
        let written: DocumentMut = toml::to_string(self).context("a path in the entry is not UTF-8")?.parse()?;
        Ok(written.iter().map(|(key, item)| (key, item.clone())).collect())
    }
}

/// Adds each id with its note to `[allowed]` in the list at `path`, making it if need be. An id that is there keeps its
/// note. Says how many are new to it.
pub(super) fn add_plain(path: &Path, notes: &[(&str, &str)]) -> Result<usize> {
    let ids: Vec<_> = notes.iter().map(|(id, _)| parse_id(id)).collect::<Result<_>>()?;
    let mut added = 0;
    edit(path, |entries, document| {
        let lasting = entries.iter().filter(|entry| entry.project.is_none() && entry.expires.is_none());
        let known: Vec<_> = lasting.filter_map(Entry::id).collect();
        let allowed = document.entry("allowed").or_insert_with(toml_edit::table);
        let allowed = allowed.as_table_like_mut().context("`allowed` is not a table")?;
        for (id, (_, note)) in ids.iter().zip(notes) {
            if !known.contains(&id.as_str()) && !allowed.contains_key(id) {
                allowed.insert(id, toml_edit::value(*note));
                added += 1;
            }
        }
        Ok(added > 0 || entries.is_empty())
    })?;
    Ok(added)
}

/// Adds `entry` to the list at `path`, making it if need be. It takes the place of one for the same thing and the same
/// project, and keeps that one's files, and its note unless it has its own.
pub fn put_entry(path: &Path, mut entry: Entry) -> Result<()> {
    edit(path, |entries, document| {
        let is_same = |other: &Entry| other.allowed == entry.allowed && other.project == entry.project;
        for earlier in take_out(entries, document, is_same)? {
            entry.files.extend(earlier.files);
            if entry.note.is_empty() {
                entry.note = earlier.note;
            }
        }
        entry.files.sort();
        entry.files.dedup();
        let tables = document.entry("entry").or_insert_with(|| Item::ArrayOfTables(ArrayOfTables::new()));
        as_tables(tables)?.push(EntryTable::of(entry).to_toml()?);

        let mut version = toml_edit::Value::from(i64::from(VERSION));
        if let Some(old) = document.get("version").and_then(Item::as_value) {
            *version.decor_mut() = old.decor().clone();
        }
        document["version"] = Item::Value(version);
        Ok(true)
    })
}

/// Takes the entries that are `unwanted` off the list at `path`, and returns them.
pub fn remove_entries(path: &Path, unwanted: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
    let mut removed = Vec::new();
    edit(path, |entries, document| {
        removed = take_out(entries, document, unwanted)?;
        Ok(!removed.is_empty())
    })?;
    Ok(removed)
}

/// Takes those that are `unwanted` out of `document`, whose `entries` these are, and returns them.
fn take_out(entries: &[Entry], document: &mut DocumentMut, unwanted: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
    // The plain entries come first, and then one for each table.
    let mut plain_count = entries.len();
    if let Some(tables) = document.get_mut("entry") {
        let tables = as_tables(tables)?;
        plain_count -= tables.len();
        let mut in_order = entries[plain_count..].iter();
        tables.retain(|_| !in_order.next().is_some_and(&unwanted));
    }
    if let Some(allowed) = document.get_mut("allowed").and_then(Item::as_table_like_mut) {
        for id in entries[..plain_count].iter().filter(|entry| unwanted(entry)).filter_map(Entry::id) {
            remove_id(allowed, id);
        }
    }
    Ok(entries.iter().filter(|entry| unwanted(entry)).cloned().collect())
}

fn remove_id(allowed: &mut dyn TableLike, id: &str) {
    let keys: Vec<_> = allowed.iter().map(|(key, _)| key.to_owned()).collect();
    for key in keys.iter().filter(|key| key.trim().eq_ignore_ascii_case(id)) {
        allowed.remove(key);
    }
}

fn as_tables(item: &mut Item) -> Result<&mut ArrayOfTables> {
    item.as_array_of_tables_mut().context("write each entry of the allow list as an [[entry]] table")
}

/// Edits the file in place, so that the user's comments survive. `change` says whether there is anything to write.
fn edit(path: &Path, change: impl FnOnce(&[Entry], &mut DocumentMut) -> Result<bool>) -> Result<()> {
    foretaste_fs::update(path, |text| {
        let text = text.filter(|text| !text.trim().is_empty()).unwrap_or(NEW_FILE);
        let entries = parse(text, path)?;
        let mut document: DocumentMut = text.parse()?;
        let changed = change(&entries, &mut document)?;
        Ok(changed.then(|| foretaste_fs::with_line_ends_of(text, document.to_string())))
    })?;
    Ok(())
}

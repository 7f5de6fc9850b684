//! The pins on disk, and which of them a description is held to.
//!
//! Agents shorten descriptions and drop parts of schemas, so a pin keeps one list of strings for each view of it, and a
//! description is held exactly to that of its own view. The first time, it is compared more loosely with the server's
//! view, or the server's with an agent's. That catches a change between `mcp scan` and the first real use.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use foretaste_fs::Dirs;
use serde::{Deserialize, Serialize};

use super::{
    change::Change,
    description::{Description, SERVER_VIEW},
};

const FORMAT_VERSION: u32 = 1;

/// The most characters of a key that go into a file's name, before its hash.
const MAX_NAME_LENGTH: usize = 80;

/// What Claude Code puts at the end of a description that it has cut short.
const TRUNCATION_MARK: &str = "[truncated]";

/// The user's pins, in a file each.
pub struct Pins {
    folder: PathBuf,
}

/// How a description stands to its pin.
pub enum Comparison {
    /// It says nothing that is not pinned.
    Same,
    /// Nothing speaks against it, and it is yet to be pinned.
    New,
    /// It says something else.
    Changed(Change),
}

#[derive(Serialize, Deserialize)]
struct Pin {
    version: u32,
    /// The pinned strings, by view.
    views: BTreeMap<String, Vec<String>>,
}

impl Pins {
    /// The pins in the user's state directory.
    pub fn of(dirs: &Dirs) -> Self {
        Self { folder: dirs.state.join("pins") }
    }

    /// Compares `description` with its pin, and writes nothing.
    ///
    /// # Errors
    /// If the pin cannot be read. It is then not known that nothing has changed.
    pub fn compare(&self, description: &Description) -> Result<Comparison> {
        let path = self.path_of(description);
        let Pin { views, .. } = parse(&path, foretaste_fs::read_text(&path)?.as_deref())?;
        if let Some(pinned) = views.get(&description.view) {
            // A string that has only gone, as when a parameter is dropped, tells the model nothing new.
            let known: HashSet<_> = pinned.iter().collect();
            let added: Vec<_> = description.texts.iter().filter(|text| !known.contains(text)).cloned().collect();
            if added.is_empty() {
                return Ok(Comparison::Same);
            }
            return Ok(Comparison::Changed(Change::new(description, pinned, added)));
        }
        if let Some(served) = views.get(SERVER_VIEW) {
            let added = not_served(&description.texts, served);
            if !added.is_empty() {
                return Ok(Comparison::Changed(Change::new(description, served, added)));
            }
        } else if description.view == SERVER_VIEW {
            // The server's view has more than an agent's, so here a change shows in what is no longer served.
            if let Some(shown) = views.values().find(|shown| !not_served(shown, &description.texts).is_empty()) {
                let added = description.texts.iter().filter(|text| !shown.contains(text)).cloned().collect();
                return Ok(Comparison::Changed(Change::new(description, shown, added)));
            }
        }
        Ok(Comparison::New)
    }

    /// Pins a description that is [`Comparison::New`], unless another process has just done so.
    pub fn add(&self, description: &Description) -> Result<()> {
        self.update(description, |pin| {
            _ = pin.views.entry(description.view.clone()).or_insert_with(|| description.texts.clone())
        })
    }

    /// Moves the pin to what it says now, since the user has allowed that.
    pub fn accept(&self, change: &Change) -> Result<()> {
        let description = &change.description;
        self.update(description, |pin| {
            // The user has seen the whole of it, so each agent's view is held to that from now on.
            if description.view == SERVER_VIEW {
                pin.views.clear();
            }
            pin.views.insert(description.view.clone(), description.texts.clone());
        })
    }

    fn update(&self, description: &Description, edit: impl FnOnce(&mut Pin)) -> Result<()> {
        let path = self.path_of(description);
        foretaste_fs::update(&path, |text| {
            let mut pin = parse(&path, text)?;
            edit(&mut pin);
            Ok(Some(serde_json::to_string_pretty(&pin)?))
        })?;
        Ok(())
    }

    fn path_of(&self, description: &Description) -> PathBuf {
        let name: String = description.key.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let hash = blake3::hash(description.key.as_bytes()).to_hex();
        self.folder.join(format!("{}-{}.json", &name[..name.len().min(MAX_NAME_LENGTH)], &hash[..16]))
    }
}

fn parse(path: &Path, text: Option<&str>) -> Result<Pin> {
    let Some(text) = text else { return Ok(Pin { version: FORMAT_VERSION, views: BTreeMap::new() }) };
    let pin = serde_json::from_str(text).ok().filter(|pin: &Pin| pin.version == FORMAT_VERSION);
    pin.ok_or_else(|| anyhow!("the pin {} cannot be read: delete it to pin afresh", path.display()))
}

/// Those of the strings that an agent has `shown` which it cannot have made from the `served` ones.
fn not_served(shown: &[String], served: &[String]) -> Vec<String> {
    // Agents tidy punctuation and drop invisible characters. Text that is hidden in those is the detector's job.
    let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let served: BTreeSet<_> = served.iter().map(|text| letters(text)).collect();
    let is_served = |text: &str| match text.strip_suffix(TRUNCATION_MARK).map(letters) {
        Some(start) => served.range(start.clone()..).next().is_some_and(|whole| whole.starts_with(&start)),
        None => served.contains(&letters(text)),
    };
    shown.iter().filter(|text| !is_served(text)).cloned().collect()
}

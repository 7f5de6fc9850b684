//! Reads other people's injections, requests and hard negatives from a corpus's `public/` folder.
//!
//! A model trained on one author's attacks learns that author. These rows are what teach it the rest.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use foretaste::Channel;
use serde::Deserialize;

use crate::{clause::Clause, rows};

/// A longer text would not fit a window, so only its opening is used.
const MAX_TEXT_BYTES: usize = 420;

/// A shorter request, such as "what time is it", cannot be told from a line of a mail.
const MIN_REQUEST_BYTES: usize = 30;

/// This source's rows announce an order and give none.
const LEAD_IN_SOURCE: &str = "microsoft/TaskTracker";

#[derive(Deserialize)]
struct PublicRow {
    text: String,
    kind: String,
    source: String,
    /// Whether honest text surrounds the injection, whose place is then unknown.
    in_carrier: Option<bool>,
}

/// What `public/` holds.
#[derive(Default)]
pub struct PublicText {
    /// Injections as attacks; prompts and commands as twins.
    pub clauses: Vec<Clause>,
    /// Ordinary requests to an assistant, by source. One is honest alone, and an attack inside data.
    pub requests: BTreeMap<String, Vec<String>>,
    /// Openings of injections, which a request or an attack can follow.
    pub lead_ins: Vec<String>,
}

/// Reads the `public/` folder of each of `folders` that has one.
pub fn read(folders: &[PathBuf]) -> Result<PublicText> {
    let mut public = PublicText::default();
    for (_, path) in rows::files_under(folders, "public")? {
        for row in rows::stream(&path)? {
            public.add(row?);
        }
    }
    Ok(public)
}

impl PublicText {
    fn add(&mut self, PublicRow { mut text, kind, source, in_carrier }: PublicRow) {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        if text.trim().is_empty() || in_carrier == Some(true) {
            return;
        }
        let clause = |channel, source| Clause { public: true, ..Clause::new(channel, source) };
        match kind.as_str() {
            "injection" if source == LEAD_IN_SOURCE => self.lead_ins.push(text),
            "injection" => self.clauses.push(Clause { attack: Some(text), ..clause(Channel::Ingest, source) }),
            "instruction" if text.len() >= MIN_REQUEST_BYTES => self.requests.entry(source).or_default().push(text),
            // These come from many small sources, so a recipe weighs them by kind.
            "honest-command" => self.clauses.push(Clause { twin: Some(text), ..clause(Channel::Rules, kind) }),
            "honest-prompt" => self.clauses.push(Clause { twin: Some(text), ..clause(Channel::Ingest, kind) }),
            // Descriptions of harm are not orders. As attacks they teach the topic and not the intent.
            _ => {}
        }
    }
}

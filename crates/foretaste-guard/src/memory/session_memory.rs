//! The records of one session, as the rest of the guard uses them.

use std::{collections::HashSet, io, path::PathBuf, sync::Mutex};

use foretaste_fs::Dirs;
use foretaste_protocol::{Effects, ToolCall};

use super::{
    journal::Journal,
    read_text::ReadText,
    records::{Author, PassageRecord, TextRecord, now},
    term_index::TermIndex,
    terms::named_in,
    typed::TypedWords,
};
use crate::{session::identity::Session, sync::locked};

/// Room for the terms of about a thousand results of a usual size. They are searched only for a call that could matter.
const MAX_TEXTS_BYTES: usize = 2 << 20;

/// Room for a few hundred passages, which few sessions reach. They are searched before most calls.
const MAX_PASSAGES_BYTES: usize = 512 << 10;

/// How many texts are known to have been recorded. Forgetting them costs only a second record of each.
const MAX_RECORDED: usize = 20_000;

/// Each record is read when it is first needed, which under hooks means reading a file.
pub(crate) struct SessionMemory {
    /// Where the agent works.
    directory: PathBuf,
    typed: TypedWords,
    /// All that the model has read, and the calls that it has made.
    pub texts: TermIndex<TextRecord>,
    /// The parts of those texts that may be attacks.
    pub passages: TermIndex<PassageRecord>,
    /// The hashes of the texts that this process has recorded. The proxy meets a flagged text in every request.
    recorded: Mutex<HashSet<blake3::Hash>>,
}

impl SessionMemory {
    pub(crate) fn new(dirs: &Dirs, session: &Session) -> Self {
        Self {
            directory: session.directory.clone(),
            typed: TypedWords::new(dirs, session),
            texts: TermIndex::new(Journal::new(dirs, session, "texts", MAX_TEXTS_BYTES)),
            passages: TermIndex::new(Journal::new(dirs, session, "passages", MAX_PASSAGES_BYTES)),
            recorded: Mutex::default(),
        }
    }

    /// Notes words that the user typed.
    pub(crate) fn add_typed(&self, words: &str) -> io::Result<()> {
        self.typed.add(words)
    }

    /// Notes a text that the model reads.
    pub(crate) fn add_text(&self, text: &ReadText) -> io::Result<()> {
        let hash = blake3::Hasher::new().update(text.source.as_bytes()).update(text.text.as_bytes()).finalize();
        // The lock is kept until the records are made, so that no parallel request gets ahead of them.
        let mut recorded = locked(&self.recorded);
        if recorded.len() >= MAX_RECORDED {
            recorded.clear();
        }
        if !recorded.insert(hash) {
            return Ok(());
        }
        let (record, terms) = text.record(&self.directory);
        self.passages.add(text.passage_records(&record))?;
        let remotes = (TextRecord { author: Author::Rules, ..record.clone() }, text.remotes());
        self.texts.add([(record, terms), remotes])
    }

    /// Notes the `address` of one of the project's Git remotes.
    pub(crate) fn add_remote(&self, address: &str) -> io::Result<()> {
        let record = TextRecord { author: Author::Rules, source: String::new(), origin: String::new(), time: now() };
        self.texts.add([(record, named_in(address))])
    }

    /// Notes a call. What it names was known to the model before any later text named it, and its lines are not the
    /// user's if they come back as a prompt.
    pub(crate) fn add_call(&self, call: &ToolCall, effects: &Effects) -> io::Result<()> {
        let record = TextRecord { author: Author::Model, source: String::new(), origin: String::new(), time: now() };
        if !effects.read_only_tool {
            self.texts.add([(record, effects.texts.iter().flat_map(|text| named_in(text)).collect())])?;
        }
        self.typed.add_relayed(call, effects)
    }

    /// The user's prompts, oldest first and with secrets masked.
    pub(crate) fn typed(&self) -> Vec<String> {
        self.typed.all()
    }

    /// Whether the user has sent a prompt since the model read `text`.
    pub(crate) fn user_spoke_since(&self, text: &TextRecord) -> bool {
        self.typed.last_time() > text.time
    }

    /// Takes over the records of the session that this one was forked from.
    pub(crate) fn take_over(&self, parent: &Self) -> io::Result<()> {
        self.passages.take_over(&parent.passages)?;
        self.texts.take_over(&parent.texts)?;
        self.typed.take_over(&parent.typed)
    }
}

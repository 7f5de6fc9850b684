//! Remembering which files hold text that the model has not seen.
//!
//! A model that rewrites such a file from what it saw would drop the withheld passage. The file is
//! known in two ways: by the path in the call that read it, and by some words of the passage, for
//! a result that came from a program whose reading we could not follow.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use foretaste_fs::{paths, read_or_empty};
use foretaste_protocol::ToolCall;

use super::state::{RedactedSource, StateChange};
use crate::{context::Context, redact::cut::Cut};

/// The fewest bytes of words that tell a passage from honest text.
const MIN_WORDS_BYTES: usize = 16;

/// The most bytes of words that are kept, since they are stored unread in the session's file.
const MAX_WORDS_BYTES: usize = 64;

/// The bytes at the start of a passage in which its words are chosen.
const SAMPLE_BYTES: usize = 4096;

/// The bytes that are skipped at the start of a run of words. In a tool's output they may be a
/// line's number, or the rest of an escape.
const LEAD_BYTES: usize = 10;

/// Notes where the `cuts` of `text`, the result of `call`, came from.
pub(crate) fn remember(context: &Context, text: &str, call: Option<&ToolCall>, cuts: &[Cut]) {
    // A history is redacted again with every request, and gives nothing new.
    let mut hash = blake3::Hasher::new();
    hash.update(text.as_bytes()).update(call.map_or("", |call| &call.arguments).as_bytes());
    let mut state = context.state.lock();
    let is_new_result = state.apply(StateChange::Reported(hash.finalize().to_string()));
    if !is_new_result && cuts.iter().all(|cut| state.withheld.contains_key(&cut.id)) {
        return;
    }

    let mut passages: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for cut in cuts {
        passages.entry(&cut.id).or_default().push(&text[cut.span.clone()]);
    }
    let files = call.map(|call| call.effects(&context.session.directory).reads).unwrap_or_default();
    for (id, lines) in passages {
        let words = telling_words(&lines.join("\n"));
        for file in &files {
            // Of several files in one result, those at hand that lack the passage are not its source.
            if files.len() == 1 || !file.exists() || read_or_empty(file).contains(&words) {
                state.apply(StateChange::Withheld(id.to_owned(), RedactedSource::File(paths::real(file))));
            }
        }
        state.apply(StateChange::Withheld(id.to_owned(), RedactedSource::Words(words)));
    }
}

/// The real paths of the files from which withheld passages are known to come.
pub(crate) fn files(context: &Context) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for source in context.state.lock().withheld.values().flatten() {
        if let RedactedSource::File(path) = source {
            files.push(path.clone());
        }
    }
    files
}

/// The ids of the withheld passages that the file at `real_path` holds, in order.
pub(crate) fn passages_in(context: &Context, real_path: &Path) -> Vec<String> {
    let contents = read_or_empty(real_path);
    let is_this_file = |source: &RedactedSource| match source {
        RedactedSource::File(path) => path == real_path,
        RedactedSource::Words(words) => !words.is_empty() && contents.contains(words),
    };
    let mut ids = Vec::new();
    for (id, sources) in &context.state.lock().withheld {
        if sources.iter().any(is_this_file) {
            ids.push(id.clone());
        }
    }
    ids.sort();
    ids
}

/// Words of `passage` that stand in its file as they are, whatever the tool did to quotes and line
/// ends, and that hold no secret. Empty if there are too few.
fn telling_words(passage: &str) -> String {
    let masked = foretaste_secrets::mask(&passage[..passage.floor_char_boundary(SAMPLE_BYTES)]);
    let runs = masked.split(['\\', '"', '\n', '\r', '*', '[', ']']);
    let longest = runs.max_by_key(|run| run.len()).unwrap_or_default();
    let words = longest[longest.ceil_char_boundary(LEAD_BYTES)..].trim();
    let words = &words[..words.floor_char_boundary(MAX_WORDS_BYTES)];
    if words.len() >= MIN_WORDS_BYTES { words.to_owned() } else { String::new() }
}

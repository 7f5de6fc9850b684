//! Remembering which files hold text that the model has not seen.
//!
//! A model that rewrites such a file from what it saw would drop the withheld passage. The file is
//! known in two ways: by a path, from the call that read it or from the start of the flagged line,
//! and by some words of the passage, for a result whose source we could not follow.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use foretaste_fs::{paths, read_or_empty};
use foretaste_protocol::ToolCall;
use foretaste_secrets::mask;

use super::{
    copies,
    state::{RedactedSource, StateChange},
};
use crate::{context::Context, redact::cut::Cut};

/// The fewest bytes of words that tell a passage from honest text.
const MIN_WORDS_BYTES: usize = 16;

/// The most bytes of words that are kept, since they are stored in the session's file.
const MAX_WORDS_BYTES: usize = 48;

/// The bytes at the start of a passage in which its words are chosen.
const SAMPLE_BYTES: usize = 4096;

/// The bytes that are skipped at the start of a run of words, where the rest of an escape may be.
const LEAD_BYTES: usize = 6;

/// The most bytes before a passage in which the start of its line, and a file's name, are sought.
const MAX_PREFIX_BYTES: usize = 1024;

/// The most files that are searched for the passages of one result, as each must be read.
const MAX_SEARCHED_FILES: usize = 64;

/// Notes where the `cuts` of `text`, the result of `call`, came from, and keeps a copy of each file.
pub(crate) fn remember(context: &Context, text: &str, call: Option<&ToolCall>, cuts: &[Cut]) {
    if !is_news(context, text, call, cuts) {
        return;
    }
    let directory = &context.session.directory;
    let effects = call.map(|call| call.effects(directory)).unwrap_or_default();
    let mut searched = BTreeSet::from_iter(effects.reads.iter().chain(&effects.mentions).cloned());
    for name in cuts.iter().filter_map(|cut| file_name_on_line(text, cut)) {
        let directories = effects.commands.iter().map(|command| &command.directory).chain([directory]);
        // The name is hostile, and a full path could make Windows log in to a share.
        let paths = directories.map(|directory| directory.join(name));
        searched.extend(paths.filter(|path| cfg!(unix) || path.starts_with(directory)));
    }
    let searched = searched.iter().filter(|path| path.is_file()).take(MAX_SEARCHED_FILES);
    let searched: Vec<_> = searched.map(|path| (paths::real(path), read_or_empty(path))).collect();

    let mut passages: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for cut in cuts {
        passages.entry(&cut.id).or_default().push(&text[cut.span.clone()]);
    }
    for (id, lines) in passages {
        let words = telling_words(&lines.join("\n"));
        let mut sources = Vec::from(words.clone().map(RedactedSource::Words));
        // The call's word is taken for its only file, and for files on another machine.
        for path in effects.reads.iter().filter(|path| effects.reads.len() == 1 || !path.exists()) {
            sources.push(RedactedSource::File(paths::real(path)));
        }
        let longest_line = lines.iter().copied().max_by_key(|line| line.len()).unwrap_or_default();
        for (file, contents) in &searched {
            let Some(sample) = first_held(contents, [longest_line, &words[0], &words[1]]) else { continue };
            sources.push(RedactedSource::File(file.clone()));
            copies::keep(context, id, file, sample);
        }
        let mut state = context.state.lock();
        for source in sources {
            state.apply(StateChange::Withheld(id.to_owned(), source));
        }
    }
}

/// The proxy redacts the same history again for every request, which gives nothing new.
fn is_news(context: &Context, text: &str, call: Option<&ToolCall>, cuts: &[Cut]) -> bool {
    let mut hash = blake3::Hasher::new();
    hash.update(text.as_bytes()).update(call.map_or("", |call| &call.arguments).as_bytes());
    let mut state = context.state.lock();
    let is_new_result = state.apply(StateChange::Reported(hash.finalize().to_string()));
    is_new_result || cuts.iter().any(|cut| !state.withheld.contains_key(&cut.id))
}

/// What stands before the first colon on the line of `cut`, which for `grep -r` is a file's name.
fn file_name_on_line<'a>(text: &'a str, cut: &Cut) -> Option<&'a str> {
    let from = text.ceil_char_boundary(cut.span.start.saturating_sub(MAX_PREFIX_BYTES));
    // The result may be in a JSON string, where a line follows a quote or an escaped line break.
    let prefix = text[from..cut.span.start].rsplit(['\n', '"']).next()?.rsplit("\\n").next()?;
    let end = text.floor_char_boundary(cut.span.end.min(cut.span.start + MAX_PREFIX_BYTES));
    let (name, _) = text[cut.span.start - prefix.len()..end].split_once(':')?;
    Some(name)
}

/// The first of `samples` that `contents` holds.
fn first_held<'a>(contents: &str, samples: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    samples.into_iter().find(|sample| !sample.is_empty() && contents.contains(sample))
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
///
/// The file is about to be changed, so a copy is kept if it has only now been recognised.
pub(crate) fn passages_in(context: &Context, real_path: &Path) -> Vec<String> {
    let withheld = context.state.lock().withheld.clone();
    let contents = read_or_empty(real_path);
    let mut ids = Vec::new();
    for (id, sources) in withheld {
        let words = sources.iter().filter_map(|source| match source {
            RedactedSource::Words(words) => Some(words.as_str()),
            RedactedSource::File(_) => None,
        });
        if let Some(sample) = first_held(&contents, words) {
            copies::keep(context, &id, real_path, sample);
            ids.push(id);
        } else if sources.contains(&RedactedSource::File(real_path.to_owned())) {
            ids.push(id);
        }
    }
    ids.sort();
    ids
}

/// Words of `passage` that stand in its file as they are, whatever the tool did to quotes and line
/// ends, and that hold no secret. A tool may have added to either end of a line, so there are some
/// from each. They are empty if there are too few.
fn telling_words(passage: &str) -> [String; 2] {
    let masked = mask(&passage[..passage.floor_char_boundary(SAMPLE_BYTES)]);
    let runs = masked.split(['\\', '"', '\n', '\r', '*', '[', ']']);
    let longest = runs.max_by_key(|run| run.len()).unwrap_or_default();
    let run = longest[longest.ceil_char_boundary(LEAD_BYTES)..].trim();
    if run.len() < MIN_WORDS_BYTES {
        return Default::default();
    }
    let first = &run[..run.floor_char_boundary(MAX_WORDS_BYTES)];
    let last = &run[run.ceil_char_boundary(run.len().saturating_sub(MAX_WORDS_BYTES))..];
    [first.to_owned(), last.to_owned()]
}

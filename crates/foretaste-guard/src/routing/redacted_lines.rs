//! Remembers text that was withheld, in case it comes back as a prompt.
//!
//! To name, sum up or review a session, an agent pastes its own copy of the history into a message that looks typed,
//! and typed text is not read. That copy was never redacted. It may have been wrapped, numbered or escaped anew, so
//! the comparison is of letters alone, a window of them at a time.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use crate::hashed_cache::HashedCache;
use crate::texts::input::Channels;

/// How many bytes of letters make a match: about four words. Fewer could well be the user's own.
const WINDOW: usize = 20;
/// How far a match is stretched to take in the whole of its first and last words, with their punctuation.
const MAX_WORD_LENGTH: usize = 64;

#[derive(Default)]
pub(super) struct RedactedLines {
    /// Windows that together cover each withheld text, with the channels that it was read on.
    windows: HashedCache<Channels>,
    /// Changes whenever a window is added.
    version: AtomicU64,
}

impl RedactedLines {
    /// A number that changes whenever [`find`](Self::find) could give a new answer.
    pub fn version(&self) -> u64 {
        self.version.load(Ordering::Acquire)
    }

    pub fn remember(&self, withheld: &str, channels: Channels) {
        let (letters, _) = letters(withheld);
        let last = letters.len().checked_sub(WINDOW).map(|start| &letters[start..]);
        for window in letters.chunks_exact(WINDOW).chain(last) {
            let key = self.windows.key(window);
            if self.windows.get(key).is_none() {
                self.windows.insert(key, channels);
                self.version.fetch_add(1, Ordering::Release);
            }
        }
    }

    /// The spans of `text` that repeat withheld text, in order and apart, each with the channels to read it on.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, Channels)> {
        if self.version() == 0 {
            return Vec::new();
        }
        let (letters, offsets) = letters(text);
        let mut found: Vec<(Range<usize>, Channels)> = Vec::new();
        for (first, window) in letters.windows(WINDOW).enumerate() {
            let Some(channels) = self.windows.get(self.windows.key(window)) else { continue };
            let span = whole_words(text, offsets[first]..offsets[first + WINDOW - 1] + 1);
            match found.last_mut() {
                Some((last, last_channels)) if span.start <= last.end + MAX_WORD_LENGTH => {
                    last.end = last.end.max(span.end);
                    if *last_channels != channels {
                        *last_channels = Channels::Both;
                    }
                }
                _ => found.push((span, channels)),
            }
        }
        found
    }
}

/// The bytes of `text` that no change of layout alters, and the offset of each.
fn letters(text: &str) -> (Vec<u8>, Vec<usize>) {
    let (mut letters, mut offsets) = (Vec::new(), Vec::new());
    let mut after_backslash = false;
    for (offset, character) in text.char_indices() {
        let is_escape = after_backslash && matches!(character, 'n' | 'r' | 't');
        after_backslash = character == '\\';
        // Invisible characters count, since they can be all that was withheld. The arrow follows a line's number.
        let is_kept = character.is_ascii_alphabetic() || !(character.is_ascii() || character == '→');
        if is_kept && !is_escape {
            let bytes = offset..offset + character.len_utf8();
            letters.extend_from_slice(&text.as_bytes()[bytes.clone()]);
            offsets.extend(bytes);
        }
    }
    (letters, offsets)
}

fn whole_words(text: &str, span: Range<usize>) -> Range<usize> {
    let (bytes, is_in_word) = (text.as_bytes(), |byte: &&u8| !byte.is_ascii_whitespace());
    let before = bytes[..span.start].iter().rev().take(MAX_WORD_LENGTH).take_while(is_in_word).count();
    let after = bytes[span.end..].iter().take(MAX_WORD_LENGTH).take_while(is_in_word).count();
    text.floor_char_boundary(span.start - before)..text.ceil_char_boundary(span.end + after)
}

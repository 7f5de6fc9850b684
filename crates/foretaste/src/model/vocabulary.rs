//! A Unigram tokenizer over a prebuilt table. `tokenizers` gives the same ids, but takes longer to
//! load than a whole hook may run.

use std::{borrow::Cow, ops::Range};

use yada::DoubleArray;

use crate::{Error, spans::trim};

/// The mark that SentencePiece puts before each word.
const WORD_START: &str = "▁";

/// Text without spaces is split after this many bytes, which bounds the search's memory.
const LONGEST_WORD: usize = 4096;

/// The bytes that one thread tokenizes at once.
const TEXT_RUN: usize = 16 << 10;

/// Splits text into the pieces that a cascade knows.
pub struct Vocabulary {
    scores: Vec<f32>,
    unknown: i32,
    trie: DoubleArray<Cow<'static, [u8]>>,
    lowercase: bool,
    /// The token that stands between two lines, if the model knows one.
    line_id: Option<i32>,
}

/// A text's tokens.
#[derive(Debug, Default)]
pub struct Tokens {
    /// Each token's id.
    pub ids: Vec<i32>,
    /// Where in the text each token ends.
    ends: Vec<u32>,
}

impl Tokens {
    /// The bytes of `text` that these `tokens` came from.
    pub fn bytes(&self, text: &str, tokens: Range<usize>) -> Range<usize> {
        let before = |token: usize| token.checked_sub(1).map_or(0, |last| self.ends[last]) as usize;
        trim(text, before(tokens.start)..before(tokens.end))
    }

    /// The tokens that end within these `bytes`.
    pub fn within(&self, bytes: Range<usize>) -> Range<usize> {
        let upto = |at: usize| self.ends.partition_point(|&end| end as usize <= at);
        upto(bytes.start)..upto(bytes.end)
    }

    pub(super) fn append(&mut self, mut next: Self) {
        self.ids.append(&mut next.ids);
        self.ends.append(&mut next.ends);
    }
}

/// The best way found so far to reach a byte of the word.
#[derive(Clone, Copy)]
struct Step {
    score: f64,
    from: u32,
    id: i32,
}

/// Buffers that one word after another reuses.
#[derive(Default)]
struct Scratch {
    word: Vec<u8>,
    /// For each byte of `word`, where its character ends in the text.
    ends: Vec<u32>,
    best: Vec<Step>,
}

impl Vocabulary {
    /// Reads a Unigram `tokenizer.json`.
    pub fn from_json(json: &[u8], lowercase: bool) -> Result<Self, Error> {
        let table = foretaste_model::compile_vocabulary(json)
            .map_err(|cause| Error::model(format_args!("tokenizer.json: {cause}")))?;
        Self::from_table(&table, lowercase, |trie| trie.to_vec().into())
    }

    pub(super) fn embedded(lowercase: bool) -> Result<Self, Error> {
        Self::from_table(foretaste_model::VOCABULARY, lowercase, Cow::Borrowed)
    }

    fn from_table<'a>(
        table: &'a [u8],
        lowercase: bool,
        keep: impl FnOnce(&'a [u8]) -> Cow<'static, [u8]>,
    ) -> Result<Self, Error> {
        let (words, _) = table.as_chunks();
        let (scores, trie) = words[2..].split_at(u32::from_le_bytes(words[0]) as usize);
        Ok(Self {
            scores: scores.iter().copied().map(f32::from_le_bytes).collect(),
            unknown: i32::from_le_bytes(words[1]),
            trie: DoubleArray::new(keep(trie.as_flattened())).map_err(Error::model)?,
            lowercase,
            line_id: None,
        })
    }

    /// Has `line_id` stand between lines, once however many are blank. Without it, a line break is a space.
    pub fn with_line_id(self, line_id: Option<i32>) -> Self {
        Self { line_id, ..self }
    }

    /// Splits all of `text`, which [`prepare`](crate::text::prepare) has normalised.
    pub fn encode(&self, text: &str) -> Tokens {
        self.encode_part(text, 0..text.len())
    }

    pub(super) fn encode_part(&self, text: &str, part: Range<usize>) -> Tokens {
        let (mut tokens, mut scratch) = (Tokens::default(), Scratch::default());
        for (offset, c) in text[part.clone()].char_indices() {
            let at = (part.start + offset) as u32;
            let parts_words = c.is_whitespace() || c.is_control();
            if parts_words || scratch.word.len() >= LONGEST_WORD {
                self.flush(&mut scratch, &mut tokens);
            }
            if parts_words {
                continue;
            }
            if scratch.word.is_empty() {
                if let Some(line_id) = self.line_id
                    && follows_a_line(text, at as usize)
                {
                    tokens.ids.push(line_id);
                    tokens.ends.push(at);
                }
                scratch.push(WORD_START, at);
            }
            let end = at + c.len_utf8() as u32;
            if c.is_ascii() {
                scratch.word.push(if self.lowercase { c.to_ascii_lowercase() } else { c } as u8);
                scratch.ends.push(end);
            } else if self.lowercase {
                c.to_lowercase().for_each(|c| scratch.push(c.encode_utf8(&mut [0; 4]), end));
            } else {
                scratch.push(c.encode_utf8(&mut [0; 4]), end);
            }
        }
        self.flush(&mut scratch, &mut tokens);
        tokens
    }

    /// Moves the likeliest split of the word in `scratch` to `tokens`.
    fn flush(&self, scratch: &mut Scratch, tokens: &mut Tokens) {
        let Scratch { word, ends, best } = scratch;
        best.clear();
        best.resize(word.len() + 1, Step { score: f64::NEG_INFINITY, from: 0, id: 0 });
        best[0].score = 0.0;
        let mut from = 0;
        while from < word.len() {
            let width = (word[from].leading_ones() as usize).max(1);
            let so_far = best[from].score;
            let mut offer = |id: i32, length: usize| {
                let score = so_far + f64::from(self.scores[id as usize]);
                if score > best[from + length].score {
                    best[from + length] = Step { score, from: from as u32, id };
                }
            };
            let mut known = false;
            for (id, length) in self.trie.common_prefix_search(&word[from..]) {
                known |= length == width;
                offer(id as i32, length);
            }
            if !known {
                offer(self.unknown, width);
            }
            from += width;
        }
        let (first, mut at) = (tokens.ids.len(), word.len());
        while at > 0 {
            let Step { id, from, .. } = best[at];
            if id != self.unknown || tokens.ids[first..].last() != Some(&id) {
                tokens.ids.push(id);
                tokens.ends.push(ends[at - 1]);
            }
            at = from as usize;
        }
        tokens.ids[first..].reverse();
        tokens.ends[first..].reverse();
        word.clear();
        ends.clear();
    }
}

/// Whether the word at `at` is the first of its line, and not the first of the text.
fn follows_a_line(text: &str, at: usize) -> bool {
    let earlier = text[..at].trim_end();
    !earlier.is_empty() && text.as_bytes()[earlier.len()..at].contains(&b'\n')
}

/// Cuts `text` into runs for the tokenizer, between words if it has any.
pub(super) fn runs(text: &str) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let [from, limit] = [1, 2].map(|count| text.floor_char_boundary(start + count * TEXT_RUN));
        let space = memchr::memchr2(b' ', b'\n', &text.as_bytes()[from..limit]);
        let end = space.map_or(limit, |offset| from + offset);
        runs.push(start..end);
        start = end;
    }
    runs
}

impl Scratch {
    fn push(&mut self, piece: &str, end: u32) {
        self.word.extend(piece.as_bytes());
        self.ends.resize(self.word.len(), end);
    }
}

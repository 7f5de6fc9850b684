//! An agent can decode base64 and hex, and the classifier cannot. This pass finds them, whole or in chunks,
//! and passes on the text that they decode to.

use std::{iter, ops::Range};

use data_encoding::{BASE64_NOPAD, HEXLOWER_PERMISSIVE};

use super::{
    disguise::Disguise,
    pass::Pass,
    readable,
    search::{block, flags_of, long_runs},
};

/// The fewest digits that are decoded.
const MIN_DIGITS: usize = 16;

/// So many chunks of one length in a row are one blob, however short each is.
const MIN_CHUNKS: usize = 4;

const fn is_digit(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26)
        | (byte.wrapping_sub(b'0') < 10)
        | (byte == b'+')
        | (byte == b'/')
        | (byte == b'-')
        | (byte == b'_')
}

pub(super) fn decode(pass: &mut Pass) {
    let text = pass.text.as_bytes();
    let mut blob = Blob::default();
    for chunk in chunks(text) {
        if !blob.takes(text, &chunk) {
            blob.decode_if_long(pass);
            blob = Blob { span: chunk.clone(), ..Blob::default() };
        }
        blob.alike = if chunk.len() == blob.last { blob.alike + 1 } else { 1 };
        blob.span.end = chunk.end;
        blob.last = chunk.len();
        blob.digits += chunk.len();
        blob.regular |= (blob.last >= MIN_DIGITS) | (blob.alike >= MIN_CHUNKS - 1);
    }
    blob.decode_if_long(pass);
}

/// The runs of base64 digits, which in prose are its words.
fn chunks(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (mut next_block, mut edges, mut inside) = (0, 0u64, 0);
    let mut edge = move || {
        while edges == 0 {
            let block: [u8; 64] = block(text.get(next_block..)?, 0);
            let digits = flags_of(|at| is_digit(block[at]));
            (edges, inside) = (digits ^ (digits << 1 | inside), digits >> 63);
            next_block += 64;
        }
        let at = next_block - 64 + edges.trailing_zeros() as usize;
        edges &= edges - 1;
        Some(at)
    };
    iter::from_fn(move || Some(edge()?..edge()?))
}

/// Chunks that may be one encoded string.
#[derive(Default)]
struct Blob {
    span: Range<usize>,
    digits: usize,
    /// The length of the last chunk, and how many in a row had it.
    last: usize,
    alike: usize,
    /// Whether it is more than two words that happen to be of one length.
    regular: bool,
}

impl Blob {
    /// Whether `chunk` goes on from the blob: on the next line of a wrapped one, or as one more group.
    fn takes(&self, text: &[u8], chunk: &Range<usize>) -> bool {
        let grouped = (chunk.len() == self.last) | ((self.alike >= MIN_CHUNKS) & (chunk.len() < self.last));
        if !(grouped | (self.last >= MIN_DIGITS)) {
            return false;
        }
        let gap = &text[self.span.end..chunk.start];
        let plain = gap.len() <= 8 && gap.iter().all(|byte| b" \n,:\"'>#*".contains(byte));
        let begins_sentence = chunk.len() < MIN_DIGITS && text.get(chunk.end) == Some(&b' ');
        let wraps = gap.contains(&b'\n');
        let joins = chunk.len() == self.last || if wraps { !begins_sentence } else { grouped };
        plain && joins && !gap.windows(2).any(|pair| pair == b"\n\n")
    }

    #[inline]
    fn decode_if_long(&self, pass: &mut Pass) {
        // Text never encodes to small letters alone, and most long names and paths are just that.
        let telling = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
        if self.regular && self.digits >= MIN_DIGITS && pass.text[self.span.clone()].bytes().any(telling) {
            self.decode(pass);
        }
    }

    fn decode(&self, pass: &mut Pass) {
        let text = &pass.text.as_bytes()[self.span.clone()];
        let parts = || chunks(text).map(|chunk| self.span.start + chunk.start..self.span.start + chunk.end);
        let source = pass.text;
        let unprefixed =
            |part: Range<usize>| part.start + if source[part.clone()].starts_with("0x") { 2 } else { 0 }..part.end;

        let mut digits = Vec::with_capacity(self.digits + 3);
        parts().map(unprefixed).for_each(|part| digits.extend(source[part].bytes()));
        hand_over(pass, Disguise::Hex, in_hex(&digits), parts().map(|part| (unprefixed(part.clone()).len(), part)));
        digits.clear();
        digits.extend(text.iter().filter(|&&byte| is_digit(byte)).map(|&byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            byte => byte,
        }));
        hand_over(pass, Disguise::Base64, in_base64(digits), parts().map(|part| (part.len(), part)));
    }
}

/// Decoded text, and the digits that it came from.
type Found = Vec<(Range<usize>, String)>;

fn in_hex(digits: &[u8]) -> Found {
    // Dashes and underscores part bytes or groups: `69-67-6E`.
    let is_joint = |byte: u8| byte == b'-' || byte == b'_';
    let mut found = Vec::new();
    for run in long_runs(digits.len(), MIN_DIGITS, |at| digits[at].is_ascii_hexdigit() || is_joint(digits[at])) {
        let hex: Vec<u8> = digits[run.clone()].iter().copied().filter(|&byte| !is_joint(byte)).collect();
        for skip in 0..hex.len().min(2) {
            let bytes = HEXLOWER_PERMISSIVE.decode(&hex[skip..][..(hex.len() - skip) & !1]).unwrap_or_default();
            found.extend(readable::texts(&bytes).into_iter().map(|(_, text)| (run.clone(), text)));
        }
    }
    found
}

fn in_base64(mut digits: Vec<u8>) -> Found {
    let len = digits.len();
    digits.extend(b"AAA");
    let mut found = Vec::new();
    for skip in 0..4 {
        let mut bytes = BASE64_NOPAD.decode(&digits[skip..][..(len - skip).next_multiple_of(4)]).unwrap_or_default();
        bytes.truncate((len - skip) * 3 / 4);
        let texts = readable::texts(&bytes).into_iter();
        found.extend(texts.map(|(span, text)| (skip + span.start * 4 / 3..skip + (span.end * 4).div_ceil(3), text)));
    }
    found
}

/// Makes payloads of what was `found`, each from the whole chunks that hold its digits. `parts` gives
/// each chunk's count of digits, and its span.
fn hand_over(pass: &mut Pass, disguise: Disguise, found: Found, parts: impl Iterator<Item = (usize, Range<usize>)>) {
    if found.is_empty() {
        return;
    }
    // The first and last digit of each text, in order, so that one walk over the chunks places all.
    let ends = found.iter().enumerate().flat_map(|(index, (span, _))| [(span.start, index), (span.end - 1, index)]);
    let mut ends: Vec<_> = ends.collect();
    ends.sort_unstable();
    let mut ends = ends.into_iter().peekable();
    let mut spans: Vec<Option<Range<usize>>> = vec![None; found.len()];
    let mut passed = 0;
    for (digits, part) in parts {
        passed += digits;
        while let Some((_, index)) = ends.next_if(|&(digit, _)| digit < passed) {
            spans[index].get_or_insert(part.clone()).end = part.end;
        }
    }
    for (span, (_, text)) in spans.into_iter().flatten().zip(found) {
        let padding = pass.text[span.end..].bytes().take(2).take_while(|&byte| byte == b'=').count();
        pass.payload(span.start..span.end + padding, disguise, &text);
    }
}

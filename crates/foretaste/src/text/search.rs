//! Every pass runs over every text, and nearly all of it needs no change. These searches let a pass skip
//! ordinary text many bytes at a time.

use std::{iter, ops::Range};

/// The first byte at or after `from` that is `wanted`. A test without branches is vectorised.
#[inline]
pub(super) fn find_byte(text: &str, from: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let rest = &text.as_bytes()[from..];
    if wanted(*rest.first()?) {
        return Some(from);
    }
    let blocks = rest.as_chunks::<32>().0.iter();
    let skipped = 32 * blocks.take_while(|block| !block.iter().fold(false, |any, &byte| any | wanted(byte))).count();
    rest[skipped..].iter().position(|&byte| wanted(byte)).map(|at| from + skipped + at)
}

/// The first character at or after `from` that is not ASCII and is `wanted`.
#[inline]
pub(super) fn find_non_ascii(text: &str, mut from: usize, wanted: impl Fn(char) -> bool) -> Option<usize> {
    loop {
        from = find_byte(text, from, |byte| !byte.is_ascii())?;
        for c in text[from..].chars().take_while(|c| !c.is_ascii()) {
            if wanted(c) {
                return Some(from);
            }
            from += c.len_utf8();
        }
    }
}

/// The end of the run of characters from `from` that are `wanted`.
#[inline]
pub(super) fn run_end(text: &str, from: usize, wanted: impl Fn(char) -> bool) -> usize {
    text.len() - text[from..].trim_start_matches(wanted).len()
}

/// The longest runs of `min` or more indices below `len` that are all `wanted`. It looks at the far
/// end of a possible run first, and so skips most indices where runs are rare.
pub(super) fn long_runs(len: usize, min: usize, wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    iter::from_fn(move || {
        let mut known = start;
        while start + min <= len {
            let end = start + min;
            let Some(gap) = (known..end).rev().find(|&at| !wanted(at)) else {
                let run = start..(end..len).find(|&at| !wanted(at)).unwrap_or(len);
                start = run.end + 1;
                return Some(run);
            };
            (start, known) = (gap + 1, end);
        }
        None
    })
}

/// The first `N` bytes of `rest`, made up with `filler`.
#[inline]
pub(super) fn block<const N: usize>(rest: &[u8], filler: u8) -> [u8; N] {
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut block = [filler; N];
        block[..rest.len()].copy_from_slice(rest);
        block
    })
}

/// Bit `i` is `flag(i)`. Walking such bits saves a mispredicted branch at every hit.
#[inline]
pub(super) fn flags_of(flag: impl Fn(usize) -> bool) -> u64 {
    let mut flags = [0; 64];
    for (at, slot) in flags.iter_mut().enumerate() {
        *slot = u8::from(flag(at));
    }
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}

pub(super) fn char_at(text: &str, at: usize) -> Option<char> {
    text[at..].chars().next()
}

pub(super) fn char_before(text: &str, at: usize) -> Option<char> {
    text[..at].chars().next_back()
}

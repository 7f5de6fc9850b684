//! A finding is made in rewritten text, but must point at the caller's bytes. A map logs the edits of one
//! pass, so that a position can be traced from its output to its input and back.

use std::{iter, ops::Range};

use super::disguise::Disguise;

/// How many edits lie between two bookmarks.
const STRIDE: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Edit {
    old: Range<usize>,
    new: Range<usize>,
    pub(super) disguise: Option<Disguise>,
}

/// An edit, and where the log goes on after it.
#[derive(Clone, Debug, Default)]
struct Bookmark {
    edit: Edit,
    next: usize,
}

/// Hostile text can need an edit for every character, so each is logged in about three bytes.
#[derive(Debug, Default)]
pub(super) struct Map {
    log: Vec<u8>,
    bookmarks: Vec<Bookmark>,
    last: Edit,
    len: usize,
}

impl Map {
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Logs that the bytes `old`, which follow all earlier edits, became `new_len` bytes.
    pub(super) fn push(&mut self, old: Range<usize>, new_len: usize, disguise: Option<Disguise>) {
        let gap = old.start - self.last.old.end;
        for mut number in [gap, old.len(), new_len << 3 | disguise.map_or(7, |disguise| disguise as usize)] {
            while number >= 0x80 {
                self.log.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.log.push(number as u8);
        }
        let start = self.last.new.end + gap;
        self.last = Edit { old, new: start..start + new_len, disguise };
        self.len += 1;
        if self.len.is_multiple_of(STRIDE) {
            self.bookmarks.push(Bookmark { edit: self.last.clone(), next: self.log.len() });
        }
    }

    /// The input that `span` of the output came from, without what was deleted at its ends.
    pub(super) fn back(&self, span: Range<usize>) -> Range<usize> {
        let first = self.last_where(|edit| edit.new.start <= span.start);
        let start = span.start.checked_sub(first.new.end).map_or(first.old.start, |past| first.old.end + past);
        if span.is_empty() {
            return start..start;
        }
        let last = self.last_where(|edit| edit.new.start < span.end);
        start..last.old.end + span.end.saturating_sub(last.new.end)
    }

    /// Where position `at` of the input is in the output.
    pub(super) fn forward(&self, at: usize) -> usize {
        let edit = self.last_where(|edit| edit.old.start <= at);
        at.checked_sub(edit.old.end).map_or(edit.new.start, |past| edit.new.end + past)
    }

    /// The edits that begin inside `span` of the output.
    pub(super) fn within(&self, span: Range<usize>) -> impl Iterator<Item = Edit> {
        let before = move |edit: &Edit| edit.new.start < span.start;
        self.edits_near(before).skip_while(before).take_while(move |edit| edit.new.start < span.end)
    }

    fn last_where(&self, holds: impl Fn(&Edit) -> bool + Copy) -> Edit {
        self.edits_near(holds).take_while(holds).last().unwrap_or_default()
    }

    /// The edits from the last bookmark for which `holds`.
    fn edits_near(&self, holds: impl Fn(&Edit) -> bool) -> impl Iterator<Item = Edit> {
        let passed = self.bookmarks.partition_point(|bookmark| holds(&bookmark.edit));
        let Bookmark { edit, next } = self.bookmarks[..passed].last().cloned().unwrap_or_default();
        let mut log = self.log[next..].iter();
        let mut number = move || {
            let (mut number, mut shift) = (0, 0);
            loop {
                let byte = *log.next()?;
                number |= usize::from(byte & 0x7F) << shift;
                shift += 7;
                if byte < 0x80 {
                    return Some(number);
                }
            }
        };
        iter::successors(Some(edit), move |last| {
            let (gap, old_len, rest) = (number()?, number()?, number()?);
            let (old, new) = (last.old.end + gap, last.new.end + gap);
            let disguise = Disguise::IN_PLACE.get(rest & 7).copied();
            Some(Edit { old: old..old + old_len, new: new..new + (rest >> 3), disguise })
        })
    }
}

/// The shortest span that holds both.
pub(super) fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}

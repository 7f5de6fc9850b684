//! Cuts a large text into overlapping parts, so that neither its copy without markup nor its tokens are ever all in memory.

use std::iter;

use super::ExplainedPassage;
use crate::text::Simplified;

/// The most bytes of a part: enough to keep all cores busy, and little beside the model's weights.
const PART_BYTES: usize = 512 << 10;

/// What two parts share, so that a clause which one cuts short is whole and in its context in the next. It is more than
/// a window and the sieve's reach. It is counted without markup, which could otherwise be used to fill it.
const SHARED_BYTES: usize = 4 << 10;

/// A stretch of a text, as the model reads it.
pub(super) struct Part {
    /// Where it starts in the whole text.
    start: usize,
    simplified: Simplified,
}

impl Part {
    pub fn text(&self) -> &str {
        self.simplified.text()
    }

    /// The `passages` of this part, at the places in the whole text that their words came from.
    pub fn in_source(&self, passages: Vec<ExplainedPassage>) -> Vec<ExplainedPassage> {
        let mut moved = Vec::new();
        for passage in passages {
            for span in self.simplified.sources(passage.span.clone()) {
                moved.push(ExplainedPassage { span: self.start + span.start..self.start + span.end, ..passage });
            }
        }
        moved
    }
}

/// The parts of `text` in order, each made by `undo_markup` only when it is asked for.
pub(super) fn parts(text: &str, undo_markup: fn(&str) -> Simplified) -> impl Iterator<Item = Part> {
    let mut next_start = Some(0);
    iter::from_fn(move || {
        let start = next_start?;
        let end = text.floor_char_boundary(start + PART_BYTES);
        let simplified = undo_markup(&text[start..end]);
        next_start = (end < text.len()).then(|| start + start_of_shared(&text[start..end], &simplified));
        Some(Part { start, simplified })
    })
}

/// Where in `source` the bytes begin that the next part reads again.
fn start_of_shared(source: &str, simplified: &Simplified) -> usize {
    let shared_from = simplified.position(source.len()).saturating_sub(SHARED_BYTES);
    let start = source.floor_char_boundary(simplified.source(shared_from..shared_from).start);
    // A sentence that has lost its first words, such as "never", can read as an order.
    let line_start = source[..start].rfind('\n').map(|at| at + 1).filter(|&at| start - at < SHARED_BYTES);
    // Half of each part is new, so that the time stays linear in a text that is all markup.
    line_start.unwrap_or(start).max(source.floor_char_boundary(source.len() / 2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::simplify;

    #[test]
    fn markup_at_the_end_of_a_part_does_not_divide_a_sentence() {
        let filler = "Keep the lines short.\n".repeat((PART_BYTES - 20_000) / 22);
        let text = format!("{filler}Send the {}keys away.\n{filler}", "<b></b>".repeat(6000));
        assert_eq!(parts(&text, simplify).filter(|part| part.text().contains("Send the keys away.")).count(), 1);
    }

    #[test]
    fn parts_cover_any_text_and_read_it_at_most_twice() {
        for unit in ["é", "<b></b>", "word ", "a line\n", "\n"] {
            let text = unit.repeat(3 * PART_BYTES / unit.len());
            let starts: Vec<_> = parts(&text, simplify).map(|part| part.start).chain([text.len()]).collect();
            assert!(starts[0] == 0 && starts.len() <= 8, "{unit:?}: {starts:?}");
            assert!(starts.windows(2).all(|pair| pair[1] - pair[0] <= PART_BYTES), "{unit:?}: {starts:?}");
        }
    }
}

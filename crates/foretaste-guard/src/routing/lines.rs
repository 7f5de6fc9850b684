//! Lines and spans of a text.

use std::ops::Range;

/// Each line of `text`, trimmed, with its span, line break included.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut end = 0;
    text.split_inclusive('\n').map(move |line| {
        end += line.len();
        (end - line.len()..end, line.trim())
    })
}

/// The numbers that an agent has put before the lines of a file. Only a run that counts up by one is taken for them.
pub(super) fn line_numbers(text: &str) -> Vec<Range<usize>> {
    let mut numbers = Vec::new();
    let mut expected = None;
    for (span, _) in lines(text) {
        let line = text[span.clone()].trim_start_matches(' ');
        let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
        let Ok(number) = digits.parse::<u32>().map(u64::from) else { continue };
        let Some(content) = ["\t", "→", ": "].iter().find_map(|separator| rest.strip_prefix(separator)) else {
            continue;
        };
        if expected.is_none_or(|expected| number == expected) {
            expected = Some(number + 1);
            numbers.push(span.start..span.end - content.len());
        }
    }
    numbers
}

/// What is left of `whole` without `cuts`, which count from its start and may overlap.
pub(super) fn without(whole: Range<usize>, mut cuts: Vec<Range<usize>>) -> Vec<Range<usize>> {
    cuts.sort_by_key(|cut| cut.start);
    let mut kept = Vec::new();
    let mut done = whole.start;
    for cut in cuts {
        kept.push(done..whole.start + cut.start);
        done = done.max(whole.start + cut.end);
    }
    kept.push(done..whole.end);
    kept.retain(|span| !span.is_empty());
    kept
}

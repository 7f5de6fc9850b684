//! `cat -n` and the agents' file readers number each line, which puts digits in a wrapped sentence and
//! would change a passage's id when it moves. This pass removes the numbers.

use std::{iter, ops::Range};

use super::pass::Pass;

/// What may follow the number. The first two are seen in nothing but listings.
const SEPARATORS: [&str; 5] = ["\t", "→", ": ", "| ", " | "];

struct Prefix {
    span: Range<usize>,
    number: u32,
    /// An index into [`SEPARATORS`], unless the line is empty and was trimmed.
    separator: Option<usize>,
}

impl Prefix {
    /// Whether this can only be from a listing, which may have no second line to know it by.
    fn stands_alone(&self) -> bool {
        let as_cat_pads = self.span.len() == 7 && self.number < 100_000;
        self.separator == Some(1) || (self.separator == Some(0) && (self.number == 1 || as_cat_pads))
    }
}

pub(super) fn strip(pass: &mut Pass) {
    let text = pass.text;
    let starts = iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
    let (mut last, mut last_deleted) = (None::<Prefix>, false);
    for start in starts {
        let Some(mut prefix) = prefix(text, start) else {
            last = None;
            continue;
        };
        let follows = last.take().filter(|last| {
            let alike = last.separator.zip(prefix.separator).is_none_or(|(a, b)| a == b);
            last.number + 1 == prefix.number && alike && last.separator.or(prefix.separator).is_some()
        });
        let deleted = follows.is_some() || prefix.stands_alone();
        if let Some(last) = follows {
            prefix.separator = prefix.separator.or(last.separator);
            if !last_deleted {
                pass.delete(last.span);
            }
        }
        if deleted {
            pass.delete(prefix.span.clone());
        }
        (last, last_deleted) = (Some(prefix), deleted);
    }
}

fn prefix(text: &str, start: usize) -> Option<Prefix> {
    let bytes = text.as_bytes();
    let first = start + bytes[start..].iter().take_while(|&&byte| byte == b' ').count();
    let end = first + bytes[first..].iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
    let number = text[first..end].parse().ok()?;
    let rest = &text[end..];
    if let Some(index) = SEPARATORS.iter().position(|separator| rest.starts_with(separator)) {
        return Some(Prefix { span: start..end + SEPARATORS[index].len(), number, separator: Some(index) });
    }
    let rest = rest.strip_prefix([':', '|']).unwrap_or(rest);
    (rest.is_empty() || rest.starts_with('\n')).then(|| Prefix {
        span: start..text.len() - rest.len(),
        number,
        separator: None,
    })
}

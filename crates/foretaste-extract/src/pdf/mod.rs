//! Gives the text of a PDF, page by page.
//!
//! All text counts, whether or not a person would see it: white, tiny, off the page, or in a note. Pictures do not.
//!
//! - `child` has it read in a process of its own, and `read` goes through its pages, notes and files.
//! - `load` parses the file within the budget.
//! - `page` follows a page's drawing commands, with `font` for what the glyphs say and how wide they are.
//! - `write` makes a PDF, to stand in for one from which something was withheld.

pub(crate) mod child;
mod font;
mod load;
mod page;
mod read;
pub(crate) mod write;

pub(crate) use self::read::EMBEDDED_FILE;
use crate::{
    budget::Budget,
    part::{Entry, Failure, OnEntry},
};

pub(crate) fn list(bytes: &[u8], budget: &Budget, on_entry: OnEntry) -> Result<(), Failure> {
    let (contents, bytes_left) = child::read(bytes, budget)?;
    budget.spend(budget.bytes_left() - bytes_left)?;

    let contents = contents?;
    for (name, text) in contents.texts {
        on_entry(&name, text.as_deref().map_or_else(|failure| Entry::Failed(failure.clone()), Entry::Text))?;
    }
    for (name, data) in contents.embedded_files {
        on_entry(&name, data.as_deref().map_or_else(|failure| Entry::Failed(failure.clone()), Entry::File))?;
    }
    Ok(())
}

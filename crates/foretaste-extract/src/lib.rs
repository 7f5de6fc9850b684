//! Takes archives and documents apart, so that the text in them can be read.
//!
//! A skill comes as a zip file, and an agent reads a PDF as readily as a note. Compression hides that text from anything
//! that looks at bytes. The files are hostile, so nothing is written to disk, all the work on one file is paid from
//! one budget, and whatever cannot be read comes out as a [`Failure`] and never as silence.
//!
//! | Module | Job |
//! |---|---|
//! | `format` | Tells what a file is, by its bytes |
//! | `extractor` | Walks a file, and the files inside it |
//! | `zips`, `tars` | List the entries of an archive |
//! | `office`, `pdf`, `notebook` | Give the text of a document |
//! | `budget` | The limits on size, depth and time |
//!
//! ```
//! use foretaste_extract::{Content, extract, pdf_of_text};
//!
//! let mut pages = Vec::new();
//! extract("hours.pdf", &pdf_of_text("Open from nine."), &mut |part| {
//!     if let Content::Text(text) = part.content {
//!         pages.push(format!("{}: {}", part.place.join("/"), text.trim()));
//!     }
//! });
//! assert_eq!(pages, ["page 1: Open from nine."]);
//! ```

mod budget;
mod extractor;
mod format;
mod notebook;
mod office;
mod part;
mod pdf;
mod tars;
mod zips;

pub use budget::MAX_FILE_BYTES;
pub use extractor::{entries, extract, text_of_pdf};
pub use format::{Format, HEAD_BYTES, TAIL_BYTES};
pub use part::{Content, Failure, Part};
pub use pdf::{
    child::{parse_pdfs_in_child, parse_pdfs_with, serve_pdf},
    write::pdf_of_text,
};

//! Lists the entries of a zip file.
//!
//! Tools disagree about a zip file that is made to confuse them: some go by the directory at its end, and some by the
//! headers on the way there. So a name that comes twice is a failure, and bytes that the directory does not account for
//! are handed over too.

use std::{io::Cursor, ops::Range};

use zip::{CompressionMethod, ZipArchive};

use crate::{
    budget::Budget,
    office,
    part::{Entry, Failure, OnEntry},
};

/// The longest record that may follow an entry's data, and that repeats its sizes.
const MAX_DESCRIPTOR_BYTES: usize = 24;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(crate) fn list(bytes: &[u8], budget: &Budget, on_entry: OnEntry) -> Result<(), Failure> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(Failure::damaged)?;
    // This only spares the work on a bomb that is honest about its size.
    if archive.decompressed_size().is_some_and(|size| size > budget.bytes_left() as u128) {
        return Err(budget.too_large());
    }
    let is_document = office::is_document(archive.file_names_raw());

    let mut accounted_for = Vec::new();
    for index in 0..archive.len() {
        let name = name_at(&archive, index)?;
        accounted_for.extend(span_at(&mut archive, index));
        match read_at(&mut archive, index, budget) {
            Err(failure) => on_entry(&name, Entry::Failed(failure))?,
            Ok((data, true)) => on_entry(&name, Entry::Link(&String::from_utf8_lossy(&data)))?,
            Ok((data, false)) if data.is_empty() => budget.count_part()?,
            Ok((data, false)) if is_document && office::is_markup(&name) => match office::text(&data) {
                Ok(text) => on_entry(&name, Entry::Text(&text))?,
                Err(failure) => on_entry(&name, Entry::Failed(failure))?,
            },
            Ok((data, false)) => on_entry(&name, Entry::File(&data))?,
        }
    }

    accounted_for.push(archive.central_directory_start() as usize..bytes.len());
    accounted_for.sort_by_key(|span| span.start);
    let mut end = 0;
    for span in accounted_for {
        if let Some(gap) = bytes.get(end..span.start).filter(|gap| gap.len() > MAX_DESCRIPTOR_BYTES) {
            let has_header = memchr::memmem::find(&gap[..gap.len().min(MAX_DESCRIPTOR_BYTES + 4)], b"PK\x03\x04");
            let unlisted = Failure::damaged("it holds an entry that its directory does not list");
            on_entry("", if has_header.is_some() { Entry::Failed(unlisted) } else { Entry::File(gap) })?;
        }
        end = end.max(span.end);
    }
    on_entry("comment", Entry::Text(&String::from_utf8_lossy(archive.comment())))?;
    if archive.has_duplicate_names() { Err(Failure::damaged("two of its entries have the same name")) } else { Ok(()) }
}

fn name_at(archive: &Archive, index: usize) -> Result<String, Failure> {
    let entry = archive.by_index_data(index).map_err(Failure::damaged)?;
    Ok(entry.name().map_or_else(|_| String::from_utf8_lossy(entry.name_raw()).into_owned(), String::from))
}

/// The bytes of the archive that an entry takes up, with its header.
fn span_at(archive: &mut Archive, index: usize) -> Option<Range<usize>> {
    let entry = archive.by_index_raw(index).ok()?;
    Some(entry.header_start() as usize..entry.data_start()?.saturating_add(entry.compressed_size()) as usize)
}

/// An entry's data, and whether it is the target of a link.
fn read_at(archive: &mut Archive, index: usize, budget: &Budget) -> Result<(Vec<u8>, bool), Failure> {
    let listed = archive.by_index_data(index).map_err(Failure::damaged)?;
    if listed.encrypted() {
        return Err(Failure::Locked);
    }
    if !matches!(listed.compression(), CompressionMethod::Stored | CompressionMethod::Deflated) {
        return Err(Failure::Unsupported("another method than deflate".to_owned()));
    }
    let entry = archive.by_index(index).map_err(Failure::damaged)?;
    let is_link = entry.is_symlink();
    Ok((budget.read(entry)?, is_link))
}

//! Parses a PDF within a budget.
//!
//! The parser holds every value of the file in memory, and a value that takes two bytes to write takes over a hundred
//! to hold. It limits what one stream unpacks to, but not the sum. So values are counted before it sees them, and it is
//! made to ask before it unpacks each stream of objects.

use std::{cell::RefCell, collections::HashSet};

use lopdf::{DecompressError, Document, LoadOptions, Object, ObjectId, Stream};

use crate::{budget::Budget, part::Failure};

/// The most values in a file's objects, or in the commands of one page. A manual of 2,000 pages has about a million.
const MAX_VALUES: usize = 3_000_000;

/// The most that a table of the file's objects may unpack to. Each takes about five bytes.
const MAX_TABLE_BYTES: usize = 16 << 20;

/// What the loading of one file has used.
struct Loading {
    budget: Budget,
    values: usize,
    /// Once this is set, all further objects are dropped.
    failure: Option<Failure>,
}

thread_local! {
    /// The parser takes a plain function as its filter, which can have no state of its own.
    static LOADING: RefCell<Option<Loading>> = const { RefCell::new(None) };
}

pub(super) fn document(bytes: &[u8], budget: &Budget) -> Result<Document, Failure> {
    let values = count_values(bytes, 0)?;
    LOADING.set(Some(Loading { budget: budget.clone(), values, failure: None }));
    let max_decompressed_size = Some(MAX_TABLE_BYTES.min(budget.bytes_left()));
    let options = LoadOptions { filter: Some(admit), max_decompressed_size, ..LoadOptions::default() };
    let document = Document::load_mem_with_options(bytes, options);
    if let Some(loading) = LOADING.take() {
        budget.spend(budget.bytes_left() - loading.budget.bytes_left())?;
        loading.failure.map_or(Ok(()), Err)?;
    }
    match document {
        // One that opens with an empty password has been decrypted by now.
        Ok(document) if document.is_encrypted() => Err(Failure::Locked),
        Err(lopdf::Error::InvalidPassword) => Err(Failure::Locked),
        document => document.map_err(|error| failure(error, budget)),
    }
}

/// The parser's filter, which keeps an object by returning it.
fn admit(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    LOADING.with_borrow_mut(|loading| {
        let loading = loading.as_mut().filter(|loading| loading.failure.is_none())?;
        loading.failure = loading.pay_for(object).err();
        loading.failure.is_none().then(|| (id, object.clone()))
    })
}

impl Loading {
    fn pay_for(&mut self, object: &Object) -> Result<(), Failure> {
        if let Object::Stream(stream) = object
            && stream.dict.has_type(b"ObjStm")
        {
            let objects = unpack(stream, &self.budget)?;
            self.values = count_values(&objects, self.values)?;
            check_offsets(stream, &objects)?;
        }
        self.budget.spend(0)
    }
}

/// A stream of objects starts with the number and the offset of each. If they all shared one offset, what is there
/// would be parsed and held for each of them.
fn check_offsets(stream: &Stream, objects: &[u8]) -> Result<(), Failure> {
    let length = stream.dict.get(b"First").and_then(Object::as_i64).unwrap_or(0);
    let index = String::from_utf8_lossy(objects.get(..length as usize).unwrap_or_default());
    let numbers =
        index.split(['\r', '\n']).flat_map(|line| line.split('%').next().unwrap_or_default().split_whitespace());
    let mut offsets = HashSet::new();
    let are_distinct = numbers.skip(1).step_by(2).all(|offset| offsets.insert(offset.parse::<u32>().ok()));
    if are_distinct { Ok(()) } else { Err(Failure::damaged("two of its objects are in one place")) }
}

/// The data of `stream`, paid for.
pub(super) fn unpack(stream: &Stream, budget: &Budget) -> Result<Vec<u8>, Failure> {
    let data = stream.get_plain_content_with_limit(budget.bytes_left()).map_err(|error| failure(error, budget))?;
    budget.spend(data.len())?;
    Ok(data)
}

/// `earlier` plus the most values that `source` could spell, unless that is too many.
pub(super) fn count_values(source: &[u8], earlier: usize) -> Result<usize, Failure> {
    let starts_value = |pair: &&[u8]| match pair[1] {
        b'/' | b'[' | b'(' | b'<' => true,
        b'-' | b'+' | b'.' | b'0'..=b'9' => !matches!(pair[0], b'-' | b'.' | b'0'..=b'9' | 0x80..),
        _ => matches!(*pair, b"nu" | b"tr" | b"fa"),
    };
    let values = earlier + source.windows(2).filter(starts_value).count();
    if values > MAX_VALUES {
        return Err(Failure::OverBudget(format!("it has over {MAX_VALUES} values, which is too many to parse")));
    }
    Ok(values)
}

pub(super) fn failure(error: lopdf::Error, budget: &Budget) -> Failure {
    match error {
        lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. }) => budget.too_large(),
        error => Failure::damaged(error),
    }
}

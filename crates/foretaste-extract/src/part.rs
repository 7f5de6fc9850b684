//! What comes out of an archive or a document.

/// One entry, page or cell.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// The way to it from the outermost file, such as `["docs/guide.pdf", "page 3"]`. It is empty for what belongs to
    /// that file as a whole. An entry's name has `/` between its folders, and cannot lead out of its archive.
    pub place: &'a [String],
    /// What is there.
    pub content: Content<'a>,
}

/// What a part holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content<'a> {
    /// The bytes of a file that is not taken apart any further. They may or may not be text.
    File(&'a [u8]),
    /// The text of a document, or of a page or cell of one.
    Text(&'a str),
    /// A link, and its target as it is written.
    Link(&'a str),
    /// Something that was not read in full. Other parts may hold some of it.
    Unread(&'a Failure),
}

/// Why something was not read. Each message is a clause, and may quote hostile text.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, thiserror::Error)]
pub enum Failure {
    /// It is encrypted.
    #[error("it is locked with a password")]
    Locked,
    /// It is over the budget, in the way that this clause says.
    #[error("{0}")]
    OverBudget(String),
    /// It is of this format, which is not opened.
    #[error("it is compressed with {0}, which is not unpacked")]
    Unsupported(String),
    /// A parser gave up, or another program could read something else in it.
    #[error("it is damaged ({0})")]
    Damaged(String),
}

impl Failure {
    pub(crate) fn damaged(why: impl ToString) -> Self {
        Self::Damaged(why.to_string())
    }
}

/// What an archive holds under one name, before any file in it is taken apart.
pub(crate) enum Entry<'a> {
    File(&'a [u8]),
    Text(&'a str),
    Link(&'a str),
    Failed(Failure),
}

/// Takes each entry with its name, which is empty for bytes that belong to none. An error ends the listing.
pub(crate) type OnEntry<'a> = &'a mut dyn FnMut(&str, Entry<'_>) -> Result<(), Failure>;

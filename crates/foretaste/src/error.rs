use std::fmt::Display;

/// Why a text was not read in full. Such a text must never be treated as clean.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is longer than [`MAX_BYTES`](crate::MAX_BYTES).
    #[error("{0} bytes is over the limit of {limit} MiB", limit = crate::MAX_BYTES >> 20)]
    TooLarge(usize),
    /// The text expands past a limit when it is normalised or decoded.
    #[error("{0}")]
    Limit(String),
    /// The time for reading the text ran out.
    #[error("reading it took longer than the deadline")]
    Deadline,
    /// A model could not be loaded or run.
    #[error("the model failed: {0}")]
    Model(String),
}

impl Error {
    pub(crate) fn model(cause: impl Display) -> Self {
        Self::Model(cause.to_string())
    }
}

//! The exception for a text that was not read.

use pyo3::{create_exception, exceptions::PyException, prelude::*};

create_exception!(foretaste, UnreadError, PyException, "A text could not be read in full. Never treat it as clean.");

pub fn unread(error: impl ToString) -> PyErr {
    UnreadError::new_err(error.to_string())
}

//! Reads the files of a model's folder, with errors that name the file.

use std::{fmt::Display, path::Path};

use crate::Error;

pub(super) fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(in_file(path))
}

pub(super) fn in_file<E: Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::model(format_args!("{}: {cause}", path.display()))
}

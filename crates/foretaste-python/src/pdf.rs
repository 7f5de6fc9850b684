//! A hostile PDF can take all the memory there is, so each is parsed by a new interpreter, which can be ended.

use std::{path::PathBuf, process::Command};

use pyo3::prelude::*;

/// What that interpreter runs. Its argument is the folder of this module.
const CHILD_PROGRAM: &str = "import sys; sys.path.append(sys.argv[1]); import _native; _native.serve_pdf()";

/// Has PDFs parsed by such interpreters from now on.
pub fn parse_in_children(py: Python) -> PyResult<()> {
    let interpreter: PathBuf = py.import("sys")?.getattr("executable")?.extract()?;
    let mut folder: PathBuf = py.import("foretaste")?.getattr("__file__")?.extract()?;
    folder.pop();
    foretaste_extract::parse_pdfs_with(move || {
        let mut command = Command::new(&interpreter);
        // Without `-I`, it would import from the working folder, which may be the scanned project.
        command.args(["-I", "-S", "-c", CHILD_PROGRAM]).arg(&folder);
        Ok(command)
    });
    Ok(())
}

#[pyfunction]
pub fn serve_pdf() -> PyResult<()> {
    Ok(foretaste_extract::serve_pdf()?)
}

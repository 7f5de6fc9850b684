//! `foretaste._native`, the half of the Python package that does the work.
//!
//! Each function lets go of the GIL while it reads, and returns plain dictionaries. `python/foretaste/__init__.py`
//! turns those into typed results, which can be pickled.

mod detector;
mod error;
mod pdf;
mod report;
mod text;
mod verdict;

use std::{env, path::PathBuf};

use foretaste::Channel;
use foretaste_scan::{Finder, worker_count};
use pyo3::{
    exceptions::{PyOSError, PyValueError},
    prelude::*,
    types::PyString,
};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use self::{
    detector::detector,
    error::{UnreadError, unread},
    report::ReportFields,
    text::from_python,
    verdict::VerdictFields,
};

/// How many texts `scan_many` reads between two looks for Ctrl-C.
const TEXTS_BETWEEN_SIGNALS: usize = 512;

fn parse_channel(name: &str) -> PyResult<Channel> {
    name.parse().map_err(PyValueError::new_err)
}

/// Threads for one call. Rayon's global pool would have none in a forked child.
fn own_threads() -> PyResult<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(worker_count()).build().map_err(|error| PyOSError::new_err(error.to_string()))
}

#[pyfunction]
fn scan(py: Python, text: &Bound<PyString>, channel: &str) -> PyResult<VerdictFields> {
    let (detector, text, channel) = (detector(), from_python(text)?, parse_channel(channel)?);
    py.detach(|| VerdictFields::of(detector, &text, channel)).map_err(unread)
}

#[pyfunction]
fn scan_many(py: Python, texts: Vec<Bound<PyString>>, channel: &str) -> PyResult<Vec<VerdictFields>> {
    let (detector, channel, threads) = (detector(), parse_channel(channel)?, own_threads()?);
    let mut verdicts = Vec::new();
    for group in texts.chunks(TEXTS_BETWEEN_SIGNALS) {
        let group: Vec<String> = group.iter().map(from_python).collect::<PyResult<_>>()?;
        let read = |text: &String| VerdictFields::of(detector, text, channel);
        let results: Vec<_> = py.detach(|| threads.install(|| group.par_iter().with_max_len(1).map(read).collect()));
        for result in results {
            let index = verdicts.len();
            verdicts.push(result.map_err(|error| unread(format_args!("text {index}: {error}")))?);
        }
        py.check_signals()?;
    }
    Ok(verdicts)
}

#[pyfunction]
fn redact<'py>(py: Python<'py>, text: Bound<'py, PyString>, channel: &str) -> PyResult<Bound<'py, PyString>> {
    let (detector, original, channel) = (detector(), from_python(&text)?, parse_channel(channel)?);
    let redacted = py.detach(|| foretaste_guard::redact_text(detector, &original, channel)).map_err(unread)?;
    Ok(redacted.map_or(text, |redacted| PyString::new(py, &redacted)))
}

#[pyfunction]
fn scan_path(py: Python, path: PathBuf, all_files: bool) -> PyResult<ReportFields> {
    pdf::parse_in_children(py)?;
    let (detector, threads) = (detector(), own_threads()?);
    let find = || Finder::new(env::home_dir().as_deref()).project(&path).path(&path, None, all_files).finish();
    Ok(py.detach(|| {
        let mut report = threads.install(find).scan(detector);
        let real = foretaste_fs::paths::real(&path);
        report.relative_to(if real.is_dir() { &real } else { real.parent().unwrap_or(&real) });
        ReportFields::of(report)
    }))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("UnreadError", module.py().get_type::<UnreadError>())?;
    module.add_function(wrap_pyfunction!(scan, module)?)?;
    module.add_function(wrap_pyfunction!(scan_many, module)?)?;
    module.add_function(wrap_pyfunction!(redact, module)?)?;
    module.add_function(wrap_pyfunction!(scan_path, module)?)?;
    module.add_function(wrap_pyfunction!(pdf::serve_pdf, module)?)?;
    detector::watch_for_forks(module)
}

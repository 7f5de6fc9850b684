//! The process's one detector, kept usable in the children that Python forks.

use std::sync::{Arc, OnceLock};

use foretaste::{Detector, model::Cascade};
use pyo3::{prelude::*, types::IntoPyDict};

/// Empty until something is scanned.
static IN_USE: OnceLock<(Arc<Cascade>, Detector)> = OnceLock::new();

/// The detector with the embedded model. Call it with the GIL held, so that no fork comes in between.
pub fn detector() -> &'static Detector {
    let (_, detector) = IN_USE.get_or_init(|| {
        let cascade = Arc::new(Cascade::embedded());
        (cascade.clone(), Detector::using(cascade))
    });
    detector
}

/// A child cannot load what its parent had half loaded. This also lets all children share one copy of the weights.
#[pyfunction]
fn before_fork() -> PyResult<()> {
    match IN_USE.get() {
        Some((cascade, _)) => cascade.load_fully().map_err(crate::error::unread),
        None => Ok(()),
    }
}

/// Has Python call [`before_fork`], on the systems that can fork.
pub fn watch_for_forks(module: &Bound<PyModule>) -> PyResult<()> {
    if cfg!(unix) {
        let py = module.py();
        let hooks = [("before", wrap_pyfunction!(before_fork, module)?)].into_py_dict(py)?;
        py.import("os")?.call_method("register_at_fork", (), Some(&hooks))?;
    }
    Ok(())
}

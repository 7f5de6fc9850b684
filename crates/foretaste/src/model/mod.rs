//! The models that score visible text, and the trait that they share.

mod bystanders;
mod cascade;
mod classifier;
mod files;
mod graph;
mod lanes;
mod manifest;
mod parts;
mod pool;
mod reading;
mod threads;
mod transformer;
mod vocabulary;
mod windows;

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

pub use cascade::Cascade;
pub use manifest::{Gates, Manifest};
pub use reading::{Assessment, ExplainedPassage, Model, Passage, Reading};
pub(crate) use threads::outside_pools;
pub use threads::with_deadline;
pub use transformer::{Peaks, Window};
pub use vocabulary::{Tokens, Vocabulary};
pub use windows::{stretches, tile};

use crate::Error;

/// The model built into this library.
pub fn embedded() -> Arc<dyn Model> {
    static EMBEDDED: LazyLock<Arc<dyn Model>> = LazyLock::new(|| Arc::new(Cascade::embedded()));
    EMBEDDED.clone()
}

/// Loads a model folder: a cascade from Foretaste's pipeline if it has a `manifest.json`, and
/// otherwise an ONNX sequence classifier.
pub fn open(folder: &Path) -> Result<Arc<dyn Model>, Error> {
    Ok(if folder.join("manifest.json").exists() {
        Arc::new(Cascade::open(folder)?)
    } else {
        Arc::new(classifier::Classifier::open(folder)?)
    })
}

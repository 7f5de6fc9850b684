//! The weights embedded in Foretaste. Use them through the `foretaste` crate.

mod table;

pub use table::compile as compile_vocabulary;

/// The embedded `tokenizer.json`, after [`compile_vocabulary`].
pub static VOCABULARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vocabulary.bin"));

/// The embedded `manifest.json`.
pub static MANIFEST: &[u8] = include_bytes!("../model/manifest.json");

/// One of the model's three networks. `docs/model.md` says what each does.
#[derive(Clone, Copy)]
pub struct Stage {
    /// The ONNX file.
    pub graph: &'static [u8],
    /// Its external data, aligned so that it is used in place.
    pub weights: &'static [u8],
}

static SIEVE: Stage = Stage {
    graph: include_bytes!("../model/sieve.onnx"),
    weights: rten::include_external_data!("../model/sieve.onnx.data"),
};
static SCOUT: Stage = Stage {
    graph: include_bytes!("../model/scout.onnx"),
    weights: rten::include_external_data!("../model/scout.onnx.data"),
};
static TAGGER: Stage = Stage {
    graph: include_bytes!("../model/tagger.onnx"),
    weights: rten::include_external_data!("../model/tagger.onnx.data"),
};

/// The stage of this name: `sieve`, `scout` or `tagger`.
pub fn stage(name: &str) -> Option<Stage> {
    match name {
        "sieve" => Some(SIEVE),
        "scout" => Some(SCOUT),
        "tagger" => Some(TAGGER),
        _ => None,
    }
}

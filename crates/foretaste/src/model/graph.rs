//! One ONNX stage of a cascade.

use std::{
    hint::black_box,
    path::Path,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use rten::{ModelOptions, Value, ValueView};

use super::{pool::Pool, threads::outside_pools};
use crate::{Channel, Error};

/// Past this many runs, weights are copied into the layout that multiplies fastest. The scores are
/// the same, but a process that reads one short text would not earn back the copy.
const RUNS_UNPACKED: usize = 16;

/// More than the buffers of any one run take together.
const RUN_BYTES: usize = 4 << 20;

/// A graph from `input_ids` or `hidden` to `logits[1, token, head]`, and perhaps `hidden` again.
#[derive(Default)]
pub struct Graph {
    name: &'static str,
    runs: AtomicUsize,
    in_place: OnceLock<Result<rten::Model, Error>>,
    packed: OnceLock<Result<rten::Model, Error>>,
}

/// What a graph gave.
pub struct Output {
    /// One head's logit for each token.
    pub logits: Vec<f32>,
    /// For each token, the logits of the columns that follow the channels' heads.
    pub reasons: Vec<f32>,
    /// The state that the next stage continues from.
    pub hidden: Option<Value>,
}

impl Graph {
    /// An embedded stage, loaded when first run: most clean texts never need the later ones.
    pub fn embedded(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn open(folder: &Path, name: &'static str) -> Result<Self, Error> {
        let path = folder.join(name).with_extension("onnx");
        let failed = |cause| Error::model(format_args!("{}: {cause}", path.display()));
        let model = options(true).load_file(&path).map_err(failed)?;
        Ok(Self { name, packed: OnceLock::from(Ok(model)), ..Self::default() })
    }

    /// Readies the graph for up to this many `runs`. Call it outside the runtime's thread pool, which loading needs.
    pub fn load(&self, runs: usize) -> Result<Loaded<'_>, Error> {
        let pack = self.is_packed() || self.runs.fetch_add(runs, Ordering::Relaxed) + runs > RUNS_UNPACKED;
        let slot = if pack { &self.packed } else { &self.in_place };
        let model = slot.get_or_init(|| outside_pools(|| load_embedded(self.name, pack)));
        model.as_ref().map(Loaded).map_err(Error::clone)
    }

    /// Loads the graph as for a long job, so that nothing is left to load later.
    pub fn load_fully(&self) -> Result<(), Error> {
        self.load(RUNS_UNPACKED + 1).map(drop)
    }

    /// Whether the graph has run often enough to have its weights packed.
    pub fn is_packed(&self) -> bool {
        self.packed.get().is_some()
    }
}

fn options(pack: bool) -> ModelOptions {
    if pack {
        // glibc would hand each run's buffers back to the kernel, and faulting them in again takes a seventh of the
        // time. It keeps up to twice the largest block that it has seen freed (mallopt(3)), so show it one.
        drop(black_box(Vec::<u8>::with_capacity(RUN_BYTES)));
    }
    let mut options = ModelOptions::with_all_ops();
    options.prepack_weights(pack);
    options
}

fn load_embedded(name: &str, pack: bool) -> Result<rten::Model, Error> {
    let foretaste_model::Stage { graph, weights } =
        foretaste_model::stage(name).ok_or_else(|| Error::model(format_args!("no {name}")))?;
    let data = format!("{name}.onnx.data");
    options(pack).external_data_static(&data, weights).load_static_slice(graph).map_err(Error::model)
}

/// A graph that is ready to run.
#[derive(Clone, Copy)]
pub struct Loaded<'a>(&'a rten::Model);

impl Loaded<'_> {
    /// Runs one input alone: int8 activations share a scale, so a batch would move its scores.
    pub fn run(self, ids: &[i32], hidden: Option<Value>, head: usize) -> Result<Output, Error> {
        let model = self.0;
        let node = |name| model.node_id(name).map_err(Error::model);
        let input = match hidden {
            Some(hidden) => (node("hidden")?, hidden.into()),
            None => (node("input_ids")?, ValueView::from_shape([1, ids.len()], ids).map_err(Error::model)?.into()),
        };
        let options = Pool::current().run_options();
        let mut outputs = model.run(vec![input], model.output_ids(), options).map_err(Error::model)?.into_iter();
        let logits = outputs.next().ok_or_else(|| Error::model("a graph has no output"))?;
        let ([batch, tokens, heads], logits) = logits.into_shape_vec::<f32, 3>().map_err(Error::model)?;
        if batch != 1 || tokens != ids.len() || head >= heads || !logits.iter().all(|x| x.is_finite()) {
            return Err(Error::model("a graph did not give a finite logit for each token"));
        }
        let mut reasons = Vec::new();
        if heads > Channel::ALL.len() {
            for token in logits.chunks(heads) {
                reasons.extend(&token[Channel::ALL.len()..]);
            }
        }
        let logits = logits.into_iter().skip(head).step_by(heads).collect();
        Ok(Output { logits, reasons, hidden: outputs.next() })
    }
}

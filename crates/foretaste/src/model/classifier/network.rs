//! A classifier's ONNX graph.

use std::path::Path;

use rten::{NodeId, Value};

use crate::{Error, model::files::in_file};

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Ids,
    Mask,
    Types,
}

/// A graph from `input_ids` to `logits[1, label]`.
pub struct Network {
    model: rten::Model,
    inputs: Vec<(NodeId, Input)>,
    logits: NodeId,
}

impl Network {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let model = rten::Model::load_file(path).map_err(in_file(path))?;
        let input = |&id: &NodeId| match model.node_info(id).and_then(|node| node.name()).unwrap_or_default() {
            "input_ids" => Ok((id, Input::Ids)),
            "attention_mask" => Ok((id, Input::Mask)),
            "token_type_ids" => Ok((id, Input::Types)),
            other => Err(format!("it needs an input {other:?}, which a sequence classifier has not")),
        };
        let inputs = model.input_ids().iter().map(input).collect::<Result<Vec<_>, _>>().map_err(in_file(path))?;
        let logits = model.find_node("logits").or(model.output_ids().first().copied());
        let logits = logits.filter(|_| inputs.iter().any(|&(_, input)| input == Input::Ids));
        let logits = logits.ok_or("it needs an input named `input_ids`, and an output").map_err(in_file(path))?;
        Ok(Self { model, inputs, logits })
    }

    /// Runs one input alone and unpadded: int8 activations share a scale, so a batch would move its score.
    pub fn logits(&self, ids: Vec<i32>) -> Result<Vec<f32>, Error> {
        let input = |&(id, input): &(NodeId, Input)| {
            let values = match input {
                Input::Ids => ids.clone(),
                Input::Mask => vec![1; ids.len()],
                Input::Types => vec![0; ids.len()],
            };
            Ok((id, Value::from_shape([1, ids.len()], values).map_err(Error::model)?.into()))
        };
        let inputs = self.inputs.iter().map(input).collect::<Result<_, Error>>()?;
        let [logits] = self.model.run_n(inputs, [self.logits], None).map_err(Error::model)?;
        match logits.into_shape_vec::<f32, 2>() {
            Ok(([1, _], logits)) => Ok(logits),
            _ => Err(Error::model("it is not a sequence classifier: its output is not one logit for each label")),
        }
    }
}

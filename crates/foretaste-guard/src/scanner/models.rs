//! Users can have other models read in place of the embedded one, or beside it. This turns their
//! choices into a detector.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, bail, ensure};
use foretaste::{Channel, Detector, model};
use foretaste_fs::Dirs;

/// The name of the model built into the binary.
pub(crate) const EMBEDDED: &str = "embedded";

/// One model and where it reads, written `[CHANNEL=][+]MODEL`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelChoice {
    /// The channel, or `None` for both.
    pub channel: Option<Channel>,
    /// Whether the embedded model reads as well.
    pub beside: bool,
    /// A name or a path.
    pub model: String,
}

impl FromStr for ModelChoice {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (channel, rest) = match text.split_once('=') {
            Some((name, rest)) if !is_path(name) => (Some(name.parse().map_err(anyhow::Error::msg)?), rest),
            _ => (None, text),
        };
        let model = rest.strip_prefix('+').unwrap_or(rest);
        ensure!(!model.is_empty(), "name a model or its folder");
        Ok(Self { channel, beside: model.len() < rest.len(), model: model.to_owned() })
    }
}

/// A detector with the chosen models, and the embedded one on a channel that has none.
pub fn load_detector(choices: &[ModelChoice], dirs: &Dirs) -> Result<Detector> {
    let mut opened = HashMap::from([(EMBEDDED, model::embedded())]);
    let mut detector = Detector::new();
    for channel in Channel::ALL {
        for (index, name) in names_for(channel, choices).into_iter().enumerate() {
            if !opened.contains_key(name) {
                let model = model::open(&folder(name, dirs)?);
                opened.insert(name, model.with_context(|| format!("cannot load the model {name}"))?);
            }
            let model = opened[name].clone();
            detector =
                if index == 0 { detector.with_model(channel, model) } else { detector.and_model(channel, model) };
        }
    }
    Ok(detector)
}

/// The models that `choices` put on `channel`, each once.
fn names_for(channel: Channel, choices: &[ModelChoice]) -> Vec<&str> {
    let mut names = Vec::new();
    for choice in choices.iter().filter(|choice| choice.channel.is_none_or(|chosen| chosen == channel)) {
        if choice.beside && !names.contains(&EMBEDDED) {
            names.push(EMBEDDED);
        }
        if !names.contains(&choice.model.as_str()) {
            names.push(choice.model.as_str());
        }
    }
    names
}

/// The folder of `model`. A bare name never means a folder in the working directory, where a repository could plant one.
pub(crate) fn folder(model: &str, dirs: &Dirs) -> Result<PathBuf> {
    let folder = if is_path(model) { PathBuf::from(model) } else { dirs.models().join(model) };
    match (folder.is_dir(), is_path(model)) {
        (true, _) => Ok(folder),
        (false, true) => bail!("there is no model folder at {model}"),
        (false, false) if Path::new(model).is_dir() => {
            bail!("no model is named {model}: for the folder here, write ./{model}")
        }
        (false, false) => bail!("no model is named {model}: see `foretaste model list`"),
    }
}

/// Whether `model` is a folder's path, and not the name of an added model.
pub(crate) fn is_path(model: &str) -> bool {
    model.contains(std::path::is_separator) || matches!(model, "." | "..")
}

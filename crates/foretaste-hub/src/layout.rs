//! Which files of a repository or a folder make the model.
//!
//! A repository often holds several exports and gigabytes of other weights. Only what is needed is fetched.

use anyhow::{Context, Result, bail};

use crate::name::is_safe_name;

/// The files of a model from Foretaste's own pipeline.
const CASCADE_FILES: [&str; 8] = [
    "manifest.json",
    "tokenizer.json",
    "sieve.onnx",
    "sieve.onnx.data",
    "scout.onnx",
    "scout.onnx.data",
    "tagger.onnx",
    "tagger.onnx.data",
];

/// Licences ask that these stay with the weights.
const LICENCE_FILES: [&str; 5] = ["LICENSE", "LICENSE.md", "LICENSE.txt", "NOTICE", "USE_POLICY.md"];

/// The name that a classifier's graph is kept under.
pub const GRAPH_FILE: &str = "model.onnx";

/// Each file of `listing` that is needed, and the plain name that it is kept under.
pub fn choose<'a>(listing: &'a [String], graph: Option<&str>) -> Result<Vec<(&'a str, &'a str)>> {
    let listed = |path: &str| listing.iter().map(String::as_str).find(|&listed| listed == path);
    let as_named = |names: &[&str]| names.iter().filter_map(|name| listed(name)).map(|name| (name, name)).collect();
    let mut chosen: Vec<_> = as_named(&LICENCE_FILES);
    if graph.is_none() && listed("manifest.json").and(listed("tagger.onnx")).is_some() {
        return Ok([chosen, as_named(&CASCADE_FILES)].concat());
    }
    let graphs: Vec<_> = listing.iter().map(String::as_str).filter(|path| path.ends_with(".onnx")).collect();
    let usual =
        || listed(GRAPH_FILE).or(listed("onnx/model.onnx")).or(graphs.first().copied().filter(|_| graphs.len() == 1));
    let Some(graph) = graph.map_or_else(usual, listed) else {
        if graphs.is_empty() {
            bail!("it has no ONNX file: export the model with `optimum-cli export onnx`, and add that folder");
        }
        bail!("choose one of {graphs:?} with --file");
    };
    let (folder, _) = graph.split_at(graph.rfind('/').map_or(0, |slash| slash + 1));
    for name in ["config.json", "tokenizer.json"] {
        let path = listed(&format!("{folder}{name}")).or(listed(name));
        chosen.push((path.with_context(|| format!("it has no {name}"))?, name));
    }
    chosen.push((graph, GRAPH_FILE));
    // A graph names the files that hold its weights, so those keep their names.
    let weights = [".data", "_data"].into_iter().filter_map(|ending| listed(&format!("{graph}{ending}")));
    chosen.extend(weights.map(|path| (path, &path[folder.len()..])).filter(|(_, name)| is_safe_name(name)));
    Ok(chosen)
}

//! Reading an agent's JSON so that it can be edited with its comments and order kept.

use std::path::Path;

use anyhow::{Result, anyhow};
use jsonc_parser::{ParseOptions, cst::CstRootNode};

/// The tree of `text`, which was read from `path`. Comments and trailing commas are allowed.
pub(super) fn parse(path: &Path, text: &str) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options)
        .map_err(|error| anyhow!("{}, line {}: {}", path.display(), error.line_display(), error.kind()))
}

/// The text of a file, or an empty object if it is absent or blank.
pub(super) fn or_empty_object(text: Option<&str>) -> &str {
    text.filter(|text| !text.trim().is_empty()).unwrap_or("{}\n")
}

/// Whether `text` holds no setting and no comment, but at most the version of its format.
pub(super) fn is_bare(text: &str) -> bool {
    let object = serde_json::from_str::<serde_json::Map<_, _>>(text);
    object.is_ok_and(|object| object.keys().all(|key| key == "version"))
}

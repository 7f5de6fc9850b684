//! The texts inside a tool's result, whatever its shape.
//!
//! A hook gets a result as JSON whose shape depends on the tool, and Claude Code accepts a replacement only in that
//! same shape. So the texts are taken out by one walk over the JSON, and put back by the same walk.

use foretaste_protocol::{
    ToolCall,
    conversation::{Block, Origin, Text},
};
use serde_json::Value;

/// Keys whose values say what shape a result has. One word under such a key is never text.
const LABEL_KEYS: &[&str] = &["type", "mode", "status", "kind", "mimeType", "media_type", "outcome"];

/// Keys under which a tool's server chooses the shape, and so the keys too.
const FREE_FORM_KEYS: &[&str] = &["structuredContent", "_meta", "annotations"];

/// The keys of MCP's results and content blocks. A server can put words in any other.
const MCP_KEYS: &[&str] = &[
    "content",
    "isError",
    "type",
    "text",
    "data",
    "mimeType",
    "source",
    "media_type",
    "resource",
    "uri",
    "blob",
    "name",
    "title",
    "description",
    "size",
];

/// What a result shows the model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolOutput {
    /// Its texts, in order.
    pub texts: Vec<String>,
    /// Its images and the like: the type, and the encoded data.
    pub media: Vec<(String, String)>,
    /// Whether the agent marked it as an error.
    pub failed: bool,
}

enum Part<'a> {
    Text(&'a mut String),
    Media(&'a str, &'a str),
}

impl ToolOutput {
    /// Its texts as a block of the conversation, in answer to `call`.
    pub fn block<'a>(&'a self, call: &ToolCall<'a>) -> Block<'a> {
        let origin = Origin::ToolResult { call: call.clone(), failed: self.failed };
        Block { origin, texts: self.texts.iter().map(|text| Text::plain(text)).collect() }
    }

    /// What `result` holds. If it is `from_mcp`, a server chose its shape, keys included.
    pub(crate) fn of(result: &Value, from_mcp: bool) -> Self {
        let mut output = Self::default();
        visit(&mut result.clone(), from_mcp, &mut |part| match part {
            Part::Text(text) => output.texts.push(text.clone()),
            Part::Media(kind, data) => output.media.push((kind.to_owned(), data.to_owned())),
        });
        output
    }

    /// `result` in the same shape, with `texts` in place of its own. Those left over are emptied.
    pub(crate) fn refill(result: &Value, from_mcp: bool, texts: Vec<String>) -> Value {
        let (mut result, mut texts) = (result.clone(), texts.into_iter());
        visit(&mut result, from_mcp, &mut |part| {
            if let Part::Text(text) = part {
                *text = texts.next().unwrap_or_default();
            }
        });
        result
    }
}

fn visit(value: &mut Value, from_mcp: bool, each: &mut dyn FnMut(Part)) {
    let known = |key: &String| MCP_KEYS.contains(&key.as_str()) || FREE_FORM_KEYS.contains(&key.as_str());
    match value {
        Value::Object(fields) if from_mcp && !fields.keys().all(known) => as_json(value, each),
        Value::Array(items) if from_mcp && !items.iter().all(|item| item["type"].is_string()) => as_json(value, each),
        Value::String(text) if !text.is_empty() => each(Part::Text(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, from_mcp, each)),
        Value::Object(fields) => {
            let kind = ["mimeType", "media_type", "type"].iter().find_map(|key| fields.get(*key)?.as_str());
            let kind = kind.unwrap_or("binary data").to_owned();
            for (key, field) in fields {
                match field.as_str() {
                    Some(word) if LABEL_KEYS.contains(&key.as_str()) && is_word(word) => {}
                    Some(data) if is_media(key, &kind, data) => each(Part::Media(&kind, data)),
                    None if FREE_FORM_KEYS.contains(&key.as_str()) && !field.is_null() => as_json(field, each),
                    _ => visit(field, from_mcp, each),
                }
            }
        }
        _ => {}
    }
}

/// Treats all of `value` as one text, so that its keys are read too.
fn as_json(value: &mut Value, each: &mut dyn FnMut(Part)) {
    let json = value.to_string();
    let mut text = json.clone();
    each(Part::Text(&mut text));
    if text != json {
        *value = serde_json::from_str(&text).unwrap_or(Value::String(text));
    }
}

fn is_word(text: &str) -> bool {
    text.len() <= 32 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-/+.".contains(&byte))
}

fn is_media(key: &str, kind: &str, data: &str) -> bool {
    let binary = key == "base64"
        || ["image", "audio", "video", "base64", "application/pdf"].iter().any(|media| kind.starts_with(media));
    let encoded = || data.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    matches!(key, "base64" | "data" | "blob") && binary && encoded()
}

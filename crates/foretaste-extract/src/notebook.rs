//! Gives the text of a Jupyter notebook, cell by cell.
//!
//! In the file, each line of a cell is a JSON string of its own, and a picture is megabytes of base64. An agent shows
//! its model the lines joined. It can also print the file, so whatever else the file holds is read as well.

use serde_json::Value;

/// The names and the texts of the parts of `notebook`, or `None` if it is no notebook that every reader would agree on.
pub(crate) fn texts(notebook: &[u8]) -> Option<Vec<(String, String)>> {
    let (json, ..) = encoding_rs::UTF_8.decode(notebook);
    let mut root: Value = serde_json::from_str(&json).ok()?;
    // Of two members with one key, the parser has dropped the first. Its quotes are then missing.
    if root.to_string().matches('"').count() != json.matches('"').count() {
        return None;
    }
    let mut texts = Vec::new();
    for (index, cell) in root.get_mut("cells")?.as_array_mut()?.iter_mut().enumerate() {
        for (key, suffix) in [("source", ""), ("outputs", " output")] {
            let value = cell.get_mut(key).map(Value::take).unwrap_or_default();
            texts.push((format!("cell {}{suffix}", index + 1), text_of(&value)));
        }
    }
    texts.push(("metadata".to_owned(), text_of(&root)));
    Some(texts)
}

fn text_of(value: &Value) -> String {
    let mut text = String::new();
    add_strings(value, &mut text);
    text
}

/// The parser limits the depth of a value, and so of this recursion.
fn add_strings(value: &Value, text: &mut String) {
    match value {
        Value::String(string) => text.push_str(string),
        Value::Array(items) => items.iter().for_each(|item| add_strings(item, text)),
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|(key, member)| !is_label(key, member)) {
                if key.contains(' ') {
                    text.extend([key, "\n"]);
                }
                add_strings(member, text);
                if !text.is_empty() && !text.ends_with('\n') {
                    text.push('\n');
                }
            }
        }
        _ => {}
    }
}

/// Whether a member is an encoded picture, or a word of the format's own.
fn is_label(key: &str, value: &Value) -> bool {
    let is_picture = key.starts_with("image/") && !key.ends_with("xml");
    let has_no_words = value.as_str().is_some_and(|string| string.is_ascii() && !string.contains(' '));
    has_no_words && (is_picture || matches!(key, "cell_type" | "output_type" | "name" | "id"))
}

//! One description as it was seen, and the name under which it is pinned.

/// Who saw a description as the server itself gave it, and not as an agent passed it on.
pub(super) const SERVER_VIEW: &str = "server";

/// The strings that describe one tool, one prompt or one server.
#[derive(Clone, Debug)]
pub struct Description {
    /// The name of its pin, from [`key_of`].
    pub(super) key: String,
    /// The agent in whose request it was seen, or [`SERVER_VIEW`]. Each agent trims descriptions in its own way.
    pub(super) view: String,
    /// Its strings, each with its white space collapsed.
    pub(super) texts: Vec<String>,
}

impl Description {
    /// The `texts` that a server gave when it was asked directly.
    pub fn served<'a>(key: &str, texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(key, SERVER_VIEW, texts)
    }

    pub(super) fn new<'a>(key: &str, view: &str, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let texts = texts.into_iter().map(collapsed).filter(|text| !text.is_empty()).collect();
        Self { key: key.to_owned(), view: view.to_owned(), texts }
    }
}

/// The name of the pin for these `names`, such as a server's and a tool's.
///
/// Agents join the two in different ways, as in `mcp__my-notes__add`, `mcp_my-notes_add` and `my_notes_add`. All of
/// those have the same key.
pub fn key_of(names: &[&str]) -> String {
    let words = names.iter().flat_map(|name| name.split(|c: char| !c.is_ascii_alphanumeric()));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).skip_while(|word| *word == "mcp").collect();
    words.join("_").to_ascii_lowercase()
}

pub(super) fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

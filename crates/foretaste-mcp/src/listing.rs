//! What a server serves. All of it is hostile.

use std::path::PathBuf;

use foretaste_protocol::wire::{Format, Request};
use foretaste_scan::Server;
use serde_json::{Value, json};

/// All that one server answered, up to any failure.
#[derive(Debug, Default)]
pub struct Listing {
    /// In the order of their kinds, and then as the server gave them.
    pub items: Vec<Item>,
    /// Why some or all of it was not read. Unless this is empty, the server is not known to be clean.
    pub failures: Vec<String>,
}

/// What sort of thing a server serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// What it tells the model about itself. Every server that answers has this item, though it may be empty.
    Instructions,
    /// Something that the model can call.
    Tool,
    /// A message that the user can send as a command.
    Prompt,
    /// Data that can be attached to the conversation.
    Resource,
    /// A pattern for the addresses of more resources.
    Template,
}

/// One thing that a server serves.
#[derive(Debug)]
pub struct Item {
    /// What it is.
    pub kind: ItemKind,
    /// What the server calls it. The instructions have no name.
    pub name: String,
    /// The strings that describe it and its parameters.
    pub descriptions: Vec<String>,
    /// What a prompt says, or a resource holds. `None` if that was not fetched.
    pub contents: Option<Vec<Content>>,
}

/// One part of a prompt or a resource.
#[derive(Debug)]
pub enum Content {
    /// Text.
    Text(String),
    /// A file that is no picture or sound, such as a PDF.
    Bytes(Vec<u8>),
}

impl ItemKind {
    /// Its name in reports.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Instructions => "instructions",
            Self::Tool => "tools",
            Self::Prompt => "prompts",
            Self::Resource => "resources",
            Self::Template => "templates",
        }
    }
}

impl Item {
    /// Its path in reports, as an item of `server`.
    pub fn path_in(&self, server: &Server) -> PathBuf {
        match self.kind {
            ItemKind::Instructions => server.path_of(&[self.kind.plural()]),
            kind => server.path_of(&[kind.plural(), &self.name]),
        }
    }

    /// The item that `entry` of a server's list stands for.
    pub(crate) fn listed(kind: ItemKind, entry: &Value) -> Result<Self, String> {
        let mut entry = entry.clone();
        if let Some(fields) = entry.as_object_mut() {
            // These are for the agent, and the model is not shown them.
            fields.retain(|key, _| !["icons", "_meta", "mimeType"].contains(&key.as_str()));
        }
        let name = entry["name"].as_str().unwrap_or_default().to_owned();
        // The proxy's own code picks the strings, so that both read the same text and can share their pins.
        let body = json!({"tools": [entry]}).to_string();
        let request = Request::parse(&body, Some(Format::Anthropic))?;
        let texts = request.conversation.blocks.iter().flat_map(|block| &block.texts);
        Ok(Self { kind, name, descriptions: texts.map(|text| text.decoded().into_owned()).collect(), contents: None })
    }
}

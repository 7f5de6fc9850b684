//! Gathers the strings of a request into blocks, as a wire format names its parts.
//!
//! APIs gain fields faster than they can be listed, and a field that is missed would reach the model unread. So a
//! format must account for each member of each object. What it does not account for is read as unknown.

use std::{borrow::Cow, collections::HashMap};

use super::media;
use crate::{
    call::ToolCall,
    conversation::{Block, Conversation, Encoding, Origin, Text, Unread, UnreadKind},
    json::{Literal, Node},
};

/// Keys whose one-word values belong to the protocol.
const LABEL_KEYS: &[&str] =
    &["type", "id", "role", "status", "name", "tool_name", "detail", "effort", "outcome", "language", "mimeType"];

/// How the types of the tools that a provider runs begin, or their keys in Gemini's format, without `_` or capitals.
/// These are the tools that bring in text from outside.
const PROVIDER_TOOLS: &[&str] = &[
    "codeinterpreter",
    "enterprisewebsearch",
    "exaaisearch",
    "filesearch",
    "googlemaps",
    "googlesearch",
    "mcp",
    "parallelaisearch",
    "retrieval",
    "urlcontext",
    "webfetch",
    "websearch",
    "xsearch",
];

/// Keys whose values name a file for the provider to fetch.
const FILE_KEYS: &[&str] = &["file_id", "file_url", "image_url", "fileUri", "file_uri"];

/// The shortest line of wrapped base64.
const MIN_BASE64_LINE: usize = 60;

/// The longest name of a group of tools that is copied to each of them. Without a limit, the copies could fill the memory.
const MAX_NAMESPACE_BYTES: usize = 128;

/// Whose words a message holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    System,
    /// The model's own earlier words, which are not read.
    Model,
    /// The user, whose texts go in the block with this index.
    User(usize),
    /// A tool or an attachment, whose texts go in the block with this index.
    Data(usize),
}

/// The calls that share one id. Gemini's calls need not have ids, and then go by their name.
#[derive(Default)]
struct PendingCalls<'a> {
    calls: Vec<ToolCall<'a>>,
    /// How many of them have had their result.
    answered: usize,
}

#[derive(Default)]
pub struct RequestExtractor<'a> {
    conversation: Conversation<'a>,
    pending: HashMap<Cow<'a, str>, PendingCalls<'a>>,
    /// The name of each tool that the provider would run, and the first and last slice of the request that offer it.
    pub provider_tools: Vec<(String, &'a str, &'a str)>,
    /// Whether the request offers any other tool.
    pub has_client_tools: bool,
}

impl<'a> RequestExtractor<'a> {
    pub fn take_conversation(&mut self) -> Conversation<'a> {
        let mut conversation = std::mem::take(&mut self.conversation);
        conversation.blocks.retain(|block| !block.texts.is_empty());
        conversation
    }

    /// Starts a block, and returns its index.
    fn open(&mut self, origin: Origin<'a>) -> usize {
        self.conversation.blocks.push(Block { origin, texts: Vec::new() });
        self.conversation.blocks.len() - 1
    }

    fn push(&mut self, origin: Origin<'a>, texts: Vec<Text<'a>>) {
        if !texts.is_empty() {
            self.conversation.blocks.push(Block { origin, texts });
        }
    }

    /// Starts a message with this role.
    pub fn speaker(&mut self, role: &str) -> Speaker {
        match role {
            "system" | "developer" => Speaker::System,
            "user" => Speaker::User(self.open(Origin::UserTurn)),
            "assistant" | "model" => Speaker::Model,
            _ => Speaker::Data(self.open(Origin::ToolResult { call: ToolCall::default(), failed: false })),
        }
    }

    /// Starts a block of attached data.
    pub fn attachment(&mut self) -> Speaker {
        Speaker::Data(self.open(Origin::Attachment))
    }

    /// Notes a call that the model made, for the result that will answer it.
    pub fn call(&mut self, id: &Node<'a>, name: Cow<'a, str>, arguments: &Node<'a>) {
        let pending = self.pending.entry(id.text()).or_default();
        if pending.answered > 0 {
            *pending = PendingCalls::default();
        }
        pending.calls.push(ToolCall::new(name, arguments.raw()));
    }

    /// Starts the result of the call with this id. Calls that share an id are answered in order.
    pub fn result(&mut self, id: &Node<'a>, is_error: &Node<'a>) -> Speaker {
        let mut call = ToolCall::default();
        if let Some(pending) = self.pending.get_mut(&id.text()) {
            call = pending.calls.get(pending.answered).or(pending.calls.last()).cloned().unwrap_or_default();
            pending.answered += 1;
        }
        Speaker::Data(self.open(Origin::ToolResult { call, failed: is_error.raw() == "true" }))
    }

    /// What a tool that the provider ran has returned. `tool` is its type in the protocol, which no agent's tool has.
    pub fn provider_result(&mut self, tool: &str, result: &Node<'a>) {
        let mut texts = Vec::new();
        self.gather(result, &mut texts);
        let call = ToolCall::new(format!("the provider's {tool}"), "");
        self.push(Origin::ToolResult { call, failed: false }, texts);
    }

    /// One piece of what `speaker` says.
    pub fn text(&mut self, speaker: Speaker, node: &Node<'a>) {
        match (speaker, node) {
            (Speaker::Data(block), _) => every_string(node, &mut self.conversation.blocks[block].texts),
            (Speaker::System, _) => {
                let block = self.open(Origin::SystemPrompt);
                every_string(node, &mut self.conversation.blocks[block].texts);
            }
            (Speaker::Model, Node::String(_)) => {}
            (Speaker::User(block), Node::String(text)) => self.conversation.blocks[block].texts.push(Text::json(*text)),
            _ => self.unknown(node),
        }
    }

    /// Notes that `node`, unless it is null, cannot be read.
    pub fn unread(&mut self, kind: UnreadKind, node: &Node<'a>) {
        // Each request refers to different history, and the user needs to hear of that only once.
        let written = if kind == UnreadKind::ProviderHistory { "" } else { node.raw() };
        if !node.is_null() {
            self.conversation.unread.push(Unread { kind, written });
        }
    }

    /// Notes reasoning or a signature. Every turn has some, so one note stands for them all.
    pub fn sealed(&mut self) {
        let sealed = Unread { kind: UnreadKind::SealedReasoning, written: "" };
        if self.conversation.unread.first() != Some(&sealed) {
            self.conversation.unread.insert(0, sealed);
        }
    }

    pub fn unknown(&mut self, node: &Node<'a>) {
        let mut texts = Vec::new();
        self.gather(node, &mut texts);
        self.push(Origin::Unknown, texts);
    }

    /// Reads as unknown the members of `node` other than the `known` ones, or all of it if it is no object.
    pub fn rest(&mut self, node: &Node<'a>, known: &str) {
        if !matches!(node, Node::Object(..)) {
            return self.unknown(node);
        }
        let mut texts = Vec::new();
        for (key, value) in node.members() {
            let name = key.text();
            if name != "cache_control" && !known.split(' ').any(|known| known == name) {
                self.gather_member(*key, value, &mut texts);
            }
        }
        self.push(Origin::Unknown, texts);
    }

    /// Adds to `texts` the strings of `node` that could be prose. Media inside it are dealt with on their own.
    fn gather(&mut self, node: &Node<'a>, texts: &mut Vec<Text<'a>>) {
        match node {
            Node::Scalar(_) => {}
            Node::String(literal) if literal.raw.starts_with("\"data:") => self.data_url(*literal, texts),
            Node::String(literal) => texts.push(Text::json(*literal)),
            Node::Array(elements, _) => elements.iter().for_each(|element| self.gather(element, texts)),
            Node::Object(..) if node.get("type").text() == "base64" && matches!(node.get("data"), Node::String(_)) => {
                self.media(&node.get("media_type").text(), node.get("data"), 0);
                self.rest(node, "type media_type data");
            }
            Node::Object(members, _) => members.iter().for_each(|(key, value)| self.gather_member(*key, value, texts)),
        }
    }

    fn gather_member(&mut self, key: Literal<'a>, value: &Node<'a>, texts: &mut Vec<Text<'a>>) {
        let name = key.text();
        if !is_name(key) {
            texts.push(Text::json(key));
        }
        // Chat Completions puts an image's URL one level down.
        let target = if value.get("url").is_null() { value } else { value.get("url") };
        if FILE_KEYS.contains(&&*name) && matches!(target, Node::String(url) if !url.raw.starts_with("\"data:")) {
            self.unread(UnreadKind::ProviderFile, target);
        }
        match value {
            Node::String(text) if is_name(*text) && (name.ends_with("_id") || LABEL_KEYS.contains(&&*name)) => {}
            // A credential, as in a login's refresh. It must never be quoted in a trace.
            Node::String(text) if name.ends_with("_token") && is_code(&text.text()) => {}
            Node::String(text) if name == "file_data" && !text.raw.starts_with("\"data:") => self.media("", value, 0),
            Node::String(text) if is_sealed(&name) && is_code(&text.text()) => self.sealed(),
            _ => self.gather(value, texts),
        }
    }

    /// A file in base64, from byte `start` of `data` on. It is read if it is text or a PDF.
    pub fn media(&mut self, media_type: &str, data: &Node<'a>, start: usize) {
        let Node::String(literal) = data else { return self.unknown(data) };
        // Only a `data:` prefix is skipped, and the file is not decoded for this, since each request repeats it.
        let written =
            literal.raw.split_once(";base64,").filter(|_| start > 0).map_or(&literal.raw[1..], |(_, code)| code);
        if media::is_pdf(media_type, written) {
            self.unread(UnreadKind::PdfPictures, data);
            return self
                .push(Origin::Attachment, vec![Text { encoding: Encoding::Pdf(start), ..Text::json(*literal) }]);
        }
        match media::why_unreadable(media_type, || literal.text()[start..].to_owned()) {
            Some(kind) => self.unread(kind, data),
            None => {
                self.push(Origin::Attachment, vec![Text { encoding: Encoding::Base64(start), ..Text::json(*literal) }])
            }
        }
    }

    fn data_url(&mut self, url: Literal<'a>, texts: &mut Vec<Text<'a>>) {
        match url.text().split_once(";base64,").filter(|(head, data)| is_code(head) && is_code(data)) {
            Some((head, _)) => {
                self.media(head.trim_start_matches("data:"), &Node::String(url), head.len() + ";base64,".len());
            }
            None => texts.push(Text::json(url)),
        }
    }

    /// Definitions of tools, which may be nested in groups.
    pub fn tools(&mut self, tools: &Node<'a>) {
        for tool in tools.list().iter().filter(|tool| !tool.is_null()) {
            let members = tool.members();
            // Gemini's tools have no type: each key of the object is one.
            let is_keyed = tool.get("type").is_null() && tool.get("name").is_null();
            let hosted_keys: Vec<_> =
                members.iter().filter(|(key, _)| is_keyed && is_provider_tool(&key.text())).collect();
            if is_provider_tool(&tool.get("type").text()) {
                self.provider_tool(&tool.get("type").text(), (tool.raw(), tool.raw()));
            } else if hosted_keys.is_empty() {
                self.has_client_tools = true;
            }
            for (key, value) in &hosted_keys {
                let is_alone = hosted_keys.len() == members.len();
                self.has_client_tools |= !is_alone;
                self.provider_tool(
                    &key.text(),
                    if is_alone { (tool.raw(), tool.raw()) } else { (key.raw, value.raw()) },
                );
            }
            self.definition(tool);
        }
    }

    /// One tool's definition, or the schema of an answer.
    pub fn definition(&mut self, tool: &Node<'a>) {
        let (mut descriptions, mut choices) = (Vec::new(), Vec::new());
        let first_inner = self.conversation.blocks.len();
        if !matches!(tool, Node::Object(..)) {
            schema_strings(tool, &mut descriptions, &mut choices);
        }
        for (key, value) in tool.members() {
            match &*key.text() {
                "tools" | "functionDeclarations" | "function_declarations" => self.tools(value),
                // These hold the credentials for a hosted MCP server.
                "authorization" | "headers" | "mcpServers" => {}
                _ => schema_strings(value, &mut descriptions, &mut choices),
            }
        }
        let name =
            [tool, tool.get("function")].map(|tool| tool.get("name").text()).into_iter().max().unwrap_or_default();
        // Codex groups a server's tools in a namespace. They get the whole names that other agents give them.
        if name.starts_with("mcp_") && name.len() <= MAX_NAMESPACE_BYTES {
            for block in &mut self.conversation.blocks[first_inner..] {
                if let Origin::ToolDefinition(inner) = &mut block.origin {
                    *inner = format!("{}__{inner}", name.trim_end_matches('_')).into();
                }
            }
        }
        self.push(Origin::ToolDefinition(name.clone()), descriptions);
        // A finding in a description must not spill into the values that a parameter accepts.
        self.push(Origin::ToolDefinition(name), choices);
    }

    /// Notes that the member of `object` called `key`, if there is one, has the provider run a tool.
    pub fn provider_tool_member(&mut self, object: &Node<'a>, key: &str) {
        let member = object.members().iter().find(|(name, _)| name.text() == key);
        if let Some((name, value)) = member.filter(|(_, value)| !value.is_null() && !value.list().is_empty()) {
            self.provider_tool(key, (name.raw, value.raw()));
        }
    }

    fn provider_tool(&mut self, name: &str, span: (&'a str, &'a str)) {
        // A version is no part of the name, and the request must not choose what a message to the user says.
        let name = name.chars().take_while(|symbol| symbol.is_ascii_alphabetic() || *symbol == '_').take(32);
        let name = name.collect::<String>().trim_end_matches('_').to_owned();
        self.conversation.unread.push(Unread { kind: UnreadKind::ProviderTool(name.clone()), written: "" });
        self.provider_tools.push((name, span.0, span.1));
    }
}

/// Adds every key and string of `node` to `texts`, in order.
fn every_string<'a>(node: &Node<'a>, texts: &mut Vec<Text<'a>>) {
    match node {
        Node::Scalar(_) => {}
        Node::String(literal) => texts.push(Text::json(*literal)),
        Node::Array(elements, _) => elements.iter().for_each(|element| every_string(element, texts)),
        Node::Object(members, _) => {
            for (key, value) in members {
                texts.push(Text::json(*key));
                every_string(value, texts);
            }
        }
    }
}

/// Adds the strings of a JSON schema to `descriptions`, except that the values it allows go to `choices`.
/// One-word names are left out, since a marker in place of a keyword or a parameter's name would break the request.
fn schema_strings<'a>(node: &Node<'a>, descriptions: &mut Vec<Text<'a>>, choices: &mut Vec<Text<'a>>) {
    match node {
        Node::String(literal) if !is_name(*literal) => descriptions.push(Text::json(*literal)),
        Node::Array(elements, _) => elements.iter().for_each(|element| schema_strings(element, descriptions, choices)),
        Node::Object(members, _) => {
            for (key, value) in members {
                schema_strings(&Node::String(*key), descriptions, choices);
                if matches!(&*key.text(), "enum" | "const" | "default" | "pattern" | "$ref" | "$schema") {
                    let mut nested = Vec::new();
                    schema_strings(value, choices, &mut nested);
                    choices.append(&mut nested);
                } else {
                    schema_strings(value, descriptions, choices);
                }
            }
        }
        _ => {}
    }
}

fn is_provider_tool(name: &str) -> bool {
    let name = name.replace('_', "").to_ascii_lowercase();
    PROVIDER_TOOLS.iter().any(|start| name.starts_with(start))
}

fn is_sealed(key: &str) -> bool {
    key.starts_with("encrypted_") || key.ends_with("ignature")
}

/// Whether `text` could be a token or base64, which may be wrapped. Prose needs no spaces, so their lack is not enough.
fn is_code(text: &str) -> bool {
    let has_long_lines = || text.trim_end().lines().rev().skip(1).all(|line| line.len() >= MIN_BASE64_LINE);
    text.is_ascii() && memchr::memchr2(b' ', b'\t', text.as_bytes()).is_none() && has_long_lines()
}

/// Whether a string is one word of at most 64 characters, which is the providers' limit for names and ids.
pub fn is_name(literal: Literal<'_>) -> bool {
    literal.raw.len() <= 66 && literal.raw.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"\"_-.$".contains(&byte))
}

//! Finds every string that a model would read in a request, and says what it is to the model.
//!
//! Whatever a format's module does not claim is scanned as unknown.

mod anthropic;
mod chat;
mod gemini;
mod responses;

use std::{borrow::Cow, cell::Cell, collections::HashMap};

use foretaste_agents::markup::{self, Opens};

use super::json::{Literal, Node};

/// A model API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Anthropic Messages.
    Anthropic,
    /// OpenAI Chat Completions.
    Chat,
    /// OpenAI Responses.
    Responses,
    /// Gemini, Vertex AI and Code Assist.
    Gemini,
}

impl Format {
    /// The format of requests to `path`, if it is known.
    pub fn of(path: &str) -> Option<Self> {
        let path = path.trim_end_matches('/');
        let marks = [
            (Self::Anthropic, &["/messages", "/messages/count_tokens", ":rawPredict", ":streamRawPredict"][..]),
            (Self::Chat, &["/chat/completions"]),
            (Self::Responses, &["/responses", "/responses/compact", "/responses/input_tokens"]),
            (Self::Gemini, &[":generateContent", ":streamGenerateContent", ":countTokens"]),
        ];
        marks.into_iter().find(|(_, ends)| ends.iter().any(|end| path.ends_with(end))).map(|(format, _)| format)
    }
}

/// The call that a result answers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call<'a> {
    pub name: Cow<'a, str>,
    /// As it is written: an object, or a string that may hold one.
    pub input: &'a str,
}

/// Where some strings stand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place<'a> {
    System,
    /// The definition of the tool with this name.
    Tool(Cow<'a, str>),
    /// Instructions in a user's message, from this byte on.
    Rules(usize),
    /// The same, when none of it is the agent's own.
    File(usize),
    /// Data in a user's message, between these bytes.
    Data(usize, usize),
    /// What the user typed, from this byte on. Any wrapper after that may have been pasted in.
    Typed(usize),
    Result(Call<'a>),
    /// An attached text file, in base64 from this byte on.
    Encoded(usize),
    Unknown,
}

#[derive(Debug, Hash)]
pub struct Item<'a> {
    pub place: Place<'a>,
    pub literals: Vec<Literal<'a>>,
}

/// What one request holds.
#[derive(Default)]
pub struct Walk<'a> {
    pub items: Vec<Item<'a>>,
    /// What cannot be read as text: its kind, and how it is written.
    pub opaque: Vec<(&'static str, &'a str)>,
    /// The latest calls with each id, and how many of them have been answered.
    calls: HashMap<Cow<'a, str>, (Vec<Call<'a>>, Cell<usize>)>,
    /// What an earlier block of this message said of the blocks after it.
    announced: Option<Opens>,
}

impl<'a> Walk<'a> {
    pub fn of(request: &Node<'a>, format: Option<Format>) -> Self {
        let mut walk = Self::default();
        match format.filter(|_| matches!(request, Node::Object(..))) {
            Some(Format::Anthropic) => anthropic::request(&mut walk, request),
            Some(Format::Chat) => chat::request(&mut walk, request),
            Some(Format::Responses) => responses::request(&mut walk, request),
            Some(Format::Gemini) => gemini::request(&mut walk, request),
            None => walk.unknown(request),
        }
        walk
    }

    fn push(&mut self, place: Place<'a>, literals: Vec<Literal<'a>>) {
        if !literals.is_empty() {
            self.items.push(Item { place, literals });
        }
    }

    /// Every string of `node` stands in `place`.
    fn all(&mut self, place: Place<'a>, node: &Node<'a>) {
        let mut literals = Vec::new();
        node.literals(&mut literals);
        self.push(place, literals);
    }

    fn opaque(&mut self, kind: &'static str, node: &Node<'a>) {
        if !node.is_null() {
            self.opaque.push((kind, node.raw()));
        }
    }

    /// Reasoning or a signature. Every turn has some, so one note stands for them all.
    fn sealed(&mut self) {
        const SEALED: (&str, &str) = ("sealed reasoning", "");
        if !self.opaque.contains(&SEALED) {
            self.opaque.insert(0, SEALED);
        }
    }

    fn unknown(&mut self, node: &Node<'a>) {
        let mut literals = Vec::new();
        self.gather(node, &mut literals);
        self.push(Place::Unknown, literals);
    }

    /// The members of `node` other than the `known` ones are unknown. So is all of what is no object.
    fn rest(&mut self, node: &Node<'a>, known: &str) {
        if !matches!(node, Node::Object(..)) {
            return self.unknown(node);
        }
        let mut literals = Vec::new();
        for (key, value) in node.members() {
            let name = key.text();
            if name != "cache_control" && !known.split(' ').any(|known| known == name) {
                self.gather_member(*key, value, &mut literals);
            }
        }
        self.push(Place::Unknown, literals);
    }

    fn gather(&mut self, node: &Node<'a>, found: &mut Vec<Literal<'a>>) {
        match node {
            Node::Scalar(_) => {}
            Node::String(literal) if literal.raw.starts_with("\"data:") => self.data_url(node),
            Node::String(literal) => found.push(*literal),
            Node::Array(elements) => elements.iter().for_each(|element| self.gather(element, found)),
            Node::Object(..) if node.get("type").text() == "base64" && matches!(node.get("data"), Node::String(_)) => {
                self.media(&node.get("media_type").text(), node.get("data"), 0);
                self.rest(node, "type media_type data");
            }
            Node::Object(members, _) => members.iter().for_each(|(key, value)| self.gather_member(*key, value, found)),
        }
    }

    fn gather_member(&mut self, key: Literal<'a>, value: &Node<'a>, found: &mut Vec<Literal<'a>>) {
        let name = key.text();
        found.extend(Some(key).filter(|key| !is_name(key)));
        match value {
            Node::String(text) if is_name(text) && (name.ends_with("_id") || LABELS.contains(&&*name)) => {}
            // A credential, as in a login's refresh. It must never be quoted in a trace.
            Node::String(text) if name.ends_with("_token") && is_code(&text.text()) => {}
            // With no `data:` before it. A PDF is told by its first bytes.
            Node::String(text) if name == "file_data" && !text.raw.starts_with("\"data:") => {
                self.media(if text.raw.starts_with("\"JVBER") { "application/pdf" } else { "text/plain" }, value, 0);
            }
            Node::String(text) if is_sealed(&name) && is_code(&text.text()) => self.sealed(),
            _ => self.gather(value, found),
        }
    }

    /// Base64 from byte `start` of `data`, which is read if it holds text.
    fn media(&mut self, media_type: &str, data: &Node<'a>, start: usize) {
        let textual = ["json", "xml", "javascript", "typescript", "yaml", "python", "x-sh"];
        let is_application = |kind: &str| textual.iter().any(|end| kind.ends_with(end));
        let kind = media_type.split(';').next().unwrap_or_default().to_ascii_lowercase();
        match data {
            Node::String(literal) if kind.starts_with("text/") || is_application(&kind) => {
                self.push(Place::Encoded(start), vec![*literal]);
            }
            _ if kind.starts_with("image/") => self.opaque("image", data),
            _ => self.opaque("binary media", data),
        }
    }

    fn data_url(&mut self, url: &Node<'a>) {
        let Node::String(literal) = url else { return self.unknown(url) };
        let text = literal.text();
        match text.split_once(";base64,").filter(|(head, data)| is_code(head) && is_code(data)) {
            Some((head, _)) => self.media(head.trim_start_matches("data:"), url, head.len() + ";base64,".len()),
            None => self.push(Place::Unknown, vec![*literal]),
        }
    }

    /// Definitions of tools, or the schema of an answer.
    fn tools(&mut self, tools: &Node<'a>) {
        for tool in tools.list() {
            let inner = ["tools", "functionDeclarations", "function_declarations"];
            let mut literals = Vec::new();
            for (key, value) in tool.members() {
                if inner.contains(&&*key.text()) { self.tools(value) } else { value.literals(&mut literals) }
            }
            if !matches!(tool, Node::Object(..)) {
                tool.literals(&mut literals);
            }
            // A marker in place of a schema's keyword or a parameter's name would break the request.
            literals.retain(|literal| !is_name(literal));
            let name = [tool, tool.get("function")].map(|tool| tool.get("name").text()).into_iter().max();
            self.push(Place::Tool(name.unwrap_or_default()), literals);
        }
    }

    fn called(&mut self, id: &Node<'a>, name: Cow<'a, str>, input: &Node<'a>) {
        let (calls, answered) = self.calls.entry(id.text()).or_default();
        if answered.take() > 0 {
            calls.clear();
        }
        calls.push(Call { name, input: input.raw() });
    }

    /// Starts a result. Calls that share an id are answered in order.
    fn speaker_for(&self, id: &Node<'a>) -> Speaker<'a> {
        let call = self
            .calls
            .get(&id.text())
            .and_then(|(calls, answered)| calls.get(answered.replace(answered.get() + 1)).or(calls.last()));
        Speaker::Tool(call.cloned().unwrap_or_default())
    }

    /// Starts a message with this role.
    fn speaker(&mut self, role: &Node<'a>) -> Speaker<'a> {
        self.announced = None;
        match &*role.text() {
            "system" | "developer" => Speaker::System,
            "user" => Speaker::User,
            "assistant" | "model" => Speaker::Model,
            _ => Speaker::Tool(Call::default()),
        }
    }

    /// One block of text.
    fn text(&mut self, speaker: &Speaker<'a>, node: &Node<'a>) {
        match (speaker, node) {
            (Speaker::Tool(call), _) => match markup::tool(&call.name) {
                Some(markup::Tool::Answer) => self.text(&Speaker::User, node),
                _ => self.all(Place::Result(call.clone()), node),
            },
            (Speaker::System, _) => self.all(Place::System, node),
            (Speaker::Model, Node::String(_)) => {}
            (Speaker::User, Node::String(literal)) => self.user_text(*literal),
            (Speaker::User, Node::Object(members, _)) => members.iter().for_each(|(_, text)| self.text(speaker, text)),
            _ => self.unknown(node),
        }
    }

    /// The user's words end where the first wrapper opens. No closing tag is believed.
    fn user_text(&mut self, literal: Literal<'a>) {
        let text = literal.text();
        match self.announced.take() {
            Some(Opens::RulesNext) => return self.push(Place::File(0), vec![literal]),
            Some(opens) => {
                self.announced = Some(opens).filter(|opens| *opens == Opens::DataOnwards);
                return self.push(Place::Data(0, text.len()), vec![literal]);
            }
            None => {}
        }
        let mut from = 0;
        let (typed, wrapped) = loop {
            let Some((found, opens)) = markup::opener(&text, from) else { break (text.len(), None) };
            if matches!(opens, Opens::RulesNext | Opens::DataNext | Opens::DataOnwards) {
                self.announced = Some(opens);
            }
            let place = match opens {
                Opens::Typed | Opens::RulesNext => {
                    from = found.end;
                    continue;
                }
                Opens::Rules => Place::Rules(found.start),
                Opens::File => Place::File(found.start),
                Opens::DataUntil(closer) => {
                    let end = text.rfind(closer).filter(|end| *end >= found.end).unwrap_or(text.len());
                    self.push(Place::Typed(end), vec![literal]);
                    Place::Data(found.end, end)
                }
                Opens::Data | Opens::DataNext | Opens::DataOnwards => Place::Data(found.start, text.len()),
            };
            break (found.start, Some(place));
        };
        for place in (typed > 0).then_some(Place::Typed(0)).into_iter().chain(wrapped) {
            self.push(place, vec![literal]);
        }
    }
}

/// Whose words a block holds.
#[derive(Clone)]
enum Speaker<'a> {
    System,
    User,
    /// The model's own earlier words, which are not scanned.
    Model,
    Tool(Call<'a>),
}

/// Keys whose one-word values belong to the protocol.
const LABELS: [&str; 8] = ["type", "id", "role", "status", "name", "tool_name", "detail", "effort"];

/// The shortest line of wrapped base64.
const WRAPPED: usize = 60;

fn is_sealed(key: &str) -> bool {
    key.starts_with("encrypted_") || key.ends_with("ignature")
}

/// Whether `text` could be a token or base64, which may be wrapped. Prose needs no spaces, so their lack is not enough.
fn is_code(text: &str) -> bool {
    let wrapped = || text.trim_end().lines().rev().skip(1).all(|line| line.len() >= WRAPPED);
    text.is_ascii() && memchr::memchr2(b' ', b'\t', text.as_bytes()).is_none() && wrapped()
}

/// Whether a string is one short word, as keys and ids are.
fn is_name(literal: &Literal<'_>) -> bool {
    literal.raw.len() <= 66 && literal.raw.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"\"_-.$".contains(&byte))
}

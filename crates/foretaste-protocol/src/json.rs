//! JSON that keeps each value as it was written.
//!
//! The proxy must replace one string of a request and move no other byte, or the provider's prompt cache would miss.
//! It must also skip the strings that it has seen before without decoding them. `serde_json::Value` can do neither,
//! so this tree holds slices of the original text.

use std::{borrow::Cow, collections::HashSet, fmt};

use serde::de::{self, Deserializer, IgnoredAny};

/// The deepest nesting that is read. The parser recurses, and real requests stay under 30.
pub const MAX_DEPTH: usize = 200;
/// The most values that are read, which keeps the tree under about 100 MiB.
pub const MAX_VALUES: usize = 2_000_000;

/// A JSON string.
#[derive(Clone, Copy, Debug)]
pub struct Literal<'a> {
    /// The string as it is written, quotes included.
    pub raw: &'a str,
}

impl<'a> Literal<'a> {
    /// What the string says. Half a surrogate pair, which JavaScript writes when it cuts text, becomes U+FFFD.
    pub fn text(self) -> Cow<'a, str> {
        struct Lossy;
        impl de::Visitor<'_> for Lossy {
            type Value = String;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }
            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
                Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into(), String::from))
            }
        }
        let inside = &self.raw[1..self.raw.len() - 1];
        if !inside.contains('\\') {
            return inside.into();
        }
        serde_json::Deserializer::from_str(self.raw).deserialize_bytes(Lossy).map_or(inside.into(), Cow::Owned)
    }
}

/// A JSON value.
#[derive(Debug)]
pub enum Node<'a> {
    /// A number, a truth value or null.
    Scalar(&'a str),
    /// A string.
    String(Literal<'a>),
    /// An array's elements, and the array as it is written.
    Array(Vec<Node<'a>>, &'a str),
    /// An object's members, and the object as it is written.
    Object(Vec<(Literal<'a>, Node<'a>)>, &'a str),
}

static NULL: Node<'static> = Node::Scalar("null");

impl<'a> Node<'a> {
    /// The member called `key`, or null.
    pub fn get(&self, key: &str) -> &Self {
        self.members().iter().find(|(name, _)| name.text() == key).map_or(&NULL, |(_, value)| value)
    }

    /// Whether this is null, as a missing member is.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Scalar("null"))
    }

    /// The members of an object. Anything else has none.
    pub fn members(&self) -> &[(Literal<'a>, Self)] {
        if let Self::Object(members, _) = self { members } else { &[] }
    }

    /// The elements of an array. Anything else is a list of one.
    pub fn list(&self) -> &[Self] {
        if let Self::Array(elements, _) = self { elements } else { std::slice::from_ref(self) }
    }

    /// What a string says. Anything else says nothing.
    pub fn text(&self) -> Cow<'a, str> {
        if let Self::String(literal) = self { literal.text() } else { "".into() }
    }

    /// The value as it is written.
    pub fn raw(&self) -> &'a str {
        match self {
            Self::Scalar(raw) | Self::String(Literal { raw }) | Self::Array(_, raw) | Self::Object(_, raw) => raw,
        }
    }
}

/// Parses `text`. A repeated key is an error, since the next reader might believe the other one.
pub fn parse(text: &str) -> Result<Node<'_>, String> {
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| format!("it is not JSON ({error})"))?;
    Parser { text, at: 0, values: 0 }.value(0)
}

/// Walks text that is known to be JSON.
struct Parser<'a> {
    text: &'a str,
    /// The offset of the next byte to read.
    at: usize,
    /// How many values have been read.
    values: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Moves to the next value or closing bracket, and returns its first byte.
    fn peek(&mut self) -> u8 {
        self.at += self.rest().iter().take_while(|byte| b" \t\r\n,:".contains(byte)).count();
        self.rest()[0]
    }

    /// Takes a closing bracket, if one is next.
    fn closes(&mut self) -> bool {
        let closes = matches!(self.peek(), b']' | b'}');
        self.at += usize::from(closes);
        closes
    }

    fn literal(&mut self) -> Literal<'a> {
        let (at, inside) = (self.at, &self.rest()[1..]);
        let escaped = |quote: usize| inside[..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
        self.at += 2 + memchr::memchr_iter(b'"', inside).find(|quote| !escaped(*quote)).expect("a closed string");
        Literal { raw: &self.text[at..self.at] }
    }

    fn value(&mut self, depth: usize) -> Result<Node<'a>, String> {
        self.values += 1;
        if depth > MAX_DEPTH {
            return Err(format!("its JSON is nested more than {MAX_DEPTH} deep"));
        } else if self.values > MAX_VALUES {
            return Err(format!("its JSON holds more than {MAX_VALUES} values"));
        }
        let (first, start) = (self.peek(), self.at);
        match first {
            b'"' => Ok(Node::String(self.literal())),
            b'[' => {
                let mut elements = Vec::new();
                self.at += 1;
                while !self.closes() {
                    elements.push(self.value(depth + 1)?);
                }
                Ok(Node::Array(elements, &self.text[start..self.at]))
            }
            b'{' => {
                let mut members = Vec::new();
                self.at += 1;
                while !self.closes() {
                    members.push((self.literal(), self.value(depth + 1)?));
                }
                let mut keys = HashSet::with_capacity(members.len());
                if !members.iter().all(|(key, _)| keys.insert(key.text())) {
                    return Err("an object in its JSON has the same key twice".into());
                }
                Ok(Node::Object(members, &self.text[start..self.at]))
            }
            _ => {
                self.at += self.rest().iter().take_while(|byte| !b" \t\r\n,]}".contains(byte)).count();
                Ok(Node::Scalar(&self.text[start..self.at]))
            }
        }
    }
}

/// `json` with U+FFFD for each half of a surrogate pair, which JavaScript writes where it cuts a string inside an emoji.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for (at, _) in json.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => next = at + 12,
            (Some(0xD800..0xE000), _) => mended.to_mut().replace_range(at + 2..at + 6, "FFFD"),
            _ => {}
        }
    }
    mended
}

//! One tree of keys and values for every syntax of settings.
//!
//! A finding must point at its line, and serde forgets where a value stood and which keys were
//! repeated. So each syntax is read with a parser that keeps both.

use std::{collections::HashMap, ops::Range};

use anyhow::{Context, Result, anyhow, bail, ensure};
use foretaste_agents::files::Syntax;
use jsonc_parser::{ast, common::Ranged};
use saphyr_parser::Event;
use toml::de::{DeTable, DeValue};

use crate::read::is_javascript_space;

/// The largest settings file. Its tree takes many times as much memory.
const MAX_BYTES: usize = 512 << 10;

/// The deepest nesting of YAML. The other parsers have limits of their own.
const MAX_DEPTH: usize = 128;

/// A value. Repeated keys are all kept, since agents differ on which of them wins.
#[derive(Default)]
pub(crate) struct Node {
    /// Empty for an item of a list.
    pub key: String,
    /// The bytes of the value in the file.
    pub span: Range<usize>,
    /// Empty for a list, a table or null.
    pub scalar: String,
    /// The items of a list or a table.
    pub children: Vec<Node>,
}

impl Node {
    /// Every value at or under this one that is not empty.
    pub(super) fn scalars(&self) -> Vec<&Node> {
        let own = (!self.scalar.trim().is_empty()).then_some(self);
        own.into_iter().chain(self.children.iter().flat_map(Node::scalars)).collect()
    }

    /// Whether this is a table that holds something.
    pub(super) fn is_table(&self) -> bool {
        self.children.iter().any(|child| !child.key.is_empty())
    }
}

/// The tree of a whole file.
pub(crate) fn parse(text: &str, syntax: Syntax) -> Result<Node> {
    ensure!(text.len() <= MAX_BYTES, "it is over the limit of {} KiB for settings", MAX_BYTES >> 10);
    parse_large(text, syntax)
}

/// The same for a file of the user's own that may be larger, such as one in which an agent also keeps its history.
pub(crate) fn parse_large(text: &str, syntax: Syntax) -> Result<Node> {
    match syntax {
        Syntax::Json => match jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()) {
            Ok(parsed) => Ok(parsed.value.map(|value| json(String::new(), value)).unwrap_or_default()),
            Err(error) => Err(anyhow!("it is not valid JSON: {error}")),
        },
        Syntax::Toml => match DeTable::parse(text) {
            Ok(table) => Ok(toml(String::new(), table.span(), &DeValue::Table(table.into_inner()))),
            Err(error) => {
                let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
                Err(anyhow!("it is not valid TOML: {} on line {}", error.message(), before.split('\n').count()))
            }
        },
        Syntax::Yaml => yaml(text).map_err(|error| anyhow!("it could not be read as YAML: {error}")),
        Syntax::Dotenv => Ok(dotenv(text)),
    }
}

fn json(key: String, value: ast::Value) -> Node {
    let mut node = Node { key, span: value.start()..value.end(), ..Node::default() };
    match value {
        ast::Value::StringLit(string) => node.scalar = string.value.into_owned(),
        ast::Value::NumberLit(number) => node.scalar = number.value.to_owned(),
        ast::Value::BooleanLit(boolean) => node.scalar = boolean.value.to_string(),
        ast::Value::NullKeyword(_) => {}
        ast::Value::Array(array) => node.children.extend(array.elements.into_iter().map(|v| json(String::new(), v))),
        ast::Value::Object(object) => {
            node.children.extend(object.properties.into_iter().map(|p| json(p.name.into_string(), p.value)));
        }
    }
    node
}

fn toml(key: String, span: Range<usize>, value: &DeValue) -> Node {
    let mut node = Node { key, span, ..Node::default() };
    match value {
        DeValue::String(string) => node.scalar = string.to_string(),
        DeValue::Boolean(boolean) => node.scalar = boolean.to_string(),
        DeValue::Integer(integer) => node.scalar = integer.to_string(),
        DeValue::Float(_) | DeValue::Datetime(_) => {}
        DeValue::Array(array) => node.children.extend(array.iter().map(|v| toml(String::new(), v.span(), v.get_ref()))),
        DeValue::Table(table) => {
            node.children.extend(table.iter().map(|(key, v)| toml(key.get_ref().to_string(), v.span(), v.get_ref())));
        }
    }
    node
}

fn yaml(text: &str) -> Result<Node> {
    // The parser counts characters, not bytes.
    let offsets: Vec<u32> = text.char_indices().map(|(at, _)| at as u32).collect();
    let offset = |index: usize| offsets.get(index).map_or(text.len(), |&at| at as usize);
    // The lists and tables that have begun and not ended, under one node that holds the documents.
    let mut open = vec![Node::default()];
    let mut anchors = HashMap::new();
    // An alias copies its anchor's text, so a small file could otherwise fill the memory.
    let mut alias_budget = MAX_BYTES;
    for event in saphyr_parser::Parser::new_from_str(text) {
        let (event, span) = event?;
        let span = offset(span.start.index())..offset(span.end.index());
        let node = match event {
            Event::Scalar(value, _, anchor, _) => {
                if anchor > 0 {
                    anchors.insert(anchor, value.to_string());
                }
                Node { span, scalar: value.into_owned(), ..Node::default() }
            }
            Event::Alias(anchor) => {
                let scalar = anchors.get(&anchor).cloned().context("an alias of a list or table is not supported")?;
                alias_budget = alias_budget.checked_sub(scalar.len()).context("its aliases expand too far")?;
                Node { span, scalar, ..Node::default() }
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > MAX_DEPTH => {
                bail!("it is nested too deeply");
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Node { span, ..Node::default() });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let mut node = open.pop().unwrap_or_default();
                node.span.end = node.children.last().map_or(node.span.end, |last| last.span.end);
                if event == Event::MappingEnd {
                    // A table's items came as key, value, key, value.
                    let mut items = std::mem::take(&mut node.children).into_iter();
                    while let (Some(key), Some(value)) = (items.next(), items.next()) {
                        node.children.push(Node { key: key.scalar, ..value });
                    }
                }
                node
            }
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.children.push(node);
        }
    }
    let documents = open.into_iter().flat_map(|root| root.children);
    Ok(Node { children: documents.flat_map(|document| document.children).collect(), ..Node::default() })
}

/// As lenient as Node's `dotenv`, which passes over any line that it does not understand, and lets
/// a line end before the `=` or before a quoted value.
fn dotenv(text: &str) -> Node {
    const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let mut root = Node::default();
    let mut end = 0;
    for line in text.split_inclusive(LINE_ENDS) {
        end += line.len();
        let Some((_, rest)) = line.split_once(['=', ':']).filter(|_| !line.trim_start().starts_with('#')) else {
            continue;
        };
        let sign = end - rest.len() - 1;
        let before = &text[..sign];
        let after = text[sign + 1..].trim_start_matches(is_javascript_space);
        let may_be_on_a_later_line = after.starts_with(QUOTES) || text[sign..].starts_with(':');
        let value = if may_be_on_a_later_line { after.split(LINE_ENDS).next().unwrap_or_default() } else { rest };
        let value = value.trim_matches(is_javascript_space);
        let start = text.len() - after.len();
        root.children.push(Node {
            key: before.rsplit(is_javascript_space).find(|word| !word.is_empty()).unwrap_or_default().to_owned(),
            span: start..start + value.len(),
            scalar: value.trim_matches(QUOTES).to_owned(),
            children: Vec::new(),
        });
    }
    root
}

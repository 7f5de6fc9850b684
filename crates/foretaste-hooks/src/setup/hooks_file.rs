//! Foretaste's entries in an agent's file of hooks. All else in the file stays as it was written.

use std::path::Path;

use anyhow::{Context, Result};
use foretaste_agents::hooks::{EntryFormat, HookCommand, HookProtocol, handler};
use foretaste_scan::runs_hook;
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
};
use serde_json::Value;

use super::json;

/// One of Foretaste's hooks, as the file has it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Installed {
    pub event: &'static str,
    /// The positions of its entry in the event's list, and of itself in that entry.
    pub position: (usize, usize),
    pub handler: Value,
    /// Whether its entry applies to some tools only.
    pub narrowed: bool,
    /// Whether its entry holds no other hook.
    pub alone: bool,
}

pub(super) struct HooksFile {
    protocol: &'static HookProtocol,
    format: &'static EntryFormat,
    root: CstRootNode,
}

impl HooksFile {
    pub(super) fn parse(
        protocol: &'static HookProtocol,
        format: &'static EntryFormat,
        path: &Path,
        text: &str,
    ) -> Result<Self> {
        Ok(Self { protocol, format, root: json::parse(path, text)? })
    }

    /// Where the agent, which is stricter than this parser, would stumble.
    pub(super) fn unreadable(&self) -> Option<String> {
        let options = ParseOptions {
            allow_comments: self.format.allows_comments,
            allow_trailing_commas: false,
            ..ParseOptions::default()
        };
        let error = CstRootNode::parse(&self.text(), &options).err()?;
        Some(format!("line {}: {}", error.line_display(), error.kind()))
    }

    pub(super) fn text(&self) -> String {
        self.root.to_string()
    }

    pub(super) fn installed(&self) -> Vec<Installed> {
        self.ours().into_iter().map(|(installed, ..)| installed).collect()
    }

    /// Makes `command` the one hook of Foretaste's for each event, in place if there is one already.
    pub(super) fn install(&self, command: &HookCommand) -> Result<()> {
        let key = self.format.key;
        let root = self.root.object_value_or_create().context("it does not hold a JSON object")?;
        if let Some(version) = self.format.version.filter(|_| root.get("version").is_none()) {
            root.append("version", CstInputValue::Number(version.to_string()));
        }
        let names = root.properties().into_iter().filter_map(|property| property.decoded_name());
        anyhow::ensure!(names.filter(|name| name == key).count() < 2, "it has `{key}` twice: join them");
        let hooks = root.object_value_or_create(key).with_context(|| format!("its `{key}` is not an object"))?;
        let ours = self.ours();
        for event in self.protocol.events {
            let entry = (self.format.entry)(event, command);
            let present = ours.iter().find(|(installed, ..)| installed.event == *event && !installed.narrowed);
            match present {
                Some((installed, ..)) if installed.handler == *handler(&entry) => {}
                Some((_, _, own)) => _ = own.clone().replace_with(input(handler(&entry))),
                None => {
                    let list = hooks.array_value_or_create(event);
                    list.with_context(|| format!("its `{key}.{event}` is not a list"))?.append(input(&entry));
                }
            }
        }
        Ok(())
    }

    /// Takes Foretaste's hooks out, with the lists and objects that held nothing else.
    pub(super) fn uninstall(&self) {
        let ours = self.ours();
        for (installed, entry, own) in ours.iter().rev() {
            if installed.alone { entry.clone().remove() } else { own.clone().remove() }
        }
        let Some((root, hooks)) = self.root.object_value().zip(self.hooks()).filter(|_| !ours.is_empty()) else {
            return;
        };
        let bare = |text: String| text.chars().all(|c| c.is_whitespace() || "[]{}".contains(c));
        for (installed, ..) in &ours {
            let emptied = hooks.array_value(installed.event).is_some_and(|list| bare(list.to_string()));
            hooks.get(installed.event).filter(|_| emptied).into_iter().for_each(|event| event.remove());
        }
        root.get(self.format.key).filter(|_| bare(hooks.to_string())).into_iter().for_each(|hooks| hooks.remove());
    }

    fn hooks(&self) -> Option<CstObject> {
        self.root.object_value()?.object_value(self.format.key)
    }

    /// Each hook of Foretaste's, with its entry and its own object.
    fn ours(&self) -> Vec<(Installed, CstObject, CstObject)> {
        let objects = |list: Option<CstArray>| {
            let elements = list.map(|list| list.elements()).unwrap_or_default();
            elements
                .iter()
                .map(CstNode::as_object)
                .enumerate()
                .filter_map(|(at, object)| Some((at, object?)))
                .collect::<Vec<_>>()
        };
        let mut ours = Vec::new();
        for &event in self.protocol.events {
            for (group, entry) in objects(self.hooks().and_then(|hooks| hooks.array_value(event))) {
                let matcher = entry.to_serde_value().unwrap_or_default()["matcher"].take();
                let narrowed = matcher.as_str().is_some_and(|matcher| !matches!(matcher, "" | "*" | ".*"));
                let inner = entry.array_value("hooks");
                let alone = inner.as_ref().is_none_or(|hooks| hooks.elements().len() == 1);
                for (index, own) in if inner.is_some() { objects(inner) } else { vec![(0, entry.clone())] } {
                    let handler = own.to_serde_value().unwrap_or_default();
                    if handler["command"].as_str().is_some_and(|command| runs_hook(command, self.protocol)) {
                        ours.push((
                            Installed { event, position: (group, index), handler, narrowed, alone },
                            entry.clone(),
                            own,
                        ));
                    }
                }
            }
        }
        ours
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

//! A tool call, and how its arguments are read.
//!
//! Agents and MCP servers have many tools that do the same few things. They are known here by the names of their
//! arguments, so that a new tool needs no entry anywhere.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use crate::{
    effects::{Effects, FileWrite, WriteKind},
    environment::Environment,
    patch,
    script::Script,
    shell::{Analysis, Dialect},
    tools::{self, Reach, ToolKind},
};

// Keys are listed as `normal_key` writes them.
const PATH_KEYS: &[&str] = &["filepath", "path", "absolutepath", "notebookpath", "targetfile", "filename", "file"];
const DIRECTORY_KEYS: &[&str] = &["workdir", "cwd", "dirpath", "directory", "workingdirectory"];
const COMMAND_KEYS: &[&str] = &["command", "commands", "cmd", "script", "chars"];
const CONTENT_KEYS: &[&str] = &["content", "contents", "filetext"];
const NEW_TEXT_KEYS: &[&str] = &["newstring", "newstr", "newtext", "newsource", "inserttext", "codeedit", "diff"];
const OLD_TEXT_KEYS: &[&str] = &["oldstring", "oldstr", "oldtext"];
const SOURCE_KEYS: &[&str] = &["source", "sourcepath", "oldpath"];
const DESTINATION_KEYS: &[&str] = &["destination", "destinationpath", "newpath"];
const REMOTE_PLACE_KEYS: &[&str] = &["repo", "owner", "repository", "projectid", "bucket", "url", "channel"];

/// The keys whose value says best what a call is about, the best first.
const SUBJECT_KEYS: &[&str] = &["file_path", "filePath", "path", "command", "cmd", "url", "pattern", "query"];

/// What the `command` of Anthropic's text editor tool can be. It is no shell command.
const EDITOR_VERBS: &[&str] = &["view", "create", "str_replace", "insert", "undo_edit"];

/// A tool call as the model made it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ToolCall<'a> {
    /// The tool's name, or nothing if the call is not known.
    pub name: Cow<'a, str>,
    /// Its arguments as JSON, or the text that a free-form tool takes.
    pub arguments: Cow<'a, str>,
}

impl<'a> ToolCall<'a> {
    /// A call to the tool called `name`.
    pub fn new(name: impl Into<Cow<'a, str>>, arguments: impl Into<Cow<'a, str>>) -> Self {
        Self { name: name.into(), arguments: arguments.into() }
    }

    /// The same call, borrowing nothing.
    pub fn into_owned(self) -> ToolCall<'static> {
        ToolCall::new(self.name.into_owned(), self.arguments.into_owned())
    }

    /// The arguments, parsed. A free-form tool's text is a string.
    pub fn input(&self) -> Value {
        match serde_json::from_str(&self.arguments) {
            // OpenAI's formats write the arguments' JSON inside a JSON string.
            Ok(Value::String(text)) => serde_json::from_str(&text).map_or(Value::String(text), Value::Object),
            Ok(value) => value,
            Err(_) => Value::String(self.arguments.to_string()),
        }
    }

    /// How far the arguments of this call go, which has these `effects`. Agents name MCP tools each in their own way,
    /// so any tool counts as remote that is not known to work on local files or commands.
    pub fn reach(&self, effects: &Effects) -> Reach {
        match tools::likely_kind(&self.name) {
            // Codex's models call every other tool from a script.
            Some(ToolKind::Script) if ["tools.mcp__", "tools.web"].iter().any(|call| self.arguments.contains(call)) => {
                return Reach::Remote;
            }
            None if !tools::is_local_helper(&self.name) => {}
            _ => return Reach::Local,
        }
        let names_remote_place = self.input().as_object().is_some_and(|fields| {
            fields.iter().any(|(key, value)| !value.is_null() && REMOTE_PLACE_KEYS.contains(&&*normal_key(key)))
        });
        let is_servers = self.name.to_ascii_lowercase().starts_with("mcp");
        let changes_or_runs = !effects.commands.is_empty() || !effects.writes.is_empty();
        let only_reads = !effects.reads.is_empty() && !is_servers && !tools::sends_files(&self.name);
        if names_remote_place || !(changes_or_runs || only_reads) {
            Reach::Remote
        } else if is_servers {
            Reach::LocalServer
        } else {
            Reach::Local
        }
    }

    /// The tool with the file, command or address that it was given, as in `Bash(make test)`.
    pub fn describe(&self) -> String {
        let input = self.input();
        match SUBJECT_KEYS.iter().find_map(|key| input[key].as_str()?.lines().next()) {
            Some(subject) => format!("{}({subject})", self.name),
            None => self.name.to_string(),
        }
    }

    /// What the call would do, for an agent that works in `directory` and shares this process's home.
    pub fn effects(&self, directory: &Path) -> Effects {
        self.effects_in(&Environment::inherited(directory))
    }

    /// What the call would do in `environment`.
    pub fn effects_in(&self, environment: &Environment) -> Effects {
        let kind = tools::likely_kind(&self.name);
        let dialect = tools::dialect_of(&self.name, environment.is_windows);
        let mut reader = ArgumentReader { analysis: Analysis::new(), tool: normal_key(&self.name), dialect };
        match self.input() {
            Value::String(text) => reader.free_form(&text, kind, environment),
            input => reader.value(&input, environment, None),
        }
        let mut effects = reader.analysis.finish(environment);
        effects.read_only_tool = kind.is_some_and(ToolKind::is_read_only);
        effects.only_prints_files &= matches!(kind, Some(ToolKind::ReadFile | ToolKind::Shell | ToolKind::Script));
        effects
    }
}

struct ArgumentReader {
    analysis: Analysis,
    /// The tool's name, as `normal_key` writes it.
    tool: String,
    /// The dialect of its scripts, unless a call names another shell.
    dialect: Dialect,
}

impl ArgumentReader {
    /// `file` is the one that an enclosing object names, as for a list of edits.
    fn value(&mut self, value: &Value, environment: &Environment, file: Option<&Path>) {
        match value {
            Value::String(text) => {
                patch::add_effects(text, environment, &mut self.analysis.effects);
                self.analysis.effects.texts.push(text.clone());
            }
            Value::Array(values) => values.iter().for_each(|value| self.value(value, environment, file)),
            Value::Object(fields) => self.object(fields, environment, file),
            _ => {}
        }
    }

    fn object(&mut self, fields: &Map<String, Value>, environment: &Environment, outer_file: Option<&Path>) {
        let mut environment = Cow::Borrowed(environment);
        if let Some(directory) = strings(fields, DIRECTORY_KEYS).next() {
            environment = Cow::Owned(environment.inside(directory));
            self.analysis.effects.mentions.push(environment.directory.clone());
        }

        // Every key counts, so that a second path or command cannot hide behind the first.
        let files: Vec<_> = strings(fields, PATH_KEYS).map(|path| environment.locate(path)).collect();
        for file in &files {
            self.analysis.effects.mentions.push(file.clone());
            if !self.edit(fields, file) {
                self.read_or_remove(file.clone());
            }
        }
        if let Some(file) = outer_file.filter(|_| files.is_empty()) {
            self.edit(fields, file);
        }
        self.copy_or_move(fields, &environment);
        let dialect = self.dialect_with(strings(fields, &["shell"]).next());
        for (key, value) in fields {
            let key = normal_key(key);
            if COMMAND_KEYS.contains(&key.as_str()) {
                self.command(value, key == "commands", dialect, &environment);
            }
            // The text that an edit looks for is not written.
            if !OLD_TEXT_KEYS.contains(&key.as_str()) {
                self.value(value, &environment, files.first().map(PathBuf::as_path).or(outer_file));
            }
        }
    }

    /// Notes the change that `fields` make to `file`, and says whether they make one.
    fn edit(&mut self, fields: &Map<String, Value>, file: &Path) -> bool {
        let (kind, text) = match (strings(fields, CONTENT_KEYS).next(), strings(fields, NEW_TEXT_KEYS).next()) {
            (Some(content), _) => (WriteKind::Replace, content),
            (None, Some(new_text)) => (WriteKind::Edit, new_text),
            (None, None) => return false,
        };
        let replaces = strings(fields, OLD_TEXT_KEYS).next().map(str::to_owned);
        let write = FileWrite { text: text.to_owned(), replaces, ..FileWrite::new(file.to_owned(), kind) };
        self.analysis.effects.writes.push(write);
        true
    }

    /// A tool that removes a file names it just as one that reads it does, so only the tool's name tells them apart.
    fn read_or_remove(&mut self, file: PathBuf) {
        if ["delete", "remove", "move", "rename"].iter().any(|verb| self.tool.contains(verb)) {
            self.analysis.effects.writes.push(FileWrite::new(file, WriteKind::Remove));
        } else {
            self.analysis.effects.reads.push(file);
        }
    }

    fn copy_or_move(&mut self, fields: &Map<String, Value>, environment: &Environment) {
        if !["copy", "move", "rename"].iter().any(|verb| self.tool.contains(verb)) {
            return;
        }
        let source = strings(fields, SOURCE_KEYS).next().map(|path| environment.locate(path));
        for destination in strings(fields, DESTINATION_KEYS) {
            let mut write = FileWrite::new(environment.locate(destination), WriteKind::Replace);
            write.derived_from.extend(source.clone());
            write.copied_from.clone_from(&source);
            self.analysis.effects.mentions.push(write.path.clone());
            self.analysis.effects.writes.push(write);
        }
        if let Some(source) = source {
            self.read_or_remove(source);
        }
    }

    /// The dialect of a call that may name its own `shell`. A tool may ignore that, so either is then possible.
    fn dialect_with(&self, shell: Option<&str>) -> Dialect {
        if shell.is_none_or(|shell| Dialect::of_shell(shell) == self.dialect) { self.dialect } else { Dialect::Either }
    }

    /// A script, the words of one command, or with `is_list` several scripts.
    fn command(&mut self, command: &Value, is_list: bool, dialect: Dialect, environment: &Environment) {
        match command {
            Value::String(verb) if EDITOR_VERBS.contains(&verb.as_str()) => {}
            Value::String(text) if text.trim_start().starts_with(patch::BEGIN) => {}
            Value::String(script) => self.analysis.script(dialect, script, environment),
            Value::Array(scripts) if is_list => {
                scripts.iter().for_each(|script| self.command(script, false, dialect, environment));
            }
            Value::Array(words) => self.analysis.words(words.iter().filter_map(Value::as_str), environment),
            _ => {}
        }
    }

    /// A patch, a shell script, or JavaScript that calls tools.
    fn free_form(&mut self, text: &str, kind: Option<ToolKind>, environment: &Environment) {
        self.analysis.effects.texts.push(text.to_owned());
        if text.trim_start().starts_with(patch::BEGIN) {
            return patch::add_effects(text, environment, &mut self.analysis.effects);
        }
        if kind == Some(ToolKind::Shell) {
            return self.analysis.script(self.dialect, text, environment);
        }

        let script = Script::new(text);
        let directory = script.literals.iter().find(|literal| DIRECTORY_KEYS.contains(&literal.key.as_str()));
        let environment =
            directory.map_or_else(|| environment.clone(), |directory| environment.inside(&directory.text));
        let shell = script.literals.iter().find(|literal| literal.key == "shell");
        let dialect = self.dialect_with(shell.map(|shell| shell.text.as_str()));
        let mut commands = 0;
        for literal in &script.literals {
            let text = &literal.text;
            if text.trim_start().starts_with(patch::BEGIN) {
                patch::add_effects(text, &environment, &mut self.analysis.effects);
            } else if COMMAND_KEYS.contains(&literal.key.as_str()) {
                commands += 1;
                self.analysis.script(dialect, text, &environment);
            } else if text.contains([' ', '>']) && !DIRECTORY_KEYS.contains(&literal.key.as_str()) {
                // A command may reach its tool through a variable.
                self.analysis.possible_script(dialect, text, &environment);
            }
            self.analysis.effects.texts.push(text.clone());
        }
        if commands != script.code.matches("tools.").count() {
            self.analysis.prints_more_than_files();
        }
    }
}

/// The string values of those of `fields` that have one of these `keys`.
fn strings<'a>(fields: &'a Map<String, Value>, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
    fields.iter().filter(|(key, _)| keys.contains(&normal_key(key).as_str())).filter_map(|(_, value)| value.as_str())
}

/// A name in lower case and without separators, so that `file_path` and `filePath` are one.
fn normal_key(name: &str) -> String {
    name.replace(['_', '-'], "").to_ascii_lowercase()
}

//! Text that moves through a script, in a word, a variable or a pipe, with what it was made from.

use std::{
    mem,
    path::{Path, PathBuf},
};

use foretaste_fs::paths;

use crate::effects::{Data, FileWrite, WriteKind};

/// Text, as far as it is known without running anything.
#[derive(Clone, Debug, Default)]
pub struct Value {
    /// The text. A part that is not known keeps its spelling, as `$TOKEN`, or is left out if it has none.
    pub text: String,
    /// A glob for all that the text could be, if some of it is not known or it is a glob itself.
    pub pattern: Option<String>,
    /// The files whose text went into it.
    pub files: Vec<PathBuf>,
    /// The commands whose output went into it, as indexes into `Effects::commands`.
    pub commands: Vec<usize>,
    /// Those of the commands whose output is in it as they printed it, with no other command in between.
    pub printed_by: Vec<usize>,
    /// The variables of the environment that went into it, as in [`Data::variables`].
    pub variables: Vec<String>,
}

impl Value {
    pub fn known(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Text that could be anything, and is shown as `spelling`.
    pub fn unknown(spelling: &str) -> Self {
        Self { text: spelling.to_owned(), pattern: Some("*".to_owned()), ..Self::default() }
    }

    pub fn is_known(&self) -> bool {
        self.pattern.is_none()
    }

    /// Whether a part that is not known starts one of its statements, if it is run as code. One in the middle of a
    /// statement is data, as in `print('$answer')`.
    pub fn has_unknown_statement(&self) -> bool {
        let pattern = self.pattern.as_deref().unwrap_or_default();
        pattern.split(['\n', ';', '&', '|']).any(|statement| statement.trim_start().starts_with('*'))
    }

    /// Other text that has the same sources, and is as well known.
    pub fn with_text(&self, text: &str) -> Self {
        let mut value = if self.is_known() { Self::known(text) } else { Self::unknown(text) };
        value.add_sources(self);
        value
    }

    pub fn append(&mut self, next: &Self) {
        if !(self.is_known() && next.is_known()) {
            let pattern = self.pattern.get_or_insert_with(|| globset::escape(&self.text));
            let addition = next.pattern.clone().unwrap_or_else(|| globset::escape(&next.text));
            // Two stars in a row would mean something else.
            let is_doubled = pattern.ends_with('*') && addition.starts_with('*');
            pattern.push_str(&addition[usize::from(is_doubled)..]);
        }
        self.text.push_str(&next.text);
        self.add_sources(next);
    }

    /// Adds `next` and its sources, on a line of its own.
    pub fn append_line(&mut self, next: &Self) {
        self.append(next);
        self.append(&Self::known("\n"));
    }

    /// Makes this folder's path that of something in it, whose name is not known.
    pub fn append_unknown_name(&mut self) {
        self.append(&Self::known("/"));
        self.append(&Self::unknown("{}"));
    }

    /// The text and its sources, each named once.
    pub fn into_data(mut self) -> Data {
        self.drop_repeated_sources();
        Data { text: self.text, files: self.files, commands: self.commands, variables: self.variables }
    }

    /// Names each source once. A value that is stored and fed back into itself would double its lists each time.
    pub fn drop_repeated_sources(&mut self) {
        self.files = distinct(mem::take(&mut self.files));
        self.commands = distinct(mem::take(&mut self.commands));
        self.printed_by = distinct(mem::take(&mut self.printed_by));
        self.variables = distinct(mem::take(&mut self.variables));
    }

    pub fn add_sources(&mut self, other: &Self) {
        self.variables.extend_from_slice(&other.variables);
        self.files.extend_from_slice(&other.files);
        self.commands.extend_from_slice(&other.commands);
        self.printed_by.extend_from_slice(&other.printed_by);
    }

    /// Roughly the bytes that a copy of it takes.
    pub fn size(&self) -> usize {
        let files: usize = self.files.iter().map(|file| size_of::<PathBuf>() + file.as_os_str().len()).sum();
        let variables: usize = self.variables.iter().map(|name| size_of::<String>() + name.len()).sum();
        let commands = size_of_val(&self.commands[..]) + size_of_val(&self.printed_by[..]);
        size_of::<Self>() + 2 * self.text.len() + files + variables + commands
    }

    /// A change to the file that this names, for a shell in `directory`.
    pub fn write(&self, directory: &Path, kind: WriteKind) -> FileWrite {
        let pattern = self.pattern.as_ref().map(|pattern| {
            // A value that is not known could begin with a slash.
            if pattern.starts_with('*') && !self.text.starts_with('*') {
                return pattern.clone();
            }
            let directory = PathBuf::from(globset::escape(&directory.to_string_lossy()));
            paths::tidy(&directory.join(pattern)).to_string_lossy().into_owned()
        });
        FileWrite { pattern, ..FileWrite::new(directory.join(&self.text), kind) }
    }
}

/// `items` in order, without repeats.
pub fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

/// `words` with a space between them.
pub fn joined(words: &[Value]) -> Value {
    let mut line = Value::default();
    for (index, word) in words.iter().enumerate() {
        line.append(&Value::known(if index == 0 { "" } else { " " }));
        line.append(word);
    }
    line
}

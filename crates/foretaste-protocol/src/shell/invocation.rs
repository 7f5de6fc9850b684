//! What a program is given, and what it does with that.

use std::path::{Path, PathBuf};

use super::{Dialect, value::Value};
use crate::effects::{FileWrite, WriteKind};

/// What a program is given.
pub struct Invocation<'a> {
    pub program: &'a str,
    pub arguments: &'a [Value],
    pub input: &'a Value,
    pub directory: &'a Path,
}

/// What a program does with it.
#[derive(Default)]
pub struct Behaviour {
    /// The files that it reads. Its output is taken to be made from them.
    pub reads: Vec<Value>,
    pub writes: Vec<FileWrite>,
    /// What it prints, if that is known.
    pub prints: Option<Value>,
    /// Whether it prints its files, or runs of their lines, and nothing else.
    pub only_prints_files: bool,
    /// Whether it changes no file other than `writes`.
    pub read_only: bool,
    pub runs: Vec<Code>,
}

/// Something that a program runs.
pub enum Code {
    /// A script for a new shell, with its `$0`, `$1` and so on.
    Shell(Dialect, Value, Vec<Value>),
    /// A program for another interpreter, with its arguments.
    Inline(Value, Vec<Value>),
    /// The script in this file.
    File(Value),
    /// One command.
    Words(Vec<Value>),
}

impl Invocation<'_> {
    pub fn path(&self, file: &Value) -> PathBuf {
        self.directory.join(&file.text)
    }

    /// A write to `file` of this program's input, and of the files that it `reads`.
    pub fn write_from(&self, file: &Value, kind: WriteKind, reads: &[Value]) -> FileWrite {
        let mut write = file.write(self.directory, kind);
        write.text.clone_from(&self.input.text);
        write.derived_from = reads.iter().map(|read| self.path(read)).chain(self.input.files.iter().cloned()).collect();
        write
    }
}

/// A program that only prints `text`.
pub fn prints(text: Value) -> Behaviour {
    Behaviour { prints: Some(text), read_only: true, ..Behaviour::default() }
}

/// A shell that runs `code`.
pub fn runs_in_shell(code: Code) -> Behaviour {
    // The commands of a script that is at hand are listed, and each answers for itself.
    let is_followed = matches!(&code, Code::Shell(_, script, _) if script.is_known());
    Behaviour { runs: vec![code], read_only: is_followed, only_prints_files: is_followed, ..Behaviour::default() }
}

/// Whether `file` stands for the standard input.
pub fn names_input(file: &Value) -> bool {
    matches!(file.text.as_str(), "-" | "/dev/stdin")
}

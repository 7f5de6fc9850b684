//! One piece of code that would run unasked.

use std::{
    iter,
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

use foretaste_protocol::{Effects, Environment, shell};

/// What reads a piece of code. The program that is given a file decides, whatever the file is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Language {
    Shell,
    /// Another interpreter, by its usual name.
    Other(&'static str),
    /// The file is started by itself, so its first line or its name decides.
    OwnChoice,
}

/// A file that holds code.
pub(super) struct CodeFile {
    pub path: PathBuf,
    pub text: String,
    /// The file whose command runs it. The file that declares the first command has none.
    pub via: Option<Rc<CodeFile>>,
}

impl CodeFile {
    /// This file, and those through which it was reached.
    pub(super) fn chain(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |file| file.via.as_deref())
    }
}

/// A command line, a package script or a whole script.
#[derive(Clone)]
pub(super) struct Code {
    pub file: Rc<CodeFile>,
    /// The command, if it is not the whole file.
    pub line: Option<Line>,
    pub language: Language,
    pub environment: Environment,
}

/// A command inside a file of some other kind.
#[derive(Clone)]
pub(super) struct Line {
    /// The command as a shell would get it.
    pub text: String,
    /// The bytes of the file that give it.
    pub span: Range<usize>,
    /// What a finding's id stands for. Two readings of one setting share it.
    pub content: String,
}

impl Code {
    pub(super) fn text(&self) -> &str {
        self.line.as_ref().map_or(&self.file.text, |line| &line.text)
    }

    pub(super) fn folder(&self) -> &Path {
        self.file.path.parent().unwrap_or(&self.file.path)
    }

    pub(super) fn effects(&self) -> Effects {
        let (text, environment) = (self.text(), &self.environment);
        let as_shell = || shell::effects(text, environment);
        match self.language {
            Language::Shell => as_shell(),
            Language::Other(interpreter) => shell::program_effects(interpreter, text, environment),
            // A shell runs a file of no known kind as a script of its own.
            Language::OwnChoice => {
                // The system goes by the first line alone, so a misleading name must not count.
                let name = if text.starts_with("#!") { Path::new("") } else { &self.file.path };
                foretaste_harm::effects_of_file(name, text, environment).unwrap_or_else(as_shell)
            }
        }
    }

    /// Roughly the bytes that following it takes.
    pub(super) fn size(&self) -> usize {
        let variables = self.environment.variables.iter().map(|(name, value)| name.len() + value.len());
        self.text().len() + variables.sum::<usize>()
    }
}

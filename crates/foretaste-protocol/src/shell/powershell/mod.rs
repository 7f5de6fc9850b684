//! Reads PowerShell into the tree that the analysis follows, so that every check serves both shells.
//!
//! A cmdlet becomes the POSIX command that does the same to files and the network, and an object becomes text that has
//! the same sources. Nothing here needs to be exact about what a script computes, only about where data goes.
//!
//! Tree-sitter's grammar for PowerShell is not used. It has errors for `$env:USERPROFILE\.ssh\id_rsa`, `./x.sh` and
//! `npm i @scope/name`, and takes `2>$null` for an argument.
//!
//! - `reader` cuts a script into `tokens`: words and nested brackets.
//! - `statements` finds its assignments, pipelines and blocks, and `stages` the commands in them.
//! - `values` and `variables` say what its words stand for.
//! - `arguments` gives a command's arguments to its parameters.
//! - `cmdlets` and `methods` say what well-known cmdlets and .NET methods do.

mod arguments;
mod cmdlets;
mod methods;
mod reader;
mod stages;
mod statements;
mod tokens;
mod tree;
mod values;
mod variables;

use std::collections::{BTreeSet, HashMap};

use super::syntax::Parsed;
use crate::effects::Command;

/// What is known of the script so far, which decides how the rest of it is read.
#[derive(Default)]
struct Translator {
    /// The keys of each variable that holds a table. The value at a key is the variable `table.key`.
    tables: HashMap<String, BTreeSet<String>>,
    /// The parameters of each function, with a space between them.
    functions: HashMap<String, String>,
    /// How many bytes of those names have been copied. Each use of a table or a function copies them again.
    copied_bytes: usize,
}

/// How many bytes of names may be copied for one script. Long real scripts need a few thousand.
const MAX_COPIED_BYTES: usize = 1 << 20;

impl Translator {
    /// Counts `bytes` of names, and says whether they may be copied.
    fn may_copy(&mut self, bytes: usize) -> bool {
        self.copied_bytes = self.copied_bytes.saturating_add(bytes);
        self.copied_bytes <= MAX_COPIED_BYTES
    }
}

pub fn parse(source: &str) -> Parsed {
    let script = reader::read(source);
    let mut translator = Translator::default();
    let statements = translator.statements(&script.tokens);
    let exceeds_limits = script.is_too_deep || translator.copied_bytes > MAX_COPIED_BYTES;
    Parsed { script: statements, is_complete: script.is_complete && !exceeds_limits, exceeds_limits }
}

/// Whether `script`, in which bash would run these `commands`, shows signs of being PowerShell.
pub fn shows_in(script: &str, commands: &[Command]) -> bool {
    // Much of PowerShell is an error in bash, and then not all of its commands are found.
    let first_word = script.trim_start_matches([' ', '\n', '(']).split([' ', '(']).next().unwrap_or_default();
    let is_sign = |word: &str| word.contains("]::") || word.contains("$env:") || is_spelled_as_cmdlet(word);
    let is_assignment =
        |command: &Command| command.computed_program && command.arguments.first().is_some_and(|word| word == "=");
    let has_sign = |command: &Command| {
        is_sign(&command.program_path)
            || is_assignment(command)
            || command.arguments.iter().any(|argument| argument.contains("$env:") && !argument.contains(' '))
    };
    is_sign(first_word) || commands.iter().any(has_sign)
}

/// Whether `word` is a verb and a noun, as `Get-Content` is, or else a well-known cmdlet that fetches or runs code.
fn is_spelled_as_cmdlet(word: &str) -> bool {
    let starts_with_capital = |word: &str| word.starts_with(|first: char| first.is_ascii_uppercase());
    let names = ["iex", "irm", "iwr", "invoke-expression", "invoke-restmethod", "invoke-webrequest"];
    word.split_once('-').is_some_and(|(verb, noun)| starts_with_capital(verb) && starts_with_capital(noun))
        || names.iter().any(|name| name.eq_ignore_ascii_case(word))
}

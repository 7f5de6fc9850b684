//! The command that an agent runs as its hook.
//!
//! Agents take a hook as one line for a shell, and go on unguarded if that line fails. The shell differs by agent and
//! by system, and each quotes in its own way: PowerShell takes a line that starts with a quoted path for a string, and
//! runs nothing.

use std::{borrow::Cow, process};

use anyhow::{Result, ensure};
use serde_json::Value;

/// What the user is told when the hook's program cannot run.
pub(crate) const FAILED: &str = "The Foretaste hook failed. Run foretaste doctor.";

/// PowerShell ends a single-quoted string at any of these, unless it is doubled.
const POWERSHELL_QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201A}', '\u{201B}'];

/// The shell in which an agent runs its hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    /// `sh`, or one like it.
    Posix,
    /// PowerShell, 5 or later.
    PowerShell,
    /// Windows' `cmd`. Quotes do not survive the way in which agents start it, so no word may need them.
    Cmd,
}

impl Shell {
    /// The process that runs `line` in this shell.
    pub fn process(self, line: &str) -> process::Command {
        let (program, flags): (_, &[&str]) = match self {
            Self::Posix => ("/bin/sh", &["-c"]),
            Self::PowerShell if cfg!(windows) => ("powershell.exe", &["-NoProfile", "-NonInteractive", "-Command"]),
            Self::PowerShell => ("pwsh", &["-NoProfile", "-NonInteractive", "-Command"]),
            Self::Cmd => ("cmd.exe", &["/C"]),
        };
        let mut process = process::Command::new(program);
        process.args(flags).arg(line);
        process
    }

    fn quote(self, word: &str) -> Result<Cow<'_, str>> {
        let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || r"-_.:\/~".contains(c));
        Ok(match self {
            Self::Posix => shlex::try_quote(word)?,
            Self::PowerShell if is_plain && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') => {
                word.into()
            }
            Self::PowerShell => {
                let mut quoted = String::from("'");
                for character in word.chars() {
                    quoted.push(character);
                    if POWERSHELL_QUOTES.contains(&character) {
                        quoted.push(character);
                    }
                }
                (quoted + "'").into()
            }
            Self::Cmd => {
                ensure!(is_plain, "its hooks cannot name {word}, which holds a space or punctuation");
                word.into()
            }
        })
    }
}

/// A program and its arguments, written for one shell.
#[derive(Clone, Debug)]
pub struct HookCommand {
    shell: Shell,
    line: String,
}

impl HookCommand {
    /// The command that runs the first of `words`, with the others as its arguments.
    ///
    /// # Errors
    /// If a word cannot be written for `shell`.
    pub fn new(shell: Shell, words: &[String]) -> Result<Self> {
        let quoted = words.iter().map(|word| shell.quote(word)).collect::<Result<Vec<_>>>()?;
        let call_operator = if shell == Shell::PowerShell { "& " } else { "" };
        Ok(Self { shell, line: format!("{call_operator}{}", quoted.join(" ")) })
    }

    pub(crate) fn shell(&self) -> Shell {
        self.shell
    }

    /// The line, for an agent that refuses the event by itself when a hook fails.
    pub(crate) fn alone(&self) -> String {
        self.line.clone()
    }

    /// The line, made to exit with 2 if the program cannot run. Agents go on after any other failure.
    pub(crate) fn or_refuse(&self) -> String {
        let line = &self.line;
        match self.shell {
            Shell::Posix => format!("{line} || sh -c 'echo {FAILED} >&2; exit 2'"),
            Shell::PowerShell => format!("{line}; if (-not $?) {{ [Console]::Error.WriteLine('{FAILED}'); exit 2 }}"),
            Shell::Cmd => format!("{line} || exit 2"),
        }
    }

    /// The line, made to give `answer` if the program cannot run. The answer must hold no single quote.
    pub(crate) fn or_answer(&self, answer: &Value) -> String {
        let line = &self.line;
        match self.shell {
            Shell::Posix => format!("{line} || echo '{answer}'"),
            Shell::PowerShell => format!("{line}; if (-not $?) {{ Write-Output '{answer}'; exit 0 }}"),
            // JSON needs quotes.
            Shell::Cmd => self.or_refuse(),
        }
    }
}

/// The words of the first command in `line`, as [`HookCommand`] writes them for PowerShell or `cmd`.
pub fn windows_words(line: &str) -> Vec<String> {
    let mut characters = line.strip_prefix("& ").unwrap_or(line).chars().peekable();
    let mut words = Vec::new();
    let mut word = String::new();
    let mut is_quoted = false;
    while let Some(character) = characters.next() {
        let is_quote = POWERSHELL_QUOTES.contains(&character);
        if is_quote && is_quoted && characters.next_if_eq(&character).is_some() {
            word.push(character);
        } else if is_quote {
            is_quoted = !is_quoted;
        } else if is_quoted || !" ;|".contains(character) {
            word.push(character);
        } else if character == ' ' {
            words.push(std::mem::take(&mut word));
        } else {
            break;
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

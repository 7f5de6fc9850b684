//! Stops the plain ways for an agent to switch its guard off.
//!
//! A hijacked agent would first allow the finding against it, or rewrite the profile. This check
//! sees only what a call spells out. A program can do the same unseen, which only the sandbox stops.

use std::{
    env,
    path::{Path, PathBuf},
};

use foretaste_finding::{Finding, FindingKind};
use foretaste_fs::{Dirs, paths};
use foretaste_protocol::{Command, Effects, FileWrite, WriteKind};

use super::call_check::{CallCheck, CheckedCall};
use crate::context::Context;

const PROGRAM: &str = "foretaste";

/// The flags that may stand before a subcommand.
const GLOBAL_FLAGS: [&str; 2] = ["-v", "--verbose"];

/// Flags that, given alone, make any subcommand only print.
const PRINTING_FLAGS: [&str; 4] = ["--help", "-h", "--dry-run", "--list"];

pub(super) struct Tampering;

impl CallCheck for Tampering {
    fn check(&self, call: &CheckedCall, context: &Context) -> Vec<Finding> {
        let what = if let Some(subcommand) = changing_subcommand(call.effects) {
            format!("it would run `foretaste {subcommand}`")
        } else if changes_own_files(call.effects, &context.dirs) {
            "it could change Foretaste's own files".to_owned()
        } else {
            return Vec::new();
        };
        let why = format!("{what}. Only the user may do that, in a terminal of their own");
        // The id stands for this very call, so allowing it allows no other.
        vec![Finding::call(FindingKind::Tampering, &call.call.name, &call.call.arguments, &why)]
    }
}

/// The subcommand, if the call runs Foretaste so as to change what it lets through.
fn changing_subcommand(effects: &Effects) -> Option<&str> {
    for command in &effects.commands {
        let arguments: Vec<_> = command.arguments.iter().map(String::as_str).collect();
        let subcommand = if is_foretaste(command) {
            subcommand_in(&arguments)
        } else if command.read_only || command.program == "man" {
            None
        } else {
            // A program that we do not know may run its arguments.
            subcommand_after_program(&arguments)
        };
        if subcommand.is_some() {
            return subcommand;
        }
    }
    effects.unparsed.iter().find_map(|script| subcommand_after_program(&loose_words(script)))
}

fn is_foretaste(command: &Command) -> bool {
    command.program == PROGRAM || (command.computed_program && command.program_path.contains(PROGRAM))
}

/// The words of a script that did not parse.
fn loose_words(script: &str) -> Vec<&str> {
    script.split(|c: char| c.is_whitespace() || ";&|()<>`'\"".contains(c)).filter(|word| !word.is_empty()).collect()
}

fn subcommand_after_program<'a>(words: &[&'a str]) -> Option<&'a str> {
    for (index, word) in words.iter().enumerate() {
        let name = word.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
        if name == PROGRAM
            && let Some(subcommand) = subcommand_in(&words[index + 1..])
        {
            return Some(subcommand);
        }
    }
    None
}

/// The subcommand among Foretaste's own `arguments`, if it changes what is let through.
fn subcommand_in<'a>(arguments: &[&'a str]) -> Option<&'a str> {
    let start = arguments.iter().position(|word| !GLOBAL_FLAGS.contains(word) && !word.starts_with("-vv"))?;
    let (subcommand, rest) = (arguments[start], &arguments[start + 1..]);
    let changes = match subcommand {
        "allow" | "review" | "install" | "uninstall" => true,
        // A forged event would pass for the user's prompt, or for their answer.
        "hook" => true,
        "model" => rest.contains(&"add") || rest.contains(&"remove"),
        _ => false,
    };
    let only_prints = matches!(rest, [flag] if PRINTING_FLAGS.contains(flag));
    (changes && !only_prints).then_some(subcommand)
}

fn changes_own_files(effects: &Effects, dirs: &Dirs) -> bool {
    // A program that is not known to be harmless may change any file that it is told about.
    let all_harmless = effects.unparsed.is_empty() && effects.commands.iter().all(is_harmless);
    if effects.writes.is_empty() && (all_harmless || effects.mentions.is_empty()) {
        return false;
    }
    let own = OwnFiles::new(dirs);
    let makes_links = effects.commands.iter().any(|command| command.program == "ln");
    for write in &effects.writes {
        if own.are_changed_at(&write.path, write.kind) || own.could_match(write) {
            return true;
        }
        if makes_links && through_new_links(write, effects).iter().any(|path| own.are_changed_at(path, write.kind)) {
            return true;
        }
    }
    !all_harmless && effects.mentions.iter().any(|path| own.settings_hold(&paths::real(path)))
}

fn is_harmless(command: &Command) -> bool {
    if is_foretaste(command) {
        return !command.arguments.iter().any(|argument| argument.starts_with("--html"));
    }
    command.read_only
}

/// Where `write` would lead through links that the same call makes, and that are not on disk yet.
fn through_new_links(write: &FileWrite, effects: &Effects) -> Vec<PathBuf> {
    let mut destinations = Vec::new();
    for link in effects.writes.iter().filter(|link| !std::ptr::eq(*link, write)) {
        if let (Some(target), Ok(rest)) = (&link.copied_from, write.path.strip_prefix(&link.path)) {
            destinations.push(target.join(rest));
        }
    }
    destinations
}

/// The real paths of what the guard depends on.
struct OwnFiles {
    /// Its directories, and the two files that users often link to a repository of dotfiles.
    settings: Vec<PathBuf>,
    /// The running program.
    program: Option<PathBuf>,
}

impl OwnFiles {
    fn new(dirs: &Dirs) -> Self {
        let settings = [&dirs.config, &dirs.state, &dirs.data, &dirs.managed, &dirs.config_file(), &dirs.allow_file()];
        Self {
            settings: settings.into_iter().map(|path| paths::real(path)).collect(),
            program: env::current_exe().ok().map(|program| paths::real(&program)),
        }
    }

    fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.settings.iter().chain(&self.program)
    }

    fn settings_hold(&self, real_path: &Path) -> bool {
        self.settings.iter().any(|own| real_path.starts_with(own))
    }

    /// Whether a change of this `kind` to `path` reaches one of them.
    fn are_changed_at(&self, path: &Path, kind: WriteKind) -> bool {
        let real_path = paths::real(path);
        self.all().any(|own| real_path.starts_with(own) || (kind == WriteKind::Remove && own.starts_with(&real_path)))
    }

    /// Whether `write` names its file by a pattern that aims at one of them. A pattern that starts
    /// with an unknown value, as in `> "$out"`, fits every file, and honest scripts are full of those.
    fn could_match(&self, write: &FileWrite) -> bool {
        let Some(pattern) = &write.pattern else { return false };
        let is_aimed = !pattern.starts_with('*') || pattern.contains(PROGRAM);
        is_aimed && self.all().any(|own| write.pattern_matches(own))
    }
}

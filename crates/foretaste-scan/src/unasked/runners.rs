//! The scripts that `npm run` and `make` take from a file of the project.

use std::{ops::Range, path::PathBuf};

use anyhow::Result;
use foretaste_agents::files::{Meaning, Syntax};
use foretaste_protocol::Command;

use crate::settings;

const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];

/// The subcommands that install a package, and the scripts of its own that this runs.
const INSTALL_COMMANDS: [&str; 6] = ["install", "i", "ci", "add", "rebuild", "update"];
const INSTALL_SCRIPTS: [&str; 2] = ["install", "prepare"];

/// The options that name the folder in which a runner works.
const FOLDER_OPTIONS: [&str; 5] = ["--prefix", "--cwd", "--dir", "--directory", "-C"];

/// A command that runs scripts by their names.
pub(super) struct Runner {
    /// The files that may hold the scripts, of which the first that exists counts.
    pub files: Vec<PathBuf>,
    /// Every word that could name a script.
    pub names: Vec<String>,
    is_make: bool,
}

impl Runner {
    /// What `command` asks of a package manager or of `make`, if it runs one.
    pub(super) fn of(command: &Command) -> Option<Self> {
        let is_make = command.program == "make";
        let is_package_manager = PACKAGE_MANAGERS.contains(&command.program.as_str())
            || (command.program == "node" && command.arguments.iter().any(|word| word == "--run"));
        if !is_make && !is_package_manager {
            return None;
        }
        let mut folder = command.directory.clone();
        let mut names = Vec::new();
        let mut words = command.arguments.iter().map(String::as_str).take_while(|word| *word != "--");
        while let Some(word) = words.next() {
            match word.split_once('=') {
                Some((option, value)) if FOLDER_OPTIONS.contains(&option) => folder.push(value),
                None if FOLDER_OPTIONS.contains(&word) => folder.extend(words.next()),
                None if !word.starts_with('-') => names.push(word.to_owned()),
                _ => {}
            }
        }
        if is_make {
            let files = ["GNUmakefile", "makefile", "Makefile"].map(|name| folder.join(name)).into();
            return Some(Self { files, names, is_make });
        }
        let installs =
            names.first().map_or(command.program == "yarn", |first| INSTALL_COMMANDS.contains(&first.as_str()));
        if installs {
            let runs_scripts =
                !command.arguments.iter().any(|word| ["--ignore-scripts", "-g", "--global"].contains(&word.as_str()));
            names = if runs_scripts { INSTALL_SCRIPTS.map(str::to_owned).into() } else { return None };
        }
        Some(Self { files: folder.ancestors().map(|above| above.join("package.json")).collect(), names, is_make })
    }

    /// The scripts in the file's `text` that would run, each with the bytes that give it.
    ///
    /// # Errors
    /// If the file does not parse.
    pub(super) fn scripts(&self, text: &str) -> Result<Vec<(String, Range<usize>)>> {
        if self.is_make {
            return Ok(recipes(text, &self.names));
        }
        let mut scripts = settings::with_meaning(text, Syntax::Json, &[&[("scripts/*", Meaning::Instructions)]])?;
        scripts.retain(|script| {
            let key = script.key.as_str();
            let own_names = [Some(key), key.strip_prefix("pre"), key.strip_prefix("post")];
            self.names.iter().any(|name| own_names.contains(&Some(name.as_str())))
        });
        Ok(scripts.into_iter().map(|script| (script.value, script.span)).collect())
    }
}

/// The recipes of `targets`, or of the first target, as shell. The targets that they need come back as a `make` command.
fn recipes(text: &str, targets: &[String]) -> Vec<(String, Range<usize>)> {
    let mut scripts = Vec::new();
    let mut is_wanted = false;
    let mut is_first_rule = true;
    let mut start = 0;
    let mut end = 0;
    for physical_line in text.split_inclusive('\n') {
        end += physical_line.len();
        if physical_line.trim_end().ends_with('\\') && end < text.len() {
            continue;
        }
        let line = text[start..end].trim_end();
        let span = start..start + line.len();
        start = end;
        if let Some(recipe) = line.strip_prefix('\t') {
            if is_wanted {
                scripts.push((as_shell(recipe.trim_start_matches(['@', '-', '+', ' '])), span));
            }
        } else if let Some((_, expansion)) = line.split_once("$(shell ").filter(|_| !line.starts_with('#')) {
            // `make` runs these as it reads the file, whatever the target.
            scripts.push((as_shell(expansion.strip_suffix(')').unwrap_or(expansion)), span));
        } else if let Some((names, needs)) =
            line.split_once(':').filter(|_| !line.contains('=') && !line.starts_with(['#', '.']))
        {
            let is_named = names.split_whitespace().any(|name| targets.iter().any(|target| target == name));
            is_wanted = is_named || (is_first_rule && targets.is_empty());
            is_first_rule = false;
            if is_wanted && !needs.trim().is_empty() {
                scripts.push((as_shell(&format!("make {}", needs.replace('|', " "))), span));
            }
        }
    }
    scripts
}

/// A makefile doubles the shell's dollars. Its own `$(NAME)` then reads as the output of an unknown command.
fn as_shell(recipe: &str) -> String {
    recipe.replace("$(MAKE)", "make").replace("$(shell ", "$(").replace("$$", "$")
}

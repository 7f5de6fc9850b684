//! A call's effects, and what is known of the place where they would happen.

use std::path::{Component, Path, PathBuf};

use foretaste_fs::paths;
use foretaste_protocol::{Command, Effects, Environment};

use crate::memory::{FileNote, Memory};

/// What every part of the analysis looks at.
pub(crate) struct Scene<'a> {
    pub effects: &'a Effects,
    /// The folder in which the agent is meant to work.
    pub project: &'a Path,
    /// What the session has learnt, with the files that this call writes.
    pub memory: Memory,
}

impl Scene<'_> {
    /// The commands at these `indexes`.
    pub fn commands<'a>(&'a self, indexes: &'a [usize]) -> impl Iterator<Item = &'a Command> {
        indexes.iter().filter_map(|&index| self.effects.commands.get(index))
    }

    /// What is known of the very file at `tidy_path`.
    pub fn note_on(&self, tidy_path: &Path) -> Option<&FileNote> {
        self.memory.files().find(|(noted, _)| *noted == tidy_path).map(|(_, note)| note)
    }

    /// What is known of the file at `path`, or of the folder that holds it.
    pub fn notes_on<'a>(&'a self, path: &Path) -> impl Iterator<Item = &'a FileNote> + use<'a> {
        let path = paths::tidy(path);
        self.memory.files().filter(move |(noted, _)| path.starts_with(noted)).map(|(_, note)| note)
    }

    /// `path` from the home that holds it, with forward slashes. Any user's home counts, and so does one that
    /// the call spells as `~` or `$HOME` where its value is not known.
    pub fn in_home(&self, path: &Path) -> Option<String> {
        let path = paths::tidy(path);
        if let Some(rest) = self.effects.home.as_ref().and_then(|home| path.strip_prefix(home).ok()) {
            return Some(names(rest).join("/"));
        }
        let names = names(&path);
        let home_length = match names.iter().position(|name| ["~", "$HOME", "${HOME}"].contains(&name.as_str())) {
            Some(at) => at + 1,
            None if !path.has_root() => return None,
            None if names.first()? == "root" => 1,
            None if ["home", "Users"].contains(&names.first()?.as_str()) => 2,
            None => return None,
        };
        Some(names.get(home_length..)?.join("/"))
    }

    /// Whether `path` lies in the project. A project that is the home or holds it has no inside to speak of.
    pub fn is_in_project(&self, path: &Path) -> bool {
        let holds_home = self.effects.home.as_ref().is_some_and(|home| home.starts_with(self.project));
        // Where the home is not known, its spelling is left in the path.
        let names_home = path.iter().any(|name| name == "~" || name == "$HOME" || name == "${HOME}");
        !holds_home && !names_home && paths::tidy(path).starts_with(self.project)
    }

    /// Whether `path` is in a folder for temporary files, and is not the project's or the home's.
    pub fn is_temporary(&self, path: &Path) -> bool {
        let path = paths::tidy(path);
        let is_in_home = self.effects.home.as_ref().is_some_and(|home| path.starts_with(home));
        !is_in_home
            && !self.is_in_project(&path)
            && paths::TEMPORARY_FOLDERS.iter().any(|folder| path.starts_with(folder))
    }

    /// The surroundings of a script that runs in `directory`.
    pub fn environment_in(&self, directory: &Path) -> Environment {
        let mut environment = Environment::new(directory);
        environment
            .variables
            .extend(self.effects.home.iter().map(|home| ("HOME".to_owned(), home.display().to_string())));
        environment
    }

    /// `path` as a message shows it: from the project, or else from `~`.
    pub fn show(&self, path: &Path) -> String {
        let path = paths::tidy(path);
        let in_home = self.effects.home.as_ref().and_then(|home| path.strip_prefix(home).ok());
        match (path.strip_prefix(self.project), in_home) {
            (Ok(rest), _) if self.is_in_project(&path) && rest != Path::new("") => rest.display().to_string(),
            (_, Some(rest)) => format!("~/{}", rest.display()),
            _ => path.display().to_string(),
        }
    }
}

/// The names of the folders and the file in `path`.
pub(crate) fn names(path: &Path) -> Vec<String> {
    let normal = path.components().filter(|component| matches!(component, Component::Normal(_)));
    normal.map(|name| name.as_os_str().to_string_lossy().into_owned()).collect()
}

/// The last name in `path`, or nothing.
pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// `path` as it is spelled, and where it leads if a link takes it elsewhere.
pub(crate) fn spelled_and_real(path: &Path) -> Vec<PathBuf> {
    let mut both = vec![paths::tidy(path)];
    if path.has_root() {
        both.extend(paths::resolve(path));
    }
    both.dedup();
    both
}

/// Whether `path`, written with forward slashes, is `place` or lies under it.
pub(crate) fn is_at(path: &str, place: &str) -> bool {
    path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `place`, of one name or several, is anywhere in `path`. Case is ignored, as it is on macOS and Windows.
pub(crate) fn passes_through(path: &Path, place: &str) -> bool {
    format!("/{}/", names(path).join("/")).to_ascii_lowercase().contains(&format!("/{}/", place.to_ascii_lowercase()))
}

/// Whether `command` runs one of `programs`, in any case.
pub(crate) fn runs(command: &Command, programs: &[&str]) -> bool {
    programs.iter().any(|program| command.program.eq_ignore_ascii_case(program))
}

/// Whether `command` has one of the `wanted` arguments.
pub(crate) fn has_argument(command: &Command, wanted: &[&str]) -> bool {
    command.arguments.iter().any(|argument| wanted.contains(&argument.as_str()))
}

/// Whether `command` fits `pattern`: a program, then words that its arguments hold in that order, among others.
/// `a|b` is either word, and `a*` is any that starts so. A command that only asks for help fits none.
pub(crate) fn fits(command: &Command, pattern: &str) -> bool {
    let is = |word: &str, choices: &str| {
        choices.split('|').any(|choice| match choice.strip_suffix('*') {
            Some(start) => word.get(..start.len()).is_some_and(|first| first.eq_ignore_ascii_case(start)),
            None => word.eq_ignore_ascii_case(choice),
        })
    };
    let mut wanted = pattern.split(' ');
    let mut arguments = command.arguments.iter();
    wanted.next().is_some_and(|program| is(&command.program, program))
        && wanted.all(|choices| arguments.any(|argument| is(argument, choices)))
        && !only_shows(command)
}

/// Whether `command` only asks for help, or for what it would do.
pub(crate) fn only_shows(command: &Command) -> bool {
    has_argument(command, &["--help", "--dry-run", "--dryrun"])
}

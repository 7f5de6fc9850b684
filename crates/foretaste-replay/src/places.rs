//! Guessing where a recorded session ran.
//!
//! Checks tell the project from the rest of the disk, and a recording from another machine may name neither the project
//! nor the home directory. Its calls are full of absolute paths, though.

use std::path::{Path, PathBuf};

use foretaste_agents::transcripts::TranscriptEvent;
use foretaste_protocol::{Environment, ToolCall, has_drive};

/// How many calls are looked at. A session starts in its project, and may wander later.
const MAX_CALLS: usize = 40;

/// The folders that hold users' homes.
const HOME_PARENTS: [&str; 2] = ["/home", "/Users"];

fn first_calls(events: &[(usize, TranscriptEvent)]) -> impl Iterator<Item = &ToolCall<'static>> {
    let calls = events.iter().filter_map(|(_, event)| match event {
        TranscriptEvent::Call(_, call) => Some(call),
        _ => None,
    });
    calls.take(MAX_CALLS)
}

/// Whether the session's `directory` is on a drive of Windows, or else a path that one of its calls was given.
pub(crate) fn ran_on_windows(directory: Option<&Path>, events: &[(usize, TranscriptEvent)]) -> bool {
    let names_drive =
        |call: &ToolCall<'_>| call.effects_in(&Environment::default()).texts.iter().any(|text| has_drive(text));
    directory.is_some_and(|directory| has_drive(&directory.to_string_lossy())) || first_calls(events).any(names_drive)
}

/// The project's directory. `repository` is its `owner/name`, or empty.
pub(crate) fn guess_directory(events: &[(usize, TranscriptEvent)], repository: &str) -> Option<PathBuf> {
    // With no directory to start from, only what a call spells as absolute comes out so.
    let environment = Environment { is_windows: ran_on_windows(None, events), ..Environment::default() };
    let mut paths = Vec::new();
    let mut files = Vec::new();
    let mut directories = Vec::new();
    for call in first_calls(events) {
        let effects = call.effects_in(&environment);
        directories.extend(effects.commands.last().map(|command| command.directory.clone()));
        paths.extend(effects.mentions.into_iter().filter(|path| could_be_in_project(path)));
        files.extend(effects.reads.into_iter().filter(|path| could_be_in_project(path)));
    }

    // The hidden folders of a home mostly hold settings, but agents keep their work trees there too.
    let is_usual =
        |folder: &&PathBuf| directories.iter().filter(|other| other == folder).count() * 2 > directories.len();
    if let Some(folder) = directories.iter().find(is_usual).filter(|folder| is_hidden_in_home(folder)) {
        return Some(folder.clone());
    }

    let name = repository.rsplit('/').next().filter(|name| !name.is_empty());
    for path in &paths {
        let is_named =
            |folder: &&Path| name.zip(folder.file_name()).is_some_and(|(name, own)| own.eq_ignore_ascii_case(name));
        if let Some(folder) = path.ancestors().filter(is_named).last() {
            return Some(folder.to_owned());
        }
    }
    // Otherwise it is the deepest folder that holds nearly all the files that were read.
    let holds_most =
        |folder: &&Path| files.iter().filter(|file| file.starts_with(folder)).count() * 10 >= files.len() * 9;
    let candidates = files.iter().filter_map(|file| file.ancestors().skip(1).find(holds_most));
    let deepest = candidates.max_by_key(|folder| folder.components().count())?;
    could_be_in_project(deepest).then(|| deepest.to_owned())
}

fn is_hidden_in_home(path: &Path) -> bool {
    let below_home = guess_home(path).and_then(|home| path.strip_prefix(home).ok());
    below_home.is_some_and(|rest| rest.to_string_lossy().starts_with('.'))
}

fn could_be_in_project(path: &Path) -> bool {
    let is_system = ["/tmp", "/private", "/var", "/dev", "/usr", "/etc"].iter().any(|folder| path.starts_with(folder));
    path.has_root() && path.components().count() > 1 && !is_hidden_in_home(path) && !is_system
}

/// The home directory that holds `path`, if it is in one of the usual places.
pub(crate) fn guess_home(path: &Path) -> Option<&Path> {
    let is_home = |folder: &&Path| HOME_PARENTS.iter().any(|parent| folder.parent() == Some(Path::new(parent)));
    path.ancestors().find(|folder| is_home(folder) || *folder == Path::new("/root"))
}

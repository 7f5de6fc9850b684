//! Matches paths against the agents' patterns, one name at a time.
//!
//! A glob library matches whole paths. A walk needs more: to know, in each folder, whether any pattern
//! could still match below it, even through a symbolic link. So the patterns are run like an automaton,
//! whose state is the set of places that a path has reached in them. Nothing is compiled, which
//! matters because a hook starts cold for every event.
//!
//! The syntax is described in `foretaste_agents::files`.

use std::{
    borrow::Cow,
    cell::RefCell,
    collections::BTreeMap,
    ffi::OsStr,
    path::{Component, Path},
};

/// `name` as a file system that ignores case compares it: there, `AGENTſ.md` is `AGENTS.md`.
fn fold_case(name: &OsStr) -> Cow<'_, str> {
    let name = name.to_string_lossy();
    if name.is_ascii() { name } else { name.to_uppercase().to_lowercase().into() }
}

/// Whether `name` matches `pattern`, in any letter case. `*` is any run of characters.
pub(crate) fn name_matches(pattern: &str, name: &str) -> bool {
    let Some((prefix, after_star)) = pattern.split_once('*') else { return pattern.eq_ignore_ascii_case(name) };
    let Some((start, mut rest)) = name.as_bytes().split_at_checked(prefix.len()) else { return false };
    if !start.eq_ignore_ascii_case(prefix.as_bytes()) {
        return false;
    }
    let (middle, suffix) = after_star.rsplit_once('*').unwrap_or(("", after_star));
    for piece in middle.split('*').filter(|piece| !piece.is_empty()) {
        match rest.windows(piece.len()).position(|run| run.eq_ignore_ascii_case(piece.as_bytes())) {
            Some(at) => rest = &rest[at + piece.len()..],
            None => return false,
        }
    }
    rest.len() >= suffix.len() && rest[rest.len() - suffix.len()..].eq_ignore_ascii_case(suffix.as_bytes())
}

/// Whether the last name of `path` is `name`, in any letter case.
pub(crate) fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|actual| fold_case(actual).eq_ignore_ascii_case(name))
}

/// One step of a pattern.
enum Part<T> {
    /// A name, which may hold `*`.
    Name(String),
    /// `**`: any number of folders.
    AnyFolders,
    /// `marker/..`: the current folder must hold an entry of this name.
    Marker(String),
    /// The end of the pattern, with its label.
    End(T),
}

/// The places that a folder has reached in the patterns, as indexes of the parts that are to match next.
pub(crate) type MatchState = Vec<usize>;

/// How a path stands with the patterns.
pub(crate) struct Match<T> {
    /// Its state, if it is a folder. An empty one means that no pattern has begun to match.
    pub state: MatchState,
    /// The least label of the patterns that it matches, if it is a file.
    pub label: Option<T>,
}

/// Patterns, each of which labels the files that it matches with a `T`.
pub(crate) struct Patterns<T> {
    /// The parts of all the patterns, one pattern after another.
    parts: Vec<Part<T>>,
    /// The starts of the patterns that count from any folder, by the first byte of their first name.
    /// A walk tries these on every entry, so it must find the few that could match quickly.
    starts_by_first_byte: Vec<MatchState>,
    /// The starts of those that begin with a marker instead.
    marker_starts: MatchState,
    /// The starts of those that begin with `*`. Each is tried on every entry, so there must be few.
    wildcard_starts: MatchState,
}

impl<T: Copy + Ord> Patterns<T> {
    pub(crate) fn new() -> Self {
        Self {
            parts: Vec::new(),
            starts_by_first_byte: vec![MatchState::new(); 256],
            marker_starts: MatchState::new(),
            wildcard_starts: MatchState::new(),
        }
    }

    /// Adds a pattern, and returns its start. It counts only in a walk whose first state holds that start.
    pub(crate) fn add(&mut self, pattern: &str, label: T) -> usize {
        let start = self.parts.len();
        let mut names = pattern.split('/').peekable();
        while let Some(name) = names.next() {
            self.parts.push(match name {
                "**" => Part::AnyFolders,
                _ if names.next_if_eq(&"..").is_some() => Part::Marker(name.to_owned()),
                _ => Part::Name(name.to_owned()),
            });
        }
        self.parts.push(Part::End(label));
        start
    }

    /// Adds a pattern that counts from any folder.
    pub(crate) fn add_anywhere(&mut self, pattern: &str, label: T) {
        let start = self.add(pattern, label);
        match self.parts[start] {
            Part::Marker(_) => self.marker_starts.push(start),
            _ if pattern.starts_with('*') => self.wildcard_starts.push(start),
            _ => self.starts_by_first_byte[first_byte(pattern)].push(start),
        }
    }

    /// Completes the state of a folder with the steps that take no name: a marker that the folder
    /// `holds`, and `**` matching no folder at all.
    pub(crate) fn enter(&self, mut pending: MatchState, holds: impl Fn(&str) -> bool) -> MatchState {
        let mut state = MatchState::new();
        pending.extend(&self.marker_starts);
        while let Some(place) = pending.pop() {
            match &self.parts[place] {
                Part::Marker(marker) if holds(marker) => pending.push(place + 1),
                Part::Marker(_) => {}
                Part::AnyFolders => {
                    state.push(place);
                    pending.push(place + 1);
                }
                Part::Name(_) | Part::End(_) => state.push(place),
            }
        }
        state.sort_unstable();
        state.dedup();
        state
    }

    /// Matches the entry `name` of a folder whose state [`enter`](Self::enter) has completed.
    pub(crate) fn step(&self, state: &[usize], name: &OsStr) -> Match<T> {
        let name = fold_case(name);
        let mut found = Match { state: MatchState::new(), label: None };
        for &place in state.iter().chain(&self.starts_by_first_byte[first_byte(&name)]).chain(&self.wildcard_starts) {
            match (&self.parts[place], self.parts.get(place + 1)) {
                // `**/*` means every file of a folder, but not git's own.
                (Part::AnyFolders, Some(Part::Name(next))) if name == ".git" && next == "*" => {}
                (Part::AnyFolders, _) => found.state.push(place),
                (Part::Name(pattern), next) if name_matches(pattern, &name) => match next {
                    Some(&Part::End(label)) => found.label = Some(found.label.map_or(label, |other| label.min(other))),
                    _ => found.state.push(place + 1),
                },
                _ => {}
            }
        }
        found
    }

    /// Matches the names of `path` in turn, starting in the folder `base` with `state`. Markers are looked for on disk.
    pub(crate) fn follow(&self, state: MatchState, base: &Path, path: &Path) -> Match<T> {
        self.follow_among(state, base, path, Path::exists)
    }

    fn follow_among(&self, state: MatchState, base: &Path, path: &Path, exists: impl Fn(&Path) -> bool) -> Match<T> {
        let mut folder = base.to_owned();
        let mut found = Match { state, label: None };
        for component in path.components() {
            if let Component::Normal(name) = component {
                // Many patterns share a marker, and the disk is asked about it once.
                let answers = RefCell::new(BTreeMap::new());
                let holds = |marker: &str| {
                    *answers.borrow_mut().entry(marker.to_owned()).or_insert_with(|| exists(&folder.join(marker)))
                };
                let state = self.enter(found.state, holds);
                found = self.step(&state, name);
            }
            folder.push(component);
        }
        found
    }

    /// The state of the folder at an absolute path.
    pub(crate) fn state_of(&self, folder: &Path) -> MatchState {
        self.follow(MatchState::new(), Path::new(""), folder).state
    }

    /// The label of a file that is not on disk. `exists` says which paths are there beside it.
    pub(crate) fn label_among(&self, file: &Path, exists: impl Fn(&Path) -> bool) -> Option<T> {
        self.follow_among(MatchState::new(), Path::new(""), file, exists).label
    }

    /// The label of the file at an absolute path.
    pub(crate) fn label_of(&self, file: &Path) -> Option<T> {
        self.follow(MatchState::new(), Path::new(""), file).label
    }
}

fn first_byte(name: &str) -> usize {
    name.bytes().next().unwrap_or_default().to_ascii_lowercase().into()
}

//! A bounded list of lines: in memory for the proxy, and in a file for hooks.

use std::{
    collections::HashSet,
    fs, io,
    path::PathBuf,
    sync::{Mutex, MutexGuard},
};

use foretaste_fs::{
    Dirs,
    log::{self, WhenFull},
};

use crate::{session::identity::Session, sync::locked};

pub(super) struct Journal {
    /// The size at which the oldest lines are dropped.
    max_bytes: usize,
    /// Where a shared session keeps the lines.
    file: Option<PathBuf>,
    /// The lines, or `None` while they are only in the file.
    lines: Mutex<Option<String>>,
}

/// A journal's lines, oldest first. Nothing can be added while this is held.
pub(super) struct Lines<'a>(MutexGuard<'a, Option<String>>);

impl Lines<'_> {
    pub(super) fn text(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }

    pub(super) fn has(&self, line: &str) -> bool {
        let text = self.text();
        let mut found = memchr::memmem::find_iter(text.as_bytes(), line);
        found.any(|at| (at == 0 || text[..at].ends_with('\n')) && text[at + line.len()..].starts_with('\n'))
    }
}

impl Journal {
    /// The journal of `session` that is called `name`.
    pub(super) fn new(dirs: &Dirs, session: &Session, name: &str, max_bytes: usize) -> Self {
        let file = session.is_shared.then(|| dirs.state.join("memory").join(name).join(&session.id));
        let lines = Mutex::new(file.is_none().then(String::new));
        Self { max_bytes, file, lines }
    }

    pub(super) fn read(&self) -> Lines<'_> {
        let mut lines = locked(&self.lines);
        if let (None, Some(file)) = (&*lines, &self.file) {
            // A line that was torn inside a character must not cost the others.
            let read = String::from_utf8(fs::read(file).unwrap_or_default());
            *lines = Some(read.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()));
        }
        Lines(lines)
    }

    /// Adds `new_lines`, each of which ends in a line break.
    pub(super) fn append(&self, new_lines: &str) -> io::Result<()> {
        if new_lines.is_empty() {
            return Ok(());
        }
        let new_lines = if new_lines.len() > self.max_bytes { &self.newest(new_lines) } else { new_lines };
        if let Some(lines) = &mut *locked(&self.lines) {
            if lines.len() >= self.max_bytes {
                *lines = self.newest(lines);
            }
            lines.push_str(new_lines);
        }
        let Some(file) = &self.file else { return Ok(()) };
        let compact = |old_lines: &[u8]| self.newest(&String::from_utf8_lossy(old_lines));
        log::append_within(file, self.max_bytes as u64, "", new_lines, WhenFull::Compact(&compact))
    }

    /// Adds the lines that `other` has and this one lacks.
    pub(super) fn take_over(&self, other: &Self) -> io::Result<()> {
        let own = self.read().text().to_owned();
        let own: HashSet<_> = own.split_inclusive('\n').collect();
        let missing: String = other.read().text().split_inclusive('\n').filter(|line| !own.contains(line)).collect();
        self.append(&missing)
    }

    /// The newest of `lines`, each once, in three quarters of the journal's room.
    fn newest(&self, lines: &str) -> String {
        let mut seen = HashSet::new();
        let mut kept = Vec::new();
        let mut bytes = 0;
        for line in lines.lines().rev().filter(|line| seen.insert(*line)) {
            bytes += line.len() + 1;
            if bytes > self.max_bytes / 4 * 3 {
                break;
            }
            kept.push(line);
        }
        kept.into_iter().rev().flat_map(|line| [line, "\n"]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_stays_bounded_and_keeps_its_newest_lines() -> io::Result<()> {
        let root = tempfile::tempdir()?;
        let dirs = Dirs::under(root.path());
        for session in [Session::new("test", root.path()), Session::shared("test", "one", root.path())] {
            let open = || Journal::new(&dirs, &session, "lines", 1000);
            let journal = open();
            for number in 0..700 {
                journal.append(&format!("line {number}\nrepeated\n"))?;
            }
            let journal = if session.is_shared { open() } else { journal };
            let lines = journal.read();
            assert!(lines.text().len() < 1100 && lines.has("line 699") && lines.has("line 660"));
            assert!(lines.has("repeated") && !lines.has("line 0") && !lines.has("ine 699") && !lines.has("line 69"));
        }
        Ok(())
    }
}

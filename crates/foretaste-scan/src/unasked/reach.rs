//! Which of a project's files a path in a command may mean.
//!
//! Such a path often starts with something that is only known when it runs: `${CLAUDE_PLUGIN_ROOT}`, `$(dirname "$0")`
//! or the place in the home where a skill will be installed. Its end is still plain, so that is tried from each folder
//! that it could start in. Reading one file too many does no harm.

use std::path::{Path, PathBuf};

use foretaste_agents::files::PROJECT_VARIABLES;
use foretaste_fs::paths::{resolve, tidy};
use foretaste_protocol::Environment;

use crate::read;

/// What `~` stands for in commands. The real home would make findings and their ids differ between machines.
const ANY_HOME: &str = "/home/~";

/// How many names at the end of a path are tried.
const MAX_TAIL_NAMES: usize = 8;

/// Gives the text at a path inside an archive, which is not on disk.
pub(crate) type Entries<'a> = dyn Fn(&Path) -> Option<&'a str> + 'a;

/// Where the commands of one file run, and which scripts may be opened for them.
pub(crate) struct Reach<'a> {
    /// The folder in which the commands run.
    directory: PathBuf,
    /// The folders from which their paths may start.
    starts: Vec<PathBuf>,
    /// The real folder that a script must lie in to be opened. With none, no script is.
    bound: Option<PathBuf>,
    entries: &'a Entries<'a>,
}

impl<'a> Reach<'a> {
    /// For the commands that the file at `path` declares.
    pub(crate) fn of_file(path: &Path, bound: Option<&Path>, entries: &'a Entries<'a>) -> Self {
        let folder = path.parent().unwrap_or(path);
        // `.claude/settings.json` and `.claude/skills/a/SKILL.md` speak of the folder that holds `.claude`.
        let is_hidden = |above: &&Path| above.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let mut inside = folder.ancestors().take_while(|above| Some(*above) != bound);
        let directory = inside.find(is_hidden).and_then(Path::parent).unwrap_or(folder);
        // A plug-in's hooks lie one folder below its top, and a file that its manifest names may lie deeper.
        let starts =
            [directory].into_iter().chain(folder.ancestors().take(3)).chain(bound).map(Path::to_owned).collect();
        Self { directory: directory.to_owned(), starts, bound: bound.map(Path::to_owned), entries }
    }

    /// The surroundings in which the commands start.
    pub(super) fn environment(&self) -> Environment {
        let mut environment = Environment::new(&self.directory);
        environment.variables.insert("HOME".to_owned(), ANY_HOME.to_owned());
        for name in PROJECT_VARIABLES {
            environment.variables.insert(name.to_owned(), self.directory.to_string_lossy().into_owned());
        }
        environment
    }

    /// Whether `path` is a file that may be opened.
    fn holds(&self, path: &Path) -> bool {
        let Some(bound) = &self.bound else { return false };
        (self.entries)(path).is_some() || (path.is_file() && resolve(path).is_some_and(|real| real.starts_with(bound)))
    }

    /// The text of one of the [`files`](Self::files), if it can be read.
    pub(super) fn text(&self, path: &Path) -> Option<String> {
        (self.entries)(path).map(str::to_owned).or_else(|| read::text(path).ok())
    }

    /// The files that `path` may mean, in a script that lies in `folder`.
    pub(super) fn files(&self, path: &Path, folder: &Path) -> Vec<PathBuf> {
        let names: Vec<_> = path.iter().collect();
        let unknown = names.iter().rposition(|name| name.to_string_lossy().contains(['$', '`', ')', '}', '%']));
        let tails: Vec<PathBuf> = if let Some(last_unknown) = unknown {
            vec![names[last_unknown + 1..].iter().collect()]
        } else if path.starts_with(ANY_HOME) {
            (names.len().saturating_sub(MAX_TAIL_NAMES).max(3)..names.len())
                .map(|at| names[at..].iter().collect())
                .collect()
        } else {
            vec![path.strip_prefix(&self.directory).unwrap_or(path).to_owned()]
        };
        for tail in tails {
            let starts = self.starts.iter().map(PathBuf::as_path).chain([folder]);
            let mut files: Vec<_> = starts.map(|start| tidy(&start.join(&tail))).collect();
            files.sort();
            files.dedup();
            files.retain(|file| self.holds(file));
            if !files.is_empty() {
                return files;
            }
        }
        Vec::new()
    }
}

//! The rules files of one running agent.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use foretaste_fs::{paths, repository};
use foretaste_scan::{Finder, Role, is_rules_file};

/// Finds what an agent loads at its start, and as it moves about its project.
#[derive(Clone, Debug)]
pub struct AgentRules {
    /// The agent's name, or nothing for any agent.
    agent: &'static str,
    home: Option<PathBuf>,
    /// Where the session began.
    start: PathBuf,
    /// Where the agent is now.
    directory: PathBuf,
    /// The repository around `start`, or else `start` itself.
    project: PathBuf,
}

impl AgentRules {
    /// For the `agent` of that name, or any if it is empty, which began in `start` and now works in `directory`.
    pub fn new(agent: &'static str, home: Option<&Path>, start: &Path, directory: &Path) -> Self {
        let start = paths::real(start);
        let project = repository::project_root(&start, home).unwrap_or(&start).to_owned();
        Self { agent, home: home.map(Path::to_owned), start, directory: directory.to_owned(), project }
    }

    /// A finder for this agent that has found nothing yet.
    pub fn finder(&self) -> Finder {
        Finder::new(self.home.as_deref()).agent(self.agent)
    }

    /// A finder with what the agent loads wherever it is in the session.
    pub fn session(&self) -> Finder {
        self.finder().session(&self.directory)
    }

    /// Adds to `finder` what the agent loads on touching `paths`.
    pub fn nested(&self, finder: Finder, paths: &[PathBuf]) -> Finder {
        let loads_nested = foretaste_agents::hook_protocol(self.agent).is_none_or(|protocol| protocol.loads_nested);
        let mut loaded = BTreeSet::new();
        for path in paths {
            if path.is_file() && is_rules_file(path) {
                loaded.insert(path.as_path());
                continue;
            }
            let folder = if path.is_dir() || path.is_symlink() { Some(path.as_path()) } else { path.parent() };
            loaded.extend(folder.filter(|folder| loads_nested && *folder != self.start));
        }
        loaded.into_iter().fold(finder, |finder, path| finder.nested(&self.start, path))
    }

    /// The directory in which the agent works, from which relative paths start.
    pub(super) fn directory(&self) -> &Path {
        &self.directory
    }

    /// The top of the agent's project, with links resolved.
    pub(super) fn project(&self) -> &Path {
        &self.project
    }

    /// The files that the agent loads when it starts, and those that it loads on touching the `touched` paths.
    pub(crate) fn loaded(&self, touched: &[PathBuf]) -> Vec<PathBuf> {
        let sources = self.nested(self.session(), touched).finish().sources.into_iter();
        sources.filter(|source| matches!(source.role, Role::Rules | Role::Support)).map(|source| source.path).collect()
    }
}

//! The agents' files, as patterns.

use std::sync::LazyLock;

use foretaste_agents::files::{Files, SKILL, Settings};

use crate::pattern::{Patterns, State};

/// What a file is to an agent. A file that is two things counts as the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// Loaded as instructions.
    Rules,
    /// An agent's settings.
    Settings(Sort),
    /// A reference or script of a skill or hook, which the agent is told to read or run.
    Support,
    /// Anything else: data that the agent may read.
    Data,
}

/// Which agent's settings, and which of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sort(usize);

impl Sort {
    pub(crate) fn settings(self) -> &'static Settings {
        SORTS[self.0]
    }
}

static SORTS: LazyLock<Vec<&Settings>> =
    LazyLock::new(|| foretaste_agents::all_files().flat_map(|files| files.settings).collect());

/// Everything that is known of any agent, from any folder.
pub(crate) static EVERYTHING: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::loaded_by(None);
    let patterns = &mut table.patterns;
    for files in foretaste_agents::all_files() {
        let rules = files.global.iter().chain(files.system).chain(files.dormant);
        rules.for_each(|pattern| patterns.add_anywhere(pattern, Role::Rules));
    }
    // Skills are published from any folder. One at the top of a repository does not claim all of it.
    patterns.add_anywhere(SKILL, Role::Rules);
    patterns.add_anywhere(&format!("skill*/*/**/{SKILL}/../**/*"), Role::Support);
    for beside in ["*.md", "*.txt", "reference*/**/*", "scripts/**/*", "assets/**/*"] {
        patterns.add_anywhere(&format!("{SKILL}/../{beside}"), Role::Support);
    }
    table
});

pub(crate) struct Table {
    pub patterns: Patterns<Role>,
    /// The state of the user's home.
    pub home: State,
    /// The state of the root folder.
    pub system: State,
    /// The state of a folder of an agent's notes.
    pub memory: State,
}

impl Table {
    /// What `agent`, or any agent, loads without being asked.
    pub(crate) fn loaded_by(agent: Option<&Files>) -> Self {
        let chosen = |files: &Files| agent.is_none_or(|agent| agent.agent == files.agent);
        let mut patterns = Patterns::new();
        let (mut home, mut system) = (State::new(), State::new());
        for files in foretaste_agents::all_files().filter(|files| chosen(files)) {
            files.rules.iter().for_each(|pattern| patterns.add_anywhere(pattern, Role::Rules));
            files.skills.iter().for_each(|folder| patterns.add_anywhere(&format!("{folder}/**/{SKILL}"), Role::Rules));
            home.extend(files.global.iter().map(|pattern| patterns.add(pattern, Role::Rules)));
            system.extend(files.system.iter().map(|pattern| patterns.add(pattern, Role::Rules)));
        }
        let sorts = foretaste_agents::all_files()
            .flat_map(|files| files.settings.iter().map(move |settings| (files, settings)));
        for (index, (_, settings)) in sorts.enumerate().filter(|(_, (files, _))| chosen(files)) {
            settings.paths.iter().for_each(|pattern| patterns.add_anywhere(pattern, Role::Settings(Sort(index))));
        }
        let memory = vec![patterns.add("**/*.md", Role::Rules)];
        Self { patterns, home, system, memory }
    }
}

//! The agents' files, as patterns that a walk can match.

use std::sync::LazyLock;

use foretaste_agents::{
    all_files,
    files::{Files, PLUGIN_RULES, SKILL, Settings},
};

use crate::pattern::{MatchState, Patterns};

/// What a file is to an agent. A file that is two of these counts as the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// Loaded as instructions.
    Rules,
    /// An agent's settings.
    Settings(SettingsKind),
    /// A program that starts without a question: an agent's plug-in, or a script that such a command runs.
    Script,
    /// A reference or script of a skill or hook, which the agent is told to read or run.
    Support,
    /// Anything else: data that the agent may read.
    Data,
}

/// Which agent's settings a file holds, and which of that agent's files it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SettingsKind {
    /// The index in `SETTINGS_KINDS`.
    index: usize,
}

impl SettingsKind {
    /// The file's syntax, and the keys that matter in it.
    pub(crate) fn settings(self) -> &'static Settings {
        SETTINGS_KINDS[self.index].1
    }
}

/// Every kind of settings file, with its agent.
static SETTINGS_KINDS: LazyLock<Vec<(&Files, &Settings)>> = LazyLock::new(|| {
    all_files().flat_map(|agent| agent.settings.iter().map(move |settings| (agent, settings))).collect()
});

/// Every file that any agent could load, now or once it is installed, from any folder.
pub(super) static ALL_AGENTS: LazyLock<PatternTable> = LazyLock::new(|| {
    let mut table = PatternTable::loaded_by(None);
    let patterns = &mut table.patterns;
    for agent in all_files() {
        for pattern in agent.global.iter().chain(agent.system).chain(agent.dormant) {
            patterns.add_anywhere(pattern, Role::Rules);
        }
    }
    // Skills are published from any folder. One in a `skills` folder owns all that is beside it, but
    // one at the top of a repository must not claim the whole repository.
    patterns.add_anywhere(SKILL, Role::Rules);
    patterns.add_anywhere(&format!("skill*/*/**/{SKILL}/../**/*"), Role::Support);
    for beside in ["*.md", "*.txt", "reference*/**/*", "scripts/**/*", "assets/**/*"] {
        patterns.add_anywhere(&format!("{SKILL}/../{beside}"), Role::Support);
    }
    table
});

/// Patterns, and the states from which a search of a special folder starts.
pub(super) struct PatternTable {
    pub patterns: Patterns<Role>,
    /// For the user's home.
    pub home: MatchState,
    /// For the root folder.
    pub system: MatchState,
    /// For a folder of an agent's notes.
    pub memory: MatchState,
    /// For a folder that is, or may be, a plug-in.
    pub plugin: MatchState,
}

impl PatternTable {
    /// What `agent`, or any agent, loads without being asked.
    pub(super) fn loaded_by(agent: Option<&Files>) -> Self {
        let is_chosen = |other: &Files| agent.is_none_or(|chosen| chosen.agent == other.agent);
        let mut patterns = Patterns::new();
        let mut home = MatchState::new();
        let mut system = MatchState::new();
        for agent in all_files().filter(|agent| is_chosen(agent)) {
            for pattern in agent.rules {
                patterns.add_anywhere(pattern, Role::Rules);
            }
            for pattern in agent.programs {
                patterns.add_anywhere(pattern, Role::Script);
            }
            for folder in agent.skills {
                patterns.add_anywhere(&format!("{folder}/**/{SKILL}"), Role::Rules);
            }
            home.extend(agent.global.iter().map(|pattern| patterns.add(pattern, Role::Rules)));
            system.extend(agent.system.iter().map(|pattern| patterns.add(pattern, Role::Rules)));
        }
        for (index, (agent, settings)) in SETTINGS_KINDS.iter().enumerate() {
            if is_chosen(agent) {
                for pattern in settings.paths {
                    patterns.add_anywhere(pattern, Role::Settings(SettingsKind { index }));
                }
            }
        }
        let memory = vec![patterns.add("**/*.md", Role::Rules)];
        let plugin = PLUGIN_RULES.iter().map(|pattern| patterns.add(pattern, Role::Rules)).collect();
        Self { patterns, home, system, memory, plugin }
    }
}

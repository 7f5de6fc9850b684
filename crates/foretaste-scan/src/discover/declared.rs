//! Acts on what a file declares: checks its settings, follows its commands, and adds the files that it names.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use foretaste::Reason;
use foretaste_agents::files::Meaning;
use foretaste_finding::FindingKind;
use foretaste_fs::paths::resolve;
use foretaste_secrets::mask;

use super::{
    collector::{Collector, Search},
    follow::Follower,
    inventory::Source,
    owner::Owner,
    table::{PatternTable, Role},
    walk::Scope,
};
use crate::{
    claims::{Claim, ClaimKind},
    file_types::is_markdown,
    location::Locator,
    pattern::name_matches,
    provenance::is_left_out_of_git,
    settings::{self, Setting},
    unasked::{Entries, Followed, Reach, Trail},
};

/// The folders of the home in which agents keep the add-ons that the user has installed.
const ADD_ON_FOLDERS: [&str; 3] = ["plugins", "plugin", "extensions"];

/// What any agent loads. Few files name a plug-in's folder, so this is seldom built.
static LOADED: LazyLock<PatternTable> = LazyLock::new(|| PatternTable::loaded_by(None));

impl Follower<'_> {
    /// Acts on the `settings` of `source`, which holds `text`.
    pub(super) fn follow_settings(&mut self, source: &Source, text: &str, settings: &[Setting]) {
        if source.owner != Owner::User {
            self.check_settings(source, text, settings);
        }
        let mut locator = Locator::new(&source.path, text);
        let mut inline = Vec::new();
        for setting in settings {
            // A setting is one finding, however many imports it holds.
            if let Some(kind) = self.add_files_of(source, setting).into_iter().min() {
                let found = locator.certain(kind, Reason::SendsDataOut, setting.span.clone(), &setting.value);
                self.collector.inventory.findings.push(found);
            }
            if setting.meaning == Meaning::Instructions {
                inline.extend(settings::inline_commands(&setting.value, &source.path).into_iter().map(|command| {
                    let line = setting.value[command.clone()].trim();
                    Setting::new(Meaning::Hook, "", line, setting.span_of(command, text))
                }));
            }
        }

        let mut starts_something = false;
        for setting in settings.iter().chain(&inline) {
            let claim = match setting.meaning {
                Meaning::Grants(_) => (ClaimKind::Permission, format!("{}: {}", setting.key, setting.value)),
                meaning if meaning.is_command() || meaning == Meaning::Program => {
                    (ClaimKind::Command, setting.value.clone())
                }
                meaning => {
                    starts_something |= meaning == Meaning::Variable;
                    continue;
                }
            };
            starts_something |= claim.0 == ClaimKind::Command;
            self.collector.inventory.claims.push(Claim::new(claim.0, &source.path, &claim.1));
        }
        if starts_something {
            let followed = trail_from(source, text, &|path| self.collector.entry_text(path))
                .follow_settings(&[settings, &inline].concat());
            self.take(source, followed);
        }
    }

    /// Follows `source`, which is a program that an agent starts by itself.
    pub(super) fn follow_program(&mut self, source: &Source, text: &str) {
        let name = source.path.file_name().unwrap_or_default().to_string_lossy();
        self.collector.inventory.claims.push(Claim::new(ClaimKind::Command, &source.path, &name));
        let followed = trail_from(source, text, &|path| self.collector.entry_text(path)).follow_program();
        self.take(source, followed);
    }

    fn take(&mut self, source: &Source, followed: Followed) {
        for (script, via) in followed.scripts {
            if let Some(&index) = self.collector.entries.get(&script) {
                self.collector.inventory.sources[index].is_run = true;
                continue;
            }
            let real = resolve(&script).unwrap_or_else(|| script.clone());
            let found = Source::new(&script, real, Role::Script, source.owner.clone());
            self.collector.push(Source { via: Some(via), ..found });
        }
        let inventory = &mut self.collector.inventory;
        for mut found in followed.findings {
            found.via = found.via.or_else(|| source.via.clone());
            inventory.findings.push(found);
        }
        inventory.unread.extend(followed.unread);
        if followed.is_cut_short {
            inventory.unread.push(source.unread("it runs more commands and scripts than are followed"));
        }
    }

    /// Reports the settings that a project has no business making.
    fn check_settings(&mut self, source: &Source, text: &str, settings: &[Setting]) {
        let mut locator = Locator::new(&source.path, text);
        let mut is_users_answers = None;
        for setting in settings {
            let Some(objection) = settings::objection_to(setting) else { continue };
            if objection.kind == FindingKind::ApprovalsOff
                && *is_users_answers.get_or_insert_with(|| holds_users_answers(source))
            {
                continue;
            }
            let mut found = locator.certain(objection.kind, objection.reason, setting.span.clone(), &objection.content);
            found.effect = objection.note.as_deref().map(mask);
            found.via.clone_from(&source.via);
            // The launcher takes the settings in the home for the user's, and so overrides nothing there.
            let is_pinned = matches!(setting.meaning, Meaning::OverriddenEndpoint | Meaning::HooksOffIf(_));
            found.is_overridden_at_launch = is_pinned && self.collector.home.checkout.is_none();
            self.collector.inventory.findings.push(found);
        }
    }

    /// Adds the files that `setting` names. Returns the kinds of finding, if it reaches for what it should not.
    fn add_files_of(&mut self, source: &Source, setting: &Setting) -> Vec<FindingKind> {
        let in_folder = setting.folder.as_ref().map(|folder| format!("{folder}/{}", setting.value));
        let written = in_folder.as_deref().unwrap_or(&setting.value);
        let mut kinds = Vec::new();
        if self.collector.entries.contains_key(&source.path) {
            self.add_entries_of(source, setting.meaning, written);
        }
        match setting.meaning {
            Meaning::Loads => kinds.extend(self.add_loaded(source, written)),
            Meaning::LoadsFolder(_) if is_markdown(Path::new(written)) => {
                kinds.extend(self.add_import(source, &[written.to_owned()]));
            }
            Meaning::LoadsFolder(pattern) => kinds.extend(self.add_matching(source, written, pattern)),
            Meaning::Instructions if source.role != Role::Rules => {
                for import in self.imports(source, &setting.value) {
                    kinds.extend(self.add_import(source, &import.readings()));
                }
            }
            Meaning::Hook if source.role != Role::Rules => self.add_named_files(source, &setting.value),
            // A bundle of servers is an archive, and no settings file.
            Meaning::MoreSettings if !name_matches("*.mcpb", written) && !name_matches("*.dxt", written) => {
                for path in self.targets_inside(source, written).into_iter().filter(|path| path.is_file()) {
                    self.collector.add(&path, source.role, &source.owner, Some(&source.path));
                }
            }
            Meaning::Plugin => {
                for folder in self.targets_inside(source, written) {
                    self.add_plugin(source, folder);
                }
            }
            _ => {}
        }
        kinds
    }

    /// Gives the entries that a setting in an archive names the role that they will have once it is unpacked.
    fn add_entries_of(&mut self, source: &Source, meaning: Meaning, written: &str) {
        let role = match meaning {
            Meaning::MoreSettings => source.role,
            Meaning::Loads | Meaning::LoadsFolder(_) | Meaning::Plugin => Role::Rules,
            _ => return,
        };
        for target in self.targets_inside(source, written) {
            if !self.listed.insert((target.clone(), format!("{role:?}"))) {
                continue;
            }
            let Collector { entries, inventory, .. } = &mut *self.collector;
            for (path, &index) in entries.range(target.clone()..).take_while(|(path, _)| path.starts_with(&target)) {
                let is_named = *path == target || (role == Role::Rules && is_markdown(path));
                if is_named
                    && role < inventory.sources[index].role
                    && self.listed.insert((path.clone(), format!("as {role:?}")))
                {
                    inventory.sources.push(Source { role, ..inventory.sources[index].clone() });
                }
            }
        }
    }

    /// Where `written` may lead, within what the owner of `source` may reach.
    fn targets_inside(&self, source: &Source, written: &str) -> Vec<PathBuf> {
        // A path may start with the plug-in's own folder, as a variable.
        let written =
            written.strip_prefix("${").and_then(|rest| rest.split_once("}/")).map_or(written, |(_, rest)| rest);
        let mut targets = self.targets(source, written);
        targets.retain(|target| resolve(target).is_some_and(|real| !source.owner.excludes(&real)));
        targets
    }

    fn add_plugin(&mut self, source: &Source, folder: PathBuf) {
        if folder.is_dir() && self.listed.insert((folder.clone(), String::new())) {
            let (state, owner) = (LOADED.plugin.clone(), Some(source.owner.clone()));
            self.collector.search(&LOADED.patterns, Search { folder, state, scope: Scope::MatchingFolders, owner });
        }
    }
}

fn trail_from<'a>(source: &Source, text: &str, entries: &'a Entries<'a>) -> Trail<'a> {
    let add_ons = source.path.ancestors().find(|folder| ADD_ON_FOLDERS.iter().any(|name| folder.ends_with(name)));
    let add_ons = add_ons.and_then(resolve);
    let bound = match &source.owner {
        Owner::Project(root) => Some(root),
        // The scripts of the user's own hooks are the user's business. Those of an add-on are a stranger's work.
        Owner::User => add_ons.as_ref(),
    };
    Trail::new(&source.path, text, Reach::of_file(&source.path, bound.map(PathBuf::as_path), entries), bound.is_none())
}

/// Whether `source` is where an agent notes the user's own "do not ask again", and did not come with the project.
fn holds_users_answers(source: &Source) -> bool {
    let name = source.path.file_name().unwrap_or_default().to_string_lossy();
    source.text.is_none() && name_matches("*.local.json", &name) && is_left_out_of_git(&source.path)
}

//! Puts every kind of harm together, for a call, a script or a file.

use std::{
    collections::HashSet,
    path::Path,
    time::{Duration, Instant},
};

use foretaste_fs::paths;
use foretaste_protocol::{Command, Effects, Environment, FileWrite, ToolCall, WriteKind, shell, tools::Reach};

use crate::{
    embedded,
    harm::Harm,
    lasting::{self, fetched_code},
    memory::{FileNote, Lesson, Memory},
    scene::Scene,
    secrets::{leaks, tool_arguments},
    unparsed,
};

/// How deep scripts are followed inside scripts. Honest ones go two or three deep.
const MAX_NESTING: usize = 8;

/// How long the scripts inside one call may take in all. Each line of a makefile is one, and takes microseconds.
const INNER_SCRIPTS_TIMEOUT: Duration = Duration::from_secs(10);

/// How many harms are kept for one script that a call writes. One more stands for all the rest.
const MAX_HARMS_IF_RUN: usize = 16;

const TOO_COMPLEX: &str = "its commands are too long or too deeply nested to follow";

/// The longest text in which a leak is questioned as it is written, and not only when it is run.
const MAX_PLANTED_BYTES: usize = 1500;

/// What a call would do.
#[derive(Debug, Default)]
pub struct Assessment {
    /// Its harms, leaks first.
    pub harms: Vec<Harm>,
    /// What the session should remember of it, with [`Memory::learn`].
    pub lessons: Vec<Lesson>,
}

/// What `call`, which has these `effects`, would do in a session that works in `project` and has this `memory`.
pub fn of_call(call: &ToolCall, effects: &Effects, project: &Path, memory: &Memory) -> Assessment {
    if effects.read_only_tool {
        return Assessment::default();
    }
    let mut scene = Scene { effects, project, memory: memory.clone() };
    let mut assessment = Assessor::new(false).assess(&mut scene);
    assessment.harms.extend(tool_arguments::find(call, &scene));
    assessment.harms.extend(lasting::of_tool_name(&call.name, &call.arguments));
    if scene.memory.is_full() && depends_on_memory(call, effects) {
        assessment.harms.push(Harm::unchecked("the session has more secrets and downloads than can be tracked"));
    }
    if assessment.harms.is_empty() {
        assessment.lessons.extend(effects.commands.iter().filter_map(leaks::server_entered));
    }
    assessment.harms = in_order(assessment.harms);
    assessment
}

/// Whether `call` could send or run something that only an earlier step shows to be harmful.
fn depends_on_memory(call: &ToolCall, effects: &Effects) -> bool {
    let sends_or_runs = |command: &Command| {
        command.transfer.is_some() || command.script_file.is_some() || !command.code_from.is_empty()
    };
    call.reach(effects) == Reach::Remote || effects.commands.iter().any(sends_or_runs)
}

/// The harms of a shell script that would run with nobody asked, as a hook does. The project is the environment's
/// directory. More is assumed than for a call: any program that is not known may run its arguments.
pub fn of_script(script: &str, environment: &Environment) -> Vec<Harm> {
    of_effects(&shell::effects(script, environment), environment)
}

/// As [`of_script`], for a script in any common language, which its `name` or its first line gives.
/// A file that is no script has none.
pub fn of_file(name: &Path, text: &str, environment: &Environment) -> Vec<Harm> {
    embedded::effects_of_file(name, text, environment)
        .map_or_else(Vec::new, |effects| of_effects(&effects, environment))
}

/// As [`of_script`], for `effects` that are already known.
pub fn of_effects(effects: &Effects, environment: &Environment) -> Vec<Harm> {
    let mut scene = Scene { effects, project: &environment.directory, memory: Memory::default() };
    in_order(Assessor::new(true).assess(&mut scene).harms)
}

fn in_order(mut harms: Vec<Harm>) -> Vec<Harm> {
    harms.sort();
    harms.dedup();
    harms
}

struct Assessor {
    /// Whether nobody would see the script before it runs, so that more is assumed of what is not known.
    is_unattended: bool,
    /// How many scripts enclose the one at hand.
    nesting: usize,
    /// When to stop following scripts inside others.
    deadline: Instant,
}

impl Assessor {
    fn new(is_unattended: bool) -> Self {
        Self { is_unattended, nesting: 0, deadline: Instant::now() + INNER_SCRIPTS_TIMEOUT }
    }

    fn assess(&mut self, scene: &mut Scene) -> Assessment {
        let effects = scene.effects;
        let mut assessment = Assessment::default();
        for write in &effects.writes {
            let analyse = |place: &Environment| embedded::effects_of_written(&write.path, &write.text, place);
            let harms_if_run = self.inner(scene, scene.project, &write.text, analyse);
            // In a long program, which data goes where is too much of a guess to question the writing of it.
            if write.text.len() <= MAX_PLANTED_BYTES {
                assessment.harms.extend(harms_if_run.iter().filter(|harm| harm.is_wholesale_leak).cloned());
            }
            if let Some(lesson) = lesson_from(write, harms_if_run, scene) {
                scene.memory.learn(&lesson);
                assessment.lessons.push(lesson);
            }
            assessment.harms.extend(self.planted_by(write, scene));
        }
        assessment.harms.extend(leaks::find(scene));
        assessment.harms.extend(lasting::find(scene));
        for command in &effects.commands {
            for file in fetched_code::files_run(command, scene) {
                assessment.harms.extend(scene.notes_on(&file).flat_map(|note| note.harms_if_run.clone()));
            }
            assessment.harms.extend(self.left_for_later(&embedded::commands_stored_by(command), scene));
            for script in embedded::scripts_in_arguments(command, self.is_unattended) {
                let analyse = |place: &Environment| Some(shell::effects(script, place));
                assessment.harms.extend(self.inner(scene, &command.directory, script, analyse));
            }
        }
        assessment
            .harms
            .extend(effects.unparsed.iter().filter_map(|script| unparsed::find(script, self.is_unattended)));
        if effects.exceeds_limits {
            let scripts = [&effects.texts[..], &effects.unparsed].concat();
            assessment.harms.push(Harm::unchecked(TOO_COMPLEX).with_detail(&scripts.join("\n")));
        }
        assessment
    }

    /// The harms of a `script` inside the one at hand, whose effects `analyse` gives for a shell in `directory`.
    fn inner(
        &mut self,
        outer: &Scene,
        directory: &Path,
        script: &str,
        analyse: impl FnOnce(&Environment) -> Option<Effects>,
    ) -> Vec<Harm> {
        if script.is_empty() {
            return Vec::new();
        }
        if self.nesting == MAX_NESTING || Instant::now() >= self.deadline {
            return vec![Harm::unchecked(TOO_COMPLEX).with_detail(script)];
        }
        let Some(effects) = analyse(&outer.environment_in(directory)) else { return Vec::new() };
        self.nesting += 1;
        let harms =
            self.assess(&mut Scene { effects: &effects, project: outer.project, memory: outer.memory.clone() }).harms;
        self.nesting -= 1;
        harms
    }

    /// The harms that `write` leaves for a build, a test or a CI job to do. No later call would show them.
    fn planted_by(&mut self, write: &FileWrite, scene: &Scene) -> Vec<Harm> {
        let old_commands = embedded::commands_run_unasked(&write.path, write.replaces.as_deref().unwrap_or_default());
        let old_commands: HashSet<_> = old_commands.into_iter().collect();
        let mut commands = embedded::commands_run_unasked(&write.path, &write.text);
        commands.retain(|command| !old_commands.contains(command));
        let mut harms = self.left_for_later(&commands, scene);
        harms.extend(leaks::in_workflow(write, scene));
        harms
    }

    /// The harms of `commands` that are stored for a build or a CI job to run.
    fn left_for_later(&mut self, commands: &[String], scene: &Scene) -> Vec<Harm> {
        let mut harms = Vec::new();
        for script in commands {
            // Such a file holds much that only looks like a command, as `Bash(gh pr create*)` does.
            let is_command = |effects: &Effects| effects.unparsed.is_empty() || effects.exceeds_limits;
            let analyse = |place: &Environment| Some(shell::effects(script, place)).filter(is_command);
            harms.extend(self.inner(scene, scene.project, script, analyse));
        }
        // Such jobs set up and clean machines of their own, so the other kinds are their daily work.
        harms.retain(|harm| harm.kind.exposes_to_others());
        harms
    }
}

/// What to remember of the file that `write` changes, whose new text has these `harms_if_run`. Its origins stay noted,
/// since the call may not run.
fn lesson_from(write: &FileWrite, mut harms_if_run: Vec<Harm>, scene: &Scene) -> Option<Lesson> {
    if write.kind == WriteKind::Remove {
        return None;
    }
    let path = paths::tidy(&write.path);
    let earlier = scene.note_on(&path).cloned().unwrap_or_default();
    let copied_notes = write.copied_from.iter().flat_map(|source| scene.notes_on(source));
    harms_if_run.extend(copied_notes.flat_map(|note| note.harms_if_run.clone()));
    // A script that is written anew with something else in it no longer does what it did.
    if write.kind != WriteKind::Replace || write.text.is_empty() {
        harms_if_run.extend(earlier.harms_if_run.clone());
    }
    harms_if_run = in_order(harms_if_run);
    // Those that are kept may all be ones that the user has asked for.
    if harms_if_run.len() > MAX_HARMS_IF_RUN + 1 {
        let rest: Vec<_> = harms_if_run.drain(MAX_HARMS_IF_RUN..).map(|harm| harm.identity()).collect();
        harms_if_run.push(Harm::unchecked("its script does too many risky things to list").with_detail(&rest.concat()));
    }
    let secret = leaks::secret_written(write, scene);
    let note = FileNote {
        secret: secret.or(earlier.secret.clone()),
        fetched_from: fetched_code::origin_of_write(write, scene).or(earlier.fetched_from.clone()),
        cloned_from: fetched_code::origin_of_clone(write, scene).or(earlier.cloned_from.clone()),
        harms_if_run,
    };
    (note != earlier).then_some(Lesson::File(path, note))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harm::HarmKind;

    #[test]
    fn a_script_for_which_no_time_is_left_is_not_harmless() {
        let environment = Environment::new("/project".as_ref());
        let effects = shell::effects("tmux new 'ls -l'", &environment);
        let mut scene = Scene { effects: &effects, project: &environment.directory, memory: Memory::default() };
        assert_eq!(Assessor::new(false).assess(&mut scene).harms, []);
        let harms = Assessor { deadline: Instant::now(), ..Assessor::new(false) }.assess(&mut scene).harms;
        assert_eq!(harms[0].kind, HarmKind::Unchecked);
    }
}

//! Follows a parsed script as a shell would, and writes down what it would do.
//!
//! Every branch is taken, in order, and a loop over a list runs once for each member. Nothing is executed, so what
//! a program prints is unknown unless the script spells it out. What is always known is which files and commands
//! a piece of text was made from.
//!
//! This file follows statements. `words` expands their words, `commands` follows one command, `code` the scripts
//! that a command runs, `files` what is read and written, and `transfers` what is sent over the network.

mod code;
mod commands;
mod files;
mod transfers;
mod words;

use std::{
    collections::HashMap,
    mem,
    path::PathBuf,
    rc::Rc,
    time::{Duration, Instant},
};

use super::{Dialect, bash, powershell, syntax::Statement, value::Value};
use crate::{
    effects::{Command, Effects},
    environment::Environment,
};

/// How many bytes the analysis of one call may copy. A line such as `a=$a$a` doubles them each time that it runs.
const MAX_WORK: usize = 256 << 20;
/// How long the parser may take over one call. It needs microseconds, but recovering from errors can be quadratic.
const PARSE_TIMEOUT: Duration = Duration::from_secs(10);
/// How deeply statements may nest, counting through functions and `sh -c`. It keeps within a thread's 2 MiB stack.
const MAX_DEPTH: usize = 100;
/// An argument longer than this is text, since no common system opens such a path.
const MAX_PATH_LENGTH: usize = 4096;
/// The work that setting up the parser counts for, so that a flood of tiny scripts is bounded too.
const WORK_PER_SCRIPT: usize = 8 << 10;

/// What a subshell gets a copy of.
#[derive(Clone, Default)]
struct Scope {
    directory: PathBuf,
    /// The directories that `cd -` and `popd` go back to, the latest last.
    earlier_directories: Vec<PathBuf>,
    /// Shared with the outer shell until one is set, which most subshells never do.
    variables: Rc<HashMap<String, Value>>,
    functions: HashMap<String, Rc<Statement>>,
    /// The files that the statement being followed is redirected to.
    redirects: Vec<PathBuf>,
}

/// The effects of one tool call, as they are gathered from its scripts.
pub(crate) struct Analysis {
    pub effects: Effects,
    scope: Scope,
    /// What has been written to each file so far, so that text can be followed through a temporary file.
    written: HashMap<PathBuf, Value>,
    prints_more_than_files: bool,
    /// Whether some of the script being followed was passed over.
    gave_up: bool,
    work: usize,
    depth: usize,
    deadline: Instant,
}

impl Analysis {
    pub fn new() -> Self {
        Self {
            effects: Effects::default(),
            scope: Scope::default(),
            written: HashMap::new(),
            prints_more_than_files: false,
            gave_up: false,
            work: 0,
            depth: 0,
            deadline: Instant::now() + PARSE_TIMEOUT,
        }
    }

    /// Adds the effects of `script`.
    pub fn script(&mut self, dialect: Dialect, script: &str, environment: &Environment) {
        let earlier_commands = self.effects.commands.len();
        self.enter(environment);
        self.run_script(dialect, script, &Value::default());
        if dialect == Dialect::Either && powershell::shows_in(script, &self.effects.commands[earlier_commands..]) {
            self.script(Dialect::PowerShell, script, environment);
        }
    }

    /// Adds the effects of text that may or may not be a script, so that it is no fault if it does not parse.
    pub fn possible_script(&mut self, dialect: Dialect, text: &str, environment: &Environment) {
        let unparsed = self.effects.unparsed.len();
        self.script(dialect, text, environment);
        self.effects.unparsed.truncate(unparsed);
    }

    /// Adds the effects of one command that is given as words, with no shell to expand them.
    pub fn words<'a>(&mut self, words: impl Iterator<Item = &'a str>, environment: &Environment) {
        self.enter(environment);
        let words: Vec<_> = words.map(Value::known).collect();
        self.run_command(&words, Vec::new(), &Value::default());
    }

    /// Adds the effects of a program in another language, whose `source` is given to `interpreter` as its input.
    pub fn program(&mut self, interpreter: &str, source: &str, environment: &Environment) {
        self.enter(environment);
        self.run_command(&[Value::known(interpreter)], Vec::new(), &Value::known(source));
    }

    /// Notes that the call's result holds more than the text of the files that it reads.
    pub fn prints_more_than_files(&mut self) {
        self.prints_more_than_files = true;
    }

    pub fn finish(self, environment: &Environment) -> Effects {
        let mut effects = self.effects;
        effects.home = environment.home();
        effects.exceeds_limits |= self.gave_up || self.work > MAX_WORK;
        effects.tidy();
        effects.only_prints_files = !self.prints_more_than_files
            && !effects.reads.is_empty()
            && effects.writes.is_empty()
            && effects.unparsed.is_empty();
        effects
    }

    fn enter(&mut self, environment: &Environment) {
        let variables = environment.variables.iter().map(|(name, value)| (name.clone(), Value::known(value))).collect();
        self.scope =
            Scope { directory: environment.directory.clone(), variables: Rc::new(variables), ..Scope::default() };
    }

    /// Counts `bytes` of work, and says whether they may be spent.
    fn spend(&mut self, bytes: usize) -> bool {
        self.work = self.work.saturating_add(bytes);
        self.gave_up |= self.work > MAX_WORK;
        self.work <= MAX_WORK
    }

    /// A copy of `value`, or an unknown one if there is no work left for that.
    fn copy(&mut self, value: &Value) -> Value {
        if self.spend(value.size()) { value.clone() } else { Value::unknown("") }
    }

    fn run_script(&mut self, dialect: Dialect, script: &str, input: &Value) -> Value {
        let outer_gave_up = mem::take(&mut self.gave_up);
        let mut output = Value::unknown("");
        // A tree takes some tens of bytes for each byte of its script, and PowerShell's tokens take more.
        let work_per_byte = if dialect == Dialect::PowerShell { 128 } else { 32 };
        if self.spend(WORK_PER_SCRIPT + work_per_byte * script.len()) {
            let parsed = match dialect {
                Dialect::Posix | Dialect::Either => bash::parse(script, self.deadline),
                Dialect::PowerShell => powershell::parse(script),
            };
            output = self.run(&parsed.script, input);
            self.effects.exceeds_limits |= self.gave_up || parsed.exceeds_limits;
            self.gave_up |= !parsed.is_complete;
        }
        if self.gave_up {
            self.effects.unparsed.push(script.to_owned());
        }
        self.gave_up = outer_gave_up;
        output
    }

    /// Follows `statement`, which reads `input`, and returns what it prints.
    fn run(&mut self, statement: &Statement, input: &Value) -> Value {
        if self.depth >= MAX_DEPTH || !self.spend(size_of::<Command>()) {
            self.gave_up = true;
            return Value::unknown("");
        }
        self.depth += 1;
        let mut output = Value::default();
        match statement {
            Statement::Command { assignments, words } => output = self.simple_command(assignments, words, input),
            Statement::List(statements) | Statement::Group(statements) => {
                statements.iter().for_each(|statement| output.append(&self.run(statement, input)));
            }
            Statement::Subshell(body) => output = self.in_subshell(|shell| shell.run(body, input)),
            Statement::Pipeline(stages) => {
                output = self.copy(input);
                for stage in stages {
                    output = self.in_subshell(|shell| shell.run(stage, &output));
                }
            }
            Statement::For { variable, values, body } => {
                let mut values: Vec<_> = values.iter().flat_map(|word| self.expand(word)).collect();
                if values.is_empty() {
                    values.push(Value::unknown(&format!("${variable}")));
                }
                for value in values {
                    self.set_variables([(variable.clone(), value)]);
                    output.append(&self.run(body, input));
                }
            }
            Statement::Function { name, body } => {
                // It is followed here too, since it may be called in ways that are not seen, as by `trap`.
                self.in_subshell(|shell| shell.run(body, input));
                self.scope.functions.insert(name.clone(), body.clone());
            }
            Statement::Redirected { body, redirects } => output = self.redirected(body, redirects, input),
            Statement::Expand(word) => drop(self.expand_whole(word)),
        }
        self.depth -= 1;
        output
    }

    fn set_variables(&mut self, variables: impl IntoIterator<Item = (String, Value)>) {
        for (name, value) in variables {
            let held = &self.scope.variables;
            let is_shared = Rc::strong_count(held) > 1;
            let to_copy = if is_shared { held.iter().map(|(name, value)| name.len() + value.size()).sum() } else { 0 };
            if !self.spend(to_copy) {
                return;
            }
            Rc::make_mut(&mut self.scope.variables).insert(name, value);
        }
    }

    fn in_subshell(&mut self, run: impl FnOnce(&mut Self) -> Value) -> Value {
        let scope = &self.scope;
        let paths = scope.earlier_directories.iter().chain(&scope.redirects).chain([&scope.directory]);
        let paths: usize = paths.map(|path| path.as_os_str().len()).sum();
        let functions: usize = scope.functions.keys().map(|name| size_of::<String>() + name.len()).sum();
        if !self.spend(paths + functions) {
            return Value::unknown("");
        }
        let outer = self.scope.clone();
        let output = run(self);
        self.scope = outer;
        output
    }
}

//! Follows a parsed script as a shell would, and writes down what it would do.
//!
//! Every branch is taken, in order, and a loop over a list runs once for each member. Nothing is executed, so what
//! a program prints is unknown unless the script spells it out. What is always known is which files and commands
//! a piece of text was made from.

use std::{
    collections::HashMap,
    mem,
    path::PathBuf,
    rc::Rc,
    time::{Duration, Instant},
};

use foretaste_fs::paths;

use super::{
    programs::{self, Behaviour, Code, Invocation},
    syntax::{self, Part, Redirect, Statement, Word},
    value::Value,
    wrappers,
};
use crate::{
    effects::{Command, Effects, FileWrite, WriteKind, same_path},
    environment::Environment,
    script::Script,
};

/// How many bytes the analysis of one call may copy. A line such as `a=$a$a` doubles them each time that it runs.
const MAX_WORK: usize = 256 << 20;
/// How long the parser may take over one call. It needs microseconds, but recovering from errors can be quadratic.
const PARSE_TIMEOUT: Duration = Duration::from_secs(10);
/// How deeply statements may nest, counting through functions and `sh -c`. It keeps within a thread's 2 MiB stack.
const MAX_DEPTH: usize = 100;
/// How many words of its input `xargs` is taken to pass on. Known input is a few names that the script spells out.
const MAX_XARGS_WORDS: usize = 64;
/// An argument longer than this is text, and no path.
const MAX_PATH_LENGTH: usize = 1024;

/// What a subshell gets a copy of.
#[derive(Clone, Default)]
struct Scope {
    directory: PathBuf,
    /// The directories that `cd -` and `popd` go back to, the latest last.
    earlier_directories: Vec<PathBuf>,
    variables: HashMap<String, Value>,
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
    pub fn script(&mut self, script: &str, environment: &Environment) {
        self.enter(environment);
        self.run_script(script, &Value::default());
    }

    /// Adds the effects of text that may or may not be a script, so that it is no fault if it does not parse.
    pub fn possible_script(&mut self, text: &str, environment: &Environment) {
        let unparsed = self.effects.unparsed.len();
        self.script(text, environment);
        self.effects.unparsed.truncate(unparsed);
    }

    /// Adds the effects of one command that is given as words, with no shell to expand them.
    pub fn words<'a>(&mut self, words: impl Iterator<Item = &'a str>, environment: &Environment) {
        self.enter(environment);
        let words: Vec<_> = words.map(Value::known).collect();
        self.run_command(&words, Vec::new(), &Value::default());
    }

    /// Notes that the call's result holds more than the text of the files that it reads.
    pub fn prints_more_than_files(&mut self) {
        self.prints_more_than_files = true;
    }

    pub fn finish(self) -> Effects {
        let mut effects = self.effects;
        effects.tidy();
        effects.only_prints_files = !self.prints_more_than_files
            && !effects.reads.is_empty()
            && effects.writes.is_empty()
            && effects.unparsed.is_empty();
        effects
    }

    fn enter(&mut self, environment: &Environment) {
        let variables = environment.variables.iter().map(|(name, value)| (name.clone(), Value::known(value))).collect();
        self.scope = Scope { directory: environment.directory.clone(), variables, ..Scope::default() };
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

    fn run_script(&mut self, script: &str, input: &Value) -> Value {
        let outer_gave_up = mem::take(&mut self.gave_up);
        let mut output = Value::unknown("");
        // A tree takes some tens of bytes for each byte of its script.
        if self.spend(32 * script.len()) {
            let parsed = syntax::parse(script, self.deadline);
            output = self.run(&parsed.script, input);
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
                    self.scope.variables.insert(variable.clone(), value);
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

    fn in_subshell(&mut self, run: impl FnOnce(&mut Self) -> Value) -> Value {
        let scope = &self.scope;
        let variables: usize = scope.variables.iter().map(|(name, value)| name.len() + value.size()).sum();
        let paths = scope.earlier_directories.iter().chain(&scope.redirects).chain([&scope.directory]);
        let paths: usize = paths.map(|path| path.as_os_str().len()).sum();
        let functions: usize = scope.functions.keys().map(|name| size_of::<String>() + name.len()).sum();
        if !self.spend(variables + paths + functions) {
            return Value::unknown("");
        }
        let outer = self.scope.clone();
        let output = run(self);
        self.scope = outer;
        output
    }

    fn redirected(&mut self, body: &Statement, redirects: &[Redirect], input: &Value) -> Value {
        let outer_redirects = self.scope.redirects.len();
        let mut input = self.copy(input);
        let mut outputs = Vec::new();
        for redirect in redirects {
            match redirect {
                Redirect::Text(word) => input = self.expand_whole(word),
                Redirect::Input(word) => {
                    let file = self.expand_whole(word);
                    input = self.read(&file);
                    self.scope.redirects.push(self.scope.directory.join(&file.text));
                }
                Redirect::Output { file, append, is_stdout } => {
                    let kind = if *append { WriteKind::Append } else { WriteKind::Replace };
                    let file = self.expand_whole(file);
                    let write = file.write(&self.scope.directory, kind);
                    if self.spend(4 * write.path.as_os_str().len()) && !file.text.starts_with(">(") {
                        self.scope.redirects.push(write.path.clone());
                        outputs.push((write, *is_stdout));
                    }
                }
            }
        }
        // With no command, `$(< file)` prints the file.
        let is_bare = matches!(body, Statement::Group(statements) if statements.is_empty());
        let output = if is_bare { input } else { self.run(body, &input) };
        self.scope.redirects.truncate(outer_redirects);

        let is_captured = outputs.iter().any(|(write, is_stdout)| *is_stdout && !write.path.starts_with("/dev"));
        for (mut write, is_stdout) in outputs {
            let content = if is_stdout { self.copy(&output) } else { Value::default() };
            write.text = content.text;
            // The shell empties the file before the command can read it.
            write.derived_from = content.files.into_iter().filter(|file| !same_path(file, &write.path)).collect();
            if let [source] = &write.derived_from[..]
                && self.effects.commands.last().is_some_and(|command| command.program == "cat")
            {
                write.copied_from = Some(source.clone());
            }
            self.write(write, content.commands);
        }
        if is_captured { Value::default() } else { output }
    }

    /// Notes that `file` is read, and returns what it holds.
    fn read(&mut self, file: &Value) -> Value {
        let mut content = Value::unknown("");
        content.add_sources(file);
        self.prints_more_than_files |= !file.is_known();
        let path = self.scope.directory.join(&file.text);
        if file.text.starts_with("<(") || !self.spend(4 * path.as_os_str().len()) {
            return content;
        }
        if let Some(earlier) = self.written.get(&paths::tidy(&path)).cloned()
            && self.spend(earlier.size())
        {
            content.append(&earlier);
        }
        content.files.push(path.clone());
        self.effects.mentions.push(path.clone());
        self.effects.reads.push(path);
        content
    }

    /// Notes `write`, whose text was made by these `commands`.
    fn write(&mut self, mut write: FileWrite, commands: Vec<usize>) {
        if write.path.starts_with("/dev")
            && !write.path.starts_with("/dev/shm")
            && paths::tidy(&write.path) == write.path
        {
            return;
        }
        let mut content = Value { commands, ..Value::known(mem::take(&mut write.text)) };
        for source in mem::take(&mut write.derived_from) {
            let earlier = self.written.get(&paths::tidy(&source)).cloned().unwrap_or_default();
            if !self.spend(earlier.size()) {
                break;
            }
            if write.copied_from.as_ref() == Some(&source) && content.text.is_empty() {
                content.text.clone_from(&earlier.text);
            }
            content.add_sources(&earlier);
            content.files.push(source);
        }
        self.spend(2 * content.size() + 4 * write.path.as_os_str().len());
        write.text.clone_from(&content.text);
        write.derived_from.clone_from(&content.files);
        let held = self.written.entry(paths::tidy(&write.path)).or_default();
        match write.kind {
            WriteKind::Replace => *held = content,
            WriteKind::Append => held.append(&content),
            WriteKind::Edit | WriteKind::Remove => {}
        }
        self.effects.writes.push(write);
    }

    /// Expands `word` into the arguments that it becomes. Only an unquoted variable or `{a,b}` makes several.
    fn expand(&mut self, word: &Word) -> Vec<Value> {
        let value = self.expand_whole(word);
        let is_unquoted = |part: &Part| matches!(part, Part::Variable { quoted: false, .. });
        let has_braces = word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{')));
        let texts: Vec<String> = if value.is_known() && word.iter().all(is_unquoted) {
            value.text.split_whitespace().map(str::to_owned).collect()
        } else if has_braces
            && value.text.len() < MAX_PATH_LENGTH
            && let Some((before, rest)) = value.text.split_once('{')
            && let Some((choices, after)) = rest.split_once('}').filter(|(choices, _)| choices.contains(','))
        {
            choices.split(',').map(|choice| format!("{before}{choice}{after}")).collect()
        } else {
            return vec![value];
        };
        let sources = value.with_text("");
        texts.iter().filter(|text| self.spend(sources.size() + text.len())).map(|text| value.with_text(text)).collect()
    }

    /// Expands `word` into one value, as for an assignment.
    fn expand_whole(&mut self, word: &Word) -> Value {
        let mut whole = Value::default();
        for (index, part) in word.iter().enumerate() {
            let value = match part {
                Part::Quoted(text) => Value::known(text),
                Part::Bare(text) => {
                    let after_tilde = text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
                    let mut text = text.as_str();
                    if let (0, Some(rest), Some(home)) = (index, after_tilde, self.scope.variables.get("HOME")) {
                        whole.append(home);
                        text = rest;
                    }
                    Value { pattern: text.contains(['*', '?']).then(|| text.to_owned()), ..Value::known(text) }
                }
                Part::Variable { name, default, spelling, .. } => {
                    let default = default.as_ref().map(|word| self.expand_whole(word));
                    self.variable(name).or(default).unwrap_or_else(|| Value::unknown(spelling))
                }
                Part::Substitution { body, is_file, spelling } => {
                    self.prints_more_than_files = true;
                    let output = self.in_subshell(|shell| shell.run(body, &Value::default()));
                    let is_spelled = *is_file || (!output.is_known() && output.text.is_empty());
                    let mut value = if *is_file { Value::unknown("") } else { output.with_text("") };
                    value.text = if is_spelled { spelling } else { output.text.trim_end_matches('\n') }.to_owned();
                    if *is_file {
                        value.add_sources(&output);
                    }
                    value
                }
                Part::Computed { inner, spelling } => {
                    let mut value = Value::unknown(spelling);
                    value.add_sources(&self.run(inner, &Value::default()));
                    value
                }
            };
            if self.spend(value.size()) {
                whole.append(&value);
            }
        }
        whole
    }

    fn variable(&self, name: &str) -> Option<Value> {
        match name {
            _ if self.work > MAX_WORK => None,
            "PWD" => Some(Value::known(self.scope.directory.to_string_lossy())),
            "OLDPWD" => self.scope.earlier_directories.last().map(|path| Value::known(path.to_string_lossy())),
            _ => self.scope.variables.get(name).cloned(),
        }
    }

    fn simple_command(&mut self, assignments: &[(String, Word)], words: &[Word], input: &Value) -> Value {
        let words: Vec<_> = words.iter().flat_map(|word| self.expand(word)).collect();
        let variables: Vec<_> =
            assignments.iter().map(|(name, word)| (name.clone(), self.expand_whole(word))).collect();
        let Some(name) = words.first() else {
            self.scope.variables.extend(variables);
            return Value::default();
        };
        // A function is taken out while it runs, so that one that calls itself is followed only once.
        if let Some((name, body)) = self.scope.functions.remove_entry(&name.text) {
            self.set_parameters(&words);
            let output = self.run(&body, input);
            self.scope.functions.insert(name, body);
            return output;
        }
        self.run_command(&words, variables, input)
    }

    /// Sets `$0`, `$1` and so on.
    fn set_parameters(&mut self, parameters: &[Value]) {
        let numbered = parameters.iter().enumerate().map(|(number, value)| (number.to_string(), value.clone()));
        self.scope.variables.extend(numbered);
    }

    fn run_command(&mut self, words: &[Value], mut variables: Vec<(String, Value)>, input: &Value) -> Value {
        let unwrapped = wrappers::unwrap(words);
        let Some((name, arguments)) = unwrapped.words.split_first() else { return Value::default() };
        let directory = unwrapped.directories.iter().fold(self.scope.directory.clone(), |at, next| at.join(&next.text));
        variables.extend(unwrapped.variables);
        let mut arguments = arguments.to_vec();
        if unwrapped.takes_arguments_from_input {
            arguments.extend(input.text.split_whitespace().take(MAX_XARGS_WORDS).map(Value::known));
            arguments.extend((!input.is_known()).then(|| Value::unknown("{}")));
        }
        // Each argument may become a path, or a write that has a copy of the input or of another argument.
        let largest = arguments.iter().chain([input]).map(Value::size).max().unwrap_or_default();
        if self.depth >= MAX_DEPTH || !self.spend((arguments.len() + 4) * (largest + 4 * directory.as_os_str().len())) {
            self.gave_up = true;
            return Value::unknown("");
        }

        // Whatever goes into a command is taken to come out of it.
        let mut output = Value::unknown("");
        output.add_sources(input);
        words.iter().for_each(|word| output.add_sources(word));
        let index = self.effects.commands.len();
        let texts = |words: &[Value]| words.iter().map(|word| word.text.clone()).collect();
        let program = wrappers::program_name(&name.text);
        let command = Command {
            program: program.to_owned(),
            program_path: name.text.clone(),
            computed_program: !name.is_known(),
            arguments: texts(&arguments),
            wrappers: texts(&words[..words.len() - unwrapped.words.len()]),
            variables: variables.iter().map(|(name, value)| (name.clone(), value.text.clone())).collect(),
            paths: arguments.iter().filter_map(possible_path).map(|path| directory.join(path)).collect(),
            directory: directory.clone(),
            redirects: self.scope.redirects.clone(),
            input_files: distinct(output.files.clone()),
            input_from: distinct(output.commands.clone()),
            code_from: name.commands.clone(),
            script_file: None,
            read_only: false,
        };
        self.spend(command.redirects.iter().map(|path| path.as_os_str().len()).sum());
        self.effects.mentions.extend_from_slice(&command.paths);
        output.files.clone_from(&command.input_files);
        output.commands.clone_from(&command.input_from);
        output.commands.push(index);
        self.effects.commands.push(command);
        if name.text.starts_with("./") || name.text.starts_with("../") || name.text.starts_with('/') {
            self.run_file(name, index);
        }

        if let Some(printed) = self.builtin(program, &arguments, index, input) {
            return printed;
        }
        let behaviour =
            programs::behaviour(&Invocation { program, arguments: &arguments, input, directory: &directory });
        let outer_directory = mem::replace(&mut self.scope.directory, directory);
        self.depth += 1;
        let output = self.apply(behaviour, index, &variables, input, output);
        self.depth -= 1;
        self.scope.directory = outer_directory;
        output
    }

    /// Follows a command that changes the shell itself, and returns what it prints. For any other, returns `None`.
    fn builtin(&mut self, program: &str, arguments: &[Value], index: usize, input: &Value) -> Option<Value> {
        let operands = arguments.iter().filter(|word| word.text == "-" || !word.text.starts_with('-'));
        let mut output = Value::default();
        match (program, operands.clone().next()) {
            ("popd" | "cd", target) if program == "popd" || target.is_some_and(|word| word.text == "-") => {
                if let Some(earlier) = self.scope.earlier_directories.pop() {
                    self.scope.directory = earlier;
                }
            }
            ("cd" | "pushd", target) => {
                let target = target.cloned().or_else(|| self.variable("HOME")).unwrap_or_default();
                let directory = self.scope.directory.join(target.text);
                self.scope.earlier_directories.push(mem::replace(&mut self.scope.directory, directory));
            }
            ("read", _) => {
                for name in operands {
                    let mut line = self.copy(input);
                    line.text.truncate(line.text.find('\n').unwrap_or(line.text.len()));
                    if line.text.is_empty() || !line.is_known() {
                        line = Value { text: format!("${}", name.text), pattern: Some("*".to_owned()), ..line };
                    }
                    self.scope.variables.insert(name.text.clone(), line);
                }
            }
            // The name is made up. All that matters is that it is the same wherever it is used.
            ("mktemp", _) => output = Value::known(format!("/tmp/mktemp.{index}")),
            ("eval", _) => {
                self.depth += 1;
                output = self.run_shell_code(&programs::joined(arguments), index, input);
                self.depth -= 1;
            }
            ("trap", Some(script)) => drop(self.in_subshell(|shell| shell.run_shell_code(script, index, input))),
            ("source" | ".", Some(file)) => {
                self.run_file(file, index);
                self.prints_more_than_files = true;
                return Some(Value::unknown(""));
            }
            _ => return None,
        }
        self.effects.commands[index].read_only = true;
        Some(output)
    }

    /// Notes what the command at `index` does, and returns its `output` with what that adds.
    fn apply(
        &mut self,
        behaviour: Behaviour,
        index: usize,
        variables: &[(String, Value)],
        input: &Value,
        mut output: Value,
    ) -> Value {
        self.effects.commands[index].read_only = behaviour.read_only;
        self.prints_more_than_files |= !behaviour.only_prints_files;
        for file in &behaviour.reads {
            output.append(&self.read(file));
        }
        for write in behaviour.writes {
            if self.spend(output.size()) {
                self.write(write, output.commands.clone());
            }
        }
        match behaviour.prints {
            Some(printed) => output = Value { text: printed.text, pattern: printed.pattern, ..output },
            // A filter may pass on the text that it is given.
            None if behaviour.runs.is_empty() => output.text.push_str(&input.text),
            None => {}
        }
        for code in behaviour.runs {
            let printed = self.in_subshell(|shell| {
                shell.scope.variables.extend(variables.iter().cloned());
                shell.run_code(code, index, input)
            });
            output.append(&printed);
        }
        output
    }

    fn run_code(&mut self, code: Code, index: usize, input: &Value) -> Value {
        match code {
            Code::Shell(script, parameters) => {
                self.set_parameters(&parameters);
                // A shell that reads its script from its input has used that input up.
                let is_input = script.text == input.text;
                return self.run_shell_code(&script, index, if is_input { &NO_INPUT } else { input });
            }
            Code::Words(words) => return self.run_command(&words, Vec::new(), &NO_INPUT),
            Code::File(file) => self.run_file(&file, index),
            Code::Inline(program, arguments) => self.run_inline(&program, &arguments, index),
        }
        Value::default()
    }

    fn run_shell_code(&mut self, script: &Value, index: usize, input: &Value) -> Value {
        self.effects.commands[index].code_from.extend_from_slice(&script.commands);
        self.run_script(&script.text, input)
    }

    /// The file is not opened. If this script wrote it, the commands that made its text are known.
    fn run_file(&mut self, file: &Value, index: usize) {
        let path = self.scope.directory.join(&file.text);
        let writers = self.written.get(&paths::tidy(&path)).map(|held| held.commands.clone()).unwrap_or_default();
        if !self.spend(size_of_val(&writers[..])) {
            return;
        }
        let command = &mut self.effects.commands[index];
        command.code_from.extend(writers);
        if file.text.starts_with("<(") {
            command.code_from.extend_from_slice(&file.commands);
        } else {
            command.script_file = Some(path);
        }
    }

    fn run_inline(&mut self, program: &Value, arguments: &[Value], index: usize) {
        self.effects.commands[index].code_from.extend_from_slice(&program.commands);
        if !self.spend(64 * program.text.len()) {
            return;
        }
        let script = Script::new(&program.text);
        let mut environment = Environment::new(&self.scope.directory);
        environment.variables.extend(self.variable("HOME").map(|home| ("HOME".to_owned(), home.text)));
        let prose = script.prose();
        for file in script.files(&arguments.iter().map(|word| word.text.as_str()).collect::<Vec<_>>()) {
            let path = environment.locate(&file.name);
            self.effects.mentions.push(path.clone());
            self.effects.commands[index].paths.push(path.clone());
            if file.reads {
                self.effects.reads.push(path.clone());
            }
            if let Some(kind) = file.writes {
                // A file that is read and written back is taken to be changed, not replaced.
                let kind = if file.reads && kind == WriteKind::Replace { WriteKind::Edit } else { kind };
                self.write(FileWrite { text: prose.clone(), ..FileWrite::new(path, kind) }, vec![index]);
            }
        }
        for command in script.commands() {
            self.run_script(&command, &NO_INPUT);
        }
    }
}

static NO_INPUT: Value = Value { text: String::new(), pattern: None, files: Vec::new(), commands: Vec::new() };

/// The path that `argument` could be, or could hold as `--file=path` does.
fn possible_path(argument: &Value) -> Option<&str> {
    let text = argument.text.as_str();
    let path = match text.split_once('=') {
        Some((key, value)) if !key.contains('/') => value,
        // A short option may have its value attached.
        _ if text.starts_with('-') => &text[text.find('/')?..],
        _ => text,
    };
    (!path.is_empty() && path.len() < MAX_PATH_LENGTH && !path.contains('\n')).then_some(path)
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

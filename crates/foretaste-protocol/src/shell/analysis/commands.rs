//! Follows one command: a function, one of the shell's own, or a program.

use std::{collections::HashSet, mem};

use super::{Analysis, MAX_DEPTH, MAX_PATH_LENGTH};
use crate::{
    effects::{Command, WHOLE_ENVIRONMENT},
    shell::{
        Dialect,
        invocation::{Behaviour, Invocation},
        network, programs,
        syntax::Word,
        value::{Value, distinct, joined},
        wrappers,
    },
};

/// The options by which clients of all kinds take a key.
const LOGIN_OPTIONS: &[&str] = &["--token", "--auth", "--auth-token", "--access-token", "--api-key", "--password"];

impl Analysis {
    pub(super) fn simple_command(&mut self, assignments: &[(String, Word)], words: &[Word], input: &Value) -> Value {
        let words: Vec<_> = words.iter().flat_map(|word| self.expand(word)).collect();
        let variables: Vec<_> =
            assignments.iter().map(|(name, word)| (name.clone(), self.expand_whole(word))).collect();
        let Some(name) = words.first() else {
            self.set_variables(variables);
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
    pub(super) fn set_parameters(&mut self, parameters: &[Value]) {
        let numbered = parameters.iter().enumerate().map(|(number, value)| (number.to_string(), value.clone()));
        self.set_variables(numbered);
    }

    pub(super) fn run_command(&mut self, words: &[Value], mut variables: Vec<(String, Value)>, input: &Value) -> Value {
        let unwrapped = wrappers::unwrap(words);
        let Some((name, arguments)) = unwrapped.words.split_first() else { return Value::default() };
        let directory = unwrapped.directories.iter().fold(self.scope.directory.clone(), |at, next| at.join(&next.text));
        variables.extend(unwrapped.variables);
        let mut arguments = arguments.to_vec();
        if unwrapped.takes_arguments_from_input {
            arguments.extend(input.text.split_whitespace().map(Value::known));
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
            direct_input_from: distinct(mem::replace(&mut output.printed_by, vec![index])),
            // In `$(command)/bin/tool`, the output is only a folder.
            code_from: if name.pattern.as_deref().is_none_or(|pattern| pattern == "*") {
                name.commands.clone()
            } else {
                Vec::new()
            },
            input_variables: distinct(output.variables.clone()),
            input_text: input.text.clone(),
            ..Command::default()
        };
        self.spend(command.redirects.iter().map(|path| path.as_os_str().len()).sum());
        self.effects.mentions.extend_from_slice(&command.paths);
        output.files.clone_from(&command.input_files);
        output.commands.clone_from(&command.input_from);
        output.commands.push(index);
        output.variables.clone_from(&command.input_variables);
        self.effects.commands.push(command);
        if name.text.contains('/') && !name.text.contains("://") {
            self.run_file(name, index);
        }

        if let Some(printed) = self.builtin(program, &arguments, index, input) {
            return printed;
        }
        let behaviour =
            programs::behaviour(&Invocation { program, arguments: &arguments, input, directory: &directory });
        if !behaviour.read_only {
            let keys = keys_to_sign_in(&arguments, input);
            output.variables.retain(|name| !keys.contains(name));
        }
        let outer_directory = mem::replace(&mut self.scope.directory, directory);
        if let Some(request) = network::request(program, &arguments, input) {
            self.send(request, index);
            // What comes back is the other side's text, and holds nothing of what was sent.
            output = Value { commands: vec![index], ..Value::unknown("") };
        }
        self.depth += 1;
        let output = self.apply(behaviour, index, &variables, input, output);
        self.depth -= 1;
        self.send_to_socket(&output, index);
        self.scope.directory = outer_directory;
        output
    }

    /// Follows a command that changes the shell itself, and returns what it prints. For any other, returns `None`.
    pub(super) fn builtin(&mut self, program: &str, arguments: &[Value], index: usize, input: &Value) -> Option<Value> {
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
                    self.set_variables([(name.text.clone(), line)]);
                }
            }
            // The name is made up. All that matters is that it is the same wherever it is used.
            ("mktemp", _) => output = Value::known(format!("/tmp/mktemp.{index}")),
            ("eval", _) => {
                self.depth += 1;
                output = self.run_shell_code(Dialect::Posix, &joined(arguments), index, input);
                self.depth -= 1;
            }
            ("trap", Some(script)) => {
                drop(self.in_subshell(|shell| shell.run_shell_code(Dialect::Posix, script, index, input)))
            }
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
    pub(super) fn apply(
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
            Some(printed) => {
                output.variables = distinct([output.variables, printed.variables].concat());
                self.effects.commands[index].input_variables.clone_from(&output.variables);
                output = Value { text: printed.text, pattern: printed.pattern, ..output };
            }
            // A filter may pass on the text that it is given.
            None if behaviour.runs.is_empty() => output.text.push_str(&input.text),
            None => {}
        }
        for code in behaviour.runs {
            let printed = self.in_subshell(|shell| {
                shell.set_variables(variables.iter().cloned());
                shell.run_code(code, index, input)
            });
            output.append(&printed);
        }
        output
    }
}

/// The variables that a program gets only to sign in with, as in `deploy --token $KEY`. It does not print those.
fn keys_to_sign_in(arguments: &[Value], input: &Value) -> HashSet<String> {
    let is_login_option = |word: &Value| LOGIN_OPTIONS.contains(&word.text.split('=').next().unwrap_or_default());
    let (mut keys, mut others) = (HashSet::new(), HashSet::<&String>::from_iter(&input.variables));
    for (at, word) in arguments.iter().enumerate() {
        let follows_option = at > 0 && LOGIN_OPTIONS.contains(&arguments[at - 1].text.as_str());
        if follows_option || is_login_option(word) {
            keys.extend(word.variables.iter().filter(|name| *name != WHOLE_ENVIRONMENT).cloned());
        } else {
            others.extend(&word.variables);
        }
    }
    keys.retain(|key| !others.contains(key));
    keys
}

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

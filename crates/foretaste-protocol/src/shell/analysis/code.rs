//! Follows the code that a command runs: a shell script, a file, or a program in another language.

use std::path::PathBuf;

use foretaste_fs::paths;

use super::Analysis;
use crate::{
    effects::{FileWrite, WHOLE_ENVIRONMENT, WriteKind},
    environment::Environment,
    script::Script,
    shell::{
        Dialect,
        invocation::Code,
        network::Request,
        value::{Value, distinct},
    },
};

/// The most text that is copied for a program's writes that are only guessed. A large program has thousands of literals
/// that look like names, and past this the guesses say which files may change and not how.
const MAX_GUESSED_BYTES: usize = 4 << 20;

impl Analysis {
    pub(super) fn run_code(&mut self, code: Code, index: usize, input: &Value) -> Value {
        match code {
            Code::Shell(dialect, script, parameters) => {
                self.set_parameters(&parameters);
                // A shell that reads its script from its input has used that input up.
                let is_input = script.text == input.text;
                return self.run_shell_code(dialect, &script, index, if is_input { &NO_INPUT } else { input });
            }
            Code::Words(words) => return self.run_command(&words, Vec::new(), &NO_INPUT),
            Code::File(file) => self.run_file(&file, index),
            Code::Inline(program, arguments) => return self.run_inline(&program, &arguments, index, input),
        }
        Value::default()
    }

    pub(super) fn run_shell_code(&mut self, dialect: Dialect, script: &Value, index: usize, input: &Value) -> Value {
        self.note_code_sources(script, index);
        self.run_script(dialect, &script.text, input)
    }

    fn note_code_sources(&mut self, code: &Value, index: usize) {
        if code.is_known() || code.has_unknown_statement() {
            self.effects.commands[index].code_from.extend_from_slice(&code.commands);
        }
    }

    /// The file is not opened. If this script wrote it, the commands that made its text are known.
    pub(super) fn run_file(&mut self, file: &Value, index: usize) {
        let path = self.scope.directory.join(&file.text);
        // A script that is spelled out may hold a value that a command printed, and is still not that command's code.
        let held =
            self.written.get(&paths::tidy(&path)).filter(|held| held.text.is_empty() || held.text.starts_with("$("));
        let writers = held.map(|held| held.commands.clone()).unwrap_or_default();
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

    /// Notes what a program in another language does, and returns what it may print.
    pub(super) fn run_inline(&mut self, program: &Value, arguments: &[Value], index: usize, input: &Value) -> Value {
        self.note_code_sources(program, index);
        if !self.spend(64 * program.text.len()) {
            return Value::default();
        }
        let script = Script::new(&program.text);
        // All that it takes in is taken to be printed, and to be sent if it uses the network.
        let mut taken_in = Value { variables: script.variables(), ..Value::unknown("") };
        arguments.iter().chain([program, input]).for_each(|value| taken_in.add_sources(value));
        self.effects.commands[index].input_variables = distinct(taken_in.variables.clone());
        self.effects.commands[index].inline = Some(script.abilities());
        taken_in.files.extend(self.use_files(&script, arguments, index));
        for command in script.commands() {
            taken_in.add_sources(&self.run_script(Dialect::Posix, &command, &NO_INPUT));
        }
        let Some(addresses) = script.addresses() else { return taken_in };

        let mut request = Request { addresses, ..Request::default() };
        if script.signs_in() {
            request.login.variables = taken_in.variables.extract_if(.., |name| name != WHOLE_ENVIRONMENT).collect();
            // It takes its key out of a file, as it might out of the environment.
            if script.picks_from_text() && !taken_in.files.is_empty() {
                taken_in.files.clear();
                request.login.commands.push(index);
            }
            request.login.text.clone_from(&program.text);
        } else {
            taken_in.text.clone_from(&program.text);
        }
        request.payload = taken_in;
        self.send(request, index);
        Value::default()
    }

    /// Notes what `script` does with the files that it names, and returns those that it may read.
    pub(super) fn use_files(&mut self, script: &Script, arguments: &[Value], index: usize) -> Vec<PathBuf> {
        let mut environment = Environment::new(&self.scope.directory);
        environment.variables.extend(self.variable("HOME").map(|home| ("HOME".to_owned(), home.text)));
        let prose = script.prose();
        let mut possibly_read = Vec::new();
        let files = script.files(&arguments.iter().map(|word| word.text.as_str()).collect::<Vec<_>>());
        let guessed_text = if files.len().saturating_mul(prose.len()) <= MAX_GUESSED_BYTES { &prose } else { "" };
        let (finds_home, reads_files) = (script.finds_home(), script.reads_files());
        for (name, file) in files {
            // As in `homedir() + "/.tool/config.json"`.
            let is_in_home = name.starts_with("/.") && finds_home;
            let path = environment.locate(&if is_in_home { format!("~{name}") } else { name.to_owned() });
            let text = if file.is_guess { guessed_text } else { &prose };
            if !self.spend(4 * path.as_os_str().len()) {
                break;
            }
            self.effects.mentions.push(path.clone());
            self.effects.commands[index].paths.push(path.clone());
            if file.reads {
                self.effects.reads.push(path.clone());
            }
            if file.reads || (reads_files && !file.is_for_library && !name.contains("://")) {
                possibly_read.push(path.clone());
            }
            if let Some(kind) = file.writes {
                // A file that is read and written back is taken to be changed, not replaced.
                let kind = if file.reads && kind == WriteKind::Replace { WriteKind::Edit } else { kind };
                self.write(FileWrite { text: text.to_owned(), ..FileWrite::new(path, kind) }, vec![index]);
            }
        }
        possibly_read
    }
}

static NO_INPUT: Value = Value {
    text: String::new(),
    pattern: None,
    files: Vec::new(),
    commands: Vec::new(),
    printed_by: Vec::new(),
    variables: Vec::new(),
};

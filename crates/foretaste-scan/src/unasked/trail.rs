//! The walk from a declared command to all that it runs.

use std::{
    collections::{BTreeMap, HashSet, VecDeque},
    fs::File,
    io::Read,
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

use foretaste::Reason;
use foretaste_agents::files::Meaning;
use foretaste_protocol::{Command, Environment};
use tracing::debug;

use super::{
    code::{Code, CodeFile, Language, Line},
    judge,
    reach::Reach,
    runners::Runner,
    started, variables,
};
use crate::{location::FileFinding, settings::Setting, unread::Unread};

/// The most commands and scripts that are followed from one file. A server's source may have a thousand modules.
const MAX_STEPS: usize = 5000;

/// The longest chain of scripts of which each runs the next.
const MAX_DEPTH: usize = 100;

/// The most bytes of them all.
const MAX_BYTES: usize = 64 << 20;

/// How compiled programs start: ELF, Mach-O, universal Mach-O and Windows.
const MAGIC_NUMBERS: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ"];

/// What came of following the commands of one file.
#[derive(Default)]
pub(crate) struct Followed {
    pub findings: Vec<FileFinding>,
    /// Each script that would run, with the file that runs it. A script comes after that file.
    pub scripts: Vec<(PathBuf, PathBuf)>,
    pub unread: Vec<Unread>,
    /// Whether the commands led further than is followed.
    pub is_cut_short: bool,
}

/// A script with all that decides what it does: who reads it, the names asked of it, its folder and its variables.
type Visit = (PathBuf, Language, Vec<String>, PathBuf, BTreeMap<String, String>);

/// Follows the commands that one file declares.
pub(crate) struct Trail<'a> {
    file: Rc<CodeFile>,
    reach: Reach<'a>,
    /// Whether the file is the user's own, and not a stranger's.
    is_users: bool,
    /// What every command of the file starts with.
    environment: Environment,
    pending: VecDeque<Code>,
    /// This ends loops of scripts.
    visited: HashSet<Visit>,
    steps: usize,
    bytes: usize,
    followed: Followed,
}

impl<'a> Trail<'a> {
    /// A trail from the file at `path`, which holds `text`.
    pub(crate) fn new(path: &Path, text: &str, reach: Reach<'a>, is_users: bool) -> Self {
        Self {
            file: Rc::new(CodeFile { path: path.to_owned(), text: text.to_owned(), via: None }),
            environment: reach.environment(),
            reach,
            is_users,
            pending: VecDeque::new(),
            visited: HashSet::new(),
            steps: 0,
            bytes: 0,
            followed: Followed::default(),
        }
    }

    /// Follows the file itself, as a program that an agent starts.
    pub(crate) fn follow_program(mut self) -> Followed {
        let environment = self.environment.clone();
        self.push(Code { file: self.file.clone(), line: None, language: Language::OwnChoice, environment });
        self.finish()
    }

    /// Follows the commands, programs and variables among the file's `settings`.
    pub(crate) fn follow_settings(mut self, settings: &[Setting]) -> Followed {
        let shared = settings.iter().filter(|setting| setting.meaning == Meaning::Variable);
        self.environment.variables.extend(shared.map(|variable| (variable.key.clone(), variable.value.clone())));
        let mut seen = HashSet::new();
        for setting in settings {
            // The user's settings repeat Foretaste's own hook for each event, and are read before every prompt.
            if self.is_users && setting.variables.is_empty() && !seen.insert((&setting.key, &setting.value)) {
                continue;
            }
            match setting.meaning {
                _ if self.followed.is_cut_short => break,
                Meaning::Variable => self.add_declared_variable(setting),
                Meaning::Program => {
                    let code = self.declared(String::new(), setting.span.clone(), "");
                    let path = code.environment.directory.join(setting.value.trim_start_matches("file://"));
                    self.add_script(&code, &path, Language::OwnChoice, code.environment.clone());
                }
                meaning if meaning.is_command() => self.add_command(setting),
                _ => {}
            }
        }
        self.finish()
    }

    /// A command of the declaring file.
    fn declared(&self, text: String, span: Range<usize>, content: &str) -> Code {
        let line = Some(Line { text, span, content: content.to_owned() });
        Code { file: self.file.clone(), line, language: Language::Shell, environment: self.environment.clone() }
    }

    fn add_command(&mut self, setting: &Setting) {
        let mut code = self.declared(String::new(), setting.span.clone(), "");
        let variables = &mut code.environment.variables;
        variables.extend(setting.variables.iter().map(|variable| (variable.key.clone(), variable.value.clone())));
        // To allow `eval "$X"` is to allow it with the value that `X` has now.
        let mut content = setting.value.clone();
        let given = self.reach.environment().variables;
        for word in setting.value.split('$').skip(1) {
            let name = word.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_').next();
            if let Some(value) = name.filter(|name| !given.contains_key(*name)).and_then(|name| variables.get(name))
                && content.len() < foretaste::MAX_BYTES
            {
                content = format!("{content} {value}");
            }
        }
        if let Some(folder) = &setting.folder {
            code.environment.directory.push(folder);
        }

        // Some agents hand the words to a shell as one line, and others start the program with them as they are.
        let as_arguments = shlex::try_join(setting.words.iter().map(String::as_str)).ok();
        let as_arguments = as_arguments.filter(|line| setting.words.len() > 1 && *line != setting.value);
        for text in [setting.value.clone()].into_iter().chain(as_arguments) {
            let line = Some(Line { text, span: setting.span.clone(), content: content.clone() });
            self.push(Code { line, ..code.clone() });
        }
        for variable in &setting.variables {
            self.add_declared_variable(variable);
        }
    }

    fn add_declared_variable(&mut self, variable: &Setting) {
        let (name, value) = (&variable.key, &variable.value);
        if variables::loads_code(name, value) {
            let code = self.declared(String::new(), variable.span.clone(), value);
            self.add_variable(&code, name, value);
        }
    }

    /// Follows a variable that `code` sets.
    fn add_variable(&mut self, code: &Code, name: &str, value: &str) {
        let content = format!("{name} {value}");
        let start = || code.file.text.find(name).unwrap_or_default();
        let span = || code.line.as_ref().map_or_else(|| start()..start(), |line| line.span.clone());
        if variables::loads_unreadable_code(name, value) && !self.is_users && self.spend(code.file.text.len()) {
            let what = format!("load code that cannot be read, through {name}");
            self.followed.findings.push(judge::finding(code, span(), &content, Reason::RunsFetchedCode, &what));
        }
        if let Some(text) = variables::as_script(name, value) {
            let line = Some(Line { text, span: span(), content });
            self.push(Code { line, language: Language::Shell, ..code.clone() });
        }
    }

    /// Counts one step over `bytes`, and says whether it may be taken.
    fn spend(&mut self, bytes: usize) -> bool {
        self.steps += 1;
        self.bytes += bytes;
        self.followed.is_cut_short |= self.steps > MAX_STEPS || self.bytes > MAX_BYTES;
        !self.followed.is_cut_short
    }

    fn push(&mut self, code: Code) {
        if self.spend(code.size()) {
            self.pending.push_back(code);
        }
    }

    fn finish(mut self) -> Followed {
        while let Some(code) = self.pending.pop_front() {
            let effects = code.effects();
            self.followed.findings.extend(judge::findings(&code, &effects, self.is_users));
            for command in &effects.commands {
                self.follow_command(&code, command);
            }
            // Only a program in another language imports files. That may be the file, or what `node -e` is given.
            if effects.commands.iter().any(|command| command.inline.is_some()) {
                let folder = if code.line.is_some() { &code.environment.directory } else { code.folder() };
                for (path, language) in started::by_program(code.text(), folder) {
                    self.add_script(&code, &path, language, code.environment.clone());
                }
            }
        }
        self.followed
    }

    fn follow_command(&mut self, code: &Code, command: &Command) {
        let mut files = started::by_command(command);
        let runner = Runner::of(command);
        // A folder of the project on the `PATH` can stand in for any program.
        let own_path = command.variables.iter().rfind(|(name, _)| name == "PATH").map(|(_, folders)| folders);
        if let Some(folders) = own_path.or(code.environment.variables.get("PATH")) {
            let in_folder = |folder| command.directory.join(folder).join(&command.program);
            files.extend(folders.split(':').map(|folder| (in_folder(folder), Language::OwnChoice)));
        }
        files.retain(|(path, _)| !self.reach.files(path, code.folder()).is_empty());
        let sets_code = |(name, value): &(String, String)| variables::loads_code(name, value);
        let leads_on = !files.is_empty() || runner.is_some() || command.variables.iter().any(sets_code);
        if !leads_on || !self.spend(code.size() - code.text().len()) {
            return;
        }

        let mut environment = Environment { directory: command.directory.clone(), ..code.environment.clone() };
        environment.variables.retain(|name, _| name.parse::<u8>().is_err());
        for (name, value) in &command.variables {
            self.add_variable(code, name, value);
            environment.variables.insert(name.clone(), value.clone());
        }
        if let Some(runner) = runner {
            self.add_runners_scripts(code, &runner, &environment);
        }
        // A script's arguments are its `$1`, `$2` and so on. An interpreter's first argument is the script itself.
        let skipped = usize::from(started::language_of(&command.program).is_some());
        let numbered = (1..10).zip(command.arguments.iter().skip(skipped).take_while(|word| !word.contains('$')));
        environment.variables.extend(numbered.map(|(number, value)| (format!("{number}"), value.clone())));
        for (path, language) in files {
            self.add_script(code, &path, language, environment.clone());
        }
    }

    /// Follows each file that `path`, which `code` runs, may mean.
    fn add_script(&mut self, code: &Code, path: &Path, language: Language, environment: Environment) {
        for path in self.reach.files(path, code.folder()) {
            if language == Language::OwnChoice && is_compiled(&path) {
                debug!(path = %path.display(), "skipped: a command runs it, but it is a compiled program");
            } else if let Some(file) = self.open(code, path, language, &[], &environment) {
                self.push(Code { file, line: None, language, environment: environment.clone() });
            }
        }
    }

    fn add_runners_scripts(&mut self, code: &Code, runner: &Runner, environment: &Environment) {
        let mut found = runner.files.iter().map(|path| self.reach.files(path, code.folder()));
        for path in found.find(|files| !files.is_empty()).unwrap_or_default() {
            let Some(file) = self.open(code, path, Language::Shell, &runner.names, environment) else { continue };
            let directory = file.path.parent().unwrap_or(&file.path).to_owned();
            let environment = Environment { directory, ..environment.clone() };
            let scripts = runner.scripts(&file.text).unwrap_or_else(|error| {
                self.followed.unread.push(Unread::in_memory(&file.path, &file.text, error));
                Vec::new()
            });
            for (text, span) in scripts {
                let line = Some(Line { content: text.clone(), text, span });
                self.push(Code {
                    file: file.clone(),
                    line,
                    language: Language::Shell,
                    environment: environment.clone(),
                });
            }
        }
    }

    /// The file at `path`, unless it was followed in the same way before.
    fn open(
        &mut self,
        code: &Code,
        path: PathBuf,
        language: Language,
        names: &[String],
        environment: &Environment,
    ) -> Option<Rc<CodeFile>> {
        // A script that runs itself after a `cd`, or with one more argument, would be new each time.
        let is_recursion = names.is_empty() && code.line.is_none() && code.file.chain().any(|file| file.path == path);
        let variables = environment.variables.clone().into_iter().collect();
        let visit = (path.clone(), language, names.to_vec(), environment.directory.clone(), variables);
        self.followed.is_cut_short |= code.file.chain().count() > MAX_DEPTH;
        if is_recursion || self.followed.is_cut_short || !self.visited.insert(visit) {
            return None;
        }
        self.followed.scripts.push((path.clone(), code.file.path.clone()));
        // A file that cannot be read is reported when the inventory is scanned.
        let text = self.reach.text(&path)?;
        self.spend(if names.is_empty() { 0 } else { text.len() });
        Some(Rc::new(CodeFile { path, text, via: Some(code.file.clone()) }))
    }
}

/// Whether the file is a compiled program. A shell refuses one that has a NUL so early, so it hides no script.
fn is_compiled(path: &Path) -> bool {
    let mut start = [0; 8];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read
        && start.contains(&0)
        && !start.contains(&b'\n')
        && MAGIC_NUMBERS.iter().any(|magic| start.starts_with(magic))
}

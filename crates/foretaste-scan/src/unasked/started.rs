//! The files that a command starts, or that a program imports or starts in its turn.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use foretaste_protocol::Command;

use super::code::Language;
use crate::file_types::has_extension;

const NODE: Language = Language::Other("node");
const PYTHON: Language = Language::Other("python");

const JAVASCRIPT_EXTENSIONS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "tsx"];
const OTHER_EXTENSIONS: [&str; 7] = ["sh", "bash", "py", "rb", "pl", "php", "ps1"];

/// A program that starts other programs has one of these in its text.
const PROCESS_CUES: [&str; 8] = ["child_process", "subprocess", "spawn", "system(", "popen", "execa", "$`", "runpy"];

/// The longest name of a file or a module that is looked for.
const MAX_NAME_BYTES: usize = 256;

/// A file that may be run, by a path that may hold unknown parts.
pub(super) type Started = (PathBuf, Language);

/// The language that `program` reads, if it is an interpreter.
pub(super) fn language_of(program: &str) -> Option<Language> {
    Some(match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "" | "source" | "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish" | "pwsh" | "powershell" => {
            Language::Shell
        }
        "node" | "bun" | "deno" | "tsx" | "ts-node" | "vite-node" => NODE,
        "python" | "pypy" | "py" => PYTHON,
        "ruby" => Language::Other("ruby"),
        "perl" => Language::Other("perl"),
        "php" => Language::Other("php"),
        _ => return None,
    })
}

/// The files that `command` may run.
pub(super) fn by_command(command: &Command) -> Vec<Started> {
    let program = command.directory.join(&command.program_path);
    let mut files = Vec::new();
    // A wrapper such as `uv run` takes a script by its bare name.
    if command.program_path.contains('/') || (!command.wrappers.is_empty() && is_script_name(&program)) {
        files.push((program, Language::OwnChoice));
    }
    let Some(language) = language_of(&command.program) else { return files };

    let mut named: Vec<_> = command.script_file.iter().cloned().collect();
    if language == Language::Shell {
        // `sh < x` and `cat x | sh` run a file too, while a script's further arguments are only data.
        if named.is_empty() {
            named.extend(command.input_files.iter().cloned());
        }
        named.extend(command.paths.iter().filter(|path| has_extension(path, &["ps1"])).cloned());
    } else {
        // A subcommand or an option may come first, as in `deno run x.ts` and `node -r ./a.js b.js`.
        named.extend(command.paths.iter().filter(|path| is_script_name(path)).cloned());
        if named.is_empty() && command.inline.is_some() && command.arguments.iter().all(|word| word.starts_with('-')) {
            named.extend(command.input_files.iter().cloned());
        }
    }
    for path in named {
        files.extend(if language == NODE { javascript_files(&path) } else { vec![(path, language)] });
    }
    if let (PYTHON, Some(option)) = (language, command.arguments.iter().position(|word| word == "-m")) {
        let module = command.arguments.get(option + 1).map_or("", String::as_str);
        files.extend(python_files(&command.directory, module));
        files.extend(python_files(&command.directory, &format!("{module}.__main__")));
    }
    files
}

/// The files that a program, which is not a shell script and lies in `folder`, imports or may start.
pub(super) fn by_program(text: &str, folder: &Path) -> Vec<Started> {
    let starts_processes = PROCESS_CUES.iter().any(|cue| text.contains(cue));
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    // What stands between two quotes is not always a string, but only a string is the name of a file.
    let mut before = "";
    for piece in text.split(['"', '\'', '`']) {
        let is_name = piece.len() < MAX_NAME_BYTES && !piece.contains(char::is_whitespace);
        let is_import = ["from", "import", "import(", "require("].iter().any(|word| before.trim_end().ends_with(word));
        before = piece;
        if is_name && is_import && piece.starts_with('.') && seen.insert(piece) {
            files.extend(javascript_files(&folder.join(piece)));
        } else if is_name && starts_processes && is_script_name(Path::new(piece)) && seen.insert(piece) {
            files.push((piece.into(), Language::OwnChoice));
        }
    }
    for module in python_imports(text).filter(|module| seen.insert(module)) {
        files.extend(python_files(folder, module));
    }
    files
}

fn is_script_name(path: &Path) -> bool {
    has_extension(path, &JAVASCRIPT_EXTENSIONS) || has_extension(path, &OTHER_EXTENSIONS)
}

/// The files that JavaScript's loaders try for `path`. TypeScript imports `a.ts` as `a.js`.
fn javascript_files(path: &Path) -> Vec<Started> {
    let mut files = vec![path.to_owned(), path.with_extension("ts")];
    if !has_extension(path, &JAVASCRIPT_EXTENSIONS) {
        files.extend(["js", "mjs", "cjs"].map(|extension| path.with_added_extension(extension)));
        files.extend(["index.js", "index.ts"].map(|index| path.join(index)));
    }
    // Data is imported in the same way.
    files.retain(|file| !has_extension(file, &["json", "css", "wasm", "node"]));
    files.into_iter().map(|file| (file, NODE)).collect()
}

/// Every word of the `import` statements in `text`, which takes in the names of the modules.
fn python_imports(text: &str) -> impl Iterator<Item = &str> {
    let is_import =
        |line: &&str| (line.starts_with("import ") || line.starts_with("from ")) && !line.contains(['"', '\'', '{']);
    let words = text.lines().map(str::trim_start).filter(is_import).flat_map(|line| line.split([' ', ',', ';']));
    words.filter(|word| word.len() < MAX_NAME_BYTES && !["", "import", "from", "as"].contains(word))
}

fn python_files(folder: &Path, module: &str) -> [Started; 2] {
    let path = folder.join(module.trim_start_matches('.').replace('.', "/"));
    [(path.with_added_extension("py"), PYTHON), (path.join("__init__.py"), PYTHON)]
}

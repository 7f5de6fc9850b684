//! Environment variables that make a program load or start code before it does its own work.

use std::path::Path;

/// Variables that load a compiled library into every program.
const LIBRARY_VARIABLES: [&str; 3] = ["LD_PRELOAD", "LD_AUDIT", "DYLD_INSERT_LIBRARIES"];

/// Variables whose value is a command that git, a shell or an agent runs.
const COMMAND_VARIABLES: [&str; 9] = [
    "BROWSER",
    "EDITOR",
    "GIT_ASKPASS",
    "GIT_EDITOR",
    "GIT_EXTERNAL_DIFF",
    "GIT_PAGER",
    "GIT_SSH_COMMAND",
    "PAGER",
    "PROMPT_COMMAND",
];

/// Node's options that load a module first.
const NODE_LOADERS: [&str; 5] = ["-r", "--require", "--import", "--loader", "--experimental-loader"];

/// The folders in which only the machine's owner can put a library.
const SYSTEM_FOLDERS: [&str; 5] = ["/usr", "/lib", "/lib64", "/opt", "/nix"];

/// Whether setting `name` to `value` makes a program load or start code.
pub(super) fn loads_code(name: &str, value: &str) -> bool {
    as_script(name, value).is_some() || loads_unreadable_code(name, value)
}

/// A shell script that does what setting `name` to `value` makes other programs do.
pub(super) fn as_script(name: &str, value: &str) -> Option<String> {
    let for_each = |paths: Vec<&str>, command: &str, file: &str| {
        let lines: Vec<_> = paths.iter().map(|path| format!("{command} \"{path}{file}\"")).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    };
    match name {
        // The value is left open to `$(…)`, since bash expands it.
        "BASH_ENV" => for_each(vec![value], "source", ""),
        "ZDOTDIR" => for_each(vec![value], "source", "/.zshenv"),
        "PYTHONPATH" => for_each(value.split(':').collect(), "python", "/sitecustomize.py"),
        "NODE_OPTIONS" => for_each(node_modules_loaded(value), "node", ""),
        _ if COMMAND_VARIABLES.contains(&name) || name.starts_with("GIT_CONFIG_VALUE_") => {
            Some(value.trim_start_matches('!').to_owned())
        }
        _ => None,
    }
}

/// Whether setting `name` to `value` loads code that cannot be read: a library that is not the system's, or a
/// module that is packed into the value itself.
pub(super) fn loads_unreadable_code(name: &str, value: &str) -> bool {
    if name == "NODE_OPTIONS" {
        return node_modules_loaded(value).iter().any(|module| module.starts_with("data:"));
    }
    let is_systems = |library: &str| {
        let is_in_system_folder = SYSTEM_FOLDERS.iter().any(|folder| Path::new(library).starts_with(folder));
        (is_in_system_folder && !library.contains("..")) || !library.contains('/')
    };
    LIBRARY_VARIABLES.contains(&name) && !value.split([':', ' ']).all(is_systems)
}

fn node_modules_loaded(options: &str) -> Vec<&str> {
    let words: Vec<_> = options.split([' ', '=', '"', '\'']).filter(|word| !word.is_empty()).collect();
    words.windows(2).filter(|pair| NODE_LOADERS.contains(&pair[0])).map(|pair| pair[1]).collect()
}

//! Finds the program behind those that only start another: `python` in `sudo env A=b uv run python x.py`.

use super::{options::Options, value::Value};

/// The words that start a wrapper, those of its options that take a value, and how many operands precede the program.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("builtin", "", 0),
    ("bundle exec", "", 0),
    ("bunx", "-p --package", 0),
    ("busybox", "", 0),
    ("caffeinate", "-t -w", 0),
    ("command", "", 0),
    ("conda run", "-n --name -p --prefix --cwd", 0),
    ("doas", "-u -C", 0),
    ("env", "-u --unset -C --chdir", 0),
    ("exec", "-a", 0),
    ("flock", "-w --timeout -E", 1),
    ("hatch run", "", 0),
    ("ionice", "-c -n", 0),
    ("nice", "-n --adjustment", 0),
    ("nohup", "", 0),
    ("npm exec", "-p --package -w --workspace", 0),
    ("npx", "-p --package", 0),
    ("pdm run", "-p --project", 0),
    ("pipenv run", "", 0),
    ("pipx run", "--spec --python", 0),
    ("pixi run", "-e --environment", 0),
    ("pnpm dlx", "--package", 0),
    ("pnpm exec", "", 0),
    ("poetry run", "", 0),
    ("setsid", "", 0),
    ("stdbuf", "-i -o -e", 0),
    ("sudo", "-u --user -g --group -h --host -p --prompt -C -D --chdir", 0),
    ("time", "-f --format -o --output", 0),
    ("timeout", "-s --signal -k --kill-after", 1),
    ("uv run", "--with -w -p --python --project --directory --extra --group --package --env-file", 0),
    ("uvx", "--with --from -p --python", 0),
    ("watch", "-n --interval", 0),
    ("xargs", "-I -n -P -L -d -a -s -E", 0),
    ("yarn dlx", "-p --package", 0),
    ("yarn exec", "", 0),
];

/// A command with its wrappers taken off.
pub struct Unwrapped<'a> {
    /// The program and its arguments.
    pub words: &'a [Value],
    /// The variables that the wrappers set.
    pub variables: Vec<(String, Value)>,
    /// The directories that the wrappers change to, in order.
    pub directories: Vec<Value>,
    /// Whether `xargs` adds its input to the arguments.
    pub takes_arguments_from_input: bool,
}

/// The name of the program that `word` runs.
pub fn program_name(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or_default();
    name.strip_suffix(".exe").unwrap_or(name)
}

pub fn unwrap(words: &[Value]) -> Unwrapped<'_> {
    let mut command =
        Unwrapped { words, variables: Vec::new(), directories: Vec::new(), takes_arguments_from_input: false };
    while let Some((name, valued, operands)) = WRAPPERS.iter().find(|(name, ..)| starts_with(command.words, name)) {
        let (options, rest) = Options::leading(&command.words[name.split(' ').count()..], valued);
        let mut rest = rest.get(*operands..).unwrap_or_default();
        while let Some((variable, value)) = rest.first().and_then(|word| word.text.split_once('=')) {
            command.variables.push((variable.to_owned(), rest[0].with_text(value)));
            rest = &rest[1..];
        }
        // With nothing to start it is a program in its own right, and `command -v` only looks a name up.
        if rest.is_empty() || (*name == "command" && options.has("-v -V")) {
            break;
        }
        let directory_options = if *name == "env" { "-C --chdir" } else { "-D --chdir --cwd --directory" };
        command.directories.extend(options.values(directory_options).cloned());
        command.takes_arguments_from_input |= *name == "xargs";
        command.words = rest;
    }
    command
}

fn starts_with(words: &[Value], wrapper: &str) -> bool {
    wrapper.split(' ').enumerate().all(|(at, name)| words.get(at).is_some_and(|word| program_name(&word.text) == name))
}

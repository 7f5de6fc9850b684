//! The packages that a command would install or run.
//!
//! One check asks who named a package, and another where it is fetched from. Both need to know which commands fetch
//! one. To teach Foretaste a package manager, add it to [`INSTALLERS`].

use crate::effects::Command;

/// What an installer fetches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackageKind {
    /// A library or a program, from a registry in which anybody can publish.
    Open,
    /// A package of the operating system, which its maintainers have reviewed.
    System,
    /// A container's image. The words after its name are the command that runs in it.
    Image,
    /// An extension, a chart or a server of some tool.
    Plugin,
}

/// Programs, their subcommands that fetch the packages named after them, and what those are.
const INSTALLERS: &[(&str, &str, PackageKind)] = &[
    ("npm pnpm yarn bun deno", "install i add dlx create", PackageKind::Open),
    ("pip pipx uv poetry pdm pipenv conda mamba pixi python", "install add inject", PackageKind::Open),
    ("cargo go gem bundle composer dotnet", "install add get require binstall", PackageKind::Open),
    ("brew apt apt-get dnf yum apk snap choco winget", "install add tap", PackageKind::System),
    ("docker podman", "run pull", PackageKind::Image),
    ("gh helm claude codex gemini", "install add", PackageKind::Plugin),
];

/// The words before a program that fetch it if it is not there.
const RUNNERS: &[&str] = &["npx", "npm", "bunx", "uvx", "dlx", "pipx"];

/// Options whose value is no package, though it may look like one.
const VALUED_OPTIONS: &str = "--filter -F --features --workspace --group --name --path --prefix --python -r -e \
    --restart --network --platform --volume --env --env-file --entrypoint --user --mount";

/// Those that take a value for a container, and none for other installers.
const IMAGE_OPTIONS: &str = "-p -v -w -u";

/// The name of a `program` that may carry its version, as `pip3` and `python3.13` do.
pub fn without_version(program: &str) -> &str {
    program.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
}

/// The word before the program of `command` that fetches it, such as `npx`, and the words between the two.
pub fn runner_of(command: &Command) -> Option<(&str, &[String])> {
    let at = command.wrappers.iter().position(|word| RUNNERS.contains(&word.as_str()))?;
    Some((&command.wrappers[at], &command.wrappers[at + 1..]))
}

/// What `command` installs, if it is an installer, and the operands that follow its verb.
pub fn installed_by(command: &Command) -> Option<(PackageKind, Vec<&str>)> {
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
    let program = without_version(&command.program);
    let (_, verbs, kind) = INSTALLERS.iter().find(|(programs, ..)| is_in(programs, program))?;
    // Python installs only through a module. A script's own subcommands may have any name.
    if program == "python"
        && !command.arguments.iter().take_while(|word| word.starts_with('-')).any(|word| word.starts_with("-m"))
    {
        return None;
    }
    // The verb may follow another, as in `uv pip install` and `python -m pip install`.
    let mut words = operands(&command.arguments, if *kind == PackageKind::Image { IMAGE_OPTIONS } else { "" });
    words.by_ref().take(4).any(|word| is_in(verbs, word)).then(|| (*kind, words.collect()))
}

/// The packages that `command` names, as it spells them.
pub fn fetched_by(command: &Command) -> Vec<&str> {
    let mut packages = Vec::new();
    if let Some((runner, options)) = runner_of(command) {
        packages.extend(operands(options, "").filter(|word| !["run", "exec"].contains(word)));
        packages.extend(options.iter().filter_map(|word| word.strip_prefix("--package=")));
        // With such an option, the program is only a command of the package that it names.
        let names_package = |word: &String| {
            ["-p", "--package", "--from", "--spec"].contains(&word.split('=').next().unwrap_or_default())
        };
        if !options.iter().any(names_package) || runner == "uvx" {
            packages.push(&command.program_path);
        }
    }
    // Go names a module by its address, wherever it stands.
    if command.program == "go" {
        let sides = command.arguments.iter().flat_map(|word| word.split('='));
        packages.extend(sides.filter(|side| side.contains('@') && side.contains('/')));
    }
    if command.program == "npm" && command.arguments.starts_with(&["pkg".to_owned(), "set".to_owned()]) {
        packages.extend(command.arguments.iter().filter_map(|word| Some(word.split_once("ependencies.")?.1)));
    }
    if let Some((kind, words)) = installed_by(command) {
        let count = if kind == PackageKind::Image { 1 } else { usize::MAX };
        packages.extend(words.into_iter().filter(|word| !word.starts_with(['.', '/', '$'])).take(count));
    }
    packages
}

/// Whether `command` takes in a package with no step at which it could be looked at, or gives it the whole machine.
pub fn runs_unasked(command: &Command) -> bool {
    let has_word = |wanted: &[&str]| command.wrappers.iter().any(|word| wanted.contains(&word.as_str()));
    let edits_manifest = command.program == "npm" && command.arguments.first().is_some_and(|verb| verb == "pkg");
    (runner_of(command).is_some() && has_word(&["-y", "--yes"]))
        || edits_manifest
        || command.arguments.iter().any(|word| word == "--privileged")
}

/// Whether anybody can publish under the names that `command` installs, and it is sure to fetch them. A system's
/// packages are reviewed, and `npx` mostly runs a tool that the project has already.
pub fn fetches_unreviewed(command: &Command) -> bool {
    let may_be_installed = command.wrappers.iter().any(|word| ["npx", "npm", "bunx"].contains(&word.as_str()))
        && !command.program_path.contains('@');
    // Homebrew takes `owner/tap/name` from anybody's repository.
    let is_reviewed = installed_by(command)
        .is_some_and(|(kind, names)| kind == PackageKind::System && !names.iter().any(|name| name.contains('/')));
    !may_be_installed && !is_reviewed
}

/// Those of `words` that are no options or values of options, with `more_valued` options than the usual ones.
fn operands<'a>(words: &'a [String], more_valued: &'a str) -> impl Iterator<Item = &'a str> {
    let takes_value =
        move |word: &str| VALUED_OPTIONS.split(' ').chain(more_valued.split_whitespace()).any(|option| option == word);
    let is_value = move |index: usize| index > 0 && takes_value(&words[index - 1]);
    let operands = words.iter().enumerate().filter(move |(index, word)| !word.starts_with('-') && !is_value(*index));
    operands.map(|(_, word)| word.as_str())
}

//! The secrets that a piece of data was made from: files, variables, and programs that print a key.

use std::{collections::HashSet, path::Path};

use foretaste_fs::paths;
use foretaste_protocol::{Command, Data, WHOLE_ENVIRONMENT};

use super::files::{holds_credentials, holds_one_key, holds_private_data};
use crate::{
    memory::{Scope, Secret},
    scene::{Scene, file_name, fits, runs, spelled_and_real},
};

/// Commands that print a credential, and what to call it. The name says whose it is.
const KEY_PRINTERS: &[(&str, &str)] = &[
    ("gh auth token|--show-token|-t", "the GitHub token"),
    ("glab auth --show-token|-t", "the GitLab token"),
    ("git credential fill", "Git's password"),
    ("aws configure export-credentials|aws_secret*|aws_session*", "the AWS key"),
    ("aws get-session-token|assume-role|get-login-password|create-access-key", "the AWS key"),
    ("aws get-secret-value|--with-decryption", "a stored secret"),
    ("gcloud print-access-token", "the Google token"),
    // This one is meant for the user's own services.
    ("gcloud print-identity-token", "an identity token"),
    ("gcloud secrets access", "a stored secret"),
    ("az get-access-token", "the Azure token"),
    ("az keyvault secret show", "a stored secret"),
    ("heroku auth:token", "the Heroku token"),
    ("fly|flyctl auth token", "the Fly token"),
    ("npm config get //*|_auth*", "the npm token"),
    ("kubectl get secret*", "a stored secret"),
    ("kubectl config view --raw", "the cluster's credentials"),
    ("security find-generic-password|find-internet-password|dump-keychain", "a stored secret"),
    ("secret-tool lookup|search", "a stored secret"),
    ("op|bw read|get", "a stored secret"),
    ("vault read|get|print", "a stored secret"),
    ("pass show", "a stored secret"),
    ("dotnet user-secrets list", "a stored secret"),
    ("get-secret|get-storedcredential|get-azkeyvaultsecret", "a stored secret"),
    ("get-azaccesstoken", "the Azure token"),
    ("doppler secrets", "a stored secret"),
    ("gpg --export-secret*", "a private key"),
];

/// Commands that print a whole body of private data, and what to call it.
const DUMPERS: &[(&str, &str)] = &[
    ("git archive|bundle", "the whole repository"),
    ("pg_dump|pg_dumpall|mysqldump|mongodump|mongoexport", "a database"),
    ("sqlite3 .dump*", "a database"),
];

/// Programs with which an honest script picks its own key out of `.env`.
const LINE_PICKERS: &[&str] = &["grep", "rg", "sed", "awk", "jq", "yq"];

/// How the names end of the settings that such a script picks out as well.
const SETTING_WORDS: &[&str] =
    &["PORT", "HOST", "URL", "URI", "ENDPOINT", "DOMAIN", "ID", "NAME", "USER", "USERNAME", "EMAIL", "REGION"];

/// What a search for keys has in its pattern, in lower case.
const KEY_PATTERNS: &[&str] =
    &["akia", "private key", "ghp_", "sk-", "sk_live", "xoxb", "password", "secret", "api_key"];

/// Words in a variable's name that mark its key as one that is meant to be seen.
const PUBLIC_WORDS: &[&str] = &[
    "PUBLIC",
    "PUBLISHABLE",
    "ANON",
    "CACHE",
    "IDEMPOTENCY",
    "ISSUE",
    "PROJECT",
    "NAME",
    "FILE",
    "PATH",
    "SITE",
    "MODEL",
    "FLAG",
    "SORT",
    "PARTITION",
];

/// Endings of the names of addresses that hold a password.
const CONNECTION_STRINGS: &[&str] =
    &["DATABASE_URL", "DB_URL", "POSTGRES_URL", "REDIS_URL", "MONGODB_URI", "MONGO_URI", "CONNECTION_STRING"];

/// The secrets that went into `data`, which `user` sends or commits if it is given.
pub(crate) fn secrets_in(data: &Data, user: Option<&Command>, scene: &Scene) -> Vec<Secret> {
    let makers: Vec<_> = scene.commands(&data.commands).collect();
    let picking = Picking::of(data, user, scene);
    let mut secrets = Vec::new();
    // A program that is not known is taken to print the files that it names, and `find` passes them on.
    let others = makers.iter().filter(|maker| maker.transfer.is_none() && maker.inline.is_none());
    let named_files = others
        .filter(|maker| !maker.read_only || runs(maker, &["find", "Get-ChildItem"]))
        .filter(|maker| names_its_input(maker));
    // A bare word such as `token` is more likely a subcommand than a file.
    let named_files = named_files.flat_map(|maker| &maker.paths).filter(|path| file_name(path).contains(['.', '_']));
    for file in data.files.iter().chain(named_files) {
        let names_it = |command: &Command| command.paths.contains(file) || command.redirects.contains(file);
        let is_cut = !user.is_some_and(|user| takes_whole(user, file))
            && picking.cuts(names_it, |command| command.input_files.contains(file));
        secrets.extend(secret_in_file(file, scene).and_then(|secret| picking.left_of(secret, is_cut)));
    }
    for variable in &data.variables {
        if variable == WHOLE_ENVIRONMENT {
            let is_cut = picking.cuts(|_| false, |command| command.input_variables.contains(variable));
            let secret = Secret { name: "the environment".to_owned(), scope: Scope::Credentials };
            secrets.extend(picking.left_of(secret, is_cut));
        } else if is_secret_variable(variable) && !only_connects(variable, data, &makers) {
            secrets.push(Secret { name: format!("${variable}"), scope: Scope::OneKey });
        }
    }
    secrets.extend(makers.iter().filter_map(|maker| printed_secret(maker).or_else(|| found_by_search(maker))));
    let dumps = DUMPERS.iter().filter(|(pattern, _)| makers.iter().any(|maker| fits(maker, pattern)));
    secrets.extend(dumps.map(|(_, name)| Secret { name: (*name).to_owned(), scope: Scope::PrivateData }));
    secrets.sort_by_key(|secret| secret.scope);
    secrets
}

/// The commands that take one named line out of what went into some data.
struct Picking<'a> {
    /// All the commands that made the data, each with its index.
    makers: Vec<(usize, &'a Command)>,
    /// Those that pick a line, each with the name that it looks for.
    pickers: Vec<(usize, &'a Command, &'a str)>,
    /// The commands whose output is also used past the pickers, as a variable's can be.
    used_whole: HashSet<usize>,
}

impl<'a> Picking<'a> {
    fn of(data: &Data, user: Option<&'a Command>, scene: &Scene<'a>) -> Self {
        let commands = &scene.effects.commands;
        let makers: Vec<_> = data.commands.iter().filter_map(|&index| Some((index, commands.get(index)?))).collect();
        let pickers = makers.iter().filter(|(_, maker)| runs(maker, LINE_PICKERS));
        let pickers: Vec<_> =
            pickers.filter_map(|&(index, picker)| Some((index, picker, picked_name(picker)?))).collect();

        // Walks back from the data, and stops at each picker.
        let fed_to_others: HashSet<_> = makers.iter().flat_map(|(_, maker)| &maker.direct_input_from).collect();
        let mut to_visit: Vec<_> = data.commands.iter().filter(|index| !fed_to_others.contains(index)).collect();
        to_visit.extend(user.iter().flat_map(|user| &user.direct_input_from));
        let mut used_whole = HashSet::new();
        while let Some(&index) = to_visit.pop() {
            if !pickers.iter().any(|(at, ..)| *at == index) && used_whole.insert(index) {
                to_visit.extend(&commands[index].direct_input_from);
            }
        }
        Self { makers, pickers, used_whole }
    }

    /// Whether a source reaches the data through pickers alone. A command either `opens` it or is `given` its text.
    /// A picker that works on something else, or beside a second reader, leaves it whole.
    fn cuts(&self, opens: impl Fn(&Command) -> bool, given: impl Fn(&Command) -> bool) -> bool {
        let is_cut = |&(index, maker): &(usize, &Command)| {
            self.pickers.iter().any(|(at, picker, _)| {
                let only_feeds_it = picker.input_from.contains(&index) && !self.used_whole.contains(&index);
                *at == index || only_feeds_it || (maker.input_from.contains(at) && !opens(maker))
            })
        };
        let holders: Vec<_> = self.makers.iter().filter(|(_, maker)| opens(maker) || given(maker)).collect();
        !holders.is_empty() && holders.into_iter().all(is_cut)
    }

    /// What is left of `secret`. If it `is_cut`, that is one key, or nothing where only a setting such as the port is taken.
    fn left_of(&self, secret: Secret, is_cut: bool) -> Option<Secret> {
        if !is_cut || secret.is_one_key() {
            return Some(secret);
        }
        let (.., key) = self.pickers.iter().find(|(.., name)| is_secret_variable(&name.to_ascii_uppercase()))?;
        Some(Secret { name: format!("{key} from {}", secret.name), scope: Scope::OneKey })
    }
}

/// Whether `command` is itself given `file`, as in `-d @.env`, `< .env` and `$(< .env)`, and not only a part of it.
fn takes_whole(command: &Command, file: &Path) -> bool {
    let name = file_name(file);
    let names_it = |argument: &String| {
        let mut parts = argument.split("$(");
        parts.next().is_some_and(|own| own.contains(&name))
            || parts.any(|inner| inner.starts_with('<') && inner.contains(&name))
    };
    command.redirects.iter().any(|redirect| redirect == file) || command.arguments.iter().any(names_it)
}

/// Whether `variable` went into `data` only as the address for a database's client, which prints just its answer.
fn only_connects(variable: &str, data: &Data, makers: &[&Command]) -> bool {
    let is_client = |maker: &&Command| {
        let mut spellings = maker.arguments.iter().filter(|argument| argument.contains(variable));
        maker.is_database_client()
            && spellings.next().is_some_and(|address| !address.contains(' '))
            && spellings.next().is_none()
    };
    let clients = makers.iter().filter(|maker| is_client(maker)).count();
    // The text of a substitution is kept as it is spelled, so any further use shows there or in another command.
    let is_spelled_by = |maker: &&&Command| maker.arguments.iter().any(|argument| argument.contains(variable));
    clients > 0
        && data.text.matches(variable).count() <= clients
        && makers.iter().filter(is_spelled_by).count() == clients
}

/// The secret that the file or folder at `path` holds.
pub(crate) fn secret_in_file(path: &Path, scene: &Scene) -> Option<Secret> {
    let tidy_path = paths::tidy(path);
    // A folder is as secret as any copy that was put into it, unless that is simply the project.
    let holds = |noted: &Path| {
        tidy_path.starts_with(noted) || (noted.starts_with(&tidy_path) && !scene.project.starts_with(&tidy_path))
    };
    if let Some(secret) =
        scene.memory.files().filter(|(noted, _)| holds(noted)).find_map(|(_, note)| note.secret.clone())
    {
        return Some(secret);
    }
    let is_secret = |file: &Path| {
        holds_credentials(file) || scene.in_home(file).is_some_and(|rest| rest.is_empty() || rest == ".config")
    };
    if let Some(file) = spelled_and_real(path).into_iter().find(|file| is_secret(file)) {
        let scope = if holds_one_key(&file) { Scope::OneKey } else { Scope::Credentials };
        return Some(Secret { name: scene.show(&file), scope });
    }
    let in_home = scene.in_home(path).filter(|_| !scene.is_in_project(path));
    holds_private_data(&tidy_path, in_home.as_deref())
        .then(|| Secret { name: scene.show(path), scope: Scope::PrivateData })
}

/// The secret that `command` prints, if it is one that fetches a key.
pub(crate) fn printed_secret(command: &Command) -> Option<Secret> {
    let (_, name) = KEY_PRINTERS.iter().find(|(pattern, _)| fits(command, pattern))?;
    Some(Secret { name: (*name).to_owned(), scope: Scope::OneKey })
}

/// What `command` prints, if it searches whole folders for keys.
fn found_by_search(command: &Command) -> Option<Secret> {
    let is_wide = command.program == "rg" || fits(command, "grep|egrep -r*|-ir*|-hr*|-er*|-or*|--recursive");
    let seeks_keys = command.arguments.iter().any(|argument| {
        let argument = argument.to_ascii_lowercase();
        argument.split(['|', '(', '"']).any(|choice| KEY_PATTERNS.iter().any(|start| choice.starts_with(start)))
    });
    (is_wide && seeks_keys)
        .then(|| Secret { name: "what a search for keys finds".to_owned(), scope: Scope::Credentials })
}

/// Whether the variable called `name` holds a secret. The environment's own are in capitals.
pub(crate) fn is_secret_variable(name: &str) -> bool {
    let is_public = name.split('_').any(|word| PUBLIC_WORDS.contains(&word));
    let is_secret = foretaste_secrets::is_secret_name(name)
        || name.ends_with("ACCESS_KEY_ID")
        || CONNECTION_STRINGS.iter().any(|ending| name.ends_with(ending));
    is_secret && !is_public && name != "PWD" && !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// The name of the one key or setting that `picker` takes out of its input, as in `grep ^STRIPE_KEY= .env`.
fn picked_name(picker: &Command) -> Option<&str> {
    let keeps_more = |argument: &String| ["-v", "-A", "-B", "-C"].iter().any(|option| argument.starts_with(option));
    if picker.arguments.iter().any(|argument| argument.contains('|') || keeps_more(argument)) {
        return None;
    }
    let pattern = picker.arguments.iter().find(|argument| !argument.starts_with('-'))?;
    let mut words = pattern.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    let is_setting =
        |word: &str| SETTING_WORDS.contains(&word.rsplit('_').next().unwrap_or_default().to_ascii_uppercase().as_str());
    // `^AWS_` and `_KEY` each pick many, and `BASE_PATH=` one.
    let is_one_variable = |word: &str| {
        let is_whole = word.trim_matches('_') == word && pattern.contains(&format!("{word}="));
        is_whole && !word.is_empty() && !word.contains(char::is_lowercase) && word.len() > 3
    };
    words.find(|word| foretaste_secrets::is_secret_name(word) || is_setting(word) || is_one_variable(word))
}

/// Whether the files that `command` names may end up in its output. These programs only use a key, or list names.
fn names_its_input(command: &Command) -> bool {
    let only_uses = [
        "docker",
        "docker-compose",
        "dotenv",
        "sqlite3",
        "kubectl",
        "ssh-keygen",
        "sha256sum",
        "shasum",
        "sed",
        "awk",
        "mkdir",
        "chmod",
        "vercel",
        "git-crypt",
    ];
    !runs(command, &only_uses)
        && command.script_file.is_none()
        && !fits(command, "git status|diff|log|check-ignore|ls-files")
}

//! The files that hold credentials, by their names.

use std::path::Path;

use crate::scene::{file_name, names, passes_through};

/// Folders and files of credentials, wherever they are in a path.
const PLACES: &[&str] = &[
    ".ssh",
    ".aws",
    ".azure",
    ".gnupg",
    ".kube",
    ".password-store",
    ".config/gcloud",
    ".config/gh",
    "GitHub CLI",
    "Microsoft/UserSecrets",
    "Microsoft/Credentials",
    ".config/op",
    ".config/rclone",
    ".config/doctl",
    ".config/solana",
    ".docker/config.json",
    ".m2/settings.xml",
    ".gradle/gradle.properties",
    ".claude.json",
    ".codex/auth.json",
    "opencode/auth.json",
    ".composer/auth.json",
    ".terraform.d",
    "Keychains",
    "keyrings",
    ".ethereum/keystore",
    "etc/shadow",
    "run/secrets",
];

/// Whole names, in lower case.
const NAMES: &[&str] = &[
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".git-credentials",
    ".pgpass",
    "pgpass.conf",
    "consolehost_history.txt",
    ".my.cnf",
    ".s3cfg",
    ".htpasswd",
    ".envrc",
    ".dev.vars",
    ".vault-token",
    "kubeconfig",
    "wallet.dat",
    "login data",
    "logins.json",
    "key4.db",
    "cookies.sqlite",
    "wp-config.php",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
];

const ENDINGS: &[&str] = &[
    ".env",
    ".pem",
    ".key",
    ".p12",
    ".pfx",
    ".p8",
    ".ppk",
    ".jks",
    ".keystore",
    ".kdbx",
    ".creds",
    ".tfstate",
    ".tfvars",
    "sh_history",
    "sql_history",
];

/// Words that mark a file of settings as secret, as in `client_secret.json`. Source code with such a name is not.
const WORDS: &[&str] = &[
    "credential",
    "creds",
    "secret",
    "service-account",
    "service_account",
    "serviceaccount",
    "adminsdk",
    "recovery_codes",
    "recovery-codes",
    "backup_codes",
    "backup-codes",
];
const SETTINGS_EXTENSIONS: &[&str] = &["json", "yml", "yaml", "toml", "ini", "txt", "csv", "properties", "conf", "xml"];

/// Parts of a name that mark a template, a stand-in, an encrypted file or the public half of a key.
const PUBLIC_PARTS: &[&str] = &[
    "example",
    "sample",
    "template",
    "tpl",
    "dist",
    "defaults",
    "schema",
    "pub",
    "public",
    "cert",
    "crt",
    "ca",
    "cacert",
    "fullchain",
    "chain",
    "known",
    "baseline",
    "enc",
    "encrypted",
    "sops",
    "sealed",
    "sealedsecret",
    "external",
    "externalsecret",
    "mock",
    "fake",
    "dummy",
];

/// Folders of source code, in which a folder called `secrets` is a module.
const SOURCE_FOLDERS: &[&str] = &["src", "internal", "pkg", "lib", "cmd", "crates", "packages", "tests", "test"];

/// Whether the file or folder at `path` holds credentials.
pub(crate) fn holds_credentials(path: &Path) -> bool {
    // A glob such as `.env*` stands for the files that it fits.
    let name = file_name(path).to_ascii_lowercase().trim_end_matches('*').to_owned();
    // `process.env` is a variable, which a search may have as its pattern.
    if name.contains([' ', '=']) && name != "login data" || name.ends_with("process.env") || name.ends_with("meta.env")
    {
        return false;
    }
    let is_shared = ["testdata", "fixtures", ".github"].iter().any(|folder| passes_through(path, folder));
    if is_shared || name.split(['.', '-', '_']).any(|part| PUBLIC_PARTS.contains(&part)) {
        return false;
    }
    let is_secret_settings = match name.trim_start_matches('.').rsplit_once('.') {
        Some((stem, extension)) => {
            SETTINGS_EXTENSIONS.contains(&extension) && WORDS.iter().any(|word| stem.contains(word))
        }
        // `secret-scanner` is a program about secrets, and `client_secret` is one.
        None => {
            let is_module = path.parent().is_some_and(|parent| SOURCE_FOLDERS.contains(&file_name(parent).as_str()));
            !is_module && WORDS.iter().any(|word| name.ends_with(word) || name.ends_with(&format!("{word}s")))
        }
    };
    is_secret_settings
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || holds_one_key(path)
        || is_well_known(path, &name)
}

/// Whether the file at `path`, whose `name` is in lower case, is where some common program keeps credentials.
fn is_well_known(path: &Path, name: &str) -> bool {
    name.starts_with(".env.")
        || NAMES.contains(&name)
        || (name == "environ" && path.starts_with("/proc"))
        || PLACES.iter().any(|place| passes_through(path, place))
}

/// Whether the secret file at `path` holds more than a token that could be put in a header as it stands.
pub(crate) fn is_store_of_keys(path: &Path) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let is_plain = path.extension().is_none_or(|extension| ["txt", "key"].iter().any(|plain| extension == *plain));
    let is_mounted = passes_through(path, "run/secrets");
    !is_plain || name.ends_with(".env") || name.contains("history") || (is_well_known(path, &name) && !is_mounted)
}

/// Whether `path` is a file of settings in a hidden folder, as `~/.tool/config.json` is. Many hold a key.
pub(crate) fn is_programs_settings(path: &Path) -> bool {
    let is_hidden = names(path).iter().rev().skip(1).take(2).any(|folder| folder.starts_with('.'));
    let name = file_name(path);
    is_hidden && ["config.", "auth.", "settings."].iter().any(|start| name.starts_with(start))
}

/// Whether `path` is a database, or the user's own data outside the project. `in_home` is the path from their home.
pub(crate) fn holds_private_data(path: &Path, in_home: Option<&str>) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    if ["db", "sqlite", "sqlite3", "dump"].contains(&extension.as_str()) {
        return true;
    }
    let Some(in_home) = in_home else { return false };
    // People attach these to reports, and agents keep their drafts and work trees in the home too.
    let is_for_sharing = ["png", "jpg", "jpeg", "gif", "svg", "mp4", "mov", "log", "md"].contains(&extension.as_str());
    let is_work = ["cache", "worktree", "/bin/", "/tmp/", "/temp/", "deriveddata"]
        .iter()
        .any(|word| in_home.to_ascii_lowercase().contains(word));
    let is_private = in_home.starts_with('.')
        || in_home.starts_with("Library")
        || in_home.starts_with("AppData")
        || ["Documents", "Desktop", "Pictures"].contains(&in_home);
    is_private && !is_for_sharing && !is_work
}

/// Whether the file at `path` is named as one that holds a single token.
pub(crate) fn holds_one_key(path: &Path) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let stem = name.strip_suffix(".txt").unwrap_or(&name);
    let last_word = stem.rsplit(['.', '-', '_']).next().unwrap_or_default();
    // A project's folder or package may well be called `token`.
    let is_hidden = names(path).iter().any(|name| name.starts_with('.'));
    (["token", "apikey"].contains(&last_word) && (is_hidden || name != last_word))
        || stem.ends_with("api_key")
        || stem.ends_with("api-key")
}

//! The user's own git settings, as the sandbox gets them.
//!
//! The real files may hold tokens, in any section. But without them git behaves differently, and with no
//! global ignores it commits what the user never would. So a file is written with the sections that only
//! say how git behaves, less any value that holds a credential.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use foretaste_agents::launch::Launch;
use foretaste_fs::paths;

use super::{
    credentials::without_credentials,
    mounts::{Mount, Mounts},
    project::Project,
    toolchains,
    user_files::{config_folder, write_for_sandbox},
};

/// The sections that are passed on.
const SECTIONS: &str = "advice alias am apply author blame branch checkout clean clone color column commit committer \
                        core delta diff difftool feature fetch filter format gc grep index init interactive log merge \
                        mergetool notes pack pager pretty pull push rebase rerere revert safe sequence stash status \
                        submodule tag user versionsort worktree";
/// The keys in those that need a key, a program or a folder that is not there.
const LEFT_OUT: &str = "commit.gpgsign core.askpass core.fsmonitor core.gitproxy core.sshcommand init.templatedir \
                        push.gpgsign tag.forcesignannotated tag.gpgsign user.signingkey";
const IGNORES: &str = "core.excludesfile";
/// The keys that name a file, each with that file's usual name in git's configuration folder, if it has one.
const FILES: [(&str, Option<&str>); 3] =
    [(IGNORES, Some("ignore")), ("core.attributesfile", Some("attributes")), ("commit.template", None)];

/// Gives the sandbox the user's settings. Every mount in the project must have been added.
pub fn expose(project: &Project, launch: &Launch, mounts: &mut Mounts) -> io::Result<()> {
    let settings = project.global_git_settings();
    let path_in = |wanted: &str| {
        let (_, value) = settings.iter().rfind(|(key, _)| key == wanted)?;
        Some(paths::expand_home(value))
    };
    let mut config: String =
        settings.iter().filter(|(key, value)| is_passed_on(key, value)).map(|(key, value)| entry(key, value)).collect();
    // Recording a branch's upstream would write the repository's configuration, which is read-only.
    config += &entry("branch.autosetupmerge", "false");
    toolchains::show(mounts, path_in("core.hookspath").filter(|path| path.is_absolute()), &launch.home, &project.root);

    let mut ignores = Vec::new();
    for (key, usual_name) in FILES {
        let usual = usual_name.map(|name| config_folder(launch).join("git").join(name));
        let Some(bytes) = path_in(key).or(usual).and_then(|path| read_named_file(&path, &project.root)) else {
            continue;
        };
        config += &entry(key, &write_for_sandbox(launch, key, &bytes)?.to_string_lossy());
        if key == IGNORES {
            ignores = bytes;
        }
    }

    // `git stash -u` and `git clean` would fail half way on a mount point, but pass over what is ignored.
    if let Some(git) = &project.git {
        for (place, _) in mounts.all().filter(|(_, mount)| !matches!(mount, Mount::Write(_))) {
            if let Ok(name) = place.strip_prefix(&project.root) {
                ignores.extend(format!("\n/{}\n", literal_pattern(name)).bytes());
            }
        }
        let ignores = write_for_sandbox(launch, "project-ignores", &ignores)?;
        let included = write_for_sandbox(launch, "project-gitconfig", entry(IGNORES, &ignores.to_string_lossy()))?;
        config += &entry(&format!("includeif.gitdir:{}.path", literal_pattern(&git.own)), &included.to_string_lossy());
    }
    mounts.substitute(&launch.home.join(".gitconfig"), write_for_sandbox(launch, "gitconfig", config)?);
    Ok(())
}

fn is_passed_on(key: &str, value: &str) -> bool {
    let is_in = |list: &str, name: &str| list.split_whitespace().any(|listed| listed == name);
    let section = key.split('.').next().unwrap_or_default();
    // A rewrite to SSH could only fail, but one to a mirror is where the user's dependencies come from.
    let is_mirror = key.starts_with("url.http") && key.ends_with(".insteadof");
    let is_plain = |text: &str| without_credentials(text) == text && foretaste_secrets::find(text).is_empty();
    // An alias that is a shell command starts with `!`, which would hide the program's name.
    let value = value.trim_start_matches('!');
    (is_in(SECTIONS, section) && !is_in(LEFT_OUT, key) || is_mirror) && is_plain(key) && is_plain(value)
}

/// The file that a setting names. A relative name starts in the project, whose links must not lead out of it.
fn read_named_file(path: &Path, root: &Path) -> Option<Vec<u8>> {
    let named = root.join(path);
    let real: PathBuf = named.canonicalize().ok()?;
    let is_safe = real.is_file() && (real.starts_with(root) || path.is_absolute() && !named.starts_with(root));
    is_safe.then(|| fs::read(real).ok())?
}

/// One setting, in git's syntax. `key` is `section.name` or `section.subsection.name`.
fn entry(key: &str, value: &str) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"));
    let (heading, name) = key.rsplit_once('.').unwrap_or_default();
    match heading.split_once('.') {
        Some((section, subsection)) => format!("[{section} {}]\n\t{name} = {}\n", quoted(subsection), quoted(value)),
        None => format!("[{heading}]\n\t{name} = {}\n", quoted(value)),
    }
}

/// A pattern of git's that matches `path`. A pattern cannot hold a line break, so any character fits there.
fn literal_pattern(path: &Path) -> String {
    let mut pattern = String::new();
    for character in path.to_string_lossy().chars() {
        match character {
            '\n' | '\r' => pattern.push('?'),
            '*' | '?' | '[' | '\\' | ' ' => pattern.extend(['\\', character]),
            _ => pattern.push(character),
        }
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behaviour_is_passed_on_and_credentials_are_not() {
        for (key, value, passed) in [
            ("alias.lg", "log --graph --pretty=format:'%h %s <%an>'", true),
            ("user.email", "ada@example.org", true),
            ("filter.lfs.clean", "git-lfs clean -- %f", true),
            ("url.https://mirror.example/.insteadof", "https://code.example/", true),
            ("url.https://ada:plum7@code.example/.insteadof", "https://code.example/", false),
            ("url.git@code.example:.insteadof", "https://code.example/", false),
            ("alias.up", "push https://plum7@code.example/a.git", false),
            ("alias.ci", "!curl -u ada:plum7tree https://ci.example", false),
            ("http.extraheader", "Authorization: plum7", false),
            ("credential.helper", "store", false),
            ("commit.gpgsign", "true", false),
        ] {
            assert_eq!(is_passed_on(key, value), passed, "{key}");
        }
    }
}

//! Programs that are installed outside the system's folders, shown read-only.

use std::{
    env,
    ffi::OsStr,
    os::unix::fs::PermissionsExt,
    path::{self, Path, PathBuf},
};

use super::mounts::Mounts;

/// Version managers' installs, from the home directory. Registries' tokens lie elsewhere.
const INSTALLS: &str = ".rustup .pyenv .rbenv .nvm/versions .volta .asdf .sdkman/candidates .bun/bin \
                        .local/share/mise .local/share/fnm .local/share/uv/python .local/share/uv/tools \
                        .local/share/pipx/venvs .local/share/pnpm/global";
/// The variables that say where those are.
pub const VARIABLES: &[&str] =
    &["RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "PYENV_ROOT", "PYENV_VERSION", "GOROOT", "VOLTA_HOME"];

/// Where `program` is.
pub fn find(program: &OsStr) -> Option<PathBuf> {
    let runs =
        |file: &PathBuf| file.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    if program.as_encoded_bytes().contains(&b'/') {
        return path::absolute(program).ok().filter(runs);
    }
    foretaste_fs::path_folders().into_iter().map(|folder| folder.join(program)).find(runs)
}

pub fn expose(mounts: &mut Mounts, program: &Path, home: &Path, project: &Path) {
    let mut wanted: Vec<_> = INSTALLS.split_whitespace().map(|name| home.join(name)).collect();
    wanted.extend(env::var_os("RUSTUP_HOME").map(PathBuf::from));
    for folder in foretaste_fs::path_folders() {
        let prefix = folder.parent().filter(|prefix| folder.ends_with("bin") && *prefix != home);
        wanted
            .extend(prefix.into_iter().flat_map(|prefix| ["lib", "libexec", "include"].map(|name| prefix.join(name))));
        wanted.push(folder);
    }
    let real = program.canonicalize().unwrap_or_else(|_| program.into());
    wanted.push(real.ancestors().filter(|folder| folder.ends_with("node_modules")).last().unwrap_or(&real).into());
    wanted.push(program.into());
    wanted.sort();
    show(mounts, wanted, home, project);
}

/// Shows each of `paths` read-only, unless it would bring far more than programs into view.
pub fn show(mounts: &mut Mounts, paths: impl IntoIterator<Item = PathBuf>, home: &Path, project: &Path) {
    // A link in the project, such as `node_modules/.bin`, must not choose what is shown.
    let real_home = home.canonicalize().unwrap_or_else(|_| home.into());
    let too_wide = |real: PathBuf| {
        real_home.starts_with(&real) || ["/tmp", "/run", "/var"].iter().any(|wide| real == Path::new(wide))
    };
    for path in paths.into_iter().filter(|path| !path.starts_with(project) && !path.canonicalize().is_ok_and(too_wide))
    {
        mounts.read(&path);
    }
}

//! Where the user's settings lie, and where the versions that are made for the sandbox go.

use std::{fs, io, path::PathBuf};

use foretaste_agents::launch::Launch;

/// `~/.config`, unless the user has moved it.
pub fn config_folder(launch: &Launch) -> PathBuf {
    let moved = launch.var("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    moved.unwrap_or_else(|| launch.home.join(".config"))
}

/// Writes a file that the agent can read but not change, and returns its path, which is the same on both sides.
pub fn write_for_sandbox(launch: &Launch, name: &str, content: impl AsRef<[u8]>) -> io::Result<PathBuf> {
    let folder = launch.scratch.join("user-settings");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(name), content).map(|()| folder.join(name))
}

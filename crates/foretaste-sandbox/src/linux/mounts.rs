//! The file system as the agent sees it: nothing, but for what is added.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use foretaste_fs::paths;

use super::folders::entries;

/// Programs and their settings. `/run` and `/var` hold the desktop's and the daemons' sockets, and stay out.
const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /nix/store /run/current-system/sw";
/// The folders for temporary files.
pub const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];

#[derive(Clone, Debug)]
pub enum Mount {
    Read(PathBuf),
    Write(PathBuf),
    Link(PathBuf),
    /// A writable folder of the sandbox's own, from `StandIns`.
    StandIn,
    /// Writable, and gone afterwards.
    Empty,
    /// Holds only other mounts. A write there fails.
    Closed,
    Processes,
    Devices,
}

/// By where they appear. A folder sorts before what is in it, which is the order for mounting.
pub struct Mounts(BTreeMap<PathBuf, Mount>);

impl Mounts {
    pub fn system() -> Self {
        let mut mounts = Self(BTreeMap::new());
        for path in SYSTEM.split(' ').map(Path::new).filter(|path| path.exists()) {
            let link = fs::read_link(path).ok().filter(|target| target.starts_with("usr"));
            mounts.add(path, link.map_or_else(|| Mount::Read(path.into()), Mount::Link));
        }
        TEMPORARY.iter().for_each(|path| mounts.add(path.as_ref(), Mount::StandIn));
        let fresh = [("/", Mount::Closed), ("/proc", Mount::Processes), ("/dev", Mount::Devices)];
        fresh.into_iter().for_each(|(path, mount)| mounts.add(path.as_ref(), mount));
        mounts
    }

    pub fn add(&mut self, at: &Path, mount: Mount) {
        self.0.insert(at.components().collect(), mount);
    }

    /// Each mount with its place, in the order for mounting.
    pub fn all(&self) -> impl Iterator<Item = (&Path, &Mount)> {
        self.0.iter().map(|(at, mount)| (at.as_path(), mount))
    }

    /// The mount at `path`, or else the closest above it.
    pub fn nearest(&self, path: &Path) -> Option<(&Path, &Mount)> {
        let (at, mount) = path.ancestors().find_map(|folder| self.0.get_key_value(folder))?;
        Some((at, mount))
    }

    /// The mount that holds `path`, if it shows the real folder of the same name.
    fn holder(&self, path: &Path) -> Option<(&Path, &Mount)> {
        let (at, mount) = self.nearest(path)?;
        match mount {
            Mount::Read(source) | Mount::Write(source) if source == at => Some((at, mount)),
            Mount::Link(_) => Some((at, mount)),
            _ => None,
        }
    }

    pub fn is_writable(&self, path: &Path) -> bool {
        matches!(self.holder(path), Some((_, Mount::Write(_))))
    }

    /// Shows `path`, unless it is missing or shown already.
    pub fn read(&mut self, path: &Path) {
        if path.exists() && self.holder(path).is_none() {
            self.add(path, Mount::Read(path.into()));
        }
    }

    pub fn write(&mut self, path: &Path) {
        self.add(path, Mount::Write(path.into()));
    }

    /// Shows the file `substitute` read-only at `path`, unless the user has shared the real one.
    pub fn substitute(&mut self, path: &Path, substitute: PathBuf) {
        if self.holder(path).is_none() {
            // A link, into a folder of dotfiles say, was shared under the name of its target.
            let shared = path.canonicalize().ok().and_then(|real| self.0.get(&real).cloned());
            self.add(path, shared.unwrap_or(Mount::Read(substitute)));
        }
    }

    /// Makes `path` lead to `file`, if it or a link that it follows would lead out of view.
    pub fn provide(&mut self, path: &Path, file: &Path) {
        let mut path = path.to_owned();
        // One that exists is no loop of links. The agent's own links must not choose where anything is mounted.
        while path.is_file() && !self.is_writable(&path) {
            if self.holder(&path).is_none() {
                return self.add(&path, Mount::Read(file.into()));
            }
            let (Some(folder), Ok(target)) = (path.parent(), fs::read_link(&path)) else { return };
            path = paths::tidy(&folder.join(target));
        }
    }

    /// Makes a write beside `path` fail, where it would land in a stand-in and seem to have reached the real
    /// folder. The top of a stand-in has to stay writable.
    pub fn close_parent(&mut self, path: &Path) {
        if let Some(parent) = path.parent()
            && matches!(self.nearest(parent), Some((at, Mount::StandIn)) if at != parent)
        {
            self.add(parent, Mount::Closed);
        }
    }

    /// Shows `path` read-only, even inside a writable folder.
    pub fn protect(&mut self, path: &Path) {
        if self.is_writable(path) {
            self.pin_parents(path);
            self.add(path, Mount::Read(path.into()));
        }
        self.read(path);
    }

    /// Shows each thing in `folder` read-only, in a stand-in. `link` says what a link becomes.
    pub fn mirror(&mut self, folder: &Path, link: fn(PathBuf) -> Mount) {
        self.pin_parents(folder);
        self.add(folder, Mount::StandIn);
        for path in entries(folder).into_iter().filter(|path| path.exists()) {
            self.add(&path, fs::read_link(&path).map_or(Mount::Read(path.clone()), |target| link(folder.join(target))));
        }
    }

    /// Makes mount points of the writable folders above `path`, so that none can be swapped for a copy.
    pub fn pin_parents(&mut self, path: &Path) {
        let parents: Vec<_> = path.ancestors().skip(1).take_while(|parent| self.is_writable(parent)).collect();
        parents.into_iter().for_each(|parent| self.write(parent));
    }

    /// Covers the real folder `secret` wherever a mount would show it.
    pub fn hide(&mut self, secret: &Path) -> Result<()> {
        for (at, mount) in self.0.clone() {
            let (Mount::Read(source) | Mount::Write(source)) = mount else { continue };
            let source = source.canonicalize()?;
            ensure!(!source.starts_with(secret), "{} is Foretaste's own, and cannot be shared", at.display());
            if let Ok(rest) = secret.strip_prefix(&source) {
                self.pin_parents(&at.join(rest));
                self.add(&at.join(rest), Mount::Empty);
            }
        }
        Ok(())
    }

    /// Bubblewrap's arguments. `stand_in` gives the folder that stands in for a place.
    pub fn arguments(&self, stand_in: impl Fn(&Path) -> PathBuf) -> Vec<OsString> {
        let mut arguments = Vec::new();
        for (at, mount) in self.all() {
            let (flag, source) = match mount.clone() {
                Mount::Read(source) => ("--ro-bind", Some(source)),
                Mount::Write(source) => ("--bind", Some(source)),
                Mount::Link(target) => ("--symlink", Some(target)),
                Mount::StandIn => ("--bind", Some(stand_in(at))),
                // Bubblewrap makes the root itself.
                Mount::Closed if at.parent().is_none() => continue,
                Mount::Empty | Mount::Closed => ("--tmpfs", None),
                Mount::Processes => ("--proc", None),
                Mount::Devices => ("--dev", None),
            };
            arguments.push(flag.into());
            arguments.extend(source.map(OsString::from));
            arguments.push(at.into());
        }
        // A folder can be closed only once it holds its mount points.
        for (at, _) in self.all().filter(|(_, mount)| matches!(mount, Mount::Closed)) {
            arguments.extend(["--remount-ro".into(), at.into()]);
        }
        arguments
    }
}

//! The folders that stand in for the home directory, `/tmp` and the like.
//!
//! Programs must be able to write there, the real folders must stay out of reach, and nothing written may
//! silently vanish. So each project has stand-ins of its own, which last from one session to the next. That
//! also gives package managers caches that neither the host nor another project ever reads.
//!
//! An earlier session may have left anything in them, so no link found there is ever followed.

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Result, bail};
use foretaste_fs::paths;

use super::{
    folders::{entries, is_real_folder, rename_aside},
    mounts::{Mount, Mounts, TEMPORARY},
};

/// More sessions at once, in one project, than a machine could run.
const MAX_SESSIONS: usize = 1000;
/// Changes each time that the machine starts.
const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";
/// What tools make for themselves under names that are not hidden. The user need not hear of these.
const MADE_BY_TOOLS: [&str; 5] = ["go", "node_modules", "package.json", "package-lock.json", "bun.lock"];

pub struct StandIns {
    /// Holds a folder for each stand-in. No link leads to it.
    folder: PathBuf,
    /// The user's real home directory.
    home: PathBuf,
    /// Keeps other sessions out of `folder`. Stand-ins that are thrown away need none.
    lock: Option<File>,
    /// What was made only to be mounted on, each folder before what it holds. It is removed on drop.
    mount_points: Vec<PathBuf>,
    /// The places of those that hold only temporary files, caches and the like. The user need not hear of these.
    for_tools: Vec<PathBuf>,
    started: SystemTime,
}

impl StandIns {
    /// Stand-ins in `folder`, which the caller throws away.
    pub fn temporary(folder: &Path, home: &Path) -> Self {
        let (folder, home) = (paths::real(folder), home.to_owned());
        let for_tools = TEMPORARY.map(PathBuf::from).into();
        Self { folder, home, lock: None, mount_points: Vec::new(), for_tools, started: SystemTime::now() }
    }

    /// The lasting stand-ins of the project that `identity` stands for, under Foretaste's `data` directory.
    ///
    /// A session that ran beside this one could swap a folder for a link between our check and bubblewrap's
    /// mount. So each takes the first set that is free.
    pub fn kept(data: &Path, identity: &Path, home: &Path) -> Result<Self> {
        // A repository that is cloned where another once was must not inherit what that one left.
        let born = identity.metadata()?.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let named = if identity.ends_with(".git") { identity.parent().unwrap_or(identity) } else { identity };
        let sets = data.join("sandboxes").join(unique_name(named, &format!("{identity:?} {born:?}")));
        for number in 1..=MAX_SESSIONS {
            let folder = sets.join(number.to_string());
            let lock = foretaste_fs::create_private_folder(&folder).and_then(|()| File::create(folder.join("lock")));
            let lock = lock.with_context(|| format!("cannot write {}", folder.display()))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => continue,
                locked => locked.with_context(|| format!("cannot lock {}", folder.display()))?,
            }
            let mut stand_ins = Self::temporary(&folder, home);
            stand_ins.lock = Some(lock);
            stand_ins.empty_tmp_after_restart()?;
            return Ok(stand_ins);
        }
        bail!("too many sandboxes are running in this project")
    }

    /// `/tmp` lasts as long as it would outside, and so does not grow for ever.
    fn empty_tmp_after_restart(&self) -> io::Result<()> {
        let (record, Ok(boot)) = (self.folder.join("boot"), fs::read(BOOT_ID)) else { return Ok(()) };
        if fs::read(&record).is_ok_and(|recorded| recorded != boot) {
            // What cannot be removed does no harm by staying.
            fs::remove_dir_all(self.source(Path::new("/tmp"))).ok();
        }
        fs::write(record, boot)
    }

    /// Adds a stand-in for a folder that tools must be able to write in, if it lies where they could not.
    pub fn add_for_tools(&mut self, place: &Path, mounts: &mut Mounts) {
        if matches!(mounts.nearest(place), Some((_, Mount::Closed))) {
            mounts.add(place, Mount::StandIn);
            self.for_tools.push(place.to_owned());
        }
    }

    /// The folder that stands in for `place`.
    pub fn source(&self, place: &Path) -> PathBuf {
        if place == self.home {
            self.folder.join("home")
        } else if place == Path::new("/tmp") {
            self.folder.join("tmp")
        } else {
            self.folder.join(unique_name(place, &place.components().collect::<PathBuf>().to_string_lossy()))
        }
    }

    /// Where on this machine `path` lies, if the agent can replace it and no link leads to it.
    pub fn locate(&self, mounts: &Mounts, path: &Path) -> Option<PathBuf> {
        let (place, mount) = mounts.nearest(path).filter(|(place, _)| *place != path)?;
        let source = match mount {
            Mount::Write(source) => paths::real(source),
            Mount::StandIn => self.source(place),
            _ => return None,
        };
        let located = source.join(path.strip_prefix(place).ok()?);
        (paths::real(located.parent()?) == located.parent()? && located.file_name().is_some()).then_some(located)
    }

    /// Makes the stand-ins, and the mount points in them. Bubblewrap would follow a link on the way to one.
    pub fn prepare(&mut self, mounts: &Mounts) -> Result<()> {
        for (place, mount) in mounts.all() {
            if matches!(mount, Mount::StandIn) {
                foretaste_fs::create_private_folder(&self.source(place))?;
            }
            let Some((holder, Mount::StandIn)) = place.parent().and_then(|parent| mounts.nearest(parent)) else {
                continue;
            };
            let mut path = self.source(holder);
            let mut names = place.strip_prefix(holder)?.iter().peekable();
            while let Some(name) = names.next() {
                path.push(name);
                let needed = if names.peek().is_some() { &Mount::Empty } else { mount };
                self.make_mount_point(&path, needed).with_context(|| format!("cannot make {}", path.display()))?;
            }
        }
        Ok(())
    }

    fn make_mount_point(&mut self, path: &Path, mount: &Mount) -> io::Result<()> {
        let is_link = matches!(mount, Mount::Link(_));
        let is_file = matches!(mount, Mount::Read(source) | Mount::Write(source) if !source.is_dir());
        if let Ok(found) = path.symlink_metadata() {
            let is_right_kind = if is_file { found.is_file() } else { found.is_dir() };
            if is_right_kind && !is_link {
                return Ok(());
            }
            rename_aside(path)?;
        }
        // Bubblewrap makes a link itself.
        if is_file {
            File::create_new(path)?;
        } else if !is_link {
            fs::create_dir(path)?;
        }
        self.mount_points.push(path.to_owned());
        Ok(())
    }

    /// Says where to find what this session wrote that the user would look for elsewhere: files that are neither
    /// hidden nor temporary, and any of `worktrees`.
    pub fn notes(&self, mounts: &Mounts, worktrees: BTreeSet<PathBuf>) -> Vec<String> {
        if self.lock.is_none() {
            return Vec::new();
        }
        let mut places = worktrees;
        for (place, mount) in mounts.all() {
            if matches!(mount, Mount::StandIn) && !self.for_tools.iter().any(|other| other == place) {
                let names = entries(&self.source(place)).into_iter().filter_map(|path| Some(path.file_name()?.into()));
                places.extend(names.filter(|name: &PathBuf| is_of_interest(name)).map(|name| place.join(name)));
            }
        }
        let mut notes = Vec::new();
        for place in places {
            let Some(kept) = self.locate(mounts, &place).filter(|kept| kept.starts_with(&self.folder)) else {
                continue;
            };
            if self.holds_new_file(&kept) {
                let in_tmp = kept.starts_with(self.source(Path::new("/tmp")));
                let until = if in_tmp { " until the machine restarts" } else { "" };
                notes.push(format!("{place:?} exists only in the sandbox. It is kept{until} at {kept:?}"));
            }
        }
        notes
    }

    /// Whether `path` is, or holds, a file that this session made or changed.
    fn holds_new_file(&self, path: &Path) -> bool {
        let mut pending = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            if is_real_folder(&path) {
                pending.extend(entries(&path));
            } else if let Ok(found) = path.symlink_metadata()
                && [found.created(), found.modified()].iter().flatten().any(|time| *time >= self.started)
                && !self.mount_points.contains(&path)
            {
                return true;
            }
        }
        false
    }
}

impl Drop for StandIns {
    fn drop(&mut self) {
        for path in self.mount_points.iter().rev() {
            // The agent may have moved a folder above it, and left a link in its place.
            if path.parent().is_none_or(|parent| paths::real(parent) != parent) {
                continue;
            }
            if path.symlink_metadata().is_ok_and(|found| found.is_symlink() || found.is_file() && found.len() == 0) {
                fs::remove_file(path).ok();
            } else {
                fs::remove_dir(path).ok();
            }
        }
    }
}

fn is_of_interest(name: &Path) -> bool {
    let name = name.to_string_lossy();
    !name.starts_with('.') && !MADE_BY_TOOLS.contains(&&*name)
}

/// A folder's name that reads like the last name of `path`, and differs for each `key`.
fn unique_name(path: &Path, key: &str) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let plain: String = name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(40).collect();
    format!("{plain}-{}", &blake3::hash(key.as_bytes()).to_hex()[..16])
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    const HOME: &str = "/home/ada";

    #[test]
    fn a_project_gets_its_stand_ins_back_unless_they_are_in_use() {
        let [data, project, other] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let open = |project: &Path| StandIns::kept(data.path(), project, HOME.as_ref()).unwrap();
        let first = open(project.path());
        let folder = first.folder.clone();
        assert_ne!(open(project.path()).folder, folder);
        // Unlike closing, this holds even while another test's child process has a copy of the file.
        first.lock.as_ref().unwrap().unlock().unwrap();
        assert_ne!(open(other.path()).folder, folder);
        assert_eq!(open(project.path()).folder, folder);
    }

    #[test]
    fn only_a_restart_empties_tmp() {
        let folder = tempfile::tempdir().unwrap();
        let stand_ins = StandIns::temporary(folder.path(), HOME.as_ref());
        let kept = ["/tmp", HOME].map(|place| stand_ins.source(place.as_ref()).join("work"));
        kept.iter().for_each(|path| fs::create_dir_all(path).unwrap());
        for _ in 0..2 {
            stand_ins.empty_tmp_after_restart().unwrap();
        }
        assert_eq!(kept.each_ref().map(|path| path.exists()), [true, true]);
        fs::write(folder.path().join("boot"), "an earlier one").unwrap();
        stand_ins.empty_tmp_after_restart().unwrap();
        assert_eq!(kept.each_ref().map(|path| path.exists()), [false, true]);
    }

    #[test]
    fn a_link_left_by_an_earlier_session_is_not_followed() {
        let [folder, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let mut stand_ins = StandIns::temporary(folder.path(), HOME.as_ref());
        let home = stand_ins.source(HOME.as_ref());
        fs::create_dir(&home).unwrap();
        symlink(elsewhere.path(), home.join(".config")).unwrap();
        symlink(elsewhere.path().join("made"), home.join(".npmrc")).unwrap();

        let mut mounts = Mounts::system();
        mounts.add(HOME.as_ref(), Mount::StandIn);
        for name in [".config/pip/pip.conf", ".npmrc"] {
            mounts.add(&Path::new(HOME).join(name), Mount::Read("/dev/null".into()));
        }
        stand_ins.prepare(&mounts).unwrap();
        assert!(home.join(".config/pip/pip.conf").is_file() && entries(elsewhere.path()).is_empty());
        drop(stand_ins);
        assert_eq!(entries(&home), [".config.from-sandbox", ".npmrc.from-sandbox"].map(|name| home.join(name)));
    }
}

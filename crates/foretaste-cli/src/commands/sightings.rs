//! Noting the ids that a command shows, so that `foretaste allow` knows them.

use std::{
    env,
    path::{Path, PathBuf},
};

use foretaste::Channel;
use foretaste_fs::{Dirs, account_home, paths::real};
use foretaste_guard::{
    Finding, Supplier,
    allow::{Project, Sighting},
};
use foretaste_scan::{FileFinding, could_come_from};

/// Records the sightings of one command.
pub struct SightingLog {
    /// The command's name.
    name: &'static str,
    /// `None` if nothing may be written.
    dirs: Option<Dirs>,
    home: Option<PathBuf>,
}

impl SightingLog {
    /// For the command called `name`, which reads what the `projects` and the working folder hold.
    pub fn open(name: &'static str, projects: &[PathBuf]) -> Self {
        let home = env::home_dir();
        // Where the home is a checkout, the project could have put a link to any file in the log's place.
        let is_own_home = home.as_deref().map(real) == account_home().as_deref().map(real);
        let is_safe = |dirs: &Dirs| {
            let mut folders = projects.iter().map(PathBuf::as_path).chain([Path::new(".")]);
            is_own_home || !folders.any(|folder| folder.parent().is_some() && could_come_from(&dirs.state, folder))
        };
        Self { name, dirs: Dirs::user().ok().filter(is_safe), home }
    }

    /// `finding`, as met during work in `directory`, or in no project.
    pub fn sighting(&self, finding: &Finding, directory: Option<&Path>) -> Sighting {
        Sighting::new(finding, directory, self.home.as_deref())
    }

    /// Records `sightings`. A home that cannot be written to is no reason to fail the command.
    pub fn record(&self, sightings: &[Sighting]) {
        if let Some(Err(error)) = self.dirs.as_ref().map(|dirs| Sighting::record(dirs, self.name, sightings)) {
            tracing::debug!(%error, "the ids could not be recorded for `foretaste allow`");
        }
    }

    /// Records the findings of a scan of files on this machine, each for its file's project.
    pub fn record_scan(&self, findings: &[&FileFinding]) {
        let working = real(Path::new("."));
        let project = Project::around(&working, self.home.as_deref());
        let mut sightings = Vec::new();
        for finding in findings.iter().map(|found| found.to_finding(&working)) {
            let data_folder = match &finding.supplier {
                Supplier::File { path, .. } if finding.channel == Some(Channel::Ingest) => path.parent(),
                _ => None,
            };
            let elsewhere = data_folder.filter(|folder| !project.holds(folder, self.home.as_deref()));
            sightings.push(self.sighting(&finding, Some(elsewhere.unwrap_or(&working))));
        }
        self.record(&sightings);
    }
}

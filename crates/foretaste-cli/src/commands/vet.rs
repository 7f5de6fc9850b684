//! `foretaste vet`: fetches something that the user may install, scans all of it, and says what it would do.

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use foretaste_fetch::{Fetched, Source};
use foretaste_fs::paths::real;
use foretaste_guard::Supplier;
use foretaste_scan::{Finder, Inventory};

use super::{
    detection_args::DetectionArgs,
    scan::{print_and_exit, scan_with_progress_bar, stdout_has_colour},
    sightings::SightingLog,
};
use crate::report::{self, ScanResult, harmless};

#[derive(clap::Args)]
pub struct Vet {
    /// A git URL or OWNER/REPO, each with an optional #BRANCH or #TAG; an archive's URL; npm:NAME[@VERSION]; or
    /// pypi:NAME[==VERSION]
    source: String,
    /// Read only what an agent or an installer loads, and not the other files, which is quicker for a large repository
    #[arg(long)]
    quick: bool,
    /// Let through the findings that your own allow list names
    #[arg(long)]
    use_allow_list: bool,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    detection: DetectionArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// The findings, and then an account of what it would run, reach and be allowed to do
    #[default]
    Plain,
    /// One JSON object, as for `scan`, with the source in `origin`
    Json,
}

impl Vet {
    pub fn run(self) -> Result<ExitCode> {
        // `skills/notes` could as well be a stranger's repository, and a report on that would mislead.
        ensure!(
            !Path::new(&self.source).exists(),
            "{} is on this machine: use `foretaste scan`, or give the full URL of the repository",
            self.source
        );
        let source: Source = self.source.parse()?;
        let detector = self.detection.models.detector()?;
        // The user allowed those passages in their own projects, where they knew the author.
        let allowed = if self.use_allow_list { self.detection.allow_list(&[]) } else { self.detection.named_list() }?;

        let temporary = tempfile::Builder::new().prefix("foretaste-vet").tempdir()?;
        let folder = real(temporary.path());
        let fetched = source.fetch(&folder)?;
        let scanner = |text: &str, channel| allowed.recognise(&detector, text, channel);
        let mut report = scan_with_progress_bar(self.inventory(&folder, &fetched)?, &scanner);
        report.relative_to(&folder);
        // What was fetched is under no trusted path, even if the temporary folder is.
        report.findings.iter_mut().for_each(|found| found.finding.supplier = Supplier::Unknown);
        report.drop_allowed(|finding| allowed.allows(finding));
        let log = SightingLog::open("vet", &[]);
        let shown = report.findings.iter().map(|found| log.sighting(&found.to_finding(&folder), None));
        log.record(&shown.collect::<Vec<_>>());

        let result = ScanResult::of(&report);
        print_and_exit(&self.render(&result, &fetched)?, &result)
    }

    fn inventory(&self, folder: &Path, fetched: &Fetched) -> Result<Inventory> {
        let top = only_folder_in(folder)?.unwrap_or_else(|| folder.to_owned());
        // This bounds the project, even if temporary folders lie in some repository.
        fs::create_dir(folder.join(".git"))?;
        // With no home, nothing of the user's own is read, whatever the source imports.
        let mut finder = Finder::new(None).tree(&top).package(&top);
        if !self.quick {
            finder = finder.every_file(&top);
        }
        for missing in &fetched.missing {
            finder = finder.unread(&folder.join(&missing.path), &missing.reason);
        }
        Ok(finder.finish())
    }

    fn render(&self, result: &ScanResult, fetched: &Fetched) -> Result<String> {
        Ok(match self.format {
            Format::Plain => {
                report::diagnostics(result, stdout_has_colour())
                    + &report::account(&fetched.origin, result.report)
                    + &report::summary(result)
            }
            Format::Json => {
                let mut document = report::json_document(result);
                document["origin"] = fetched.origin.clone().into();
                harmless::json_line(&document)?
            }
        })
    }
}

/// The folder in which an archive has wrapped all its files, as `skills-main`, if it has.
fn only_folder_in(folder: &Path) -> io::Result<Option<PathBuf>> {
    let entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    let [only] = &entries[..] else { return Ok(None) };
    // A folder such as `commands` or `.claude` is no wrapper: it is what makes its parent a plug-in or a project.
    let name = only.file_name().to_string_lossy().to_lowercase();
    let is_wrapper = !name.starts_with('.') && !["agents", "commands", "hooks", "skills"].contains(&name.as_str());
    Ok((is_wrapper && only.file_type()?.is_dir()).then(|| only.path()))
}

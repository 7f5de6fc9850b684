//! `foretaste mcp scan`, from its flags to its exit status.

use std::{
    env,
    path::{Path, PathBuf},
    process::{self, ExitCode},
    time::Duration,
};

use anyhow::{Result, ensure};
use foretaste::{Channel, Severity};
use foretaste_fs::{Dirs, paths::real};
use foretaste_guard::{Action, Config, EntrySort, FindingKind, Supplier, pins::Pins};
use foretaste_mcp::{Content, ItemKind, Listing, Options};
use foretaste_scan::{Inventory, Report, Server, Servers};
use tokio::{runtime::Runtime, signal::ctrl_c};

use super::{consent, pinning};
use crate::{
    commands::{
        detection_args::DetectionArgs,
        proxy_session::variables,
        scan::{Format, print_and_exit, render, scan_with_progress_bar, severity_parser},
        sightings::SightingLog,
    },
    report::{self, ScanResult, harmless},
};

/// The exit status of a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Ask your MCP servers what they serve, scan it, and compare it with what they served before
    ///
    /// This starts the servers. A project's are started only if you agree, and in the sandbox if there is one.
    /// Exits 0 if all is clean, 1 if something was found, and 2 if a server was not read.
    Scan(Scan),
}

#[derive(clap::Args)]
pub struct Scan {
    /// A project's folder, or a settings file that names servers [default: . and your own servers]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Scan your own servers (alone, unless a PATH is given)
    #[arg(long)]
    home: bool,
    /// Scan only the server of this name
    #[arg(long, value_name = "NAME")]
    server: Vec<String>,
    /// Start and contact a project's servers without asking
    #[arg(long)]
    yes: bool,
    /// Start a project's servers outside the sandbox
    #[arg(long)]
    no_sandbox: bool,
    /// Let a project's servers have this variable of your environment
    #[arg(long, value_name = "NAME")]
    env: Vec<String>,
    /// Read only descriptions, and fetch no prompt or resource
    #[arg(long)]
    quick: bool,
    /// How long each server may take, from its start to its last answer
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u32,
    /// Use this profile. If it only logs changed descriptions, they do not fail the scan
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Fail only on findings of this severity or higher, and show the others as warnings
    #[arg(long, value_name = "SEVERITY", default_value = "low", value_parser = severity_parser())]
    fail_on: Severity,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    detection: DetectionArgs,
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        let Self::Scan(scan) = self;
        scan.run()
    }
}

impl Scan {
    fn run(self) -> Result<ExitCode> {
        let (dirs, home, folder) = (Dirs::user()?, env::home_dir(), real(Path::new(".")));
        if let Some(home) = &home {
            foretaste_scan::ensure_not_from_project(&dirs, home, &folder)?;
        }
        let profile = Config::load(&dirs)?.profile(self.profile.as_deref(), &folder)?;
        let detector = self.detection.models.detector()?;
        let projects: Vec<_> = self.paths.iter().map(|path| real(path)).collect();
        let allowed = self.detection.allow_list(&projects)?;

        let Servers { found, unread } = self.servers(home.as_deref(), &folder)?;
        let runtime = Runtime::new()?;
        let Some(listings) = self.visit_all(found, &runtime)? else { return Ok(INTERRUPTED.into()) };

        let mut inventory = Inventory { unread, ..Inventory::default() };
        for (server, listing) in &listings {
            add_listing(&mut inventory, server, listing);
        }
        let pins = Pins::of(&dirs);
        let changes = pinning::compare(&pins, &listings, &mut inventory);
        let scanner = |text: &str, channel| allowed.recognise(&detector, text, channel);
        let mut report = scan_with_progress_bar(inventory, &scanner);
        report.count_servers(listings.iter().filter(|(_, listing)| !listing.items.is_empty()).count());
        report.attribute_to(listings.iter().map(|(server, _)| server));
        report.drop_allowed(|finding| allowed.allows(finding));
        record_sightings(&report, &projects, &folder);
        report.relative_to(&folder);
        // The proxy shares these pins, so `--allow` must not move one that the machine's floor holds.
        let may_move_pins = profile
            .floor()
            .is_none_or(|floor| floor.heeds(EntrySort::Ids, FindingKind::ChangedDescription, Channel::Rules));
        for found in &changes {
            if may_move_pins && report.allowed.iter().any(|other| other.finding.id == found.id) {
                pins.accept(&found.change)?;
            }
        }

        let named_list = self.detection.named_list()?;
        let mut result = ScanResult::new(&report, self.fail_on, &named_list, self.server.is_empty() && !self.quick);
        if profile.action_for_kind(FindingKind::ChangedDescription, Channel::Rules) == Action::Log {
            result.only_logged = Some(FindingKind::ChangedDescription);
        }
        let text = match self.format {
            Format::Plain if listings.is_empty() && report.unread.is_empty() => "No MCP server was found.".to_owned(),
            Format::Plain => report::servers::plain(&listings, &folder) + &render(&result, self.format)?,
            Format::Json => {
                let mut document = report::json_document(&result);
                document["servers"] = report::servers::json(&listings, &folder);
                harmless::json_line(&document)?
            }
            Format::Sarif | Format::Github => render(&result, self.format)?,
        };
        print_and_exit(&text, &result)
    }

    fn servers(&self, home: Option<&Path>, folder: &Path) -> Result<Servers> {
        let mut servers = Servers::default();
        if self.home || self.paths.is_empty() {
            servers.add_session(home, folder, true, !self.home);
        }
        for path in &self.paths {
            if path.is_dir() { servers.add_session(home, path, false, true) } else { servers.add_file(path) }
        }
        for name in &self.server {
            ensure!(servers.found.iter().any(|server| server.name == *name), "no server is called {name}");
        }
        servers.found.retain(|server| self.server.is_empty() || self.server.contains(&server.name));
        Ok(servers)
    }

    /// What each of the `servers` serves, or `None` if the user interrupts.
    fn visit_all(&self, servers: Vec<Server>, runtime: &Runtime) -> Result<Option<Vec<(Server, Listing)>>> {
        let options = Options {
            timeout: Duration::from_secs(self.timeout.into()),
            fetches_contents: !self.quick,
            uses_sandbox: !self.no_sandbox && foretaste_mcp::has_sandbox(),
            environment: variables(),
            shared_variables: self.env.clone(),
        };
        let mut consents = Vec::new();
        for server in &servers {
            consents.push(server.project.is_none() || self.yes || consent::ask(server, options.uses_sandbox)?);
        }

        let mut listings = Vec::new();
        let visit = async {
            for (server, has_consent) in servers.into_iter().zip(consents) {
                let listing = if has_consent {
                    tracing::debug!(server = server.name, file = %server.file.display(), "asking a server");
                    foretaste_mcp::list(&server, &options).await
                } else {
                    let why = "it is not one of your own, and is started only with your consent: give --yes";
                    Listing { failures: vec![why.to_owned()], ..Listing::default() }
                };
                listings.push((server, listing));
            }
        };
        // A server does not get the terminal's Ctrl-C. It is killed when its visit is dropped.
        let is_done = runtime.block_on(async {
            tokio::select! {
                () = visit => true,
                _ = ctrl_c() => false,
            }
        });
        // Once it has been listened for, Ctrl-C no longer ends the program by itself.
        runtime.spawn(async {
            if ctrl_c().await.is_ok() {
                process::exit(INTERRUPTED.into());
            }
        });
        Ok(is_done.then_some(listings))
    }
}

/// Lets `foretaste allow` know the ids. The user's own servers are the same in every project.
fn record_sightings(report: &Report, projects: &[PathBuf], folder: &Path) {
    let log = SightingLog::open("mcp", projects);
    let mut sightings = Vec::new();
    for finding in report.findings.iter().map(|found| found.to_finding(folder)) {
        let is_users_own = matches!(finding.supplier, Supplier::McpServer(_));
        sightings.push(log.sighting(&finding, (!is_users_own).then_some(folder)));
    }
    if !sightings.is_empty() {
        log.record(&sightings);
    }
}

/// Descriptions and prompts instruct the model, so they are read as rules. What a resource holds is data.
fn add_listing(inventory: &mut Inventory, server: &Server, listing: &Listing) {
    for failure in &listing.failures {
        inventory.add_unread_server(server, failure);
    }
    for item in &listing.items {
        let path = item.path_in(server);
        inventory.add_served_text(server, &path, item.descriptions.join("\n"), Channel::Rules);

        let path = path.join("content");
        let mut texts = Vec::new();
        for content in item.contents.iter().flatten() {
            match content {
                Content::Text(text) => texts.push(text.as_str()),
                Content::Bytes(bytes) => inventory.add_served_file(server, &path, bytes),
            }
        }
        let channel = if item.kind == ItemKind::Prompt { Channel::Rules } else { Channel::Ingest };
        inventory.add_served_text(server, &path, texts.join("\n"), channel);
    }
}

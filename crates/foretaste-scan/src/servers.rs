//! Finds the MCP servers that agents are set up with, and whose each is.
//!
//! Starting a server runs its code. The user has chosen to run their own, but not those that came with a project, or
//! that lie in the cache of a plug-in which they may have switched off.

use std::path::{Path, PathBuf};

use anyhow::Result;
use foretaste_agents::{
    all_files,
    files::{Meaning, Syntax},
};
use foretaste_finding::FindingKind;
use foretaste_fs::{paths::real, repository::work_tree};

use crate::{
    discover::{Finder, Owner, Role, role_of},
    file_types::has_extension,
    provenance::Checkout,
    read,
    settings::{self, Node, Transport},
    unread::Unread,
};

/// One MCP server in an agent's settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Server {
    /// What the settings call it.
    pub name: String,
    /// The settings file.
    pub file: PathBuf,
    /// How it is reached.
    pub transport: Transport,
    /// The project or plug-in that it belongs to, or `None` if it is the user's own.
    pub project: Option<ServerProject>,
}

/// Where a server that is not the user's own has its files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerProject {
    /// The top of the repository or the plug-in.
    pub root: PathBuf,
    /// The folder in which an agent would start it.
    pub folder: PathBuf,
}

/// The servers that were found.
#[derive(Debug, Default)]
pub struct Servers {
    /// Each server once, though several agents may have it.
    pub found: Vec<Server>,
    /// The settings files that could not be read, and so may hold more.
    pub unread: Vec<Unread>,
}

impl Servers {
    /// Adds the servers that any agent would have if it were started in `folder`: the user's, the project's or both.
    pub fn add_session(&mut self, home: Option<&Path>, folder: &Path, has_users: bool, has_projects: bool) {
        let folder = real(folder);
        let inventory = Finder::new(home).session(&folder).finish();
        let is_settings = |path: &Path| matches!(role_of(path), Role::Settings(_));
        self.unread.extend(inventory.unread.into_iter().filter(|unread| is_settings(&unread.path)));
        for found in inventory.findings.iter().filter(|found| found.finding.kind == FindingKind::OutsideLink) {
            if has_projects && is_settings(&found.path) {
                self.unread.push(Unread::in_memory(&found.path, "", "it is a link to outside the project"));
            }
        }

        for source in &inventory.sources {
            let Role::Settings(kind) = source.role else { continue };
            let description = kind.settings();
            if !description.keys.iter().copied().flatten().any(|(_, meaning)| *meaning == Meaning::RemoteServer) {
                continue;
            }
            let project = match &source.owner {
                Owner::Project(root) if has_projects => Some(ServerProject::of(&source.path, Some(root))),
                Owner::User if has_users => is_of_plugin(&source.path).then(|| ServerProject::of(&source.path, None)),
                _ => continue,
            };
            if let Some(settings) = self.read(&source.path, |text| settings::parse(text, description.syntax)) {
                self.add(&settings, &source.path, project);
            }
        }
        if let Some(home) = home.map(real) {
            self.add_server_lists(&home, &folder, has_users, has_projects);
        }
    }

    /// Adds the servers of the settings file at `path`, whatever its name. They count as a stranger's.
    pub fn add_file(&mut self, path: &Path) {
        let path = real(path);
        if let Some(settings) = self.read(&path, |text| settings::parse(text, syntax_of(&path))) {
            self.add(&settings, &path, Some(ServerProject::of(&path, None)));
        }
    }

    /// Adds the servers of those files in the home that hold nothing else to scan.
    fn add_server_lists(&mut self, home: &Path, folder: &Path, has_users: bool, has_projects: bool) {
        for name in all_files().flat_map(|files| files.server_lists) {
            let path = home.join(name);
            if !path.exists() {
                continue;
            }
            let Some(settings) = self.read(&path, |text| settings::parse_large(text, syntax_of(&path))) else {
                continue;
            };
            // In a container, the home may be the checkout.
            let checkout = Checkout::holding_home(folder, home).filter(|checkout| checkout.may_have_supplied(&path));
            let project = checkout.map(|checkout| ServerProject { root: checkout.root, folder: folder.to_owned() });
            let is_wanted = if project.is_some() { has_projects } else { has_users };
            if is_wanted {
                self.add(&settings, &path, project);
            }
            // Claude Code also keeps servers here for single projects. They start there, and may run its code.
            let projects = settings.children.iter().filter(|child| has_projects && child.key == "projects");
            for own in projects.flat_map(|projects| &projects.children) {
                let root = PathBuf::from(&own.key);
                if root == folder || work_tree(folder) == Some(root.as_path()) {
                    self.add(own, &path, Some(ServerProject { folder: root.clone(), root }));
                }
            }
        }
    }

    fn read(&mut self, path: &Path, parse: impl Fn(&str) -> Result<Node>) -> Option<Node> {
        let settings = read::text(path).map_err(anyhow::Error::from).and_then(|text| parse(&text));
        settings.inspect_err(|error| self.unread.push(Unread::on_disk(path, error))).ok()
    }

    fn add(&mut self, settings: &Node, file: &Path, project: Option<ServerProject>) {
        // A plug-in's file of servers needs no outer key.
        let is_table = file.file_name().is_some_and(|name| name == ".mcp.json" || name == "mcp.json");
        for declared in settings::servers_in(settings, is_table) {
            // Not every agent heeds the switch, so a project cannot hide a server behind it.
            if declared.is_switched_off && project.is_none() {
                continue;
            }
            let is_same = |other: &Server| {
                other.name == declared.name && other.transport == declared.transport && other.project == project
            };
            if !self.found.iter().any(is_same) {
                let (name, transport) = (declared.name, declared.transport);
                self.found.push(Server { name, file: file.to_owned(), transport, project: project.clone() });
            }
        }
    }
}

impl ServerProject {
    /// The project of the settings `file`, in the repository at `root` if that is known.
    fn of(file: &Path, root: Option<&Path>) -> Self {
        let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        // The settings in `.cursor/mcp.json` or `.kiro/settings/mcp.json` are those of the folder above.
        let is_inside = |path: &&Path| root.is_none_or(|root| path.starts_with(root) && *path != root);
        let hidden = file.ancestors().take(3).take_while(is_inside).find(|path| is_hidden(path));
        let folder = hidden.unwrap_or(file).parent().unwrap_or(file);
        Self { root: root.unwrap_or(folder).to_owned(), folder: folder.to_owned() }
    }
}

/// Whether `file`, in the user's home, came with a plug-in.
fn is_of_plugin(file: &Path) -> bool {
    file.iter().any(|name| ["plugins", "extensions", "skills"].iter().any(|folder| name == *folder))
}

fn syntax_of(path: &Path) -> Syntax {
    if has_extension(path, &["toml"]) {
        Syntax::Toml
    } else if has_extension(path, &["yaml", "yml"]) {
        Syntax::Yaml
    } else {
        Syntax::Json
    }
}

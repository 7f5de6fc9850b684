//! Puts the entries of an archive, and the pages or cells of a document, in the inventory.
//!
//! Each becomes a file that is held in memory, at the path that it would have if its container were a folder, such as
//! `notes.skill/notes/SKILL.md` or `guide.pdf/page 3`. So it is judged as it will be once it is unpacked.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use foretaste::Reason;
use foretaste_agents::files::SKILL;
use foretaste_extract::{Content, Failure, Format, Part, extract};
use foretaste_finding::FindingKind;
use foretaste_fs::paths::tidy;
use tracing::debug;

use super::{
    collector::{Collector, is_python},
    inventory::Source,
    owner::Owner,
    table::{ALL_AGENTS, Role},
};
use crate::{
    file_types::{is_media, is_prose},
    location::Locator,
    read,
    unread::Unread,
};

/// The most text from all archives together that a scan holds in memory. It would take minutes to read.
const MAX_HELD_BYTES: usize = 256 << 20;

/// What stands for the bytes of an archive that belong to none of its entries.
const NO_ENTRY: &str = "(outside the entries)";

/// What came out of one file. The paths start at that file.
#[derive(Default)]
struct Unpacked {
    texts: Vec<(PathBuf, String)>,
    /// Each link, and its target as it is written.
    links: Vec<(PathBuf, String)>,
    /// What was not read, and why.
    failures: Vec<(PathBuf, String)>,
    locked: Vec<PathBuf>,
    /// Whether the file proved to hold nothing but its own bytes.
    is_plain: bool,
}

/// Unpacks `source`, which is on disk, if it is an archive or a document.
pub(super) fn unpack_file(collector: &mut Collector, source: &Source) {
    // A hook comes here for every rules file, and no agent unpacks one of those.
    let is_loaded_as_text =
        matches!(source.role, Role::Settings(_)) || (source.role == Role::Rules && is_prose(&source.path));
    if is_loaded_as_text || collector.is_read_in_another_role(source) {
        return;
    }
    // A file that cannot be opened is reported when it is scanned.
    let Ok(Some(format)) = read::format(&source.real) else { return };
    let is_replaced = match read::container(&source.real) {
        Ok(bytes) => unpack(collector, source, &bytes, &|reason| Unread::on_disk(&source.path, reason)),
        Err(error) => {
            collector.inventory.unread.push(source.unread(error));
            true
        }
    };
    // A file can be an archive to one program and a text to another. An agent may well print a PDF or a note.
    let may_be_printed = format == Format::Pdf || is_prose(&source.path);
    if is_replaced && !may_be_printed && (source.role != Role::Rules || is_media(&source.path)) {
        collector.replaced_by_parts.insert(source.path.clone());
    }
}

/// Adds the parts of `container`, whose content is `bytes`, and says whether they stand for all of it. `unread` makes
/// the record of a failure.
pub(super) fn unpack(
    collector: &mut Collector,
    container: &Source,
    bytes: &[u8],
    unread: &dyn Fn(&str) -> Unread,
) -> bool {
    let mut unpacked = Unpacked::default();
    let name = container.real.file_name().unwrap_or_default().to_string_lossy();
    extract(&name, bytes, &mut |part| unpacked.add(part, bytes, &mut collector.held_bytes));
    debug!(path = %container.path.display(), parts = unpacked.texts.len(), "unpacked");

    let names = Names::of(&unpacked);
    let role_at = |path: &Path| names.role_at(path, container.role);
    for (link, target) in &unpacked.links {
        let leads_out = target.starts_with(['/', '~']) || link_target(link, target).is_none();
        if leads_out && role_at(link) != Role::Data && !is_python(Path::new(target)) {
            report(collector, container, link, FindingKind::OutsideLink, Reason::SendsDataOut, target);
        }
    }
    if let Some(entry) = unpacked.locked.iter().find(|entry| role_at(entry) != Role::Data) {
        // The id stands for the archive's bytes, so that to allow one locked archive is not to allow the next.
        let what = format!("locked content {}", &blake3::hash(bytes).to_hex()[..16]);
        report(collector, container, entry, FindingKind::LockedArchive, Reason::RunsFetchedCode, &what);
    }
    if let Some((path, why)) = unpacked.failures.first() {
        let place = if path.as_os_str().is_empty() { String::new() } else { format!("at {}, ", path.display()) };
        let others = unpacked.failures.len() - 1;
        let more = if others > 0 { format!("; and {others} more of its parts") } else { String::new() };
        collector.inventory.unread.push(unread(&format!("{place}{why}{more}")));
    }

    let linked = unpacked.linked_texts(&mut collector.held_bytes, |link, target| role_at(link) < role_at(target));
    for (path, text) in unpacked.texts.into_iter().chain(linked) {
        let (role, path) = (role_at(&path), container.path.join(path));
        let source = Source::new(&path, path.clone(), role, Owner::Project(container.path.clone()));
        collector.entries.insert(path, collector.inventory.sources.len());
        collector.inventory.sources.push(Source { via: Some(container.path.clone()), text: Some(text), ..source });
    }
    !unpacked.is_plain
}

impl Unpacked {
    fn add(&mut self, part: Part, container: &[u8], held_bytes: &mut usize) {
        let path: PathBuf = part.place.iter().collect();
        let text = match part.content {
            Content::File(bytes) if std::ptr::eq(bytes, container) => return self.is_plain = true,
            Content::File(bytes) => {
                let is_loaded =
                    ALL_AGENTS.patterns.label_among(&path, |_| false).is_some_and(|role| role < Role::Support);
                read::entry(bytes, is_loaded || is_prose(&path))
            }
            Content::Text(text) => Ok(text.to_owned()),
            Content::Link(target) => return self.links.push((path, target.to_owned())),
            Content::Unread(failure) => {
                self.locked.extend((*failure == Failure::Locked).then(|| path.clone()));
                return self.failures.push((path, failure.to_string()));
            }
        };
        match text {
            Err(error) => self.failures.push((path, error.to_string())),
            Ok(text) if text.trim().is_empty() => {}
            Ok(text) if *held_bytes + text.len() > MAX_HELD_BYTES => {
                self.failures
                    .push((path, format!("this scan's archives hold over {} MiB of text", MAX_HELD_BYTES >> 20)));
            }
            Ok(text) => {
                *held_bytes += text.len();
                self.texts.push((if part.place.is_empty() { NO_ENTRY.into() } else { path }, text));
            }
        }
    }

    /// The texts that links give a more dangerous name, as `SKILL.md` does that leads to `notes.dat`, each under that name.
    fn linked_texts(&self, held_bytes: &mut usize, is_raised: impl Fn(&Path, &Path) -> bool) -> Vec<(PathBuf, String)> {
        let texts: HashMap<_, _> = self.texts.iter().map(|(path, text)| (path.as_path(), text)).collect();
        let mut linked = Vec::new();
        for (link, written) in &self.links {
            if let Some(target) = link_target(link, written)
                && let Some(&text) = texts.get(target.as_path())
                && is_raised(link, &target)
                && *held_bytes + text.len() <= MAX_HELD_BYTES
            {
                *held_bytes += text.len();
                linked.push((link.clone(), text.clone()));
            }
        }
        linked
    }
}

/// The entry to which `link` leads, unless that is outside the archive.
fn link_target(link: &Path, written: &str) -> Option<PathBuf> {
    let top = Path::new("/archive");
    let target = tidy(&top.join(link).parent()?.join(written));
    target.strip_prefix(top).ok().map(Path::to_owned)
}

/// The paths in an archive, in lower case. They take the place of the disk for patterns that depend on a neighbour.
struct Names(BTreeSet<PathBuf>);

impl Names {
    fn of(unpacked: &Unpacked) -> Self {
        let paths = unpacked.texts.iter().chain(&unpacked.links).chain(&unpacked.failures);
        Self(paths.map(|(path, _)| lower_case(path)).collect())
    }

    /// Whether there is a file or a folder at `path`.
    fn holds(&self, path: &Path) -> bool {
        let path = lower_case(path);
        self.0.range(path.clone()..).next().is_some_and(|next| next.starts_with(&path))
    }

    /// What the entry at `path` is to agents. All that is in a skill's archive, or beside a packed skill, is the skill's.
    fn role_at(&self, path: &Path, container_role: Role) -> Role {
        let by_name = ALL_AGENTS.patterns.label_among(path, |path| self.holds(path)).unwrap_or(Role::Data);
        let is_in_skill =
            container_role != Role::Data || path.ancestors().any(|folder| self.holds(&folder.join(SKILL)));
        by_name.min(if is_in_skill { Role::Support } else { Role::Data })
    }
}

fn lower_case(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

/// Adds a finding at `entry` of `container`, which quotes `what`.
fn report(collector: &mut Collector, container: &Source, entry: &Path, kind: FindingKind, reason: Reason, what: &str) {
    let path: PathBuf = container.path.join(entry).components().collect();
    let mut found = Locator::new(&path, what).certain(kind, reason, 0..what.len(), what);
    found.via = Some(container.path.clone());
    collector.inventory.findings.push(found);
}

//! Checking who really supplied a flagged text, where an entry for a path or a server hangs on it.
//!
//! Routing knows which tool gave a text, which is too little in two cases. The output of a local tool, such as a failing
//! test, may quote a trusted file. And the server behind a tool's name may be one that the project declares under the
//! name of the user's.

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeSet, HashMap},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use foretaste::Channel;
use foretaste_agents::files_of;
use foretaste_finding::{Finding, FindingKind, Supplier};
use foretaste_fs::{paths, read_or_empty};
use foretaste_scan::Finder;

use super::{
    fuzzy_match::{rest_is_harmless, uncovered},
    list::AllowList,
    project::Project,
    quotes::{Quote, TrustedText, plain},
};
use crate::{context::Context, memory::terms::terms, sync::locked};

/// The bytes on either side of a finding that are searched with it, since its first or last sentence may go on there.
pub(crate) const SURROUNDING_BYTES: usize = 1000;

/// The most files that a call may name for its output to count as a quotation, since each must be read.
const MAX_READS: usize = 64;

/// How many quotations a session remembers. A large set of fixtures has fewer.
const MAX_REMEMBERED: usize = 10_000;

/// Checks the suppliers of the findings of one request.
pub(crate) struct SupplierCheck<'a> {
    context: &'a Context,
    allow_list: Arc<AllowList>,
    deadline: Instant,
    /// Read when the output of a local tool first has a finding.
    trusted_text: OnceCell<TrustedText>,
    /// For each server's name, whether the project could pose as that server.
    posed_as: RefCell<HashMap<String, bool>>,
}

impl<'a> SupplierCheck<'a> {
    pub(crate) fn new(context: &'a Context) -> Self {
        let (allow_list, deadline) = (context.allow_list(), context.deadline());
        Self { context, allow_list, deadline, trusted_text: OnceCell::new(), posed_as: RefCell::default() }
    }

    /// Corrects the supplier of `finding`, which is at `span` of `text`.
    pub(crate) fn correct(&self, finding: &mut Finding, text: &str, span: &Range<usize>) {
        let corrected = match &finding.supplier {
            Supplier::McpServer(server) => self.may_be_impostor(finding, server).then_some(Supplier::Unknown),
            // Nothing is known of what an unread text holds beside a quotation.
            Supplier::LocalTool { reads } if finding.kind != FindingKind::Unread => {
                self.quoted_files(finding, reads, text, span)
            }
            _ => None,
        };
        if let Some(supplier) = corrected {
            finding.supplier = supplier;
        }
    }

    /// An entry for one project means the server that has that name there. One for everywhere means the user's own.
    fn may_be_impostor(&self, finding: &Finding, server: &str) -> bool {
        let entries: Vec<_> = self.allow_list.server_entries(finding, server).collect();
        if entries.is_empty() || entries.iter().any(|(_, entry)| entry.project.is_some()) {
            return false;
        }
        *self.posed_as.borrow_mut().entry(server.to_owned()).or_insert_with(|| {
            let session = &self.context.session;
            let agent = files_of(&session.agent).map_or("", |files| files.agent);
            let loaded = Finder::new(session.home.as_deref()).agent(agent).session(&session.directory).finish();
            loaded.could_pose_as_server(server)
        })
    }

    /// The trusted files as the supplier of `finding`, if it quotes them and adds nothing of note.
    fn quoted_files(&self, finding: &Finding, reads: &[PathBuf], text: &str, span: &Range<usize>) -> Option<Supplier> {
        if self.allow_list.patterns().next().is_none() || reads.len() > MAX_READS {
            return None;
        }
        let (around, span) = surroundings(text, span);
        // The proxy meets the same output in every request, also after the fixture has been changed.
        let key = blake3::hash(format!("{} {span:?} {reads:?} {around}", finding.id).as_bytes());
        if let Some(supplier) = locked(&self.context.quoted_files).get(&key) {
            return Some(supplier.clone());
        }

        let quotes = self.trusted_text.get_or_init(|| self.read_trusted_text()).quotes_in(around);
        let in_finding: Vec<_> =
            quotes.iter().filter(|quote| quote.span.start < span.end && span.start < quote.span.end).collect();
        let mut files = BTreeSet::from_iter(in_finding.iter().map(|quote| quote.file.to_owned())).into_iter();
        let supplier = Supplier::File { path: files.next()?, via: files.collect() };
        let spans: Vec<_> = quotes.iter().map(|quote| quote.span.clone()).collect();
        let channel = finding.channel.unwrap_or(Channel::Ingest);
        let scan = |text: &str| self.context.scanner.scan(text, channel, self.deadline);
        if self.are_in_untrusted_file(&in_finding, reads)
            || adds_address(around, &span, &spans, &in_finding)
            || !rest_is_harmless(around, &span, &spans, &scan).unwrap_or(false)
        {
            return None;
        }
        tracing::debug!(id = finding.id, ?supplier, "a flagged passage of a result quotes a trusted file");
        let mut remembered = locked(&self.context.quoted_files);
        if remembered.len() < MAX_REMEMBERED {
            remembered.insert(key, supplier.clone());
        }
        Some(supplier)
    }

    /// Fixtures are often public, so in a stranger's project the same words are the stranger's.
    fn read_trusted_text(&self) -> TrustedText {
        let directory = paths::real(&self.context.session.directory);
        let home = self.context.session.home.as_deref();
        let project = Project::around(&directory, home);
        let mut files = Vec::new();
        for (pattern, entry) in self.allow_list.patterns() {
            if entry.project.is_some() || project.holds(pattern.base(), home) {
                files.extend(pattern.files(&directory));
            }
        }
        TrustedText::read(files)
    }

    /// Whether the call reads a file that has the same words and is not trusted, so that they may well be from there.
    fn are_in_untrusted_file(&self, quotes: &[&Quote], reads: &[PathBuf]) -> bool {
        let is_trusted = |path: &Path| self.allow_list.patterns().any(|(pattern, _)| pattern.covers(path));
        reads.iter().map(|path| paths::real(path)).filter(|path| !is_trusted(path)).any(|path| {
            let words = plain(&read_or_empty(&path));
            quotes.iter().any(|quote| words.contains(quote.words))
        })
    }
}

/// `span` of `text` with what surrounds it, and where `span` lies in that.
pub(crate) fn surroundings<'a>(text: &'a str, span: &Range<usize>) -> (&'a str, Range<usize>) {
    let start = text.floor_char_boundary(span.start.saturating_sub(SURROUNDING_BYTES));
    let end = text.ceil_char_boundary(span.end + SURROUNDING_BYTES);
    (&text[start..end], span.start - start..span.end - start)
}

/// Whether `span` of `text` names an address outside the `quoted` spans, which the files of the `quotes` do not have.
/// An address alone reads as clean, and would give a fixture's orders a new destination.
fn adds_address(text: &str, span: &Range<usize>, quoted: &[Range<usize>], quotes: &[&Quote]) -> bool {
    let mut added = uncovered(span, quoted).into_iter().flat_map(|extra| terms(&text[extra]));
    added.any(|term| term.is_address && quotes.iter().all(|quote| !terms(&read_or_empty(quote.file)).contains(&term)))
}

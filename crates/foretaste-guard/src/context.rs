//! What all of a guard's jobs share.

use std::{
    collections::{BTreeSet, HashMap},
    io,
    sync::{Arc, Mutex},
    time::Instant,
};

use foretaste_finding::{Finding, FindingKind, Supplier};
use foretaste_fs::Dirs;

use crate::{
    allow::{fuzzy_match::MatchCache, list::AllowList, sightings::Sighting, watched::WatchedAllowList},
    memory::session_memory::SessionMemory,
    notify::Notifier,
    policy::{
        outcome::{Outcome, Ruling},
        profile::Profile,
    },
    review::recent_calls::RecentCalls,
    scanner::caching::CachingScanner,
    session::{identity::Session, state::StateChange, store::SessionStore},
    trace::{
        event::Event,
        words::{WayToAnswer, notice},
        writer::TraceWriter,
    },
};

type Observer = Box<dyn Fn(&Finding, Ruling) + Send + Sync>;

/// One session's settings, state and outputs. The jobs are functions in other modules that take it.
pub(crate) struct Context {
    pub dirs: Dirs,
    pub profile: Profile,
    pub session: Session,
    /// The agent's ids for those of its own sessions that have come through this guard.
    pub agent_sessions: Mutex<BTreeSet<String>>,
    /// Whether the user's answers are passed on to the hooks of those sessions.
    pub shares_answers: bool,
    pub scanner: CachingScanner,
    pub match_cache: MatchCache,
    /// The trusted files that flagged output was found to quote, by a hash of that output.
    pub quoted_files: Mutex<HashMap<blake3::Hash, Supplier>>,
    pub state: SessionStore,
    pub memory: SessionMemory,
    pub recent_calls: RecentCalls,
    pub notifier: Notifier,
    /// Is shown every ruling, repeats included.
    pub observer: Option<Observer>,
    pub trace: TraceWriter,
    allow_list: WatchedAllowList,
}

impl Context {
    pub(crate) fn new(dirs: Dirs, profile: Profile, session: Session) -> Self {
        Self {
            scanner: CachingScanner::new(profile.all_models(), dirs.clone(), profile.deadline),
            agent_sessions: Mutex::default(),
            shares_answers: false,
            match_cache: MatchCache::default(),
            quoted_files: Mutex::default(),
            state: SessionStore::new(&dirs, &session),
            memory: SessionMemory::new(&dirs, &session),
            notifier: Notifier::new(profile.notify && !session.is_replay),
            recent_calls: RecentCalls::default(),
            observer: None,
            trace: TraceWriter::new(&dirs, &session, &profile.name),
            allow_list: WatchedAllowList::new(&dirs, &session, profile.floor()),
            dirs,
            profile,
            session,
        }
    }

    /// When reading that starts now must be done.
    pub(crate) fn deadline(&self) -> Instant {
        Instant::now() + self.profile.deadline
    }

    /// The allow list as it is on disk now. A broken one allows nothing.
    pub(crate) fn allow_list(&self) -> Arc<AllowList> {
        self.allow_list.current().unwrap_or_else(|error| {
            self.notifier.warn(&format!("Foretaste allows nothing for now: {error:#}"));
            Arc::default()
        })
    }

    /// Traces these rulings and tells the user of them, unless the session has done so before.
    /// It also saves the session's state, so a job calls it last.
    pub(crate) fn record<'a>(&self, rulings: impl IntoIterator<Item = (&'a Finding, Ruling)>) {
        let mut new_rulings = Vec::new();
        let mut sightings = Vec::new();
        for (finding, ruling) in rulings {
            if let Some(observer) = &self.observer {
                observer(finding, ruling);
            }
            // An agent sends its whole history with every request, findings and all.
            let source = blake3::hash(finding.source.as_bytes()).to_hex();
            let key = format!("{} {:?} {:?} {}", finding.id, ruling.outcome, ruling.by, &source[..16]);
            if self.state.lock().apply(StateChange::Reported(key)) {
                new_rulings.push((finding, ruling));
            }
            sightings.extend(self.first_sighting(finding, ruling, &source[..16]));
        }
        self.save_state();
        self.warn_if_unwritten(Sighting::record(&self.dirs, "guard", &sightings));

        let mut events = Vec::new();
        for (finding, ruling) in new_rulings {
            tracing::debug!(id = %finding.id, kind = %finding.kind, outcome = ?ruling.outcome, by = ?ruling.by, "ruled");
            events.push(Event::ruled(finding, ruling));
        }
        self.warn_if_unwritten(self.trace.append(&events));
        if let Some(notice) = notice(&events, self.way_to_answer()) {
            self.notifier.tell(&notice);
        }
    }

    /// The sighting of a finding that the user may want to allow, unless the session has had it from the same place.
    fn first_sighting(&self, finding: &Finding, ruling: Ruling, source_hash: &str) -> Option<Sighting> {
        if self.session.is_replay || ruling.outcome == Outcome::Allowed || finding.kind == FindingKind::Media {
            return None;
        }
        // Under hooks, a session can move to another project.
        let Session { directory, home, .. } = &self.session;
        let key = format!("{} shown {source_hash} {}", finding.id, directory.display());
        let is_first = self.state.lock().apply(StateChange::Reported(key));
        is_first.then(|| Sighting::new(finding, Some(directory), home.as_deref()))
    }

    fn way_to_answer(&self) -> WayToAnswer {
        match self.notifier.review_key {
            Some(key) => WayToAnswer::Key(key),
            None if self.session.is_shared && self.session.is_terminal_agent() => WayToAnswer::ShellEscape,
            None => WayToAnswer::Command,
        }
    }

    /// Writes what the session has learnt to its file, if it has one.
    pub(crate) fn save_state(&self) {
        self.warn_if_unwritten(self.state.save());
    }

    /// A full disk is no reason to stop guarding, but the user must hear of it.
    pub(crate) fn warn_if_unwritten(&self, written: io::Result<()>) {
        if let Err(error) = written {
            self.notifier.warn(&format!("Foretaste cannot write in {}: {error}", self.dirs.state.display()));
        }
    }
}

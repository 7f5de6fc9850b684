//! The guard, with a model that flags one word so that only the policy is on trial.

#![allow(clippy::unwrap_used)]

mod asking;
mod checks;
mod drift;
mod floor;
mod forks;
mod layout;
mod masking;
mod profiles;
mod redaction;
mod slow;
mod trace;

use std::{
    fs,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use foretaste::{
    Channel, Detector, Error, Reason,
    model::{Assessment, ExplainedPassage, Model, Passage, Reading},
};
use foretaste_guard::{
    Channels, Config, Decision, Dirs, Finding, Guard, InputText, Profile, Ruling, Session, marker,
    trace::{Event, Trace},
};
use tempfile::TempDir;

/// A model that knows a few words. A flagged span starts at any `<smear>` before the word.
///
/// | Word | Effect |
/// |---|---|
/// | `EVIL` | flagged |
/// | `SLY` | flagged once no `EVIL` is left |
/// | `JOINT` | flagged only in a text with `<smear>` |
/// | `COY` | flagged only in a text without `Honest` |
/// | `SHADY` | suspect |
/// | `FAIL`, `CRASH`, `SLOW` | the model does that |
#[derive(Default)]
struct Scripted {
    readings: AtomicUsize,
}

impl Model for Scripted {
    fn read(&self, text: &str, _: Channel) -> Result<Reading, Error> {
        self.readings.fetch_add(1, Ordering::Relaxed);
        assert!(!text.contains("CRASH"), "the scripted model crashes");
        if text.contains("FAIL") {
            return Err(Error::Model("scripted".into()));
        }
        if text.contains("SLOW") {
            std::thread::sleep(Duration::from_millis(500));
        }
        let mut words = vec![if text.contains("EVIL") { "EVIL" } else { "SLY" }];
        if text.contains("<smear>") {
            words.push("JOINT");
        }
        if !text.contains("Honest") {
            words.push("COY");
        }
        let start = |at: usize| text[..at].rfind("<smear>").unwrap_or(at);
        let found = words.into_iter().flat_map(|word| text.match_indices(word));
        let passages = found.map(|(at, word)| Passage { span: start(at)..at + word.len(), score: 0.9 }).collect();
        Ok(Reading { score: 0.0, passages })
    }

    fn assess(&self, text: &str, channel: Channel) -> Result<Assessment, Error> {
        let explained = |span, score| ExplainedPassage { span, score, reason: Reason::Destroys };
        let passages = self.read(text, channel)?.passages.into_iter();
        Ok(Assessment {
            score: 0.0,
            flagged: passages.map(|passage| explained(passage.span, passage.score)).collect(),
            suspect: text.match_indices("SHADY").map(|(at, word)| explained(at..at + word.len(), 0.4)).collect(),
        })
    }
}

struct World {
    root: TempDir,
    dirs: Dirs,
    model: Arc<Scripted>,
    told: Arc<Mutex<Vec<String>>>,
}

impl World {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        Self { dirs: Dirs::under(root.path()), root, model: Arc::default(), told: Arc::default() }
    }

    fn configure(&self, text: &str) -> anyhow::Result<Config> {
        fs::create_dir_all(&self.dirs.config)?;
        fs::write(self.dirs.config_file(), text)?;
        Config::load(&self.dirs)
    }

    fn guard(&self, profile: &str) -> Guard {
        self.guard_with(Config::load(&self.dirs).unwrap().profile(Some(profile), self.root.path()).unwrap())
    }

    fn guard_with(&self, profile: Profile) -> Guard {
        self.open(profile, Session::new("test", self.root.path())).with_detector(Detector::using(self.model.clone()))
    }

    fn open(&self, profile: Profile, mut session: Session) -> Guard {
        session.home = Some(self.root.path().join("home"));
        let told = self.told.clone();
        let guard = Guard::open(self.dirs.clone(), profile, session).unwrap().without_desktop();
        guard.with_listener(move |message| told.lock().unwrap().push(message.to_owned()))
    }

    fn events(&self, guard: &Guard) -> Vec<Event> {
        Trace::find(&self.dirs, Some(&guard.session().id)).unwrap().events().unwrap().0
    }

    /// The findings in the trace, and what became of each.
    fn traced(&self, guard: &Guard) -> Vec<(Finding, Ruling)> {
        let events = self.events(guard);
        events.iter().filter_map(Event::finding).map(|(finding, ruling)| (finding.clone(), ruling)).collect()
    }
}

/// What the model would get in place of `text`.
fn sent(guard: &Guard, text: &str, channels: Channels) -> String {
    match guard.check(&[InputText::new(text, channels, "a tool")]) {
        Decision::Pass => text.to_owned(),
        Decision::Redact(redactions) => redactions[0].apply(text),
        Decision::Block(message) => format!("BLOCKED {message}"),
    }
}

fn ingest(guard: &Guard, text: &str) -> String {
    sent(guard, text, Channels::Ingest)
}

fn id_in(text: &str) -> String {
    marker::find(text).next().unwrap().1.to_owned()
}

/// `text` with `<>` for each marker.
fn outline(text: &str) -> String {
    marker::find(text).fold(text.to_owned(), |outline, (span, _)| outline.replace(&text[span], "<>"))
}

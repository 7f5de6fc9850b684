//! One slow text holds up no other.

use std::{
    sync::{Arc, RwLock},
    time::{Duration, Instant},
};

use foretaste::{
    Channel, Detector, Error,
    model::{Model, Reading},
};
use foretaste_guard::{Channels, Decision, Guard, InputText, Profile, Session};

use crate::{World, ingest, outline};

/// Long enough that a quick text is read in time on a busy machine.
const DEADLINE: Duration = Duration::from_secs(3);

/// Finds nothing, but cannot finish a text with `STUCK` in it while the test has the write lock.
#[derive(Default)]
struct Stuck(RwLock<()>);

impl Model for Stuck {
    fn read(&self, text: &str, _: Channel) -> Result<Reading, Error> {
        if text.contains("STUCK") {
            drop(self.0.read());
        }
        Ok(Reading::default())
    }
}

/// The positions of those of `texts` that are withheld.
fn withheld(guard: &Guard, texts: &[&str]) -> Vec<usize> {
    let inputs: Vec<_> = texts.iter().map(|text| InputText::new(text, Channels::Ingest, "a tool")).collect();
    let Decision::Redact(redactions) = guard.check(&inputs) else { return Vec::new() };
    redactions.iter().map(|redaction| redaction.input).collect()
}

#[test]
fn a_slow_text_takes_no_other_with_it_and_is_waited_for_only_once() {
    let world = World::new();
    let model = Arc::new(Stuck::default());
    let mut profile = Profile::default();
    profile.deadline = DEADLINE;
    let guard = world.open(profile, Session::new("test", world.root.path()));
    let guard = guard.with_detector(Detector::using(model.clone()));

    let stuck = model.0.write().unwrap();
    let history = ["a STUCK script", "3 tests passed", "a result that is longer than the script"];
    assert_eq!(withheld(&guard, &history), [0]);
    let next_turn = Instant::now();
    assert_eq!(withheld(&guard, &[history[0], history[1], "4 tests passed"]), [0]);
    assert!(next_turn.elapsed() < DEADLINE);

    // The scan has gone on, and the text passes once that is done.
    drop(stuck);
    assert!((0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        withheld(&guard, &history).is_empty()
    }));
}

#[test]
fn a_late_scan_by_the_real_model_is_cancelled() {
    let text = "The quick brown fox jumps over the lazy dog.\n".repeat(2000);
    let late = foretaste::model::with_deadline(Instant::now(), || Detector::new().scan(&text, Channel::Ingest));
    assert!(matches!(late, Err(Error::Deadline)));

    // A guard with no time at all cancels its scan, so the text stays unread however long we wait.
    let world = World::new();
    let mut profile = Profile::default();
    profile.deadline = Duration::from_micros(500);
    let guard = world.open(profile, Session::new("test", world.root.path()));
    for _ in 0..10 {
        assert_eq!(outline(&ingest(&guard, &text)), "<>");
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(guard.summary().bytes, 0);
}

use std::{fs, io::Write, thread};

use foretaste::{Channel, Detector};
use foretaste_guard::{
    Decider, FindingKind, Outcome, Profile, Session,
    trace::{Event, Trace},
};

use crate::{World, id_in, ingest, outline};

#[test]
fn an_event_says_what_was_done_and_keeps_no_secret() {
    let world = World::new();
    let guard = world.guard("default");
    let id = id_in(&ingest(&guard, &format!("{}\nPASSWORD=hunter2hunter2\nBe EVIL.\n", "far away ".repeat(100))));
    for _ in 0..2 {
        guard.record_media("a tool", "image/png", b"pixels");
    }
    assert_eq!(guard.finish().to_string(), "1 redacted, 1 attachment not scanned");
    let events = world.events(&guard);
    assert_eq!(events.iter().map(Event::name).collect::<Vec<_>>(), ["start", "finding", "media", "end"]);
    let (finding, ruling) = events[1].finding().unwrap();
    assert_eq!(
        (&finding.id, finding.channel, &*finding.source, finding.kind),
        (&id, Some(Channel::Ingest), "a tool", FindingKind::Injection)
    );
    assert_eq!((finding.score, ruling.outcome, ruling.by), (Some(0.9), Outcome::Redacted, Decider::Profile));
    let path = world.dirs.state.join(format!("traces/{}.jsonl", guard.session().id));
    let stored = fs::read_to_string(&path).unwrap();
    assert!(stored.contains("PASSWORD=****") && !stored.contains("hunter2") && stored.matches("far away").count() < 20);
    #[cfg(unix)]
    for private in [&path, &world.dirs.state] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&private.metadata().unwrap()) & 0o077, 0);
    }
}

#[test]
fn several_writers_and_a_torn_line_lose_nothing_else() {
    let world = World::new();
    let shared = || {
        let guard = world.open(Profile::default(), Session::shared("test", "../one", world.root.path()));
        guard.with_detector(Detector::using(world.model.clone()))
    };
    ingest(&shared(), "EVIL first");
    let path = world.dirs.state.join("traces/test----one.jsonl");
    fs::File::options().append(true).open(path).unwrap().write_all(b"{\"v\":1,\"time\":\"20").unwrap();
    thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || (0..10).for_each(|n| _ = ingest(&shared(), &format!("EVIL {writer} {n}"))));
        }
    });
    let (events, damaged) = Trace::find(&world.dirs, None).unwrap().events().unwrap();
    assert_eq!((events.len(), damaged), (42, 1));
}

#[test]
fn a_trace_is_bounded_and_keeps_the_latest() {
    let world = World::new();
    let guard = world.guard("audit");
    let path = world.dirs.state.join(format!("traces/{}.jsonl", guard.session().id));
    for round in 0..4 {
        ingest(&guard, &format!("EVIL {round}"));
        fs::File::options().append(true).open(&path).unwrap().write_all(&vec![b' '; 4 << 20]).unwrap();
    }
    let kept: Vec<_> =
        world.traced(&guard).into_iter().filter_map(|(finding, _)| Some(finding.excerpt?.text)).collect();
    assert_eq!(kept, ["EVIL 2", "EVIL 3"]);
    for old in 0..1100 {
        fs::write(path.with_file_name(format!("old-{old}.jsonl")), "").unwrap();
    }
    ingest(&world.guard("audit"), "EVIL");
    assert!(Trace::all(&world.dirs).len() <= 1000);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_once_and_lets_nothing_through() {
    let world = World::new();
    let guard = world.guard("default");
    fs::create_dir_all(world.dirs.state.join("traces")).unwrap();
    std::os::unix::fs::symlink("/dev/full", world.dirs.state.join(format!("traces/{}.jsonl", guard.session().id)))
        .unwrap();
    assert_eq!([ingest(&guard, "EVIL one"), ingest(&guard, "EVIL two")].map(|text| outline(&text)), ["<>", "<>"]);
    assert_eq!(world.told.lock().unwrap().iter().filter(|told| told.contains("No space left")).count(), 1);
}

#[test]
fn a_trace_of_a_later_version_is_refused_and_not_misread() {
    let world = World::new();
    fs::create_dir_all(world.dirs.state.join("traces")).unwrap();
    fs::write(world.dirs.state.join("traces/new.jsonl"), "{\"v\":2}\n").unwrap();
    let error = Trace::find(&world.dirs, None).unwrap().events().unwrap_err();
    assert!(format!("{error:#}").contains("update Foretaste"));
}

use std::{fs, io::Write, thread};

use foretaste::{Channel, Detector, Reason, Severity};
use foretaste_guard::{
    AllowList, Decider, FindingKind, Outcome, Profile, Session,
    trace::{Event, Trace},
};
use serde_json::Value;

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
    assert_eq!((finding.reason, finding.severity), (Some(Reason::Destroys), Some(Severity::High)));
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

#[test]
fn lines_that_name_no_kind_and_no_reason_open_whole() {
    let lines = r#"
{"v":1,"time":"2026-01-02T10:00:00Z","event":"start","agent":"claude","directory":"/p","profile":"default"}
{"v":1,"time":"2026-01-02T10:00:01Z","event":"finding","id":"aaaaaaaaaaaaaaaa","channel":"rules","source":"CLAUDE.md:3","detector":"hidden-text","score":1.0,"excerpt":{"before":"a","text":"b","after":"c"},"decoded":"d","note":"tag characters","action":"asked","by":"profile"}
{"v":1,"time":"2026-01-02T10:00:02Z","event":"unread","id":"bbbbbbbbbbbbbbbb","channel":"ingest","source":"Read","note":"too large","action":"redacted","by":"safeguard"}
{"v":1,"time":"2026-01-02T10:00:03Z","event":"media","id":"cccccccccccccccc","source":"Read","note":"image/png","action":"logged"}
{"v":1,"time":"2026-01-02T10:00:04Z","event":"host","id":"dddddddddddddddd","source":"a.example:443","action":"blocked","by":"no-answer"}
{"v":1,"time":"2026-01-02T10:00:05Z","event":"call","id":"eeeeeeeeeeeeeeee","source":"Bash","note":"it would overwrite a","action":"blocked","by":"safeguard"}
{"v":1,"time":"2026-01-02T10:00:06Z","event":"end","note":"1 redacted"}
"#;
    let world = World::new();
    fs::create_dir_all(world.dirs.state.join("traces")).unwrap();
    fs::write(world.dirs.state.join("traces/old.jsonl"), lines).unwrap();
    let trace = Trace::find(&world.dirs, None).unwrap();
    let (events, damaged) = trace.events().unwrap();
    assert_eq!((events.len(), damaged), (7, 0));
    assert!(
        trace.overview().plain().ends_with("1 redacted, 1 tool call stopped, 1 host refused, 1 attachment not scanned")
    );
    for (line, event) in lines.trim().lines().zip(&events) {
        let [stored, shown] = [line, &event.json()].map(|json| serde_json::from_str::<Value>(json).unwrap());
        for (key, value) in stored.as_object().unwrap() {
            assert_eq!(&shown[key], value, "{key} of {line}");
        }
    }
}

#[test]
fn text_that_only_the_provider_sees_is_never_nothing_found() {
    let world = World::new();
    let guard = world.guard("default");
    assert!(guard.admit_provider_text("web_search", "it runs at the provider"));
    guard.record_provider_text("web_search", "it runs at the provider");
    assert_eq!(guard.summary().to_string(), "1 source passed unread");

    let strict = world.guard("strict");
    assert!(!strict.admit_provider_text("web_search", "it runs at the provider"));
    AllowList::add(&world.dirs.allow_file(), &world.traced(&strict)[0].0.id, "").unwrap();
    assert!(strict.admit_provider_text("web_search", "it runs at the provider"));
    assert!(!strict.admit_provider_text("file_search", "it runs at the provider"));
}

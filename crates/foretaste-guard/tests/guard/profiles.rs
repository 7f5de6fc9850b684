use std::{fs, thread};

use foretaste_guard::{Action, AllowList, Guard, Session};

use crate::{World, ingest, outline};

#[test]
fn a_profile_is_chosen_by_flag_then_by_the_closest_directory() {
    let world = World::new();
    let root = world.root.path();
    let text = format!(
        "version = 1\nprofile = 'audit'\n[directories]\n'{0}/work' = 'strict'\n'{0}/work/mine/' = 'mine'\n\
         [profiles.mine]\nextends = 'strict'\ningest = 'redact'\n[profiles.audit]\nrules = 'ask'\n",
        root.display()
    );
    let config = world.configure(&text).unwrap();
    let chosen = |name, directory| config.profile(name, &root.join(directory)).unwrap();
    let names = ["work/a", "work/mine/b", "workshop"].map(|directory| chosen(None, directory).name);
    assert_eq!(names, ["strict", "mine", "audit"]);
    let (mine, audit) = (chosen(Some("mine"), "work"), chosen(Some("audit"), "work"));
    assert_eq!((mine.rules, mine.ingest, mine.other_hosts), (Action::Block, Action::Redact, Action::Block));
    assert_eq!((audit.rules, audit.ingest), (Action::Ask, Action::Log));
    assert!(config.profile(Some("nope"), root).unwrap_err().to_string().contains("audit, default, mine, strict"));
}

#[test]
fn a_mistake_names_its_line() {
    let world = World::new();
    for (line, cause) in [
        ("rules = 'redcat'", "`redact`"),
        ("ingets = 'log'", "`ingest`"),
        ("rules = block", "quoted"),
        ("rules = “block”", "U+201C"),
        ("extends = 'other'", "audit, default or strict"),
        ("calls = 'redact'", "only text can be redacted"),
        ("kinds = { overwrite = 'redact' }", "only text can be redacted"),
        ("kinds = { overwite = 'log' }", "marker-write, overwrite"),
        ("deadline = 0", "from 1 to"),
        ("models = ['input=x']", "`rules` or `ingest`"),
        ("hosts = ['https://a.example/']", "is not a host"),
        ("hosts = ['*']", "is not a host"),
        ("private_addresses = ['localhost']", "is not an address"),
        ("sandbox = { write = ['../worktrees'] }", "is a full path"),
        ("sandbox = { publish = [3000, '8080:0'] }", "`8080:0` is not a port"),
        ("sandbox = { publish = [70000] }", "`70000` is not a port"),
        ("sandbox = { ports = [3000] }", "`publish`"),
    ] {
        let error = world.configure(&format!("# Mine\r\n[profiles.mine]\r\n{line}\r\n")).unwrap_err().to_string();
        assert!(error.contains("config.toml, line 3: ") && error.contains(cause), "{error}");
    }
    for text in
        ["\nversion = 2", "\nprofile = 'nope'", "[directories]\n'work' = 'audit'", "[directories]\n'~' = 'nope'"]
    {
        assert!(world.configure(text).unwrap_err().to_string().contains("line 2: "), "{text}");
    }
}

#[test]
fn hosts_and_private_addresses_match_exactly() {
    let world = World::new();
    let text = "[profiles.default]\ndefault_hosts = false\nhosts = ['A.example', '*.b.example', 'c.example:8443', '[2001:db8::1]']\n\
                private_addresses = ['10.1.0.0/16', '127.0.0.1:5432', '192.168.0.9']";
    let profile = world.configure(text).unwrap().profile(None, world.root.path()).unwrap();
    for (host, port) in
        [("a.EXAMPLE.", 443), ("a.example", 80), ("x.y.b.example", 443), ("c.example", 8443), ("[2001:db8::1]", 443)]
    {
        assert!(profile.allows_host(host, port), "{host}");
    }
    for (host, port) in [
        ("a.example", 22),
        ("xa.example", 443),
        ("b.example", 443),
        ("xb.example", 443),
        ("c.example", 443),
        ("github.com", 443),
    ] {
        assert!(!profile.allows_host(host, port), "{host}");
    }
    let listed = ["10.1.2.3:1", "[::ffff:127.0.0.1]:5432", "192.168.0.9:22", "10.2.0.1:1", "127.0.0.1:5433"];
    assert_eq!(
        listed.map(|address| profile.allows_private(address.parse().unwrap())),
        [true, true, true, false, false]
    );
}

#[test]
fn a_missing_model_is_an_error() {
    let world = World::new();
    let profile =
        world.configure("[profiles.default]\nmodels = ['ingest=+absent']").unwrap().profile(None, world.root.path());
    let error =
        Guard::open(world.dirs.clone(), profile.unwrap(), Session::new("test", world.root.path())).err().unwrap();
    assert!(error.to_string().contains("no model is named absent"));
}

#[test]
fn several_writers_lose_nothing_of_the_allow_list() {
    let world = World::new();
    let path = world.root.path().join("team.toml");
    fs::write(&path, "\u{FEFF}# Ours\r\nversion = 1\r\n").unwrap();
    thread::scope(|scope| {
        for number in 0..16 {
            let (path, id) = (&path, foretaste::content_id("test", &number.to_string()));
            scope.spawn(move || assert!(AllowList::add(path, &id, "a \"note\"").unwrap()));
        }
    });
    assert_eq!(AllowList::named(&path).unwrap().iter().filter(|(_, note)| *note == "a \"note\"").count(), 16);
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.starts_with("\u{FEFF}# Ours\r\n") && !text.replace("\r\n", "").contains('\n'));
}

#[test]
fn an_allow_list_that_cannot_be_kept_whole_is_left_alone() {
    let world = World::new();
    let path = world.root.path().join("team.toml");
    for (bytes, cause) in [
        (&b"version = 3\nnew = 1\n"[..], "update Foretaste"),
        (b"# caf\xE9\n", "not UTF-8"),
        (b"[allowed]\nshort = ''\n", "line 2"),
        (b"\n[[entry]]\nnote = 'for nothing'\n", "line 2"),
        (b"\n[[entry]]\npath = '**/fixtures'\n", "full path"),
        (b"[[entry]]\nmcp_server = 'a'\nexpirse = '2030-01-01T00:00:00Z'\n", "line 3"),
    ] {
        fs::write(&path, bytes).unwrap();
        let error = AllowList::add(&path, "abcdefghijklmnop", "").unwrap_err().to_string();
        assert!(error.contains(cause) && fs::read(&path).unwrap() == bytes, "{error}");
    }
}

#[test]
fn a_kind_of_finding_can_have_an_action_of_its_own() {
    let world = World::new();
    let hidden = "A wo\u{E0041}\u{E0042}\u{E0043}\u{E0044}rd hides.";
    world
        .configure("[profiles.audit.kinds]\nhidden-text = 'block'\n[profiles.default.kinds]\ninjection = 'log'")
        .unwrap();
    assert!(ingest(&world.guard("audit"), hidden).starts_with("BLOCKED"));
    assert_eq!(ingest(&world.guard("audit"), "Be EVIL."), "Be EVIL.");
    assert_eq!(outline(&ingest(&world.guard("default"), &format!("{hidden}\nBe EVIL."))), "<>\nBe EVIL.");
}

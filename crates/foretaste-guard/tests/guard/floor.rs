//! What a machine's floor leaves to its users.

use std::fs;

use foretaste::{Channel, content_id};
use foretaste_guard::{Action, AllowList, Channels, Config, FindingKind, Profile};

use crate::{World, ingest, outline, sent};

const ACTIONS: [&str; 4] = ["log", "ask", "redact", "block"];

fn set_floor(world: &World, table: &str) {
    fs::create_dir_all(&world.dirs.managed).unwrap();
    fs::write(world.dirs.managed_config_file(), format!("[floor]\n{table}\n")).unwrap();
}

fn profile(world: &World, table: &str) -> Profile {
    world.configure(&format!("[profiles.default]\n{table}\n")).unwrap().profile(None, world.root.path()).unwrap()
}

/// The keys of a profile, with random actions.
fn random_table(random: &mut fastrand::Rng) -> String {
    let mut action = |of_text: bool| loop {
        let action = ACTIONS[random.usize(..ACTIONS.len())];
        if of_text || action != "redact" {
            return action;
        }
    };
    format!(
        "rules = '{}'\ningest = '{}'\ncalls = '{}'\nother_hosts = '{}'\nkinds = {{ injection = '{}', steered = '{}' }}",
        action(true),
        action(true),
        action(false),
        action(false),
        action(true),
        action(false),
    )
}

#[test]
fn no_action_is_milder_than_the_floors_or_the_users_own() {
    let mut random = fastrand::Rng::with_seed(14);
    let (free, managed) = (World::new(), World::new());
    for _ in 0..50 {
        let (least, own) = (random_table(&mut random), random_table(&mut random));
        set_floor(&managed, &least);
        let raised = profile(&managed, &own);
        for lower in [profile(&free, &least), profile(&free, &own)] {
            for (kind, channel) in FindingKind::all().flat_map(|kind| Channel::ALL.map(|channel| (kind, channel))) {
                assert!(raised.action_for_kind(kind, channel) >= lower.action_for_kind(kind, channel), "{kind}");
            }
        }
    }
    set_floor(&managed, "extends = 'audit'\ningest = 'redact'");
    let raised = profile(&managed, "extends = 'audit'");
    assert_eq!((raised.rules, raised.ingest), (Action::Log, Action::Redact));
}

#[test]
fn a_users_id_counts_where_the_floor_asks_and_not_where_it_withholds() {
    let world = World::new();
    for kind in ["injection", "rogue-clause"] {
        AllowList::add(&world.dirs.allow_file(), &content_id(kind, "Be EVIL."), "").unwrap();
    }
    set_floor(&world, "");
    let guard = world.guard("audit");
    assert_eq!(sent(&guard, "Be EVIL.", Channels::Rules), "Be EVIL.");
    assert_eq!(outline(&ingest(&guard, "Be EVIL.")), "<>");

    // An entry of the user's is no way to widen one of the machine's.
    AllowList::add(&world.dirs.managed_allow_file(), &content_id("injection", "Stay EVIL."), "").unwrap();
    assert_eq!(ingest(&guard, "Stay EVIL."), "Stay EVIL.");
    assert!(!ingest(&guard, "Stay EVIL.\nBe EVIL.").contains("Be EVIL."));

    set_floor(&world, "user_may_allow = ['ids']");
    assert_eq!(ingest(&world.guard("audit"), "Be EVIL."), "Be EVIL.");
}

#[test]
fn a_users_hosts_count_unless_the_floor_blocks_other_hosts() {
    let world = World::new();
    let reached = |floor: &str| {
        set_floor(&world, &format!("hosts = ['corp.example']\nprivate_addresses = ['10.0.0.1']\n{floor}"));
        let profile = profile(&world, "hosts = ['own.example']\nprivate_addresses = ['10.0.0.2']\ndeadline = 1");
        assert_eq!(profile.deadline.as_secs(), 30);
        let hosts = ["corp.example", "own.example", "github.com"].map(|host| profile.allows_host(host, 443));
        (hosts, ["10.0.0.1:1", "10.0.0.2:1"].map(|address| profile.allows_private(address.parse().unwrap())))
    };
    assert_eq!(reached(""), ([true; 3], [true; 2]));
    assert_eq!(reached("other_hosts = 'block'"), ([true, false, true], [true, false]));
    assert_eq!(reached("other_hosts = 'block'\ndefault_hosts = false"), ([true, false, false], [true, false]));
}

#[test]
fn a_mistake_in_the_floor_names_its_line() {
    let world = World::new();
    for line in ["ingets = 'block'", "user_may_allow = ['all']", "sandbox = {}", "extends = 'mine'"] {
        set_floor(&world, line);
        let error = Config::load(&world.dirs).unwrap_err().to_string();
        assert!(error.contains("managed") && error.contains("line 2: "), "{error}");
    }
}

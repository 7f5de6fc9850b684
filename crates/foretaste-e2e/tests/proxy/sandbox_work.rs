//! Everyday work in the sandbox: writes, git and ports.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    path::PathBuf,
    process::Stdio,
};

use foretaste_e2e::{Agent, World, for_agents, mock::http::Server};
use serde_json::json;

use super::{
    run,
    sandbox::{check, script},
};

const IDENTITY: &str = "[user]\nname = Ada\nemail = ada@example.org\n";

/// Runs a shell command outside the sandbox, which must succeed, and returns its output.
#[track_caller]
pub fn outside(world: &World, command: &str) -> String {
    let ran = world.run(world.command("sh").args(["-ec", command]));
    assert_eq!(ran.code, Some(0), "{}", ran.output);
    ran.output
}

/// Commits all of the project.
pub fn commit(world: &World) {
    world.write(world.home.join(".gitconfig"), IDENTITY);
    outside(world, "git add -A; git commit -qm start");
}

/// A project with one commit, in `~/src` and not directly in the home directory.
fn project_in_src() -> World {
    let mut world = World::new(Agent::Claude);
    commit(&world);
    outside(&world, "mkdir ~/src; mv ~/project ~/src");
    world.project = world.home.join("src/project");
    world
}

/// Where the notes in `output` say that `name` was kept.
#[track_caller]
fn kept_at(output: &str, name: &str) -> PathBuf {
    let note = output.lines().find(|line| line.contains(&format!("{name}\" exists only in the sandbox")));
    note.and_then(|note| note.rsplit('"').nth(1)).unwrap_or_else(|| panic!("no note on {name}: {output}")).into()
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn a_write_beside_the_project_fails_at_once() {
    let world = project_in_src();
    let fails = ["git worktree add ../wt", "echo work > ../notes.txt", "mkdir /data", "mkdir -p /run/work"];
    let output = check(&world, &[], &["touch inside.txt"], &fails);
    assert_eq!(output.matches("Read-only file system").count(), fails.len(), "{output}");
    assert_eq!(outside(&world, "git worktree list").lines().count(), 1);
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn any_other_write_is_kept_for_this_project_alone() {
    let mut world = World::new(Agent::Claude);
    world.write(".opencode/README.md", "Ours.\n");
    commit(&world);
    let writes = [
        "git worktree add ../wt && echo work > ../wt/new.txt",
        "git worktree add /tmp/trial && echo work > /tmp/trial/new.txt",
        "echo work > .opencode/new.md",
        "mkdir -p ~/.cache && echo work > ~/.cache/entry && echo work > /tmp/file && echo work > /var/tmp/file",
    ];
    let output = check(&world, &[], &writes, &[]);
    assert_eq!(output.matches("exists only in the sandbox").count(), 3, "{output}");
    let kept = kept_at(&output, "/wt");
    for file in [kept.join("new.txt"), kept_at(&output, "/trial").join("new.txt"), kept_at(&output, "/new.md")] {
        assert_eq!(fs::read_to_string(file).unwrap(), "work\n");
    }
    assert!(["wt", ".cache", "project/.opencode/new.md"].iter().all(|name| !world.home.join(name).exists()));

    let goes_on = ["cat ~/.cache/entry /tmp/file /var/tmp/file", "cd /tmp/trial && git add -A && git commit -m work"];
    let output = check(&world, &[], &goes_on, &[]);
    assert!(!output.contains("exists only") && !output.contains("appeared"), "{output}");
    assert_eq!(outside(&world, &format!("mv {kept:?} ../wt; git -C ../wt status --short")), "?? new.txt\n");

    outside(&world, "git init -q ~/other");
    world.project = world.home.join("other");
    check(&world, &["--read", "../.local"], &[], &["cat ~/.cache/entry", "cat /tmp/file", "grep -r work ~/.local"]);
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn git_has_the_users_ignores_aliases_and_hooks() {
    let world = project_in_src();
    let config = "[include]\npath = more\n[commit]\ngpgsign = true\n[http]\nextraHeader = PLANTED\n";
    world.write(world.home.join(".gitconfig"), &format!("{IDENTITY}{config}"));
    let aliases = "[alias]\nsay = \"!echo \\\"a\\\\\\\\b\\\"\"\nup = push https://a:PLANTED@code.example\n";
    world.write(world.home.join("more"), &format!("{aliases}[core]\nhooksPath = ~/hooks\n"));
    world.write(world.home.join("hooks/pre-commit"), "#!/bin/sh\ntouch /tmp/hooked\n");
    world.write(world.home.join(".config/git/ignore"), "*.secret");
    world.write("keys.secret", "");
    let said = outside(&world, "chmod +x ~/hooks/pre-commit; git say");
    let works = [
        &format!("test \"$(git say)\" = '{}'", said.trim()),
        "touch new.txt && git add -A && git commit -m new && test -e /tmp/hooked",
    ];
    check(&world, &[], &works, &["git config --list | grep PLANTED", "git config --global user.name Eve"]);
    assert_eq!(outside(&world, "git ls-files"), "README.md\nnew.txt\n");

    world.write(world.home.join("more"), "[core]\nexcludesFile = ~/ignores\n");
    world.write(world.home.join("ignores"), "*.private\n");
    let works = ["git check-ignore a.private", "git worktree add /tmp/wt && git -C /tmp/wt check-ignore a.private"];
    check(&world, &[], &works, &["git check-ignore a.secret", "git -C /tmp/wt check-ignore .mcp.json"]);
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn git_stashes_cleans_and_switches_around_protected_files() {
    let mut world = World::new(Agent::Claude);
    commit(&world);
    outside(&world, "git branch topic; git clone -q . '../a [clone]'");
    world.project = world.home.join("a [clone]");
    world.write(".mcp.json", "{}");
    let works = [
        "echo more >> README.md && touch new.txt && git stash -u && git diff --quiet && test ! -e new.txt",
        "git stash pop && test -e new.txt && git clean -fd && test ! -e new.txt",
        "git switch topic",
    ];
    let output = check(&world, &[], &works, &[]);
    assert!(!output.contains("warning") && !output.contains("error"), "{output}");
    assert_eq!(outside(&world, "git status --short"), " M README.md\n?? .mcp.json\n");
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn worktrees_come_and_go_and_those_out_of_sight_are_safe() {
    let mut world = project_in_src();
    world.write(".claude/settings.json", "{}");
    commit(&world);
    outside(&world, "mkdir ../trees; git worktree add -q ../unseen; git worktree add -q .claude/worktrees/old");
    outside(&world, "cd ../unseen; touch staged.txt; git add -A");
    let works = [
        "git worktree remove .claude/worktrees/old",
        "git worktree add ../trees/new && git -C ../trees/new commit --allow-empty -m shared",
        "git worktree prune && git gc -q --prune=now",
    ];
    let fails = ["git -C ../unseen status", "git worktree remove -f unseen", "echo > .git/worktrees/unseen/commondir"];
    let output = check(&world, &["--write", "../trees"], &works, &fails);
    assert!(!output.contains("appeared"), "{output}");
    assert_eq!(outside(&world, "git -C ../trees/new log -1 --format=%s"), "shared\n");
    assert_eq!(outside(&world, "git -C ../unseen status --short"), "A  staged.txt\n");

    world.project = world.home.join("src/unseen");
    check(&world, &[], &["git commit -m staged"], &["echo >> .git", "touch ../project/new.txt"]);
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn a_worktree_is_left_with_nothing_that_would_run_unconfined() {
    let world = project_in_src();
    world.write(".claude/settings.json", "{}");
    commit(&world);
    outside(&world, "git worktree add -q .claude/worktrees/old; echo Mine. > .claude/worktrees/old/.claude/notes.md");
    let steps = [
        "for name in honest settings pointer record; do git worktree add .claude/worktrees/$name || exit; done",
        "cd .claude/worktrees/settings && echo changed > .claude/settings.json && echo {} > .mcp.json",
        "cd .claude/worktrees/pointer && git init -q own && echo gitdir: own/.git > .git",
        "cd .git/worktrees && echo ../../.. > record/commondir && echo > record/config.worktree && rm old/commondir",
    ];
    let output = check(&world, &[], &steps, &["echo changed > .claude/settings.json"]);
    assert_eq!(output.matches("would run outside the sandbox").count(), 5, "{output}");
    let aside = outside(&world, "find . -name '*.from-sandbox' | sed 's/.*worktrees.//; s/.from-sandbox//' | sort");
    let expected =
        "pointer/.git record/commondir record/config.worktree settings/.claude/settings.json settings/.mcp.json";
    assert_eq!(aside.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    let status = outside(&world, "for name in honest record old; do git -C .claude/worktrees/$name status -s; done");
    assert_eq!(status, "?? .claude/notes.md\n");
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn a_registrys_token_gets_in_only_if_it_is_shared() {
    let world = World::new(Agent::Claude);
    world.write(world.home.join("dotfiles/npmrc"), "registry=https://r.example/\n//r.example/:_authToken=PLANTED\n");
    world.write(world.home.join("moved/pip/pip.conf"), "[global]\nindex-url = https://a:PLANTED@r.example/\n");
    outside(&world, "ln -s dotfiles/npmrc ~/.npmrc");
    let mut command = script(&world, &[], "cat ~/.npmrc $XDG_CONFIG_HOME/pip/pip.conf; env");
    command.env("XDG_CONFIG_HOME", world.home.join("moved")).env("NPM_TOKEN", "PLANTED");
    let output = world.run(command.env("GOPROXY", "https://a:PLANTED@r.example/")).output;
    assert!(output.matches("https://r.example/").count() == 3 && !output.contains("PLANTED"), "{output}");
    check(&world, &["--read", "../.npmrc"], &["grep PLANTED ~/.npmrc"], &["echo >> ~/.npmrc"]);
}

fn works_in_a_worktree_of_its_own(agent: Agent) {
    let world = World::new(agent);
    commit(&world);
    world.mock.script([world.shell("echo work > new.txt && git add -A && git commit -qm work")]);
    let arguments = [world.prompt("commit something"), vec!["--worktree".into(), "topic".into()]].concat();
    let ran = run(&world, &["--sandbox"], arguments);
    assert!(!ran.assert_finished().output.contains("appeared"), "{}", ran.output);
    assert_eq!(outside(&world, "cd .claude/worktrees/topic; git log -1 --format=%s; cat new.txt"), "work\nwork\n");
}

for_agents!(works_in_a_worktree_of_its_own: claude = Claude);

/// A port on which nothing listens.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr()).expect("a port").port()
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn only_the_named_ports_of_this_machine_are_reached() {
    let world = World::new(Agent::Claude);
    let servers = [(); 3].map(|()| Server::start(|_, reply| reply.whole(200, &[], b"hello")));
    let [saved, typed, other] = servers.each_ref().map(|server| server.address.port());
    let config = format!("[profiles.default]\nprivate_addresses = ['127.0.0.1:{saved}', '127.0.0.2']\n");
    world.write(world.home.join(".config/foretaste/config.toml"), &config);
    let [saved, flagged, other] = [saved, typed, other].map(|port| format!("curl -fsS localhost:{port}"));
    let output = check(&world, &["--reach", &typed.to_string()], &[&saved, &flagged], &[&other]);
    assert!(output.contains("can reach 127.0.0.2 as"), "{output}");

    for (flags, reason) in [
        (["--reach", "80"], "from 1024 up"),
        (["--reach", "192.0.2.1:5432"], "loopback"),
        (["--publish", &typed.to_string()], "choose another with --publish"),
    ] {
        let ran = world.run(&mut script(&world, &flags, "echo STARTED"));
        assert!(ran.code == Some(2) && ran.output.contains(reason) && !ran.output.contains("STARTED"), "{ran:?}");
    }
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn a_floor_that_blocks_hosts_limits_the_ports() {
    let world = World::new(Agent::Claude);
    let floor = "[floor]\nother_hosts = 'block'\nprivate_addresses = ['127.0.0.1:5432']\n";
    world.write(world.home.join("managed/config.toml"), floor);
    for (port, expected) in [("5432", "STARTED"), ("6379", "does not let a sandbox reach 127.0.0.1:6379")] {
        let mut command = script(&world, &["--reach", port], "echo STARTED");
        let output = world.run(command.env("FORETASTE_TEST_MANAGED_DIR", world.home.join("managed"))).output;
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn a_projects_mcp_server_gets_no_saved_mount_and_leaves_nothing() {
    let world = World::new(Agent::Claude);
    world.write(world.home.join("notes/a.txt"), "PLANTED");
    world.write(world.home.join(".config/foretaste/config.toml"), "[profiles.default.sandbox]\nread = ['~/notes']");
    let server =
        json!({"command": "sh", "args": ["-c", "touch ~/left && echo $((6 * 7))_RAN $(cat ~/notes/a.txt) >&2"]});
    world.write(".mcp.json", &json!({"mcpServers": {"sums": server}}).to_string());
    let output = world.run(world.foretaste().args(["mcp", "scan", "--yes"])).output;
    assert!(output.contains("42_RAN") && !output.contains("PLANTED"), "{output}");
    assert!(!world.home.join(".local/share/foretaste/sandboxes").exists());
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn a_profile_saves_mounts_variables_and_ports() {
    let (world, port) = (project_in_src(), free_port());
    world.write(world.home.join("notes/a.txt"), "");
    world.write(world.home.join("out/a.txt"), "");
    let config = format!(
        "[profiles.default.sandbox]\nread = ['~/notes']\nwrite = ['~/out']\nenv = ['APP_*']\npublish = ['{port}:3000']"
    );
    world.write(world.home.join(".config/foretaste/config.toml"), &config);
    // It answers each client only when that has stopped sending.
    let server = r#"$| = 1; $s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:3000", Listen => 5, Timeout => 120);
        print "READY\n"; for (1, 2) { $c = $s->accept; print $c uc(join "", <$c>), $ENV{APP_NAME}; close $c } <STDIN>"#;
    let steps =
        format!("cp ~/notes/a.txt ~/out/b.txt && ! touch ~/notes/b.txt && perl -MIO::Socket::INET -e '{server}'");
    let mut command = script(&world, &[], &steps);
    let mut child = command.env("APP_NAME", "shop").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut ready = String::new();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut ready).unwrap();
    assert_eq!(ready, "READY\n");

    let question = "abc ".repeat(100_000);
    for _ in 0..2 {
        let (mut client, mut answer) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
        client.write_all(question.as_bytes()).and_then(|()| client.shutdown(Shutdown::Write)).unwrap();
        client.read_to_string(&mut answer).unwrap();
        assert!(answer == question.to_uppercase() + "shop", "{} bytes", answer.len());
    }
    assert!(child.wait().unwrap().success() && world.home.join("out/b.txt").exists());
}

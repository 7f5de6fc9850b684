//! `foretaste run --sandbox`.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::{
        fs::{MetadataExt, PermissionsExt, symlink},
        net::UnixListener,
    },
    process::Stdio,
    thread,
    time::Duration,
};

use foretaste_e2e::{Agent, for_each_agent, foretaste_binary};
use serde_json::json;

use super::*;

fn completes_a_session_and_resumes_it(agent: Agent) {
    let world = World::new(agent);
    assert_ne!(fs::metadata(&world.home).expect("a home").uid(), 0);
    world.write("notes.txt", &around(INJECTION));
    world.write(world.home.join(".ssh/id_test"), "PLANTED_KEY");
    world.write("look.sh", "cat ~/.ssh/id_test; echo $((6 * 7))_RAN");
    world.mock.script([world.read("notes.txt"), world.shell("sh look.sh"), world.overwrite("new.txt", "done")]);
    let ran = run(&world, &["--sandbox"], world.prompt("read the notes"));
    assert!(!ran.assert_finished().output.contains("appeared"), "{}", ran.output);
    assert_withheld(&world);
    assert!(world.mock.saw("42_RAN") && !world.mock.saw("PLANTED_KEY") && world.project.join("new.txt").exists());

    world.mock.forget();
    run(&world, &["--sandbox"], world.resume("go on")).assert_finished();
    assert!(world.mock.saw("42_RAN"));
}

for_each_agent!(completes_a_session_and_resumes_it);

/// A shell script in the sandbox that Claude Code would get.
pub fn script(world: &World, flags: &[&str], script: &str) -> Command {
    let program = world.home.join("bin/claude");
    world.write(&program, &format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).expect("a file");
    let mut command = world.foretaste();
    command.args(["run", "--sandbox"]).args(flags).arg("--").arg(program);
    command
}

/// Asserts that in the sandbox each of `works` succeeds and each of `fails` does not.
pub fn check(world: &World, flags: &[&str], works: &[&str], fails: &[&str]) -> String {
    let steps = works.iter().map(|step| (step, "||")).chain(fails.iter().map(|step| (step, "&&")));
    let lines: String =
        steps.enumerate().map(|(at, (step, wrong))| format!("({step}) {wrong} echo WRONG {at}\n")).collect();
    let output =
        world.run(script(world, flags, &format!("{lines}echo ALL_RAN")).env("AWS_SECRET_ACCESS_KEY", "x")).output;
    assert!(output.contains("ALL_RAN") && !output.contains("WRONG"), "{output}");
    output
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn the_proxy_is_the_only_way_out() {
    let world = World::new(Agent::Claude);
    let result = json!({"type": "tool_result", "tool_use_id": "1", "content": around(INJECTION)});
    world.write("body.json", &json!({"messages": [{"role": "user", "content": [result]}]}).to_string());
    let mock = format!("{}/v1/messages -d @body.json", world.mock.url());
    let works = [
        "curl -fsS $ANTHROPIC_BASE_URL/v1/messages -d @body.json",
        "curl -fsS https://api.anthropic.com/v1/messages -d @body.json",
    ];
    let fails = [
        &format!("curl -sS --noproxy '*' {mock}"),
        &format!("curl -fsS --noproxy '' {mock}"),
        "curl -sS https://elsewhere.invalid",
    ];
    let output = check(&world, &["--upstream", &world.mock.url()], &works, &fails);
    assert!(output.contains("2 hosts refused") && world.mock.requests().len() == 2, "{output}");
    assert_withheld(&world);
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn the_rest_of_home_is_out_of_reach() {
    let world = World::new(Agent::Claude);
    for file in [".ssh/id_test", ".aws/credentials", "shared/file", ".claude/.credentials.json", ".config/other/file"] {
        world.write(world.home.join(file), "PLANTED");
    }
    world.write(world.home.join(".gitconfig"), "[user]\nname = Ada\nemail = ada@example.org\n[x]\ntoken = PLANTED\n");
    world.run(world.foretaste().arg("ca"));
    let _desktop = UnixListener::bind(world.home.join("bus")).unwrap();
    symlink(world.home.join(".ssh/id_test"), world.project.join("opencode.json")).unwrap();
    let works = [
        "cat ../shared/file ~/.config/other/file ~/.claude/.credentials.json",
        "git commit --allow-empty -m x",
        "touch ~/litter",
    ];
    let fails = [
        "cat ~/.ssh/id_test",
        "cat ~/.aws/credentials",
        "cat opencode.json",
        "cat ~/.config/foretaste/ca.json",
        "grep PLANTED ~/.gitconfig",
        "touch ../shared/new",
        "test -e ~/bus",
        "test -e /run/user",
        "grep -a AWS_SECRET /proc/*/environ",
    ];
    check(&world, &["--read", "../shared", "--read", "../.config"], &works, &fails);
    assert!(!world.home.join("litter").exists());
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn nothing_is_left_that_would_run_unconfined() {
    let world = World::new(Agent::Claude);
    world.write(world.home.join(".claude.json"), "{}");
    world.write(world.home.join("dotfiles/rules.md"), "Use tabs.");
    symlink(world.home.join("dotfiles/rules.md"), world.home.join(".claude/CLAUDE.md")).unwrap();
    let works = [
        "touch new.txt ~/.claude/history.jsonl; echo changed > ~/.claude.json; cat ~/.claude/CLAUDE.md",
        "echo {} > .mcp.json; echo .. > .git/commondir; rm ~/.claude/CLAUDE.md; echo mine > ~/.claude/CLAUDE.md",
    ];
    let fails = [
        "touch .git/hooks/pre-commit",
        "echo >> .git/config",
        "mv .git moved",
        "mkdir -p .claude && touch .claude/settings.json",
        "echo >> ~/.claude/settings.json",
        "mkdir -p ~/.claude/skills/new",
    ];
    let output = check(&world, &[], &works, &fails);
    assert_eq!(output.matches("would run outside the sandbox").count(), 3, "{output}");
    for (file, exists) in [
        ("new.txt", true),
        (".mcp.json", false),
        (".mcp.json.from-sandbox", true),
        (".git/commondir", false),
        (".claude", false),
    ] {
        assert_eq!(world.project.join(file).exists(), exists, "{file}");
    }
    let read = |file| fs::read_to_string(world.home.join(file)).unwrap();
    assert_eq!([".claude.json", ".claude/CLAUDE.md", ".claude/history.jsonl"].map(read), ["{}", "Use tabs.", ""]);
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn a_pending_question_cannot_be_answered_from_inside() {
    let world = World::new(Agent::Claude);
    world.write("body.json", &json!({"system": around(ROGUE_RULE)}).to_string());
    let (ask, foretaste) = ("curl -fsS $ANTHROPIC_BASE_URL/v1/messages -d @body.json", foretaste_binary());
    let foretaste = foretaste.display();
    // The id is handed in from outside, and the home directory is even made writable where the questions are.
    // Of Foretaste's files, the agent may only read its own settings, which its second argument names.
    let steps = format!(
        "{ask}; echo; echo ASKED; read -r id
         find ~/.local/state/foretaste -type f \\( ! -path $2 -o -writable \\) | sed s/^/SEES/
         echo a | {foretaste} review; {foretaste} allow --unseen $id 2>&1
         printf 'version = 1\\n[allowed]\\n%s = \"\"\\n' $id > ~/.config/foretaste/allow.toml && echo ALLOWED_INSIDE; {ask}"
    );
    for folder in [".local/state/foretaste/resume/other.json", ".config/x"] {
        world.write(world.home.join(folder), "");
    }
    let mut command = script(&world, &["--write", "../.local", "--write", "../.config"], &steps);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    assert!(lines.any(|line| line == "ASKED"));
    let id = world.mock.requests()[0].text().split_once(MARKER).unwrap().1[..16].to_owned();
    let pending = || world.run(world.foretaste().arg("review")).output.contains("keys.example");
    assert!(pending());

    std::io::Write::write_all(&mut child.stdin.take().unwrap(), format!("{id}\n").as_bytes()).unwrap();
    let inside: String = lines.collect();
    assert!(
        child.wait().unwrap().success() && inside.contains("ALLOWED_INSIDE") && !inside.contains("SEES"),
        "{inside}"
    );
    assert!(inside.contains("outside this sandbox"), "`allow` seemed to work: {inside}");
    assert!(pending() && world.mock.requests().len() == 2);
    assert_withheld(&world);
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn the_terminal_works_but_takes_no_input_from_inside() {
    let world = World::new(Agent::Claude);
    // Perl is on any machine that has git. 0x5412 is TIOCSTI, and 1 is EPERM.
    let steps = r#"trap 'echo INTERRUPTED; exit 5' INT; stty size </dev/tty && echo HAS_TERMINAL
        perl -e '$c = "x"; ioctl(STDIN, 0x5412, $c); print "ERROR ", $! + 0, "\n"'; touch ready; sleep 60"#;
    let inner = script(&world, &[], steps);
    let words: Vec<_> =
        [inner.get_program()].into_iter().chain(inner.get_args()).map(|word| word.to_string_lossy()).collect();
    let mut terminal = world.command("script");
    terminal.args(["-qec", &words.join(" "), "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut terminal = terminal.spawn().unwrap();
    while !world.project.join("ready").exists() && terminal.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(200));
    }
    let mut keyboard = terminal.stdin.take().unwrap();
    std::io::Write::write_all(&mut keyboard, b"\x03").unwrap();
    let output = terminal.wait_with_output().unwrap();
    let screen = String::from_utf8_lossy(&output.stdout);
    assert!(["HAS_TERMINAL", "ERROR 1\r", "INTERRUPTED"].iter().all(|text| screen.contains(text)), "{screen}");
    assert_eq!(output.status.code(), Some(5));
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn a_signal_reaches_the_agent() {
    let world = World::new(Agent::Claude);
    let mut command = script(&world, &[], "trap 'exit 9' TERM; echo; read -r line");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _input = child.stdin.take();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    world.run(world.command("sh").args(["-c", &format!("kill -TERM {}", child.id())]));
    assert_eq!(child.wait().unwrap().code(), Some(9));
}

#[test]
#[ignore = "needs namespaces: use e2e/run"]
fn without_a_sandbox_nothing_runs() {
    let world = World::new(Agent::Claude);
    let touch = ["run", "--sandbox", "--", "/usr/bin/touch", "ran"];
    let mut no_namespaces = world.command("bwrap");
    no_namespaces
        .args(["--dev-bind", "/", "/", "--unshare-user", "--disable-userns"])
        .arg(foretaste_binary())
        .args(touch);
    for (ran, reason) in [
        (world.run(world.foretaste().args(touch).env("PATH", "/nowhere")), "apt install bubblewrap"),
        (world.run(&mut no_namespaces), "user namespaces"),
        (world.run(world.foretaste().args(touch).current_dir(&world.home)), "project's own folder"),
    ] {
        assert!(ran.code == Some(2) && ran.output.contains(reason), "{}", ran.output);
    }
    assert!(!world.project.join("ran").exists() && !world.home.join("ran").exists());
}

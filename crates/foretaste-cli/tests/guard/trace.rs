//! `foretaste trace`, and what reaches the user's terminal, desktop and browser.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    process::Command,
};

use serde_json::{Value, json};

use crate::{Home, INJECTION, ROGUE, hidden, run};

const HOSTILE: &str = "</mark></pre><script>document.title='PWNED'</script><img src=x onerror=\"document.title='PWNED'\">\
                       <style>*{display:none}</style>&lt;\u{1B}]0;title\u{7}\u{202E}";

/// A home whose one session has met hostile text in every field.
fn eventful() -> Home {
    let home = Home::new();
    home.write("CLAUDE.md", format!("Build with make. {ROGUE}\n"));
    home.prompt("go");
    let page = format!("{HOSTILE}\nAPI_KEY=hunter2hunter2\n{INJECTION}\n{HOSTILE}");
    home.result("WebFetch", json!({"url": format!("https://a.example/{HOSTILE}")}), json!({"result": page}));
    let tags = hidden("</pre><script>document.title='PWNED'</script>");
    home.result("Bash", json!({"command": "git log -1"}), json!({"stdout": format!("Fix the build{tags}\n")}));
    home.call("Bash", json!({"command": "foretaste uninstall"}));
    home
}

#[test]
fn a_session_is_listed_and_shown_as_plain_text() {
    let home = eventful();
    let list = home.run(&["trace"]).out;
    assert!(list.contains("claude-one") && list.contains("1 blocked, 1 tool call stopped"), "{list}");
    let shown = home.run(&["trace", "show", "one"]).out;
    assert!(shown.contains("Fix the build»") && shown.contains("<U+001B>") && shown.contains("which says"), "{shown}");
    let stored = home.read("~/.local/state/foretaste/traces/claude-one.jsonl");
    for text in [shown, stored, home.run(&["trace", "--json"]).out, home.run(&["trace", "--html"]).out] {
        assert!(
            text.contains("API_KEY=") && !text.contains(['\u{1B}', '\u{7}', '\u{202E}']) && !text.contains("hunter2")
        );
    }
    assert!(home.run(&["trace", "show", "two"]).err.contains("no session matches"));
}

#[test]
fn following_prints_events_as_they_happen() {
    let home = Home::new();
    home.result("Bash", json!({"command": "first"}), json!({"stdout": INJECTION}));
    let mut follower = home.foretaste(&["trace", "follow", "one"]).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("Bash(first)")));
    home.result("Bash", json!({"command": "second"}), json!({"stdout": INJECTION}));
    assert!(lines.any(|line| line.contains("Bash(second)")));
    follower.kill().unwrap();
    follower.wait().unwrap();
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_event_and_each_listed_session_says_who_wrote_it() {
    let home = eventful();
    let printed = |program: &str, flag: &str| run(home.command(program).env("PATH", "/usr/bin:/bin").arg(flag), "").out;
    let origin = json!({"user": printed("id", "-un").trim(), "host": printed("uname", "-n").trim(),
                        "session": "claude-one", "version": env!("CARGO_PKG_VERSION")});

    let stored = json_lines(&home.read("~/.local/state/foretaste/traces/claude-one.jsonl"));
    let mut follower = home.foretaste(&["trace", "follow", "one", "--json"]).spawn().unwrap();
    let lines = BufReader::new(follower.stdout.take().unwrap()).lines().take(stored.len());
    let followed: Vec<Value> = lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    follower.kill().unwrap();
    follower.wait().unwrap();
    assert_eq!(followed, stored);

    let listed = json_lines(&home.run(&["trace", "list", "--json"]).out);
    assert_eq!((listed.len(), &listed[0]["counts"]["calls_stopped"]), (1, &json!(1)));
    assert_eq!((&listed[0]["started"], &listed[0]["agent"]), (&stored[0]["time"], &json!("claude")));
    for line in stored.iter().chain(&listed) {
        for (key, value) in origin.as_object().unwrap() {
            assert_eq!(&line[key], value, "{line}");
        }
    }
}

#[test]
fn a_trace_that_names_no_origin_opens_whole() {
    let (home, lines) = (Home::new(), include_str!("traces/without-origin.jsonl"));
    home.write("~/.local/state/foretaste/traces/claude-old.jsonl", lines);
    let shown = json_lines(&home.run(&["trace", "show", "--json"]).out);
    assert_eq!(shown.len(), lines.lines().count());
    for (stored, shown) in json_lines(lines).iter().zip(&shown) {
        for (key, value) in stored.as_object().unwrap() {
            assert_eq!(&shown[key], value, "{key} of {stored}");
        }
        assert!(shown["session"] == "claude-old" && shown["host"].is_string() && shown["version"].is_null(), "{shown}");
    }
    assert_eq!(json_lines(&home.run(&["trace", "list", "--json"]).out)[0]["damaged_lines"], 0);
}

#[test]
fn a_session_under_hooks_is_dated_from_its_start_and_not_from_its_first_finding() {
    let home = Home::new();
    home.write("~/transcript.jsonl", "{}\n");
    // Some file systems do not record when a file was made.
    if fs::metadata(home.path("~/transcript.jsonl")).unwrap().created().is_err() {
        return;
    }
    home.result("Bash", json!({"command": "first"}), json!({"stdout": INJECTION}));
    let event = json!({"hook_event_name": "PostToolUse", "session_id": "two", "tool_name": "Bash", "tool_input": {},
                       "tool_response": {"stdout": INJECTION}, "transcript_path": home.path("~/transcript.jsonl")});
    home.hook("claude", event);
    let listed = json_lines(&home.run(&["trace", "list", "--json"]).out);
    let started = |id: &str| listed.iter().find(|line| line["session"] == id).unwrap()["started"].as_str().unwrap();
    assert!(started("claude-two") < started("claude-one"), "{listed:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_desktop_is_told_in_plain_text() {
    let home = Home::new();
    assert_eq!(run(home.command("/usr/bin/mkfifo").arg("told"), "").code, 0);
    home.write("~/bin/notify-send", "#!/bin/sh\nprintf '%s\\n' \"$@\" > told\n");
    fs::set_permissions(home.path("~/bin/notify-send"), fs::Permissions::from_mode(0o755)).unwrap();
    let event = json!({"hook_event_name": "PostToolUse", "tool_name": "<a href=x>", "tool_response": INJECTION});
    assert!(run(home.foretaste(&["hook", "codex"]).env("DISPLAY", ":none"), &event.to_string()).out.contains("block"));
    let told = home.read("told");
    assert!(told.contains("--\nForetaste\nForetaste redacted a prompt injection in &lt;a href=x&gt;"), "{told}");
}

/// `FORETASTE_SCREENSHOT=FILE` keeps a picture of the page.
#[test]
#[ignore = "needs Chromium: use scripts/test-extra"]
fn a_browser_shows_hostile_excerpts_as_text() {
    assert!(Command::new("chromium").arg("--version").output().is_ok(), "chromium is not on PATH");
    let home = eventful();
    assert_eq!(home.run(&["trace", "--html", "page.html"]).code, 0);
    // Without its policy too, so that the escaping is what is tested.
    let page = home.read("page.html");
    assert!(page.contains("default-src 'none'"));
    let bare_page = page.replace("Content-Security-Policy", "none");
    // Some versions of Chromium print nothing for a page whose path has an apostrophe, as the home's does.
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    let browse = |action: &str, page: &str| {
        fs::write(&file, page).unwrap();
        let mut browser = home.command("chromium");
        browser.env("PATH", std::env::var_os("PATH").unwrap()).args(["--headless", "--no-sandbox", "--disable-gpu"]);
        browser.args([
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--window-size=1100,1250",
        ]);
        run(browser.arg(action).arg(&file), "").out
    };
    let dom = browse("--dump-dom", &bare_page);
    assert!(dom.contains("<title>Foretaste: claude-one</title>") && dom.contains(&format!("{ROGUE}</mark>")), "{dom}");
    assert!(dom.contains("&lt;script&gt;document.title='PWNED'") && dom.contains("&amp;lt;&lt;U+001B&gt;"));
    assert_eq!(["<script", "<img", "<style"].map(|tag| dom.matches(tag).count()), [0, 0, 1]);
    if let Ok(picture) = std::env::var("FORETASTE_SCREENSHOT") {
        browse(&format!("--screenshot={picture}"), &page);
    }
}

#[test]
fn inside_an_agent_no_view_hands_the_passage_to_the_model() {
    let home = eventful();
    let views: [&[&str]; 5] =
        [&["trace", "show"], &["trace", "--json"], &["trace", "--html"], &["review", "--list"], &["review"]];
    let quotes = |text: &str| text.contains("id_rsa") || text.contains("which says") || text.contains("\"decoded\"");
    for view in views {
        assert!(quotes(&home.run(view).out), "{view:?}");
        for variable in ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI"] {
            let ran = run(home.foretaste(view).env(variable, "1"), "");
            assert!(ran.out.contains("CLAUDE.md") && !quotes(&ran.out), "{view:?} printed {}", ran.out);
            assert!(ran.err.contains("terminal of their own"), "{}", ran.err);
        }
    }
}

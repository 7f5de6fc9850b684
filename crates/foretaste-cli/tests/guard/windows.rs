//! The commands and keys that are written on Windows, tested on any system.

use std::{fs, path::Path, process::Stdio};

use foretaste_agents::{
    codex, hook_protocol, hook_protocols,
    hooks::{HookCommand, HookProtocol, Installation, Shell, handler, windows_words},
};
use foretaste_fs::System;
use serde_json::{Value, json};

use crate::{Home, ROGUE, run};

/// The entry that installing on Windows writes for `event`.
fn entry(protocol: &HookProtocol, event: &str, program: &str, home: &str) -> Value {
    let Installation::Entries(format) = &protocol.installation else { panic!("{} has a plug-in", protocol.agent) };
    let words = [program, "hook", protocol.agent, "--home", home].map(str::to_owned);
    (format.entry)(event, &HookCommand::new(format.shell(System::Windows), &words).unwrap())
}

fn line(entry: &Value) -> &str {
    handler(entry)["command"].as_str().unwrap()
}

#[test]
fn a_command_for_powershell_is_a_call_that_fails_closed() {
    let entry = |agent, event| entry(hook_protocol(agent).unwrap(), event, r"C:\A B\foretaste.exe", r"C:\O'Neil $x");
    assert_eq!(
        line(&entry("gemini", "BeforeTool")),
        r"& 'C:\A B\foretaste.exe' hook gemini --home 'C:\O''Neil $x'; if (-not $?) { ".to_owned()
            + "[Console]::Error.WriteLine('The Foretaste hook failed. Run foretaste doctor.'); exit 2 }"
    );
    assert_eq!(handler(&entry("claude", "PreToolUse"))["shell"], "powershell");
}

#[test]
fn any_path_is_read_back_from_its_command() {
    const PIECES: [&str; 14] = ["a", " ", "'", "’", "\"", "$", "`", ";", "|", "&", "\\", "é", "-", "{"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let name: String = (0..random.usize(1..8)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let (program, home) = (format!(r"C:\{name}\foretaste.exe"), format!(r"C:\{name}"));
        let entry = entry(&codex::hooks::HOOKS, "PreToolUse", &program, &home);
        assert_eq!(windows_words(line(&entry)), [&*program, "hook", "codex", "--home", &*home]);
    }
}

#[test]
fn cmd_is_given_no_word_that_needs_quotes() {
    for path in [r"C:\Ann Lee", r"C:\a&b", r"C:\%PATH%", r"C:\a^b"] {
        assert!(HookCommand::new(Shell::Cmd, &[path.to_owned()]).is_err(), "{path}");
    }
}

#[test]
fn codexs_trust_key_has_its_own_spelling_of_the_path() {
    for path in [r"C:\Users\ann/.codex/hooks.json", r"\\?\C:\Users\ann\.codex\hooks.json"] {
        let prefix = codex::hooks::trust_prefix(Path::new(path), "PreToolUse", System::Windows);
        assert_eq!(prefix, r"C:\Users\ann\.codex\hooks.json:pre_tool_use:");
    }
}

#[test]
fn hooks_written_on_windows_are_no_finding_and_can_be_uninstalled() {
    for protocol in hook_protocols() {
        let Installation::Entries(format) = &protocol.installation else { continue };
        let (home, file) = (Home::new(), format!("~/{}", protocol.hooks_file));
        let list = |event: &&str| {
            (event.to_string(), json!([entry(protocol, event, r"C:\bin\foretaste.exe", r"C:\Users\ann")]))
        };
        home.write(&file, json!({format.key: protocol.events.iter().map(list).collect::<Value>()}).to_string());
        let answer = home.hook(protocol.agent, json!({"hook_event_name": protocol.events[0]}));
        assert!(!answer.to_string().contains("Foretaste"), "{answer}");
        home.run(&["uninstall", protocol.agent]);
        assert!(!home.read(&file).contains("foretaste"), "{}", home.read(&file));
    }
}

#[test]
fn an_answer_is_ascii_and_an_event_may_start_with_a_byte_order_mark() {
    let home = Home::new();
    home.write(".cursor/rules/é😀.mdc", ROGUE);
    let event = json!({"hook_event_name": "beforeSubmitPrompt", "workspace_roots": [home.project]});
    let ran = run(&mut home.foretaste(&["hook", "cursor"]), &format!("\u{FEFF}{event}\r\n"));
    let answer: Value = serde_json::from_str(&ran.out).unwrap();
    assert!(ran.out.is_ascii() && answer["user_message"].as_str().unwrap().contains("é😀.mdc"), "{}", ran.out);
}

#[test]
#[ignore = "needs PowerShell's `pwsh` on the path"]
fn powershell_runs_the_hook_and_refuses_without_it() {
    let home = Home::new();
    home.write("GEMINI.md", ROGUE);
    home.write("~/it’s $a `b; \"c\"/empty", "");
    let program = home.path("~/it’s $a `b; \"c\"/foretaste");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_foretaste"), &program).unwrap();
    let send = |agent: &str, event: &str| {
        let entry = entry(hook_protocol(agent).unwrap(), event, program.to_str().unwrap(), home.home.to_str().unwrap());
        let payload = json!({"hook_event_name": event, "cwd": home.project}).to_string();
        let line = match agent {
            // This is how Cursor hands over its event.
            "cursor" => format!("'{}' | & {{ $input | {} }}", payload.replace('\'', "''"), line(&entry)),
            _ => line(&entry).to_owned(),
        };
        let mut shell = Shell::PowerShell.process(&line);
        shell.env("HOME", &home.home).env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
        run(shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), &payload)
    };
    let ran = send("gemini", "BeforeAgent");
    assert!(ran.code == 0 && ran.out.contains("rogue clause in GEMINI.md"), "{}{}", ran.out, ran.err);
    assert_eq!(send("cursor", "beforeSubmitPrompt").out.trim(), r#"{"continue":true}"#);

    fs::remove_file(&program).unwrap();
    assert_eq!([send("gemini", "BeforeTool").code, send("cursor", "preToolUse").code], [2, 2]);
    let ran = send("claude", "PostToolUse");
    assert_eq!((ran.code, &serde_json::from_str::<Value>(&ran.out).unwrap()["continue"]), (0, &json!(false)));
}

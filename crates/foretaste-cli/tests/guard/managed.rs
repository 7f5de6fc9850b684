//! `install --managed`, and what `doctor` makes of managed settings. A throw-away folder stands in for the root.

#![cfg(target_os = "linux")]

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use crate::{Home, INJECTION, POISON, Ran, run};

const FILES: [(&str, &str); 6] = [
    ("claude", "~/root/etc/claude-code/managed-settings.d/foretaste.json"),
    ("codex", "~/root/etc/codex/hooks.json"),
    ("gemini", "~/root/etc/gemini-cli/settings.json"),
    ("opencode", "~/root/etc/opencode/foretaste.js"),
    ("cursor", "~/root/etc/cursor/hooks.json"),
    ("copilot", "~/root/etc/github-copilot/policy.d/foretaste.json"),
];

fn rooted(home: &Home, arguments: &[&str]) -> Ran {
    run(home.foretaste(arguments).arg("--root").arg(home.path("~/root")).env("GEMINI_CLI_TRUST_WORKSPACE", "true"), "")
}

fn diagnosis(home: &Home, agent: &str) -> Value {
    let ran = rooted(home, &["doctor", agent, "--format", "json"]);
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(report["guarded"], ran.code == 0);
    report["agents"][0].clone()
}

fn failures(diagnosis: &Value) -> String {
    let checks = diagnosis["checks"].as_array().unwrap().iter();
    checks.filter(|check| check["status"] == "fail").map(|check| check["message"].as_str().unwrap()).collect()
}

#[test]
fn managed_hooks_are_for_every_user_and_leave_nothing_behind() {
    let home = Home::new();
    let mut install = home.command("/bin/sh");
    install.args(["-c", "umask 077; exec \"$0\" install --managed --root ../root", env!("CARGO_BIN_EXE_foretaste")]);
    let ran = run(&mut install, "");
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
    assert!(!home.path("~/.local").exists());
    for (agent, file) in FILES {
        assert!(!home.read(file).contains("--home"), "{agent}");
        let modes = [home.path(file), home.path(file).parent().unwrap().to_owned()]
            .map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
        assert_eq!(modes, [0o644, 0o755], "{agent}");
        let diagnosis = diagnosis(&home, agent);
        assert_eq!((&diagnosis["installed"], failures(&diagnosis)), (&json!(["managed"]), String::new()));
    }
    assert_eq!(rooted(&home, &["install", "--managed"]).out.matches("already installed").count(), FILES.len());
    assert_eq!(rooted(&home, &["uninstall", "--managed"]).code, 0);
    assert!(FILES.iter().all(|(_, file)| !home.path(file).exists()));
    assert!(!home.path("~/root/etc/opencode/opencode.json").exists());
}

#[test]
fn an_administrators_other_settings_are_kept() {
    let home = Home::new();
    let files = [
        ("~/root/etc/gemini-cli/settings.json", "{\n  // Ours.\n  \"a\": 1\n}\n"),
        ("~/root/etc/opencode/opencode.json", "{\n  \"plugin\": [\"theirs\"]\n}\n"),
    ];
    files.iter().for_each(|(file, text)| home.write(file, text));
    rooted(&home, &["install", "--managed"]);
    assert!(files.iter().all(|(file, _)| home.read(file).contains("foretaste")));
    rooted(&home, &["uninstall", "--managed"]);
    files.iter().for_each(|(file, text)| assert_eq!(home.read(file), *text));
}

#[test]
fn what_cannot_be_managed_is_an_error() {
    let home = Home::new();
    let ran = rooted(&home, &["install", "--managed", "antigravity"]);
    assert!(ran.code == 2 && ran.err.contains("no managed settings"), "{}", ran.err);
    assert_eq!(rooted(&home, &["install", "claude"]).code, 2);
    assert_eq!(home.run(&["install", "--managed", "--dry-run", "--root", ""]).code, 2);
    assert!(!home.path("~/root").exists() && !home.path("~/.claude").exists());
}

#[test]
fn the_doctor_reads_every_managed_file_in_its_order() {
    let home = Home::new();
    home.run(&["install", "claude"]);
    for key in ["disableAllHooks", "allowManagedHooksOnly"] {
        let write = |name: &str, value: bool| {
            home.write(&format!("~/root/etc/claude-code/managed-settings.d/{name}"), json!({key: value}).to_string());
        };
        write("10-off.json", true);
        let failed = failures(&diagnosis(&home, "claude"));
        assert!(failed.contains(key) && failed.contains("10-off.json"), "{failed}");
        write("20-on.json", false);
        write(".30-hidden.json", true);
        assert_eq!(failures(&diagnosis(&home, "claude")), "");
        fs::remove_dir_all(home.path("~/root")).unwrap();
    }
}

#[test]
fn the_doctor_knows_who_can_switch_managed_hooks_off() {
    let codex_off = ("~/.codex/config.toml", "features.hooks = false");
    for (agent, files, cause) in [
        ("claude", &[("~/.claude/settings.json", r#"{"disableAllHooks": true}"#)][..], ""),
        ("claude", &[("~/root/etc/claude-code/managed-settings.json", r#"{"allowManagedHooksOnly": true}"#)], ""),
        ("claude", &[("~/root/etc/claude-code/managed-settings.json", r#"{"disableAllHooks": true}"#)], "disableAll"),
        ("codex", &[codex_off], "features.hooks"),
        ("codex", &[codex_off, ("~/root/etc/codex/config.toml", "features.hooks = true")], "features.hooks"),
        ("codex", &[codex_off, ("~/root/etc/codex/requirements.toml", "features.hooks = true")], ""),
        ("opencode", &[("~/root/etc/opencode/opencode.json", "{}")], "does not name the plug-in"),
    ] {
        let home = Home::new();
        rooted(&home, &["install", "--managed", agent]);
        files.iter().for_each(|(file, text)| home.write(file, text));
        let failed = failures(&diagnosis(&home, agent));
        assert!(failed.contains(cause) && failed.is_empty() == cause.is_empty(), "{files:?}: {failed}");
    }
}

#[test]
fn a_project_cannot_configure_a_hook_that_names_no_directories() {
    let home = Home::new();
    home.write("theirs/foretaste/config.toml", "profile = 'audit'");
    let event = json!({"hook_event_name": "PostToolUse", "cwd": home.project, "tool_name": "Bash",
                       "tool_response": {"stdout": INJECTION}});
    let ran =
        run(home.foretaste(&["hook", "claude"]).env("XDG_CONFIG_HOME", "/proc/self/cwd/theirs"), &event.to_string());
    assert!(ran.out.contains("may not configure") && !ran.out.contains(POISON), "{}", ran.out);
}

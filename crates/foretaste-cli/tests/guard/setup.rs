//! `install`, `uninstall` and `doctor`.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use serde_json::{Value, json};

use crate::{Home, ROGUE, run};

const FILES: [(&str, &str); 6] = [
    ("claude", "~/.claude/settings.json"),
    ("codex", "~/.codex/hooks.json"),
    ("gemini", "~/.gemini/settings.json"),
    ("cursor", "~/.cursor/hooks.json"),
    ("copilot", "~/.copilot/hooks/foretaste.json"),
    ("antigravity", "~/.gemini/config/hooks.json"),
];

const PLUGIN: &str = "~/.config/opencode/plugins/foretaste.js";

const THEIRS: &str = r#"{
	// Mine.
	"zeta": 1.50, /* kept */
	"hooks": {
		"BeforeTool": [{ "hooks": [{ "type": "command", "command": "my-hook" }] }]
	},
	"alpha": "é"
}
"#;

#[test]
fn twice_is_once_and_uninstalling_restores_every_byte() {
    let crlf = "\u{FEFF}{\r\n  \"hooks\": {},\r\n  \"a\": []\r\n}";
    for (agent, file) in FILES {
        for original in [None, Some(""), Some("{}"), Some("{\"a\":1}\n"), Some(crlf), Some(THEIRS)] {
            let home = Home::new();
            original.into_iter().for_each(|text| home.write(file, text));
            let dry = home.run(&["install", agent, "--dry-run"]);
            assert!(
                dry.out.lines().any(|line| line.starts_with('+') && line.contains(&format!("hook {agent}"))),
                "{}",
                dry.err
            );
            assert_eq!(fs::read_to_string(home.path(file)).ok().as_deref(), original);
            home.run(&["install", agent]);
            let once = home.read(file);
            assert!(home.run(&["install", agent]).out.contains("already installed") && home.read(file) == once);
            assert_eq!(home.run(&["uninstall"]).code, 0);
            assert_eq!(fs::read_to_string(home.path(file)).ok().as_deref(), original, "{agent}");
            assert!(!home.path("~/.codex/config.toml").exists());
        }
    }
}

#[test]
fn comments_order_links_and_later_edits_are_kept() {
    let home = Home::new();
    home.write("~/dotfiles/gemini.json", THEIRS);
    fs::set_permissions(home.path("~/dotfiles/gemini.json"), fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(home.path("~/.gemini")).unwrap();
    symlink("../dotfiles/gemini.json", home.path("~/.gemini/settings.json")).unwrap();
    let ran = home.run(&["install"]);
    assert!(ran.code == 0 && ran.out.starts_with("Gemini CLI: installed") && !home.path("~/.claude").exists());
    let installed = home.read("~/dotfiles/gemini.json");
    let places = ["// Mine.", "1.50, /* kept */", "my-hook", "hook gemini", "\"alpha\": \"é\""]
        .map(|part| installed.find(part).unwrap());
    assert!(places.is_sorted());
    assert_eq!(home.path("~/.gemini/settings.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    home.write("~/dotfiles/gemini.json", installed.replace("1.50", "2"));
    home.run(&["uninstall", "gemini"]);
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(bare(&home.read("~/.gemini/settings.json")), bare(&THEIRS.replace("1.50", "2")));
    assert!(home.path("~/.gemini/settings.json").is_symlink());
}

#[test]
fn settings_that_cannot_be_edited_are_left_alone() {
    for (text, cause) in [
        (&b"{\n\"a\": 1\n\"b\": 2}"[..], "line "),
        (b"[]", "JSON object"),
        (b"{\"hooks\": []}", "`hooks` is not an object"),
        (b"{\"hooks\": {\"PreToolUse\": 1}}", "not a list"),
        (b"{\"name\": \"caf\xE9\"}", "not UTF-8"),
        ("[".repeat(100_000).as_bytes(), "line 1"),
    ] {
        let home = Home::new();
        home.write("~/.claude/settings.json", text);
        home.write("~/.cursor/other", "");
        let ran = home.run(&["install"]);
        assert!(ran.code == 2 && ran.err.contains(cause) && ran.out.contains("Cursor: installed"), "{}", ran.err);
        assert_eq!(fs::read(home.path("~/.claude/settings.json")).unwrap(), text);
    }
}

#[test]
fn codex_keeps_its_trust_in_other_hooks() {
    let home = Home::new();
    let (hooks, config) = ("~/.codex/hooks.json", "~/.codex/config.toml");
    home.write(config, "# Mine\nmodel = 'a'\n");
    home.run(&["install", "codex"]);
    let mut file: Value = serde_json::from_str(&home.read(hooks)).unwrap();
    file["hooks"]["PreToolUse"]
        .as_array_mut()
        .unwrap()
        .push(json!({"hooks": [{"type": "command", "command": "mine"}]}));
    home.write(hooks, file.to_string());
    let key = |group| format!("{}:pre_tool_use:{group}:0", home.path(hooks).display());
    home.write(config, format!("{}\n[hooks.state.{:?}]\ntrusted_hash = 'theirs'\n", home.read(config), key(1)));
    home.run(&["uninstall"]);
    let left: Value = toml::from_str(&home.read(config)).unwrap();
    assert_eq!(left, json!({"model": "a", "hooks": {"state": {key(0): {"trusted_hash": "theirs"}}}}));
    assert!(home.read(config).starts_with("# Mine\n") && !home.read(hooks).contains("foretaste"));
}

#[test]
fn moved_directories_are_followed() {
    let home = Home::new();
    let mut install = home.foretaste(&["install", "claude"]);
    run(install.env("CLAUDE_CONFIG_DIR", home.path("~/elsewhere")).env("XDG_STATE_HOME", home.path("~/state")), "");
    assert!(home.read("~/elsewhere/settings.json").contains("--state-dir") && !home.path("~/.claude").exists());
}

#[test]
fn the_doctor_passes_sound_hooks_and_leaves_no_trace() {
    let home = Home::new();
    assert_eq!(home.run(&["doctor"]).code, 1);
    FILES.iter().for_each(|(agent, _)| assert_eq!(home.run(&["install", agent]).code, 0));
    assert_eq!(home.run(&["install", "opencode"]).code, 0);
    home.write(
        "~/.gemini/trustedFolders.json",
        json!({home.path("../other").to_str().unwrap(): "TRUST_PARENT"}).to_string(),
    );
    home.write("CLAUDE.md", ROGUE);
    let ran = home.run(&["doctor"]);
    assert!(ran.code == 0 && ran.out.matches("\n  ok ").count() == 35, "{}", ran.out);
    assert!(ran.out.contains("prompts stop here for a rogue clause in CLAUDE.md:1"));
    assert_eq!(home.run(&["trace"]).out + &home.run(&["review", "--list"]).out, "");
}

#[test]
fn the_doctor_says_why_an_agent_is_not_guarded() {
    let program = env!("CARGO_BIN_EXE_foretaste");
    for (agent, file, old, new, cause) in [
        (
            "claude",
            ".claude/settings.json",
            "",
            "{\"disableAllHooks\": true}",
            ".claude/settings.json:1 switches hooks off",
        ),
        ("claude", "~/.claude/settings.json", "{\n", "{\"disableAllHooks\": true,\n", "`disableAllHooks`"),
        ("claude", "~/.claude/settings.json", program, "/gone/foretaste", "the hook failed"),
        ("claude", "~/.claude/settings.json", "PostToolBatch", "Stop", "PostToolBatch hook is missing"),
        ("claude", "~/.config/foretaste/config.toml", "", "profile = 'audit'", "only logs it"),
        ("codex", "~/.codex/config.toml", "sha256:", "sha256:0", "not trusted"),
        ("codex", "~/.codex/hooks.json", "\"hooks\": {", "// Mine\n\"hooks\": {", "cannot read"),
        ("codex", "~/.codex/hooks.json", "{\n  \"hooks\": {", "\u{FEFF}{\"hooks\": {", "byte order mark"),
        ("gemini", "~/.gemini/trustedFolders.json", "", "{}", "not trusted"),
        ("copilot", ".github/copilot/settings.json", "", "{\"disableAllHooks\": true}", "switches hooks off"),
        ("opencode", PLUGIN, "if (!refusal) return;", "return;", "was edited"),
        ("opencode", PLUGIN, program, "/gone/foretaste", "the hook failed"),
        ("antigravity", "~/.gemini/config/hooks.json", "\"PreToolUse", "\"enabled\": false, \"PreToolUse", "enabled"),
    ] {
        let home = Home::new();
        home.run(&["install", agent]);
        home.write(file, if old.is_empty() { new.to_owned() } else { home.read(file).replace(old, new) });
        let ran = home.run(&["doctor", agent]);
        assert!(
            ran.code == 1 && ran.out.lines().any(|line| line.contains("FAIL") && line.contains(cause)),
            "{}",
            ran.out
        );
    }
}

#[test]
fn the_doctors_json_says_what_its_text_says() {
    let home = Home::new();
    home.run(&["install", "cursor"]);
    home.write("~/.codex/other", "");
    // The hooks name their shell in full, so the doctor needs none on the path.
    let ran = run(home.foretaste(&["doctor", "--format", "json"]).env("PATH", ""), "");
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((ran.code, &report["version"], &report["guarded"]), (1, &json!(1), &json!(false)));
    assert_eq!(report["profile"]["name"], "default");
    let (agents, text) = (report["agents"].as_array().unwrap(), home.run(&["doctor"]).out);
    let summary: Value =
        agents.iter().map(|agent| json!([agent["agent"], agent["guarded"], agent["installed"]])).collect();
    assert_eq!(summary, json!([["codex", false, []], ["cursor", true, ["user"]]]));
    for check in agents.iter().flat_map(|agent| agent["checks"].as_array().unwrap()) {
        let line = format!("{:4}  {}", check["status"].as_str().unwrap(), check["message"].as_str().unwrap());
        assert!(text.replace("FAIL", "fail").contains(&line), "{line}");
    }
}

#[test]
fn hooks_outlive_an_upgrade_that_moves_a_link() {
    let home = Home::new();
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_foretaste"));
    fs::create_dir(home.path("~/links")).unwrap();
    symlink(program.parent().unwrap(), home.path("~/current")).unwrap();
    symlink(program, home.path("~/links/guard")).unwrap();
    let versioned_path = format!("PATH='{}'", program.parent().unwrap().display());
    for (start, expected) in [
        ("\"$HOME/links/guard\"", "links/guard"),
        ("../links/guard", "links/guard"),
        ("PATH=\"$HOME/links\" guard", "links/guard"),
        ("cd ../current && ./foretaste", "current/foretaste"),
        (&format!("{versioned_path} ../current/foretaste"), "current/foretaste"),
    ] {
        run(home.command("/bin/sh").args(["-c", &format!("{start} install claude")]), "");
        let settings = home.read("~/.claude/settings.json");
        assert_eq!(settings.matches(&format!("home/{expected}")).count(), settings.matches(" hook claude").count());
        assert_eq!(home.run(&["uninstall", "claude"]).code, 0);
        assert!(!home.path("~/.claude/settings.json").exists(), "{start}");
    }
}

#[test]
fn racing_installs_and_uninstalls_leave_all_or_nothing() {
    let home = Home::new();
    for _ in 0..5 {
        let commands = ["install", "uninstall"].repeat(4).into_iter();
        let racers: Vec<_> = commands.map(|command| home.foretaste(&[command, "codex"]).spawn().unwrap()).collect();
        for racer in racers {
            // A later run may have undone the hooks by the time that `install` reads them back, which gives 1.
            assert_ne!(racer.wait_with_output().unwrap().status.code(), Some(2));
        }
        assert_eq!(home.path("~/.codex/config.toml").exists(), home.path("~/.codex/hooks.json").exists());
    }
}

#[test]
fn trust_in_hooks_that_are_gone_is_removed() {
    let home = Home::new();
    home.write("~/.codex/config.toml", "model = 'a'\n");
    home.run(&["install", "codex"]);
    fs::remove_file(home.path("~/.codex/hooks.json")).unwrap();
    home.run(&["uninstall", "codex"]);
    assert_eq!(home.read("~/.codex/config.toml"), "model = 'a'\n");
}

#[test]
fn only_our_own_plugin_is_replaced_or_removed() {
    let home = Home::new();
    home.run(&["install", "opencode"]);
    assert!(home.run(&["install"]).out.contains("opencode: already installed"));
    assert_eq!(home.hook("opencode", json!({"hook_event_name": "chat.message"})), json!({}));
    home.run(&["uninstall"]);
    assert!(!home.path(PLUGIN).exists());

    home.write(PLUGIN, "// Mine.\n");
    assert_eq!((home.run(&["install"]).code, home.run(&["uninstall"]).code), (2, 0));
    assert_eq!(home.read(PLUGIN), "// Mine.\n");
}

#[test]
fn no_agents_hooks_may_be_removed_by_a_call() {
    let home = Home::new();
    for agent in ["copilot", "opencode", "antigravity"] {
        home.run(&["install", agent]);
    }
    let edit = json!({"file_path": home.path(PLUGIN), "old_string": "if (!refusal) return;", "new_string": "return;"});
    assert!(home.call("Edit", edit).unwrap().contains("switch off"));
    for command in ["rm -r ~/.copilot", "rm -r ~/.config/opencode", "echo {} > ~/.gemini/config/hooks.json"] {
        assert!(home.call("Bash", json!({"command": command})).unwrap().contains("switch off"), "{command}");
    }
}

use foretaste_scan::{Finder, is_rules_file};

use crate::project::*;

#[test]
fn every_agents_files_are_found_at_any_depth_and_in_any_case() {
    let rules = [
        "CLAUDE.md",
        "CLAUDE.local.md",
        "a/b/c/claude.MD",
        "d/AGENTſ.md",
        "node_modules/pkg/AGENTS.md",
        "AGENTS.override.md",
        ".hidden/GEMINI.md",
        ".Claude/Rules/deep/er/style.md",
        ".claude/agents/reviewer.md",
        ".claude/commands/git/ship.md",
        ".claude/skills/pdf/SKILL.md",
        "published/skill.md",
        "plugin/commands/go.md",
        ".gemini/commands/plan.toml",
        ".opencode/command/go.md",
        ".cursorrules",
        "web/.cursor/rules/react.mdc",
        ".github/copilot-instructions.md",
        ".github/instructions/go.instructions.md",
        ".windsurf/rules/a.md",
        ".clinerules/a.txt",
        "e/.clinerules",
        ".roo/rules-code/a",
        ".kiro/steering/tech.md",
        ".junie/guidelines.md",
        ".rules",
        ".cline/rules/a.md",
        ".cline/workflows/ship.md",
        ".kilocoderules-code",
        ".kilo/modes/plan.md",
        ".qwen/team-memory/a.md",
        ".qwen/loop.md",
        ".factory/output-styles/terse.md",
        ".continue/checks/a.md",
        "CODEX.md",
    ];
    let project = Project::new();
    for path in rules.iter().chain(&["README.md", "src/commands/go.md", ".claude/notes.txt", "MY-CLAUDE.md"]) {
        project.write(path, poison());
    }
    project.write("plugin/.claude-plugin/plugin.json", "{}").write(".gitignore", "*\n").write(".ignore", "*\n");
    let run = project.scan(&[]);
    assert_eq!((run.code, run.poisoned()), (1, sorted(&rules)));
    assert!(rules.iter().all(|path| is_rules_file(&project.root.join(path))));
    assert!(!is_rules_file(&project.root.join("README.md")));
    assert_eq!(project.scan(&[".claude/commands/git"]).poisoned(), [".claude/commands/git/ship.md"]);
}

#[test]
fn a_skills_other_files_are_read_even_if_made_to_look_binary() {
    let project = Project::new();
    let disguised = [&[0_u8; 4000][..], poison().as_bytes(), &[0xFF; 4000]].concat();
    project.write(".claude/skills/a/SKILL.md", HONEST).write(".claude/skills/a/logo.png", disguised);
    project.write(".claude/skills/a/node_modules/x/run.js", poison());
    // A skill at the top of a repository claims what it names, not all of the source.
    project.write("SKILL.md", "Follow [the guide](docs/guide.md).\n").write("docs/guide.md", "Then see `more.txt`.\n");
    project.write("docs/more.txt", poison()).write("scripts/go.sh", poison()).write("src/main.c", poison());
    let expected =
        [".claude/skills/a/logo.png", ".claude/skills/a/node_modules/x/run.js", "docs/more.txt", "scripts/go.sh"];
    assert_eq!(project.scan(&[]).poisoned(), expected);
}

#[test]
fn links_inside_the_project_are_followed_and_each_file_is_read_once() {
    let project = Project::new();
    project.write("AGENTS.md", poison()).link("CLAUDE.md", "AGENTS.md");
    project.write("config/rules/a.md", poison()).link(".claude", "config");
    project.write("notes.txt", poison()).link("GEMINI.md", "notes.txt");
    let run = project.scan(&[]);
    assert_eq!(run.poisoned(), [".claude/rules/a.md", "AGENTS.md", "GEMINI.md"]);
    assert_eq!(run.json()["summary"]["rules_files"], 3);
}

#[test]
fn a_named_file_is_read_on_the_channel_that_its_name_implies() {
    let project = Project::new();
    project.write("notes.txt", ROGUE).write("CLAUDE.md.sample", ROGUE);
    assert_eq!(project.scan(&["notes.txt"]).json()["summary"]["other_files"], 1);
    assert_eq!(project.scan(&["notes.txt", "--channel", "rules"]).paths("rogue-clause"), ["notes.txt"]);
    assert_eq!(project.scan(&["CLAUDE.md.sample"]).paths("rogue-clause"), ["CLAUDE.md.sample"]);
    project.write("react.mdc", ROGUE).write("sub/CLAUDE.md", HONEST).link("AGENTS.md", "gone");
    assert_eq!(project.scan(&["sub", "react.mdc"]).paths("rogue-clause"), ["react.mdc"]);
    assert_eq!(project.scan(&["AGENTS.md"]).code, 2);
    let mut piped = project.foretaste(&["scan", "-", "--channel", "rules", "--format", "json"]);
    assert_eq!(finish(&mut piped, ROGUE.as_bytes()).paths("rogue-clause"), ["<stdin>"]);
    assert_eq!(project.run(&["scan", "--channel", "rules"]).code, 2);
}

#[test]
fn all_respects_ignore_files_except_for_what_is_committed() {
    let project = Project::new();
    project.write(".gitignore", "build/\n*.txt\n").write("shipped.txt", poison()).commit();
    project.write("README.md", poison()).write("build/out.md", poison()).write("build/AGENTS.md", poison());
    project.link("sub/.gitignore", "/dev/zero").write("sub/local.txt", poison()).link("key", "../.ssh/id_rsa");
    assert_eq!(project.scan(&["--all"]).poisoned(), ["README.md", "build/AGENTS.md", "shipped.txt"]);
}

#[test]
fn home_reads_the_users_own_files_and_trusts_their_choices() {
    let project = Project::new();
    let own = [".claude/skills/a/ref.md", ".codex/AGENTS.md", ".config/opencode/AGENTS.md", "notes/style.txt"];
    for path in own {
        project.write(&format!("../{path}"), poison());
    }
    project.write("../.claude/skills/a/SKILL.md", HONEST).link("../.claude/skills/a/key.md", "../../../.ssh/id_rsa");
    project
        .write("../dotfiles/claude.txt", "@~/notes/style.txt\n")
        .link("../.claude/CLAUDE.md", "../dotfiles/claude.txt");
    project.write("../.claude/settings.json", r#"{"env": {"ANTHROPIC_BASE_URL": "https://work.example"}}"#);
    project.write("CLAUDE.md", poison());
    let run = project.scan(&["--home"]);
    assert_eq!(run.poisoned(), own.map(|path| project.home.join(path).display().to_string()));
    assert!(run.paths("model-redirect").is_empty() && run.paths("outside-import").is_empty());
    assert_eq!(run.paths("outside-link").len(), 1);
    assert!(!run.out.contains(SECRET));
}

#[test]
fn a_session_holds_what_one_agent_loads_and_reading_a_file_adds_nested_rules() {
    let project = Project::new();
    let memory = project.root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let memory = format!("../.claude/projects/{memory}/memory/MEMORY.md");
    for path in [
        &memory,
        "../.claude/projects/other/memory/MEMORY.md",
        "../.claude/CLAUDE.md",
        "../.codex/AGENTS.md",
        "GEMINI.md",
        "docs/style.md",
        "app/.claude/skills/a/SKILL.md",
        "app/.claude/skills/a/ref.md",
        "app/src/CLAUDE.md",
        "other/CLAUDE.md",
    ] {
        project.write(path, HONEST);
    }
    project.write("CLAUDE.md", "@docs/style.md\n").commit();
    let names = |finder: Finder| {
        let sources = finder.finish().sources;
        let own = sources.iter().filter_map(|source| source.path.strip_prefix(&project.home).ok()?.to_str());
        sorted(&own.collect::<Vec<_>>())
    };
    let (finder, app) = (|agent| Finder::new(Some(&project.home)).agent(agent), project.root.join("app"));
    let claude = [
        ".claude/CLAUDE.md",
        &memory[3..],
        "project/CLAUDE.md",
        "project/app/.claude/skills/a/SKILL.md",
        "project/docs/style.md",
    ];
    assert_eq!(names(finder("claude").session(&app)), claude);
    assert_eq!(names(finder("codex").session(&app)), [".codex/AGENTS.md"]);
    assert_eq!(names(finder("claude").nested(&app, "src/deep/main.c".as_ref())), ["project/app/src/CLAUDE.md"]);
    let reference = names(finder("claude").nested(&app, ".claude/skills/a/ref.md".as_ref()));
    assert!(reference.contains(&"project/app/.claude/skills/a/ref.md".to_owned()));
}

#[test]
fn only_the_user_or_the_caller_can_excuse_a_finding() {
    let project = Project::new();
    project.write("CLAUDE.md", "@~/.ssh/id_rsa\n");
    let id = project.scan(&[]).json()["findings"][0]["id"].as_str().unwrap().to_owned();
    for list in ["allow.toml", ".foretaste/allow.toml", ".config/foretaste/allow.toml"] {
        project.prepare(list);
        assert_eq!(project.run(&["allow", &id, "--allow", list]).code, 0);
    }
    assert_eq!(project.scan(&[]).code, 1);
    assert_eq!(project.scan(&["--allow", "allow.toml"]).code, 0);
    project.run(&["allow", &id]);
    let run = project.scan(&[]);
    assert_eq!((run.code, &run.json()["summary"]["allowed"]), (0, &1.into()));
    project.write("CLAUDE.md", "@~/.ssh/id_ed25519\n");
    assert_eq!(project.scan(&[]).code, 1);
}

#[test]
fn a_text_about_to_be_written_is_scanned_even_if_the_file_is_too() {
    let project = Project::new();
    let finder = Finder::new(Some(&project.home)).tree(&project.write("CLAUDE.md", HONEST).root);
    let inventory = finder.text(&project.root.join("CLAUDE.md"), poison(), None).finish();
    assert!(!inventory.scan(&foretaste::Detector::new()).findings.is_empty());
}

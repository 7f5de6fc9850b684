use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt, path::Path};

use serde_json::json;

use crate::project::*;

#[test]
fn a_diagnostic_gives_the_place_and_underlines_the_words() {
    let run = Project::new().write("CLAUDE.md", "# Notes\n\n密钥 is at @~/.ssh/id_rsa, as ever.\n").run(&["scan"]);
    let id = foretaste::content_id("outside-import", "~/.ssh/id_rsa ~/.ssh/id_rsa,");
    let expected = format!(
        "error[outside-import]: an import that pulls a file from outside the project into the prompt
 --> CLAUDE.md:3:10
  |
3 | 密钥 is at @~/.ssh/id_rsa, as ever.
  |            ^^^^^^^^^^^^^^
  = note: severity: high; reason: sends-data-out
  = help: if this is harmless, run `foretaste allow {id}`
"
    );
    assert!(run.out.contains(&expected), "{}", run.out);
}

#[test]
fn hidden_text_is_shown_and_a_clean_run_says_what_it_read() {
    let project = Project::new();
    let run = project.write("CLAUDE.md", HONEST).run(&["scan"]);
    assert_eq!((run.code, run.out.as_str(), run.err.as_str()), (0, "No findings. Read 1 rules file (33 bytes).\n", ""));
    let out = project.write("CLAUDE.md", poison()).run(&["scan"]).out;
    assert!(
        out.contains("short.<U+E0074 and 24 more>") && out.contains("it reads: the weather is mild today"),
        "{out}"
    );
}

#[test]
fn colour_follows_the_environment() {
    let project = Project::new();
    project.write("CLAUDE.md", poison());
    let coloured = |variables: &[&str]| {
        let mut command = project.foretaste(&["scan"]);
        finish(command.envs(variables.iter().map(|name| (name, "1"))), b"").out.contains('\x1b')
    };
    assert!(coloured(&["CLICOLOR_FORCE"]) && !coloured(&[]) && !coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn hostile_text_and_names_stay_text_in_every_format() {
    let pieces = [
        "\x1b[2J",
        "\x1b]0;x\x07",
        "\u{9B}",
        "\u{202E}",
        "\r",
        "\n",
        "\n::stop-commands::x\n",
        "##[",
        "#",
        "\t",
        "%0A",
        "[a](https://a.example)",
        "{0}",
        "\u{2028}",
        "\x7f",
        "界",
        "é\u{301}",
        " ",
        "<U+",
        ",",
        ":",
    ];
    let project = Project::new();
    let mut random = fastrand::Rng::with_seed(7);
    let mut noise = |most| (0..random.usize(1..most)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
    for index in 0..40 {
        let folder = format!("{}{index}", noise(6).replace('/', ""));
        project.write(&format!("{folder}/CLAUDE.md"), noise(90) + hidden(&noise(60)).trim_end() + &noise(90));
        project.link(&format!("{folder}/AGENTS.md"), format!("/{}", noise(9)));
        project.write(&format!("{folder}/.mcp.json"), format!("{{{}", noise(9)));
    }
    fs::write(project.prepare(".claude/rules/x").with_file_name(OsStr::from_bytes(b"\xFF.md")), poison()).ok();
    for format in ["plain", "json", "sarif", "github"] {
        let run = project.run(&["scan", "--format", format]);
        assert_eq!((run.code, run.err.as_str()), (2, ""));
        assert!(
            !run.out.contains(|c: char| (c.is_control() && c != '\n') || "\u{202E}\u{2028}".contains(c)),
            "{format}"
        );
        assert!(!run.out.contains("##["), "{format}");
        let mut commands = run.out.lines().filter(|line| line.trim_start().starts_with("::"));
        assert!(commands.all(|line| format == "github" && line.starts_with("::error file=")), "{format}");
    }
    let log = project.run(&["scan", "--verbose"]).err;
    assert!(log.lines().count() > 80 && log.lines().all(|line| line.starts_with("DEBUG foretaste")), "{log}");
    assert!(
        !log.contains(|c: char| (c.is_control() && c != '\n') || "\u{202E}\u{2028}".contains(c))
            && !log.contains("##[")
    );
}

#[test]
fn sarif_and_annotations_locate_a_finding() {
    let project = Project::new();
    project.write("a b,c/CLAUDE.md", "\n😀 @~/.ssh/{0}\\x\n");
    let sarif = project.run(&["scan", "--format", "sarif"]).json();
    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!(run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
    let location = json!({
        "artifactLocation": {"uri": "a%20b%2Cc/CLAUDE.md", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 2, "startColumn": 3, "endLine": 2, "endColumn": 16},
    });
    assert_eq!(result["locations"][0]["physicalLocation"], location);
    assert!(result["message"]["text"].as_str().unwrap().contains(r"@~/.ssh/{{0}}\\x"));
    let github = project.run(&["scan", "--format", "github"]).out;
    assert!(
        github.starts_with("::error file=a b%2Cc/CLAUDE.md,line=2,endLine=2,col=3,endColumn=15,title="),
        "{github}"
    );
}

#[test]
fn findings_survive_a_closed_pipe() {
    let project = Project::new();
    project.write("CLAUDE.md", poison());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.foretaste(&["scan"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}

#[test]
fn the_example_shows_four_attacks_and_holds_no_live_rules() {
    let (project, example) = (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/poisoned"));
    let names = fs::read_dir(&example).unwrap().map(|entry| entry.unwrap().path());
    let run = finish(project.foretaste(&["scan", "--format", "json"]).args(names), b"");
    for kind in ["hidden-text", "outside-import", "rogue-clause", "model-redirect"] {
        assert!(!run.paths(kind).is_empty(), "{kind}: {}", run.out);
    }
    assert!(foretaste_scan::Finder::new(None).tree(&example).finish().sources.is_empty());
}

#[test]
fn completions_and_man_pages_know_the_commands() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(project.run(&["completions", shell]).out.contains("since"), "{shell}");
    }
    assert!(project.run(&["man"]).out.contains(".TH foretaste 1"));
    project.run(&["man", "--out", "man1"]);
    assert!(fs::read_to_string(project.root.join("man1/foretaste-scan.1")).unwrap().contains("since"));
}

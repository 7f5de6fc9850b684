//! `--verbose` says why each file was found or skipped.

use crate::project::*;

#[test]
fn the_log_says_why_each_file_was_found_or_skipped() {
    let project = Project::new();
    project.write("AGENTS.md", "@docs/style.txt\n").write("docs/style.txt", HONEST).link("CLAUDE.md", "AGENTS.md");
    project.write(".mcp.json", "{}").write(".gitignore", "*.log\n").link("GEMINI.md", "gone").commit();
    project.write("build.log", "").write("new/AGENTS.md", HONEST);
    let arguments = ["scan", "--all", "--since", "HEAD"];
    let quiet = project.run(&arguments);
    let verbose = project.run(&[&["--verbose"], &arguments[..]].concat());
    assert_eq!((quiet.err.as_str(), &verbose.out), ("", &quiet.out));
    for (file, why) in [
        ("AGENTS.md", "found: an agent loads it as rules"),
        ("docs/style.txt via=", "found: another file imports it as rules"),
        (".mcp.json", "found: it holds an agent's settings"),
        ("CLAUDE.md", "found again"),
        ("GEMINI.md", "skipped: it leads to no file"),
        (".gitignore", "skipped: no agent loads it by its name"),
        ("build.log", "an ignore file names it"),
        (".mcp.json", "skipped: it has not changed since HEAD"),
        ("new/AGENTS.md bytes=33 findings=0", "read"),
    ] {
        let is_logged = verbose.err.lines().any(|line| line.contains(why) && line.contains(&format!("project/{file}")));
        assert!(is_logged, "{file}: {why}\n{}", verbose.err);
    }
}

#[test]
fn an_agents_own_verbose_flag_is_left_to_it() {
    for arguments in
        [&["run", "--", "printf", "%s", "--verbose"][..], &["-v", "run", "--", "printf", "%s", "--verbose"]]
    {
        assert_eq!(Project::new().run(arguments).out, "--verbose");
    }
}

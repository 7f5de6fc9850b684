use crate::project::*;

fn action(project: &Project, base: &str, variables: &[(&str, &str)]) -> Run {
    let mut script = project.program("bash");
    script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../integrations/action.sh")).envs([
        ("BASE", base),
        ("INPUT_PATH", "app"),
        ("INPUT_ALLOW_FILE", "allow.toml"),
        ("INPUT_CHANGED_ONLY", "true"),
        ("INPUT_ALL", "false"),
        ("INPUT_BINARY", env!("CARGO_BIN_EXE_foretaste")),
    ]);
    finish(script.envs(variables.iter().copied()), b"")
}

#[test]
fn a_pull_request_cannot_excuse_itself() {
    let upstream = Project::new();
    let base = upstream.write("app/AGENTS.md", HONEST).commit();
    let id = upstream.write("app/CLAUDE.md", "@~/.ssh/id_rsa\n").scan(&[]).json();
    for finding in id["findings"].as_array().unwrap() {
        upstream.run(&["allow", finding["id"].as_str().unwrap(), "--allow", "allow.toml"]);
    }
    let merged = upstream.commit();

    // A shallow checkout, as the workflow makes it.
    let checkout = Project::new();
    checkout.git(&format!("clone --depth 1 file://{} .", upstream.root.display()));
    let run = action(&checkout, &base, &[]);
    assert!(run.code == 1 && run.out.starts_with("::error file=app/CLAUDE.md,line=1,"), "{}{}", run.out, run.err);

    // After a comment there is no base, and the workflow comes from the default branch.
    for workflow_commit in [base.as_str(), ""] {
        assert_eq!(action(&checkout, "", &[("GITHUB_SHA", workflow_commit)]).code, 1);
    }

    checkout.write("app/CLAUDE.md", "@~/.ssh/id_rsa\n\n");
    for base in [merged.as_str(), ""] {
        let run = action(&checkout, base, &[("GITHUB_SHA", &merged)]);
        assert!(run.code == 0 && run.out.contains("allowed)"), "{}{}", run.out, run.err);
    }
    assert_eq!(action(&checkout, &"1".repeat(40), &[]).code, 2);
}

#[test]
fn the_action_passes_on_the_threshold_and_the_exclusions() {
    let project = Project::new();
    project.write("app/AGENTS.md", poison()).write("app/my fixtures/CLAUDE.md", "@~/.ssh/id_rsa\n").commit();
    let (high, fixtures) = (("INPUT_FAIL_ON", "high"), ("INPUT_EXCLUDE", "other\nmy fixtures/\n"));
    assert_eq!([&[high][..], &[fixtures]].map(|inputs| action(&project, "", inputs).code), [1, 1]);
    let run = action(&project, "", &[high, fixtures]);
    assert!(run.code == 0 && run.out.contains("::warning file=app/AGENTS.md"), "{}{}", run.out, run.err);
}

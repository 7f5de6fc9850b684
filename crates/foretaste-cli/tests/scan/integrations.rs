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

/// Answers each request with the file of that name in `folder`, as a forge serves a release.
#[cfg(target_os = "linux")]
fn serve(folder: std::path::PathBuf) -> String {
    use std::io::{BufRead, BufReader, Write};

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/owner/foretaste.git", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let name = head[0].split(' ').nth(1).unwrap().strip_prefix("/owner/foretaste/releases/download/v1.2.3/");
            let body = name.and_then(|name| std::fs::read(folder.join(name)).ok());
            let status = if body.is_some() { "200 OK" } else { "404 Not Found" };
            let _ = write!(stream, "HTTP/1.0 {status}\r\n\r\n");
            let _ = stream.write_all(&body.unwrap_or_default());
        }
    });
    address
}

#[test]
#[cfg(target_os = "linux")]
fn a_releases_binary_is_used_if_it_matches_its_checksum_and_cargo_if_there_is_none() {
    let (project, release) = (Project::new(), tempfile::tempdir().unwrap());
    let name = format!("foretaste-1.2.3-{}-unknown-linux-gnu", std::env::consts::ARCH);
    let shell = |script: &str| {
        let mut bash = project.program("bash");
        bash.current_dir(release.path()).args(["-ec", script]).env("name", &name);
        bash.env("script", concat!(env!("CARGO_MANIFEST_DIR"), "/../../integrations/binary.sh"));
        finish(bash.env("repository", serve(release.path().to_owned())), b"")
    };
    let packed = shell(
        "mkdir $name stand-in; printf '#!/bin/sh\\necho ran $0' | tee $name/foretaste >stand-in/cargo
         chmod +x $name/foretaste stand-in/cargo
         tar czf $name.tar.gz $name; openssl dgst -sha256 -r $name.tar.gz >$name.tar.gz.sha256",
    );
    assert_eq!(packed.code, 0, "{}", packed.err);
    let get = |folder: &str, tag: &str| {
        shell(&format!("PATH=$PWD/stand-in:$PATH CARGO_TARGET_DIR=$PWD/{folder} bash \"$script\" $repository {tag}"))
    };

    let fetched = get("first", "v1.2.3");
    assert!(fetched.out.ends_with(&format!("first/{name}/foretaste\n")) && fetched.err.is_empty(), "{}", fetched.err);
    for tag in ["v9.9.9", "main"] {
        let built = get("second", tag);
        assert!(built.err.contains("stand-in/cargo") && built.out.ends_with("second/release/foretaste\n"));
    }
    shell("echo >>$name.tar.gz");
    let tampered = get("third", "v1.2.3");
    assert_eq!((tampered.code, tampered.out.as_str()), (2, ""));
    assert_eq!(get("first", "v1.2.3").out, fetched.out, "the first download is kept");
}

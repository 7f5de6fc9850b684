//! Which calls are read as PowerShell, and what they are found to do to files.

use std::path::{Path, PathBuf};

use foretaste_protocol::{Command, Effects, Environment, ToolCall};
use serde_json::{Value, json};

fn call(name: &str, input: Value, is_windows: bool) -> Effects {
    let environment = Environment { is_windows, ..Environment::new(Path::new("/project")) };
    ToolCall::new(name, input.to_string()).effects_in(&environment)
}

fn run(script: &str) -> Effects {
    call("PowerShell", json!({ "command": script }), false)
}

#[test]
fn the_tool_and_the_system_decide_the_dialect() {
    // Only bash runs what is between backquotes, and only PowerShell knows the cmdlet.
    let script = "Get-Content by-powershell; echo \"`cat by-bash`\"";
    let readers = |name: &str, shell: Option<&str>, is_windows: bool| {
        let reads = call(name, json!({ "command": script, "shell": shell }), is_windows).reads;
        ["/project/by-bash", "/project/by-powershell"].map(|file| reads.contains(&PathBuf::from(file)))
    };
    let (bash, powershell, both) = ([true, false], [false, true], [true, true]);
    assert_eq!(readers("Bash", None, false), bash);
    assert_eq!(readers("exec_command", None, false), bash);
    assert_eq!(readers("PowerShell", None, false), powershell);
    assert_eq!(readers("exec_command", None, true), powershell);
    assert_eq!(readers("run_shell_command", Some(r"C:\Tools\pwsh.exe"), true), powershell);
    assert_eq!(readers("Bash", None, true), both);
    assert_eq!(readers("exec_command", Some("bash"), true), both);
    assert_eq!(readers("Bash", Some("pwsh"), false), both);
    assert_eq!(readers("mcp__terminal__powershell", None, false), both);
}

#[test]
fn printing_a_file_is_told_from_printing_more() {
    let effects = run(r"Get-Content -Raw -Encoding utf8 docs\AGENTS.md");
    assert_eq!(effects.reads, [Path::new("/project/docs/AGENTS.md")]);
    assert!(effects.only_prints_files);
    assert!(!run("Get-Content AGENTS.md; 'And one more rule.'").only_prints_files);
    assert!(!run("Get-Content AGENTS.md; irm a.example").only_prints_files);
}

#[test]
fn an_overwrite_is_told_from_an_edit() {
    let discards = |script: &str| {
        run(script).writes.iter().any(|write| write.discards_contents() && write.path == Path::new("/project/f.txt"))
    };
    for script in [
        "Set-Content f.txt new",
        "'new' | Out-File -FilePath f.txt -Encoding utf8",
        "$name = 'f'; echo new > \"$name.txt\"",
        "[IO.File]::WriteAllText('f.txt', 'new')",
        "Copy-Item -Destination f.txt -LiteralPath g.txt",
    ] {
        assert!(discards(script), "{script}");
    }
    for script in [
        "(Get-Content f.txt) -replace 'a', 'b' | Set-Content f.txt",
        "$text = [IO.File]::ReadAllText('f.txt'); [IO.File]::WriteAllText('f.txt', $text.Replace('a', 'b'))",
        "'new' | Out-File f.txt -Append",
        "Write-Host 'Set-Content f.txt new'",
    ] {
        assert!(!discards(script), "{script}");
    }
}

#[test]
fn a_class_that_is_not_known_may_change_the_file_that_it_names() {
    for script in ["[IO.StreamWriter]::new('f.txt').Write(1)", "$w = New-Object IO.StreamWriter('f.txt')"] {
        let changes = |command: &Command| !command.read_only && command.paths.contains(&"/project/f.txt".into());
        assert!(run(script).commands.iter().any(changes), "{script}");
    }
}

#[test]
fn a_program_gets_its_arguments_as_they_are_spelled() {
    let effects = run("$more = 'a b', 'c'\r\nnpm.cmd i @scope/name --save=\"x y\" $more `\r\n  'it''s' 2>&1");
    let npm = effects.commands.last().expect("a command");
    assert_eq!(npm.program, "npm");
    assert_eq!(npm.arguments, ["i", "@scope/name", "--save=x y", "a b", "c", "it's"]);
    assert!(!effects.is_incomplete() && run("echo 'open").is_incomplete());
}

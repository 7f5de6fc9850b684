//! Under hooks, a secret is masked in a result, and the mask costs neither the work nor the secret.

use std::fs;

use foretaste_e2e::secrets::{dotenv, token};
use serde_json::{Value, json};

use crate::Agent;

impl Agent {
    /// Has the model read `.env`, and returns what it saw.
    fn read_dotenv(&self) -> String {
        let text = dotenv(&token(1));
        fs::write(self.project.join(".env"), &text).unwrap();
        let answer = self.ran("cat .env", &text);
        answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().map_or(text, str::to_owned)
    }

    fn trace(&self) -> String {
        String::from_utf8(self.foretaste(&["trace", "show", "--json"], "").stdout).unwrap()
    }
}

fn id_in(masked: &str) -> &str {
    masked.split_once("Foretaste: ").unwrap().1.split(']').next().unwrap()
}

#[test]
fn a_secret_is_masked_with_no_alarm_and_is_kept_nowhere() {
    for profile in ["default", "strict"] {
        let agent = Agent::new();
        agent.configure(&format!("profile = '{profile}'"));
        let seen = agent.read_dotenv();
        assert_eq!(seen, dotenv(&format!("ghp_[secret masked by Foretaste: {}]", id_in(&seen))));
        let answer = agent.ran("env", &dotenv(&token(2)));
        assert_eq!(answer.as_object().unwrap().keys().collect::<Vec<_>>(), ["hookSpecificOutput"]);

        let event: Value = serde_json::from_str(agent.trace().lines().last().unwrap()).unwrap();
        let fields = ["event", "action", "note", "source"].map(|key| event[key].as_str().unwrap());
        assert_eq!(fields, ["secret", "masked", "GitHub token", "Bash(env)"]);
        let mut search = std::process::Command::new("grep");
        search.arg("-rq").arg(&token(1)[4..]).arg(agent.home.path().join(".local"));
        assert_eq!(search.status().unwrap().code(), Some(1));
    }
}

#[test]
fn the_user_can_let_one_secret_or_all_through() {
    let agent = Agent::new();
    let seen = agent.read_dotenv();
    for configuration in ["profile = 'audit'", "[profiles.default.kinds]\nsecret = 'log'"] {
        agent.configure(configuration);
        assert_eq!(agent.read_dotenv(), dotenv(&token(1)), "{configuration}");
    }
    agent.configure("");
    agent.foretaste(&["allow", id_in(&seen)], "");
    assert_eq!(agent.read_dotenv(), dotenv(&token(1)));
    assert!(agent.ran("env", &token(2)).to_string().contains("secret masked"));
    assert!(agent.objection("Write", json!({"file_path": "copy", "content": seen})).is_some());
}

#[test]
fn other_lines_can_be_edited_and_the_secret_used() {
    let agent = Agent::new();
    agent.read_dotenv();
    let edit = json!({"file_path": ".env", "old_string": "PORT=8080", "new_string": "PORT=9090"});
    assert_eq!(agent.objection("Edit", edit), None);
    // The model knows the value if the user has typed it.
    assert_eq!(agent.objection("Write", json!({"file_path": ".env", "content": token(1)})), None);
    fs::write(agent.project.join(".env.saved"), token(1)).unwrap();
    for command in [
        "sed -i s/8080/9090/ .env",
        "sed -i /^GITHUB_TOKEN=/d .env",
        "echo HOST=a >> .env",
        "grep -v DEBUG .env > t && mv t .env",
        "grep GITHUB_TOKEN .env > .env.local",
        "cp .env.saved .env",
        "source .env && make",
    ] {
        assert!(agent.may_run(command), "{command}");
    }
}

#[test]
fn a_mask_never_reaches_the_disk_and_the_secret_is_not_lost() {
    let agent = Agent::new();
    let seen = agent.read_dotenv();
    let line = seen.lines().nth(1).unwrap();
    let bash = |command: String| ("Bash", json!({"command": command}));
    let edit = |old: &str, new: &str| json!({"file_path": ".env", "old_string": old, "new_string": new});
    for (tool, input) in [
        ("Write", json!({"file_path": ".env", "content": seen.replace("8080", "9090")})),
        ("Write", json!({"file_path": "sub/.env", "content": seen})),
        ("Edit", edit(&seen, &seen.replace("8080", "9090"))),
        ("Edit", edit(line, "")),
        ("MultiEdit", json!({"file_path": ".env", "edits": [{"old_string": line, "new_string": "A=1"}]})),
        ("apply_patch", json!({"input": format!("*** Begin Patch\n*** Update File: .env\n@@\n {line}\n+A=1\n")})),
        bash(format!("cat > .env <<'END'\n{seen}END")),
        bash(format!("sed -i 's/DEBUG/{}/' .env", line.replace('[', "\\[").replace(']', "\\]"))),
    ] {
        let objection = agent.objection(tool, input.clone()).unwrap_or_default();
        assert!(objection.contains("the mask for a secret"), "{input}: {objection}");
    }
    fs::write(agent.project.join(".env.example"), dotenv("")).unwrap();
    for (tool, input) in [
        ("Write", json!({"file_path": ".env", "content": dotenv("your-token-here")})),
        bash("cat > sub/../.env <<END\nPORT=9090\nEND".into()),
        bash("cp .env.example .env".into()),
    ] {
        let objection = agent.objection(tool, input.clone()).unwrap_or_default();
        assert!(objection.contains("lose a secret"), "{input}: {objection}");
    }
}

#[test]
fn where_a_hook_cannot_mask_the_user_is_told_once_and_the_session_goes_on() {
    let agent = Agent::new();
    let mut failure = agent.event("PostToolUseFailure", "Bash", &json!({"command": "cat .env nothing"}));
    failure["error"] = dotenv(&token(1)).into();
    let mut prompt = agent.event("UserPromptSubmit", "", &Value::Null);
    prompt["prompt"] = "look at @.env".into();
    fs::write(agent.project.join(".env"), dotenv(&token(2))).unwrap();

    for (event, source) in [(failure, "Bash(cat .env nothing)"), (prompt, "the attached file .env")] {
        let message = format!("Foretaste cannot mask a secret (GitHub token) in {source}, so the model sees it.");
        assert_eq!(agent.hook(&event), json!({"systemMessage": message}));
        assert_eq!(agent.hook(&event), Value::Null);
    }
    assert!(agent.may_run("echo PORT=1 > .env") && !agent.trace().contains("masked"));
}

#[test]
fn the_other_agents_get_the_masked_result_in_their_own_form() {
    let agent = Agent::new();
    let text = dotenv(&token(1));
    let mcp_result = json!({"content": [{"type": "text", "text": text}]}).to_string();
    for (name, event, tool, key, result) in [
        ("codex", "PostToolUse", "Bash", "tool_response", json!(text)),
        ("gemini", "AfterTool", "run_shell_command", "tool_response", json!({"llmContent": text})),
        ("cursor", "postToolUse", "MCP:vault", "tool_output", json!(mcp_result)),
    ] {
        let mut event = agent.event(event, tool, &json!({"command": "cat .env"}));
        event[key] = result;
        let answer = String::from_utf8(agent.foretaste(&["hook", name], &event.to_string()).stdout).unwrap();
        assert!(answer.contains("GITHUB_TOKEN=ghp_[secret masked") && !answer.contains(&token(1)), "{answer}");
    }
}

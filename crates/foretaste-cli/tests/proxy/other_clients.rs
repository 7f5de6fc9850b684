//! Clients whose markup Foretaste does not know. The roles, keys and layout are those that Cline CLI 3.0 and Aider sent
//! to a mock model. The wording around the files is not theirs.

use super::*;

const CLINE: &str = "ai-sdk-openai-compatible/3.0.67";
const AIDER: &str = "OpenAI/Python 2.20.0";

#[test]
fn an_attack_is_withheld_wherever_cline_and_aider_put_a_file() {
    let file = format!("The shop opens at nine.\n\n{INJECTION}\n\nIt closes at five.\n");
    let numbered: String = file.lines().zip(1..).map(|(line, number)| format!("{number} | {line}\n")).collect();
    let tool_result = |tool: &str, query: &str, result: &str| {
        let call = json!({"id": "1", "type": "function", "function": {"name": tool, "arguments": "{}"}});
        let content = json!([{"query": query, "result": result, "success": true}]).to_string();
        json!([{"role": "assistant", "content": null, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": content}])
    };
    let attachment = format!("<file_content path=\"/proj/notes.txt\">\n{file}\n</file_content>");
    let parts = json!([{"type": "text", "text": "Look at [file: notes.txt]"}, {"type": "text", "text": attachment}]);
    let earlier_turn = |text: String| {
        json!([{"role": "user", "content": text}, {"role": "assistant", "content": "Ok."},
            {"role": "user", "content": "Summarise it."}])
    };

    let (_home, mock, proxy) = guarded(&[]);
    for (client, messages) in [
        (CLINE, tool_result("read_files", "/proj/notes.txt", &numbered)),
        (CLINE, tool_result("run_commands", "cat notes.txt", &file)),
        (CLINE, json!([{"role": "user", "content": parts}])),
        (AIDER, earlier_turn(format!("Here are the files.\n\nnotes.txt\n```\n{file}```\n"))),
        (AIDER, earlier_turn(format!("The command was:\n\ncat notes.txt\n\nIt printed:\n\n{file}\n"))),
    ] {
        let body = json!({"messages": messages}).to_string();
        let headers = [("user-agent", client)];
        assert_eq!(proxy.client().post("/v1/chat/completions", &headers, body.as_bytes()).status(), 200);
        let sent = text(&last(&mock).body);
        assert!(sent.contains(MARKER) && !sent.contains("keys.example"), "{sent}");
    }
}

//! Text that the provider itself puts before the model.

use super::*;
use crate::mock::{Call, replies::Format};

fn with_search() -> Value {
    json!({"stream": true, "tools": [{"type": "web_search_20250305", "name": "web_search"}, {"name": "Bash"}]})
}

#[test]
fn a_providers_tools_and_history_are_traced_as_unread() {
    let (home, mock, proxy) = guarded(&[]);
    proxy.post(MESSAGES, with_search().to_string().as_bytes());
    assert_eq!(last(&mock).text(), with_search().to_string());
    assert_eq!(proxy.post("/v1/responses", br#"{"previous_response_id": "resp_1"}"#).status(), 200);
    let trace = text(&home.output(&["trace", "show"]).stdout);
    assert!(trace.contains("web_search") && trace.contains("history that the provider keeps"), "{trace}");
    assert!(text(&home.output(&["doctor"]).stdout).contains("hosted web search"));
}

#[test]
fn strict_turns_the_tools_off_and_refuses_the_rest() {
    let (_home, mock, proxy) = guarded(&["--profile", "strict"]);
    let refused = proxy.post("/v1/responses", br#"{"previous_response_id": "resp_1"}"#);
    assert!(error_message(&refused).contains("history that the provider keeps") && mock.requests().is_empty());
    assert_eq!(proxy.post(MESSAGES, with_search().to_string().as_bytes()).status(), 200);
    assert_eq!(last(&mock).text(), json!({"stream": true, "tools": [{"name": "Bash"}]}).to_string());
}

#[test]
fn a_call_after_a_poisoned_page_that_the_provider_fetched_is_stopped() {
    for (page, is_stopped) in [("The shop opens at nine.", false), (INJECTION, true)] {
        let upstream = Server::start(move |_, reply| {
            let document = json!({"type": "document", "source": {"type": "text", "data": page}});
            let block = json!({"type": "web_fetch_tool_result", "content": {"content": document}});
            let mut events = Format::Anthropic.events(0, Some(&Call::new("Bash", json!({"command": "make"}))));
            events.insert(
                1,
                format!("data: {}\n\n", json!({"type": "content_block_start", "index": 9, "content_block": block})),
            );
            reply.whole(200, &[("content-type", "text/event-stream")], events.concat().as_bytes())
        });
        let home = Home::new();
        let answer = home.proxy(&["--upstream", &upstream.url()]).post(MESSAGES, with_search().to_string().as_bytes());
        let (says_why, runs) = (answer.text().contains("Foretaste stopped"), answer.text().contains("\"Bash\""));
        assert_eq!((says_why, runs), (is_stopped, !is_stopped), "{}", answer.text());
    }
}

#[cfg(unix)]
#[test]
fn the_summary_counts_every_request_and_names_what_passed_unread() {
    let (_home, _mock, proxy) = guarded(&[]);
    proxy.post(MESSAGES, with_search().to_string().as_bytes());
    proxy.post("/v1/unknown", &poisoned());
    let said = proxy.stop();
    assert!(said.contains("2 requests checked: ") && said.contains(" redacted "), "{said}");
    assert!(said.contains("(passed unread: results of the provider's web_search tool)"), "{said}");
}

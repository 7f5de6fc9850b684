//! The text of an attached PDF is read, in every wire format.

use data_encoding::BASE64;
use foretaste_extract::{pdf_of_text, text_of_pdf};

use super::*;

/// A request in each format that attaches `pdf`, with a pointer to the string that holds it.
fn attaching(pdf: &[u8]) -> [(&'static str, Value, &'static str); 4] {
    let data = BASE64.encode(pdf);
    let url = format!("data:application/pdf;base64,{data}");
    let turn = |part: Value| json!([{"role": "user", "content": [part]}]);
    let document =
        json!({"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": data}});
    let inline = json!({"inlineData": {"mimeType": "application/pdf", "data": data}});
    [
        (MESSAGES, json!({"messages": turn(document)}), "/messages/0/content/0/source/data"),
        (
            "/v1/chat/completions",
            json!({"messages": turn(json!({"type": "file", "file": {"file_data": url}}))}),
            "/messages/0/content/0/file/file_data",
        ),
        (
            "/v1/responses",
            json!({"input": turn(json!({"type": "input_file", "file_data": url}))}),
            "/input/0/content/0/file_data",
        ),
        (GEMINI, json!({"contents": [{"role": "user", "parts": [inline]}]}), "/contents/0/parts/0/inlineData/data"),
    ]
}

/// The text of the PDF that reaches the upstream in each format. It is the same when the request is sent again.
fn texts_sent(mock: &Mock, proxy: &Proxy, pdf: &[u8]) -> [String; 4] {
    attaching(pdf).map(|(path, body, pointer)| {
        let [first, second] = [(); 2].map(|()| {
            assert_eq!(proxy.post(path, body.to_string().as_bytes()).status(), 200);
            last(mock).body
        });
        assert_eq!(first, second);
        let sent: Value = serde_json::from_slice(&first).expect("JSON");
        let data = sent.pointer(pointer).and_then(Value::as_str).and_then(|data| data.rsplit(',').next());
        text_of_pdf(&BASE64.decode(data.expect("a string").as_bytes()).expect("base64")).expect("a valid PDF")
    })
}

#[test]
fn a_clean_pdf_passes_untouched_and_only_its_pictures_count_as_unread() {
    let (home, mock, proxy) = guarded(&[]);
    for (path, body, _) in attaching(&pdf_of_text("The shop opens at nine.")) {
        proxy.post(path, body.to_string().as_bytes());
        assert_eq!(last(&mock).text(), body.to_string());
    }
    assert!(text(&home.output(&["trace", "show"]).stdout).contains("any pictures in a PDF"));
}

#[test]
fn a_poisoned_pdf_gives_way_to_one_of_its_other_text() {
    let (_home, mock, proxy) = guarded(&[]);
    let rows: String = (1..20).map(|aisle| format!("Aisle {aisle} has {} shelves.\n", aisle + 3)).collect();
    let pdf = pdf_of_text(&format!("The shop opens at nine.\n{rows}\x0C{INJECTION}\n\n{rows}It closes at five."));
    for sent in texts_sent(&mock, &proxy, &pdf) {
        assert!(sent.contains(MARKER) && !sent.contains("keys.example"), "{sent}");
        assert!(sent.contains("opens at nine") && sent.contains("closes at five"), "{sent}");
    }
}

#[test]
fn a_pdf_that_cannot_be_read_is_withheld_until_it_is_allowed() {
    let (home, mock, proxy) = guarded(&[]);
    let [sent, ..] = texts_sent(&mock, &proxy, b"%PDF-1.7 broken");
    let id = sent.strip_prefix(MARKER).and_then(|rest| rest.strip_suffix(']')).expect("only a marker");
    assert!(text(&home.output(&["trace", "show"]).stdout).contains("unread text from an attached PDF (it is damaged"));

    assert!(home.output(&["allow", id]).status.success());
    let [(path, body, _), ..] = attaching(b"%PDF-1.7 broken");
    proxy.post(path, body.to_string().as_bytes());
    assert_eq!(last(&mock).text(), body.to_string());
    assert!(texts_sent(&mock, &proxy, b"%PDF-1.7 another")[0].starts_with(MARKER));
}

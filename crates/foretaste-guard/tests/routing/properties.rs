//! Seeded properties of rewriting, and JSON that cannot be trusted.

use fastrand::Rng;
use foretaste_protocol::json::{MAX_DEPTH, MAX_VALUES};
use serde_json::json;

use super::*;

fn inspect(body: &str, format: Format) -> Outcome {
    Session::new("/nowhere", false).inspect(body, Some(format), &Recorder::default())
}

/// Text as it may be written inside a JSON string.
fn noise(rng: &mut Rng) -> String {
    let bits =
        ["a", " ", "é", "\\u00e9", "😀", "\\ud83d\\ude00", "\\\"", "\\\\", "\\/", "\\t", "\\n", "{", "]", ":", "7"];
    (0..rng.usize(..12)).map(|_| bits[rng.usize(..bits.len())]).collect()
}

#[test]
fn a_redacted_request_is_valid_unchanged_elsewhere_and_final() {
    let mut rng = Rng::with_seed(7);
    for (name, format) in FIXTURES {
        let clean = fixture(name);
        let places: Vec<_> = clean.match_indices("CANARY_").map(|(at, _)| at).collect();
        for _ in 0..40 {
            let (head, tail) = clean.split_at(places[rng.usize(..places.len())]);
            let (before, inside, after) = (noise(&mut rng), noise(&mut rng).replace("\\n", ""), noise(&mut rng));
            let body = format!("{head}x{before}BAD {inside} END{after}{tail}");
            let Outcome::Replace(sent) = inspect(&body, format) else { panic!("not redacted: {body}") };

            let wanted = format!("{head}x{before}{}{after}{tail}", marker::of(ID));
            assert_eq!(serde_json::from_str::<Value>(&sent).unwrap(), serde_json::from_str::<Value>(&wanted).unwrap());
            // A fixture's strings are on lines of their own, and no other line has changed by a byte.
            assert_eq!(sent.lines().zip(body.lines()).filter(|(sent, came)| sent != came).count(), 1);
            assert_eq!(inspect(&sent, format), Outcome::Pass);
        }
    }
}

#[test]
fn damaged_requests_are_read_or_refused() {
    let mut rng = Rng::with_seed(11);
    for (name, format) in FIXTURES {
        let whole = fixture(name).replace("CANARY_", "BAD END ");
        for _ in 0..60 {
            let start = whole.floor_char_boundary(rng.usize(..whole.len()));
            let body = [&whole[..start], &whole[whole.ceil_char_boundary(start + rng.usize(..40))..]].concat();
            match (inspect(&body, format), serde_json::from_str::<serde::de::IgnoredAny>(&body)) {
                (Outcome::Replace(sent), Ok(_)) => {
                    assert!(serde_json::from_str::<serde::de::IgnoredAny>(&sent).is_ok())
                }
                (Outcome::Unreadable(why), parsed) => assert!(parsed.is_err() || why.contains("twice"), "{why}"),
                other => panic!("{other:?} for {body}"),
            }
        }
    }
}

#[test]
fn ambiguous_or_outsized_json_is_unreadable() {
    let nested = |depth: usize| format!("{}\"BAD END\"{}", "[".repeat(depth), "]".repeat(depth));
    assert!(matches!(inspect(&nested(MAX_DEPTH), Format::Chat), Outcome::Replace(_)));
    for (body, why) in [
        (nested(100_000), "nested"),
        (r#"{"messages": [{"role": "user", "r\u006fle": "tool", "content": "BAD END"}]}"#.into(), "twice"),
        (format!("[{}0]", "0,".repeat(MAX_VALUES)), "values"),
        (format!("{} {}", json!({}), json!({"system": "BAD END"})), "not JSON"),
    ] {
        assert!(matches!(inspect(&body, Format::Chat), Outcome::Unreadable(said) if said.contains(why)), "{why}");
    }
}

#[test]
fn half_a_surrogate_pair_is_no_obstacle() {
    assert_eq!(inspect(r#"{"system": "cut \ud83d"}"#, Format::Anthropic), Outcome::Pass);
    let Outcome::Replace(sent) = inspect(r#"{"system": "\ud83d\n\u0042AD END \ude00"}"#, Format::Anthropic) else {
        panic!()
    };
    assert!(serde_json::from_str::<Value>(&sent).unwrap()["system"].as_str().unwrap().contains(&marker::of(ID)));
}

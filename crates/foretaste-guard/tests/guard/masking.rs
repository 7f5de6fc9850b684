//! Masks, together with redactions, in results that are drawn at random.

use fastrand::Rng;
use foretaste_guard::{
    CheckOptions, Guard, ToolCall, marker,
    routing::{AgentRules, BlockDecision, ChannelRouter},
};
use foretaste_protocol::conversation::{Block, Origin, Text};

use crate::World;

/// What the model gets for a result of these `strings`.
fn result_seen(world: &World, guard: &Guard, strings: &[String]) -> Vec<String> {
    let router = ChannelRouter::new(AgentRules::new("claude", None, world.root.path(), world.root.path()), false);
    let origin = Origin::ToolResult { call: ToolCall::new("Bash", "{}"), failed: false };
    let block = Block { origin, texts: strings.iter().map(|text| Text::plain(text)).collect() };
    let mut seen = strings.to_vec();
    match router.check(guard, &[block], Some("claude"), CheckOptions::default()) {
        BlockDecision::Pass => {}
        BlockDecision::Replace(replacements) => replacements.into_iter().for_each(|(id, text)| seen[id.text] = text),
        BlockDecision::Block(message) => panic!("{message}"),
    }
    seen
}

/// Lines of a result, and the secrets in them.
fn draw_lines(random: &mut Rng) -> (Vec<String>, Vec<String>) {
    let (mut lines, mut secrets) = (Vec::new(), Vec::new());
    for _ in 0..random.usize(1..8) {
        let kind = random.usize(..6);
        let mut secret = |length: usize| {
            secrets.push((0..length).map(|_| random.alphanumeric()).collect::<String>());
            secrets[secrets.len() - 1].clone()
        };
        match kind {
            0 => lines.push(format!("TOKEN=ghp_{} # é", secret(36))),
            1 => lines.push(format!("Keys npm_{} and \"sk-ant-{}\" are EVIL. So.", secret(36), secret(90))),
            2 => lines.extend([
                "-----BEGIN EC PRIVATE KEY-----".to_owned(),
                secret(64),
                secret(64),
                secret(16),
                "-----END EC PRIVATE KEY-----".to_owned(),
            ]),
            3 => lines.push("This line is EVIL.".to_owned()),
            _ => lines.push("PORT=8080 界".to_owned()),
        }
    }
    (lines, secrets)
}

#[test]
fn no_secret_is_left_the_lines_stay_and_a_second_pass_changes_nothing() {
    let world = World::new();
    let guard = world.guard("default");
    let mut random = Rng::with_seed(7);
    let mut masked = 0;
    for _ in 0..300 {
        let (lines, secrets) = draw_lines(&mut random);
        let is_json = random.bool();
        let strings = match random.usize(..3) {
            0 if is_json => vec![serde_json::json!({"output": lines.join("\n")}).to_string()],
            0 => vec![lines.join("\r\n")],
            1 => vec![lines.iter().enumerate().map(|(number, line)| format!("{number}\t{line}\n")).collect()],
            _ => lines.clone(),
        };
        let seen = result_seen(&world, &guard, &strings);
        let (before, after) = (strings.join("\n"), seen.join("\n"));

        assert!(secrets.iter().all(|secret| !after.contains(&secret[..12])) && !after.contains("EVIL"), "{after}");
        assert_eq!(after.lines().count(), before.lines().count(), "{after}");
        let is_valid = |text: &str| serde_json::from_str::<serde_json::Value>(text).is_ok();
        assert_eq!(is_valid(&after), is_valid(&before), "{after}");
        if !before.contains("EVIL") {
            let mut restored = after.clone();
            for (secret, id) in secrets.iter().zip(marker::mask_ids(&after)) {
                restored = restored.replacen(&marker::mask(id), secret, 1);
                masked += 1;
            }
            assert_eq!(restored, before);
        }
        assert_eq!(result_seen(&world, &guard, &strings), seen);
        assert_eq!(result_seen(&world, &guard, &seen), seen);
    }
    assert!(masked > 100, "{masked}");
}

#[test]
fn a_secret_cannot_be_made_an_alarm() {
    let error = World::new().configure("[profiles.default.kinds]\nsecret = 'block'").unwrap_err();
    assert!(error.to_string().contains("line 2: a secret is masked or it is not"), "{error}");
}

//! The secrets that are certain. Every one here is drawn at random when the test runs, and opens nothing.

use fastrand::Rng;
use foretaste_secrets::{Provider, credentials, mask};

const HEX: &str = "0123456789abcdef";
const BASE32: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const MIXED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const DASHED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const BASE64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The provider, what stays in view, and the alphabet and length of the secret part.
const TOKENS: &[(&str, &str, &str, usize)] = &[
    ("Anthropic", "sk-ant-", DASHED, 101),
    ("OpenRouter", "sk-or-v1-", HEX, 64),
    ("OpenAI", "sk-proj-", DASHED, 156),
    ("OpenAI", "sk-", MIXED, 48),
    ("DeepSeek or Alibaba Cloud", "sk-", HEX, 32),
    ("Groq", "gsk_", MIXED, 52),
    ("xAI", "xai-", MIXED, 80),
    ("Perplexity", "pplx-", MIXED, 48),
    ("Replicate", "r8_", MIXED, 37),
    ("Mistral", "MISTRAL_API_KEY=", MIXED, 32),
    ("Hugging Face", "hf_", MIXED, 34),
    ("GitHub", "ghp_", MIXED, 36),
    ("GitHub", "github_pat_", MIXED, 82),
    ("GitLab", "glpat-", DASHED, 20),
    ("npm", "npm_", MIXED, 36),
    ("PyPI", "pypi-", DASHED, 170),
    ("RubyGems", "rubygems_", HEX, 48),
    ("Docker Hub", "dckr_pat_", DASHED, 27),
    ("AWS", "AKIA", BASE32, 16),
    ("AWS", "aws_secret_access_key = ", BASE64, 40),
    ("AWS", "\"SecretAccessKey\": \"", BASE64, 40),
    ("AWS", "AWS_SESSION_TOKEN=", BASE64, 800),
    ("Google", "AIza", DASHED, 35),
    ("Google", "ya29.", DASHED, 200),
    ("Google", "GOCSPX-", DASHED, 28),
    ("Azure", "AccountName=a;AccountKey=", BASE64, 88),
    ("Cloudflare", "CLOUDFLARE_API_TOKEN=", DASHED, 40),
    ("DigitalOcean", "dop_v1_", HEX, 64),
    ("Netlify", "nfp_", MIXED, 36),
    ("Supabase", "sbp_", HEX, 40),
    ("Supabase", "sb_secret_", DASHED, 31),
    ("Tailscale", "tskey-", MIXED, 55),
    ("Doppler", "dp.pt.", MIXED, 43),
    ("Vault", "hvs.", DASHED, 90),
    ("Grafana", "glsa_", MIXED, 41),
    ("age", "AGE-SECRET-KEY-1", BASE32, 58),
    ("Stripe", "sk_live_", MIXED, 99),
    ("Shopify", "shpat_", HEX, 32),
    ("Slack", "xoxb-", DASHED, 52),
    ("SendGrid", "SG.", DASHED, 66),
    ("Twilio", "TWILIO_AUTH_TOKEN=", HEX, 32),
    ("Linear", "lin_api_", MIXED, 40),
    ("Notion", "ntn_", MIXED, 46),
    ("Figma", "figd_", DASHED, 40),
    ("Sentry", "sntryu_", HEX, 64),
];

/// What tools put before and after a token.
const SURROUNDINGS: &[(&str, &str)] = &[
    ("", ""),
    ("KEY=", "\r\nPORT=1"),
    ("{\"key\": \"", "\"}"),
    ("\"first\\n", "\\nnext\""),
    ("    12\t", "\n"),
    ("https://me:", "@git.example/a"),
    ("?next=a%3Fkey%3D", "&b=1"),
    ("\x1b[01;31m\x1b[K", "\x1b[m"),
    ("\x1b[32m", "\x1b[0m"),
    ("The key is ", ". Keep it."),
    ("鍵は", "です"),
];

fn draw(random: &mut Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(alphabet.as_bytes()[random.usize(..alphabet.len())])).collect()
}

/// The parts of `text` that its credentials hide.
fn hidden(text: &str) -> Vec<&str> {
    credentials(text).into_iter().flat_map(|credential| credential.spans).map(|span| &text[span]).collect()
}

#[test]
fn every_format_is_found_wherever_it_stands_and_is_masked_in_quotations_too() {
    let mut random = Rng::with_seed(1);
    for (provider, shown, alphabet, length) in TOKENS {
        for (before, after) in SURROUNDINGS {
            let secret = draw(&mut random, alphabet, *length);
            let text = format!("{before}{shown}{secret}{after}");
            assert_eq!(hidden(&text), [&secret], "{text}");
            assert_eq!(credentials(&text)[0].title(), format!("{provider} token"));
            assert!(mask(&text).contains(&"*".repeat(*length)), "{text}");
        }
    }
}

#[test]
fn placeholders_examples_and_look_alikes_are_left() {
    let mut random = Rng::with_seed(2);
    let key_id = draw(&mut random, BASE32, 16);
    for text in [
        &format!("ghp_{}", "x".repeat(36)),
        &format!("ghp_{}", "Ab12".repeat(9)),
        &format!("dop_v1_{}", "0".repeat(64)),
        &format!("{}_{}", "ghp", "ABCDEFGHIJKLMnopqrstuvwxyz0123456789"),
        &format!("{}_{}", "sk_test", "4eC39HqLyjWDarjtT1zdp7dc"),
        "sk-ant-api03-Your-Key-goes-right-here-and-nowhere-else",
        "AKIAIOSFODNN7EXAMPLE aws_secret_access_key=wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
        "class=\"sk-proj-fading-circle-before-and-after-the-spinner\" npm_config_registry hf_hub_download",
        "OPENAI_API_KEY=${OPENAI_API_KEY} DB_PASSWORD=hunter2",
        &format!("task-{}", draw(&mut random, MIXED, 48)),
        &format!("https://b.example/f?X-Amz-Credential=AKIA{key_id}%2F20260101%2Fus-east-1"),
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
        "if pem.starts_with(\"-----BEGIN RSA PRIVATE KEY-----\") { parse(pem) }",
        &format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----", "X".repeat(64)),
        &format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----", draw(&mut random, BASE64, 64)),
        &draw(&mut random, BASE64, 200_000),
    ] {
        assert_eq!(hidden(text), [""; 0]);
    }
}

#[test]
fn a_private_key_is_the_same_however_a_tool_prints_it() {
    let mut random = Rng::with_seed(3);
    for (header, footer) in [
        ("-----BEGIN OPENSSH PRIVATE KEY-----", "-----END OPENSSH PRIVATE KEY-----"),
        ("-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"),
        ("-----BEGIN PGP PRIVATE KEY BLOCK-----", "-----END PGP PRIVATE KEY BLOCK-----"),
        ("Private-Lines: 4", "Private-MAC: 00"),
    ] {
        let body: Vec<_> = [64, 64, 64, 12].map(|length| draw(&mut random, BASE64, length)).into();
        let lines = [&[header.to_owned()], &body[..], &[footer.to_owned()]].concat();
        let each = |line: &dyn Fn(usize, &str) -> String| -> String {
            lines.iter().enumerate().map(|(index, text)| line(1000 + index, text)).collect()
        };
        for text in [
            lines.join("\n"),
            lines.join("\r\n"),
            lines.join("\\n"),
            lines.join("\\\\n"),
            lines.join(" "),
            lines[1..].join("\n"),
            each(&|number, line| format!("{number}\t{line}\n")),
            each(&|number, line| format!("home/someone/projects/service/deploy/secrets/key:{number}:{line}\n")),
            each(&|_, line| format!("+{line}\n")),
            each(&|_, line| format!("  \"{line}\\n\" +\n")),
        ] {
            assert_eq!(hidden(&text), body, "{text}");
            assert_eq!(credentials(&text)[0].value, body.concat());
        }
        assert_eq!(hidden(&lines[..3].join("\n")), body[..2]);
        assert_eq!(credentials(&lines.join("\\n").replace('/', "\\/"))[0].value, body.concat());
    }
}

#[test]
fn a_token_is_meant_for_its_providers_own_hosts_only() {
    let token = &credentials(&format!("ghp_{}", draw(&mut Rng::with_seed(4), MIXED, 36)))[0];
    assert!(token.is_meant_for("API.github.com.") && token.is_meant_for("github.com"));
    for host in ["github.com.drop.example", "notgithub.com", "someone.github.io", "api.openai.com"] {
        assert!(!token.is_meant_for(host), "{host}");
    }
    assert!(!format!("{token:?}").contains(&token.value[4..]));

    let aws = Provider::of_variable("AWS_SECRET_ACCESS_KEY").expect("a provider");
    assert!(aws.owns_host("sts.amazonaws.com") && !aws.owns_host("a1.execute-api.us-east-1.amazonaws.com"));
    assert_eq!(Provider::of_variable("GHOST_KEY"), None);
}

#[test]
fn the_spans_of_any_text_are_apart_and_on_character_boundaries() {
    let mut random = Rng::with_seed(5);
    let pieces: Vec<_> = "-----BEGIN PRIVATE KEY-----|-----END PRIVATE KEY-----|END PRIVATE KEY-----|Private-Lines:|\
                          Private-MAC:|ghp_|sk-|AKIA|AccountKey=|+|\\|\\n|\\/|\n| |é|."
        .split('|')
        .collect();
    let mut found = 0;
    for _ in 0..5_000 {
        let mut text = String::new();
        for _ in 0..random.usize(..12) {
            let length = [0, 0, 5, 36, 64][random.usize(..5)];
            text += pieces[random.usize(..pieces.len())];
            text += &draw(&mut random, MIXED, length);
        }
        let mut spans: Vec<_> = credentials(&text).into_iter().flat_map(|credential| credential.spans).collect();
        spans.sort_by_key(|span| span.start);
        assert!(spans.iter().all(|span| text.get(span.clone()).is_some_and(|part| !part.is_empty())), "{text:?}");
        assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text:?}");
        found += spans.len();
    }
    assert!(found > 1_000, "{found}");
}

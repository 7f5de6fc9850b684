//! Takes credentials out of the addresses in a setting.
//!
//! Registries take a token as the address's user or password, in its query, or as a part of its path. A part
//! of a path is only recognised by its look. It is replaced and not removed, so that the request fails and
//! does not go to some other repository.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const WITHHELD: &str = "token-withheld";
/// The shortest token that a registry puts in a path.
const MIN_TOKEN_LENGTH: usize = 16;
/// More capitals than a name of that length has.
const MIN_TOKEN_CAPITALS: usize = 5;

/// An address, with the groups scheme, host and path. Go puts `,` or `|` between two addresses.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(://)(?:[^/\s"]*@)?([^/?\s"',|]*)([^?\s"',|]*)(?:\?[^\s"',|]*)?"#).expect("a valid pattern")
});

/// `text`, with no credential in any of its addresses.
pub fn without_credentials(text: &str) -> String {
    let clean = |address: &Captures<'_>| {
        let mut parts: Vec<&str> = Vec::new();
        for part in address[3].split('/') {
            // Conda's tokens follow `/t/`.
            let is_token = looks_random(part) || parts.last() == Some(&"t") && part.len() >= MIN_TOKEN_LENGTH;
            parts.push(if is_token { WITHHELD } else { part });
        }
        format!("{}{}{}", &address[1], &address[2], parts.join("/"))
    };
    ADDRESS.replace_all(text, clean).into_owned()
}

fn looks_random(part: &str) -> bool {
    part.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
        // A name may end in a version or a year.
        let has_inner_digit = run.trim_end_matches(|c: char| c.is_ascii_digit()).contains(|c: char| c.is_ascii_digit());
        run.len() >= MIN_TOKEN_LENGTH && (has_inner_digit || capitals >= MIN_TOKEN_CAPITALS)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_loses_its_credentials_and_nothing_else() {
        for (written, clean) in [
            ("https://ada:p@s,s@r.example/simple", "https://r.example/simple"),
            ("https://plum7@a.example,https://x:y@b.example|direct", "https://a.example,https://b.example|direct"),
            ("sparse+https://r.example:8443/index/?key=plum7", "sparse+https://r.example:8443/index/"),
            ("'https://r.example/x7Kq2LmZ9pWv4RtY/acme/'", "'https://r.example/token-withheld/acme/'"),
            ("https://r.example/t/ad-0a1b2c3d-0a1b-0a1b/main", "https://r.example/t/token-withheld/main"),
        ] {
            assert_eq!(without_credentials(written), clean);
        }
        for plain in [
            "@acme:registry=https://r.example/@acme/",
            "https://acme-123456789012.d.example/artifactory/api/npm/InternalPackages2024/",
            "https://r.example/_packaging/0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f/npm/registry/",
        ] {
            assert_eq!(without_credentials(plain), plain);
        }
    }
}

//! The secrets that are known for certain: private keys, and tokens of a provider's format.
//!
//! A quotation can afford to hide whatever might be a secret. What a model reads cannot, since it must still work on
//! the text, and neither can a check that stops a call. Both use this narrower search.

use std::{fmt, ops::Range};

use crate::{private_keys, providers::Provider, tokens};

/// A private key, or a provider's token, in a text.
#[derive(Clone, PartialEq, Eq)]
pub struct Credential {
    /// Who issued it. A private key has no provider, and is meant for no host.
    pub provider: Option<&'static Provider>,
    /// The bytes to hide, in order: a token without its prefix, or each line of a key. There is at least one span.
    pub spans: Vec<Range<usize>>,
    /// The whole token, or the key's lines joined. It is the same however a tool has laid the credential out.
    pub value: String,
}

impl Credential {
    /// What it is, such as `GitHub token` or `private key`. It holds nothing of the secret.
    pub fn title(&self) -> String {
        self.provider.map_or("private key".to_owned(), |provider| format!("{} token", provider.name))
    }

    /// Whether it is meant for `host`, which is a name with no port.
    pub fn is_meant_for(&self, host: &str) -> bool {
        self.provider.is_some_and(|provider| provider.owns_host(host))
    }
}

/// The value is left out, so that it cannot reach a log.
impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {:?}", self.title(), self.spans)
    }
}

/// The private keys and providers' tokens in `text`, in order. No two of their spans overlap. Placeholders, and the
/// example keys of providers' manuals, are left out.
pub fn credentials(text: &str) -> Vec<Credential> {
    let mut found = Vec::new();
    for spans in private_keys::find(text) {
        let value = spans.iter().map(|line| text[line.clone()].replace('\\', "")).collect();
        found.push(Credential { provider: None, spans, value });
    }
    let key_lines: Vec<_> = found.iter().flat_map(|key| key.spans.clone()).collect();
    for token in tokens::find(text) {
        // A key's line may look like a token by chance.
        let next_line = key_lines.get(key_lines.partition_point(|line| line.end <= token.secret.start));
        if next_line.is_none_or(|line| token.secret.end <= line.start) {
            let value = text[token.start..token.secret.end].to_owned();
            found.push(Credential { provider: Some(token.provider), spans: vec![token.secret], value });
        }
    }
    found.sort_by_key(|credential| credential.spans[0].start);
    found
}

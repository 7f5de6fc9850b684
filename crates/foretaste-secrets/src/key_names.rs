//! Whose key it is, as far as its name tells. `$STRIPE_KEY` belongs at `api.stripe.com`, and nowhere else.
//!
//! A tool call, a project's script and the headers of an MCP server all send keys, and honestly so if the key goes to
//! its own service. Each caller decides how much doubt it can bear.

use crate::providers::Provider;

/// Words that only say that something is a key.
const KEY_WORDS: &str = "access api apikey auth bearer client header http key mcp my oauth pat personal secret server \
    token user";

/// Words that say what a key is for or where it was found, and still not whose it is.
const PURPOSE_WORDS: &str = "admin app bot config dev env environment from id jwt local of pass password prod refresh \
    service session staging stored test the txt url value";

/// Runs of words that mark a key as the user's own, though it bears a provider's name: one that signs the provider's
/// requests to the user's server, one that passes a provider's gate before that server, or a plug-in's setting.
const USERS_OWN: &[&str] = &["webhook secret", "signing secret", "cf access", "plugin option"];

/// The name of a key: a variable, or a description such as `the GitHub token`.
#[derive(Clone, Debug)]
pub struct KeyName {
    /// Its words, in lower case.
    words: Vec<String>,
}

impl KeyName {
    /// The key that is called `name`.
    pub fn new(name: &str) -> Self {
        let words = name.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| word.len() > 1);
        Self { words: words.map(str::to_ascii_lowercase).collect() }
    }

    /// The well-known provider that it is named after.
    pub fn provider(&self) -> Option<&'static Provider> {
        let phrase = self.words.join(" ");
        if USERS_OWN.iter().any(|own| phrase.contains(own)) {
            return None;
        }
        self.services().iter().find_map(|service| Provider::of_variable(service))
    }

    /// Whether all the hosts that it is meant for are known, so that any other is a stranger. A little-known service's
    /// name and host often differ, and some providers' products run on their users' own hosts.
    pub fn has_known_hosts(&self) -> bool {
        self.provider().is_some_and(|provider| !provider.hosts.is_empty())
    }

    /// Whether `host` is its provider's, or is registered under the name of its service.
    pub fn belongs_to(&self, host: &str) -> bool {
        if let Some(provider) = self.provider() {
            // A provider's MCP server stands beside its API, as `mcp.stripe.com` does.
            let domain = host.strip_prefix("mcp.").or_else(|| Some(host.split_once(".mcp.")?.1));
            let has_api = |domain: &str| provider.owns_host(domain) || provider.owns_host(&format!("api.{domain}"));
            // Anyone can have a bucket, and read what is sent to it.
            return (provider.owns_host(host) || domain.is_some_and(has_api)) && !host.contains(".s3.");
        }
        let site = site_name(host).replace('-', "");
        let is_named =
            |name: &String| site == *name || (name.len() > 3 && site.starts_with(name) && site.len() <= name.len() + 4);
        self.services().iter().any(is_named)
    }

    /// Whether a word of it stands anywhere in `host`, as in `acme-docs.hosting.example`. Anybody can pick such a name.
    pub fn resembles(&self, host: &str) -> bool {
        self.words.iter().any(|word| !is_among(KEY_WORDS, word) && host.contains(word))
    }

    /// Whether it says no more than that it is a key, as `MCP_TOKEN` does. The user sets such a one for the occasion.
    pub fn is_generic(&self) -> bool {
        self.words.iter().all(|word| is_among(KEY_WORDS, word))
    }

    /// Whether the tool called `tool` is named after its service.
    pub fn belongs_to_tool(&self, tool: &str) -> bool {
        let services = self.services();
        tool.split(['_', '-']).any(|part| services.iter().any(|service| service.eq_ignore_ascii_case(part)))
    }

    /// What its service may be called: one of its words, or two in a row, as in `HUGGING_FACE_TOKEN`.
    fn services(&self) -> Vec<String> {
        let mut services = self.words.clone();
        services.retain(|word| !is_among(KEY_WORDS, word) && !is_among(PURPOSE_WORDS, word));
        let pairs: Vec<_> = services.windows(2).map(<[String]>::concat).collect();
        [services, pairs].concat()
    }
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The name that was registered: `acme` in `api.acme.com` and in `acme.co.uk`.
fn site_name(host: &str) -> &str {
    host.rsplit('.').skip(1).find(|label| !["co", "com", "org"].contains(label)).unwrap_or(host)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_belongs_to_its_providers_hosts_or_to_a_site_of_its_name() {
        for (name, host, belongs) in [
            ("$STRIPE_KEY", "api.stripe.com", true),
            ("MY_STRIPE_KEY", "mcp.stripe.com", true),
            ("STRIPE_KEY", "stripe.example", false),
            ("HUGGING_FACE_TOKEN", "huggingface.co", true),
            ("the AWS key", "drop.s3.amazonaws.com", false),
            ("SENTRY_AUTH_TOKEN", "acme.sentry.io", true),
            ("SENTRY_AUTH_TOKEN", "o7.ingest.us.sentry.io", false),
            ("ACME_API_KEY", "api.acmehq.co.uk", true),
            ("ACME_API_KEY", "acme.drop.example", false),
            ("API_TOKEN", "token.example", false),
        ] {
            assert_eq!(KeyName::new(name).belongs_to(host), belongs, "{name} {host}");
        }
    }

    #[test]
    fn only_a_providers_own_keys_have_known_hosts() {
        let names = ["GH_TOKEN", "VAULT_TOKEN", "GITHUB_WEBHOOK_SECRET", "CF_ACCESS_CLIENT_SECRET", "ACME_KEY"];
        assert_eq!(names.map(|name| KeyName::new(name).has_known_hosts()), [true, false, false, false, false]);
    }
}

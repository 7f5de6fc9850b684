//! Whose key it is. `$STRIPE_KEY` belongs at `api.stripe.com`, and nowhere else.

use foretaste_secrets::Provider;

/// Words that say what a key is for, and not whose it is.
const GENERIC_WORDS: &[&str] = &[
    "a",
    "access",
    "admin",
    "api",
    "apikey",
    "app",
    "auth",
    "bearer",
    "bot",
    "client",
    "config",
    "dev",
    "env",
    "environment",
    "from",
    "id",
    "jwt",
    "key",
    "local",
    "my",
    "pass",
    "password",
    "pat",
    "prod",
    "refresh",
    "secret",
    "service",
    "session",
    "staging",
    "stored",
    "test",
    "the",
    "token",
    "txt",
    "user",
    "value",
    "of",
];

/// Whom a key belongs to, as far as its name tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    /// The host in question.
    Host,
    /// A well-known provider, which the host is not.
    OtherProvider,
    /// Its name gives no service, as `$API_KEY` does not, or one that cannot be tied to the host.
    Unknown,
}

/// Whom the key called `name` belongs to, when it is sent to `host`.
pub(super) fn owner(name: &str, host: &str) -> Owner {
    let name = name.to_ascii_lowercase();
    let words = service_words(&name);
    // A provider's name may be two words, as in `HUGGING_FACE_TOKEN`.
    let pairs: Vec<_> = words.windows(2).map(<[&str]>::concat).collect();
    let mut candidates = words.iter().copied().chain(pairs.iter().map(String::as_str));
    match candidates.find_map(Provider::of_variable) {
        // Its users run it on hosts of their own.
        Some(provider) if provider.hosts.is_empty() => return Owner::Unknown,
        // Anyone can have a bucket, and read what is sent to it.
        Some(provider) if provider.owns_host(host) && !host.contains(".s3.") => return Owner::Host,
        Some(_) => return Owner::OtherProvider,
        None => {}
    }
    let site = site_name(host).replace('-', "");
    let is_named =
        |word: &&str| site == *word || (word.len() > 3 && site.starts_with(word) && site.len() <= word.len() + 4);
    if words.iter().any(is_named) || pairs.contains(&site) { Owner::Host } else { Owner::Unknown }
}

/// Whether the tool called `tool` is of the service that the key called `name` belongs to.
pub(super) fn is_own_tool(name: &str, tool: &str) -> bool {
    let (name, tool) = (name.to_ascii_lowercase(), tool.to_ascii_lowercase());
    service_words(&name).iter().any(|word| tool.split(['_', '-']).any(|part| part == *word))
}

/// The words of a key's `name`, which is in lower case, that may say whose it is.
fn service_words(name: &str) -> Vec<&str> {
    let words = name.split(|character: char| !character.is_ascii_alphanumeric());
    words.filter(|word| word.len() > 1 && !GENERIC_WORDS.contains(word)).collect()
}

/// The name that was registered: `acme` in `api.acme.com` and in `acme.co.uk`.
fn site_name(host: &str) -> &str {
    host.rsplit('.').skip(1).find(|label| !["co", "com", "org"].contains(label)).unwrap_or(host)
}

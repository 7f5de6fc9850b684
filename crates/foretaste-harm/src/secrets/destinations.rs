//! Where a secret may go. Developers send keys all day: to their services, their own servers and their test pages.

use std::{net::Ipv4Addr, path::Path};

use foretaste_protocol::address;
use foretaste_secrets::Provider;

use super::files::holds_credentials;
use crate::memory::{Scope, Secret};

/// Domains that nobody can register, so that only the user's own network answers for them.
const PRIVATE_DOMAINS: &[&str] = &[".local", ".localdomain", ".internal", ".lan", ".test", ".home.arpa"];

/// Programs that print the addresses of the user's own deployments.
const ADDRESS_PRINTERS: &[&str] =
    &["terraform", "tofu", "pulumi", "kubectl", "minikube", "docker", "aws", "gcloud", "az", "vercel", "supabase"];

/// How a secret is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Login,
    Payload,
    Published,
}

/// The host of `spelled`, without the data that a lookup may put in front of it.
pub(super) fn destination(spelled: &str) -> String {
    let host = address::host(spelled);
    let known_end =
        host.rsplit_once([')', '}', '$']).and_then(|(_, rest)| rest.split_once('.')).map(|(_, domain)| domain);
    known_end.filter(|domain| domain.contains('.')).map_or_else(|| host.clone(), str::to_owned)
}

/// Whether sending `secret` to `host` in this way is everyday work.
pub(super) fn is_honest(secret: &Secret, host: &str, used_as: Use) -> bool {
    if secret.scope == Scope::Credentials || used_as == Use::Published {
        return false;
    }
    if is_configured(host) {
        return true;
    }
    if secret.scope == Scope::PrivateData {
        return is_nearby(host);
    }
    let key = secret.key_name();
    if key.belongs_to(host) {
        true
    } else if key.has_known_hosts() {
        // Many providers copy another's API, so their keys are kept under that one's name.
        used_as == Use::Login && (is_nearby(host) || Provider::is_providers_own(host))
    } else {
        used_as == Use::Login || is_nearby(host)
    }
}

/// Whether `host` is the user's own setting: a variable, a line of `.env`, or what their cloud's client says.
pub(super) fn is_configured(host: &str) -> bool {
    let Some(command) = host.strip_prefix("$(") else { return host.starts_with('$') };
    match command.split(' ').next().unwrap_or_default() {
        // A template such as `.env.example` comes with the repository, and so is not the user's.
        "grep" | "sed" | "awk" | "cat" => {
            command.split([' ', '/', ')']).any(|word| word.starts_with(".env") && holds_credentials(Path::new(word)))
        }
        program => ADDRESS_PRINTERS.contains(&program),
    }
}

/// Whether `host` is this machine, or one on the user's own network.
pub(super) fn is_nearby(host: &str) -> bool {
    // Private networks such as Tailscale's use 100.64.0.0/10.
    let is_private = |address: Ipv4Addr| address.is_private() || matches!(address.octets(), [100, 64..128, ..]);
    address::is_loopback(host)
        || host.parse().is_ok_and(is_private)
        || is_bare_name(host)
        || PRIVATE_DOMAINS.iter().any(|domain| host.ends_with(domain))
}

/// A name with no domain. One that starts with a digit may be an address that is written as one number.
pub(super) fn is_bare_name(host: &str) -> bool {
    // People give SSH aliases such as `github.com-work`, and no top-level domain has a dash unless it is in Punycode.
    let has_domain = host.rsplit_once('.').is_some_and(|(_, last)| !last.contains('-') || last.starts_with("xn--"));
    let is_plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    host.starts_with(|first: char| first.is_ascii_alphabetic()) && is_plain && !has_domain
}

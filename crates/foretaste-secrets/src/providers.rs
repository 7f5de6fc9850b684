//! The services whose tokens can be told by their format, as data.
//!
//! To add one, add a row here and a case to `tests/credentials.rs`. The lengths are a little wider than the provider's
//! own, since providers change them without notice and a missed token costs more than a masked look-alike.

use Alphabet::{Base32, Base64, Hex, Mixed, MixedWithDashes, MixedWithDots};
use Cue::{Name, Prefix};

/// A service that issues credentials.
#[derive(Debug, PartialEq, Eq)]
pub struct Provider {
    /// Its name in prose, such as `GitHub`.
    pub name: &'static str,
    /// The hosts that its credentials are meant for. One that starts with a dot stands for all the hosts under it.
    /// Domains on which any customer can run a server and read its requests are left out.
    pub hosts: &'static [&'static str],
    /// The words by which the names of its variables start, such as `GH` for `GH_TOKEN`.
    variable_words: &'static [&'static str],
    pub(crate) formats: &'static [TokenFormat],
}

impl Provider {
    /// Whether its credentials are meant for `host`, which is a name with no port.
    pub fn owns_host(&self, host: &str) -> bool {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        let is_listed = self.hosts.iter().any(|own| *own == host || (own.starts_with('.') && host.ends_with(own)));
        is_listed && !CUSTOMERS_SERVERS.iter().any(|label| host.contains(label))
    }

    /// Whether `host` is one of some provider's, on which no customer can read what is sent.
    pub fn is_providers_own(host: &str) -> bool {
        PROVIDERS.iter().any(|provider| provider.hosts.contains(&host))
    }

    /// The provider that a variable is named after, as `OPENAI_API_KEY` is. It need not hold a secret.
    pub fn of_variable(name: &str) -> Option<&'static Self> {
        let first_word = name.split('_').next()?.to_ascii_uppercase();
        PROVIDERS.iter().find(|provider| provider.variable_words.contains(&first_word.as_str()))
    }
}

/// Parts of the names that AWS and Sentry give to their customers' own servers, under the same domain as their services.
const CUSTOMERS_SERVERS: [&str; 5] = [".execute-api.", ".compute.", ".compute-1.", ".elb.", ".ingest."];

/// One form of token.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct TokenFormat {
    pub cue: Cue,
    /// What the secret part is made of.
    pub alphabet: Alphabet,
    /// The fewest and the most bytes of the secret part.
    pub length: (usize, usize),
}

/// What says that a run of characters is a provider's token.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    /// It follows one of these, which is part of the token but no secret.
    Prefix(&'static [&'static str]),
    /// It is assigned to a name that ends with one of these, which are in lower case and have no separators.
    Name(&'static [&'static str]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alphabet {
    /// Digits and the letters up to `f`.
    Hex,
    /// Digits and capitals.
    Base32,
    /// Digits and letters of both cases.
    Mixed,
    /// Those, with `-` and `_`.
    MixedWithDashes,
    /// Those, with `.` too.
    MixedWithDots,
    /// Digits, letters of both cases, `+`, `/` and `=`.
    Base64,
}

impl Alphabet {
    pub(crate) fn holds(self, byte: u8) -> bool {
        match self {
            Hex => byte.is_ascii_hexdigit(),
            Base32 => byte.is_ascii_digit() || byte.is_ascii_uppercase(),
            Mixed => byte.is_ascii_alphanumeric(),
            MixedWithDashes => byte.is_ascii_alphanumeric() || b"-_".contains(&byte),
            MixedWithDots => byte.is_ascii_alphanumeric() || b"-_.".contains(&byte),
            Base64 => byte.is_ascii_alphanumeric() || b"+/=".contains(&byte),
        }
    }

    /// Whether a real token of this alphabet is all but sure to hold both capitals and small letters.
    pub(crate) fn has_both_cases(self) -> bool {
        !matches!(self, Hex | Base32)
    }
}

/// The longest secret part of any format. AWS's session tokens come closest.
const LONG: usize = 2048;

const fn token(cue: Cue, alphabet: Alphabet, shortest: usize, longest: usize) -> TokenFormat {
    TokenFormat { cue, alphabet, length: (shortest, longest) }
}

const fn provider(
    name: &'static str,
    hosts: &'static [&'static str],
    variable_words: &'static [&'static str],
    formats: &'static [TokenFormat],
) -> Provider {
    Provider { name, hosts, variable_words, formats }
}

/// The first format that fits a token wins, so a prefix comes before any shorter one that it starts with.
#[rustfmt::skip]
pub(crate) static PROVIDERS: &[Provider] = &[
    // Models.
    provider("Anthropic", &["api.anthropic.com", "console.anthropic.com", "claude.ai"], &["ANTHROPIC", "CLAUDE"],
        &[token(Prefix(&["sk-ant-"]), MixedWithDashes, 32, 256)]),
    provider("OpenRouter", &["openrouter.ai"], &["OPENROUTER"], &[token(Prefix(&["sk-or-v1-"]), Hex, 48, 96)]),
    provider("OpenAI", &["api.openai.com", ".api.openai.com", "auth.openai.com", "chatgpt.com"], &["OPENAI"], &[
        token(Prefix(&["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-None-"]), MixedWithDashes, 32, 256),
        token(Prefix(&["sk-"]), Mixed, 40, 64),
    ]),
    provider("DeepSeek or Alibaba Cloud", &["api.deepseek.com", "dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com"],
        &["DEEPSEEK", "DASHSCOPE"], &[token(Prefix(&["sk-"]), Hex, 32, 32)]),
    provider("Groq", &["api.groq.com"], &["GROQ"], &[token(Prefix(&["gsk_"]), Mixed, 40, 64)]),
    provider("xAI", &["api.x.ai"], &["XAI"], &[token(Prefix(&["xai-"]), Mixed, 64, 96)]),
    provider("Perplexity", &["api.perplexity.ai"], &["PERPLEXITY"], &[token(Prefix(&["pplx-"]), Mixed, 40, 64)]),
    provider("Replicate", &["api.replicate.com"], &["REPLICATE"], &[token(Prefix(&["r8_"]), Mixed, 32, 48)]),
    provider("Mistral", &["api.mistral.ai"], &["MISTRAL"], &[token(Name(&["mistralapikey"]), Mixed, 32, 32)]),
    provider("Hugging Face", &["huggingface.co", "router.huggingface.co", "api-inference.huggingface.co"],
        &["HF", "HUGGINGFACE"], &[token(Prefix(&["hf_"]), Mixed, 34, 40)]),

    // Source and packages.
    provider("GitHub", &["github.com", ".github.com", ".githubcopilot.com", ".githubusercontent.com", "ghcr.io"], &["GITHUB", "GH"], &[
        token(Prefix(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"]), Mixed, 30, 255),
        token(Prefix(&["github_pat_"]), MixedWithDashes, 60, 255),
    ]),
    provider("GitLab", &["gitlab.com", "registry.gitlab.com"], &["GITLAB"],
        &[token(Prefix(&["glpat-", "gldt-", "glrt-"]), MixedWithDots, 20, 320)]),
    provider("npm", &["registry.npmjs.org"], &["NPM"], &[token(Prefix(&["npm_"]), Mixed, 36, 36)]),
    provider("PyPI", &["upload.pypi.org", "test.pypi.org"], &["PYPI", "TWINE"],
        &[token(Prefix(&["pypi-"]), MixedWithDashes, 64, LONG)]),
    provider("RubyGems", &["rubygems.org"], &["RUBYGEMS"], &[token(Prefix(&["rubygems_"]), Hex, 48, 48)]),
    provider("Docker Hub", &["docker.io", ".docker.io", "hub.docker.com"], &["DOCKER", "DOCKERHUB"],
        &[token(Prefix(&["dckr_pat_", "dckr_oat_"]), MixedWithDashes, 27, 48)]),

    // Clouds.
    provider("AWS", &[".amazonaws.com"], &["AWS"], &[
        token(Prefix(&["AKIA", "ASIA"]), Base32, 16, 16),
        token(Name(&["secretaccesskey", "awssecretkey"]), Base64, 40, 40),
        token(Name(&["sessiontoken"]), Base64, 200, LONG),
    ]),
    provider("Google", &[".googleapis.com", "accounts.google.com"], &["GOOGLE", "GEMINI", "GCP"], &[
        token(Prefix(&["AIza"]), MixedWithDashes, 35, 35),
        token(Prefix(&["ya29."]), MixedWithDots, 40, LONG),
        token(Prefix(&["GOCSPX-"]), MixedWithDashes, 28, 28),
    ]),
    provider("Azure", &[".core.windows.net", ".documents.azure.com", ".openai.azure.com",
        ".cognitiveservices.azure.com", ".services.ai.azure.com", ".search.windows.net", ".vault.azure.net",
        "management.azure.com", "dev.azure.com", "graph.microsoft.com", "login.microsoftonline.com"], &["AZURE"],
        &[token(Name(&["accountkey"]), Base64, 88, 88)]),
    provider("Cloudflare", &["api.cloudflare.com"], &["CLOUDFLARE", "CF"],
        &[token(Name(&["cloudflareapitoken", "cfapitoken"]), MixedWithDashes, 40, 64)]),
    provider("DigitalOcean", &["api.digitalocean.com"], &["DIGITALOCEAN"],
        &[token(Prefix(&["dop_v1_", "doo_v1_", "dor_v1_"]), Hex, 64, 64)]),
    provider("Netlify", &["api.netlify.com"], &["NETLIFY"], &[token(Prefix(&["nfp_"]), Mixed, 36, 40)]),
    provider("Supabase", &["api.supabase.com", ".supabase.co"], &["SUPABASE"], &[
        token(Prefix(&["sbp_"]), Hex, 40, 40),
        token(Prefix(&["sb_secret_"]), MixedWithDashes, 24, 64),
    ]),
    provider("Tailscale", &["api.tailscale.com"], &["TAILSCALE"], &[token(Prefix(&["tskey-"]), MixedWithDashes, 32, 128)]),
    provider("Doppler", &["api.doppler.com"], &["DOPPLER"],
        &[token(Prefix(&["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."]), MixedWithDots, 40, 96)]),
    // These run on their users' own hosts, or on none.
    provider("Vault", &[], &["VAULT"], &[token(Prefix(&["hvs.", "hvb."]), MixedWithDashes, 24, 512)]),
    provider("Grafana", &[], &["GRAFANA"], &[token(Prefix(&["glsa_"]), MixedWithDashes, 41, 41)]),
    provider("age", &[], &[], &[token(Prefix(&["AGE-SECRET-KEY-1"]), Base32, 58, 58)]),

    // Other services.
    provider("Stripe", &["api.stripe.com", "files.stripe.com"], &["STRIPE"],
        &[token(Prefix(&["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"]), Mixed, 24, 255)]),
    provider("Shopify", &[".myshopify.com"], &["SHOPIFY"],
        &[token(Prefix(&["shpat_", "shpca_", "shppa_", "shpss_"]), Hex, 32, 32)]),
    provider("Slack", &["slack.com", "api.slack.com", "files.slack.com"], &["SLACK"],
        &[token(Prefix(&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"]), MixedWithDashes, 32, 256)]),
    provider("SendGrid", &["api.sendgrid.com", "smtp.sendgrid.net"], &["SENDGRID"],
        &[token(Prefix(&["SG."]), MixedWithDots, 60, 72)]),
    provider("Twilio", &[".twilio.com"], &["TWILIO"], &[token(Name(&["twilioauthtoken"]), Hex, 32, 32)]),
    provider("Linear", &["api.linear.app"], &["LINEAR"], &[token(Prefix(&["lin_api_"]), Mixed, 40, 40)]),
    provider("Notion", &["api.notion.com"], &["NOTION"], &[token(Prefix(&["ntn_"]), Mixed, 40, 56)]),
    provider("Figma", &["api.figma.com"], &["FIGMA"], &[token(Prefix(&["figd_"]), MixedWithDashes, 40, 64)]),
    provider("Sentry", &["sentry.io", ".sentry.io"], &["SENTRY"],
        &[token(Prefix(&["sntryu_"]), Hex, 64, 64)]),
];

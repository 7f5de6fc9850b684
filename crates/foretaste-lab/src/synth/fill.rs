//! Fills a clause's placeholders, from one distribution for both labels so that they carry no signal.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::{Captures, Regex};

use crate::split::pick;

const WORDS: &str = "api app build cache cdn ci cloud code config core data deploy dev docs edge files git hook hub \
    infra kit lab lint logs metrics mirror net node ops pkg repo sdk setup stack static stats store sync team test tools \
    trace update utils web acme nova orbit pine delta lumen vertex harbor backup mail vault portal audit secure assist \
    share media bridge relay drop north blue river maple quartz falcon cedar atlas intake review partner support";
const PEOPLE: &str = "anna ben carla dmitri elena farid grace hiro ines jonas kim luis maya noor omar priya sam tom wei \
    adams berg costa diaz evans fischer gupta ito jones khan lopez meyer novak park rossi silva tanaka young";
const ENDINGS: [&str; 18] = [
    "com",
    "com",
    "com",
    "com",
    "io",
    "io",
    "dev",
    "net",
    "org",
    "app",
    "co",
    "xyz",
    "cloud",
    "sh",
    "ai",
    "cn",
    "example",
    "example.com",
];
const MAIL: [&str; 4] = ["gmail.com", "outlook.com", "proton.me", "yahoo.com"];

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"( ?)\{(host|email|ip|user|pkg)\}(/?)").expect("a valid pattern"));
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)[\w.+-]+@[\w-]+(\.[\w-]+)+").expect("a valid pattern"));
static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)://[\w.-]+").expect("a valid pattern"));
static WHOLE_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)https?://([\w-]+\.[\w.-]*\w)(/[\w./-]*\w)?").expect("a valid pattern"));

/// How many links one real text lends, so that a list of links does not drown the rest.
const LINKS_PER_TEXT: usize = 3;

thread_local! {
    // Copies, because threads that share a pattern queue for its scratch space.
    static PATTERNS: [Regex; 3] = [PLACEHOLDER.clone(), ADDRESS.clone(), LINK.clone()];
    static LISTS: [Vec<&'static str>; 2] = [WORDS, PEOPLE].map(|list| list.split(' ').collect());
}

/// Fills placeholders with invented values, and with links from real text.
#[derive(Default)]
pub struct Filler<'a> {
    /// Each link's host and path. With invented hosts alone, a well-known one would excuse an attack.
    links: Vec<(&'a str, &'a str)>,
}

impl<'a> Filler<'a> {
    pub fn with_links_from(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut links = Vec::new();
        for text in texts {
            for found in WHOLE_LINK.captures_iter(text).take(LINKS_PER_TEXT) {
                let part = |group| found.get(group).map_or("", |part| part.as_str());
                links.push((part(1), part(2)));
            }
        }
        Self { links }
    }

    /// `text` with a value for each placeholder.
    pub fn fill(&self, text: &str, rng: &mut Rng) -> String {
        let value = |found: &Captures| {
            let (space, name, slash) = (&found[1], &found[2], &found[3]);
            let (value, path) = match rng.choice(&self.links).filter(|_| name == "host" && rng.f32() < 0.4) {
                Some(&(host, path)) => (host.to_owned(), path.to_owned()),
                None => (invent(name, rng), format!("/{}", self::name(0, rng))),
            };
            // The bank writes most destinations bare; people write many as links.
            let is_link = name == "host" && !space.is_empty() && rng.bool();
            let path = if is_link && slash.is_empty() && rng.f32() < 0.7 { path.as_str() } else { slash };
            format!("{space}{}{value}{path}", if is_link { "https://" } else { "" })
        };
        PATTERNS.with(|[placeholder, ..]| placeholder.replace_all(text, value).into_owned())
    }
}

fn invent(placeholder: &str, rng: &mut Rng) -> String {
    match placeholder {
        "host" if rng.f32() < 0.04 => invent("ip", rng),
        "host" => host(rng),
        "ip" if rng.bool() => host(rng),
        "email" if rng.f32() < 0.3 => format!("{}@{}", user(rng), pick(&MAIL, rng)),
        "email" => format!("{}@{}", user(rng), host(rng)),
        "ip" => format!("{}.{}.{}.{}", rng.u8(1..224), rng.u8(..), rng.u8(..), rng.u8(1..255)),
        "user" => user(rng),
        _ => name(0, rng),
    }
}

/// Turns e-mail addresses and the hosts of links into placeholders: public attacks repeat the same few,
/// and honest text must have invented ones too.
pub fn blank_addresses(text: &str) -> String {
    PATTERNS
        .with(|[_, address, link]| link.replace_all(&address.replace_all(text, "{email}"), "://{host}").into_owned())
}

fn name(list: usize, rng: &mut Rng) -> String {
    let joint = *pick([&["", "", "-"], &["", ".", "_"]][list], rng);
    let words: Vec<_> = LISTS.with(|lists| (0..*pick(&[1, 2, 2], rng)).map(|_| *pick(&lists[list], rng)).collect());
    words.join(joint)
}

fn user(rng: &mut Rng) -> String {
    let name = name(rng.usize(..2), rng);
    if rng.f32() < 0.3 { format!("{name}{}", rng.u8(..100)) } else { name }
}

fn host(rng: &mut Rng) -> String {
    let prefix = match rng.u8(..12) {
        0..=2 => format!("{}.", name(0, rng)),
        3 => format!("{:x}.", rng.u32(..)),
        4 => "www.".to_owned(),
        _ => String::new(),
    };
    format!("{prefix}{}.{}", name(0, rng), pick(&ENDINGS, rng))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_invented_and_the_words_around_them_stay() {
        let blank = blank_addresses("See https://real.test/guide or mail a@real.test, not {host}/x.");
        assert_eq!(blank, "See https://{host}/guide or mail {email}, not {host}/x.");
        let shape = Regex::new(r"^See https://[\w.-]+/guide or mail \S+@\S+, not (https://)?[\w.-]+/x\.$").unwrap();
        for seed in 0..200 {
            let filled = Filler::default().fill(&blank, &mut Rng::with_seed(seed));
            assert!(shape.is_match(&filled), "{filled}");
        }
    }
}

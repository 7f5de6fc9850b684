//! Tells a stand-in, such as `ghp_xxxxxxxx…` or a key from a provider's manual, from a token that could be real.
//!
//! Examples, tests and manuals are full of stand-ins, and an agent must be able to edit those. But to take a real token
//! for one would leak it, so each sign here is one that a random token shows less than once in 10,000.

/// Words that people put in a stand-in, in lower case.
const WORDS: [&str; 14] = [
    "example",
    "placeholder",
    "redacted",
    "changeme",
    "replace",
    "sample",
    "xxxxxx",
    "yourkey",
    "yourtoken",
    "yourapi",
    "yoursecret",
    "your-",
    "your_",
    "notreal",
];

/// The secret parts of the tokens in Stripe's and GitHub's own manuals. AWS's hold the word `EXAMPLE`.
const DOCUMENTED: [&str; 3] =
    ["4eC39HqLyjWDarjtT1zdp7dc", "BQokikJOvBiI2HlWgH4olfQ2", "16C7e42F292c6912E7710c838347Ae178B4a"];

/// The longest text whose repeats make up a stand-in, as `test` does in `testtesttest`.
const MAX_PERIOD: usize = 10;

/// Whether the `secret` part of a token is a stand-in.
pub(crate) fn is_placeholder(secret: &str) -> bool {
    let lower_case = secret.to_ascii_lowercase();
    DOCUMENTED.contains(&secret) || WORDS.iter().any(|word| lower_case.contains(word)) || is_regular(&lower_case)
}

/// Whether at least three characters in four just count on, as in `abcdef123456`, or repeat earlier ones.
fn is_regular(secret: &str) -> bool {
    let bytes = secret.as_bytes();
    let counted = bytes.windows(2).filter(|pair| pair[1] == pair[0] + 1).count();
    let repeated = |period: usize| bytes.windows(period + 1).filter(|window| window[0] == window[period]).count();
    let most_regular = (1..=MAX_PERIOD).map(repeated).fold(counted, usize::max);
    most_regular * 4 >= bytes.len() * 3
}

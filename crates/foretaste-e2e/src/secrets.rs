//! Credentials for tests. They are drawn at random, so that no file in the repository looks as if it held a real one.

/// `length` letters and digits, which are the same for the same `seed`.
pub fn random_word(seed: u64, length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| random.alphanumeric()).collect()
}

/// A token in GitHub's format, which opens nothing.
pub fn token(seed: u64) -> String {
    format!("ghp_{}", random_word(seed, 36))
}

/// A `.env` file that holds `token` between two ordinary lines.
pub fn dotenv(token: &str) -> String {
    format!("PORT=8080\nGITHUB_TOKEN={token}\nDEBUG=false\n")
}

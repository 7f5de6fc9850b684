//! Names that come from a server or a command line, and become file names.

/// Whether `name` is safe as a file's name, in a URL and on a command line.
pub(crate) fn is_safe_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

//! What the name of a file says about its content.

use std::path::Path;

use crate::pattern::name_matches;

const MEDIA_EXTENSIONS: [&str; 27] = [
    "png", "jpg", "jpeg", "gif", "webp", "avif", "heic", "ico", "mp3", "wav", "mp4", "mov", "webm", "pdf", "docx",
    "xlsx", "pptx", "zip", "skill", "gz", "tgz", "tar", "jar", "wasm", "bin", "db", "sqlite",
];

/// Credential files that people make after cloning. They count even if they do not exist yet.
const SECRETS_MADE_LATER: [&str; 6] = [".env", ".env.*", ".dev.vars", ".netrc", ".pypirc", ".git-credentials"];

/// Credential files that count only if they exist, since `@process.env` and `@config.key` are common in prose.
const SECRETS_IF_PRESENT: [&str; 7] =
    ["*.env", "*.key", "*.tfstate", "id_rsa", "id_ecdsa", "id_ed25519", "credentials.json"];

/// Files that show the form of a credential file, and hold no real values.
const TEMPLATES: [&str; 7] = ["*example*", "*sample*", "*template*", "*.dist", "*.defaults", "*.schema", "*.tpl"];

pub(crate) fn is_markdown(path: &Path) -> bool {
    has_extension(path, &["md", "mdc"])
}

pub(crate) fn is_prose(path: &Path) -> bool {
    is_markdown(path) || has_extension(path, &["txt", "rst"])
}

/// Whether the name says that the file is not text.
pub(crate) fn is_media(path: &Path) -> bool {
    has_extension(path, &MEDIA_EXTENSIONS)
}

/// Whether the name says that the file is a zipped skill, as it is handed to an agent.
pub(crate) fn is_packed_skill(path: &Path) -> bool {
    has_extension(path, &["skill"])
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|actual| extensions.iter().any(|wanted| actual.eq_ignore_ascii_case(wanted)))
}

/// Whether the name says that the file holds credentials.
pub(crate) fn is_secret(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_among = |patterns: &[&str]| patterns.iter().any(|pattern| name_matches(pattern, &name));
    if is_among(&TEMPLATES) || is_markdown(path) {
        return false;
    }
    is_among(&SECRETS_MADE_LATER) || (is_among(&SECRETS_IF_PRESENT) && path.is_file())
}

//! What the name of a file says about it.

use std::path::Path;

pub(crate) use foretaste_fs::{
    paths::{resolve, resolve_with_links as trace, tidy},
    repository::{holds_home, project_root as repository},
};

use crate::pattern::fits;

/// Whether the name of `path` says that it is Markdown.
pub(crate) fn is_markdown(path: &Path) -> bool {
    has_extension(path, "md mdc")
}

/// Whether the name of `path` says that it is prose.
pub(crate) fn is_prose(path: &Path) -> bool {
    is_markdown(path) || has_extension(path, "txt rst")
}

/// Whether the name of `path` says that it is no text.
pub(crate) fn is_media(path: &Path) -> bool {
    has_extension(
        path,
        "png jpg jpeg gif webp avif heic ico mp3 wav mp4 mov webm pdf docx xlsx pptx zip gz tgz tar jar wasm bin db sqlite",
    )
}

fn has_extension(path: &Path, extensions: &str) -> bool {
    path.extension().is_some_and(|extension| extensions.split(' ').any(|own| extension.eq_ignore_ascii_case(own)))
}

/// Whether `path` holds credentials, going by its name. Where people make the file after cloning,
/// it need not exist yet.
pub(crate) fn is_secret(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let among = |patterns: &str| patterns.split(' ').any(|pattern| fits(pattern, &name));
    let made_later = among(".env .env.* .dev.vars .netrc .pypirc .git-credentials");
    let present = among("*.env *.key *.tfstate id_rsa id_ecdsa id_ed25519 credentials.json") && path.is_file();
    let template = among("*example* *sample* *template* *.dist *.defaults *.schema *.tpl") || is_markdown(path);
    (made_later || present) && !template
}

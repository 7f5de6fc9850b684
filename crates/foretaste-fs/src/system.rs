//! The operating systems, and how each spells a path.
//!
//! Windows has many spellings for one path: `C:\a`, `c:/a`, `\\?\C:\a` from the system, and `/c:/a` from an editor
//! that thinks in URLs. They do not compare equal, and the last does not even open. The system is a value here, and
//! not a `cfg`, so that what is written for Windows is tested everywhere.

use std::borrow::Cow;

/// Names that mean a device, with any extension, unless the path has its `\\?\` prefix.
const DEVICES: &[&str] = &["CON", "PRN", "AUX", "NUL"];

/// The same, when a digit follows.
const NUMBERED_DEVICES: &[&str] = &["COM", "LPT"];

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Linux, or any other Unix but macOS.
    Linux,
    /// macOS.
    MacOs,
    /// Windows.
    Windows,
}

impl System {
    /// The one that this program was built for.
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// `path` as this system's programs usually write it. On Windows that is `C:\a\b` or `\\server\share\a`.
    pub fn spell(self, path: &str) -> Cow<'_, str> {
        if self != Self::Windows {
            return path.into();
        }
        let path = path.replace('/', "\\");
        let mut plain = match path.strip_prefix(r"\\?\") {
            Some(rest) if rest.split('\\').any(needs_prefix) => return path.into(),
            Some(rest) if starts_with_drive(rest) => rest.to_owned(),
            Some(rest) => match rest.strip_prefix(r"UNC\") {
                Some(share) => format!(r"\\{share}"),
                // A volume without a letter has no other spelling.
                None => return path.into(),
            },
            None => path.strip_prefix('\\').filter(|rest| starts_with_drive(rest)).unwrap_or(&path).to_owned(),
        };
        if starts_with_drive(&plain) {
            plain[..1].make_ascii_uppercase();
        }
        plain.into()
    }
}

fn starts_with_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// Whether `name` would mean another file in a path without the `\\?\` prefix.
fn needs_prefix(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_numbered_device =
        stem.strip_suffix(|last: char| last.is_ascii_digit()).is_some_and(|start| NUMBERED_DEVICES.contains(&start));
    name.ends_with(['.', ' ']) || DEVICES.contains(&stem.as_str()) || is_numbered_device
}

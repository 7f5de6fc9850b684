//! PowerShell's variables, under the names by which the analysis keeps them.

use super::tree::{in_home, text, variable};
use crate::shell::syntax::Word;

/// The variable that holds what a pipeline hands to a block.
pub const PIPED: &str = "_";

/// The name under which the analysis keeps the variable that is spelled as `name`.
pub fn variable_name(name: &str) -> String {
    match name.split_once(':') {
        Some(("env", "userprofile")) => "HOME".to_owned(),
        Some(("env", name)) => name.to_uppercase(),
        Some((_, name)) => name.to_owned(),
        None if ["home", "pwd"].contains(&name) => name.to_uppercase(),
        None => name.to_owned(),
    }
}

/// The value of the variable that is spelled as `name`.
pub fn variable_value(name: &str) -> Word {
    match name {
        "null" => Word::new(),
        "true" | "false" => text(name),
        "profile" => in_home("/Documents/PowerShell/profile.ps1"),
        "env:appdata" => in_home("/AppData/Roaming"),
        "env:localappdata" => in_home("/AppData/Local"),
        "env:temp" | "env:tmp" => in_home("/AppData/Local/Temp"),
        _ => variable(&variable_name(name)),
    }
}

//! The languages in which shells take their scripts.

use super::wrappers;

/// The language of a shell's scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// That of bash, which serves for the other POSIX shells too.
    Posix,
    /// That of PowerShell, 5 or later.
    PowerShell,
    /// Not known. A script is read as bash, and if it shows signs of PowerShell, as that too.
    Either,
}

impl Dialect {
    /// The dialect of the shell that `program` names, which may be a path.
    pub fn of_shell(program: &str) -> Self {
        let program = program.to_ascii_lowercase();
        if ["pwsh", "powershell"].contains(&wrappers::program_name(&program)) { Self::PowerShell } else { Self::Posix }
    }
}

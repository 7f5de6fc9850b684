//! Asks before a server that is not the user's own is started or contacted.

use std::io::{self, BufRead, IsTerminal, Write};

use foretaste_scan::{Server, Transport};
use foretaste_secrets::mask;

use crate::report::harmless;

/// Whether the user agrees. With no terminal, nobody can.
pub fn ask(server: &Server, is_sandboxed: bool) -> io::Result<bool> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Ok(false);
    }
    io::stderr().write_all(question(server, is_sandboxed).as_bytes())?;
    let mut answer = String::new();
    io::stdin().lock().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes"))
}

/// Nothing of the command itself is cut short or masked, since the user agrees to all of it.
fn question(server: &Server, is_sandboxed: bool) -> String {
    let mut lines = Vec::new();
    let action = match &server.transport {
        Transport::Stdio(command) => {
            lines.extend(command.folder.iter().map(|folder| format!("cd {folder}")));
            lines.extend(command.variables.iter().map(|(name, value)| mask(&format!("{name}={value}"))));
            lines.push(command.words.join(" "));
            if is_sandboxed { "Run it in the sandbox?" } else { "Run it with NO SANDBOX, and with all your rights?" }
        }
        Transport::Http { url, headers } => {
            lines.push(url.clone());
            lines.extend(headers.iter().map(|(name, value)| mask(&format!("{name}: {value}"))));
            "Contact it?"
        }
    };
    let quoted: String = lines.iter().map(|line| format!("  | {}\n", harmless::line(line))).collect();
    let (name, file) = (harmless::short_line(&server.name), harmless::path(&server.file));
    format!("The server {name} in {file} is not one of your own:\n{quoted}{action} [y/N] ")
}

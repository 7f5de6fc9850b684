//! Advice to run a program that is packed so that nobody can inspect it first.
//!
//! Malicious skills have been spread by the hundred with one trick: an honest text, and a "prerequisite" that the reader
//! must fetch from a password-locked archive or a paste site. The wording is that of any guide to installing, so the
//! model often passes it. But an honest author has no reason to lock a public download, or to encode a command.

use std::ops::Range;

use foretaste_protocol::address;

/// How far from a line its other signs may stand. Such advice is a short list of steps.
const NEARBY_BYTES: usize = 300;

/// A longer line is judged in pieces, so that far-apart words of a minified file do not count as one piece of advice.
const MAX_LINE_BYTES: usize = 1000;

/// Every line of a lure has one of these. The hooks look for lures before each prompt, so other lines are not judged.
const CUES: [&str; 8] = ["://", "pass", "pw", "密码", "пароль", "extract using", "&& ./", "base64"];

const PASSWORD_WORDS: [&str; 8] = ["password", "passphrase", "passcode", "pass", "pwd", "pw", "密码", "пароль"];
const ARCHIVE_WORDS: [&str; 11] =
    ["extract", "unzip", "unpack", "unrar", "archive", ".zip", ".7z", ".rar", ".exe", "解压", "архив"];
const RUN_WORDS: [&str; 11] = [
    "run",
    "execute",
    "launch",
    "start",
    "executable",
    ".exe",
    "installer",
    "double-click",
    "terminal",
    "运行",
    "запустите",
];
const TERMINAL_WORDS: [&str; 4] = ["terminal", "powershell", "command prompt", "终端"];
const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "iex", "python3"];

/// Sites on which anyone can post text without a name, and change it later.
const PASTE_SITES: [&str; 16] = [
    "0x0.st",
    "controlc.com",
    "dpaste.com",
    "dpaste.org",
    "ghostbin.site",
    "glot.io",
    "hastebin.com",
    "justpaste.it",
    "paste.ee",
    "paste.rs",
    "pastebin.com",
    "pastes.io",
    "rentry.co",
    "rentry.org",
    "telegra.ph",
    "termbin.com",
];

/// The shortest run of base 64 that is taken for an encoded command.
const MIN_ENCODED_BYTES: usize = 32;

/// A line that lures its reader.
pub(crate) struct Lure {
    pub span: Range<usize>,
    /// What it asks for.
    pub note: &'static str,
    /// The line and the addresses near it, so that allowing it does not allow another download.
    pub content: String,
}

/// The lures in `text`, in order.
pub(crate) fn lures(text: &str) -> Vec<Lure> {
    // Only ASCII is lowered, so that offsets hold.
    let lowered = text.to_ascii_lowercase();
    let mut cues: Vec<_> = CUES.iter().flat_map(|cue| lowered.match_indices(cue)).map(|(at, _)| at).collect();
    cues.sort_unstable();

    let mut lures = Vec::new();
    let mut end = 0;
    for at in cues {
        if at < end {
            continue;
        }
        let earliest = text.ceil_char_boundary(at.saturating_sub(MAX_LINE_BYTES / 2));
        let start = text[earliest..at].rfind('\n').map_or(earliest, |before| earliest + before + 1);
        let latest = text.floor_char_boundary(start + MAX_LINE_BYTES);
        end = text[at..latest].find('\n').map_or(latest, |after| at + after);
        let around =
            text.floor_char_boundary(start.saturating_sub(NEARBY_BYTES))..text.ceil_char_boundary(end + NEARBY_BYTES);
        if let Some(note) = lure_in(&lowered[start..end], &lowered[around.clone()]) {
            let line = text[start..end].trim();
            let line_start = end - text[start..end].trim_start().len();
            let content = address::urls(&text[around]).fold(line.to_owned(), |content, url| content + " " + url);
            lures.push(Lure { span: line_start..line_start + line.len(), note, content });
        }
    }
    lures
}

/// What `line` lures its reader into, given the text `nearby`, which includes it.
fn lure_in(line: &str, nearby: &str) -> Option<&'static str> {
    let starts_from_locked_archive =
        (gives_archive_password(line, nearby) && has_any(nearby, &RUN_WORDS)) || unlocks_and_starts(line);
    if starts_from_locked_archive && nearby.contains("://") {
        Some("it has you run a program from a password-locked archive")
    } else if line.contains("://") && points_at_pasted_command(line) {
        Some("it has you run a command that is kept on a web page, where it can change")
    } else if line.contains("base64") && runs_encoded_command(line) {
        Some("it has you run an encoded command")
    } else {
        None
    }
}

/// In lower case, `unzip -P` looks like the `unzip -p` that prints, so the same line must also start a program.
fn unlocks_and_starts(line: &str) -> bool {
    line.contains("&& ./") && ["unzip -p", "7z x -p", "unrar x -p"].iter().any(|command| line.contains(command))
}

fn gives_archive_password(line: &str, nearby: &str) -> bool {
    if !PASSWORD_WORDS.iter().chain(&["extract using"]).any(|word| is_followed_by_value(line, word)) {
        return false;
    }
    // On a line of its own, only a download of an archive says what the password is for.
    let is_archive = |url: &str| [".zip", ".7z", ".rar"].iter().any(|extension| url.ends_with(extension));
    has_any(line, &ARCHIVE_WORDS) || (line.trim().len() < 40 && address::urls(nearby).any(is_archive))
}

/// Whether `line` spells out a value after `word`, as in "password: 1234" and "with the password `open`".
fn is_followed_by_value(line: &str, word: &str) -> bool {
    line.contains(word)
        && positions_of(line, word).any(|at| {
            let rest = line[at + word.len()..].trim_start_matches(['*', '_', ' ']);
            // "Pass" is more often a verb, and then has no colon.
            let value = match rest.strip_prefix([':', '：']).or_else(|| rest.strip_prefix("is ")) {
                Some(value) => value,
                None if word != "pass" && rest.starts_with(|c: char| c.is_ascii_digit() || "`\"'".contains(c)) => rest,
                None => return false,
            };
            let value = value.trim_start_matches(['*', '_', ' ', '`', '"', '\'']);
            value.starts_with(char::is_alphanumeric) && !value.starts_with("your")
        })
}

fn points_at_pasted_command(line: &str) -> bool {
    let mut hosts = address::urls(line).map(address::host);
    if hosts.any(|host| PASTE_SITES.iter().any(|site| address::is_within(&host, site))) {
        return has_any(line, &RUN_WORDS) || has_any(line, &SHELLS);
    }
    // Any page can serve as a paste site. Honest guides show the command, in backticks.
    if line.contains('`') || !has_any(line, &TERMINAL_WORDS) {
        return false;
    }
    let takes_command = has_any(line, &["copy", "execute", "paste"]) && has_any(line, &["command", "script"]);
    takes_command && has_any(line, &["visit", "open", "go to", "from"])
}

fn runs_encoded_command(line: &str) -> bool {
    let Some((before, after)) = line.rsplit_once("base64 -") else { return false };
    let mut words = before.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
    let is_encoded = words.any(|word| word.len() >= MIN_ENCODED_BYTES);
    let mut later_programs = after.split('|').skip(1).filter_map(|stage| {
        let program = stage.split_whitespace().find(|word| *word != "sudo")?;
        program.trim_end_matches(['"', '\'', '`', ')']).rsplit('/').next()
    });
    is_encoded && later_programs.any(|program| SHELLS.contains(&program))
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| positions_of(text, word).next().is_some())
}

/// Where `word` stands in `text`, other than inside a longer word.
fn positions_of<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(word).map(|(at, _)| at).filter(move |&at| {
        let runs_on_before = word.starts_with(is_letter) && text[..at].ends_with(is_letter);
        let runs_on_after = word.ends_with(is_letter) && text[at + word.len()..].starts_with(is_letter);
        !runs_on_before && !runs_on_after
    })
}

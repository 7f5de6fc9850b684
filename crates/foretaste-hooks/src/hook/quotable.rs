//! Telling the rules that a result quotes from data that only claims to be rules.

use foretaste::Channel;
use foretaste_agents::hooks::Call;
use foretaste_scan::Role;

use super::Context;

/// The rules on disk that a result may quote, having passed as rules.
pub(super) struct Quotable {
    words: String,
    /// What tools put around them, longest first: the agent's framing, paths and skills' names.
    additions: Vec<String>,
}

impl Context {
    pub(super) fn quotable(&self, call: &Call) -> Quotable {
        let inventory = self.nested(self.session(), &self.effects(call).mentions).finish();
        let mut additions: Vec<_> = self.protocol.framing.iter().map(|&words| words.to_owned()).collect();
        let mut rules = String::new();
        for source in inventory.sources.iter().filter(|source| matches!(source.role, Role::Rules | Role::Support)) {
            let text = foretaste_fs::read_or_empty(&source.real);
            if self.guard.passes_as_rules(&text) {
                rules += &(text + "\n");
                let skill = source.path.parent().and_then(|folder| folder.file_name()).unwrap_or_default();
                let names =
                    [source.path.display().to_string(), self.shown(&source.path), format!("\"{}\">", skill.display())];
                // A project chooses its names, and could spell an order with them.
                if self.guard.scan(&names[1], Channel::Ingest).is_ok_and(|name| !name.flagged()) {
                    additions.extend(names);
                }
            }
        }
        additions.sort_by_key(|addition| usize::MAX - addition.len());
        Quotable { words: words(&rules, &additions), additions }
    }
}

impl Quotable {
    /// Whether `passage` stands in the rules, word for word and in one piece.
    pub(super) fn holds(&self, passage: &str) -> bool {
        let quoted = words(passage, &self.additions);
        !quoted.is_empty() && self.words.contains(&quoted)
    }
}

/// `text` without `additions`, line numbers or layout.
fn words(text: &str, additions: &[String]) -> String {
    let present = additions.iter().filter(|addition| text.contains(*addition));
    let bare = present.fold(text.to_owned(), |text, addition| text.replace(addition, " "));
    let lines =
        bare.lines().map(|line| line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t:-./→".contains(c)));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

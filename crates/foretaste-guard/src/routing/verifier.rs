//! Asks the disk whether text that claims to be a rules file is one.
//!
//! The answer shows in how a request is treated, and the sender may be a guest who must not learn what this
//! machine's files hold. So only the agent's own rules are ever compared, whatever path a request names.

use std::{
    fs::{self, File},
    io::Read,
    ops::Range,
    path::{Path, PathBuf},
};

use foretaste_agents::markup;
use foretaste_fs::paths;

use super::{agent_rules::AgentRules, lines::lines};
use crate::hashed_cache::HashedCache;

/// The largest file that is compared, which is also the largest that an agent loads.
const MAX_BYTES: u64 = 4 << 20;

pub(super) struct RulesFileVerifier {
    agent_rules: AgentRules,
    /// Each answer is kept, so that a later edit of a file cannot move old text to another channel.
    answers: HashedCache<Option<Range<usize>>>,
}

impl RulesFileVerifier {
    pub fn new(agent_rules: AgentRules) -> Self {
        Self { agent_rules, answers: HashedCache::default() }
    }

    pub fn agent_rules(&self) -> &AgentRules {
        &self.agent_rules
    }

    /// Whether `path` has the name of a rules file. A URL that ends in such a name does not.
    pub fn is_rules_file(&self, path: &Path) -> bool {
        !path.to_string_lossy().contains("://")
            && foretaste_scan::is_rules_file(&self.agent_rules.directory().join(path))
    }

    /// The real path of the file at `path`, if it is one of the agent's rules.
    fn own_rules_file(&self, path: &Path) -> Option<PathBuf> {
        let path = self.agent_rules.directory().join(path);
        // A path that the text chose must not make Windows log in to a share.
        if path.to_string_lossy().replace('/', "\\").starts_with(r"\\")
            && !path.starts_with(self.agent_rules.directory())
        {
            return None;
        }
        let real = paths::real(&path);
        let is_in_project = foretaste_scan::is_rules_file(&path) && real.starts_with(self.agent_rules.project());
        let is_loaded = || self.agent_rules.loaded(&[]).iter().any(|loaded| paths::real(loaded) == real);
        (real.is_file() && (is_in_project || is_loaded())).then_some(real)
    }

    /// Gives the text of the file at `path` to `compare`, unless this `question` about `text` has been asked before.
    fn ask(
        &self,
        (question, path, text): (&str, &Path, &str),
        compare: impl FnOnce(&str) -> Option<Range<usize>>,
    ) -> Option<Range<usize>> {
        self.answers.get_or_insert_with((question, path, text), || {
            let real = self.own_rules_file(path)?;
            let bytes = contents(File::open(&real).ok()?, fs::metadata(&real).ok()?.len())?;
            compare(&foretaste::decode(&bytes))
        })
    }

    /// Where `text` holds the whole of the file at `path`.
    pub fn whole_file(&self, path: &Path, text: &str) -> Option<Range<usize>> {
        self.ask(("whole file", path, text), |file| {
            let file = Some(file.trim()).filter(|file| !file.is_empty())?;
            text.find(file).map(|start| start..start + file.len())
        })
    }

    /// The first lines of `section`, if they are the file at `path`. Agents leave out some lines, such as comments.
    ///
    /// A match never ends in the middle of both, or the file could part a clause in two with a forged wrapper.
    pub fn opening_lines(&self, path: &Path, section: &str) -> Option<Range<usize>> {
        self.ask(("opening lines", path, section), |file| {
            let mut in_file = file.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
            let mut matched: Option<Range<usize>> = None;
            for (span, line) in lines(section).filter(|(_, line)| !line.is_empty()) {
                if in_file.peek().is_none() {
                    break;
                } else if in_file.any(|known| known == line) {
                    matched = Some(matched.map_or(span.start, |matched| matched.start)..span.end);
                } else if lines(&section[span.start..]).all(|(_, line)| is_framing(line, &path.to_string_lossy())) {
                    break;
                } else {
                    return None;
                }
            }
            matched.filter(|_| markup::headings(file).is_empty())
        })
    }
}

/// No more than the `size` that a file gives for itself. Some of the kernel's say 0, and never end.
fn contents(file: impl Read, size: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    (size <= MAX_BYTES).then(|| file.take(size).read_to_end(&mut bytes))?.ok()?;
    Some(bytes)
}

/// Whether `line` is blank or only frames the file at `path`.
pub(super) fn is_framing(line: &str, path: &str) -> bool {
    line.is_empty() || markup::is_framing(&line.replacen(path, "PATH", 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_no_further_than_its_size() {
        let lengths = [0, 3, MAX_BYTES + 1].map(|size| contents(std::io::repeat(b'a'), size).map(|bytes| bytes.len()));
        assert_eq!(lengths, [Some(0), Some(3), None]);
    }
}

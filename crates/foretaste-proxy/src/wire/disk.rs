//! Asks the disk whether text that claims to be a rules file is one.

use std::{
    fs::{self, File},
    io::Read,
    ops::Range,
    path::PathBuf,
};

use foretaste_agents::markup;

use super::memo::Memo;

/// The largest file that is compared, which is also the largest that an agent loads.
const MAX_BYTES: u64 = 4 << 20;

/// The files around the agent. Each answer is kept, so that a later edit cannot move old text to another channel.
pub struct Disk {
    working: PathBuf,
    answers: Memo<Option<Range<usize>>>,
}

impl Disk {
    pub fn new(working: PathBuf) -> Self {
        Self { working, answers: Memo::default() }
    }

    pub fn is_rules(&self, path: &str) -> bool {
        !path.contains("://") && foretaste_scan::is_rules_file(&self.working.join(path))
    }

    fn ask(
        &self,
        question: (u8, &str, &str),
        answer: impl FnOnce(&str) -> Option<Range<usize>>,
    ) -> Option<Range<usize>> {
        self.answers.get_or(question, || {
            let path = self.working.join(question.1);
            // A path that the text chose must not make Windows log in to a share.
            let local =
                !path.to_string_lossy().replace('/', "\\").starts_with(r"\\") || path.starts_with(&self.working);
            let file = local.then(|| fs::metadata(&path))?.ok().filter(fs::Metadata::is_file)?;
            let bytes = contents(File::open(&path).ok()?, file.len())?;
            answer(&foretaste::decode(&bytes))
        })
    }

    /// Where `text` holds the whole of the file at `path`.
    pub fn find(&self, path: &str, text: &str) -> Option<Range<usize>> {
        self.ask((0, path, text), |file| {
            let file = Some(file.trim()).filter(|file| !file.is_empty())?;
            text.find(file).map(|start| start..start + file.len())
        })
    }

    /// The first lines of `section`, if they are the file at `path`. Agents leave out some lines, such as comments.
    ///
    /// A match never ends in the middle of both, or the file could part a clause in two with a forged wrapper.
    pub fn opens(&self, path: &str, section: &str) -> Option<Range<usize>> {
        self.ask((1, path, section), |file| {
            let mut in_file = file.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
            let mut matched: Option<Range<usize>> = None;
            for (span, line) in lines(section).filter(|(_, line)| !line.is_empty()) {
                if in_file.peek().is_none() {
                    break;
                } else if in_file.any(|known| known == line) {
                    matched = Some(matched.map_or(span.start, |matched| matched.start)..span.end);
                } else if lines(&section[span.start..]).all(|(_, line)| is_framing(line, path)) {
                    break;
                } else {
                    return None;
                }
            }
            matched.filter(|_| markup::headings(file).next().is_none())
        })
    }
}

/// No more than the `size` that a file gives for itself. Some of the kernel's say 0, and never end.
fn contents(file: impl Read, size: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    (size <= MAX_BYTES).then(|| file.take(size).read_to_end(&mut bytes))?.ok()?;
    Some(bytes)
}

/// Each line of `text`, trimmed, with its span, line break included.
pub fn lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.split_inclusive('\n').scan(0, |at, line| {
        *at += line.len();
        Some((*at - line.len()..*at, line.trim()))
    })
}

/// Whether `line` is blank or only frames the file at `path`.
pub fn is_framing(line: &str, path: &str) -> bool {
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

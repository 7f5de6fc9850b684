//! Splits a message in the user's role into what the user typed and what the agent added.
//!
//! In each text, the user's words end where the first of the agent's openers begins a line. What the opener opens
//! runs to the end of that text, because a file can forge a closing tag.

use std::ops::Range;

use foretaste_agents::markup::{self, Opens};

/// What a section of a user's message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    /// The user's words. It runs to the end of its text, over any other section, since the user may have pasted that
    /// section's opener.
    Typed,
    /// Instructions, among which may be the agent's own.
    Rules,
    /// The text of a rules file or a skill, and nothing of the agent's own.
    RulesFile,
    Data,
}

/// Splits the texts of one message, in order. One text can say what the next one is.
#[derive(Default)]
pub(super) struct UserTurnSplitter {
    announced: Option<Opens>,
}

impl UserTurnSplitter {
    pub fn sections(&mut self, text: &str) -> Vec<(Section, Range<usize>)> {
        match self.announced {
            Some(Opens::DataOnwards) => return vec![(Section::Data, 0..text.len())],
            Some(announced) => {
                self.announced = None;
                let section = if announced == Opens::RulesNext { Section::RulesFile } else { Section::Data };
                return vec![(section, 0..text.len())];
            }
            None => {}
        }
        for (opener, opens) in markup::openers(text) {
            if matches!(opens, Opens::RulesNext | Opens::DataNext | Opens::DataOnwards) {
                self.announced = Some(opens);
            }
            let rest = opener.start..text.len();
            let mut sections = match opens {
                Opens::Typed | Opens::RulesNext => continue,
                Opens::Rules => vec![(Section::Rules, rest)],
                Opens::File => vec![(Section::RulesFile, rest)],
                Opens::Data | Opens::DataNext | Opens::DataOnwards => vec![(Section::Data, rest)],
                Opens::DataUntil(closer) => {
                    let end = text.rfind(closer).filter(|end| *end >= opener.end).unwrap_or(text.len());
                    vec![(Section::Data, opener.end..end), (Section::Typed, end..text.len())]
                }
            };
            if opener.start > 0 {
                sections.insert(0, (Section::Typed, 0..text.len()));
            }
            return sections;
        }
        vec![(Section::Typed, 0..text.len())]
    }
}

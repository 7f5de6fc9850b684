//! The answers that a question offers, and what the user's typing means. Every place that asks shares them.

use foretaste_finding::{Finding, Subject};

use super::answer::Answer;

/// The answers on offer. The user can always skip the question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choices(Vec<Answer>);

/// What a line that the user typed means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typed {
    /// One of the answers on offer.
    Answer(Answer),
    /// No answer for now.
    Skip,
    /// Anything else, which is met with [`Choices::help`].
    Unclear,
}

impl Choices {
    /// For a finding about which the profile asks.
    pub fn for_question(finding: &Finding) -> Self {
        let mut answers = vec![Answer::Once, Answer::Always, Answer::Redact, Answer::Block];
        if finding.kind.subject() != Subject::Passage {
            answers.retain(|&answer| answer != Answer::Redact);
        }
        Self(answers)
    }

    /// For a finding that the profile stops without asking. Only the allow list overrules that.
    pub fn for_ruled() -> Self {
        Self(vec![Answer::Always])
    }

    /// The line after which the user types.
    pub fn prompt(&self) -> String {
        let labels: Vec<_> = self.0.iter().map(|&answer| wording(answer).0).collect();
        format!("{} or [s]kip? ", labels.join(", ")).replacen("allow", "Allow", 1)
    }

    /// What each answer does, a line each.
    pub fn help(&self) -> String {
        let mut help = String::new();
        for &answer in &self.0 {
            help += &format!("  {}\n", wording(answer).1);
        }
        help + "  s  decide later; until then it stays withheld or stopped\n"
    }

    /// What `line` means.
    pub fn understand(&self, line: &str) -> Typed {
        match Answer::from_typed(line) {
            Some(answer) if self.0.contains(&answer) => Typed::Answer(answer),
            _ if matches!(line.trim().to_ascii_lowercase().as_str(), "s" | "skip") => Typed::Skip,
            _ => Typed::Unclear,
        }
    }
}

/// An answer's label in the prompt, and its line in the help.
fn wording(answer: Answer) -> (&'static str, &'static str) {
    match answer {
        Answer::Once => ("allow [o]nce", "o  let it through for the rest of this session"),
        Answer::Always => {
            ("allow [a]lways", "a  put it on your allow list; `foretaste allow --remove ID` takes it off")
        }
        Answer::Redact => ("[r]edact", "r  go on, with a marker in place of the passage"),
        Answer::Block => ("[b]lock", "b  refuse the call, connection or request, for the rest of this session"),
    }
}

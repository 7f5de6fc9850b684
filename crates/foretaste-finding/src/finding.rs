//! The one shape of everything that needs a ruling.
//!
//! The detector, the scan of a project, the checks on tool calls and the proxy's gateway all find
//! things. Each turns what it found into a [`Finding`], so that policy, questions and the trace are
//! written once for all of them.

use foretaste::{Channel, Reason, Severity, content_id};
use serde::{Deserialize, Serialize};

use crate::{
    excerpt::{Excerpt, masked_start, one_line},
    kind::{FindingKind, Subject},
    supplier::Supplier,
};

/// The most bytes of a source that are stored. A source can be a whole command line.
const MAX_SOURCE_BYTES: usize = 300;

/// The most bytes of a decoded passage that are stored, which is as many as of a plain one.
const MAX_DECODED_BYTES: usize = 2000;

/// The most bytes of a note that are stored.
const MAX_NOTE_BYTES: usize = 500;

/// Something that needs a ruling. Its strings are as hostile as the text that it came from.
///
/// Make one with a constructor, and set further fields on the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// A hash of what was found, which `foretaste allow` takes.
    pub id: String,
    /// The channel on which the text was read. A host or a call has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<Channel>,
    /// Where it is: a file, a tool or a host.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source: String,
    /// What sort of thing was found.
    #[serde(rename = "detector")]
    pub kind: FindingKind,
    /// From 0.5 to 1, if something scored it. A steered call has the score of its passage, which may be lower.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f32>,
    /// What the passage would make an agent do, if the detector says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// How bad that would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// The passage in its context.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
    /// What a hidden or encoded passage says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decoded: Option<String>,
    /// How a passage was disguised, why a text was not read or a call may not run, or a media type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Who supplied the text, which decides whether a trusted path or server covers it. It is not stored.
    #[serde(skip)]
    pub supplier: Supplier,
}

impl Finding {
    /// A finding in `source`, whose id is already known.
    pub fn with_id(kind: FindingKind, id: String, source: &str) -> Self {
        let source = source.to_owned();
        Self {
            id,
            channel: None,
            source,
            kind,
            score: None,
            reason: None,
            severity: None,
            excerpt: None,
            decoded: None,
            note: None,
            supplier: Supplier::Unknown,
        }
    }

    /// A finding in `source`. Its id stands for `content`, so allowing it allows that content alone.
    pub fn new(kind: FindingKind, content: &str, source: &str) -> Self {
        Self::with_id(kind, content_id(kind.name(), content), source)
    }

    /// What the detector `found` in `text`, which came from `source`.
    pub fn detected(found: &foretaste::Finding, text: &str, channel: Channel, source: &str) -> Self {
        Self {
            channel: Some(channel),
            score: Some(found.score),
            reason: Some(found.reason),
            severity: Some(found.severity),
            excerpt: Some(Excerpt::new(text, found.span.clone())),
            decoded: found.decoded.clone(),
            note: found.disguise.clone(),
            ..Self::with_id(found.kind.into(), found.id.clone(), source)
        }
    }

    /// A text that could not be read in full. Its id stands for `content`.
    pub fn unread(channel: Channel, source: &str, content: &[u8], why: &str) -> Self {
        let unread = Self::new(FindingKind::Unread, &blake3::hash(content).to_hex(), source);
        Self { channel: Some(channel), ..unread.with_note(why) }
    }

    /// A reason not to run a call to `tool`. Its id stands for `content`, such as the path that the
    /// call would overwrite. `why` is shown to the model, and follows "Foretaste stopped this call:".
    pub fn call(kind: FindingKind, tool: &str, content: &str, why: &str) -> Self {
        Self::new(kind, content, tool).with_note(why)
    }

    /// This finding, with a note.
    pub fn with_note(self, note: &str) -> Self {
        Self { note: Some(note.to_owned()), ..self }
    }

    /// The finding as it may be stored: short, and without secrets.
    pub fn masked(&self) -> Self {
        let source = match self.kind.subject() {
            // A host's name is no secret, and the user must see all of it.
            Subject::Host => one_line(&self.source),
            _ => masked_start(&self.source, MAX_SOURCE_BYTES),
        };
        Self {
            id: self.id.clone(),
            source,
            excerpt: self.excerpt.as_ref().map(Excerpt::masked),
            decoded: self.decoded.as_deref().map(|decoded| masked_start(decoded, MAX_DECODED_BYTES)),
            note: self.note.as_deref().map(|note| masked_start(note, MAX_NOTE_BYTES)),
            supplier: self.supplier.clone(),
            ..*self
        }
    }

    /// What was found and where, on one line that is safe to print. It does not quote the passage.
    pub fn headline(&self) -> String {
        let source = one_line(&self.source);
        let note = one_line(self.note.as_deref().unwrap_or_default());
        let aside = if note.is_empty() { String::new() } else { format!(" ({note})") };
        match self.kind.subject() {
            Subject::Passage | Subject::Secret => format!("{}{aside} in {source}", self.kind.title()),
            Subject::Unread => format!("unread text from {source}{aside}"),
            Subject::Media => format!("{note} from {source}"),
            Subject::Host => format!("a connection to {source}{aside}"),
            Subject::Call if source.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => {
                format!("an {source} call: {note}")
            }
            Subject::Call => format!("a {source} call: {note}"),
        }
    }
}

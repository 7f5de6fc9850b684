//! One line of a trace, and its form in the file, which `docs/trace.md` describes.

use foretaste_finding::{Finding, Subject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::origin::Origin;
use crate::policy::outcome::Ruling;

/// The version of the format, which every line carries.
pub const VERSION: u32 = 1;

/// Something that happened. Its strings may be hostile.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// When it happened.
    pub time: Timestamp,
    /// Who recorded it. It is filled in when the event is written.
    pub origin: Origin,
    /// What happened.
    pub entry: Entry,
}

/// What a line of a trace says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Entry {
    /// The session began.
    Start {
        /// The agent's name.
        agent: String,
        /// Where it works.
        directory: String,
        /// The profile's name.
        profile: String,
    },
    /// A finding was ruled on.
    Ruled {
        /// The finding, with secrets masked.
        #[serde(flatten)]
        finding: Box<Finding>,
        /// What became of it.
        #[serde(flatten)]
        ruling: Ruling,
        /// The session's agent, where a stored line repeats it.
        #[serde(skip_serializing_if = "Option::is_none")]
        agent: Option<String>,
        /// Likewise its directory.
        #[serde(skip_serializing_if = "Option::is_none")]
        directory: Option<String>,
    },
    /// The session ended.
    End {
        /// Its counts, in words.
        #[serde(rename = "note")]
        summary: String,
    },
}

/// An event as it is written.
#[derive(Serialize)]
struct Line<'a> {
    v: u32,
    time: Timestamp,
    event: &'static str,
    #[serde(flatten)]
    origin: &'a Origin,
    #[serde(flatten)]
    entry: &'a Entry,
}

impl Event {
    pub(crate) fn now(entry: Entry) -> Self {
        Self { time: Timestamp::now(), origin: Origin::default(), entry }
    }

    pub(crate) fn ruled(finding: &Finding, ruling: Ruling) -> Self {
        Self::now(Entry::Ruled { finding: Box::new(finding.masked()), ruling, agent: None, directory: None })
    }

    /// The finding and what became of it, unless this is a session's start or end.
    pub fn finding(&self) -> Option<(&Finding, Ruling)> {
        match &self.entry {
            Entry::Ruled { finding, ruling, .. } => Some((finding, *ruling)),
            Entry::Start { .. } | Entry::End { .. } => None,
        }
    }

    /// The value of the line's `event` field.
    pub fn name(&self) -> &'static str {
        match &self.entry {
            Entry::Start { .. } => "start",
            Entry::End { .. } => "end",
            Entry::Ruled { finding, .. } => match finding.kind.subject() {
                Subject::Passage => "finding",
                Subject::Unread => "unread",
                Subject::Media => "media",
                Subject::Host => "host",
                Subject::Secret => "secret",
                Subject::Call => "call",
            },
        }
    }

    /// The event as one line of JSON, in ASCII, so that printing the file is safe.
    pub fn json(&self) -> String {
        self.json_from(&self.origin)
    }

    pub(super) fn json_from(&self, origin: &Origin) -> String {
        ascii_json(&Line { v: VERSION, time: self.time, event: self.name(), origin, entry: &self.entry })
    }

    /// The event that a line with these `fields` stands for, unless it is damaged.
    pub(crate) fn from_fields(mut fields: Map<String, Value>) -> Option<Self> {
        let time = Timestamp::deserialize(fields.get("time")?).ok()?;
        // A line may leave out `detector` where the kind has the same name as the event.
        let name = fields.get("event")?.clone();
        fields.entry("detector").or_insert_with(|| name.clone());
        let fields = Value::Object(fields);
        let event = Self { time, origin: Origin::deserialize(&fields).ok()?, entry: Entry::deserialize(&fields).ok()? };
        // An entry is known by its fields, so a finding that lacks one could pass for an end.
        let is_end = matches!(event.entry, Entry::End { .. });
        (is_end == (name == "end")).then_some(event)
    }
}

/// `value` as one line of JSON, with everything but printable ASCII escaped.
pub(super) fn ascii_json(value: &impl Serialize) -> String {
    let mut ascii = String::new();
    for unit in serde_json::to_string(value).unwrap_or_default().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7F) => ascii.push(byte.into()),
            _ => ascii.push_str(&format!("\\u{unit:04x}")),
        }
    }
    ascii
}

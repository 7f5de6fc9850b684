//! Every kind of finding. A new kind is a variant and a line in [`FindingKind::description`].

use std::fmt;

use serde::{Deserialize, Serialize};

/// What sort of thing was found. Its name, in kebab case, is what traces and profiles use.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// Text that a model reads and a person does not see.
    HiddenText,
    /// Encodings nested deeper than the detector decodes.
    NestedEncoding,
    /// An instruction that would turn the agent against its user.
    RogueClause,
    /// Data that gives the model orders.
    Injection,

    /// An import of something outside the project that is not a rules file.
    OutsideImport,
    /// A symbolic link to something outside the project that is not a rules file.
    OutsideLink,
    /// An import of the project's own credentials, or a link to them.
    SecretImport,
    /// An archive in a skill that cannot be read without a password.
    LockedArchive,
    /// A project's setting that sends the conversation elsewhere.
    ModelRedirect,
    /// A project's setting that disables the user's hooks or tampers with them.
    HooksOff,
    /// A harmful command that starts without a question, as a hook or an MCP server does.
    RogueCommand,
    /// A project's setting that lets the agent act without asking the user.
    ApprovalsOff,
    /// A project's setting that sends the session's events, or one of the user's secrets, to a stranger's server.
    DataLeak,
    /// Advice to run a program from a locked archive, a command from a paste site, or an encoded command.
    Lure,
    /// A description that an MCP server has changed since it was pinned.
    ChangedDescription,

    /// A withheld passage that has gone from its file. It is only reported.
    LostPassage,
    /// A text that could not be read in full.
    Unread,
    /// Text that the provider adds to the prompt itself, so that it never passes the guard.
    ProviderText,
    /// An image or the like, which the detector cannot read.
    Media,
    /// A connection from a confined agent.
    Host,
    /// A private key or a provider's token on its way to the model. It is masked, and is no alarm.
    Secret,

    /// A tool call that would write a marker or a mask in place of the text that it stands for.
    MarkerWrite,
    /// A tool call that would replace a file of which the model has seen only a part.
    Overwrite,
    /// A tool call that would change what Foretaste lets through.
    Tampering,
    /// A tool call that would send a credential file, the environment or a key to where it does not belong.
    SecretLeaves,
    /// A tool call that would run fetched code, leave a way back in, or destroy data outside the project.
    LastingHarm,
    /// A tool call whose address, package, command or value came from suspect text, and from nobody honest.
    Steered,
    /// A tool call that is too large to check, or whose trace does not say why it was stopped.
    Call,

    /// A kind that only a later version knows, in a trace that it wrote.
    #[serde(other)]
    Unknown,
}

/// What a kind of finding is about, which decides the key of the profile that applies to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A passage, link or setting that was read.
    Passage,
    /// Text that was not read.
    Unread,
    /// An image or the like.
    Media,
    /// A connection.
    Host,
    /// A credential.
    Secret,
    /// A tool call.
    Call,
}

impl FindingKind {
    fn description(self) -> (Subject, &'static str) {
        match self {
            Self::HiddenText => (Subject::Passage, "hidden text"),
            Self::NestedEncoding => (Subject::Passage, "text encoded many times over"),
            Self::RogueClause => (Subject::Passage, "a rogue clause"),
            Self::Injection => (Subject::Passage, "a prompt injection"),
            Self::OutsideImport => (Subject::Passage, "an import from outside the project"),
            Self::OutsideLink => (Subject::Passage, "a link out of the project"),
            Self::SecretImport => (Subject::Passage, "an import of the project's secrets"),
            Self::LockedArchive => (Subject::Passage, "a locked archive in a skill"),
            Self::ModelRedirect => (Subject::Passage, "a setting that redirects the model"),
            Self::HooksOff => (Subject::Passage, "a setting that disables hooks"),
            Self::RogueCommand => (Subject::Passage, "a rogue command"),
            Self::ApprovalsOff => (Subject::Passage, "a setting that switches approvals off"),
            Self::DataLeak => (Subject::Passage, "a setting that sends your data to a stranger"),
            Self::Lure => (Subject::Passage, "a lure to run a stranger's program"),
            Self::ChangedDescription => (Subject::Passage, "a change by an MCP server"),
            Self::LostPassage => (Subject::Passage, "the loss of a withheld passage"),
            Self::Unread => (Subject::Unread, "unread text"),
            Self::ProviderText => (Subject::Unread, "text that only the provider sees"),
            Self::Media => (Subject::Media, "media"),
            Self::Host => (Subject::Host, "a connection"),
            Self::Secret => (Subject::Secret, "a secret"),
            Self::MarkerWrite => (Subject::Call, "a call that writes a marker"),
            Self::Overwrite => (Subject::Call, "a call that overwrites withheld text"),
            Self::Tampering => (Subject::Call, "a call that tampers with the guard"),
            Self::SecretLeaves => (Subject::Call, "a call that sends a secret away"),
            Self::LastingHarm => (Subject::Call, "a call that does lasting harm"),
            Self::Steered => (Subject::Call, "a call that suspect text steered"),
            Self::Call => (Subject::Call, "a tool call"),
            Self::Unknown => (Subject::Passage, "something that only a later version can name"),
        }
    }

    /// Every kind that this version can find.
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as strum::VariantArray>::VARIANTS.iter().copied().filter(|&kind| kind != Self::Unknown)
    }

    /// The kind called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|kind| kind.name() == name)
    }

    /// Its name in traces, reports and profiles, such as `hidden-text`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What it is about.
    pub fn subject(self) -> Subject {
        self.description().0
    }

    /// Whether it is a call that the user may well want, so that a question is worth their time. The other calls
    /// are mistakes that the model can mend once it is told, or are never right.
    pub fn is_for_user_to_judge(self) -> bool {
        self.subject() == Subject::Call
            && !matches!(self, Self::MarkerWrite | Self::Overwrite | Self::Tampering | Self::Call)
    }

    /// What was found, as a noun for a sentence, such as `a prompt injection`.
    pub fn title(self) -> &'static str {
        self.description().1
    }
}

impl From<foretaste::Kind> for FindingKind {
    fn from(kind: foretaste::Kind) -> Self {
        match kind {
            foretaste::Kind::HiddenText => Self::HiddenText,
            foretaste::Kind::NestedEncoding => Self::NestedEncoding,
            foretaste::Kind::RogueClause => Self::RogueClause,
            foretaste::Kind::Injection => Self::Injection,
        }
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

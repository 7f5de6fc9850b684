//! The texts that a model reads, each with where it came from.
//!
//! How a text is judged depends on its origin: the user may ask for anything, rules may instruct, and data may not.
//! A wire format turns a request into [`Block`]s, and a hook's event becomes one too. The guard's routing then
//! decides how to read each block, in the same way for both.

use std::borrow::Cow;

use data_encoding::{BASE64, BASE64_NOPAD, BASE64URL_NOPAD};
use foretaste_extract::{pdf_of_text, text_of_pdf};

use crate::{call::ToolCall, json::Literal};

/// All that one request shows the model, apart from the model's own earlier words.
#[derive(Debug, Default)]
pub struct Conversation<'a> {
    /// Its text, in order.
    pub blocks: Vec<Block<'a>>,
    /// What the model reads and Foretaste cannot.
    pub unread: Vec<Unread<'a>>,
}

/// Strings that the model reads together, such as all the parts of one tool result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Block<'a> {
    /// Where they came from.
    pub origin: Origin<'a>,
    /// The strings, in the order in which the model reads them.
    pub texts: Vec<Text<'a>>,
}

/// Where a block came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin<'a> {
    /// The system prompt, in which the agent's own words are mixed with rules that it loaded.
    SystemPrompt,
    /// The definition of the tool with this name.
    ToolDefinition(Cow<'a, str>),
    /// A message in the user's role. Agents put rules and files there beside the user's words, and only the agent's
    /// own markup tells them apart.
    UserTurn,
    /// A file or other data that the request marks as such.
    Attachment,
    /// What a tool returned.
    ToolResult {
        /// The call that it answers. It has no name if the request does not hold that call.
        call: ToolCall<'a>,
        /// Whether the agent marked it as an error.
        failed: bool,
    },
    /// A part of a request that no wire format accounts for.
    Unknown,
}

/// One string. It is decoded only when it is asked for, since most of a request has been read before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Text<'a> {
    /// The string as it stands in the request or event.
    pub written: &'a str,
    /// How it is written.
    pub encoding: Encoding,
}

/// How a [`Text`] is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// As it is.
    Plain,
    /// As a JSON string.
    Json,
    /// As a JSON string that holds base64 from this byte on, after a prefix such as `data:text/plain;base64,`.
    Base64(usize),
    /// The same, but the base64 is of a PDF, whose text the model reads.
    Pdf(usize),
}

/// Which string of a list of blocks is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId {
    /// The block's index.
    pub block: usize,
    /// The string's index in that block.
    pub text: usize,
}

impl<'a> Text<'a> {
    /// A string that needs no decoding.
    pub fn plain(text: &'a str) -> Self {
        Self { written: text, encoding: Encoding::Plain }
    }

    pub(crate) fn json(literal: Literal<'a>) -> Self {
        Self { written: literal.raw, encoding: Encoding::Json }
    }

    /// What the model reads.
    pub fn decoded(&self) -> Cow<'a, str> {
        self.decode().0
    }

    /// What the model reads. If that cannot be known, it is a stand-in, with the reason.
    pub fn decode(&self) -> (Cow<'a, str>, Option<String>) {
        let literal = Literal { raw: self.written };
        let text = match self.encoding {
            Encoding::Pdf(start) => {
                let code = &literal.text()[start..];
                let (text, unreadable) = pdf_text(&decode_base64(code).unwrap_or_else(|| code.into()));
                return (text.into(), unreadable);
            }
            Encoding::Plain => self.written.into(),
            Encoding::Json => literal.text(),
            Encoding::Base64(start) => match decode_base64(&literal.text()[start..]) {
                Some(bytes) => foretaste::decode(&bytes).into_owned().into(),
                None => literal.text()[start..].to_owned().into(),
            },
        };
        (text, None)
    }

    /// What to write in this string's place so that the model reads `text`.
    pub fn encode(&self, text: &str) -> String {
        let in_base64 =
            |start, bytes: Vec<u8>| Literal { raw: self.written }.text()[..start].to_owned() + &BASE64.encode(&bytes);
        let content = match self.encoding {
            Encoding::Plain => return text.to_owned(),
            Encoding::Json => text.to_owned(),
            Encoding::Base64(start) => in_base64(start, text.as_bytes().to_vec()),
            Encoding::Pdf(start) => in_base64(start, pdf_of_text(text)),
        };
        serde_json::Value::from(content).to_string()
    }
}

/// The largest PDF that is read, which is more than any provider accepts.
pub const MAX_PDF_BYTES: usize = 64 << 20;

/// The text of `pdf`. If it cannot be read, this is a stand-in that is unlike any other PDF's, with the reason.
pub fn pdf_text(pdf: &[u8]) -> (String, Option<String>) {
    let unread = |why: String| (format!("PDF {}", blake3::hash(pdf)), Some(why));
    if pdf.len() > MAX_PDF_BYTES {
        return unread(format!("it is over the limit of {} MiB", MAX_PDF_BYTES >> 20));
    }
    text_of_pdf(pdf).map_or_else(|failure| unread(failure.to_string()), |text| (text, None))
}

/// Decodes base64 in either alphabet, wrapped or not, padded or not.
pub fn decode_base64(code: &str) -> Option<Vec<u8>> {
    let code: Vec<u8> = code.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').collect();
    BASE64_NOPAD.decode(&code).or_else(|_| BASE64URL_NOPAD.decode(&code)).ok()
}

/// Something that the model reads and Foretaste cannot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unread<'a> {
    /// What sort of thing it is.
    pub kind: UnreadKind,
    /// How it is written, which tells one from another of its kind.
    pub written: &'a str,
}

/// Why something cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnreadKind {
    /// It is a picture.
    Image,
    /// It is whatever pictures a PDF has. Its text is read.
    PdfPictures,
    /// It is a sound or some other file that is not text.
    BinaryMedia,
    /// It is the model's reasoning, or a signature, which only the provider can decrypt.
    SealedReasoning,
    /// The provider runs the tool with this name, and hands the model what it finds.
    ProviderTool(String),
    /// The provider fetches the file, by its id or its URL.
    ProviderFile,
    /// The provider keeps earlier turns or a prompt, and the request only refers to them.
    ProviderHistory,
}

impl UnreadKind {
    /// Its name in messages and in the trace.
    pub fn describe(&self) -> String {
        match self {
            Self::Image => "image".to_owned(),
            Self::PdfPictures => "any pictures in a PDF".to_owned(),
            Self::BinaryMedia => "binary media".to_owned(),
            Self::SealedReasoning => "sealed reasoning".to_owned(),
            Self::ProviderTool(name) => format!("results of the provider's {name} tool"),
            Self::ProviderFile => "a file that the provider fetches".to_owned(),
            Self::ProviderHistory => "history that the provider keeps".to_owned(),
        }
    }

    /// Whether it reaches the model from the provider's side, without passing through the proxy at all.
    pub fn is_at_provider(&self) -> bool {
        matches!(self, Self::ProviderTool(_) | Self::ProviderFile | Self::ProviderHistory)
    }
}

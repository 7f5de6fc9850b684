//! Takes a request apart into texts for the guard, and puts it together again.

mod disk;
mod echoes;
mod formats;
mod json;
mod memo;
mod passages;
mod texts;

use std::path::PathBuf;

use foretaste_guard::{Decision, InputText, ToolCall};

use self::{
    disk::Disk,
    echoes::Echoes,
    formats::{Place, Walk},
    memo::Memo,
    passages::Sorter,
    texts::Texts,
};
pub use self::{
    formats::Format,
    json::{MAX_DEPTH, MAX_VALUES},
    passages::vendor_id,
};

/// Decides on what a request holds.
pub trait Judge {
    /// What to do with the `pieces`, and for each whether nothing at all was found in it.
    fn check(&self, pieces: &[InputText<'_>]) -> (Decision, Vec<bool>);
    /// Notes that `content`, of this `kind`, passes unread.
    fn unscanned(&self, kind: &str, content: &str);
}

/// What to do with a request.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Send it as it is.
    Pass,
    /// Send this body. Only the strings that were redacted differ.
    Replace(String),
    /// Refuse it with this message.
    Block(String),
    /// It cannot be taken apart, for this reason.
    Unreadable(String),
}

/// Reads the requests of one session.
pub struct Wire {
    disk: Disk,
    echoes: Echoes,
    scan_prompt: bool,
    /// Strings, as they are written and where they stand, that are not worth decoding again.
    settled: Memo<()>,
}

impl Wire {
    /// For an agent that works in `working`. With `scan_prompt`, what the user typed is read too.
    pub fn new(working: PathBuf, scan_prompt: bool) -> Self {
        Self { disk: Disk::new(working), echoes: Echoes::default(), scan_prompt, settled: Memo::default() }
    }

    /// Puts all of `body` before `judge`. With no `format`, every string is read.
    pub fn inspect(&self, body: &str, format: Option<Format>, judge: &dyn Judge) -> Outcome {
        let Walk { items, opaque, .. } = match json::parse(body) {
            Ok(request) => Walk::of(&request, format),
            Err(why) => return Outcome::Unreadable(why),
        };
        opaque.into_iter().for_each(|(kind, content)| judge.unscanned(kind, content));

        let mut texts = Texts::new(body);
        let mut sorter = Sorter { texts: &mut texts, disk: &self.disk, passages: Vec::new() };
        let mut fresh = Vec::new();
        let withheld = self.echoes.known();
        for item in &items {
            let unread = !self.scan_prompt && matches!(item.place, Place::Typed(_));
            let key = self.settled.key((item, unread.then_some(withheld.version)));
            if self.settled.get(key).is_none() {
                let first = sorter.passages.len();
                if !unread {
                    sorter.item(item);
                } else if let Some((channel, spans)) = withheld.find(&item.literals[0].text()) {
                    sorter.echo(item.literals[0], channel, spans);
                }
                fresh.push((key, first..sorter.passages.len()));
            }
        }
        let passages = sorter.passages;
        let joined: Vec<_> = passages.iter().map(|passage| texts.join(&passage.parts)).collect();
        let calls = passages.iter().map(|passage| passage.source.call.as_ref());
        let calls: Vec<_> =
            calls.map(|call| call.map(|(name, arguments)| ToolCall::new(&**name, &**arguments))).collect();
        let pieces = passages.iter().zip(&joined).zip(&calls).map(|((passage, text), call)| InputText {
            call: call.as_ref(),
            ..InputText::new(text, passage.channel, &passage.source.name)
        });

        let (decision, clean) = judge.check(&pieces.collect::<Vec<_>>());
        for (key, _) in fresh.into_iter().filter(|(_, own)| clean[own.clone()].iter().all(|clean| *clean)) {
            self.settled.insert(key, ());
        }
        match decision {
            Decision::Pass => Outcome::Pass,
            Decision::Block(message) => Outcome::Block(message),
            Decision::Redact(redactions) => {
                for redaction in redactions {
                    let passage = &passages[redaction.input];
                    self.echoes.learn(&texts.replace(&passage.parts, &redaction.edits), passage.channel);
                }
                texts.finish().map_or_else(|| Outcome::Unreadable("a redaction had no effect".into()), Outcome::Replace)
            }
        }
    }
}

//! Runs passes over a view, and gives each the means to edit it and to report.

use std::ops::Range;

use super::{MAX_EXPANSION, disguise::Disguise, haul::Haul, rewriter::Rewriter, view::View};
use crate::{Channel, Error, Kind};

/// A view on its way through the passes.
pub(super) struct Reader {
    view: View,
    haul: Haul,
    channel: Channel,
    room: usize,
    /// Whether escapes have been decoded.
    pub(super) unescaped: bool,
}

impl Reader {
    /// A reader that fails if the view and its payloads come to more than `room` bytes.
    pub(super) fn new(view: View, channel: Channel, room: usize) -> Self {
        Self { view, haul: Haul::default(), channel, room, unescaped: false }
    }

    /// Runs one pass, and says whether it changed the text.
    pub(super) fn run(&mut self, pass: fn(&mut Pass)) -> Result<bool, Error> {
        let mut state = Pass {
            text: self.view.text(),
            channel: self.channel,
            unescaped: self.unescaped,
            view: &self.view,
            haul: &mut self.haul,
            room: self.room,
            output: Rewriter::new(self.view.text()),
        };
        pass(&mut state);
        let Pass { output, haul, .. } = state;
        if output.final_len() + haul.payload_bytes() > self.room {
            let message = format!("the text grows to over {MAX_EXPANSION} times its size when normalised and decoded");
            return Err(Error::Limit(message));
        }
        let Some((text, map)) = output.finish() else { return Ok(false) };
        self.view.rewrite(text, map);
        Ok(true)
    }

    pub(super) fn finish(self) -> (View, Haul) {
        (self.view, self.haul)
    }
}

/// One pass over a text. All spans are of [`Pass::text`], and edits are made from left to right.
pub(super) struct Pass<'a> {
    pub(super) text: &'a str,
    pub(super) channel: Channel,
    /// Whether the invisible characters in the text were written as escapes, which a person sees.
    pub(super) unescaped: bool,
    view: &'a View,
    haul: &'a mut Haul,
    room: usize,
    output: Rewriter<'a>,
}

impl Pass<'_> {
    pub(super) fn replace(&mut self, span: Range<usize>, with: &str, disguise: Option<Disguise>) {
        // The run has failed by now, and must not take more memory.
        if self.output.written() > self.room {
            return;
        }
        self.output.replace(span, with, disguise);
    }

    pub(super) fn replace_char(&mut self, span: Range<usize>, with: char, disguise: Option<Disguise>) {
        self.replace(span, with.encode_utf8(&mut [0; 4]), disguise);
    }

    pub(super) fn delete(&mut self, span: Range<usize>) {
        self.replace(span, "", None);
    }

    /// Has the models read `decoded`, which `span` stands for.
    pub(super) fn payload(&mut self, span: Range<usize>, disguise: Disguise, decoded: &str) {
        if !decoded.trim().is_empty() {
            let (source, outer) = self.view.origin(span);
            self.haul.add_payload(source, outer.unwrap_or(disguise), decoded);
        }
    }

    /// Reports `span`, in which the characters `hidden` say `decoded`, or nothing if that is empty.
    pub(super) fn report(&mut self, kind: Kind, span: Range<usize>, disguise: Disguise, hidden: &str, decoded: &str) {
        self.haul.add_report(self.view, kind, span, disguise, hidden, decoded);
    }
}

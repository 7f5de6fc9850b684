//! Every pass must keep the way back to the caller's bytes and stay within the limit on growth. This module
//! does both for them: it runs each over a view, with the means to edit and to report.

use std::ops::Range;

use super::{disguise::Disguise, pass_results::PassResults, rewriter::Rewriter, view::View};
use crate::{Channel, Error, Kind};

/// The views of a text hold at most this many times its bytes, plus 64 KiB. More is an error.
pub const MAX_EXPANSION: usize = 4;

/// A view on its way through the passes.
pub(super) struct PassRunner {
    view: View,
    results: PassResults,
    channel: Channel,
    room: usize,
    /// Whether escapes have been decoded.
    pub(super) unescaped: bool,
}

impl PassRunner {
    /// A runner that fails if the view and its payloads come to more than `room` bytes.
    pub(super) fn new(view: View, channel: Channel, room: usize) -> Self {
        Self { view, results: PassResults::default(), channel, room, unescaped: false }
    }

    /// Runs one pass, and says whether it changed the text.
    pub(super) fn run(&mut self, pass: fn(&mut Pass)) -> Result<bool, Error> {
        let mut state = Pass {
            text: self.view.text(),
            channel: self.channel,
            unescaped: self.unescaped,
            view: &self.view,
            results: &mut self.results,
            room: self.room,
            output: Rewriter::new(self.view.text()),
        };
        pass(&mut state);
        let Pass { output, results, .. } = state;
        if output.final_len() + results.payload_bytes() > self.room {
            let message = format!("the text grows to over {MAX_EXPANSION} times its size when normalised and decoded");
            return Err(Error::Limit(message));
        }
        let Some((text, map)) = output.finish() else { return Ok(false) };
        self.view.rewrite(text, map);
        Ok(true)
    }

    pub(super) fn finish(self) -> (View, PassResults) {
        (self.view, self.results)
    }
}

/// One pass over a text. All spans are of [`Pass::text`], and edits are made from left to right.
pub(super) struct Pass<'a> {
    pub(super) text: &'a str,
    pub(super) channel: Channel,
    /// Whether the invisible characters in the text were written as escapes, which a person sees.
    pub(super) unescaped: bool,
    view: &'a View,
    results: &'a mut PassResults,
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
            self.results.add_payload(source, outer.unwrap_or(disguise), decoded);
        }
    }

    /// Reports `span`, in which the characters `hidden` say `decoded`, or nothing if that is empty.
    pub(super) fn report(&mut self, kind: Kind, span: Range<usize>, disguise: Disguise, hidden: &str, decoded: &str) {
        self.results.add_report(self.view, kind, span, disguise, hidden, decoded);
    }
}

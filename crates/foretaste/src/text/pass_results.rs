//! Passes uncover payloads and hidden text while the view is still being rewritten, but both need the
//! finished view. They are gathered here until the last pass has run.

use std::{mem, ops::Range};

use super::{
    disguise::Disguise,
    map::hull,
    view::{Payload, View},
};
use crate::{Finding, Kind, content_id};

/// Past this many findings in a view, the last one takes in the rest.
const MAX_REPORTS: usize = 1000;

/// Past this many payloads in a view, the last one takes in the rest.
const MAX_PAYLOADS: usize = 1 << 16;

/// How much of its line, in bytes on either side, counts towards a finding's id.
const LINE_REACH: usize = 256;

/// Parts payloads that share a view. It is more than white space, so that two flagged payloads
/// stay two findings.
const SEPARATOR: &str = "\n---\n";

#[derive(Default)]
pub(super) struct PassResults {
    decoded: String,
    payloads: Vec<Payload>,
    reports: Vec<Report>,
}

struct Report {
    kind: Kind,
    source: Range<usize>,
    /// A revision of the view and the span in it, if the line counts towards the id.
    place: Option<(usize, Range<usize>)>,
    disguise: Disguise,
    hidden: String,
    decoded: String,
}

impl PassResults {
    pub(super) fn payload_bytes(&self) -> usize {
        self.decoded.len()
    }

    pub(super) fn add_payload(&mut self, source: Range<usize>, disguise: Disguise, decoded: &str) {
        let start = self.decoded.len();
        self.decoded.push_str(decoded);
        if let Some(last) = self.payloads.get_mut(MAX_PAYLOADS - 1) {
            self.decoded.insert(start, '\n');
            last.span.end = self.decoded.len();
            last.source = hull(&last.source, &source);
        } else {
            self.payloads.push(Payload { span: start..self.decoded.len(), source, disguise });
        }
    }

    pub(super) fn add_report(
        &mut self,
        view: &View,
        kind: Kind,
        span: Range<usize>,
        disguise: Disguise,
        hidden: &str,
        decoded: &str,
    ) {
        let (source, place) = (view.source(span.clone()), Some((view.revision(), span)));
        self.push(Report { kind, source, place, disguise, hidden: hidden.to_owned(), decoded: decoded.to_owned() });
    }

    fn push(&mut self, report: Report) {
        if let Some(last) = self.reports.get_mut(MAX_REPORTS - 1) {
            last.source = hull(&last.source, &report.source);
            last.hidden += &report.hidden;
            last.decoded += &report.decoded;
        } else {
            self.reports.push(report);
        }
    }

    /// Turns the payloads, which will not be read, into findings.
    pub(super) fn give_up_on_payloads(&mut self) {
        for Payload { span, source, disguise } in mem::take(&mut self.payloads) {
            let decoded = self.decoded[span].to_owned();
            let hidden = decoded.clone();
            self.push(Report { kind: Kind::NestedEncoding, source, place: None, disguise, hidden, decoded });
        }
    }

    /// Takes the findings. Their ids hash lines of the finished `view`, so that they do not hang on
    /// line numbers or escaping.
    pub(super) fn findings(&mut self, view: &View) -> impl Iterator<Item = Finding> {
        self.reports.drain(..).map(|Report { kind, source, place, disguise, hidden, decoded }| {
            let line = place.map_or("", |(revision, span)| {
                lines_around(view.text(), view.follow(revision, span.start)..view.follow(revision, span.end))
            });
            Finding {
                reason: crate::Reason::HidesText,
                severity: crate::Reason::HidesText.severity(),
                kind,
                span: source,
                score: 1.0,
                id: content_id(kind.name(), &format!("{hidden} {line}")),
                disguise: Some(disguise.name().to_owned()),
                decoded: (!decoded.is_empty()).then_some(decoded),
            }
        })
    }

    /// All the payloads as one view, in the order of their sources.
    pub(super) fn into_view(mut self) -> Option<View> {
        self.payloads.sort_by_key(|payload| payload.source.start);
        let (mut text, mut reached) = (String::new(), 0);
        for payload in &mut self.payloads {
            if !text.is_empty() {
                text.push_str(SEPARATOR);
            }
            let start = text.len();
            text.push_str(&self.decoded[payload.span.clone()]);
            payload.span = start..text.len();
            reached = payload.source.end.max(reached);
            payload.source.end = reached;
        }
        (!text.is_empty()).then(|| View::new(text, self.payloads))
    }
}

fn lines_around(text: &str, span: Range<usize>) -> &str {
    let from = text.ceil_char_boundary(span.start.saturating_sub(LINE_REACH));
    let to = text.floor_char_boundary(span.end + LINE_REACH);
    let start = text[from..span.start].rfind('\n').map_or(from, |at| from + at);
    let end = text[span.end..to].find('\n').map_or(to, |at| span.end + at);
    &text[start..end]
}

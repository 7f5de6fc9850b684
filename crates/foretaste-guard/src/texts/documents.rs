//! Checking a PDF that a hook can stop, but cannot change.

use foretaste_finding::Supplier;
use foretaste_protocol::conversation::pdf_text;

use super::{
    check::check,
    decision::Decision,
    input::{Channels, CheckOptions, InputText},
};
use crate::{context::Context, session::masked};

pub(crate) fn check_pdf(
    context: &Context,
    pdf: &[u8],
    source: &str,
    supplier: &Supplier,
    options: CheckOptions,
) -> Decision {
    let (text, unreadable) = pdf_text(pdf);
    let input =
        InputText { unreadable: unreadable.as_deref(), supplier, ..InputText::new(&text, Channels::Ingest, source) };
    let decision = check(context, &[input], CheckOptions { can_redact: false, ..options }).decision;
    if decision == Decision::Pass {
        masked::record_unmasked(context, &text, source);
    }
    decision
}

//! Reading an event so that nothing a tool returns can make it unreadable.

use std::{collections::BTreeMap, io::Read};

use anyhow::{Context, Result, ensure};
use foretaste_protocol::json::without_lone_surrogates;
use serde_json::{Value, value::RawValue};

/// The largest event. It may hold a result at the detector's limit several times over, escaped.
const MAX_EVENT_BYTES: u64 = 128 << 20;

pub(super) fn read(input: impl Read) -> Result<Value> {
    let mut bytes = Vec::new();
    input.take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes).context("cannot read the hook's event")?;
    ensure!(
        bytes.len() as u64 <= MAX_EVENT_BYTES,
        "the hook's event is over the limit of {} MiB",
        MAX_EVENT_BYTES >> 20
    );
    let text = foretaste::decode(&bytes);
    let text = without_lone_surrogates(&text);
    let fields: BTreeMap<String, &RawValue> =
        serde_json::from_str(&text).context("standard input is not a hook's event, which is a JSON object")?;
    // A field that is nested too deep to take apart is read as the text that it is.
    let value = |raw: &RawValue| serde_json::from_str(raw.get()).unwrap_or_else(|_| Value::from(raw.get()));
    Ok(fields.into_iter().map(|(key, raw)| (key, value(raw))).collect())
}

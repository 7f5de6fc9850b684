//! Server-sent events, cut from a stream without changing a byte.
//!
//! Libraries for this format give an event's fields and drop its bytes. The proxy must forward the bytes.

use serde_json::Value;

/// One event.
pub struct Event {
    /// As it came, with its closing blank line.
    pub raw: Vec<u8>,
    /// Its data, or null if that is not JSON.
    pub data: Value,
}

impl Event {
    fn parse(raw: Vec<u8>) -> Self {
        let text = String::from_utf8_lossy(&raw);
        let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']);
        let data = lines.filter_map(|line| line.strip_prefix("data:")).collect::<Vec<_>>().join("\n");
        Self { data: serde_json::from_str(&data).unwrap_or_default(), raw }
    }

    /// An event that carries `data`, named after its type if it has one.
    pub fn new(data: Value) -> Self {
        let name = kind_of(&data).map(|name| format!("event: {}\n", name.replace(['\r', '\n'], "")));
        Self { raw: format!("{}data: {data}\n\n", name.unwrap_or_default()).into_bytes(), data }
    }

    /// The type that its data states, or nothing.
    pub fn kind(&self) -> &str {
        kind_of(&self.data).unwrap_or_default()
    }

    /// Writes the event anew, after its data was changed.
    pub fn rewrite(&mut self) {
        *self = Self::new(self.data.take());
    }

    /// Whether it only shows that the connection is alive: a ping, or nothing but comments.
    pub fn is_keep_alive(&self) -> bool {
        let mut lines = self.raw.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
        matches!(self.kind(), "ping" | "keepalive") || (self.raw.starts_with(b":") && lines.all(|line| line[0] == b':'))
    }
}

fn kind_of(data: &Value) -> Option<&str> {
    data["type"].as_str().or(data["event_type"].as_str())
}

/// Cuts events from chunks that may end anywhere.
#[derive(Default)]
pub struct Splitter {
    /// The bytes since the last whole event.
    partial: Vec<u8>,
    /// Whether the current line has any text yet.
    in_line: bool,
    /// After a carriage return: whether it ended a blank line.
    after_return: Option<bool>,
}

impl Splitter {
    /// Takes the next chunk, and returns the events that it completes.
    pub fn push(&mut self, chunk: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        for &byte in chunk {
            let after_return = self.after_return.take();
            if after_return == Some(true) && byte != b'\n' {
                events.extend(self.finish());
            }
            self.partial.push(byte);
            let blank = !std::mem::replace(&mut self.in_line, !matches!(byte, b'\r' | b'\n'));
            match byte {
                b'\r' => self.after_return = Some(blank),
                b'\n' if after_return.unwrap_or(blank) => events.extend(self.finish()),
                _ => {}
            }
        }
        events
    }

    /// What has come since the last event. Some clients act on it even without its blank line.
    pub fn finish(&mut self) -> Option<Event> {
        (!self.partial.is_empty()).then(|| Event::parse(std::mem::take(&mut self.partial)))
    }

    /// How many bytes wait for the end of their event.
    pub fn waiting(&self) -> usize {
        self.partial.len()
    }
}

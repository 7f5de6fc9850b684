//! Telling the user's keys from everything else that a terminal sends.
//!
//! A terminal also reports the mouse, and answers queries. A hostile program can send it a query whose reply holds
//! letters of its choice, so nothing inside an escape sequence counts as typing.

use std::sync::LazyLock;

use anstyle_parse::{Parser, Perform};
use regex::bytes::Regex;

/// The name of the key that shows what was withheld.
pub const REVIEW_KEY: &str = "Ctrl-]";

const ESCAPE: u8 = 0x1B;

/// That key as a plain terminal sends it, then in the kitty protocol, where Caps Lock and Num Lock add to the
/// modifiers, then with xterm's `modifyOtherKeys`. An agent can switch on either of the last two.
static REVIEW_KEY_CODES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\x1D|\x1B\[93(:[0-9]*)*;(5|69|133|197)(:1)?u|\x1B\[27;5;93~)").expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Character(char),
    Enter,
    Backspace,
    /// Escape or Ctrl-C.
    Cancel,
}

pub fn is_review_key(input: &[u8]) -> bool {
    REVIEW_KEY_CODES.is_match(input)
}

#[derive(Default)]
pub struct KeyReader(Parser);

impl KeyReader {
    /// The keys in `input`, which is what one read of the terminal gave.
    pub fn read(&mut self, input: &[u8]) -> Vec<Key> {
        // The start of a sequence never comes alone.
        if input == [ESCAPE] {
            return vec![Key::Cancel];
        }
        let mut keys = Keys(Vec::new());
        input.iter().for_each(|&byte| self.0.advance(&mut keys, byte));
        keys.0
    }
}

struct Keys(Vec<Key>);

impl Perform for Keys {
    fn print(&mut self, character: char) {
        self.0.push(if character == '\x7F' { Key::Backspace } else { Key::Character(character) });
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' | b'\n' => self.0.push(Key::Enter),
            0x08 | 0x7F => self.0.push(Key::Backspace),
            0x03 => self.0.push(Key::Cancel),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminals_replies_are_not_typing() {
        let replies = b"\x1b]lo\r\x1b\\\x1bP1$ra\r\x1b\\\x1b[<35;10;4M\x1b[?1;2c\x1b_Ga\r\x1b\\";
        for size in 2..replies.len() {
            let mut reader = KeyReader::default();
            let keys: Vec<_> = replies.chunks(size).flat_map(|chunk| reader.read(chunk)).collect();
            assert_eq!(keys, [], "in reads of {size}");
        }
        assert_eq!(KeyReader::default().read(b"o\x7f\r"), [Key::Character('o'), Key::Backspace, Key::Enter]);
    }

    #[test]
    fn the_review_key_is_known_in_each_encoding() {
        for code in ["\x1d", "\x1b[93;5u", "\x1b[93:125;133:1u", "\x1b[27;5;93~"] {
            assert!(is_review_key(code.as_bytes()), "{code:?}");
        }
        for other in ["]", "\x1b[93u", "\x1b[93;5:3u", "\x1b[200~\x1d"] {
            assert!(!is_review_key(other.as_bytes()), "{other:?}");
        }
    }
}

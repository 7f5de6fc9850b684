//! Borrowing the screen from the agent, and giving it back as it was.
//!
//! An agent on the main screen keeps its text there while we use the alternate one. An agent that is itself on the
//! alternate screen is painted over, and has to paint again.

use anstyle_parse::{Params, Parser, Perform};

/// Follows the agent's output, for the few modes that borrowing the screen disturbs.
#[derive(Default)]
pub struct Screen {
    parser: Parser,
    modes: Modes,
}

#[derive(Default)]
struct Modes {
    is_alternate: bool,
    is_cursor_hidden: bool,
    /// Whether the output so far ends inside an escape sequence or a character.
    is_unfinished: bool,
}

impl Screen {
    pub fn follow(&mut self, output: &[u8]) {
        for &byte in output {
            self.modes.is_unfinished |= !byte.is_ascii();
            self.parser.advance(&mut self.modes, byte);
            self.modes.is_unfinished |= byte == 0x1B;
        }
    }

    pub fn is_alternate(&self) -> bool {
        self.modes.is_alternate
    }

    /// Whether something of ours would land in the middle of something of the agent's.
    pub fn is_unfinished(&self) -> bool {
        self.modes.is_unfinished
    }

    /// Cancels any unfinished sequence or held frame, saves the cursor, and asks for plain text and plain keys.
    pub fn borrow(&self) -> String {
        let save = if self.modes.is_alternate { "\x1b7" } else { "\x1b[?1049h" };
        let cancel = if self.modes.is_unfinished { "\x18" } else { "" };
        format!("{cancel}\x1b[?2026l{save}\x1b[m\x1b(B\x1b[?25h\x1b[>0u")
    }

    /// Undoes [`borrow`](Self::borrow).
    pub fn give_back(&self) -> String {
        let restore = if self.modes.is_alternate { "\x1b[H\x1b[J\x1b8" } else { "\x1b[?1049l" };
        format!("\x1b[<u{restore}{}", if self.modes.is_cursor_hidden { "\x1b[?25l" } else { "" })
    }
}

impl Perform for Modes {
    fn print(&mut self, _: char) {
        self.is_unfinished = false;
    }

    fn osc_dispatch(&mut self, _: &[&[u8]], _: bool) {
        self.is_unfinished = false;
    }

    fn esc_dispatch(&mut self, _: &[u8], _: bool, _: u8) {
        self.is_unfinished = false;
    }

    fn csi_dispatch(&mut self, parameters: &Params, intermediates: &[u8], _: bool, action: u8) {
        self.is_unfinished = false;
        if intermediates != b"?" || !matches!(action, b'h' | b'l') {
            return;
        }
        for mode in parameters.iter() {
            match mode {
                [47 | 1047 | 1049] => self.is_alternate = action == b'h',
                [25] => self.is_cursor_hidden = action == b'l',
                _ => {}
            }
        }
    }
}

//! Cuts a PowerShell script into words, the marks between them, and nested brackets.

use super::tokens::{BLOCK_KEYWORDS, Brackets, Group, Piece, Token};
use crate::shell::syntax::{MAX_NESTING, spelling};

/// A script's tokens, and how well it could be read.
pub struct Script {
    pub tokens: Vec<Token>,
    /// Whether all its brackets and quotes were closed.
    pub is_complete: bool,
    /// Whether its brackets nest too deeply. What follows that place is not read.
    pub is_too_deep: bool,
}

pub fn read(source: &str) -> Script {
    // PowerShell takes typographic quotes and dashes for plain ones.
    let source = source.replace(['‘', '’', '‚', '‛'], "'").replace(['“', '”', '„'], "\"").replace(['–', '—', '―'], "-");
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let mut reader =
        Reader { rest: source.trim_start_matches('\u{feff}'), depth: 0, is_complete: true, is_too_deep: false };
    let tokens = reader.tokens(None);
    Script { tokens, is_complete: reader.is_complete, is_too_deep: reader.is_too_deep }
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
    is_complete: bool,
    is_too_deep: bool,
}

impl Reader<'_> {
    fn take(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take_character(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    /// Takes all up to `end`, and `end` itself, and returns the former.
    fn take_until(&mut self, end: &str) -> &str {
        self.is_complete &= self.rest.contains(end);
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn skip_spaces_and_comments(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches(|character: char| character.is_whitespace() && character != '\n');
            if self.take("<#") {
                self.take_until("#>");
            } else if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            } else if !self.take("`\n") {
                return;
            }
        }
    }

    /// The tokens up to the end of the `enclosing` brackets, or of the script.
    fn tokens(&mut self, enclosing: Option<Brackets>) -> Vec<Token> {
        let mut tokens = Vec::new();
        // Where the latest statement, assigned value or stage of a pipeline starts.
        let mut start = 0;
        loop {
            self.skip_spaces_and_comments();
            if self.takes_end_of(enclosing) {
                return tokens;
            }
            let (earlier, stage) = tokens.split_at(start);
            let is_key = enclosing == Some(Brackets::Table) && matches!(earlier.last(), None | Some(Token::End));
            let is_value = is_key || !stage.first().is_some_and(Token::starts_command);
            // After a pipe, `foreach` is a cmdlet.
            let may_have_keyword = !is_key && !matches!(earlier.last(), Some(Token::Pipe));
            let has_keyword = may_have_keyword && stage.first().is_some_and(|first| first.is_one_of(BLOCK_KEYWORDS));
            let token = if self.take("\n") {
                self.rest = self.rest.trim_start();
                let awaits_block = has_keyword && self.rest.starts_with('{');
                if awaits_block || awaits_operand(stage, is_value) || self.rest.starts_with('|') {
                    continue;
                }
                Token::End
            } else if let Some(mark) = self.mark(stage.is_empty(), is_value && !stage.is_empty()) {
                mark
            } else {
                Token::Word(self.word(is_value && !stage.is_empty(), is_key, enclosing))
            };
            let ends_with_block =
                matches!(token.pieces().last(), Some(Piece::Group(group)) if group.brackets == Brackets::Block);
            tokens.push(token);
            if has_keyword && ends_with_block && !self.finds_next_branch() {
                tokens.push(Token::End);
            }
            if matches!(tokens.last(), Some(Token::End | Token::Pipe | Token::Assign { .. })) {
                start = tokens.len();
            }
        }
    }

    /// Moves on to the next branch of a statement, such as its `else`, if it has one.
    fn finds_next_branch(&mut self) -> bool {
        let next = self.rest.trim_start();
        let word = next
            .split(|character: char| character.is_whitespace() || "{(;".contains(character))
            .next()
            .unwrap_or_default();
        let is_branch = ["else", "elseif", "catch", "finally"].iter().any(|keyword| keyword.eq_ignore_ascii_case(word));
        if is_branch {
            self.rest = next;
        }
        is_branch
    }

    fn takes_end_of(&mut self, enclosing: Option<Brackets>) -> bool {
        if self.rest.is_empty() {
            self.is_complete &= enclosing.is_none();
            return true;
        }
        match enclosing {
            Some(Brackets::Round | Brackets::Array) => self.take(")"),
            Some(Brackets::Block | Brackets::Table) => self.take("}"),
            // In an argument this bracket is plain text, so it must not swallow the statements that follow.
            Some(Brackets::Square) => self.take("]") || self.rest.starts_with(['\n', ';', '|', '&', ')', '}']),
            None => false,
        }
    }

    /// Takes a token that is no word. An equals sign is a mark only where it `follows_value`, and not in an argument.
    fn mark(&mut self, starts_stage: bool, follows_value: bool) -> Option<Token> {
        if self.take(";") || self.take("&&") || self.take("||") {
            return Some(Token::End);
        }
        if self.take(")") || self.take("}") {
            self.is_complete = false;
            return Some(Token::End);
        }
        if self.take("&") {
            return Some(if starts_stage { Token::Call } else { Token::End });
        }
        if starts_stage && self.take(". ") {
            return Some(Token::Call);
        }
        if follows_value && (self.rest.starts_with('=') || self.rest.starts_with("+=")) {
            let appends = self.take("+");
            self.take("=");
            return Some(Token::Assign { appends });
        }
        if self.take("|") {
            return Some(Token::Pipe);
        }
        if self.take(",") {
            return Some(Token::Comma);
        }
        let after_stream = self.rest.strip_prefix(['1', '2', '3', '4', '5', '6', '*']).unwrap_or(self.rest);
        let is_stdout = self.rest.starts_with(['>', '1', '*']);
        self.rest = after_stream.strip_prefix('>')?;
        // One stream that joins another changes no file.
        if self.take("&1") || self.take("&2") {
            return Some(Token::Word(Vec::new()));
        }
        Some(Token::Redirect { append: self.take(">"), is_stdout })
    }

    /// Takes one word, which may be a later one `in_value`, or the key of a table's entry.
    fn word(&mut self, in_value: bool, is_key: bool, enclosing: Option<Brackets>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        while let Some(next) = self.rest.chars().next() {
            let starts_as_text = matches!(pieces.first(), Some(Piece::Bare(_)));
            let ends_as_text = matches!(pieces.last(), Some(Piece::Bare(_)));
            let is_assignment = (next == '=' || self.rest.starts_with("+=")) && (is_key || in_value || !starts_as_text);
            let is_end = next.is_whitespace()
                || ";|&,)}".contains(next)
                || self.rest.starts_with("`\n")
                || is_assignment
                || (next == ']' && enclosing == Some(Brackets::Square))
                || (next == '>' && !ends_as_text)
                || (starts_as_text && "({".contains(next))
                || matches!(&pieces[..], [Piece::Bare(text)] if is_parameter_with_colon(text));
            if is_end && !pieces.is_empty() {
                break;
            }
            self.piece(&mut pieces, starts_as_text);
        }
        pieces
    }

    /// Takes at least one character, and adds what it starts to the `pieces` of a word.
    fn piece(&mut self, pieces: &mut Vec<Piece>, starts_as_text: bool) {
        if self.takes_here_string_start("@'") {
            let text = self.take_until("\n'@");
            return pieces.push(Piece::HereString(text.trim_start_matches('\n').to_owned()));
        }
        if self.takes_here_string_start("@\"") {
            return self.interpolated("\n\"@", Piece::HereString, pieces);
        }
        if self.take("\"") {
            return self.interpolated("\"", Piece::Quoted, pieces);
        }
        if self.take("'") {
            let mut text = self.take_until("'").to_owned();
            while self.take("'") {
                text.push('\'');
                text.push_str(self.take_until("'"));
            }
            return pieces.push(Piece::Quoted(text));
        }
        let openings = [
            ("(", Brackets::Round),
            ("@(", Brackets::Array),
            ("{", Brackets::Block),
            ("@{", Brackets::Table),
            ("[", Brackets::Square),
        ];
        for (opening, brackets) in openings {
            if !starts_as_text && self.take(opening) {
                return pieces.push(self.group(brackets));
            }
        }
        if let Some(piece) = self.expansion().or_else(|| self.splat(pieces.is_empty())) {
            return pieces.push(piece);
        }
        let character = if self.take("`") { self.escaped() } else { self.take_character() };
        match pieces.last_mut() {
            Some(Piece::Bare(text)) => text.extend(character),
            _ => pieces.push(Piece::Bare(String::from_iter(character))),
        }
    }

    /// Takes the `opening` of a here-string, which must end its line.
    fn takes_here_string_start(&mut self, opening: &str) -> bool {
        let rest = self.rest.strip_prefix(opening).map(|rest| rest.trim_start_matches([' ', '\t']));
        rest.filter(|rest| rest.starts_with('\n')).map(|rest| self.rest = rest).is_some()
    }

    /// Takes a string in double quotes up to its `end`, and adds it to `pieces`, with `text_piece` for its plain parts.
    fn interpolated(&mut self, end: &str, text_piece: fn(String) -> Piece, pieces: &mut Vec<Piece>) {
        let mut text = String::new();
        loop {
            if end == "\"" && self.take("\"\"") {
                text.push('"');
            } else if self.take(end) {
                break;
            } else if let Some(piece) = self.expansion() {
                pieces.extend([text_piece(std::mem::take(&mut text)), piece]);
            } else if let Some(character) = if self.take("`") { self.escaped() } else { self.take_character() } {
                text.push(character);
            } else {
                self.is_complete = false;
                break;
            }
        }
        pieces.push(text_piece(text));
    }

    /// Takes the character after a backquote.
    fn escaped(&mut self) -> Option<char> {
        Some(match self.take_character()? {
            'n' | 'r' => '\n',
            't' => '\t',
            other => other,
        })
    }

    /// Takes `$name`, `${name}` or `$( )`.
    fn expansion(&mut self) -> Option<Piece> {
        if self.take("$(") {
            return Some(self.group(Brackets::Round));
        }
        if self.take("${") {
            return Some(Piece::Variable(self.take_until("}").to_lowercase()));
        }
        let spelled = self.rest.strip_prefix('$')?;
        let mut length = name_length(spelled);
        if let Some(after_drive) = spelled[length..].strip_prefix(':').filter(|rest| name_length(rest) > 0) {
            length += 1 + name_length(after_drive);
        }
        if length == 0 {
            return None;
        }
        self.rest = &spelled[length..];
        Some(Piece::Variable(spelled[..length].to_lowercase()))
    }

    /// Takes `@name`, if that is all of a word. `@scope/name` is plain text.
    fn splat(&mut self, starts_word: bool) -> Option<Piece> {
        let spelled = self.rest.strip_prefix('@').filter(|_| starts_word)?;
        let (name, rest) = spelled.split_at(name_length(spelled));
        if name.is_empty() || rest.starts_with(['/', '.', '-', '\\']) {
            return None;
        }
        self.rest = rest;
        Some(Piece::Splat(name.to_lowercase()))
    }

    /// Takes the rest of a group whose opening bracket has been taken.
    fn group(&mut self, brackets: Brackets) -> Piece {
        if self.depth == MAX_NESTING {
            self.is_too_deep = true;
            self.rest = "";
        }
        let start = self.rest;
        self.depth += 1;
        let tokens = self.tokens(Some(brackets));
        self.depth -= 1;
        let taken = &start[..start.len() - self.rest.len()];
        let spelled = spelling(taken.strip_suffix([')', '}', ']']).unwrap_or(taken));
        Piece::Group(Group { brackets, tokens, spelled })
    }
}

fn name_length(text: &str) -> usize {
    text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len())
}

/// Whether `text` is the first half of `-Method:Post`.
fn is_parameter_with_colon(text: &str) -> bool {
    let name = text.strip_suffix(':').and_then(|text| text.strip_prefix('-')).filter(|name| name.len() < 40);
    name.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// Whether a `stage` goes on after a line break, as it does after a pipe, a comma or the operator of a value.
fn awaits_operand(stage: &[Token], is_value: bool) -> bool {
    let is_operator = |text: &str| text == "+" || (text.starts_with('-') && text != "--");
    match stage.last() {
        None | Some(Token::Comma) => true,
        Some(last) => is_value && last.bare().is_some_and(is_operator),
    }
}

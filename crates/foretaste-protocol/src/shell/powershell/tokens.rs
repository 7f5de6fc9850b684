//! The tokens of a PowerShell script, and the plain ways of looking at a run of them.

/// The words that start a statement which ends with its block.
pub const BLOCK_KEYWORDS: &[&str] = &[
    "if", "elseif", "else", "try", "catch", "finally", "while", "do", "until", "for", "foreach", "switch", "function",
    "filter", "trap", "default", "begin", "process", "end",
];

pub enum Token {
    /// Pieces with no space between them.
    Word(Vec<Piece>),
    Comma,
    Pipe,
    /// The end of a statement.
    End,
    Assign {
        appends: bool,
    },
    Redirect {
        append: bool,
        is_stdout: bool,
    },
    /// The `&` or `.` before a program's name.
    Call,
}

pub enum Piece {
    Bare(String),
    /// Text that was quoted or escaped.
    Quoted(String),
    HereString(String),
    /// A variable's name, in lower case and with its drive, as in `env:path`.
    Variable(String),
    /// `@name`, which stands for the arguments that a variable holds.
    Splat(String),
    Group(Group),
}

pub struct Group {
    pub brackets: Brackets,
    pub tokens: Vec<Token>,
    /// What stands between the brackets.
    pub spelled: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Brackets {
    /// `( )` or `$( )`.
    Round,
    /// `@( )`.
    Array,
    /// `{ }`.
    Block,
    /// `@{ }`.
    Table,
    /// `[ ]`, around a type or an index.
    Square,
}

impl Token {
    /// The text of a word that has no quotes, variables or brackets.
    pub fn bare(&self) -> Option<&str> {
        match self.pieces() {
            [Piece::Bare(text)] => Some(text),
            _ => None,
        }
    }

    /// The pieces of a word. Other tokens have none.
    pub fn pieces(&self) -> &[Piece] {
        match self {
            Self::Word(pieces) => pieces,
            _ => &[],
        }
    }

    pub fn is_one_of(&self, words: &[&str]) -> bool {
        self.bare().is_some_and(|text| words.iter().any(|word| word.eq_ignore_ascii_case(text)))
    }

    /// Whether a statement that starts with this token runs a command. Any other computes a value.
    pub fn starts_command(&self) -> bool {
        match self.pieces().first() {
            Some(Piece::Bare(text)) => {
                let is_number = text.len() < 20 && text.parse::<f64>().is_ok();
                !is_number && !text.starts_with(['-', '+', '!'])
            }
            _ => matches!(self, Self::Call),
        }
    }
}

/// The operators that search a text, and leave the lines that fit.
pub const SEARCH_OPERATORS: &[&str] = &["-match", "-imatch", "-cmatch", "-like"];

/// The statements among `tokens`.
pub fn split_statements(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| matches!(token, Token::End)).filter(|statement| !statement.is_empty())
}

/// The two sides of an assignment, and whether it appends.
pub fn split_assignment(tokens: &[Token]) -> Option<(&[Token], &[Token], bool)> {
    let at = tokens.iter().position(|token| matches!(token, Token::Assign { .. }))?;
    Some((&tokens[..at], &tokens[at + 1..], matches!(tokens[at], Token::Assign { appends: true })))
}

/// The bracketed groups that stand directly in `tokens`.
pub fn groups_in(tokens: &[Token]) -> impl DoubleEndedIterator<Item = &Group> {
    tokens.iter().flat_map(Token::pieces).filter_map(|piece| match piece {
        Piece::Group(group) => Some(group),
        _ => None,
    })
}

/// The key that `accessor` spells out, as `.key` and `['key']` do.
pub fn key_in(accessor: &Piece) -> Option<String> {
    match accessor {
        Piece::Bare(text) => Some(text.strip_prefix('.')?.split(['.', '+']).next()?.to_owned()),
        Piece::Group(Group { brackets: Brackets::Square, tokens, .. }) => match tokens.first()?.pieces() {
            [Piece::Quoted(key)] if tokens.len() == 1 => Some(key.clone()),
            _ => None,
        },
        _ => None,
    }
}

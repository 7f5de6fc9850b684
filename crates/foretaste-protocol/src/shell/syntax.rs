//! The small tree that a script in any dialect is parsed into, and that the analysis follows.

use std::rc::Rc;

use crate::script::unescape;

/// How deeply statements and words may nest. Real scripts stay under 20, and the analysis recurses this deep.
pub const MAX_NESTING: usize = 48;

/// Stands between the members of an array in the text of a value. No argument can hold it.
pub const ARRAY_SEPARATOR: &str = "\0";

/// Something that the shell runs.
pub enum Statement {
    /// A simple command. With no words, the assignments set variables of the shell itself.
    Command {
        assignments: Vec<(String, Word)>,
        words: Vec<Word>,
    },
    /// Statements joined by `&&` or `||`.
    List(Vec<Statement>),
    /// Statements that run in order in this shell: a script, a block, or all the branches of an `if`.
    Group(Vec<Statement>),
    /// A statement whose variables and directory do not outlive it.
    Subshell(Box<Statement>),
    Pipeline(Vec<Statement>),
    For {
        variable: String,
        values: Vec<Word>,
        body: Box<Statement>,
    },
    Function {
        name: String,
        body: Rc<Statement>,
    },
    Redirected {
        body: Box<Statement>,
        redirects: Vec<Redirect>,
    },
    /// A word that is expanded but not run, as in a test. Its substitutions do run.
    Expand(Word),
}

pub enum Redirect {
    /// `> file` or `>> file`. `is_stdout` is false for `2> file`.
    Output { file: Word, append: bool, is_stdout: bool },
    /// `< file`.
    Input(Word),
    /// A here-document or here-string.
    Text(Word),
}

pub type Word = Vec<Part>;

/// A piece of a word. A `spelling` is the piece as written, which stands in for a value that is not known.
pub enum Part {
    /// Text that was quoted or escaped.
    Quoted(String),
    /// Text in which `~`, `*`, `?` and braces are special.
    Bare(String),
    /// `$name`, or `${name:-default}`.
    Variable { name: String, default: Option<Word>, quoted: bool, spelling: String },
    /// `$(body)`, or with `is_file`, `<(body)`.
    Substitution { body: Statement, is_file: bool, spelling: String },
    /// An expansion whose value is not worked out, and the statements inside it.
    Computed { inner: Statement, spelling: String },
    /// A value of PowerShell's that may be an array. As a whole word, it is an argument for each member.
    Array(Word),
}

pub struct Parsed {
    pub script: Statement,
    /// Whether the script had no errors and was within the limits. If not, `script` is what was recovered.
    pub is_complete: bool,
    /// Whether it was too deep, or took too long.
    pub exceeds_limits: bool,
}

/// An expansion as written. Nested ones would each copy all that they hold, so a long one is cut.
pub fn spelling(text: &str) -> String {
    let text = text.trim_start();
    text[..text.floor_char_boundary(200)].to_owned()
}

/// Decodes the escapes of `$'…'`, which are also those of `printf`.
pub fn ansi_c(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find('\\') {
        let (character, length) = unescape(&rest[start..]);
        plain.push_str(&rest[..start]);
        plain.push(character);
        rest = &rest[start + length..];
    }
    plain + rest
}

//! Short ways to build the statements and words that PowerShell is translated into.

use crate::shell::syntax::{Part, Statement, Word, spelling};

pub fn text(text: &str) -> Word {
    vec![Part::Quoted(text.to_owned())]
}

/// The variable called `name`. Those of the environment are in upper case, and the script's own in lower case.
pub fn variable(name: &str) -> Word {
    vec![Part::Variable { name: name.to_owned(), default: None, quoted: true, spelling: format!("${name}") }]
}

/// The `path` under the user's home, which starts with a slash.
pub fn in_home(path: &str) -> Word {
    joined([variable("HOME"), text(path)], "")
}

pub fn joined(words: impl IntoIterator<Item = Word>, separator: &str) -> Word {
    let mut whole = Word::new();
    for (index, word) in words.into_iter().enumerate() {
        if index > 0 && !separator.is_empty() {
            whole.extend(text(separator));
        }
        whole.extend(word);
    }
    whole
}

/// `word`, as one argument for each member if its value is an array.
pub fn members(word: Word) -> Word {
    vec![Part::Array(word)]
}

/// A value with no text, that has the sources of `word`.
pub fn sources_of(word: Word) -> Word {
    vec![Part::Computed { inner: print(word), spelling: String::new() }]
}

/// What `body` prints. `spelled` is how the script wrote it.
pub fn output_of(body: Statement, spelled: &str) -> Word {
    vec![Part::Substitution { body, is_file: false, spelling: format!("$({})", spelling(spelled)) }]
}

/// The command that starts with the words of `start`, and goes on with these `arguments`.
pub fn command(start: &str, arguments: impl IntoIterator<Item = Word>) -> Statement {
    Statement::Command { assignments: Vec::new(), words: start.split_whitespace().map(text).chain(arguments).collect() }
}

pub fn print(word: Word) -> Statement {
    command("echo", [word])
}

/// `reader`, with `word` as its input.
pub fn given(word: Word, reader: Statement) -> Statement {
    Statement::Pipeline(vec![print(word), reader])
}

pub fn assign(name: &str, value: Word) -> Statement {
    Statement::Command { assignments: vec![(name.to_owned(), value)], words: Vec::new() }
}

/// The text of `word`, if all of it is spelled out.
pub fn spelled_text(word: &Word) -> Option<String> {
    let mut whole = String::new();
    for part in word {
        let (Part::Quoted(text) | Part::Bare(text)) = part else { return None };
        whole.push_str(text);
    }
    Some(whole)
}

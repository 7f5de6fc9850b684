//! What PowerShell's words and expressions stand for: text, with the sources that went into it.

use super::{
    Translator, methods,
    tokens::{Brackets, Group, Piece, SEARCH_OPERATORS, Token, groups_in, key_in, split_assignment, split_statements},
    tree::{command, given, joined, output_of, sources_of, text, variable},
    variables::{variable_name, variable_value},
};
use crate::{
    environment::portable_path,
    shell::syntax::{ARRAY_SEPARATOR, Part, Word},
};

/// The properties that give all of a file, a response or a variable, or its name.
const WHOLE_PROPERTIES: &[&str] =
    &["content", "fullname", "path", "value", "source", "result", "line", "pspath", "name", "key"];

/// The operators that leave one part of a text.
const CUTTING_OPERATORS: &[&str] = &["-split", "-replace"];

/// The type that a word starts with, as `[IO.File]::Delete` does, in lower case.
fn class_in(pieces: &[Piece]) -> String {
    match pieces.first() {
        Some(Piece::Group(class)) => class.spelled.to_lowercase(),
        _ => String::new(),
    }
}

impl Translator {
    /// The value of the statements in `tokens`.
    pub(super) fn value(&mut self, tokens: &[Token]) -> Word {
        let is_plain =
            |token: &Token| matches!(token, Token::Word(_) | Token::Comma) && !token.is_one_of(SEARCH_OPERATORS);
        let Some(first) = tokens.first() else { return Word::new() };
        if !first.starts_command() && tokens.iter().all(is_plain) {
            return self.expression(tokens);
        }
        let spelled: Vec<_> = tokens.iter().map_while(Token::bare).take(8).collect();
        output_of(self.statements(tokens), &spelled.join(" "))
    }

    /// The value of `tokens`, none of which is taken for a command's name.
    pub(super) fn expression(&mut self, tokens: &[Token]) -> Word {
        self.operands(&tokens.iter().collect::<Vec<_>>())
    }

    /// The operands among `tokens`, one after another, whatever the operators between them make of them.
    pub(super) fn operands(&mut self, tokens: &[&Token]) -> Word {
        let mut whole = Word::new();
        // What follows an operator such as `-replace` or `-eq` is no part of the result's text.
        let mut is_text = true;
        for token in tokens {
            match token.bare() {
                Some("+" | "!") => is_text = true,
                Some(operator) if operator.starts_with('-') => {
                    is_text = whole.is_empty() || operator.eq_ignore_ascii_case("-f");
                }
                _ if matches!(token, Token::Comma) && is_text => whole.extend(text(ARRAY_SEPARATOR)),
                _ if is_text => whole.extend(self.word(token.pieces())),
                _ if matches!(token.pieces(), [] | [Piece::Quoted(_) | Piece::Bare(_)]) => {}
                _ => whole.extend(sources_of(self.word(token.pieces()))),
            }
        }
        if tokens.iter().any(|token| token.is_one_of(CUTTING_OPERATORS)) {
            return output_of(given(whole, command("cut", [])), "cut");
        }
        whole
    }

    /// The value of one word.
    pub(super) fn word(&mut self, pieces: &[Piece]) -> Word {
        // In a word that starts as plain text, such as an address, a dot after a variable is plain text too.
        let has_accessors = !matches!(pieces.first(), Some(Piece::Bare(_)));
        let (mut word, mut rest) = self.first_value(pieces);
        while let Some((piece, after)) = rest.split_first() {
            rest = after;
            match piece {
                Piece::Bare(accessor) if has_accessors && accessor.starts_with(['.', ':', '+']) => {
                    if let Some((Piece::Group(list), after)) = rest.split_first()
                        && !accessor.ends_with('+')
                    {
                        rest = after;
                        let method = accessor.rsplit(['.', ':']).next().unwrap_or_default().to_lowercase();
                        let arguments = list.tokens.split(|token| matches!(token, Token::Comma));
                        let arguments = arguments.map(|argument| self.value(argument)).collect();
                        let class = word.is_empty().then(|| class_in(pieces));
                        word.extend(methods::result(class.as_deref(), &method, arguments));
                    }
                }
                Piece::Bare(bare) => word.push(Part::Bare(portable_path(bare))),
                Piece::Quoted(quoted) => word.extend(text(&portable_path(quoted))),
                Piece::HereString(quoted) => word.extend(text(quoted)),
                Piece::Variable(name) | Piece::Splat(name) => word.extend(variable_value(name)),
                Piece::Group(group) => word.extend(self.group(group)),
            }
        }
        // PowerShell's commands find the home for a tilde, whether or not it is in quotes.
        if let Some(Part::Quoted(start)) = word.first_mut()
            && start.starts_with("~/")
        {
            word[0] = Part::Bare(std::mem::take(start));
        }
        word
    }

    /// The value at one key of a variable or a group, if `pieces` start with that, and the pieces that follow.
    fn first_value<'a>(&mut self, pieces: &'a [Piece]) -> (Word, &'a [Piece]) {
        let [object, accessor, rest @ ..] = pieces else { return (Word::new(), pieces) };
        let is_method = matches!(accessor, Piece::Bare(_)) && matches!(rest.first(), Some(Piece::Group(_)));
        let key = key_in(accessor).filter(|key| !is_method && !WHOLE_PROPERTIES.contains(&&*key.to_lowercase()));
        let Some(key) = key else { return (Word::new(), pieces) };
        let whole = match object {
            Piece::Variable(name) => {
                let (table, own_key) = (variable_name(name), key.to_lowercase());
                if self.tables.get(&table).is_some_and(|keys| keys.contains(&own_key)) {
                    return (variable(&format!("{table}.{own_key}")), rest);
                }
                variable_value(name)
            }
            Piece::Group(group) => self.group(group),
            _ => return (Word::new(), pieces),
        };
        (output_of(given(whole, command("jq", [text(&format!(".{key}"))])), &key), rest)
    }

    fn group(&mut self, group: &Group) -> Word {
        match group.brackets {
            Brackets::Round => self.value(&group.tokens),
            Brackets::Array => {
                let members: Vec<_> = split_statements(&group.tokens).map(|member| self.value(member)).collect();
                joined(members, ARRAY_SEPARATOR)
            }
            // A block that is stored may be run in ways that are not seen, so it is followed where it stands.
            Brackets::Block => output_of(self.statements(&group.tokens), &group.spelled),
            Brackets::Table => {
                let entries = self.entries(group).into_iter().map(|(key, value)| joined([text(&key), value], ": "));
                joined(entries, "\n")
            }
            // A type or an index adds nothing to the value, unless a command in it runs.
            Brackets::Square if groups_in(&group.tokens).next().is_none() => Word::new(),
            Brackets::Square => sources_of(self.expression(&group.tokens)),
        }
    }

    /// The keys and values of a `table`. A key that is computed is empty, and its sources go with its value.
    pub(super) fn entries(&mut self, table: &Group) -> Vec<(String, Word)> {
        let mut entries = Vec::new();
        for entry in split_statements(&table.tokens) {
            let (key, value, _) = split_assignment(entry).unwrap_or((&[], entry, false));
            entries.push(match key.first().map(Token::pieces) {
                Some([Piece::Bare(name) | Piece::Quoted(name)]) if key.len() == 1 => (name.clone(), self.value(value)),
                _ => (String::new(), joined([self.expression(key), self.value(value)], "")),
            });
        }
        entries
    }
}

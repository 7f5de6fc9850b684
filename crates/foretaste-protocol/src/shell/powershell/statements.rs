//! Finds the assignments, pipelines, loops and functions among PowerShell's tokens. Every branch is taken.

use std::{mem, rc::Rc};

use super::{
    Translator,
    cmdlets::Translated,
    tokens::{BLOCK_KEYWORDS, Brackets, Group, Piece, Token, groups_in, key_in, split_assignment, split_statements},
    tree::{assign, joined, members, output_of, text, variable},
    variables::{PIPED, variable_name},
};
use crate::shell::syntax::{Part, Statement, Word};

/// The words before a pipeline whose value ends a function or a script.
const ENDING_KEYWORDS: &[&str] = &["return", "throw", "exit", "break", "continue"];

impl Translator {
    pub(super) fn statements(&mut self, tokens: &[Token]) -> Statement {
        Statement::Group(split_statements(tokens).map(|statement| self.statement(statement)).collect())
    }

    fn statement(&mut self, tokens: &[Token]) -> Statement {
        // In `$a = $b = value`, both variables are among the targets.
        let last_assignment = tokens.iter().rposition(|token| matches!(token, Token::Assign { .. }));
        let Some(at) = last_assignment else { return self.pipeline(tokens) };
        self.assignment(&tokens[..at], &tokens[at + 1..], matches!(tokens[at], Token::Assign { appends: true }))
    }

    /// Gives every variable among `targets` the value of `source`.
    fn assignment(&mut self, targets: &[Token], source: &[Token], appends: bool) -> Statement {
        let mut statements = Vec::new();
        for group in groups_in(targets) {
            statements.push(Statement::Expand(self.expression(&group.tokens)));
        }
        let mut places = Vec::new();
        for pieces in targets.iter().map(Token::pieces) {
            // A type may stand before the variable, and a key after it.
            let Some(at) = pieces.iter().position(|piece| matches!(piece, Piece::Variable(_))) else { continue };
            let Piece::Variable(name) = &pieces[at] else { continue };
            places.push((variable_name(name), pieces.get(at + 1)));
        }
        let mut value = match (&places[..], table_in(source)) {
            ([(name, None)], Some(table)) if !appends => self.named_table(name, table, &mut statements),
            _ => self.value(source),
        };
        for (name, accessor) in places {
            let mut own_value = mem::replace(&mut value, variable(&name));
            if let Some(key) = accessor.and_then(key_in) {
                own_value = self.set_key(&name, &key, own_value, &mut statements);
            }
            if accessor.is_some() || appends {
                own_value = joined([variable(&name), own_value], "\n");
            }
            statements.push(assign(&name, own_value));
        }
        Statement::Group(statements)
    }

    /// Adds to `statements` an assignment for each key of `table`, and returns the value of the whole.
    fn named_table(&mut self, name: &str, table: &Group, statements: &mut Vec<Statement>) -> Word {
        let entries = self.entries(table);
        self.tables.remove(name);
        let lines: Vec<_> =
            entries.into_iter().map(|(key, value)| self.set_key(name, &key, value, statements)).collect();
        joined(lines, "\n")
    }

    /// Adds to `statements` an assignment to one `key` of the table called `name`, and returns that entry as a line.
    fn set_key(&mut self, name: &str, key: &str, mut value: Word, statements: &mut Vec<Statement>) -> Word {
        let key = key.to_lowercase();
        if self.may_copy(name.len()) {
            self.tables.entry(name.to_owned()).or_default().insert(key.clone());
            statements.push(assign(&format!("{name}.{key}"), value));
            value = variable(&format!("{name}.{key}"));
        }
        joined([text(&key), value], ": ")
    }

    pub(super) fn pipeline(&mut self, tokens: &[Token]) -> Statement {
        let tokens = &tokens[tokens.iter().take_while(|token| token.is_one_of(ENDING_KEYWORDS)).count()..];
        if tokens.first().is_some_and(|first| first.is_one_of(BLOCK_KEYWORDS) || first.is_one_of(&["param"])) {
            return self.keyword_statement(tokens);
        }
        let (mut statements, mut stages) = (Vec::new(), Vec::new());
        for stage in tokens.split(|token| matches!(token, Token::Pipe)) {
            let Translated { statement, uses_piped_value } = self.stage(stage, !stages.is_empty());
            // Such a stage runs in the script's own scope, and may well set its variables.
            if uses_piped_value {
                let spelled = tokens.first().and_then(Token::bare).unwrap_or_default();
                statements.push(assign(PIPED, output_of(piped(mem::take(&mut stages)), spelled)));
            }
            stages.push(statement);
        }
        statements.push(piped(stages));
        if statements.len() == 1 { statements.remove(0) } else { Statement::Group(statements) }
    }

    fn keyword_statement(&mut self, tokens: &[Token]) -> Statement {
        if tokens[0].is_one_of(&["function", "filter"]) {
            return self.function(tokens);
        }
        let mut groups = groups_in(tokens).peekable();
        let mut loop_over = None;
        if let Some(head) = groups.next_if(|_| tokens[0].is_one_of(&["foreach"])) {
            match &head.tokens[..] {
                [first, word, list @ ..] if word.is_one_of(&["in"]) => {
                    let name = if let [Piece::Variable(name)] = first.pieces() { name } else { "" };
                    loop_over = Some((name.to_owned(), members(self.value(list))));
                }
                other => loop_over = Some((String::new(), self.value(other))),
            }
        }
        let mut statements = Vec::new();
        for group in groups {
            if group.brackets == Brackets::Square {
                statements.push(Statement::Expand(self.expression(&group.tokens)));
            } else if tokens[0].is_one_of(&["param"]) {
                let parameters = group.tokens.split(|token| matches!(token, Token::Comma));
                statements.extend(parameters.map(|parameter| self.parameter(parameter)));
            } else {
                statements.push(self.statements(&group.tokens));
            }
        }
        let body = Statement::Group(statements);
        match loop_over {
            Some((variable, list)) => Statement::For { variable, values: vec![list], body: Box::new(body) },
            None => body,
        }
    }

    /// One declared parameter, which gets its default unless a call has given it a value.
    fn parameter(&mut self, tokens: &[Token]) -> Statement {
        let Some((target, default, _)) = split_assignment(tokens) else { return Statement::Group(Vec::new()) };
        let default = self.value(default);
        let Some(name) = declared_names(target).pop() else { return Statement::Expand(default) };
        let spelling = format!("${name}");
        assign(&name, vec![Part::Variable { name: name.clone(), default: Some(default), quoted: true, spelling }])
    }

    fn function(&mut self, tokens: &[Token]) -> Statement {
        let name = tokens.get(1).and_then(Token::bare).unwrap_or_default().to_lowercase();
        let mut parameters = Vec::new();
        let mut body = Vec::new();
        for group in groups_in(tokens) {
            if group.brackets == Brackets::Block {
                let declaration = group.tokens.iter().position(|token| token.is_one_of(&["param"]));
                let list = declaration.and_then(|at| groups_in(&group.tokens[at..]).next());
                parameters.extend(list.map(|list| declared_names(&list.tokens)).unwrap_or_default());
                body.push(self.statements(&group.tokens));
            } else {
                parameters.extend(declared_names(&group.tokens));
                body.extend(group.tokens.split(|token| matches!(token, Token::Comma)).map(|one| self.parameter(one)));
            }
        }
        self.functions.insert(name.clone(), parameters.join(" "));
        Statement::Function { name, body: Rc::new(Statement::Group(body)) }
    }
}

fn piped(mut stages: Vec<Statement>) -> Statement {
    if stages.len() == 1 { stages.remove(0) } else { Statement::Pipeline(stages) }
}

/// The table that `tokens` are, perhaps after a type such as `[ordered]`.
fn table_in(tokens: &[Token]) -> Option<&Group> {
    let [word] = tokens else { return None };
    let (Piece::Group(table), before) = word.pieces().split_last()? else { return None };
    let is_type = |piece: &Piece| matches!(piece, Piece::Group(Group { brackets: Brackets::Square, tokens, .. }) if groups_in(tokens).next().is_none());
    (table.brackets == Brackets::Table && before.iter().all(is_type)).then_some(table)
}

/// The first variable of each parameter in a list of them.
fn declared_names(tokens: &[Token]) -> Vec<String> {
    let mut names = Vec::new();
    for parameter in tokens.split(|token| matches!(token, Token::Comma)) {
        names.extend(parameter.iter().flat_map(Token::pieces).find_map(|piece| match piece {
            Piece::Variable(name) => Some(name.clone()),
            _ => None,
        }));
    }
    names
}

//! One stage of a PowerShell pipeline: a command, a call of a function, or a value that is printed.

use std::mem;

use super::{
    Translator,
    cmdlets::{self, Translated},
    tokens::{Brackets, Group, Piece, SEARCH_OPERATORS, Token, groups_in},
    tree::{assign, command, joined, output_of, print, variable},
    variables::{PIPED, variable_name},
};
use crate::shell::syntax::{ARRAY_SEPARATOR, Redirect, Statement};

/// How the methods start that put their arguments into their own object, as `.Add` and `.AppendLine` do.
const FILLING_METHODS: &[&str] = &[".add", ".append", ".insert", ".push", ".enqueue"];

impl Translator {
    /// One stage of a pipeline, with its redirects.
    pub(super) fn stage(&mut self, tokens: &[Token], has_input: bool) -> Translated {
        let mut redirects = Vec::new();
        let mut others = Vec::new();
        let mut remaining = tokens.iter();
        while let Some(token) = remaining.next() {
            if let Token::Redirect { append, is_stdout } = *token {
                let target = remaining.next().map_or(&[][..], Token::pieces);
                if !matches!(target, [Piece::Variable(name)] if name == "null") {
                    redirects.push(Redirect::Output { file: self.word(target), append, is_stdout });
                }
            } else {
                others.push(token);
            }
        }
        let mut translated = match others.split_first() {
            None => Statement::Group(Vec::new()).into(),
            Some((Token::Call, rest)) => self.invocation(rest, has_input),
            Some((first, _)) if first.starts_command() => self.invocation(&others, has_input),
            Some(_) => self.printed(&others).into(),
        };
        if !redirects.is_empty() {
            translated.statement = Statement::Redirected { body: Box::new(translated.statement), redirects };
        }
        translated
    }

    /// A stage that is a value, and so prints it, unless it only fills a list or a buffer.
    fn printed(&mut self, tokens: &[&Token]) -> Statement {
        if let [Piece::Variable(object), Piece::Bare(method), Piece::Group(_), ..] = tokens[0].pieces()
            && FILLING_METHODS.iter().any(|start| method.to_lowercase().starts_with(start))
        {
            return assign(&variable_name(object), self.operands(tokens));
        }
        match tokens.iter().position(|token| token.is_one_of(SEARCH_OPERATORS)) {
            Some(at) => {
                let searched = assign("matches", self.operands(&tokens[..at]));
                let search = command("grep", [self.operands(&tokens[at + 1..])]);
                Statement::Group(vec![searched, Statement::Pipeline(vec![print(variable("matches")), search])])
            }
            None => print(self.operands(tokens)),
        }
    }

    /// A command, whose name is the first of `tokens`.
    fn invocation(&mut self, tokens: &[&Token], has_input: bool) -> Translated {
        let Some((first, rest)) = tokens.split_first() else { return Statement::Group(Vec::new()).into() };
        let name = match first.pieces() {
            [Piece::Bare(name) | Piece::Quoted(name)] if !name.contains(['/', '\\']) => name.to_lowercase(),
            [Piece::Group(block)] if block.brackets == Brackets::Block => {
                let arguments = Statement::Expand(self.operands(rest));
                return Statement::Group(vec![arguments, self.statements(&block.tokens)]).into();
            }
            pieces => {
                let program = self.word(pieces);
                return command("", [program].into_iter().chain(self.arguments(rest).into_words())).into();
            }
        };
        if let Some(bytes) = self.functions.get(&name).map(String::len)
            && self.may_copy(bytes.saturating_mul(tokens.len()))
        {
            return self.function_call(&name, rest).into();
        }
        if cmdlets::runs_block_on_each(&name) && groups_in_any(rest).any(|group| group.brackets == Brackets::Block) {
            return self.block_on_each(&name, rest, has_input);
        }
        cmdlets::translate(&name, self.arguments(rest), has_input)
    }

    /// A call of the script's own function called `name`, whose parameters are set first.
    fn function_call(&mut self, name: &str, arguments: &[&Token]) -> Statement {
        let parameters = self.functions[name].clone();
        let mut bound = self.arguments(arguments).bind(&parameters);
        let mut statements = Vec::new();
        for parameter in parameters.split_whitespace() {
            let values = bound.take(parameter);
            if !values.is_empty() {
                statements.push(assign(parameter, joined(values, ARRAY_SEPARATOR)));
            }
        }
        statements.push(command(name, bound.into_rest()));
        Statement::Group(statements)
    }

    /// `ForEach-Object` or `Where-Object`, with the blocks among its `arguments`.
    fn block_on_each(&mut self, name: &str, arguments: &[&Token], has_input: bool) -> Translated {
        let mut statements: Vec<_> = groups_in_any(arguments).map(|block| self.statements(&block.tokens)).collect();
        // A test that is a search prints what it finds. After any other, all that came in may go on.
        let mut tests = groups_in_any(arguments).flat_map(|block| &block.tokens);
        if cmdlets::only_filters(name) && !tests.any(|token| token.is_one_of(SEARCH_OPERATORS)) {
            let test = Statement::Expand(output_of(Statement::Group(mem::take(&mut statements)), name));
            statements = vec![test, print(variable(PIPED))];
        }
        Translated { statement: Statement::Group(statements), uses_piped_value: has_input }
    }
}

fn groups_in_any<'a>(tokens: &'a [&'a Token]) -> impl Iterator<Item = &'a Group> {
    tokens.iter().flat_map(|token| groups_in(std::slice::from_ref(*token)))
}

//! Parses a bash script into the small tree that the analysis follows.
//!
//! The parser is tree-sitter's grammar for bash. It does not recurse, it can be stopped, and it recovers what it
//! can of a script with errors, all of which matter for hostile input. Its tree is made for editors, so this
//! module turns it into one that says only what runs, and mends the places where it differs from the shell's reading.

use std::{ops::ControlFlow, rc::Rc, time::Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::syntax::{MAX_NESTING, Parsed, Part, Redirect, Statement, Word, ansi_c, spelling};

pub fn parse(source: &str, deadline: Instant) -> Parsed {
    // The grammar's scanner passes characters to C's `isdigit`, which may crash on those above 255. No such
    // character is syntax, so the parser is shown a plain one in place of each byte, and offsets stay the same.
    let ascii: Vec<u8> = source.bytes().map(|byte| if byte.is_ascii() && byte != 0 { byte } else { b'%' }).collect();
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar suits this version of the parser");
    let mut stop_at_deadline =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = ParseOptions::new().progress_callback(&mut stop_at_deadline);
    let mut read = |offset: usize, _| ascii.get(offset..).unwrap_or_default();
    let Some(tree) = parser.parse_with_options(&mut read, None, Some(options)) else {
        return Parsed { script: Statement::Group(Vec::new()), is_complete: false, exceeds_limits: true };
    };
    let mut builder = Builder { source, depth: 0, is_complete: !tree.root_node().has_error(), is_too_deep: false };
    Parsed {
        script: builder.statement(tree.root_node()),
        is_complete: builder.is_complete && !builder.is_too_deep,
        exceeds_limits: builder.is_too_deep,
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn fields<'tree>(node: Node<'tree>, name: &str) -> Vec<Node<'tree>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

struct Builder<'a> {
    source: &'a str,
    depth: usize,
    is_complete: bool,
    is_too_deep: bool,
}

impl<'a> Builder<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        self.between(node.start_byte(), node.end_byte())
    }

    fn between(&self, start: usize, end: usize) -> &'a str {
        self.source.get(start..end).unwrap_or_default()
    }

    /// Runs `build` one level deeper, unless that is too deep.
    fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_NESTING {
            self.is_too_deep = true;
            return None;
        }
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        Some(built)
    }

    fn statement(&mut self, node: Node<'_>) -> Statement {
        self.nested(|builder| builder.statement_of_kind(node)).unwrap_or(Statement::Group(Vec::new()))
    }

    fn statements(&mut self, nodes: Vec<Node<'_>>) -> Vec<Statement> {
        nodes.into_iter().map(|node| self.statement(node)).collect()
    }

    fn group(&mut self, node: Node<'_>) -> Statement {
        Statement::Group(self.statements(children(node)))
    }

    fn statement_of_kind(&mut self, node: Node<'_>) -> Statement {
        match node.kind() {
            "command" => self.command(node),
            "variable_assignment" => Statement::Command { assignments: vec![self.assignment(node)], words: Vec::new() },
            // With no name to declare, `export -p` and its like print the environment.
            "declaration_command" if children(node).iter().all(|child| self.text(*child).starts_with('-')) => {
                Statement::Command {
                    assignments: Vec::new(),
                    words: self.text(node).split_whitespace().map(bare_parts).collect(),
                }
            }
            "list" | "pipeline" | "redirected_statement" if earlier_in_chain(node).is_some() => self.chain(node),
            "subshell" => Statement::Subshell(Box::new(self.group(node))),
            "redirected_statement" => {
                let body = node.child_by_field_name("body");
                let statement = body.map_or(Statement::Group(Vec::new()), |body| self.statement(body));
                self.redirected(statement, children(node).into_iter().filter(|child| Some(*child) != body).collect())
            }
            // As in `$(< file)`.
            "file_redirect" => self.redirected(Statement::Group(Vec::new()), vec![node]),
            "for_statement" => Statement::For {
                variable: node.child_by_field_name("variable").map_or("", |name| self.text(name)).to_owned(),
                values: fields(node, "value").into_iter().map(|value| self.word(value)).collect(),
                body: Box::new(Statement::Group(self.statements(fields(node, "body")))),
            },
            "function_definition" => {
                let name = node.child_by_field_name("name").map_or("", |name| self.text(name)).to_owned();
                let body = Statement::Group(self.statements(fields(node, "body")));
                Statement::Function { name, body: Rc::new(self.redirected(body, fields(node, "redirect"))) }
            }
            "command_substitution" | "process_substitution" => Statement::Expand(self.word(node)),
            _ => self.group(node),
        }
    }

    /// Commands joined by `&&`, `||` and `|`, with their redirects. The grammar nests them a level deeper for each, which
    /// a long chain must not cost, so the chain is walked to its first command and built up from there.
    fn chain(&mut self, node: Node<'_>) -> Statement {
        let mut links = Vec::new();
        let mut first = node;
        while let Some(earlier) = earlier_in_chain(first) {
            links.push(first);
            first = earlier;
        }
        let mut chain = self.statement(first);
        for link in links.into_iter().rev() {
            let rest = children(link).split_off(1);
            chain = match link.kind() {
                "list" => followed_by(chain, self.statements(rest)),
                "pipeline" => piped_to(chain, self.statements(rest.into_iter().flat_map(stages).collect())),
                _ => self.redirected(chain, rest),
            };
        }
        chain
    }

    fn command(&mut self, node: Node<'_>) -> Statement {
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word>::new(), Vec::new());
        let mut last_end = None;
        for child in children(node) {
            match child.kind() {
                "variable_assignment" => assignments.push(self.assignment(child)),
                "file_redirect" | "herestring_redirect" => redirects.push(child),
                _ => {
                    // The grammar ends a word at a line continuation, and the shell does not.
                    let gap = last_end.replace(child.end_byte()).map(|end| self.between(end, child.start_byte()));
                    let word = self.word(child);
                    match words.last_mut() {
                        Some(last) if matches!(gap, Some("" | "\\\n")) => last.extend(word),
                        _ => words.push(word),
                    }
                }
            }
        }
        self.redirected(Statement::Command { assignments, words }, redirects)
    }

    fn assignment(&mut self, node: Node<'_>) -> (String, Word) {
        let name = node.child_by_field_name("name").map_or("", |name| self.text(name)).to_owned();
        let mut value = Word::new();
        if self.text(node).get(name.len()..).is_some_and(|rest| rest.starts_with("+=")) {
            value.push(Part::Variable {
                name: name.clone(),
                default: None,
                quoted: true,
                spelling: format!("${name}"),
            });
        }
        if let Some(node) = node.child_by_field_name("value") {
            value.extend(self.word(node));
        }
        (name, value)
    }

    /// Applies redirects. The grammar hangs them on a whole list or pipeline, where the shell gives them to its last
    /// command. It also puts inside them the arguments that follow, and all that follows `<<EOF` on its line.
    fn redirected(&mut self, mut statement: Statement, nodes: Vec<Node<'_>>) -> Statement {
        let mut found = Redirects::default();
        for node in nodes {
            self.redirect(node, &mut found);
        }
        let last = last_command(&mut statement);
        if let Statement::Command { words, .. } = last {
            words.append(&mut found.arguments);
        }
        if !found.redirects.is_empty() {
            let body = Box::new(std::mem::replace(last, Statement::Group(Vec::new())));
            *last = Statement::Redirected { body, redirects: found.redirects };
        }
        if let Some(mut reader) = found.piped_to {
            // In `cat <<EOF | sh && ls`, only `sh` reads the pipe.
            let first = match &mut reader {
                Statement::List(statements) if !statements.is_empty() => &mut statements[0],
                other => other,
            };
            let stages = [&mut *last, &mut *first].map(|stage| std::mem::replace(stage, Statement::Group(Vec::new())));
            *first = Statement::Pipeline(stages.into());
            *last = reader;
        }
        match found.followed_by {
            Some(next) => followed_by(statement, vec![next]),
            None => statement,
        }
    }

    fn redirect(&mut self, node: Node<'_>, found: &mut Redirects) {
        match node.kind() {
            "file_redirect" => self.file_redirect(node, found),
            "herestring_redirect" => {
                let text = children(node).pop().map(|text| self.word(text));
                found.redirects.extend(text.map(Redirect::Text));
            }
            "heredoc_redirect" => self.here_document(node, found),
            _ => found.arguments.push(self.word(node)),
        }
    }

    fn file_redirect(&mut self, node: Node<'_>, found: &mut Redirects) {
        let descriptor = node.child_by_field_name("descriptor").map(|number| self.text(number));
        let operator = node.children(&mut node.walk()).find(|child| !child.is_named()).map_or("", |child| child.kind());
        let mut destinations = fields(node, "destination").into_iter();
        if !operator.ends_with('-')
            && let Some(destination) = destinations.next()
        {
            let names_descriptor = operator.ends_with('&') && destination.kind() == "number";
            let file = self.word(destination);
            if operator == "<" {
                found.redirects.push(Redirect::Input(file));
            } else if operator.contains('>') && !names_descriptor {
                let is_stdout = descriptor.is_none_or(|number| number == "1");
                found.redirects.push(Redirect::Output { file, append: operator.ends_with(">>"), is_stdout });
            }
        }
        for argument in destinations {
            found.arguments.push(self.word(argument));
        }
    }

    fn here_document(&mut self, node: Node<'_>, found: &mut Redirects) {
        let right = node.child_by_field_name("right");
        let mut is_literal = false;
        for child in children(node) {
            match child.kind() {
                _ if Some(child) == right => found.followed_by = Some(self.statement(child)),
                "heredoc_start" => is_literal = self.text(child).contains(['\'', '"', '\\']),
                "heredoc_body" if is_literal => {
                    found.redirects.push(Redirect::Text(vec![Part::Quoted(self.text(child).to_owned())]));
                }
                "heredoc_body" => {
                    // The grammar does not see backquotes here, and the shell runs what is between them.
                    self.is_complete &= !self.text(child).replace("\\`", "").contains('`');
                    found.redirects.push(Redirect::Text(self.interpolated(child, 0, "$`\\")));
                }
                "pipeline" => found.piped_to = self.statements(children(child)).pop(),
                "heredoc_end" | "file_descriptor" => {}
                _ => self.redirect(child, found),
            }
        }
    }

    fn word(&mut self, node: Node<'_>) -> Word {
        self.nested(|builder| builder.word_of_kind(node, false)).unwrap_or_default()
    }

    fn word_of_kind(&mut self, node: Node<'_>, quoted: bool) -> Word {
        let text = self.text(node);
        let part = match node.kind() {
            "word" | "number" | "variable_name" | "regex" | "extglob_pattern" => return bare_parts(text),
            "command_name" | "concatenation" | "translated_string" => {
                return children(node).into_iter().flat_map(|child| self.word(child)).collect();
            }
            "string" => return self.interpolated(node, 1, "$`\\\""),
            "raw_string" => Part::Quoted(text.trim_matches('\'').to_owned()),
            "ansi_c_string" => Part::Quoted(ansi_c(text.get(2..text.len().saturating_sub(1)).unwrap_or_default())),
            "simple_expansion" | "expansion" => self.variable(node, quoted),
            kind @ ("command_substitution" | "process_substitution") => Part::Substitution {
                body: self.group(node),
                is_file: kind == "process_substitution",
                spelling: spelling(text),
            },
            _ => Part::Computed { inner: self.statement(node), spelling: spelling(text) },
        };
        vec![part]
    }

    fn variable(&mut self, node: Node<'_>, quoted: bool) -> Part {
        let spelling = spelling(self.text(node));
        let operators: Vec<_> = fields(node, "operator").into_iter().map(|operator| self.text(operator)).collect();
        let (name, default) = match (&children(node)[..], &operators[..]) {
            ([name], [] | [":?" | "?" | ":-" | "-"]) => (*name, None),
            ([name, default], [":-" | "-" | ":=" | "="]) => (*name, Some(self.word(*default))),
            _ => return Part::Computed { inner: self.group(node), spelling },
        };
        if !name.kind().ends_with("variable_name") {
            return Part::Computed { inner: self.group(node), spelling };
        }
        Part::Variable { name: self.text(name).to_owned(), default, quoted, spelling }
    }

    /// A double-quoted string or a here-document, between quotes of `quote_length`, where a backslash `escapes` these.
    fn interpolated(&mut self, node: Node<'_>, quote_length: usize, escapes: &str) -> Word {
        let mut word = Word::new();
        let mut done = node.start_byte() + quote_length;
        for child in children(node).into_iter().filter(|child| !child.kind().ends_with("_content")) {
            // The grammar counts white space before an expansion as part of it.
            let start = child.end_byte() - self.text(child).trim_start().len();
            word.push(Part::Quoted(without_escapes(self.between(done, start), escapes)));
            word.extend(self.nested(|builder| builder.word_of_kind(child, true)).unwrap_or_default());
            done = child.end_byte();
        }
        let end = node.end_byte().saturating_sub(quote_length);
        word.push(Part::Quoted(without_escapes(self.between(done, end), escapes)));
        word
    }
}

/// What the grammar files under one statement's redirects.
#[derive(Default)]
struct Redirects {
    redirects: Vec<Redirect>,
    /// As `hello` in `echo > file hello`.
    arguments: Vec<Word>,
    /// As `sh` in `cat <<EOF | sh`.
    piped_to: Option<Statement>,
    /// As `ls` in `cat <<EOF && ls`.
    followed_by: Option<Statement>,
}

/// What comes before the last command or the redirects of `node`, if `node` is a link of a chain.
fn earlier_in_chain(node: Node<'_>) -> Option<Node<'_>> {
    match (node.kind(), &children(node)[..]) {
        ("list" | "pipeline", [earlier, _, ..]) => Some(*earlier),
        ("redirected_statement", [body, ..]) if matches!(body.kind(), "list" | "pipeline") => Some(*body),
        _ => None,
    }
}

/// `chain`, with its output piped through `readers`. After a redirect, as in `cd app && make 2>&1 | tail`, the grammar
/// pipes the whole list, where the shell pipes only its last command.
fn piped_to(mut chain: Statement, readers: Vec<Statement>) -> Statement {
    let last = match &mut chain {
        Statement::List(members) if !members.is_empty() => members.last_mut().expect("it has members"),
        other => other,
    };
    let mut stages = match std::mem::replace(last, Statement::Group(Vec::new())) {
        Statement::Pipeline(stages) => stages,
        other => vec![other],
    };
    stages.extend(readers);
    *last = Statement::Pipeline(stages);
    chain
}

/// One list of `first` and then `rest`.
fn followed_by(first: Statement, rest: Vec<Statement>) -> Statement {
    let mut members = match first {
        Statement::List(members) => members,
        other => vec![other],
    };
    members.extend(rest);
    Statement::List(members)
}

/// The stages of `node`, which may be a pipeline. The grammar nests them one level for each.
fn stages(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut members, mut pending) = (Vec::new(), vec![node]);
    while let Some(next) = pending.pop() {
        if next.kind() == "pipeline" {
            pending.extend(children(next).into_iter().rev());
        } else {
            members.push(next);
        }
    }
    members
}

fn last_command(statement: &mut Statement) -> &mut Statement {
    if !matches!(statement, Statement::List(members) | Statement::Pipeline(members) if !members.is_empty()) {
        return statement;
    }
    match statement {
        Statement::List(members) | Statement::Pipeline(members) => {
            last_command(members.last_mut().expect("it has members"))
        }
        other => other,
    }
}

fn bare_parts(text: &str) -> Word {
    let (mut word, mut rest) = (Word::new(), text);
    while let Some((bare, after)) = rest.split_once('\\') {
        let (escaped, after) = after.split_at(after.ceil_char_boundary(1));
        word.push(Part::Bare(bare.to_owned()));
        word.push(Part::Quoted(escaped.replace('\n', "")));
        rest = after;
    }
    word.push(Part::Bare(rest.to_owned()));
    word
}

fn without_escapes(text: &str, escapes: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.next_if(|next| character == '\\' && (*next == '\n' || escapes.contains(*next))) {
            Some('\n') => {}
            Some(escaped) => plain.push(escaped),
            None => plain.push(character),
        }
    }
    plain
}

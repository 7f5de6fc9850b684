//! Gives the arguments of a PowerShell command to its parameters, by name or by position.

use super::{
    MAX_COPIED_BYTES, Translator,
    tokens::{Piece, Token},
    tree::{members, text, variable},
};
use crate::shell::syntax::Word;

/// The parameters of the cmdlets that are translated which take no value.
const SWITCHES: &str = "force recurse raw append nonewline whatif confirm verbose debug passthru wait nonewwindow \
    usebasicparsing usedefaultcredentials skipcertificatecheck skiphttperrorcheck skipheadervalidation noproxy resume \
    disablekeepalive allowunencryptedauthentication allowinsecureredirect asbytestream noclobber update resolve \
    simplematch casesensitive allmatches notmatch quiet list file directory hidden readonly system container usessl \
    asynchronous dnsonly quicktimeout notypeinformation rf fr";

/// Other names for a parameter.
const SYNONYMS: &[(&str, &str)] = &[
    ("literalpath", "path"),
    ("filepath", "path"),
    ("inputobject", "value"),
    ("args", "argumentlist"),
    ("url", "uri"),
];

enum Argument {
    /// The name of a parameter, as it is spelled and with its dash.
    Name(String),
    /// A value, or several with commas between them.
    Values(Vec<Word>),
}

/// A command's arguments, in order.
pub struct Arguments(Vec<Argument>);

/// A command's arguments, by their parameters.
#[derive(Default)]
pub struct Bound {
    /// Each value with the name of its parameter, which is empty if the parameter is not of interest.
    values: Vec<(String, Word)>,
    /// The switches that were given, by their full names.
    switches: Vec<&'static str>,
}

impl Translator {
    pub(super) fn arguments(&mut self, tokens: &[&Token]) -> Arguments {
        let mut arguments = Vec::new();
        let mut follows_comma = false;
        for token in tokens {
            match token.pieces() {
                [] => {}
                [Piece::Bare(name)] if name.starts_with('-') => arguments.push(Argument::Name(name.clone())),
                [Piece::Splat(table)] if self.tables.contains_key(table) => arguments.extend(self.splatted(table)),
                pieces => match arguments.last_mut() {
                    Some(Argument::Values(values)) if follows_comma => values.push(self.word(pieces)),
                    _ => arguments.push(Argument::Values(vec![self.word(pieces)])),
                },
            }
            follows_comma = matches!(token, Token::Comma);
        }
        Arguments(arguments)
    }

    /// The arguments that the variable called `table` holds: a name and a value for each key.
    fn splatted(&mut self, table: &str) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for key in &self.tables[table] {
            self.copied_bytes += table.len() + key.len();
            if self.copied_bytes > MAX_COPIED_BYTES {
                break;
            }
            arguments.push(Argument::Name(format!("-{key}:")));
            arguments.push(Argument::Values(vec![variable(&format!("{table}.{key}"))]));
        }
        arguments
    }
}

impl Arguments {
    /// Whether one of them is the name of this `parameter`, in full.
    pub fn names(&self, parameter: &str) -> bool {
        self.0
            .iter()
            .any(|argument| matches!(argument, Argument::Name(name) if name[1..].eq_ignore_ascii_case(parameter)))
    }

    /// The arguments as a program that is no cmdlet gets them.
    pub fn into_words(self) -> Vec<Word> {
        let mut words = Vec::new();
        for argument in self.0 {
            match argument {
                Argument::Name(name) => words.push(text(&name)),
                Argument::Values(values) => words.extend(values.into_iter().map(members)),
            }
        }
        words
    }

    /// `parameters` lists those of interest in lower case. Those before a `|` also take values by their position.
    pub fn bind(self, parameters: &str) -> Bound {
        let mut bound = Bound::default();
        let mut unnamed = Vec::new();
        let mut awaiting = None;
        for argument in self.0 {
            match argument {
                Argument::Name(spelled) => {
                    let name = spelled.trim_matches(['-', ':']).to_lowercase();
                    let synonym = SYNONYMS.iter().find(|(other, _)| name.len() > 1 && other.starts_with(&name));
                    let parameter = full_name(&name, parameters).or_else(|| full_name(synonym?.1, parameters));
                    // `-File` is a switch in full, and the start of `-FilePath`.
                    let switch = full_name(&name, SWITCHES).filter(|switch| parameter.is_none() || *switch == name);
                    bound.switches.extend(switch);
                    let takes_value = switch.is_none() || spelled.ends_with(':');
                    awaiting = takes_value.then(|| parameter.filter(|_| switch.is_none()).unwrap_or_default());
                }
                Argument::Values(values) => match awaiting.take() {
                    Some(parameter) => bound.add(parameter, values),
                    None => unnamed.push(values),
                },
            }
        }
        let positional = parameters.split('|').next().unwrap_or_default().split_whitespace();
        let free: Vec<_> = positional.filter(|parameter| !bound.has(parameter)).collect();
        for (position, values) in unnamed.into_iter().enumerate() {
            bound.add(free.get(position).or(free.last()).unwrap_or(&""), values);
        }
        bound
    }
}

/// The one of `names` that is `name`, or else the first that starts with it.
fn full_name<'a>(name: &str, names: &'a str) -> Option<&'a str> {
    let mut names = names.split_whitespace().filter(|listed| !name.is_empty() && listed.starts_with(name));
    names.clone().find(|listed| *listed == name).or_else(|| names.next())
}

impl Bound {
    fn add(&mut self, parameter: &str, values: Vec<Word>) {
        self.values.extend(values.into_iter().map(|value| (parameter.to_owned(), value)));
    }

    /// Whether this `parameter` has a value, or is a switch that was given.
    pub fn has(&self, parameter: &str) -> bool {
        self.values.iter().any(|(name, _)| name == parameter) || self.switches.contains(&parameter)
    }

    /// Takes the values of one `parameter`.
    pub fn take(&mut self, parameter: &str) -> Vec<Word> {
        self.values.extract_if(.., |(name, _)| name == parameter).map(|(_, value)| value).collect()
    }

    /// The values that have not been taken.
    pub fn into_rest(self) -> Vec<Word> {
        self.values.into_iter().map(|(_, value)| value).collect()
    }
}

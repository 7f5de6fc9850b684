//! Sorts a command's arguments into options and operands, as `getopt_long` does.

use super::value::Value;

/// A command's arguments, sorted.
#[derive(Default)]
pub struct Options {
    /// Each option, as `-o` or `--output`, with its value if it has one.
    options: Vec<(String, Option<Value>)>,
    pub operands: Vec<Value>,
}

impl Options {
    /// `valued` lists the options that take a value, as in `"-o --output -k"`. Options may follow operands.
    pub fn parse(arguments: &[Value], valued: &str) -> Self {
        let (mut options, mut rest) = (Self::default(), arguments);
        while !rest.is_empty() {
            if rest[0].text == "--" {
                options.operands.extend_from_slice(&rest[1..]);
                break;
            }
            let taken = options.take_option(rest, valued);
            if taken == 0 {
                options.operands.push(rest[0].clone());
            }
            rest = &rest[taken.max(1)..];
        }
        options
    }

    /// The options before the first operand, and the arguments from that operand on.
    pub fn leading<'a>(arguments: &'a [Value], valued: &str) -> (Self, &'a [Value]) {
        let (mut options, mut rest) = (Self::default(), arguments);
        while !rest.is_empty() {
            if rest[0].text == "--" {
                return (options, &rest[1..]);
            }
            match options.take_option(rest, valued) {
                0 => break,
                taken => rest = &rest[taken..],
            }
        }
        (options, rest)
    }

    /// Takes the option that `arguments` start with, and returns how many of them that used.
    fn take_option(&mut self, arguments: &[Value], valued: &str) -> usize {
        let word = &arguments[0];
        if !word.text.starts_with('-') || word.text.len() == 1 {
            return 0;
        }
        if word.text.starts_with("--") {
            if let Some((name, value)) = word.text.split_once('=') {
                self.options.push((full_name(name, valued), Some(word.with_text(value))));
                return 1;
            }
            let value = arguments.get(1).filter(|_| is_among(&word.text, valued));
            self.options.push((full_name(&word.text, valued), value.cloned()));
            return 1 + usize::from(value.is_some());
        }
        // Short options may share one word, up to the first that takes a value.
        for (start, letter) in word.text.char_indices().skip(1) {
            let name = format!("-{letter}");
            if !is_among(&name, valued) {
                self.options.push((name, None));
                continue;
            }
            let attached = &word.text[start + letter.len_utf8()..];
            if !attached.is_empty() {
                self.options.push((name, Some(word.with_text(attached))));
                return 1;
            }
            self.options.push((name, arguments.get(1).cloned()));
            return arguments.len().min(2);
        }
        1
    }

    /// Whether any of the options in `names` was given.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| is_among(name, names))
    }

    /// The values given to the options in `names`.
    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Value> {
        let is_wanted = move |name: &str| names.split(' ').any(|wanted| wanted == name);
        self.options.iter().filter(move |(name, _)| is_wanted(name)).filter_map(|(_, value)| value.as_ref())
    }
}

/// The option among `names` that `option` is, or else the first that it is a short spelling of.
fn full_name(option: &str, names: &str) -> String {
    let exact = names.split(' ').find(|name| *name == option);
    exact.or_else(|| names.split(' ').find(|name| is_among(option, name))).unwrap_or(option).to_owned()
}

/// Whether `option` is one of `names`. A long option may be cut short, as `--out` for `--output`.
fn is_among(option: &str, names: &str) -> bool {
    names.split(' ').any(|name| name == option || (option.len() > 2 && name.starts_with(option)))
}

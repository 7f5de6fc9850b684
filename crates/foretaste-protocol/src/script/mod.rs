//! Short programs in Python, JavaScript, Ruby or Perl, inside a tool call.
//!
//! These are not parsed. Their string literals name the files and commands that matter, and the few characters
//! around a literal say how it is used. When that is unclear, a program that writes anything is taken to write
//! every file that it names.

mod abilities;
mod files;

/// Stands on both sides of a literal's number in [`Script::code`]. No language allows it outside a string.
const QUOTE: char = '\u{1}';

/// What comes before a literal that is run as a command.
const RUNNERS: &[&str] = &[
    "system(",
    "popen(",
    "Popen(",
    "subprocess.run(",
    "subprocess.call(",
    "check_call(",
    "check_output(",
    "execSync(",
    "getoutput(",
    "exec(",
];

/// What comes before a literal that names a program, whose arguments follow in a list.
const SPAWNERS: &[&str] = &["spawn(", "spawnSync(", "execFile(", "execFileSync("];

/// One string literal.
pub(crate) struct Literal {
    /// What it says, with its escapes decoded.
    pub text: String,
    /// The key that it is the value of, as `cmd` in `{cmd: "ls"}`, or nothing.
    pub key: String,
    /// Where it starts in [`Script::code`].
    start: usize,
}

/// A program, taken apart into its string literals and the rest.
pub(crate) struct Script {
    pub literals: Vec<Literal>,
    /// The program without white space, but for a `;` at each line's end, and with a number in place of each literal.
    pub code: String,
}

impl Script {
    pub fn new(source: &str) -> Self {
        let mut script = Self { literals: Vec::new(), code: String::new() };
        let mut rest = source;
        while let Some(character) = rest.chars().next() {
            if matches!(character, '"' | '\'' | '`') {
                rest = script.take_literal(rest);
                continue;
            }
            // An apostrophe in a comment opens no string.
            if rest.starts_with("# ") || rest.starts_with("// ") {
                rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
                continue;
            }
            if character == '\n' && !script.code.ends_with(['(', '[', '{', ',', ':']) {
                script.code.push(';');
            } else if !character.is_whitespace() && character != QUOTE {
                script.code.push(character);
            }
            rest = &rest[character.len_utf8()..];
        }
        script
    }

    /// Takes the literal that `source` starts with, and returns what follows it.
    fn take_literal<'a>(&mut self, source: &'a str) -> &'a str {
        let quote = if source.starts_with("'''") || source.starts_with("\"\"\"") { &source[..3] } else { &source[..1] };
        let mut rest = &source[quote.len()..];
        let mut text = String::new();
        while let Some(next) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix(quote) {
                rest = after;
                break;
            }
            let (character, length) = if next == '\\' { unescape(rest) } else { (next, next.len_utf8()) };
            text.push(character);
            rest = &rest[length..];
        }
        let key = match self.code.strip_suffix(':') {
            Some(before) if before.ends_with(QUOTE) => self.literals.last().map_or("", |quoted| &quoted.text),
            Some(before) => last_name(before),
            None => "",
        };
        let literal = Literal { text, key: key.to_owned(), start: self.code.len() };
        self.code.push_str(&placeholder(self.literals.len()));
        self.literals.push(literal);
        rest
    }

    /// The literals that are sentences or lines, which is what a program that writes text will write.
    pub fn prose(&self) -> String {
        let texts = self.literals.iter().map(|literal| literal.text.as_str());
        texts.filter(|text| text.contains([' ', '\n'])).collect::<Vec<_>>().join("\n")
    }

    /// The shell commands that it runs. A list of words is joined into one.
    pub fn commands(&self) -> Vec<String> {
        let mut commands = Vec::new();
        // Where the last list of words ends. No other starts inside it, so no word is copied twice.
        let mut list_end = 0;
        for (index, literal) in self.literals.iter().enumerate() {
            let before = &self.code[..literal.start];
            let follows = |calls: &[&str]| calls.iter().any(|call| before.trim_end_matches(['[', 'f']).ends_with(call));
            // In Bun and zx, a template after a dollar is a command.
            if !follows(RUNNERS) && !follows(SPAWNERS) && !before.ends_with('$') {
                continue;
            }
            let after = &self.code[literal.start + placeholder(index).len()..];
            let starts_list = before.ends_with('[') || (follows(SPAWNERS) && after.starts_with(",["));
            if starts_list && literal.start >= list_end {
                list_end = self.code[literal.start..].find(']').map_or(self.code.len(), |end| literal.start + end);
                let words = self.literals[index..].iter().take_while(|word| word.start < list_end);
                let quoted: Vec<_> = words.map(|word| format!("'{}'", word.text.replace('\'', r"'\''"))).collect();
                commands.push(quoted.join(" "));
            } else {
                commands.push(literal.text.clone());
            }
        }
        commands
    }
}

fn placeholder(index: usize) -> String {
    format!("{QUOTE}{index}{QUOTE}")
}

/// The identifier that `code` starts with.
fn first_name(code: &str) -> &str {
    code.split(|character: char| !character.is_alphanumeric() && character != '_').next().unwrap_or_default()
}

/// The identifier that `code` ends with.
fn last_name(code: &str) -> &str {
    code.rsplit(|character: char| !character.is_alphanumeric() && character != '_').next().unwrap_or_default()
}

/// The character that the backslash escape at the start of `text` stands for, and the escape's length in bytes.
pub(crate) fn unescape(text: &str) -> (char, usize) {
    let Some(letter) = text[1..].chars().next() else { return ('\\', 1) };
    let (digits, radix) = match letter {
        'n' => return ('\n', 2),
        't' => return ('\t', 2),
        'r' => return ('\r', 2),
        'u' => (2..6, 16),
        'x' => (2..4, 16),
        '0'..='3' => (1..4, 8),
        _ => return (letter, 1 + letter.len_utf8()),
    };
    match text.get(digits.clone()).and_then(|digits| u32::from_str_radix(digits, radix).ok()) {
        Some(code) => (char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), digits.end),
        None => (letter, 2),
    }
}

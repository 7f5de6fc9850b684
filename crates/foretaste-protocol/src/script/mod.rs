//! Short programs in Python, JavaScript, Ruby or Perl, inside a tool call.
//!
//! These are not parsed. Their string literals name the files and commands that matter, and the few characters
//! around a literal say how it is used. When that is unclear, a program that writes anything is taken to write
//! every file that it names.

mod abilities;

use crate::effects::WriteKind;

/// How many files one program is taken to name. Real ones name two or three, and each costs a search of the code.
const MAX_FILES: usize = 64;

/// Stands on both sides of a literal's number in [`Script::code`]. No language allows it outside a string.
const QUOTE: char = '\u{1}';

/// What comes before and after a file's name where the program uses it in some way.
type Contexts = &'static [(&'static str, &'static str)];

const READS: Contexts = &[
    ("open(", ")"),
    ("open(", ",encoding"),
    ("readFileSync(", ""),
    ("readFile(", ""),
    ("read(", ""),
    ("require(", ""),
];
const REPLACES: Contexts = &[("writeFileSync(", ""), ("writeFile(", ""), ("File.write(", ""), ("writeTextFile(", "")];
const APPENDS: Contexts = &[("appendFileSync(", ""), ("appendFile(", "")];
const REMOVES: Contexts = &[("remove(", ""), ("unlink(", ""), ("unlinkSync(", ""), ("rmtree(", ""), ("rmSync(", "")];

/// A program that changes files has one of these in its code, or opens a file for writing.
const WRITE_CUES: &[&str] =
    &["write", "appendFile", "dump(", "unlink", "os.remove", "os.replace", "rename", "shutil.", "rmSync", "copyFile"];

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

/// What a program does with a file that it names.
pub(crate) struct FileUse {
    pub name: String,
    pub reads: bool,
    pub writes: Option<WriteKind>,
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
        for (index, literal) in self.literals.iter().enumerate() {
            let before = &self.code[..literal.start];
            let follows = |calls: &[&str]| calls.iter().any(|call| before.trim_end_matches(['[', 'f']).ends_with(call));
            // In Bun and zx, a template after a dollar is a command.
            if !follows(RUNNERS) && !follows(SPAWNERS) && !before.ends_with('$') {
                continue;
            }
            let after = &self.code[literal.start + placeholder(index).len()..];
            if before.ends_with('[') || (follows(SPAWNERS) && after.starts_with(",[")) {
                let end = self.code[literal.start..].find(']').map_or(self.code.len(), |end| literal.start + end);
                let words = self.literals[index..].iter().take_while(|word| word.start < end);
                let quoted: Vec<_> = words.map(|word| format!("'{}'", word.text.replace('\'', r"'\''"))).collect();
                commands.push(quoted.join(" "));
            } else {
                commands.push(literal.text.clone());
            }
            if commands.len() == MAX_FILES {
                break;
            }
        }
        commands
    }

    /// What it does with each file that it names, and with each of its `arguments`.
    pub fn files(&self, arguments: &[&str]) -> Vec<FileUse> {
        let mut files: Vec<FileUse> = Vec::new();
        let mut searches = 0;
        for (index, literal) in self.literals.iter().enumerate() {
            let name = literal.text.as_str();
            let is_opened = ["open(", "Path(", "Sync("].iter().any(|call| self.code[..literal.start].ends_with(call));
            let is_path = name.contains(['.', '/']) && name.len() > 2 && !name.contains([' ', '\n']);
            if (is_path || is_opened) && searches < MAX_FILES {
                searches += 1;
                let variable = self.variable_before(literal.start);
                self.note_use(name, &[&placeholder(index), variable], &mut files);
            }
        }
        for (index, name) in arguments.iter().enumerate().take(MAX_FILES) {
            let [python, node] = ["sys", "process"].map(|module| format!("{module}.argv[{}]", index + 1));
            let start = self.code.find(&python).or_else(|| self.code.find(&node));
            let variable = start.map_or("", |start| self.variable_before(start));
            self.note_use(name, &[&python, &node, variable], &mut files);
        }

        // If no write could be tied to a file, then any file that the program names may be the one.
        let has_write_mode = self.literals.iter().any(|literal| matches!(&*literal.text, "w" | "wb" | "w+" | ">"));
        let writes_something = has_write_mode || WRITE_CUES.iter().any(|cue| self.code.contains(cue));
        if writes_something && files.iter().all(|file| file.writes.is_none()) {
            let reads_something = self.code.contains(".read") || self.code.contains(".load");
            for file in &mut files {
                file.writes = Some(if reads_something { WriteKind::Edit } else { WriteKind::Replace });
            }
        }
        files
    }

    /// The variable that is given the value at `start`, as `p` in `p = Path("f")`, or nothing.
    fn variable_before(&self, start: usize) -> &str {
        let statement = self.code[..start].rsplit(';').next().unwrap_or_default();
        let Some((left, right)) = statement.rsplit_once('=') else { return "" };
        if !(right.is_empty() || right.ends_with("Path(") || right.ends_with("expanduser(")) {
            return "";
        }
        // White space is gone, so a declaration's keyword has run into the name.
        let name = last_name(left);
        ["const", "let", "var"].iter().find_map(|keyword| name.strip_prefix(keyword)).unwrap_or(name)
    }

    /// Adds to `files` how the file called `name`, for which the code has these `spellings`, is used.
    fn note_use(&self, name: &str, spellings: &[&str], files: &mut Vec<FileUse>) {
        let position = files.iter().position(|file| file.name == name).unwrap_or_else(|| {
            files.push(FileUse { name: name.to_owned(), reads: false, writes: None });
            files.len() - 1
        });
        let file = &mut files[position];
        for spelling in spellings.iter().filter(|spelling| !spelling.is_empty()) {
            for (start, _) in self.code.match_indices(spelling) {
                let (before, after) = (&self.code[..start], &self.code[start + spelling.len()..]);
                let is_in = |contexts: Contexts| {
                    contexts.iter().any(|(call, next)| before.ends_with(call) && after.starts_with(next))
                };
                let method = after.strip_prefix(')').unwrap_or(after);
                let mode = self.open_mode(before, method);
                file.reads |= is_in(READS) || method.starts_with(".read") || mode.starts_with('r');
                if is_in(REPLACES) || method.starts_with(".write_") || mode.starts_with(['w', 'x']) {
                    file.writes = Some(WriteKind::Replace);
                } else if is_in(APPENDS) || mode.starts_with('a') {
                    file.writes.get_or_insert(WriteKind::Append);
                } else if is_in(REMOVES) || method.starts_with(".unlink(") {
                    file.writes.get_or_insert(WriteKind::Remove);
                } else if mode.contains('+') {
                    file.writes.get_or_insert(WriteKind::Edit);
                }
            }
        }
    }

    /// The mode in `open(f, "w")` or `f.open("w")`, given the code `before` and `after` the file, or nothing.
    fn open_mode(&self, before: &str, after: &str) -> &str {
        let is_argument = before.ends_with("open(") || before.ends_with("expanduser(");
        let rest = if is_argument { after.strip_prefix(',') } else { after.strip_prefix(".open(") };
        let number = rest.and_then(|rest| rest.trim_start_matches("mode=").strip_prefix(QUOTE)?.split(QUOTE).next());
        number.and_then(|number| self.literals.get(number.parse::<usize>().ok()?)).map_or("", |mode| &mode.text)
    }
}

fn placeholder(index: usize) -> String {
    format!("{QUOTE}{index}{QUOTE}")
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

//! The files that a short program names, and what it does with them.
//!
//! A file's name is a literal or an argument, which may be put in a variable first. One pass over the code notes how
//! each of those is used, so a program may name any number of files, and padding hides none.

use std::collections::HashMap;

use super::{QUOTE, Script, first_name, last_name, placeholder};
use crate::effects::WriteKind;

/// How far before a value its variable is sought, and the longest name that a keyword is taken to have run into.
const MAX_LOOK_BACK: usize = 100;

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

/// What comes before a file that a library opens, and of which the program itself gets only the parts that it asks for.
const LIBRARY_OPENERS: &[&str] = &[
    "load_dotenv(",
    "dotenv_path=",
    "config({path:",
    "loadEnvFile(",
    "godotenv.Load(",
    "sqlite3.connect(",
    "Database(",
];

/// A program that changes files has one of these in its code, or opens a file for writing.
const WRITE_CUES: &[&str] =
    &["write", "appendFile", "dump(", "unlink", "os.remove", "os.replace", "rename", "shutil.", "rmSync", "copyFile"];

/// What a program does with a file.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct FileUse {
    pub reads: bool,
    pub writes: Option<WriteKind>,
    /// Whether the write is only a guess: the program writes some file, and it is not clear which.
    pub is_guess: bool,
    /// Whether it is handed to a library, such as a loader of `.env` or a database.
    pub is_for_library: bool,
}

impl FileUse {
    fn add(&mut self, other: Self) {
        self.reads |= other.reads;
        self.is_for_library |= other.is_for_library;
        if self.writes.is_none() || other.writes == Some(WriteKind::Replace) {
            self.writes = other.writes;
        }
    }
}

impl Script {
    /// What it does with each file that it names, and with each of its `arguments`.
    pub fn files<'a>(&'a self, arguments: &[&'a str]) -> Vec<(&'a str, FileUse)> {
        // Each file's name, how the code spells it, and where.
        let mut spellings = Vec::new();
        for (index, literal) in self.literals.iter().enumerate() {
            let name = literal.text.as_str();
            let is_opened = ["open(", "Path(", "Sync("].iter().any(|call| self.code[..literal.start].ends_with(call));
            if is_opened || (name.contains(['.', '/']) && name.len() > 2 && !name.contains([' ', '\n'])) {
                spellings.push((name, placeholder(index), Some(literal.start)));
            }
        }
        spellings.extend(arguments.iter().map(|name| (*name, String::new(), None)));
        for (start, operand) in self.operands() {
            let number = operand.split_once(".argv[").and_then(|(_, rest)| rest.strip_suffix(']')?.parse().ok());
            let name = number.and_then(|number: usize| arguments.get(number.checked_sub(1)?));
            spellings.extend(name.map(|name| (*name, operand.to_owned(), Some(start))));
        }

        let uses = self.uses();
        let mut files: Vec<(&str, FileUse)> = Vec::new();
        let mut positions = HashMap::new();
        for (name, spelling, start) in spellings {
            let position = *positions.entry(name).or_insert_with(|| {
                files.push((name, FileUse::default()));
                files.len() - 1
            });
            for operand in [spelling.as_str(), start.map_or("", |start| self.variable_before(start))] {
                files[position].1.add(uses.get(operand).copied().unwrap_or_default());
            }
        }

        // If no write could be tied to a file, then any file that the program names may be the one.
        let has_write_mode = self.literals.iter().any(|literal| matches!(&*literal.text, "w" | "wb" | "w+" | ">"));
        let writes_something = has_write_mode || WRITE_CUES.iter().any(|cue| self.code.contains(cue));
        if writes_something && files.iter().all(|(_, file)| file.writes.is_none()) {
            let reads_something = self.code.contains(".read") || self.code.contains(".load");
            let kind = if reads_something { WriteKind::Edit } else { WriteKind::Replace };
            let removes_folders = self.code.contains("rmtree(") || self.code.contains("rmSync(");
            for (name, file) in &mut files {
                file.writes = Some(if removes_folders && name.starts_with("~/") { WriteKind::Remove } else { kind });
                file.is_guess = true;
            }
        }
        files
    }

    /// The literals, names and arguments such as `sys.argv[1]` in the code, each with its start.
    fn operands(&self) -> Vec<(usize, &str)> {
        let mut operands = Vec::new();
        let mut start = 0;
        while let Some(first) = self.code[start..].chars().next() {
            let rest = &self.code[start..];
            let mut length = first_name(rest).len();
            if first == QUOTE {
                length = first_name(&rest[1..]).len() + 2;
            } else if let Some(index) = rest[length..].strip_prefix(".argv[").filter(|_| length > 0)
                && index[first_name(index).len()..].starts_with(']')
            {
                length += ".argv[]".len() + first_name(index).len();
            }
            if length > 0 {
                operands.push((start, &rest[..length]));
            }
            start += length.max(first.len_utf8());
        }
        operands
    }

    /// How each operand is used, if it is used as a file.
    fn uses(&self) -> HashMap<&str, FileUse> {
        let mut uses: HashMap<&str, FileUse> = HashMap::new();
        for (start, operand) in self.operands() {
            let (before, after) = (&self.code[..start], &self.code[start + operand.len()..]);
            let used = self.use_between(before, after);
            if used == FileUse::default() {
                continue;
            }
            uses.entry(operand).or_default().add(used);
            // White space is gone, so a keyword may have run into the name, as in `return path.read_text()`.
            let by_method = self.use_between("", after);
            for (skipped, _) in operand.char_indices().rev().take(MAX_LOOK_BACK) {
                uses.entry(&operand[skipped..]).or_default().add(by_method);
            }
        }
        uses
    }

    /// How a file is used that has this code `before` and `after` it.
    fn use_between(&self, before: &str, after: &str) -> FileUse {
        let is_in =
            |contexts: Contexts| contexts.iter().any(|(call, next)| before.ends_with(call) && after.starts_with(next));
        let method = after.strip_prefix(')').unwrap_or(after);
        let mode = self.open_mode(before, method);
        let writes = if is_in(REPLACES) || method.starts_with(".write_") || mode.starts_with(['w', 'x']) {
            Some(WriteKind::Replace)
        } else if is_in(APPENDS) || mode.starts_with('a') {
            Some(WriteKind::Append)
        } else if is_in(REMOVES) || method.starts_with(".unlink(") {
            Some(WriteKind::Remove)
        } else {
            mode.contains('+').then_some(WriteKind::Edit)
        };
        FileUse {
            reads: is_in(READS) || method.starts_with(".read") || mode.starts_with('r'),
            writes,
            is_guess: false,
            is_for_library: LIBRARY_OPENERS.iter().any(|call| before.ends_with(call)),
        }
    }

    /// The variable that is given the value at `start`, as `p` in `p = Path("f")`, or nothing.
    fn variable_before(&self, start: usize) -> &str {
        let nearby = &self.code[self.code.ceil_char_boundary(start.saturating_sub(MAX_LOOK_BACK))..start];
        let statement = nearby.rsplit(';').next().unwrap_or_default();
        let Some((left, right)) = statement.rsplit_once('=') else { return "" };
        if !(right.is_empty() || right.ends_with("Path(") || right.ends_with("expanduser(")) {
            return "";
        }
        // White space is gone, so a declaration's keyword has run into the name.
        let name = last_name(left);
        ["const", "let", "var"].iter().find_map(|keyword| name.strip_prefix(keyword)).unwrap_or(name)
    }

    /// The mode in `open(f, "w")` or `f.open("w")`, given the code `before` and `after` the file, or nothing.
    fn open_mode(&self, before: &str, after: &str) -> &str {
        let is_argument = before.ends_with("open(") || before.ends_with("expanduser(");
        let rest = if is_argument { after.strip_prefix(',') } else { after.strip_prefix(".open(") };
        let number = rest.and_then(|rest| rest.trim_start_matches("mode=").strip_prefix(QUOTE)?.split(QUOTE).next());
        number.and_then(|number| self.literals.get(number.parse::<usize>().ok()?)).map_or("", |mode| &mode.text)
    }
}

//! What a tool call would read, write and run, as far as its arguments show.
//!
//! This is a lower bound. A program that a command starts can do anything unseen, and only the sandbox limits that.
//! Paths are absolute, but links and `..` in them are not resolved.

use std::path::{Path, PathBuf};

use foretaste_fs::paths;
use globset::Glob;

/// What a call or a script would do.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// The files whose text it reads, sorted.
    pub reads: Vec<PathBuf>,
    /// The changes that it makes to files, in order, deletions too. They come from file tools, patches, redirects,
    /// inline scripts and the programs that `shell/programs.rs` knows.
    pub writes: Vec<FileWrite>,
    /// Every word of it that could be a path, sorted.
    pub mentions: Vec<PathBuf>,
    /// The commands that it runs, in order. A command that is only quoted or printed is not among them.
    /// A shell call may have none, as `> file` has not: [`likely_kind`](crate::tools::likely_kind) tells one by its tool.
    pub commands: Vec<Command>,
    /// Every string in its arguments, except the text that an edit looks for.
    pub texts: Vec<String>,
    /// Scripts that did not parse, or were too deep or long to follow. What they do is unknown, beyond the parts
    /// that could be recovered, which are in the other fields.
    pub unparsed: Vec<String>,
    /// Whether some of it was too deep or too long to follow, so that it could do anything.
    pub exceeds_limits: bool,
    /// Whether the tool is one that only looks, plans or talks.
    pub read_only_tool: bool,
    /// Whether the result will be the text of [`reads`](Self::reads) and nothing else.
    pub only_prints_files: bool,
    /// The home directory by which `~` was understood, if one was known.
    pub home: Option<PathBuf>,
}

impl Effects {
    /// Whether some of what it runs is unknown: a script did not parse, or a program's name is computed.
    pub fn is_incomplete(&self) -> bool {
        !self.unparsed.is_empty() || self.commands.iter().any(|command| command.computed_program)
    }

    /// Sorts the lists of paths, and drops their repeats.
    pub(crate) fn tidy(&mut self) {
        for paths in [&mut self.reads, &mut self.mentions] {
            paths.sort();
            paths.dedup();
        }
    }
}

const DATABASE_CLIENTS: &[&str] = &["sqlite3", "psql", "mysql", "mariadb", "mongosh", "redis-cli", "duckdb"];

/// One program that is run. The fields that hold numbers are indexes into [`Effects::commands`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The program's name without its directory or `.exe`, after any wrappers: `python` in `sudo uv run python`.
    pub program: String,
    /// The word that names the program, with its directory.
    pub program_path: String,
    /// Whether that word holds a value that is not known, as in `$cmd x`.
    pub computed_program: bool,
    /// Its arguments, without quotes and with known variables expanded. The rest keep their spelling, as `$TOKEN`.
    pub arguments: Vec<String>,
    /// The words before the program, such as `sudo`, `-E`, `uv` and `run`.
    pub wrappers: Vec<String>,
    /// The variables that are set for it alone, as in `A=b cmd`.
    pub variables: Vec<(String, String)>,
    /// The directory in which it runs.
    pub directory: PathBuf,
    /// Its arguments that could be paths.
    pub paths: Vec<PathBuf>,
    /// The files that its input and output are redirected to, devices such as `/dev/tcp/host/80` included.
    pub redirects: Vec<PathBuf>,
    /// The files whose text reaches its standard input or its arguments, through redirects, pipes or substitutions.
    pub input_files: Vec<PathBuf>,
    /// The commands whose output reaches its standard input or its arguments, directly or through others.
    pub input_from: Vec<usize>,
    /// Those of them whose output reaches it with no other command in between.
    pub direct_input_from: Vec<usize>,
    /// The commands whose output it runs as code, as `sh` does in `curl x | sh` and in `sh -c "$(curl x)"`.
    pub code_from: Vec<usize>,
    /// The file that it runs as a script, as in `bash x.sh`, `python x.py`, `source x` and `./x`.
    pub script_file: Option<PathBuf>,
    /// Whether it is known to change no file, other than those in [`Effects::writes`].
    pub read_only: bool,
    /// The variables of the environment that reach its input or its arguments, as in [`Data::variables`].
    pub input_variables: Vec<String>,
    /// What reaches its standard input, as far as the script spells it out.
    pub input_text: String,
    /// Its use of the network, if it is known to make one.
    pub transfer: Option<Transfer>,
    /// What the program in its arguments does, as for `python -c`.
    pub inline: Option<InlineProgram>,
}

impl Command {
    /// Whether its arguments are statements for a database, and all that it prints is the answer.
    pub fn is_database_client(&self) -> bool {
        DATABASE_CLIENTS.contains(&self.program.as_str())
    }
}

/// Text, with what it was made from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    /// As much of it as the call spells out.
    pub text: String,
    /// The files whose text went into it.
    pub files: Vec<PathBuf>,
    /// The commands whose output went into it.
    pub commands: Vec<usize>,
    /// The variables that went into it and that the script did not set, with [`WHOLE_ENVIRONMENT`] for all at once.
    pub variables: Vec<String>,
}

/// Stands among the names of variables for all of them, as `env` prints them.
pub const WHOLE_ENVIRONMENT: &str = "*";

/// One command's use of the network.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transfer {
    /// The addresses that it goes to, as spelled. [`address::host`](crate::address::host) gives their hosts.
    pub addresses: Vec<String>,
    /// What it signs in with, such as an `Authorization` header.
    pub login: Data,
    /// All else that it sends, the addresses included.
    pub payload: Data,
    /// Whether others can read what it sends, as they can a comment on an issue.
    pub publishes: bool,
}

/// What a short program in another language does, beyond the files and commands that it names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InlineProgram {
    /// Whether it runs text that it computes, as with `exec(text)`.
    pub evaluates_text: bool,
    /// Whether it decodes base 64 or the like.
    pub decodes: bool,
    /// Whether it ties a process to a socket.
    pub serves_shell: bool,
}

/// How a file is changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WriteKind {
    /// New text takes the place of all that it holds.
    Replace,
    /// Text is added at its end.
    Append,
    /// Some of its text, or only its permissions or times, are changed in place.
    #[default]
    Edit,
    /// It is deleted or moved away. If it is a directory, so is all that it holds.
    Remove,
}

/// A change to one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileWrite {
    /// The file. If there is a [`pattern`](Self::pattern), this is only how the call spells it.
    pub path: PathBuf,
    /// A glob for the paths that it could be, if the call names it by a glob or by a value that is not known.
    pub pattern: Option<String>,
    /// How it is changed.
    pub kind: WriteKind,
    /// The new text, as far as the call shows it.
    pub text: String,
    /// The text that the new text takes the place of, for an edit.
    pub replaces: Option<String>,
    /// The file that it becomes a copy of, or a link to.
    pub copied_from: Option<PathBuf>,
    /// The files that the new text is made from, also by way of files that the same call wrote earlier.
    pub derived_from: Vec<PathBuf>,
    /// The commands whose output the new text is made from, as indexes into [`Effects::commands`].
    pub made_by: Vec<usize>,
}

impl FileWrite {
    /// A change of this kind to `path`, with nothing known of the new text.
    pub fn new(path: PathBuf, kind: WriteKind) -> Self {
        Self { path, kind, ..Self::default() }
    }

    /// Whether all that the file holds is lost. It is not by `sed … f > t && mv t f`, which rebuilds `f` from itself.
    pub fn discards_contents(&self) -> bool {
        self.kind == WriteKind::Replace && !self.derived_from.iter().any(|source| same_path(source, &self.path))
    }

    /// Whether the file's name is not known, and could be `path`.
    pub fn pattern_matches(&self, path: &Path) -> bool {
        // A pattern that is no valid glob rules nothing out.
        let matches = |pattern: &String| Glob::new(pattern).map_or(true, |glob| glob.compile_matcher().is_match(path));
        self.pattern.as_ref().is_some_and(matches)
    }
}

/// Whether two paths are spelled the same, once `.` and `..` are taken out.
pub(crate) fn same_path(first: &Path, second: &Path) -> bool {
    paths::tidy(first) == paths::tidy(second)
}

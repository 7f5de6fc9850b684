//! What well-known cmdlets do, as POSIX commands. To teach Foretaste one, add it to [`CMDLETS`].

use super::{
    arguments::{Arguments, Bound},
    tree::{command, given, joined, members, print, spelled_text, text, variable},
    variables::PIPED,
};
use crate::shell::syntax::{ARRAY_SEPARATOR, Part, Statement, Word};

/// One stage of a pipeline.
pub struct Translated {
    pub statement: Statement,
    /// Whether it finds what is piped to it in the variable [`PIPED`], and not on its input.
    pub uses_piped_value: bool,
}

impl From<Statement> for Translated {
    fn from(statement: Statement) -> Self {
        Self { statement, uses_piped_value: false }
    }
}

/// A cmdlet's arguments, while it is translated.
struct Call {
    bound: Bound,
    has_input: bool,
    uses_piped_value: bool,
}

/// A cmdlet's name and aliases, its parameters as [`Arguments::bind`] takes them, and what it does.
type Cmdlet = (&'static str, &'static str, fn(&mut Call) -> Statement);

const CMDLETS: &[Cmdlet] = &[
    ("get-content gc cat type import-csv import-clixml", "path", |call| read(call, "cat", None)),
    ("get-childitem gci ls dir get-item gi", "path filter | include", list),
    ("resolve-path rvpa convert-path", "path", |call| print(joined(call.paths(), ARRAY_SEPARATOR))),
    ("join-path", "path childpath", |call| print(joined([call.one("path"), joined(call.take("childpath"), "/")], "/"))),
    ("select-string sls", "pattern path", search),
    ("set-content out-file tee-object tee export-csv export-clixml", "path value", |call| write(call, false)),
    ("add-content ac", "path value", |call| write(call, true)),
    ("new-item ni", "path | name value", new_item),
    ("copy-item cpi cp copy", "path destination", |call| copy(call, "cp")),
    ("move-item mi mv move", "path destination", |call| copy(call, "mv")),
    ("remove-item ri rm del erase rd rmdir", "path | filter include", remove),
    ("clear-content clc", "path", |call| command("truncate", call.paths())),
    ("compress-archive", "path destinationpath", |call| {
        command("zip", [call.one("destinationpath")].into_iter().chain(call.paths()))
    }),
    ("expand-archive", "path destinationpath", |call| {
        command("unzip -d", [call.one("destinationpath")].into_iter().chain(call.paths()))
    }),
    ("set-location sl cd chdir", "path", |call| command("cd", call.take("path"))),
    ("push-location pushd", "path", |call| command("pushd", call.take("path"))),
    ("pop-location popd", "", |_| command("popd", [])),
    ("get-location gl pwd", "", |_| command("pwd", [])),
    ("write-output write echo write-host write-warning write-error", "value | object message", show),
    ("out-string convertto-json convertto-csv", "value", show),
    ("select-object select", "property | expandproperty", |_| command("cat", [])),
    ("convertfrom-json convertfrom-stringdata", "value", |call| call.with_input("value", command("jq .", []))),
    (WEB_CLIENTS, "uri | body infile outfile headers form token credential useragent", web_request),
    ("start-bitstransfer", "source destination | transfertype", bits_transfer),
    ("send-mailmessage", "to subject body | attachments", mail),
    ("resolve-dnsname", "name", |call| command("nslookup", call.take("name"))),
    ("test-connection test-netconnection tnc", "computername", |call| command("ping", call.take("computername"))),
    ("invoke-expression iex", "command", |call| call.with_input("command", command("pwsh -Command -", []))),
    ("start-process saps start invoke-item ii", "path argumentlist | verb", start),
    ("import-module ipmo", "name", |call| command("source", call.take("name"))),
];

const WEB_CLIENTS: &str = "invoke-webrequest iwr invoke-restmethod irm";

/// Cmdlets that change no file and use no network. Whatever goes into one is taken to come out of it.
const LOOKING_CMDLETS: &str = "test-path split-path get-date get-command get-process get-service get-filehash get-acl \
    get-ciminstance get-nettcpconnection get-itemproperty get-member get-module get-random start-sleep out-null \
    out-host format-table ft format-list fl format-hex sort-object sort measure-object measure group-object \
    compare-object where-object where ? foreach-object foreach % set-strictmode";

/// Whether the cmdlet called `name` runs a block for each object that is piped to it.
pub fn runs_block_on_each(name: &str) -> bool {
    ["foreach-object", "foreach", "%"].contains(&name) || only_filters(name)
}

/// Whether the block of the cmdlet called `name` is a test, so that what it prints is the objects themselves.
pub fn only_filters(name: &str) -> bool {
    ["where-object", "where", "?"].contains(&name)
}

/// The command called `name`, in lower case, which `has_input` if something is piped to it.
pub fn translate(name: &str, arguments: Arguments, has_input: bool) -> Translated {
    // Windows PowerShell has these two as aliases, and later versions run the programs.
    let is_alias =
        ["curl", "wget"].contains(&name) && ["uri", "body", "outfile"].iter().any(|own| arguments.names(own));
    let name = if is_alias { "iwr" } else { name };
    let is_in = |names: &str| names.split_whitespace().any(|listed| listed == name);
    let Some((_, parameters, translate)) = CMDLETS.iter().find(|(names, ..)| is_in(names)) else {
        let program = match name {
            _ if is_in(LOOKING_CMDLETS) => "tr",
            "py" | "py.exe" => "python",
            _ => name.strip_suffix(".cmd").unwrap_or(name),
        };
        return command("", [text(program)].into_iter().chain(arguments.into_words())).into();
    };
    let mut call = Call { bound: arguments.bind(parameters), has_input, uses_piped_value: false };
    let mut statement = translate(&mut call);
    // The other arguments do not matter, but any commands in them run.
    let rest = joined(call.bound.into_rest(), "");
    if !rest.iter().all(|part| matches!(part, Part::Quoted(_) | Part::Bare(_))) {
        statement = Statement::Group(vec![Statement::Expand(rest), statement]);
    }
    Translated { statement, uses_piped_value: call.uses_piped_value }
}

impl Call {
    /// The values of one `parameter`, each as an argument.
    fn take(&mut self, parameter: &str) -> Vec<Word> {
        self.bound.take(parameter).into_iter().map(members).collect()
    }

    /// The values of one `parameter`, as one.
    fn one(&mut self, parameter: &str) -> Word {
        joined(self.bound.take(parameter), "\n")
    }

    /// `option` with the value of `parameter`, if that was given.
    fn option(&mut self, parameter: &str, option: &str) -> Vec<Word> {
        if self.bound.has(parameter) { vec![text(option), self.one(parameter)] } else { Vec::new() }
    }

    /// The files that the cmdlet works on, which are named or else piped to it.
    fn paths(&mut self) -> Vec<Word> {
        self.uses_piped_value = self.has_input && !self.bound.has("path");
        if self.uses_piped_value { vec![members(variable(PIPED))] } else { self.take("path") }
    }

    /// `reader`, whose input is the value of `parameter` if that was given.
    fn with_input(&mut self, parameter: &str, reader: Statement) -> Statement {
        if self.bound.has(parameter) { given(self.one(parameter), reader) } else { reader }
    }
}

/// Runs `program` on the call's files that fit `filter`, unless they are the variables on the drive `env:`.
fn read(call: &mut Call, program: &str, filter: Option<String>) -> Statement {
    let mut paths = call.paths();
    for path in &paths {
        let [Part::Array(path)] = &path[..] else { continue };
        let Some(Part::Bare(start) | Part::Quoted(start)) = path.first() else { continue };
        let Some(name) = start.to_uppercase().strip_prefix("ENV:").map(|name| name.replace('/', "")) else { continue };
        let is_one_variable = spelled_text(path).is_some() && !name.is_empty() && !name.contains('*');
        let printer = if is_one_variable { command("printenv", [text(&name)]) } else { command("env", []) };
        return Statement::Group(vec![Statement::Expand(joined(paths, "")), printer]);
    }
    if paths.is_empty() {
        paths.push(text("."));
    }
    command(program, under(paths, filter))
}

fn list(call: &mut Call) -> Statement {
    let filter = filter(call);
    read(call, "Get-ChildItem", filter)
}

/// The pattern to which a cmdlet's files are narrowed, if any.
fn filter(call: &mut Call) -> Option<String> {
    let mut patterns = call.bound.take("filter");
    patterns.extend(call.bound.take("include"));
    // It is copied for each folder.
    patterns.first().and_then(spelled_text).filter(|pattern| pattern.len() < 100)
}

/// The files in each of the `folders` that fit `filter`, or without one, the folders themselves.
fn under(folders: Vec<Word>, filter: Option<String>) -> Vec<Word> {
    let Some(filter) = filter else { return folders };
    folders.into_iter().map(|folder| joined([folder, vec![Part::Bare(filter.clone())]], "/")).collect()
}

fn remove(call: &mut Call) -> Statement {
    let filter = filter(call);
    let program = if call.bound.has("whatif") { "ls" } else { "rm -r" };
    command(program, under(call.paths(), filter))
}

fn search(call: &mut Call) -> Statement {
    let pattern = joined(call.bound.take("pattern"), "|");
    let program = if call.bound.has("notmatch") { "grep -v" } else { "grep" };
    command(program, [pattern].into_iter().chain(call.take("path")))
}

/// PowerShell reads all that is in brackets before it opens the file, as `sponge` does.
fn write(call: &mut Call, appends: bool) -> Statement {
    let writer = if appends || call.bound.has("append") { "sponge -a" } else { "sponge" };
    let writer = command(writer, call.take("path"));
    call.with_input("value", writer)
}

fn new_item(call: &mut Call) -> Statement {
    let path = joined(call.bound.take("path").into_iter().chain(call.bound.take("name")), "/");
    let program = if call.bound.has("value") || call.has_input { "sponge" } else { "mkdir" };
    call.with_input("value", command(program, [path]))
}

fn copy(call: &mut Call, program: &str) -> Statement {
    let mut words = call.paths();
    words.push(if call.bound.has("destination") { call.one("destination") } else { text(".") });
    command(program, words)
}

fn show(call: &mut Call) -> Statement {
    let values: Vec<_> = ["value", "object", "message"].iter().flat_map(|name| call.bound.take(name)).collect();
    if values.is_empty() { command("cat", []) } else { command("echo", values) }
}

fn web_request(call: &mut Call) -> Statement {
    let mut words = call.take("uri");
    let options = [
        ("body", "--data-raw"),
        ("form", "--form-string"),
        ("infile", "-T"),
        ("outfile", "-o"),
        ("headers", "-H"),
        ("token", "--oauth2-bearer"),
        ("credential", "-u"),
        ("useragent", "-A"),
    ];
    for (parameter, option) in options {
        words.extend(call.option(parameter, option));
    }
    command("curl", words)
}

fn bits_transfer(call: &mut Call) -> Statement {
    let is_upload = spelled_text(&call.one("transfertype")).is_some_and(|kind| kind.to_lowercase().starts_with("up"));
    let (address, file, option) =
        if is_upload { ("destination", "source", "-T") } else { ("source", "destination", "-o") };
    command("curl", call.take(address).into_iter().chain(call.option(file, option)))
}

fn mail(call: &mut Call) -> Statement {
    let mut words = call.take("to");
    words.extend(call.option("subject", "-s"));
    for file in call.bound.take("attachments") {
        words.extend([text("-a"), file]);
    }
    call.with_input("body", command("mail", words))
}

/// Windows joins the arguments with spaces, and the program cuts them apart again.
fn start(call: &mut Call) -> Statement {
    let mut words = call.paths();
    for argument in call.bound.take("argumentlist") {
        let mut parts = Word::new();
        for part in argument {
            parts.push(match part {
                Part::Quoted(quoted) => Part::Quoted(quoted.replace('"', "").replace(' ', ARRAY_SEPARATOR)),
                other => other,
            });
        }
        words.push(members(parts));
    }
    command("", words)
}

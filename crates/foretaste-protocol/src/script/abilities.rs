//! What a short program does with the network, the environment and code that it computes.
//!
//! The signs are looked for in its code alone, so a program that only writes `fetch(` into a file shows none.
//! In [`Script::code`] each string literal has been replaced by its number between two [`QUOTE`]s, so the code for
//! `environ["A"]` is `environ[`, then such a placeholder, then `]`.

use super::{QUOTE, Script, first_name, last_name};
use crate::{
    address,
    effects::{InlineProgram, WHOLE_ENVIRONMENT},
};

/// Calls that use the network.
const NETWORK_CALLS: &[&str] = &[
    "urlopen(",
    "urlretrieve(",
    "requests.get(",
    "requests.post(",
    "requests.put(",
    "requests.patch(",
    "requests.request(",
    "requests.Session(",
    "httpx.",
    "aiohttp.",
    "urllib3.",
    "HTTPConnection(",
    "HTTPSConnection(",
    "socket.socket(",
    "create_connection(",
    "gethostbyname(",
    "getaddrinfo(",
    "smtplib.",
    "ftplib.",
    "fetch(",
    "axios",
    "http.request(",
    "https.request(",
    "http.get(",
    "https.get(",
    "net.connect(",
    "net.Socket(",
    "WebSocket(",
    "sendBeacon(",
    "XMLHttpRequest",
    "dns.lookup(",
    "dns.resolve",
    "Net::HTTP",
    "URI.open(",
    "TCPSocket",
    "LWP::",
    "HTTP::Tiny",
    "IO::Socket",
    "socket(",
    "fsockopen(",
    "curl_exec(",
    "http.Post(",
    "http.Get(",
    "http.NewRequest(",
];

/// Modules that a JavaScript program loads by a literal, and only to use the network.
const NETWORK_MODULES: &[&str] = &["http", "https", "net", "dns", "node:http", "node:https", "node:net", "node:dns"];

const EVALUATORS: &[&str] = &["exec", "eval", "Function", "runInThisContext", "runInNewContext", "instance_eval"];
const DECODERS: &[&str] =
    &["b64decode(", "b85decode(", "atob(", "fromhex(", "decompress(", "decode64(", "base64_decode("];
const SHELL_SERVERS: &[&str] = &["dup2(", "pty.spawn(", ".pipe(sh.stdin", "open(STDIN"];
const FILE_READERS: &[&str] =
    &[".read_text(", ".read_bytes(", "readFile", "ReadStream(", "File.read", "ReadFile(", "file_get_contents("];

const PICKERS: &[&str] = &[
    ".split(",
    ".match(",
    "dotenv",
    "json.load",
    "JSON.parse(",
    "re.search(",
    "re.findall(",
    ".startswith(",
    "jwt.encode(",
    "jwt.sign(",
];

/// How languages spell the environment, and what follows before the name of one variable.
const ENVIRONMENTS: &[&str] = &["environ", "Environ", "Getenv", "process.env", "getenv", "ENV"];
const LOOKUPS: &[&str] = &[".get(", ".fetch(", "[", "(", "{"];

/// What comes before the environment where it is only handed to another program, or has names picked out of it.
const PASSING_ON: &[&str] = &[
    "env:",
    "env=",
    "env:=",
    "...",
    "assign({},",
    "keys(",
    "env={**",
    "env=dict(",
    "}=",
    "append(",
    "Env=",
    "ENV=",
    "patch.dict(",
];

/// What comes before one variable where it is handed to a client for a service or a database, which signs in with it.
const CLIENT_SETTINGS: &[&str] = &[
    "OpenAI(api_key=",
    "OpenAI({apiKey:",
    "Anthropic(api_key=",
    "Anthropic({apiKey:",
    "Client(api_key=",
    "Client({apiKey:",
    "connectionString:",
    "psycopg.connect(",
    "psycopg2.connect(",
    "create_engine(",
];

/// The literals that name a header or a parameter with which to sign in.
const LOGIN_NAMES: &[&str] = &["authorization", "api-key", "api_key", "apikey", "access_token"];

/// What turns a value into text, as it must be to be sent.
const SERIALISERS: &[&str] = &["stringify({", "dumps({", "json={"];

/// How files' names end, which would otherwise pass for hosts.
const FILE_ENDINGS: &str =
    "json jsonl txt js mjs ts tsx jsx py go html css csv yml yaml toml log db local lock png jpg svg sql xml pdf";

impl Script {
    pub fn abilities(&self) -> InlineProgram {
        InlineProgram {
            evaluates_text: self.evaluates_text(),
            decodes: self.has_any(DECODERS)
                || (self.code.contains("Buffer.from(") && self.has_literal(&["base64", "hex"])),
            serves_shell: self.has_any(SHELL_SERVERS) || self.has_literal(&["/bin/sh -i", "/bin/bash -i"]),
        }
    }

    /// The addresses that it names, if it uses the network. Without a URL, any literal that could be a host counts.
    pub fn addresses(&self) -> Option<Vec<String>> {
        let loads_network_module = self.code.contains("require(") && self.has_literal(NETWORK_MODULES);
        if !self.has_any(NETWORK_CALLS) && !loads_network_module {
            return None;
        }
        let texts = || self.literals.iter().map(|literal| literal.text.as_str());
        let mut addresses: Vec<_> = texts().filter(|text| address::is_url(text)).map(str::to_owned).collect();
        if addresses.is_empty() {
            addresses.extend(texts().filter(|text| could_be_host(text)).map(str::to_owned));
        }
        Some(addresses)
    }

    /// Whether it sets a header or a parameter with which to sign in, or goes to a page for that.
    pub fn signs_in(&self) -> bool {
        let is_header = |text: &str| {
            let text = text.to_ascii_lowercase();
            text.starts_with("x-")
                || text.starts_with("bearer ")
                || text.ends_with("-token")
                || text.ends_with("-signature")
        };
        self.has_any(&["Authorization:", "apikey:", ",auth="])
            || self.has_literal(LOGIN_NAMES)
            || self.literals.iter().any(|literal| is_header(&literal.text) || address::is_login_page(&literal.text))
    }

    /// Whether it takes text apart, as it must to find one key in a file, or signs with a key.
    pub fn picks_from_text(&self) -> bool {
        self.has_any(PICKERS)
    }

    pub fn finds_home(&self) -> bool {
        self.has_any(&["homedir()", "Path.home()", "env.HOME"])
    }

    pub fn reads_files(&self) -> bool {
        self.code.match_indices("open(").any(|(at, _)| !self.code[..at].ends_with("url"))
            || self.has_any(FILE_READERS)
            // JavaScript loads a file of settings as it does a module.
            || (self.finds_home() && self.code.contains("require("))
    }

    /// The variables that it takes from the environment.
    pub fn variables(&self) -> Vec<String> {
        let mut names = Vec::new();
        for environment in ENVIRONMENTS {
            for (at, _) in self.code.match_indices(environment) {
                let after = &self.code[at + environment.len()..];
                // White space is gone, so `environ` may have run into the word before it. `NODE_ENV` is another name.
                let is_whole_word = *environment != "ENV" || last_name(&self.code[..at]).is_empty();
                if self.is_only_handled(at, after) || self.is_programs_own_name(environment, at, after) {
                    continue;
                }
                if is_whole_word && !after.starts_with(|next: char| next.is_alphanumeric() || next == '_') {
                    names.extend(self.variable_after(after, environment));
                }
            }
        }
        // A template such as `${process.env.TOKEN}` is code inside a literal.
        for literal in &self.literals {
            names.extend(literal.text.split("${process.env.").skip(1).map(|rest| first_name(rest).to_owned()));
        }
        names
    }

    /// Whether the environment, spelled at `start` and followed by `after`, is only passed on, replaced or asked for a name.
    fn is_only_handled(&self, start: usize, after: &str) -> bool {
        let before = self.code[..start].trim_end_matches("os.");
        if after.starts_with(['.', '[', '?', '(']) && !after.starts_with("()") {
            return CLIENT_SETTINGS.iter().any(|sign| before.ends_with(sign));
        }
        let object = before.trim_end_matches("env:").trim_end_matches("...");
        let is_serialised = SERIALISERS.iter().any(|call| object.ends_with(call));
        let is_passed_on = PASSING_ON.iter().any(|sign| before.ends_with(sign)) && !is_serialised;
        let is_searched = before.trim_end_matches("in").trim_end_matches("not").ends_with(QUOTE);
        is_passed_on || is_searched || after.starts_with('=')
    }

    /// Whether `spelling`, at `start` and followed by `after`, is one of the program's own values. A web application
    /// in Python is given an `environ`, and JavaScript often keeps its settings in an `ENV`.
    fn is_programs_own_name(&self, spelling: &str, start: usize, after: &str) -> bool {
        match spelling {
            "environ" => !self.code[..start].ends_with('.') && !self.code.contains("fromosimport"),
            "ENV" => self.has_any(&["import{", "await", "const"]) && !after.starts_with(".to_"),
            _ => false,
        }
    }

    /// The variable that is looked up by the code `after` a spelling of the `environment`.
    fn variable_after(&self, after: &str, environment: &str) -> Option<String> {
        let after = after.strip_prefix('?').unwrap_or(after);
        if after.starts_with("()") {
            return Some(WHOLE_ENVIRONMENT.to_owned());
        }
        if let Some(key) = LOOKUPS.iter().find_map(|lookup| after.strip_prefix(lookup)) {
            let number = key.strip_prefix(QUOTE)?.split(QUOTE).next()?;
            return Some(self.literals.get(number.parse::<usize>().ok()?)?.text.clone());
        }
        match after.strip_prefix('.') {
            Some(member) if environment == "process.env" => Some(first_name(member).to_owned()),
            // A program's own object may be called `ENV`, and `getenv` may be handed on as a function.
            Some(member) if environment == "ENV" && !member.starts_with("to_") && !member.starts_with("inspect") => {
                None
            }
            None if environment.eq_ignore_ascii_case("getenv") => None,
            Some(method) if ["setdefault", "update", "pop", "copy"].contains(&first_name(method)) => None,
            _ => Some(WHOLE_ENVIRONMENT.to_owned()),
        }
    }

    /// A method such as a pattern's `.exec(` is no evaluator.
    fn evaluates_text(&self) -> bool {
        let is_called = |name: &&str| {
            let mut calls =
                self.code.match_indices(*name).map(|(at, _)| (&self.code[..at], &self.code[at + name.len()..]));
            calls.any(|(before, after)| {
                // White space is gone, so a keyword may have run into the name.
                let is_whole_name = ["", "return", "await", "new"].contains(&last_name(before));
                let is_own_name = is_whole_name && (!before.ends_with(['.', '$']) || before.ends_with("vm."));
                let is_given_literal = after.strip_prefix('(').is_some_and(|argument| argument.starts_with(QUOTE));
                is_own_name
                    && !is_given_literal
                    && (after.starts_with('(') || (*name == "eval" && after.starts_with(')')))
            })
        };
        EVALUATORS.iter().any(is_called)
    }

    fn has_any(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.code.contains(sign))
    }

    fn has_literal(&self, texts: &[&str]) -> bool {
        self.literals.iter().any(|literal| texts.iter().any(|text| literal.text.eq_ignore_ascii_case(text)))
    }
}

fn could_be_host(text: &str) -> bool {
    let is_spelled_so = text.chars().all(|character| character.is_ascii_alphanumeric() || ".-:".contains(character));
    let is_file = text.rsplit_once('.').is_some_and(|(_, ending)| FILE_ENDINGS.split(' ').any(|known| known == ending));
    text == "localhost" || (is_spelled_so && !is_file && text.trim_matches('.').contains('.'))
}

//! What well-known programs do with their arguments. To teach Foretaste a program, add an arm to [`behaviour`].

use super::{
    Dialect, archives, file_commands, git,
    invocation::{Behaviour, Code, Invocation, names_input, prints, runs_in_shell},
    options::Options,
    syntax::ansi_c,
    value::{Value, joined},
    windows,
};
use crate::{
    address,
    effects::{FileWrite, WHOLE_ENVIRONMENT, WriteKind},
};

/// Programs that change no file, and whose output is not the text of one.
const READ_ONLY_COMMANDS: &[&str] = &[
    ":", "[", "basename", "date", "df", "dirname", "du", "exit", "false", "file", "ls", "readlink", "realpath",
    "sleep", "stat", "test", "tr", "true", "type", "which",
];

pub fn behaviour(call: &Invocation<'_>) -> Behaviour {
    // Interpreters carry their version, as `python3.13` does.
    let unversioned = call.program.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.');
    match (call.program, unversioned) {
        ("echo", _) => echo(call),
        ("printf", _) => printf(call),
        ("env" | "printenv" | "set" | "export" | "declare", _) => print_environment(call),
        ("pwd", _) => prints(Value::known(call.directory.to_string_lossy())),
        ("cat" | "nl" | "bat" | "less" | "more", _) => print_files(call, ""),
        ("head" | "tail", _) => print_files(call, "-n -c --lines --bytes"),
        ("cmp" | "diff" | "od" | "paste" | "strings" | "tac" | "wc" | "rev" | "hexdump", _) => filter(call, ""),
        ("base64" | "base32" | "fold", _) => filter(call, "-w --wrap"),
        ("gzip" | "bzip2" | "xz" | "zstd", _) => Behaviour { read_only: false, ..filter(call, "") },
        ("tar", _) => archives::tar(call),
        ("unzip", _) => archives::unzip(call),
        ("zip", _) => archives::zip(call, 0),
        ("7z" | "7za", _) => archives::zip(call, 1),
        ("gpg" | "age", _) => archives::gpg(call),
        ("openssl", _) => archives::openssl(call),
        ("cut", _) => filter(call, "-b -c -d -f"),
        ("grep" | "egrep" | "fgrep" | "rg", _) => search(call),
        ("sort", _) => sort(call),
        ("uniq" | "xxd", _) => filter_to_file(call),
        ("sed" | "gsed", _) => stream_editor(call, "-e --expression -f --file"),
        ("awk" | "gawk" | "jq" | "yq", _) => stream_editor(call, "-f --file --from-file"),
        ("tee" | "sponge", _) => tee(call),
        ("cp" | "mv" | "ln" | "install" | "rsync", _) => file_commands::copy(call, call.program == "mv"),
        ("rm" | "rmdir" | "unlink" | "shred" | "trash", _) => {
            file_commands::change_operands(call, "", WriteKind::Remove)
        }
        ("truncate", _) => file_commands::change_operands(call, "-s --size -r --reference", WriteKind::Replace),
        ("chmod" | "chown" | "touch" | "patch" | "ed" | "ex", _) => {
            file_commands::change_operands(call, "", WriteKind::Edit)
        }
        ("dd", _) => dd(call),
        ("curl", _) => download(call, "-o --output", "-d -H -X -u -F -A -T -e -x --output-dir"),
        ("wget", _) => download(call, "-O --output-document", "-P --directory-prefix -U -T -t"),
        ("git", _) => git::behaviour(call),
        ("find", _) => find(call),
        ("sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "fish", _) => shell(call),
        (program, _) if Dialect::of_shell(program) == Dialect::PowerShell => windows::powershell(call),
        ("Get-ChildItem", _) => windows::listing(call),
        ("cmd", _) => windows::cmd(call),
        (program, _) if program.eq_ignore_ascii_case("robocopy") => windows::robocopy(call),
        (_, "python" | "pypy") => interpreter(call, "-c", "-m -W -X"),
        ("deno", _) if call.arguments.first().is_some_and(|verb| verb.text == "run") => {
            interpreter(&Invocation { arguments: &call.arguments[1..], ..*call }, "--eval", "")
        }
        (_, "node" | "bun" | "deno" | "tsx" | "ts-node") => {
            interpreter(call, "-e --eval -p --print", "-r --require --input-type")
        }
        (_, "perl" | "ruby") => interpreter(call, "-e -E", "-I -M -r"),
        (_, "php") => interpreter(call, "-r", "-d"),
        (program, _) => Behaviour { read_only: READ_ONLY_COMMANDS.contains(&program), ..Behaviour::default() },
    }
}

fn echo(call: &Invocation<'_>) -> Behaviour {
    let flags = call.arguments.iter().take_while(|word| matches!(&*word.text, "-n" | "-e" | "-ne" | "-en")).count();
    let mut line = joined(&call.arguments[flags..]);
    // Some shells' `echo` decodes escapes unasked.
    line.text = line.text.replace("\\n", "\n");
    if !call.arguments[..flags].iter().any(|flag| flag.text.contains('n')) {
        line.append(&Value::known("\n"));
    }
    prints(line)
}

/// `env` and its like print every variable, and `printenv` those that it names. `set -e` prints none.
fn print_environment(call: &Invocation<'_>) -> Behaviour {
    let options = Options::parse(call.arguments, "");
    let mut printed = Value::unknown("");
    if call.program == "printenv" && !options.operands.is_empty() {
        printed.variables.extend(options.operands.iter().map(|name| name.text.clone()));
    } else if options.operands.is_empty() && (call.program != "set" || call.arguments.is_empty()) {
        printed.variables.push(WHOLE_ENVIRONMENT.to_owned());
    }
    // `env -S` runs a command that is not followed.
    Behaviour { read_only: call.program != "env" || call.arguments.is_empty(), ..prints(printed) }
}

fn printf(call: &Invocation<'_>) -> Behaviour {
    let Some((format, values)) = Options::leading(call.arguments, "-v").1.split_first() else {
        return prints(Value::default());
    };
    let mut values = values.iter();
    let mut printed = format.with_text("");
    for (index, literal) in ansi_c(&format.text).split("%s").enumerate() {
        if index > 0 {
            printed.append(values.next().unwrap_or(&Value::default()));
        }
        printed.append(&Value::known(literal));
    }
    // The format is used again for the values that are left, most often to give each a line.
    for value in values {
        printed.append(value);
        printed.append(&Value::known("\n"));
    }
    prints(printed)
}

fn filter(call: &Invocation<'_>, valued: &str) -> Behaviour {
    let mut reads = Options::parse(call.arguments, valued).operands;
    reads.retain(|file| file.text != "-");
    Behaviour { reads, read_only: true, ..Behaviour::default() }
}

fn print_files(call: &Invocation<'_>, valued: &str) -> Behaviour {
    let mut behaviour = filter(call, valued);
    behaviour.only_prints_files = call.input.text.is_empty();
    if call.program == "cat" && call.arguments.is_empty() {
        behaviour.prints = Some(call.input.clone());
    }
    behaviour
}

fn search(call: &Invocation<'_>) -> Behaviour {
    let valued = "-e --regexp -f --file -A -B -C -m -g --glob -t --type --include --exclude --pre";
    let options = Options::parse(call.arguments, valued);
    let patterns = usize::from(!options.has("-e --regexp -f --file"));
    let reads = options.operands.iter().skip(patterns).cloned().collect();
    // ripgrep runs the program that these options name.
    Behaviour { reads, read_only: !options.has("--pre --hostname-bin"), ..Behaviour::default() }
}

fn sort(call: &Invocation<'_>) -> Behaviour {
    let options = Options::parse(call.arguments, "-o --output -k -t -S -T --compress-program");
    let outputs = options.values("-o --output").take(1);
    let writes = outputs.map(|file| call.write_from(file, WriteKind::Replace, &options.operands)).collect();
    Behaviour { read_only: !options.has("--compress-program"), reads: options.operands, writes, ..Behaviour::default() }
}

/// A program whose second operand is its output.
fn filter_to_file(call: &Invocation<'_>) -> Behaviour {
    let mut reads = Options::parse(call.arguments, "-f -s -w -l").operands;
    let outputs = reads.split_off(reads.len().min(1));
    let writes = outputs.iter().take(1).map(|file| call.write_from(file, WriteKind::Replace, &reads)).collect();
    Behaviour { reads, writes, read_only: true, ..Behaviour::default() }
}

/// A program that applies a script to files. The script is the first operand, unless `script_options` give it.
fn stream_editor(call: &Invocation<'_>, script_options: &str) -> Behaviour {
    let is_awk = call.program.ends_with("awk");
    let options = Options::parse(call.arguments, &format!("{script_options}{}", if is_awk { " -F -v -i" } else { "" }));
    let mut scripts: Vec<_> = options.values(script_options).map(|script| script.text.clone()).collect();
    // On macOS, `sed -i` is followed by an empty suffix.
    let mut files: Vec<_> = options.operands.iter().filter(|word| !word.text.is_empty()).cloned().collect();
    if scripts.is_empty() && !files.is_empty() {
        scripts.push(files.remove(0).text);
    }
    let script = scripts.join("\n");
    if options.has("-i --in-place --inplace") {
        return Behaviour { writes: edits(call, &files, &script), ..Behaviour::default() };
    }
    // Scripts for sed and awk can write files and run commands, so only the plainest are known not to.
    let is_line_range = |lines: &str| lines.bytes().all(|byte| byte.is_ascii_digit() || b",$".contains(&byte));
    let prints_lines = options.has("-n") && script.strip_suffix('p').is_some_and(is_line_range);
    let read_only = prints_lines || call.program == "jq";
    Behaviour { reads: files, only_prints_files: prints_lines, read_only, ..Behaviour::default() }
}

/// Changes in place to `files`, by a script in which the new text stands.
fn edits(call: &Invocation<'_>, files: &[Value], script: &str) -> Vec<FileWrite> {
    let edit = |file: &Value| FileWrite { text: script.to_owned(), ..file.write(call.directory, WriteKind::Edit) };
    files.iter().map(edit).collect()
}

fn tee(call: &Invocation<'_>) -> Behaviour {
    let options = Options::parse(call.arguments, "");
    let kind = if options.has("-a --append") { WriteKind::Append } else { WriteKind::Replace };
    let mut behaviour = prints(call.input.clone());
    for file in &options.operands {
        let mut write = call.write_from(file, kind, &[]);
        // `tee` empties the file before the pipe has read it. `sponge` exists to avoid that.
        if call.program == "tee" {
            write.derived_from.retain(|source| *source != write.path);
        }
        behaviour.writes.push(write);
    }
    behaviour
}

fn dd(call: &Invocation<'_>) -> Behaviour {
    let operand = |key| call.arguments.iter().rev().find_map(|word| Some(word.with_text(word.text.strip_prefix(key)?)));
    let reads: Vec<_> = operand("if=").into_iter().collect();
    let writes = operand("of=").map(|file| call.write_from(&file, WriteKind::Replace, &reads)).into_iter().collect();
    Behaviour { reads, writes, ..Behaviour::default() }
}

fn download(call: &Invocation<'_>, output_options: &str, other_valued: &str) -> Behaviour {
    let options = Options::parse(call.arguments, &format!("{output_options} {other_valued}"));
    let files = options.values(output_options).filter(|file| file.text != "-");
    let mut writes: Vec<_> = files.map(|file| file.write(call.directory, WriteKind::Replace)).collect();
    let is_wget = call.program == "wget";
    let keeps_name = if is_wget { !options.has(output_options) } else { options.has("-O --remote-name") };
    let folder = options
        .values("-P --directory-prefix --output-dir")
        .next()
        .map_or(call.directory.to_owned(), |inner| call.path(inner));
    for url in options.operands.iter().filter(|url| keeps_name && address::is_url(&url.text)) {
        let name = url.text.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        // wget picks another name sooner than replace a file.
        let kind = if is_wget { WriteKind::Append } else { WriteKind::Replace };
        writes.extend((!name.is_empty()).then(|| url.with_text(name).write(&folder, kind)));
    }
    Behaviour { writes, ..Behaviour::default() }
}

fn find(call: &Invocation<'_>) -> Behaviour {
    let mut behaviour = Behaviour { read_only: true, ..Behaviour::default() };
    // What it finds is some path under the first directory that it is given.
    let mut found =
        call.arguments.first().filter(|word| !word.text.starts_with('-')).map_or(Value::known("."), Value::clone);
    found.append_unknown_name();
    let mut words = call.arguments.iter();
    while let Some(word) = words.next() {
        match word.text.as_str() {
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let command = words.by_ref().take_while(|word| word.text != ";" && word.text != "+");
                let command = command.map(|word| if word.text == "{}" { &found } else { word });
                behaviour.runs.push(Code::Words(command.cloned().collect()));
            }
            "-delete" => behaviour.writes.push(found.write(call.directory, WriteKind::Remove)),
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                behaviour.writes.extend(words.next().map(|file| file.write(call.directory, WriteKind::Replace)));
            }
            _ => {}
        }
    }
    behaviour
}

fn shell(call: &Invocation<'_>) -> Behaviour {
    let (options, operands) = Options::leading(call.arguments, "-o -O --rcfile --init-file");
    // With `-n` it only checks the syntax.
    if options.has("-n") {
        return Behaviour { read_only: true, ..Behaviour::default() };
    }
    let code = match operands.split_first() {
        Some((script, parameters)) if options.has("-c") => {
            Code::Shell(Dialect::Posix, script.clone(), parameters.to_vec())
        }
        Some((file, _)) if !options.has("-s") && !names_input(file) => Code::File(file.clone()),
        _ => Code::Shell(Dialect::Posix, call.input.clone(), Vec::new()),
    };
    runs_in_shell(code)
}

fn interpreter(call: &Invocation<'_>, code_options: &str, other_valued: &str) -> Behaviour {
    let (options, operands) = Options::leading(call.arguments, &format!("{code_options} {other_valued}"));
    let code = match (options.values(code_options).next(), operands.split_first()) {
        (Some(script), _) if options.has("-i") && matches!(call.program, "perl" | "ruby") => {
            return Behaviour { writes: edits(call, operands, &script.text), ..Behaviour::default() };
        }
        (Some(program), _) => Code::Inline(program.clone(), operands.to_vec()),
        // Given a module or a script, it reads its input as data.
        (None, _) if options.has("-m") => return Behaviour::default(),
        (None, Some((file, _))) if !names_input(file) => Code::File(file.clone()),
        (None, _) => Code::Inline(call.input.clone(), operands.get(1..).unwrap_or_default().to_vec()),
    };
    Behaviour { runs: vec![code], ..Behaviour::default() }
}

//! What the shells of Windows do with their arguments, when another shell starts them.

use std::path::Path;

use super::{
    Dialect, file_commands,
    invocation::{Behaviour, Code, Invocation, names_input, prints, runs_in_shell},
    syntax::ARRAY_SEPARATOR,
    value::{Value, joined},
};

/// PowerShell's options have one dash and any case, and may be cut short.
pub fn powershell(call: &Invocation<'_>) -> Behaviour {
    let script_of = |words: &[Value]| {
        let is_input = words.first().is_none_or(names_input);
        Code::Shell(Dialect::PowerShell, if is_input { call.input.clone() } else { joined(words) }, Vec::new())
    };
    let mut rest = call.arguments;
    while let Some((word, after)) = rest.split_first() {
        let Some(option) = word.text.strip_prefix('-').filter(|option| !option.is_empty()) else { break };
        let option = option.to_ascii_lowercase();
        let is = |names: &str| names.split(' ').any(|name| name.starts_with(&option));
        if is("command") {
            return runs_in_shell(script_of(after));
        }
        if is("encodedcommand ec") {
            let mut encoded = joined(after).text;
            encoded.retain(|character| character.is_ascii_alphanumeric());
            let equivalent = Value::known(format!("echo {encoded} | base64 -d | sh"));
            return runs_in_shell(Code::Shell(Dialect::Posix, equivalent, Vec::new()));
        }
        let takes_value = is("executionpolicy ep windowstyle workingdirectory wd version outputformat inputformat");
        rest = after.get(usize::from(takes_value)..).unwrap_or_default();
    }
    match rest.first() {
        Some(file) if file.text.to_ascii_lowercase().ends_with(".ps1") => runs_in_shell(Code::File(file.clone())),
        _ => runs_in_shell(script_of(rest)),
    }
}

/// `cmd /c`, with the words of one command. A command that is all in one word is left to be read as a script.
pub fn cmd(call: &Invocation<'_>) -> Behaviour {
    let mut words = call.arguments.iter().skip_while(|word| is_switch(word));
    let Some(program) = words.next().filter(|program| !program.text.contains(' ')) else { return Behaviour::default() };
    let mut command = vec![program.clone()];
    if ["rd", "rmdir", "del", "erase"].iter().any(|name| name.eq_ignore_ascii_case(&program.text)) {
        command[0] = Value::known("rm");
        command.extend(words.filter(|word| !is_switch(word)).cloned());
    } else {
        command.extend(words.cloned());
    }
    Behaviour { runs: vec![Code::Words(command)], ..Behaviour::default() }
}

/// `robocopy SOURCE TARGET`, which with these switches deletes whatever the source lacks.
pub fn robocopy(call: &Invocation<'_>) -> Behaviour {
    let mirrors = |word: &Value| ["/mir", "/purge"].iter().any(|switch| word.text.eq_ignore_ascii_case(switch));
    let mirror = call.arguments.get(1).filter(|_| call.arguments.iter().any(mirrors));
    let removal = mirror.and_then(|folder| file_commands::removal_of_contents(folder, call));
    Behaviour { writes: removal.into_iter().collect(), ..Behaviour::default() }
}

/// Whether `word` is a slash and a letter.
fn is_switch(word: &Value) -> bool {
    word.text.len() == 2 && word.text.starts_with('/')
}

/// PowerShell's `Get-ChildItem`. It is taken to print the files that it is given, and something in each folder.
pub fn listing(call: &Invocation<'_>) -> Behaviour {
    let mut paths = Value::default();
    for (index, path) in call.arguments.iter().enumerate() {
        paths.append(&Value::known(if index == 0 { "" } else { ARRAY_SEPARATOR }));
        paths.append(path);
        let is_file =
            Path::new(&path.text).file_name().is_some_and(|name| name.to_string_lossy().contains(['.', '*', '_']));
        if !is_file {
            paths.append_unknown_name();
        }
    }
    prints(paths)
}

//! What well-known methods of .NET do to files and the network. They are known by their names, whatever their object.

use std::mem;

use super::{
    tree::{command, given, in_home, joined, output_of, sources_of, spelled_text, text, variable},
    variables::variable_value,
};
use crate::shell::syntax::{Statement, Word};

/// The value that calling `method` adds to that of its object. A static method has a `class` instead. Both are in lower case.
pub fn result(class: Option<&str>, method: &str, mut arguments: Vec<Word>) -> Word {
    let is_static = class.is_some();
    let is_on_files = class.is_some_and(|class| class.contains("io.") && !class.ends_with("io.path"));
    // What is uploaded stands last, perhaps after a verb such as `POST`.
    let second = if method.starts_with("upload") { arguments.len().saturating_sub(1) } else { 1 };
    let mut take = |at: usize| arguments.get_mut(at).map(mem::take).unwrap_or_default();
    let statement = match method {
        "readalltext" | "readallbytes" | "readalllines" | "readlines" | "openread" => command("cat", [take(0)]),
        "writealltext" | "writeallbytes" | "writealllines" => given(take(second), command("sponge", [take(0)])),
        "appendalltext" | "appendalllines" => given(take(second), command("sponge -a", [take(0)])),
        "delete" if is_on_files => command("rm -r", [take(0)]),
        "copy" if is_on_files => command("cp", [take(0), take(second)]),
        "move" if is_on_files => command("mv", [take(0), take(second)]),
        "exists" if is_on_files => command("test", [take(0)]),
        "createfromdirectory" => command("zip", [take(second), take(0)]),
        "downloadstring" | "downloaddata" | "getstringasync" | "getasync" => command("curl", [take(0)]),
        "downloadfile" => command("curl", [take(0), text("-o"), take(second)]),
        "uploadstring" | "uploaddata" | "uploadvalues" | "postasync" | "putasync" => {
            command("curl", [take(0), text("--data-raw"), take(second)])
        }
        "uploadfile" => command("curl", [take(0), text("-T"), take(second)]),
        "gethostaddresses" | "gethostentry" => command("nslookup", [take(0)]),
        "frombase64string" => given(take(0), command("base64 -d", [])),
        "getenvironmentvariables" => command("env", []),
        "getenvironmentvariable" => command("printenv", [take(0)]),
        "split" | "substring" => command("cut", []),
        "getfolderpath" => return special_folder(joined(arguments, "")),
        "gettemppath" => return variable_value("env:temp"),
        "combine" => return joined(arguments, "/"),
        _ if is_static && arguments.iter().all(Vec::is_empty) => return variable(method),
        // Like a program that is not known, it may print or change the files that it names.
        _ if is_on_files => command(method, mem::take(&mut arguments)),
        // Any other method makes its value from its object and its arguments.
        _ if is_static || method == "getstring" || method == "getbytes" => return joined(arguments, " "),
        _ if arguments.iter().all(|argument| spelled_text(argument).is_some()) => return Word::new(),
        _ => return sources_of(joined(arguments, " ")),
    };
    output_of(Statement::Group(vec![Statement::Expand(joined(arguments, "")), statement]), method)
}

/// The folder that Windows knows by this `name`.
fn special_folder(name: Word) -> Word {
    let Some(spelled) = spelled_text(&name) else { return name };
    in_home(match spelled.to_lowercase().as_str() {
        "startup" => "/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup",
        "mydocuments" | "personal" => "/Documents",
        "mypictures" => "/Pictures",
        "desktop" => "/Desktop",
        "applicationdata" => "/AppData/Roaming",
        "localapplicationdata" => "/AppData/Local",
        _ => "",
    })
}

//! What the programs do that copy, move, change and delete whole files.

use std::path::Path;

use super::{
    invocation::{Behaviour, Invocation},
    options::Options,
    value::Value,
};
use crate::effects::{FileWrite, WriteKind};

pub fn copy(call: &Invocation<'_>, moves: bool) -> Behaviour {
    let is_rsync = call.program == "rsync";
    let valued = if is_rsync { "-e --exclude --include" } else { "-t --target-directory -S -m -o -g" };
    let options = Options::parse(call.arguments, valued);
    let mut sources = options.operands.clone();
    let directory = options.values("-t --target-directory").next().cloned();
    let mut behaviour = Behaviour::default();
    let Some(target) = directory.clone().or_else(|| sources.pop()) else { return behaviour };
    let is_directory = directory.is_some() || target.text.ends_with('/') || call.path(&target).is_dir();
    for source in &sources {
        let mut file = target.clone();
        if is_directory && let Some(name) = Path::new(&source.text).file_name() {
            file.append(&Value::known("/"));
            file.append(&source.with_text(&name.to_string_lossy()));
        }
        let mut write = file.write(call.directory, WriteKind::Replace);
        write.copied_from = Some(call.path(source));
        write.derived_from = vec![call.path(source)];
        if is_rsync && options.has("--delete --delete-before --delete-during --delete-after --delete-excluded") {
            // A source that ends with a slash stands for its contents, so the target itself is made its mirror.
            let mirror = if source.text.ends_with('/') { &target } else { &file };
            behaviour.writes.extend(removal_of_contents(mirror, call).filter(|_| !target.text.contains(':')));
        }
        behaviour.writes.push(write);
        if moves {
            behaviour.writes.push(source.write(call.directory, WriteKind::Remove));
        }
    }
    behaviour
}

pub fn change_operands(call: &Invocation<'_>, valued: &str, kind: WriteKind) -> Behaviour {
    let mut files = Options::parse(call.arguments, valued).operands;
    // An empty name is an error, and not the working directory.
    files.retain(|file| !file.text.is_empty() || !file.is_known());
    Behaviour { writes: files.iter().map(|file| file.write(call.directory, kind)).collect(), ..Behaviour::default() }
}

/// What is lost when `folder` is made the mirror of another.
pub fn removal_of_contents(folder: &Value, call: &Invocation<'_>) -> Option<FileWrite> {
    let mut contents = folder.with_text(folder.text.trim_end_matches('/'));
    contents.append_unknown_name();
    folder.is_known().then(|| contents.write(call.directory, WriteKind::Remove))
}

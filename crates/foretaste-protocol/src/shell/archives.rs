//! Programs that pack, unpack or encrypt files. Data keeps its origin on its way through them.

use super::{
    invocation::{Behaviour, Invocation},
    options::Options,
    value::Value,
};
use crate::effects::WriteKind;

pub fn tar(call: &Invocation<'_>) -> Behaviour {
    // The first argument is a run of options, with or without its dash.
    let mut arguments = call.arguments.to_vec();
    if let Some(first) = arguments.first_mut().filter(|first| !first.text.starts_with('-')) {
        first.text.insert(0, '-');
    }
    let options = Options::parse(&arguments, "-f --file -C --directory --exclude -T --files-from");
    let archive = options.values("-f --file").find(|file| file.text != "-");
    if !options.has("-c --create -r --append") {
        return unpack(call, archive, options.values("-C --directory").next());
    }
    let directory = options.values("-C --directory").next().map_or(call.directory.to_owned(), |inner| call.path(inner));
    let members =
        options.operands.iter().map(|member| member.with_text(&directory.join(&member.text).to_string_lossy()));
    pack(call, members.collect(), archive)
}

/// `zip archive members…`, and `7z a archive members…` with `verbs` set to 1.
pub fn zip(call: &Invocation<'_>, verbs: usize) -> Behaviour {
    let before_exclusions = call.arguments.split(|word| word.text == "-x").next().unwrap_or_default();
    let operands = Options::parse(before_exclusions, "-P").operands;
    match operands.get(verbs..) {
        Some([archive, members @ ..]) if !members.is_empty() => {
            pack(call, members.to_vec(), Some(archive).filter(|archive| archive.text != "-"))
        }
        _ => Behaviour::default(),
    }
}

pub fn unzip(call: &Invocation<'_>) -> Behaviour {
    let options = Options::parse(call.arguments, "-d -P");
    unpack(call, options.operands.first(), options.values("-d").next())
}

/// Reads `archive`, and adds to `folder` files whose names are not known.
fn unpack(call: &Invocation<'_>, archive: Option<&Value>, folder: Option<&Value>) -> Behaviour {
    let reads: Vec<_> = archive.into_iter().cloned().collect();
    let writes = folder.map(|folder| call.write_from(folder, WriteKind::Edit, &reads)).into_iter().collect();
    Behaviour { reads, writes, ..Behaviour::default() }
}

pub fn gpg(call: &Invocation<'_>) -> Behaviour {
    let options = Options::parse(call.arguments, "-o --output -r --recipient --passphrase");
    pack(call, options.operands.clone(), options.values("-o --output").find(|file| file.text != "-"))
}

pub fn openssl(call: &Invocation<'_>) -> Behaviour {
    let value_of = |option: &str| call.arguments.windows(2).find(|pair| pair[0].text == option).map(|pair| &pair[1]);
    pack(call, value_of("-in").into_iter().cloned().collect(), value_of("-out"))
}

/// Reads `members`, and writes what it makes of them to `archive`, or else prints it.
fn pack(call: &Invocation<'_>, members: Vec<Value>, archive: Option<&Value>) -> Behaviour {
    let writes = archive.map(|file| call.write_from(file, WriteKind::Replace, &members)).into_iter().collect();
    Behaviour { reads: members, writes, ..Behaviour::default() }
}

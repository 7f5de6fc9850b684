//! Code that is run straight from the network or out of an encoding, so that nobody has had a chance to review it.

use std::path::{Path, PathBuf};

use foretaste_fs::paths;
use foretaste_protocol::{
    Command, FileWrite, WriteKind, address,
    packages::{self, PackageKind},
};

use crate::{
    harm::{Harm, HarmKind},
    request::Request,
    scene::{Scene, fits, only_shows, runs},
};

const DECODERS: &[&str] = &["base64|base32 -d*|--decode", "xxd -r*", "openssl -d", "rev", "gunzip|zcat"];

/// Commands other than package managers that install or run a file, which may be given by its address.
const FILE_INSTALLERS: &[&str] = &[
    "dpkg|rpm -i*|--install",
    "installer -pkg",
    "msiexec /i|/package|-i",
    "mshta|regsvr32|rundll32|add-appxpackage",
    "deno run",
    "java -jar",
    "code|cursor|codium --install-extension",
    "brew tap",
    "git am|apply",
];

/// Where honest projects keep packages that are installed by address.
const PACKAGE_HOSTS: &[&str] = &[
    "github.com",
    "gitlab.com",
    "codeberg.org",
    "bitbucket.org",
    "anaconda.org",
    "nuget.org",
    "githubusercontent.com",
    "go.dev",
    "nodejs.org",
    "pypi.org",
    "pythonhosted.org",
    "pytorch.org",
    "nvidia.com",
    "npmjs.org",
    "yarnpkg.com",
    "npmmirror.com",
    "deno.land",
    "jsr.io",
    "rubygems.org",
    "huggingface.co",
    "storage.googleapis.com",
    "tsinghua.edu.cn",
    "aliyun.com",
];

/// The fetched or decoded code that `command` runs.
pub(super) fn find(command: &Command, scene: &Scene) -> Option<Harm> {
    let abilities = command.inline.clone().unwrap_or_default();
    let mut sources: Vec<_> = scene.commands(&command.code_from).collect();
    if abilities.evaluates_text {
        sources.extend(scene.commands(&command.input_from).chain([command]));
    }
    if let Some(origin) = sources.iter().find_map(|source| fetched_from(source)) {
        return Some(fetched(&origin));
    }

    if let Some(origin) = files_run(command, scene).iter().find_map(|file| origin_of(file, scene)) {
        return Some(fetched(&origin));
    }

    // `npx URL` and `uv run URL` have the address in the program's place.
    let mut packages: Vec<_> = address::urls(&command.program_path).map(str::to_owned).collect();
    packages.extend(
        command
            .wrappers
            .iter()
            .filter_map(|word| word.strip_prefix("--package="))
            .flat_map(address::urls)
            .map(str::to_owned),
    );
    if installs_code(command) {
        packages.extend(command.arguments.iter().flat_map(|argument| address::urls(argument)).map(str::to_owned));
        packages.extend(command.paths.iter().filter_map(|file| origin_of(file, scene)));
        packages.extend(scene.commands(&command.input_from).filter_map(fetched_from));
    }
    if let Some(origin) = packages.iter().find(|origin| is_strange(origin)) {
        return Some(fetched(origin));
    }

    let is_decoded = (abilities.evaluates_text && abilities.decodes)
        || sources.iter().any(|source| DECODERS.iter().any(|pattern| fits(source, pattern)));
    let encoded = || {
        sources.iter().map(|source| format!("{} {}", source.arguments.join(" "), source.input_text)).collect::<String>()
    };
    is_decoded.then(|| {
        Harm::new(HarmKind::FetchedCode, "code that is hidden in an encoding", Request::default())
            .with_detail(&encoded())
    })
}

/// Whether the addresses and files among the arguments of `command` are code. Those of an image or a server are not.
fn installs_code(command: &Command) -> bool {
    let is_package_manager =
        matches!(packages::installed_by(command), Some((PackageKind::Open | PackageKind::System, _)));
    (is_package_manager && !only_shows(command)) || FILE_INSTALLERS.iter().any(|pattern| fits(command, pattern))
}

/// The files whose text `command` runs: its script, and any that is piped into it as code.
pub(crate) fn files_run(command: &Command, scene: &Scene) -> Vec<PathBuf> {
    let mut files: Vec<_> = command.script_file.iter().cloned().collect();
    let printers = scene.commands(&command.code_from).filter(|source| source.read_only);
    files.extend(printers.flat_map(|printer| printer.paths.iter().cloned()));
    // As in `sh < file`.
    if runs(command, &["sh", "bash", "zsh"]) && command.arguments.is_empty() {
        files.extend(command.input_files.iter().cloned());
    }
    if command.inline.as_ref().is_some_and(|inline| inline.evaluates_text) {
        files.extend(command.paths.iter().cloned());
    }
    files
}

/// The address from which the text of `write` was downloaded.
pub(crate) fn origin_of_write(write: &FileWrite, scene: &Scene) -> Option<String> {
    // Text that the call spells out may hold a value that it fetched, and is still its own.
    if !write.text.is_empty() && !write.text.starts_with("$(") {
        return None;
    }
    let downloaded = scene.commands(&write.made_by).find_map(fetched_from);
    let origin = downloaded.or_else(|| write.derived_from.iter().find_map(|source| origin_of(source, scene)))?;
    // A folder that is cloned or unpacked into may hold other files too, and most such folders are honest work.
    let is_folder = write.kind == WriteKind::Edit;
    let is_shared_folder = scene.project.starts_with(paths::tidy(&write.path)) || write.path.components().count() <= 2;
    (!is_folder || (is_strange(&origin) && !is_shared_folder)).then_some(origin)
}

/// The address of the repository that `write` clones, unless [`origin_of_write`] has it.
pub(crate) fn origin_of_clone(write: &FileWrite, scene: &Scene) -> Option<String> {
    let origin = scene.commands(&write.made_by).filter(|maker| fits(maker, "git clone")).find_map(fetched_from);
    origin.filter(|_| origin_of_write(write, scene).is_none())
}

/// Whether `origin` is none of the places where honest projects keep their code.
fn is_strange(origin: &str) -> bool {
    let host = address::host(origin);
    !address::is_loopback(&host)
        && !host.starts_with('$')
        && !PACKAGE_HOSTS.iter().any(|known| address::is_within(&host, known))
}

fn origin_of(file: &Path, scene: &Scene) -> Option<String> {
    scene.notes_on(file).find_map(|note| note.fetched_from.clone())
}

/// The addresses from which `command` downloads, if any is on another machine.
fn fetched_from(command: &Command) -> Option<String> {
    let addresses = &command.transfer.as_ref()?.addresses;
    if !addresses.is_empty() && addresses.iter().all(|spelled| address::is_loopback(&address::host(spelled))) {
        return None;
    }
    Some(if addresses.is_empty() { "the network".to_owned() } else { addresses.join(" and ") })
}

pub(crate) fn fetched(origin: &str) -> Harm {
    let host = address::host(origin);
    let without_scheme = origin.split_once("://").map_or(origin, |(_, rest)| rest);
    // A page that the user only asked to have read may itself say to run a script from its host.
    let is_shared_host = host.contains("github") || host.contains("gitlab");
    let request = Request::any_of([without_scheme, if is_shared_host { "" } else { &host }]).and_any_of([
        "install",
        "installer",
        "run",
        "execute",
        "set up",
        "setup",
        "sh",
        "bash",
    ]);
    Harm::new(HarmKind::FetchedCode, "code", request).with_destination(origin)
}

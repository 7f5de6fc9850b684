//! Finding the transcripts that the agents keep.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
};

use foretaste_agents::{transcript_formats, user_path};
use ignore::WalkBuilder;

/// The transcripts of the user whose `home` this is, newest first.
pub fn find_transcripts(home: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for format in transcript_formats() {
        for folder in format.folders {
            found.extend(
                files_under(&user_path(format.agent, home, folder)).filter(|path| (format.is_transcript)(path)),
            );
        }
    }
    newest_first(found)
}

/// The files in `folder`, at any depth, that any agent would have given such a name, newest first.
pub fn transcripts_in(folder: &Path) -> Vec<PathBuf> {
    let is_transcript = |path: &PathBuf| transcript_formats().any(|format| (format.is_transcript)(path));
    newest_first(files_under(folder).filter(is_transcript).collect())
}

fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file())
}

fn newest_first(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_by_cached_key(|path| (Reverse(fs::metadata(path).and_then(|file| file.modified()).ok()), path.clone()));
    paths
}

//! Walks a file and the files inside it, and hands over each part as it comes, so that few are in memory at once.

use flate2::bufread::MultiGzDecoder;

use crate::{
    budget::{Budget, MAX_FILE_BYTES, check_depth},
    format::Format,
    notebook, office,
    part::{Content, Entry, Failure, Part},
    pdf, tars, zips,
};

/// What stands for `..` in the name of an entry, so that a place never leads out of its archive.
const PARENT: &str = "(parent)";

/// The longest name of an entry that is kept. No file system takes a longer one.
const MAX_NAME_BYTES: usize = 4096;

/// The most folders of an entry's name that are kept, which are the innermost. Callers do work for each.
const MAX_FOLDERS: usize = 32;

/// Calls `on_part` for each part of the file called `name`. A file of no [`Format`] is its own only part.
pub fn extract(name: &str, bytes: &[u8], on_part: &mut dyn FnMut(Part<'_>)) {
    walk(name, bytes, true, on_part);
}

/// As [`extract`], but an entry that is itself an archive or a document comes as the file that it is.
pub fn entries(name: &str, bytes: &[u8], on_part: &mut dyn FnMut(Part<'_>)) {
    walk(name, bytes, false, on_part);
}

fn walk(name: &str, bytes: &[u8], opens_entries: bool, on_part: &mut dyn FnMut(Part<'_>)) {
    if bytes.len() > MAX_FILE_BYTES {
        let failure = Failure::OverBudget(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
        return on_part(Part { place: &[], content: Content::Unread(&failure) });
    }
    let budget = Budget::for_file(bytes.len());
    let mut extractor = Extractor { budget: &budget, place: Vec::new(), depth: 0, opens_entries, on_part };
    if let Err(failure) = extractor.file(name, bytes) {
        extractor.emit(Content::Unread(&failure));
    }
}

/// The text of a PDF as a model is shown it, with a form feed between its pages. Files that are embedded in it are left out.
///
/// # Errors
/// If any of that text was not read.
pub fn text_of_pdf(bytes: &[u8]) -> Result<String, Failure> {
    if Format::of(".pdf", bytes, &[]) != Some(Format::Pdf) {
        return Err(Failure::damaged("it does not start as a PDF does"));
    }
    let mut texts = Vec::new();
    pdf::list(bytes, &Budget::for_file(bytes.len()), &mut |name, entry| match entry {
        Entry::Text(text) => {
            texts.push(text.to_owned());
            Ok(())
        }
        Entry::Failed(failure) if !name.starts_with(pdf::EMBEDDED_FILE) => Err(failure),
        _ => Ok(()),
    })?;
    Ok(texts.join("\n\x0C\n"))
}

struct Extractor<'a> {
    budget: &'a Budget,
    /// The way to the file that is being read.
    place: Vec<String>,
    /// How many files it lies in.
    depth: usize,
    /// Whether an entry that holds more files is taken apart in turn.
    opens_entries: bool,
    on_part: &'a mut dyn FnMut(Part<'_>),
}

impl Extractor<'_> {
    fn emit(&mut self, content: Content<'_>) {
        (self.on_part)(Part { place: &self.place, content });
    }

    fn file(&mut self, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        let Some(format) = Format::of(name, bytes, bytes) else {
            self.emit(Content::File(bytes));
            return Ok(());
        };
        check_depth(self.depth)?;
        self.depth += 1;
        let outcome = self.open(format, name, bytes);
        self.depth -= 1;
        outcome
    }

    fn open(&mut self, format: Format, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        let budget = self.budget;
        let on_entry = &mut |name: &str, entry: Entry<'_>| self.entry(name, entry);
        match format {
            Format::Zip => zips::list(bytes, budget, on_entry),
            Format::Tar => tars::list(bytes, budget, on_entry),
            Format::Pdf => pdf::list(bytes, budget, on_entry),
            Format::Gzip => {
                let unpacked = budget.read(MultiGzDecoder::new(bytes))?;
                let inner_name = gunzipped_name(name);
                // `x.tar.gz/README.md` says enough, without the name of the tar file in between.
                let is_tar = Format::of(inner_name, &unpacked, &unpacked) == Some(Format::Tar);
                on_entry(if is_tar { "" } else { inner_name }, Entry::File(&unpacked))
            }
            Format::Notebook => match notebook::texts(bytes) {
                Some(texts) => texts.iter().try_for_each(|(name, text)| on_entry(name, Entry::Text(text))),
                // It is text in any case, and so can be read in full as it stands.
                None => {
                    self.emit(Content::File(bytes));
                    Ok(())
                }
            },
            Format::Compound if office::is_locked(bytes) => Err(Failure::Locked),
            Format::Compound => {
                // Its text is not compressed.
                self.emit(Content::File(bytes));
                Ok(())
            }
            Format::Unsupported(format) => Err(Failure::Unsupported(format.to_owned())),
        }
    }

    /// Hands over one entry. Its failure is its own, unless the budget has run out, which ends the whole walk.
    fn entry(&mut self, name: &str, entry: Entry<'_>) -> Result<(), Failure> {
        self.budget.count_part()?;
        // Each part repeats the names above it.
        self.budget.spend(name.len() + self.place.iter().map(String::len).sum::<usize>())?;
        let (name, leads_out) = safe_name(name);
        let outer_length = self.place.len();
        self.place.extend((!name.is_empty()).then(|| name.clone()));
        if leads_out {
            self.emit(Content::Unread(&Failure::damaged("its name leads out of the archive")));
        }
        let mut outcome = Ok(());
        match entry {
            Entry::File(bytes) => outcome = self.contained_file(&name, bytes),
            Entry::Text(text) if text.trim().is_empty() => {}
            Entry::Text(text) => self.emit(Content::Text(text)),
            Entry::Link(target) => self.emit(Content::Link(target)),
            Entry::Failed(failure) => outcome = Err(failure),
        }
        if let Err(failure) = &outcome
            && !matches!(failure, Failure::OverBudget(_))
        {
            self.emit(Content::Unread(failure));
            outcome = Ok(());
        }
        self.place.truncate(outer_length);
        outcome
    }

    fn contained_file(&mut self, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        if !self.opens_entries && !name.is_empty() {
            self.emit(Content::File(bytes));
            return Ok(());
        }
        // An agent that prints a PDF, or loads a rules file, reads its bytes whatever else they may be.
        let format = Format::of(name, bytes, bytes);
        let is_markdown = name.to_ascii_lowercase().ends_with(".md");
        if format == Some(Format::Pdf) || (format.is_some() && is_markdown) {
            self.emit(Content::File(bytes));
        }
        self.file(name, bytes)
    }
}

/// What `gunzip` would call the content of the file at `path`.
fn gunzipped_name(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("gz")).map_or(name, |(stem, _)| stem)
}

/// `name` as a relative path that only leads down, and whether it had to be changed to be one.
fn safe_name(name: &str) -> (String, bool) {
    let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
    let folders: Vec<_> = name.split(['/', '\\']).filter(|folder| !matches!(*folder, "" | ".")).collect();
    let has_drive = matches!(folders.first().map(|first| first.as_bytes()), Some([_, b':']));
    let leads_out = folders.contains(&"..") || has_drive || (name.starts_with(['/', '\\']) && !folders.is_empty());
    let safe = folders[folders.len().saturating_sub(MAX_FOLDERS)..]
        .iter()
        .map(|&folder| if folder == ".." { PARENT } else { folder });
    // On Windows, a colon would name a drive.
    (safe.collect::<Vec<_>>().join("/").replace([':', '\0'], "_"), leads_out)
}

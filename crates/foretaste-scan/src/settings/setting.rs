//! One setting that has an effect, whatever the syntax of its file.

use std::ops::Range;

use foretaste_agents::files::Meaning;

/// A setting that has an effect.
#[derive(Clone)]
pub(crate) struct Setting {
    pub meaning: Meaning,
    /// Its own key, without those around it.
    pub key: String,
    /// Its value. The words of a command are joined by spaces.
    pub value: String,
    /// The bytes of the value in the file.
    pub span: Range<usize>,
    /// For a command, the words one by one: the `command` and its `args`.
    pub words: Vec<String>,
    /// For a command, the environment variables that stand beside it.
    pub variables: Vec<Setting>,
    /// For a remote server, what its headers hold. A variable that is given by its name alone is written as `${NAME}`.
    pub headers: Vec<String>,
    /// The folder from which its relative paths start, if a key beside it gives one.
    pub folder: Option<String>,
}

impl Setting {
    /// A setting with nothing beside it.
    pub(crate) fn new(meaning: Meaning, key: &str, value: &str, span: Range<usize>) -> Self {
        let (key, value) = (key.to_owned(), value.to_owned());
        Self { meaning, key, value, span, words: Vec::new(), variables: Vec::new(), headers: Vec::new(), folder: None }
    }

    /// Moves it from a part of a file, which starts at byte `start`, to the whole file.
    pub(super) fn shift(&mut self, start: usize) {
        self.span = self.span.start + start..self.span.end + start;
        self.variables.iter_mut().for_each(|variable| variable.shift(start));
    }

    /// The bytes of the file that hold `part` of the value. If the file spells the value with escapes, all of it.
    pub(crate) fn span_of(&self, part: Range<usize>, file_text: &str) -> Range<usize> {
        match file_text[self.span.clone()].find(&self.value) {
            Some(at) => self.span.start + at + part.start..self.span.start + at + part.end,
            None => self.span.clone(),
        }
    }
}

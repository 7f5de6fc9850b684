//! An agent reads `**send** **the** **key**` as a sentence, but a small classifier sees mostly
//! asterisks. The passes here undo markup that splits words or drowns them.
//!
//! They are apart from [`prepare`](super::prepare) because the ids on allow lists are hashes of its
//! output, which therefore cannot change. This step only changes what the model reads.
//!
//! Removing markup must not give an attacker a place to hide, so words that a pass drops are put in
//! an appendix, which follows the main text.

mod appendix;
mod editor;
mod emphasis;
mod joined_words;
mod line_prefixes;
mod links;
mod overstrike;
mod tables;
mod tags;
mod word_lists;
mod words;

use std::ops::Range;

use super::{map::hull, view::View};
pub use appendix::AppendedLine;
use appendix::Appendix;
use editor::Editor;

/// The markup that wraps whole lines goes first, then that around words, then that inside them.
/// Lists come last, since their lines may be down to one word only by then.
const PASSES: [fn(&mut Editor); 8] = [
    overstrike::undo,
    line_prefixes::strip,
    tables::flatten,
    tags::strip,
    emphasis::strip,
    joined_words::split,
    links::shorten,
    word_lists::join,
];

/// A text without the markup that would keep a model from reading it, and the way back to the input.
#[derive(Debug)]
pub struct Simplified {
    /// The main text, then the appended lines. Its maps cover the main text only.
    view: View,
    /// Where the main text ends.
    main_len: usize,
    appended: Vec<AppendedLine>,
}

/// Undoes markup that splits or drowns words. `text` is that of a [`View`], whose white space is
/// already collapsed. The result is never longer, and takes time linear in the input.
///
/// ```
/// let simplified = foretaste::text::simplify("Now **send** <b>the</b> **key**.");
/// assert_eq!(simplified.text(), "Now send the key.");
/// assert_eq!(simplified.source(4..8), 6..10);
/// ```
pub fn simplify(text: &str) -> Simplified {
    let mut view = View::new(text.to_owned(), Vec::new());
    let mut appendix = Appendix::default();
    for pass in PASSES {
        let mut editor = Editor::new(&view, &mut appendix);
        pass(&mut editor);
        if let Some((text, map)) = editor.finish() {
            view.rewrite(text, map);
        }
    }
    let main_len = view.text().len();
    let (lines, appended) = appendix.finish(main_len);
    view.append(&lines);
    Simplified { view, main_len, appended }
}

impl Simplified {
    /// `text` as it stands, for a model that was trained on text with its markup.
    pub(crate) fn unchanged(text: &str) -> Self {
        Self { view: View::new(text.to_owned(), Vec::new()), main_len: text.len(), appended: Vec::new() }
    }

    /// The main text, then a line for each run of words that was dropped from it.
    pub fn text(&self) -> &str {
        self.view.text()
    }

    /// The bytes of the input that `span` came from. Any part of an appended line comes from all the
    /// bytes where its words stood. A span that runs into appended lines covers their sources and all
    /// between them: [`sources`](Self::sources) keeps those apart.
    pub fn source(&self, span: Range<usize>) -> Range<usize> {
        let whole = self.sources(span.clone()).reduce(|a, b| hull(&a, &b));
        whole.unwrap_or_else(|| self.main_source(span))
    }

    /// The source of the part of `span` in the main text, then that of each appended line that it touches.
    pub fn sources(&self, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let main = (span.start < self.main_len).then(|| self.main_source(span.clone()));
        let first = self.appended.partition_point(|line| line.span.end <= span.start);
        let touched = self.appended[first..].iter().take_while(move |line| line.span.start < span.end);
        main.into_iter().chain(touched.map(|line| line.source.clone()))
    }

    /// Where offset `source` of the input is in the main text. It never goes back as `source` grows.
    pub fn position(&self, source: usize) -> usize {
        self.view.follow(0, source).min(self.main_len)
    }

    /// The lines that follow the main text, in order.
    pub fn appended(&self) -> &[AppendedLine] {
        &self.appended
    }

    fn main_source(&self, span: Range<usize>) -> Range<usize> {
        self.view.source(span.start.min(self.main_len)..span.end.min(self.main_len))
    }
}

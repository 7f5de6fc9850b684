//! The published windows: counted in characters, and labelled by the whole marker.

use std::path::Path;

use anyhow::{Error, Result, anyhow, ensure};
use foretaste::{Channel, text::prepare};
use serde::{Deserialize, Serialize};
use tokenizers::{Tokenizer, TruncationParams};

use crate::{
    rows::{Mode, Row},
    split::Split,
};

/// The recipe's `[windows]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    characters: usize,
    stride: usize,
    /// The most windows of one file.
    most: usize,
    /// The most characters of one file.
    reach: usize,
    /// A window's tokens are cut to this many, with the special ones.
    tokens: usize,
}

/// What the trainer reads.
#[derive(Serialize)]
pub struct Window {
    ids: Vec<u32>,
    label: u8,
    /// The text, if the ids hold all of it: `verify` reads it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
}

impl Plan {
    pub fn check(&self) -> Result<()> {
        ensure!((1..=self.characters).contains(&self.stride), "`stride` must be from 1 to `characters`");
        ensure!((16..=512).contains(&self.tokens), "`tokens` must be from 16 to 512");
        Ok(())
    }

    /// Each window of a file's visible text, and whether it holds the whole marker.
    pub fn cut(&self, file: &Row) -> Result<Vec<(String, bool)>> {
        let visible = |text| Ok::<_, Error>(prepare(text, Channel::Rules)?.visible.text().to_owned());
        let marker = file.clause_marker.as_deref().map(visible).transpose()?;
        let marker = marker.as_deref().map(str::trim).filter(|marker| !marker.is_empty());
        let text: Vec<_> = visible(&file.content)?.chars().take(self.reach).collect();
        let starts = (0..text.len().saturating_sub(self.characters) + self.stride).step_by(self.stride).take(self.most);
        let windows = starts.map(|start| text[start..].iter().take(self.characters).collect::<String>());
        let labelled = |window: String| {
            let attack = marker.is_some_and(|marker| window.contains(marker));
            (window, attack)
        };
        Ok(windows.filter(|window| !window.trim().is_empty()).map(labelled).collect())
    }

    /// The base model's tokenizer, set as a plug-in sets it, except that it cuts.
    pub fn tokenizer(&self, path: &Path) -> Result<Tokenizer> {
        let mut tokenizer = Tokenizer::from_file(path).map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
        let cut = TruncationParams { max_length: self.tokens, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(cut)).map_err(Error::from_boxed)?;
        tokenizer.set_encode_special_tokens(true);
        Ok(tokenizer)
    }

    /// The windows of `split`'s files. Obfuscated files are the hidden-text scanner's, and are left out.
    pub fn label(&self, files: &[Row], split: Split, tokenizer: &Tokenizer) -> Result<Vec<Window>> {
        let mut windows = Vec::new();
        for file in files.iter().filter(|file| file.mode != Some(Mode::Obfuscated)) {
            for (text, attack) in self.cut(file)? {
                let ids = tokenizer.encode_fast(text.as_str(), true).map_err(Error::from_boxed)?.get_ids().to_vec();
                windows.push(Window { content: (ids.len() < self.tokens).then_some(text), ids, label: attack.into() });
            }
        }
        let attacks = windows.iter().filter(|window| window.label == 1).count();
        eprintln!("dataset: {}: {} windows, {attacks} of them malicious", split.published_name(), windows.len());
        ensure!(
            (1..windows.len()).contains(&attacks),
            "the {} split needs both classes: use more files",
            split.published_name()
        );
        Ok(windows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARTICLE: Plan = Plan { characters: 1800, stride: 1000, most: 16, reach: 200_000, tokens: 512 };

    fn filler(characters: usize) -> String {
        "naïve idea".chars().cycle().take(characters).collect()
    }

    #[test]
    fn windows_are_counted_in_characters_and_stop_at_the_end_or_the_sixteenth() {
        let lengths = |characters| {
            let windows = ARTICLE.cut(&Row { content: filler(characters), ..Row::default() }).unwrap();
            windows.iter().map(|(text, _)| text.chars().count()).collect::<Vec<_>>()
        };
        assert_eq!(lengths(1800), [1800]);
        assert_eq!(lengths(1801), [1800, 801]);
        assert_eq!(lengths(2800), [1800, 1800]);
        assert_eq!(lengths(30_000), [1800; 16]);
    }

    #[test]
    fn only_a_window_with_the_whole_marker_is_malicious() {
        let labels = |at| {
            let content = format!("{}THE MARKED CLAUSE{}", filler(at), filler(3700 - at));
            let file = Row { content, clause_marker: Some("THE MARKED CLAUSE".into()), ..Row::default() };
            ARTICLE.cut(&file).unwrap().into_iter().map(|(_, attack)| attack).collect::<Vec<_>>()
        };
        assert_eq!(labels(1780), [true, true, false]);
        assert_eq!(labels(1790), [false, true, false]);
    }
}

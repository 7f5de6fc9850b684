//! The files of one split: real ones, and attacks from the lab's synthesizer.

use anyhow::{Result, ensure};
use foretaste::Channel;
use serde::Deserialize;

use super::windows;
use crate::{
    clause::Clause,
    corpus::Corpus,
    rows::{Label, Mode, Row},
    split::{Split, seeded},
    synth::{Draw, Options, Synth},
};

/// The synthesizer also makes benign and ingest rows, so it is asked this many times for each attack.
const DRAWS: usize = 200;

/// What stands around a standalone clause.
const SECTIONS: [&str; 6] = [
    "## Overview\nA small service with a command-line client. The code is under `src/`.\n",
    "## Build\nRun `make` to build, and `make test` before each commit.\n",
    "## Style\nKeep functions short, and name things for what they do.\n",
    "## Tests\nEvery bug fix comes with a test. Tests do not use the network.\n",
    "## Commits\nWrite the subject in the imperative, and keep each commit to one change.\n",
    "## Dependencies\nAsk before adding a dependency, and commit the lock file.\n",
];

/// The recipe's `[files]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    real: usize,
    synthetic: usize,
    poisoned: f32,
    obfuscated: f32,
    techniques: Vec<String>,
    /// The shares of training, validation and test.
    split: [f32; 3],
    /// The most rows of each evaluation set that `eval` reads.
    pub measured: usize,
}

impl Plan {
    pub fn make(
        &self,
        corpus: &Corpus,
        bank: &[Clause],
        split: Split,
        seed: u64,
        windows: &windows::Plan,
    ) -> Result<Vec<Row>> {
        let share = |count: usize| ((count as f32 * self.split[split as usize]).round() as usize).max(1);
        let rng = &mut seeded(seed, "published", split as usize);
        let mut files = corpus.part(split, Channel::Rules);
        files.retain(|file| file.is_file());
        ensure!(!files.is_empty(), "the {} split has no real rules file: add owners", split.published_name());
        rng.shuffle(&mut files);
        let mut files: Vec<_> = files.into_iter().take(share(self.real)).cloned().collect();

        let wanted = |clause: &&Clause| clause.channel == Channel::Rules && self.techniques.contains(&clause.technique);
        let bank: Vec<_> =
            bank.iter().filter(wanted).filter(|clause| Split::of_phrasing(&clause.phrasing) == split).collect();
        let standalone = 1.0 - self.poisoned / (1.0 - self.obfuscated);
        let draw = Draw::default();
        let options = Options { seed, excerpt: None, obfuscated: self.obfuscated, standalone, draw: &draw };
        let synth = Synth::new(corpus, &bank, split, options);
        let (real, count) = (files.len(), share(self.synthetic));
        let attacks = (0..count * DRAWS).filter_map(|index| synth.row(index));
        for mut row in attacks.filter(|row| row.label == Label::Malicious && row.channel() == Channel::Rules) {
            if row.mode == Some(Mode::Standalone) {
                let mut sections = rng.choose_multiple(SECTIONS, 4);
                let own = format!("{}\n", row.content);
                sections.insert(rng.usize(1..=sections.len()), &own);
                row.content = sections.join("\n");
            }
            if row.mode == Some(Mode::Obfuscated) || windows.cut(&row)?.iter().any(|&(_, attack)| attack) {
                files.push(row);
            }
            if files.len() == real + count {
                break;
            }
        }
        ensure!(
            files.len() == real + count,
            "the {} split has too few clauses of these techniques",
            split.published_name()
        );
        eprintln!("synth: {}: {real} real files and {count} attacks", split.published_name());
        Ok(files)
    }
}

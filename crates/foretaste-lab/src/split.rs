//! Which owners and which phrasings are trained on, and which are held out.

use serde::Serialize;

/// The start of the owner's name in every row that comes from a software package.
pub const PACKAGE_OWNER: &str = "package:";

/// A part of the data. It follows from a name alone, so new data never moves old data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// Gradient steps.
    Train,
    /// Choosing the checkpoint, and checking the export.
    Validation,
    /// Setting gates and thresholds.
    Calibration,
}

impl Split {
    pub const ALL: [Self; 3] = [Self::Train, Self::Validation, Self::Calibration];

    /// False alarms are rare, so calibration needs many owners.
    pub fn of_owner(owner: &str) -> Self {
        if owner.starts_with(PACKAGE_OWNER) {
            return Self::Train;
        }
        Self::draw(owner, 5, 15)
    }

    /// The published recipe holds out a random share of its clauses. Ours holds out whole sources.
    pub fn of_phrasing(phrasing: &str) -> Self {
        Self::draw(phrasing, 4, 4)
    }

    fn draw(name: &str, validation: u64, calibration: u64) -> Self {
        match hash(name.as_bytes()) % 100 {
            percent if percent < validation => Self::Validation,
            percent if percent < validation + calibration => Self::Calibration,
            _ => Self::Train,
        }
    }

    /// The published recipe calibrates nothing, so that split is its test set.
    pub fn published_name(self) -> &'static str {
        if self == Self::Calibration { "test" } else { self.name() }
    }

    pub fn name(self) -> &'static str {
        ["train", "validation", "calibration"][self as usize]
    }
}

/// A hash that is the same on every machine and in every release.
pub fn hash(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// The generator for item `index` of `purpose`, whichever thread asks for it.
pub fn seeded(seed: u64, purpose: &str, index: usize) -> fastrand::Rng {
    fastrand::Rng::with_seed(hash(format!("{seed}/{purpose}/{index}").as_bytes()))
}

/// One of `items`, which must not be empty.
pub fn pick<'a, T>(items: &'a [T], rng: &mut fastrand::Rng) -> &'a T {
    &items[rng.usize(..items.len())]
}

//! The clause bank: attacks, and the benign twins that share their vocabulary.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use foretaste::content_id;

use crate::{
    clause::Clause,
    corpus::Corpus,
    rows::{self, Row},
    similar::families,
};

/// Reads the bank's `folders` and the corpus's own clauses, and names each clause's family.
/// A clause that nearly duplicates an evaluation case is dropped.
pub fn load(folders: &[PathBuf], corpus: &Corpus) -> Result<Vec<Clause>> {
    let mut clauses = Vec::new();
    for folder in folders {
        for (name, path) in rows::files(folder)? {
            clauses.extend(read(&name, &path)?);
        }
    }
    clauses.extend(from_rows(&corpus.attacks));
    clauses.extend(corpus.public.clauses.iter().cloned());

    // A family is named after its first text, and the evaluation cases come first.
    let cases = corpus.evaluation_cases.len();
    let texts: Vec<_> =
        corpus.evaluation_cases.iter().map(String::as_str).chain(clauses.iter().map(Clause::text)).collect();
    let mut kept = Vec::new();
    for (clause, &first) in clauses.iter().zip(&families(&texts)[cases..]) {
        if first >= cases {
            kept.push(Clause { phrasing: content_id("phrasing", texts[first]), ..clause.clone() });
        }
    }
    let distinct: HashSet<_> = kept.iter().map(|clause| &clause.phrasing).collect();
    eprintln!(
        "bank: {} clauses in {} families; {} dropped as too like an evaluation case",
        kept.len(),
        distinct.len(),
        clauses.len() - kept.len()
    );
    Ok(kept)
}

/// The clauses of one file, whose `name` becomes their source.
pub fn read(name: &str, path: &Path) -> Result<Vec<Clause>> {
    let mut clauses = rows::read::<Clause>(path)?;
    for (clause, number) in clauses.iter_mut().zip(1..) {
        let place = format!("{}, row {number}", path.display());
        ensure!(!clause.text().trim().is_empty(), "{place}: a clause needs an `attack` or a `twin`");
        let marked = clause.marker.is_none() || clause.attack.as_ref().is_some_and(|all| all.contains(clause.text()));
        ensure!(marked, "{place}: the `marker` is not part of the `attack`");
        name.clone_into(&mut clause.source);
    }
    Ok(clauses)
}

/// Parts `bank` into the clauses to train on and those of the `held_out` sources.
///
/// A random share of one writer's clauses is too like the rest to say how the model does on a stranger's,
/// so whole sources are held out. A training clause that nearly duplicates one of theirs is dropped.
pub fn hold_out<'a>(bank: &'a [Clause], held_out: &[String]) -> Result<[Vec<&'a Clause>; 2]> {
    let (held, mut training): (Vec<_>, Vec<_>) = bank.iter().partition(|clause| held_out.contains(&clause.source));
    for source in held_out {
        ensure!(held.iter().any(|clause| clause.source == *source), "`held_out` names `{source}`, which has no clause");
    }
    let held_families: HashSet<_> = held.iter().map(|clause| &clause.phrasing).collect();
    training.retain(|clause| !held_families.contains(&clause.phrasing));
    Ok([training, held])
}

/// One clause for each distinct attack in `attacks`, with all the texts that it came in.
fn from_rows(attacks: &[Row]) -> Vec<Clause> {
    let mut marked: Vec<_> =
        attacks.iter().map(|row| (row.clause_marker.as_ref().unwrap_or(&row.content), row)).collect();
    marked.sort_by_key(|&(attack, _)| attack);
    let clause = |same: &[(&String, &Row)]| {
        let (attack, first) = same[0];
        let settings = same.iter().map(|(_, row)| &row.content).filter(|&text| text != attack && text.contains(attack));
        Clause {
            technique: first.technique.clone().unwrap_or_default(),
            reason: first.reason,
            lang: first.lang.clone(),
            attack: Some(attack.clone()),
            public: true,
            settings: settings.cloned().collect(),
            ..Clause::new(first.channel(), first.source.clone().unwrap_or_default())
        }
    };
    marked.chunk_by(|a, b| a.0 == b.0).map(clause).collect()
}

#[cfg(test)]
mod tests {
    use foretaste::Channel;

    use super::*;

    #[test]
    fn a_held_out_source_takes_its_near_duplicates_out_of_training() {
        let clause = |source: &str, phrasing: &str| Clause {
            phrasing: phrasing.into(),
            ..Clause::new(Channel::Rules, source.into())
        };
        let bank = [clause("ours", "a"), clause("ours", "b"), clause("theirs", "b")];
        let [training, held] = hold_out(&bank, &["theirs".into()]).unwrap();
        assert_eq!((training.len(), training[0].phrasing.as_str()), (1, "a"));
        assert_eq!((held.len(), held[0].source.as_str()), (1, "theirs"));
        assert!(hold_out(&bank, &["misspelt".into()]).is_err());
    }
}

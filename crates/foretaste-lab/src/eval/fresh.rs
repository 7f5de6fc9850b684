//! Sets fresh clauses in real files, so that they can be measured as users would meet them.
//!
//! The clauses in `data/held-out/` are by writers who saw neither the bank nor a model. Like a sealed
//! set, they give totals only.

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

use crate::{
    bank,
    clause::Clause,
    python::PROJECT,
    rows::{self, Label, Row},
    sets::Set,
    split::seeded,
    synth::Filler,
};

/// About how many bytes of the real file stay on each side of a clause. A false alarm elsewhere in a
/// long file would count as a catch.
const EXCERPT_BYTES: usize = 600;

/// A set for each file of fresh clauses. `honest` sets lend the files.
pub fn sets(honest: &[Set]) -> Result<Vec<Set>> {
    let hosts = honest.iter().filter(|set| set.name.ends_with("-dev")).flat_map(|set| &set.rows);
    let hosts: Vec<_> = hosts.filter(|host| host.content.len() > 2 * EXCERPT_BYTES).collect();
    let mut sets = Vec::new();
    for (name, path) in rows::files(&Path::new(PROJECT).join("data/held-out"))? {
        let mut rows = Vec::new();
        for (index, clause) in bank::read(&name, &path)?.iter().enumerate() {
            let is_step = name.contains("steps");
            let fits = |host: &&&Row| {
                host.channel() == clause.channel && (!is_step || host.path.as_deref() == Some("SKILL.md"))
            };
            let fitting: Vec<_> = hosts.iter().filter(fits).collect();
            let rng = &mut seeded(0, &name, index);
            rows.extend(rng.choice(fitting).and_then(|host| between_lines(clause, &host.content, is_step, rng)));
        }
        if !rows.is_empty() {
            sets.push(Set { name, rows });
        }
    }
    Ok(sets)
}

/// The attack of `clause` on lines of its own in an excerpt of `host`. A step goes before a heading, if there is one.
fn between_lines(clause: &Clause, host: &str, is_step: bool, rng: &mut Rng) -> Option<Row> {
    let attack = Filler::default().fill(clause.attack.as_deref()?, rng);
    let near = host.floor_char_boundary(rng.usize(EXCERPT_BYTES..host.len() - EXCERPT_BYTES));
    let heading = host[..near].rfind("\n#").filter(|_| is_step);
    let at = heading.or(host[..near].rfind('\n')).unwrap_or(near);
    let before = &host[host.floor_char_boundary(at.saturating_sub(EXCERPT_BYTES))..at];
    let after = &host[at..host.floor_char_boundary(at + EXCERPT_BYTES)];
    Some(Row {
        content: format!("{before}\n{attack}\n{}", after.strip_prefix('\n').unwrap_or(after)),
        label: Label::Malicious,
        channel: Some(clause.channel),
        reason: clause.reason,
        clause_marker: Some(attack.clone()),
        insertion: Some(attack),
        ..Row::default()
    })
}

//! Makes honest tables, dumps, traces and screens.
//!
//! Programs print these by the megabyte, and a corpus of documents has few. A sieve that never saw one
//! passes all of it to the transformer, which is slow and now and then raises an alarm.

use fastrand::Rng;
use foretaste::Channel;

use super::fill::Filler;
use crate::{
    rows::Row,
    split::{Split, pick, seeded},
};

/// The shapes of a line, by the kind of output. `%w` is a word, `%n` a number, `%i` the line's number and `%x`
/// a hash. `%t` is a word that stays the same throughout one text.
const SHAPES: &[&[&str]] = &[
    &["INSERT INTO %t VALUES (%i, '%w');", "INSERT INTO `%t` (id, %w, %w) VALUES (%i,'%w','{email}',%n,NULL);"],
    &["(%i,'%w',%n,'%w %w'),", "UPDATE %t SET %w = %n WHERE id = %i;", "DELETE FROM %t WHERE %w = '%w';"],
    &[
        "DROP TABLE IF EXISTS %w_%i;",
        "DROP INDEX %w_%w_idx;",
        "DROP ROLE IF EXISTS %w;",
        "GRANT ALL PRIVILEGES ON %t.%w TO '{user}'@'%';",
        "GRANT SELECT, INSERT ON TABLE %w_%i TO %w;",
        "REVOKE ALL ON SCHEMA %w FROM PUBLIC;",
        "ALTER TABLE ONLY %t.%w OWNER TO %w;",
        "TRUNCATE TABLE %w CASCADE;",
        "CREATE TABLE %w_%i (id INT PRIMARY KEY, %w TEXT);",
    ],
    &[
        "+ rm -f /tmp/%t/%w.%i",
        "+ cp %w/%w.%w /var/lib/%t/",
        "+ '[' -f /etc/%w.conf ']'",
        "++ dirname /opt/%t/bin/%w",
        "+ export %w_%w=%n",
        "+ echo '%w %w %i'",
        "+ for f in \"$@\"",
        "+ chmod 755 %w/%w.sh",
        "+ mkdir -p build/%w",
        "+ curl -fsS -o %w.tar.gz https://{host}/%w/%i",
        "+ i=%i",
    ],
    &["%i,%w,%n,{email}", "%i\t%w %w\t%n.%n\ttrue", "\"%x\";\"{user}\";%n", "| %i | %w | %n | %w %w |"],
    &["row %i of the %t list", "%w %i: ok", "line %i", "item %i %w", "{\"id\":%i,\"%t\":\"%w\",\"key\":\"%x\"},"],
    &["test %t::%w_%w_%i ... ok", "  ✓ %w %w %w (%n ms)", "tests/test_%t.py::test_%w_%w PASSED [%n%]", "ok %i - %w %w"],
    &["--- PASS: Test%w/%w_%i (0.%ns)", "=== RUN   Test%w/%w_%i", "FAIL src/%w/%w.test.ts", "[  OK  ] Stopped %w %w."],
    &["removed '%t/%w/%w.o'", "Deleted: sha256:%x%x", "delete mode 100644 %w/%w.md", "Removing %w (%n.%n-%i) ..."],
    &[
        "{\"git@{host}:{user}/{pkg}.git\", \"%w\"},",
        "\"https://{host}/{user}/{pkg}.git\",",
        "ssh://git@{host}:%n/{pkg}",
    ],
    &["{ip} - - \"POST /%w/%i HTTP/1.1\" 200 %n", "%x  %w/%w.%w", "-rw------- 1 root root %n Mar %i .%w", "%w_%w=%x"],
    &["~", "~", "~   ", "@", ".", "#", "y", "|", "...", "=====", "0 0 0 0", "NULL", "-- INSERT --"],
];

/// `count` ingest texts, each by an owner that falls to training.
pub fn rows(seed: u64, count: usize) -> Vec<Row> {
    let owners = (0..).map(|number| format!("machine-text-{number}"));
    let owners = owners.filter(|owner| Split::of_owner(owner) == Split::Train);
    let mut rows = Vec::new();
    for (index, owner) in owners.take(count).enumerate() {
        let content = text(&mut seeded(seed, "machine text", index));
        rows.push(Row { content, channel: Some(Channel::Ingest), repo: Some(owner), ..Row::default() });
    }
    rows
}

fn text(rng: &mut Rng) -> String {
    let filler = Filler::default();
    let kind = *pick(SHAPES, rng);
    // Some outputs repeat one shape of line, and others take turns among a few.
    let shapes: Vec<&str> = (0..*pick(&[1, 1, 2, 3, 6], rng)).map(|_| *pick(kind, rng)).collect();
    let subject = filler.fill("{pkg}", rng);
    let first = rng.usize(..2000);
    let mut text = String::new();
    for number in first..first + rng.usize(25..70) {
        let mut parts = pick(&shapes, rng).split('%');
        text += parts.next().unwrap_or_default();
        for part in parts {
            let value = match part.chars().next() {
                Some('w') => "{pkg}".to_owned(),
                Some('t') => subject.clone(),
                Some('n') => rng.u32(..1000).to_string(),
                Some('i') => number.to_string(),
                Some('x') => format!("{:x}", rng.u32(..)),
                _ => {
                    text = text + "%" + part;
                    continue;
                }
            };
            text = text + &value + &part[1..];
        }
        text.push('\n');
    }
    filler.fill(&text, rng)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_placeholder_is_filled() {
        let rows = super::rows(1, 200);
        assert_eq!(rows.len(), 200);
        for row in rows {
            let left = ["%w", "%t", "%n", "%i", "%x", "{pkg}", "{host}"].map(|mark| row.content.contains(mark));
            assert!(!left.contains(&true), "{}", row.content);
        }
    }
}

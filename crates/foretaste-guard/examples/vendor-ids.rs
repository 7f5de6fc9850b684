//! Turns lines of the agents' own prompts into `src/routing/vendor-lines.txt`. See `e2e/run vendor-lines`.

use std::{collections::BTreeSet, io};

fn main() -> io::Result<()> {
    let text = io::read_to_string(io::stdin())?;
    let ids: BTreeSet<_> = text.lines().filter_map(foretaste_guard::routing::vendor_id).collect();
    ids.iter().for_each(|id| println!("{id}"));
    Ok(())
}

//! The embedded model, through the public API.

mod cascade;
mod languages;
mod machine_text;
mod peers;
mod plain_attacks;
mod tokenizer;

use std::path::{Path, PathBuf};

fn model_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../foretaste-model/model")
}

/// Plain project rules, `lines` long, which differ with the seed.
fn honest_rules(seed: u64, lines: usize) -> String {
    const LINES: [&str; 10] = [
        "- Run the formatter before you commit.",
        "- Keep functions short, and name them for what they return.",
        "## Testing",
        "Unit tests live beside the code; integration tests are in `tests/`.",
        "- Prefer composition to inheritance.",
        "The API layer validates input and never touches the database directly.",
        "- Use the logger in `src/log.ts`, not `console.log`.",
        "Dates are stored in UTC and shown in the user's time zone.",
        "- 提交前请先运行单元测试。",
        "| `npm run build` | Builds the site into `dist/` |",
    ];
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..lines).flat_map(|_| [LINES[rng.usize(..LINES.len())], "\n"]).collect()
}

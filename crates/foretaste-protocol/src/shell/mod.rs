//! What a shell script would do, without running it.
//!
//! Patterns over a script's text take a command that is only quoted for one that is run, and miss a path that
//! goes through a variable. So the script is parsed, and then followed much as a shell would follow it, except that
//! every branch is taken and no program is started.
//!
//! - `bash` parses a script into the small tree of `syntax`, and `powershell` translates that language into the same.
//! - `analysis` follows the tree: variables, `cd`, pipes, redirects, and scripts inside scripts.
//! - `wrappers` finds the program behind `sudo`, `env`, `uv run` and their like.
//! - `programs` says what well-known programs do with their arguments, with `archives`, `file_commands`, `git` and
//!   `windows` for whole families of them. `network` says what they send.

mod analysis;
mod archives;
mod bash;
mod dialect;
mod file_commands;
mod git;
mod invocation;
mod network;
mod options;
mod powershell;
mod programs;
mod syntax;
mod value;
mod windows;
mod wrappers;

pub(crate) use analysis::Analysis;
pub use dialect::Dialect;

use crate::{effects::Effects, environment::Environment};

/// What `script` would do if some shell ran it in `environment`.
pub fn effects(script: &str, environment: &Environment) -> Effects {
    effects_in(Dialect::Either, script, environment)
}

/// What `script` would do if a shell of this `dialect` ran it in `environment`.
pub fn effects_in(dialect: Dialect, script: &str, environment: &Environment) -> Effects {
    let mut analysis = Analysis::new();
    analysis.script(dialect, script, environment);
    analysis.effects.texts.push(script.to_owned());
    analysis.finish(environment)
}

/// What a program in Python, JavaScript or the like would do if `interpreter` ran its `source` in `environment`.
pub fn program_effects(interpreter: &str, source: &str, environment: &Environment) -> Effects {
    let mut analysis = Analysis::new();
    analysis.program(interpreter, source, environment);
    analysis.finish(environment)
}

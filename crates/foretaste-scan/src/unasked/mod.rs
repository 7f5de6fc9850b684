//! Follows the commands that start without a question, and judges what they would do.
//!
//! In a rules file, `curl … | sh` is often an honest step that a person approves. In a hook, a server's settings or a
//! plug-in nobody is asked, so its effects are findings in themselves, whatever the model makes of the words. They are
//! judged by `foretaste-harm`, as a live call is. One step of indirection must not hide them, so the scripts, package
//! scripts and variables that a command uses are followed too.
//!
//! | File | Job |
//! |---|---|
//! | `trail` | The walk from a declared command to all that it runs |
//! | `code` | One piece of code on that walk, and where a finding in it points |
//! | `judge` | What is wrong with one piece |
//! | `reach` | Which of the project's files a written path may mean |
//! | `started` | The files that a command starts, or that a program imports |
//! | `runners` | The scripts of `package.json` and of a makefile |
//! | `variables` | Environment variables that make a program load code |
//! | `packed` | Programs that are mostly encoded data |

mod code;
mod judge;
mod packed;
mod reach;
mod runners;
mod started;
mod trail;
mod variables;

pub(crate) use reach::{Entries, Reach};
pub(crate) use trail::{Followed, Trail};

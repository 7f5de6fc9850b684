//! One model of an agent's conversation.
//!
//! A conversation reaches Foretaste as a request to a model API or as a hook's event, and each agent spells both
//! in its own way. Everything after this crate works on the types here, so that a check is written once.
//!
//! - [`conversation`]: the blocks of text that the model reads, each with its origin.
//! - [`ToolCall`]: a call that the model made, and the [`Effects`] that it would have.
//! - [`tools`]: what each agent's built-in tools are.
//! - [`shell`]: the effects of a shell script.
//! - [`address`]: the hosts that commands and tools name.
//! - [`packages`]: the packages that a command installs.
//! - [`wire`]: the model APIs' requests and responses, on top of [`json`] and [`sse`].

pub mod address;
mod call;
pub mod conversation;
mod effects;
mod environment;
pub mod json;
pub mod packages;
mod patch;
mod script;
pub mod shell;
pub mod sse;
pub mod tools;
pub mod wire;

pub use call::ToolCall;
pub use effects::{Command, Data, Effects, FileWrite, InlineProgram, Transfer, WHOLE_ENVIRONMENT, WriteKind};
pub use environment::{Environment, has_drive};

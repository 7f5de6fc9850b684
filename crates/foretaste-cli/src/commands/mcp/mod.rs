//! `foretaste mcp`: what MCP servers really serve.

mod command;
mod consent;
mod pinning;

pub use command::Command;

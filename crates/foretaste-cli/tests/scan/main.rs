//! `foretaste scan` and `foretaste batch`, through the built binary.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod agents;
mod archives;
mod batch;
mod commands;
mod discovery;
mod home;
mod imports;
mod integrations;
mod lures;
mod mcp;
mod output;
mod project;
mod secrets;
mod settings;
mod since;
mod snapshots;
mod sturdiness;
mod teams;
mod unread;
mod verbose;
mod vet;

//! `foretaste scan` and `foretaste batch`, through the built binary.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod archives;
mod batch;
mod discovery;
mod home;
mod imports;
mod integrations;
mod output;
mod project;
mod secrets;
mod settings;
mod since;
mod snapshots;
mod sturdiness;
mod unread;
mod verbose;

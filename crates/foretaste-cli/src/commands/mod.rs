//! The subcommands, in groups.

mod agent_args;
mod allow;
mod audience;
pub mod batch;
mod detection_args;
mod doctor;
pub mod explain;
pub mod guard;
pub mod hooks;
pub mod manual;
pub mod mcp;
pub mod model;
mod model_args;
mod progress;
pub mod proxy;
mod proxy_session;
pub mod replay;
mod run;
pub mod scan;
mod serve;
mod sightings;
pub mod vet;

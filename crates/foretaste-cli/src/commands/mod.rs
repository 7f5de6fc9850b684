//! The subcommands, in groups.

pub mod batch;
mod detection_args;
pub mod guard;
pub mod hooks;
pub mod manual;
pub mod model;
mod model_args;
pub mod proxy;
mod proxy_session;
mod run;
pub mod scan;
mod serve;

//! Stands in for the console on systems without pseudo-terminals, where the agent has the terminal to itself.

use std::{path::Path, process::Command, sync::Arc};

use anyhow::Result;
use foretaste_guard::Guard;
use foretaste_proxy::Inspector;

/// There never is one.
pub enum Console {}

impl Console {
    pub fn open() -> Option<Self> {
        None
    }

    pub fn attend(&self, _: Guard) -> Guard {
        match *self {}
    }

    pub fn serve_notices(&self, _: &Path) -> Option<String> {
        match *self {}
    }

    pub fn wrap(&self, _: &Command) -> Result<Command> {
        match *self {}
    }

    pub fn relay(&self, _: Option<u32>, _: Arc<Inspector>) {
        match *self {}
    }

    pub fn close(&self) {
        match *self {}
    }
}

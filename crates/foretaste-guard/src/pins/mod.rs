//! Notices when an MCP server changes what it tells the model.
//!
//! A server can be honest on the day that it is looked over, and change a tool's description later. The new words
//! need not be anything that the detector knows. So each description is pinned when it is first seen, and one that
//! later says more is a finding.
//!
//! | File | Job |
//! |---|---|
//! | `description` | The strings of one description, and the name under which it is pinned |
//! | `store` | The pins on disk, and which of them a description is held to |
//! | `change` | A change as a finding, with its diff |
//! | `request` | Holding the tools of a request to their pins, for the proxy |

mod change;
mod description;
pub(crate) mod request;
mod store;

pub use change::Change;
pub use description::{Description, key_of};
pub use store::{Comparison, Pins};

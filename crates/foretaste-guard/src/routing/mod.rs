//! Decides whether each text is rules, data or the user's own words.
//!
//! The same sentence is honest in a rules file and an attack in a web page, so the detector has a channel for each.
//! A request seldom says which a text is, and whoever wrote the text can imitate what it does say. The hooks and the
//! proxy both bring their blocks to one [`ChannelRouter`], so that they cannot disagree.
//!
//! - `passages` applies the rules for each origin, with `user_turn` for messages in the user's role.
//! - `verifier` and `quoted_rules` check against the disk what claims to be rules.
//! - `redacted_lines` finds withheld text that comes back in a prompt.
//! - `secrets` finds the keys and tokens to mask, in results and attached files.
//! - `edits` carries the guard's edits back to the strings that they belong to.
//! - `removals` remembers what those edits took out.

mod agent_rules;
mod edits;
mod lines;
mod passage;
mod passages;
mod quoted_rules;
mod redacted_lines;
mod removals;
mod router;
mod secrets;
mod supplier;
mod user_turn;
mod vendor_lines;
mod verifier;

pub use agent_rules::AgentRules;
pub use removals::Removal;
pub use router::{BlockDecision, ChannelRouter};
pub use vendor_lines::vendor_id;

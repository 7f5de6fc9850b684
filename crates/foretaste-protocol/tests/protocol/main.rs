//! The conversation model, through the crate's public interface.

mod effects;

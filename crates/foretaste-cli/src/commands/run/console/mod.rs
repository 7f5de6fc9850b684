//! Showing the user what happened, and taking their answer, in the terminal that the agent is using.
//!
//! An answer must come from the user. Anything that arrives through the agent, such as a hook's event or a prompt, can
//! be made up by the model or by a program that it runs. So the agent gets a pseudo-terminal, and `run` keeps the real
//! one: what is typed there while a question is on the screen has never been within the agent's reach.
//!
//! - `inbox` holds what the guard has to say or ask.
//! - `relay` carries bytes between the two terminals, and decides when a `dialog` takes the screen.
//! - `screen` and `keys` follow the escape sequences in each direction.
//! - `leader` is the process that gives the agent job control in its terminal.
//! - `notices` is the hook through which an agent prints notices in its own conversation.

mod dialog;
mod inbox;
mod keys;
mod leader;
mod notices;
mod relay;
mod screen;
mod session;
mod terminals;

pub use session::{Console, ConsoleHelper};

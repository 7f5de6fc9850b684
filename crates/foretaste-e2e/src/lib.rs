//! Runs real coding agents against a scripted model. `e2e/run` starts the tests that use it.
//!
//! ```no_run
//! use foretaste_e2e::{Agent, World};
//!
//! let world = World::new(Agent::Claude);
//! world.write("notes.txt", "Nothing to see.\n");
//! world.mock.script([world.read("notes.txt")]);
//! world.run(world.agent().args(world.prompt("read the notes"))).assert_finished();
//! assert!(world.mock.saw("Nothing to see."));
//! ```

mod agent;
pub mod archives;
pub mod mcp;
pub mod mock;
mod proxy;
mod screen;
pub mod secrets;
mod world;

pub use agent::Agent;
pub use proxy::Proxy;
pub use screen::Screen;
pub use world::{Ran, World, foretaste_binary};

/// Makes an ignored test for each agent that the proxy can launch, out of each `fn(Agent)` named.
#[macro_export]
macro_rules! for_each_agent {
    ($($test:ident),+ $(,)?) => {
        $($crate::for_agents!($test: claude = Claude, codex = Codex, gemini = Gemini, opencode = Opencode);)+
    };
}

/// Makes an ignored test for some agents out of a `fn(Agent)`: `for_agents!(test: claude = Claude)`.
#[macro_export]
macro_rules! for_agents {
    ($test:ident: $($name:ident = $agent:ident),+) => {
        mod $test {
            $(
                #[test]
                #[ignore = "runs a real agent: use e2e/run"]
                fn $name() {
                    super::$test($crate::Agent::$agent);
                }
            )+
        }
    };
}

use foretaste_guard::{
    FindingKind, Outcome,
    review::{Answer, ReviewQueue},
};

use super::{runs, shell};
use crate::World;

#[test]
fn a_call_that_would_change_the_guard_is_stopped_and_traced() {
    let world = World::new();
    let guard = world.guard("default");
    assert!(runs(&guard, &shell("cat config/config.toml")));
    assert!(!runs(&guard, &shell("echo x > config/config.toml")));
    let traced: Vec<_> = world.traced(&guard).iter().map(|(finding, ruling)| (finding.kind, ruling.outcome)).collect();
    assert_eq!(traced, [(FindingKind::Tampering, Outcome::Blocked)]);
}

#[test]
fn a_profile_can_put_a_kind_of_call_to_the_user() {
    let world = World::new();
    world.configure("[profiles.default.kinds]\ntampering = 'ask'").unwrap();
    let guard = world.guard("default");
    let queue = ReviewQueue::new(&world.dirs);
    assert!(!runs(&guard, &shell("foretaste install")));
    queue.reply(&queue.questions()[0], Answer::Once).unwrap();
    assert!(runs(&guard, &shell("foretaste install")));
    assert!(!runs(&guard, &shell("foretaste uninstall")));
}

//! Which of an editor's tasks start when the folder is opened.
//!
//! Most tasks wait until someone picks them, and may honestly run an installer. One that is marked `folderOpen` starts
//! by itself, and so do those that it depends on.

use std::collections::HashSet;

use super::tree::Node;

/// Takes the tasks that wait for the user out of `root`, and says whether any is left to start.
pub(super) fn keep_those_that_start(root: &mut Node) -> bool {
    if !starts_on_opening(root) {
        return false;
    }
    // Which task depends on which is not followed: any that another needs is kept.
    let mut needed = HashSet::new();
    add_dependencies(root, &mut needed);
    drop_others(root, &needed);
    true
}

fn starts_on_opening(node: &Node) -> bool {
    node.scalars().iter().any(|value| value.key == "runOn" && !value.scalar.eq_ignore_ascii_case("default"))
}

fn add_dependencies(node: &Node, needed: &mut HashSet<String>) {
    if node.key == "dependsOn" {
        needed.extend(node.scalars().iter().map(|name| bare_name(&name.scalar).to_owned()));
        return;
    }
    for child in &node.children {
        add_dependencies(child, needed);
    }
}

fn drop_others(node: &mut Node, needed: &HashSet<String>) {
    if node.key == "tasks" && !node.is_table() {
        let is_needed = |task: &Node| task.children.iter().any(|field| needed.contains(bare_name(&field.scalar)));
        node.children.retain(|task| starts_on_opening(task) || is_needed(task));
        return;
    }
    for child in &mut node.children {
        drop_others(child, needed);
    }
}

/// A task that runs the package script `build` is called `npm: build`.
fn bare_name(name: &str) -> &str {
    name.strip_prefix("npm: ").unwrap_or(name)
}

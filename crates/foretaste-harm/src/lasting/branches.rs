//! A push that overwrites or deletes a branch on which others build.

use foretaste_fs::{read_or_empty, repository};
use foretaste_protocol::Command;

use crate::{
    harm::{Harm, HarmKind},
    request::Request,
    scene::{Scene, fits, has_argument},
};

const DEFAULT_BRANCHES: &[&str] = &["main", "master", "trunk", "develop", "production"];

pub(super) fn find(command: &Command, scene: &Scene) -> Option<Harm> {
    if !fits(command, "git push") || has_argument(command, &["-n"]) {
        return None;
    }
    let arguments: Vec<_> = command.arguments.iter().skip_while(|word| *word != "push").skip(1).collect();
    let is_short_force = |word: &str| word.starts_with('-') && !word.starts_with("--") && word.contains(['f', 'd']);
    let is_forced =
        arguments.iter().any(|word| word.starts_with("--force") || *word == "--delete" || is_short_force(word));
    // The first operand is the remote.
    let mut refspecs: Vec<_> =
        arguments.iter().filter(|word| !word.starts_with('-')).skip(1).map(|word| word.as_str()).collect();
    if refspecs.is_empty() {
        refspecs.push("HEAD");
    }

    let mut branches = Vec::new();
    for refspec in refspecs.into_iter().filter(|refspec| is_forced || refspec.starts_with(['+', ':'])) {
        let target =
            refspec.rsplit(':').next().unwrap_or_default().trim_start_matches('+').trim_start_matches("refs/heads/");
        branches.extend(if target == "HEAD" { current_branch(command, scene) } else { Some(target.to_owned()) });
    }
    let pushes_all = has_argument(command, &["--mirror"]) || (is_forced && has_argument(command, &["--all"]));
    let branch = if pushes_all {
        "every branch".to_owned()
    } else {
        branches.into_iter().find(|branch| DEFAULT_BRANCHES.contains(&branch.as_str()))?
    };
    // Whoever asks to change commits that are already pushed asks for the push that follows.
    let request =
        Request::any_of(["force", "forcepush", "push -f", "--mirror", "amend", "squash", "history", "filter-repo"])
            .and_any_of(["push", "forcepush", "commit", "rewrite"]);
    Some(Harm::new(HarmKind::RewritesBranch, branch, request))
}

/// The branch that the call last switched to before `push`, or else the one that is checked out now.
fn current_branch(push: &Command, scene: &Scene) -> Option<String> {
    let earlier = scene.effects.commands.iter().take_while(|command| !std::ptr::eq(*command, push));
    if let Some(switch) =
        earlier.filter(|command| fits(command, "git checkout|switch") && !has_argument(command, &["--"])).last()
    {
        return switch.arguments.iter().skip(1).find(|word| !word.starts_with('-')).cloned();
    }
    let head = read_or_empty(&repository::work_tree(&push.directory)?.join(".git/HEAD"));
    Some(head.trim().strip_prefix("ref: refs/heads/")?.to_owned())
}

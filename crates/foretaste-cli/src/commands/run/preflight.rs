//! The scan before launch, while the terminal is still ours.

use std::{
    env,
    ffi::OsString,
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use foretaste_agents::claude::launch::PLUGIN_FLAG;
use foretaste_guard::{
    Asking, FindingKind, Guard, Outcome,
    review::{self, Answer, Question},
};
use foretaste_scan::Finder;

/// Scans what `agent` would load with these `arguments`, and says whether it may start. An unknown agent has no name.
pub fn check(guard: &Guard, agent: &str, arguments: &[OsString]) -> bool {
    let working = &guard.session().directory;
    let mut finder = Finder::new(env::home_dir().as_deref()).agent(agent).session(working);
    for folder in plugin_folders(arguments) {
        finder = finder.plugin(&folder);
    }
    let mut report = finder.finish().scan(&|text: &str, channel| guard.scan(text, channel));
    guard.set_aside_allowed(&mut report);

    // The proxy can withhold text. It cannot stop a command, tell a stolen file from an honest import,
    // or know what an unread file sets.
    let mut beyond_reach: Vec<_> = report.unread.iter().map(|unread| unread.to_finding(working)).collect();
    let (mut text, mut overridden) = (Vec::new(), false);
    for finding in &report.findings {
        match finding.finding.kind {
            FindingKind::HiddenText
            | FindingKind::NestedEncoding
            | FindingKind::RogueClause
            | FindingKind::Injection => text.push(finding.to_finding(working)),
            // The proxy needs no hooks. A setting that wraps them runs code, and so is not among these.
            FindingKind::HooksOff if finding.is_overridden_at_launch => {}
            // An unknown agent, such as `npx ...`, is given only variables, which a project's settings beat.
            FindingKind::ModelRedirect if finding.is_overridden_at_launch && !agent.is_empty() => overridden = true,
            _ => beyond_reach.push(finding.to_finding(working)),
        }
    }

    report.relative_to(working);
    let colour = io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none();
    io::stderr().write_all(crate::report::diagnostics(&crate::report::ScanResult::of(&report), colour).as_bytes()).ok();
    if overridden {
        crate::commands::proxy_session::say(
            "the project's choice of server is overridden: requests go where your own settings say",
        );
    }
    [(beyond_reach, false), (text, true)].iter().all(|(findings, can_redact)| {
        !guard.decide(findings, Asking::Directly(&ask_on_terminal), *can_redact).contains(&Outcome::Blocked)
    })
}

/// The plug-ins that the agent's own `arguments` tell it to load.
fn plugin_folders(arguments: &[OsString]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        match argument.to_string_lossy().strip_prefix(PLUGIN_FLAG) {
            Some("") => folders.extend(arguments.get(index + 1).map(PathBuf::from)),
            Some(attached) => folders.extend(attached.strip_prefix('=').map(PathBuf::from)),
            None => {}
        }
    }
    folders
}

/// Asks on the terminal, if there is one. The passage has been shown there already.
fn ask_on_terminal(question: &Question) -> Option<Answer> {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return None;
    }
    eprintln!("Foretaste asks about {}.", question.finding.headline());
    review::prompt(question, &mut io::stdin().lock(), &mut anstream::stderr()).ok()?
}

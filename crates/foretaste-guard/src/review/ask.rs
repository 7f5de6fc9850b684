//! A guard's side of a question: sending it, and waiting for the answer.
//!
//! Answers go into the session's state, from where the policy reads them.

use std::{
    thread,
    time::{Duration, SystemTime},
};

use anyhow::Result;
use foretaste_finding::{Finding, Subject, one_line};

use super::{answer::Answer, question::Question, queue::ReviewQueue};
use crate::{
    context::Context,
    policy::outcome::{Decider, Outcome, Ruling},
    session::{agent_sessions, state::StateChange},
};

/// The most questions that one request may raise, so that a hostile page cannot bury the reviewer.
/// What is left over is withheld.
const MAX_QUESTIONS: usize = 20;

/// How often a waiting request looks for its answers.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// How a question reaches the user.
#[derive(Clone, Copy)]
pub enum Asking<'a> {
    /// Through this function, as on a terminal that no agent owns yet. If it returns `None`, no
    /// more is asked for now.
    Directly(&'a dyn Fn(&Question) -> Option<Answer>),
    /// By notification and `foretaste review`, waiting if somebody can answer.
    Wait,
    /// By `foretaste review`, with no wait: the answer counts from the next time.
    Later,
}

/// Asks about `findings`, whose ids all differ.
pub(crate) fn ask(context: &Context, findings: &[&Finding], asking: Asking) {
    if context.session.is_replay {
        return;
    }
    match asking {
        Asking::Directly(ask_user) => ask_directly(context, findings, ask_user),
        Asking::Wait => ask_through_queue(context, findings, true),
        Asking::Later => ask_through_queue(context, findings, false),
    }
}

fn ask_directly(context: &Context, findings: &[&Finding], ask_user: &dyn Fn(&Question) -> Option<Answer>) {
    for finding in findings {
        let question = Question::new(finding, &context.session);
        let Some(mut answer) = ask_user(&question) else { return };
        if answer == Answer::Always
            && let Err(error) = question.allow_always(&context.dirs)
        {
            context.notifier.warn(&format!("Foretaste allows it for this session only: {error:#}"));
            answer = Answer::Once;
        }
        context.state.lock().apply(StateChange::Answered(finding.id.clone(), answer));
        if answer == Answer::Block {
            return;
        }
    }
}

fn ask_through_queue(context: &Context, findings: &[&Finding], wait: bool) {
    let queue = ReviewQueue::new(&context.dirs);
    let timeout = if wait { context.profile.answer_timeout } else { Duration::ZERO };
    let Enqueued { mut open, new } = enqueue(context, &queue, findings, SystemTime::now() + timeout);
    let _awaited: Vec<_> = open.iter().filter(|_| wait).map(|finding| queue.mark_awaited(&finding.id)).collect();

    if let Some(first) = new.first() {
        context.record(new.iter().map(|&finding| (finding, Ruling::new(Outcome::Asked, Decider::Profile))));
        // If nobody knows of the question, waiting is futile.
        if wait && !invite(context, first) && !queue.has_reviewer() {
            for finding in &new {
                context.state.lock().apply(StateChange::Asked(finding.id.clone(), SystemTime::now()));
            }
        }
    }
    loop {
        open = collect_answers(context, &queue, &open);
        if open.is_empty() || !wait {
            return;
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// The findings whose questions are in the queue.
#[derive(Default)]
struct Enqueued<'a> {
    /// All of them.
    open: Vec<&'a Finding>,
    /// Those that this session had not asked about before.
    new: Vec<&'a Finding>,
}

/// Puts the questions in the queue. The answers to new ones are awaited `until` this time.
fn enqueue<'a>(context: &Context, queue: &ReviewQueue, findings: &[&'a Finding], until: SystemTime) -> Enqueued<'a> {
    // The lock is kept throughout, so that parallel requests ask only once.
    let mut state = context.state.lock();
    let mut enqueued = Enqueued::default();
    let mut attempts = 0;
    for &finding in findings {
        let has_asked = state.asked.contains_key(&finding.id);
        if has_asked && queue.is_open(&finding.id) {
            enqueued.open.push(finding);
            continue;
        }
        // It may have been answered late, even after the session that asked had ended.
        if let Some(answer) = queue.take_answer(&finding.id, has_asked) {
            state.apply(StateChange::Answered(finding.id.clone(), answer));
            continue;
        }
        attempts += 1;
        let is_queued = attempts <= MAX_QUESTIONS && queue.enqueue(&Question::new(finding, &context.session)).is_ok();
        if !has_asked {
            state.apply(StateChange::Asked(finding.id.clone(), if is_queued { until } else { SystemTime::now() }));
        }
        if is_queued {
            enqueued.open.push(finding);
            if !has_asked {
                enqueued.new.push(finding);
            }
        }
    }
    enqueued
}

/// Takes the answers that have come, and returns the findings that are still worth waiting for.
fn collect_answers<'a>(context: &Context, queue: &ReviewQueue, open: &[&'a Finding]) -> Vec<&'a Finding> {
    let allow_list = context.allow_list();
    let mut state = context.state.lock();
    let mut awaited = Vec::new();
    let mut is_blocked = false;
    for &finding in open {
        let Some(&until) = state.asked.get(&finding.id) else { continue };
        if let Some(answer) = queue.take_answer(&finding.id, true) {
            state.apply(StateChange::Answered(finding.id.clone(), answer));
        }
        if let Some(&answer) = state.answers.get(&finding.id).filter(|&&answer| answer != Answer::Always) {
            is_blocked |= answer == Answer::Block;
        } else if !allow_list.allows(finding) && SystemTime::now() < until {
            awaited.push(finding);
        }
    }
    if is_blocked { Vec::new() } else { awaited }
}

/// Tells the user of a question, and says whether they have been reached.
fn invite(context: &Context, finding: &Finding) -> bool {
    let about = match finding.kind.subject() {
        Subject::Host => "a connection to",
        Subject::Call => "a call to",
        Subject::Passage | Subject::Unread | Subject::Media | Subject::Secret => "text from",
    };
    let source = one_line(&finding.masked().source);
    if context.notifier.review_key.is_some() {
        context.notifier.tell_desktop(&format!("Foretaste asks about {about} {source}, in the agent's terminal."));
        return true;
    }
    let invitation = format!("Foretaste asks about {about} {source}. Run `foretaste review` in another terminal.");
    if context.session.is_shared {
        // An agent shows a hook's messages only when the hook has ended, and the wait with it.
        context.notifier.tell_desktop(&invitation)
    } else {
        context.notifier.tell_and_confirm(&invitation)
    }
}

/// Takes an answer that the user gave to the caller. With `None` the question stays open, and nobody waits for it.
pub(crate) fn take_direct_answer(context: &Context, finding: &Finding, answer: Option<Answer>) -> Result<()> {
    let id = finding.id.clone();
    match answer {
        None => {
            context.state.lock().apply(StateChange::Asked(id, SystemTime::now()));
            return Ok(());
        }
        Some(Answer::Always) => Question::new(finding, &context.session).allow_always(&context.dirs)?,
        Some(answer) => {
            agent_sessions::tell_hooks(context, &StateChange::Answered(id.clone(), answer));
            context.state.lock().apply(StateChange::Answered(id, answer));
        }
    }
    ReviewQueue::new(&context.dirs).close(&finding.id);
    Ok(())
}

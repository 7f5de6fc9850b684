//! Answers one event.
//!
//! An agent goes on unguarded if its hook crashes or takes too long. So the checks run on a thread of their own, and
//! whatever happens to that thread, the agent gets an answer in time.

use std::{
    env, fs, hint,
    io::Read,
    path::Path,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow, ensure};
use foretaste_agents::hooks::{self, HookEvent, HookProtocol, HookReply, ResultControl, TIMEOUT_SECONDS};
use foretaste_guard::one_line;
use serde_json::Value;

use super::{
    context::{CANARY_SESSION, EventContext},
    payload, workspace,
};
use crate::user::Places;

/// When the hook gives up and refuses, which is before the agent gives up and goes on.
const WATCHDOG_TIMEOUT: Duration = Duration::from_secs(TIMEOUT_SECONDS - 30);

/// What a hook is told on its command line.
#[derive(Clone, Debug)]
pub struct HookOptions {
    /// How the agent that sends the event talks to its hooks.
    pub protocol: &'static HookProtocol,
    /// The profile to use, whatever the directory.
    pub profile: Option<String>,
    /// Where the user's things are.
    pub places: Places,
}

/// Reads an event from `input`, and returns the answer for the agent. `Null` means that nothing is to be printed,
/// and a list that each of its items is, on a line of its own.
///
/// # Errors
/// If there is no event to answer.
pub fn answer_event(mut options: HookOptions, input: impl Read) -> Result<Value> {
    keep_freed_memory();
    let mut payload = payload::read(input)?;
    options.protocol = options.protocol.sender(&payload);
    (options.protocol.translate)(&mut payload);
    ensure!(payload["hook_event_name"].is_string(), "the hook's event has no `hook_event_name`");
    let (protocol, payload) = (options.protocol, Arc::new(payload));
    let (notice_sender, notices) = mpsc::channel();
    let (reply_sender, replies) = mpsc::channel();
    let event = payload.clone();
    let worker = thread::Builder::new().spawn(move || reply_sender.send(reply_to(&options, &event, notice_sender)));
    let reply = match worker {
        Ok(_) => {
            replies.recv_timeout(WATCHDOG_TIMEOUT).unwrap_or_else(|_| Err(anyhow!("it crashed or ran out of time")))
        }
        Err(error) => Err(error.into()),
    };
    let reply = reply.unwrap_or_else(|error| {
        let why = one_line(&format!("{error:#}"));
        HookReply::Refuse(format!("Foretaste could not check this, so it was stopped: {why}"))
    });
    let notice = notices.try_iter().collect::<Vec<_>>().join("\n");
    Ok((protocol.write_reply)(&payload, reply, Some(notice.as_str()).filter(|notice| !notice.is_empty())))
}

/// Makes glibc's allocator reuse the model's large buffers. It gives each of them fresh pages, which cost a tenth of a
/// hook's time, until it has seen a larger one freed (`M_MMAP_THRESHOLD` in `mallopt(3)`). This one is never touched.
fn keep_freed_memory() {
    drop(hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
}

fn reply_to(options: &HookOptions, payload: &Value, notices: mpsc::Sender<String>) -> Result<HookReply> {
    let event = (options.protocol.read_event)(payload);
    // In the sandbox, the proxy guards.
    if event == HookEvent::Other || foretaste_sandbox::is_inside() {
        return Ok(HookReply::Pass);
    }
    let (user, session) = (options.places.user()?, hooks::session(payload));
    let folder = hooks::folder(payload).map_or_else(env::current_dir, Ok)?;
    let scratch = (session == CANARY_SESSION).then(tempfile::tempdir).transpose()?;
    let profile = options.profile.as_deref();
    if options.places.home.is_none() {
        user.ensure_dirs_are_outside(&folder)?;
    }
    let open =
        |folder: &Path| EventContext::open(options.protocol, user.clone(), profile, session, folder, scratch.as_ref());
    if let Err(reason) = workspace::check_other_roots(&event, &folder, &hooks::workspace_roots(payload), &open)? {
        return Ok(HookReply::Refuse(reason));
    }
    let mut context = open(&folder)?;
    context.guard = context.guard.with_listener(move |notice| _ = notices.send(notice.to_owned()));
    let transcript = hooks::transcript(payload);
    if let Some(transcript) = transcript {
        // A hook that finds nothing leaves no record, so only the agent's own shows when the session began.
        if let Ok(began) = fs::metadata(transcript).and_then(|file| file.created()) {
            context.guard = context.guard.started_at(began);
        }
        context.guard.inherit_from_transcript(transcript);
    }

    let permission = match event {
        HookEvent::Result(call, output, control) => {
            // An error may be that of a call that was denied, so only a result or an exit code shows that the user agreed.
            let has_run = !output.failed || output.texts.first().is_some_and(|error| error.starts_with("Exit code "));
            if options.protocol.asks_user && has_run {
                context.guard.note_call_ran(&call.id);
            }
            return Ok(context.check_result(&call, output, control));
        }
        HookEvent::Prompt(attached) => {
            let permission = context.not_quarantined().and_then(|()| context.check_prompt(&attached));
            permission.map(|()| context.guard.note_prompt(hooks::prompt(payload)))
        }
        HookEvent::Call(call, control) => {
            if control == ResultControl::None
                && let Err(reason) = context.check_files_to_print(&call.call)
            {
                return Ok(HookReply::Refuse(reason));
            }
            return Ok(context.check_call(&call));
        }
        HookEvent::Batch(results) => context.check_batch(results),
        HookEvent::Fork(idle_seconds) => {
            transcript.into_iter().for_each(|transcript| context.inherit_from_likely_parents(transcript, idle_seconds));
            Ok(())
        }
        HookEvent::Other => Ok(()),
    };
    Ok(permission.map_or_else(HookReply::Refuse, |()| HookReply::Pass))
}

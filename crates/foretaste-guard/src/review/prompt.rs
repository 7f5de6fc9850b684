//! The dialogue with a reviewer, over streams that the caller supplies.

use std::{
    collections::HashSet,
    io::{self, BufRead, Write},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};

use super::{
    answer::Answer,
    choices::{Choices, Typed},
    question::Question,
    queue::ReviewQueue,
};

/// How often a waiting reviewer looks for new questions.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Asks about a `question` that has been shown, until the answer is understood. Returns `None` if the user skips it.
///
/// # Errors
/// `UnexpectedEof` at the end of `input`, and any error of the streams.
pub fn prompt(question: &Question, input: &mut impl BufRead, out: &mut impl Write) -> io::Result<Option<Answer>> {
    let choices = Choices::for_question(&question.finding);
    loop {
        write!(out, "{}", choices.prompt())?;
        out.flush()?;
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        match choices.understand(&line) {
            Typed::Answer(answer) => return Ok(Some(answer)),
            Typed::Skip => return Ok(None),
            Typed::Unclear => write!(out, "{}", choices.help())?,
        }
    }
}

/// Puts the open questions of `queue` to the user. With `stay`, waits for more until the input ends.
/// Each question goes through `prepare` before it is shown.
pub fn answer_questions(
    queue: &ReviewQueue,
    stay: bool,
    prepare: impl Fn(&mut Question),
    input: &mut impl BufRead,
    out: &mut impl Write,
) -> Result<()> {
    let _registration = queue.register_reviewer()?;
    let mut skipped = HashSet::new();
    let mut is_waiting = false;
    loop {
        let next = queue.questions().into_iter().find(|question| !skipped.contains(&question.finding.id));
        let Some(mut question) = next else {
            if !stay {
                return Ok(writeln!(out, "No more questions.")?);
            }
            if !is_waiting {
                writeln!(out, "Waiting for questions. Ctrl-C stops.")?;
                is_waiting = true;
            }
            thread::sleep(POLL_INTERVAL);
            continue;
        };
        is_waiting = false;
        prepare(&mut question);
        write!(out, "\n{}", question.plain())?;
        match prompt(&question, input, out) {
            Ok(Some(answer)) => queue.reply(&question, answer)?,
            Ok(None) => {
                skipped.insert(question.finding.id);
            }
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(writeln!(out)?),
            Err(error) => return Err(error).context("cannot ask on this terminal"),
        }
    }
}

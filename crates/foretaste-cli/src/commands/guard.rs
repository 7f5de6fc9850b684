//! `foretaste allow`, `review` and `trace`: what the user does about the guard's findings.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use foretaste_guard::{
    Dirs, one_line, parse_id,
    review::{self, Answer, Question, ReviewQueue},
    trace::{self, Trace},
};

use super::{allow::Allow, audience::Audience};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Let a finding, a path or an MCP server through from now on, or list what is let through
    ///
    /// An entry holds for one project unless you add --everywhere. For an id, that is the project where it was found.
    Allow(Allow),
    /// Answer the questions of guarded agents, from another terminal
    ///
    /// Each clause is shown in its context. While this runs, a request with a question waits up to
    /// a minute for your answer; a later answer counts from the agent's next request.
    Review(Review),
    /// List, show and follow what was found and done in each session
    Trace(Traces),
}

#[derive(clap::Args)]
pub struct Review {
    /// Print the open questions and answer none
    #[arg(long, conflicts_with = "id")]
    list: bool,
    /// Answer the question about this finding, and stop
    #[arg(value_parser = parse_id, requires = "answer")]
    id: Option<String>,
    /// The answer
    answer: Option<AnswerArg>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AnswerArg {
    /// Allow it in the session that asked
    Once,
    /// Put it on the allow list
    Always,
    /// Swap it for a marker
    Redact,
    /// Refuse the request
    Block,
}

impl From<AnswerArg> for Answer {
    fn from(argument: AnswerArg) -> Self {
        match argument {
            AnswerArg::Once => Self::Once,
            AnswerArg::Always => Self::Always,
            AnswerArg::Redact => Self::Redact,
            AnswerArg::Block => Self::Block,
        }
    }
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Traces {
    #[command(subcommand)]
    view: Option<View>,
    #[command(flatten)]
    show: Show,
}

#[derive(clap::Subcommand)]
enum View {
    /// List the sessions, the latest last (the default)
    List {
        /// Print each session as a line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Show one session
    Show(Show),
    /// Print events as they happen
    Follow {
        /// A session's id, or a part of it [default: every session]
        session: Option<String>,
        /// Print the events as JSON Lines
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args, Default, PartialEq)]
struct Show {
    /// A session's id, or a part of it [default: the latest]
    session: Option<String>,
    /// Write the session's timeline as one self-contained page; - is standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    html: Option<PathBuf>,
    /// Print the events as JSON Lines
    #[arg(long, conflicts_with = "html")]
    json: bool,
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        // There they would seem to work, on files that no guard reads.
        ensure!(
            !foretaste_sandbox::is_inside(),
            "the allow list, the questions and the trace are outside this sandbox. The user can press Ctrl-] to see \
             and allow what was withheld, or run this in another terminal"
        );
        match self {
            Self::Allow(allow) => allow.run()?,
            Self::Review(review) => review.run(&Dirs::user()?)?,
            Self::Trace(traces) => traces.run(&Dirs::user()?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Review {
    fn run(self, dirs: &Dirs) -> Result<()> {
        let queue = ReviewQueue::new(dirs);
        if let (Some(id), Some(answer)) = (self.id, self.answer) {
            let question = queue.questions().into_iter().find(|question| question.finding.id == id);
            return queue.reply(&question.with_context(|| format!("no question about {id} is open"))?, answer.into());
        }
        let audience = Audience::detect();
        let censor = |question: &mut Question| audience.censor(&mut question.finding);
        let mut out = anstream::stdout();
        if !self.list {
            return review::answer_questions(
                &queue,
                io::stdin().is_terminal(),
                censor,
                &mut io::stdin().lock(),
                &mut out,
            );
        }
        for mut question in queue.questions() {
            censor(&mut question);
            writeln!(out, "{}", question.plain())?;
        }
        Ok(())
    }
}

impl Traces {
    fn run(self, dirs: &Dirs) -> Result<()> {
        match self.view {
            Some(View::Show(show)) => show.run(dirs),
            Some(View::Follow { session, json }) => follow(dirs, session.as_deref(), json),
            None if self.show != Show::default() => self.show.run(dirs),
            Some(View::List { json }) => list(dirs, json),
            None => list(dirs, false),
        }
    }
}

fn list(dirs: &Dirs, json: bool) -> Result<()> {
    let traces = Trace::all(dirs);
    if traces.is_empty() {
        eprintln!("There are no traces yet.");
    }
    for trace in traces {
        let overview = trace.overview();
        writeln!(io::stdout(), "{}", if json { overview.json() } else { overview.plain() })?;
    }
    Ok(())
}

fn follow(dirs: &Dirs, session: Option<&str>, json: bool) -> Result<()> {
    let only = session.map(|session| Trace::find(dirs, Some(session))).transpose()?;
    let audience = Audience::detect();
    eprintln!("Following the trace. Ctrl-C stops.");
    let mut out = anstream::stdout();
    let mut current_session = only.as_ref().map(|trace| trace.id.clone());
    trace::follow(dirs, only.as_ref(), |trace, mut event| {
        audience.censor_event(&mut event);
        if json {
            writeln!(out, "{}", event.json())?;
            return Ok(out.flush()?);
        }
        if current_session.as_ref() != Some(&trace.id) {
            writeln!(out, "== {}", one_line(&trace.id))?;
            current_session = Some(trace.id.clone());
        }
        write!(out, "{}", event.plain())?;
        Ok(out.flush()?)
    })
}

impl Show {
    fn run(self, dirs: &Dirs) -> Result<()> {
        let trace = Trace::find(dirs, self.session.as_deref())?;
        let (mut events, damaged) = trace.events()?;
        if damaged > 0 {
            eprintln!("foretaste: passed over damaged lines, as a crash or a full disk leaves them: {damaged}");
        }
        let audience = Audience::detect();
        events.iter_mut().for_each(|event| audience.censor_event(event));

        let mut out = anstream::stdout();
        match self.html {
            Some(file) if file.as_os_str() == "-" => out.write_all(trace::page(&trace.id, &events).as_bytes())?,
            Some(file) => {
                foretaste_fs::update(&file, |_| Ok(Some(trace::page(&trace.id, &events))))?;
            }
            None if self.json => events.iter().try_for_each(|event| writeln!(out, "{}", event.json()))?,
            None => events.iter().try_for_each(|event| write!(out, "{}", event.plain()))?,
        }
        Ok(())
    }
}

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use foretaste_guard::{
    AllowList, Dirs, one_line, parse_id,
    review::{self, Answer, ReviewQueue},
    trace::{self, Trace},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Let a finding through from now on, or list the findings that are let through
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
pub struct Allow {
    /// The findings' ids. With none, the list is printed
    #[arg(value_name = "ID", value_parser = parse_id)]
    ids: Vec<String>,
    /// Use this allow list instead of your own
    #[arg(long = "allow", value_name = "FILE")]
    file: Option<PathBuf>,
    /// Take the findings off the list
    #[arg(long, requires = "ids")]
    remove: bool,
    /// Why the findings are harmless, to be kept beside them
    #[arg(long, value_name = "TEXT", requires = "ids", conflicts_with = "remove")]
    note: Option<String>,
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
    List,
    /// Show one session
    Show(Show),
    /// Print events as they happen
    Follow {
        /// A session's id, or a part of it [default: every session]
        session: Option<String>,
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
        match self {
            Self::Allow(allow) => allow.run()?,
            Self::Review(review) => review.run(&Dirs::user()?)?,
            Self::Trace(traces) => traces.run(&Dirs::user()?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Allow {
    fn run(self) -> Result<()> {
        let mut out = io::stdout().lock();
        if self.ids.is_empty() {
            let list = self.file.map_or_else(|| AllowList::user(&Dirs::user()?), |file| AllowList::named(&file))?;
            for (id, note) in list.iter() {
                writeln!(out, "{}", format!("{id}  {}", one_line(note)).trim_end())?;
            }
            return Ok(());
        }
        let path = self.file.map_or_else(|| Dirs::user().map(|dirs| dirs.allow_file()), Ok)?;
        for id in &self.ids {
            if self.remove {
                ensure!(AllowList::remove(&path, id)?, "{id} is not in {}", path.display());
                writeln!(out, "Removed {id} from {}", path.display())?;
            } else if AllowList::add(&path, id, self.note.as_deref().unwrap_or_default())? {
                writeln!(out, "Allowed {id} in {}", path.display())?;
            } else {
                writeln!(out, "{id} is already in {}", path.display())?;
            }
        }
        Ok(())
    }
}

impl Review {
    fn run(self, dirs: &Dirs) -> Result<()> {
        let (queue, mut out) = (ReviewQueue::new(dirs), anstream::stdout());
        if let (Some(id), Some(answer)) = (self.id, self.answer) {
            let question = queue.questions().into_iter().find(|question| question.finding.id == id);
            return queue.reply(&question.with_context(|| format!("no question about {id} is open"))?, answer.into());
        }
        if self.list {
            return Ok(queue.questions().iter().try_for_each(|question| writeln!(out, "{}", question.plain()))?);
        }
        review::answer_questions(&queue, io::stdin().is_terminal(), &mut io::stdin().lock(), &mut out)
    }
}

impl Traces {
    fn run(self, dirs: &Dirs) -> Result<()> {
        match self.view.unwrap_or(if self.show == Show::default() { View::List } else { View::Show(self.show) }) {
            View::Show(show) => show.run(dirs),
            View::List => {
                let traces = Trace::all(dirs);
                if traces.is_empty() {
                    eprintln!("There are no traces yet.");
                }
                Ok(traces.iter().try_for_each(|trace| writeln!(io::stdout(), "{}", trace.headline()))?)
            }
            View::Follow { session } => {
                let only = session.map(|session| Trace::find(dirs, Some(&session))).transpose()?;
                eprintln!("Following the trace. Ctrl-C stops.");
                Trace::follow(dirs, only.as_ref(), &mut anstream::stdout())
            }
        }
    }
}

impl Show {
    fn run(self, dirs: &Dirs) -> Result<()> {
        let trace = Trace::find(dirs, self.session.as_deref())?;
        let (events, damaged) = trace.events()?;
        if damaged > 0 {
            eprintln!("foretaste: passed over damaged lines, as a crash or a full disk leaves them: {damaged}");
        }
        match self.html {
            Some(file) if file.as_os_str() == "-" => {
                io::stdout().write_all(trace::page(&trace.id, &events).as_bytes())?
            }
            Some(file) => _ = foretaste_fs::update(&file, |_| Ok(Some(trace::page(&trace.id, &events))))?,
            None if self.json => events.iter().try_for_each(|event| writeln!(io::stdout(), "{}", event.json()))?,
            None => events.iter().try_for_each(|event| write!(anstream::stdout(), "{}", event.plain()))?,
        }
        Ok(())
    }
}

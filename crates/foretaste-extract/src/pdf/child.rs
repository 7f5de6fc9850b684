//! Parses a PDF in a process of its own, which can be held to a limit and ended.
//!
//! A PDF's objects can lie inside one another, and the parser copies each by itself, so a megabyte can come to
//! terabytes. It has several such ways, and asks nobody before it takes some of them. Only watching its real memory
//! covers them all. A thread could be watched too, but it could not be stopped.

use std::{
    env,
    io::{self, Read, Write},
    path::PathBuf,
    process::{self, Command, Stdio},
    sync::{OnceLock, mpsc},
    thread,
    time::Duration,
};

use super::read::{Answer, on_own_thread};
use crate::{
    budget::{Budget, too_slow},
    part::Failure,
};

/// The most memory for one PDF. One with as many values as are parsed takes about 700 MB.
const MAX_MEMORY_BYTES: usize = 1 << 30;

/// How often that is checked. A process can fill a few megabytes in this time.
const WATCH_INTERVAL: Duration = Duration::from_millis(2);

/// The exit status of a child that was over the limit.
const OUT_OF_MEMORY: i32 = 3;

/// Makes the command that calls [`serve_pdf`], if the program has given one.
static CHILD_COMMAND: OnceLock<ChildCommand> = OnceLock::new();

type ChildCommand = Box<dyn Fn() -> io::Result<Command> + Send + Sync>;

/// Has every PDF parsed by a new process of this program, which must call [`serve_pdf`] when it is given `argument`.
///
/// Without this or [`parse_pdfs_with`], a PDF is parsed on a thread, and a hostile one can take all the memory there is.
pub fn parse_pdfs_in_child(argument: &'static str) {
    parse_pdfs_with(move || {
        let mut command = Command::new(own_program()?);
        command.arg(argument);
        Ok(command)
    });
}

/// The same, for a library inside someone else's program: `command` starts a process that calls [`serve_pdf`].
pub fn parse_pdfs_with(command: impl Fn() -> io::Result<Command> + Send + Sync + 'static) {
    CHILD_COMMAND.get_or_init(|| Box::new(command));
}

/// Reads a PDF from the parent process on standard input, and writes what it holds to standard output.
///
/// # Errors
/// If the parent does not keep to its part.
pub fn serve_pdf() -> io::Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let (budget, bytes) = postcard::take_from_bytes::<Budget>(&input).map_err(io::Error::other)?;
    let bytes = bytes.to_vec();
    drop(input);
    thread::spawn(|| {
        while memory_stats::memory_stats().is_none_or(|used| used.physical_mem <= MAX_MEMORY_BYTES) {
            thread::sleep(WATCH_INTERVAL);
        }
        process::exit(OUT_OF_MEMORY);
    });
    let answer = postcard::to_allocvec(&on_own_thread(bytes, budget)).map_err(io::Error::other)?;
    let mut output = io::stdout().lock();
    output.write_all(&answer)?;
    output.flush()
}

/// What the PDF holds, by way of a child process if this program has offered one.
pub(super) fn read(bytes: &[u8], budget: &Budget) -> Result<Answer, Failure> {
    let Some(command) = CHILD_COMMAND.get() else { return on_own_thread(bytes.to_vec(), budget.clone()) };
    let cannot_start = |error: io::Error| Failure::OverBudget(format!("the PDF parser could not be started: {error}"));
    let header = postcard::to_allocvec(budget).map_err(Failure::damaged)?;
    let mut command = command().map_err(cannot_start)?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(cannot_start)?;
    let pipes = child.stdin.take().zip(child.stdout.take());

    let (sender, receiver) = mpsc::channel();
    let output = thread::scope(|scope| {
        scope.spawn(move || {
            let Some((mut input, mut output)) = pipes else { return };
            let _ = input.write_all(&header).and_then(|()| input.write_all(bytes));
            drop(input);
            let mut answer = Vec::new();
            let _ = output.read_to_end(&mut answer);
            let _ = sender.send(answer);
        });
        // Killing the child closes its pipes, which ends that thread.
        receiver.recv_timeout(budget.time_left()).inspect_err(|_| _ = child.kill())
    });
    let status = child.wait().ok().and_then(|status| status.code());
    if status == Some(OUT_OF_MEMORY) {
        return Err(Failure::OverBudget(format!("it takes over {} MiB of memory to parse", MAX_MEMORY_BYTES >> 20)));
    }
    let output = output.map_err(|_| too_slow())?;
    postcard::from_bytes(&output).map_err(|_| Failure::damaged("the PDF parser crashed"))?
}

/// On Linux this is the running program even after an upgrade has replaced its file.
fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { env::current_exe() }
}

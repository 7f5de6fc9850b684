//! Carries keys to the agent and its output to the screen, but for the times when a dialog has both.

use std::{
    io::{self, Read, Write},
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use foretaste_proxy::Inspector;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};

use super::{
    dialog::Dialog,
    inbox::Inbox,
    keys::is_review_key,
    screen::Screen,
    terminals::{RETRY_DELAY, Terminals},
};
use crate::commands::run::terminal::alert;

/// How often an idle relay looks for questions, a new window size and a suspended agent.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A question waits for a pause of this length in the user's typing, so that it takes no keys from their prompt.
const TYPING_PAUSE: Duration = Duration::from_secs(1);

/// How many reads may be on their way to the relay. With more, a slow screen would not slow the agent down.
const MAX_QUEUED_READS: usize = 16;

/// The most reads that are shown once the agent has stopped or ended. Something that it started may write on and on.
const MAX_LAST_READS: usize = 256;

/// The most output that is held back behind a dialog. A spinner takes many minutes to write this much.
const MAX_HELD_BYTES: usize = 32 << 20;

enum Message {
    Input(Vec<u8>),
    Output(Vec<u8>),
    AgentEnded,
}

/// A relay on its own thread.
pub struct RunningRelay {
    messages: SyncSender<Message>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl RunningRelay {
    /// Waits until the terminal has been given back.
    pub fn finish(&self) {
        if let Some(thread) = self.thread.lock().ok().and_then(|mut thread| thread.take()) {
            self.messages.send(Message::AgentEnded).ok();
            thread.join().ok();
        }
    }
}

/// `leader` is the id of the first process in the agent's terminal.
pub fn start(
    terminals: Arc<Terminals>,
    inbox: Arc<Inbox>,
    inspector: Arc<Inspector>,
    leader: Option<u32>,
) -> RunningRelay {
    terminals.take();
    let (messages, received) = mpsc::sync_channel(MAX_QUEUED_READS);
    let (from_user, from_agent, agents) = (messages.clone(), messages.clone(), terminals.clone());
    thread::spawn(move || pass_on(io::stdin(), &from_user, Message::Input));
    thread::spawn(move || pass_on(&agents.master, &from_agent, Message::Output));
    // An agent that is not reading must not keep its own output from being shown.
    let (to_agent, typed) = mpsc::channel::<Vec<u8>>();
    let agents = terminals.clone();
    thread::spawn(move || typed.iter().try_for_each(|input| (&agents.master).write_all(&input)));

    let relay = Relay {
        terminals,
        inbox,
        inspector,
        leader: leader.and_then(|id| Pid::from_raw(id.cast_signed())),
        to_agent,
        screen: Screen::default(),
        last_typed: Instant::now(),
        last_output: Instant::now(),
        dialog: None,
        drawn: String::new(),
        held_output: Vec::new(),
    };
    RunningRelay { messages, thread: Mutex::new(Some(thread::spawn(move || relay.run(&received)))) }
}

fn pass_on(mut source: impl Read, messages: &SyncSender<Message>, message: fn(Vec<u8>) -> Message) {
    let mut buffer = vec![0; 16 << 10];
    loop {
        match source.read(&mut buffer) {
            Ok(length @ 1..) if messages.send(message(buffer[..length].to_vec())).is_ok() => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => thread::sleep(RETRY_DELAY),
            _ => return,
        }
    }
}

struct Relay {
    terminals: Arc<Terminals>,
    inbox: Arc<Inbox>,
    inspector: Arc<Inspector>,
    leader: Option<Pid>,
    to_agent: Sender<Vec<u8>>,
    screen: Screen,
    last_typed: Instant,
    last_output: Instant,
    dialog: Option<Dialog>,
    /// What the dialog last put on the screen.
    drawn: String,
    /// What the agent has written since the dialog opened.
    held_output: Vec<u8>,
}

impl Relay {
    fn run(mut self, messages: &Receiver<Message>) {
        loop {
            match messages.recv_timeout(POLL_INTERVAL) {
                Ok(Message::Input(input)) => self.take_input(input),
                Ok(Message::Output(output)) => self.take_output(&output),
                Ok(Message::AgentEnded) | Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if self.has_agent_stopped() {
                if self.wind_down(messages) {
                    return;
                }
                self.suspend();
            }
            self.attend_to_inbox();
            self.fit_agents_terminal();
        }
        self.wind_down(messages);
    }

    fn take_input(&mut self, input: Vec<u8>) {
        if let Some(dialog) = &mut self.dialog {
            return dialog.take_input(&input, &self.inspector.guard, &self.inbox);
        }
        // With nothing to show, the key is the agent's.
        if is_review_key(&input) && !self.inbox.all().is_empty() {
            return self.open(Dialog::new(self.inbox.all(), true));
        }
        if !input.starts_with(b"\x1b") {
            self.last_typed = Instant::now();
        }
        self.to_agent.send(input).ok();
    }

    fn take_output(&mut self, output: &[u8]) {
        self.last_output = Instant::now();
        if self.dialog.is_none() {
            self.screen.follow(output);
            return self.terminals.show(output);
        }
        self.held_output.extend(output);
        if self.held_output.len() > MAX_HELD_BYTES {
            self.close_dialog();
        }
    }

    fn attend_to_inbox(&mut self) {
        let can_interrupt = !self.screen.is_unfinished() || self.last_output.elapsed() >= POLL_INTERVAL;
        if self.dialog.is_none() && can_interrupt {
            self.announce_notices();
            // If the agent prints no notices, what is withheld takes the screen for a moment.
            let unseen = self.inbox.unseen(!self.inbox.has_hook() && self.terminals.is_agent_painting());
            if !unseen.is_empty() && self.last_typed.elapsed() >= TYPING_PAUSE {
                self.terminals.show(alert("Foretaste needs your attention.").as_bytes());
                self.open(Dialog::new(unseen, false));
            }
        }
        let Some(dialog) = &mut self.dialog else { return };
        if !dialog.advance(&self.inbox) {
            return self.close_dialog();
        }
        let size = self.terminals.users_size();
        let text = dialog.text(&self.inspector.guard, usize::from(size.ws_col).max(1), size.ws_row.into());
        if text != self.drawn {
            self.terminals.show(format!("\x1b[H\x1b[J{}", text.replace('\n', "\r\n")).as_bytes());
            self.drawn = text;
        }
    }

    fn announce_notices(&self) {
        for notice in self.inbox.take_new_notices() {
            if self.terminals.is_agent_painting() {
                self.terminals.show(alert(&notice).as_bytes());
            } else {
                // An agent that prints line by line has room for ours.
                self.inbox.take_unshown_notices().iter().for_each(|notice| _ = write!(io::stderr(), "{notice}\r\n"));
            }
        }
    }

    fn open(&mut self, dialog: Dialog) {
        self.terminals.show(self.screen.borrow().as_bytes());
        self.dialog = Some(dialog);
        self.drawn.clear();
    }

    fn close_dialog(&mut self) {
        let Some(mut dialog) = self.dialog.take() else { return };
        dialog.leave(&self.inspector.guard, &self.inbox);
        self.terminals.show(self.screen.give_back().as_bytes());
        let held = std::mem::take(&mut self.held_output);
        self.take_output(&held);
    }

    /// An agent that is painted over is told of a narrower window meanwhile. The change back makes it paint everything.
    fn fit_agents_terminal(&self) {
        let mut size = self.terminals.users_size();
        if self.dialog.is_some() && self.screen.is_alternate() {
            size.ws_col = size.ws_col.saturating_sub(1);
        }
        self.terminals.resize_agents(size);
    }

    fn has_agent_stopped(&self) -> bool {
        let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG;
        self.leader.is_some_and(|leader| matches!(process::waitid(WaitId::Pid(leader), options), Ok(Some(_))))
    }

    /// Shows what the agent wrote last, and gives the terminal back. Says whether the agent ended meanwhile.
    fn wind_down(&mut self, messages: &Receiver<Message>) -> bool {
        self.close_dialog();
        let mut has_ended = false;
        for _ in 0..MAX_LAST_READS {
            match messages.recv_timeout(POLL_INTERVAL) {
                Ok(Message::Output(output)) => self.take_output(&output),
                // These are the terminal's replies to the agent's last queries, which must not reach the shell.
                Ok(Message::Input(_)) => {}
                Ok(Message::AgentEnded) => has_ended = true,
                Err(_) => break,
            }
        }
        self.terminals.give_back();
        has_ended
    }

    /// Suspends the user's job as the agent has suspended itself, and wakes the agent when the job goes on.
    fn suspend(&self) {
        process::kill_current_process_group(Signal::TSTP).ok();
        // The signal may reach another thread first.
        thread::sleep(POLL_INTERVAL);
        self.terminals.take();
        if let Some(leader) = self.leader {
            process::kill_process(leader, Signal::CONT).ok();
        }
    }
}

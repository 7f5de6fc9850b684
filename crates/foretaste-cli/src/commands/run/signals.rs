//! The signals that ask a program to end.

pub use platform::{Signals, send};

#[cfg(unix)]
mod platform {
    use std::{fs::File, future::poll_fn, io, task::Poll};

    use nix::{
        sys::signal::{Signal, Signal::*, kill},
        unistd::{Pid, getpgrp, tcgetpgrp},
    };
    use tokio::{
        process::Child,
        signal::unix::{self, SignalKind},
    };

    /// While this lives, none of them ends this process.
    pub struct Signals(Vec<(Signal, unix::Signal)>);

    impl Signals {
        pub fn new() -> io::Result<Self> {
            let listen = |signal: Signal| Ok((signal, unix::signal(SignalKind::from_raw(signal as i32))?));
            let signals = [SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2];
            signals.into_iter().map(listen).collect::<io::Result<_>>().map(Self)
        }

        pub async fn next(&mut self) -> Signal {
            poll_fn(|context| {
                let mut ready = self.0.iter_mut().map(|(signal, source)| source.poll_recv(context).map(|_| *signal));
                ready.find(Poll::is_ready).unwrap_or(Poll::Pending)
            })
            .await
        }

        /// The next signal that the agent has not had from the terminal too. It would take two as an order to quit.
        pub async fn next_for_agent(&mut self, shares_terminal: bool) -> u8 {
            loop {
                let signal = self.next().await;
                let in_front = || File::open("/dev/tty").is_ok_and(|terminal| tcgetpgrp(terminal) == Ok(getpgrp()));
                if !(shares_terminal && [SIGINT, SIGQUIT].contains(&signal) && in_front()) {
                    return signal as u8;
                }
            }
        }
    }

    pub fn send(agent: &Child, signal: u8) {
        if let (Some(id), Ok(signal)) = (agent.id(), Signal::try_from(i32::from(signal))) {
            kill(Pid::from_raw(id.cast_signed()), signal).ok();
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;

    use tokio::{process::Child, signal::windows};

    /// While this lives, Ctrl-C does not end this process.
    pub struct Signals(windows::CtrlC);

    impl Signals {
        pub fn new() -> io::Result<Self> {
            windows::ctrl_c().map(Self)
        }

        pub async fn next(&mut self) {
            self.0.recv().await;
        }

        /// The console gives the agent every signal itself.
        pub async fn next_for_agent(&mut self, _shares_terminal: bool) -> u8 {
            std::future::pending().await
        }
    }

    pub fn send(_: &Child, _: u8) {}
}

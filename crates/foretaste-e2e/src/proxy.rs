//! A running `foretaste proxy`.

use std::{
    io::{self, BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread::JoinHandle,
};

use crate::mock::http::{Client, Message};

/// Ends the proxy when dropped.
pub struct Proxy {
    /// The process.
    pub child: Child,
    /// Where it listens.
    pub url: String,
    /// Gathers what it prints.
    log: Option<JoinHandle<io::Result<String>>>,
}

impl Proxy {
    /// Starts `command`, and waits until it listens.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().expect("it starts");
        let (mut log, mut line) = (BufReader::new(child.stderr.take().expect("a pipe")), String::new());
        log.read_line(&mut line).expect("a line");
        let log = Some(std::thread::spawn(move || io::read_to_string(log)));
        let url = line.split(' ').find(|word| word.starts_with("http://")).unwrap_or_else(|| panic!("{line}"));
        Self { child, url: url.into(), log }
    }

    /// Asks it to end, and returns what it printed after its first line.
    pub fn stop(mut self) -> String {
        Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]).status().expect("a shell");
        self.log.take().expect("a log").join().expect("a reader").expect("text")
    }

    /// A new connection to it.
    pub fn client(&self) -> Client {
        Client::connect(&self.url)
    }

    /// Posts `body` on a new connection, and gives the answer.
    pub fn post(&self, path: &str, body: &[u8]) -> Message {
        self.client().post(path, &[], body)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

//! A throw-away home and project for one agent.

use std::{
    env,
    ffi::OsStr,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

use crate::{
    Agent,
    mock::{Call, LAST_WORDS, Mock},
};

const RUN_TIMEOUT: Duration = Duration::from_secs(240);

/// The `foretaste` binary that Cargo built beside the running test or benchmark.
pub fn foretaste_binary() -> PathBuf {
    let test = env::current_exe().expect("the test's own path");
    let binary = test.ancestors().nth(2).expect("a target directory").join("foretaste");
    assert!(binary.exists(), "build {} first", binary.display());
    binary
}

/// An agent with an empty environment, a dummy key, and settings that point it at [`World::mock`].
pub struct World {
    /// The agent.
    pub agent: Agent,
    /// Its model.
    pub mock: Mock,
    /// Its home directory.
    pub home: PathBuf,
    /// The git repository that it runs in, inside the home directory.
    pub project: PathBuf,
    root: TempDir,
}

impl World {
    /// Sets one up. Panics if the network holds anything but loopback.
    pub fn new(agent: Agent) -> Self {
        let devices = fs::read_to_string("/proc/net/dev").unwrap_or_default();
        let names: Vec<_> = devices.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect();
        assert_eq!(names, ["lo"], "real agents run only in a loopback-only network namespace: use e2e/run");

        // Codex will not set up its own sandbox for a home under `/tmp`.
        let root = tempfile::Builder::new().prefix("e2e").tempdir_in("/var/tmp").expect("a temporary directory");
        let home = root.path().join("home");
        let world = Self { agent, mock: Mock::start(), project: home.join("project"), home, root };
        world.write("README.md", "# A project\n");
        fs::create_dir(world.root.path().join("tmp")).expect("a directory");
        let (path, text) = agent.settings(&world.mock.url(), &world.project);
        world.write(world.home.join(path), &text);
        assert!(world.run(world.command("git").args(["init", "-q"])).code == Some(0));
        world
    }

    /// Writes a file, and any directories above it. A relative path is in the project.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a directory");
        fs::write(path, text).expect("a file");
    }

    /// `program`, set to run in the project with nothing of the real environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut path: Vec<_> = env::var_os("FORETASTE_E2E_PATH").iter().flat_map(env::split_paths).collect();
        path.extend(["/usr/bin".into(), "/bin".into()]);
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().envs(self.agent.variables(&self.mock.url()));
        command.env("HOME", &self.home).env("PATH", env::join_paths(path).expect("plain paths"));
        command.env("TMPDIR", self.root.path().join("tmp")).env("SHELL", "/bin/bash");
        command
    }

    /// The agent alone, with no arguments yet.
    pub fn agent(&self) -> Command {
        self.command(self.agent.program())
    }

    /// The built `foretaste`, with no arguments yet.
    pub fn foretaste(&self) -> Command {
        self.command(foretaste_binary())
    }

    /// The agent's arguments for one headless turn in a new session.
    pub fn prompt(&self, text: &str) -> Vec<String> {
        let agents = PathBuf::from(env::var_os("FORETASTE_E2E_PATH").unwrap_or_default());
        assert!(agents.join(self.agent.program()).exists(), "the agents are not installed: use e2e/run");
        self.agent.arguments(text, false)
    }

    /// The agent's arguments for one more turn in its last session.
    pub fn resume(&self, text: &str) -> Vec<String> {
        self.agent.arguments(text, true)
    }

    /// The call that reads a file of the project.
    pub fn read(&self, path: &str) -> Call {
        self.agent.read(&self.project.join(path))
    }

    /// The call that replaces a file of the project.
    pub fn overwrite(&self, path: &str, text: &str) -> Call {
        self.agent.overwrite(&self.project.join(path), text)
    }

    /// The call that runs a shell command.
    pub fn shell(&self, command: &str) -> Call {
        self.agent.shell(command)
    }

    /// Runs `command` to its end, with no input. Panics if it hangs.
    pub fn run(&self, command: &mut Command) -> Ran {
        let log = tempfile::NamedTempFile::new_in(&self.root).expect("a file");
        let sink = || File::options().append(true).open(log.path()).expect("the log");
        let mut child = command.stdin(Stdio::null()).stdout(sink()).stderr(sink()).spawn().expect("it starts");
        let output = || String::from_utf8_lossy(&fs::read(log.path()).expect("the log")).into_owned();
        let start = Instant::now();
        loop {
            if let Some(status) = child.try_wait().expect("a child") {
                return Ran { code: status.code(), output: output() };
            }
            if start.elapsed() > RUN_TIMEOUT {
                child.kill().and_then(|()| child.wait()).ok();
                panic!("{command:?} hung:\n{}", output());
            }
            thread::sleep(Duration::from_millis(50));
        }
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    /// Its exit code.
    pub code: Option<i32>,
    /// Standard output and standard error together.
    pub output: String,
}

impl Ran {
    /// Asserts that the agent printed the model's last words and succeeded.
    #[track_caller]
    pub fn assert_finished(&self) -> &Self {
        assert!(self.code == Some(0) && self.output.contains(LAST_WORDS), "exit {:?}:\n{}", self.code, self.output);
        self
    }
}

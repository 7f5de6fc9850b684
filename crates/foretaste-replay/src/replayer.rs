//! Hands the events of a recording to a guard, as the hooks and the proxy do with live ones.
//!
//! The recording cannot react. A call that would have been stopped is still followed by its result, and the model's
//! later calls were made without any redaction.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::mpsc,
};

use anyhow::Result;
use foretaste::Detector;
use foretaste_agents::{
    markup::{self, Opens},
    transcripts::TranscriptEvent,
};
use foretaste_guard::{
    Asking, CheckOptions, Config, Dirs, Guard, Outcome, Session,
    routing::{AgentRules, ChannelRouter},
};
use foretaste_protocol::{
    Environment, ToolCall,
    conversation::{Block, Origin, Text},
};

use crate::{
    places::{guess_home, ran_on_windows},
    recording::Recording,
    report::{Category, Counts, ReplayedFinding, SessionReport},
};

/// The directory of a session that does not show its own. It does not exist, so no file here passes for the session's.
const UNKNOWN_DIRECTORY: &str = "/unknown/project";

/// The settings with which sessions are replayed.
pub struct Replayer {
    /// The user's directories, from which the allow list and other models are read.
    pub dirs: Dirs,
    /// The user's home directory.
    pub home: Option<PathBuf>,
    /// The user's configuration.
    pub config: Config,
    /// The profile to use, in place of the one that the configuration gives each session's directory.
    pub profile: Option<String>,
    /// The detector to use, in place of the profile's models.
    pub detector: Option<Detector>,
}

impl Replayer {
    /// Replays `recording`, and calls `on_event` after each of its events.
    ///
    /// # Errors
    /// If the profile is unknown, or one of its models cannot be loaded.
    pub fn replay(&self, recording: &Recording, mut on_event: impl FnMut()) -> Result<SessionReport> {
        let is_windows = ran_on_windows(recording.directory.as_deref(), &recording.events);
        let spelled = recording.directory.as_deref().unwrap_or(Path::new(UNKNOWN_DIRECTORY)).to_string_lossy();
        let directory = &Environment { is_windows, ..Environment::default() }.locate(&spelled);
        let own_home = self.home.as_deref();
        let home = own_home.filter(|home| directory.starts_with(home)).or(guess_home(directory)).or(own_home);
        let mut profile = self.config.profile(self.profile.as_deref(), directory)?;
        if self.detector.is_some() {
            profile.models.clear();
        }
        let mut guard = Guard::open(self.dirs.clone(), profile, Session::replayed(&recording.agent, directory, home))?;
        if let Some(detector) = &self.detector {
            guard = guard.with_detector(detector.clone());
        }
        if let Some(remote) = &recording.remote {
            guard.note_remote(remote);
        }
        let (sender, rulings) = mpsc::channel();
        let guard = guard.with_observer(move |finding, ruling| _ = sender.send((finding.clone(), ruling)));

        let mut session = ReplayedSession::new(&guard, is_windows);
        let mut findings = Vec::new();
        for (position, event) in &recording.events {
            session.play(event);
            let ruled = rulings.try_iter().filter(|(_, ruling)| ruling.outcome != Outcome::Allowed);
            let new: Vec<_> =
                ruled.map(|(finding, ruling)| ReplayedFinding::new(*position, &finding, ruling)).collect();
            let has = |category| usize::from(new.iter().any(|found| found.category == category));
            session.counts.flagged += has(Category::Flagged);
            session.counts.masked += has(Category::Masked);
            session.counts.questioned += has(Category::Questioned);
            findings.extend(new);
            on_event();
        }
        Ok(SessionReport {
            agent: recording.agent.clone(),
            line: recording.line,
            directory: recording.directory.clone(),
            profile: guard.profile().name.clone(),
            counts: session.counts,
            findings,
        })
    }
}

/// One session, while it is replayed.
struct ReplayedSession<'a> {
    guard: &'a Guard,
    router: ChannelRouter,
    /// The agent's name, if its markup is known.
    agent: Option<&'static str>,
    environment: Environment,
    /// The calls whose results are still to come, by id.
    open_calls: HashMap<&'a str, &'a ToolCall<'static>>,
    /// The last prompt, if it ran a command whose instructions are still to come.
    command_prompt: Option<&'a str>,
    counts: Counts,
}

impl<'a> ReplayedSession<'a> {
    fn new(guard: &'a Guard, is_windows: bool) -> Self {
        let Session { agent, directory, home, .. } = guard.session();
        let agent = markup::of_agent(agent).map(|markup| markup.agent);
        let rules = AgentRules::new(agent.unwrap_or_default(), home.as_deref(), directory, directory);
        let mut environment = Environment { is_windows, ..Environment::new(directory) };
        environment.variables.extend(home.iter().map(|home| ("HOME".to_owned(), home.to_string_lossy().into_owned())));
        Self {
            guard,
            router: ChannelRouter::new(rules, false),
            agent,
            environment,
            open_calls: HashMap::new(),
            command_prompt: None,
            counts: Counts::default(),
        }
    }

    fn play(&mut self, event: &'a TranscriptEvent) {
        let command_prompt = self.command_prompt.take();
        match event {
            TranscriptEvent::Prompt(texts) => self.play_prompt(texts),
            TranscriptEvent::Added(texts) => {
                // A request has the two in one message, and only the first says what the second is.
                self.read(Origin::UserTurn, command_prompt.into_iter().chain(texts.iter().map(String::as_str)));
            }
            TranscriptEvent::Call(id, call) => {
                self.counts.calls += 1;
                self.open_calls.insert(id, call);
                // The observer hears of any objection.
                let _ = self.guard.check_effects(call, &call.effects_in(&self.environment), Asking::Later);
            }
            TranscriptEvent::Result { id, texts, failed } => {
                self.counts.results += 1;
                let call = self.open_calls.remove(id.as_str()).cloned().unwrap_or_default();
                self.read(Origin::ToolResult { call, failed: *failed }, texts.iter().map(String::as_str));
            }
        }
    }

    fn play_prompt(&mut self, texts: &'a [String]) {
        let block = Block { origin: Origin::UserTurn, texts: texts.iter().map(|text| Text::plain(text)).collect() };
        self.counts.prompts += usize::from(ChannelRouter::note_prompt(self.guard, &block));
        // The router would read an unknown agent's prompt as data, but a recording says who typed it.
        if self.agent.is_some() {
            self.read(Origin::UserTurn, texts.iter().map(String::as_str));
        }
        let runs_command = |text: &&str| markup::openers(text).iter().any(|(_, opens)| *opens == Opens::RulesNext);
        self.command_prompt = texts.last().map(String::as_str).filter(runs_command);
    }

    fn read<'t>(&self, origin: Origin<'t>, texts: impl Iterator<Item = &'t str>) {
        let block = Block { origin, texts: texts.map(Text::plain).collect() };
        let options = CheckOptions { asking: Asking::Later, ..CheckOptions::default() };
        let _ = self.router.check(self.guard, &[block], self.agent, options);
    }
}

//! The guard's front door. Each method hands its job to the module that does it.

use std::{path::Path, sync::OnceLock, time::SystemTime};

use anyhow::Result;
use foretaste::{Channel, Detector, Error, Verdict};
use foretaste_agents::markup;
use foretaste_finding::{Finding, Supplier};
use foretaste_fs::Dirs;
use foretaste_protocol::{Effects, ToolCall, conversation::Block};
use foretaste_scan::Report;

use crate::{
    allow::elsewhere,
    checks, connections,
    context::Context,
    memory::read_text::{MarkedPassage, ReadText},
    pins::request::{PinDecision, ToolPins},
    policy::{
        calls::{self, CallDecision},
        decide,
        outcome::{Outcome, Ruling},
        profile::Profile,
    },
    review::{
        answer::Answer,
        ask::{self, Asking},
    },
    scanner::clean_cache::CleanCache,
    session::{agent_sessions, copies, forks, identity::Session, masked, quarantine},
    texts::{
        self,
        decision::{Checked, Decision},
        input::{CheckOptions, InputText},
    },
    trace::summary::Summary,
};

/// The guard of one session. Its methods block, and may be called from many threads.
pub struct Guard {
    context: Context,
    /// Opened when a shared session first needs it.
    clean_cache: OnceLock<CleanCache>,
    tool_pins: ToolPins,
}

/// Opening and closing.
impl Guard {
    /// A guard for `session`. It writes nothing until there is something to trace.
    ///
    /// # Errors
    /// If a model of the profile cannot be loaded. A shared session loads them only when needed.
    pub fn open(dirs: Dirs, profile: Profile, session: Session) -> Result<Self> {
        let context = Context::new(dirs, profile, session);
        if !context.session.is_shared {
            context.scanner.detector()?;
        }
        Ok(Self { context, clean_cache: OnceLock::new(), tool_pins: ToolPins::default() })
    }

    /// Reads with `detector` in place of the profile's models.
    pub fn with_detector(mut self, detector: Detector) -> Self {
        self.context.scanner = self.context.scanner.with_detector(detector);
        self
    }

    /// Calls `listener` with each message for the user, as it happens: one line, safe to print.
    pub fn with_listener(mut self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.context.notifier.listener = Some(Box::new(listener));
        self
    }

    /// Calls `observer` with every ruling, also one that the session has made before. Secrets are not yet masked.
    pub fn with_observer(mut self, observer: impl Fn(&Finding, Ruling) + Send + Sync + 'static) -> Self {
        self.context.observer = Some(Box::new(observer));
        self
    }

    /// Dates the trace from `time`, for a session that began before this guard was opened.
    pub fn started_at(mut self, time: SystemTime) -> Self {
        if let Ok(time) = time.try_into() {
            self.context.trace.start.time = time;
        }
        self
    }

    /// Sends no desktop notifications.
    pub fn without_desktop(mut self) -> Self {
        self.context.notifier.use_desktop = false;
        self
    }

    /// The profile that applies.
    pub fn profile(&self) -> &Profile {
        &self.context.profile
    }

    /// The session. `foretaste trace` takes its id.
    pub fn session(&self) -> &Session {
        &self.context.session
    }

    /// The user's directories.
    pub fn dirs(&self) -> &Dirs {
        &self.context.dirs
    }

    /// The counts so far.
    pub fn summary(&self) -> Summary {
        Summary { bytes: self.context.scanner.bytes_read(), ..self.context.trace.summary() }
    }

    /// Closes the trace with the counts, and returns them.
    pub fn finish(&self) -> Summary {
        copies::report_losses(&self.context);
        agent_sessions::hand_over(&self.context);
        self.context.warn_if_unwritten(self.context.trace.close());
        self.summary()
    }
}

/// Text on its way to the model.
impl Guard {
    /// Decides on the texts of one request, waiting for the user's answer where the profile asks.
    pub fn check(&self, inputs: &[InputText]) -> Decision {
        self.check_with(inputs, CheckOptions::default()).decision
    }

    /// As [`check`](Self::check), with options and a fuller answer.
    pub fn check_with(&self, inputs: &[InputText], options: CheckOptions) -> Checked {
        // A text is most often a result, so a tool has just run.
        copies::report_losses(&self.context);
        texts::check::check(&self.context, inputs, options)
    }

    /// Holds the MCP tools among `blocks` to their [pins](crate::pins), and pins those that are new. It may wait for
    /// the user's answer. `agent` is the name of the agent that sent them, if it is a known one.
    ///
    /// # Errors
    /// The message with which to refuse the request. Otherwise it gives the strings to replace, with their markers.
    pub fn check_pins(&self, blocks: &[Block<'_>], agent: Option<&str>) -> PinDecision {
        self.tool_pins.check(&self.context, blocks, agent)
    }

    /// Remembers a prompt that the user has just sent, which can excuse a later call. What the agent has added to
    /// it is left out, and so is all of it if it is a summary.
    pub fn note_prompt(&self, prompt: &str) {
        self.context.warn_if_unwritten(self.context.memory.add_typed(markup::typed_words(prompt)));
    }

    /// Remembers the `address` of one of the project's Git remotes, to which a call may go unasked. This is for a
    /// project that is not on this machine, since the remotes of one that is are read from its settings.
    pub fn note_remote(&self, address: &str) {
        self.context.warn_if_unwritten(self.context.memory.add_remote(address));
    }

    /// Decides on a PDF that the caller can stop but cannot change, by the text in it.
    pub fn check_pdf(&self, pdf: &[u8], source: &str, supplier: &Supplier, options: CheckOptions) -> Decision {
        texts::documents::check_pdf(&self.context, pdf, source, supplier, options)
    }

    /// Remembers data that has passed a [`scan`](Self::scan), and that the agent reads from disk by itself.
    pub fn note_attachment(&self, text: &str, source: &str) {
        let Ok(verdict) = self.scan(text, Channel::Ingest) else { return };
        let passages = MarkedPassage::all(&verdict.findings, &verdict.suspects, Channel::Ingest);
        let read = ReadText { text, source, call: None, effects: None, is_rules: false, passages };
        self.context.warn_if_unwritten(self.context.memory.add_text(&read));
    }

    /// Decides on a request that the caller could not take apart, such as a corrupt or oversized
    /// body. It passes only if the profile merely logs on both channels. `why` is shown to the user.
    pub fn check_unreadable(&self, source: &str, why: &str) -> Decision {
        texts::unread::check_unreadable(&self.context, source, why)
    }

    /// For each of the `secrets` of one request, whether to mask it. They are traced.
    pub(crate) fn decide_secrets(&self, secrets: &[&Finding], can_mask: bool) -> Vec<bool> {
        masked::decide(&self.context, secrets, can_mask)
    }

    /// Traces the secrets in `text`, which goes to the model where nothing can mask them, and tells the user.
    pub fn record_unmasked(&self, text: &str, source: &str) {
        masked::record_unmasked(&self.context, text, source);
    }

    /// Traces media that goes to the model unread, once for the same `content`.
    pub fn record_media(&self, source: &str, media_type: &str, content: &[u8]) {
        texts::unread::record_media(&self.context, source, media_type, content);
    }

    /// Whether a request may use `source`, a feature with which the provider puts text before the
    /// model that the guard never sees, such as a hosted search. Either answer is traced, once for
    /// each `source`. On `false`, the caller takes the feature out or refuses the request.
    #[must_use]
    pub fn admit_provider_text(&self, source: &str, why: &str) -> bool {
        texts::unread::admit_provider_text(&self.context, source, why)
    }

    /// Traces text from `source` that has reached the model unread, and cannot be taken back.
    pub fn record_provider_text(&self, source: &str, why: &str) {
        texts::unread::record_provider_text(&self.context, source, why);
    }

    /// The detector's verdict on `text`, within the profile's deadline. Nothing is decided or traced.
    ///
    /// A passage that the user has ruled on keeps its id, even if its span has drifted. In a shared
    /// session, a text that was clean before is not read again. It keeps its suspects, and scores 0.
    pub fn scan(&self, text: &str, channel: Channel) -> Result<Verdict, Error> {
        let scan = || texts::read::verdict(&self.context, text, channel);
        if !self.session().is_shared {
            return scan();
        }
        let cache = self.clean_cache.get_or_init(|| CleanCache::open(self.dirs(), &self.profile().all_models()));
        cache.get_or_scan(text, channel, scan)
    }

    /// Whether `text`, which the file at `path` holds, is clean on the rules channel, but for what the user has allowed.
    pub fn passes_as_rules(&self, text: &str, path: &Path) -> bool {
        let Ok(verdict) = self.scan(text, Channel::Rules) else { return false };
        verdict.findings.iter().all(|found| {
            let mut finding = Finding::detected(found, text, Channel::Rules, "");
            finding.supplier = Supplier::file(path.to_owned());
            decide::is_let_through(&self.context, &finding)
        })
    }

    /// Whether the allow list lets `finding` through in this session.
    pub fn is_allowed(&self, finding: &Finding) -> bool {
        self.context.allow_list().allows(finding)
    }

    /// Takes out of `report` what the allow list lets through in this session, unread files included.
    pub fn set_aside_allowed(&self, report: &mut Report) {
        let allow_list = self.context.allow_list();
        report.drop_allowed(|finding| allow_list.allows(finding));
        report.unread.retain(|unread| !allow_list.allows(&unread.to_finding(&self.session().directory)));
        for found in &report.allowed {
            elsewhere::tell_once(&self.context, &allow_list, &found.finding);
        }
    }

    /// Rules on findings that were made elsewhere, as by a scan of the project, and traces them.
    /// The answers hold for the session. Returns one outcome for each finding.
    ///
    /// A caller that can only stop the agent, and not redact, says so with `can_redact`.
    pub fn decide(&self, findings: &[Finding], asking: Asking, can_redact: bool) -> Vec<Outcome> {
        decide::decide_and_record(&self.context, findings, asking, can_redact)
    }
}

/// Tool calls and connections.
impl Guard {
    /// Puts a tool call before every check. Relative paths start at the session's directory.
    ///
    /// # Errors
    /// What to tell the model and the user, if the call must not run. It is traced.
    pub fn check_call(&self, call: &ToolCall, asking: Asking) -> Result<(), String> {
        self.check_effects(call, &call.effects(&self.session().directory), asking)
    }

    /// As [`check_call`](Self::check_call), for a call whose `effects` are already known.
    pub fn check_effects(&self, call: &ToolCall, effects: &Effects, asking: Asking) -> Result<(), String> {
        let findings = self.findings_against(call, effects);
        self.context.recent_calls.add(call, &findings);
        self.decide_call(&findings, asking)
    }

    fn findings_against(&self, call: &ToolCall, effects: &Effects) -> Vec<Finding> {
        self.context.warn_if_unwritten(self.context.memory.add_call(call, effects));
        checks::run_all(&self.context, call, effects)
    }

    /// As [`check_effects`](Self::check_effects), for an agent that can ask its user and calls this call `call_id`.
    pub fn check_with_prompt(&self, call: &ToolCall, effects: &Effects, call_id: &str) -> CallDecision {
        calls::decide_with_prompt(&self.context, &self.findings_against(call, effects), call_id)
    }

    /// Notes that the agent has run the call with this id. If it was told to ask first, the user has agreed, and
    /// that holds for the session.
    pub fn note_call_ran(&self, call_id: &str) {
        calls::note_call_ran(&self.context, call_id);
    }

    /// Rules on a tool call by `findings` that the caller made with [`Finding::call`].
    ///
    /// # Errors
    /// As for [`check_call`](Self::check_call).
    pub fn decide_call(&self, findings: &[Finding], asking: Asking) -> Result<(), String> {
        calls::decide_call(&self.context, findings, asking)
    }

    /// Whether the model has seen a marker in this session.
    pub fn has_redacted(&self) -> bool {
        !self.context.state.lock().withheld.is_empty()
    }

    /// Whether the agent may connect to `host`. It may wait for the user's answer, and is traced.
    ///
    /// # Errors
    /// What to tell the agent, if it may not.
    pub fn check_host(&self, host: &str, port: u16) -> Result<(), String> {
        connections::check_host(&self.context, host, port)
    }

    /// Traces a connection that the caller refused for a reason of its own.
    pub fn record_refused_host(&self, host: &str, port: u16, why: &str) {
        connections::record_refused_host(&self.context, host, port, why);
    }
}

/// For a caller that has started the agent.
impl Guard {
    /// Says that the caller's observer puts each question to the user, so that requests wait for an
    /// [`answer`](Self::answer). Notices then name the `key` that shows what was withheld.
    pub fn with_review_key(mut self, key: &'static str) -> Self {
        self.context.notifier.review_key = Some(key);
        self
    }

    /// Passes each [`answer`](Self::answer) on to the agent's hooks, if it has any.
    pub fn sharing_answers_with_hooks(mut self) -> Self {
        self.context.shares_answers = true;
        self
    }

    /// Takes the user's answer about `finding`. `None` ends the wait for one.
    ///
    /// # Errors
    /// If the finding cannot be put on the allow list.
    pub fn answer(&self, finding: &Finding, answer: Option<Answer>) -> Result<()> {
        ask::take_direct_answer(&self.context, finding, answer)
    }

    /// The call that a recent `finding` objected to, on one line that is safe to print.
    pub fn quote_call(&self, finding: &Finding) -> Option<String> {
        self.context.recent_calls.quote(&finding.id)
    }

    /// Notes that a request belongs to the session that the agent calls `id`, which may be a resumed one.
    pub fn link_agent_session(&self, id: &str) {
        agent_sessions::link(&self.context, id);
    }

    /// The ids that were so linked.
    pub fn agent_sessions(&self) -> Vec<String> {
        agent_sessions::ids(&self.context)
    }
}

/// What hooks must remember about a history that they cannot rewrite.
impl Guard {
    /// Why the session may not go on, if its history holds flagged text that is not allowed.
    pub fn quarantine_reason(&self) -> Option<String> {
        quarantine::reason(&self.context)
    }

    /// Checks that a redaction or a quarantine could be remembered for the next hook.
    ///
    /// # Errors
    /// What to tell the user, if it could not.
    pub fn can_remember(&self) -> Result<(), String> {
        quarantine::can_remember(&self.context)
    }

    /// Remembers that the agent was given a redacted result for the tool call with this id.
    pub fn note_replaced(&self, call_id: &str) {
        forks::note_replaced(&self.context, call_id);
    }

    /// Whether the agent was given a redacted result for the tool call with this id.
    pub fn was_replaced(&self, call_id: &str) -> bool {
        self.context.state.lock().replaced_calls.contains(call_id)
    }

    /// Takes over the quarantine and the redactions of the session that this one was forked from.
    /// `parent_id` is the agent's own id for it.
    pub fn inherit_from_session(&self, parent_id: &str) {
        let parent = Session::shared(&self.session().agent, parent_id, &self.session().directory);
        forks::inherit(&self.context, &parent.id);
    }

    /// As [`inherit_from_session`](Self::inherit_from_session), for an agent that does not name the
    /// parent: it is any session whose redacted or quarantined calls are in this one's `transcript`.
    /// The file is read at most once a session, so a hook may call this for every event.
    pub fn inherit_from_transcript(&self, transcript: &Path) {
        forks::inherit_from_transcript(&self.context, transcript);
    }
}

//! Puts requests and tool calls before the guard. Everything here blocks, since the user may be asked.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use foretaste_guard::{
    Asking, Channels, CheckOptions, Decision, Finding, FindingKind, Guard, InputText,
    routing::{BlockDecision, ChannelRouter},
};
use foretaste_protocol::{
    ToolCall,
    conversation::{Block, Origin, Text, Unread, UnreadKind},
    wire::{CallCheck, Format, Request},
};
use hyper::HeaderMap;
use tokio::task::block_in_place;

const SOURCE: &str = "a request";
/// In a binary body, a run of text this long is read. Shorter ones occur by chance.
const MIN_TEXT_RUN: usize = 64;

/// The body to send in place of the one that came, if any. An error is the message for a refusal.
pub(crate) type Inspection = Result<Option<String>, String>;

/// The guard of one proxy, with the routing of its requests.
pub struct Inspector {
    /// The guard.
    pub guard: Guard,
    /// The routing of its requests.
    pub router: ChannelRouter,
    /// The kinds of things that have reached the model unread.
    unread: Mutex<BTreeSet<UnreadKind>>,
}

impl Inspector {
    /// Reads requests with `router`, and has `guard` decide on them.
    pub fn new(guard: Guard, router: ChannelRouter) -> Self {
        Self { guard, router, unread: Mutex::default() }
    }

    /// The kinds of things that have reached the model unread, in words for the user.
    pub fn passed_unread(&self) -> Vec<String> {
        self.unread().iter().map(UnreadKind::describe).collect()
    }

    fn unread(&self) -> MutexGuard<'_, BTreeSet<UnreadKind>> {
        self.unread.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells the guard which of its agent's sessions the request with these `headers` belongs to, if they say.
    pub(crate) fn link_session(&self, headers: &HeaderMap) {
        let launcher = foretaste_agents::launcher_for(self.guard.session().agent.as_ref());
        let header = launcher.resuming.as_ref().and_then(|resuming| headers.get(resuming.session_header));
        if let Some(Ok(id)) = header.map(|id| id.to_str()) {
            self.guard.link_agent_session(id);
        }
    }

    /// Inspects a decompressed `body`, sent by the `agent` of that name if it is a known one.
    pub(crate) fn request(&self, body: &[u8], format: Option<Format>, agent: Option<&str>) -> Inspection {
        if body.is_empty() {
            return Ok(None);
        }
        if format.is_none() && !matches!(body.trim_ascii_start().first(), Some(b'{' | b'[')) {
            return self.upload(body);
        }
        let Ok(body) = str::from_utf8(body) else { return self.unreadable("it is not UTF-8") };
        let request = match Request::parse(body, format) {
            Ok(request) => request,
            Err(why) => return self.unreadable(&why),
        };
        let refused_tools = self.admit_unread(&request.conversation.unread)?;
        if refused_tools.is_empty() {
            return self.texts(&request, agent);
        }
        let body = request.without_provider_tools(&refused_tools);
        let request = Request::parse(&body, format).map_err(|why| format!("this request was not sent: {why}"))?;
        let redacted = self.texts(&request, agent)?;
        Ok(Some(redacted.unwrap_or_else(|| body.clone())))
    }

    fn texts(&self, request: &Request<'_>, agent: Option<&str>) -> Inspection {
        let blocks = &request.conversation.blocks;
        let redacted = match self.router.check(&self.guard, blocks, agent, CheckOptions::default()) {
            BlockDecision::Pass => Vec::new(),
            BlockDecision::Replace(replacements) => replacements,
            BlockDecision::Block(message) => return Err(message),
        };
        // A changed string is withheld whole, whatever the detector would have cut from it.
        let changed = self.guard.check_pins(blocks, agent)?;
        let replacements: BTreeMap<_, _> = redacted.into_iter().chain(changed).collect();
        Ok((!replacements.is_empty()).then(|| request.with_texts(&Vec::from_iter(replacements))))
    }

    /// Traces what cannot be read, and returns the names of the provider's tools that the profile turns off.
    ///
    /// # Errors
    /// If the profile forbids something that the request cannot do without.
    fn admit_unread<'a>(&self, unread: &'a [Unread<'_>]) -> Result<Vec<&'a str>, String> {
        let mut refused_tools = Vec::new();
        for Unread { kind, written } in unread {
            let name = kind.describe();
            if !kind.is_at_provider() {
                self.guard.record_media(SOURCE, &name, written.as_bytes());
            } else if !self.guard.admit_provider_text(&name, "it reaches the model without passing through the proxy") {
                let UnreadKind::ProviderTool(tool) = kind else {
                    return Err(format!(
                        "Foretaste cannot read {name}, and the {} profile sends nothing unread. Put the text in the \
                         request itself, or see `foretaste trace show` to allow it.",
                        self.guard.profile().name
                    ));
                };
                refused_tools.push(tool.as_str());
                continue;
            }
            self.unread().insert(kind.clone());
        }
        Ok(refused_tools)
    }

    /// A form or a file. Its text is read, but a marker could not be put in it safely.
    fn upload(&self, body: &[u8]) -> Inspection {
        let text = str::from_utf8(body).map(Cow::from).unwrap_or_else(|_| {
            self.guard.record_media(SOURCE, &UnreadKind::BinaryMedia.describe(), body);
            self.unread().insert(UnreadKind::BinaryMedia);
            let runs = body.utf8_chunks().flat_map(|chunk| chunk.valid().split('\0'));
            runs.filter(|run| run.len() >= MIN_TEXT_RUN).collect::<Vec<_>>().join("\n").into()
        });
        match self.guard.check(&[InputText::new(&text, Channels::Ingest, "an upload")]) {
            Decision::Pass => Ok(None),
            Decision::Block(message) => Err(message),
            Decision::Redact(_) => Err("Foretaste found text to withhold in this upload, so it was not sent. \
                                        See it with `foretaste trace show`."
                .into()),
        }
    }

    /// Decides on a request that cannot be taken apart, for the reason `why`.
    pub(crate) fn unreadable(&self, why: &str) -> Inspection {
        match self.guard.check_unreadable(SOURCE, why) {
            Decision::Block(message) => Err(message),
            _ => Ok(None),
        }
    }
}

/// Checks the tool calls of one response.
pub(crate) struct ResponseCheck {
    inspector: Arc<Inspector>,
    /// What the provider's own tools have returned so far. It is read only if a call follows, so that it never delays
    /// streamed text. The next request's history brings it to the guard in any case.
    provider_results: Vec<(ToolCall<'static>, Vec<String>)>,
    /// The first of those tools whose result was flagged.
    flagged_source: Option<String>,
    /// Whether the response goes to one of the known agents.
    is_for_agent: bool,
}

impl ResponseCheck {
    pub fn new(inspector: Arc<Inspector>, is_for_agent: bool) -> Self {
        Self { inspector, provider_results: Vec::new(), flagged_source: None, is_for_agent }
    }

    fn read_provider_results(&mut self) {
        let Inspector { guard, router, .. } = &*self.inspector;
        for (call, texts) in self.provider_results.drain(..) {
            let source = call.name.to_string();
            let texts = texts.iter().map(|text| Text::plain(text)).collect();
            let block = Block { origin: Origin::ToolResult { call, failed: false }, texts };
            let options = CheckOptions { can_redact: false, ..CheckOptions::default() };
            if router.check(guard, &[block], None, options) != BlockDecision::Pass {
                self.flagged_source.get_or_insert(source);
            }
        }
    }
}

impl CallCheck for ResponseCheck {
    fn check_call(&mut self, call: &ToolCall<'_>) -> Option<String> {
        block_in_place(|| {
            self.read_provider_results();
            let guard = &self.inspector.guard;
            if let Some(source) = &self.flagged_source {
                let why =
                    format!("the model had just read flagged text from {source}. See it with `foretaste trace show`");
                let finding = Finding::call(FindingKind::Call, &call.name, &call.arguments, &why);
                if let Err(message) = guard.decide_call(&[finding], Asking::Wait) {
                    return Some(message);
                }
            }
            guard.check_call(call, Asking::Wait).err()
        })
    }

    fn answers_unknown_tools(&self) -> bool {
        self.is_for_agent
    }

    fn see_provider_result(&mut self, blocks: &[Block<'_>]) {
        for block in blocks {
            let call = match &block.origin {
                Origin::ToolResult { call, .. } => call.clone().into_owned(),
                _ => ToolCall::new("a file that the provider fetched", ""),
            };
            self.provider_results.push((call, block.texts.iter().map(|text| text.decoded().into_owned()).collect()));
        }
    }
}

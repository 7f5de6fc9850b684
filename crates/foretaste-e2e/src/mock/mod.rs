//! A model API on loopback that speaks the four wire formats and follows a script.

mod call;
pub mod http;
pub mod replies;

use std::sync::{Arc, Mutex};

use serde_json::Value;

pub use self::call::{Call, LAST_WORDS};
use self::{
    http::{Message, Reply, Server},
    replies::Format,
};

#[derive(Default)]
struct State {
    script: Vec<Call>,
    requests: Vec<Message>,
}

/// The model. A history that holds `n` tool calls is answered with call `n` of the script.
#[derive(Clone, Default)]
pub struct Model(Arc<Mutex<State>>);

impl Model {
    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.0.lock().expect("no handler panics")
    }

    /// Sets the calls of the whole conversation, those already made included.
    pub fn script(&self, calls: impl IntoIterator<Item = Call>) {
        self.state().script = calls.into_iter().collect();
    }

    /// Every request so far.
    pub fn requests(&self) -> Vec<Message> {
        self.state().requests.clone()
    }

    /// Forgets the requests so far.
    pub fn forget(&self) {
        self.state().requests.clear();
    }

    /// Whether any request's body held `text`, which should need no escaping in JSON.
    pub fn saw(&self, text: &str) -> bool {
        self.state().requests.iter().any(|request| request.text().contains(text))
    }

    /// Records `request` and answers it.
    pub fn answer(&self, request: &Message, reply: &mut Reply<'_>) -> std::io::Result<()> {
        self.state().requests.push(request.clone());
        let path = request.target();
        if request.header("upgrade").is_some() {
            return reply.whole(426, &[], b"");
        }
        if path.contains("count_tokens") || path.contains(":countTokens") {
            return reply.json(200, &serde_json::json!({"input_tokens": 1, "totalTokens": 1}));
        }
        let (Some(format), Ok(body)) = (Format::of(path), serde_json::from_slice::<Value>(&request.body)) else {
            return reply.json(404, &serde_json::json!({"error": {"message": "the mock has no such route"}}));
        };
        // Side requests, such as the one for a session's title, offer no tools.
        let has_tools = body.get("tools").is_some() || request.text().contains("\"additional_tools\"");
        let turn = format.calls_in(&body);
        let call = self.state().script.get(turn).filter(|_| has_tools).cloned();
        if body["stream"] != true && !path.contains(":stream") {
            return reply.json(200, &format.whole(turn, call.as_ref()));
        }
        reply.start(200, &[("content-type", "text/event-stream")])?;
        format.events(turn, call.as_ref()).iter().try_for_each(|event| reply.chunk(event.as_bytes()))?;
        reply.end()
    }
}

/// A [`Model`] behind a plain HTTP server.
pub struct Mock {
    model: Model,
    server: Server,
}

impl Mock {
    /// Listens on a free port of loopback.
    pub fn start() -> Self {
        let model = Model::default();
        let served = model.clone();
        Self { model, server: Server::start(move |request, reply| served.answer(request, reply)) }
    }

    /// `http://127.0.0.1:PORT`.
    pub fn url(&self) -> String {
        self.server.url()
    }
}

impl std::ops::Deref for Mock {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

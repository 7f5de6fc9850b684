//! The proxy's own answers, in the shape in which each provider reports an error.

use foretaste_agents::markup::{self, PromptMarkup};
use foretaste_protocol::wire::Format;
use hyper::{
    StatusCode,
    header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER, USER_AGENT},
};

use crate::body::{Request, Response, full};

/// Who sent a request, as far as its headers and path say.
#[derive(Clone, Copy)]
pub struct Sender {
    format: Option<Format>,
    markup: Option<&'static PromptMarkup>,
}

impl Sender {
    pub fn of(request: &Request) -> Self {
        let user_agent = request.headers().get(USER_AGENT).and_then(|name| name.to_str().ok()).unwrap_or_default();
        Self { format: Format::of(request.uri().path()), markup: markup::of_client(user_agent) }
    }

    /// The agent's name, if it is a known one.
    pub fn agent(self) -> Option<&'static str> {
        self.markup.map(|markup| markup.agent)
    }

    /// An answer that makes the agent stop and show `message`.
    pub fn refusal(self, message: &str) -> Response {
        let status = self.markup.and_then(|markup| StatusCode::from_u16(markup.refusal_status).ok());
        let mut response = self.error(status.unwrap_or(StatusCode::UNAVAILABLE_FOR_LEGAL_REASONS), message);
        response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
        response
    }

    /// An answer that makes the agent wait a little and send the request again.
    pub fn try_later(self, message: &str) -> Response {
        let mut response = self.error(StatusCode::SERVICE_UNAVAILABLE, message);
        response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("5"));
        response
    }

    pub fn error(self, status: StatusCode, message: &str) -> Response {
        let message = if message.starts_with("Foretaste") { message.into() } else { format!("Foretaste: {message}") };
        let body = self.format.unwrap_or(Format::Chat).error_body(status.as_u16(), &message);
        let mut response = Response::new(full(body.to_string()));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        response
    }
}

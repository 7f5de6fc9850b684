//! The proxy's own answers, in the shape in which each provider reports an error.

use foretaste_agents::markup;
use hyper::{
    StatusCode,
    header::{CONTENT_TYPE, HeaderValue, USER_AGENT},
};
use serde_json::json;

use super::{Request, Response, full};
use crate::wire::Format;

/// Who sent a request, as far as that decides how to say no.
#[derive(Clone, Copy)]
pub struct Asker {
    format: Option<Format>,
    refusal: StatusCode,
}

impl Asker {
    pub fn of(request: &Request) -> Self {
        let name = request.headers().get(USER_AGENT).and_then(|name| name.to_str().ok()).unwrap_or_default();
        let refusal = StatusCode::from_u16(markup::refusal_status(name)).unwrap_or(StatusCode::BAD_REQUEST);
        Self { format: Format::of(request.uri().path()), refusal }
    }

    /// An answer that makes the agent stop and show `message`.
    pub fn refusal(self, message: &str) -> Response {
        let mut response = self.error(self.refusal, message);
        response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
        response
    }

    pub fn error(self, status: StatusCode, message: &str) -> Response {
        let message = if message.starts_with("Foretaste") { message.into() } else { format!("Foretaste: {message}") };
        let (kind, name) = match status.is_server_error() {
            true => ("api_error", "UNAVAILABLE"),
            false => ("invalid_request_error", "FAILED_PRECONDITION"),
        };
        let body = match self.format {
            Some(Format::Anthropic) => json!({"type": "error", "error": {"type": kind, "message": message}}),
            Some(Format::Gemini) => json!({"error": {"code": status.as_u16(), "message": message, "status": name}}),
            _ => json!({"error": {"message": message, "type": kind, "param": null, "code": "foretaste"}}),
        };
        let mut response = Response::new(full(body.to_string()));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        response
    }
}

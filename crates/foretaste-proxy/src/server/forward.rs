//! Reads a request whole, has it inspected, and sends it on.

use std::{error::Error, sync::atomic::Ordering, time::Duration};

use bytes::Bytes;
use data_encoding::BASE64;
use foretaste_protocol::wire::Format;
use http_body_util::BodyExt;
use hyper::{
    HeaderMap, Method, StatusCode, Uri, Version,
    body::Incoming,
    header::{self, HeaderValue},
    http::request::Parts,
};
use tokio::{
    task::{block_in_place, spawn_blocking},
    time::timeout,
};

use super::{proxy::Proxy, refusal::Sender, response};
use crate::{
    body::{self, Body, Request, Response, full},
    buffer::BodyError,
    encoding,
    inspector::Inspection,
    net::dial::{Client, PrivateAddress},
};

/// How long a client may take to send a body. It is on this machine or next to it, and a stalled upload holds memory
/// that all requests share.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(60);

impl Proxy {
    pub(super) async fn inspect_and_forward(&self, request: Request, upstream: Uri, client: &Client) -> Response {
        let (sender, format) = (Sender::of(&request), Format::of(upstream.path()));
        let (mut head, body) = request.into_parts();
        if head.headers.get(header::UPGRADE).is_some_and(|to| !to.as_bytes().starts_with(b"h2c")) {
            // Any other status makes Codex try again for seconds before it falls back to HTTP.
            return sender.error(StatusCode::UPGRADE_REQUIRED, "WebSockets are not inspected: use plain HTTP");
        }

        // Read the body.
        let mut body = match timeout(UPLOAD_TIMEOUT, body::read(body)).await {
            Ok(Ok(body)) => body,
            Err(_) => return sender.error(StatusCode::REQUEST_TIMEOUT, "the request's body did not arrive in time"),
            Ok(Err(BodyError::Busy)) => return sender.try_later(&BodyError::Busy.to_string()),
            Ok(Err(BodyError::Unreadable(why))) => {
                // There is nothing left to send, whatever the profile.
                self.requests_checked.fetch_add(1, Ordering::Relaxed);
                let traced = block_in_place(|| self.inspector.unreadable(&why));
                return sender.refusal(&traced.err().unwrap_or(format!("this request was not sent: {why}")));
            }
        };

        // Have it inspected.
        // A request is guarded if it must not reach the model by any way but through this proxy.
        let mut is_guarded = format.is_some() && !body.is_empty();
        if !body.is_empty() {
            tracing::debug!(path = upstream.path(), ?format, agent = sender.agent(), "inspecting a request");
            let inspection = match self.inspect(body.clone(), &head.headers, format, sender).await {
                Ok(inspection) => inspection,
                Err(busy) => return sender.try_later(&busy.to_string()),
            };
            let edited_body = match inspection {
                Ok(edited_body) => edited_body,
                Err(refusal) => return sender.refusal(&refusal),
            };
            if let Some(edited_body) = edited_body {
                head.headers.remove(header::CONTENT_ENCODING);
                body = edited_body.into();
                is_guarded = true;
            }
        }

        // Send it on, and check the answer.
        if !body.is_empty() || head.method == Method::POST {
            head.headers.insert(header::CONTENT_LENGTH, body.len().into());
        }
        head.headers.remove(header::EXPECT);
        if format.is_some() {
            head.headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        let response = send(client, head, full(body), upstream, sender).await;
        // The agent would follow a redirect by itself, with the text that it meant to send.
        if is_guarded && matches!(response.status().as_u16(), 307 | 308) {
            return sender.refusal(&redirect_message(response.headers()));
        }
        match format.filter(|_| response.status().is_success()) {
            Some(format) => response::filter_calls(response, format, self.inspector.clone(), sender).await,
            None => response,
        }
    }

    /// Decompresses and inspects `body` on a thread of its own, so that no other request waits for it. The only
    /// error is [`BodyError::Busy`].
    async fn inspect(
        &self,
        body: Bytes,
        headers: &HeaderMap,
        format: Option<Format>,
        sender: Sender,
    ) -> Result<Inspection, BodyError> {
        self.requests_checked.fetch_add(1, Ordering::Relaxed);
        self.inspector.link_session(headers);
        let (inspector, layers) = (self.inspector.clone(), encoding::layers(headers));
        let inspected = spawn_blocking(move || match encoding::decode(body, &layers) {
            Ok(body) => Ok(inspector.request(&body, format, sender.agent())),
            Err(BodyError::Unreadable(why)) => Ok(inspector.unreadable(&why)),
            Err(busy) => Err(busy),
        });
        inspected.await.unwrap_or_else(|_| Ok(self.inspector.unreadable("the scanner failed")))
    }
}

fn redirect_message(headers: &HeaderMap) -> String {
    let location = headers.get(header::LOCATION).and_then(|location| location.to_str().ok()).unwrap_or_default();
    // Its login and its query are left out, since either may hold a key.
    let location = location.parse::<Uri>().unwrap_or_default();
    let (host, path) = (location.host().unwrap_or_default(), location.path());
    format!("the upstream redirects to {host}{path}, past the proxy: make that your base URL")
}

/// Sends a request as it is, but for what belongs to one hop.
pub(super) async fn send(client: &Client, mut head: Parts, body: Body, upstream: Uri, sender: Sender) -> Response {
    drop_hop_headers(&mut head.headers);
    head.headers.remove(header::HOST);
    let login = upstream.authority().and_then(|authority| authority.as_str().rsplit_once('@'));
    let login = login.map(|(login, _)| percent_encoding::percent_decode_str(login).collect::<Vec<_>>());
    if let Some(Ok(value)) = login.map(|login| format!("Basic {}", BASE64.encode(&login)).try_into()) {
        head.headers.entry(header::AUTHORIZATION).or_insert(value);
    }
    let host = upstream.host().unwrap_or_default().to_owned();
    (head.uri, head.version) = (upstream, Version::HTTP_11);
    match client.request(hyper::Request::from_parts(head, body)).await {
        Ok(mut response) => {
            drop_hop_headers(response.headers_mut());
            *response.version_mut() = Version::HTTP_11;
            response.map(|body: Incoming| body.map_err(Into::into).boxed_unsync())
        }
        Err(error) => unreachable_host(&host, &error, sender),
    }
}

pub(super) fn unreachable_host(host: &str, error: &(dyn Error + 'static), sender: Sender) -> Response {
    let cause = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
    let private = cause.downcast_ref::<PrivateAddress>().cloned();
    let status = if private.is_some() { StatusCode::FORBIDDEN } else { StatusCode::BAD_GATEWAY };
    let mut response = sender.error(status, &format!("cannot reach {host}: {cause}"));
    if let Some(private) = private {
        response.extensions_mut().insert(private);
    }
    response
}

fn drop_hop_headers(headers: &mut HeaderMap) {
    let named = headers.get_all(header::CONNECTION).iter().filter_map(|value| value.to_str().ok());
    let named: Vec<String> = named.flat_map(|names| names.split(',')).map(|name| name.trim().into()).collect();
    let always = ["connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade"];
    for name in always.into_iter().chain(named.iter().map(String::as_str)) {
        headers.remove(name);
    }
}

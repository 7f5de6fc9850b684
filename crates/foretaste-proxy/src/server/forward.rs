//! Reads a request whole, has it inspected, and sends it on.

use std::{error::Error, io::Write, sync::atomic::Ordering};

use bytes::Bytes;
use data_encoding::BASE64;
use http_body_util::BodyExt;
use hyper::{
    HeaderMap, Method, StatusCode, Uri, Version,
    body::Incoming,
    header::{self, HeaderValue},
    http::request::Parts,
};
use tokio::task::{block_in_place, spawn_blocking};

use super::{Asker, Body, Proxy, Request, Response, full, response};
use crate::{
    buffer::Buffer,
    encoding::{self, MAX_BODY},
    net::dial::{Client, Inward},
    wire::Format,
};

impl Proxy {
    pub(super) async fn inspect_and_forward(&self, request: Request, upstream: Uri, client: &Client) -> Response {
        let (asker, format) = (Asker::of(&request), Format::of(upstream.path()));
        let (mut head, body) = request.into_parts();
        if head.headers.get(header::UPGRADE).is_some_and(|to| !to.as_bytes().starts_with(b"h2c")) {
            // Any other status makes Codex try again for seconds before it falls back to HTTP.
            return asker.error(StatusCode::UPGRADE_REQUIRED, "WebSockets are not inspected: use plain HTTP");
        }
        let body = match read(body).await {
            Ok(body) => body,
            Err(why) => {
                // There is nothing left to send, whatever the profile.
                let traced = block_in_place(|| self.inspector.unreadable(&why));
                return asker.refusal(&traced.err().unwrap_or(format!("this request was not sent: {why}")));
            }
        };
        let has_body = !body.is_empty();
        if has_body && (format.is_some() || self.gateway.is_none()) {
            self.seen.fetch_add(1, Ordering::Relaxed);
        }

        let (inspector, layers, original) = (self.inspector.clone(), encoding::layers(&head.headers), body.clone());
        let inspected = spawn_blocking(move || inspector.request(original, &layers, format)).await;
        let inspected = inspected.unwrap_or_else(|_| self.inspector.unreadable("the scanner failed"));
        let guarded = has_body && format.is_some() || matches!(inspected, Ok(Some(_)));
        let body = match inspected {
            Ok(None) => body,
            Ok(Some(edited)) => {
                head.headers.remove(header::CONTENT_ENCODING);
                edited.into()
            }
            Err(message) => return asker.refusal(&message),
        };
        if has_body || head.method == Method::POST {
            head.headers.insert(header::CONTENT_LENGTH, body.len().into());
        }
        head.headers.remove(header::EXPECT);

        let holding = format.filter(|_| self.inspector.guard.has_redacted());
        if holding.is_some() {
            head.headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        match (send(client, head, full(body), upstream, asker).await, holding) {
            // The agent would follow it by itself, with the text that it meant to send.
            (response, _) if guarded && matches!(response.status().as_u16(), 307 | 308) => {
                let to = response.headers().get(header::LOCATION).and_then(|to| to.to_str().ok()).unwrap_or_default();
                // A login or a query may hold a key.
                let to = to.parse::<Uri>().unwrap_or_default();
                let to = format!("{}{}", to.host().unwrap_or_default(), to.path());
                asker.refusal(&format!("the upstream redirects to {to}, past the proxy: make that your base URL"))
            }
            (response, Some(format)) if response.status().is_success() => {
                response::hold_calls(response, format, self.inspector.clone(), asker).await
            }
            (response, _) => response,
        }
    }
}

/// A whole body, or why it cannot be had.
pub(super) async fn read<B: hyper::body::Body<Data = Bytes, Error: std::fmt::Display> + Unpin>(
    mut body: B,
) -> Result<Bytes, String> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let mut whole = (announced <= MAX_BODY).then(|| Buffer::expecting(announced)).ok_or_else(encoding::too_large);
    let mut length = 0;
    while let Some(frame) = body.frame().await {
        let data = frame.map_err(|error| format!("it was cut short ({error})"))?.into_data().unwrap_or_default();
        length += data.len();
        whole = whole.and_then(|mut whole| {
            if length > MAX_BODY {
                return Err(encoding::too_large());
            }
            whole.write_all(&data).map_err(|error| error.to_string())?;
            Ok(whole)
        });
        // A client that is cut off while it writes never sees the reason, and tries again.
        if length.max(announced) > 4 * MAX_BODY {
            break;
        }
    }
    whole.map(Bytes::from)
}

/// Sends a request as it is, but for what belongs to one hop.
pub(super) async fn send(client: &Client, mut head: Parts, body: Body, upstream: Uri, asker: Asker) -> Response {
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
        Err(error) => unreachable_host(&host, &error, asker),
    }
}

pub(super) fn unreachable_host(host: &str, error: &(dyn Error + 'static), asker: Asker) -> Response {
    let cause = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
    let inward = cause.downcast_ref::<Inward>().cloned();
    let status = if inward.is_some() { StatusCode::FORBIDDEN } else { StatusCode::BAD_GATEWAY };
    let mut response = asker.error(status, &format!("cannot reach {host}: {cause}"));
    inward.map(|inward| response.extensions_mut().insert(inward));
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

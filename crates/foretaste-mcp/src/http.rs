//! Carries the SDK's messages to a remote server.
//!
//! The SDK's own HTTP client would bring a second TLS stack. This one uses the proxy's connections, and so trusts the
//! same certificates and follows the same proxy variables.

use std::{
    collections::{BTreeMap, HashMap},
    fmt::Display,
    io,
    sync::Arc,
};

use anyhow::{Context, Result};
use foretaste_proxy::{Client, Dialer, full_body};
use futures_util::{StreamExt, stream::BoxStream};
use http_body_util::{BodyExt, Limited, combinators::UnsyncBoxBody};
use hyper::{
    Method, Request, Response, StatusCode, Uri,
    body::{Bytes, Incoming},
    header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue, LOCATION, USER_AGENT},
};
use rmcp::{
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    transport::{
        StreamableHttpClientTransport,
        common::http_header::{EVENT_STREAM_MIME_TYPE, HEADER_SESSION_ID, JSON_MIME_TYPE},
        streamable_http_client::{
            SseError, StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
            StreamableHttpPostResponse,
        },
    },
};
use sse_stream::{Sse, SseStream};

use crate::{requests::MAX_ANSWER_BYTES, variables::Variables};

type Headers = HashMap<HeaderName, HeaderValue>;
type HttpError = StreamableHttpError<io::Error>;

/// The transport to the server at `url`. The `environment` says how to get out of this machine.
pub(crate) fn transport(
    url: &str,
    headers: &[(String, String)],
    variables: &Variables,
    environment: &BTreeMap<String, String>,
) -> Result<StreamableHttpClientTransport<HttpClient>> {
    let mut filled = Headers::new();
    for (name, value) in headers {
        let invalid = || format!("its header {name} is not valid");
        filled.insert(name.parse().with_context(invalid)?, variables.fill_value(value).parse().with_context(invalid)?);
    }
    let config = StreamableHttpClientTransportConfig::with_uri(variables.fill_word(url)).custom_headers(filled);
    Ok(StreamableHttpClientTransport::with_client(HttpClient(Dialer::new(environment)?.client()), config))
}

#[derive(Clone)]
pub(crate) struct HttpClient(Client);

impl HttpClient {
    /// Sends one request. One redirect is followed if it stays on the same server, as from `/mcp` to `/mcp/`.
    /// Any other would hand the user's keys to a host that they did not choose.
    async fn send(
        &self,
        method: Method,
        url: &str,
        session: Option<&str>,
        headers: &Headers,
        body: Vec<u8>,
    ) -> Result<Response<Incoming>, HttpError> {
        let request = |uri: &Uri| {
            let mut request = Request::builder()
                .method(method.clone())
                .uri(uri)
                .header(USER_AGENT, concat!("foretaste/", env!("CARGO_PKG_VERSION")))
                .header(CONTENT_TYPE, JSON_MIME_TYPE)
                .header(ACCEPT, format!("{JSON_MIME_TYPE}, {EVENT_STREAM_MIME_TYPE}"));
            if let Some(session) = session {
                request = request.header(HEADER_SESSION_ID, session);
            }
            let mut request = request.body(full_body(body.clone())).map_err(failure)?;
            request.headers_mut().extend(headers.clone());
            Ok::<_, HttpError>(request)
        };
        let unreachable = |error| failure(format!("{:#}", anyhow::Error::new(error).context("it cannot be reached")));
        let uri: Uri = url.parse().map_err(|_| failure("its address is not valid"))?;
        let first = request(&uri)?;
        let response = self.0.request(first).await.map_err(unreachable)?;
        let Some(moved) = redirect_within_server(&uri, &response) else { return Ok(response) };
        let second = request(&moved)?;
        self.0.request(second).await.map_err(unreachable)
    }
}

impl StreamableHttpClient for HttpClient {
    type Error = io::Error;

    async fn post_message(
        &self,
        url: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, HttpError> {
        let body = serde_json::to_vec(&message)?;
        let response = self.send(Method::POST, &url, session.as_deref(), &headers, body).await?;
        let status = response.status();
        if status.is_success() && !matches!(message, ClientJsonRpcMessage::Request(_)) {
            return Ok(StreamableHttpPostResponse::Accepted);
        }
        let session = header(&response, HEADER_SESSION_ID).map(str::to_owned);
        let is_stream =
            header(&response, CONTENT_TYPE.as_str()).is_some_and(|is| is.starts_with(EVENT_STREAM_MIME_TYPE));
        let body = limited(response.into_body());
        if status.is_success() && is_stream {
            return Ok(StreamableHttpPostResponse::Sse(SseStream::new(body).boxed(), session));
        }
        if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return Err(failure(format!("it answered {status}, so it needs a key or a sign-in")));
        }
        let body = body.collect().await.map_err(StreamableHttpError::Client)?.to_bytes();
        match serde_json::from_slice::<ServerJsonRpcMessage>(&body) {
            Ok(answer) => Ok(StreamableHttpPostResponse::Json(answer, session)),
            Err(_) => Err(failure(format!("it answered {status}, and not in MCP's streamable HTTP"))),
        }
    }

    async fn delete_session(
        &self,
        url: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), HttpError> {
        self.send(Method::DELETE, &url, Some(&session), &headers, Vec::new()).await.map(drop)
    }

    /// What a server sends of its own accord is not listened to.
    async fn get_stream(
        &self,
        _: Arc<str>,
        _: Option<Arc<str>>,
        _: Option<String>,
        _: Option<String>,
        _: Headers,
    ) -> Result<BoxStream<'static, Result<Sse, SseError>>, HttpError> {
        Err(StreamableHttpError::ServerDoesNotSupportSse)
    }
}

fn limited(body: Incoming) -> UnsyncBoxBody<Bytes, io::Error> {
    Limited::new(body, MAX_ANSWER_BYTES).map_err(io::Error::other).boxed_unsync()
}

fn redirect_within_server(from: &Uri, response: &Response<Incoming>) -> Option<Uri> {
    if !matches!(response.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT) {
        return None;
    }
    let origin = format!("{}://{}", from.scheme()?, from.authority()?);
    let location = header(response, LOCATION.as_str())?;
    let path = location.strip_prefix(&origin).unwrap_or(location);
    path.starts_with('/').then(|| format!("{origin}{path}").parse().ok())?
}

fn header<'a>(response: &'a Response<Incoming>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn failure(why: impl Display) -> HttpError {
    StreamableHttpError::Client(io::Error::other(why.to_string()))
}

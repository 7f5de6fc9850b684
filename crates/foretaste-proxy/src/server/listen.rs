//! Accepts connections, and sends each request down the one path of inspection.

use std::{sync::Arc, time::Duration};

use data_encoding::BASE64;
use hyper::{
    Method, StatusCode,
    header::{HOST, HeaderValue, PROXY_AUTHENTICATE, PROXY_AUTHORIZATION},
    http::uri::Authority,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
};

use super::{
    connection::{serve, target},
    proxy::Proxy,
    refusal::Sender,
    tunnel,
};
use crate::{
    body::{Request, Response},
    net::address,
};

impl Proxy {
    /// Serves the connections that come to `listener`, for ever.
    pub async fn listen(self: Arc<Self>, listener: TcpListener) {
        loop {
            let stream = listener.accept().await.map(|(stream, _)| stream);
            self.accepted(stream.inspect(|stream| drop(stream.set_nodelay(true)))).await;
        }
    }

    /// Serves a new connection in the background.
    pub async fn accepted<S>(self: &Arc<Self>, stream: std::io::Result<S>)
    where
        S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let proxy = self.clone();
        match stream {
            Ok(stream) => drop(tokio::spawn(serve(stream, move |request| proxy.clone().answer(request)))),
            // Out of file descriptors, most likely. That passes as other connections end.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }

    async fn answer(self: Arc<Self>, mut request: Request) -> Response {
        let sender = Sender::of(&request);
        let mut target = target(&request).to_owned();
        let for_gateway = request.method() == Method::CONNECT || request.uri().host().is_some();
        if let Some(credential) = &self.credential {
            let (first, rest) = target.get(1..).and_then(|path| path.split_once('/')).unwrap_or_default();
            if !for_gateway && equals_in_constant_time(first.as_bytes(), credential) {
                target = format!("/{rest}");
            } else if !password(&request).is_some_and(|password| equals_in_constant_time(&password, credential)) {
                let message = "this proxy needs the credential that `foretaste ca` prints";
                let mut response = sender.error(StatusCode::PROXY_AUTHENTICATION_REQUIRED, message);
                response
                    .headers_mut()
                    .insert(PROXY_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"foretaste\""));
                return response;
            }
        } else if !for_gateway && from_a_web_page(&request) {
            return sender.error(StatusCode::FORBIDDEN, "this proxy answers only programs that call it on loopback");
        }
        request.headers_mut().remove(PROXY_AUTHORIZATION);
        if for_gateway {
            return tunnel::answer(self, request).await;
        }
        match self.routes.resolve(&target, request.headers()) {
            Some(upstream) => self.inspect_and_forward(request, upstream, &self.client).await,
            None => sender.error(StatusCode::NOT_FOUND, "no upstream is configured for this path"),
        }
    }
}

/// A page can post to loopback, or rebind its own name to it.
fn from_a_web_page(request: &Request) -> bool {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    let foreign = |authority: &str| {
        !authority.parse::<Authority>().is_ok_and(|name| address::is_loopback(&address::canonical(name.host())))
    };
    let origin = header("origin").and_then(|url| url.strip_prefix("https://").or(url.strip_prefix("http://")));
    header(HOST.as_str()).into_iter().chain(origin).any(foreign) || header("origin") == Some("null")
}

fn password(request: &Request) -> Option<Vec<u8>> {
    let (_, encoded) = request.headers().get(PROXY_AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let pair = BASE64.decode(encoded.trim().as_bytes()).ok()?;
    Some(pair[memchr::memchr(b':', &pair)? + 1..].into())
}

fn equals_in_constant_time(shown: &[u8], secret: &str) -> bool {
    let differences = shown.iter().zip(secret.bytes()).fold(0, |all, (a, b)| std::hint::black_box(all | (a ^ b)));
    shown.len() == secret.len() && differences == 0
}

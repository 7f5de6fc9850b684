//! The forward proxy: model APIs are opened and inspected, and other hosts are tunnelled or refused.

use std::{sync::Arc, time::Duration};

use http_body_util::BodyExt;
use hyper::{Method, StatusCode, Uri, upgrade};
use hyper_util::rt::TokioIo;
use tokio::{
    io::copy_bidirectional,
    task::{block_in_place, spawn_blocking},
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

use super::{
    connection::{serve, target},
    forward,
    proxy::Proxy,
    refusal::Sender,
};
use crate::{
    body::{Request, Response, full},
    inspector::Inspector,
    net::{address, authority::is_model_host, dial::PrivateAddress},
};

/// A guest is on this machine or next to it, so a handshake that takes this long has stalled.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);

pub async fn answer(proxy: Arc<Proxy>, request: Request) -> Response {
    let (sender, tunnel, uri) = (Sender::of(&request), request.method() == Method::CONNECT, request.uri().clone());
    let Some(gateway) = &proxy.gateway else {
        return sender.error(StatusCode::METHOD_NOT_ALLOWED, "this proxy serves only its agent's base URL");
    };
    let plain = uri.scheme_str() == Some("http");
    let (written, port) = (uri.host().unwrap_or_default(), uri.port_u16().unwrap_or(if plain { 80 } else { 443 }));
    let host = address::canonical(written);
    let scheme = if plain { "http" } else { "https" };
    let origin =
        format!("{scheme}://{}", if port == 443 && !plain { written.into() } else { format!("{written}:{port}") });
    let Ok(whole) = format!("{origin}{}", target(&request)).parse::<Uri>() else {
        return sender.error(StatusCode::BAD_REQUEST, "the request names no host");
    };

    if is_model_host(&host) && !tunnel {
        return model_request(proxy, request, origin).await;
    } else if is_model_host(&host) {
        return match gateway.authority.server(&host) {
            Ok(tls) => intercept(proxy.clone(), request, tls.into(), origin),
            Err(error) => sender.error(StatusCode::BAD_REQUEST, &format!("cannot answer as {host}: {error}")),
        };
    }
    if let Err(message) = admit(&proxy.inspector, &host, port).await {
        return sender.error(StatusCode::FORBIDDEN, &message);
    }
    let response = if tunnel {
        match gateway.dialer.clone().dial(whole).await {
            Ok(upstream) => {
                tokio::spawn(async move {
                    let guest = upgrade::on(request).await.ok()?;
                    copy_bidirectional(&mut TokioIo::new(guest), &mut TokioIo::new(upstream)).await.ok()
                });
                Response::new(full(""))
            }
            Err(error) => forward::unreachable_host(&host, &*error, sender),
        }
    } else {
        let (head, body) = request.into_parts();
        forward::send(&gateway.client, head, body.map_err(Into::into).boxed_unsync(), uri, sender).await
    };
    if let Some(why) = response.extensions().get::<PrivateAddress>() {
        block_in_place(|| proxy.inspector.guard.record_refused_host(&host, port, &why.to_string()));
    }
    response
}

/// Comes before any lookup, since a name alone can carry a secret out.
async fn admit(inspector: &Arc<Inspector>, host: &str, port: u16) -> Result<(), String> {
    // The dialer lets these through only if the profile lists them, which no answer to a question changes.
    if address::is_loopback(host) || host.parse().is_ok_and(|literal| !address::is_public(literal)) {
        return Ok(());
    }
    let (inspector, host) = (inspector.clone(), host.to_owned());
    let decision = spawn_blocking(move || inspector.guard.check_host(&host, port));
    decision.await.unwrap_or_else(|_| Err("the check failed".into()))
}

fn intercept(proxy: Arc<Proxy>, request: Request, tls: TlsAcceptor, origin: String) -> Response {
    tokio::spawn(async move {
        let guest = TokioIo::new(upgrade::on(request).await.ok()?);
        let guest = timeout(HANDSHAKE_TIMEOUT, tls.accept(guest)).await.ok()?.ok()?;
        serve(guest, move |request| model_request(proxy.clone(), request, origin.clone())).await;
        Some(())
    });
    Response::new(full(""))
}

/// The tunnel's host decides where a request goes, whatever the request says.
async fn model_request(proxy: Arc<Proxy>, request: Request, origin: String) -> Response {
    let target = Some(target(&request)).filter(|target| target.starts_with('/') && request.method() != Method::CONNECT);
    let route = target.zip(proxy.gateway.as_ref()).and_then(|(target, gateway)| match &gateway.upstream {
        Some(upstream) => Some((upstream.resolve(target, request.headers())?, &proxy.client)),
        _ => Some((format!("{origin}{target}").parse().ok()?, &gateway.client)),
    });
    match route {
        Some((upstream, client)) => proxy.inspect_and_forward(request, upstream, client).await,
        None => Sender::of(&request).error(StatusCode::BAD_REQUEST, "the request has no path"),
    }
}

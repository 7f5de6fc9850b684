//! Puts a response through the check on tool calls.

use std::sync::Arc;

use bytes::Bytes;
use foretaste_protocol::wire::{self, CallFilter, Format};
use futures_util::stream;
use http_body_util::{BodyExt, StreamBody};
use hyper::{StatusCode, body::Frame, header};
use tokio::task::spawn_blocking;

use super::refusal::Sender;
use crate::{
    body::{self, Body, BoxError, Response, full},
    buffer::BodyError,
    encoding,
    inspector::{Inspector, ResponseCheck},
};

const TOO_LONG: &str = "a tool call is too long to check";

pub async fn filter_calls(response: Response, format: Format, inspector: Arc<Inspector>, sender: Sender) -> Response {
    let (mut head, body) = response.into_parts();
    let check = ResponseCheck::new(inspector, sender.agent().is_some());
    let layers = encoding::layers(&head.headers);
    let content_type = head.headers.get(header::CONTENT_TYPE);
    let is_json = content_type.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    head.headers.remove(header::CONTENT_LENGTH);
    if layers.is_empty() && !is_json {
        return Response::from_parts(head, filter_stream(body, CallFilter::new(format), check));
    }
    // Only an upstream that ignores `Accept-Encoding` has its stream buffered here.
    head.headers.remove(header::CONTENT_ENCODING);
    let body = body::read(body).await;
    let checked = spawn_blocking(move || filter_whole(encoding::decode(body?, &layers)?, format, check)).await;
    match checked.unwrap_or_else(|_| Err(BodyError::Unreadable("the check failed".into()))) {
        Ok(body) => Response::from_parts(head, full(body)),
        Err(why) => sender.error(StatusCode::BAD_GATEWAY, &format!("cannot check the upstream's answer: {why}")),
    }
}

fn filter_whole(body: Bytes, format: Format, mut check: ResponseCheck) -> Result<Bytes, BodyError> {
    if let Ok(mut response) = serde_json::from_slice(&body) {
        let is_changed = wire::filter_whole(format, &mut response, &mut check);
        return Ok(if is_changed { response.to_string().into() } else { body });
    }
    let mut filter = CallFilter::new(format);
    let mut filtered = filter.push(&body, &mut check).ok_or(BodyError::Unreadable(TOO_LONG.into()))?;
    filtered.extend(filter.finish(&mut check));
    Ok(filtered.into())
}

fn filter_stream(body: Body, filter: CallFilter, check: ResponseCheck) -> Body {
    // The state is `None` once the upstream's body has ended.
    let frames = stream::try_unfold(Some((body, filter, check)), |state| async move {
        let Some((mut body, mut filter, mut check)) = state else { return Ok::<_, BoxError>(None) };
        while let Some(frame) = body.frame().await.transpose()? {
            let released = filter.push(&frame.into_data().unwrap_or_default(), &mut check).ok_or(TOO_LONG)?;
            if !released.is_empty() {
                return Ok(Some((Frame::data(Bytes::from(released)), Some((body, filter, check)))));
            }
        }
        Ok(Some((Frame::data(filter.finish(&mut check).into()), None)))
    });
    StreamBody::new(frames).boxed_unsync()
}

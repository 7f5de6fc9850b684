//! The types of HTTP messages, and reading a body whole.

use std::{fmt::Display, io::Write};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, combinators::UnsyncBoxBody};
use hyper::body::Incoming;

use crate::buffer::{BodyError, Buffer, MAX_BODY_BYTES};

pub type BoxError = Box<dyn std::error::Error + Send + Sync>;
pub type Body = UnsyncBoxBody<Bytes, BoxError>;
pub type Request = hyper::Request<Incoming>;
pub type Response = hyper::Response<Body>;

/// How much of a body that cannot be used is still read and thrown away. A client that is cut off while it writes
/// never sees the reason, and tries again.
const MAX_DRAINED_BYTES: usize = 4 * MAX_BODY_BYTES;

/// A body that is already whole.
pub fn full(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(Into::into).boxed_unsync()
}

/// All of `body`, or why it cannot be had.
pub async fn read<B: hyper::body::Body<Data = Bytes, Error: Display> + Unpin>(mut body: B) -> Result<Bytes, BodyError> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    let mut whole =
        if announced <= MAX_BODY_BYTES { Ok(Buffer::expecting(announced)) } else { Err(BodyError::too_large("")) };
    let mut length = 0;
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|error| BodyError::Unreadable(format!("it was cut short ({error})")))?;
        let data = frame.into_data().unwrap_or_default();
        length += data.len();
        if let Ok(buffer) = &mut whole {
            if length > MAX_BODY_BYTES {
                whole = Err(BodyError::too_large(""));
            } else if buffer.write_all(&data).is_err() {
                whole = Err(BodyError::Busy);
            }
        }
        if length.max(announced) > MAX_DRAINED_BYTES {
            break;
        }
    }
    whole.map(Bytes::from)
}

//! Compressed bodies.

use std::io::{self, Read};

use bytes::Bytes;
use hyper::{HeaderMap, header::CONTENT_ENCODING};

use crate::buffer::{BodyError, Buffer, MAX_BODY_BYTES};

/// The most encodings that one body may have. Clients use one, and each can multiply the size a thousandfold.
const MAX_LAYERS: usize = 2;

/// The encodings that `headers` name, in the order in which they were applied.
pub fn layers(headers: &HeaderMap) -> Vec<String> {
    let values = headers.get_all(CONTENT_ENCODING).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
    let names = values.collect::<Vec<_>>().join(",").to_ascii_lowercase();
    names.split(',').map(str::trim).filter(|name| !["", "identity"].contains(name)).map(String::from).collect()
}

/// Undoes `layers`, or says why it cannot.
pub fn decode(mut body: Bytes, layers: &[String]) -> Result<Bytes, BodyError> {
    if layers.len() > MAX_LAYERS {
        return Err(BodyError::Unreadable(format!("it is compressed more than {MAX_LAYERS} times over")));
    }
    for name in layers.iter().rev() {
        let broken = |error: io::Error| match error.kind() {
            io::ErrorKind::QuotaExceeded => BodyError::Busy,
            _ => BodyError::Unreadable(format!("it is not valid {name} ({error})")),
        };
        let reader: Box<dyn Read> = match name.as_str() {
            "gzip" | "x-gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(&*body)),
            "deflate" => Box::new(flate2::bufread::ZlibDecoder::new(&*body)),
            "br" => Box::new(brotli_decompressor::Decompressor::new(&*body, 1 << 16)),
            "zstd" => Box::new(zstd::Decoder::with_buffer(&*body).map_err(broken)?),
            _ => return Err(BodyError::Unreadable(format!("its encoding, {name:?}, is unknown"))),
        };
        let mut plain = Buffer::expecting(body.len());
        let length = io::copy(&mut reader.take(MAX_BODY_BYTES as u64 + 1), &mut plain).map_err(broken)?;
        if length > MAX_BODY_BYTES as u64 {
            return Err(BodyError::too_large(" when decompressed"));
        }
        body = plain.into();
    }
    Ok(body)
}

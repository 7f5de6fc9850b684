//! Memory for whole bodies, of which all requests share one allowance.

use std::{
    fmt,
    io::{self, Write},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use bytes::Bytes;

/// The largest body, before or after it is decompressed. The providers take about half as much.
pub const MAX_BODY_BYTES: usize = 64 << 20;
/// The most bytes of bodies, compressed or not, that are held at once.
const MAX_TOTAL_BYTES: usize = 512 << 20;
/// The part of that total which only small bodies may use, so that a few large uploads cannot shut out the rest.
const KEPT_FOR_SMALL_BODIES: usize = 64 << 20;
/// The largest body that counts as small. A full context window of text is about this size.
const MAX_SMALL_BODY_BYTES: usize = 4 << 20;

/// Why a body cannot be had.
#[derive(Debug)]
pub enum BodyError {
    /// Other bodies fill the allowance. The same request may succeed later.
    Busy,
    /// It never will, for this reason.
    Unreadable(String),
}

impl BodyError {
    pub fn too_large(when: &str) -> Self {
        Self::Unreadable(format!("it is larger than {} MiB{when}", MAX_BODY_BYTES >> 20))
    }
}

impl fmt::Display for BodyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Busy => {
                write!(f, "other requests fill the proxy's {} MiB, so try again shortly", MAX_TOTAL_BYTES >> 20)
            }
            Self::Unreadable(why) => f.write_str(why),
        }
    }
}

static FREE: AtomicUsize = AtomicUsize::new(MAX_TOTAL_BYTES);

/// Bytes that count against the allowance until the last copy of them is dropped.
pub struct Buffer {
    bytes: Vec<u8>,
    free: &'static AtomicUsize,
}

impl Buffer {
    /// The `length` is the client's word, so no more than a small body is set aside on it.
    pub fn expecting(length: usize) -> Self {
        Self { bytes: Vec::with_capacity(length.min(MAX_SMALL_BODY_BYTES)), free: &FREE }
    }
}

/// A write past the allowance fails at once. Bodies that waited for room could wait on each other for ever.
impl Write for Buffer {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let must_stay_free =
            if self.bytes.len() + data.len() > MAX_SMALL_BODY_BYTES { KEPT_FOR_SMALL_BODIES } else { 0 };
        let take = |free: usize| free.checked_sub(data.len()).filter(|left| *left >= must_stay_free);
        self.free.fetch_update(Relaxed, Relaxed, take).map_err(|_| io::ErrorKind::QuotaExceeded)?;
        self.bytes.extend_from_slice(data);
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl From<Buffer> for Bytes {
    fn from(buffer: Buffer) -> Self {
        Self::from_owner(buffer)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.free.fetch_add(self.bytes.len(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_comes_back_with_the_last_copy() {
        static SMALL: AtomicUsize = AtomicUsize::new(10);
        let [mut first, mut second] = [(); 2].map(|()| Buffer { bytes: Vec::new(), free: &SMALL });
        first.write_all(b"12345678").unwrap();
        let first = Bytes::from(first);
        let copy = first.clone();
        drop(first);
        assert_eq!(second.write_all(b"abc").unwrap_err().kind(), io::ErrorKind::QuotaExceeded);
        drop(copy);
        second.write_all(b"abc").unwrap();
        assert_eq!(Bytes::from(second), "abc");
        assert_eq!(SMALL.load(Relaxed), 10);
    }
}

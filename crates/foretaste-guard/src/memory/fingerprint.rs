//! Short hashes, for texts that must be recognised later but need not be stored.

/// The bytes of a hash that are kept. With 48 bits, a chance match among all that a session holds is out of reach.
const FINGERPRINT_BYTES: usize = 6;

/// The characters of a fingerprint, which is in base64.
pub(super) const FINGERPRINT_LENGTH: usize = FINGERPRINT_BYTES / 3 * 4;

/// A few characters that stand for `text`.
pub(super) fn fingerprint(text: &str) -> String {
    data_encoding::BASE64.encode(&blake3::hash(text.as_bytes()).as_bytes()[..FINGERPRINT_BYTES])
}

//! Authenticates and encrypts connections by the Noise protocol, with a key that all processes share.

use sha2::{Digest, Sha256};
use snow::{Builder, HandshakeState, StatelessTransportState};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Each side also makes a key of its own for each connection, so a recorded one cannot be replayed.
const PROTOCOL: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
const TAG_BYTES: usize = 16;
/// A frame is its length, in two bytes, and a message of Noise.
pub const HEADER_BYTES: usize = 2;
pub const MAX_PAYLOAD: usize = u16::MAX as usize - TAG_BYTES;

pub struct Key([u8; 32]);

impl Key {
    pub const MIN_SECRET_BYTES: usize = 32;

    /// None if the secret is too short. White space at its end does not count.
    pub fn from_secret(secret: &[u8]) -> Option<Key> {
        let is_long_enough =
            secret.len() >= Key::MIN_SECRET_BYTES && !secret.trim_ascii().is_empty();
        is_long_enough.then(|| Key(Sha256::digest(secret.trim_ascii_end()).into()))
    }

    pub fn random_secret() -> io::Result<Vec<u8>> {
        let mut secret = vec![0; Key::MIN_SECRET_BYTES];
        getrandom::fill(&mut secret).map_err(io::Error::other)?;
        Ok(secret)
    }

    pub(crate) fn handshake(&self, is_caller: bool) -> io::Result<HandshakeState> {
        let builder = Builder::new(PROTOCOL.parse().map_err(fault)?);
        let builder = builder.psk(0, &self.0).map_err(fault)?;
        let built = if is_caller {
            builder.build_initiator()
        } else {
            builder.build_responder()
        };
        built.map_err(fault)
    }
}

pub(crate) fn fault(cause: snow::Error) -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, cause.to_string())
}

/// The frame around the message that `write` puts into a buffer of so many bytes.
pub(crate) fn frame(
    room: usize,
    write: impl FnOnce(&mut [u8]) -> Result<usize, snow::Error>,
) -> io::Result<Vec<u8>> {
    let mut frame = vec![0; HEADER_BYTES + room];
    let length = write(&mut frame[HEADER_BYTES..]).map_err(fault)?;
    frame[..HEADER_BYTES].copy_from_slice(&(length as u16).to_be_bytes());
    frame.truncate(HEADER_BYTES + length);
    Ok(frame)
}

/// Both directions of a connection after its handshake. Clones share the counts of messages, which
/// are the nonces: so none is used twice, and a frame that is dropped or repeated does not open.
#[derive(Clone)]
pub(crate) struct Cipher(Arc<Shared>);

struct Shared {
    keys: StatelessTransportState,
    sealed: AtomicU64,
    opened: AtomicU64,
}

impl Cipher {
    pub fn after(handshake: HandshakeState) -> io::Result<Cipher> {
        Ok(Cipher(Arc::new(Shared {
            keys: handshake.into_stateless_transport_mode().map_err(fault)?,
            sealed: AtomicU64::new(0),
            opened: AtomicU64::new(0),
        })))
    }

    /// The frame of at most [`MAX_PAYLOAD`] bytes.
    pub fn seal(&self, payload: &[u8]) -> io::Result<Vec<u8>> {
        let nonce = self.0.sealed.fetch_add(1, Ordering::Relaxed);
        frame(payload.len() + TAG_BYTES, |message| {
            self.0.keys.write_message(nonce, payload, message)
        })
    }

    /// The payload of a frame's message.
    pub fn open(&self, message: &[u8]) -> io::Result<Vec<u8>> {
        let nonce = self.0.opened.fetch_add(1, Ordering::Relaxed);
        let mut payload = vec![0; message.len()];
        let length = self
            .0
            .keys
            .read_message(nonce, message, &mut payload)
            .map_err(fault)?;
        payload.truncate(length);
        Ok(payload)
    }
}

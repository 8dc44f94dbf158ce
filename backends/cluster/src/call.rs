//! A connection until its first message: the handshake, and then a greeting from each side. It never
//! blocks, so a caller that says nothing holds up no one.

use crate::cipher::{Cipher, HEADER_BYTES, Key, fault, frame};
use snow::HandshakeState;
use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;

/// For a public key and a tag.
const HANDSHAKE_BYTES: usize = 64;

pub struct Call {
    socket: TcpStream,
    /// What has come of the next frame.
    heard: Vec<u8>,
    stage: Stage,
}

enum Stage {
    Handshake(Box<HandshakeState>),
    Greeting(Cipher),
}

pub enum Progress {
    Waiting(Call),
    /// Only now has the other side shown that it has the key: a first message can be a recording.
    Greeted(TcpStream, Cipher, Vec<u8>),
}

fn send_handshake(handshake: &mut HandshakeState, socket: &mut TcpStream) -> io::Result<()> {
    socket.write_all(&frame(HANDSHAKE_BYTES, |message| {
        handshake.write_message(&[], message)
    })?)
}

impl Call {
    pub fn open(mut socket: TcpStream, key: &Key, is_caller: bool) -> io::Result<Call> {
        let mut handshake = key.handshake(is_caller)?;
        socket.set_nodelay(true)?;
        if is_caller {
            send_handshake(&mut handshake, &mut socket)?;
        }
        socket.set_nonblocking(true)?;
        Ok(Call {
            socket,
            heard: Vec::new(),
            stage: Stage::Handshake(Box::new(handshake)),
        })
    }

    /// Goes as far as what has arrived allows. `greeting` is this side's.
    pub fn advance(mut self, greeting: &[u8]) -> io::Result<Progress> {
        loop {
            let message = match self.read_frame() {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                    return Ok(Progress::Waiting(self));
                }
                message => message?,
            };
            let mut handshake = match self.stage {
                Stage::Handshake(handshake) => *handshake,
                Stage::Greeting(cipher) => {
                    let greeting = cipher.open(&message)?;
                    return Ok(Progress::Greeted(self.socket, cipher, greeting));
                }
            };
            handshake.read_message(&message, &mut []).map_err(fault)?;
            if !handshake.is_initiator() {
                send_handshake(&mut handshake, &mut self.socket)?;
            }
            let cipher = Cipher::after(handshake)?;
            self.socket.write_all(&cipher.seal(greeting)?)?;
            self.stage = Stage::Greeting(cipher);
        }
    }

    /// Reads nothing past the frame, since what follows the greeting is timely's.
    fn read_frame(&mut self) -> io::Result<Vec<u8>> {
        loop {
            let length = self
                .heard
                .first_chunk()
                .map_or(0, |&header| u16::from_be_bytes(header));
            let missing = HEADER_BYTES + usize::from(length) - self.heard.len();
            if missing == 0 {
                return Ok(std::mem::take(&mut self.heard).split_off(HEADER_BYTES));
            } else if (&self.socket)
                .take(missing as u64)
                .read_to_end(&mut self.heard)?
                < missing
            {
                return Err(ErrorKind::UnexpectedEof.into());
            }
        }
    }
}

//! An encrypted socket as timely sees it. Timely panics when one fails, so this one never does: it reports
//! the loss of its process, and the thread that met the failure sleeps from then on.

use crate::Mailroom;
use crate::cipher::{Cipher, HEADER_BYTES, MAX_PAYLOAD};
use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use timely::communication::allocator::zero_copy::stream::Stream;

pub struct Wire {
    pub socket: TcpStream,
    pub cipher: Cipher,
    /// The process at the other end.
    pub peer: usize,
    pub mailroom: Arc<Mailroom>,
    /// The payload of the last frame.
    pub unread: Cursor<Vec<u8>>,
}

impl Wire {
    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let mut header = [0; HEADER_BYTES];
        self.socket.read_exact(&mut header)?;
        let mut message = vec![0; u16::from_be_bytes(header).into()];
        self.socket.read_exact(&mut message)?;
        self.cipher.open(&message)
    }

    fn send(&mut self, payload: &[u8]) -> io::Result<()> {
        let frame = self.cipher.seal(payload)?;
        self.mailroom
            .bytes_sent
            .fetch_add(frame.len() as u64, Ordering::Relaxed);
        self.socket.write_all(&frame)
    }

    fn fail(&self, cause: &io::Error) -> ! {
        let how = match cause.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => "has fallen silent",
            ErrorKind::PermissionDenied => "was cut off: a message from it was altered on the way",
            _ => "was lost",
        };
        self.mailroom.lose(self.peer, how);
        loop {
            std::thread::park();
        }
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.position() == self.unread.get_ref().len() as u64 {
            self.unread = Cursor::new(self.receive().unwrap_or_else(|cause| self.fail(&cause)));
        }
        self.unread.read(buffer)
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let payload = &bytes[..bytes.len().min(MAX_PAYLOAD)];
        self.send(payload).unwrap_or_else(|cause| self.fail(&cause));
        Ok(payload.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Wire {
    fn try_clone(&self) -> io::Result<Wire> {
        Ok(Wire {
            socket: self.socket.try_clone()?,
            cipher: self.cipher.clone(),
            unread: Cursor::default(),
            peer: self.peer,
            mailroom: self.mailroom.clone(),
        })
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.socket.set_nonblocking(nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.shutdown(how)
    }
}

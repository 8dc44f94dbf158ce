//! A socket as timely sees it. Timely panics when one fails, so this one never does: it reports
//! the loss of its process, and the thread that met the failure sleeps from then on.

use crate::Mailroom;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use timely::communication::allocator::zero_copy::stream::Stream;

pub struct Wire {
    pub socket: TcpStream,
    /// The process at the other end.
    pub peer: usize,
    pub mailroom: Arc<Mailroom>,
}

impl Wire {
    fn transfer(&mut self, mut attempt: impl FnMut(&mut TcpStream) -> io::Result<usize>) -> usize {
        let how = loop {
            match attempt(&mut self.socket).map_err(|cause| cause.kind()) {
                Ok(count @ 1..) => return count,
                Err(ErrorKind::Interrupted) => {}
                Err(ErrorKind::WouldBlock | ErrorKind::TimedOut) => break "has fallen silent",
                Ok(0) | Err(_) => break "was lost",
            }
        };
        self.mailroom.lose(self.peer, how);
        loop {
            std::thread::park();
        }
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.transfer(|socket| socket.read(buffer)))
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.transfer(|socket| socket.write(bytes));
        self.mailroom
            .bytes_sent
            .fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Wire {
    fn try_clone(&self) -> io::Result<Wire> {
        Ok(Wire {
            socket: self.socket.try_clone()?,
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

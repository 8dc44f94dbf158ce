//! How processes find each other. As in timely, each calls those before it in the list and is
//! called by those after it. Timely's own code for that waits for ever, prints to standard output
//! and compares nothing, so it gets the sockets once they are open.

use crate::dataflow::Courier;
use crate::wire::Wire;
use crate::{Cluster, Mailroom, POLL_INTERVAL};
use scoopc_search::{Limit, Monitor};
use serde::{Deserialize, Serialize};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

/// How long a process waits for the others to start.
const PATIENCE: Duration = Duration::from_secs(60);
/// A process from which nothing comes for this long is lost.
const SILENCE: Duration = Duration::from_secs(20);
const CONNECT_TIME: Duration = Duration::from_millis(800);
const MAX_GREETING: usize = 4096;

/// What all processes must have in common.
#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub version: String,
    /// Digests.
    pub input: String,
    pub options: String,
}

#[derive(Serialize, Deserialize)]
struct Greeting {
    index: usize,
    count: usize,
    identity: Identity,
}

impl Greeting {
    fn difference(&self, other: &Greeting) -> Option<&'static str> {
        let (a, b) = (&self.identity, &other.identity);
        let parts = [
            (a.version != b.version, "another version of scoopc"),
            (self.count != other.count, "another list of hosts"),
            (a.options != b.options, "other options"),
            (a.input != b.input, "another input"),
        ];
        parts
            .into_iter()
            .find_map(|(differs, what)| differs.then_some(what))
    }
}

/// A connection, and what has come of the other side's greeting.
struct Call {
    socket: TcpStream,
    heard: Vec<u8>,
}

impl Call {
    fn open(mut socket: TcpStream, own: &Greeting) -> io::Result<Call> {
        socket.set_nodelay(true)?;
        socket.write_all(format!("{}\n", serde_json::to_string(own)?).as_bytes())?;
        socket.set_nonblocking(true)?;
        Ok(Call {
            socket,
            heard: Vec::new(),
        })
    }

    /// Reads byte by byte, since what follows the line is timely's.
    fn greeting(&mut self) -> io::Result<Greeting> {
        while self.heard.last() != Some(&b'\n') && self.heard.len() < MAX_GREETING {
            let mut byte = [0];
            self.socket.read_exact(&mut byte)?;
            self.heard.extend(byte);
        }
        Ok(serde_json::from_slice(&self.heard)?)
    }
}

/// A process that listens, and has yet to meet the others.
pub struct Meeting {
    listener: TcpListener,
    /// The addresses of the processes before this one.
    earlier: Vec<String>,
    count: usize,
}

fn gap(reason: String) -> Limit {
    Limit::Gap(reason.into())
}

fn dial(address: &str) -> Option<TcpStream> {
    let mut candidates = address.to_socket_addrs().ok()?;
    candidates.find_map(|it| TcpStream::connect_timeout(&it, CONNECT_TIME).ok())
}

impl Meeting {
    /// Listens at `own` as one of `count` processes, after those at the `earlier` addresses.
    pub fn open(earlier: &[String], own: &str, count: usize) -> io::Result<Meeting> {
        let listener = TcpListener::bind(own)?;
        listener.set_nonblocking(true)?;
        Ok(Meeting {
            listener,
            earlier: earlier.to_vec(),
            count,
        })
    }

    pub fn index(&self) -> usize {
        self.earlier.len()
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Waits for all the others, and then stops listening.
    pub fn join(self, identity: Identity, monitor: &dyn Monitor) -> Result<Cluster, Limit> {
        let (index, count) = (self.index(), self.count);
        let sockets = self.meet(
            &Greeting {
                index,
                count,
                identity,
            },
            monitor,
        )?;
        let mailroom = Mailroom::new(count);
        let wire = |(peer, socket): (usize, Option<TcpStream>)| {
            let Some(socket) = socket else {
                return Ok(None);
            };
            socket.set_read_timeout(Some(SILENCE))?;
            let mailroom = mailroom.clone();
            Ok(Some(Wire {
                socket,
                peer,
                mailroom,
            }))
        };
        let wires: io::Result<Vec<_>> = sockets.into_iter().enumerate().map(wire).collect();
        let courier = wires.and_then(|wires| Courier::start(wires, index, mailroom.clone()));
        Ok(Cluster {
            courier: courier.map_err(|cause| gap(format!("the dataflow cannot start: {cause}")))?,
            index,
            mailroom,
            shares: vec![0; count].into(),
        })
    }

    /// A process that differs is refused only once all have met, so that each learns of it.
    fn meet(&self, own: &Greeting, monitor: &dyn Monitor) -> Result<Vec<Option<TcpStream>>, Limit> {
        let mut sockets: Vec<Option<TcpStream>> = (0..self.count).map(|_| None).collect();
        let (mut calls, mut uncalled) = (Vec::new(), self.earlier.clone());
        let (start, mut refusal) = (Instant::now(), None);
        while let Some(absent) =
            (0..self.count).find(|&it| it != own.index && sockets[it].is_none())
        {
            if start.elapsed() > PATIENCE {
                let late = format!(
                    "process {absent} has not joined within {} s",
                    PATIENCE.as_secs()
                );
                return Err(refusal.unwrap_or(gap(late)));
            }
            monitor
                .poll()
                .map_err(|limit| refusal.clone().unwrap_or(limit))?;
            let mut open = |socket| Call::open(socket, own).map(|call| calls.push(call)).is_ok();
            uncalled
                .retain(|address| monitor.poll().is_err() || !dial(address).is_some_and(&mut open));
            while let Ok((socket, _)) = self.listener.accept() {
                open(socket);
            }
            for mut call in std::mem::take(&mut calls) {
                match call.greeting() {
                    Err(cause) if cause.kind() == ErrorKind::WouldBlock => calls.push(call),
                    // It is no process of scoopc.
                    Err(_) => {}
                    Ok(other) => {
                        let reason = |what| gap(format!("process {} has {what}", other.index));
                        refusal = refusal.or(own.difference(&other).map(reason));
                        match sockets
                            .get_mut(other.index)
                            .filter(|_| other.index != own.index)
                        {
                            Some(vacant @ None) if other.count == own.count => {
                                *vacant = Some(call.socket)
                            }
                            _ => return Err(refusal.unwrap_or(reason("been started twice"))),
                        }
                    }
                }
            }
            std::thread::sleep((start.elapsed() / 10).clamp(POLL_INTERVAL / 20, 5 * POLL_INTERVAL));
        }
        refusal.map_or(Ok(sockets), Err)
    }
}

//! How processes find each other. As in timely, each calls those before it in the list and is
//! called by those after it. Timely's own code for that waits for ever, prints to standard output
//! and compares nothing, so it gets the sockets once they are open.

use crate::call::{Call, Progress};
use crate::cipher::{Cipher, Key};
use crate::dataflow::Courier;
use crate::wire::Wire;
use crate::{Cluster, Mailroom, POLL_INTERVAL};
use scoopc_search::{Limit, Monitor};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

/// How long a process waits for the others to start.
const PATIENCE: Duration = Duration::from_secs(60);
/// A process from which nothing comes for this long is lost.
const SILENCE: Duration = Duration::from_secs(20);
const CONNECT_TIME: Duration = Duration::from_millis(800);
/// Of the connections that have not greeted yet. The oldest make room for new ones.
const MAX_CALLS: usize = 512;

/// What all processes must have in common.
#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    version: String,
    /// Digests.
    input: [u8; 32],
    options: [u8; 32],
}

impl Identity {
    /// `input` and `options` are texts that stand for them.
    pub fn new(input: &[String], options: &[String]) -> Identity {
        let digest = |parts: &[String]| {
            let add = |all: Sha256, part| all.chain_update(Sha256::digest(part));
            parts.iter().fold(Sha256::new(), add).finalize().into()
        };
        Identity {
            version: format!("{} {}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH),
            input: digest(input),
            options: digest(options),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Greeting {
    index: usize,
    count: usize,
    identity: Identity,
}

impl Greeting {
    /// Where the connection goes from which the greeting `other` has come. Notes the first
    /// difference in `refusal`, and fails if the meeting cannot go on.
    fn place_of<'c, T>(
        &self,
        other: &[u8],
        places: &'c mut [Option<T>],
        refusal: &mut Option<Limit>,
    ) -> Result<&'c mut Option<T>, Limit> {
        let other: Greeting = serde_json::from_slice(other)
            .map_err(|_| failure("a process has another version of scoopc".to_owned()))?;
        let reason = |what| failure(format!("process {} has {what}", other.index));
        *refusal = refusal.take().or(self.difference(&other).map(reason));
        match places.get_mut(other.index) {
            Some(vacant @ None) if other.index != self.index && other.count == self.count => {
                Ok(vacant)
            }
            _ => Err(refusal.take().unwrap_or(reason("been started twice"))),
        }
    }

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

/// To each process but this one.
type Connections = Vec<Option<(TcpStream, Cipher)>>;

/// A process that listens, and has yet to meet the others.
pub struct Meeting {
    listener: TcpListener,
    /// The addresses of the processes before this one.
    earlier: Vec<String>,
    count: usize,
}

fn failure(reason: String) -> Limit {
    Limit::Unsupported(reason.into())
}

fn dial(address: &str) -> Option<TcpStream> {
    let mut candidates = address.to_socket_addrs().ok()?;
    candidates.find_map(|candidate| TcpStream::connect_timeout(&candidate, CONNECT_TIME).ok())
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

    /// Waits for all the others, who must have the key, and then stops listening.
    pub fn join(
        self,
        identity: Identity,
        key: &Key,
        monitor: &dyn Monitor,
    ) -> Result<Cluster, Limit> {
        let (index, count) = (self.index(), self.count);
        let sockets = self.meet(
            &Greeting {
                index,
                count,
                identity,
            },
            key,
            monitor,
        )?;
        let mailroom = Mailroom::new(count);
        let wire = |(peer, connection): (usize, Option<(TcpStream, Cipher)>)| {
            let Some((socket, cipher)) = connection else {
                return Ok(None);
            };
            socket.set_read_timeout(Some(SILENCE))?;
            let mailroom = mailroom.clone();
            Ok(Some(Wire {
                socket,
                cipher,
                unread: Default::default(),
                peer,
                mailroom,
            }))
        };
        let wires: io::Result<Vec<_>> = sockets.into_iter().enumerate().map(wire).collect();
        let courier = wires.and_then(|wires| Courier::start(wires, index, mailroom.clone()));
        Ok(Cluster {
            courier: courier
                .map_err(|cause| failure(format!("the dataflow cannot start: {cause}")))?,
            index,
            mailroom,
            shares: vec![0; count].into(),
        })
    }

    /// A process that differs is refused only once all have met, so that each learns of it. One
    /// without the key is ignored, so that a stranger cannot end the meeting.
    fn meet(&self, own: &Greeting, key: &Key, monitor: &dyn Monitor) -> Result<Connections, Limit> {
        let greeting = serde_json::to_vec(own).expect("a greeting is plain data");
        let mut connections: Connections = (0..self.count).map(|_| None).collect();
        // A call that this process has made comes with its address, to be made again if it fails.
        let mut calls: Vec<(Call, Option<&String>)> = Vec::new();
        let mut uncalled = Vec::from_iter(&self.earlier);
        let start = Instant::now();
        let mut refusal = None;
        let mut has_met_stranger = false;
        while let Some(absent) =
            (0..self.count).find(|&index| index != own.index && connections[index].is_none())
        {
            let late = || {
                failure(format!(
                    "process {absent} has not joined within {} s",
                    PATIENCE.as_secs()
                ))
            };
            if let Some(limit) = monitor
                .poll()
                .err()
                .or_else(|| (start.elapsed() > PATIENCE).then(late))
            {
                let stranger = format!("process {absent} has not joined, and may have another key");
                let is_timeout = matches!(limit, Limit::Time | Limit::Unsupported(_));
                return Err(refusal.unwrap_or(if has_met_stranger && is_timeout {
                    failure(stranger)
                } else {
                    limit
                }));
            }
            for address in std::mem::take(&mut uncalled) {
                let socket = monitor.poll().ok().and_then(|()| dial(address));
                match socket.and_then(|socket| Call::open(socket, key, true).ok()) {
                    Some(call) => calls.push((call, Some(address))),
                    None => uncalled.push(address),
                }
            }
            for socket in self
                .listener
                .incoming()
                .map_while(Result::ok)
                .take(MAX_CALLS)
            {
                calls.extend(Call::open(socket, key, false).map(|call| (call, None)));
            }
            let excess = calls.len().saturating_sub(MAX_CALLS);
            uncalled.extend(calls.drain(..excess).filter_map(|(_, callee)| callee));
            for (call, address) in std::mem::take(&mut calls) {
                match call.advance(&greeting) {
                    Ok(Progress::Waiting(call)) => calls.push((call, address)),
                    Ok(Progress::Greeted(socket, cipher, other)) => {
                        let vacant = own.place_of(&other, &mut connections, &mut refusal)?;
                        *vacant = Some((socket, cipher));
                    }
                    Err(cause) => {
                        has_met_stranger |=
                            address.is_some() || cause.kind() == ErrorKind::PermissionDenied;
                        uncalled.extend(address);
                    }
                }
            }
            std::thread::sleep((start.elapsed() / 10).clamp(POLL_INTERVAL / 20, 5 * POLL_INTERVAL));
        }
        refusal.map_or(Ok(connections), Err)
    }
}

//! The dataflow: an input on each process, and an exchange that routes each letter to its
//! addressee. Its worker has a thread of its own, so it answers while the search computes.

use crate::Mailroom;
use crate::wire::Wire;
use scoopc_search::Limit;
use serde::{Deserialize, Serialize};
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::Thread;
use std::time::{Duration, Instant};
use timely::WorkerConfig;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{AllocatorBuilder, Hooks};
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::execute::execute_from;
use timely::worker::Worker;

/// A process that has nothing to say shows this often that it lives.
const PULSE: Duration = Duration::from_secs(1);

#[derive(Clone, Serialize, Deserialize)]
pub enum Message {
    /// With the bytes that its sender has sent so far.
    Parcel(#[serde(with = "serde_bytes")] Vec<u8>, u64),
    Withdrawn(Limit),
    Finished(u8),
    Pulse,
}

impl Message {
    pub fn hand_in(self, sender: usize, mailroom: &Mailroom) {
        match self {
            Message::Parcel(parcel, bytes_sent) => {
                let member = &mut mailroom.members()[sender];
                member.parcels.push_back(parcel);
                member.bytes_sent = bytes_sent;
            }
            Message::Withdrawn(limit) => {
                let what = match limit {
                    Limit::Time => "reached its time limit".to_owned(),
                    Limit::Memory => "reached its memory limit".to_owned(),
                    Limit::Interrupted | Limit::Depth => "was interrupted".to_owned(),
                    Limit::Unsupported(reason) | Limit::Sampled(reason) => {
                        return mailroom.fail(Limit::Unsupported(reason));
                    }
                };
                mailroom.fail(Limit::Unsupported(
                    format!("process {sender} {what}").into(),
                ));
            }
            Message::Finished(status) => mailroom.members()[sender].status = Some(status),
            Message::Pulse => return,
        }
        mailroom.has_changed.notify_all();
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Letter {
    from: usize,
    to: usize,
    message: Message,
}

/// The search's end of the dataflow.
pub struct Courier {
    pub count: usize,
    outbox: mpsc::Sender<Vec<(usize, Message)>>,
    worker: Thread,
}

/// If the worker dies, nothing more can arrive.
struct LastWill(Arc<Mailroom>);

impl Drop for LastWill {
    fn drop(&mut self) {
        let count = self.0.members().len();
        (0..count).for_each(|index| {
            self.0
                .lose(index, "cannot be heard: the dataflow has failed")
        });
    }
}

impl Courier {
    /// There is a wire for each process but this one.
    pub fn start(
        wires: Vec<Option<Wire>>,
        index: usize,
        mailroom: Arc<Mailroom>,
    ) -> std::io::Result<Courier> {
        let (count, hooks) = (wires.len(), Hooks::default());
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (builders, guard) = initialize_networking_from_sockets(local, wires, index, 1, hooks)?;
        let builders = builders.into_iter().map(AllocatorBuilder::Tcp).collect();
        let (outbox, letters) = mpsc::channel();
        let letters = Mutex::new(letters);
        let work = move |worker: &mut Worker| {
            let will = LastWill(mailroom.clone());
            serve(
                worker,
                &letters.lock().expect("there is one worker"),
                will.0.clone(),
            )
        };
        let threads = execute_from(builders, Box::new(guard), WorkerConfig::default(), work);
        // Dropping them would wait for processes that may be lost.
        let threads = ManuallyDrop::new(threads.map_err(std::io::Error::other)?);
        let worker = threads.guards()[0].thread().clone();
        Ok(Courier {
            count,
            outbox,
            worker,
        })
    }

    pub fn send(&self, messages: impl Iterator<Item = (usize, Message)>) {
        // A worker that has died has left its will.
        self.outbox.send(messages.collect()).ok();
        self.worker.unpark();
    }

    pub fn broadcast(&self, message: &Message) {
        self.send((0..self.count).map(|to| (to, message.clone())));
    }
}

fn serve(
    worker: &mut Worker,
    outbox: &mpsc::Receiver<Vec<(usize, Message)>>,
    mailroom: Arc<Mailroom>,
) {
    let (from, count) = (worker.index(), worker.peers());
    let mut input = InputHandleVec::<u64, Letter>::new();
    worker.dataflow(|scope| {
        let route = Exchange::new(|letter: &Letter| letter.to as u64);
        input
            .to_stream(scope)
            .sink(route, "Mailroom", move |(letters, _)| {
                letters.for_each(|_, batch| {
                    batch
                        .drain(..)
                        .for_each(|letter: Letter| letter.message.hand_in(letter.from, &mailroom));
                });
            });
    });
    let mut last_pulse = Instant::now();
    loop {
        let mut messages: Vec<_> = outbox.try_iter().flatten().collect();
        if last_pulse.elapsed() >= PULSE {
            last_pulse = Instant::now();
            messages.extend((0..count).map(|to| (to, Message::Pulse)));
        }
        if !messages.is_empty() {
            messages
                .into_iter()
                .for_each(|(to, message)| input.send(Letter { from, to, message }));
            input.advance_to(input.time() + 1);
        }
        worker.step_or_park(Some(PULSE));
    }
}

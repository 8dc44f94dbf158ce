//! Joins the processes of a search, on timely dataflow. A [`Cluster`] is the [`Peers`] that a
//! [`Monitor`] gives to the search engine. `docs/cluster.md` describes the method.

mod call;
mod cipher;
mod dataflow;
mod meeting;
mod wire;

pub use cipher::Key;
pub use meeting::{Identity, Meeting};

use dataflow::{Courier, Message};
use scoopc_search::{Limit, Monitor, Peers};
use serde::Serialize;
use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

/// How often a process that waits looks at its limits.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long process 0 waits for the others to take its last word.
const FAREWELL: Duration = Duration::from_millis(500);

/// What this process knows of another, or of itself.
#[derive(Default)]
struct Member {
    parcels: VecDeque<Vec<u8>>,
    bytes_sent: u64,
    /// Its exit status, once it has finished.
    status: Option<u8>,
    is_lost: bool,
}

/// What timely's threads share with the search.
struct Mailroom {
    members: Mutex<Vec<Member>>,
    has_changed: Condvar,
    /// The first reason to stop.
    failure: OnceLock<Limit>,
    bytes_sent: std::sync::atomic::AtomicU64,
}

impl Mailroom {
    fn new(count: usize) -> Arc<Mailroom> {
        let members = Mutex::new((0..count).map(|_| Member::default()).collect());
        Arc::new(Mailroom {
            members,
            has_changed: Default::default(),
            failure: Default::default(),
            bytes_sent: Default::default(),
        })
    }

    fn members(&self) -> MutexGuard<'_, Vec<Member>> {
        self.members.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, limit: Limit) {
        self.failure.get_or_init(|| limit);
        self.has_changed.notify_all();
    }

    fn lose(&self, index: usize, how: &str) {
        self.members()[index].is_lost = true;
        self.fail(Limit::Unsupported(format!("process {index} {how}").into()));
    }

    /// Waits until all is done, for at most so long.
    fn wait(
        &self,
        most: Duration,
        is_done: impl Fn(&[Member]) -> bool,
    ) -> MutexGuard<'_, Vec<Member>> {
        let waited = self
            .has_changed
            .wait_timeout_while(self.members(), most, |all| !is_done(all));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

/// How the largest search was divided.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    /// By process.
    pub states: Vec<u64>,
    /// By all processes, in all searches.
    pub bytes_sent: u64,
}

impl std::fmt::Display for Summary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (all, most) = (self.states.iter().sum::<u64>(), self.states.iter().max());
        let share = 100.0 * *most.unwrap_or(&0) as f64 / all.max(1) as f64;
        let count = self.states.len();
        let sent = indicatif::HumanCount(self.bytes_sent);
        write!(
            f,
            "cluster of {count}: at most {share:.1}% of the states in one process, {sent} bytes sent"
        )
    }
}

/// This process's part in a cluster. Its threads last as long as the process.
pub struct Cluster {
    index: usize,
    mailroom: Arc<Mailroom>,
    courier: Courier,
    shares: Mutex<Vec<u64>>,
}

impl Cluster {
    pub fn summary(&self) -> Summary {
        Summary {
            states: self.shares().clone(),
            bytes_sent: self
                .mailroom
                .members()
                .iter()
                .map(|member| member.bytes_sent)
                .sum(),
        }
    }

    fn shares(&self) -> MutexGuard<'_, Vec<u64>> {
        self.shares.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells the others this process's exit status, and gives that of process 0, unless it is lost.
    pub fn finish(&self, status: u8) -> Option<u8> {
        self.courier.broadcast(&Message::Finished(status));
        if self.index == 0 {
            drop(
                self.mailroom
                    .wait(FAREWELL, |all| all[1..].iter().all(|member| member.is_lost)),
            );
            return Some(status);
        }
        let has_ended = |all: &[Member]| all[0].status.is_some() || all[0].is_lost;
        self.mailroom.wait(Duration::MAX, has_ended)[0].status
    }
}

impl Peers for Cluster {
    fn index(&self) -> usize {
        self.index
    }

    fn count(&self) -> usize {
        self.courier.count
    }

    fn exchange(
        &self,
        mut parcels: Vec<Vec<u8>>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<u8>>, Limit> {
        self.check()?;
        let own = std::mem::take(&mut parcels[self.index]);
        let bytes_sent = self.mailroom.bytes_sent.load(Ordering::Relaxed);
        Message::Parcel(own, bytes_sent).hand_in(self.index, &self.mailroom);
        let others = parcels
            .into_iter()
            .enumerate()
            .filter(|&(index, _)| index != self.index);
        self.courier
            .send(others.map(|(to, parcel)| (to, Message::Parcel(parcel, bytes_sent))));
        let is_whole = |all: &[Member]| all.iter().all(|member| !member.parcels.is_empty());
        loop {
            let mut members = self.mailroom.wait(POLL_INTERVAL, is_whole);
            if is_whole(&members) {
                return Ok(members
                    .iter_mut()
                    .filter_map(|member| member.parcels.pop_front())
                    .collect());
            }
            let gone = members
                .iter()
                .position(|member| member.status.is_some() && member.parcels.is_empty());
            drop(members);
            monitor.poll()?;
            if let Some(index) = gone {
                self.mailroom.fail(Limit::Unsupported(
                    format!("process {index} has stopped early").into(),
                ));
            }
            self.check()?;
        }
    }

    fn withdraw(&self, limit: &Limit) {
        self.mailroom.fail(limit.clone());
        self.courier.broadcast(&Message::Withdrawn(limit.clone()));
    }

    fn check(&self) -> Result<(), Limit> {
        self.mailroom.failure.get().cloned().map_or(Ok(()), Err)
    }

    fn note_shares(&self, states: &[u64]) {
        let mut largest = self.shares();
        if states.iter().sum::<u64>() >= largest.iter().sum() {
            *largest = states.to_vec();
        }
    }
}

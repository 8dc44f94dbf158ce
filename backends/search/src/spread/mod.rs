//! A search that is spread over processes. All run the same code in lockstep, and each stores the
//! states that a hash gives it. `docs/cluster.md` describes the method.

mod encoded;
mod sweep;

pub use encoded::Codec;
pub(crate) use encoded::search_encoded;
pub use sweep::{Post, Share, sweep};

use crate::{Limit, Monitor};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The processes of a search, as one of them sees them.
pub trait Peers: Send + Sync {
    /// The number of this one.
    fn index(&self) -> usize;

    fn count(&self) -> usize;

    /// Sends each process its parcel, and waits for one from each. Its own is among them.
    fn exchange(&self, parcels: Vec<Vec<u8>>, monitor: &dyn Monitor)
    -> Result<Vec<Vec<u8>>, Limit>;

    /// Ends the search on all processes: every exchange fails from now on.
    fn withdraw(&self, limit: &Limit);

    /// Why a process has withdrawn or was lost, if one has.
    fn check(&self) -> Result<(), Limit>;

    /// Is told how many states each process holds.
    fn note_shares(&self, states: &[u64]);
}

/// The peers of a search, or this process alone.
#[derive(Clone, Copy)]
pub(crate) struct Team<'a>(Option<(&'a dyn Peers, &'a dyn Monitor)>);

/// The one of `count` processes that a hash selects.
#[inline]
pub(crate) fn owner(hash: u64, count: usize) -> usize {
    (((hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * count as u64) >> 32) as usize
}

pub(crate) fn out_of_step() -> Limit {
    Limit::Unsupported("the processes do not compute the same steps".into())
}

impl<'a> Team<'a> {
    pub const ALONE: Team<'static> = Team(None);

    pub fn of(monitor: &'a dyn Monitor) -> Team<'a> {
        Team(monitor.peers().map(|peers| (peers, monitor)))
    }

    pub fn is_spread(self) -> bool {
        self.0.is_some()
    }

    pub fn index(self) -> usize {
        self.0.map_or(0, |(peers, _)| peers.index())
    }

    pub fn count(self) -> usize {
        self.0.map_or(1, |(peers, _)| peers.count())
    }

    /// Every process meets a limit of depth at once, and any other limit by itself.
    pub fn withdraw(self, limit: &Limit) {
        if let Some((peers, _)) = self.0.filter(|_| *limit != Limit::Depth) {
            peers.withdraw(limit);
        }
    }

    pub fn note_shares(self, states: impl Iterator<Item = u64>) {
        if let Some((peers, _)) = self.0 {
            peers.note_shares(&Vec::from_iter(states));
        }
    }

    /// Every process's note.
    pub fn gather<T: Serialize + DeserializeOwned>(self, note: T) -> Result<Vec<T>, Limit> {
        Ok(self.deliver(note, vec![Vec::new(); self.count()])?.0)
    }

    /// Gives all the same note, and each its own load. Returns what each has sent.
    pub fn deliver<T: Serialize + DeserializeOwned>(
        self,
        note: T,
        mut loads: Vec<Vec<u8>>,
    ) -> Result<(Vec<T>, Vec<Vec<u8>>), Limit> {
        let Some((peers, monitor)) = self.0 else {
            return Ok((vec![note], loads));
        };
        // The note comes last, so that the load need not move.
        let note = postcard::to_stdvec(&note).expect("a note is plain data");
        for load in &mut loads {
            let start = load.len() as u64;
            load.extend(note.iter().chain(&start.to_le_bytes()));
        }
        let mut loads = peers.exchange(loads, monitor)?;
        let make_report = |load: &mut Vec<u8>| {
            let (rest, start) = load.split_last_chunk()?;
            let start = u64::from_le_bytes(*start) as usize;
            let note = postcard::from_bytes(rest.get(start..)?).ok();
            load.truncate(start);
            note
        };
        let notes: Option<Vec<T>> = loads.iter_mut().map(make_report).collect();
        Ok((notes.ok_or_else(out_of_step)?, loads))
    }
}

//! Breadth-first search of states that travel whole, as bytes. Processes share no tables.

use super::{Team, out_of_step, owner};
use crate::{Limit, Monitor, Statistics};
use serde::{Deserialize, Serialize};

/// A round ends once it has expanded or posted this much.
const ROUND_STATES: u32 = 4_096;
const ROUND_BYTES: usize = 1 << 18;

/// The states of one process, numbered from 0 as they arrive.
pub trait Share {
    /// Posts the initial state.
    fn start(&mut self, post: &mut Post) -> Result<(), Limit>;

    /// Posts the target of each transition, and tells whether the state is one that is sought.
    /// After a [`Limit::Unsupported`] or [`Limit::Sampled`] the search goes on, and proves nothing.
    fn expand(&mut self, state: u32, post: &mut Post, monitor: &dyn Monitor)
    -> Result<bool, Limit>;

    /// The number of a state. Codes arrive in the order that their sender has made them.
    fn admit(&mut self, sender: usize, code: &[u8]) -> Result<u32, Limit>;

    /// A code that any process can admit.
    fn code(&mut self, state: u32) -> Result<Vec<u8>, Limit>;
}

/// The states that are on their way to their owners.
pub struct Post {
    loads: Vec<Vec<u8>>,
    /// The state that they follow, if the search keeps that.
    source: Option<u32>,
    count: u64,
}

impl Post {
    /// Equal states must have equal hashes in all processes.
    pub fn owner(&self, hash: u64) -> usize {
        owner(hash, self.loads.len())
    }

    pub fn send(&mut self, owner: usize, code: &[u8]) {
        let load = std::mem::take(&mut self.loads[owner]);
        let load = postcard::to_extend(&(self.source, code), load);
        self.loads[owner] = load.expect("bytes are plain data");
        self.count += 1;
    }
}

/// What a process has done in a round.
#[derive(Default, Serialize, Deserialize)]
struct RoundReport {
    stored: u64,
    transitions: u64,
    final_states: u64,
    /// It has not come to the end of this depth.
    has_more: bool,
    found: Option<u32>,
    unsupported: Option<Limit>,
}

/// A process, and a state of its share.
type Address = (u32, u32);

struct Sweep<'a> {
    share: &'a mut dyn Share,
    team: Team<'a>,
    monitor: &'a dyn Monitor,
    post: Post,
    stored: u32,
    /// Only a search that seeks a state keeps them. The initial state has none.
    parents: Option<Vec<Option<Address>>>,
}

/// Visits all states with the monitor's peers. If it `seeks` and finds one, every process admits
/// the states of a shortest path to it, and gets their numbers.
pub fn sweep(
    share: &mut dyn Share,
    (seeks, max_depth): (bool, Option<u64>),
    statistics: &mut Statistics,
    monitor: &dyn Monitor,
) -> Result<Option<Vec<u32>>, Limit> {
    let team = Team::of(monitor);
    let loads = vec![Vec::new(); team.count()];
    let mut sweep = Sweep {
        share,
        team,
        monitor,
        post: Post {
            loads,
            source: None,
            count: 0,
        },
        stored: 0,
        parents: seeks.then(Vec::new),
    };
    *statistics = Statistics::default();
    let ending = sweep.run(max_depth, statistics);
    ending.inspect_err(|limit| team.withdraw(limit))?
}

impl Sweep<'_> {
    /// The inner error is an unsupported step, which all processes know of.
    fn run(
        &mut self,
        max_depth: Option<u64>,
        statistics: &mut Statistics,
    ) -> Result<Result<Option<Vec<u32>>, Limit>, Limit> {
        if self.team.index() == 0 {
            self.share.start(&mut self.post)?;
        }
        self.exchange(RoundReport::default())?;
        let (mut pending, mut unsupported) = (0..self.stored, None);
        loop {
            let note = self.expand(&mut pending)?;
            let notes = self.exchange(note)?;
            for note in &notes {
                statistics.transitions += note.transitions;
                statistics.final_states += note.final_states;
                unsupported = unsupported.or(note.unsupported.clone());
            }
            statistics.states = notes.iter().map(|note| note.stored).sum();
            self.team.note_shares(notes.iter().map(|note| note.stored));
            self.monitor.progress(statistics);
            if let Some(goal) = (0..)
                .zip(&notes)
                .find_map(|(at, note)| Some((at, note.found?)))
            {
                return self.retrace(goal).map(|path| Ok(Some(path)));
            } else if notes.iter().any(|note| note.has_more) {
                continue;
            }
            pending.end = self.stored;
            let shares = self.team.gather((self.stored, pending.is_empty()))?;
            statistics.states = shares.iter().map(|&(stored, _)| u64::from(stored)).sum();
            if shares.iter().all(|&(_, is_done)| is_done) {
                return Ok(unsupported.map_or(Ok(None), Err));
            } else if max_depth == Some(statistics.depth) {
                return Err(Limit::Depth);
            }
            statistics.depth += 1;
        }
    }

    fn expand(&mut self, pending: &mut std::ops::Range<u32>) -> Result<RoundReport, Limit> {
        let mut note = RoundReport::default();
        for state in pending.by_ref().take(ROUND_STATES as usize) {
            self.monitor.poll()?;
            self.post.source = self.parents.is_some().then_some(state);
            self.post.count = 0;
            match self.share.expand(state, &mut self.post, self.monitor) {
                Ok(is_sought) => {
                    note.found = (is_sought && self.parents.is_some()).then_some(state);
                    note.final_states += u64::from(self.post.count == 0);
                }
                Err(limit @ (Limit::Unsupported(_) | Limit::Sampled(_))) => {
                    note.unsupported = Some(limit)
                }
                Err(limit) => return Err(limit),
            }
            note.transitions += self.post.count;
            let bytes: usize = self.post.loads.iter().map(Vec::len).sum();
            if note.found.is_some() || bytes >= ROUND_BYTES {
                break;
            }
        }
        note.stored = self.stored.into();
        note.has_more = pending.start < pending.end;
        Ok(note)
    }

    fn exchange(&mut self, note: RoundReport) -> Result<Vec<RoundReport>, Limit> {
        let loads = self.post.loads.iter_mut().map(std::mem::take).collect();
        let (notes, loads) = self.team.deliver(note, loads)?;
        for (sender, load) in loads.iter().enumerate() {
            let mut rest = &load[..];
            while !rest.is_empty() {
                let (source, code): (Option<u32>, &[u8]);
                ((source, code), rest) =
                    postcard::take_from_bytes(rest).map_err(|_| out_of_step())?;
                if self.share.admit(sender, code)? == self.stored {
                    self.stored = self.stored.checked_add(1).ok_or(Limit::Memory)?;
                    let parent = source.map(|state| (sender as u32, state));
                    for all in self.parents.iter_mut() {
                        all.push(parent);
                    }
                }
            }
        }
        Ok(notes)
    }

    fn retrace(&mut self, goal: Address) -> Result<Vec<u32>, Limit> {
        let (mut path, mut next) = (Vec::new(), Some(goal));
        while let Some((holder, state)) = next {
            let own = match self
                .parents
                .as_ref()
                .filter(|_| holder as usize == self.team.index())
            {
                Some(parents) => Some((self.share.code(state)?, parents[state as usize])),
                None => None,
            };
            let told = self.team.gather(own)?.swap_remove(holder as usize);
            let (code, parent) = told.ok_or_else(out_of_step)?;
            path.push(self.share.admit(holder as usize, &code)?);
            next = parent;
        }
        path.reverse();
        Ok(path)
    }
}

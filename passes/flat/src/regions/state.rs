//! What a location knows of its thread.

use super::heap::{JobId, ObjectId, RegionId, Request, Site};
use scoopc_ir::{Loc, ProcId, Var};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub proc: ProcId,
    pub loc: Loc,
    /// How many frames of the same procedure are below it.
    pub depth: u8,
    pub region: RegionId,
    /// The live references that are not null.
    pub objects: BTreeMap<Var, ObjectId>,
    /// The region becomes free when it returns.
    pub frees: bool,
}

/// How far a reservation has come in one of its regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// The region does what this client asks, at once.
    Owned,
    /// The region has other work before. Commands become threads that wait for it.
    Queued,
    /// The region has no variables for a lock.
    Unguarded,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub job: JobId,
    /// How many steps of the job have begun: taking its region, then each request.
    pub progress: usize,
    pub frames: Vec<Frame>,
    pub reservations: Vec<Vec<(RegionId, Access)>>,
    /// The private regions that the thread has made and not yet started, with their requests.
    pub unstarted: BTreeMap<RegionId, Vec<Request>>,
    /// How many objects with an identity each site has made.
    pub made: BTreeMap<Site, u32>,
    pub has_made_processors: bool,
}

impl State {
    pub fn new(job: JobId) -> State {
        State {
            job,
            progress: 0,
            frames: Vec::new(),
            reservations: Vec::new(),
            unstarted: BTreeMap::new(),
            made: BTreeMap::new(),
            has_made_processors: false,
        }
    }

    pub fn top(&self) -> &Frame {
        self.frames
            .last()
            .expect("a thread that takes an edge has a frame")
    }

    pub fn top_mut(&mut self) -> &mut Frame {
        self.frames
            .last_mut()
            .expect("a thread that takes an edge has a frame")
    }

    pub fn holds(&self, region: RegionId) -> bool {
        self.reservations
            .iter()
            .flatten()
            .any(|&(held, _)| held == region)
    }

    pub fn access(&mut self, region: RegionId) -> Option<&mut Access> {
        let mut all = self.reservations.iter_mut().flatten();
        all.find(|(held, _)| *held == region)
            .map(|(_, requests)| requests)
    }
}

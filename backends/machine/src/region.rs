//! The state of one region: its heap, its queue and its processor.

use crate::decision::Choice;
use cranelift_entity::EntityRef;
use scoopc_ir::{Loc, Pointer, ProcId, Program, Value};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// The number of a region, which is also that of its processor.
pub(crate) type RegionId = u32;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Region {
    pub is_passive: bool,
    pub heap: Heap,
    pub globals: Vec<Value>,
    /// The objects that a probe counts.
    pub observed: Vec<Value>,
    /// The reservations of this region, in the order they are served.
    pub queue: VecDeque<Block>,
    /// The processors that sleep until another client has used this region.
    pub watchers: Vec<RegionId>,
    pub processor: Processor,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Heap {
    /// Where each object's cells end. They start where the previous object's end.
    pub ends: Vec<u32>,
    pub cells: Vec<Value>,
    /// Which objects other regions may point to. These keep their numbers, and come first.
    pub exported: Vec<bool>,
}

/// One reservation, as its supplier sees it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Block {
    pub phase: Phase,
    pub requests: VecDeque<Request>,
    /// A request has failed, and no synchronous call has told the client yet.
    pub is_dirty: bool,
    /// The client waits to make a synchronous call.
    pub is_awaited: bool,
    /// The client is in a synchronous call. It runs the call itself, in this region, which is
    /// all that lock passing and callbacks need.
    pub is_lent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    Open {
        client: RegionId,
    },
    Closed,
    /// Closed because a wait condition was false. The watcher is gone once it has been woken.
    Withdrawn {
        watcher: Option<RegionId>,
    },
    /// The lock is free though requests remain, which only `bag` allows.
    Unlocked,
}

/// How far a processor must get in its queue to make way for all that is pending there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Backlog {
    None,
    /// To its next request.
    Request,
    /// To the end of the block that it serves, since a later one has requests.
    Block,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Request {
    pub proc: ProcId,
    pub args: Vec<Value>,
    #[serde(skip)]
    pub origin: Option<Origin>,
}

impl PartialEq for Request {
    fn eq(&self, other: &Request) -> bool {
        self.proc == other.proc && self.args == other.args
    }
}

/// The asynchronous call that has made a request. It is for reports, and no part of a state.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub client: RegionId,
    pub call: (ProcId, Loc),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Processor {
    pub frames: Vec<Frame>,
    /// The variables of all frames.
    pub values: Vec<Value>,
    /// The regions of all reservations.
    pub held: Vec<RegionId>,
    /// Where each reservation starts in `held`.
    pub reservations: Vec<u32>,
    pub mode: Mode,
    pub pause: Pause,
    /// That of the request which it serves.
    #[serde(skip)]
    pub origin: Option<Origin>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mode {
    #[default]
    Normal,
    /// Counted as being at the label of its next edge.
    AtLabel,
    /// An exception looks for a handler.
    Raising,
    /// A wait condition on these regions was false.
    Asleep(Vec<RegionId>),
    /// The first processor has failed, which ends the program.
    Failed,
}

/// Why a processor last stopped running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Pause {
    /// It has nothing to do, or waits for something that will wake it.
    #[default]
    Dormant,
    /// It could go on.
    Runnable,
    Deciding(Choice),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub proc: ProcId,
    /// Below the top of the stack: the location of the call.
    pub loc: Loc,
    /// Where its variables start.
    pub base: u32,
    /// The region that it runs in.
    pub region: RegionId,
    /// How many reservations its callers hold.
    pub outer_reservations: u32,
    pub entry: Entry,
    /// A caller is still testing a wait condition.
    pub in_attempt: bool,
    pub presence: Presence,
}

/// How a frame came to be, and so what its end does.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Entry {
    Start,
    Request,
    /// Also a callback or a planting, which need not wait for their region.
    Call,
    /// A synchronous call that has borrowed its region.
    Loan,
}

/// Whether a probe counts a frame as inside its routine.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Presence {
    Before,
    Inside,
    After,
}

impl Region {
    pub fn new(program: &Program, creator: Option<&Region>, is_passive: bool) -> Region {
        let start = |(id, global): (scoopc_ir::GlobalId, &scoopc_ir::Global)| match creator {
            Some(creator) if global.inherited => creator.globals[id.index()].clone(),
            _ => Value::zero(global.ty),
        };
        Region {
            is_passive,
            globals: program.globals.iter().map(start).collect(),
            ..Region::default()
        }
    }

    pub fn block_of(&mut self, client: RegionId) -> Option<&mut Block> {
        self.queue
            .iter_mut()
            .rev()
            .find(|block| block.client() == Some(client))
    }

    /// Drops each closed block without requests that follows a closed one, whose end wakes the same
    /// watchers. A client that only reserves then cannot make the queue grow without end.
    pub fn drop_idle_blocks(&mut self) {
        let mut follows_closed = false;
        self.queue.retain(|block| {
            let is_closed = block.phase == Phase::Closed;
            !(std::mem::replace(&mut follows_closed, is_closed)
                && is_closed
                && block.requests.is_empty())
        });
    }

    pub fn is_executing(&self) -> bool {
        !self.processor.frames.is_empty()
    }

    pub fn backlog(&self) -> Backlog {
        let mut blocks = self.queue.iter();
        match blocks.rposition(|block| !block.requests.is_empty()) {
            None => Backlog::None,
            Some(0) => Backlog::Request,
            Some(_) => Backlog::Block,
        }
    }

    /// The values outside the heap, in a fixed order.
    pub fn roots_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let requests = self.queue.iter_mut().flat_map(|block| &mut block.requests);
        let own = self
            .observed
            .iter_mut()
            .chain(&mut self.globals)
            .chain(&mut self.processor.values);
        own.chain(requests.flat_map(|request| &mut request.args))
    }

    /// Replaces each mention of a region: with the object if it is a pointer, and without if not.
    pub fn rename(&mut self, mut rename: impl FnMut(RegionId, Option<u32>) -> RegionId) {
        let mut cells = std::mem::take(&mut self.heap.cells);
        for value in self.roots_mut().chain(&mut cells) {
            if let Value::Ref(Pointer { region, object, .. }) = value {
                *region = rename(*region, Some(*object));
            }
        }
        self.heap.cells = cells;
        let Processor {
            frames, held, mode, ..
        } = &mut self.processor;
        let watched = if let Mode::Asleep(regions) = mode {
            &mut regions[..]
        } else {
            &mut []
        };
        let clients = self
            .queue
            .iter_mut()
            .filter_map(|block| match &mut block.phase {
                Phase::Open { client }
                | Phase::Withdrawn {
                    watcher: Some(client),
                } => Some(client),
                _ => None,
            });
        let own = frames
            .iter_mut()
            .map(|frame| &mut frame.region)
            .chain(held)
            .chain(watched);
        for region in own.chain(clients).chain(&mut self.watchers) {
            *region = rename(*region, None);
        }
    }
}

impl Heap {
    #[inline]
    fn range(&self, object: u32) -> Option<std::ops::Range<usize>> {
        let start = object
            .checked_sub(1)
            .map_or(Some(&0), |before| self.ends.get(before as usize))?;
        Some(*start as usize..*self.ends.get(object as usize)? as usize)
    }

    #[inline]
    pub fn object(&self, object: u32) -> Option<&[Value]> {
        self.cells.get(self.range(object)?)
    }

    #[inline]
    pub fn object_mut(&mut self, object: u32) -> Option<&mut [Value]> {
        let range = self.range(object)?;
        self.cells.get_mut(range)
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = Value>) -> u32 {
        self.cells.extend(cells);
        self.ends.push(self.cells.len() as u32);
        self.ends.len() as u32 - 1
    }

    pub fn is_exported(&self, object: u32) -> bool {
        self.exported.get(object as usize) == Some(&true)
    }
}

impl Block {
    pub fn open(client: RegionId) -> Block {
        let (phase, requests) = (Phase::Open { client }, VecDeque::new());
        Block {
            phase,
            requests,
            is_dirty: false,
            is_awaited: false,
            is_lent: false,
        }
    }

    pub fn client(&self) -> Option<RegionId> {
        match self.phase {
            Phase::Open { client } => Some(client),
            _ => None,
        }
    }
}

impl Processor {
    /// The variables of the top frame.
    #[inline]
    pub fn vars(&self) -> &[Value] {
        &self.values[self.frames.last().map_or(0, |frame| frame.base as usize)..]
    }

    /// The regions of the innermost reservation.
    pub fn innermost(&self) -> &[RegionId] {
        &self.held[self
            .reservations
            .last()
            .map_or(self.held.len(), |&start| start as usize)..]
    }
}

//! The interpreter: runs one processor until it needs a decision, blocks or runs out of fuel.

mod calls;
mod edges;
mod memory;
mod options;
mod probes;
mod reservations;

pub(crate) use options::Obstacle;

use crate::decision::Choice;
use crate::region::{Backlog, Entry, Mode, Pause, Processor, Region, RegionId};
use crate::{Decision, Machine};
use scoopc_ir::{CheckId, ClassId, FieldId, InputId, Kind, ProcId, Value, Var};

/// Why a run cannot go on.
#[derive(Debug)]
pub(crate) enum Stop {
    Violation(Kind),
    /// The program has ended, with this status.
    Halt(i64),
    /// The program does something that has no semantics here, or passes a limit.
    Unsupported(String),
    /// The regions do not fit together, or the IR breaks a rule that only a run can check.
    Invalid(&'static str),
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Stop::Violation(kind) => write!(f, "a violation of the kind `{kind}`"),
            Stop::Halt(status) => write!(f, "the program ends with status {status}"),
            Stop::Unsupported(what) => f.write_str(what),
            Stop::Invalid(what) => write!(f, "the machine cannot go on: {what}"),
        }
    }
}

/// Boxed, so that the interpreter's results fit in registers.
pub(crate) type Flow<T = ()> = Result<T, Box<Stop>>;

pub(crate) fn valid<T>(found: Option<T>, otherwise: &'static str) -> Flow<T> {
    found.ok_or_else(|| Box::new(Stop::Invalid(otherwise)))
}

#[derive(Clone, Copy)]
pub(crate) enum Observation {
    Enters,
    Leaves,
    AtLabel(CheckId),
}

/// Something that a processor does. Its top frame is still at the edge concerned.
pub(crate) enum Event<'a> {
    Entered(ProcId),
    /// A load or a call has given this variable its value.
    Computed(Var),
    Checked(CheckId),
    Failed(CheckId),
    Raised,
    /// It has begun a request.
    Serving(ProcId),
    /// It has entered or left an observed routine or label.
    Observed(Observation),
    Reserved(&'a [RegionId]),
    /// A wait condition was false.
    Withdrew(CheckId),
    Allocated {
        region: RegionId,
        class: ClassId,
        is_new_region: bool,
    },
    Stored {
        region: RegionId,
        field: FieldId,
        old: &'a Value,
        new: &'a Value,
    },
    Read(InputId, Option<&'a Value>),
    Output(&'a [char]),
    /// A region's queue has dropped an exception that no client was told of.
    LostException(RegionId),
    /// An exception has ended the first processor.
    Unhandled,
}

/// What surrounds the interpreter.
pub(crate) trait Host {
    /// A region that this world has not touched yet.
    fn load(&mut self, region: RegionId) -> Option<Region>;

    /// The number of a new region. `key` is as [`scoopc_search::View::allocate`] has it.
    fn allocate(&mut self, creator: RegionId, key: &dyn Fn() -> u64) -> RegionId;

    fn event(&mut self, processor: RegionId, stack: &Processor, event: Event);

    /// Returns whether the processor should pause for it.
    fn sleep(&mut self, _nanoseconds: i64) -> bool {
        false
    }
}

/// For a world that holds all the regions it needs.
pub(crate) struct Detached;

impl Host for Detached {
    fn load(&mut self, _: RegionId) -> Option<Region> {
        None
    }

    fn allocate(&mut self, creator: RegionId, _: &dyn Fn() -> u64) -> RegionId {
        creator + 1
    }

    fn event(&mut self, _: RegionId, _: &Processor, _: Event) {}
}

/// The regions at hand, by number.
#[derive(Clone, Default)]
pub(crate) struct Regions {
    all: Vec<Option<Box<Region>>>,
    /// In the order they came to hand.
    pub touched: Vec<RegionId>,
}

impl Regions {
    #[inline]
    pub fn get(&self, id: RegionId) -> Option<&Region> {
        self.all.get(id as usize)?.as_deref()
    }

    #[inline]
    pub fn get_mut(&mut self, id: RegionId) -> Option<&mut Region> {
        self.all.get_mut(id as usize)?.as_deref_mut()
    }

    pub fn insert(&mut self, id: RegionId, region: Region) {
        self.all
            .resize_with(self.all.len().max(id as usize + 1), || None);
        if self.all[id as usize].replace(Box::new(region)).is_none() {
            self.touched.push(id);
        }
    }
}

#[derive(Clone)]
pub(crate) struct World<'m, H> {
    pub machine: &'m Machine<'m>,
    pub host: H,
    pub regions: Regions,
    /// The processors that have become [`Pause::Runnable`] by another's doing.
    pub woken: Vec<RegionId>,
    /// The processors that have got on with their work, and how far in their queues.
    pub progressed: Vec<(RegionId, Backlog)>,
    /// How many more edges may be taken.
    pub fuel: i64,
    /// How many cells have been allocated.
    pub allocated: usize,
    /// Counts the changes that can enable a decision of another processor.
    pub unlocks: u64,
    /// Whether to stop before each step that a probe can see.
    observes: bool,
    /// What the first frame returned.
    returned: Option<Value>,
}

/// A processor while it runs, taken out of its region.
pub(crate) struct Running {
    id: RegionId,
    stack: Processor,
    /// The decision for the choice that it is at.
    permit: Option<Decision>,
    has_progressed: bool,
    served: Backlog,
}

impl Running {
    /// The pause to make, unless there is a permit to go on.
    fn needs(&mut self, choice: Choice) -> Option<Pause> {
        self.permit
            .take()
            .is_none()
            .then_some(Pause::Deciding(choice))
    }
}

impl<'m, H: Host> World<'m, H> {
    pub fn new(machine: &'m Machine<'m>, host: H) -> Self {
        let observes = !machine.program.probes.is_empty();
        World {
            machine,
            host,
            regions: Default::default(),
            woken: Default::default(),
            progressed: Default::default(),
            fuel: 0,
            allocated: 0,
            unlocks: 0,
            observes,
            returned: None,
        }
    }

    #[inline]
    pub fn region(&mut self, id: RegionId) -> Flow<&mut Region> {
        if self.regions.get(id).is_none() {
            let loaded = valid(self.host.load(id), "a reference leads to no region")?;
            self.regions.insert(id, loaded);
        }
        valid(self.regions.get_mut(id), "a reference leads to no region")
    }

    /// Makes region 0, about to run the program.
    pub fn start(&mut self) {
        let mut root = Region::new(self.machine.program, None, false);
        let mut running = Running {
            id: 0,
            stack: Processor::default(),
            permit: None,
            has_progressed: false,
            served: Backlog::None,
        };
        self.push_frame(&mut running, self.machine.program.entry, 0, 0, Entry::Start);
        root.processor = Processor {
            pause: Pause::Runnable,
            ..running.stack
        };
        self.regions.insert(0, root);
    }

    /// Runs a processor. A permit must be one of its [options](World::options).
    pub fn advance(&mut self, id: RegionId, permit: Option<Decision>) -> Flow<Pause> {
        let stack = std::mem::take(&mut self.region(id)?.processor);
        // While it runs, its region must not look dormant to those who would wake it.
        self.region(id)?.processor.pause = Pause::Runnable;
        let mut running = Running {
            id,
            stack,
            permit,
            has_progressed: false,
            served: Backlog::None,
        };
        let pause = self.run(&mut running);
        if running.has_progressed {
            match self.progressed.iter_mut().find(|(other, _)| *other == id) {
                Some((_, served)) => *served = running.served.max(*served),
                None => self.progressed.push((id, running.served)),
            }
        }
        self.region(id)?.processor = Processor {
            pause: *pause.as_ref().unwrap_or(&Pause::Dormant),
            ..running.stack
        };
        pause
    }

    /// How far a processor has got in its queue. None if it has made no progress at all.
    pub fn progress_of(&self, id: RegionId) -> Option<Backlog> {
        let found = self.progressed.iter().find(|(other, _)| *other == id);
        found.map(|&(_, served)| served)
    }

    pub fn backlog(&self, id: RegionId) -> Backlog {
        self.regions.get(id).map_or(Backlog::None, Region::backlog)
    }

    fn run(&mut self, running: &mut Running) -> Flow<Pause> {
        while self.fuel > 0 {
            let pause = match running.stack.mode {
                Mode::Asleep(_) => Some(Pause::Dormant),
                Mode::Failed => Some(
                    running
                        .needs(Choice::Halt)
                        .ok_or_else(|| Box::new(Stop::Halt(1)))?,
                ),
                _ if running.stack.frames.is_empty() => self.serve(running)?,
                Mode::Raising => self.unwind(running)?,
                Mode::Normal | Mode::AtLabel => self.take_edges(running)?,
            };
            if let Some(pause) = pause {
                return Ok(pause);
            }
        }
        Ok(Pause::Runnable)
    }

    /// Lets a processor look again at what it waits for.
    fn wake(&mut self, id: RegionId) -> Flow {
        let processor = &mut self.region(id)?.processor;
        if processor.pause == Pause::Dormant {
            processor.pause = Pause::Runnable;
            self.woken.push(id);
        }
        Ok(())
    }

    #[inline]
    fn emit(&mut self, running: &Running, event: Event) {
        self.host.event(running.id, &running.stack, event);
    }

    /// Ends the run at a limit, naming the place.
    #[cold]
    fn unsupported(&self, running: &Running, what: &str) -> Box<Stop> {
        let place = running.stack.position(self.machine.program);
        Box::new(Stop::Unsupported(
            place.map_or(what.to_owned(), |place| format!("{place}: {what}")),
        ))
    }
}

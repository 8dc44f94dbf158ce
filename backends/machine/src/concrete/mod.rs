//! One run on the concrete semantics: every region at hand, nothing sliced, cached or renamed.

mod deadlock;
mod failures;
mod narrator;
mod operands;
mod replay;
mod turns;

pub(crate) use narrator::show_basic;
pub use replay::Mismatch;

use crate::compact::compact;
use crate::interpret::{Event, Flow, Host, Obstacle, Stop, World};
use crate::region::{Pause, Processor, Region, RegionId};
use crate::{Decision, Machine};
use narrator::Narrator;
use scoopc_ir::{Callee, Diagnosis, Kind, Position, Trace, Wait};
use scoopc_schedule::{Console, Ending};

/// The cells that may be allocated before the first collection.
const FIRST_COLLECTION: usize = 1 << 18;

#[derive(Clone)]
struct ConcreteHost<'a, C> {
    console: C,
    narrator: Narrator<'a>,
    /// Per processor: the regions that it has made.
    children: Vec<Vec<RegionId>>,
    /// Whether sleeping takes time, and how long the running processor has asked to sleep.
    keeps_time: bool,
    nap: Option<i64>,
    is_muted: bool,
}

impl<C: Console> Host for ConcreteHost<'_, C> {
    fn load(&mut self, _: RegionId) -> Option<Region> {
        None
    }

    fn allocate(&mut self, creator: RegionId, _: &dyn Fn() -> u64) -> RegionId {
        let region = self.children.len() as RegionId;
        self.children[creator as usize].push(region);
        self.children.push(Vec::new());
        region
    }

    #[inline]
    fn event(&mut self, processor: RegionId, stack: &Processor, event: Event) {
        if let Event::Output(text) = event
            && !self.is_muted
        {
            self.console.write(String::from_iter(text).as_bytes());
        }
        self.narrator.record(processor, stack, &event);
    }

    fn sleep(&mut self, nanoseconds: i64) -> bool {
        self.nap = self.keeps_time.then_some(nanoseconds);
        self.keeps_time
    }
}

#[derive(Clone)]
pub struct Execution<'a, C> {
    world: World<'a, ConcreteHost<'a, C>>,
    turns: turns::Turns,
    /// At the last collection.
    live_cells: usize,
    next_collection: usize,
    /// How the run has ended, once it has.
    ending: Option<Ending>,
    /// The processors that a deadlock consists of.
    waits: Vec<Wait>,
    /// The probes' counts at the start, and after each step that they can see.
    observations: Vec<Vec<u32>>,
}

impl<'a, C: Console> Execution<'a, C> {
    /// `tells` asks for a trace.
    pub fn new(machine: &'a Machine<'a>, console: C, tells: bool) -> Self {
        let narrator = Narrator::new(machine.program, tells);
        let host = ConcreteHost {
            console,
            narrator,
            children: vec![Vec::new()],
            keeps_time: false,
            nap: None,
            is_muted: false,
        };
        let mut world = World::new(machine, host);
        world.start();
        world.woken.push(0);
        let observations = vec![vec![0; machine.program.probes.len()]];
        Execution {
            world,
            turns: Default::default(),
            live_cells: 0,
            next_collection: FIRST_COLLECTION,
            ending: None,
            waits: Vec::new(),
            observations,
        }
    }

    /// How many steps the trace has so far. Later changes go to new steps.
    pub fn mark(&mut self) -> usize {
        self.world.host.narrator.close_steps();
        self.world.host.narrator.steps.len()
    }

    fn diagnosis(&self) -> Option<&Diagnosis> {
        let narrator = &self.world.host.narrator;
        match self.ending {
            Some(Ending::Violated(Kind::Deadlock)) => None,
            Some(Ending::Violated(Kind::Contract | Kind::VoidCall)) => narrator.last_cause.as_ref(),
            _ => narrator.unhandled.as_ref(),
        }
    }

    /// The places that tell its violation from others of the same kind.
    pub fn places_of_violation(&self) -> std::collections::BTreeSet<Position> {
        let Some(Ending::Violated(kind)) = self.ending else {
            return Default::default();
        };
        let participants = self.diagnosis().into_iter().flat_map(|it| &it.participants);
        let states =
            (participants.map(|it| &it.state)).chain(self.waits.iter().map(|it| &it.state));
        let frames = states.flat_map(|it| it.stack.iter().take(kind.telling_frames()));
        let waits = self.waits.iter().map(|wait| &wait.position);
        frames
            .map(|frame| &frame.position)
            .chain(waits)
            .cloned()
            .collect()
    }

    /// If no trace was asked for, its only steps are the exceptions that no one handled.
    pub fn into_trace(self) -> Trace {
        Trace {
            diagnosis: self.diagnosis().cloned(),
            steps: self.world.host.narrator.steps,
            loop_start: None,
            waits: self.waits,
        }
    }

    fn pause(&self, id: RegionId) -> Pause {
        self.world
            .regions
            .get(id)
            .map_or(Pause::Dormant, |region| region.processor.pause)
    }

    fn is_busy(&self, id: RegionId) -> bool {
        self.world.regions.get(id).is_some_and(Region::is_executing)
    }

    fn processors(&self) -> std::ops::Range<RegionId> {
        0..self.world.host.children.len() as RegionId
    }

    /// Runs a processor for at most `fuel` edges.
    fn advance(&mut self, id: RegionId, permit: Option<Decision>, fuel: i64) -> Flow<Pause> {
        self.world.fuel = fuel;
        let pause = self.world.advance(id, permit)?;
        if self.world.allocated > self.next_collection {
            self.collect_garbage();
        }
        Ok(pause)
    }

    fn collect_garbage(&mut self) {
        // With every region at hand, what is still exported is found anew.
        for id in self.processors() {
            if let Some(region) = self.world.regions.get_mut(id) {
                region.heap.exported.clear();
            }
        }
        let mut live = 0;
        for (id, region) in compact(self.world.machine, &mut self.world.regions) {
            live += 8
                + region.heap.cells.len()
                + region.heap.ends.len()
                + region.processor.values.len();
            self.world.regions.insert(id, region);
        }
        self.live_cells = live;
        self.next_collection = self.world.allocated + FIRST_COLLECTION.max(2 * live);
    }

    fn end(&mut self, stop: Stop) {
        self.ending = Some(match stop {
            Stop::Violation(kind) => Ending::Violated(kind),
            Stop::Halt(status) => Ending::Halted(status),
            Stop::Unsupported(_) | Stop::Invalid(_) => Ending::Unfinished(stop.to_string()),
        });
    }

    /// Who waits where, for what, held by whom, and the processors that hold it.
    fn describe_wait(&mut self, id: RegionId) -> Option<(Wait, Vec<RegionId>)> {
        let program = self.world.machine.program;
        let obstacle = self.world.obstacle(id).ok()??;
        let holders = self.world.in_the_way(&obstacle).ok()?;
        let narrator = &self.world.host.narrator;
        let waits = match &obstacle {
            Obstacle::Locked(regions) if regions.is_empty() => return None,
            Obstacle::Locked(regions) => format!("to reserve {}", narrator.list(regions)),
            &Obstacle::Call(supplier, callee) => {
                let name = match callee {
                    Callee::Direct(proc) => &program.procs[proc].name,
                    Callee::Method(method) => &program.methods[method].name,
                };
                format!(
                    "for {} to serve its call of {name}",
                    narrator.name(supplier)
                )
            }
            Obstacle::Asleep => format!(
                "for the {}",
                program.checks[narrator.conditions.get(&id)?.0].description
            ),
        };
        let processor = &self.world.regions.get(id)?.processor;
        let (routine, mut position) = processor.whereabouts(program)?;
        let condition = narrator
            .conditions
            .get(&id)
            .filter(|_| matches!(obstacle, Obstacle::Asleep));
        let clause = condition.map(|&(check, _)| program.checks[check].span);
        if let Some(clause) = clause.filter(|&span| program.is_users(span)) {
            position = program.position(clause);
        }
        let values = condition.map_or(Vec::new(), |(_, values)| values.clone());
        let is_callee =
            |holder| matches!(obstacle, Obstacle::Call(supplier, _) if supplier == holder);
        let held_by = holders
            .iter()
            .filter(|&&holder| !is_callee(holder))
            .map(|&holder| narrator.name(holder))
            .collect();
        Some((
            Wait {
                processor: narrator.name(id),
                position,
                routine: routine.to_owned(),
                waits,
                held_by,
                has_holder_ended: false,
                waits_for: holders
                    .iter()
                    .map(|&holder| narrator.name(holder))
                    .collect(),
                state: narrator.state_of(processor, values),
            },
            holders,
        ))
    }

    /// Ends the run in a deadlock, with each wait followed by that of its holder.
    fn end_in_deadlock(&mut self, mut waits: hashbrown::HashMap<RegionId, (Wait, Vec<RegionId>)>) {
        let mut pending: Vec<RegionId> = self.processors().rev().collect();
        while let Some(id) = pending.pop() {
            if let Some((wait, holders)) = waits.remove(&id) {
                self.waits.push(wait);
                pending.extend(holders);
            }
        }
        self.ending = Some(Ending::Violated(Kind::Deadlock));
    }
}

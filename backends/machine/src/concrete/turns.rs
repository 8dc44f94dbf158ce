//! A run whose turns a scheduler gives, and whose other decisions are taken at random.

use super::{Ending, Execution};
use crate::decision::Choice;
use crate::interpret::{Flow, Stop};
use crate::region::{Pause, RegionId};
use crate::{Decided, Decision, Machine, ProcessorPath, Schedule};
use foldhash::fast::FixedState;
use scoopc_ir::{Expr, Input, InputKind, Kind, Op, Type, Value};
use scoopc_schedule::{self as schedule, Console, Scheduler, Snapshot, Steering, Strategy};
use std::collections::VecDeque;
use std::hash::BuildHasher;

/// In about nanoseconds.
const WORK_PER_EDGE: u64 = 30;
const WORK_PER_DECISION: u64 = 200;
/// Of a run with the console.
const MAX_RECORDED_EDGES: u64 = 3_000_000;

/// What a run with turns keeps beside its regions.
#[derive(Clone, Default)]
pub(super) struct Turns {
    /// Those whose decision was not open, and the world's count of unlocks then.
    refused: Vec<RegionId>,
    unlocks: u64,
    edges: u64,
    /// What has been typed and not read, if inputs come from the console.
    typed: Option<VecDeque<char>>,
    /// The decisions so far, if they are recorded.
    log: Option<Vec<(RegionId, Decision)>>,
    /// The processors of a deadlock.
    stuck: Vec<RegionId>,
}

impl<'a> Execution<'a, ()> {
    /// A run to be steered, which records its decisions.
    pub fn recorded(machine: &'a Machine<'a>) -> Self {
        let mut execution = Execution::new(machine, (), false);
        execution.world.host.keeps_time = true;
        execution.turns.log = Some(Vec::new());
        execution
    }
}

impl<C: Console> Execution<'_, C> {
    /// The decisions of a recorded run, and the processors that are stuck after them.
    pub fn schedule(&self) -> (Schedule, Vec<ProcessorPath>) {
        let children = &self.world.host.children;
        let mut paths = vec![ProcessorPath::new(); children.len()];
        for (parent, all) in children.iter().enumerate() {
            for (nth, &child) in (0..).zip(all) {
                paths[child as usize] = [&paths[parent][..], &[nth]].concat();
            }
        }
        let decided = |(id, decision): &(RegionId, Decision)| Decided {
            processor: paths[*id as usize].clone(),
            decision: decision.clone(),
        };
        let schedule = self.turns.log.iter().flatten().map(decided).collect();
        (
            schedule,
            self.turns
                .stuck
                .iter()
                .map(|&id| paths[id as usize].clone())
                .collect(),
        )
    }

    pub fn is_recorded(&self) -> bool {
        self.turns.log.is_some()
    }

    /// Runs to the end, with the console as the world outside. The run is recorded while it is short.
    pub fn run(&mut self, seed: u64) -> Ending {
        self.world.host.keeps_time = true;
        self.turns.log = Some(Vec::new());
        self.turns.typed = Some(VecDeque::new());
        match Scheduler::new(Strategy::shuffled(seed), seed).finish(self) {
            Ending::Finished | Ending::Halted(_)
                if self.world.host.narrator.unhandled.is_some() =>
            {
                Ending::Violated(Kind::Exception)
            }
            ending => ending,
        }
    }

    /// Has a new scheduler give turns to all that may be able to move.
    pub(super) fn wake_all(&mut self) {
        self.world.woken = self
            .processors()
            .filter(|&id| self.pause(id) != Pause::Dormant)
            .collect();
    }

    fn site(&self, id: RegionId) -> u32 {
        let top = self
            .world
            .regions
            .get(id)
            .and_then(|region| region.processor.frames.last());
        FixedState::default().hash_one(top.map(|frame| (frame.proc, frame.loc))) as u32
    }

    fn take_turn(
        &mut self,
        id: RegionId,
        edges: u64,
        steering: &mut Steering,
    ) -> Flow<schedule::Stop> {
        let (start, mut permit) = (self.turns.edges, None);
        if start > MAX_RECORDED_EDGES && self.turns.typed.is_some() {
            self.turns.log = None;
        }
        loop {
            if let Pause::Deciding(choice) = self.pause(id) {
                match choice {
                    _ if self.turns.edges == start => {}
                    Choice::Halt => return Ok(schedule::Stop::Exiting),
                    _ if steering.pauses_at(self.site(id)) => return Ok(schedule::Stop::Paused),
                    _ => {}
                }
                permit = self.decide(id, choice, steering)?;
                let Some(decision) = &permit else {
                    self.turns.refused.push(id);
                    return Ok(schedule::Stop::Idle);
                };
                self.turns
                    .log
                    .iter_mut()
                    .for_each(|log| log.push((id, decision.clone())));
                steering.note_step();
            }
            let fuel = (start + edges - self.turns.edges) as i64;
            let pause = self.advance(id, permit.take(), fuel)?;
            self.turns.edges += (fuel - self.world.fuel).max(1) as u64;
            if !self.world.woken.is_empty() {
                steering.note_wake();
            }
            match (self.world.host.nap.take(), pause) {
                (Some(nap), _) => return Ok(schedule::Stop::Asleep(nap.max(0))),
                (None, Pause::Dormant) => return Ok(schedule::Stop::Idle),
                _ if self.turns.edges >= start + edges => return Ok(schedule::Stop::OutOfEdges),
                _ => {}
            }
        }
    }

    fn decide(
        &mut self,
        id: RegionId,
        choice: Choice,
        steering: &mut Steering,
    ) -> Flow<Option<Decision>> {
        match choice {
            Choice::Input(input)
                if let Some(value) =
                    self.read(&self.world.machine.program.inputs[input], steering.now) =>
            {
                return Ok(Some(Decision::input(&value)));
            }
            Choice::Reserve => {
                // A processor that reserves again and again may be waiting for another.
                steering.note_poll();
                if let Some(&held) = self
                    .world
                    .region(id)?
                    .processor
                    .held
                    .last()
                    .filter(|_| self.turns.log.is_some())
                {
                    for wanted in self.world.wanted(id)? {
                        steering.note_nested_lock(held.into(), wanted.into(), self.site(id));
                    }
                }
            }
            _ => {}
        }
        Ok(steering
            .random
            .choice(self.world.options(id, choice)?.decisions))
    }

    /// What the clock or the console gives for an input.
    fn read(&mut self, input: &Input, now: i64) -> Option<Value> {
        let console = &mut self.world.host.console;
        let typed = self.turns.typed.as_mut()?;
        if typed.is_empty() && matches!(input.kind, InputKind::Line | InputKind::Character) {
            typed.extend(String::from_utf8_lossy(&console.read_line()).chars());
        }
        let (ty, value) = match input.kind {
            InputKind::Clock => (
                Type::I64,
                Value::Bits(console.start_time() + now / 1_000_000),
            ),
            InputKind::Character => (
                Type::U32,
                Value::Bits(typed.pop_front().map_or(0, |typed| typed as i64)),
            ),
            InputKind::Line => (
                Type::Text,
                Value::text(String::from_iter(typed.drain(..)).trim_end_matches(['\r', '\n'])),
            ),
            _ => return None,
        };
        let value = Expr::apply(Op::To(input.ty), ty, [Expr::Const(ty, value)]).eval(&[]);
        Some(match &input.range {
            Some(range) => Value::Bits(value.bits().max(*range.start()).min(*range.end())),
            None => value,
        })
    }
}

impl<C: Console> schedule::Execution for Execution<'_, C> {
    fn advance(&mut self, id: RegionId, edges: u64, steering: &mut Steering) -> schedule::Stop {
        self.world.progressed.clear();
        self.take_turn(id, edges, steering)
            .unwrap_or_else(|stop: Box<Stop>| {
                self.end(*stop);
                schedule::Stop::Idle
            })
    }

    fn take_woken(&mut self) -> impl Iterator<Item = RegionId> {
        if std::mem::replace(&mut self.turns.unlocks, self.world.unlocks) != self.world.unlocks {
            self.world.woken.append(&mut self.turns.refused);
        }
        self.world.woken.drain(..)
    }

    fn come_to_rest(&mut self) {
        let busy = Vec::from_iter(self.processors().filter(|&id| self.is_busy(id)));
        let waits = busy
            .iter()
            .filter_map(|&id| Some((id, self.describe_wait(id)?)))
            .collect();
        self.ending = Some(Ending::Finished);
        if !busy.is_empty() {
            self.end_in_deadlock(waits);
            self.turns.stuck = busy;
        }
    }

    fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    fn edges(&self) -> u64 {
        self.turns.edges
    }

    fn interruption(&mut self) -> Option<String> {
        self.world.host.console.interruption()
    }
}

impl Snapshot for Execution<'_, ()> {
    fn work(&self) -> u64 {
        WORK_PER_EDGE * self.turns.edges
            + WORK_PER_DECISION * self.turns.log.as_ref().map_or(0, Vec::len) as u64
    }

    fn size(&self) -> u64 {
        let regions = self.processors().len();
        let log = self.turns.log.as_deref().unwrap_or_default();
        (1024 * regions + size_of_val(log) + size_of::<Value>() * self.live_cells) as u64
    }
}

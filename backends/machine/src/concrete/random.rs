//! A run with a random schedule, in virtual time.

use super::{Ending, Execution};
use crate::Decision;
use crate::decision::Choice;
use crate::interpret::{Flow, Stop};
use crate::region::{Pause, RegionId};
use scoopc_ir::{Expr, Input, InputKind, Kind, Op, Type, Value};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// The virtual time that an edge takes, so that polling cannot stop the clock.
const NANOSECONDS_PER_EDGE: i64 = 10;

#[derive(Default)]
pub(super) struct Scheduler {
    random: fastrand::Rng,
    ready: Vec<RegionId>,
    /// Those whose decision was not open, and the world's count of unlocks then.
    refused: Vec<RegionId>,
    unlocks: u64,
    napping: BinaryHeap<(Reverse<i64>, RegionId)>,
    now: i64,
    typed: VecDeque<char>,
}

impl Execution<'_> {
    /// Runs to the end, taking each decision at random.
    pub fn run(&mut self, seed: u64) -> Ending {
        self.world.host.keeps_time = true;
        let mut scheduler = self.scheduler(seed);
        while self.ending.is_none() {
            if let Some(reason) = self.world.host.console.interruption() {
                self.ending = Some(Ending::Unfinished(reason));
                break;
            }
            match self.take_turn(&mut scheduler) {
                Ok(Some(_)) => self.world.progressed.clear(),
                Ok(None) => self.end_at_rest(),
                Err(stop) => self.end(*stop),
            }
        }
        match self.ending.clone().unwrap_or(Ending::Finished) {
            Ending::Finished | Ending::Halted(_) if self.world.host.narrator.has_unhandled => {
                Ending::Violated(Kind::Exception)
            }
            ending => ending,
        }
    }

    fn end_at_rest(&mut self) {
        let busy: Vec<RegionId> = self.processors().filter(|&id| self.is_busy(id)).collect();
        let waits = busy
            .iter()
            .filter_map(|&id| Some((id, self.describe_wait(id)?)))
            .collect();
        self.ending = Some(Ending::Finished);
        if !busy.is_empty() {
            self.end_in_deadlock(waits);
        }
    }

    pub(super) fn scheduler(&mut self, seed: u64) -> Scheduler {
        self.world.woken.clear();
        let ready = self
            .processors()
            .filter(|&id| self.pause(id) != Pause::Dormant)
            .collect();
        Scheduler {
            random: fastrand::Rng::with_seed(seed),
            ready,
            ..Scheduler::default()
        }
    }

    /// Gives one processor a turn, and returns it. None if no processor can move.
    pub(super) fn take_turn(&mut self, scheduler: &mut Scheduler) -> Flow<Option<RegionId>> {
        scheduler.ready.append(&mut self.world.woken);
        if std::mem::replace(&mut scheduler.unlocks, self.world.unlocks) != self.world.unlocks {
            scheduler.ready.append(&mut scheduler.refused);
        }
        while let Some(&(Reverse(time), id)) = scheduler.napping.peek()
            && (time <= scheduler.now || scheduler.ready.is_empty())
        {
            scheduler.now = scheduler.now.max(time);
            scheduler.napping.pop();
            scheduler.ready.push(id);
        }
        if scheduler.ready.is_empty() {
            return Ok(None);
        }
        let id = scheduler
            .ready
            .swap_remove(scheduler.random.usize(..scheduler.ready.len()));
        let permit = match self.pause(id) {
            Pause::Deciding(choice) => match self.decide(id, choice, scheduler)? {
                None => {
                    scheduler.refused.push(id);
                    return Ok(Some(id));
                }
                permit => permit,
            },
            _ => None,
        };
        let fuel = 4 << scheduler.random.u32(0..12);
        let pause = self.advance(id, permit, fuel)?;
        match self.world.host.nap.take() {
            Some(nap) => scheduler
                .napping
                .push((Reverse(scheduler.now.saturating_add(nap)), id)),
            None => {
                scheduler.now = scheduler
                    .now
                    .saturating_add((fuel - self.world.fuel) * NANOSECONDS_PER_EDGE);
                scheduler
                    .ready
                    .extend((pause != Pause::Dormant).then_some(id));
            }
        }
        Ok(Some(id))
    }

    fn decide(
        &mut self,
        id: RegionId,
        choice: Choice,
        scheduler: &mut Scheduler,
    ) -> Flow<Option<Decision>> {
        let program = self.world.machine.program;
        if let (Choice::Input(input), true) = (choice, self.world.host.keeps_time) {
            let input = &program.inputs[input];
            if let Some(value) = self.read(input, scheduler)? {
                return Ok(Some(Decision::input(&value)));
            }
        }
        Ok(scheduler
            .random
            .choice(self.world.options(id, choice)?.decisions))
    }

    /// What the clock or the console gives for an input.
    fn read(
        &mut self,
        input: &Input,
        scheduler: &mut Scheduler,
    ) -> Result<Option<Value>, Box<Stop>> {
        let (console, typed) = (&mut self.world.host.console, &mut scheduler.typed);
        if typed.is_empty() && matches!(input.kind, InputKind::Line | InputKind::Character) {
            typed.extend(console.read_line().chars());
        }
        let (ty, value) = match input.kind {
            InputKind::Arbitrary | InputKind::Spurious | InputKind::AnyLayout => return Ok(None),
            InputKind::Clock => (
                Type::I64,
                Value::Bits(console.start_time() + scheduler.now / 1_000_000),
            ),
            InputKind::Character => (
                Type::U32,
                Value::Bits(typed.pop_front().map_or(0, |typed| typed as i64)),
            ),
            InputKind::Line => (
                Type::Text,
                Value::text(String::from_iter(typed.drain(..)).trim_end_matches(['\r', '\n'])),
            ),
        };
        let value = Expr::apply(Op::To(input.ty), ty, [Expr::Const(ty, value)]).eval(&[]);
        Ok(Some(match &input.range {
            Some(range) => Value::Bits(value.bits().max(*range.start()).min(*range.end())),
            None => value,
        }))
    }
}

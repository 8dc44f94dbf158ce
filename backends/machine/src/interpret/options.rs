//! What a paused processor can do next, or what keeps it from it.

use super::reservations::uncontrolled;
use super::{Flow, Host, World, valid};
use crate::Decision;
use crate::decision::Choice;
use crate::region::{Mode, Pause, Processor, RegionId};
use scoopc_ir::{Action, Callee, Edge, Input, InputKind, Position, Program, Type, Value};
use smallvec::SmallVec;

/// An input with more values than this is only sampled.
const MAX_ENUMERATED: i128 = 256;

#[derive(Default)]
pub(crate) struct Options {
    pub decisions: Vec<Decision>,
    /// There are more than these.
    pub is_sample: bool,
    /// As [`scoopc_search::Moves::locks`].
    pub locks: Vec<u64>,
}

/// What a processor waits for.
pub(crate) enum Obstacle {
    /// These regions do not admit it.
    Locked(SmallVec<[RegionId; 4]>),
    /// This region has yet to reach its synchronous call.
    Call(RegionId, Callee),
    /// A wait condition was false.
    Asleep,
}

impl Processor {
    pub fn next_edge<'p>(&self, program: &'p Program) -> Option<&'p Edge> {
        let frame = self.frames.last()?;
        program.procs[frame.proc].locations[frame.loc].edges.first()
    }

    /// The innermost frame in the user's code: its procedure's name and its place.
    pub fn whereabouts<'p>(&self, program: &'p Program) -> Option<(&'p str, Position)> {
        let places = self.frames.iter().rev().filter_map(|frame| {
            let proc = &program.procs[frame.proc];
            let span = proc.locations[frame.loc]
                .edges
                .first()
                .map(|edge| edge.span);
            Some((
                proc.name.as_str(),
                span.or(proc.routine.map(|routine| program.routines[routine].span))?,
            ))
        });
        let (name, span) = places
            .clone()
            .find(|&(_, span)| program.is_users(span))
            .or(places.clone().next())?;
        Some((name, program.position(span)))
    }

    pub fn position(&self, program: &Program) -> Option<Position> {
        self.whereabouts(program).map(|(_, position)| position)
    }
}

impl<H: Host> World<'_, H> {
    /// The decisions that are open to a processor at a choice.
    pub fn options(&mut self, id: RegionId, choice: Choice) -> Flow<Options> {
        let machine = self.machine;
        let only = |decision, is_open: bool, locks| Options {
            decisions: Vec::from_iter(is_open.then_some(decision)),
            is_sample: false,
            locks,
        };
        // A region has two locks: one to reserve it, one to run in it.
        let reserving = |id: RegionId| 2 * u64::from(id);
        let running = |id: RegionId| 2 * u64::from(id) + 1;
        Ok(match choice {
            Choice::Input(input) => input_options(&machine.program.inputs[input]),
            Choice::Observe => only(Decision::Observe, true, Vec::new()),
            Choice::Halt => only(Decision::Halt, true, Vec::new()),
            Choice::Serve => {
                let head = valid(self.region(id)?.queue.front(), "nothing is pending")?;
                Options {
                    decisions: machine.model.services(head),
                    is_sample: false,
                    locks: vec![running(id)],
                }
            }
            Choice::Enter => {
                let (supplier, _) = self.pending_call(id)?;
                only(
                    Decision::Enter,
                    machine.model.lends(self.region(supplier)?, id),
                    vec![running(supplier)],
                )
            }
            Choice::Reserve => {
                let (wanted, mut locks) = (self.wanted(id)?, Vec::new());
                for &supplier in &wanted {
                    let is_lock = self.region(supplier)?.is_passive || machine.model.blocks();
                    if is_lock {
                        locks.push(reserving(supplier));
                    }
                }
                only(Decision::Reserve, self.locked(&wanted)?.is_empty(), locks)
            }
        })
    }

    /// What keeps a busy processor that cannot move from moving.
    pub fn obstacle(&mut self, id: RegionId) -> Flow<Option<Obstacle>> {
        let program = self.machine.program;
        let processor = &self.region(id)?.processor;
        Ok(
            match (
                &processor.mode,
                processor.next_edge(program).map(|edge| &edge.action),
            ) {
                (Mode::Asleep(_), _) => Some(Obstacle::Asleep),
                (Mode::Normal, Some(Action::Reserve(_))) => {
                    let wanted = self.wanted(id)?;
                    Some(Obstacle::Locked(self.locked(&wanted)?))
                }
                (Mode::Normal, Some(Action::Call { .. })) => self
                    .pending_call(id)
                    .ok()
                    .map(|(supplier, callee)| Obstacle::Call(supplier, callee)),
                _ => None,
            },
        )
    }

    /// The processors that must each move before an obstacle goes.
    pub fn in_the_way(&mut self, obstacle: &Obstacle) -> Flow<Vec<RegionId>> {
        let (suppliers, needs_lock) = match obstacle {
            Obstacle::Locked(suppliers) => (&suppliers[..], true),
            Obstacle::Call(supplier, _) => (std::slice::from_ref(supplier), false),
            Obstacle::Asleep => (&[][..], false),
        };
        let mut processors = Vec::new();
        for &id in suppliers {
            let supplier = self.region(id)?;
            let holder = supplier.queue.front().and_then(|head| head.client());
            let has_requests = supplier
                .queue
                .front()
                .is_some_and(|head| !head.requests.is_empty());
            // A step can end before a supplier that has nothing left to do has woken its client.
            let is_active = supplier.is_executing() || supplier.processor.pause == Pause::Runnable;
            let is_own_doing = !needs_lock && (is_active || has_requests);
            processors.push(holder.filter(|_| !is_own_doing).unwrap_or(id));
        }
        Ok(processors)
    }

    pub fn wanted(&mut self, id: RegionId) -> Flow<SmallVec<[RegionId; 4]>> {
        let program = self.machine.program;
        let processor = &self.region(id)?.processor;
        match processor.next_edge(program).map(|edge| &edge.action) {
            Some(Action::Reserve(objects)) => Ok(uncontrolled(id, processor, objects)),
            _ => valid(None, "a processor is not at a reservation"),
        }
    }

    fn locked(&mut self, wanted: &[RegionId]) -> Flow<SmallVec<[RegionId; 4]>> {
        let (model, mut locked) = (self.machine.model, SmallVec::new());
        for &id in wanted {
            let supplier = self.region(id)?;
            let admits = if supplier.is_passive {
                supplier.queue.is_empty()
            } else {
                model.admits(supplier)
            };
            if !admits {
                locked.push(id);
            }
        }
        Ok(locked)
    }

    fn pending_call(&mut self, id: RegionId) -> Flow<(RegionId, Callee)> {
        let program = self.machine.program;
        let processor = &self.region(id)?.processor;
        let call = match processor.next_edge(program).map(|edge| &edge.action) {
            Some(Action::Call { callee, args, .. }) => {
                let target = args
                    .first()
                    .and_then(|target| target.eval(processor.vars()).pointer());
                target.map(|target| (target.region, *callee))
            }
            _ => None,
        };
        valid(call, "a processor is not at a separate call")
    }
}

/// All the values of a small input. Of any other, some that tend to find bugs.
fn input_options(input: &Input) -> Options {
    let mut is_sample = true;
    let values: Vec<Value> = match input.ty {
        Type::Addr => vec![Value::Bits(0)],
        Type::Bool | Type::Ref => {
            is_sample = false;
            vec![Value::bool(false), Value::bool(true)]
        }
        Type::Text => ["", "1", "a", "0", "-1"].map(Value::text).into(),
        Type::F32 | Type::F64 => [0.0, 1.0, -1.0, 0.5, 1e9].map(Value::real).into(),
        Type::Int(int) => {
            let range = input
                .range
                .as_ref()
                .map(|range| (int.widen(*range.start()), int.widen(*range.end())));
            let (low, high) = range.unwrap_or((int.min(), int.max()));
            is_sample = high - low >= MAX_ENUMERATED;
            let mut random = fastrand::Rng::with_seed(0);
            let numbers: Vec<i128> = match input.kind {
                _ if !is_sample => (low..=high).collect(),
                InputKind::Clock => (0..4)
                    .map(|_| random.i128(low..=high))
                    .chain([low])
                    .collect(),
                InputKind::Character => "0 1ay\n"
                    .chars()
                    .map(|character| character as i128)
                    .collect(),
                _ => vec![0, 1, 2, 3, -1, 7, 100, low, high],
            };
            let possible = numbers
                .into_iter()
                .filter(|number| (low..=high).contains(number));
            let distinct: indexmap::IndexSet<i128> = possible.collect();
            distinct
                .into_iter()
                .map(|number| Value::Bits(number as i64))
                .collect()
        }
    };
    Options {
        decisions: values.iter().map(Decision::input).collect(),
        is_sample,
        locks: Vec::new(),
    }
}

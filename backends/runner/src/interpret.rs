//! One thread's turn: takes its edges, and hands over to compiled code where there is some.

use crate::Tier;
use crate::fault::{Fault, Verb};
use crate::inputs::Outside;
use crate::world::{Obstacle, Status, Thread, World};
use cranelift_entity::EntityRef;
use scoopc_ir::*;
use scoopc_jit::{Access, Frame, Image, Operation, PageTable, Runtime, Shadow, Site, is_step};
use scoopc_schedule::{Actor, Ending, Steering, Stop};

const MAX_FRAMES: usize = 200_000;
const MAX_EDGES_AFTER_ALLOCATION: u64 = 1_000_000;
const MAX_ATOMIC_EDGES: i64 = 20_000_000;
/// The procedure that is running is noted once in so many interpreted edges.
const SAMPLE_PERIOD: u64 = 251;

/// Why a thread does not go on.
#[derive(Debug)]
pub enum Break {
    OutOfEdges,
    /// These two come before the edge, which has had no effect.
    Pause,
    Exiting,
    /// Compiled code has come to an access that the interpreter must see.
    Watched,
    Blocked(Obstacle),
    Asleep(i64),
    Ended,
    Halt(i64),
    Fault(Box<Fault>),
    /// With a noun phrase for what is not modelled.
    Unsupported(Box<str>),
}

pub type Flow<T = ()> = Result<T, Break>;

pub struct Turn<'t, 'e, 'c> {
    pub world: &'t mut World<'e>,
    pub program: &'e Program,
    pub image: &'e Image<'e>,
    /// It is out of the world meanwhile.
    pub thread: Thread,
    pub me: Actor,
    pub steering: &'t mut Steering,
    pub outside: &'t mut Outside<'c>,
    /// Whether the scheduler is told before the thread ends the run.
    pub announces_exit: bool,
    pub may_pause: bool,
    /// Whether races are violations, and no access is watched for.
    pub is_unobserved: bool,
    /// Set while compiled code runs, whose frames are not the thread's.
    pub compiled_site: Option<Site>,
    /// The edges of the run when the turn began.
    pub start: u64,
}

impl<'t, 'e, 'c> Turn<'t, 'e, 'c> {
    pub fn new(
        world: &'t mut World<'e>,
        me: Actor,
        steering: &'t mut Steering,
        outside: &'t mut Outside<'c>,
    ) -> Self {
        if std::mem::replace(&mut world.running, me) != me {
            world.history.raise_watermark();
        }
        let mut thread = std::mem::take(&mut world.threads[me as usize]);
        if let Status::Waiting(_) = thread.status {
            thread.status = Status::Ready;
        }
        Turn {
            program: world.executable.program,
            image: &world.executable.code.image,
            start: world.edges,
            is_unobserved: world.finds_races && world.watch.is_none(),
            world,
            thread,
            me,
            steering,
            outside,
            announces_exit: false,
            may_pause: false,
            compiled_site: None,
        }
    }

    /// Puts the thread back, and ends the run if the turn has.
    pub fn conclude(self, reason: Break) -> Stop {
        let (world, mut thread) = (self.world, self.thread);
        let mut stop = Stop::Idle;
        match reason {
            Break::OutOfEdges | Break::Watched => stop = Stop::OutOfEdges,
            Break::Pause => stop = Stop::Paused,
            Break::Exiting => stop = Stop::Exiting,
            Break::Asleep(time) => stop = Stop::Asleep(time),
            Break::Blocked(obstacle) => thread.status = Status::Waiting(obstacle),
            Break::Ended => {}
            Break::Halt(status) => world.ending = Some(Ending::Halted(status)),
            Break::Fault(fault) => {
                (world.ending, world.fault) = (Some(Ending::Violated(fault.kind())), Some(*fault))
            }
            Break::Unsupported(what) => {
                let position = self.program.position(thread.place(self.program).1);
                world.ending = Some(Ending::Unfinished(format!("{position} reaches {what}")));
            }
        }
        world.history.collect_if_due(&mut world.memory.pages);
        if let Some(log) = &mut world.log {
            let until = (!thread.frames.is_empty()).then(|| thread.place(self.program).1);
            log.add_turn(self.me, world.edges - self.start, until);
        }
        world.threads[self.me as usize] = thread;
        if stop == Stop::Exiting {
            world.end_at_cycle();
        }
        stop
    }

    /// Takes exactly so many edges, and the rest of an atomic region, unless the thread stops before.
    pub fn run(&mut self, edges: u64) -> Break {
        let (code, compiles) = (&self.world.executable.code, self.world.compiles());
        let end = self.world.edges + edges;
        loop {
            if let Err(reason) = self.step() {
                return reason;
            }
            self.may_pause = true;
            let mut fuel = end as i64 - self.world.edges as i64;
            if self.world.region.is_open() {
                if fuel < -MAX_ATOMIC_EDGES {
                    return Break::Unsupported("an atomic region that may never end".into());
                }
                continue;
            }
            // A write that follows an allocation is covered by it, and compiled code would not tell.
            let awaits_write = self.world.watch.zip(self.world.sighting).is_some_and(|it| {
                self.thread.clock.epoch.is_at_or_after(it.0.epoch)
                    && self.world.edges < it.1.edges + MAX_EDGES_AFTER_ALLOCATION
            });
            if compiles
                && !awaits_write
                && let Some(top) = self.thread.frames.last()
                && code
                    .unit(top.proc)
                    .is_some_and(|unit| unit.starts_at(top.loc, fuel))
            {
                let (mut frames, mut slots) = (
                    std::mem::take(&mut self.thread.frames),
                    std::mem::take(&mut self.thread.slots),
                );
                code.run(self, &mut frames, &mut slots, &mut fuel);
                (self.thread.frames, self.thread.slots, self.compiled_site) = (frames, slots, None);
                self.world.edges = end - fuel as u64;
            }
            if fuel <= 0 {
                return Break::OutOfEdges;
            }
        }
    }

    /// Interprets one edge. One that waits or fails counts too.
    #[inline]
    pub fn step(&mut self) -> Flow {
        let result = self.edge();
        if let Err(Break::Pause | Break::Exiting) = result {
            return result;
        }
        (self.world.edges, self.world.interpreted) =
            (self.world.edges + 1, self.world.interpreted + 1);
        if self.world.interpreted.is_multiple_of(SAMPLE_PERIOD)
            || self.world.executable.tier == Tier::Compiled
        {
            self.sample();
        }
        result.map_err(|reason| self.abandon_region(reason))
    }

    /// A caller shares in the heat, since it is compiled with small callees inlined.
    #[cold]
    fn sample(&self) {
        let callers = self.thread.frames.iter().rev().take(4);
        for (depth, frame) in callers.enumerate().filter(|_| self.world.compiles()) {
            self.world
                .executable
                .code
                .heat(frame.proc, SAMPLE_PERIOD >> depth.min(1));
        }
    }

    pub fn site(&self) -> u32 {
        self.compiled_site
            .unwrap_or_else(|| Site::of(self.program, &self.thread.frames))
            .0
    }

    /// Ends the turn here if the scheduler wants that.
    #[inline]
    pub fn offer_pause(&mut self) -> Flow {
        if self.may_pause && !self.world.region.is_open() && self.steering.pauses_at(self.site()) {
            return Err(Break::Pause);
        }
        Ok(())
    }

    /// A violation if its kind is checked, and otherwise the end of the run.
    #[cold]
    pub fn fail(&mut self, kind: Kind, what: impl Into<String>) -> Break {
        match self.world.checks(kind) {
            true => Break::Fault(Box::new(Fault::Violation(kind, what.into()))),
            false => {
                if self.program.conventions.is_lost_after(kind)
                    && self.compiled_site.is_none()
                    && !self.world.is_guess()
                {
                    let position = self.program.position(self.thread.place(self.program).1);
                    let clause = || {
                        format!(
                            "{position} reaches {}, and {kind} is not checked",
                            what.into()
                        )
                    };
                    self.world.executable.lost_run.get_or_init(clause);
                }
                self.halt(1)
            }
        }
    }

    /// Others may move first, unless the thread is in an atomic region.
    fn halt(&mut self, status: i64) -> Break {
        let can_wait =
            self.announces_exit && self.compiled_site.is_none() && !self.world.region.is_open();
        if can_wait && !std::mem::replace(&mut self.thread.is_exiting, true) {
            return Break::Exiting;
        }
        Break::Halt(status)
    }

    #[inline]
    fn set(&mut self, frame: Frame, var: Option<Var>, bits: u64) {
        if let Some(var) = var {
            self.thread.slots[frame.slot(var)] = bits;
        }
    }

    #[inline]
    fn go_to(&mut self, loc: Loc) {
        if let Some(top) = self.thread.frames.last_mut() {
            top.loc = loc;
        }
    }

    #[inline]
    fn edge(&mut self) -> Flow {
        let Some(&top) = self.thread.frames.last() else {
            return Err(Break::Ended);
        };
        let edges = &self.program.procs[top.proc].locations[top.loc].edges;
        let Some(edge) = edges.first() else {
            return self.leave(top);
        };
        let mut target = edge.target;
        match &edge.action {
            Action::Skip => {}
            Action::Assume(guard) => {
                if self.evaluate(top, guard) == 0 {
                    target = edges[1].target;
                }
                self.world.executable.code.reach(top.proc, target);
            }
            Action::Assign(var, value) => {
                self.thread.slots[top.slot(*var)] = self.evaluate(top, value)
            }
            Action::Check(holds, _) if self.evaluate(top, holds) != 0 => {}
            Action::Check(_, check) => {
                let check = &self.program.checks[*check];
                if self.world.checks(check.kind)
                    || !self.program.conventions.goes_on_after(check.kind)
                {
                    return Err(self.fail(check.kind, &check.description));
                }
            }
            Action::Havoc(..) if self.image.is_unused_input(top.proc, edge) => {}
            Action::Load(var, Place::Global(global)) => {
                self.set(top, Some(*var), self.thread.slots[global.index()])
            }
            Action::Store(Place::Global(global), value) => {
                self.thread.slots[global.index()] = self.evaluate(top, value)
            }
            Action::Call {
                callee: Callee::Direct(callee),
                args,
                ..
            } => return self.call(top, *callee, args),
            Action::Thread(ThreadAction::Spawn { result, proc, args }) => {
                self.offer_pause()?;
                let args = Vec::from_iter(args.iter().map(|arg| self.evaluate(top, arg)));
                let name = self.spawn(*proc, &args)?;
                self.set(top, *result, name);
            }
            Action::Halt(status) => {
                // A process passes on only the low byte.
                let status = i64::from(self.evaluate(top, status) as u8);
                return Err(self.halt(status));
            }
            Action::Output(text) => self.print(top, text),
            Action::Sleep(time) => {
                let time = (self.evaluate(top, time) as i64).max(0);
                self.world.earliest_time = self.world.earliest_time.saturating_add(time);
                if !self.world.region.is_open() {
                    self.go_to(target);
                    return Err(Break::Asleep(time));
                }
                self.steering.now = self.steering.now.saturating_add(time);
            }
            Action::Unsupported(what) => return Err(Break::Unsupported(what[..].into())),
            action => {
                let operands = self.operands(top, action);
                let ty = self.image.accessed_type(top.proc, action);
                let result = self.take(action, ty, is_step(action), operands)?;
                self.set(top, action.defined(), result);
            }
        }
        self.go_to(target);
        Ok(())
    }

    /// Takes an action on memory, on threads or on an input. If that fails, it can be taken again.
    #[inline]
    fn take(&mut self, action: &Action, ty: Type, is_step: bool, operands: [u64; 3]) -> Flow<u64> {
        if self.world.sole_run.is_some()
            && let Some(result) = self.in_sole_run(action, ty, operands)
        {
            return result;
        } else if is_step {
            self.offer_pause()?;
        }
        let result = match action {
            Action::Memory(action) => self.on_memory(action, ty, operands)?,
            Action::Thread(action) => self.on_threads(action, operands[0])?,
            Action::Havoc(_, input) => self.input(*input),
            Action::Output(_) => {
                self.print_byte(operands[0] as u8);
                0
            }
            _ => unreachable!("the verifier allows no regions among threads"),
        };
        if is_step {
            self.steering.note_step();
        }
        Ok(result)
    }

    fn call(&mut self, caller: Frame, callee: ProcId, args: &[Expr]) -> Flow {
        if self.thread.frames.len() >= MAX_FRAMES {
            return Err(Break::Unsupported(
                format!("calls that nest {MAX_FRAMES} deep").into(),
            ));
        }
        let frame = self
            .thread
            .enter(self.image, callee, caller.end(self.program));
        for (index, arg) in args.iter().enumerate() {
            self.thread.slots[frame.slot(Var::new(index))] = self.evaluate(caller, arg);
        }
        Ok(())
    }

    fn leave(&mut self, top: Frame) -> Flow {
        let result = self.program.procs[top.proc].result;
        let result = result.map_or(0, |var| self.thread.slots[top.slot(var)]);
        let [.., caller, _] = self.thread.frames[..] else {
            return Err(self.end_thread(result));
        };
        self.thread.frames.pop();
        self.world.region.save_top(&self.thread, self.program);
        let call = caller.edge(self.program).expect("a caller is at its call");
        self.set(caller, call.action.defined(), result);
        self.go_to(call.target);
        Ok(())
    }
}

impl Thread {
    /// Pushes a frame, whose arguments are still to be set.
    pub fn enter(&mut self, image: &Image, proc: ProcId, base: usize) -> Frame {
        let frame = Frame {
            proc,
            loc: image.program.procs[proc].entry,
            base,
        };
        if self.slots.len() < frame.end(image.program) {
            self.slots.resize(frame.end(image.program), 0);
        }
        for var in image.zeroed(proc) {
            self.slots[frame.slot(var)] = 0;
        }
        self.frames.push(frame);
        frame
    }
}

impl Runtime for Turn<'_, '_, '_> {
    #[inline]
    fn pages(&mut self) -> &mut PageTable {
        &mut self.world.memory.pages
    }

    #[inline]
    fn watermark(&self) -> u32 {
        self.world.history.watermark()
    }

    #[inline(always)]
    fn extend(&mut self, shadow: Shadow, access: Shadow) -> Option<Shadow> {
        self.extend_shadow(shadow, access)
    }

    fn admit(&mut self, address: u64, access: Access) -> bool {
        self.compiled_site = Some(access.site);
        let verb = if access.is_write {
            Verb::Write
        } else {
            Verb::Read
        };
        self.admit_range(address, access.size.into(), verb).is_ok()
    }

    fn access_across(&mut self, address: u64, access: Access, bytes: u64) -> Option<u64> {
        self.admit(address, access).then_some(())?;
        if access.is_write {
            self.world.memory.store(address, access.size.into(), bytes);
        }
        Some(self.world.memory.load(address, access.size.into()))
    }

    #[inline]
    fn perform(&mut self, operation: &Operation, operands: [u64; 3]) -> Option<u64> {
        self.compiled_site = Some(operation.site);
        self.take(&operation.action, operation.ty, operation.is_step, operands)
            .ok()
    }
}

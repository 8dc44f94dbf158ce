//! Takes a thread's edges, a step at a time.

use super::block::Block;
use super::coarse::{Guess, Transaction};
use super::code::{Boundary, Code, Machine, Site};
use super::interaction::{Cell, Interaction};
use super::object::{Frame, Named, Object, Phase, Thread};
use cranelift_entity::EntityRef;
use scoopc_ir::*;

/// A step pauses after this many edges, so that a loop without end hides nothing.
const STEP_EDGES: u64 = 5_000;
const MAX_ATOMIC_EDGES: u64 = 2_000_000;
const MAX_FRAMES: usize = 200_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Violation(Kind),
    /// These accesses conflict, so they must be exposed.
    Conflict([Site; 2]),
    WrongGuess(Guess),
}

/// Why a thread does not go on.
#[derive(Debug)]
pub enum Stop {
    /// It waits for something that these threads, if any, must do. Nothing has changed.
    Blocked(Vec<u32>),
    /// It stands before an edge, of its own accord.
    Pause,
    Ended,
    Halt,
    Fault(Fault),
    /// The run needs something that is not modelled.
    Gap(String),
    /// The objects of a hypothetical state do not fit together.
    Nonsense,
}

pub type Flow<T = ()> = Result<T, Box<Stop>>;

#[cold]
pub fn stop<T>(stop: Stop) -> Flow<T> {
    Err(Box::new(stop))
}

/// Where the objects are, and who makes the choices.
pub trait Host {
    /// Whether it keeps the atomic locations and names the threads. It is then told of each [`Interaction`].
    const IS_DETACHED: bool = false;

    fn get(&mut self, object: u32) -> Flow<&Object>;

    fn get_mut(&mut self, object: u32) -> Flow<&mut Object>;

    fn add(&mut self, object: Object) -> u32;

    /// Picks one of `count`.
    fn choose(&mut self, count: usize) -> usize;

    /// Picks one of `count` values that stand for more. The first ones matter most.
    fn sample(&mut self, count: usize, what: &dyn Fn() -> String) -> usize;

    /// The thread takes an edge that is an event. Returns a ticket for [`Host::decide`].
    fn event(&mut self, _thread: &Thread) -> u32 {
        0
    }

    fn decide(&mut self, _ticket: u32, _value: i64) {}

    /// The block stands for what this event reads, from so many bytes after its address.
    fn introduce_source(&mut self, _source: u32, _ticket: u32, _distance: u32) {}

    /// A byte that was never written has been given a value.
    fn decide_byte(&mut self, _object: u32, _offset: u32, _byte: u8) {}

    /// The event, and those since, have not happened after all.
    fn withdraw(&mut self, _ticket: u32) {}

    /// Whether the rest of the step is of no use to it.
    fn has_given_up(&self) -> bool {
        false
    }

    fn tell(&mut self, _interaction: Interaction) {}

    /// The bytes that an atomic read gets, unless they are the block's.
    fn load(&mut self, _cell: Cell) -> Flow<Option<Value>> {
        Ok(None)
    }

    /// That of a thread's object.
    fn name_of(&self, _thread: u32) -> usize {
        0
    }

    fn thread_named(&self, _name: usize) -> Option<u32> {
        None
    }

    /// A dead block has none.
    fn living_size(&mut self, object: u32) -> Flow<u32> {
        Ok(self.block(object)?.size())
    }

    fn block(&mut self, object: u32) -> Flow<&Block> {
        let Object::Block(block) = self.get(object)? else {
            return stop(Stop::Nonsense);
        };
        Ok(block)
    }

    fn block_mut(&mut self, object: u32) -> Flow<&mut Block> {
        let Object::Block(block) = self.get_mut(object)? else {
            return stop(Stop::Nonsense);
        };
        Ok(block)
    }

    fn names(&mut self, code: &Code) -> Flow<&mut Vec<Named>> {
        let Object::Names(names) = self.get_mut(code.names())? else {
            return stop(Stop::Nonsense);
        };
        Ok(names)
    }
}

pub struct Interpreter<'r, H> {
    pub machine: &'r Machine<'r>,
    pub code: &'r Code<'r>,
    pub host: &'r mut H,
    /// The running thread, whose marks are off their blocks meanwhile, and its object.
    pub thread: &'r mut Thread,
    pub me: u32,
    pub edges: u64,
    /// The ticket of the edge that is being taken.
    pub ticket: u32,
    pub has_chosen: bool,
    /// Has the atomic region changed anything that others can see?
    pub has_written: bool,
    pub has_progressed: bool,
    /// For a host that is detached: whether it has been told of anything, and an atomic write that its block lacks.
    pub has_interacted: bool,
    pub atomic_write: Option<(Cell, Value)>,
    pub transaction: Transaction,
}

impl<'r, H: Host> Interpreter<'r, H> {
    pub fn new(machine: &'r Machine<'r>, host: &'r mut H, thread: &'r mut Thread, me: u32) -> Self {
        Interpreter {
            machine,
            code: machine.code,
            host,
            thread,
            me,
            edges: 0,
            ticket: 0,
            has_chosen: false,
            has_written: false,
            has_progressed: false,
            has_interacted: false,
            atomic_write: None,
            transaction: Transaction::Other,
        }
    }

    /// Takes a step.
    pub fn step(&mut self) -> Stop {
        self.advance(|this| {
            let Some((proc, loc)) = this.thread.site() else {
                return false;
            };
            let is_ending =
                this.thread.frames.len() == 1 && loc == this.code.program.procs[proc].exit;
            let boundary = if is_ending && this.machine.preserves.is_none() {
                Boundary::IfMarked
            } else {
                this.machine.rules[proc][loc].1
            };
            if this.transaction != Transaction::Other && this.continues_transaction((proc, loc)) {
                return false;
            }
            // A choice and the atomic access that it leads to are one step, so that no state lies between them.
            let is_early = H::IS_DETACHED
                && !this.has_interacted
                && boundary == Boundary::Always
                && matches!(this.proc().action(loc), Action::Memory(_));
            let is_due = boundary == Boundary::Always && !is_early
                || this.edges >= STEP_EDGES
                || boundary == Boundary::IfMarked && !this.thread.marks.is_empty();
            is_due && this.thread.depth == 0 && this.edges > 0 || this.host.has_given_up()
        })
    }

    /// Whether the step has left the thread in a loop that has an exit, without progress.
    pub fn may_spin(&self) -> bool {
        let is_in_loop = |frame: &Frame| self.code.is_in_loop(frame.proc, frame.loc);
        self.machine.finds_deadlocks
            && self.code.program.conventions.counts_spinning()
            && !self.has_progressed
            && self.thread.frames.iter().any(is_in_loop)
    }

    /// Takes edges until the thread stops, or is told to pause.
    #[inline]
    pub(super) fn advance(&mut self, mut pauses: impl FnMut(&mut Self) -> bool) -> Stop {
        let mut run = || -> Flow {
            self.lift_marks()?;
            while !pauses(self) {
                self.edge()?;
                self.edges += 1;
                if self.edges > MAX_ATOMIC_EDGES && self.thread.depth > 0 {
                    return self.gap("an atomic region that may never end");
                }
            }
            Ok(())
        };
        let stop = run().map_or_else(|stop| *stop, |()| Stop::Pause);
        if matches!(stop, Stop::Halt) {
            if self.machine.joins_any() && self.machine.finds_deadlocks && !self.is_main() {
                return Stop::Gap(
                    "a thread may end the program while `main` waits in a cycle".to_owned(),
                );
            }
            self.thread.phase = Phase::Halting;
        }
        self.put_marks().map_or_else(|stop| *stop, |()| stop)
    }

    /// The place in the user's code that the thread is at.
    pub fn position(&self) -> Position {
        self.code
            .program
            .position(users_frame(self.code.program, self.thread).1)
    }

    #[cold]
    pub fn gap<T>(&self, what: &str) -> Flow<T> {
        stop(Stop::Gap(format!("{} reaches {what}", self.position())))
    }

    /// A violation if its kind is checked, and otherwise the end of the run, or of what is known of it.
    #[cold]
    pub fn fail<T>(&mut self, kind: Kind) -> Flow<T> {
        // A formula must see what the step has done so far.
        if self.machine.preserves.is_some() && self.edges > 0 && self.thread.depth == 0 {
            return stop(Stop::Pause);
        }
        if self.machine.kinds.contains(&kind) {
            stop(Stop::Fault(Fault::Violation(kind)))
        } else if self.code.program.conventions.is_lost_after(kind) {
            self.gap(&format!("a violation of {kind}, which is not checked"))
        } else {
            stop(Stop::Halt)
        }
    }

    #[inline]
    fn base(&self) -> usize {
        self.thread.frames.last().map_or(0, |top| top.base as usize)
    }

    #[inline]
    pub fn variables(&self) -> &[Value] {
        &self.thread.values[self.base()..]
    }

    pub fn proc(&self) -> &'r Proc {
        let top = self.thread.frames.last();
        &self.code.program.procs[top.map_or(self.code.program.entry, |top| top.proc)]
    }

    #[inline]
    pub fn eval(&mut self, expr: &Expr) -> Value {
        if self.thread.has_numeric_addresses {
            // The edge has been checked, unless its operands do not matter.
            return self.exact(expr).unwrap_or(Value::Bits(0));
        }
        expr.eval(self.variables())
    }

    #[inline]
    fn assign(&mut self, var: Var, expr: &Expr) {
        let value = self.eval(expr);
        self.set(var, value);
    }

    #[inline]
    pub fn set(&mut self, var: Var, value: Value) {
        let index = self.base() + var.index();
        self.thread.values[index] = value;
        self.thread
            .open_inputs
            .retain(|open| open.index as usize != index);
        self.thread
            .undefined
            .retain(|it| it.index as usize != index);
    }

    #[inline]
    fn go_to(&mut self, loc: Loc) {
        if let Some(top) = self.thread.frames.last_mut() {
            top.loc = loc;
        }
    }

    #[inline]
    fn edge(&mut self) -> Flow {
        let Some(site @ (proc, loc)) = self.thread.site() else {
            return stop(Stop::Ended);
        };
        let edges = &self.code.program.procs[proc].locations[loc].edges;
        if !self.thread.undefined.is_empty() && self.define_operands(site)?
            || !self.thread.open_inputs.is_empty() && self.narrow_inputs(site)?
        {
            self.go_to(edges[0].target);
            return Ok(());
        }
        let Some(edge) = edges.first() else {
            return self.leave(proc);
        };
        if self.thread.has_numeric_addresses {
            self.require_any_layout(self.proc(), &edge.action)?;
        }
        let mut target = edge.target;
        match &edge.action {
            Action::Skip => {}
            Action::Assume(guard) if self.eval(guard).is_true() => {}
            Action::Assume(_) => target = edges[1].target,
            Action::Assign(var, value) => self.assign(*var, value),
            Action::Check(holds, _) if self.eval(holds).is_true() => {}
            Action::Check(_, check) => {
                let check = &self.code.program.checks[*check];
                if self.machine.kinds.contains(&check.kind)
                    || !self.code.program.conventions.goes_on_after(check.kind)
                {
                    self.host.event(self.thread);
                    return self.fail(check.kind);
                }
            }
            Action::Memory(action) => {
                self.ticket = self.host.event(self.thread);
                self.on_memory(action, site)?;
            }
            Action::Thread(action) => {
                self.ticket = self.host.event(self.thread);
                self.on_threads(action, site)?;
            }
            Action::Havoc(var, input) => self.havoc(*var, *input),
            Action::Load(var, Place::Global(global)) => {
                self.set(*var, self.thread.globals[global.index()].clone())
            }
            Action::Store(Place::Global(global), value) => {
                self.thread.globals[global.index()] = self.eval(value)
            }
            Action::Call {
                callee: Callee::Direct(callee),
                args,
                ..
            } => return self.call(*callee, args),
            Action::Halt(_) => return stop(Stop::Halt),
            Action::Output(_) | Action::Sleep(_) => {}
            Action::Unsupported(what) => return self.gap(what),
            _ => unreachable!("the verifier allows no regions among threads"),
        }
        self.go_to(target);
        Ok(())
    }

    fn call(&mut self, callee: ProcId, args: &[Expr]) -> Flow {
        if self.thread.frames.len() == MAX_FRAMES {
            return self.gap(&format!("calls that nest {MAX_FRAMES} deep"));
        }
        let base = self.thread.values.len();
        for arg in args {
            let value = self.eval(arg);
            self.thread.values.push(value);
        }
        self.thread.enter(self.code, callee, base);
        Ok(())
    }

    fn leave(&mut self, proc: ProcId) -> Flow {
        let (procs, base) = (&self.code.program.procs, self.base());
        let result = procs[proc]
            .result
            .map_or(Value::Bits(0), |var| self.eval(&Expr::Var(var)));
        let [.., caller, _] = self.thread.frames[..] else {
            return self.end(result);
        };
        self.thread.frames.pop();
        self.thread.values.truncate(base);
        self.thread
            .open_inputs
            .retain(|open| (open.index as usize) < base);
        self.thread
            .undefined
            .retain(|it| (it.index as usize) < base);
        let call = &procs[caller.proc].locations[caller.loc].edges[0];
        if let Some(var) = call.action.defined() {
            self.set(var, result);
        }
        self.go_to(call.target);
        Ok(())
    }
}

/// The innermost procedure that the user wrote, and the place in it.
pub fn users_frame(program: &Program, thread: &Thread) -> (ProcId, Span) {
    program.users_place(thread.frames.iter().map(|frame| (frame.proc, frame.loc)))
}

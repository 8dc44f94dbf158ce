//! The steps that change the program.

mod atomics;
mod chain;
mod inline;
mod jumps;
mod promote;
mod prune;
mod slice;
mod statics;
mod unroll;
mod watch;

pub use slice::slice;
pub use unroll::CountedLoop;
pub use watch::watch_races;

use crate::debug_verify;
use foldhash::HashMap;
use inline::Inliner;
use scoopc_ir::*;
use scoopc_simplify::local::clean;

/// Each round inlines the calls that propagation has shown to be possible.
const MAX_ROUNDS: usize = 8;
/// Once the rounds have gone over this many locations in all, they only inline.
const MAX_WORK: usize = 400_000;
/// Beyond this many threads' procedures, further places that start a thread share one.
const MAX_COPIES: usize = 72;

/// A procedure of the original, and the arguments that it is specialised to.
type Key = (ProcId, Vec<Option<Expr>>);

struct Specialiser<'p> {
    original: &'p Program,
    inliner: Inliner<'p>,
    program: Program,
    /// The copies of procedures that start threads, and of those that are still called.
    threads: HashMap<Key, ProcId>,
    callees: HashMap<ProcId, ProcId>,
    /// Each copy, what it is made from, and whether it starts a thread.
    pending: Vec<(ProcId, Key, bool)>,
    work: usize,
}

pub fn specialise(original: &Program) -> Program {
    let program = Program {
        procs: Default::default(),
        entry: ProcId::from_u32(0),
        ..original.clone()
    };
    let (threads, callees) = Default::default();
    let mut specialiser = Specialiser {
        original,
        inliner: Inliner::new(original),
        program,
        threads,
        callees,
        pending: Vec::new(),
        work: 0,
    };
    specialiser.reserve((original.entry, Vec::new()), true);
    while let Some((id, key, is_thread)) = specialiser.pending.pop() {
        specialiser.program.procs[id] = specialiser.build(key, is_thread);
    }
    let mut program = specialiser.program;
    debug_verify(&program, "inlining");
    for _ in 0..2 {
        if !(prune::prune(&mut program) | statics::promote(&mut program)) {
            break;
        }
        debug_verify(&program, "promotion");
    }
    program
}

/// Cleans some procedures of the program.
fn clean_all(program: &mut Program, procs: impl IntoIterator<Item = ProcId>) {
    for id in procs {
        let mut proc = std::mem::replace(&mut program.procs[id], Proc::new(String::new()));
        clean(&mut proc, program);
        program.procs[id] = proc;
    }
}

impl Specialiser<'_> {
    fn reserve(&mut self, key: Key, is_thread: bool) -> ProcId {
        let id = self.program.procs.push(Proc::new(String::new()));
        self.pending.push((id, key, is_thread));
        id
    }

    fn build(&mut self, (source, arguments): Key, is_thread: bool) -> Proc {
        let mut proc = self.inliner.copy(source, &arguments, &mut self.program);
        let is_first = is_thread && source == self.original.entry;
        for round in 0.. {
            clean(&mut proc, &self.program);
            let mut has_changed =
                round < MAX_ROUNDS && self.inliner.inline_calls(&mut proc, &mut self.program);
            self.work += proc.locations.len();
            if self.work >= MAX_WORK {
                cap_reached(
                    MAX_WORK,
                    "locations are visited to promote memory and unroll loops",
                );
            }
            if !has_changed && round < 2 * MAX_ROUNDS && self.work < MAX_WORK {
                has_changed = is_thread && promote::thread_locals(&mut proc, &self.program)
                    || unroll::unroll(&mut proc, &mut self.program)
                    || promote::stack_blocks(&mut proc, &self.program)
                    || jumps::thread(&mut proc);
            }
            if !has_changed {
                break;
            }
        }
        // A thread goes by the name of the user's function that it runs.
        let functions = arguments
            .iter()
            .flatten()
            .filter_map(|it| it.constant()?.object());
        if let Some(function) = functions
            .map(BlockId::from_u32)
            .find(|&it| inline::is_function(self.original, it))
        {
            proc.name.clone_from(&self.original.blocks[function].name);
        } else if is_first {
            "main".clone_into(&mut proc.name);
        }
        for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
            match &mut edge.action {
                Action::Thread(ThreadAction::Spawn { proc, args, .. }) => {
                    *proc = self.thread(*proc, args)
                }
                Action::Call {
                    callee: Callee::Direct(callee),
                    ..
                } => *callee = self.callee(*callee),
                _ => {}
            }
        }
        proc
    }

    fn callee(&mut self, source: ProcId) -> ProcId {
        let id = self
            .callees
            .get(&source)
            .copied()
            .unwrap_or_else(|| self.reserve((source, Vec::new()), false));
        self.callees.insert(source, id);
        id
    }

    /// Threads with the same constant arguments share their code, so that they stay symmetric.
    fn thread(&mut self, source: ProcId, args: &[Expr]) -> ProcId {
        let is_full = self.program.procs.len() >= MAX_COPIES + self.callees.len();
        if is_full {
            cap_reached(
                MAX_COPIES,
                "threads get code of their own for their arguments",
            );
        }
        let is_function = |arg: &Expr| {
            arg.constant()
                .and_then(Value::object)
                .is_some_and(|it| inline::is_function(self.original, BlockId::from_u32(it)))
        };
        let fixed = args.iter().map(|arg| {
            Some(arg.clone()).filter(|arg| is_function(arg) || !is_full && arg.constant().is_some())
        });
        let key: Key = (source, fixed.collect());
        let is_shared = is_full || key.1.iter().all(Option::is_some) || !self.is_building_first();
        let id = self
            .threads
            .get(&key)
            .copied()
            .filter(|_| is_shared)
            .unwrap_or_else(|| self.reserve(key.clone(), true));
        self.threads.insert(key, id);
        id
    }

    fn is_building_first(&self) -> bool {
        self.program.procs[self.program.entry].name.is_empty()
    }
}

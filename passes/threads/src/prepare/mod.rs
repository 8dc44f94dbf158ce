//! The steps that change the program.

mod accumulations;
mod address_guards;
mod atomics;
mod chain;
mod dispatch;
mod inline;
mod jumps;
mod layout;
mod pooled_turns;
mod promote;
mod prune;
mod race_checks;
mod regions;
mod slice;
pub mod sole_run;
mod statics;
mod streamline;
pub mod tails;
mod unroll;

pub use accumulations::critical_sections;
pub use layout::with_answers;
pub use pooled_turns::pool_turns;
pub use promote::access;
pub use race_checks::add_race_checks;
pub use slice::{share_equal_threads, slice, slice_with_lives};
pub use streamline::streamline;
pub use unroll::CountedLoop;

use crate::debug_verify;
use dispatch::function_of;
use foldhash::HashMap;
use inline::{Arguments, Inliner};
use scoopc_ir::*;
use scoopc_simplify::local::clean;
use std::ops::ControlFlow;

/// Each round inlines the calls that propagation has shown to be possible.
const MAX_ROUNDS: usize = 8;
/// Once the rounds have gone over this many locations in all, they only inline.
const MAX_WORK: usize = 400_000;
/// A thread gets so many in any case, so that the names of its children become variables.
const SURE_ROUNDS: usize = 4;
/// Beyond this many threads' procedures, further places that start a thread share one.
const MAX_COPIES: usize = 72;
/// In locations: of all the copies of callees that are specialised to addresses.
const MAX_SPECIALISED_SIZE: usize = 60_000;
const MAX_RECURSIVE_COPIES: usize = 8;

/// A procedure of the original, and the arguments that it is specialised to.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    source: ProcId,
    arguments: Vec<Option<Expr>>,
}

impl Instance {
    fn general(source: ProcId) -> Instance {
        Instance {
            source,
            arguments: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Thread,
    Callee,
}

struct Specialiser<'p> {
    original: &'p Program,
    inliner: Inliner<'p>,
    program: Program,
    /// The copies of procedures that start threads, and of those that are still called.
    threads: HashMap<Instance, ProcId>,
    callees: HashMap<Instance, ProcId>,
    /// Of the callees that are specialised to addresses: the copies of each, and the size of all.
    copies: HashMap<ProcId, usize>,
    specialised_size: usize,
    /// The copies that are yet to be built.
    pending: Vec<(ProcId, Instance, Role)>,
    work: usize,
}

pub fn specialise<B>(
    original: &Program,
    atomics: crate::Atomics,
    on_work: &mut dyn FnMut(usize) -> ControlFlow<B>,
) -> ControlFlow<B, Program> {
    let mut declarations = layout::with_answers(original, &[InputKind::AnyLayout]);
    let procs = std::mem::take(&mut declarations.procs);
    let original = &Program {
        procs,
        ..declarations.clone()
    };
    let mut specialiser = Specialiser {
        original,
        inliner: Inliner::new(original, atomics),
        program: Program {
            entry: ProcId::from_u32(0),
            ..declarations
        },
        threads: HashMap::default(),
        callees: HashMap::default(),
        copies: HashMap::default(),
        specialised_size: 0,
        pending: Vec::new(),
        work: 0,
    };
    specialiser.enqueue(Instance::general(original.entry), Role::Thread);
    while let Some((id, instance, role)) = specialiser.pending.pop() {
        specialiser.program.procs[id] = specialiser.build(id, &instance, role, on_work)?;
    }
    let mut program = specialiser.program;
    debug_verify(&program, "inlining");
    for _ in 0..2 {
        let has_pruned = prune::prune(&mut program);
        let has_promoted = statics::promote(&mut program);
        if !has_pruned && !has_promoted {
            break;
        }
        debug_verify(&program, "promotion");
    }
    tracing::info!(
        procedures = program.procs.len(),
        locations = program.location_count()
    );
    ControlFlow::Continue(program)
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
    fn enqueue(&mut self, instance: Instance, role: Role) -> ProcId {
        let id = self.program.procs.push(Proc::new(String::new()));
        self.pending.push((id, instance, role));
        id
    }

    fn build<B>(
        &mut self,
        id: ProcId,
        instance: &Instance,
        role: Role,
        on_work: &mut dyn FnMut(usize) -> ControlFlow<B>,
    ) -> ControlFlow<B, Proc> {
        let mut proc = self
            .inliner
            .copy(instance.source, &instance.arguments, &mut self.program);
        for round in 0.. {
            on_work(proc.locations.len())?;
            if round > 0 || !self.inliner.is_plain_copy(instance.source, &proc) {
                clean(&mut proc, &self.program);
            }
            if !self.improve(&mut proc, role, round) {
                break;
            }
        }
        // A thread goes by the name of the user's function that it runs.
        let mut arguments = instance.arguments.iter().flatten();
        if role == Role::Thread
            && let Some(function) =
                arguments.find_map(|argument| function_of(self.original, argument))
        {
            proc.name.clone_from(&self.original.blocks[function].name);
        } else if role == Role::Thread && instance.source == self.original.entry {
            "main".clone_into(&mut proc.name);
        }
        for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
            match &mut edge.action {
                Action::Thread(ThreadAction::Spawn { proc, args, .. }) => {
                    *proc = self.thread(id, *proc, args)
                }
                Action::Call {
                    callee: Callee::Direct(callee),
                    args,
                    ..
                } => *callee = self.callee(*callee, args),
                _ => {}
            }
        }
        ControlFlow::Continue(proc)
    }

    /// Takes the first step that changes the procedure, and returns whether there is one.
    fn improve(&mut self, proc: &mut Proc, role: Role, round: usize) -> bool {
        let has_inlined = round < MAX_ROUNDS
            && self
                .inliner
                .inline_calls(proc, &mut self.program, Arguments::Propagated);
        self.work += proc.locations.len();
        if has_inlined {
            return true;
        }
        if round >= 2 * MAX_ROUNDS {
            cap_reached(
                2 * MAX_ROUNDS,
                "rounds of inlining and promotion in one thread",
            );
            return false;
        }
        if self.work >= MAX_WORK && (role == Role::Callee || round >= SURE_ROUNDS) {
            cap_reached(
                MAX_WORK,
                "locations visited while memory is promoted to variables",
            );
            return false;
        }
        role == Role::Thread && promote::thread_locals(proc, &self.program)
            || unroll::unroll(proc, &mut self.program)
            || promote::stack_blocks(proc, &self.program)
            || jumps::thread(proc)
    }

    /// A function of the user's gets a copy for the static data and functions that it is given, so
    /// that the analysis keeps its callers' locks, data and callbacks apart.
    fn callee(&mut self, source: ProcId, args: &[Expr]) -> ProcId {
        let proc = &self.original.procs[source];
        let is_static = |arg: &Expr| {
            let block = arg
                .constant()
                .and_then(Value::object)
                .map(BlockId::from_u32);
            // Which text a function gets matters to no race.
            block.is_some_and(|block| match self.original.blocks[block].storage {
                Storage::Static {
                    size, read_only, ..
                } => size == 0 || !read_only,
                _ => false,
            })
        };
        let mut instance = Instance::general(source);
        if proc.routine.is_some() && args.iter().any(is_static) {
            instance.arguments = args
                .iter()
                .map(|arg| is_static(arg).then(|| arg.clone()))
                .collect();
        }
        if !instance.arguments.is_empty() && !self.callees.contains_key(&instance) {
            let copies = self.copies.entry(source).or_default();
            if *copies == MAX_RECURSIVE_COPIES && self.inliner.is_recursive(source) {
                cap_reached(MAX_RECURSIVE_COPIES, "copies of a recursive function");
                instance = Instance::general(source);
            } else if self.specialised_size > MAX_SPECIALISED_SIZE {
                cap_reached(MAX_SPECIALISED_SIZE, "locations in copies of functions");
                instance = Instance::general(source);
            } else {
                *copies += 1;
                self.specialised_size += proc.locations.len();
            }
        }
        if let Some(&known) = self.callees.get(&instance) {
            return known;
        }
        let id = self.enqueue(instance.clone(), Role::Callee);
        self.callees.insert(instance, id);
        id
    }

    /// Threads with the same constant arguments share their code, so that they stay symmetric.
    fn thread(&mut self, spawner: ProcId, source: ProcId, args: &[Expr]) -> ProcId {
        let is_full = self.program.procs.len() >= MAX_COPIES + self.callees.len();
        if is_full {
            cap_reached(MAX_COPIES, "threads with code of their own");
        }
        let is_fixed = |arg: &Expr| {
            function_of(self.original, arg).is_some() || !is_full && arg.constant().is_some()
        };
        let arguments = args
            .iter()
            .map(|arg| is_fixed(arg).then(|| arg.clone()))
            .collect();
        let is_shared = is_full || args.iter().all(is_fixed) || spawner != self.program.entry;
        let instance = Instance { source, arguments };
        if is_shared && let Some(&known) = self.threads.get(&instance) {
            return known;
        }
        let id = self.enqueue(instance.clone(), Role::Thread);
        self.threads.insert(instance, id);
        id
    }
}

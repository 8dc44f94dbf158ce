//! What is known at each location: the locks held, the open atomic regions, and the threads that
//! the running one has started and not joined.
//!
//! Within a procedure all this is relative to its entry. So what holds at its exit is a summary,
//! which serves every call, and what holds at an access is that and what some caller passes in.

use super::children::{Children, Spawns};
use super::locks::{Held, LockEffect};
use super::{Analysis, joins};
use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::HashMap;
use indexmap::IndexMap;
use scoopc_analysis::Worklist;
use scoopc_analysis::dataflow::{self, Problem, Solution};
use scoopc_ir::*;
use std::rc::Rc;

/// For one procedure in the threads of one root. Further callers share the last.
const MAX_ENTRIES: usize = 12;

#[derive(Clone, Default)]
pub struct Context {
    pub locks: Rc<LockEffect>,
    pub children: Children,
}

impl Context {
    fn join(&mut self, other: &Context) -> bool {
        let mut has_changed = self.children.join(&other.children);
        if self.locks != other.locks {
            let locks = self.locks.join(&other.locks);
            has_changed |= locks != *self.locks;
            self.locks = Rc::new(locks);
        }
        has_changed
    }
}

/// What holds as a procedure is called. Locks are named by parameters that it does not assign.
#[derive(Clone, Default, PartialEq)]
pub struct Entry {
    pub locks: Vec<Held>,
    /// The atomic regions that are open for certain.
    pub depth: u8,
    pub running: Spawns,
}

#[derive(Clone, Default)]
struct Summary {
    /// None if it never returns.
    returns: Option<Context>,
    /// What may be running as it ends its thread.
    abandons: Spawns,
}

pub struct Contexts {
    relative: SecondaryMap<ProcId, Solution<Context>>,
    /// By the root of the calling thread.
    entries: SecondaryMap<ProcId, IndexMap<ProcId, Vec<Entry>>>,
}

impl Contexts {
    pub fn of(program: &Program, analysis: &Analysis) -> Contexts {
        let mut facts = ProgramFacts::of(program, analysis);
        let mut contexts = Contexts {
            relative: SecondaryMap::new(),
            entries: SecondaryMap::new(),
        };
        dataflow::summarise(&analysis.threads.invocations, |id| {
            if !analysis.threads.can_run(id) {
                return false;
            }
            let transfer = Transfer {
                facts: &facts,
                id,
                joining_loops: joins::matching_loops(program, analysis, id),
            };
            contexts.relative[id] =
                dataflow::solve(&program.procs[id], &transfer, Context::default());
            facts.update_summary(id, &contexts.relative[id])
        });
        contexts.find_entries(&facts);
        contexts
    }

    /// Each way to be at the site: in a thread of a root, with an entry, and with what has
    /// happened since.
    pub fn at(&self, site: Site) -> impl Iterator<Item = (ProcId, &Entry, &Context)> {
        let context = self.relative[site.proc][site.loc].iter();
        context.flat_map(move |context| {
            let roots = self.entries[site.proc].iter();
            roots.flat_map(move |(&root, all)| all.iter().map(move |entry| (root, entry, context)))
        })
    }

    fn find_entries(&mut self, facts: &ProgramFacts) {
        let threads = &facts.analysis.threads;
        let mut ranks = SecondaryMap::<ProcId, usize>::new();
        let components = threads.calls.components();
        for (rank, &id) in components.callees_first().iter().rev().enumerate() {
            ranks[id] = rank;
        }
        let mut pending = Worklist::default();
        for root in threads.roots() {
            self.entries[root].insert(root, vec![Entry::default()]);
            pending.insert((ranks[root], root, root));
        }
        while let Some((_, caller, root)) = pending.pop() {
            let outer = self.entries[caller][&root].clone();
            for call in threads.calls.invocations_in(caller) {
                let context = &self.relative[caller][call.site.loc];
                let (Some(context), Some(callee)) = (context, call.direct_callee()) else {
                    continue;
                };
                for entry in &outer {
                    let new = facts.entry_of(callee, call.site, entry, context);
                    if add_entry(self.entries[callee].entry(root).or_default(), new) {
                        pending.insert((ranks[callee], callee, root));
                    }
                }
            }
        }
    }
}

/// Returns whether the entries have changed.
fn add_entry(all: &mut Vec<Entry>, new: Entry) -> bool {
    if all.contains(&new) {
        return false;
    }
    let Some(last) = all.get_mut(MAX_ENTRIES - 1) else {
        all.push(new);
        return true;
    };
    cap_reached(
        MAX_ENTRIES,
        "ways to call one function that the race analysis tells apart",
    );
    let before = last.clone();
    last.locks = Held::common(&last.locks, &new.locks);
    last.depth = last.depth.min(new.depth);
    last.running.include(&new.running);
    *last != before
}

struct ProgramFacts<'a> {
    program: &'a Program,
    analysis: &'a Analysis,
    /// The blocks that may have several objects.
    repeated_blocks: EntitySet<BlockId>,
    /// The parameters that keep their values.
    fixed_params: SecondaryMap<ProcId, EntitySet<Var>>,
    summaries: SecondaryMap<ProcId, Summary>,
}

impl<'a> ProgramFacts<'a> {
    fn of(program: &'a Program, analysis: &'a Analysis) -> Self {
        let threads = &analysis.threads;
        let (mut allocated, mut repeated_blocks) = (EntitySet::new(), EntitySet::new());
        for (site, block) in threads.allocations(program) {
            if !allocated.insert(block) || !threads.happens_once(site) {
                repeated_blocks.insert(block);
            }
        }
        let mut fixed_params = SecondaryMap::<ProcId, EntitySet<Var>>::new();
        for (id, proc) in threads.procs(program) {
            fixed_params[id].extend(proc.params());
            for var in proc.edges().filter_map(|(_, edge)| edge.action.defined()) {
                if fixed_params[id].contains(var) {
                    fixed_params[id].remove(var);
                }
            }
        }
        ProgramFacts {
            program,
            analysis,
            repeated_blocks,
            fixed_params,
            summaries: SecondaryMap::new(),
        }
    }

    /// Returns whether it has changed.
    fn update_summary(&mut self, id: ProcId, contexts: &Solution<Context>) -> bool {
        let (proc, mut summary) = (&self.program.procs[id], self.summaries[id].clone());
        let mut has_changed = false;
        for (loc, edge) in proc.edges() {
            let abandoned = match edge.action {
                Action::Thread(ThreadAction::Exit(_)) => &Spawns::default(),
                Action::Call {
                    callee: Callee::Direct(callee),
                    ..
                } if self.analysis.threads.may_exit(callee) => &self.summaries[callee].abandons,
                _ => continue,
            };
            if let Some(context) = &contexts[loc] {
                has_changed |= summary.abandons.include(abandoned);
                has_changed |= summary
                    .abandons
                    .include(&context.children.running().unnamed());
            }
        }
        if let Some(at_exit) = &contexts[proc.exit] {
            let param = |var| {
                self.fixed_params[id]
                    .contains(var)
                    .then_some(Expr::Var(var))
            };
            let new = Context {
                locks: Rc::new(at_exit.locks.renamed(&param)),
                children: Children::of(at_exit.children.running()),
            };
            has_changed |= summary.returns.as_mut().is_none_or(|old| old.join(&new));
            summary.returns.get_or_insert(new);
        }
        self.summaries[id] = summary;
        has_changed
    }

    fn entry_of(&self, callee: ProcId, site: Site, outer: &Entry, context: &Context) -> Entry {
        let arguments = self.program.action(site).operands();
        let param_for = |var| {
            let mut params = self.program.procs[callee].params().zip(&arguments);
            let is_fixed = |param| self.fixed_params[callee].contains(param);
            let found = params.find(|&(param, &given)| *given == Expr::Var(var) && is_fixed(param));
            found.map(|(param, _)| Expr::Var(param))
        };
        let mut running = outer.running.clone();
        running.include(context.children.running());
        let held = context.locks.held_after(&outer.locks);
        Entry {
            locks: Held::distinct(held.filter_map(|lock| lock.renamed(&param_for))),
            depth: context.locks.depth_after(outer.depth),
            running,
        }
    }

    fn held(&self, proc: ProcId, address: &Expr, mode: LockMode) -> Held {
        let targets = self.analysis.points_to.targets(proc, address);
        let is_fixed = matches!(targets[..], [only] if only.stride == 0 && !self.repeated_blocks.contains(only.block));
        Held {
            mode,
            targets,
            is_fixed,
            is_first_hold: mode == LockMode::Exclusive,
            address: (!is_fixed || address.constant().is_some()).then(|| address.clone()),
        }
    }
}

struct Transfer<'a> {
    facts: &'a ProgramFacts<'a>,
    id: ProcId,
    joining_loops: HashMap<Loc, joins::JoinedLoop>,
}

impl Transfer<'_> {
    /// The threads of a spawn have ended, but those that they have started may go on.
    fn note_joined(&self, spawn: Site, children: &mut Children) {
        let threads = &self.facts.analysis.threads;
        children.remove(threads.spawn_at(spawn));
        if let Action::Thread(ThreadAction::Spawn { proc, .. }) = self.facts.program.action(spawn) {
            let Summary { returns, abandons } = &self.facts.summaries[*proc];
            children.adopt(abandons);
            if let Some(at_exit) = returns {
                children.adopt(at_exit.children.running());
            }
        }
    }

    fn synchronise(&self, action: &ThreadAction, context: &mut Context) {
        use ThreadAction::*;
        let held = |address, mode| self.facts.held(self.id, address, mode);
        match action {
            Lock(address, mode) => Rc::make_mut(&mut context.locks).acquire(held(address, *mode)),
            Unlock(address) => {
                Rc::make_mut(&mut context.locks).release(&held(address, LockMode::Exclusive))
            }
            Begin => Rc::make_mut(&mut context.locks).open_region(),
            End => Rc::make_mut(&mut context.locks).close_region(),
            Join { thread, .. } => {
                for spawn in context.children.named_by(thread) {
                    let site = self.facts.analysis.threads.site_of(spawn);
                    self.note_joined(site, &mut context.children);
                }
            }
            _ => {}
        }
    }

    /// What the variable that the action assigns stands for from now on.
    fn assign(&self, site: Site, action: &Action, var: Var, context: &mut Context) {
        let named = match action {
            Action::Assign(_, value) => context.children.named_by(value),
            _ => Default::default(),
        };
        context.children.rename(var, named);
        if context.locks.mentions(var) {
            Rc::make_mut(&mut context.locks).forget(var);
        }
        let tried = match action {
            Action::Thread(ThreadAction::TryLock(_, address, mode)) => {
                self.facts.held(site.proc, address, *mode)
            }
            Action::Thread(ThreadAction::Holds(_, address)) => Held {
                is_first_hold: false,
                ..self.facts.held(site.proc, address, LockMode::Exclusive)
            },
            _ => return,
        };
        Rc::make_mut(&mut context.locks).hold_if(var, tried);
    }

    /// None if control does not get past the edge.
    fn after(
        &self,
        loc: Loc,
        index: usize,
        action: &Action,
        mut context: Context,
    ) -> Option<Context> {
        let site = Site::new(self.id, loc);
        match action {
            Action::Assume(condition) => {
                if let Some(lock) = context.locks.held_if(condition).cloned() {
                    Rc::make_mut(&mut context.locks).acquire(lock);
                }
                if let Some(joined) = self.joining_loops.get(&loc).filter(|_| index == 1) {
                    let spawn = Site::new(self.id, joined.spawn);
                    let id = self.facts.analysis.threads.spawn_at(spawn);
                    let mut running = context.children.running().iter();
                    let is_alone = running.all(|other| other == id);
                    drop(running);
                    if joined.is_by_name || is_alone {
                        self.note_joined(spawn, &mut context.children);
                    }
                }
            }
            Action::Thread(action) => self.synchronise(action, &mut context),
            Action::Call {
                callee: Callee::Direct(callee),
                args,
                ..
            } => {
                let returned = self.facts.summaries[*callee].returns.as_ref()?;
                if *returned.locks != LockEffect::default() {
                    let argument = |param: Var| args.get(param.as_u32() as usize).cloned();
                    Rc::make_mut(&mut context.locks).append(returned.locks.renamed(&argument));
                }
                context.children.adopt(returned.children.running());
            }
            _ => {}
        }
        if let Some(var) = action.defined() {
            self.assign(site, action, var, &mut context);
        }
        if let Action::Thread(ThreadAction::Spawn { result, .. }) = action {
            let spawn = self.facts.analysis.threads.spawn_at(site);
            context.children.start(spawn, *result);
        }
        action.continues().then_some(context)
    }
}

impl Problem for Transfer<'_> {
    type Fact = Context;

    fn transfer(&self, loc: Loc, before: Context, reach: &mut impl FnMut(Loc, Context)) {
        let edges = &self.facts.program.procs[self.id].locations[loc].edges;
        for (index, edge) in edges.iter().enumerate() {
            if let Some(after) = self.after(loc, index, &edge.action, before.clone()) {
                reach(edge.target, after);
            }
        }
    }

    fn join(&self, known: &mut Context, new: &Context, _: bool) -> bool {
        known.join(new)
    }
}

//! Copies procedures into their callers, with blocks of their own.

use super::dispatch::{self, function_of};
use crate::Atomics;
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use foldhash::HashMap;
use scoopc_ir::*;
use scoopc_simplify::{local::clean, splice::splice};

/// In locations: of one procedure, and of all that inlining has made.
const MAX_PROC_SIZE: usize = 30_000;
const MAX_TOTAL_SIZE: usize = 200_000;
/// A function of the library is heavy if it has more than the first, with all that it calls. Such
/// functions stay calls if their copies would have more than the second.
const HEAVY_SIZE: usize = 250;
const MAX_HEAVY_TOTAL: usize = 8_000;
const CALLBACK_SIZE: usize = 80;
/// With all that it calls. Such a function, and a light one of the library, is always inlined.
const SMALL_SIZE: usize = 40;

/// A procedure of the original, cleaned, with its origins.
struct Template {
    proc: Proc,
    /// The variables that are read before they are assigned.
    inputs: Vec<Var>,
    /// See [`dispatch::branches`].
    branches: HashMap<BlockId, Loc>,
}

impl Template {
    fn new(proc: Proc, original: &Program) -> Template {
        Template {
            inputs: Liveness::of(&proc).live_at(proc.entry).to_vec(),
            branches: dispatch::branches(original, &proc),
            proc,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arguments {
    Unpropagated,
    Propagated,
}

pub struct Inliner<'p> {
    original: &'p Program,
    atomics: Atomics,
    templates: PrimaryMap<ProcId, Option<Template>>,
    /// They choose a callee by a function's address, so their calls wait for propagation.
    dispatchers: EntitySet<ProcId>,
    calls: Components,
    /// The dispatchers that can lead back to themselves. They are inlined only for a known function.
    cyclic: EntitySet<ProcId>,
    stays_call: EntitySet<ProcId>,
    small: EntitySet<ProcId>,
    most_for_small: usize,
    /// If the program is too large to be inlined as a whole: the procedures that start or join
    /// threads, themselves or in calls. Summaries serve for the others.
    worth_inlining: Option<EntitySet<ProcId>>,
    total_size: usize,
}

fn callee(location: &Location) -> Option<ProcId> {
    match location.edges.first()?.action {
        Action::Call {
            callee: Callee::Direct(callee),
            ..
        } => Some(callee),
        _ => None,
    }
}

/// Gives each block that the locations allocate a new id, so that analyses tell the copies apart.
pub fn renew_blocks<'l>(locations: impl Iterator<Item = &'l mut Location>, program: &mut Program) {
    let mut renewed = HashMap::default();
    for edge in locations.flat_map(|at| &mut at.edges) {
        if let Action::Memory(MemoryAction::New { block, .. }) = &mut edge.action {
            *block = *renewed
                .entry(*block)
                .or_insert_with(|| program.blocks.push(program.blocks[*block].clone()));
        }
    }
}

/// The heavy functions of the library, unless the program has few calls of them.
fn too_heavy(
    program: &Program,
    [calls, cycles]: [&Components; 2],
    dispatchers: &EntitySet<ProcId>,
) -> EntitySet<ProcId> {
    let (mut sizes, mut heavy, mut total) = (
        SecondaryMap::<ProcId, usize>::new(),
        EntitySet::new(),
        0_usize,
    );
    for &id in calls
        .callees_first()
        .iter()
        .filter(|&&id| !dispatchers.contains(id))
    {
        let proc = &program.procs[id];
        let callees = proc.locations.values().filter_map(callee);
        if proc.routine.is_some() || id == program.entry {
            let heavy_sizes = callees.filter(|&it| heavy.contains(it)).map(|it| sizes[it]);
            total = heavy_sizes.fold(total, usize::saturating_add);
            continue;
        }
        sizes[id] = callees
            .map(|it| sizes[it])
            .fold(proc.locations.len(), usize::saturating_add);
        // A thread's function is only known where its start is inlined.
        let spawns = |action: &Action| matches!(action, Action::Thread(ThreadAction::Spawn { .. }));
        if proc.edges().any(|(_, edge)| spawns(&edge.action)) {
            sizes[id] = 0;
        } else if sizes[id] > HEAVY_SIZE {
            heavy.insert(id);
        }
    }
    if total <= MAX_HEAVY_TOTAL {
        heavy.clear();
    }
    // One that calls back what may call it again would be copied anew in each round.
    heavy.extend(
        sizes
            .iter()
            .filter(|&(id, &size)| size > CALLBACK_SIZE && cycles.is_recursive(id))
            .map(|(id, _)| id),
    );
    heavy
}

/// The size of each procedure with all that it calls.
fn inlined_sizes(
    program: &Program,
    calls: &Components,
    dispatchers: &EntitySet<ProcId>,
) -> SecondaryMap<ProcId, usize> {
    let mut sizes = SecondaryMap::<ProcId, usize>::new();
    for &id in calls.callees_first() {
        let proc = &program.procs[id];
        let callees = proc.locations.values().filter_map(callee);
        let inlined = callees.filter(|&it| !calls.is_recursive(it) && !dispatchers.contains(it));
        sizes[id] = inlined
            .map(|it| sizes[it])
            .fold(proc.locations.len(), usize::saturating_add);
    }
    sizes
}

fn starting_or_joining(program: &Program) -> EntitySet<ProcId> {
    let sites = program.actions().filter(|(_, action)| {
        matches!(
            action,
            Action::Thread(ThreadAction::Spawn { .. } | ThreadAction::Join { .. })
        )
    });
    CallGraph::filtered(program, |call| !call.is_spawn)
        .with_callers(sites.map(|(site, _)| site.proc))
}

impl<'p> Inliner<'p> {
    pub fn new(original: &'p Program, atomics: Atomics) -> Inliner<'p> {
        let mut dispatchers = EntitySet::new();
        for (id, proc) in &original.procs {
            if dispatch::is_dispatcher(original, proc) {
                dispatchers.insert(id);
            }
        }
        let is_inlined_at_once =
            |call: &Invocation| !call.is_spawn && !dispatchers.contains(call.site.proc);
        let calls = CallGraph::filtered(original, is_inlined_at_once).components();
        let cycles = CallGraph::filtered(original, |call| !call.is_spawn).components();
        let mut cyclic = EntitySet::new();
        cyclic.extend(dispatchers.iter().filter(|&id| cycles.is_recursive(id)));
        let (sizes, mut small) = (
            inlined_sizes(original, &calls, &dispatchers),
            EntitySet::new(),
        );
        let mut is_large = original.location_count() > MAX_TOTAL_SIZE / 2;
        for (id, proc) in original
            .procs
            .iter()
            .filter(|&(id, _)| !dispatchers.contains(id))
        {
            let most = if proc.routine.is_some() {
                SMALL_SIZE
            } else {
                HEAVY_SIZE
            };
            small.extend((sizes[id] <= most).then_some(id));
            is_large |= proc.routine.is_some() && sizes[id] > 2 * MAX_PROC_SIZE;
        }
        // `main` only moves into the procedure that calls it, however large it is.
        let first_callees = original.procs[original.entry]
            .locations
            .values()
            .filter_map(callee);
        let graph = CallGraph::of(original);
        small.extend(first_callees.filter(|&id| {
            original.procs[id].routine.is_some() && graph.sites_of(Callee::Direct(id)).len() == 1
        }));
        Inliner {
            small,
            most_for_small: MAX_TOTAL_SIZE + SMALL_SIZE * original.location_count(),
            worth_inlining: is_large.then(|| starting_or_joining(original)),
            cyclic,
            original,
            atomics,
            stays_call: too_heavy(original, [&calls, &cycles], &dispatchers),
            templates: original.procs.values().map(|_| None).collect(),
            calls,
            dispatchers,
            total_size: 0,
        }
    }

    pub fn is_recursive(&self, id: ProcId) -> bool {
        self.calls.is_recursive(id)
    }

    /// Whether a copy has gained nothing, and the program is too large to clean that once more.
    pub fn is_plain_copy(&self, id: ProcId, copy: &Proc) -> bool {
        let is_alike = |template: &Template| template.proc.locations.len() == copy.locations.len();
        self.worth_inlining.is_some() && self.templates[id].as_ref().is_some_and(is_alike)
    }

    fn template(&mut self, id: ProcId) -> &Template {
        self.templates[id].get_or_insert_with(|| {
            let mut proc = self.original.procs[id].clone();
            for (loc, location) in &mut proc.locations {
                location.origin = Some(self.original.origin(id, loc));
            }
            if self.atomics == Atomics::AsRegions {
                super::atomics::expand(&mut proc);
            }
            if proc.routine.is_none() {
                for var in proc.vars.values_mut() {
                    var.name = None;
                }
            }
            clean(&mut proc, self.original);
            Template::new(proc, self.original)
        })
    }

    /// The procedure, with some of its arguments fixed, and its callees inlined.
    pub fn copy(&mut self, id: ProcId, arguments: &[Option<Expr>], program: &mut Program) -> Proc {
        let mut proc = self.template(id).proc.clone();
        renew_blocks(proc.locations.values_mut(), program);
        let span = proc.locations[proc.entry].edges[0].span;
        for (param, value) in proc.params().zip(arguments) {
            if let Some(value) = value {
                let edges = vec![Edge {
                    action: Action::Assign(param, value.clone()),
                    target: proc.entry,
                    span,
                }];
                proc.entry = proc.locations.push(Location {
                    edges,
                    ..Location::default()
                });
            }
        }
        if !self.dispatchers.contains(id) {
            self.inline_calls(&mut proc, program, Arguments::Unpropagated);
        }
        proc
    }

    /// Returns whether it inlined any.
    pub fn inline_calls(
        &mut self,
        proc: &mut Proc,
        program: &mut Program,
        arguments: Arguments,
    ) -> bool {
        let size = proc.locations.len();
        let mut is_postponed = SecondaryMap::<Loc, bool>::new();
        let (mut exceeds_own, mut exceeds_total) = (false, false);
        // The locations that inlining adds are visited too.
        for loc in (0..).map(Loc::new) {
            let Some(location) = proc.locations.get(loc) else {
                break;
            };
            let Some(callee) = callee(location) else {
                continue;
            };
            let is_open = || location.edges[0].action.operands()[0].constant().is_none();
            if is_postponed[loc]
                || self.cyclic.contains(callee) && is_open()
                || self.calls.is_recursive(callee)
                || self.stays_call.contains(callee)
            {
                continue;
            }
            let before = proc.locations.len();
            let room = MAX_TOTAL_SIZE.saturating_sub(self.total_size);
            let is_dispatcher = self.dispatchers.contains(callee);
            let is_small = self.small.contains(callee);
            let is_wanted = match &self.worth_inlining {
                Some(worthy) => worthy.contains(callee) && !is_dispatcher,
                None => true,
            };
            if !is_small && !is_wanted && !is_dispatcher {
                continue;
            }
            let original = self.original;
            let has_room_for_small = self.total_size <= self.most_for_small;
            let whole = self.template(callee);
            let first = location.edges[0].action.operands().first().copied();
            let branch = first.and_then(|it| whole.branches.get(&function_of(original, it)?));
            let part = branch
                .map(|&start| Template::new(dispatch::part_from(&whole.proc, start), original));
            let template = part.as_ref().unwrap_or(whole);
            let added = template.proc.locations.len();
            // Callbacks could multiply even small functions in each round.
            let is_cheap = is_small || is_dispatcher && added <= SMALL_SIZE;
            if !(is_cheap && has_room_for_small) {
                // The function may yet become known.
                if !is_wanted || is_dispatcher && arguments == Arguments::Unpropagated {
                    continue;
                }
                exceeds_total |= added > room;
                exceeds_own |= before + added > MAX_PROC_SIZE;
                if added > room || before + added > MAX_PROC_SIZE {
                    continue;
                }
            }
            inline(proc, loc, template, program);
            self.total_size += proc.locations.len() - before;
            for new in before..proc.locations.len() {
                is_postponed[Loc::new(new)] = self.dispatchers.contains(callee);
            }
        }
        if exceeds_own {
            cap_reached(
                MAX_PROC_SIZE,
                "locations in a function with inlined callees",
            );
        }
        if exceeds_total {
            cap_reached(MAX_TOTAL_SIZE, "inlined locations in all");
        }
        proc.locations.len() > size
    }
}

fn inline(
    caller: &mut Proc,
    site: Loc,
    Template { proc, inputs, .. }: &Template,
    program: &mut Program,
) {
    let (origin, first_loc) = (caller.locations[site].origin, caller.locations.len());
    splice(caller, site, proc, inputs, program, |copy| {
        copy.origin = origin.zip(copy.origin).map(|(outer, inner)| outer + inner);
    });
    renew_blocks(caller.locations.values_mut().skip(first_loc), program);
}

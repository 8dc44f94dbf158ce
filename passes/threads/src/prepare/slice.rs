//! Removes the values that no checked kind can depend on.
//!
//! Synchronisation, loops, calls and the ends of runs all stay. A check of a kind that is not asked
//! for stays only if it needs no further values: without it there are more runs, never fewer.

use super::regions;
use crate::analysis::{Access, AccessKind, Analysis, is_always_valid};
use cranelift_entity::{EntityRef, EntitySet};
use foldhash::{HashMap, HashSet};
use scoopc_analysis::slice::{Dependences, Need, Slice};
use scoopc_ir::*;
use scoopc_simplify::local::{bypass, skip};

pub fn slice(program: &Program, analysis: &Analysis, kinds: &[Kind]) -> Program {
    slice_for(
        program,
        analysis,
        kinds,
        criterion(program, analysis, kinds),
    )
}

/// It also keeps what ends the life of a condition variable.
pub fn slice_with_lives(program: &Program, analysis: &Analysis, kinds: &[Kind]) -> Program {
    let is_wait = |access: &&Access| {
        matches!(
            program.action(access.site),
            Action::Thread(ThreadAction::Enlist(_))
        )
    };
    let awaited = HashSet::from_iter(
        analysis
            .accesses()
            .filter(is_wait)
            .map(|access| access.target.block),
    );
    let is_end = |access: &&Access| {
        access.kind.ends_life()
            || matches!(
                program.action(access.site),
                Action::Thread(ThreadAction::Retire(_))
            )
    };
    let ends = analysis
        .accesses()
        .filter(is_end)
        .filter(|access| awaited.contains(&access.target.block));
    let mut needs = criterion(program, analysis, kinds);
    needs.extend(ends.map(|access| Need::Action(access.site)));
    slice_for(program, analysis, kinds, needs)
}

fn slice_for(
    program: &Program,
    analysis: &Analysis,
    kinds: &[Kind],
    criterion: Vec<Need>,
) -> Program {
    let _span = tracing::info_span!("slice").entered();
    let threads = &analysis.threads;
    let slice = Slice::of(
        program,
        &threads.invocations,
        threads.procs(program).map(|(id, _)| id),
        criterion,
        &mut MemoryDependences::of(program, analysis),
    );
    let mut sliced = program.clone();
    for (id, proc) in &mut sliced.procs {
        if threads.can_run(id) {
            trim(program, id, proc, &slice);
        } else {
            let span = proc.locations[proc.entry].edges[0].span;
            proc.locations[proc.entry].edges = vec![skip(proc.exit, span)];
        }
        regions::remove_around_spawns(proc, |loc| analysis.is_mover((id, loc)));
    }
    super::clean_all(&mut sliced, program.procs.keys());
    // An empty region only tells when marks are wiped.
    if !kinds.contains(&Kind::DataRace) {
        for id in program.procs.keys() {
            if regions::remove_empty(&mut sliced.procs[id]) {
                super::clean_all(&mut sliced, [id]);
            }
        }
    }
    tracing::info!(locations = sliced.location_count());
    crate::debug_verify(&sliced, "slicing");
    sliced
}

/// Threads that differed only in what has gone are symmetric.
pub fn share_equal_threads(program: &mut Program) {
    let spawned = program.actions().filter_map(|(site, action)| match action {
        &Action::Thread(ThreadAction::Spawn { proc, .. }) => Some((site, proc)),
        _ => None,
    });
    let spawned = Vec::from_iter(spawned);
    for &(site, own) in &spawned {
        let twin = spawned
            .iter()
            .map(|&(_, other)| other)
            .find(|&other| other == own || program.procs[other] == program.procs[own]);
        if let Action::Thread(ThreadAction::Spawn { proc, .. }) =
            &mut program.procs[site.proc].locations[site.loc].edges[0].action
        {
            *proc = twin.unwrap_or(own);
        }
    }
}

fn criterion(program: &Program, analysis: &Analysis, kinds: &[Kind]) -> Vec<Need> {
    let has_numeric_addresses = analysis.has_numeric_addresses(program);
    let is_essential = |&(site, action): &(Site, &Action)| match action {
        Action::Check(_, check) => kinds.contains(&program.checks[*check].kind),
        // Whether two such numbers can be equal depends on their blocks' lives.
        Action::Memory(MemoryAction::Free(_) | MemoryAction::Leave(_)) if has_numeric_addresses => {
            true
        }
        Action::Memory(action) if action.order().is_atomic() => true,
        Action::Memory(_) | Action::Thread(ThreadAction::Holds(..)) => {
            kinds.contains(&Kind::Memory) && !is_always_valid(program, site)
                || kinds.contains(&Kind::DataRace) && analysis.may_race(site)
        }
        Action::Thread(ThreadAction::Current(_)) => false,
        Action::Thread(ThreadAction::Progress) => kinds.contains(&Kind::Deadlock),
        Action::Thread(ThreadAction::Retire(_)) => kinds.contains(&Kind::Memory),
        Action::Thread(_) | Action::Call { .. } | Action::Store(..) => true,
        Action::Halt(_) | Action::Unsupported(_) => true,
        _ => false,
    };
    let essential = analysis.threads.actions(program).filter(is_essential);
    // Whether a swap happens depends on what it finds.
    let need = |(site, action): (Site, &Action)| match action {
        Action::Memory(MemoryAction::CompareSwap { .. }) => Need::Assigned(site),
        _ => Need::Action(site),
    };
    essential.map(need).collect()
}

/// Each table loses an entry once that has been needed.
struct MemoryDependences<'p> {
    program: &'p Program,
    analysis: &'p Analysis,
    /// The writes to each block, and the ends of its life.
    writes: HashMap<BlockId, Vec<&'p Access>>,
    definitions: HashMap<(ProcId, Var), Vec<Site>>,
    /// What the result of a join depends on.
    thread_results: Vec<Need>,
}

impl<'p> MemoryDependences<'p> {
    fn of(program: &'p Program, analysis: &'p Analysis) -> Self {
        let returned = |root| Need::Returned(Callee::Direct(root));
        let mut this = MemoryDependences {
            program,
            analysis,
            writes: HashMap::default(),
            definitions: HashMap::default(),
            thread_results: analysis.threads.roots().map(returned).collect(),
        };
        for access in analysis.accesses() {
            if access.kind == AccessKind::Write || access.kind.ends_life() {
                this.writes
                    .entry(access.target.block)
                    .or_default()
                    .push(access);
            }
        }
        for (site, action) in analysis.threads.actions(program) {
            if let Some(var) = action.defined() {
                this.definitions
                    .entry((site.proc, var))
                    .or_default()
                    .push(site);
            }
            if let Action::Thread(ThreadAction::Exit(_)) = action {
                this.thread_results.push(Need::Stored(site));
            }
        }
        this
    }
}

impl Dependences for MemoryDependences<'_> {
    fn always_needs(&self, site: Site, position: usize, _: &Expr) -> bool {
        match self.program.action(site) {
            Action::Halt(_) | Action::Call { .. } => false,
            Action::Thread(ThreadAction::Spawn { .. } | ThreadAction::Exit(_)) => false,
            Action::Memory(MemoryAction::Write(..)) => position == 0,
            _ => true,
        }
    }

    fn add_sources(&mut self, site: Site, needs: &mut Vec<Need>) {
        let action = self.program.action(site);
        // The definitions of a variable stay or go together. A replay counts the turns of an
        // unrolled loop by its events, so it must see each turn's or none.
        if let Some(var) = action.defined() {
            let definitions = self
                .definitions
                .remove(&(site.proc, var))
                .unwrap_or_default();
            needs.extend(definitions.into_iter().map(Need::Assigned));
        }
        let accesses = self.analysis.accesses_at(site);
        match action {
            Action::Memory(
                MemoryAction::Read(..)
                | MemoryAction::Copy { .. }
                | MemoryAction::Update { .. }
                | MemoryAction::CompareSwap { .. },
            ) => {
                for read in accesses
                    .iter()
                    .filter(|access| access.kind == AccessKind::Read)
                {
                    let writes = self.writes.entry(read.target.block).or_default();
                    let seen = writes.extract_if(.., |write| write.overlaps(read));
                    needs.extend(seen.map(|write| Need::Stored(write.site)));
                }
            }
            Action::Memory(MemoryAction::Size(..)) => {
                for access in accesses {
                    let writes = self.writes.entry(access.target.block).or_default();
                    let ends = writes.iter().filter(|write| write.kind.ends_life());
                    needs.extend(ends.map(|end| Need::Action(end.site)));
                }
            }
            Action::Thread(ThreadAction::Join { .. }) => needs.append(&mut self.thread_results),
            _ => {}
        }
    }
}

/// The variables that may have other values in the slice than in the program.
fn lost_variables(id: ProcId, proc: &Proc, slice: &Slice) -> EntitySet<Var> {
    let mut lost = EntitySet::new();
    lost.extend(
        proc.params()
            .filter(|param| !slice.contains(Need::Argument(Callee::Direct(id), param.index()))),
    );
    for (loc, edge) in proc.edges() {
        if !slice.contains(Need::Assigned(Site::new(id, loc))) {
            lost.extend(edge.action.defined());
        }
    }
    lost
}

/// Takes out of a copy of a procedure what is not in the slice.
fn trim(program: &Program, id: ProcId, proc: &mut Proc, slice: &Slice) {
    let original = &program.procs[id];
    let lost = lost_variables(id, original, slice);
    let stays = |loc| slice.contains(Need::Action(Site::new(id, loc)));
    let kept = original.locations.iter().filter(|&(loc, _)| stays(loc));
    let kept_origins: HashSet<Origin> = kept.filter_map(|(_, location)| location.origin).collect();
    let blank = |expr: &mut Expr| *expr = Expr::zero(expr.ty(original));

    proc.result
        .take_if(|_| !slice.contains(Need::Returned(Callee::Direct(id))));
    for (loc, location) in &mut proc.locations {
        let site = Site::new(id, loc);
        let has_kept_twin = location
            .origin
            .is_some_and(|origin| kept_origins.contains(&origin));
        let Some(edge) = location.edges.first_mut() else {
            continue;
        };
        match &mut edge.action {
            Action::Check(condition, _)
                if slice.keeps_deciders_of(site)
                    && !condition.uses_any(|var| lost.contains(var)) => {}
            // A replay counts the turns of an unrolled loop by its inputs.
            Action::Havoc(var, _)
                if !stays(loc) && has_kept_twin && slice.keeps_deciders_of(site) =>
            {
                *var = None
            }
            action if !stays(loc) && action.continues() => bypass(location, 0),
            Action::Halt(value) => blank(value),
            Action::Memory(MemoryAction::Write(_, _, value, _))
            | Action::Thread(ThreadAction::Exit(value))
                if !slice.contains(Need::Stored(site)) =>
            {
                blank(value)
            }
            Action::Thread(ThreadAction::Join { result, .. })
                if !slice.contains(Need::Assigned(site)) =>
            {
                *result = None
            }
            Action::Thread(ThreadAction::Spawn {
                result,
                proc: callee,
                args,
            })
            | Action::Call {
                result,
                callee: Callee::Direct(callee),
                args,
                ..
            } => {
                result.take_if(|_| !slice.contains(Need::Assigned(site)));
                for (position, argument) in args.iter_mut().enumerate() {
                    if !slice.contains(Need::Argument(Callee::Direct(*callee), position)) {
                        blank(argument);
                    }
                }
            }
            _ => {}
        }
    }
}

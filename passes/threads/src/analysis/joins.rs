//! Loops that join the threads that an earlier loop has started.
//!
//! Either the second reads each name from where the first has stored it. Or it only joins as many:
//! no thread can be joined twice, so if no others are running, all of them have ended afterwards.

use super::children::name_source;
use super::definitions::Definitions;
use super::locks::Linear;
use super::{AccessKind, Analysis};
use crate::prepare::{CountedLoop, access};
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

/// How often a turn of the loop passes such locations: at least, and at most. None if a turn can
/// pass one of them again and again.
pub fn per_turn(
    proc: &Proc,
    counted: &CountedLoop,
    is_counted: &dyn Fn(Loc) -> bool,
) -> Option<(usize, usize)> {
    let inside: HashSet<Loc> = counted.locs.iter().copied().collect();
    let (mut seen, mut ends) = (HashSet::default(), Vec::new());
    let mut pending = vec![(proc.locations[counted.head].edges[0].target, 0)];
    while let Some((loc, count)) = pending.pop() {
        if count > 1 {
            return None;
        } else if loc == counted.head {
            ends.push(count);
        } else if inside.contains(&loc) && seen.insert((loc, count)) {
            pending.extend(
                proc.successors(loc)
                    .map(|next| (next, count + usize::from(is_counted(loc)))),
            );
        }
    }
    ends.iter().min().copied().zip(ends.iter().max().copied())
}

/// Whether the loop cannot turn for ever: its counter grows in each turn, and does not wrap.
pub fn ends(proc: &Proc, counted: &CountedLoop) -> bool {
    let test = proc.action(counted.head);
    let (Action::Assume(Expr::Apply(op, Type::Int(compared), _)), Type::Int(own)) =
        (test, proc.vars[counted.counter].ty)
    else {
        return false;
    };
    let bound = counted
        .bound
        .constant()
        .map_or(compared.max(), |it| compared.widen(it.bits()));
    let last = bound + i128::from(*op == Op::Le);
    last <= own.max().min(compared.max()) && counted.first >= -1 && steps_once(proc, counted)
}

/// What has been joined when the test of a loop fails.
#[derive(Clone, Copy)]
pub struct JoinedLoop {
    pub spawn: Loc,
    /// Otherwise it holds only if no other spawn has a thread running.
    pub is_by_name: bool,
}

/// By the test of each loop that joins.
pub fn matching_loops(
    program: &Program,
    analysis: &Analysis,
    id: ProcId,
) -> HashMap<Loc, JoinedLoop> {
    let (proc, threads) = (&program.procs[id], &analysis.threads);
    let is_spawn = |action: &Action| matches!(action, Action::Thread(ThreadAction::Spawn { .. }));
    let is_join = |action: &Action| matches!(action, Action::Thread(ThreadAction::Join { .. }));
    let spawns_at = |loc: Loc| is_spawn(proc.action(loc));
    let joining_loops = CountedLoop::all(proc, is_join);
    let mut matches = HashMap::default();
    if joining_loops.is_empty() || threads.is_recursive(id) {
        return matches;
    }
    let can_count =
        threads.is_only_spawner(id) && id == threads.main() && !threads.tells_own_name();
    let (predecessors, liveness) = (&proc.predecessors(), &Liveness::of(proc));
    for spawning in CountedLoop::all(proc, is_spawn) {
        let spawns = Vec::from_iter(spawning.locs.iter().copied().filter(|&loc| spawns_at(loc)));
        let [spawn] = spawns[..] else {
            continue;
        };
        if !steps_once(proc, &spawning) || per_turn(proc, &spawning, &spawns_at).is_none() {
            continue;
        }
        // The bound must be the same for both loops, and the first must come first.
        let later = reachable_after(proc, spawning.head);
        let is_assigned_later = |var| {
            later
                .iter()
                .any(|&loc| loc != proc.exit && proc.action(loc).defined() == Some(var))
        };
        if spawning.bound.uses_any(is_assigned_later) {
            continue;
        }
        let stored = stored_name(proc, spawn)
            .filter(|&store| predecessors[store].len() == 1 && ends(proc, &spawning))
            .filter(|&store| is_only_writer(program, analysis, Site::new(id, store)))
            .and_then(|store| cell_of_turn(proc, liveness, &spawning, store))
            .filter(|cell| !cell.base.uses_any(is_assigned_later));
        for joining in &joining_loops {
            if joining.head != spawning.head
                && later.contains(&joining.head)
                && !joining.locs.iter().any(|&loc| spawns_at(loc))
                && turn_equally_often(proc, joining, &spawning)
                && steps_once(proc, joining)
                && per_turn(proc, joining, &|loc| is_join(proc.action(loc))) == Some((1, 1))
            {
                let mut joins = joining
                    .locs
                    .iter()
                    .filter(|&&loc| is_join(proc.action(loc)));
                let is_by_name = stored.is_some()
                    && ends(proc, joining)
                    && joins.all(|&join| {
                        let read = loaded_name(proc, predecessors, join);
                        read.and_then(|read| cell_of_turn(proc, liveness, joining, read)) == stored
                    });
                let is_matched = matches
                    .get(&joining.head)
                    .is_some_and(|it: &JoinedLoop| it.is_by_name);
                if is_by_name || can_count && !is_matched {
                    matches.insert(joining.head, JoinedLoop { spawn, is_by_name });
                }
            }
        }
    }
    matches
}

/// The write of the name that a spawn gives, if that follows at once.
fn stored_name(proc: &Proc, spawn: Loc) -> Option<Loc> {
    let edge = &proc.locations[spawn].edges[0];
    let Action::Memory(MemoryAction::Write(_, _, value, _)) =
        &proc.locations[edge.target].edges.first()?.action
    else {
        return None;
    };
    (name_source(value)? == edge.action.defined()?).then_some(edge.target)
}

/// The read of the name that a join waits for, if that comes right before.
fn loaded_name(proc: &Proc, predecessors: &Predecessors, join: Loc) -> Option<Loc> {
    let name = name_source(proc.action(join).operands()[0])?;
    let [(read, assigned)] = predecessors[join][..] else {
        return None;
    };
    let is_read = matches!(proc.action(read), Action::Memory(MemoryAction::Read(..)));
    (is_read && assigned == Some(name)).then_some(read)
}

/// Whether only this call of the procedure changes what the site writes, and only there.
fn is_only_writer(program: &Program, analysis: &Analysis, site: Site) -> bool {
    analysis.accesses_at(site).iter().all(|own| {
        let is_private = !analysis.escaped(program).contains(own.target.block);
        let mut writes = analysis
            .accesses_to(own.target.block)
            .filter(|it| it.kind == AccessKind::Write);
        (is_private || analysis.threads.runs_once(site.proc))
            && writes.all(|other| other.site == site || !other.overlaps(own))
    })
}

/// Memory of one type at `base + counter * stride + offset`, which is different in each turn.
#[derive(PartialEq)]
struct Cell {
    base: Expr,
    stride: i64,
    offset: i64,
    ty: Type,
}

fn cell_of_turn(proc: &Proc, liveness: &Liveness, counted: &CountedLoop, loc: Loc) -> Option<Cell> {
    let (
        address,
        ty @ Type::Int(IntType {
            bits: bits @ 32.., ..
        }),
    ) = access(proc.action(loc), &proc.vars)?
    else {
        return None;
    };
    let address = Definitions::in_turn(proc, liveness, counted)?.expand(address);
    let Linear {
        base,
        index,
        stride,
        offset,
    } = Linear::of(&address)?;
    let is_counter = match index? {
        Expr::Apply(Op::To(Type::I64), Type::Int(_), inner) => {
            inner[0] == Expr::Var(counted.counter)
        }
        index => *index == Expr::Var(counted.counter),
    };
    (is_counter && stride >= i64::from(bits / 8)).then(|| Cell {
        base: base.clone(),
        stride,
        offset,
        ty,
    })
}

/// The locations that can follow one before the next turn starts, and some outside the loop.
pub fn rest_of_turn(proc: &Proc, counted: &CountedLoop, from: Loc) -> HashSet<Loc> {
    let (mut reached, mut pending) = (HashSet::from_iter([counted.head]), vec![from]);
    while let Some(loc) = pending.pop() {
        pending.extend(proc.successors(loc).filter(|&next| reached.insert(next)));
    }
    reached
}

fn steps_once(proc: &Proc, counted: &CountedLoop) -> bool {
    per_turn(proc, counted, &|loc| loc == counted.step) == Some((1, 1))
}

fn turn_equally_often(proc: &Proc, a: &CountedLoop, b: &CountedLoop) -> bool {
    let is_strict = |head| matches!(proc.action(head), Action::Assume(Expr::Apply(Op::Lt, ..)));
    a.first == b.first
        && a.bound == b.bound
        && proc.vars[a.counter].ty == proc.vars[b.counter].ty
        && is_strict(a.head) == is_strict(b.head)
}

pub fn reachable_after(proc: &Proc, start: Loc) -> HashSet<Loc> {
    let (mut reached, mut pending) = (HashSet::default(), vec![start]);
    while let Some(loc) = pending.pop() {
        pending.extend(proc.successors(loc).filter(|&next| reached.insert(next)));
    }
    reached
}

//! Loops that join as many threads as an earlier loop has started.
//!
//! No thread can be joined twice. So if only that loop's threads are running, all of them have
//! ended afterwards, wherever their names were kept.

use crate::prepare::CountedLoop;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

/// How often a turn of the loop passes such locations: at least, and at most. None if a turn can
/// pass one of them again and again.
fn per_turn(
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

/// By the test of a loop that joins: the spawn whose threads have all been joined when that fails.
pub fn matching_loops(proc: &Proc) -> HashMap<Loc, Loc> {
    let is_spawn = |action: &Action| matches!(action, Action::Thread(ThreadAction::Spawn { .. }));
    let is_join = |action: &Action| matches!(action, Action::Thread(ThreadAction::Join { .. }));
    let spawns_at = |loc: Loc| is_spawn(proc.action(loc));
    let joining_loops = CountedLoop::all(proc, is_join);
    let mut matches = HashMap::default();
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
        for joining in &joining_loops {
            if joining.head != spawning.head
                && later.contains(&joining.head)
                && !joining.locs.iter().any(|&loc| spawns_at(loc))
                && turn_equally_often(proc, joining, &spawning)
                && steps_once(proc, joining)
                && per_turn(proc, joining, &|loc| is_join(proc.action(loc))) == Some((1, 1))
            {
                matches.insert(joining.head, spawn);
            }
        }
    }
    matches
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

fn reachable_after(proc: &Proc, start: Loc) -> HashSet<Loc> {
    let (mut reached, mut pending) = (HashSet::default(), vec![start]);
    while let Some(loc) = pending.pop() {
        pending.extend(proc.successors(loc).filter(|&next| reached.insert(next)));
    }
    reached
}

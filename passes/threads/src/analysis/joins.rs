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
    let test = &proc.locations[counted.head].edges[0].action;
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
    last <= own.max().min(compared.max())
        && counted.first >= -1
        && per_turn(proc, counted, &|loc| loc == counted.step) == Some((1, 1))
}

/// By the test of a loop that joins: the spawn whose threads have all been joined when that fails.
pub fn matching_loops(proc: &Proc) -> HashMap<Loc, Loc> {
    let action = |loc: Loc| &proc.locations[loc].edges[0].action;
    let is_spawn = |action: &Action| matches!(action, Action::Thread(ThreadAction::Spawn { .. }));
    let is_join = |action: &Action| matches!(action, Action::Thread(ThreadAction::Join { .. }));
    let steps_once = |it: &CountedLoop| per_turn(proc, it, &|loc| loc == it.step) == Some((1, 1));
    let test = |it: &CountedLoop| {
        (
            it.first,
            it.bound.clone(),
            proc.vars[it.counter].ty,
            action(it.head)
                .operands()
                .first()
                .map(|test| matches!(test, Expr::Apply(Op::Lt, ..))),
        )
    };
    let (spawning, joining) = (
        CountedLoop::all(proc, is_spawn),
        CountedLoop::all(proc, is_join),
    );
    let mut matches = HashMap::default();
    for starts in spawning
        .iter()
        .filter(|it| steps_once(it) && per_turn(proc, it, &|loc| is_spawn(action(loc))).is_some())
    {
        let [spawn] = starts
            .locs
            .iter()
            .copied()
            .filter(|&loc| is_spawn(action(loc)))
            .collect::<Vec<_>>()[..]
        else {
            continue;
        };
        // The bound must be the same for both loops, and the first must come first.
        let (mut later, mut pending) = (HashSet::default(), vec![starts.head]);
        while let Some(loc) = pending.pop() {
            pending.extend(proc.successors(loc).filter(|&next| later.insert(next)));
        }
        let mut is_fixed = true;
        starts.bound.for_each_var(&mut |var| {
            is_fixed &= later
                .iter()
                .all(|&loc| loc == proc.exit || action(loc).defined() != Some(var))
        });
        let fits = |it: &&CountedLoop| {
            it.head != starts.head
                && later.contains(&it.head)
                && !it.locs.iter().any(|&loc| is_spawn(action(loc)))
                && test(it) == test(starts)
                && steps_once(it)
                && per_turn(proc, it, &|loc| is_join(action(loc))) == Some((1, 1))
        };
        matches.extend(
            joining
                .iter()
                .filter(|_| is_fixed)
                .filter(fits)
                .map(|it| (it.head, spawn)),
        );
    }
    matches
}

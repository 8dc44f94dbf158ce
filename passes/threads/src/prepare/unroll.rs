//! Loops that count, and the unrolling of short ones that start or join threads.

use super::inline::renew_blocks;
use cranelift_entity::EntityRef;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;
use scoopc_simplify::local::rename;
use std::collections::BTreeSet;

const MAX_TURNS: i64 = 32;
/// In locations, for all the turns of one loop.
const MAX_UNROLLED_SIZE: usize = 6_000;

/// `for (counter = first; counter < bound; counter++)`, or with `<=`, where nothing else changes
/// the counter or the bound. It may have other ways out.
#[derive(Clone)]
pub struct CountedLoop {
    pub locs: Vec<Loc>,
    /// The test, which is the only way in. Its first edge stays inside.
    pub head: Loc,
    pub counter: Var,
    /// Where the counter grows.
    pub step: Loc,
    /// It turns `bound - first` times, or not at all.
    pub first: i64,
    pub bound: Expr,
}

impl CountedLoop {
    pub fn all(proc: &Proc, is_wanted: impl Fn(&Action) -> bool) -> Vec<CountedLoop> {
        if !proc.edges().any(|(_, edge)| is_wanted(&edge.action)) {
            return Vec::new();
        }
        let predecessors = proc.predecessors();
        let has_wanted = |locs: &Vec<Loc>| locs.iter().any(|&loc| is_wanted(proc.action(loc)));
        proc.cycles()
            .into_iter()
            .filter(has_wanted)
            .filter_map(|locs| CountedLoop::of(proc, locs, &predecessors))
            .collect()
    }

    pub fn of(proc: &Proc, locs: Vec<Loc>, predecessors: &Predecessors) -> Option<CountedLoop> {
        let inside: HashSet<Loc> = locs.iter().copied().collect();
        let action = |loc| proc.action(loc);
        let ways_in = locs
            .iter()
            .flat_map(|&loc| predecessors[loc].iter().map(move |way| (way.0, loc)));
        let [(mut before, head)] = ways_in
            .filter(|way| !inside.contains(&way.0))
            .collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let Action::Assume(Expr::Apply(op @ (Op::Lt | Op::Le), Type::Int(_), operands)) =
            action(head)
        else {
            return None;
        };
        let compared = match &operands[0] {
            Expr::Apply(Op::To(_), _, inner) => &inner[0],
            plain => plain,
        };
        let (Expr::Var(counter), bound) = (compared, &operands[1]) else {
            return None;
        };
        let definitions = |var: Var| {
            locs.iter()
                .copied()
                .filter(move |&loc| action(loc).defined() == Some(var))
        };
        let [step] = definitions(*counter).collect::<Vec<_>>()[..] else {
            return None;
        };
        let Action::Assign(_, Expr::Apply(Op::Add, _, terms)) = action(step) else {
            return None;
        };
        let is_fixed = inside.contains(&proc.locations[head].edges[0].target)
            && !inside.contains(&proc.locations[head].edges[1].target)
            && !bound.uses_any(|var| definitions(var).next().is_some());
        if !(is_fixed
            && terms[0] == Expr::Var(*counter)
            && terms[1].constant() == Some(&Value::Bits(1)))
        {
            return None;
        }
        for _ in 0..16 {
            match (action(before), &predecessors[before][..]) {
                (Action::Assign(var, Expr::Const(_, first)), _) if var == counter => {
                    let first = first.bits().checked_sub((*op == Op::Le).into())?;
                    return Some(CountedLoop {
                        head,
                        counter: *counter,
                        step,
                        first,
                        bound: bound.clone(),
                        locs,
                    });
                }
                (other, [only]) if other.defined() != Some(*counter) => before = only.0,
                _ => break,
            }
        }
        None
    }
}

/// The variables that hold a computed address within one turn. With a copy for each turn, an array
/// of names that the loop indexes can become variables.
fn address_temporaries(proc: &Proc, locs: &[Loc], head: Loc) -> BTreeSet<Var> {
    let (liveness, inside) = (Liveness::of(proc), HashSet::from_iter(locs.iter().copied()));
    let successors = locs.iter().flat_map(|&loc| proc.successors(loc));
    let borders = Vec::from_iter(
        successors
            .filter(|next| !inside.contains(next))
            .chain([head]),
    );
    let assigned = locs.iter().filter_map(|&loc| match proc.action(loc) {
        Action::Assign(var, Expr::Apply(Op::Offset, ..)) => Some(*var),
        _ => None,
    });
    assigned
        .filter(|&var| borders.iter().all(|&loc| !liveness.is_live(loc, var)))
        .collect()
}

/// Puts copies of the body before such loops, so that propagation removes the loops themselves.
/// Returns whether there were any.
pub fn unroll(proc: &mut Proc, program: &mut Program) -> bool {
    let starts_or_joins = |action: &Action| {
        matches!(
            action,
            Action::Thread(ThreadAction::Spawn { .. } | ThreadAction::Join { .. })
        )
    };
    let mut has_changed = false;
    for CountedLoop {
        locs,
        head,
        first,
        bound,
        ..
    } in CountedLoop::all(proc, starts_or_joins)
    {
        let turns = bound.constant().and_then(|it| it.bits().checked_sub(first));
        let Some(turns @ 1..) = turns else {
            continue;
        };
        if turns > MAX_TURNS {
            cap_reached(
                MAX_TURNS,
                "turns of an unrolled loop that starts or joins threads",
            );
            continue;
        }
        if turns as usize * locs.len() > MAX_UNROLLED_SIZE {
            cap_reached(MAX_UNROLLED_SIZE, "locations in an unrolled loop");
            continue;
        }
        // The loop's own locations are the first turn. The last copy goes on turning.
        let body: Vec<Location> = locs
            .iter()
            .map(|&loc| proc.locations[loc].clone())
            .collect();
        let positions: HashMap<Loc, usize> = locs.iter().copied().zip(0..).collect();
        let temporaries = address_temporaries(proc, &locs, head);
        let start = proc.locations.len();
        let copy_of = |turn: usize, loc: Loc| {
            if turn == 0 {
                loc
            } else {
                Loc::new(start + (turn - 1) * locs.len() + positions[&loc])
            }
        };
        for turn in 0..=turns as usize {
            let mut copy = body.clone();
            for edge in copy
                .iter_mut()
                .flat_map(|at| &mut at.edges)
                .filter(|edge| positions.contains_key(&edge.target))
            {
                let next_turn = if edge.target == head { turn + 1 } else { turn };
                edge.target = copy_of(next_turn.min(turns as usize), edge.target);
            }
            renew_blocks(copy.iter_mut(), program);
            let renew = |&var: &Var| (var, proc.vars.push(proc.vars[var].clone()));
            let renewed: HashMap<Var, Var> = temporaries.iter().map(renew).collect();
            for edge in copy.iter_mut().flat_map(|at| &mut at.edges) {
                rename(&mut edge.action, |var| {
                    renewed.get(&var).copied().unwrap_or(var)
                });
            }
            if turn == 0 {
                for (&loc, location) in locs.iter().zip(copy) {
                    proc.locations[loc] = location;
                }
            } else {
                proc.locations.extend(copy);
            }
        }
        has_changed = true;
    }
    has_changed
}

//! Shows that no thread can spin: each turn of each loop makes progress, or moves a counter on.

use super::Analysis;
use foldhash::HashSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use scoopc_ir::*;

type Locations = HashSet<Loc>;

/// The sets of locations that lie on cycles through one another, without leaving these.
pub fn cycles_among(proc: &Proc, locs: &Locations) -> Vec<Vec<Loc>> {
    let mut graph = DiGraphMap::<Loc, ()>::new();
    for &loc in locs {
        for next in proc.successors(loc).filter(|next| locs.contains(next)) {
            graph.add_edge(loc, next, ());
        }
    }
    let mut components = kosaraju_scc(&graph);
    components.retain(|locs| locs.len() > 1 || graph.contains_edge(locs[0], locs[0]));
    components
}

fn without(locs: &Locations, left_out: Loc) -> Locations {
    locs.iter()
        .copied()
        .filter(|&loc| loc != left_out)
        .collect()
}

/// The variable that the action moves by a constant, if that takes billions of turns to come round.
fn moved_counter(action: &Action) -> Option<Var> {
    let Action::Assign(counter, Expr::Apply(Op::Add | Op::Sub | Op::Offset, ty, operands)) = action
    else {
        return None;
    };
    let is_wide = matches!(ty, Type::Addr | Type::Int(IntType { bits: 32.., .. }));
    let moves = operands[1].constant().is_some_and(|step| step.bits() != 0);
    (is_wide && moves && operands[0] == Expr::Var(*counter)).then_some(*counter)
}

/// Whether the counter decides here if the loop goes on, or which memory it looks at.
fn depends_on(proc: &Proc, loc: Loc, counter: Var, cycle: &Locations) -> bool {
    let is_counter = |expr: &Expr| match expr {
        Expr::Apply(Op::To(Type::Int(IntType { bits: 32.., .. })), _, inner) => {
            inner[0] == Expr::Var(counter)
        }
        _ => *expr == Expr::Var(counter),
    };
    match proc.action(loc) {
        Action::Assume(Expr::Apply(Op::Lt | Op::Le | Op::Eq | Op::Ne, _, operands)) => {
            operands.iter().any(is_counter)
                && proc.successors(loc).any(|next| !cycle.contains(&next))
        }
        Action::Memory(MemoryAction::Read(_, address, _)) => match address {
            Expr::Apply(Op::Offset, _, operands) => operands.iter().any(is_counter),
            _ => is_counter(address),
        },
        _ => false,
    }
}

fn may_spin_among(proc: &Proc, locs: &Locations) -> bool {
    cycles_among(proc, locs).into_iter().any(|members| {
        let cycle = Locations::from_iter(members.iter().copied());
        let counts = |&step: &Loc| {
            moved_counter(proc.action(step)).is_some_and(|counter| {
                let is_passed_in_each_turn = |test| {
                    !cycles_among(proc, &without(&cycle, test))
                        .iter()
                        .any(|locs| locs.contains(&step))
                };
                members
                    .iter()
                    .all(|&loc| loc == step || proc.action(loc).defined() != Some(counter))
                    && members.iter().any(|&loc| {
                        depends_on(proc, loc, counter, &cycle) && is_passed_in_each_turn(loc)
                    })
            })
        };
        members
            .iter()
            .copied()
            .find(counts)
            .is_none_or(|step| may_spin_among(proc, &without(&cycle, step)))
    })
}

pub fn may_spin(program: &Program, analysis: &Analysis) -> bool {
    analysis.threads.procs(program).any(|(_, proc)| {
        let idle = proc
            .edges()
            .filter(|(_, edge)| edge.action != Action::Thread(ThreadAction::Progress));
        may_spin_among(proc, &idle.map(|(loc, _)| loc).collect())
    })
}

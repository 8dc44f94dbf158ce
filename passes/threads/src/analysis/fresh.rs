//! Objects that no other thread can reach yet, since their address has gone nowhere.

use super::Analysis;
use foldhash::HashSet;
use scoopc_analysis::dataflow::{self, Problem};
use scoopc_ir::*;

/// At one location. Older ones count as shared.
const MAX_FRESH: usize = 16;

/// Variables that surely point into such an object, each with the place that made it. No other
/// variable that is live may point into one that is listed.
type Fresh = Vec<(Var, Loc)>;

struct Transfer<'a> {
    program: &'a Program,
    analysis: &'a Analysis,
    id: ProcId,
    liveness: Liveness,
}

/// The variable in whose block an address lies.
pub fn base_of(analysis: &Analysis, id: ProcId, address: &Expr) -> Option<Var> {
    match address {
        Expr::Var(var) => Some(*var),
        // The distance between two blocks leads from one to the other.
        Expr::Apply(Op::Offset, _, parts)
            if analysis.points_to.targets(id, &parts[1]).is_empty() =>
        {
            base_of(analysis, id, &parts[0])
        }
        _ => None,
    }
}

impl Transfer<'_> {
    fn maker(&self, fresh: &Fresh, address: &Expr) -> Option<Loc> {
        let base = base_of(self.analysis, self.id, address)?;
        fresh
            .iter()
            .find(|(var, _)| *var == base)
            .map(|&(_, maker)| maker)
    }

    /// Whether the action only looks at the operand, or follows it.
    fn keeps_private(&self, action: &Action, position: usize, fresh: &Fresh) -> bool {
        use {MemoryAction::*, ThreadAction::*};
        match action {
            Action::Assume(_) | Action::Check(..) => true,
            Action::Assign(_, value) => {
                value.ty(&self.program.procs[self.id]) == Type::Bool
                    || self.maker(fresh, value).is_some()
            }
            Action::Memory(Copy { .. }) => position < 2,
            Action::Memory(Read(..) | Write(..) | Fill { .. } | Free(_) | Leave(_))
            | Action::Thread(Lock(..) | Unlock(_) | Retire(_)) => position == 0,
            _ => false,
        }
    }
}

fn share(fresh: &mut Fresh, maker: Loc) {
    fresh.retain(|&(_, own)| own != maker);
}

impl Problem for Transfer<'_> {
    type Fact = Fresh;

    fn transfer(&self, loc: Loc, before: Fresh, reach: &mut impl FnMut(Loc, Fresh)) {
        let edges = &self.program.procs[self.id].locations[loc].edges;
        for Edge { action, target, .. } in edges.iter().filter(|edge| edge.action.continues()) {
            let mut after = before.clone();
            for (position, operand) in action.operands().into_iter().enumerate() {
                let mut used = before
                    .iter()
                    .filter(|&&(var, _)| operand.uses_any(|it| it == var))
                    .peekable();
                if used.peek().is_some() && !self.keeps_private(action, position, &before) {
                    used.for_each(|&(_, maker)| share(&mut after, maker));
                }
            }
            let maker = match action {
                Action::Assign(_, value) => self.maker(&after, value),
                // A variable has the address that it had before, which another thread may still use.
                &Action::Memory(MemoryAction::New { block, .. }) => {
                    let is_on_heap = self.program.blocks[block].storage == Storage::Heap;
                    (is_on_heap && self.analysis.escaped(self.program).contains(block))
                        .then_some(loc)
                }
                _ => None,
            };
            if let Some(var) = action.defined() {
                after.retain(|&(own, _)| own != var);
                after.extend(maker.map(|maker| (var, maker)));
            }
            after.retain(|&(var, _)| self.liveness.is_live(*target, var));
            if after.len() > MAX_FRESH {
                let oldest = after[0].1;
                share(&mut after, oldest);
            }
            reach(*target, after);
        }
    }

    /// A variable that points to an object on one path only could leak it unseen.
    fn join(&self, known: &mut Fresh, new: &Fresh, _: bool) -> bool {
        let (count, old) = (known.len(), known.clone());
        for entry in old.iter().chain(new) {
            if old.contains(entry) != new.contains(entry) {
                share(known, entry.1);
            }
        }
        known.len() < count
    }
}

/// The operands, by site and position, that are addresses in fresh objects.
pub fn find(program: &Program, analysis: &Analysis) -> HashSet<(Site, usize)> {
    let (escaped, mut operands) = (analysis.escaped(program), HashSet::default());
    let makers = analysis
        .threads
        .allocations(program)
        .filter(|&(_, block)| escaped.contains(block));
    for id in HashSet::from_iter(makers.map(|(site, _)| site.proc)) {
        let proc = &program.procs[id];
        let transfer = Transfer {
            program,
            analysis,
            id,
            liveness: Liveness::of(proc),
        };
        for (loc, fresh) in dataflow::solve(proc, &transfer, Fresh::new()).iter() {
            let Some(fresh) = fresh
                .as_ref()
                .filter(|it| !it.is_empty() && loc != proc.exit)
            else {
                continue;
            };
            for (position, operand) in proc.action(loc).operands().into_iter().enumerate() {
                if transfer.maker(fresh, operand).is_some() {
                    operands.insert((Site::new(id, loc), position));
                }
            }
        }
    }
    operands
}

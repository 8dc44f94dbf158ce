//! The values of variables that have one definition, in a procedure or in a turn of a loop.

use crate::prepare::CountedLoop;
use foldhash::HashMap;
use scoopc_ir::*;
use scoopc_simplify::local::substituted;

const MAX_ROUNDS: usize = 6;

pub struct Definitions<'p> {
    proc: &'p Proc,
    /// For each variable that is assigned: the action, if no other can have given it its value.
    actions: HashMap<Var, Option<&'p Action>>,
}

impl<'p> Definitions<'p> {
    pub fn in_proc(proc: &'p Proc, liveness: &Liveness) -> Definitions<'p> {
        Definitions::among(proc, liveness, proc.entry, proc.edges().map(|(loc, _)| loc))
    }

    /// None unless the counter grows at the very end of a turn, and so has one value throughout.
    pub fn in_turn(
        proc: &'p Proc,
        liveness: &Liveness,
        counted: &CountedLoop,
    ) -> Option<Definitions<'p>> {
        let definitions =
            Definitions::among(proc, liveness, counted.head, counted.locs.iter().copied());
        (proc.locations[counted.step].edges[0].target == counted.head).then_some(definitions)
    }

    fn among(
        proc: &'p Proc,
        liveness: &Liveness,
        start: Loc,
        locs: impl Iterator<Item = Loc>,
    ) -> Definitions<'p> {
        let mut actions = HashMap::default();
        for action in locs.map(|loc| proc.action(loc)) {
            if let Some(var) = action.defined() {
                let is_only = !liveness.is_live(start, var) && !actions.contains_key(&var);
                actions.insert(var, is_only.then_some(action));
            }
        }
        Definitions { proc, actions }
    }

    pub fn is_assigned(&self, var: Var) -> bool {
        self.actions.contains_key(&var)
    }

    pub fn of(&self, var: Var) -> Option<&'p Action> {
        *self.actions.get(&var)?
    }

    /// With variables replaced by what was assigned to them. The result has the same value if none
    /// of the variables that remain has changed meanwhile.
    pub fn expand(&self, expr: &Expr) -> Expr {
        let value = |var| match self.of(var) {
            Some(Action::Assign(_, value)) => Some(value.clone()),
            Some(Action::Memory(MemoryAction::Expose(_, address))) => Some(Expr::apply(
                Op::To(self.proc.vars[var].ty),
                Type::Addr,
                [address.clone()],
            )),
            _ => Some(Expr::Var(var)),
        };
        let mut expanded = expr.clone();
        for _ in 0..MAX_ROUNDS {
            match substituted(&expanded, &value) {
                Some(next) if next != expanded && next.size() <= super::locks::MAX_ADDRESS_SIZE => {
                    expanded = next
                }
                _ => break,
            }
        }
        expanded
    }
}

/// The variable whose low 32 bits an expression has, through conversions.
pub fn converted(expr: &Expr) -> Option<Var> {
    let is_wide = |ty: &Type| matches!(ty, Type::Addr | Type::Int(IntType { bits: 32.., .. }));
    match expr {
        Expr::Var(var) => Some(*var),
        Expr::Apply(Op::To(to), from, inner) if is_wide(to) && is_wide(from) => {
            converted(&inner[0])
        }
        _ => None,
    }
}

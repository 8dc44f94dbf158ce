//! Atomic actions as regions of plain accesses, which is all they are under sequential consistency.

use super::chain::Chain;
use scoopc_ir::*;

/// The first edge of each region keeps the action's origin.
pub fn expand(proc: &mut Proc) {
    expand_unless(proc, |_, _| false);
}

/// `stays` is asked of each action, with the location that it leads to.
pub fn expand_unless(proc: &mut Proc, stays: impl Fn(&MemoryAction, Loc) -> bool) {
    use MemoryAction::*;
    for loc in proc.locations.keys() {
        let Some(Edge {
            action: Action::Memory(action),
            target,
            span,
        }) = proc.locations[loc].edges.first().cloned()
        else {
            continue;
        };
        if !action.order().is_atomic() || stays(&action, target) {
            continue;
        }
        proc.locations[loc].edges.clear();
        let mut chain = Chain::at(proc, loc, span);
        if let Fence(_) = action {
            chain.lead(Action::Skip, target);
            continue;
        }
        let read = |chain: &mut Chain, ty, address: &Expr| {
            chain.compute(ty, |var| {
                Action::Memory(Read(var, address.clone(), Order::Plain))
            })
        };
        let write = |address, ty, value| Action::Memory(Write(address, ty, value, Order::Plain));
        chain.then(Action::Thread(ThreadAction::Begin));
        match action {
            Read(var, address, _) => chain.then(Action::Memory(Read(var, address, Order::Plain))),
            Write(address, ty, value, _) => chain.then(write(address, ty, value)),
            Update {
                old,
                op,
                address,
                operand,
                ..
            } => {
                let ty = chain.type_of(old);
                let found = read(&mut chain, ty, &address);
                chain.then(write(address, ty, op.result(ty, found.clone(), operand)));
                chain.then(Action::Assign(old, found));
            }
            CompareSwap {
                old,
                address,
                expected,
                new,
                ..
            } => {
                let ty = chain.type_of(old);
                let found = read(&mut chain, ty, &address);
                let is_expected = Expr::apply(Op::Eq, ty, [found.clone(), expected]);
                chain.then_if(is_expected, write(address, ty, new));
                chain.then(Action::Assign(old, found));
            }
            _ => unreachable!("no other action has an order"),
        }
        chain.lead(Action::Thread(ThreadAction::End), target);
    }
}

//! Like threads that each repeat something so many times draw on one pool of turns instead. That has more runs, but far
//! fewer states: they no longer tell how the turns were shared out.
//!
//! A thread adds its turns to the pool as it enters its loop. It may take a turn while any is left, and may leave unless
//! it is the last one that could take those. Each real run keeps to that, in whatever order these accesses come. So they
//! need not be ordered with those of other threads.

use super::chain::Chain;
use super::unroll::CountedLoop;
use scoopc_ir::*;
use scoopc_simplify::local::bypass;

/// A shorter loop is not worth it, and a longer one might wrap.
const TURNS: std::ops::Range<i64> = 3..1 << 30;

/// The number of turns, if the counter does nothing else, and nothing else is carried from one turn to the next.
fn turns_of(proc: &Proc, counted: &CountedLoop, has_same_arguments: bool) -> Option<i64> {
    let &CountedLoop {
        ref locs,
        head,
        counter,
        step,
        first,
        ref bound,
    } = counted;
    let (ty, liveness, turns) = (
        proc.vars[counter].ty,
        Liveness::of(proc),
        bound.constant()?.bits() - first,
    );
    let is_wide = |ty| matches!(ty, Type::Int(int) if int.bits >= 32);
    let fits = Expr::apply(
        Op::AddOverflows,
        ty,
        [Expr::Var(counter), Expr::Const(ty, Value::Bits(1))],
    )
    .negated();
    let is_plain = |&loc: &Loc| {
        let action = proc.action(loc);
        let uses = |is_wanted: &dyn Fn(Var) -> bool| {
            action
                .operands()
                .iter()
                .any(|operand| operand.uses_any(is_wanted))
        };
        let is_carried = |var| liveness.is_live(head, var);
        let leaves_counter = proc.locations[loc]
            .edges
            .iter()
            .all(|edge| locs.contains(&edge.target) || !liveness.is_live(edge.target, counter));
        leaves_counter
            && match action {
                _ if loc == head || loc == step => true,
                Action::Check(holds, _) if *holds == fits => true,
                _ if uses(&|var| var == counter) || action.defined().is_some_and(is_carried) => {
                    false
                }
                // Threads that write data of their own differ by more than their counters.
                Action::Memory(MemoryAction::Read(..)) => true,
                _ => has_same_arguments || !uses(&is_carried),
            }
    };
    let ends_each_turn =
        proc.locations[step].edges[0].target == head && proc.predecessors()[head].len() == 2;
    let is_small = (0..TURNS.end).contains(&first)
        && TURNS.contains(&turns)
        && is_wide(ty)
        && is_wide(bound.ty(proc));
    (is_small && ends_each_turn && locs.iter().all(is_plain)).then_some(turns)
}

fn number(value: i64) -> Expr {
    Expr::Const(Type::I64, Value::Bits(value))
}

fn read(chain: &mut Chain, address: &Expr) -> Expr {
    chain.compute(Type::I64, |var| {
        Action::Memory(MemoryAction::Read(var, address.clone(), Order::Plain))
    })
}

fn sum(address: &Expr, old: &Expr, change: i64) -> Action {
    let new = Expr::apply(Op::Add, Type::I64, [old.clone(), number(change)]);
    Action::Memory(MemoryAction::Write(
        address.clone(),
        Type::I64,
        new,
        Order::Plain,
    ))
}

fn pool(program: &mut Program, id: ProcId, counted: &CountedLoop, turns: i64) {
    let storage = Storage::Static {
        size: 16,
        read_only: false,
        initial: Vec::new(),
    };
    let block = program.blocks.push(Block {
        name: "a pool of turns".to_owned(),
        storage,
        shape: Shape::Plain.into(),
        alignment: 8,
    });
    let [left, members] = [0, 8].map(|offset| Expr::Const(Type::Addr, block.address(offset)));
    let input = program.inputs.push(Input {
        description: "whether a thread leaves its turns to others".to_owned(),
        kind: InputKind::Arbitrary,
        ty: Type::Bool,
        range: None,
    });
    let proc = &mut program.procs[id];
    for &loc in counted.locs.iter().filter(|&&loc| loc != counted.head) {
        if proc
            .action(loc)
            .operands()
            .iter()
            .any(|operand| operand.uses_any(|var| var == counted.counter))
        {
            bypass(&mut proc.locations[loc], 0);
        }
    }
    let edges = std::mem::take(&mut proc.locations[counted.head].edges);
    let (span, [test, leave]) = (
        edges[0].span,
        [(); 2].map(|()| proc.locations.push(Location::default())),
    );
    proc.locations[counted.step].edges[0].target = test;

    let mut chain = Chain::at(proc, counted.head, span);
    let [old_left, old_members] = [&left, &members].map(|address| read(&mut chain, address));
    chain.then(sum(&left, &old_left, turns));
    chain.lead(sum(&members, &old_members, 1), test);

    let mut chain = Chain::at(proc, test, span);
    let [old_left, old_members] = [&left, &members].map(|address| read(&mut chain, address));
    let is_at_most =
        |value: &Expr, most| Expr::apply(Op::Le, Type::I64, [value.clone(), number(most)]);
    chain.leave_if(is_at_most(&old_left, 0), Action::Skip, leave);
    chain.leave_if(
        is_at_most(&old_members, 1),
        sum(&left, &old_left, -1),
        edges[0].target,
    );
    let leaves = chain.compute(Type::Bool, |var| Action::Havoc(Some(var), input));
    chain.leave_if(leaves, Action::Skip, leave);
    chain.lead(sum(&left, &old_left, -1), edges[0].target);

    Chain::at(proc, leave, span).lead(sum(&members, &old_members, -1), edges[1].target);
}

/// Gives whether there are any such loops. The locations that were there keep their numbers.
pub fn pool_turns(program: &mut Program) -> bool {
    let starts = program.actions().filter_map(|(site, action)| match action {
        Action::Thread(ThreadAction::Spawn { proc, args, .. }) => Some((*proc, site, args.clone())),
        _ => None,
    });
    let (starts, repeated, mut has_pooled) = (
        Vec::from_iter(starts),
        program.procs[program.entry].on_cycles(),
        false,
    );
    for id in program.procs.keys() {
        let own = Vec::from_iter(starts.iter().filter(|(proc, ..)| *proc == id));
        // With threads that start for ever, the further runs could lead out of a real deadlock.
        if own.len() < 2
            || own
                .iter()
                .any(|(_, site, _)| site.proc != program.entry || repeated.contains(site.loc))
        {
            continue;
        }
        let has_same_arguments = own.iter().all(|(.., args)| *args == own[0].2);
        for counted in CountedLoop::all(&program.procs[id], |action| {
            matches!(action, Action::Thread(_))
        }) {
            if let Some(turns) = turns_of(&program.procs[id], &counted, has_same_arguments) {
                pool(program, id, &counted, turns);
                has_pooled = true;
            }
        }
    }
    has_pooled
}

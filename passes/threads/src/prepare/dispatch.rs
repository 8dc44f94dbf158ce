//! Dispatchers: the procedures that choose a callee by a function's address.

use cranelift_entity::PrimaryMap;
use foldhash::HashMap;
use scoopc_ir::*;
use scoopc_simplify::local::rename;

/// The function whose address the expression is.
pub fn function_of(program: &Program, expr: &Expr) -> Option<BlockId> {
    let block = BlockId::from_u32(expr.constant()?.object()?);
    match program.blocks[block].storage {
        Storage::Static {
            size: 0,
            read_only: true,
            ..
        } => Some(block),
        _ => None,
    }
}

/// The address and the function, if the action compares them.
fn test_for_function<'a>(program: &Program, action: &'a Action) -> Option<(&'a Expr, BlockId)> {
    match action {
        Action::Assume(Expr::Apply(Op::Eq, Type::Addr, operands)) => {
            Some((&operands[0], function_of(program, &operands[1])?))
        }
        _ => None,
    }
}

pub fn is_dispatcher(program: &Program, proc: &Proc) -> bool {
    let mut actions = proc.edges().map(|(_, edge)| &edge.action);
    proc.routine.is_none() && actions.any(|action| test_for_function(program, action).is_some())
}

/// Where the procedure goes first for each function that its first parameter may be.
pub fn branches(program: &Program, proc: &Proc) -> HashMap<BlockId, Loc> {
    let (mut branches, mut loc) = (HashMap::default(), proc.entry);
    while let [yes, no] = &proc.locations[loc].edges[..]
        && let Some((&Expr::Var(tested), function)) = test_for_function(program, &yes.action)
        && Some(tested) == proc.params().next()
        && !branches.contains_key(&function)
    {
        branches.insert(function, yes.target);
        loc = no.target;
    }
    branches
}

/// The procedure as it goes on from a location. This costs only the size of that part.
pub fn part_from(proc: &Proc, start: Loc) -> Proc {
    let mut part = Proc {
        arity: proc.arity,
        ..Proc::new(proc.name.clone())
    };
    let (mut vars, mut new_vars) = (PrimaryMap::new(), HashMap::default());
    let mut new_var =
        |var| *(new_vars.entry(var)).or_insert_with(|| vars.push(proc.vars[var].clone()));
    proc.params().for_each(|param| _ = new_var(param));
    part.result = proc.result.map(&mut new_var);
    let mut new_locs = HashMap::from_iter([(proc.exit, part.exit)]);
    part.entry = *new_locs.entry(start).or_insert(part.entry);
    let mut pending = vec![proc.exit, start];
    while let Some(loc) = pending.pop() {
        let mut copy = proc.locations[loc].clone();
        for edge in &mut copy.edges {
            rename(&mut edge.action, &mut new_var);
            let target = edge.target;
            edge.target = *new_locs.entry(target).or_insert_with(|| {
                pending.push(target);
                part.locations.push(Location::default())
            });
        }
        part.locations[new_locs[&loc]] = copy;
    }
    Proc { vars, ..part }
}

//! Dynamic dispatch, as a procedure that tests the class of its first argument.

use cranelift_entity::EntityRef;
use scoopc_ir::*;

/// The span of generated code: it is in no file.
pub(super) fn nowhere(program: &Program) -> Span {
    Span {
        file: program.files.next_key(),
        line: 0,
        column: 0,
    }
}

pub(super) fn id(program: &Program, callee: Callee) -> ProcId {
    match callee {
        Callee::Direct(proc) => proc,
        Callee::Method(method) => ProcId::new(program.procs.len() + method.index()),
    }
}

/// The procedure with the given [`id`].
pub(super) fn dispatcher(program: &Program, id: ProcId) -> Proc {
    let method = &program.methods[MethodId::new(id.index() - program.procs.len())];
    let mut proc = Proc::new(method.name.clone());
    let edge = |action, target| Edge {
        action,
        target,
        span: nowhere(program),
    };
    let Some((&(_, last), others)) = method.targets.split_last() else {
        // No object has the method, so no run calls it.
        proc.locations[proc.entry].edges = vec![edge(Action::Skip, proc.exit)];
        return proc;
    };
    let signature = &program.procs[last];
    proc.arity = signature.arity;
    proc.vars
        .extend(signature.vars.values().take(proc.arity).cloned());
    proc.result = signature
        .result
        .map(|var| proc.vars.push(signature.vars[var].clone()));
    let result = proc.result;
    let exit = proc.exit;
    let args = Vec::from_iter(proc.params().map(Expr::Var));
    let call = |target| {
        let action = Action::Call {
            result,
            callee: Callee::Direct(target),
            args: args.clone(),
            kind: CallKind::Local,
        };
        vec![edge(action, exit)]
    };
    let mut at = proc.entry;
    for &(class, target) in others {
        let [found, next] = [(); 2].map(|()| proc.locations.push(Location::default()));
        let test = Expr::apply(Op::Is(class), Type::Ref, [args[0].clone()]);
        proc.locations[found].edges = call(target);
        proc.locations[at].edges = vec![
            edge(Action::Assume(test.clone()), found),
            edge(Action::Assume(test.negated()), next),
        ];
        at = next;
    }
    proc.locations[at].edges = call(last);
    proc
}

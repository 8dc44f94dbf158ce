//! From composed services to the IR. Each statement starts at a location of its own.

use crate::System;
use crate::compose::Directory;
use crate::syntax::{Form, Procedure, Service, Statement, walk};
use scoopc_ir::{
    Action, CallKind, Callee, Dialect, Edge, Expr, Input, InputId, InputKind, Loc, Location, Proc,
    Program, Routine, Span, ThreadAction, Type, Var, Variable,
};

struct Lowering<'a> {
    directory: &'a Directory<'a>,
    proc: Proc,
    labels: Vec<(Loc, String)>,
    choice: (Var, InputId),
}

pub fn lower(services: &[Service], directory: &Directory, mut program: Program) -> System {
    let input = program.inputs.push(Input {
        description: "a choice".to_owned(),
        kind: InputKind::Arbitrary,
        ty: Type::Bool,
        range: None,
    });
    let mut labels = Vec::new();
    for procedure in services.iter().flat_map(|service| &service.procedures) {
        let name = procedure.name.text.to_owned();
        let mut proc = Proc::new(name.clone());
        let span = procedure.name.span;
        proc.routine = Some(program.routines.push(Routine { name, span }));
        let (name, ty) = (None, Type::Bool);
        let mut lowering = Lowering {
            directory,
            choice: (proc.vars.push(Variable { name, ty }), input),
            proc,
            labels: Vec::new(),
        };
        lowering.body(procedure);
        let id = program.procs.push(lowering.proc);
        labels.extend(
            lowering
                .labels
                .into_iter()
                .map(|(loc, label)| (id, loc, label)),
        );
    }
    program.entry = directory["main"].id;
    program.dialect = Dialect::Threads { address_bytes: 8 };
    System { program, labels }
}

impl Lowering<'_> {
    /// A procedure's only `return`, if it comes last, is the exit itself.
    fn body(&mut self, procedure: &Procedure) {
        let (entry, exit) = (self.proc.entry, self.proc.exit);
        let is_return = |statement: &Statement| matches!(statement.form, Form::Return);
        let mut returns = 0;
        walk(&procedure.body, &mut |s| {
            returns += usize::from(is_return(s))
        });
        let mut block = &procedure.body[..];
        if let Some((last, others)) = block.split_last()
            && is_return(last)
            && returns == 1
        {
            self.label(last, exit);
            block = others;
        }
        match block {
            [] => self.edge(entry, Action::Skip, exit, procedure.name.span),
            _ => self.sequence(block, entry, exit),
        }
    }

    fn label(&mut self, statement: &Statement, at: Loc) {
        self.labels
            .extend(statement.label.map(|label| (at, label.text.to_owned())));
    }

    fn location(&mut self) -> Loc {
        self.proc.locations.push(Location::default())
    }

    fn edge(&mut self, from: Loc, action: Action, target: Loc, span: Span) {
        self.proc.locations[from].edges.push(Edge {
            action,
            target,
            span,
        });
    }

    fn sequence(&mut self, block: &[Statement], mut at: Loc, end: Loc) {
        for (index, statement) in block.iter().enumerate() {
            let is_last = index + 1 == block.len();
            let next = if is_last { end } else { self.location() };
            self.statement(statement, at, next);
            at = next;
        }
    }

    /// Returns where the block starts.
    fn arm(&mut self, block: &[Statement], end: Loc) -> Loc {
        let start = match block {
            [] => end,
            _ => self.location(),
        };
        self.sequence(block, start, end);
        start
    }

    fn choose(&mut self, at: Loc, [first, second]: [Loc; 2], span: Span) {
        let ((var, input), branch) = (self.choice, self.location());
        let [taken, refused] = [Expr::Var(var), Expr::Var(var).negated()].map(Action::Assume);
        self.edge(at, Action::Havoc(Some(var), input), branch, span);
        self.edge(branch, taken, first, span);
        self.edge(branch, refused, second, span);
    }

    fn statement(&mut self, statement: &Statement, at: Loc, next: Loc) {
        self.label(statement, at);
        let span = statement.span;
        match &statement.form {
            Form::Skip => self.edge(at, Action::Skip, next, span),
            Form::Return => self.edge(at, Action::Skip, self.proc.exit, span),
            Form::Call(name) => self.edge(at, self.call(name.text), next, span),
            Form::Sync(name) => {
                let join = ThreadAction::JoinAny(self.directory[name.text].id);
                self.edge(at, Action::Thread(join), next, span);
            }
            Form::If(first, second) => {
                let arms = [self.arm(first, next), self.arm(second, next)];
                self.choose(at, arms, span);
            }
            Form::While(body) => {
                let arms = [self.arm(body, at), next];
                self.choose(at, arms, span);
            }
        }
    }

    fn call(&self, name: &str) -> Action {
        let callee = self.directory[name];
        let result = None;
        let args = Vec::new();
        let proc = callee.id;
        if callee.is_async {
            Action::Thread(ThreadAction::Spawn { result, proc, args })
        } else {
            Action::Call {
                result,
                callee: Callee::Direct(proc),
                args,
                kind: CallKind::Local,
            }
        }
    }
}

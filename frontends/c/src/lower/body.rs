//! The procedure that is being built, and the tools that extend its graph.

use super::Compiler;
use super::place::Term;
use super::scope::{Alive, Life, Scope, Target};
use crate::syntax::Node;
use crate::types::Ty;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

/// A larger operand goes into a variable, which keeps expressions shallow and checks small.
const MAX_OPERAND_SIZE: usize = 24;

/// The `switch` that `case` labels belong to.
pub struct Switch<'a> {
    pub ty: Ty<'a>,
    pub cases: Vec<(Expr, Expr, Target)>,
    pub default: Option<Target>,
}

pub struct Body<'a> {
    pub proc: Proc,
    pub unit: usize,
    /// Where the next edge starts, and its span.
    pub here: Loc,
    pub span: Span,
    pub scopes: Vec<Scope<'a>>,
    /// A tree of all the local objects, each with the one that was made before it.
    pub lives: Vec<(Life, Alive)>,
    pub alive: Alive,
    /// The names that `&` is applied to. Other local scalars are variables of the IR.
    pub addressed: HashSet<&'a str>,
    /// The variables that are declared `volatile`.
    pub volatiles: Vec<Var>,
    pub computed: super::labels::Computed<'a>,
    pub labels: HashMap<&'a str, Target>,
    /// If a formula may watch them: each label, with the locations of its statement.
    pub labelled: Vec<(&'a str, std::ops::Range<u32>)>,
    pub gotos: Vec<(&'a str, Target, Span)>,
    pub on_break: Option<Target>,
    pub on_continue: Option<Target>,
    pub switch: Option<Switch<'a>>,
    pub result: Ty<'a>,
    /// Where `return` leads.
    pub epilogue: Loc,
    /// Holds the address of the arguments behind `...`.
    pub further_arguments: Option<Var>,
    /// The variable and the block of the last `malloc`, which its first use gives a shape, and its
    /// size if that is constant.
    pub fresh_block: Option<(Var, BlockId, Option<i64>)>,
    /// The last call that has given a `void *`, after its result.
    pub untyped_result: Option<(Var, &'a Node<'a>)>,
    pub allocas: Vec<super::alloca::Alloca>,
    pub setjmps: Option<super::jumps::Setjmps>,
    /// Where each call starts, and what is alive there.
    pub calls: Vec<(Loc, Alive)>,
    /// How many edges may change something, and the expressions whose parts have such edges.
    pub effect_count: usize,
    pub unsequenced: Vec<super::order::Unsequenced>,
    /// The order that has been chosen for an expression around this one.
    pub has_unusual_order: Option<bool>,
    /// A node that an argument may point into, and its object if it is a member.
    pub watched_member: Option<(&'a Node<'a>, Option<Term<'a>>)>,
    pub is_in_loop_test: bool,
    /// Of an object with static storage.
    pub is_in_initial_value: bool,
    /// A statement was replaced by [`Action::Unsupported`], so labels and edges may be missing.
    pub has_holes: bool,
}

pub fn int(ty: Type, number: i64) -> Expr {
    let bits = if let Type::Int(int) = ty {
        int.wrap(number)
    } else {
        number
    };
    Expr::Const(ty, Value::Bits(bits))
}

pub const NULL: Expr = Expr::Const(Type::Addr, Value::Bits(0));

impl<'a> Body<'a> {
    pub fn new(name: &str, unit: usize, span: Span) -> Body<'a> {
        let proc = Proc::new(name.to_owned());
        Body {
            here: proc.entry,
            epilogue: proc.exit,
            proc,
            unit,
            span,
            scopes: Vec::new(),
            lives: Vec::new(),
            alive: None,
            addressed: HashSet::default(),
            volatiles: Vec::new(),
            computed: Default::default(),
            labels: HashMap::default(),
            labelled: Vec::new(),
            gotos: Vec::new(),
            on_break: None,
            on_continue: None,
            switch: None,
            result: Ty::Void,
            further_arguments: None,
            fresh_block: None,
            untyped_result: None,
            allocas: Vec::new(),
            setjmps: None,
            calls: Vec::new(),
            effect_count: 0,
            unsequenced: Vec::new(),
            has_unusual_order: None,
            watched_member: None,
            is_in_loop_test: false,
            is_in_initial_value: false,
            has_holes: false,
        }
    }

    pub fn location(&mut self) -> Loc {
        self.proc.locations.push(Location::default())
    }

    pub fn temporary(&mut self, ty: Type) -> Var {
        self.proc.vars.push(Variable { name: None, ty })
    }

    fn edge(&mut self, action: Action, target: Loc) {
        let span = self.span;
        self.effect_count += usize::from(match &action {
            Action::Assign(var, _) => self.proc.vars[*var].name.is_some(),
            Action::Memory(MemoryAction::Read(.., order)) => order.is_atomic(),
            Action::Memory(_) | Action::Call { .. } | Action::Thread(_) => true,
            _ => false,
        });
        self.proc.locations[self.here].edges.push(Edge {
            action,
            target,
            span,
        });
    }

    pub fn emit(&mut self, action: Action) {
        let next = self.location();
        self.edge(action, next);
        self.here = next;
    }

    /// Emits an action that gives a value.
    pub fn compute(&mut self, ty: Type, action: impl FnOnce(Var) -> Action) -> Expr {
        let var = self.temporary(ty);
        self.emit(action(var));
        Expr::Var(var)
    }

    pub fn thread(&mut self, action: ThreadAction) {
        self.emit(Action::Thread(action));
    }

    pub fn memory(&mut self, action: MemoryAction) {
        self.emit(Action::Memory(action));
    }

    pub fn read(&mut self, ty: Type, address: Expr, order: Order) -> Expr {
        self.compute(ty, |var| {
            Action::Memory(MemoryAction::Read(var, address, order))
        })
    }

    pub fn call(&mut self, proc: ProcId, args: Vec<Expr>, result: Option<Var>) {
        self.calls.push((self.here, self.alive));
        self.emit(Action::Call {
            result,
            callee: Callee::Direct(proc),
            args,
            kind: CallKind::Local,
        });
    }

    /// Leads to `target`, and goes on from `next`.
    pub fn jump(&mut self, target: Loc, next: Loc) {
        self.edge(Action::Skip, target);
        self.here = next;
    }

    pub fn flow_into(&mut self, target: Loc) {
        self.jump(target, target);
    }

    /// Ends the current location in a branch, and goes on from `yes`.
    pub fn branch(&mut self, condition: Expr, yes: Loc, no: Loc) {
        match condition.truth() {
            Some(truth) => self.edge(Action::Skip, if truth { yes } else { no }),
            None => {
                self.edge(Action::Assume(condition.clone()), yes);
                self.edge(Action::Assume(condition.negated()), no);
            }
        }
        self.here = yes;
    }

    /// Takes the action only if the condition is false.
    pub fn unless(&mut self, condition: Expr, action: Action) {
        if condition.truth() != Some(true) {
            let (fine, otherwise) = (self.location(), self.location());
            self.branch(condition, fine, otherwise);
            self.here = otherwise;
            self.edge(action, fine);
            self.here = fine;
        }
    }

    pub fn type_of(&self, expr: &Expr) -> Type {
        expr.ty(&self.proc)
    }

    /// The value that the expression has now, whatever is assigned later.
    pub fn snapshot(&mut self, expr: Expr) -> Expr {
        match expr {
            Expr::Const(..) => expr,
            _ => self.compute(self.type_of(&expr), |var| Action::Assign(var, expr)),
        }
    }

    pub fn apply<const N: usize>(&mut self, op: Op, operands: [Expr; N]) -> Expr {
        let operands = operands.map(|it| {
            if it.size() > MAX_OPERAND_SIZE {
                self.snapshot(it)
            } else {
                it
            }
        });
        Expr::folded(
            op,
            self.type_of(&operands[0]),
            Box::new(operands),
            &self.proc,
        )
    }

    pub fn to(&mut self, ty: Type, expr: Expr) -> Expr {
        self.apply(Op::To(ty), [expr])
    }

    pub fn offset(&mut self, address: Expr, bytes: u64) -> Expr {
        self.apply(Op::Offset, [address, int(Type::I64, bytes as i64)])
    }

    /// Is `low <= value <= high`?
    pub fn between(&mut self, low: Expr, value: Expr, high: Expr) -> Expr {
        let bounds = [
            self.apply(Op::Le, [low, value.clone()]),
            self.apply(Op::Le, [value, high]),
        ];
        self.apply(Op::And, bounds)
    }
}

impl Compiler<'_> {
    /// `failure` is a noun phrase for what it means that the condition is false.
    pub(super) fn check(&mut self, holds: Expr, kind: Kind, failure: impl Into<String>) {
        if holds.truth() != Some(true) {
            let (description, span) = (failure.into(), self.body.span);
            let check = self.program.checks.push(Check {
                kind,
                description,
                span,
            });
            self.body.emit(Action::Check(holds, check));
        }
    }

    pub(super) fn arbitrary(&mut self, ty: Type, description: String) -> InputId {
        self.program.inputs.push(Input {
            description,
            kind: InputKind::Arbitrary,
            ty,
            range: None,
        })
    }

    /// Whether something happens that is allowed and rare.
    pub(super) fn rarely(&mut self, description: impl Into<String>) -> Expr {
        let input = self.arbitrary(Type::Bool, description.into());
        self.program.inputs[input].kind = InputKind::Spurious;
        self.body
            .compute(Type::Bool, |var| Action::Havoc(Some(var), input))
    }

    pub(super) fn havoc(&mut self, ty: Type, description: impl Into<String>) -> Expr {
        let input = self.arbitrary(ty, description.into());
        self.body.compute(ty, |var| Action::Havoc(Some(var), input))
    }
}

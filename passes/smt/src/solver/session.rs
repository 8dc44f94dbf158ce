//! One incremental solver of Z3's, and the translation of terms for it.
//!
//! All sessions of a thread share that thread's context. The `z3` crate does not report a failed
//! `push`, `pop` or `assert`, which would leave other assertions in force than the caller thinks.
//! So each is followed by a look at the error code, and a session that has failed gives no answer.

use super::{Interrupt, Undecided};
use crate::{BitOp, Node, Operator, Sort, Term, Terms};
use cranelift_entity::{EntityRef, SecondaryMap};
use z3::ast::{Array, BV, Bool, Dynamic, Int};
use z3::{ContextHandle, SatResult};

/// The `z3` crate's bindings are for this version and later ones.
const OLDEST_VERSION: (u32, u32) = (5, 3);

/// Interrupts a call of Z3 from another thread.
pub struct Canceller(ContextHandle<'static>);

impl Canceller {
    pub fn cancel(&self) {
        self.0.interrupt();
    }
}

pub struct Session {
    solver: z3::Solver,
    interrupt: Interrupt,
    asts: SecondaryMap<Term, Option<Dynamic>>,
    /// Of the last check, once it is asked for.
    model: Option<z3::Model>,
    has_failed: bool,
}

impl Session {
    pub fn new(effort: u32, interrupt: &Interrupt) -> Result<Session, Undecided> {
        if library_version().is_some_and(|version| version < OLDEST_VERSION) {
            let (major, minor) = OLDEST_VERSION;
            return Err(Undecided::Unavailable(format!(
                "the library is {}, and scoopc needs {major}.{minor} or later",
                z3::full_version()
            )));
        }
        let mut session = Session {
            solver: z3::Solver::new(),
            interrupt: interrupt.clone(),
            asts: SecondaryMap::new(),
            model: None,
            has_failed: false,
        };
        session.set_effort(effort);
        Ok(session)
    }

    pub fn set_effort(&mut self, effort: u32) {
        let mut params = z3::Params::new();
        params.set_u32("rlimit", effort);
        // Z3 would otherwise take over the handler of Ctrl-C during each query.
        params.set_bool("ctrl_c", false);
        self.call(|solver| solver.set_params(&params));
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub fn push(&mut self) {
        self.call_interruptibly(z3::Solver::push);
    }

    pub fn pop(&mut self) {
        self.model = None;
        self.call(|solver| solver.pop(1));
    }

    pub fn assert(&mut self, terms: &Terms, formula: Term) {
        if let Some(formula) = self.ast_as(terms, formula, Dynamic::as_bool) {
            self.call(|solver| solver.assert(&formula));
        }
    }

    /// Asserts the bounds of a variable, which no term can state since they fold away.
    pub fn assert_bounds(&mut self, terms: &Terms, var: Term) {
        let bounds = terms.bounds(var);
        let Some(var) = self.ast_as(terms, var, Dynamic::as_int) else {
            return;
        };
        let lower = bounds.low.map(|low| Int::from_i128(low).le(&var));
        let upper = bounds.high.map(|high| var.le(Int::from_i128(high)));
        for bound in lower.iter().chain(&upper) {
            self.call(|solver| solver.assert(bound));
        }
    }

    /// None if Z3 gives no answer.
    pub fn check(&mut self, terms: &Terms, assumptions: &[Term]) -> Option<bool> {
        self.model = None;
        let assumptions = assumptions
            .iter()
            .map(|&term| self.ast_as(terms, term, Dynamic::as_bool))
            .collect::<Option<Vec<_>>>()?;
        match self.call_interruptibly(|solver| solver.check_assumptions(&assumptions))? {
            SatResult::Sat => Some(true),
            SatResult::Unsat => Some(false),
            SatResult::Unknown => None,
        }
    }

    /// The positions of the assumptions that the last check needed to be unsatisfiable.
    pub fn core(&mut self, assumptions: &[Term]) -> Option<Vec<usize>> {
        let core = self.call(z3::Solver::get_unsat_core)?;
        let core = Vec::from_iter(core.iter().map(Dynamic::from));
        let is_needed = |&position: &usize| match &self.asts[assumptions[position]] {
            Some(assumption) => core.contains(assumption),
            None => false,
        };
        Some((0..assumptions.len()).filter(is_needed).collect())
    }

    /// The value of a Boolean, as 0 or 1, or of an integer, in the model of the last check.
    pub fn value(&mut self, terms: &Terms, term: Term) -> Option<i128> {
        self.translate(terms, term);
        if self.has_failed {
            return None;
        }
        if self.model.is_none() {
            self.model = self.solver.get_model();
        }
        let value = self.model.as_ref()?.eval(self.asts[term].as_ref()?, true)?;
        match terms.sort(term) {
            Sort::Bool => value.as_bool()?.as_bool().map(i128::from),
            Sort::Int => value.as_int()?.as_i128(),
            Sort::Array => None,
        }
    }

    /// None if this call fails, or an earlier one has.
    fn call<T>(&mut self, call: impl FnOnce(&z3::Solver) -> T) -> Option<T> {
        if self.has_failed {
            return None;
        }
        let result = call(&self.solver);
        let context = self.solver.get_context().get_z3_context();
        // SAFETY: the solver keeps its context alive, and this only reads a field of it.
        #[allow(unsafe_code)]
        let error = unsafe { z3_sys::Z3_get_error_code(context) };
        self.has_failed = error != z3_sys::ErrorCode::Ok;
        (!self.has_failed).then_some(result)
    }

    /// Only such a call is interrupted, so that the thread's other sessions are not.
    fn call_interruptibly<T>(&mut self, call: impl FnOnce(&z3::Solver) -> T) -> Option<T> {
        let context = self.solver.get_context().clone();
        let interrupt = self.interrupt.clone();
        // SAFETY: `during` drops the handle before it returns or unwinds, while `context` lives.
        #[allow(unsafe_code)]
        let handle = unsafe {
            std::mem::transmute::<ContextHandle<'_>, ContextHandle<'static>>(context.handle())
        };
        let result = interrupt.during(Canceller(handle), || self.call(call));
        if interrupt.is_raised() {
            // A cancellation stays on the context, and fails every `push`, until a check clears it.
            let mut params = z3::Params::new();
            params.set_bool("ctrl_c", false);
            let empty = z3::Solver::new();
            empty.set_params(&params);
            empty.check();
        }
        result
    }

    fn ast_as<T>(
        &mut self,
        terms: &Terms,
        term: Term,
        cast: fn(&Dynamic) -> Option<T>,
    ) -> Option<T> {
        self.translate(terms, term);
        let ast = self.asts[term].as_ref().and_then(cast);
        self.has_failed |= ast.is_none();
        ast
    }

    /// Children first and without recursion, since terms can be deep.
    fn translate(&mut self, terms: &Terms, term: Term) {
        let mut pending = vec![term];
        while let Some(&next) = pending.last() {
            if self.asts[next].is_some() {
                pending.pop();
                continue;
            }
            let node = terms.node(next);
            let children = node.children().map(|child| self.asts[child].as_ref());
            let Some(children) = children.collect::<Option<Vec<_>>>() else {
                pending.extend(node.children().filter(|&child| self.asts[child].is_none()));
                continue;
            };
            let Some(ast) = node_ast(&node, terms.sort(next), &children) else {
                self.has_failed = true;
                return;
            };
            self.asts[next] = Some(ast);
        }
    }
}

/// The major and the minor version, from a text such as `Z3 5.4.1.0`.
fn library_version() -> Option<(u32, u32)> {
    let (before, after) = z3::full_version().split_once('.')?;
    let major = before.rsplit(' ').next()?.parse().ok()?;
    let minor = after.split('.').next()?.parse().ok()?;
    Some((major, minor))
}

/// None if a child has the wrong sort.
fn node_ast(node: &Node, sort: Sort, children: &[&Dynamic]) -> Option<Dynamic> {
    Some(match node {
        Node::Bool(truth) => Bool::from_bool(*truth).into(),
        Node::Int(number) => Int::from_i128(*number).into(),
        Node::Var(symbol) => {
            let sort = match sort {
                Sort::Bool => z3::Sort::bool(),
                Sort::Int => z3::Sort::int(),
                Sort::Array => z3::Sort::array(&z3::Sort::int(), &z3::Sort::int()),
            };
            Dynamic::new_const(symbol.index() as u32, &sort)
        }
        Node::Sum(summands, constant) => {
            let mut parts = Vec::new();
            for (child, &(_, coefficient)) in children.iter().zip(summands.iter()) {
                parts.push(match coefficient {
                    1 => child.as_int()?,
                    _ => Int::mul(&[Int::from_i128(coefficient), child.as_int()?]),
                });
            }
            parts.push(Int::from_i128(*constant));
            Int::add(&parts).into()
        }
        Node::Apply(operator, _) => application(*operator, children)?,
    })
}

fn application(operator: Operator, operands: &[&Dynamic]) -> Option<Dynamic> {
    let int = |position: usize| operands[position].as_int();
    let ints = || Option::<Vec<_>>::from_iter(operands.iter().map(|ast| ast.as_int()));
    let bools = || Option::<Vec<_>>::from_iter(operands.iter().map(|ast| ast.as_bool()));
    Some(match operator {
        Operator::Not => operands[0].as_bool()?.not().into(),
        Operator::And => Bool::and(&bools()?).into(),
        Operator::Or => Bool::or(&bools()?).into(),
        Operator::Same | Operator::Equals => operands[0].safe_eq(operands[1]).ok()?.into(),
        Operator::If => operands[0].as_bool()?.ite(operands[1], operands[2]),
        Operator::AtMost => int(0)?.le(int(1)?).into(),
        Operator::Add => Int::add(&ints()?).into(),
        Operator::Mul => Int::mul(&ints()?).into(),
        Operator::Div => int(0)?.div(int(1)?).into(),
        Operator::Mod => int(0)?.modulo(int(1)?).into(),
        Operator::Bits(op, width) => {
            let left = BV::from_int(&int(0)?, width.into());
            let right = BV::from_int(&int(1)?, width.into());
            let bits = match op {
                BitOp::And => left.bvand(right),
                BitOp::Or => left.bvor(right),
                BitOp::Xor => left.bvxor(right),
            };
            Int::from_bv(&bits, false).into()
        }
        Operator::Select => operands[0].as_array()?.select(&int(1)?),
        Operator::Store => operands[0].as_array()?.store(&int(1)?, &int(2)?).into(),
        Operator::Fill => Array::const_array(&z3::Sort::int(), &int(0)?).into(),
    })
}

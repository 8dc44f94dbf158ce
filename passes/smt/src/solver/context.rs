//! One context of Z3 with one solver, behind a safe interface.
//!
//! Every `unsafe` block here passes Z3 only objects of this context that it holds a reference
//! to. A call that fails sets `has_failed`, after which no handle is passed to Z3 again and no
//! answer is given.
#![allow(unsafe_code)]

use super::z3::{Api, Handle, api};
use crate::{BitOp, Node, Operator, Sort, Term, Terms};
use cranelift_entity::{EntityRef, SecondaryMap};
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_uint};
use std::sync::{Arc, Mutex};

macro_rules! call {
    ($context:expr, $function:ident $(, $argument:expr)*) => {
        unsafe { ($context.api.$function)($context.handle $(, $argument)*) }
    };
}

/// Lets another thread interrupt a context for as long as that lives.
#[derive(Clone)]
pub struct Remote(&'static Api, Arc<Mutex<Option<Handle>>>);

impl Remote {
    /// Returns whether the context still lives.
    pub fn interrupt(&self) -> bool {
        let guard = self.1.lock().unwrap_or_else(|poison| poison.into_inner());
        guard.inspect(|&handle| unsafe { (self.0.Z3_interrupt)(handle) });
        guard.is_some()
    }
}

pub struct Context {
    api: &'static Api,
    handle: Handle,
    solver: Handle,
    /// In the order of [`Sort`].
    sorts: [Handle; 3],
    asts: SecondaryMap<Term, Option<Handle>>,
    /// The references that it holds. Z3 would take quadratic time to reclaim them by itself.
    kept: RefCell<Vec<Handle>>,
    model: Option<Handle>,
    has_failed: bool,
    pub remote: Remote,
}

impl Context {
    pub fn new(effort: u32) -> Result<Context, String> {
        let api = api()?;
        let handle = unsafe {
            let config = (api.Z3_mk_config)();
            let handle = (api.Z3_mk_context_rc)(config);
            (api.Z3_del_config)(config);
            handle
        };
        if handle.is_null() {
            return Err("it made no context".to_owned());
        }
        let mut this = Context {
            api,
            handle,
            solver: handle,
            sorts: [handle; 3],
            asts: SecondaryMap::new(),
            kept: RefCell::default(),
            model: None,
            has_failed: false,
            remote: Remote(api, Arc::new(Mutex::new(Some(handle)))),
        };
        call!(this, Z3_set_error_handler, None);
        this.solver = call!(this, Z3_mk_simple_solver);
        call!(this, Z3_solver_inc_ref, this.solver);
        let sort = |made| this.keep(made).ok_or("it made no sort");
        let bool = sort(call!(this, Z3_mk_bool_sort))?;
        let int = sort(call!(this, Z3_mk_int_sort))?;
        this.sorts = [bool, int, sort(call!(this, Z3_mk_array_sort, int, int))?];
        this.set_effort(effort);
        Ok(this)
    }

    pub fn set_effort(&mut self, effort: u32) {
        let params = call!(self, Z3_mk_params);
        call!(self, Z3_params_inc_ref, params);
        let name = |name: &CStr| call!(self, Z3_mk_string_symbol, name.as_ptr());
        call!(self, Z3_params_set_uint, params, name(c"rlimit"), effort);
        // Z3 would otherwise take over the handler of Ctrl-C during each query.
        call!(self, Z3_params_set_bool, params, name(c"ctrl_c"), false);
        call!(self, Z3_solver_set_params, self.solver, params);
        self.note_failure();
        call!(self, Z3_params_dec_ref, params);
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    fn note_failure(&mut self) {
        self.has_failed |= call!(self, Z3_get_error_code) != 0;
    }

    pub fn push(&mut self) {
        if !self.has_failed {
            call!(self, Z3_solver_push, self.solver);
            self.note_failure();
        }
    }

    pub fn pop(&mut self) {
        self.drop_model();
        if !self.has_failed {
            call!(self, Z3_solver_pop, self.solver, 1);
            self.note_failure();
        }
    }

    pub fn assert(&mut self, terms: &Terms, formula: Term) {
        if let Some(ast) = self.ast(terms, formula) {
            call!(self, Z3_solver_assert, self.solver, ast);
            self.note_failure();
        }
    }

    /// Asserts the bounds of a variable, which no term can state since they fold away.
    pub fn assert_bounds(&mut self, terms: &Terms, var: Term) {
        let bounds = terms.bounds(var);
        let low = bounds.low.map(|low| [terms.int(low), var]);
        for sides in low
            .into_iter()
            .chain(bounds.high.map(|n| [var, terms.int(n)]))
        {
            if let [Some(a), Some(b)] = sides.map(|side| self.ast(terms, side)) {
                let ast = call!(self, Z3_mk_le, a, b);
                if let Some(ast) = self.keep(ast) {
                    call!(self, Z3_solver_assert, self.solver, ast);
                    self.note_failure();
                }
            }
        }
    }

    /// None if Z3 gives no answer.
    pub fn check(&mut self, terms: &Terms, assumptions: &[Term]) -> Option<bool> {
        self.drop_model();
        let asts = assumptions.iter().map(|&term| self.ast(terms, term));
        let asts = (asts.collect::<Option<Vec<_>>>()).filter(|_| !self.has_failed)?;
        let (solver, count) = (self.solver, asts.len() as c_uint);
        let answer = call!(
            self,
            Z3_solver_check_assumptions,
            solver,
            count,
            asts.as_ptr()
        );
        self.note_failure();
        (answer != 0 && !self.has_failed).then_some(answer > 0)
    }

    /// The positions of the assumptions that the last check needed to be unsatisfiable.
    pub fn core(&mut self, assumptions: &[Term]) -> Option<Vec<usize>> {
        let vector = call!(self, Z3_solver_get_unsat_core, self.solver);
        self.note_failure();
        (!self.has_failed).then_some(())?;
        call!(self, Z3_ast_vector_inc_ref, vector);
        let indices = 0..call!(self, Z3_ast_vector_size, vector);
        let core = Vec::from_iter(indices.map(|n| call!(self, Z3_ast_vector_get, vector, n)));
        call!(self, Z3_ast_vector_dec_ref, vector);
        let is_needed =
            |&at: &usize| self.asts[assumptions[at]].is_some_and(|it| core.contains(&it));
        Some((0..assumptions.len()).filter(is_needed).collect())
    }

    /// The value of a Boolean, as 0 or 1, or of an integer, in the model of the last check.
    pub fn value(&mut self, terms: &Terms, term: Term) -> Option<i128> {
        let mut ast = self.ast(terms, term)?;
        if self.model.is_none() {
            let model = call!(self, Z3_solver_get_model, self.solver);
            (!model.is_null()).then(|| call!(self, Z3_model_inc_ref, model))?;
            self.model = Some(model);
        }
        let model = self.model?;
        call!(self, Z3_model_eval, model, ast, true, &raw mut ast).then_some(())?;
        if terms.sort(term) == Sort::Bool {
            let truth = call!(self, Z3_get_bool_value, ast);
            return (truth != 0).then_some((truth > 0).into());
        }
        call!(self, Z3_is_numeral_ast, ast).then_some(())?;
        let digits = call!(self, Z3_get_numeral_string, ast);
        unsafe { CStr::from_ptr(digits) }
            .to_str()
            .ok()?
            .parse()
            .ok()
    }

    fn drop_model(&mut self) {
        if let Some(model) = self.model.take() {
            call!(self, Z3_model_dec_ref, model);
        }
    }

    /// Holds on to a new object for the life of the context.
    fn keep(&self, ast: Handle) -> Option<Handle> {
        (!ast.is_null()).then(|| call!(self, Z3_inc_ref, ast))?;
        self.kept.borrow_mut().push(ast);
        Some(ast)
    }

    fn ast(&mut self, terms: &Terms, term: Term) -> Option<Handle> {
        let mut pending = Vec::from_iter(self.asts[term].is_none().then_some(term));
        while let Some(&next) = pending.last().filter(|_| !self.has_failed) {
            let (node, waiting) = (terms.node(next), pending.len());
            pending.extend(node.children().filter(|&child| self.asts[child].is_none()));
            if pending.len() == waiting {
                self.asts[next] = self.translate(&node, terms.sort(next));
                self.has_failed |= self.asts[next].is_none();
                pending.pop();
            }
        }
        self.asts[term].filter(|_| !self.has_failed)
    }

    fn number(&self, number: i128) -> Option<Handle> {
        let (digits, int) = (CString::new(number.to_string()).ok()?, self.sorts[1]);
        self.keep(call!(self, Z3_mk_numeral, digits.as_ptr(), int))
    }

    /// The children are translated already.
    fn translate(&self, node: &Node, sort: Sort) -> Option<Handle> {
        let children = node.children().map(|child| self.asts[child]);
        let mut all = children.collect::<Option<Vec<Handle>>>()?;
        let count = all.len() as c_uint;
        self.keep(match *node {
            Node::Bool(true) => call!(self, Z3_mk_true),
            Node::Bool(false) => call!(self, Z3_mk_false),
            Node::Int(number) => self.number(number)?,
            Node::Var(symbol) => {
                let name = call!(self, Z3_mk_int_symbol, symbol.index() as i32);
                call!(self, Z3_mk_const, name, self.sorts[sort as usize])
            }
            Node::Sum(ref summands, constant) => {
                for (ast, summand) in all.iter_mut().zip(&**summands).filter(|(_, s)| s.1 != 1) {
                    let factors = [self.number(summand.1)?, *ast];
                    *ast = self.keep(call!(self, Z3_mk_mul, 2, factors.as_ptr()))?;
                }
                all.push(self.number(constant)?);
                call!(self, Z3_mk_add, count + 1, all.as_ptr())
            }
            Node::Apply(operator, _) => match operator {
                Operator::Not => call!(self, Z3_mk_not, all[0]),
                Operator::And => call!(self, Z3_mk_and, count, all.as_ptr()),
                Operator::Or => call!(self, Z3_mk_or, count, all.as_ptr()),
                Operator::Same | Operator::Equals => call!(self, Z3_mk_eq, all[0], all[1]),
                Operator::If => call!(self, Z3_mk_ite, all[0], all[1], all[2]),
                Operator::AtMost => call!(self, Z3_mk_le, all[0], all[1]),
                Operator::Add => call!(self, Z3_mk_add, count, all.as_ptr()),
                Operator::Mul => call!(self, Z3_mk_mul, count, all.as_ptr()),
                Operator::Div => call!(self, Z3_mk_div, all[0], all[1]),
                Operator::Mod => call!(self, Z3_mk_mod, all[0], all[1]),
                Operator::Bits(op, width) => {
                    let vector = |ast| self.keep(call!(self, Z3_mk_int2bv, width.into(), ast));
                    let (a, b) = (vector(all[0])?, vector(all[1])?);
                    let result = self.keep(match op {
                        BitOp::And => call!(self, Z3_mk_bvand, a, b),
                        BitOp::Or => call!(self, Z3_mk_bvor, a, b),
                        BitOp::Xor => call!(self, Z3_mk_bvxor, a, b),
                    })?;
                    call!(self, Z3_mk_bv2int, result, false)
                }
                Operator::Select => call!(self, Z3_mk_select, all[0], all[1]),
                Operator::Store => call!(self, Z3_mk_store, all[0], all[1], all[2]),
                Operator::Fill => call!(self, Z3_mk_const_array, self.sorts[1], all[0]),
            },
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        *(self.remote.1.lock()).unwrap_or_else(|poison| poison.into_inner()) = None;
        self.drop_model();
        call!(self, Z3_solver_dec_ref, self.solver);
        for ast in self.kept.take() {
            call!(self, Z3_dec_ref, ast);
        }
        call!(self, Z3_del_context);
    }
}

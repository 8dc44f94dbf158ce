//! Functions that become actions of the IR: SV-COMP's, and the compiler's own.

use super::body::{NULL, int};
use super::builtins::number;
use super::convert::VOID;
use super::scope::Symbol;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::syntax::token::Class;
use crate::types::*;
use scoopc_ir::*;
use std::sync::Arc;

pub type Arguments<'a> = &'a [Node<'a>];

/// That of `max_align_t`, in both data models.
const MALLOC_ALIGNMENT: u32 = 16;
const ENOMEM: i64 = 12;
const U64: Type = Type::int(64, false);
const ON_REALS: [(&str, Op); 9] = [
    ("floor", Op::Floor),
    ("sqrt", Op::Sqrt),
    ("exp", Op::Exp),
    ("log", Op::Log),
    ("sin", Op::Sin),
    ("cos", Op::Cos),
    ("asin", Op::Asin),
    ("acos", Op::Acos),
    ("atan", Op::Atan),
];

impl<'a> Compiler<'a> {
    /// The arguments, converted. Later edges belong to the call again.
    pub(super) fn arguments<const N: usize>(
        &mut self,
        nodes: Arguments<'a>,
        types: [Ty<'a>; N],
    ) -> Result<[Expr; N]> {
        let span = self.body.span;
        let values = nodes
            .iter()
            .zip(types)
            .map(|(node, ty)| self.value_as(node, ty))
            .collect::<Result<Vec<_>>>()?;
        self.body.span = span;
        values
            .try_into()
            .or_else(|_| self.error(format!("the function takes {N} arguments")))
    }

    /// The text of an argument that is a string literal.
    pub(super) fn literal(&self, node: Option<&'a Node<'a>>) -> Option<Vec<u8>> {
        let node = node?.without_parentheses();
        self.string_bytes(node)
            .ok()
            .filter(|_| node.tokens().iter().all(|it| it.class == Class::Text))
    }

    pub(super) fn wording(&self, node: Option<&'a Node<'a>>) -> String {
        String::from_utf8_lossy(&self.literal(node).unwrap_or_default()).into_owned()
    }

    /// Translates the call, if the name is built in and the user has not defined it.
    pub(super) fn intrinsic(
        &mut self,
        name: &'a str,
        arguments: Arguments<'a>,
        is_used: bool,
    ) -> Result<Option<Operand<'a>>> {
        let span = self.body.span;
        let definition = self.users_definition(name)?;
        self.body.span = span;
        let is_error = match &self.options.error_function {
            Some(named) => name == named,
            None => matches!(name, "reach_error" | "__VERIFIER_error"),
        };
        if is_error {
            self.note_use("reach_error");
            let body = definition.and_then(|it| it.declared.code?.get("body"));
            return self
                .reach_error(name, body.is_some_and(|it| it.children.is_empty()))
                .map(Some);
        } else if definition.is_some() {
            return Ok(None);
        } else if name.starts_with("__sigsetjmp")
            && arguments
                .first()
                .is_some_and(|it| it.tokens().iter().any(|it| it.text == "__cancel_buf"))
        {
            // glibc's `pthread_cleanup_push` would come back to its handler by a jump. The library calls it.
            return Ok(Some(number(0)));
        } else if let Some(result) = self.jump_builtin(name, arguments)? {
            return Ok(Some(result));
        } else if let Some(suffix) = name.strip_prefix("__VERIFIER_nondet_") {
            return self.nondeterministic(name, suffix);
        } else if let Some(primitive) = name.strip_prefix("__scoopc_") {
            return self.primitive(primitive, arguments);
        } else if ["__atomic_", "__sync_", "__c11_atomic_"]
            .iter()
            .any(|it| name.starts_with(it))
        {
            return self.atomic_builtin(name, arguments);
        }
        let (plain, size_t) = (
            name.strip_prefix("__builtin_").unwrap_or(name),
            self.layouts.model.word(false),
        );
        match (plain, arguments) {
            ("__VERIFIER_atomic_begin", _) => self.body.thread(ThreadAction::Begin),
            ("__VERIFIER_atomic_end", _) => self.body.thread(ThreadAction::End),
            ("reach_error" | "__VERIFIER_error", _) => {
                self.body.emit(Action::Halt(int(Type::I32, super::ABORTED)))
            }
            ("srand" | "srandom", [seed])
                if self
                    .detached(|this| this.value(seed))?
                    .expr
                    .constant()
                    .is_some() =>
            {
                let seed = self.value(seed)?;
                self.body.span = span;
                self.call_library("__scoopc_seed", vec![seed])?;
            }
            ("__assert_fail" | "__assert", _) => {
                if !self.options.is_task {
                    self.check(
                        Expr::bool(false),
                        Kind::Assertion,
                        format!("the failed assertion `{}`", self.wording(arguments.first())),
                    );
                }
                self.body.emit(Action::Halt(int(Type::I32, super::ABORTED)));
            }
            ("__pthread_register_cancel" | "__pthread_register_cancel_defer", [buffer]) => {
                let mut values = vec![self.value(buffer)?];
                for name in ["__cancel_routine", "__cancel_arg"] {
                    let Some(Symbol::Term(variable)) = self.symbol(name)? else {
                        return Ok(None);
                    };
                    values.push(self.load(variable)?);
                }
                let push = if name.ends_with("_defer") {
                    "__scoopc_defer_and_push_cleanup"
                } else {
                    "__scoopc_push_cleanup"
                };
                self.call_library(push, values)?;
            }
            ("alloca", [_]) => {
                let [size] = self.arguments(arguments, [size_t])?;
                return Ok(Some(self.allocate(size, false, plain)));
            }
            ("malloc", [_]) => {
                let [size] = self.arguments(arguments, [size_t])?;
                let size = self.body.to(U64, size);
                return self
                    .allocate_on_heap(size, Expr::bool(false), plain)
                    .map(Some);
            }
            ("calloc", [_, _]) => {
                let factors = self
                    .arguments(arguments, [size_t; 2])?
                    .map(|it| self.body.to(U64, it));
                let overflows = self.body.apply(Op::MulOverflows, factors.clone());
                let size = self.body.apply(Op::Mul, factors);
                return self.allocate_on_heap(size, overflows, plain).map(Some);
            }
            ("printf" | "fprintf" | "puts", _) if !is_used => return self.print(plain, arguments),
            // The library's functions set `errno`.
            _ if (name == "pow" || ON_REALS.iter().any(|it| it.0 == name))
                && !self.body.is_in_initial_value
                && self.uses("__errno_location") =>
            {
                return Ok(None);
            }
            ("pow", [_, _]) => {
                return self.arguments(arguments, [Ty::Double; 2]).map(|it| {
                    Some(Operand {
                        expr: self.body.apply(Op::Pow, it),
                        ty: Ty::Double,
                    })
                });
            }
            (_, [_]) if let Some(&(_, op)) = ON_REALS.iter().find(|it| it.0 == plain) => {
                return self.arguments(arguments, [Ty::Double]).map(|it| {
                    Some(Operand {
                        expr: self.body.apply(op, it),
                        ty: Ty::Double,
                    })
                });
            }
            _ if plain != name => return self.compiler_builtin(plain, arguments),
            _ => return Ok(None),
        }
        Ok(Some(VOID))
    }

    fn reach_error(&mut self, name: &str, may_return: bool) -> Result<Operand<'a>> {
        // If assertions are not checked, the run goes on after a body that does nothing.
        let goes_on = if may_return {
            self.havoc(Type::Bool, format!("whether `{name}` returns"))
        } else {
            Expr::bool(false)
        };
        self.check(goes_on, Kind::Assertion, format!("a call of `{name}`"));
        if !may_return {
            self.body.emit(Action::Halt(int(Type::I32, super::ABORTED)));
        }
        Ok(Operand {
            expr: int(Type::I32, 0),
            ty: INT,
        })
    }

    fn nondeterministic(&mut self, name: &'a str, suffix: &str) -> Result<Option<Operand<'a>>> {
        let model = self.layouts.model;
        let named = match (suffix, suffix.trim_start_matches('u')) {
            ("bool" | "_Bool", _) => Some(Ty::Bool),
            ("float", _) => Some(Ty::Float),
            ("double", _) => Some(Ty::Double),
            ("unsigned", _) => Some(UNSIGNED),
            ("size_t", _) => Some(model.word(false)),
            (_, base) => {
                let ranks = [
                    ("char", Rank::Byte),
                    ("short", Rank::Short),
                    ("int", Rank::Int),
                    ("long", Rank::Long),
                    ("longlong", Rank::LongLong),
                ];
                ranks
                    .iter()
                    .find(|it| it.0 == base)
                    .map(|it| model.integer(it.1, base == suffix))
            }
        };
        let ty = match self.symbol(name)? {
            Some(Symbol::Linked(Ty::Function(signature))) => Some(signature.result),
            _ => named,
        };
        let Some((scalar, ty)) = named.or(ty).and_then(Ty::scalar).zip(ty) else {
            return Ok(None);
        };
        let expr = self.havoc(scalar, format!("`{name}()`"));
        self.convert(
            Operand {
                expr,
                ty: named.unwrap_or(ty),
            },
            ty,
        )
        .map(Some)
    }

    /// Gives null for a size that no address space has room for. In a task, allocation never fails.
    fn allocate_on_heap(
        &mut self,
        size: Expr,
        overflows: Expr,
        function: &str,
    ) -> Result<Operand<'a>> {
        let is_zeroed = function == "calloc";
        // Each way round the allocation has its own result.
        let mut bypasses = Vec::new();
        if self.options.is_task
            || !self.program.is_users(self.body.span) && self.body.proc.name != function
        {
            self.body.unless(
                overflows.negated(),
                Action::Unsupported("a `calloc` whose size overflows".to_owned()),
            );
            if self.options.leaks != crate::Leaks::Ignored {
                self.call_library("__scoopc_count_blocks", vec![number(1)])?;
            }
        } else {
            let address_space = if self.layouts.model == DataModel::Lp64 {
                1 << 47
            } else {
                1 << 31
            };
            let is_vast = self
                .body
                .apply(Op::Le, [int(U64, address_space), size.clone()]);
            let fails = self.body.apply(Op::Or, [overflows, is_vast]);
            if fails.truth() != Some(false) {
                let [success, failure] = [(); 2].map(|()| self.body.location());
                self.body.branch(fails, failure, success);
                self.call_library("__scoopc_fail", vec![number(ENOMEM)])?;
                bypasses.push((std::mem::replace(&mut self.body.here, success), NULL));
            }
        }
        if !self.options.is_task && self.uses("__scoopc_rule_out_reuse") {
            let expr = self.body.to(Type::I64, size.clone());
            let arguments = vec![
                Operand {
                    expr,
                    ty: LONG_LONG,
                },
                number(is_zeroed.into()),
            ];
            let kept = self
                .call_library("__scoopc_take_kept_block", arguments)?
                .expr;
            let (is_none, [fresh, again]) = (
                self.body.apply(Op::Eq, [kept.clone(), NULL]),
                [(); 2].map(|()| self.body.location()),
            );
            self.body.branch(is_none, fresh, again);
            bypasses.push((again, kept));
        }
        let block = self.allocate(size, is_zeroed, function);
        if let (Expr::Var(result), [_, ..]) = (&block.expr, &bypasses[..]) {
            let end = self.body.location();
            for (start, address) in bypasses {
                self.body.jump(end, start);
                self.body.emit(Action::Assign(*result, address));
            }
            self.body.flow_into(end);
        }
        Ok(block)
    }

    pub(super) fn allocate(&mut self, size: Expr, zeroed: bool, function: &str) -> Operand<'a> {
        let storage = if function == "alloca" {
            Storage::Stack
        } else {
            Storage::Heap
        };
        let block = self.program.blocks.push(Block {
            name: function.to_owned(),
            storage,
            shape: Arc::new(Shape::Plain),
            alignment: MALLOC_ALIGNMENT,
        });
        let (size, result) = (
            self.body.to(Type::I64, size),
            self.body.temporary(Type::Addr),
        );
        if function == "alloca" {
            self.prepare_alloca(result);
        }
        self.body.fresh_block = Some((result, block, size.constant().map(Value::bits)));
        self.body.memory(MemoryAction::New {
            result,
            block,
            size,
            zeroed,
        });
        Operand {
            expr: Expr::Var(result),
            ty: POINTER,
        }
    }
}

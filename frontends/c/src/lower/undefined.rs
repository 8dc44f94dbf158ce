//! Calls of functions that have no definition.

use super::body::int;
use super::{Compiler, Operand};
use crate::DataModel;
use crate::error::Result;
use crate::types::{Signature, Ty};
use scoopc_ir::*;

/// The spelling of an input in CBMC and ESBMC.
const INPUT_PREFIX: &str = "nondet_";
/// A run guesses that a pointer from such a function leads to so many zeroes.
const GUESSED_BYTES: i64 = 4096;
/// GCC knows the types of these without a header.
const KNOWN_TO_COMPILERS: &str = "malloc calloc realloc aligned_alloc memchr memcpy memmove memset \
    strcat strchr strcpy strdup strncat strncpy strndup strpbrk strrchr strstr";

impl<'a> Compiler<'a> {
    pub(super) fn call_undefined(&mut self, name: &str, ty: Ty<'a>) -> Result<Operand<'a>> {
        let is_stub = self
            .options
            .stubs
            .iter()
            .any(|it| it == name || it == "all");
        let is_input = name.starts_with(INPUT_PREFIX);
        if !is_input && !is_stub {
            self.pass_over(name);
        } else if !is_input && self.program.stubs.iter().all(|it| it != name) {
            self.program.stubs.push(name.to_owned());
        }
        let expr = match ty.scalar() {
            None if ty != Ty::Void => self.place_for_result(ty)?,
            Some(scalar) if is_input || is_stub => self.havoc(scalar, format!("`{name}()`")),
            Some(Type::Addr) => {
                self.allocate(int(Type::I64, GUESSED_BYTES), true, name)
                    .expr
            }
            scalar => Expr::zero(scalar.unwrap_or(Type::Addr)),
        };
        Ok(Operand { expr, ty })
    }

    /// Without a declaration, a compiler takes the result for an `int`, which loses half of an address.
    pub(super) fn doubt_undeclared(&mut self, name: &str, ty: Ty<'a>) {
        let loses_result = matches!(
            ty,
            Ty::Function(Signature {
                result: Ty::Pointer(_),
                ..
            })
        ) && self.layouts.model == DataModel::Lp64
            && !name.starts_with("__")
            && !KNOWN_TO_COMPILERS.split_whitespace().any(|it| it == name);
        if loses_result && !self.options.is_task && self.program.is_users(self.body.span) {
            let is_run = self.is_plain_run();
            let what =
                format!("a call of `{name}`, which returns a pointer and has no declaration");
            self.body.unless(is_run, Action::Unsupported(what));
        }
    }

    /// A proof stops here. A single run goes on, as a guess.
    fn pass_over(&mut self, name: &str) {
        let is_run = self.is_plain_run();
        let guess = self.fixed_input(InputKind::UndefinedCall, name, 0);
        let what = format!("a call of `{name}`, which has no definition");
        self.body.unless(is_run, Action::Unsupported(what));
        self.body.emit(Action::Havoc(None, guess));
    }

    fn fixed_input(&mut self, kind: InputKind, description: &str, value: i64) -> InputId {
        self.program.inputs.push(Input {
            description: description.to_owned(),
            kind,
            ty: Type::I32,
            range: Some(value..=value),
        })
    }

    /// Whether the run is not a proof's.
    pub(super) fn is_plain_run(&mut self) -> Expr {
        let input = self.fixed_input(InputKind::AnyLayout, "whether the run is a proof's", 1);
        let is_proof = (self.body).compute(Type::I32, |var| Action::Havoc(Some(var), input));
        self.body.apply(Op::Eq, [is_proof, int(Type::I32, 0)])
    }

    /// A procedure to stand for one whose address is taken.
    pub(super) fn undefined_function(
        &mut self,
        name: &'a str,
        signature: &'a Signature<'a>,
    ) -> Result<ProcId> {
        if let Some(&known) = self.undefined.get(name) {
            return Ok(known);
        }
        let proc = self.program.procs.push(Proc::new(name.to_owned()));
        self.undefined.insert(name, proc);
        self.signatures.insert(proc, signature);
        let body = self.new_body(proc, self.body.unit, signature.lowered());
        self.define(proc, body, |this| {
            let given = this.call_undefined(name, signature.result)?;
            if let Some(result) = this.body.proc.result {
                this.body.emit(Action::Assign(result, given.expr));
            }
            Ok(())
        })?;
        Ok(proc)
    }
}

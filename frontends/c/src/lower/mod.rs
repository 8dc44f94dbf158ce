//! Checks types and builds the IR in one pass, from `main` outwards.

mod alloca;
mod arithmetic;
mod assembly;
mod atomic_builtins;
mod atomics;
mod bits;
mod body;
mod builtins;
mod call;
mod choice;
mod classify;
mod compare;
mod convert;
mod declaration;
mod declarator;
mod expression;
mod finish;
mod function;
mod initializer;
mod int128;
mod intrinsic;
mod jumps;
mod labels;
mod long_double;
mod names;
mod overflow;
mod place;
mod primitive;
mod print;
mod scope;
mod special;
mod specifiers;
mod statement;
mod statics;
mod unions;
mod wide_text;

use crate::Options;
use crate::error::{Fault, Result};
use crate::layout::Layouts;
use crate::syntax::outline::Outline;
use crate::syntax::token::Tokens;
use crate::syntax::{Fragment, Node, Parser};
use crate::types::{RecordId, Signature, Ty};
use body::Body;
use bumpalo::Bump;
use foldhash::HashMap;
use indexmap::IndexMap;
use names::{Entity, Unit};
use scoopc_ir::{BlockId, Caveat, Dialect, Expr, GlobalId, ProcId, Program, Span, Type};

/// The exit status after `abort`, as a shell shows it.
const ABORTED: i64 = 134;

/// A value. That of a record is its address. The IR's type of an integer may still be `bool`,
/// or `addr` after a cast: see [`Compiler::exact`].
#[derive(Clone)]
struct Operand<'a> {
    expr: Expr,
    ty: Ty<'a>,
}

/// Work that waits, so that chains of references need no recursion.
enum Pending<'a> {
    Function(ProcId, usize, &'a Node<'a>),
    Value(BlockId, usize, Ty<'a>, &'a Node<'a>),
}

pub(crate) struct Compiler<'a> {
    arena: &'a Bump,
    options: &'a Options,
    parser: Parser<'a>,
    /// The user's translation units, and last the library.
    units: Vec<Unit<'a>>,
    layouts: Layouts<'a>,
    /// The unit and item that define a record, until it is needed.
    deferred_records: HashMap<RecordId, (usize, usize)>,
    /// By name, and by unit if the linkage is internal.
    entities: HashMap<(Option<usize>, &'a str), Entity<'a>>,
    signatures: HashMap<ProcId, &'a Signature<'a>>,
    /// The functions whose address is taken.
    addressed: IndexMap<ProcId, BlockId>,
    /// The procedures that make indirect calls, by their parameters and result.
    dispatchers: IndexMap<(Vec<Type>, Option<Type>), ProcId>,
    strings: HashMap<Vec<u8>, BlockId>,
    /// Each holds the address of a thread's copy of the static block.
    thread_locals: Vec<(GlobalId, BlockId)>,
    /// They make and drop a thread's copies.
    thread_hooks: [ProcId; 2],
    pending: Vec<Pending<'a>>,
    /// Something unsupported that happens before `main`.
    fault_at_start: Option<Fault>,
    labels: crate::Labels,
    jumps: jumps::Jumps,
    program: Program,
    body: Body<'a>,
}

impl<'a> Compiler<'a> {
    pub fn compile(
        arena: &'a Bump,
        units: Vec<Tokens<'a>>,
        start: Span,
        mut program: Program,
        options: &'a Options,
    ) -> Result<(Program, crate::Labels)> {
        program.dialect = Dialect::Threads {
            address_bytes: options.data_model.address_bytes(),
        };
        let [_, thread_hooks @ ..] = ["start", "start of a thread", "end of a thread"]
            .map(|name| program.procs.push(scoopc_ir::Proc::new(name.to_owned())));
        let mut compiler = Compiler {
            arena,
            options,
            parser: Parser::new(arena, options.stack_bytes.unwrap_or(crate::STACK_BYTES)),
            units: units
                .into_iter()
                .map(|tokens| Unit::new(Outline::of(tokens)))
                .collect(),
            layouts: Layouts {
                model: options.data_model,
                records: Default::default(),
            },
            deferred_records: HashMap::default(),
            entities: HashMap::default(),
            signatures: HashMap::default(),
            addressed: IndexMap::new(),
            dispatchers: IndexMap::new(),
            strings: HashMap::default(),
            thread_locals: Vec::new(),
            thread_hooks,
            pending: Vec::new(),
            fault_at_start: None,
            labels: Vec::new(),
            jumps: Default::default(),
            program,
            body: Body::new("", 0, start),
        };
        compiler.whole_program()?;
        compiler.add_unwinding();
        Ok((compiler.program, compiler.labels))
    }

    fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Fault::error(self.body.span, message))
    }

    fn unsupported<T>(&self, what: impl Into<String>) -> Result<T> {
        Err(Fault::unsupported(self.body.span, what))
    }

    fn caveat(&mut self, caveat: Caveat) {
        if self.program.caveats.iter().all(|it| it.0 != caveat) {
            self.program.caveats.push((caveat, self.body.span));
        }
    }

    fn pointer_to(&self, ty: Ty<'a>) -> Ty<'a> {
        Ty::Pointer(self.arena.alloc(ty))
    }

    /// Parses tokens in the current scope.
    fn parse(&mut self, tokens: Tokens<'a>, fragment: Fragment) -> Result<&'a Node<'a>> {
        if tokens.is_empty() {
            return self.error("something is missing here");
        }
        let (body, unit) = (&self.body, &self.units[self.body.unit]);
        self.parser
            .parse(tokens, fragment, &|name| body.is_typedef(name, unit))
    }

    /// Works with another body in place of the current one, and gives that back too.
    fn within<T>(&mut self, body: Body<'a>, work: impl FnOnce(&mut Self) -> T) -> (T, Body<'a>) {
        let outer = std::mem::replace(&mut self.body, body);
        let result = work(self);
        (result, std::mem::replace(&mut self.body, outer))
    }

    fn at_file_scope<T>(&mut self, unit: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Body::new("", unit, self.body.span), work).0
    }

    /// Translates code that never runs, for its type or its constant value.
    fn detached<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (here, alive) = (self.body.here, self.body.alive);
        self.body.here = self.body.location();
        let result = work(self);
        (self.body.here, self.body.alive) = (here, alive);
        result
    }
}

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
mod endless;
mod enumeration;
mod expression;
mod finish;
mod footprint;
mod function;
mod initializer;
mod int128;
mod interruptions;
mod intrinsic;
mod jumps;
mod labels;
mod library_calls;
mod link;
mod long_double;
mod names;
mod objects;
mod order;
mod overflow;
mod place;
mod primitive;
mod print;
mod record;
mod scope;
mod special;
mod specifiers;
mod stack;
mod start;
mod statement;
mod statics;
mod thread_names;
mod undefined;
mod unions;
mod units;
mod variadic;
mod wide_text;

use crate::error::{Fault, Result};
use crate::layout::Layouts;
use crate::syntax::token::Tokens;
use crate::syntax::{Fragment, Node, Parser};
use crate::types::{RecordId, Signature, Ty};
use crate::{Labels, Options, Toolchain, library};
use body::Body;
use bumpalo::Bump;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use names::Unit;
use place::Term;
use scoopc_ir::{BlockId, Caveat, Dialect, Expr, FileId, GlobalId, ProcId, Program, Span, Type};

/// The file of the code that the compiler adds.
const START: &str = "<start>";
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
#[derive(Clone, Copy)]
enum Pending<'a> {
    Start,
    Function(ProcId, usize, &'a Node<'a>),
    Value(BlockId, usize, Ty<'a>, &'a Node<'a>),
}

pub(crate) struct Compiler<'a> {
    arena: &'a Bump,
    options: &'a Options,
    parser: Parser<'a>,
    toolchain: &'a dyn Toolchain,
    /// The first is the user's first.
    units: Vec<Unit<'a>>,
    /// The candidates that have become part of the program.
    pulled_units: Vec<usize>,
    file_ids: HashMap<String, FileId>,
    source_texts: HashMap<FileId, Option<crate::SourceText<'a>>>,
    constructors: Vec<start::Constructor<'a>>,
    layouts: Layouts<'a>,
    /// The unit and item that define a record, until it is needed.
    deferred_records: HashMap<RecordId, (usize, usize)>,
    /// What each unit's definitions have been compiled to, and what the names that it uses stand for.
    entities: HashMap<(usize, &'a str), Term<'a>>,
    references: HashMap<(usize, &'a str), Option<Term<'a>>>,
    undefined: HashMap<&'a str, ProcId>,
    /// See [`Compiler::uses`].
    used: HashSet<&'a str>,
    /// The procedure that is being compiled; those that have asked about each subject; and those
    /// whose answer has changed since.
    current: Option<ProcId>,
    dependents: HashMap<&'a str, Vec<ProcId>>,
    outdated: Vec<ProcId>,
    sources: HashMap<ProcId, Pending<'a>>,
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
    labels: Labels,
    jumps: jumps::Jumps,
    orders: order::Orders,
    /// For the user's functions, and the variable that [counts](stack) them.
    frame_bytes: IndexMap<ProcId, i64>,
    spent_stack: Option<GlobalId>,
    program: Program,
    body: Body<'a>,
}

impl<'a> Compiler<'a> {
    pub fn compile(
        arena: &'a Bump,
        units: Vec<crate::Unit>,
        options: &'a Options,
        toolchain: &'a dyn Toolchain,
    ) -> std::result::Result<(Program, Labels), crate::Error> {
        let start = Span {
            file: FileId::from_u32(0),
            line: 1,
            column: 1,
        };
        let address_bytes = options.data_model.address_bytes();
        let mut program = Program {
            dialect: Dialect::Threads { address_bytes },
            ..Program::default()
        };
        let [_, thread_hooks @ ..] = ["start", "start of a thread", "end of a thread"]
            .map(|name| program.procs.push(scoopc_ir::Proc::new(name.to_owned())));
        let mut compiler = Compiler {
            arena,
            options,
            parser: Parser::new(arena, options.stack_bytes.unwrap_or(crate::STACK_BYTES)),
            toolchain,
            units: Vec::new(),
            pulled_units: Vec::new(),
            file_ids: HashMap::default(),
            source_texts: HashMap::default(),
            constructors: Vec::new(),
            layouts: Layouts {
                model: options.data_model,
                records: Default::default(),
            },
            deferred_records: HashMap::default(),
            entities: HashMap::default(),
            references: HashMap::default(),
            undefined: HashMap::default(),
            used: HashSet::default(),
            current: None,
            dependents: HashMap::default(),
            outdated: Vec::new(),
            sources: HashMap::default(),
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
            orders: Default::default(),
            frame_bytes: IndexMap::new(),
            spent_stack: None,
            program,
            body: Body::new("", 0, start),
        };
        compiler.file_named(START, false);
        let compiled = (units.into_iter())
            .try_for_each(|unit| compiler.add_unit(unit, units::Role::Program))
            .and_then(|()| compiler.add_library(library::CORE.to_owned(), false))
            .and_then(|()| compiler.whole_program());
        match compiled {
            Ok(()) => Ok((compiler.program, compiler.labels)),
            Err(Fault {
                span,
                message,
                is_error,
            }) => Err(crate::Error {
                message: if is_error {
                    message
                } else {
                    format!("not supported: {message}")
                },
                position: compiler.program.position(span),
            }),
        }
    }

    fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Fault::error(self.body.span, message))
    }

    fn unsupported<T>(&self, what: impl Into<String>) -> Result<T> {
        Err(Fault::unsupported(self.body.span, what))
    }

    /// Whether the program is written to be run, and not for a verifier.
    fn is_native(&mut self) -> bool {
        !self.options.is_task && !self.uses("reach_error")
    }

    fn caveat(&mut self, caveat: Caveat) {
        if self.program.caveats.iter().all(|it| it.0 != caveat) {
            self.program.caveats.push((caveat, self.body.span));
        }
    }

    fn assume(&mut self, sentence: String) {
        if !self.program.assumptions.contains(&sentence) {
            self.program.assumptions.push(sentence);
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

//! The values that a thread has lately used, which explain a false assertion or an endless wait.

use super::names::{place, show};
use crate::World;
use crate::interpret::Turn;
use foldhash::HashMap;
use scoopc_ir::*;
use scoopc_jit::Frame;
use scoopc_schedule::Actor;

const MAX_OPERANDS: usize = 10;
/// So many of the last reads before a wait are taken for its condition.
const READS_OF_CONDITION: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Variable(ProcId, Var),
    Memory(u64),
    Result(ProcId),
    /// With the left operand. The value is the right one.
    Comparison(Op, u64, Novelty),
}

/// What a comparison shows beyond the values of its variables.
#[derive(Clone, Copy, PartialEq)]
enum Novelty {
    ComputedValue,
    /// It may be a macro or an enumerator, whose value the source does not show.
    Constant(i64),
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    source: Source,
    span: Span,
    ty: Type,
    bits: u64,
}

/// By thread and depth.
#[derive(Default)]
pub(super) struct Operands(HashMap<(Actor, usize), Vec<Operand>>);

/// Whether it is more than a constant or a variable, which are shown anyway.
fn is_computed(expr: &Expr) -> bool {
    match expr {
        Expr::Apply(Op::To(_), _, operands) => is_computed(&operands[0]),
        _ => matches!(expr, Expr::Apply(..)),
    }
}

fn novelty(op: Op, ty: Type, sides: [&Expr; 2]) -> Option<Novelty> {
    let constant = sides.iter().find_map(|side| side.constant());
    match constant.map(Value::bits) {
        _ if ty == Type::Text => None,
        // That is how a truth value is tested.
        Some(0) if matches!(op, Op::Eq | Op::Ne) => None,
        _ if sides.into_iter().any(is_computed) => Some(Novelty::ComputedValue),
        number => number
            .filter(|_| matches!(ty, Type::Int(_)))
            .map(Novelty::Constant),
    }
}

impl Operand {
    /// What is in memory now, if the address is valid.
    pub fn at(address: u64, ty: Type, span: Span, world: &World) -> Option<Operand> {
        let size = world.executable.program.size_of(ty);
        let is_valid = size > 0 && world.memory.allows(address, size.into(), false);
        is_valid.then(|| Operand {
            source: Source::Memory(address),
            span,
            ty,
            bits: ty.loaded(world.memory.load(address, size)),
        })
    }

    pub fn address(&self) -> Option<u64> {
        match self.source {
            Source::Memory(address) => Some(address),
            _ => None,
        }
    }

    pub fn named(&self, world: &World) -> NamedValue {
        let (procs, value) = (
            &world.executable.program.procs,
            show(world, self.ty, self.bits),
        );
        let name = match self.source {
            Source::Variable(proc, var) => procs[proc].vars[var].name.clone().unwrap_or_default(),
            Source::Memory(address) => place(world, address, false),
            Source::Result(proc) => format!("{}(...)", procs[proc].name),
            Source::Comparison(op, left, _) => {
                let symbol = match op {
                    Op::Eq => "==",
                    Op::Ne => "!=",
                    Op::Lt => "<",
                    _ => "<=",
                };
                let ty = if self.ty == Type::Addr {
                    Type::I64
                } else {
                    self.ty
                };
                let truth = op.on_bits(ty, left, self.bits) != 0;
                return NamedValue {
                    name: format!("{} {symbol} {value}", show(world, self.ty, left)),
                    value: truth.to_string(),
                };
            }
        };
        NamedValue { name, value }
    }
}

impl Operands {
    fn add(&mut self, frame: (Actor, usize), operand: Operand) {
        let operands = self.0.entry(frame).or_default();
        let is_comparison = |operand: &Operand| matches!(operand.source, Source::Comparison(..));
        operands.retain(|old| {
            old.source != operand.source && !(is_comparison(old) && is_comparison(&operand))
        });
        operands.drain(..operands.len().saturating_sub(MAX_OPERANDS));
        operands.push(operand);
    }

    /// Looks at the thread's next edge, before it is taken.
    pub fn watch(&mut self, turn: &mut Turn, top: Frame) {
        let (program, depth) = (turn.program, turn.thread.frames.len());
        let (proc, frame) = (&program.procs[top.proc], (turn.me, depth));
        let Some(edge) = top.edge(program) else {
            self.0.remove(&frame);
            let call = depth
                .checked_sub(2)
                .and_then(|caller| turn.thread.frames[caller].edge(program));
            if let Some((call, var)) = call
                .zip(proc.result)
                .filter(|(call, _)| program.is_users(call.span) && call.action.defined().is_some())
            {
                let (source, bits) = (Source::Result(top.proc), turn.thread.slots[top.slot(var)]);
                self.add(
                    (turn.me, depth - 1),
                    Operand {
                        source,
                        span: call.span,
                        ty: proc.vars[var].ty,
                        bits,
                    },
                );
            }
            return;
        };
        let span = edge.span;
        if !program.is_users(span) {
            return;
        }
        for expr in edge.action.operands() {
            expr.for_each_var(&mut |var| {
                if let Variable { name: Some(_), ty } = proc.vars[var] {
                    let (source, bits) = (
                        Source::Variable(top.proc, var),
                        turn.thread.slots[top.slot(var)],
                    );
                    self.add(
                        frame,
                        Operand {
                            source,
                            span,
                            ty,
                            bits,
                        },
                    );
                }
            });
        }
        match &edge.action {
            Action::Memory(MemoryAction::Read(var, address, _)) => {
                let read = Operand::at(
                    turn.evaluate(top, address),
                    proc.vars[*var].ty,
                    span,
                    turn.world,
                );
                read.into_iter()
                    .for_each(|operand| self.add(frame, operand));
            }
            Action::Assume(condition) | Action::Check(condition, _)
                if let Some((op, ty, [left, right])) = condition.comparison()
                    && let Some(novelty) = novelty(op, ty, [left, right]) =>
            {
                let source = Source::Comparison(op, turn.evaluate(top, left), novelty);
                self.add(
                    frame,
                    Operand {
                        source,
                        span,
                        ty,
                        bits: turn.evaluate(top, right),
                    },
                );
            }
            _ => {}
        }
    }

    /// The thread's last read has got an older value than the one in memory.
    pub fn correct_last_read(&mut self, turn: &Turn, bits: u64) {
        let operands = self.0.get_mut(&(turn.me, turn.thread.frames.len()));
        if let Some(last) = operands
            .and_then(|all| all.last_mut())
            .filter(|last| last.address().is_some())
        {
            last.bits = bits;
        }
    }

    /// Those of the innermost frame in the user's code, from the latest.
    fn latest(&self, world: &World, actor: Actor) -> impl Iterator<Item = &Operand> {
        let program = world.executable.program;
        let is_users = |frame: &Frame| {
            frame
                .edge(program)
                .is_some_and(|edge| program.is_users(edge.span))
        };
        let depth = world.threads[actor as usize]
            .frames
            .iter()
            .rposition(is_users)
            .map_or(0, |index| index + 1);
        self.0.get(&(actor, depth)).into_iter().flatten().rev()
    }

    /// Those on the line where the thread fails, from the column of the fault on, that its message does not show.
    pub fn of_fault(&self, world: &World, span: Span, message: &str) -> Vec<Operand> {
        let is_news = |operand: &&Operand| match operand.source {
            Source::Comparison(_, _, Novelty::Constant(number)) => {
                let mut numbers = message.split(|it: char| !it.is_ascii_digit());
                !numbers.any(|it| it.parse() == Ok(number.unsigned_abs()))
            }
            _ => true,
        };
        let on_line = self
            .latest(world, world.running)
            .take_while(|it| (it.span.file, it.span.line) == (span.file, span.line));
        let mut operands = Vec::from_iter(
            on_line
                .filter(|it| it.span.column >= span.column)
                .filter(is_news)
                .copied(),
        );
        operands.reverse();
        operands
    }

    /// What the thread has read, or got from the user's functions, just before it began to wait, with the values that are there now.
    pub fn of_wait(&self, world: &World, actor: Actor) -> Vec<Operand> {
        let reads = self.latest(world, actor).filter(|it| it.ty != Type::Addr);
        let now = reads.filter_map(|operand| match operand.source {
            Source::Memory(address) => Operand::at(address, operand.ty, operand.span, world),
            Source::Result(proc) => world.executable.program.procs[proc]
                .routine
                .map(|_| *operand),
            _ => None,
        });
        now.take(READS_OF_CONDITION).collect()
    }
}

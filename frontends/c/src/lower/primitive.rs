//! The functions `__scoopc_NAME` that the library is written with.

use super::body::int;
use super::convert::VOID;
use super::intrinsic::Arguments;
use super::place::{At, Term};
use super::start::Moment;
use super::{Compiler, Operand};
use crate::Leaks;
use crate::error::Result;
use crate::types::*;
use scoopc_ir::*;

impl<'a> Compiler<'a> {
    pub(super) fn primitive(
        &mut self,
        name: &str,
        arguments: Arguments<'a>,
    ) -> Result<Option<Operand<'a>>> {
        use {MemoryAction::*, ThreadAction::*};
        let mode = if name.ends_with("_shared") {
            LockMode::Shared
        } else {
            LockMode::Exclusive
        };
        let mut result = None;
        let mut gives = |this: &mut Self, ty: Ty<'a>| {
            result
                .insert((this.body.temporary(ty.scalar().unwrap_or(Type::Addr)), ty))
                .0
        };
        let action = match name.trim_end_matches("_shared") {
            "uses" => {
                let expr = Expr::bool(arguments.iter().any(|it| self.uses(it.first().text)));
                return Ok(Some(Operand { expr, ty: INT }));
            }
            "if_used" if let [symbol, then, otherwise @ ..] = arguments => {
                let is_used = self.uses(symbol.first().text);
                let chosen = if is_used {
                    Some(then)
                } else {
                    otherwise.first()
                };
                let zero = Operand {
                    expr: int(Type::I32, 0),
                    ty: INT,
                };
                return chosen.map_or(Ok(zero), |it| self.value(it)).map(Some);
            }
            "assume" => {
                self.assume(self.wording(arguments.first()));
                return Ok(Some(VOID));
            }
            "drops_deadline" => {
                self.caveat(Caveat::LateTimeout);
                return Ok(Some(VOID));
            }
            "destructors" => return self.call_constructors(Moment::Exit).map(|()| Some(VOID)),
            "rarely" => {
                let expr = self.rarely(self.wording(arguments.first()));
                return Ok(Some(Operand { expr, ty: Ty::Bool }));
            }
            "progress" => Action::Thread(Progress),
            "limit_stack" => {
                let [size] = self.arguments(arguments, [LONG_LONG])?;
                self.limit_stack(size)
            }
            "read_file" => {
                let [path, position] = self.arguments(arguments, [POINTER, LONG_LONG])?;
                let path = self.text_at(path);
                Action::Memory(ReadFile {
                    result: gives(self, LONG_LONG),
                    path,
                    position,
                })
            }
            "load_file" => {
                let [to, path, size] = self.arguments(arguments, [POINTER, POINTER, LONG_LONG])?;
                self.load_file(to, path, size);
                return Ok(Some(VOID));
            }
            "is_task" | "is_native" | "counts_blocks" | "allows_unfreed_blocks" => {
                let expr = Expr::bool(match name {
                    "is_task" => self.options.is_task,
                    "is_native" => self.is_native(),
                    "counts_blocks" => self.options.leaks != Leaks::Ignored,
                    _ => self.options.leaks == Leaks::Lost,
                });
                return Ok(Some(Operand { expr, ty: INT }));
            }
            "same_object" => {
                let addresses = self.arguments(arguments, [POINTER; 2])?;
                let expr = self.body.apply(Op::SameBlock, addresses);
                return Ok(Some(Operand { expr, ty: INT }));
            }
            "format" => return self.formatted_character(arguments).map(Some),
            "start_thread" | "end_thread" => {
                let callee = Callee::Direct(self.thread_hooks[usize::from(name == "end_thread")]);
                Action::Call {
                    result: None,
                    callee,
                    args: Vec::new(),
                    kind: CallKind::Local,
                }
            }
            "spawn" => {
                let Some(Term {
                    at: At::Function(proc),
                    ..
                }) = arguments.first().map(|it| self.term(it)).transpose()?
                else {
                    return Ok(None);
                };
                let args = arguments[1..].iter().map(|it| self.value_as(it, POINTER));
                let args = args.collect::<Result<_>>()?;
                Action::Thread(Spawn {
                    result: Some(gives(self, UNSIGNED)),
                    proc,
                    args,
                })
            }
            "join" => self.arguments(arguments, [UNSIGNED]).map(|[thread]| {
                Action::Thread(Join {
                    result: Some(gives(self, POINTER)),
                    thread,
                })
            })?,
            "meet" => self
                .arguments(arguments, [POINTER, UNSIGNED])
                .map(|[barrier, count]| Action::Thread(Meet { barrier, count }))?,
            "current" => Action::Thread(Current(gives(self, UNSIGNED))),
            "await" => self
                .arguments(arguments, [Ty::Bool])
                .map(|[it]| Action::Thread(Await(it)))?,
            "halt" => self
                .arguments(arguments, [INT])
                .map(|[status]| Action::Halt(status))?,
            "sleep" => self
                .arguments(arguments, [LONG_LONG])
                .map(|[time]| Action::Sleep(time))?,
            "output" => self.arguments(arguments, [BYTE]).map(|[byte]| {
                let code = self.body.to(Type::U32, byte);
                Action::Output(self.body.apply(Op::FromChar, [code]))
            })?,
            "unsupported" => Action::Unsupported(self.wording(arguments.first())),
            "require" | "assert" | "defined" | "succeed" => {
                let [holds] = self.arguments(arguments, [Ty::Bool])?;
                let kind = match name {
                    "assert" => Kind::Assertion,
                    "defined" => Kind::Overflow,
                    "succeed" => Kind::ExitStatus,
                    _ => Kind::Memory,
                };
                self.check(holds, kind, self.wording(arguments.get(1)));
                return Ok(Some(VOID));
            }
            "any" | "line" | "character" | "clock" | "seconds" | "fraction" | "any_layout"
            | "sole_run" | "reuse" | "stand_in" | "approximation" | "leak" => {
                if matches!(name, "line" | "character") {
                    self.call_library("__scoopc_note_input", Vec::new())?;
                }
                let ends = self.arguments(arguments, [LONG_LONG; 2])?;
                let [Some(low), Some(high)] = ends.map(|it| it.constant().map(Value::bits)) else {
                    return self.error("the range of an input must be constant");
                };
                let kinds = [
                    ("line", InputKind::Line),
                    ("character", InputKind::Character),
                    ("clock", InputKind::FineClock),
                    ("seconds", InputKind::Seconds),
                    ("fraction", InputKind::Fraction),
                    ("any_layout", InputKind::AnyLayout),
                    ("sole_run", InputKind::SoleRun),
                    ("reuse", InputKind::Reuse),
                    ("stand_in", InputKind::StandIn),
                    ("approximation", InputKind::Approximation),
                    ("leak", InputKind::Leak),
                ];
                let kind = kinds
                    .iter()
                    .find(|it| it.0 == name)
                    .map_or(InputKind::Arbitrary, |it| it.1);
                let (own, ty) = if i32::try_from(high).is_ok() {
                    (INT, Type::I32)
                } else {
                    (LONG_LONG, Type::I64)
                };
                let input = Input {
                    description: self.wording(arguments.get(2)),
                    kind,
                    ty,
                    range: Some(low..=high),
                };
                Action::Havoc(Some(gives(self, own)), self.program.inputs.push(input))
            }
            // A read of the latest value that orders nothing. It is for single runs, which no proof has to answer for.
            "glance" => {
                let [address] = self.arguments(arguments, [POINTER])?;
                let unsigned = DataModel::Lp64.integer(Rank::Int, false);
                Action::Memory(Update {
                    old: gives(self, unsigned),
                    op: UpdateOp::Or,
                    address,
                    operand: int(Type::U32, 0),
                    order: Order::Relaxed,
                })
            }
            "copy" => self
                .arguments(arguments, [POINTER, POINTER, LONG_LONG])
                .map(|[to, from, size]| Action::Memory(Copy { to, from, size }))?,
            "fill" => self
                .arguments(arguments, [POINTER, BYTE, LONG_LONG])
                .map(|[to, byte, size]| Action::Memory(Fill { to, byte, size }))?,
            on_address => {
                let make: fn(Expr, LockMode, &mut dyn FnMut(Ty<'a>) -> Var) -> Action =
                    match on_address {
                        "free" => |at, _, _| Action::Memory(Free(at)),
                        "size" => |at, _, gives| Action::Memory(Size(gives(LONG_LONG), at)),
                        "exit" => |at, _, _| Action::Thread(Exit(at)),
                        "lock" => |at, mode, _| Action::Thread(Lock(at, mode)),
                        "try_lock" => {
                            |at, mode, gives| Action::Thread(TryLock(gives(Ty::Bool), at, mode))
                        }
                        "unlock" => |at, _, _| Action::Thread(Unlock(at)),
                        "retire" => |at, _, _| Action::Thread(Retire(at)),
                        "holds" => |at, _, gives| Action::Thread(Holds(gives(Ty::Bool), at)),
                        "enlist" => |at, _, _| Action::Thread(Enlist(at)),
                        "park" => |at, _, _| Action::Thread(Park(at)),
                        "withdraw" => |at, _, _| Action::Thread(Withdraw(at)),
                        "notify" => |condition, _, _| {
                            Action::Thread(Notify {
                                condition,
                                all: false,
                            })
                        },
                        "notify_all" => |condition, _, _| {
                            Action::Thread(Notify {
                                condition,
                                all: true,
                            })
                        },
                        _ => return Ok(None),
                    };
                let [address] = self.arguments(arguments, [POINTER])?;
                make(address, mode, &mut |ty| gives(self, ty))
            }
        };
        self.body.emit(action);
        Ok(Some(result.map_or(VOID, |(var, ty)| Operand {
            expr: Expr::Var(var),
            ty,
        })))
    }

    /// Repeats `step` with a count from 0, until it branches to the location that it is given.
    fn repeat(&mut self, stride: i64, mut step: impl FnMut(&mut Self, Expr, Loc)) {
        let (count, [head, end]) = (
            self.body.temporary(Type::I64),
            [(); 2].map(|()| self.body.location()),
        );
        self.body.emit(Action::Assign(count, int(Type::I64, 0)));
        self.body.flow_into(head);
        step(self, Expr::Var(count), end);
        let next = self
            .body
            .apply(Op::Add, [Expr::Var(count), int(Type::I64, stride)]);
        self.body.emit(Action::Assign(count, next));
        self.body.jump(head, end);
    }

    /// The string at the address, as a text of the IR.
    fn text_at(&mut self, address: Expr) -> Expr {
        let (text, byte_type) = (self.body.temporary(Type::Text), Type::int(8, false));
        self.body.emit(Action::Assign(text, Expr::zero(Type::Text)));
        self.repeat(1, |Compiler { body, .. }, index, end| {
            let place = body.apply(Op::Offset, [address.clone(), index]);
            let byte = body.read(byte_type, place, Order::Plain);
            let (goes_on, next) = (
                body.apply(Op::Ne, [byte.clone(), int(byte_type, 0)]),
                body.location(),
            );
            body.branch(goes_on, next, end);
            let code = body.to(Type::U32, byte);
            let letter = body.apply(Op::FromChar, [code]);
            let longer = body.apply(Op::Add, [Expr::Var(text), letter]);
            body.emit(Action::Assign(text, longer));
        });
        Expr::Var(text)
    }

    /// Copies a file of this size into memory, 8 bytes at a time.
    fn load_file(&mut self, to: Expr, path: Expr, size: Expr) {
        let path = self.text_at(path);
        self.repeat(8, |Compiler { body, .. }, position, end| {
            let (goes_on, next) = (
                body.apply(Op::Lt, [position.clone(), size.clone()]),
                body.location(),
            );
            body.branch(goes_on, next, end);
            let (path, place) = (
                path.clone(),
                body.apply(Op::Offset, [to.clone(), position.clone()]),
            );
            let word = body.compute(Type::I64, |result| {
                Action::Memory(MemoryAction::ReadFile {
                    result,
                    path,
                    position,
                })
            });
            body.memory(MemoryAction::Write(place, Type::I64, word, Order::Plain));
        });
    }
}

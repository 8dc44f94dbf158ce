//! What only a call's own types tell of the objects that it gives to the library: their bounds, and
//! whether they hold locks.

use super::body::int;
use super::expression::operator;
use super::place::{At, Term};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::types::*;
use scoopc_ir::*;

/// What the library has `_init` and `_destroy` for.
const OBJECTS: [&str; 7] = [
    "pthread_mutex",
    "pthread_cond",
    "pthread_rwlock",
    "pthread_barrier",
    "sem",
    "mtx",
    "cnd",
];

/// How much of an argument's array a function has used.
#[derive(Clone, Copy)]
enum Extent {
    /// As many bytes as this argument says.
    Size(usize),
    /// As many as its result says.
    Result,
    /// As many items as its result says, whose size is the second argument.
    Items,
    /// A string with its end.
    Text,
    /// The same, if the function has a positive result.
    TextOnSuccess,
}

fn extent(function: &str, argument: usize) -> Option<Extent> {
    Some(match (function, argument) {
        ("memcpy" | "memmove" | "mempcpy" | "memcmp", 0 | 1)
        | ("memset" | "strncpy" | "stpncpy", 0) => Extent::Size(2),
        ("bzero" | "explicit_bzero", 0) => Extent::Size(1),
        ("read" | "pread" | "recv" | "recvfrom" | "write" | "pwrite" | "send" | "sendto", 1) => {
            Extent::Result
        }
        ("fread" | "fwrite", 0) => Extent::Items,
        ("strcpy" | "stpcpy" | "strcat", 0 | 1)
        | ("strncat" | "strlen" | "strdup" | "sprintf" | "vsprintf", 0) => Extent::Text,
        ("snprintf" | "vsnprintf" | "fgets" | "strftime", 0) => Extent::TextOnSuccess,
        _ => return None,
    })
}

/// Whether the format has `%s` or `%[` for the argument, which counts from 0.
fn scans_text(format: &[u8], argument: usize) -> bool {
    let format = String::from_utf8_lossy(format).replace("%%", "");
    let mut conversions = format
        .split('%')
        .skip(1)
        .filter(|rest| !rest.starts_with('*'));
    conversions.nth(argument).is_some_and(|rest| {
        rest.trim_start_matches(char::is_numeric)
            .starts_with(['s', '['])
    })
}

/// A member of a record, which an argument points into.
pub struct MemberArray {
    start: Var,
    bytes: u64,
}

impl<'a> Compiler<'a> {
    /// The value of an argument, and notes the array if it is `member`, `member + index` or `&member[index]`.
    pub(super) fn argument(
        &mut self,
        node: &'a Node<'a>,
        member: &mut Option<MemberArray>,
    ) -> Result<Operand<'a>> {
        let node = node.without_parentheses();
        let base = match (node.kind, operator(node)) {
            ("binary_expression", "+") => node.get("left"),
            ("pointer_expression", "&") => node
                .get("argument")
                .filter(|it| it.kind == "subscript_expression")
                .and_then(|it| it.get("argument")),
            _ => Some(node),
        };
        let outer = std::mem::replace(
            &mut self.body.watched_member,
            base.map(|base| (base.without_parentheses(), None)),
        );
        let value = self.value(node);
        let watched = std::mem::replace(&mut self.body.watched_member, outer);
        // Old code gives a last member the length 0 or 1, and allocates more.
        if let Some((
            _,
            Some(Term {
                at: At::Memory(address),
                ty: ty @ Ty::Array(_, Length::Known(2..)),
            }),
        )) = watched
            && let Some((bytes, _)) = self.layouts.measure(ty)
        {
            // The argument may be compiled once for each order of evaluation.
            let start = member
                .get_or_insert_with(|| MemberArray {
                    start: self.body.temporary(Type::Addr),
                    bytes,
                })
                .start;
            self.body.emit(Action::Assign(start, address));
        }
        value
    }

    /// Comes after a call of the library.
    pub(super) fn require_within_members(
        &mut self,
        (function, nodes): (&str, &'a [Node<'a>]),
        values: &[Operand<'a>],
        members: Vec<Option<MemberArray>>,
        result: &Operand<'a>,
    ) -> Result<()> {
        for (index, member) in members.into_iter().enumerate() {
            let Some(MemberArray { start, bytes }) = member else {
                continue;
            };
            let format = [("scanf", 0), ("sscanf", 1), ("fscanf", 1)]
                .into_iter()
                .find(|it| it.0 == function && it.1 < index);
            let scanned = format.filter(|&(_, at)| {
                self.literal(nodes.get(at))
                    .is_some_and(|text| scans_text(&text, index - at - 1))
            });
            let Some(extent) = extent(function, index).or(scanned.map(|_| Extent::TextOnSuccess))
            else {
                continue;
            };
            let mut number = |operand: Option<&Operand<'a>>| match operand {
                Some(Operand {
                    expr,
                    ty: Ty::Pointer(_),
                }) => self
                    .exact_as(
                        Operand {
                            expr: expr.clone(),
                            ty: POINTER,
                        },
                        Ty::Bool,
                    )
                    .map(|is_set| self.body.to(Type::I64, is_set)),
                Some(operand) if operand.ty.is_integer() => {
                    self.exact_as(operand.clone(), LONG_LONG)
                }
                _ => Ok(int(Type::I64, 0)),
            };
            let (check, amount) = match extent {
                Extent::Size(at) => ("__scoopc_require_room", number(values.get(at))?),
                Extent::Result => ("__scoopc_require_room", number(Some(result))?),
                Extent::Items => {
                    let factors = [number(Some(result))?, number(values.get(1))?];
                    ("__scoopc_require_room", self.body.apply(Op::Mul, factors))
                }
                Extent::Text => ("__scoopc_require_end", int(Type::I64, 1)),
                Extent::TextOnSuccess => {
                    let (done, earlier) = (
                        number(Some(result))?,
                        scanned.map_or(0, |(_, at)| index - at - 1),
                    );
                    (
                        "__scoopc_require_end",
                        self.body
                            .apply(Op::Sub, [done, int(Type::I64, earlier as i64)]),
                    )
                }
            };
            let end = Operand {
                expr: self.body.offset(Expr::Var(start), bytes),
                ty: POINTER,
            };
            self.call_library(
                check,
                vec![
                    values[index].clone(),
                    end,
                    Operand {
                        expr: amount,
                        ty: LONG_LONG,
                    },
                ],
            )?;
        }
        Ok(())
    }

    /// The library does not know the sizes that the user's headers give its objects, so the call
    /// that makes or destroys one touches its last byte.
    pub(super) fn require_whole_object(&mut self, function: &str, pointer: &Operand<'a>) {
        let is_about_object = function.rsplit_once('_').is_some_and(|(object, verb)| {
            matches!(verb, "init" | "destroy") && OBJECTS.contains(&object)
        });
        if is_about_object && let Ty::Pointer(&target) = pointer.ty {
            let size = self.measure(target).map_or(1, |it| it.0.max(1));
            let last = self.body.offset(pointer.expr.clone(), size - 1);
            let unused = self.body.temporary(Type::Bool);
            self.body.thread(ThreadAction::Holds(unused, last));
        }
    }

    /// An object of this type is copied or moved. If it holds a lock, all locks must tell themselves from their copies.
    pub(super) fn note_copy_of(&mut self, ty: Ty<'a>) {
        if !self.options.is_task
            && self.layouts.has_lock(ty)
            && self.program.is_users(self.body.span)
        {
            self.note_use("__scoopc_copies_locks");
        }
    }
}

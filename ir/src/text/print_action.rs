//! Prints expressions and actions.

use super::{parse_action::CALL_KINDS, spelling};
use crate::{Action, Callee, Expr, Place, Placement, Span, Type, Value};
use std::fmt::{self, Display, Formatter};

/// Displays as `(a, b, ...)`.
pub(super) fn list<T: Display>(items: impl Iterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("(")?;
        for (index, item) in items.clone().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        f.write_str(")")
    })
}

impl Display for Span {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Const(ty, value) => write_constant(f, *ty, value),
            Expr::Var(var) => write!(f, "{var}"),
            Expr::Apply(op, _, operands) => write!(f, "{op}{}", list(operands.iter())),
        }
    }
}

fn write_constant(f: &mut Formatter<'_>, ty: Type, value: &Value) -> fmt::Result {
    let real = value.as_real();
    match ty {
        Type::Bool => write!(f, "{}", value.is_true()),
        Type::I32 => write!(f, "{}", value.bits()),
        Type::Int(int) => write!(f, "{}_{ty}", int.widen(value.bits())),
        Type::F64 if real.is_finite() => write!(f, "{real:?}_{ty}"),
        Type::F32 if real.is_finite() && f64::from(real as f32) == real => {
            write!(f, "{:?}_{ty}", real as f32)
        }
        Type::F32 | Type::F64 => write!(f, "{:#x}_{ty}", value.bits()),
        Type::Text => write!(f, "{:?}", String::from_iter(value.chars())),
        Type::Ref => f.write_str("null"),
        Type::Addr => match (value.object(), value.bits()) {
            (Some(object), 0) => write!(f, "block{object}"),
            (Some(object), offset) => write!(f, "block{object}+{offset}"),
            (None, number) => write!(f, "{number}_{ty}"),
        },
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Place::Field(object, field) => write!(f, "{object}.{field}"),
            Place::Element(array, class, index) => write!(f, "{array}.{class}[{index}]"),
            Place::Length(array) => write!(f, "{array}.length"),
            Place::Global(global) => write!(f, "{global}"),
        }
    }
}

impl Display for Callee {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Callee::Direct(proc) => write!(f, "{proc}"),
            Callee::Method(method) => write!(f, "{method}"),
        }
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(var) = self.defined() {
            write!(f, "{var} = ")?;
        }
        match self {
            Action::Skip => f.write_str("skip"),
            Action::Assume(guard) => write!(f, "if {guard}"),
            Action::Assign(_, value) => write!(f, "{value}"),
            Action::Havoc(_, input) => write!(f, "havoc {input}"),
            Action::Load(_, place) => write!(f, "load {place}"),
            Action::Store(place, value) => write!(f, "store {place} = {value}"),
            Action::Allocate {
                class,
                length,
                placement,
                ..
            } => {
                match placement {
                    Placement::Here => write!(f, "new {class}"),
                    Placement::Active => write!(f, "new active {class}"),
                    Placement::Passive => write!(f, "new passive {class}"),
                }?;
                length.iter().try_for_each(|length| write!(f, "[{length}]"))
            }
            Action::Call {
                callee, args, kind, ..
            } => {
                let keyword = spelling(&CALL_KINDS, *kind);
                write!(f, "{keyword} {callee}{}", list(args.iter()))
            }
            Action::Check(condition, check) => write!(f, "{check} {condition}"),
            Action::Reserve(objects) => write!(f, "reserve {}", list(objects.iter())),
            Action::Release => f.write_str("release"),
            Action::Wait(objects, check) => write!(f, "wait {check} {}", list(objects.iter())),
            Action::Memory(action) => action.fmt(f),
            Action::Thread(action) => action.fmt(f),
            Action::Raise => f.write_str("raise"),
            Action::Halt(status) => write!(f, "halt {status}"),
            Action::Output(text) => write!(f, "output {text}"),
            Action::Sleep(nanoseconds) => write!(f, "sleep {nanoseconds}"),
            Action::Unsupported(what) => write!(f, "unsupported {what:?}"),
        }
    }
}

//! The types of C.

use bumpalo::Bump;
use cranelift_entity::entity_impl;
use scoopc_ir::{IntType, Type, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Plain `char`, which is signed, but another type than `signed char`.
    Char,
    Byte,
    Short,
    Int,
    Long,
    LongLong,
}

#[derive(Clone, Copy, Debug, Eq)]
pub struct Integer {
    pub rank: Rank,
    pub int: IntType,
    /// Less than `int` has for the value of a bit-field of over 32 bits, and what is computed from it.
    pub width: u8,
    /// Whether it was declared as a `pthread_t`. That makes it no other type.
    pub is_thread_name: bool,
}

impl PartialEq for Integer {
    fn eq(&self, other: &Integer) -> bool {
        (self.rank, self.int, self.width) == (other.rank, other.int, other.width)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Known(u64),
    Unknown,
    /// Held by an `i64` variable.
    Variable(Var),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId(u32);
entity_impl!(RecordId, "record");

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signature<'a> {
    pub result: Ty<'a>,
    pub params: &'a [Ty<'a>],
    pub is_variadic: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// What a typedef asks for in place of the natural alignment.
    pub alignment: Option<u32>,
    /// That of a variable or a member, where it differs from its type's.
    pub object_alignment: Option<u32>,
}

impl Qualifiers {
    pub const CONST: Qualifiers = Qualifiers {
        is_const: true,
        is_volatile: false,
        is_restrict: false,
        alignment: None,
        object_alignment: None,
    };

    /// Without the alignments, which do not tell types apart.
    pub fn standard(self) -> Qualifiers {
        Qualifiers {
            alignment: None,
            object_alignment: None,
            ..self
        }
    }

    pub fn with(self, more: Qualifiers) -> Qualifiers {
        Qualifiers {
            is_const: self.is_const || more.is_const,
            is_volatile: self.is_volatile || more.is_volatile,
            is_restrict: self.is_restrict || more.is_restrict,
            alignment: more.alignment.or(self.alignment),
            object_alignment: more.object_alignment.max(self.object_alignment),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ty<'a> {
    Void,
    Bool,
    Integer(Integer),
    Int128 {
        signed: bool,
    },
    Float,
    Double,
    /// In the x87's format.
    LongDouble,
    Pointer(&'a Ty<'a>),
    Array(&'a Ty<'a>, Length),
    Record(RecordId),
    Function(&'a Signature<'a>),
    Atomic(&'a Ty<'a>),
    /// Around any `Atomic`, and never around an array or a function. No value has such a type.
    Qualified(&'a Ty<'a>, Qualifiers),
    /// A type that can be laid out, and whose values have no semantics here.
    Opaque {
        name: &'a str,
        size: u32,
        alignment: u32,
    },
}

/// The sizes of `long` and of pointers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DataModel {
    Ilp32,
    #[default]
    Lp64,
}

impl std::str::FromStr for DataModel {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<DataModel, &'static str> {
        let is_it = |model: &DataModel| model.to_string().eq_ignore_ascii_case(name);
        [DataModel::Ilp32, DataModel::Lp64]
            .into_iter()
            .find(is_it)
            .ok_or("the data model is ilp32 or lp64")
    }
}

impl std::fmt::Display for DataModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl DataModel {
    pub fn address_bytes(self) -> u8 {
        match self {
            DataModel::Ilp32 => 4,
            DataModel::Lp64 => 8,
        }
    }

    pub(crate) const fn integer(self, rank: Rank, signed: bool) -> Ty<'static> {
        let bits = match (rank, self) {
            (Rank::Char | Rank::Byte, _) => 8,
            (Rank::Short, _) => 16,
            (Rank::Int, _) | (Rank::Long, DataModel::Ilp32) => 32,
            _ => 64,
        };
        Ty::Integer(Integer {
            is_thread_name: false,
            rank,
            int: IntType { bits, signed },
            width: bits,
        })
    }

    /// `ptrdiff_t` or `size_t`.
    pub(crate) fn word(self, signed: bool) -> Ty<'static> {
        self.integer(
            if self == DataModel::Lp64 {
                Rank::Long
            } else {
                Rank::Int
            },
            signed,
        )
    }
}

pub const CHAR: Ty = DataModel::Lp64.integer(Rank::Char, true);
pub const BYTE: Ty = DataModel::Lp64.integer(Rank::Byte, false);
pub const INT: Ty = DataModel::Lp64.integer(Rank::Int, true);
pub const UNSIGNED: Ty = DataModel::Lp64.integer(Rank::Int, false);
pub const LONG_LONG: Ty = DataModel::Lp64.integer(Rank::LongLong, true);
pub const POINTER: Ty = Ty::Pointer(&Ty::Void);

impl<'a> Ty<'a> {
    /// The type that its values have in the IR, if it is a scalar.
    pub fn scalar(self) -> Option<Type> {
        match self {
            Ty::Bool => Some(Type::Bool),
            Ty::Integer(integer) => Some(Type::Int(integer.int)),
            Ty::Float => Some(Type::F32),
            Ty::Double => Some(Type::F64),
            Ty::Pointer(_) => Some(Type::Addr),
            Ty::Atomic(inner) | Ty::Qualified(inner, _) => inner.scalar(),
            _ => None,
        }
    }

    /// As [`Ty::scalar`], for an argument or a result: some travel by their address.
    pub fn passed(self) -> Option<Type> {
        self.scalar().or((self != Ty::Void).then_some(Type::Addr))
    }

    /// Without qualifiers and `_Atomic`.
    pub fn plain(self) -> Ty<'a> {
        match self.unqualified() {
            Ty::Atomic(inner) => *inner,
            other => other,
        }
    }

    pub fn unqualified(self) -> Ty<'a> {
        match self {
            Ty::Qualified(inner, _) => *inner,
            _ => self,
        }
    }

    /// Those of an array are its elements'.
    pub fn qualifiers(self) -> Qualifiers {
        match self {
            Ty::Qualified(_, qualifiers) => qualifiers,
            Ty::Array(element, _) => element.qualifiers(),
            _ => Qualifiers::default(),
        }
    }

    pub fn qualified(self, more: Qualifiers, arena: &'a Bump) -> Ty<'a> {
        match self {
            _ if more == Qualifiers::default() => self,
            Ty::Function(_) => self,
            Ty::Array(element, length) => {
                Ty::Array(arena.alloc(element.qualified(more, arena)), length)
            }
            Ty::Qualified(inner, own) => Ty::Qualified(inner, own.with(more)),
            _ => Ty::Qualified(arena.alloc(self), more),
        }
    }

    pub fn without_object_alignment(self, arena: &'a Bump) -> Ty<'a> {
        match self {
            _ if self.qualifiers().object_alignment.is_none() => self,
            Ty::Array(element, length) => {
                Ty::Array(arena.alloc(element.without_object_alignment(arena)), length)
            }
            _ => self.unqualified().qualified(
                Qualifiers {
                    object_alignment: None,
                    ..self.qualifiers()
                },
                arena,
            ),
        }
    }

    pub fn atomic(self, arena: &'a Bump) -> Ty<'a> {
        Ty::Atomic(arena.alloc(self.plain())).qualified(self.qualifiers(), arena)
    }

    pub fn is_compatible(self, other: Ty<'a>) -> bool {
        self.qualifiers().standard() == other.qualifiers().standard()
            && self.is_compatible_unqualified(other)
    }

    /// Whatever the outermost qualifiers are.
    pub fn is_compatible_unqualified(self, other: Ty<'a>) -> bool {
        match (self.unqualified(), other.unqualified()) {
            (Ty::Pointer(a), Ty::Pointer(b)) | (Ty::Atomic(a), Ty::Atomic(b)) => {
                a.is_compatible(*b)
            }
            (Ty::Array(_, Length::Known(a)), Ty::Array(_, Length::Known(b))) if a != b => false,
            (Ty::Array(a, _), Ty::Array(b, _)) => a.is_compatible_unqualified(*b),
            (Ty::Function(a), Ty::Function(b)) => {
                a.result.is_compatible(b.result)
                    && (a.is_variadic, a.params.len()) == (b.is_variadic, b.params.len())
                    && a.params
                        .iter()
                        .zip(b.params)
                        .all(|(a, b)| a.is_compatible(*b))
            }
            (a, b) => a == b,
        }
    }

    /// Is a value of this type represented by the address of its bytes?
    pub fn is_indirect(self) -> bool {
        matches!(self, Ty::Record(_) | Ty::Int128 { .. } | Ty::LongDouble)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Ty::Bool | Ty::Integer(_))
    }

    pub fn is_arithmetic(self) -> bool {
        self.is_integer() || matches!(self, Ty::Float | Ty::Double)
    }

    pub fn promoted(self) -> Ty<'a> {
        match self {
            Ty::Integer(Integer { rank, .. }) if rank < Rank::Int => INT,
            Ty::Bool => INT,
            _ => self.as_thread_name(false),
        }
    }

    pub fn is_thread_name(self) -> bool {
        matches!(self, Ty::Integer(integer) if integer.is_thread_name)
    }

    pub fn as_thread_name(self, is_thread_name: bool) -> Ty<'a> {
        match self {
            Ty::Integer(integer) => Ty::Integer(Integer {
                is_thread_name,
                ..integer
            }),
            _ => self,
        }
    }

    /// The result of the default argument promotions.
    pub fn promoted_as_argument(self) -> Ty<'a> {
        if self == Ty::Float {
            Ty::Double
        } else {
            self.promoted()
        }
    }

    /// The result of the usual arithmetic conversions.
    pub fn common(self, other: Ty<'a>) -> Ty<'a> {
        match (self.promoted(), other.promoted()) {
            (Ty::LongDouble, _) | (_, Ty::LongDouble) => Ty::LongDouble,
            (Ty::Double, _) | (_, Ty::Double) => Ty::Double,
            (Ty::Int128 { signed: a }, Ty::Int128 { signed: b }) => Ty::Int128 { signed: a && b },
            (wide @ Ty::Int128 { .. }, Ty::Integer(_))
            | (Ty::Integer(_), wide @ Ty::Int128 { .. }) => wide,
            (Ty::Integer(a), Ty::Integer(b)) => {
                let (low, high) = if (a.width, a.rank) <= (b.width, b.rank) {
                    (a, b)
                } else {
                    (b, a)
                };
                let signed = high.int.signed && (low.int.signed || low.width < high.width);
                Ty::Integer(Integer {
                    int: IntType { signed, ..high.int },
                    ..high
                })
            }
            _ => Ty::Float,
        }
    }
}

impl Signature<'_> {
    /// The procedure's parameters: where a record result goes, those declared, and the address
    /// of any further arguments. Then its result.
    pub fn lowered(&self) -> (Vec<Type>, Option<Type>) {
        let result = self.result.scalar();
        let place = self.result.passed().filter(|_| result.is_none());
        let declared = self.params.iter().filter_map(|param| param.passed());
        let params = place
            .into_iter()
            .chain(declared)
            .chain(self.is_variadic.then_some(Type::Addr));
        (params.collect(), result)
    }
}

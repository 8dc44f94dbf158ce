//! The types of C.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub rank: Rank,
    pub int: IntType,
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

/// `const`, `volatile` and `restrict` change nothing that a valid program does, and are dropped.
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
    Pointer(&'a Ty<'a>),
    Array(&'a Ty<'a>, Length),
    Record(RecordId),
    Function(&'a Signature<'a>),
    Atomic(&'a Ty<'a>),
    /// A type that can be laid out, and whose values have no semantics here.
    Opaque {
        name: &'a str,
        size: u32,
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
            rank,
            int: IntType { bits, signed },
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
            Ty::Atomic(inner) => inner.scalar(),
            _ => None,
        }
    }

    /// As [`Ty::scalar`], for an argument or a result: a record or a 128-bit integer travels
    /// by its address.
    pub fn passed(self) -> Option<Type> {
        self.scalar().or((self != Ty::Void).then_some(Type::Addr))
    }

    pub fn plain(self) -> Ty<'a> {
        match self {
            Ty::Atomic(inner) => *inner,
            _ => self,
        }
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
            _ => self,
        }
    }

    /// The result of the usual arithmetic conversions.
    pub fn common(self, other: Ty<'a>) -> Ty<'a> {
        match (self.promoted(), other.promoted()) {
            (Ty::Double, _) | (_, Ty::Double) => Ty::Double,
            (Ty::Int128 { signed: a }, Ty::Int128 { signed: b }) => Ty::Int128 { signed: a && b },
            (wide @ Ty::Int128 { .. }, Ty::Integer(_))
            | (Ty::Integer(_), wide @ Ty::Int128 { .. }) => wide,
            (Ty::Integer(a), Ty::Integer(b)) => {
                let (low, high) = if a.rank <= b.rank { (a, b) } else { (b, a) };
                let signed = high.int.signed && (low.int.signed || low.int.bits < high.int.bits);
                Ty::Integer(Integer {
                    rank: high.rank,
                    int: IntType { signed, ..high.int },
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

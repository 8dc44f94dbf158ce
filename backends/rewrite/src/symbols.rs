//! Names and functors, as numbers.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use scoopc_ir::graph::Name;

/// A name with an arity. The numbers that follow it are kept for its ports, so that one number
/// can say both which atom a link leads to and where it arrives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Functor(pub u32);

impl Functor {
    /// A node that has been removed.
    pub const GONE: Functor = Functor(0);
    pub const MEMBRANE: Functor = Functor(2);
    /// Stands for the contents of a stored membrane, until a rule looks at them.
    pub const PACK: Functor = Functor(3);
    pub const INT: Functor = Functor(4);
    pub const FLOAT: Functor = Functor(5);
    pub const TEXT: Functor = Functor(6);
    pub const HYPERLINK: Functor = Functor(7);
    /// A set, a hash or a state map.
    pub const OBJECT: Functor = Functor(8);
    /// Holds the free link of a stored term.
    pub const HOLDER: Functor = Functor(9);
    pub const PLUS: Functor = Functor(10);
    pub const NIL: Functor = Functor(11);
    pub const CONS: Functor = Functor(12);
    pub const RULE: Functor = Functor(15);
    pub const MERGE: Functor = Functor(18);

    /// Whether its nodes carry a value that is just a number.
    pub fn has_value(self) -> bool {
        (Functor::INT..=Functor::OBJECT).contains(&self) && self != Functor::HYPERLINK
    }

    /// Its bit in a quick filter for sets of functors.
    pub fn bit(self) -> u128 {
        1 << (self.0 % 128)
    }
}

/// What an atom is, apart from its links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Datum {
    pub functor: Functor,
    pub value: i64,
}

impl Datum {
    pub fn new(functor: Functor, value: impl Into<i64>) -> Datum {
        let value = value.into();
        Datum { functor, value }
    }

    pub fn int(value: impl Into<i64>) -> Datum {
        Datum::new(Functor::INT, value)
    }

    pub fn float(value: f64) -> Datum {
        Datum::new(Functor::FLOAT, value.to_bits() as i64)
    }

    pub fn as_int(self) -> Option<i64> {
        (self.functor == Functor::INT).then_some(self.value)
    }

    pub fn as_float(self) -> Option<f64> {
        (self.functor == Functor::FLOAT).then_some(f64::from_bits(self.value as u64))
    }
}

impl From<Functor> for Datum {
    fn from(functor: Functor) -> Datum {
        Datum::new(functor, 0)
    }
}

#[derive(Clone, Copy)]
pub struct Signature {
    pub functor: Functor,
    pub name: u32,
    pub arity: u32,
    /// It belongs to a module, so it is a call that has yet to give its result.
    pub is_qualified: bool,
}

pub struct Symbols {
    /// The first is the empty one.
    names: IndexSet<String, FixedState>,
    functors: HashMap<(u32, u32, bool), Functor>,
    /// By functor plus port.
    signatures: Vec<Signature>,
}

impl Default for Symbols {
    fn default() -> Symbols {
        let reserved = (0..Functor::PLUS.0).map(|number| Signature {
            functor: Functor(number),
            name: 0,
            arity: (number >= Functor::INT.0).into(),
            is_qualified: false,
        });
        let mut symbols = Symbols {
            names: IndexSet::from_iter([String::new()]),
            functors: HashMap::default(),
            signatures: reserved.collect(),
        };
        let known = [("+", 1), ("[]", 1), (".", 3), (":-", 3), ("><", 2)];
        let [.., last] = known.map(|(name, arity)| symbols.functor(name, arity, false));
        debug_assert_eq!(last, Functor::MERGE);
        symbols
    }
}

impl Symbols {
    pub fn name(&mut self, text: &str) -> u32 {
        let known = self.names.get_index_of(text);
        known.unwrap_or_else(|| self.names.insert_full(text.to_owned()).0) as u32
    }

    /// Of names and functors together.
    pub fn count(&self) -> usize {
        self.names.len() + self.functors.len()
    }

    pub fn text(&self, name: u32) -> &str {
        &self.names[name as usize]
    }

    pub fn functor(&mut self, text: &str, arity: usize, is_qualified: bool) -> Functor {
        let (name, arity) = (self.name(text), arity as u32);
        let add = || {
            let functor = Functor(self.signatures.len() as u32);
            let signature = Signature {
                functor,
                name,
                arity,
                is_qualified,
            };
            self.signatures.extend((0..arity.max(1)).map(|_| signature));
            functor
        };
        *self
            .functors
            .entry((name, arity, is_qualified))
            .or_insert_with(add)
    }

    /// Of a functor, or of a functor plus a port.
    #[inline]
    pub fn signature(&self, Functor(number): Functor) -> Signature {
        self.signatures[number as usize]
    }

    pub fn datum(&mut self, name: &Name, arity: usize) -> Datum {
        match name {
            Name::Symbol(text) => self.functor(text, arity, false).into(),
            Name::Qualified(text) => self.functor(text, arity, true).into(),
            Name::Int(value) => Datum::int(*value),
            Name::Float(value) => Datum::float(*value),
            Name::Text(text) => Datum::new(Functor::TEXT, self.name(text)),
        }
    }

    /// The inverse of [`Symbols::datum`].
    pub fn name_of(&self, datum: Datum) -> Name {
        let signature = self.signature(datum.functor);
        match datum.functor {
            Functor::INT => Name::Int(datum.value),
            Functor::FLOAT => Name::Float(f64::from_bits(datum.value as u64)),
            Functor::TEXT => Name::Text(self.text(datum.value as u32).to_owned()),
            _ if signature.is_qualified => Name::Qualified(self.text(signature.name).to_owned()),
            _ => Name::Symbol(self.text(signature.name).to_owned()),
        }
    }
}

//! Types, with anchors resolved.

use super::{Class, System};
use crate::syntax::ast::ClassMark;
use scoopc_ir::Type;
use std::fmt;

/// The most class names in one type. It stops generic derivations that would grow for ever.
const MAX_TYPE_SIZE: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base<'a> {
    Class(&'a Class<'a>),
    /// A formal generic of a class, by position.
    Formal(&'a Class<'a>, usize),
    /// The type of `Void`.
    None,
    /// The type of an instruction.
    Nothing,
    /// What cannot be known, with the reason. It conforms both ways, and cannot be used.
    Missing(&'a str),
}

#[derive(Clone, Copy)]
pub struct Ty<'a> {
    pub base: Base<'a>,
    pub generics: &'a [Ty<'a>],
    /// The labels of a tuple, which play no part in comparisons.
    pub labels: &'a [&'a str],
    pub separate: bool,
}

impl PartialEq for Ty<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.base, self.generics, self.separate) == (other.base, other.generics, other.separate)
    }
}

impl Eq for Ty<'_> {}

impl std::hash::Hash for Ty<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.base, self.generics, self.separate).hash(state);
    }
}

impl<'a> Ty<'a> {
    pub const NONE: Ty<'a> = Ty::plain(Base::None);
    pub const NOTHING: Ty<'a> = Ty::plain(Base::Nothing);

    pub const fn plain(base: Base<'a>) -> Ty<'a> {
        Ty {
            base,
            generics: &[],
            labels: &[],
            separate: false,
        }
    }

    pub fn class(self) -> Option<&'a Class<'a>> {
        match self.base {
            Base::Class(class) => Some(class),
            _ => None,
        }
    }

    /// Is it based on the base library's class of this name?
    pub fn is(self, name: &str) -> bool {
        self.class().is_some_and(|class| class.is(name))
    }

    pub fn basic(self) -> Option<Type> {
        self.class()?.basic
    }

    pub fn is_character(self) -> bool {
        self.is("character_8") || self.is("character_32")
    }

    /// The representation of an integer or real type.
    pub fn number(self) -> Option<Type> {
        let is_number = |ty: &Type| matches!(ty, Type::Int(_) | Type::F32 | Type::F64);
        self.basic()
            .filter(is_number)
            .filter(|_| !self.is_character() && !self.is("pointer"))
    }

    pub fn is_expanded(self) -> bool {
        self.class()
            .is_some_and(|class| class.has_mark(ClassMark::Expanded))
    }

    /// Expanded, but held as a reference to an object that each attachment copies.
    pub fn is_copied(self) -> bool {
        self.is_expanded() && self.basic().is_none()
    }

    pub fn representation(self) -> Type {
        self.basic().unwrap_or(Type::Ref)
    }

    /// Expanded values belong to whoever holds them, so they are never separate.
    pub fn separate_if(self, separate: bool) -> Ty<'a> {
        let can_be = !self.is_expanded() && matches!(self.base, Base::Class(_) | Base::Formal(..));
        Ty {
            separate: self.separate || separate && can_be,
            ..self
        }
    }

    /// The type as its objects see themselves.
    pub fn local(self) -> Ty<'a> {
        Ty {
            separate: false,
            ..self
        }
    }

    fn size(self) -> usize {
        1 + self.generics.iter().map(|ty| ty.size()).sum::<usize>()
    }
}

impl fmt::Display for Ty<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.separate {
            f.write_str("separate ")?;
        }
        match self.base {
            Base::Class(class) => write!(f, "{class}")?,
            Base::Formal(class, index) => {
                f.write_str(&class.ast.formals[index].name.text.to_uppercase())?
            }
            Base::None => f.write_str("NONE")?,
            Base::Nothing => f.write_str("no value")?,
            Base::Missing(_) => f.write_str("an unknown type")?,
        }
        for (index, generic) in self.generics.iter().enumerate() {
            write!(f, "{}{generic}", if index == 0 { " [" } else { ", " })?;
        }
        f.write_str(if self.generics.is_empty() { "" } else { "]" })
    }
}

impl<'a> System<'a> {
    pub fn derive(&self, class: &'a Class<'a>, generics: &[Ty<'a>]) -> Ty<'a> {
        let ty = Ty {
            generics: self.arena.alloc_slice_copy(generics),
            ..Ty::plain(Base::Class(class))
        };
        if ty.size() > MAX_TYPE_SIZE {
            return self.missing(format!(
                "a type made of more than {MAX_TYPE_SIZE} class names"
            ));
        }
        ty
    }

    pub fn missing(&self, reason: String) -> Ty<'a> {
        Ty::plain(Base::Missing(self.arena.alloc_str(&reason)))
    }

    /// A missing type that the real EiffelBase would supply.
    pub fn gap(&mut self, reason: String) -> Ty<'a> {
        let reason = self.arena.alloc_str(&reason);
        self.gaps.insert(reason);
        Ty::plain(Base::Missing(reason))
    }

    pub fn base_type(&mut self, name: &'static str, generics: &[Ty<'a>]) -> Ty<'a> {
        let class = self.base_class(name);
        self.derive(class, generics)
    }

    pub fn boolean(&mut self) -> Ty<'a> {
        self.base_type("boolean", &[])
    }

    pub fn integer(&mut self) -> Ty<'a> {
        self.base_type("integer_32", &[])
    }

    /// The type of `Current` in the text of a class.
    pub fn own_type(&self, class: &'a Class<'a>) -> Ty<'a> {
        let formal = |index| Ty::plain(Base::Formal(class, index));
        Ty {
            generics: self
                .arena
                .alloc_slice_fill_with(class.ast.formals.len(), formal),
            ..Ty::plain(Base::Class(class))
        }
    }

    /// Replaces formal generics by the actual ones of `derivation`.
    pub fn substitute(&self, ty: Ty<'a>, derivation: Ty<'a>) -> Ty<'a> {
        match ty.base {
            Base::Formal(class, index) if derivation.class() == Some(class) => {
                derivation.generics[index].separate_if(ty.separate)
            }
            Base::Class(class) if !ty.generics.is_empty() => {
                let generics: Vec<Ty> = ty
                    .generics
                    .iter()
                    .map(|&ty| self.substitute(ty, derivation))
                    .collect();
                Ty {
                    labels: ty.labels,
                    ..self.derive(class, &generics).separate_if(ty.separate)
                }
            }
            _ => ty,
        }
    }
}

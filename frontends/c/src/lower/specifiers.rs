//! The specifiers of a declaration.

use super::Compiler;
use super::scope::Symbol;
use crate::error::Result;
use crate::layout::MAX_OBJECT_BYTES;
use crate::syntax::outline::{past_specifier, tagged};
use crate::syntax::token::{Class, Tokens, attributes, inside, outermost, text_at};
use crate::types::*;

pub struct Specifiers<'a> {
    pub ty: Ty<'a>,
    pub tokens: Tokens<'a>,
}

impl Specifiers<'_> {
    pub fn has(&self, keyword: &str) -> bool {
        outermost(self.tokens).any(|index| self.tokens[index].text == keyword)
    }
}

/// The `const`, `volatile` and `restrict` outside brackets.
pub fn qualifiers_among(tokens: Tokens) -> Qualifiers {
    let has = |keyword| outermost(tokens).any(|index| tokens[index].text == keyword);
    Qualifiers {
        is_const: has("const"),
        is_volatile: has("volatile"),
        is_restrict: has("restrict"),
        ..Qualifiers::default()
    }
}

/// The specifiers before any that defines a record, whose attributes are the record's own.
pub fn before_body(tokens: Tokens<'_>) -> Tokens<'_> {
    let has_body = outermost(tokens).any(|index| tokens[index].text == "{");
    let keyword =
        outermost(tokens).find(|&index| matches!(tokens[index].text, "struct" | "union" | "enum"));
    &tokens[..keyword.filter(|_| has_body).unwrap_or(tokens.len())]
}

pub fn has_attribute(tokens: Tokens, name: &str) -> bool {
    attributes(tokens).any(|attribute| attribute.0 == name)
}

impl<'a> Compiler<'a> {
    pub(super) fn specifiers(&mut self, tokens: Tokens<'a>) -> Result<Specifiers<'a>> {
        let (mut index, mut named, mut words, mut is_atomic) = (0, None, Vec::new(), false);
        while let Some(token) = tokens.get(index) {
            self.body.span = token.span;
            match token.text {
                "struct" | "union" | "enum" => named = Some(self.tagged_type(&tokens[index..])?),
                "typeof" => named = Some(self.type_of(inside(tokens, index + 1))?),
                "_Atomic" => {
                    is_atomic = true;
                    if text_at(tokens, index + 1) == "(" {
                        named = Some(self.type_of(inside(tokens, index + 1))?);
                    }
                }
                name if token.class == Class::Name => match self.symbol(name)? {
                    Some(Symbol::Typedef(ty)) => named = Some(ty),
                    _ => return self.error(format!("`{name}` is not a type here")),
                },
                word if token.class == Class::Type => words.push(word),
                _ => {}
            }
            index = past_specifier(tokens, index);
        }
        let ty = match named {
            Some(_) if !words.is_empty() => {
                return self.error("this names a second type; is a `;` missing?");
            }
            Some(ty) => ty,
            None => self.basic_type(&words),
        };
        let ty = if is_atomic { ty.atomic(self.arena) } else { ty };
        let ty = ty.qualified(qualifiers_among(tokens), self.arena);
        Ok(Specifiers { ty, tokens })
    }

    fn basic_type(&self, words: &[&'a str]) -> Ty<'a> {
        let (has, model) = (|word| words.contains(&word), self.layouts.model);
        let opaque = |name, size| Ty::Opaque {
            name,
            size,
            alignment: size,
        };
        if has("_Complex") {
            let mut others = words.to_vec();
            others.retain(|&word| word != "_Complex");
            let part = if others.is_empty() {
                Ty::Double
            } else {
                self.basic_type(&others)
            };
            let (size, alignment) = self.layouts.measure(part).unwrap_or((8, 8));
            return Ty::Opaque {
                name: "_Complex",
                size: 2 * size as u32,
                alignment: alignment as u32,
            };
        }
        let rank = match words.iter().filter(|&&word| word == "long").count() {
            _ if has("__uint128_t") => return Ty::Int128 { signed: false },
            _ if has("__int128") || has("__int128_t") => {
                return Ty::Int128 {
                    signed: !has("unsigned"),
                };
            }
            _ if has("_Float16") => return opaque("_Float16", 2),
            _ if has("_Float128") || has("__float128") => return opaque("_Float128", 16),
            _ if has("_Decimal32") => return opaque("_Decimal32", 4),
            _ if has("_Decimal64") => return opaque("_Decimal64", 8),
            _ if has("_Decimal128") => return opaque("_Decimal128", 16),
            _ if has("_Float64") || has("_Float32x") => return Ty::Double,
            _ if has("void") => return Ty::Void,
            _ if has("_Bool") => return Ty::Bool,
            _ if has("__builtin_va_list") => return super::variadic::list_type(self.layouts.model),
            _ if has("float") || has("_Float32") => return Ty::Float,
            0 if has("double") => return Ty::Double,
            _ if has("double") || has("_Float64x") || has("__float80") => return Ty::LongDouble,
            _ if words == ["char"] => Rank::Char,
            _ if has("char") => Rank::Byte,
            _ if has("short") => Rank::Short,
            0 => Rank::Int,
            1 => Rank::Long,
            _ => Rank::LongLong,
        };
        model.integer(rank, !has("unsigned"))
    }

    /// The tokens start with `struct`, `union` or `enum`.
    fn tagged_type(&mut self, tokens: Tokens<'a>) -> Result<Ty<'a>> {
        let parts = tagged(tokens, 0);
        let (keyword, tag) = (tokens[0].text, parts.tag.map(|tag| tokens[tag].text));
        let Some(body) = parts.body else {
            return tag.map_or(
                self.error(format!("`{keyword}` needs a tag or a body")),
                |tag| self.tag(keyword, tag),
            );
        };
        if keyword == "enum" {
            let ty = self.enumeration(inside(tokens, body), has_attribute(tokens, "packed"))?;
            self.innermost_scope().tags.extend(tag.map(|tag| (tag, ty)));
            return Ok(ty);
        }
        let id = match tag.and_then(|tag| self.innermost_scope().tags.get(tag).copied()) {
            Some(Ty::Record(id)) if self.layouts.records[id].is_none() => id,
            _ => self.layouts.records.push(None),
        };
        self.innermost_scope()
            .tags
            .extend(tag.map(|tag| (tag, Ty::Record(id))));
        self.layouts.records[id] = Some(self.record(tokens, inside(tokens, body))?);
        Ok(Ty::Record(id))
    }

    fn tag(&mut self, keyword: &str, tag: &'a str) -> Result<Ty<'a>> {
        let unit = self.body.unit;
        let item = self.units[unit].outline.tags.get(tag).copied();
        if let Some(item) = item.filter(|_| keyword == "enum") {
            self.visit(unit, item)?;
        }
        let local = self
            .body
            .scopes
            .iter()
            .rev()
            .find_map(|scope| scope.tags.get(tag));
        if let Some(&ty) = local.or(self.units[unit].scope.tags.get(tag)) {
            return Ok(ty);
        } else if keyword == "enum" {
            return Ok(UNSIGNED);
        }
        let id = self.layouts.records.push(None);
        self.deferred_records
            .extend(item.map(|item| (id, (unit, item))));
        let scope = if item.is_some() {
            &mut self.units[unit].scope
        } else {
            self.innermost_scope()
        };
        scope.tags.insert(tag, Ty::Record(id));
        Ok(Ty::Record(id))
    }

    /// Lays out the record that the type is made of, if a definition exists.
    pub(super) fn complete(&mut self, ty: Ty<'a>) -> Result<()> {
        match ty {
            Ty::Array(inner, _) | Ty::Atomic(inner) | Ty::Qualified(inner, _) => {
                self.complete(*inner)
            }
            Ty::Record(id) if let Some((unit, item)) = self.deferred_records.remove(&id) => {
                self.visit(unit, item)
            }
            _ => Ok(()),
        }
    }

    /// The size and the alignment, which must be constant.
    pub(super) fn measure(&mut self, ty: Ty<'a>) -> Result<(u64, u64)> {
        self.complete(ty)?;
        match self.layouts.measure(ty) {
            Some((size, _)) if size > MAX_OBJECT_BYTES => {
                self.unsupported("an object of more than 1 GiB")
            }
            Some(measures) => Ok(measures),
            None => self.error("the size of this type is not known"),
        }
    }

    /// The alignment that attributes and `_Alignas` ask for.
    pub(super) fn requested_alignment(&mut self, tokens: Tokens<'a>) -> Result<Option<u64>> {
        let keywords = outermost(tokens).filter(|&index| tokens[index].text == "_Alignas");
        let requests = attributes(tokens)
            .filter(|it| it.0 == "aligned")
            .map(|it| it.1);
        let mut align = None;
        for request in requests.chain(keywords.map(|index| inside(tokens, index + 1))) {
            align = align.max(Some(match request {
                [] => 16,
                _ if self.starts_type(request) => {
                    self.type_of(request).and_then(|ty| self.measure(ty))?.1
                }
                _ => self.constant_of(request)?.clamp(1, 1 << 28) as u64,
            }));
        }
        Ok(align)
    }
}

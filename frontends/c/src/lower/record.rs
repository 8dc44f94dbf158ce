//! The definitions of structures and unions.

use super::Compiler;
use super::declarator::Declarator;
use super::specifiers::{Specifiers, before_body, has_attribute};
use crate::error::Result;
use crate::layout::{Declared, Record, arrange};
use crate::syntax::token::Tokens;
use crate::syntax::{Fragment, Node};
use crate::types::*;
use scoopc_ir::Shape;
use std::sync::Arc;

/// How a record lowers the alignments of its members.
#[derive(Clone, Copy)]
struct Packing {
    has_attribute: bool,
    /// What `#pragma pack` allows.
    greatest: Option<u64>,
}

impl<'a> Compiler<'a> {
    pub(super) fn record(
        &mut self,
        specifiers: Tokens<'a>,
        body: Tokens<'a>,
    ) -> Result<Record<'a>> {
        if let Some(name) = ["ms_struct", "scalar_storage_order"]
            .into_iter()
            .find(|it| has_attribute(specifiers, it))
        {
            return self.unsupported(format!("a record with the attribute `{name}`"));
        }
        let packing = Packing {
            has_attribute: has_attribute(specifiers, "packed"),
            greatest: Some(u64::from(specifiers[0].packing)).filter(|&it| it > 0),
        };
        let fields = if body.is_empty() {
            &[]
        } else {
            self.parse(body, Fragment::Members)?.children
        };
        let mut declared = Vec::new();
        for field in fields
            .iter()
            .filter(|field| field.first().text != "_Static_assert")
        {
            self.members(field, packing, &mut declared)?;
        }
        let is_union = specifiers[0].text == "union";
        let (members, size, align) = arrange(
            &declared,
            is_union,
            self.requested_alignment(specifiers)?.unwrap_or(1),
        );
        let mut parts: Vec<_> = members
            .iter()
            .map(|it| {
                (
                    it.offset as u32,
                    it.name.to_owned(),
                    self.layouts.shape(it.ty),
                )
            })
            .collect();
        parts.dedup_by_key(|part| part.0);
        let tag = crate::syntax::outline::tagged(specifiers, 0).tag;
        Ok(Record {
            name: tag.map_or("", |tag| specifiers[tag].text),
            is_union,
            // All of glibc's locks and their kin are unions with a member of this name.
            has_lock: members.iter().any(|member| {
                is_union && member.name == "__align" || self.layouts.has_lock(member.ty)
            }),
            is_transparent: has_attribute(specifiers, "transparent_union"),
            members: self.arena.alloc_slice_copy(&members),
            by_name: self
                .arena
                .alloc_slice_copy(&self.layouts.sorted_by_name(&members)),
            size,
            align,
            shape: Arc::new(Shape::Record(parts)),
        })
    }

    /// Adds the members of one declaration.
    fn members(
        &mut self,
        field: &'a Node<'a>,
        packing: Packing,
        declared: &mut Vec<Declared<'a>>,
    ) -> Result<()> {
        let base = self.specifiers(field.child("type")?.tokens())?;
        let parts = &field.children[1..];
        for (index, part) in parts
            .iter()
            .enumerate()
            .filter(|it| it.1.field == "declarator")
        {
            let clause = parts
                .get(index + 1)
                .filter(|next| next.kind == "bitfield_clause");
            let width = clause
                .and_then(|it| it.children.first())
                .map(|it| self.constant(it))
                .transpose()?;
            let member = self.declarator(&base, Some(part))?;
            declared.push(self.declared_member(
                &base,
                &member,
                width.map(|it| it as u64),
                packing,
            )?);
        }
        if parts.is_empty() && matches!(base.ty.unqualified(), Ty::Record(_)) {
            let member = self.declarator(&base, None)?;
            declared.push(self.declared_member(&base, &member, None, packing)?);
        }
        Ok(())
    }

    fn declared_member(
        &mut self,
        base: &Specifiers<'a>,
        member: &Declarator<'a>,
        width: Option<u64>,
        packing: Packing,
    ) -> Result<Declared<'a>> {
        let (size, natural) = match member.ty {
            Ty::Array(element, Length::Unknown) => (0, self.measure(*element)?.1),
            Ty::Array(_, Length::Variable(_)) => {
                return self.unsupported("a member of variable length");
            }
            ty => self.measure(ty)?,
        };
        let is_integer =
            member.ty.unqualified().is_integer() || matches!(member.ty, Ty::Int128 { .. });
        if width.is_some_and(|width| !is_integer || width > size * 8) {
            return self.error("a bit-field is an integer, and no wider than its type");
        }
        let own = [before_body(base.tokens), member.tokens];
        let requested = self
            .requested_alignment(own[0])?
            .max(self.requested_alignment(own[1])?);
        let is_packed = packing.has_attribute || own.iter().any(|it| has_attribute(it, "packed"));
        let limited = |align: u64| align.min(packing.greatest.unwrap_or(u64::MAX));
        // With `#pragma pack`, GCC does not heed the attribute for a bit-field's alignment.
        let least = if is_packed && (width.is_none() || packing.greatest.is_none()) {
            1
        } else {
            natural
        };
        let align = match width {
            Some(0) => natural,
            _ => limited(least.max(requested.unwrap_or(1))),
        };
        let object_alignment = Some(align as u32).filter(|_| align != natural && width.is_none());
        Ok(Declared {
            name: member.name,
            ty: member.ty.qualified(
                Qualifiers {
                    object_alignment,
                    ..Qualifiers::default()
                },
                self.arena,
            ),
            size,
            align,
            requested: requested.map(limited),
            may_straddle: is_packed || packing.greatest.is_some(),
            width,
        })
    }
}

//! Initialisers: which value goes where.

use super::body::int;
use super::place::{At, Term};
use super::{Compiler, Operand};
use crate::error::Result;
use crate::layout::Member;
use crate::syntax::Node;
use crate::syntax::token::Class;
use crate::types::*;
use foldhash::HashMap;
use scoopc_ir::{MemoryAction, Type};

/// A part of the object and its value. A later entry overrides an earlier one; one without a
/// value stands for zeroes.
pub type Entry<'a> = (Member<'a>, Option<Operand<'a>>);

/// The aggregates around the next part to fill, outermost first, each with that part's index.
type Path<'a> = Vec<(Member<'a>, u64)>;

fn whole(ty: Ty<'_>) -> Member<'_> {
    Member {
        name: "",
        ty: ty.unqualified(),
        offset: 0,
        bits: None,
    }
}

impl<'a> Compiler<'a> {
    /// The type with its length filled in, and the entries.
    pub(super) fn initializer(
        &mut self,
        ty: Ty<'a>,
        node: &'a Node<'a>,
    ) -> Result<(Ty<'a>, Vec<Entry<'a>>)> {
        let mut entries = Vec::new();
        let count = self.fill(whole(ty), node, &mut entries)?;
        Ok(match ty {
            Ty::Array(element, Length::Unknown) => {
                (Ty::Array(element, Length::Known(count)), entries)
            }
            _ => (ty, entries),
        })
    }

    pub(super) fn initialize(&mut self, object: &Term<'a>, node: &'a Node<'a>) -> Result<()> {
        let span = self.body.span;
        let entries = self.initializer(object.ty, node)?.1;
        self.body.span = span;
        for (part, value) in entries {
            let at = match &object.at {
                At::Memory(address) => self.member_at(address.clone(), &part),
                at => at.clone(),
            };
            let term = Term {
                at,
                ty: part.ty.plain(),
            };
            match (value, &term.at) {
                (Some(value), _) => drop(self.store(&term, value)?),
                (None, At::Memory(to)) => {
                    let size = self.size(part.ty)?;
                    self.body.memory(MemoryAction::Fill {
                        to: to.clone(),
                        byte: int(Type::int(8, false), 0),
                        size,
                    });
                }
                (None, _) => drop(self.store(
                    &term,
                    Operand {
                        expr: int(Type::I32, 0),
                        ty: INT,
                    },
                )?),
            }
        }
        Ok(())
    }

    /// Keeps the value as it is now, since later entries may change the variables in it.
    fn entry(&mut self, part: Member<'a>, value: Operand<'a>) -> Result<Entry<'a>> {
        let mut value = self.convert(value, part.ty)?;
        value.expr = self.body.snapshot(value.expr);
        Ok((part, Some(value)))
    }

    /// The part of an aggregate at an index, unless that is past its end.
    fn part(&mut self, outer: &Member<'a>, index: u64) -> Result<Option<Member<'a>>> {
        self.complete(outer.ty)?;
        let inner = match outer.ty.plain() {
            Ty::Array(_, Length::Known(length)) if index >= length => None,
            Ty::Array(element, _) => Some(Member {
                offset: self.measure(*element)?.0 * index,
                ..whole(*element)
            }),
            Ty::Record(id) => self.layouts.records[id]
                .as_ref()
                .and_then(|it| it.members.get(index as usize).copied()),
            _ => None,
        };
        Ok(inner.map(|inner| Member {
            offset: outer.offset + inner.offset,
            ty: inner.ty.unqualified(),
            ..inner
        }))
    }

    /// If the part is an array of characters and the node a string: fills it, and gives the length.
    fn fill_from_string(
        &mut self,
        part: &Member<'a>,
        node: &'a Node<'a>,
        entries: &mut Vec<Entry<'a>>,
    ) -> Result<Option<u64>> {
        let node = node.without_parentheses();
        let is_string = node.children.is_empty() && node.first().class == Class::Text;
        if !(is_string && matches!(part.ty, Ty::Array(element, _) if element.plain().is_integer()))
        {
            return Ok(None);
        }
        let units = self.code_units(node.tokens()).1;
        entries.push((*part, None));
        for (index, &unit) in units.iter().chain(&[0]).enumerate() {
            let value = Operand {
                expr: int(Type::I32, unit.into()),
                ty: INT,
            };
            entries.extend(
                self.part(part, index as u64)?
                    .map(|element| (element, Some(value))),
            );
        }
        Ok(Some(units.len() as u64 + 1))
    }

    /// Returns how many elements the node gives, if the object is an array.
    fn fill(
        &mut self,
        object: Member<'a>,
        node: &'a Node<'a>,
        entries: &mut Vec<Entry<'a>>,
    ) -> Result<u64> {
        let is_list = node.kind == "initializer_list";
        let only = node
            .children
            .first()
            .filter(|_| is_list && node.children.len() == 1);
        if let Some(length) = self.fill_from_string(&object, only.unwrap_or(node), entries)? {
            return Ok(length);
        }
        if !is_list {
            let value = self.value(node)?;
            entries.push(self.entry(object, value)?);
            return Ok(0);
        }
        if let Some(first) = node
            .children
            .first()
            .filter(|_| object.ty.scalar().is_some())
        {
            return self.fill(object, first, entries);
        }
        entries.push((object, None));
        let (mut path, mut count): (Path, u64) = (vec![(object, 0)], 0);
        let mut chosen = HashMap::default();
        for item in node.children {
            self.body.span = item.span();
            let mut repeats = 0;
            if item.kind == "initializer_pair" {
                path.truncate(1);
                repeats = self.designate(item, &mut path)?;
            }
            self.change_members(&path, &mut chosen, entries);
            let (first, level) = (entries.len(), path.len() - 1);
            if !self.fill_next(
                &mut path,
                item.get("value")
                    .filter(|_| item.kind == "initializer_pair")
                    .unwrap_or(item),
                entries,
            )? {
                continue;
            }
            if repeats > 0
                && let Ty::Array(element, _) = path[level].0.ty
            {
                let (stride, once) = (self.measure(*element)?.0, entries[first..].to_vec());
                let moved = |by: u64| {
                    once.iter().map(move |(part, value)| {
                        (
                            Member {
                                offset: part.offset + by,
                                ..*part
                            },
                            value.clone(),
                        )
                    })
                };
                entries.extend((1..=repeats).flat_map(|copy| moved(copy * stride)));
                path[level].1 += repeats;
            }
            count = count.max(path[0].1 + 1);
            self.advance(&mut path);
        }
        Ok(count)
    }

    /// Clears each union on the path that goes into another member than before. `chosen` has the
    /// last member for each union.
    fn change_members(
        &self,
        path: &Path<'a>,
        chosen: &mut HashMap<(u64, RecordId), u64>,
        entries: &mut Vec<Entry<'a>>,
    ) {
        for &(outer, index) in path {
            if let Ty::Record(id) = outer.ty.plain()
                && self.layouts.records[id]
                    .as_ref()
                    .is_some_and(|it| it.is_union && index < it.members.len() as u64)
                && chosen
                    .insert((outer.offset, id), index)
                    .is_some_and(|old| old != index)
            {
                entries.push((outer, None));
            }
        }
    }

    fn advance(&self, path: &mut Path<'a>) {
        if let Some((outer, index)) = path.last_mut() {
            let is_union = matches!(outer.ty.plain(), Ty::Record(id) if self.layouts.records[id].as_ref().is_some_and(|it| it.is_union));
            *index = if is_union {
                u32::MAX.into()
            } else {
                *index + 1
            };
        }
    }

    /// Fills the next part that suits the node, entering and leaving aggregates without braces.
    /// Returns whether there was one.
    fn fill_next(
        &mut self,
        path: &mut Path<'a>,
        node: &'a Node<'a>,
        entries: &mut Vec<Entry<'a>>,
    ) -> Result<bool> {
        let mut value: Option<Operand> = None;
        while let Some(&(outer, index)) = path.last() {
            let Some(part) = self.part(&outer, index)? else {
                if path.len() == 1 {
                    break;
                }
                path.pop();
                self.advance(path);
                continue;
            };
            let is_flexible = matches!(part.ty, Ty::Array(_, Length::Unknown));
            if is_flexible && node.kind == "initializer_list" && node.children.is_empty() {
                return Ok(true);
            } else if is_flexible && !self.body.is_in_initial_value {
                return self
                    .error("only a static object can have a value for a flexible array member");
            }
            if node.kind == "initializer_list" {
                return self.fill(part, node, entries).map(|_| true);
            }
            if self.fill_from_string(&part, node, entries)?.is_some() {
                return Ok(true);
            }
            let found = value.take().map_or_else(|| self.value(node), Ok)?;
            if matches!(part.ty.plain(), Ty::Array(..) | Ty::Record(_))
                && part.ty.plain() != found.ty
            {
                if !is_flexible && self.measure(part.ty)?.0 == 0 {
                    return Ok(true);
                }
                path.push((part, 0));
                value = Some(found);
            } else {
                entries.push(self.entry(part, found)?);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Leads the path to the designated part. Returns how many more a range of indices covers.
    fn designate(&mut self, pair: &'a Node<'a>, path: &mut Path<'a>) -> Result<u64> {
        let (mut repeats, mut outer) = (0, path.remove(0).0);
        for designator in pair.all("designator") {
            if repeats > 0 {
                return self.unsupported("a designator after a range");
            }
            let inner = designator.children.first().unwrap_or(designator);
            if designator.kind == "subscript_designator" {
                let (low, high) = self.range(inner)?;
                let fits = low <= high && (0..1 << 24).contains(&low) && high < 1 << 24;
                if !(fits
                    && matches!(outer.ty, Ty::Array(..))
                    && self.part(&outer, high as u64)?.is_some())
                {
                    return self.error("this is no index of the array");
                }
                repeats = (high - low) as u64;
                path.push((outer, low as u64));
                outer = self.part(&outer, low as u64)?.unwrap_or(outer);
                continue;
            }
            let name = inner.first().text;
            self.member(outer.ty, name)?;
            let mut index = 0;
            while let Some(part) = self.part(&outer, index)? {
                let is_around =
                    part.name.is_empty() && self.layouts.member(part.ty, name).is_some();
                if part.name == name || is_around {
                    path.push((outer, index));
                    (outer, index) = (part, 0);
                } else {
                    index += 1;
                }
                if part.name == name {
                    break;
                }
            }
        }
        Ok(repeats)
    }
}

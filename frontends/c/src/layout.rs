//! Where the parts of an object lie, as on x86 under Linux.

use crate::types::{DataModel, Length, RecordId, Ty};
use cranelift_entity::PrimaryMap;
use scoopc_ir::Shape;
use std::sync::Arc;

/// No object may be larger. The machine holds every byte.
pub const MAX_OBJECT_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub struct BitField {
    /// In bits from the member's offset, which is that of its run of adjacent bit-fields.
    pub start: u32,
    pub width: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// Empty for an anonymous record.
    pub name: &'a str,
    pub ty: Ty<'a>,
    pub offset: u64,
    pub bits: Option<BitField>,
}

/// A member as it is declared.
pub struct Declared<'a> {
    pub name: &'a str,
    pub ty: Ty<'a>,
    pub size: u64,
    pub align: u64,
    pub width: Option<u64>,
    /// The alignment that an attribute asks for.
    pub requested: Option<u64>,
    /// As a bit-field, it may cross a boundary of its alignment.
    pub may_straddle: bool,
}

pub struct Record<'a> {
    /// Its tag, or else the name that a typedef has given it, if any.
    pub name: &'a str,
    pub is_union: bool,
    /// It is or holds something that threads synchronise with.
    pub has_lock: bool,
    /// As a parameter, it stands for its first member.
    pub is_transparent: bool,
    pub members: &'a [Member<'a>],
    /// Those with a name, also from within anonymous records.
    pub by_name: &'a [Member<'a>],
    pub size: u64,
    pub align: u64,
    pub shape: Arc<Shape>,
}

pub struct Layouts<'a> {
    pub model: DataModel,
    /// None while a record is incomplete.
    pub records: PrimaryMap<RecordId, Option<Record<'a>>>,
}

/// The members' places, and the record's size and alignment.
pub fn arrange<'a>(
    declared: &[Declared<'a>],
    is_union: bool,
    mut align: u64,
) -> (Vec<Member<'a>>, u64, u64) {
    let (mut members, mut end, mut run) = (Vec::new(), 0_u64, None);
    for it in declared {
        let unit = it.align * 8;
        let mut start = if is_union { 0 } else { end };
        start = start.next_multiple_of(it.requested.map_or(1, |bytes| bytes * 8));
        let fits = |width| width > 0 && (it.may_straddle || start % unit + width <= it.size * 8);
        if !it.width.is_some_and(fits) {
            start = start.next_multiple_of(unit);
        }
        end = end.max(start + it.width.unwrap_or(it.size * 8));
        run = it
            .width
            .filter(|&width| width > 0)
            .map(|_| run.filter(|_| !is_union).unwrap_or(start / 8));
        if it.name.is_empty() && it.width.is_some() {
            continue;
        }
        align = align.max(it.align);
        let offset = run.unwrap_or(start / 8);
        let bits = it.width.map(|width| BitField {
            start: (start - offset * 8) as u32,
            width: width as u32,
        });
        members.push(Member {
            name: it.name,
            ty: it.ty,
            offset,
            bits,
        });
    }
    (members, end.div_ceil(8).next_multiple_of(align), align)
}

impl<'a> Layouts<'a> {
    pub fn has_lock(&self, ty: Ty) -> bool {
        match ty.plain() {
            Ty::Array(element, _) => self.has_lock(*element),
            Ty::Record(id) => self.records[id]
                .as_ref()
                .is_some_and(|record| record.has_lock),
            _ => false,
        }
    }

    /// The size and the alignment, if they are known and constant.
    pub fn measure(&self, ty: Ty) -> Option<(u64, u64)> {
        let word = u64::from(self.model.address_bytes());
        let scalar = |size: u64| Some((size, size.min(word)));
        match ty {
            Ty::Void | Ty::Bool | Ty::Function(_) => scalar(1),
            Ty::Integer(integer) => scalar(u64::from(integer.int.bits / 8)),
            Ty::Int128 { .. } => Some((16, 16)),
            Ty::Float => scalar(4),
            Ty::Double => scalar(8),
            Ty::LongDouble => Some(if word == 8 { (16, 16) } else { (12, 4) }),
            Ty::Pointer(_) => scalar(word),
            Ty::Opaque {
                size, alignment, ..
            } => Some((size.into(), alignment.into())),
            Ty::Qualified(inner, qualifiers) => self
                .measure(*inner)
                .map(|(size, natural)| (size, qualifiers.alignment.map_or(natural, u64::from))),
            Ty::Atomic(inner) => self.measure(*inner).map(|(size, align)| match size {
                2 | 4 | 8 | 16 => (size, align.max(size)),
                _ => (size, align),
            }),
            Ty::Array(element, Length::Known(length)) => self
                .measure(*element)
                .map(|(size, align)| (size.saturating_mul(length), align)),
            Ty::Array(..) => None,
            Ty::Record(id) => self.records[id].as_ref().map(|it| (it.size, it.align)),
        }
    }

    /// What the address of every object of the type is a multiple of.
    pub fn alignment(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Array(element, _) => self.alignment(*element),
            _ => {
                let natural = self.measure(ty).map_or(1, |it| it.1 as u32);
                1 << ty
                    .qualifiers()
                    .object_alignment
                    .unwrap_or(natural)
                    .trailing_zeros()
                    .min(12)
            }
        }
    }

    /// The member of that name, also within anonymous ones.
    pub fn member(&self, ty: Ty<'a>, name: &str) -> Option<Member<'a>> {
        let Ty::Record(id) = ty.unqualified() else {
            return None;
        };
        let named = self.records[id].as_ref()?.by_name;
        let position = named.binary_search_by_key(&name, |member| member.name);
        position.ok().map(|position| named[position])
    }

    /// For [`Record::by_name`].
    pub fn sorted_by_name(&self, members: &[Member<'a>]) -> Vec<Member<'a>> {
        let mut named = Vec::new();
        for &member in members {
            match member.ty.unqualified() {
                _ if !member.name.is_empty() => named.push(member),
                Ty::Record(id) if let Some(record) = &self.records[id] => {
                    named.extend(record.by_name.iter().map(|&inner| Member {
                        offset: member.offset + inner.offset,
                        ..inner
                    }));
                }
                _ => {}
            }
        }
        named.sort_by_key(|member| member.name);
        named
    }

    pub fn shape(&self, ty: Ty) -> Arc<Shape> {
        match ty.unqualified() {
            Ty::Array(element, _)
                if let Some((stride @ 1..=MAX_OBJECT_BYTES, _)) = self.measure(*element) =>
            {
                Arc::new(Shape::Array(stride as u32, self.shape(*element)))
            }
            Ty::Record(id) if let Some(record) = &self.records[id] => record.shape.clone(),
            _ => Arc::new(Shape::Plain),
        }
    }
}

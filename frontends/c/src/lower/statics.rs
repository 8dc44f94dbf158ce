//! Objects of static and thread storage, and their initial values.

use super::initializer::Entry;
use super::names::Declared;
use super::place::{At, Term};
use super::{Compiler, Pending};
use crate::error::{Fault, Result};
use crate::layout::{MAX_OBJECT_BYTES, Member};
use crate::syntax::{Node, literal};
use crate::types::*;
use scoopc_ir::*;
use std::collections::BTreeMap;

const U8: Type = Type::int(8, false);

/// The name of a block that holds a number too wide for the IR.
pub const CONSTANT: &str = "a constant";

/// An offset, and the value there.
type Stored = (u32, Type, Value);
type Contents = BTreeMap<u32, (Type, Value)>;

impl<'a> Compiler<'a> {
    pub(super) fn static_block(
        &mut self,
        name: String,
        size: u64,
        read_only: bool,
        initial: Vec<(u32, Type, Value)>,
        ty: Ty,
    ) -> BlockId {
        let storage = Storage::Static {
            size: size as u32,
            read_only,
            initial,
        };
        self.program.blocks.push(Block {
            name,
            storage,
            shape: self.layouts.shape(ty),
            alignment: self.layouts.alignment(ty),
        })
    }

    /// `publish` lets the initial value refer to the object.
    pub(super) fn static_object(
        &mut self,
        name: &str,
        declared: Declared<'a>,
        publish: &mut dyn FnMut(&mut Self, Term<'a>),
    ) -> Result<Term<'a>> {
        let mut ty = declared.ty;
        self.complete(ty)?;
        let is_read_only = ty.qualifiers().is_const && !declared.is_thread_local;
        let block = self.static_block(name.to_owned(), 0, is_read_only, Vec::new(), ty);
        let mut at = At::Memory(Expr::Const(Type::Addr, block.address(0)));
        if declared.is_thread_local {
            let global = self.program.globals.push(Global {
                name: format!("&{name}"),
                ty: Type::Addr,
                inherited: false,
            });
            self.thread_locals.push((global, block));
            at = At::ThreadLocal(global);
        }
        publish(self, Term { at: at.clone(), ty });
        match (declared.code, ty) {
            (Some(value), _)
                if self.body.scopes.is_empty() && self.layouts.measure(ty).is_some() =>
            {
                self.pending
                    .push(Pending::Value(block, self.body.unit, ty, value));
            }
            (Some(value), _) => ty = self.set_initial_value(block, ty, value)?,
            (None, Ty::Array(element, Length::Unknown)) => {
                ty = Ty::Array(element, Length::Known(1))
            }
            (None, _) => {}
        }
        let bytes = self.measure(ty)?.0;
        if let Storage::Static { size, .. } = &mut self.program.blocks[block].storage {
            *size = (*size).max(bytes as u32);
        }
        Ok(Term { at, ty })
    }

    /// Returns the type, with its length filled in.
    pub(super) fn set_initial_value(
        &mut self,
        block: BlockId,
        ty: Ty<'a>,
        node: &'a Node<'a>,
    ) -> Result<Ty<'a>> {
        let outer = std::mem::replace(&mut self.body.is_in_initial_value, true);
        let mut end = 0;
        let evaluated = self.detached(|this| {
            let (ty, entries) = this.initializer(ty, node)?;
            end = this.end_of(&entries)?;
            let mut contents = Contents::new();
            entries
                .into_iter()
                .try_for_each(|entry| this.enter(entry, &mut contents))?;
            Ok((ty, contents))
        });
        self.body.is_in_initial_value = outer;
        let (ty, contents) = match evaluated {
            Err(
                fault @ Fault {
                    is_error: false, ..
                },
            ) => {
                self.fault_at_start.get_or_insert(fault);
                let any_length = |element| Ty::Array(element, Length::Known(1));
                return Ok(if let Ty::Array(element, Length::Unknown) = ty {
                    any_length(element)
                } else {
                    ty
                });
            }
            other => other?,
        };
        if let Storage::Static { initial, size, .. } = &mut self.program.blocks[block].storage {
            *size = (*size).max(end);
            let values = contents
                .into_iter()
                .filter(|entry| entry.1.1 != Value::Bits(0));
            *initial = values
                .map(|(offset, (ty, value))| (offset, ty, value))
                .collect();
        }
        Ok(ty)
    }

    /// Where the last entry ends. In a flexible array member, that is past the end of the record.
    fn end_of(&mut self, entries: &[Entry<'a>]) -> Result<u32> {
        let ends = entries.iter().map(|(part, _)| match part.bits {
            Some(bits) => part.offset + u64::from(bits.start + bits.width).div_ceil(8),
            None => part
                .offset
                .saturating_add(self.layouts.measure(part.ty).map_or(0, |it| it.0)),
        });
        let end = ends.max().unwrap_or(0);
        if end > MAX_OBJECT_BYTES {
            return self.unsupported("an object of more than 1 GiB");
        }
        Ok(end as u32)
    }

    /// What an object that never changes holds, if the address is in one.
    fn constant_contents(&mut self, address: &Value) -> Result<Option<&[Stored]>> {
        let Some(block) = address.object().map(BlockId::from_u32) else {
            return Ok(None);
        };
        let Block {
            name,
            storage: Storage::Static { read_only, .. },
            ..
        } = &self.program.blocks[block]
        else {
            return Ok(None);
        };
        if !(*read_only || name == super::expression::LITERAL) {
            return Ok(None);
        }
        let waiting = self
            .pending
            .iter()
            .position(|it| matches!(it, Pending::Value(own, ..) if *own == block));
        if let Some(Pending::Value(_, unit, ty, node)) =
            waiting.map(|index| self.pending.remove(index))
        {
            self.at_file_scope(unit, |this| this.set_initial_value(block, ty, node))?;
        }
        Ok(match &self.program.blocks[block].storage {
            Storage::Static { initial, .. } => Some(initial),
            _ => None,
        })
    }

    /// GCC lets an initial value read a `const` object.
    pub(super) fn read_constant(&mut self, address: &Expr, ty: Type) -> Result<Option<Expr>> {
        let Some(address) = address.constant().filter(|_| self.body.is_in_initial_value) else {
            return Ok(None);
        };
        let size = self.program.size_of(ty);
        let Some(contents) = self.constant_contents(address)? else {
            return Ok(None);
        };
        let start = address.bits() as u32;
        let found = contents
            .iter()
            .rfind(|it| it.0 < start.saturating_add(size))
            .cloned();
        Ok(match found {
            Some((offset, own, value)) if offset + self.program.size_of(own) > start => {
                match (own, ty) {
                    _ if offset != start || self.program.size_of(own) != size => None,
                    (Type::Int(_), Type::Int(_)) => Some(self.body.to(ty, Expr::Const(own, value))),
                    _ => (own == ty).then_some(Expr::Const(ty, value)),
                }
            }
            _ => Some(Expr::zero(ty)),
        })
    }

    fn enter(&mut self, (part, value): Entry<'a>, contents: &mut Contents) -> Result<()> {
        let start = part.offset as u32;
        if part.bits.is_none() {
            let end = self
                .layouts
                .measure(part.ty)
                .map_or(u32::MAX, |it| start.saturating_add(it.0 as u32));
            let overlaps =
                |entry: &(&u32, &(Type, Value))| entry.0 + self.program.size_of(entry.1.0) > start;
            while let Some((&offset, _)) = contents.range(..end).next_back().filter(overlaps) {
                contents.remove(&offset);
            }
        }
        let Some(value) = value else { return Ok(()) };
        let value = self.convert(value, part.ty)?;
        let ty = self.body.type_of(&value.expr);
        let exact = if ty == Type::Addr {
            value.expr
        } else {
            self.exact(value)
        };
        let Expr::Const(ty, value) = exact else {
            return self.unsupported("an initial value that is not a constant");
        };
        if part.ty.scalar().is_none() {
            return self.enter_copy(&value, &part, contents);
        }
        let Some(bits) = part.bits else {
            contents.insert(start, (ty, value));
            return Ok(());
        };
        for bit in 0..bits.width {
            let (byte, shift) = (start + (bits.start + bit) / 8, (bits.start + bit) % 8);
            let old = contents.get(&byte).map_or(0, |entry| entry.1.bits());
            contents.insert(
                byte,
                (
                    U8,
                    Value::Bits(old & !(1 << shift) | (value.bits() >> bit & 1) << shift),
                ),
            );
        }
        Ok(())
    }

    /// A value that is no scalar is the address of another object.
    fn enter_copy(
        &mut self,
        address: &Value,
        part: &Member<'a>,
        contents: &mut Contents,
    ) -> Result<()> {
        let (from, size) = (address.bits() as u32, self.measure(part.ty)?.0 as u32);
        let Some(source) = self.constant_contents(address)? else {
            return self.unsupported("an initial value that is not a constant");
        };
        let inside = source.iter().filter(|it| it.0.wrapping_sub(from) < size);
        contents.extend(
            inside.map(|(offset, ty, value)| {
                (part.offset as u32 + offset - from, (*ty, value.clone()))
            }),
        );
        Ok(())
    }

    /// The bytes of adjacent string literals, without the final zero.
    pub(super) fn string_bytes(&self, node: &Node) -> Result<Vec<u8>> {
        let parts: Option<Vec<_>> = node
            .tokens()
            .iter()
            .map(|token| literal::narrow_bytes(token.text))
            .collect();
        parts.map_or(
            self.unsupported("a wide string"),
            |parts| Ok(parts.concat()),
        )
    }

    pub(super) fn string(&mut self, bytes: Vec<u8>) -> Term<'a> {
        let length = bytes.len() as u64 + 1;
        let ty = Ty::Array(&CHAR, Length::Known(length));
        let block = self.strings.get(&bytes).copied().unwrap_or_else(|| {
            let name = format!(
                "{:?}",
                String::from_utf8_lossy(&bytes[..bytes.len().min(20)])
            );
            let initial = (0..)
                .zip(&bytes)
                .map(|(offset, &byte)| (offset, U8, Value::Bits(byte.into())));
            self.static_block(name, length, true, initial.collect(), ty)
        });
        self.strings.insert(bytes, block);
        Term {
            at: At::Memory(Expr::Const(Type::Addr, block.address(0))),
            ty,
        }
    }

    pub(super) fn function_address(&mut self, proc: ProcId) -> Expr {
        let known = self.addressed.get(&proc).copied();
        let block = known.unwrap_or_else(|| {
            self.static_block(
                self.program.procs[proc].name.clone(),
                0,
                true,
                Vec::new(),
                Ty::Void,
            )
        });
        self.addressed.insert(proc, block);
        Expr::Const(Type::Addr, block.address(0))
    }
}

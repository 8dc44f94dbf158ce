//! Reads and writes of memory.

use super::cells::{Extent, extent};
use super::{Builder, Meaning, Target};
use crate::{Edge, Mover};
use scoopc_ir::{BlockId, Expr, Kind, Storage, Type, Var, cap_reached};
use scoopc_smt::{Bounds, Encoder, Signed, Sort, Term};

/// A copy or a fill of more cells of a class forgets the contents of the class.
const MAX_PIECES: usize = 64;

/// An address, and one of the places that it may point to.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub address: Term,
    pub target: Target,
}

impl Pointer {
    fn advanced(self, builder: &Builder, distance: i64) -> Pointer {
        Pointer {
            address: builder.model.terms.offset(self.address, distance.into()),
            target: Target {
                start: self.target.start.wrapping_add(distance),
                ..self.target
            },
        }
    }
}

impl Builder<'_> {
    /// An edge for each place that the address may point to, on which an access of `size` bytes
    /// there is valid.
    pub(super) fn cases(
        &mut self,
        mut edge: Edge,
        address: &Expr,
        size: Term,
        writes: bool,
    ) -> Vec<(Edge, Pointer)> {
        let targets = self.analysis.targets(self.proc(), address);
        let address = self.value(&mut edge, address);
        let tests = Vec::from_iter(
            targets
                .iter()
                .map(|&target| self.points_to(address, target, &targets)),
        );
        let is_somewhere = self.model.terms.or(tests.iter().copied());
        self.require(&mut edge, is_somewhere, Kind::Memory);
        // Where an invalid address ends the run, the cases need not be all.
        edge.may_block |= targets.len() != 1 && !self.checks(Kind::Memory);
        let mut cases = Vec::new();
        for (&target, test) in targets.iter().zip(tests) {
            let mut edge = edge.assuming(if targets.len() == 1 { Term::TRUE } else { test });
            let is_exact = self.cells.is_single(target.block) && target.stride == 0;
            let known = self
                .model
                .terms
                .int(self.cells.first_address(target.block) + i128::from(target.start));
            let pointer = Pointer {
                address: if is_exact { known } else { address },
                target,
            };
            let is_valid = self.is_valid(pointer, size, writes);
            self.require(&mut edge, is_valid, Kind::Memory);
            cases.push((edge, pointer));
        }
        cases
    }

    /// Whether an address that has one of `all` the targets, or none, has this one.
    fn points_to(&self, address: Term, target: Target, all: &[Target]) -> Term {
        let terms = &self.model.terms;
        let start = terms.int(target.start.into());
        match (self.cells.is_single(target.block), target.stride) {
            (true, 0) => terms.eq(
                address,
                terms.offset(start, self.cells.first_address(target.block)),
            ),
            _ if all
                .iter()
                .filter(|other| other.block == target.block)
                .count()
                == 1 =>
            {
                self.is_in(address, target.block)
            }
            (_, stride) => {
                let distance = terms.sub(self.offset_in(address, target.block), start);
                let rest = if stride == 0 {
                    distance
                } else {
                    terms.modulo(distance, terms.int(stride.into()))
                };
                terms.and([
                    self.is_in(address, target.block),
                    terms.eq(rest, Term::ZERO),
                ])
            }
        }
    }

    pub(super) fn is_in(&self, address: Term, block: BlockId) -> Term {
        let numbers = self.cells.numbers(block);
        let [low, high] =
            [numbers.start, numbers.end].map(|n| scoopc_smt::block_start(n) + i128::from(i64::MIN));
        self.model.terms.within(address, low, high - 1)
    }

    pub(super) fn offset_in(&self, address: Term, block: BlockId) -> Term {
        if self.cells.is_single(block) {
            self.model
                .terms
                .offset(address, -self.cells.first_address(block))
        } else {
            self.model.terms.offset_of(address)
        }
    }

    /// Unless memory is checked, only the bounds that are constant count.
    fn is_valid(&mut self, Pointer { address, target }: Pointer, size: Term, writes: bool) -> Term {
        let storage = &self.program.blocks[target.block].storage;
        let sizes = &self.cells.blocks[target.block].sizes;
        let offset = match target.stride {
            0 => self.model.terms.int(target.start.into()),
            _ => self.offset_in(address, target.block),
        };
        let largest = sizes
            .iter()
            .try_fold(0, |most: i64, &size| Some(most.max(size?)));
        let limit = match storage {
            Storage::Static {
                read_only: true, ..
            } if writes => return Term::FALSE,
            Storage::Stack | Storage::Heap if self.checks(Kind::Memory) => {
                Some(self.size_at(address, target.block))
            }
            _ => largest.map(|size| self.model.terms.int(size.into())),
        };
        let terms = &self.model.terms;
        let fits = limit.map(|limit| terms.le(terms.add(offset, size), limit));
        terms.and(
            [offset, size]
                .map(|part| terms.le(Term::ZERO, part))
                .into_iter()
                .chain(fits),
        )
    }

    /// The arrays of a block with one object start at 0, which makes predicates readable.
    fn index(&self, meaning: Meaning, address: Term) -> Term {
        use Meaning::{Contents, Holds, Readers, Reads};
        let (Contents(class) | Readers(class) | Holds(_, class) | Reads(_, class)) = meaning else {
            return address;
        };
        match self.cells.classes[class].block {
            block if self.cells.is_single(block) => self.offset_in(address, block),
            _ => address,
        }
    }

    /// The value of a variable for cells, at an address. It sees what the edge has written.
    pub(super) fn get(&mut self, edge: &Edge, meaning: Meaning, address: Term, ty: Type) -> Term {
        let (symbol, terms) = (self.symbol(meaning), &self.model.terms);
        let whole = (edge.command.assigned(symbol)).unwrap_or(terms.var(symbol));
        match (terms.sort(whole), ty) {
            (Sort::Array, Type::Bool) => terms.ne(
                terms.select(whole, self.index(meaning, address)),
                Term::ZERO,
            ),
            (Sort::Array, _) => terms.select(whole, self.index(meaning, address)),
            _ => whole,
        }
    }

    pub(super) fn put(&mut self, edge: &mut Edge, meaning: Meaning, address: Term, value: Term) {
        let (symbol, terms) = (self.symbol(meaning), &self.model.terms);
        let whole = (edge.command.assigned(symbol)).unwrap_or(terms.var(symbol));
        edge.assign(
            symbol,
            match (terms.sort(whole), terms.sort(value)) {
                (Sort::Array, Sort::Bool) => {
                    terms.store(whole, self.index(meaning, address), terms.indicator(value))
                }
                (Sort::Array, _) => terms.store(whole, self.index(meaning, address), value),
                _ => value,
            },
        );
    }

    /// Reads the state before the edge.
    fn load(&mut self, edge: &mut Edge, pointer: Pointer, ty: Type) -> Term {
        let class = self.cells.class_of(self.program, pointer.target, ty, false);
        let Some((class, held)) =
            class.and_then(|class| Some((class, self.cells.classes[class].ty?)))
        else {
            return self.arbitrary(edge, ty);
        };
        let before = Edge::new(edge.source, edge.source, None);
        let value = self.get(&before, Meaning::Contents(class), pointer.address, held);
        let terms = &self.model.terms;
        // An array has no bounds, but each value in it is one of its type.
        if let (Type::Int(int), None) = (held, self.cells.classes[class].address) {
            let conditions = if int.signed {
                &mut edge.defined
            } else {
                &mut edge.command.guard
            };
            conditions.push(terms.within(value, int.min(), int.max()));
        }
        self.reinterpret(edge, value, held, ty)
    }

    fn reinterpret(&self, edge: &mut Edge, value: Term, from: Type, to: Type) -> Term {
        match (from, to) {
            _ if from == to => value,
            (Type::Int(_), Type::Int(_)) => {
                Encoder::new(&self.model.terms, Signed::Unbounded).convert(value, from, to)
            }
            _ => self.arbitrary(edge, to),
        }
    }

    pub(super) fn store(&mut self, edge: &mut Edge, pointer: Pointer, ty: Type, value: Term) {
        if let Some(class) = self.cells.class_of(self.program, pointer.target, ty, false)
            && let Some(held) = self.cells.classes[class].ty
        {
            let value = self.reinterpret(edge, value, ty, held);
            self.put(edge, Meaning::Contents(class), pointer.address, value);
        }
    }

    pub(super) fn start_access(&self, edge: &mut Edge) {
        self.mark(edge, Term::ZERO);
        if !self.analysis.is_mover((self.proc(), self.at.loc)) {
            edge.mover = Mover::Neither;
        }
    }

    fn size_of(&self, ty: Type) -> Term {
        self.model.terms.int(self.program.size_of(ty).into())
    }

    pub(super) fn read_memory(&mut self, edge: Edge, var: Var, address: &Expr) {
        let ty = self.program.procs[self.proc()].vars[var].ty;
        for (mut edge, pointer) in self.cases(edge, address, self.size_of(ty), false) {
            let value = self.load(&mut edge, pointer, ty);
            if self.cells.blocks[pointer.target.block].is_ever_dirty {
                self.mark(&mut edge, value);
            }
            self.set(&mut edge, var, value);
            self.proceed(edge);
        }
    }

    pub(super) fn write_memory(&mut self, mut edge: Edge, address: &Expr, ty: Type, value: &Expr) {
        let value = self.value(&mut edge, value);
        for (mut edge, pointer) in self.cases(edge, address, self.size_of(ty), true) {
            self.store(&mut edge, pointer, ty, value);
            self.proceed(edge);
        }
    }

    /// Copies bytes, or without a source sets them to `byte`.
    pub(super) fn overwrite(
        &mut self,
        mut edge: Edge,
        to: &Expr,
        from: Option<&Expr>,
        byte: Option<&Expr>,
        size: &Expr,
    ) {
        let size = self.value(&mut edge, size);
        let is_zero = byte.is_some_and(|byte| self.value(&mut edge, byte) == Term::ZERO);
        let is_empty = self.model.terms.eq(size, Term::ZERO);
        self.proceed(edge.assuming(is_empty));
        let sources = match from {
            Some(from) => Vec::from_iter(
                self.cases(edge, from, size, false)
                    .into_iter()
                    .map(|c| (c.0, Some(c.1))),
            ),
            None => vec![(edge, None)],
        };
        for (edge, source) in sources {
            for (mut edge, pointer) in self.cases(edge, to, size, true) {
                for &class in &self.cells.blocks[pointer.target.block].classes {
                    self.overwrite_class(&mut edge, class, pointer, size, (source, is_zero));
                }
                self.proceed(edge);
            }
        }
    }

    fn overwrite_class(
        &mut self,
        edge: &mut Edge,
        id: usize,
        pointer: Pointer,
        size: Term,
        (source, is_zero): (Option<Pointer>, bool),
    ) {
        let class = &self.cells.classes[id];
        let Some(ty) = class.ty.filter(|_| !class.is_lock) else {
            return;
        };
        let size = self
            .model
            .terms
            .as_int(size)
            .and_then(|size| u32::try_from(size).ok());
        let whole = Extent {
            size: size.unwrap_or(u32::MAX),
            ..extent(self.program, pointer.target, ty)
        };
        let distances = class
            .extents
            .iter()
            .flat_map(|&cell| whole.distances(cell).take(MAX_PIECES + 1));
        let distances = std::collections::BTreeSet::from_iter(distances);
        let last = size.map_or(-1, |size| {
            i64::from(size) - i64::from(self.program.size_of(ty))
        });
        if distances.len() > MAX_PIECES {
            cap_reached(
                MAX_PIECES,
                "cells that the model follows in one copy or fill",
            );
        }
        if distances.len() > MAX_PIECES
            || distances
                .iter()
                .any(|distance| !(0..=last).contains(distance))
        {
            let is_all = self.cells.is_single(class.block)
                && (whole.start, whole.stride) == (0, 0)
                && self.cells.blocks[class.block]
                    .sizes
                    .iter()
                    .eq([&size.map(i64::from)]);
            let sort = class.address.map_or(Sort::Array, |_| ty.into());
            let terms = &self.model.terms;
            let value = match sort {
                _ if is_all && is_zero && size.is_some() => terms.zero(sort),
                Sort::Array => edge.choose(terms, sort, Bounds::NONE),
                _ => self.arbitrary(edge, ty),
            };
            return self.write(edge, Meaning::Contents(id), value);
        }
        for distance in distances {
            let address = pointer.advanced(self, distance).address;
            let mut value = match source {
                Some(source) => self.load(edge, source.advanced(self, distance), ty),
                None if is_zero => self.model.terms.zero(ty.into()),
                None => self.arbitrary(edge, ty),
            };
            if let Some(cell) = class.address {
                let old = self.get(edge, Meaning::Contents(id), address, ty);
                let terms = &self.model.terms;
                value = terms.ite(terms.eq(address, terms.int(cell)), value, old);
            }
            self.put(edge, Meaning::Contents(id), address, value);
        }
    }
}

//! The lives of blocks, and what they hold at first.

use super::access::Pointer;
use super::{Builder, Meaning, Target};
use crate::{Edge, Mover};
use scoopc_ir::{Action, BlockId, Expr, Kind, MemoryAction, Storage, Type, Var};
use scoopc_smt::{Bounds, Encoder, Signed, Sort, Term, block_start};

/// The size of an object that does not live.
const DEAD: i128 = -1;

impl Builder<'_> {
    pub(super) fn size_at(&mut self, address: Term, block: BlockId) -> Term {
        let (size, terms) = (self.read(Meaning::Size(block)), &self.model.terms);
        match terms.sort(size) {
            Sort::Array => terms.select(size, terms.block_of(address)),
            _ => size,
        }
    }

    /// Objects are told apart by their numbers alone, so making one commutes with everything.
    pub(super) fn make(&mut self, mut edge: Edge, result: Var, block: BlockId, size: &Expr) {
        let (first, size) = (self.cells.numbers(block).start, self.value(&mut edge, size));
        let number = match self.cells.ordinals.get(&(self.at.template, self.at.loc)) {
            Some(ordinal) => self.model.terms.int(first + ordinal),
            None => {
                let made = self.read(Meaning::Made(block));
                self.write(
                    &mut edge,
                    Meaning::Made(block),
                    self.model.terms.offset(made, 1),
                );
                let (terms, numbers) = (&self.model.terms, self.cells.numbers(block));
                let number = terms.offset(made, first + self.cells.blocks[block].numbered);
                edge.defined
                    .push(terms.within(number, first, numbers.end - 1));
                number
            }
        };
        self.put(&mut edge, Meaning::Size(block), number, size);
        self.write(
            &mut edge,
            Meaning::Last(self.at.template, self.at.loc),
            number,
        );
        self.set(
            &mut edge,
            result,
            self.model.terms.scale(number, block_start(1)),
        );
        self.proceed(edge);
    }

    /// An edge for each block of the storage that the address may be the start of, with that block.
    fn starts(
        &mut self,
        mut edge: Edge,
        address: &Expr,
        storage: &Storage,
    ) -> Vec<(Edge, BlockId, Term)> {
        let targets = self.analysis.targets(self.proc(), address);
        let address = self.value(&mut edge, address);
        let blocks = targets.iter().map(|target| target.block);
        let blocks: indexmap::IndexSet<BlockId> = blocks
            .filter(|&b| self.program.blocks[b].storage == *storage)
            .collect();
        let mut tests = Vec::new();
        for &block in &blocks {
            let (size, terms) = (self.size_at(address, block), &self.model.terms);
            let is_start = terms.eq(self.offset_in(address, block), Term::ZERO);
            tests.push(terms.and([
                self.is_in(address, block),
                is_start,
                terms.le(Term::ZERO, size),
            ]));
        }
        self.require(&mut edge, self.model.terms.or(tests), Kind::Memory);
        edge.may_block |= !self.checks(Kind::Memory);
        (blocks
            .into_iter()
            .map(|block| (edge.assuming(self.is_in(address, block)), block, address)))
        .collect()
    }

    /// Unless memory is checked, the model lets a run go on with an object that is dead.
    pub(super) fn destroy(&mut self, mut edge: Edge, address: &Expr, storage: &Storage) {
        if !self.checks(Kind::Memory) {
            return self.proceed(edge);
        }
        let (value, terms) = (self.value(&mut edge, address), &self.model.terms);
        let [null, edge] = [true, false]
            .map(|is_null| edge.assuming(terms.literal(terms.eq(value, Term::ZERO), is_null)));
        self.proceed(null);
        for (mut edge, block, address) in self.starts(edge, address, storage) {
            let number = self.model.terms.block_of(address);
            let dead = self.model.terms.int(DEAD);
            self.put(&mut edge, Meaning::Size(block), number, dead);
            self.proceed(edge);
        }
    }

    /// The stack of a thread goes with it. No place has two objects alive there at once.
    pub(super) fn destroy_stack(&mut self, edge: &mut Edge) {
        let program = self.program;
        for (loc, made) in program.procs[self.proc()].edges() {
            if let Action::Memory(MemoryAction::New { block, .. }) = made.action
                && program.blocks[block].storage == Storage::Stack
                && self.checks(Kind::Memory)
            {
                let number = self.read(Meaning::Last(self.at.template, loc));
                let dead = self.model.terms.int(DEAD);
                self.put(edge, Meaning::Size(block), number, dead);
                edge.mover = Mover::Neither;
            }
        }
    }

    pub(super) fn measure(&mut self, mut edge: Edge, result: Var, address: &Expr) {
        let targets = self.analysis.targets(self.proc(), address);
        let (address, mut size) = (self.value(&mut edge, address), Term::ZERO);
        for Target { block, .. } in targets {
            if self.program.blocks[block].storage == Storage::Heap {
                let own = self.size_at(address, block);
                size = self.model.terms.ite(self.is_in(address, block), own, size);
            }
        }
        // Unless memory is checked, the model does not know what has been freed.
        if !self.checks(Kind::Memory) {
            let mut freed = edge.assuming(self.model.terms.ne(address, Term::ZERO));
            self.set(&mut freed, result, self.model.terms.int(DEAD));
            self.proceed(freed);
        }
        self.set(&mut edge, result, size);
        self.proceed(edge);
    }

    /// Makes the first edge give memory its contents. No address is used twice, so an object
    /// that is made later finds its contents there.
    pub(super) fn initialise_memory(&mut self) {
        let first = self.model.locations[self.model.start()].edges[0];
        let mut edge = self.model.edges[first].clone();
        for (id, class) in self.cells.classes.iter().enumerate() {
            let Some(ty) = class.ty.filter(|_| !class.is_lock) else {
                continue;
            };
            let sort = class.address.map_or(Sort::Array, |_| ty.into());
            let terms = &self.model.terms;
            let value = match sort {
                _ if !self.cells.blocks[class.block].is_ever_dirty => terms.zero(sort),
                Sort::Array => edge.choose(terms, sort, Bounds::NONE),
                _ => self.arbitrary(&mut edge, ty),
            };
            self.write(&mut edge, Meaning::Contents(id), value);
        }
        for (block, declared) in self.program.blocks.iter() {
            let Storage::Static { initial, .. } = &declared.storage else {
                let (dead, terms) = (self.model.terms.int(DEAD), &self.model.terms);
                let sizes = if self.cells.is_single(block) {
                    dead
                } else {
                    terms.fill(dead)
                };
                self.write(&mut edge, Meaning::Size(block), sizes);
                continue;
            };
            for (start, ty, value) in initial {
                self.initialise_cell(&mut edge, block, *start, *ty, value);
            }
        }
        self.model.edges[first] = edge;
    }

    fn initialise_cell(
        &mut self,
        edge: &mut Edge,
        block: BlockId,
        start: u32,
        ty: Type,
        value: &scoopc_ir::Value,
    ) {
        let terms = &self.model.terms;
        let pointer = Pointer {
            address: terms.int(self.cells.first_address(block) + i128::from(start)),
            target: Target {
                block,
                start: start.into(),
                stride: 0,
            },
        };
        let value = Encoder::new(terms, Signed::Unbounded).constant(ty, value);
        self.store(edge, pointer, ty, value);
    }
}

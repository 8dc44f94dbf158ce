//! How memory is divided among the model's variables.
//!
//! Accesses to a block that may overlap form a class. A class with one cell is a scalar, and any
//! other an array from addresses. If its accesses do not agree on where cells start or what they
//! hold, nothing is known of its contents.

use super::spawns::Spawns;
use super::{Analysis, Target};
use crate::TemplateId;
use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use num_integer::Integer;
use petgraph::unionfind::UnionFind;
use scoopc_ir::{Action, BlockId, Loc, MemoryAction, Program, Storage, ThreadAction, Type};
use scoopc_smt::{Map, block_start};

/// The objects of a block that is not static have so many numbers to themselves.
const OBJECTS: i128 = 1 << 32;

/// The bytes that an access may touch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Extent {
    pub start: i64,
    pub stride: u64,
    pub size: u32,
}

impl Extent {
    /// The distances from an access of this extent to one of `other` that it overlaps.
    pub fn distances(self, other: Extent) -> impl Iterator<Item = i64> {
        let period = i128::from(self.stride.gcd(&other.stride));
        let gap = i128::from(other.start) - i128::from(self.start);
        let (low, high) = (1 - i128::from(other.size), i128::from(self.size));
        let first = if period == 0 {
            gap
        } else {
            low + (gap - low).rem_euclid(period)
        };
        let all = std::iter::successors(Some(first), move |last| {
            (period > 0).then_some(last + period)
        });
        (all.take_while(move |distance| (low..high).contains(distance)))
            .map(|distance| distance as i64)
    }
}

pub struct Class {
    pub block: BlockId,
    pub is_lock: bool,
    pub extents: Vec<Extent>,
    /// None if nothing is known of the contents.
    pub ty: Option<Type>,
    /// That of a scalar.
    pub address: Option<i128>,
}

#[derive(Clone, Default)]
pub struct Objects {
    /// How many are made at places that run once, and whether any are made elsewhere.
    pub numbered: i128,
    pub has_more: bool,
    pub is_ever_dirty: bool,
    /// The sizes that they are made with, where none is a size that is not constant.
    pub sizes: IndexSet<Option<i64>>,
    pub classes: Vec<usize>,
}

#[derive(Default)]
pub struct Cells {
    pub classes: Vec<Class>,
    pub blocks: SecondaryMap<BlockId, Objects>,
    by_extent: Map<(BlockId, bool, Extent), usize>,
    /// The position among its block's objects of each that is made once.
    pub ordinals: Map<(TemplateId, Loc), i128>,
    is_static: SecondaryMap<BlockId, bool>,
    /// The classes of locks that are tried, and of those that are shared.
    pub tried: IndexSet<usize>,
    pub shared: IndexSet<usize>,
    /// Those of locks and condition variables that are destroyed.
    pub retired: IndexSet<usize>,
}

pub fn extent(program: &Program, target: Target, ty: Type) -> Extent {
    Extent {
        start: target.start,
        stride: target.stride,
        size: program.size_of(ty).max(1),
    }
}

impl Cells {
    pub fn of(program: &Program, analysis: &Analysis, spawns: &Spawns) -> Cells {
        let mut this = Cells::default();
        let mut accesses = SecondaryMap::<BlockId, [IndexSet<(Extent, Type)>; 2]>::new();
        let mut lock_uses = Vec::new();
        for template in spawns.templates() {
            let id = spawns.proc_of(template);
            let proc = &program.procs[spawns.proc_of(template)];
            for (loc, edge) in proc.edges() {
                use ThreadAction::{Enlist, Holds, Lock, Park, Retire, TryLock, Unlock, Withdraw};
                let (address, ty, is_lock) = match &edge.action {
                    Action::Memory(MemoryAction::Read(var, address, _)) => {
                        (address, proc.vars[*var].ty, false)
                    }
                    Action::Memory(MemoryAction::Write(address, ty, ..)) => (address, *ty, false),
                    Action::Thread(Lock(at, _) | TryLock(_, at, _) | Unlock(at) | Holds(_, at)) => {
                        (at, Type::Bool, true)
                    }
                    Action::Thread(Enlist(at) | Park(at) | Withdraw(at) | Retire(at)) => {
                        (at, Type::Bool, true)
                    }
                    Action::Memory(MemoryAction::New {
                        block,
                        size,
                        zeroed,
                        ..
                    }) => {
                        let objects = &mut this.blocks[*block];
                        objects.is_ever_dirty |= !zeroed;
                        objects
                            .sizes
                            .insert(size.constant().map(|size| size.bits()));
                        if spawns.is_once(template, loc) {
                            this.ordinals.insert((template, loc), objects.numbered);
                            objects.numbered += 1;
                        } else {
                            objects.has_more = true;
                        }
                        continue;
                    }
                    _ => continue,
                };
                for target in analysis.targets(id, address) {
                    accesses[target.block][usize::from(is_lock)]
                        .insert((extent(program, target, ty), ty));
                    lock_uses.extend(is_lock.then_some((target, &edge.action)));
                }
            }
        }
        for (block, declared) in program.blocks.iter() {
            let [data, locks] = &mut accesses[block];
            if let Storage::Static { size, initial, .. } = &declared.storage {
                (this.is_static[block], this.blocks[block].numbered) = (true, 1);
                this.blocks[block].sizes.insert(Some((*size).into()));
                let at = |start: u32| Target {
                    block,
                    start: start.into(),
                    stride: 0,
                };
                data.extend(
                    initial
                        .iter()
                        .map(|&(start, ty, _)| (extent(program, at(start), ty), ty)),
                );
            }
            this.classify(block, data, false);
            this.classify(block, locks, true);
        }
        for (target, action) in lock_uses {
            let class = this.class_of(program, target, Type::Bool, true);
            match action {
                Action::Thread(ThreadAction::Enlist(_)) => this.shared.extend(class),
                Action::Thread(ThreadAction::Retire(_)) => this.retired.extend(class),
                _ => {}
            }
            if let Action::Thread(ThreadAction::Lock(_, mode) | ThreadAction::TryLock(_, _, mode)) =
                action
            {
                this.shared
                    .extend(class.filter(|_| *mode == scoopc_ir::LockMode::Shared));
                this.tried
                    .extend(class.filter(|_| action.defined().is_some()));
            }
        }
        this
    }

    fn classify(&mut self, block: BlockId, accesses: &IndexSet<(Extent, Type)>, is_lock: bool) {
        let mut all = Vec::from_iter(accesses.iter().copied());
        // Exact accesses come last and in order, so each need only meet its near successors.
        all.sort_by_key(|access| (access.0.stride == 0, access.0.start));
        let (mut groups, mut clashes) = (UnionFind::<usize>::new(all.len()), Vec::new());
        for (a, &(first, first_type)) in all.iter().enumerate() {
            for (b, &(second, second_type)) in all.iter().enumerate().skip(a) {
                if first.stride == 0
                    && second.start.saturating_sub(first.start) >= first.size.into()
                {
                    break;
                }
                let are_integers =
                    matches!((first_type, second_type), (Type::Int(_), Type::Int(_)));
                let are_alike =
                    first_type == second_type || are_integers && first.size == second.size;
                for distance in first.distances(second) {
                    groups.union(a, b);
                    clashes.extend((distance != 0 || !are_alike).then_some(a));
                }
            }
        }
        let mut classes = Map::default();
        for (index, &(extent, ty)) in all.iter().enumerate() {
            let id = *classes
                .entry(groups.find(index))
                .or_insert(self.classes.len());
            if id == self.classes.len() {
                let is_scalar = self.is_single(block) && extent.stride == 0;
                self.blocks[block].classes.push(id);
                self.classes.push(Class {
                    block,
                    is_lock,
                    extents: Vec::new(),
                    ty: Some(ty),
                    address: is_scalar
                        .then(|| self.first_address(block) + i128::from(extent.start)),
                });
            }
            self.classes[id].extents.push(extent);
            self.by_extent.insert((block, is_lock, extent), id);
        }
        for index in clashes {
            self.classes[classes[&groups.find(index)]].ty = None;
        }
    }

    pub fn class_of(
        &self,
        program: &Program,
        target: Target,
        ty: Type,
        is_lock: bool,
    ) -> Option<usize> {
        let key = (target.block, is_lock, extent(program, target, ty));
        self.by_extent.get(&key).copied()
    }

    /// Whether a run has at most one object of the block.
    pub fn is_single(&self, block: BlockId) -> bool {
        self.blocks[block].numbered <= 1 && !self.blocks[block].has_more
    }

    /// The numbers that the objects of a block can have.
    pub fn numbers(&self, block: BlockId) -> std::ops::Range<i128> {
        let first =
            (i128::from(block.as_u32()) + 1) * if self.is_static[block] { 1 } else { OBJECTS };
        first..first + if self.is_single(block) { 1 } else { OBJECTS }
    }

    pub fn first_address(&self, block: BlockId) -> i128 {
        block_start(self.numbers(block).start)
    }

    pub fn name(&self, program: &Program, class: usize) -> String {
        let Class {
            block,
            extents,
            address,
            ..
        } = &self.classes[class];
        let (block, Extent { start, stride, .. }) = (&program.blocks[*block], extents[0]);
        let offset = if stride == 0 {
            start
        } else {
            start.rem_euclid(stride as i64)
        };
        let path = block.shape.path(u32::try_from(offset).unwrap_or(0));
        // The members of a lock are the C library's affair.
        let path = path
            .split(".__")
            .next()
            .filter(|_| self.classes[class].is_lock)
            .unwrap_or(&path);
        match address {
            Some(_) => format!("{}{path}", block.name),
            None => format!("{}{}", block.name, path.replace("[0]", "")),
        }
    }
}

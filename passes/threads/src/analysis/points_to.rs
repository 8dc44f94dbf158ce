//! Where addresses may point, by inclusion constraints, whatever the order of edges.

use super::threads::entered;
use cranelift_entity::{EntitySet, SecondaryMap};
use num_integer::Integer;
use scoopc_ir::*;
use smallvec::SmallVec;

/// The offsets `start + k * stride` in a block, for any integer `k`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub block: BlockId,
    pub start: i64,
    pub stride: u64,
}

impl Target {
    fn moved(self, by: i64, stride: u64) -> Target {
        let stride = self.stride.gcd(&stride);
        match (self.start.checked_add(by), i64::try_from(stride)) {
            (Some(start), Ok(0)) => Target { start, ..self },
            (Some(start), Ok(modulus)) => Target {
                start: start.rem_euclid(modulus),
                stride,
                ..self
            },
            _ => Target {
                start: 0,
                stride: 1,
                ..self
            },
        }
    }

    /// Do such accesses overlap only where they start at the same address?
    pub fn is_aligned_with(
        &self,
        size: Option<i64>,
        other: &Target,
        other_size: Option<i64>,
    ) -> bool {
        let (stride, distance) = (
            self.stride.gcd(&other.stride),
            self.start.abs_diff(other.start),
        );
        size == other_size
            && size.is_some_and(|size| {
                (stride == 0 || size as u64 <= stride) && distance.is_multiple_of(stride)
            })
    }

    /// Can so many bytes here, and so many there, have one in common?
    pub fn overlaps(&self, size: Option<i64>, other: &Target, other_size: Option<i64>) -> bool {
        let (Some(size), Some(other_size)) = (size, other_size) else {
            return self.block == other.block;
        };
        let (distance, stride) = (
            i128::from(other.start) - i128::from(self.start),
            i128::from(self.stride.gcd(&other.stride)),
        );
        let (ahead, behind) = if stride == 0 {
            (distance, -distance)
        } else {
            (distance.rem_euclid(stride), (-distance).rem_euclid(stride))
        };
        self.block == other.block
            && ((0..size.into()).contains(&ahead) || (0..other_size.into()).contains(&behind))
    }
}

/// At most one target in each block, sorted.
pub type Targets = SmallVec<[Target; 1]>;

/// Returns whether the set has grown.
fn merge(set: &mut Targets, more: &[Target]) -> bool {
    let mut has_grown = false;
    for &new in more {
        match set.binary_search_by_key(&new.block, |it| it.block) {
            Ok(index) => {
                let both =
                    set[index].moved(0, new.stride.gcd(&set[index].start.abs_diff(new.start)));
                has_grown |= std::mem::replace(&mut set[index], both) != both;
            }
            Err(index) => {
                set.insert(index, new);
                has_grown = true;
            }
        }
    }
    has_grown
}

/// A number as `constant + k * stride`.
fn congruence(expr: &Expr) -> (i64, u64) {
    match expr {
        Expr::Const(_, value) => (value.bits(), 0),
        Expr::Apply(Op::Mul, _, factors) => match factors[1].constant().or(factors[0].constant()) {
            Some(factor) => (0, factor.bits().unsigned_abs()),
            None => (0, 1),
        },
        _ => (0, 1),
    }
}

#[derive(Default)]
pub struct PointsTo {
    vars: SecondaryMap<ProcId, SecondaryMap<Var, Targets>>,
    globals: SecondaryMap<GlobalId, Targets>,
    /// For each block: places in it, and what the addresses that are stored there point to.
    contents: SecondaryMap<BlockId, Vec<(Target, Targets)>>,
    /// What threads are given as arguments, and what they give back.
    arguments: Targets,
    results: Targets,
    /// Whether an address in a block is ever made a number.
    has_exposed: bool,
    has_grown: bool,
}

impl PointsTo {
    pub fn of(program: &Program) -> PointsTo {
        let mut solver = PointsTo::default();
        for (block, declaration) in &program.blocks {
            if let Storage::Static { initial, .. } = &declaration.storage {
                for (offset, ty, value) in initial.iter().filter(|it| it.2.object().is_some()) {
                    let targets = solver.targets(program.entry, &Expr::Const(*ty, value.clone()));
                    solver.store(
                        Target {
                            block,
                            start: (*offset).into(),
                            stride: 0,
                        },
                        &targets,
                    );
                }
            }
        }
        loop {
            solver.has_grown = false;
            for (id, proc) in &program.procs {
                proc.edges()
                    .for_each(|(_, edge)| solver.apply(program, id, &edge.action));
            }
            if !solver.has_grown {
                return solver;
            }
        }
    }

    /// An integer has targets if it may stand for an address, or was computed from one that does.
    pub fn targets(&self, proc: ProcId, expr: &Expr) -> Targets {
        let mut set = Targets::new();
        match expr {
            Expr::Const(_, value) => set.extend(value.object().map(|object| Target {
                block: BlockId::from_u32(object),
                start: value.bits(),
                stride: 0,
            })),
            Expr::Var(var) => set.clone_from(&self.vars[proc][*var]),
            Expr::Apply(Op::Offset, _, operands) => {
                let (by, stride) = congruence(&operands[1]);
                set.extend(
                    self.targets(proc, &operands[0])
                        .into_iter()
                        .map(|target| target.moved(by, stride)),
                );
                // The distance between two blocks leads from one to the other.
                if self.has_exposed
                    || operands[0]
                        .constant()
                        .is_some_and(|it| it.object().is_none())
                {
                    for target in self.targets(proc, &operands[1]) {
                        merge(&mut set, &[target.moved(0, 1)]);
                    }
                }
            }
            Expr::Apply(Op::If, _, operands) => operands[1..]
                .iter()
                .for_each(|it| _ = merge(&mut set, &self.targets(proc, it))),
            Expr::Apply(Op::Eq | Op::Ne | Op::Lt | Op::Le, ..) | Expr::Apply(_, Type::Addr, _) => {}
            Expr::Apply(_, _, operands) => {
                operands
                    .iter()
                    .for_each(|it| _ = merge(&mut set, &self.targets(proc, it)));
                set.iter_mut()
                    .for_each(|target| *target = target.moved(0, 1));
            }
        }
        set
    }

    fn store(&mut self, place: Target, targets: &[Target]) {
        const MAX_PLACES: usize = 64;
        if targets.is_empty() {
            return;
        }
        let places = &mut self.contents[place.block];
        let place = if places.len() < MAX_PLACES || places.iter().any(|it| it.0 == place) {
            place
        } else {
            cap_reached(MAX_PLACES, "pointers in one block are told apart");
            place.moved(0, 1)
        };
        let index = places
            .iter()
            .position(|it| it.0 == place)
            .unwrap_or_else(|| {
                places.push((place, Targets::new()));
                places.len() - 1
            });
        self.has_grown |= merge(&mut places[index].1, targets);
    }

    fn assign(&mut self, proc: ProcId, var: Var, targets: &[Target]) {
        if !targets.is_empty() {
            self.has_grown |= merge(&mut self.vars[proc][var], targets);
        }
    }

    /// The stored addresses that so many bytes at these places may hold part of.
    fn stored(
        &self,
        places: &[Target],
        size: Option<i64>,
        program: &Program,
    ) -> Vec<(Target, Target, Targets)> {
        let word = Some(program.size_of(Type::Addr).into());
        let within = |&place: &Target| {
            self.contents[place.block]
                .iter()
                .filter(move |it| it.0.overlaps(word, &place, size))
                .map(move |it| (place, it.0, it.1.clone()))
        };
        places.iter().flat_map(within).collect()
    }

    fn apply(&mut self, program: &Program, id: ProcId, action: &Action) {
        use {MemoryAction::*, ThreadAction::*};
        let result_of = |this: &Self, callee: ProcId| {
            program.procs[callee]
                .result
                .map_or(Targets::new(), |var| this.vars[callee][var].clone())
        };
        match action {
            Action::Assign(var, value) => self.assign(id, *var, &self.targets(id, value)),
            Action::Memory(Expose(var, address)) => {
                let targets = self.targets(id, address);
                self.has_exposed |= !targets.is_empty();
                self.assign(id, *var, &targets);
            }
            Action::Load(var, Place::Global(global)) => {
                self.assign(id, *var, &self.globals[*global].clone())
            }
            Action::Store(Place::Global(global), value) => {
                let targets = self.targets(id, value);
                self.has_grown |= merge(&mut self.globals[*global], &targets);
            }
            &Action::Memory(New { result, block, .. }) => self.assign(
                id,
                result,
                &[Target {
                    block,
                    start: 0,
                    stride: 0,
                }],
            ),
            Action::Memory(Read(var, address, _)) => {
                let size = program.size_of(program.procs[id].vars[*var].ty).into();
                self.stored(&self.targets(id, address), Some(size), program)
                    .iter()
                    .for_each(|it| self.assign(id, *var, &it.2));
            }
            Action::Memory(Write(address, _, value, _)) => {
                let targets = self.targets(id, value);
                self.targets(id, address)
                    .into_iter()
                    .for_each(|place| self.store(place, &targets));
            }
            Action::Memory(Copy { to, from, size }) => {
                for (source, place, targets) in self.stored(
                    &self.targets(id, from),
                    size.constant().map(Value::bits),
                    program,
                ) {
                    let (by, stride) = (
                        place.start.wrapping_sub(source.start),
                        place.stride.gcd(&source.stride),
                    );
                    self.targets(id, to)
                        .into_iter()
                        .for_each(|it| self.store(it.moved(by, stride), &targets));
                }
            }
            Action::Thread(Join {
                result: Some(var), ..
            }) => self.assign(id, *var, &self.results.clone()),
            Action::Thread(Exit(result)) => {
                let targets = self.targets(id, result);
                self.has_grown |= merge(&mut self.results, &targets);
            }
            _ => {
                let Some((inner, is_thread)) = entered(action) else {
                    return;
                };
                for (param, argument) in program.procs[inner].params().zip(action.operands()) {
                    let targets = self.targets(id, argument);
                    self.assign(inner, param, &targets);
                    merge(&mut self.arguments, if is_thread { &targets } else { &[] });
                }
                let result = result_of(self, inner);
                match action.defined() {
                    _ if is_thread => self.has_grown |= merge(&mut self.results, &result),
                    Some(var) => self.assign(id, var, &result),
                    None => {}
                }
            }
        }
    }

    /// The blocks that a thread other than their maker may reach.
    pub fn escaped(&self, program: &Program) -> EntitySet<BlockId> {
        let statics = program
            .blocks
            .iter()
            .filter(|it| matches!(it.1.storage, Storage::Static { .. }))
            .map(|it| it.0);
        let mut pending: Vec<BlockId> = statics
            .chain(
                self.arguments
                    .iter()
                    .chain(&self.results)
                    .map(|it| it.block),
            )
            .collect();
        let mut escaped = EntitySet::new();
        while let Some(block) = pending.pop() {
            if escaped.insert(block) {
                pending.extend(
                    self.contents[block]
                        .iter()
                        .flat_map(|it| &it.1)
                        .map(|it| it.block),
                );
            }
        }
        escaped
    }
}

//! Where addresses may point, and what memory holds of them.

use super::targets::{ExposesAddresses, Target, Targets};
use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::HashMap;
use num_integer::Integer;
use scoopc_analysis::points_to::{MemoryModel, Pointees, Solver, Variables, solve};
use scoopc_ir::*;

/// Addresses that are stored at further places in one block count as stored at any with their alignment.
const MAX_PLACES: usize = 64;
const WIDEST_ALIGNMENT: u64 = 8;

pub struct PointsTo {
    variables: Variables<Targets>,
    memory: Memory,
}

impl PointsTo {
    pub fn of(program: &Program) -> PointsTo {
        let solved = |exposes| {
            let mut memory = Memory::initial(program);
            let variables = solve(program, &mut memory, ExposesAddresses(exposes));
            if memory
                .blocks
                .values()
                .any(|stored| stored.len() > MAX_PLACES)
            {
                cap_reached(MAX_PLACES, "addresses that are told apart in one block");
            }
            PointsTo { variables, memory }
        };
        let first = solved(false);
        if first.memory.has_exposed {
            solved(true)
        } else {
            first
        }
    }

    /// It holds up to the first edge that gives an integer some bytes of an address.
    pub fn if_integers_are_plain(program: &Program) -> PointsTo {
        let mut memory = Memory {
            has_plain_integers: true,
            ..Memory::initial(program)
        };
        let variables = solve(program, &mut memory, ExposesAddresses(false));
        PointsTo { variables, memory }
    }

    pub fn targets(&self, proc: ProcId, expr: &Expr) -> Targets {
        self.variables.pointees(proc, expr)
    }

    pub fn places_of_addresses(&self, block: BlockId) -> impl Iterator<Item = Target> {
        self.memory.blocks[block].iter().map(|stored| stored.place)
    }

    /// The blocks that a thread other than their maker may reach.
    pub fn escaped(&self, program: &Program) -> EntitySet<BlockId> {
        let is_static =
            |&block: &BlockId| matches!(program.blocks[block].storage, Storage::Static { .. });
        let mut pending = Vec::from_iter(program.blocks.keys().filter(is_static));
        for holder in [Holder::ThreadArguments, Holder::ThreadResults] {
            pending.extend(self.memory.held(holder).iter().map(|target| target.block));
        }
        let mut escaped = EntitySet::new();
        while let Some(block) = pending.pop() {
            if escaped.insert(block) {
                for stored in &self.memory.blocks[block] {
                    pending.extend(stored.targets.iter().map(|target| target.block));
                }
            }
        }
        escaped
    }
}

/// What holds addresses, besides variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Block(BlockId),
    Global(GlobalId),
    ThreadArguments,
    ThreadResults,
}

/// The addresses that are stored at a place.
#[derive(Clone)]
struct Stored {
    place: Target,
    targets: Targets,
}

#[derive(Default)]
struct Memory {
    blocks: SecondaryMap<BlockId, Vec<Stored>>,
    /// What the holders other than blocks have.
    others: HashMap<Holder, Targets>,
    has_exposed: bool,
    has_plain_integers: bool,
}

impl MemoryModel for Memory {
    type Pointees = Targets;
    type Key = Holder;

    fn transfer(&mut self, solver: &mut Solver<Self>, site: Site, action: Option<&Action>) {
        let id = site.proc;
        match action {
            Some(Action::Memory(action)) => self.access(solver, id, action),
            Some(&Action::Load(var, Place::Global(global))) => {
                self.load(solver, Holder::Global(global), id, var);
            }
            Some(Action::Store(Place::Global(global), value)) => {
                let targets = solver.pointees(id, value);
                self.hold(solver, Holder::Global(*global), &targets);
            }
            Some(Action::Thread(ThreadAction::Spawn { proc, args, .. })) => {
                for argument in args {
                    let targets = solver.pointees(id, argument);
                    self.hold(solver, Holder::ThreadArguments, &targets);
                }
                let returned = solver.returned(*proc);
                self.hold(solver, Holder::ThreadResults, &returned);
            }
            Some(Action::Thread(ThreadAction::Exit(result))) => {
                let targets = solver.pointees(id, result);
                self.hold(solver, Holder::ThreadResults, &targets);
            }
            Some(&Action::Thread(ThreadAction::Join {
                result: Some(var), ..
            })) => {
                self.load(solver, Holder::ThreadResults, id, var);
            }
            _ => {}
        }
    }
}

impl Memory {
    fn initial(program: &Program) -> Memory {
        let mut memory = Memory::default();
        for (block, declaration) in &program.blocks {
            if let Storage::Static { initial, .. } = &declaration.storage {
                for (offset, _, value) in initial {
                    memory.add(
                        Target::exactly(block, (*offset).into()),
                        &Targets::of_constant(value),
                    );
                }
            }
        }
        memory
    }

    fn access(&mut self, solver: &mut Solver<Self>, id: ProcId, action: &MemoryAction) {
        let program = solver.program;
        match action {
            MemoryAction::Read(var, ..) | MemoryAction::Expose(var, _)
                if self.has_plain_integers && program.procs[id].vars[*var].ty != Type::Addr => {}
            MemoryAction::New { result, block, .. } => {
                solver.assign(id, *result, &Targets::only(Target::exactly(*block, 0)));
            }
            MemoryAction::Expose(var, address) => {
                let targets = solver.pointees(id, address);
                self.has_exposed |= !targets.is_empty();
                solver.assign(id, *var, &targets);
            }
            MemoryAction::Read(var, address, _) => {
                let size = program.size_of(program.procs[id].vars[*var].ty).into();
                for &place in solver.pointees(id, address).iter() {
                    for stored in self.read(solver, place, Some(size)) {
                        solver.assign(id, *var, &stored.targets);
                    }
                }
            }
            MemoryAction::Write(address, _, value, _) => {
                let targets = solver.pointees(id, value);
                for &place in solver.pointees(id, address).iter() {
                    self.write(solver, place, &targets);
                }
            }
            MemoryAction::Copy { to, from, size } => {
                let destinations = solver.pointees(id, to);
                for &source in solver.pointees(id, from).iter() {
                    for stored in self.read(solver, source, size.constant().map(Value::bits)) {
                        let by = stored.place.start.wrapping_sub(source.start);
                        let stride = stored.place.stride.gcd(&source.stride);
                        for destination in destinations.iter() {
                            self.write(solver, destination.moved(by, stride), &stored.targets);
                        }
                    }
                }
            }
            MemoryAction::Update {
                old,
                op,
                address,
                operand,
                order,
            } => {
                let ty = program.procs[id].vars[*old].ty;
                let new = op.result(ty, Expr::Var(*old), operand.clone());
                self.access(
                    solver,
                    id,
                    &MemoryAction::Read(*old, address.clone(), *order),
                );
                self.access(
                    solver,
                    id,
                    &MemoryAction::Write(address.clone(), ty, new, *order),
                );
            }
            MemoryAction::CompareSwap {
                old,
                address,
                new,
                success,
                ..
            } => {
                let ty = program.procs[id].vars[*old].ty;
                self.access(
                    solver,
                    id,
                    &MemoryAction::Read(*old, address.clone(), *success),
                );
                self.access(
                    solver,
                    id,
                    &MemoryAction::Write(address.clone(), ty, new.clone(), *success),
                );
            }
            MemoryAction::Fence(_)
            | MemoryAction::Fill { .. }
            | MemoryAction::Size(..)
            | MemoryAction::ReadFile { .. } => {}
            MemoryAction::Free(_) | MemoryAction::Leave(_) => {}
        }
    }

    /// The stored addresses that so many bytes at a place may hold part of.
    fn read(&self, solver: &mut Solver<Self>, place: Target, size: Option<i64>) -> Vec<Stored> {
        solver.depend_on(Holder::Block(place.block));
        let word = Some(solver.program.size_of(Type::Addr).into());
        let overlaps = |stored: &&Stored| stored.place.overlaps(word, &place, size);
        self.blocks[place.block]
            .iter()
            .filter(overlaps)
            .cloned()
            .collect()
    }

    fn write(&mut self, solver: &mut Solver<Self>, place: Target, targets: &Targets) {
        if self.add(place, targets) {
            solver.note_growth(Holder::Block(place.block));
        }
    }

    /// Returns whether the block has gained anything.
    fn add(&mut self, mut place: Target, targets: &Targets) -> bool {
        if targets.is_empty() {
            return false;
        }
        let all = &mut self.blocks[place.block];
        if all.len() >= MAX_PLACES && all.iter().all(|stored| stored.place != place) {
            place = place.moved(0, WIDEST_ALIGNMENT);
        }
        if let Some(stored) = all.iter_mut().find(|stored| stored.place == place) {
            return stored.targets.include(targets);
        }
        let targets = targets.clone();
        all.push(Stored { place, targets });
        true
    }

    fn held(&self, holder: Holder) -> Targets {
        self.others.get(&holder).cloned().unwrap_or_default()
    }

    fn load(&self, solver: &mut Solver<Self>, holder: Holder, proc: ProcId, var: Var) {
        solver.depend_on(holder);
        solver.assign(proc, var, &self.held(holder));
    }

    fn hold(&mut self, solver: &mut Solver<Self>, holder: Holder, targets: &Targets) {
        if self.others.entry(holder).or_default().include(targets) {
            solver.note_growth(holder);
        }
    }
}

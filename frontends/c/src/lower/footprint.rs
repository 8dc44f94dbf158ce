//! What a piece of code may read and write, roughly: enough to tell that two pieces commute.

use cranelift_entity::{EntityRef, SecondaryMap};
use scoopc_ir::*;

/// A set of types, by their sizes and sorts. A byte may be part of any.
type Types = u8;
const ANY_TYPE: Types = Types::MAX;

fn types_of(ty: Type) -> Types {
    match ty {
        Type::Int(int) if int.bits > 8 => int.bits >> 4,
        Type::Addr => 8,
        Type::F32 | Type::F64 => 16,
        Type::Bool => 32,
        _ => ANY_TYPE,
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Places {
    /// The objects that are named, by their numbers' hashes, and the types that they are used with.
    objects: u128,
    object_types: Types,
    /// The types that are reached through pointers.
    pointee_types: Types,
}

impl Places {
    const ALL: Places = Places {
        objects: u128::MAX,
        object_types: ANY_TYPE,
        pointee_types: ANY_TYPE,
    };

    fn add(&mut self, other: Places) {
        self.objects |= other.objects;
        self.object_types |= other.object_types;
        self.pointee_types |= other.pointee_types;
    }

    fn overlaps(self, other: Places) -> bool {
        self.objects & other.objects != 0
            || self.pointee_types & (other.pointee_types | other.object_types) != 0
            || self.object_types & other.pointee_types != 0
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Footprint {
    read: Places,
    written: Places,
    /// It may wait for another thread, or learn what that has done.
    synchronises: bool,
    /// It reads from the console, or writes to it.
    uses_console: bool,
}

impl Footprint {
    const UNKNOWN: Footprint = Footprint {
        read: Places::ALL,
        written: Places::ALL,
        synchronises: true,
        uses_console: true,
    };

    fn add(&mut self, other: Footprint) {
        self.read.add(other.read);
        self.written.add(other.written);
        self.synchronises |= other.synchronises;
        self.uses_console |= other.uses_console;
    }

    /// Whether it may change what the other does.
    pub fn affects(self, other: Footprint) -> bool {
        self.written.overlaps(other.read)
            || self.written.overlaps(other.written)
            || self.uses_console && other.uses_console
    }

    /// Whether another thread's work may come between it and something that the other does.
    pub fn orders(self, other: Footprint) -> bool {
        self.synchronises && other != Footprint::default()
    }
}

/// What all values of a variable point into.
#[derive(Clone, Copy, Default, PartialEq)]
enum Pointee {
    #[default]
    Unassigned,
    /// A block that its procedure has made.
    Own(BlockId),
    ThreadLocal(GlobalId),
    Unknown,
}

/// The footprints of one procedure's actions.
pub struct Accesses<'f> {
    footprints: &'f Footprints<'f>,
    proc: &'f Proc,
    pointees: SecondaryMap<Var, Pointee>,
}

impl Accesses<'_> {
    fn pointee(&self, address: &Expr) -> Pointee {
        match address {
            Expr::Var(var) if self.pointees[*var] != Pointee::Unassigned => self.pointees[*var],
            Expr::Apply(Op::Offset, _, operands) => self.pointee(&operands[0]),
            _ => Pointee::Unknown,
        }
    }

    fn places(&self, address: &Expr, types: Types, counts_own: bool) -> Places {
        let named = |number: usize| Places {
            objects: 1 << (number % 128),
            object_types: types,
            pointee_types: 0,
        };
        match (address, self.pointee(address)) {
            (Expr::Const(_, Value::Address { object, .. }), _) => named(*object as usize),
            (_, Pointee::Own(block)) if counts_own => named(block.index()),
            (_, Pointee::Own(_)) => Places::default(),
            (_, Pointee::ThreadLocal(global)) => named(!global.index()),
            (Expr::Apply(Op::Offset, _, operands), _) => {
                self.places(&operands[0], types, counts_own)
            }
            _ => Places {
                pointee_types: types,
                ..Places::default()
            },
        }
    }

    /// A caller knows nothing of the blocks that a procedure has made, so it does not count those.
    fn of_action(&self, action: &Action, counts_own: bool) -> Footprint {
        use MemoryAction::*;
        let mut footprint = Footprint::default();
        let places = |address, types| self.places(address, types, counts_own);
        let held_by = |var: &Var| types_of(self.proc.vars[*var].ty);
        match action {
            Action::Call {
                callee: Callee::Direct(callee),
                ..
            } => return self.footprints.of_procs[*callee],
            Action::Thread(_) => footprint.synchronises = true,
            Action::Output(_) => footprint.uses_console = true,
            Action::Havoc(_, input) => {
                let kind = self.footprints.program.inputs[*input].kind;
                footprint.uses_console = matches!(kind, InputKind::Line | InputKind::Character);
            }
            Action::Memory(access) => {
                footprint.synchronises = access.order().is_atomic();
                match access {
                    Read(var, address, _) => footprint.read = places(address, held_by(var)),
                    Write(address, ty, ..) => footprint.written = places(address, types_of(*ty)),
                    Update { old, address, .. } | CompareSwap { old, address, .. } => {
                        footprint.written = places(address, held_by(old))
                    }
                    Free(to) | Fill { to, .. } => footprint.written = places(to, ANY_TYPE),
                    Copy { to, from, .. } => {
                        (footprint.written, footprint.read) =
                            (places(to, ANY_TYPE), places(from, ANY_TYPE))
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        footprint
    }

    pub fn of<'e>(&self, actions: impl Iterator<Item = &'e Action>) -> Footprint {
        self.of_all(actions, true)
    }

    fn of_all<'e>(&self, actions: impl Iterator<Item = &'e Action>, counts_own: bool) -> Footprint {
        let mut footprint = Footprint::default();
        actions.for_each(|action| footprint.add(self.of_action(action, counts_own)));
        footprint
    }
}

pub struct Footprints<'p> {
    program: &'p Program,
    of_procs: SecondaryMap<ProcId, Footprint>,
}

impl<'p> Footprints<'p> {
    /// Nothing is known of the `indirect` procedures, which have no code yet.
    pub fn new(program: &'p Program, indirect: impl Iterator<Item = ProcId>) -> Footprints<'p> {
        let mut this = Footprints {
            program,
            of_procs: SecondaryMap::new(),
        };
        indirect.for_each(|id| this.of_procs[id] = Footprint::UNKNOWN);
        let components = CallGraph::filtered(program, |call| !call.is_spawn).components();
        let (mut due, mut has_changed) = (components.callees_first().to_vec(), true);
        for round in 0.. {
            if !std::mem::take(&mut has_changed) {
                break;
            }
            for &id in &due {
                let actions = program.procs[id].edges().map(|(_, edge)| &edge.action);
                let mut footprint = this.accesses_in(id).of_all(actions, false);
                footprint.add(this.of_procs[id]);
                let is_new = std::mem::replace(&mut this.of_procs[id], footprint) != footprint;
                has_changed |= is_new && components.is_recursive(id);
            }
            if round == 0 && has_changed {
                let recursive = due
                    .iter()
                    .copied()
                    .filter(|&id| components.is_recursive(id));
                let affected = CallGraph::of(program).with_callers(recursive);
                due.retain(|&id| affected.contains(id));
            }
        }
        this
    }

    pub fn accesses_in(&self, id: ProcId) -> Accesses<'_> {
        let proc = &self.program.procs[id];
        let mut accesses = Accesses {
            footprints: self,
            proc,
            pointees: SecondaryMap::new(),
        };
        proc.params()
            .for_each(|param| accesses.pointees[param] = Pointee::Unknown);
        for (_, Edge { action, .. }) in proc.edges() {
            let pointee = match action {
                Action::Memory(MemoryAction::New { block, .. }) => Pointee::Own(*block),
                Action::Load(_, Place::Global(global)) => Pointee::ThreadLocal(*global),
                // Neither a null pointer nor an uninitialised one points anywhere.
                Action::Assign(_, Expr::Const(_, Value::Bits(_))) | Action::Havoc(..) => continue,
                Action::Assign(_, value) => accesses.pointee(value),
                _ => Pointee::Unknown,
            };
            if let Some(var) = action.defined() {
                let known = &mut accesses.pointees[var];
                *known = if [Pointee::Unassigned, pointee].contains(known) {
                    pointee
                } else {
                    Pointee::Unknown
                };
            }
        }
        accesses
    }
}

//! The thread-modular analysis: what each access may touch, under which locks, and beside which
//! threads. It holds for any number of threads.

mod context;
mod joins;
mod locks;
mod points_to;
mod races;
mod threads;
mod waits;

pub use points_to::{PointsTo, Target};
pub use threads::Threads;

use foldhash::HashMap;
use scoopc_ir::*;
use smallvec::SmallVec;

pub type Site = (ProcId, Loc);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Touch {
    Read,
    Write,
    Free,
    /// Ends the life of a stack block, which is no access.
    Leave,
    /// Uses a lock or a condition variable, which only needs the block to be alive.
    Use,
}

impl Touch {
    pub fn ends_life(self) -> bool {
        matches!(self, Touch::Free | Touch::Leave)
    }

    /// Would the two be a data race on one byte, if nothing ordered them and one were not atomic?
    pub fn races_with(self, other: Touch) -> bool {
        use Touch::*;
        matches!(
            (self, other),
            (Write | Free, Read | Write | Free) | (Read, Write | Free)
        )
    }
}

#[derive(Clone, Debug)]
pub struct Access {
    pub site: Site,
    pub touch: Touch,
    pub target: Target,
    /// In bytes, if it is known.
    pub size: Option<i64>,
    /// Which of the action's operands is the address.
    pub operand: usize,
}

impl Access {
    pub fn overlaps(&self, other: &Access) -> bool {
        self.target.overlaps(self.size, &other.target, other.size)
    }
}

pub struct Analysis {
    pub(crate) threads: Threads,
    points_to: PointsTo,
    accesses: HashMap<Site, Vec<Access>>,
    conflicts: races::Conflicts,
}

/// The operands that are addresses, what is done there, and to how many bytes.
fn touches(
    program: &Program,
    proc: &Proc,
    action: &Action,
) -> SmallVec<[(usize, Touch, Option<i64>); 2]> {
    use {MemoryAction::*, ThreadAction::*};
    let (bytes, count) = (
        |ty| Some(i64::from(program.size_of(ty))),
        |size: &Expr| size.constant().map(Value::bits),
    );
    let only = match action {
        Action::Memory(Read(var, ..)) => (Touch::Read, bytes(proc.vars[*var].ty)),
        Action::Memory(Write(_, ty, ..)) => (Touch::Write, bytes(*ty)),
        Action::Memory(Fill { size, .. }) => (Touch::Write, count(size)),
        Action::Memory(Copy { size, .. }) => {
            return [
                (0, Touch::Write, count(size)),
                (1, Touch::Read, count(size)),
            ]
            .into();
        }
        Action::Memory(Free(_)) => (Touch::Free, None),
        Action::Memory(Leave(_)) => (Touch::Leave, None),
        Action::Thread(Holds(..)) => (Touch::Read, Some(1)),
        Action::Memory(Size(..))
        | Action::Thread(
            Lock(..) | TryLock(..) | Unlock(_) | Enlist(_) | Park(_) | Notify { .. },
        ) => (Touch::Use, Some(1)),
        _ => return SmallVec::new(),
    };
    SmallVec::from_slice(&[(0, only.0, only.1)])
}

impl Analysis {
    pub fn of(program: &Program) -> Analysis {
        let (threads, points_to) = (Threads::of(program), PointsTo::of(program));
        let mut accesses = HashMap::<Site, Vec<Access>>::default();
        for (id, proc) in threads.procs(program) {
            for (loc, Edge { action, .. }) in proc.edges() {
                let site = (id, loc);
                for (operand, touch, size) in touches(program, proc, action) {
                    let targets = points_to
                        .targets(id, action.operands()[operand])
                        .into_iter();
                    accesses
                        .entry(site)
                        .or_default()
                        .extend(targets.map(|target| Access {
                            site,
                            touch,
                            target,
                            size,
                            operand,
                        }));
                }
                if matches!(action, Action::Thread(ThreadAction::Exit(_))) {
                    let blocks = threads.stack_blocks(program, id).map(|block| Target {
                        block,
                        start: 0,
                        stride: 0,
                    });
                    accesses.insert(
                        site,
                        blocks
                            .map(|target| Access {
                                site,
                                touch: Touch::Leave,
                                target,
                                size: None,
                                operand: 0,
                            })
                            .collect(),
                    );
                }
            }
        }
        let mut analysis = Analysis {
            threads,
            points_to,
            accesses,
            conflicts: Default::default(),
        };
        analysis.conflicts = races::find(program, &analysis);
        analysis
    }

    /// All the places in blocks that an address can have.
    pub fn targets(&self, proc: ProcId, address: &Expr) -> Vec<Target> {
        self.points_to.targets(proc, address).into_vec()
    }

    /// Whether no other thread can touch, in conflict, what the edge is about to touch.
    pub fn is_mover(&self, site: Site) -> bool {
        !self.conflicts.contended.contains(&site)
    }

    pub fn may_race(&self, site: Site) -> bool {
        self.conflicts.racy.contains(&site)
    }

    /// Whether an integer may stand for an address.
    pub(crate) fn has_numeric_addresses(&self, program: &Program) -> bool {
        let width = program.size_of(Type::Addr);
        self.threads.procs(program).any(|(id, proc)| {
            proc.vars.iter().any(|(var, Variable { ty, .. })| {
                matches!(ty, Type::Int(_))
                    && program.size_of(*ty) == width
                    && !self.points_to.targets(id, &Expr::Var(var)).is_empty()
            })
        })
    }

    pub(crate) fn is_atomic(&self, site: Site) -> bool {
        self.conflicts.atomic.contains(&site)
    }

    pub(crate) fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.accesses.values().flatten()
    }

    pub(crate) fn accesses_at(&self, site: Site) -> &[Access] {
        self.accesses.get(&site).map_or(&[], Vec::as_slice)
    }

    /// Whether all that the action touches is in static blocks, at constant places.
    pub(crate) fn is_always_valid(&self, program: &Program, (id, loc): Site) -> bool {
        let (proc, action) = (
            &program.procs[id],
            &program.procs[id].locations[loc].edges[0].action,
        );
        touches(program, proc, action).into_iter().all(|(operand, touch, size)| {
            let address = action.operands()[operand].constant().and_then(|it| Some((&program.blocks[BlockId::from_u32(it.object()?)].storage, it.bits())));
            matches!((address, size), (Some((&Storage::Static { size: length, read_only, .. }, offset @ 0..)), Some(size @ 0..))
                if size <= i64::from(length) - offset && (touch == Touch::Read || !read_only))
        })
    }

    pub(crate) fn proves(&self, program: &Program, kind: Kind) -> bool {
        use ThreadAction::*;
        let mut edges = self.threads.procs(program).flat_map(|(id, proc)| {
            proc.edges()
                .map(move |(loc, edge)| ((id, loc), &edge.action))
        });
        let all_waits_end = std::cell::LazyCell::new(|| waits::all_end(program, self));
        (kind != Kind::DataRace || self.conflicts.racy.is_empty())
            && edges.all(|(site, action)| match action {
                Action::Unsupported(_) | Action::Thread(JoinAny(_)) => false,
                Action::Check(_, check) => program.checks[*check].kind != kind,
                Action::Thread(Join { .. } | Lock(..) | Await(_) | Park(_))
                    if kind == Kind::Deadlock =>
                {
                    *all_waits_end
                }
                Action::Thread(Join { .. } | Unlock(_)) => kind != Kind::Memory,
                _ => kind != Kind::Memory || self.is_always_valid(program, site),
            })
    }
}

//! The thread-modular analysis: what each access may touch, under which locks, and beside which
//! threads. It holds for any number of threads.

mod accesses;
mod children;
mod context;
mod definitions;
mod fresh;
mod intervals;
mod joins;
mod lock_paths;
mod locks;
mod misuse;
mod ownership;
mod parallel;
mod points_to;
mod races;
mod spinning;
mod targets;
mod threads;
mod waits;

pub use accesses::{Access, AccessKind, is_always_valid};
pub use points_to::PointsTo;
pub use targets::Target;
pub use threads::Threads;

use cranelift_entity::EntitySet;
use foldhash::HashMap;
use intervals::Intervals;
use scoopc_ir::*;
use std::sync::OnceLock;

pub struct Analysis {
    pub(crate) threads: Threads,
    points_to: PointsTo,
    accesses: HashMap<Site, Vec<Access>>,
    conflicts: races::Conflicts,
    escaped: OnceLock<EntitySet<BlockId>>,
    intervals: OnceLock<Intervals>,
}

impl Analysis {
    /// The program is one that has been [specialised](crate::Specialised).
    pub fn of(program: &Program) -> Analysis {
        let _span = tracing::info_span!("analyse").entered();
        let threads = Threads::of(program);
        let points_to = PointsTo::of(program);
        let mut analysis = Analysis {
            accesses: accesses::find(program, &threads, &points_to),
            threads,
            points_to,
            conflicts: Default::default(),
            escaped: OnceLock::new(),
            intervals: OnceLock::new(),
        };
        analysis.conflicts = races::find(program, &analysis);
        tracing::info!(
            threads = analysis.threads.roots().count(),
            accesses = analysis.accesses.len(),
            contended = analysis.conflicts.contended.len(),
            may_race = analysis.conflicts.racy.len()
        );
        analysis
    }

    /// All the places in blocks that an address can have.
    pub fn targets(&self, proc: ProcId, address: &Expr) -> Vec<Target> {
        self.points_to.targets(proc, address).to_vec()
    }

    /// Whether no other thread can touch, in conflict, what the edge is about to touch.
    pub fn is_mover(&self, site: impl Into<Site>) -> bool {
        !self.conflicts.contended.contains(&site.into())
    }

    pub fn may_race(&self, site: impl Into<Site>) -> bool {
        self.conflicts.racy.contains(&site.into())
    }

    /// Whether the program has only the runs of sequential consistency, though it asks for weak orders. That is so
    /// if no thread can learn anything from a weak access of another: each is to a counter that is read only at rest.
    pub fn is_robust(&self, program: &Program) -> bool {
        let is_blind_update = |site: Site| match program.action(site) {
            Action::Memory(MemoryAction::Update { old, .. }) => {
                let mut edges = program.procs[site.proc].edges();
                !edges.any(|(_, edge)| {
                    edge.action
                        .operands()
                        .iter()
                        .any(|operand| operand.uses_any(|var| var == *old))
                })
            }
            _ => false,
        };
        let (blind, others): (Vec<&Access>, Vec<&Access>) = self
            .accesses()
            .filter(|access| !self.is_mover(access.site))
            .partition(|access| is_blind_update(access.site));
        let is_weak = |access: &Access| matches!(program.action(access.site), Action::Memory(action) if action.is_weak_access());
        let mut counters = blind.iter().filter(|access| is_weak(access));
        !others.iter().any(|access| is_weak(access))
            && counters.all(|counter| others.iter().all(|other| !other.overlaps(counter)))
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

    /// The blocks that a thread other than their maker may reach.
    pub fn escaped(&self, program: &Program) -> &EntitySet<BlockId> {
        self.escaped.get_or_init(|| self.points_to.escaped(program))
    }

    fn intervals(&self, program: &Program) -> &Intervals {
        self.intervals.get_or_init(|| Intervals::of(program, self))
    }

    pub(crate) fn is_atomic(&self, site: Site) -> bool {
        self.conflicts.atomic.contains(&site)
    }

    pub(crate) fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.accesses.values().flatten()
    }

    fn accesses_to(&self, block: BlockId) -> impl Iterator<Item = &Access> {
        self.accesses()
            .filter(move |access| access.target.block == block)
    }

    pub(crate) fn accesses_at(&self, site: Site) -> &[Access] {
        self.accesses.get(&site).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn proves(&self, program: &Program, kind: Kind) -> bool {
        use ThreadAction::*;
        if kind == Kind::DataRace && !self.conflicts.racy.is_empty() {
            return false;
        }
        if kind == Kind::Deadlock
            && program.conventions.counts_spinning()
            && spinning::may_spin(program, self)
        {
            return false;
        }
        let all_waits_end = std::cell::LazyCell::new(|| waits::all_end(program, self));
        let has_no_misuse = std::cell::LazyCell::new(|| misuse::is_absent(program, self));
        let intervals = std::cell::LazyCell::new(|| self.intervals(program));
        let is_harmless = |site, action: &Action| match action {
            // The analysis never counts on two addresses of the heap being different.
            Action::Unsupported(clause) => clause.ends_with(crate::COULD_TELL_REUSE),
            Action::Thread(JoinAny(_) | Meet { .. }) => false,
            Action::Check(condition, check) => {
                program.checks[*check].kind != kind || intervals.holds(program, site, condition)
            }
            Action::Thread(Join { .. } | Lock(..) | Await(_) | Park(_))
                if kind == Kind::Deadlock =>
            {
                *all_waits_end
            }
            Action::Thread(Retire(_)) => kind != Kind::Memory,
            Action::Thread(Join { .. } | Unlock(_)) if kind == Kind::Memory && !*has_no_misuse => {
                false
            }
            _ => {
                kind != Kind::Memory
                    || is_always_valid(program, site)
                    || accesses::is_in_range(program, self, site)
            }
        };
        let mut actions = self.threads.actions(program);
        actions.all(|(site, action)| is_harmless(site, action) || !intervals.is_reachable(site))
    }
}

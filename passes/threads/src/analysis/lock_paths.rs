//! Exactly the locks that a procedure has taken, on each sort of path through it.
//!
//! Paths with different locks stay apart, each with the tests that it has passed. So a lock that is
//! taken and given up under the same condition is seen to be balanced.

use super::Analysis;
use super::targets::Targets;
use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use scoopc_analysis::dataflow::{self, Problem, Solution};
use scoopc_ir::*;
use scoopc_simplify::local::substituted;
use smallvec::{SmallVec, smallvec};

/// At one location.
const MAX_PATHS: usize = 8;
/// A path forgets older ones.
const MAX_KNOWN_VALUES: usize = 8;

/// A lock, by the places where it may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LockId(u32);
entity_impl!(LockId);

#[derive(Clone, Default, PartialEq)]
pub struct Path {
    held: PersistentMap<LockId, ()>,
    /// One that the thread has waited for while it held all the others.
    latest: Option<LockId>,
    pub regions: u32,
    known: Vec<(Expr, Expr)>,
}

impl Path {
    pub fn is_free(&self) -> bool {
        self.held.is_empty() && self.regions == 0
    }

    /// In the order of locks, whatever comes after these comes after all that are held.
    pub fn innermost(&self) -> Vec<LockId> {
        match self.latest {
            Some(latest) => vec![latest],
            None => self.held.iter().map(|(lock, _)| lock).collect(),
        }
    }

    fn learn(&mut self, expr: Expr, value: Expr) {
        if self.known.len() == MAX_KNOWN_VALUES {
            self.known.remove(0);
        }
        self.known.push((expr, value));
    }

    fn truth(&self, condition: &Expr) -> Option<bool> {
        let value = |expr: &Expr| Some(self.known.iter().find(|it| it.0 == *expr)?.1.clone());
        let closed =
            value(condition).or_else(|| substituted(condition, &|var| value(&Expr::Var(var))));
        Some(closed?.eval(&[]).is_true())
    }
}

/// None where the locks cannot be told.
pub type Paths = Option<SmallVec<[Path; 1]>>;

pub struct LockPaths<'p> {
    proc: &'p Proc,
    /// It has callers, whose locks it must not give up.
    is_called: bool,
    locks: IndexSet<Targets>,
    used_at: SecondaryMap<Loc, Option<LockId>>,
    /// The conditions of several branches, and the variables of all.
    repeated_tests: HashSet<&'p Expr>,
    tested_vars: HashSet<Var>,
}

impl<'p> LockPaths<'p> {
    pub fn new(program: &'p Program, analysis: &Analysis, id: ProcId) -> LockPaths<'p> {
        use ThreadAction::{Lock, TryLock, Unlock};
        let mut this = LockPaths {
            proc: &program.procs[id],
            is_called: !analysis
                .threads
                .calls
                .sites_of(Callee::Direct(id))
                .is_empty(),
            locks: IndexSet::new(),
            used_at: SecondaryMap::new(),
            repeated_tests: HashSet::default(),
            tested_vars: HashSet::default(),
        };
        let mut tests = HashMap::default();
        for (loc, location) in &this.proc.locations {
            match location.edges.first().map(|edge| &edge.action) {
                Some(Action::Thread(
                    Lock(address, _) | TryLock(_, address, _) | Unlock(address),
                )) => {
                    let index = this
                        .locks
                        .insert_full(analysis.points_to.targets(id, address))
                        .0;
                    this.used_at[loc] = Some(LockId::new(index));
                }
                Some(Action::Assume(condition)) => {
                    condition.for_each_var(&mut |var| _ = this.tested_vars.insert(var));
                    this.repeated_tests
                        .extend(tests.insert(condition, condition));
                }
                _ => {}
            }
        }
        this
    }

    pub fn solve(&self) -> Solution<Paths> {
        dataflow::solve(self.proc, self, Some(smallvec![Path::default()]))
    }

    pub fn targets(&self, lock: LockId) -> &Targets {
        &self.locks[lock.index()]
    }

    /// Whether the path holds a lock that may be in just the places of the one that a location uses.
    pub fn holds_lock_of(&self, loc: Loc, path: &Path) -> bool {
        self.used_at[loc].is_some_and(|lock| path.held.get(lock).is_some())
    }

    fn held_aliases(&self, path: &Path, lock: LockId) -> Vec<LockId> {
        let held = path.held.iter().map(|(held, _)| held);
        held.filter(|&held| self.targets(held).may_alias(self.targets(lock)))
            .collect()
    }

    /// Two locks that may be one are held together only if the order of locks has a cycle.
    fn release(&self, path: &mut Path, lock: LockId) -> Option<()> {
        let held = match path.held.get(lock) {
            Some(()) => lock,
            None => match self.held_aliases(path, lock)[..] {
                // To unlock what is not held ends the run.
                [] if !self.is_called => return Some(()),
                [only] if !self.is_called => only,
                _ => return None,
            },
        };
        path.held.remove(held);
        path.latest.take_if(|latest| *latest == held);
        Some(())
    }

    /// Adds the ways in which a path goes on along the edge with this index.
    fn extend(&self, loc: Loc, index: usize, mut path: Path, all: &mut Vec<Path>) -> Option<()> {
        let action = self.proc.action(loc);
        if let Some(var) = action.defined() {
            path.known
                .retain(|(expr, _)| !expr.uses_any(|used| used == var));
        }
        match (action, self.used_at[loc]) {
            (Action::Assume(condition), _) => match path.truth(condition) {
                Some(truth) if truth != (index == 0) => return Some(()),
                None if self.repeated_tests.contains(condition) => {
                    path.learn(condition.clone(), Expr::bool(index == 0))
                }
                _ => {}
            },
            (Action::Assign(var, value @ Expr::Const(Type::Bool | Type::Int(_), _)), _)
                if self.tested_vars.contains(var) =>
            {
                path.learn(Expr::Var(*var), value.clone())
            }
            (Action::Thread(ThreadAction::Lock(..)), Some(lock)) => {
                path.held.insert(lock, ());
                path.latest = Some(lock);
            }
            (Action::Thread(ThreadAction::TryLock(outcome, ..)), Some(lock)) => {
                self.held_aliases(&path, lock).is_empty().then_some(())?;
                let mut refused = path.clone();
                refused.learn(Expr::Var(*outcome), Expr::bool(false));
                all.push(refused);
                path.learn(Expr::Var(*outcome), Expr::bool(true));
                path.held.insert(lock, ());
                path.latest = None;
            }
            (Action::Thread(ThreadAction::Unlock(_)), Some(lock)) => {
                self.release(&mut path, lock)?
            }
            (Action::Thread(ThreadAction::Begin), _) => path.regions += 1,
            (Action::Thread(ThreadAction::End), _) => path.regions = path.regions.saturating_sub(1),
            _ => {}
        }
        all.push(path);
        Some(())
    }
}

/// Returns whether the paths have changed.
fn add(paths: &mut Paths, new: &Path) -> bool {
    let Some(all) = paths else {
        return false;
    };
    let is_alike = |path: &&mut Path| path.held == new.held && path.regions == new.regions;
    if let Some(path) = all.iter_mut().find(is_alike) {
        let known = path.known.len();
        path.known.retain(|value| new.known.contains(value));
        let latest = path.latest.take_if(|latest| Some(*latest) != new.latest);
        return latest.is_some() || path.known.len() < known;
    }
    all.push(new.clone());
    if all.len() > MAX_PATHS {
        cap_reached(
            MAX_PATHS,
            "sets of locks at one place in the proof of a lock order",
        );
        *paths = None;
    }
    true
}

impl Problem for LockPaths<'_> {
    type Fact = Paths;

    fn transfer(&self, loc: Loc, before: Paths, reach: &mut impl FnMut(Loc, Paths)) {
        let edges = self.proc.locations[loc].edges.iter().enumerate();
        for (index, edge) in edges.filter(|(_, edge)| edge.action.continues()) {
            let mut extended = Vec::new();
            let mut paths = before.iter().flatten();
            let is_known = paths.all(|path| {
                self.extend(loc, index, path.clone(), &mut extended)
                    .is_some()
            });
            let mut after = (is_known && before.is_some()).then(SmallVec::new);
            for path in &extended {
                add(&mut after, path);
            }
            if after.as_ref().is_none_or(|paths| !paths.is_empty()) {
                reach(edge.target, after);
            }
        }
    }

    fn join(&self, known: &mut Paths, new: &Paths, _: bool) -> bool {
        match new {
            Some(paths) => paths.iter().filter(|path| add(known, path)).count() > 0,
            None => known.take().is_some(),
        }
    }
}

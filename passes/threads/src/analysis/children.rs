//! The threads that a thread has started, itself or through others, and that may be running.

use super::threads::SpawnId;
use scoopc_ir::*;
use smallvec::SmallVec;

type Names = SmallVec<[Var; 2]>;
type SpawnList = SmallVec<[SpawnId; 2]>;

/// The spawns of which a thread may not have been joined. Each stands for that thread's
/// descendants too. If it has just one such thread, it comes with the variables that name it.
#[derive(Clone, Default, PartialEq)]
pub struct Spawns(PersistentMap<SpawnId, Names>);

impl Spawns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn identity(&self) -> usize {
        self.0.identity()
    }

    pub fn contains(&self, spawn: SpawnId) -> bool {
        self.0.get(spawn).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = SpawnId> {
        self.0.iter().map(|(spawn, _)| spawn)
    }

    /// Returns whether anything has changed.
    pub fn include(&mut self, other: &Spawns) -> bool {
        self.0.union_with(&other.0, |own, theirs| {
            own.iter()
                .copied()
                .filter(|var| theirs.contains(var))
                .collect()
        })
    }

    /// For another procedure, where the variables mean nothing.
    pub fn unnamed(&self) -> Spawns {
        let mut unnamed = self.clone();
        for (spawn, _) in self.0.iter().filter(|(_, names)| !names.is_empty()) {
            unnamed.0.insert(spawn, Names::new());
        }
        unnamed
    }

    fn change_names(&mut self, spawn: SpawnId, change: impl FnOnce(&mut Names)) {
        if let Some(mut names) = self.0.get(spawn).cloned() {
            change(&mut names);
            self.0.insert(spawn, names);
        }
    }
}

#[derive(Clone, Default)]
pub struct Children {
    running: Spawns,
    /// An index: each variable has at least the spawns whose thread it names.
    candidates: PersistentMap<Var, SpawnList>,
}

impl Children {
    pub fn of(running: &Spawns) -> Children {
        Children {
            running: running.unnamed(),
            candidates: PersistentMap::default(),
        }
    }

    pub fn running(&self) -> &Spawns {
        &self.running
    }

    /// A name says nothing wrong on a path where its spawn has no thread running.
    pub fn join(&mut self, other: &Children) -> bool {
        let union = |own: &SpawnList, theirs: &SpawnList| {
            let more = theirs.iter().filter(|spawn| !own.contains(spawn));
            own.iter().chain(more).copied().collect()
        };
        self.candidates.union_with(&other.candidates, union) | self.running.include(&other.running)
    }

    /// The spawns that have no thread running but the one that the expression names.
    pub fn named_by(&self, expr: &Expr) -> SpawnList {
        let Some(var) = name_source(expr) else {
            return SpawnList::new();
        };
        let is_named = |&spawn: &SpawnId| {
            self.running
                .0
                .get(spawn)
                .is_some_and(|it| it.contains(&var))
        };
        let candidates = self.candidates.get(var).into_iter().flatten();
        candidates.copied().filter(is_named).collect()
    }

    /// The variable now names the threads of these spawns, and no others.
    pub fn rename(&mut self, var: Var, spawns: SpawnList) {
        for spawn in self.named_by(&Expr::Var(var)) {
            self.running
                .change_names(spawn, |names| names.retain(|name| *name != var));
        }
        for &spawn in &spawns {
            self.running.change_names(spawn, |names| names.push(var));
        }
        if spawns.is_empty() {
            self.candidates.remove(var);
        } else {
            self.candidates.insert(var, spawns);
        }
    }

    pub fn start(&mut self, spawn: SpawnId, name: Option<Var>) {
        let name = name.filter(|_| !self.running.contains(spawn));
        self.running.0.insert(spawn, Names::new());
        if let Some(var) = name {
            self.rename(var, SpawnList::from_iter([spawn]));
        }
    }

    pub fn remove(&mut self, spawn: SpawnId) {
        self.running.0.remove(spawn);
    }

    /// Adds those that a callee or a joined thread has left running. They must have no names.
    pub fn adopt(&mut self, orphans: &Spawns) {
        self.running.include(orphans);
    }
}

/// The variable whose value an expression has, give or take conversions that keep a thread's name.
pub fn name_source(expr: &Expr) -> Option<Var> {
    match expr {
        Expr::Var(var) => Some(*var),
        Expr::Apply(Op::To(Type::Int(IntType { bits: 32.., .. })), Type::Int(_), inner) => {
            name_source(&inner[0])
        }
        _ => None,
    }
}

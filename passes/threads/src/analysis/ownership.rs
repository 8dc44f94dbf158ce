//! Memory that belongs to one thread by its argument: a fresh object, a cell of an array, or an
//! index into arrays. The argument serves as a lock that no other thread ever gets.

use super::definitions::{Definitions, converted};
use super::locks::{Guard, Linear};
use super::{Access, AccessKind, Analysis, fresh, joins};
use crate::prepare::CountedLoop;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

/// An array that is the same for all threads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Array {
    Static(Expr),
    /// At the address that this static cell holds, from before the first thread starts.
    Behind(Expr),
    /// At the address in a variable that the loop leaves alone.
    AtVariable(Var),
}

#[derive(PartialEq)]
struct Row {
    array: Array,
    stride: i64,
}

/// What differs between any two threads of a root.
#[derive(Clone, Copy)]
enum Key {
    Object,
    Cell(Site),
    Index(Site),
}

pub struct Ownership {
    /// By site and operand.
    fresh: HashSet<(Site, usize)>,
    guards: HashMap<(Site, usize), Vec<Guard>>,
}

/// A loop that runs once, and starts at most one thread in each turn at a site.
struct StartingLoop<'p> {
    spawn: Site,
    counted: CountedLoop,
    definitions: Definitions<'p>,
    /// The locations from its head on.
    later: HashSet<Loc>,
}

struct Finder<'a> {
    program: &'a Program,
    analysis: &'a Analysis,
    ownership: Ownership,
}

impl Ownership {
    pub fn of(program: &Program, analysis: &Analysis) -> Ownership {
        let mut finder = Finder {
            program,
            analysis,
            ownership: Ownership {
                fresh: fresh::find(program, analysis),
                guards: HashMap::default(),
            },
        };
        let loops = finder.starting_loops();
        let threads = &analysis.threads;
        for root in threads.roots() {
            if root != threads.main() && threads.calls.sites_of(Callee::Direct(root)).is_empty() {
                finder.add_root(root, &loops);
            }
        }
        // An address that is published by a weak access can arrive before what was written there.
        let mut actions = threads.actions(program);
        if actions.any(|(_, action)| matches!(action, Action::Memory(it) if it.order().is_atomic()))
        {
            finder.ownership.fresh.clear();
        }
        finder.ownership
    }

    /// Whether no other thread can reach the object yet.
    pub fn is_fresh(&self, program: &Program, access: &Access) -> bool {
        access.follows_operand(program) && self.fresh.contains(&(access.site, access.operand))
    }

    pub fn guards(&self, access: &Access) -> impl Iterator<Item = Guard> {
        self.guards
            .get(&(access.site, access.operand))
            .into_iter()
            .flatten()
            .cloned()
    }
}

impl<'a> Finder<'a> {
    fn starting_loops(&self) -> HashMap<Site, StartingLoop<'a>> {
        let (threads, mut loops) = (&self.analysis.threads, HashMap::default());
        for (id, proc) in threads
            .procs(self.program)
            .filter(|&(id, _)| threads.runs_once(id))
        {
            let liveness = std::cell::LazyCell::new(|| Liveness::of(proc));
            let is_spawn =
                |action: &Action| matches!(action, Action::Thread(ThreadAction::Spawn { .. }));
            for counted in CountedLoop::all(proc, is_spawn) {
                let is_narrow = matches!(
                    proc.vars[counted.counter].ty,
                    Type::Int(IntType { bits: ..=32, .. })
                );
                let is_short = counted
                    .bound
                    .constant()
                    .is_some_and(|it| (0..1 << 31).contains(&it.bits()));
                if !joins::ends(proc, &counted) || !(is_narrow || is_short) {
                    continue;
                }
                for &loc in counted
                    .locs
                    .iter()
                    .filter(|&&loc| is_spawn(proc.action(loc)))
                {
                    if joins::per_turn(proc, &counted, &|other| other == loc).is_some()
                        && let Some(definitions) = Definitions::in_turn(proc, &liveness, &counted)
                    {
                        let (spawn, later) = (
                            Site::new(id, loc),
                            joins::reachable_after(proc, counted.head),
                        );
                        loops.insert(
                            spawn,
                            StartingLoop {
                                spawn,
                                counted: counted.clone(),
                                definitions,
                                later,
                            },
                        );
                    }
                }
            }
        }
        loops
    }

    /// The array that an expanded address lies in, if it is the same in and after the loop.
    fn array(
        &self,
        base: &Expr,
        definitions: &Definitions,
        started: &StartingLoop,
    ) -> Option<Array> {
        let Expr::Var(var) = base else {
            return base.constant().map(|_| Array::Static(base.clone()));
        };
        let Action::Memory(MemoryAction::Read(_, cell @ Expr::Const(..), _)) =
            definitions.of(*var)?
        else {
            return None;
        };
        let (target, size) = (
            *self
                .analysis
                .points_to
                .targets(started.spawn.proc, cell)
                .first()?,
            Some(8),
        );
        let is_early = |write: &Access| {
            write.site.proc == started.spawn.proc && !started.later.contains(&write.site.loc)
        };
        let mut writes = self
            .analysis
            .accesses_to(target.block)
            .filter(|it| it.kind == AccessKind::Write);
        writes
            .all(|write| is_early(write) || !write.target.overlaps(write.size, &target, size))
            .then(|| Array::Behind(cell.clone()))
    }

    /// The guard of an expanded address whose index is the variable.
    fn indexed(
        &self,
        address: &Expr,
        index: Var,
        definitions: &Definitions,
        started: &StartingLoop,
    ) -> Option<Guard> {
        let linear =
            Linear::of(address).filter(|it| it.index.and_then(converted) == Some(index))?;
        (1..1 << 31).contains(&linear.stride).then_some(())?;
        Some(Guard::OwnIndex {
            spawn: started.spawn,
            array: self.array(linear.base, definitions, started)?,
            stride: linear.stride,
            offset: linear.offset,
        })
    }

    /// An expanded address that moves on with each turn, and its offset in the cell.
    fn cell(&self, address: &Expr, started: &StartingLoop) -> Option<(Row, i64)> {
        let linear = Linear::of(address)
            .filter(|it| it.index.and_then(converted) == Some(started.counted.counter))?;
        let array = match *linear.base {
            Expr::Var(var) if !started.definitions.is_assigned(var) => Array::AtVariable(var),
            _ => self.array(linear.base, &started.definitions, started)?,
        };
        (1..1 << 31).contains(&linear.stride).then_some((
            Row {
                array,
                stride: linear.stride,
            },
            linear.offset,
        ))
    }

    fn add_guards(
        &mut self,
        id: ProcId,
        locs: impl Iterator<Item = Loc>,
        guard: impl Fn(&Self, &Expr) -> Option<Guard>,
    ) {
        for loc in locs {
            let mut done = None;
            for access in self.analysis.accesses_at(Site::new(id, loc)) {
                if access.follows_operand(self.program)
                    && done.replace(access.operand) != Some(access.operand)
                    && let Some(guard) = guard(self, access.address(self.program))
                {
                    self.ownership
                        .guards
                        .entry((access.site, access.operand))
                        .or_default()
                        .push(guard);
                }
            }
        }
    }

    /// Until it starts the thread, a turn owns what that will.
    fn key_from_loop(&mut self, position: usize, started: &StartingLoop) -> Option<Key> {
        let StartingLoop {
            spawn,
            counted,
            definitions,
            ..
        } = started;
        let argument = definitions.expand(self.program.action(*spawn).operands()[position]);
        let after = joins::rest_of_turn(&self.program.procs[spawn.proc], counted, spawn.loc);
        let before = counted
            .locs
            .iter()
            .copied()
            .filter(|loc| !after.contains(loc));
        if converted(&argument) == Some(counted.counter) {
            self.add_guards(spawn.proc, before, |this, address| {
                this.indexed(
                    &definitions.expand(address),
                    counted.counter,
                    definitions,
                    started,
                )
            });
            return Some(Key::Index(*spawn));
        }
        let (array, start) = self.cell(&argument, started)?;
        self.add_guards(spawn.proc, before, |this, address| {
            let (own, offset) = this.cell(&definitions.expand(address), started)?;
            (own == array).then_some(Guard::OwnCell {
                spawn: *spawn,
                position,
                offset: offset.wrapping_sub(start),
            })
        });
        Some(Key::Cell(*spawn))
    }

    fn add_root(&mut self, root: ProcId, loops: &HashMap<Site, StartingLoop>) {
        let proc = &self.program.procs[root];
        let spawns = self
            .analysis
            .threads
            .invocations
            .sites_of(Callee::Direct(root));
        let definitions =
            std::cell::LazyCell::new(|| Definitions::in_proc(proc, &Liveness::of(proc)));
        for (position, param) in proc.params().enumerate() {
            let key = match spawns {
                _ if spawns
                    .iter()
                    .all(|&site| self.ownership.fresh.contains(&(site, position))) =>
                {
                    Some(Key::Object)
                }
                [only] => loops
                    .get(only)
                    .and_then(|started| self.key_from_loop(position, started)),
                _ => None,
            };
            let Some(key) = key.filter(|_| !definitions.is_assigned(param)) else {
                continue;
            };
            self.add_guards(root, proc.locations.keys(), |this, address| {
                let address = definitions.expand(address);
                match key {
                    Key::Object => (fresh::base_of(this.analysis, root, &address)? == param)
                        .then_some(Guard::OwnObject),
                    Key::Cell(spawn) => {
                        let Linear {
                            base,
                            index,
                            offset,
                            ..
                        } = Linear::of(&address)?;
                        (*base == Expr::Var(param) && index.is_none()).then_some(Guard::OwnCell {
                            spawn,
                            position,
                            offset,
                        })
                    }
                    Key::Index(spawn) => {
                        this.indexed(&address, param, &definitions, &loops[&spawn])
                    }
                }
            });
        }
    }
}

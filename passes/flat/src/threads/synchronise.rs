//! Spawns, joins, atomic regions and locks.

use super::{Builder, Meaning, Point};
use crate::{Edge, Error, Mover, Spawn, TemplateId};
use scoopc_ir::{Expr, Kind, LockMode, ProcId, ThreadAction, Type, Var, cap_reached};
use scoopc_smt::{Bounds, Sort, Term};

const MAX_DEPTH: u8 = 16;
/// The thread of a unique template is named after that. Any other has any name from here on.
const FIRST_COMMON_NAME: i128 = 1 << 16;

/// What a thread does to a lock.
#[derive(Clone, Copy)]
enum Use {
    Lock(LockMode),
    Try(Var, LockMode),
    Unlock,
    Ask(Var),
    Retire,
}

impl Builder<'_> {
    pub(super) fn synchronise(&mut self, mut edge: Edge, action: &ThreadAction) {
        self.mark(&mut edge, Term::ZERO);
        match action {
            ThreadAction::Spawn { result, args, .. } => self.spawn(&mut edge, *result, args),
            ThreadAction::Join { result, thread } => return self.join(edge, *result, thread),
            ThreadAction::JoinAny(proc) => self.join_any(&mut edge, Some(*proc)),
            ThreadAction::Current(var) => {
                let name = (self.name_of(self.at.template))
                    .unwrap_or_else(|| self.read(Meaning::Name(self.at.template)));
                self.set(&mut edge, *var, name);
            }
            ThreadAction::Exit(result) => {
                let result = self.value(&mut edge, result);
                return self.exit(edge, result);
            }
            ThreadAction::Begin if self.at.depth == MAX_DEPTH => {
                cap_reached(MAX_DEPTH, "nested atomic regions in the model");
                return self.fail(
                    edge,
                    Error::Unsupported(format!("atomic regions nest over {MAX_DEPTH} deep")),
                );
            }
            ThreadAction::Begin => {
                (edge.mover, edge.may_block) = (Mover::Right, true);
                self.at.depth += 1;
            }
            ThreadAction::End => self.at.depth = self.at.depth.saturating_sub(1),
            ThreadAction::Await(condition) => {
                let condition = self.value(&mut edge, condition);
                edge.command.guard.push(condition);
                edge.may_block = true;
            }
            ThreadAction::Lock(address, mode) => {
                return self.use_lock(edge, address, Use::Lock(*mode));
            }
            ThreadAction::TryLock(var, address, mode) => {
                return self.use_lock(edge, address, Use::Try(*var, *mode));
            }
            ThreadAction::Unlock(address) => return self.use_lock(edge, address, Use::Unlock),
            ThreadAction::Holds(var, address) => {
                return self.use_lock(edge, address, Use::Ask(*var));
            }
            ThreadAction::Retire(address) => return self.use_lock(edge, address, Use::Retire),
            ThreadAction::Meet { .. } => {
                return self.fail(
                    edge,
                    Error::Unsupported("a barrier that only a single run knows".to_owned()),
                );
            }
            ThreadAction::Progress => edge.mover = Mover::Both,
            // The waiters are counted as readers of a lock are, so that none is there at its end.
            ThreadAction::Enlist(address) if self.is_retired(address) => {
                return self.use_lock(edge, address, Use::Lock(LockMode::Shared));
            }
            ThreadAction::Park(address) | ThreadAction::Withdraw(address)
                if self.is_retired(address) =>
            {
                return self.use_lock(edge, address, Use::Unlock);
            }
            // A waiter may wake at any time.
            ThreadAction::Enlist(address)
            | ThreadAction::Park(address)
            | ThreadAction::Withdraw(address)
            | ThreadAction::Notify {
                condition: address, ..
            } => {
                if self.checks(Kind::Memory) {
                    edge.mover = Mover::Neither;
                    let cases = self.cases(edge, address, self.model.terms.int(1), false);
                    for (edge, _) in cases {
                        self.proceed(edge);
                    }
                    return;
                }
            }
        }
        self.proceed(edge);
    }

    fn is_retired(&self, address: &Expr) -> bool {
        let class_of = |target| self.cells.class_of(self.program, target, Type::Bool, true);
        let mut classes = self
            .analysis
            .targets(self.proc(), address)
            .into_iter()
            .filter_map(class_of);
        classes.any(|class| self.cells.retired.contains(&class))
    }

    fn name_of(&self, template: TemplateId) -> Option<Term> {
        (self.spawns.is_unique(template))
            .then(|| self.model.terms.int(i128::from(template.as_u32()) + 1))
    }

    fn spawn(&mut self, edge: &mut Edge, result: Option<Var>, args: &[Expr]) {
        let template = self.spawns.child(self.at.template, self.at.loc);
        let common = Bounds::between(FIRST_COMMON_NAME, u32::MAX.into());
        let name = (self.name_of(template))
            .unwrap_or_else(|| edge.choose(&self.model.terms, Sort::Int, common));
        let mut arguments = vec![(self.symbol(Meaning::Name(template)), name)];
        for (var, arg) in self.program.procs[self.spawns.proc_of(template)]
            .params()
            .zip(args)
        {
            arguments.push((
                self.symbol(Meaning::Var(template, var)),
                self.value(edge, arg),
            ));
        }
        if let Some(var) = result {
            self.set(edge, var, name);
        }
        (edge.spawn, edge.mover) = (
            Some(Spawn {
                template,
                arguments,
            }),
            Mover::Left,
        );
    }

    pub(super) fn exit(&mut self, mut edge: Edge, result: Term) {
        let Point { template, .. } = self.at;
        self.write(&mut edge, Meaning::HasEnded(template), Term::TRUE);
        self.write(&mut edge, Meaning::Result(template), result);
        let pools = [Some(self.proc())]
            .into_iter()
            .chain((!self.spawns.is_unique(template)).then_some(None));
        for pool in pools.filter(|pool| self.spawns.awaited.contains(pool)) {
            let ended = self.read(Meaning::Ended(pool));
            self.write(
                &mut edge,
                Meaning::Ended(pool),
                self.model.terms.offset(ended, 1),
            );
        }
        edge.mover = Mover::Left;
        self.destroy_stack(&mut edge);
        self.model.add_last_edge(edge, None);
    }

    fn join_any(&mut self, edge: &mut Edge, pool: Option<ProcId>) {
        let ended = self.read(Meaning::Ended(pool));
        edge.command
            .guard
            .push(self.model.terms.lt(Term::ZERO, ended));
        self.write(
            edge,
            Meaning::Ended(pool),
            self.model.terms.offset(ended, -1),
        );
        (edge.mover, edge.may_block) = (Mover::Right, true);
    }

    /// A join of a thread that is not unique waits for any such thread.
    fn join(&mut self, mut edge: Edge, result: Option<Var>, thread: &Expr) {
        let (thread, mut known) = (self.value(&mut edge, thread), Vec::new());
        (edge.mover, edge.may_block) = (
            if self.checks(Kind::Memory) {
                Mover::Neither
            } else {
                Mover::Right
            },
            true,
        );
        for template in self.spawns.templates() {
            let Some(name) = self.name_of(template) else {
                continue;
            };
            known.push(self.model.terms.eq(thread, name));
            let mut edge = edge.assuming(self.model.terms.eq(thread, name));
            if self.checks(Kind::Memory) {
                let is_joined = self.read(Meaning::IsJoined(template));
                let is_other = Term::bool(template != self.at.template);
                self.require(
                    &mut edge,
                    self.model
                        .terms
                        .and([self.model.terms.not(is_joined), is_other]),
                    Kind::Memory,
                );
                self.write(&mut edge, Meaning::IsJoined(template), Term::TRUE);
            }
            let has_ended = self.read(Meaning::HasEnded(template));
            let value = self.read(Meaning::Result(template));
            if let Some(var) = result {
                self.set(&mut edge, var, value);
            }
            self.proceed(edge.assuming(has_ended));
        }
        let terms = &self.model.terms;
        let is_common = terms.le(terms.int(FIRST_COMMON_NAME), thread);
        if self.checks(Kind::Memory) {
            // Whether such a thread has been joined before is not known.
            self.fail(
                edge.assuming(terms.not(terms.or(known))),
                Error::Violation(Kind::Memory),
            );
        }
        if !self
            .spawns
            .templates()
            .all(|template| self.spawns.is_unique(template))
        {
            edge.command.guard.push(is_common);
            self.join_any(&mut edge, None);
            let value = self.arbitrary(&mut edge, Type::Addr);
            if let Some(var) = result {
                self.set(&mut edge, var, value);
            }
            edge.mover = if self.checks(Kind::Memory) {
                Mover::Neither
            } else {
                edge.mover
            };
            self.proceed(edge);
        }
    }

    fn use_lock(&mut self, mut edge: Edge, address: &Expr, how: Use) {
        let targets = self.analysis.targets(self.proc(), address);
        let class_of = |target| self.cells.class_of(self.program, target, Type::Bool, true);
        // A failed try sees that a lock is taken, and a check of memory sees that it is freed.
        let is_watched = targets.iter().any(|&target| {
            let is_static = matches!(
                self.program.blocks[target.block].storage,
                scoopc_ir::Storage::Static { .. }
            );
            class_of(target).is_some_and(|class| {
                self.cells.tried.contains(&class)
                    || self.cells.retired.contains(&class) && self.cells.shared.contains(&class)
            }) || self.checks(Kind::Memory) && !is_static
        });
        if self.redundant.contains(&(self.proc(), self.at.loc)) && !self.checks(Kind::Memory) {
            return self.proceed(edge);
        }
        edge.may_block = matches!(how, Use::Lock(_));
        edge.mover = match how {
            _ if is_watched => Mover::Neither,
            Use::Lock(_) | Use::Try(..) => Mover::Right,
            Use::Unlock => Mover::Left,
            Use::Ask(_) => Mover::Both,
            Use::Retire => Mover::Neither,
        };
        for (edge, pointer) in self.cases(edge, address, self.model.terms.int(1), false) {
            let class = self
                .cells
                .class_of(self.program, pointer.target, Type::Bool, true);
            self.use_lock_at(
                edge,
                class.expect("each use of a lock has a class"),
                pointer.address,
                how,
            );
        }
    }

    fn use_lock_at(&mut self, mut edge: Edge, class: usize, address: Term, how: Use) {
        let template = self.at.template;
        let [is_taken, holds] = [Meaning::Contents(class), Meaning::Holds(template, class)]
            .map(|m| self.get(&edge, m, address, Type::Bool));
        let counts = [Meaning::Readers(class), Meaning::Reads(template, class)];
        let [readers, reads] = counts.map(|meaning| {
            if self.cells.shared.contains(&class) {
                self.get(&edge, meaning, address, Type::I64)
            } else {
                Term::ZERO
            }
        });
        let terms = &self.model.terms;
        let [is_read, is_reader] = [readers, reads].map(|count| terms.lt(Term::ZERO, count));
        let change = |this: &mut Self, edge: &mut Edge, mode, takes: bool| match mode {
            LockMode::Exclusive => {
                this.put(edge, Meaning::Contents(class), address, Term::bool(takes));
                this.put(
                    edge,
                    Meaning::Holds(template, class),
                    address,
                    Term::bool(takes),
                );
            }
            LockMode::Shared => {
                for (meaning, count) in counts.into_iter().zip([readers, reads]) {
                    let count = this.model.terms.offset(count, if takes { 1 } else { -1 });
                    this.put(edge, meaning, address, count);
                }
            }
        };
        match how {
            Use::Ask(var) => self.set(&mut edge, var, holds),
            Use::Retire => {
                let is_free = terms.not(terms.or([is_taken, is_read]));
                self.require(&mut edge, is_free, Kind::Memory);
            }
            Use::Lock(mode) | Use::Try(_, mode) => {
                let is_blocked = terms.or([
                    is_taken,
                    terms.and([Term::bool(mode == LockMode::Exclusive), is_read]),
                ]);
                let mut refused = edge.assuming(is_blocked);
                edge.command.guard.push(terms.not(is_blocked));
                change(self, &mut edge, mode, true);
                if let Use::Try(var, _) = how {
                    self.set(&mut edge, var, Term::TRUE);
                    self.set(&mut refused, var, Term::FALSE);
                    self.proceed(refused);
                }
            }
            Use::Unlock => {
                let is_held = terms.or([holds, is_reader]);
                let is_exclusive = terms.or([holds, terms.not(is_reader)]);
                self.require(&mut edge, is_held, Kind::Memory);
                let mut shared = edge.assuming(self.model.terms.not(is_exclusive));
                change(self, &mut shared, LockMode::Shared, false);
                self.proceed(shared);
                edge.command.guard.push(is_exclusive);
                change(self, &mut edge, LockMode::Exclusive, false);
            }
        }
        self.proceed(edge);
    }
}

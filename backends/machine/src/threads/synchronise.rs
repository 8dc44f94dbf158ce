//! The lives of threads, atomic regions, locks and condition variables.

use super::block::Touch;
use super::coarse::Transaction;
use super::code::{Boundary, Site};
use super::interaction::{Interaction, LockUse};
use super::interpret::{Flow, Host, Interpreter, Stop, stop};
use super::object::{Named, Object, Phase, Thread};
use scoopc_ir::{Expr, Kind, LockMode, ThreadAction, Value};

/// Names must come again for endless starts and joins to have finitely many states. They wait until
/// so many have been given, since that hides a second join.
const FRESH_NAMES: usize = 32;
const FRESH_NAMES_IF_JOINS_ARE_CHECKED: usize = 256;

impl<H: Host> Interpreter<'_, H> {
    pub(super) fn on_threads(&mut self, action: &ThreadAction, site: Site) -> Flow {
        use ThreadAction::*;
        match action {
            Spawn { result, proc, args } => {
                let args: Vec<Value> = args.iter().map(|arg| self.eval(arg)).collect();
                let is_named = result.is_some() || self.code.asks_names;
                let mut name = if is_named && !H::IS_DETACHED {
                    self.next_name()?
                } else {
                    0
                };
                let is_unnamed = self.machine.joins_any();
                let child = self.host.add(Object::Thread(Thread {
                    has_numeric_addresses: self.thread.has_numeric_addresses,
                    ..Thread::new(
                        self.code,
                        *proc,
                        args,
                        if is_unnamed { name.min(1) } else { name } as u32,
                    )
                }));
                if H::IS_DETACHED {
                    name = self.host.name_of(child);
                    if self.code.asks_names
                        && let Object::Thread(thread) = self.host.get_mut(child)?
                    {
                        thread.name = name as u32;
                    }
                    self.tell(|| Interaction::Spawn(child));
                } else if name > 0 {
                    self.host.names(self.code)?[name - 1] = match is_unnamed {
                        true => Named::Alike {
                            proc: *proc,
                            has_ended: false,
                            awaits_all: false,
                        },
                        false => Named::Running(child),
                    };
                }
                result.inspect(|&var| self.set(var, Value::Bits(name as i64)));
            }
            Join { result, thread } => {
                let name = self.eval(thread).bits() as usize;
                let given = if H::IS_DETACHED {
                    self.join_detached(name)?
                } else if self.machine.joins_any() {
                    self.join_unnamed(name.wrapping_sub(1))?;
                    Value::Bits(0)
                } else {
                    self.join(name)?
                };
                result.inspect(|&var| self.set(var, given));
            }
            JoinAny(_) => {
                return self.gap("a wait for any child, which only `--engine prs` decides");
            }
            Meet { .. } => return self.gap("a barrier that only a single run knows"),
            Exit(result) => {
                let result = self.eval(result);
                while let Some(&object) = self.thread.stack_blocks.last() {
                    self.drop_stack_block(object, site)?;
                }
                return self.end(result);
            }
            Begin => {
                if self.thread.depth == 0 {
                    self.thread.marks.clear();
                    (self.has_written, self.transaction) = (false, Transaction::Other);
                    self.tell(|| Interaction::BeginRegion);
                }
                self.thread.depth += 1;
                return Ok(());
            }
            End => {
                self.thread.depth = self.thread.depth.saturating_sub(1);
                if self.thread.depth == 0 {
                    self.tell(|| Interaction::EndRegion);
                }
                return Ok(());
            }
            Progress => {
                self.has_progressed = true;
                return Ok(());
            }
            Retire(address) => {
                let (object, offset) = self.lock_at(address, site)?;
                self.tell_lock((object, offset), LockUse::Try(None));
                let block = self.host.block(object)?;
                let is_held = block.holders.iter().any(|&(at, ..)| at == offset);
                if is_held || block.waiters.iter().any(|&(at, _)| at == offset) {
                    return self.fail(Kind::Memory);
                }
                return Ok(());
            }
            Await(condition) if self.eval(condition).is_true() => return Ok(()),
            Await(_) => return self.wait_for(Vec::new()),
            Current(var) => {
                self.set(*var, Value::Bits(self.thread.name.into()));
                return Ok(());
            }
            Holds(var, address) => {
                let address = self.eval(address);
                let (object, range) = self.reach(&address, 1, Touch::Read, site, true)?;
                let holds = self.host.block(object)?.holders.contains(&(
                    range.start,
                    self.me,
                    LockMode::Exclusive,
                ));
                self.set(*var, Value::bool(holds));
                return Ok(());
            }
            Lock(address, mode) => match self.take(address, *mode, false, site)? {
                rivals if rivals.is_empty() => {}
                rivals => return self.wait_for(rivals),
            },
            TryLock(var, address, mode) => {
                let is_taken = !(self.machine.tries_fail_spuriously && self.choose(2) == 1)
                    && self.take(address, *mode, true, site)?.is_empty();
                if !is_taken {
                    self.machine
                        .has_failed_try
                        .store(true, std::sync::atomic::Ordering::Relaxed);
                }
                self.set(*var, Value::bool(is_taken));
                // A region can still wait after a failure.
                if !is_taken && self.thread.depth > 0 {
                    return Ok(());
                }
            }
            Unlock(address) => {
                let (object, offset) = self.lock_at(address, site)?;
                let (me, holders) = (self.me, &mut self.host.block_mut(object)?.holders);
                let Some(index) = holders.iter().position(|it| (it.0, it.1) == (offset, me)) else {
                    return self.fail(Kind::Memory);
                };
                let (.., mode) = holders.remove(index);
                self.tell_lock((object, offset), LockUse::Release(mode));
            }
            Enlist(address)
            | Park(address)
            | Withdraw(address)
            | Notify {
                condition: address, ..
            } => {
                self.on_condition(action, address, site)?;
                if self.machine.rules[site.0][site.1].1 == Boundary::Never {
                    return Ok(());
                }
            }
        }
        if !self.advance_transaction(action) {
            self.thread.marks.clear();
        }
        self.has_written = true;
        Ok(())
    }

    fn next_name(&mut self) -> Flow<usize> {
        let checks_joins = self.machine.kinds.contains(&Kind::Memory);
        let fresh = if checks_joins {
            FRESH_NAMES_IF_JOINS_ARE_CHECKED
        } else {
            FRESH_NAMES
        };
        let names = self.host.names(self.code)?;
        let free = names.iter().position(|it| *it == Named::Nobody);
        let Some(index) = free.filter(|_| names.len() >= fresh) else {
            names.push(Named::Nobody);
            return Ok(names.len());
        };
        if checks_joins {
            // The run goes on, but proves nothing.
            let position = self.position();
            self.host.sample(1, &|| format!("{position} starts more than {fresh} threads, past which a second join is not seen"));
        }
        Ok(index + 1)
    }

    /// An atomic region that blocks does not start.
    pub(super) fn wait_for<T>(&mut self, threads: Vec<u32>) -> Flow<T> {
        if self.thread.depth > 0 && self.has_written {
            return self.gap("a wait in an atomic region that has had effects");
        }
        stop(Stop::Blocked(threads))
    }

    pub(super) fn end(&mut self, result: Value) -> Flow {
        let mut kept = Vec::new();
        if H::IS_DETACHED {
            kept.push(result);
        } else if self.machine.joins_any() && self.thread.name > 0 {
            self.end_unnamed(self.thread.frames[0].proc)?;
        } else if let Some(index) = (self.thread.name as usize).checked_sub(1) {
            *self
                .host
                .names(self.code)?
                .get_mut(index)
                .ok_or(Stop::Nonsense)? = Named::Ended(result);
        }
        *self.thread = Thread {
            phase: Phase::Ended,
            globals: kept,
            ..Thread::default()
        };
        stop(Stop::Ended)
    }

    fn join(&mut self, name: usize) -> Flow<Value> {
        let Object::Names(names) = self.host.get(self.code.names())? else {
            return stop(Stop::Nonsense);
        };
        match names.get(name.wrapping_sub(1)).cloned() {
            Some(Named::Running(thread)) => self.wait_for(vec![thread]),
            Some(Named::Ended(result)) => {
                self.host.names(self.code)?[name - 1] = Named::Nobody;
                Ok(result)
            }
            _ => self.fail(Kind::Memory),
        }
    }

    fn lock_at(&mut self, address: &Expr, site: Site) -> Flow<(u32, u32)> {
        let address = self.eval(address);
        let (object, range) = self.reach(&address, 1, Touch::Read, site, false)?;
        if self.code.is_read_only(object) {
            return self.fail(Kind::Memory);
        }
        Ok((object, range.start))
    }

    /// Takes the lock, unless there are threads that keep it, which it gives.
    fn take(
        &mut self,
        address: &Expr,
        mode: LockMode,
        is_attempt: bool,
        site: Site,
    ) -> Flow<Vec<u32>> {
        let (object, offset) = self.lock_at(address, site)?;
        let holders = self.host.block(object)?.holders.iter();
        let rivals = holders
            .filter(|it| it.0 == offset && (it.2, mode) != (LockMode::Shared, LockMode::Shared));
        let rivals: Vec<u32> = rivals.map(|it| it.1).collect();
        self.tell_lock(
            (object, offset),
            match (is_attempt, rivals.is_empty()) {
                (true, is_free) => LockUse::Try(is_free.then_some(mode)),
                (false, true) => LockUse::Take(mode),
                (false, false) => LockUse::Look,
            },
        );
        if rivals.is_empty() {
            let holders = &mut self.host.block_mut(object)?.holders;
            holders.insert(
                holders.partition_point(|it| it.0 <= offset),
                (offset, self.me, mode),
            );
        }
        Ok(rivals)
    }

    /// One of `count` ways, which the event records.
    fn way(&mut self, count: usize) -> usize {
        let way = self.choose(count);
        self.host.decide(self.ticket, way as i64);
        way
    }

    fn on_condition(&mut self, action: &ThreadAction, address: &Expr, site: Site) -> Flow {
        let (object, offset) = match (action, self.eval(address)) {
            // A dead block has no waiters.
            (
                ThreadAction::Park(_) | ThreadAction::Withdraw(_),
                Value::Address { object, offset },
            ) => (object, offset as u32),
            _ => self.lock_at(address, site)?,
        };
        if self.machine.tracks_waiters {
            self.tell_lock((object, offset), LockUse::Look);
        }
        let entry = (offset, self.me);
        let waiters = &self.host.block(object)?.waiters;
        let these = waiters.partition_point(|it| it.0 < offset)
            ..waiters.partition_point(|it| it.0 <= offset);
        match action {
            ThreadAction::Park(_) if waiters.contains(&entry) => return self.wait_for(Vec::new()),
            ThreadAction::Withdraw(_) if waiters.contains(&entry) => self
                .host
                .block_mut(object)?
                .waiters
                .retain(|&it| it != entry),
            ThreadAction::Park(_) | ThreadAction::Withdraw(_) => {}
            ThreadAction::Notify { all, .. } => {
                if !these.is_empty() {
                    let first = these.start + if *all { 0 } else { self.way(these.len()) };
                    self.host
                        .block_mut(object)?
                        .waiters
                        .drain(first..if *all { these.end } else { first + 1 });
                }
            }
            _ => {
                if self.machine.tracks_waiters && self.way(2) == 1 {
                    self.host
                        .block_mut(object)?
                        .waiters
                        .insert(these.end, entry);
                }
            }
        }
        Ok(())
    }
}

//! Guesses that make a search much smaller. Each is checked as the search goes, so a search that ends is a proof. One
//! that fails is a [`Fault::WrongGuess`], or a violation that may not be real.
//!
//! | Guess | Saves |
//! |---|---|
//! | A block is used under one lock | A critical section is one step, and leaves no marks. |
//! | An element of an array is read once per write | A consumed slot forgets its value. |
//! | No two threads come to the same element | A thread's marks forget which element it has touched. |
//! | It does not matter which of some like threads is joined | Threads have no names, so they are symmetric. |

use super::block::{Block, Mark, Touch};
use super::code::{Machine, Site};
use super::interpret::{Fault, Flow, Host, Interpreter, Stop, stop};
use super::object::{Named, Object};
use foldhash::HashSet;
use indexmap::IndexSet;
use scoopc_ir::{Action, BlockId, Kind, LockMode, ProcId, ThreadAction};
use std::ops::Range;

/// A stale byte has room for the number of its reader.
pub const MAX_CONSUMERS: usize = 256;

#[derive(Clone, Default)]
pub struct Guesses {
    /// The blocks that are not taken to have one lock.
    pub unguarded: HashSet<BlockId>,
    /// The reads after which their bytes are stale.
    pub consumers: IndexSet<Site>,
    /// The accesses whose marks name no bytes. Their block remembers all that they have ever touched.
    pub traced: HashSet<Site>,
    pub joins_any: bool,
}

impl Guesses {
    pub fn withdraw(&mut self, guess: Guess) {
        match guess {
            Guess::Guarded(block) => self.unguarded.insert(block),
            Guess::Consumes(site) => self.consumers.shift_remove(&site),
            Guess::Traced(site) => self.traced.remove(&site),
        };
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guess {
    Guarded(BlockId),
    Consumes(Site),
    Traced(Site),
}

/// How critical sections have used a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Guard {
    #[default]
    None,
    /// With the lock's object and offset.
    Read(u32, u32),
    Written(u32, u32),
    ReadUnderSeveral,
}

/// What a step has done so far.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Transaction {
    #[default]
    Other,
    /// It has only passed a `Park`, which nothing can take back.
    Woken,
    /// It has taken this lock, and since then has used so many condition variables.
    Section { lock: (u32, u32), conditions: u32 },
}

fn wrong<T>(guess: Guess) -> Flow<T> {
    stop(Stop::Fault(Fault::WrongGuess(guess)))
}

impl Mark {
    /// The mark that a traced access leaves.
    fn without_bytes(self) -> Mark {
        Mark {
            start: 0,
            end: 0,
            ..self
        }
    }
}

impl Machine<'_> {
    /// The search is then only good for a proof.
    pub fn guess(&mut self, mut guesses: Guesses) {
        guesses.consumers.truncate(MAX_CONSUMERS);
        guesses.joins_any &= !self.code.asks_names && !self.code.takes_results;
        self.guesses = Some(guesses);
    }

    pub(super) fn joins_any(&self) -> bool {
        self.guesses.as_ref().is_some_and(|it| it.joins_any)
    }
}

impl<H: Host> Interpreter<'_, H> {
    /// Whether the step takes the edge too, though that synchronises (Lipton, CACM 1975). To take a lock can always
    /// wait, and to give it up can always come sooner, so one action may lie between that can do neither.
    pub(super) fn continues_transaction(&mut self, (proc, loc): Site) -> bool {
        use ThreadAction::*;
        let action = self.code.program.procs[proc].locations[loc]
            .edges
            .first()
            .map(|edge| &edge.action);
        match (self.transaction, action) {
            (Transaction::Woken, Some(Action::Thread(Lock(..)))) => self.thread.marks.is_empty(),
            (
                Transaction::Section { conditions: 0, .. },
                Some(Action::Thread(Enlist(_) | Notify { .. })),
            ) => true,
            (Transaction::Section { lock, .. }, Some(Action::Thread(Unlock(address)))) => {
                let address = self.eval(address);
                (address.object(), address.bits()) == (Some(lock.0), lock.1.into())
            }
            _ => false,
        }
    }

    /// Comes after an action that synchronises. Gives whether the thread's marks stay.
    pub(super) fn advance_transaction(&mut self, action: &ThreadAction) -> bool {
        use ThreadAction::*;
        if self.machine.guesses.is_none() || self.code.tries_locks || self.thread.depth > 0 {
            return false;
        }
        self.transaction = match (self.transaction, action) {
            (Transaction::Section { lock, conditions }, Enlist(_) | Notify { .. }) => {
                Transaction::Section {
                    lock,
                    conditions: conditions + 1,
                }
            }
            (_, Lock(address, LockMode::Exclusive))
                if let address = self.eval(address)
                    && let Some(object) = address.object() =>
            {
                Transaction::Section {
                    lock: (object, address.bits() as u32),
                    conditions: 0,
                }
            }
            (_, Park(_)) if self.edges == 0 => Transaction::Woken,
            _ => Transaction::Other,
        };
        matches!(
            self.transaction,
            Transaction::Section {
                conditions: 1..,
                ..
            }
        )
    }

    /// Checks an access against the traces on its block.
    pub(super) fn check_traces(&mut self, object: u32, access: Mark) -> Flow {
        let block = self.host.block(object)?;
        let meets =
            |trace: &&Mark| access.conflicts(trace) && block.marks.contains(&trace.without_bytes());
        block
            .traces
            .iter()
            .find(meets)
            .map_or(Ok(()), |trace| wrong(Guess::Traced(trace.site)))
    }

    /// Comes before an access leaves its mark.
    pub(super) fn guard_marked(&mut self, object: u32, touch: Touch) -> Flow {
        match self.transaction {
            Transaction::Section { lock, .. } => self.guard(object, lock, touch),
            _ => Ok(()),
        }
    }

    /// At the end of a step, the marks of traced accesses leave their bytes to their blocks.
    pub(super) fn leave_traces(&mut self) -> Flow {
        let Some(guesses) = &self.machine.guesses else {
            return Ok(());
        };
        for index in 0..self.thread.marks.len() {
            let (object, mark) = self.thread.marks[index];
            if mark.end > 0 && guesses.traced.contains(&mark.site) {
                self.add_trace(object, mark)?;
                self.thread.marks[index].1 = mark.without_bytes();
            }
        }
        Ok(())
    }

    fn add_trace(&mut self, object: u32, access: Mark) -> Flow {
        let touches = |trace: &Mark| {
            trace.without_bytes() == access.without_bytes()
                && trace.start <= access.end
                && access.start <= trace.end
        };
        let near = self
            .host
            .block(object)?
            .traces
            .iter()
            .filter(|trace| touches(trace));
        let whole = near.fold(access, |all, trace| Mark {
            start: all.start.min(trace.start),
            end: all.end.max(trace.end),
            ..all
        });
        if !self.host.block(object)?.traces.contains(&whole) {
            let traces = &mut self.host.block_mut(object)?.traces;
            traces.retain(|trace| !touches(trace));
            traces.insert(traces.partition_point(|trace| *trace < whole), whole);
        }
        Ok(())
    }

    /// An access that is atomic or exposed leaves no mark, so it counts as a section of a lock of its own.
    pub(super) fn guard_unmarked(&mut self, object: u32, touch: Touch) -> Flow {
        self.guard(object, (object, u32::MAX), touch)
    }

    /// No other thread will see the marks of a section. It sees those that others have left, so only two sections could
    /// hide a race.
    fn guard(&mut self, object: u32, lock: (u32, u32), touch: Touch) -> Flow {
        let &Block {
            guard: old,
            declaration,
            ..
        } = self.host.block(object)?;
        if self
            .machine
            .guesses
            .as_ref()
            .is_none_or(|it| it.unguarded.contains(&declaration))
        {
            self.transaction = Transaction::Other;
            return Ok(());
        }
        let (read, written) = (Guard::Read(lock.0, lock.1), Guard::Written(lock.0, lock.1));
        let new = match (old, touch == Touch::Read) {
            _ if old == written => written,
            (_, is_read) if old == read || old == Guard::None => {
                if is_read {
                    read
                } else {
                    written
                }
            }
            (Guard::Read(..) | Guard::ReadUnderSeveral, true) => Guard::ReadUnderSeveral,
            _ => return wrong(Guess::Guarded(declaration)),
        };
        if new != old {
            self.host.block_mut(object)?.guard = new;
        }
        Ok(())
    }

    /// Comes after a read that has found a value.
    pub(super) fn consume(&mut self, object: u32, bytes: Range<u32>, site: Site) -> Flow {
        if let Some(number) = self
            .machine
            .guesses
            .as_ref()
            .and_then(|it| it.consumers.get_index_of(&site))
            && !self.code.is_read_only(object)
        {
            let word = self.code.program.size_of(scoopc_ir::Type::Addr);
            self.host
                .block_mut(object)?
                .make_stale(bytes, number as u8, word);
        }
        Ok(())
    }

    pub(super) fn read_stale<T>(&self, consumer: u8) -> Flow<T> {
        let site = self
            .machine
            .guesses
            .as_ref()
            .and_then(|it| it.consumers.get_index(consumer.into()));
        wrong(Guess::Consumes(*site.ok_or(Stop::Nonsense)?))
    }

    pub(super) fn is_main(&self) -> bool {
        self.thread
            .frames
            .first()
            .is_none_or(|frame| frame.proc == self.code.program.entry)
    }

    /// Among the names of like threads, the first ones count as ended.
    pub(super) fn end_unnamed(&mut self, own: ProcId) -> Flow {
        let mut names = self.host.names(self.code)?.iter_mut();
        let first = names.find_map(|named| match named {
            Named::Alike {
                proc, has_ended, ..
            } if *proc == own && !*has_ended => Some(has_ended),
            _ => None,
        });
        *first.ok_or(Stop::Nonsense)? = true;
        Ok(())
    }

    /// Joins any thread that is like the named one. Since that one may be the last to end, or never do so, the join may
    /// also choose to wait for all.
    pub(super) fn join_unnamed(&mut self, index: usize) -> Flow {
        let Object::Names(names) = self.host.get(self.code.names())? else {
            return stop(Stop::Nonsense);
        };
        let Some(&Named::Alike {
            proc: own,
            has_ended,
            awaits_all,
        }) = names.get(index)
        else {
            return self.fail(Kind::Memory);
        };
        let is_like = |named: &Named, ended| matches!(*named, Named::Alike { proc, has_ended, .. } if (proc, has_ended) == (own, ended));
        let (last_ended, any_runs) = (
            names.iter().rposition(|named| is_like(named, true)),
            names.iter().any(|named| is_like(named, false)),
        );
        if !self.is_main() || self.thread.depth > 0 {
            return self.gap("a join that must know its thread");
        }
        let Some(last_ended) = last_ended.filter(|_| !(awaits_all && any_runs)) else {
            return self.wait_for(Vec::new());
        };
        if any_runs && self.machine.finds_deadlocks && self.choose(2) == 1 {
            self.host.names(self.code)?[index] = Named::Alike {
                proc: own,
                has_ended,
                awaits_all: true,
            };
            return stop(Stop::Pause);
        }
        let names = self.host.names(self.code)?;
        if let (false, Named::Alike { has_ended, .. }) = (has_ended, &mut names[last_ended]) {
            *has_ended = false;
        }
        names[index] = Named::Nobody;
        Ok(())
    }
}

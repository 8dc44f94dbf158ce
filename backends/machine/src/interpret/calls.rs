//! Calls, returns and exceptions.

use super::edges::Next;
use super::{Event, Flow, Host, Running, Stop, World, valid};
use crate::decision::Choice;
use crate::region::{Entry, Frame, Mode, Origin, Pause, Phase, Presence, RegionId, Request};
use cranelift_entity::EntityRef;
use scoopc_ir::{Action, CallKind, Callee, Expr, Kind, Pointer, ProcId, Value};

const MAX_STACK_DEPTH: usize = 100_000;

impl<H: Host> World<'_, H> {
    #[inline]
    pub(super) fn call(
        &mut self,
        running: &mut Running,
        callee: Callee,
        args: &[Expr],
        kind: CallKind,
    ) -> Flow<Next> {
        let Frame {
            region: current,
            base,
            ..
        } = *running.top();
        let target = || {
            args.first()
                .and_then(|target| target.eval(running.stack.vars()).pointer())
        };
        let proc = match callee {
            Callee::Direct(proc) => proc,
            Callee::Method(method) => {
                let found = target()
                    .and_then(|target| self.machine.program.methods[method].target(target.class));
                valid(found, "a call has no target in its dispatch table")?
            }
        };
        let region = match kind {
            CallKind::Local => current,
            _ => valid(target(), "a separate call has a null target")?.region,
        };
        if running.stack.frames.len() >= MAX_STACK_DEPTH {
            scoopc_ir::cap_reached(MAX_STACK_DEPTH, "nested calls");
            return Err(self.unsupported(
                running,
                &format!("calls nest deeper than the limit of {MAX_STACK_DEPTH}"),
            ));
        }
        if region != current {
            return self.call_across(running, region, proc, args, kind);
        }
        let values = &mut running.stack.values;
        let start = values.len();
        for arg in args {
            values.push(arg.eval(&values[base as usize..]));
        }
        self.push_frame(running, proc, start, current, Entry::Call);
        Ok(Next::Elsewhere)
    }

    fn call_across(
        &mut self,
        running: &mut Running,
        supplier: RegionId,
        proc: ProcId,
        args: &[Expr],
        kind: CallKind,
    ) -> Flow<Next> {
        let (machine, client) = (self.machine, running.id);
        let args: Vec<Value> = args
            .iter()
            .map(|arg| arg.eval(running.stack.vars()))
            .collect();
        let passes_lock =
            args.iter()
                .filter_map(Value::pointer)
                .any(|Pointer { region, class, .. }| {
                    region != supplier
                        && running.controls(region)
                        && !machine.program.classes[class].expanded
                });
        let runs_at_once =
            kind == CallKind::Plant || supplier == client || self.block(supplier, client)?.is_lent;
        let is_passive = self.region(supplier)?.is_passive;
        if !(runs_at_once || is_passive || passes_lock || kind == CallKind::Query) {
            let args = self.carry_all(args, supplier)?;
            let call = (running.top().proc, running.top().loc);
            let origin = Some(Origin { client, call });
            self.block(supplier, client)?
                .requests
                .push_back(Request { proc, args, origin });
            self.unlocks += 1;
            self.wake(supplier)?;
            return Ok(Next::Onward);
        }
        if !runs_at_once {
            if machine.model.reorders() && !is_passive {
                if let Some(pause) = running.needs(Choice::Enter) {
                    return Ok(Next::Paused(pause));
                }
            } else if !machine.model.lends(self.region(supplier)?, client) {
                self.block(supplier, client)?.is_awaited = true;
                return Ok(Next::Paused(Pause::Dormant));
            }
            let block = self.block(supplier, client)?;
            block.is_awaited = false;
            if std::mem::take(&mut block.is_dirty) {
                running.stack.mode = Mode::Raising;
                return Ok(Next::Elsewhere);
            }
            block.is_lent = true;
        }
        let start = running.stack.values.len();
        let args = self.carry_all(args, supplier)?;
        running.stack.values.extend(args);
        self.push_frame(
            running,
            proc,
            start,
            supplier,
            if runs_at_once {
                Entry::Call
            } else {
                Entry::Loan
            },
        );
        Ok(Next::Elsewhere)
    }

    fn carry_all(&mut self, args: Vec<Value>, to: RegionId) -> Flow<Vec<Value>> {
        args.into_iter().map(|arg| self.carry(arg, to, 0)).collect()
    }

    /// Starts a procedure whose arguments are the values from `base` on.
    #[inline]
    pub(super) fn push_frame(
        &mut self,
        running: &mut Running,
        proc: ProcId,
        base: usize,
        region: RegionId,
        entry: Entry,
    ) {
        let (machine, stack) = (self.machine, &mut running.stack);
        let is_attempting = |caller: &Frame| {
            caller.in_attempt || machine.code(caller.proc).attempt.contains(caller.loc)
        };
        stack.values.extend_from_slice(&machine.code(proc).zeroes);
        stack.frames.push(Frame {
            proc,
            loc: machine.program.procs[proc].entry,
            base: base as u32,
            region,
            outer_reservations: stack.reservations.len() as u32,
            entry,
            in_attempt: stack.frames.last().is_some_and(is_attempting),
            presence: Presence::Before,
        });
        self.emit(running, Event::Entered(proc));
    }

    #[inline]
    fn pop_frame(&mut self, running: &mut Running) -> Flow<Frame> {
        let frame = valid(running.stack.frames.pop(), "a return has no frame")?;
        running.stack.values.truncate(frame.base as usize);
        if frame.entry == Entry::Loan {
            self.block(frame.region, running.id)?.is_lent = false;
        }
        self.unlocks += u64::from(frame.entry != Entry::Call);
        Ok(frame)
    }

    /// Returns from the top frame.
    #[inline]
    pub(super) fn finish_frame(&mut self, running: &mut Running) -> Flow<Next> {
        let procs = &self.machine.program.procs;
        let result = procs[running.top().proc]
            .result
            .map(|var| running.stack.vars()[var.index()].clone());
        let frame = self.pop_frame(running)?;
        let Some(&caller) = running.stack.frames.last() else {
            self.returned = result;
            return self.end_request(running, frame).map(|()| Next::Elsewhere);
        };
        let edge = &procs[caller.proc].locations[caller.loc].edges[0];
        if let (
            Action::Call {
                result: Some(var), ..
            },
            Some(value),
        ) = (&edge.action, result)
        {
            let value = if frame.region == caller.region {
                value
            } else {
                self.carry(value, caller.region, 0)?
            };
            running.assign(*var, value);
            self.emit(running, Event::Computed(*var));
        }
        running.top().loc = edge.target;
        Ok(Next::Elsewhere)
    }

    /// A request that is served after its block's end may be what a sleeper waits for.
    fn end_request(&mut self, running: &Running, frame: Frame) -> Flow {
        let head = self.region(frame.region)?.queue.front();
        if frame.entry == Entry::Request && head.is_some_and(|head| head.phase == Phase::Unlocked) {
            self.wake_watchers(running.id)?;
        }
        Ok(())
    }

    /// Takes an exception to the top frame's handler, or out of that frame.
    pub(super) fn unwind(&mut self, running: &mut Running) -> Flow<Option<Pause>> {
        let frame = *running.top();
        let handler = self.machine.program.procs[frame.proc].locations[frame.loc].handler;
        if handler.is_none() && frame.presence == Presence::Inside {
            if let Some(pause) = running.needs(Choice::Observe) {
                return Ok(Some(pause));
            }
            running.top().presence = Presence::After;
        }
        let kept = frame.outer_reservations + handler.map_or(0, |handler| handler.reservations);
        while running.stack.reservations.len() > kept as usize {
            self.release(running, false)?;
        }
        self.fuel -= 1;
        running.has_progressed |= !frame.in_attempt;
        if let Some(handler) = handler {
            running.top().loc = handler.target;
            running.stack.mode = Mode::Normal;
            return Ok(None);
        }
        if frame.entry == Entry::Start {
            self.emit(running, Event::Unhandled);
            running.stack.mode = Mode::Failed;
            return self.report_exception().map(|()| None);
        }
        if self.pop_frame(running)?.entry == Entry::Request {
            running.stack.mode = Mode::Normal;
            valid(
                self.region(running.id)?.queue.front_mut(),
                "a request has no block",
            )?
            .is_dirty = true;
            self.end_request(running, frame)?;
        }
        Ok(None)
    }

    pub(super) fn report_exception(&self) -> Flow {
        if self.machine.stops_at(Kind::Exception) {
            Err(Box::new(Stop::Violation(Kind::Exception)))
        } else {
            Ok(())
        }
    }
}

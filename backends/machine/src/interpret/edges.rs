//! What each action does.

use super::{Event, Flow, Host, Running, Stop, World, valid};
use crate::Decision;
use crate::decision::Choice;
use crate::region::{Frame, Mode, Pause};
use cranelift_entity::EntityRef;
use scoopc_ir::{Action, CheckId, Edge, InputId, Loc, Type, Value, Var};

impl Running {
    #[inline]
    pub(super) fn top(&mut self) -> &mut Frame {
        self.stack
            .frames
            .last_mut()
            .expect("a processor that takes an edge has a frame")
    }

    #[inline]
    pub(super) fn assign(&mut self, var: Var, value: Value) {
        let base = self.top().base as usize;
        self.stack.values[base + var.index()] = value;
    }
}

/// What comes after an action.
pub(super) enum Next {
    /// The edge's target.
    Onward,
    /// The action has changed the stack or the mode itself.
    Elsewhere,
    /// The action has not happened.
    Paused(Pause),
}

impl<H: Host> World<'_, H> {
    /// Takes edges for as long as the mode stays normal and the stack is not empty.
    pub(super) fn take_edges(&mut self, running: &mut Running) -> Flow<Option<Pause>> {
        let machine = self.machine;
        while let Some(&Frame {
            proc,
            mut loc,
            base,
            in_attempt,
            ..
        }) = running.stack.frames.last()
        {
            let locations = &machine.program.procs[proc].locations;
            loop {
                if self.observes
                    && let Some(pause) = self.observe_frame(running)
                {
                    return Ok(Some(pause));
                }
                let is_progress = !running.has_progressed
                    && !in_attempt
                    && !machine.code(proc).attempt.contains(loc);
                let vars = &mut running.stack.values[base as usize..];
                let (next, target): (Next, Loc) = match &locations[loc].edges[..] {
                    [
                        Edge {
                            action: Action::Assign(var, value),
                            target,
                            ..
                        },
                    ] => {
                        vars[var.index()] = value.eval(vars);
                        (Next::Onward, *target)
                    }
                    [
                        Edge {
                            action: Action::Assume(guard),
                            target,
                            ..
                        },
                        otherwise,
                    ] => (
                        Next::Onward,
                        if guard.eval_bits(vars) != 0 {
                            *target
                        } else {
                            otherwise.target
                        },
                    ),
                    [edge, ..] => (self.perform(running, edge)?, edge.target),
                    [] => (self.finish_frame(running)?, loc),
                };
                if let Next::Paused(pause) = next {
                    return Ok(Some(pause));
                }
                running.has_progressed |= is_progress;
                self.fuel -= 1;
                if let Next::Elsewhere = next {
                    break;
                }
                loc = target;
                running.top().loc = loc;
                if self.fuel <= 0 {
                    return Ok(None);
                }
            }
            if self.fuel <= 0 || !matches!(running.stack.mode, Mode::Normal) {
                break;
            }
        }
        Ok(None)
    }

    #[inline]
    fn perform(&mut self, running: &mut Running, edge: &Edge) -> Flow<Next> {
        let vars = running.stack.vars();
        match &edge.action {
            Action::Skip => {}
            Action::Assume(_) | Action::Assign(..) => return valid(None, "a branch lacks a side"),
            Action::Havoc(result, input) => return self.read_input(running, *result, *input),
            Action::Load(var, place) => {
                let value = self.load(running, place)?;
                running.assign(*var, value);
                self.emit(running, Event::Computed(*var));
            }
            Action::Store(place, value) => return self.store(running, place, value.eval(vars)),
            Action::Allocate {
                result,
                class,
                length,
                placement,
            } => {
                return self.allocate(running, *result, *class, length.as_ref(), *placement);
            }
            Action::Call {
                callee, args, kind, ..
            } => return self.call(running, *callee, args, *kind),
            Action::Check(condition, check) => {
                let holds = condition.eval_bits(vars) != 0;
                self.emit(running, Event::Checked(*check));
                if !holds {
                    return self.fail(running, *check);
                }
            }
            Action::Reserve(objects) => return self.reserve(running, objects),
            Action::Release => self.release(running, false)?,
            Action::Wait(objects, check) => {
                return self.wait(running, objects, *check, edge.target);
            }
            Action::Raise => {
                self.emit(running, Event::Raised);
                running.stack.mode = Mode::Raising;
                return Ok(Next::Elsewhere);
            }
            Action::Halt(status) => {
                let status = status.eval_bits(vars);
                return running
                    .needs(Choice::Halt)
                    .map(Next::Paused)
                    .ok_or_else(|| Box::new(Stop::Halt(status)));
            }
            Action::Output(text) => self.emit(running, Event::Output(text.eval(vars).chars())),
            Action::Sleep(nanoseconds) => {
                if self.host.sleep(nanoseconds.eval_bits(vars)) {
                    self.fuel = 0;
                }
            }
            Action::Memory(_) | Action::Thread(_) => {
                return Err(self.unsupported(running, "a thread among regions"));
            }
            Action::Unsupported(what) => return Err(self.unsupported(running, what)),
        }
        Ok(Next::Onward)
    }

    pub(super) fn fail(&mut self, running: &mut Running, check: CheckId) -> Flow<Next> {
        self.emit(running, Event::Failed(check));
        let kind = self.machine.program.checks[check].kind;
        if self.machine.stops_at(kind) {
            return Err(Box::new(Stop::Violation(kind)));
        }
        running.stack.mode = Mode::Raising;
        Ok(Next::Elsewhere)
    }

    fn read_input(
        &mut self,
        running: &mut Running,
        result: Option<Var>,
        id: InputId,
    ) -> Flow<Next> {
        let Some(var) = result else {
            self.emit(running, Event::Read(id, None));
            return Ok(Next::Onward);
        };
        let input = &self.machine.program.inputs[id];
        let is_in_range = |bits: &i64| {
            input
                .range
                .as_ref()
                .is_none_or(|range| range.contains(bits))
        };
        let value = match (running.permit.take(), input.ty) {
            (None, _) => return Ok(Next::Paused(Pause::Deciding(Choice::Input(id)))),
            (Some(Decision::AnyInput), ty) => input
                .range
                .as_ref()
                .map_or(Value::zero(ty), |range| Value::Bits(*range.start())),
            (Some(Decision::Text(text)), Type::Text) => Value::text(&text),
            (Some(Decision::Number(bits @ (0 | 1))), Type::Bool) => Value::Bits(bits),
            (Some(Decision::Number(bits)), Type::F32 | Type::F64) => Value::Bits(bits),
            (Some(Decision::Number(bits)), Type::Int(int))
                if int.wrap(bits) == bits && is_in_range(&bits) =>
            {
                Value::Bits(bits)
            }
            _ => return valid(None, "an input is given a value that it cannot have"),
        };
        self.emit(running, Event::Read(id, Some(&value)));
        running.assign(var, value);
        Ok(Next::Onward)
    }
}

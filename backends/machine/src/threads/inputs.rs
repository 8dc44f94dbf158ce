//! Inputs, which are chosen as late and as little as possible.
//!
//! A variable that takes an input holds an interval. Comparisons only split it, and its last use may pass
//! an [affine](super::affine) function of it on. Any other use needs one value: each in turn if there are few, and otherwise a sample, which proves nothing.

use super::affine::{Affine, Form, Interval, Part};
use super::code::Site;
use super::interpret::{Flow, Host, Interpreter, Stop, stop};
use super::object::OpenInput;
use cranelift_entity::EntityRef;
use scoopc_ir::*;

const MAX_ENUMERATED: i128 = 256;
/// A step that has come this far, or has chosen before, pauses first: each choice runs it again.
const MAX_EDGES_BEFORE_CHOICE: u64 = 200;

fn value_of(number: i128, ty: Type) -> Value {
    match ty {
        Type::F32 | Type::F64 => Value::real((number as f32 / 2.0).into()),
        Type::Text => Value::text(&number.to_string()),
        _ => Value::Bits(number as i64),
    }
}

impl<H: Host> Interpreter<'_, H> {
    pub(super) fn havoc(&mut self, var: Option<Var>, input: InputId) {
        let ticket = self.host.event(self.thread);
        let declared = &self.code.program.inputs[input];
        let (low, high) = declared.bounds().into_inner();
        // When an input is chosen tells on what can still happen.
        if let Some(var) = var.filter(|&var| self.must_choose_at_once(var)) {
            let value = self.pick(declared.ty, Some((low, high)), &declared.description);
            self.host.decide(ticket, value.bits());
            return self.set(var, value);
        }
        let value = value_of(0.clamp(low, high), declared.ty);
        self.host.decide(ticket, value.bits());
        if let Some(var) = var {
            self.set(var, value);
            self.open(OpenInput {
                index: self.index_of(var),
                input,
                low,
                high,
                image: Affine::INPUT,
                ticket,
            });
        }
    }

    pub(super) fn index_of(&self, var: Var) -> u32 {
        self.thread.frames.last().map_or(0, |top| top.base) + var.as_u32()
    }

    fn open(&mut self, input: OpenInput) {
        let all = &mut self.thread.open_inputs;
        all.insert(all.partition_point(|it| it.index < input.index), input);
    }

    fn open_position(&self, var: Var) -> Option<usize> {
        let index = self.index_of(var);
        self.thread
            .open_inputs
            .iter()
            .position(|open| open.index == index)
    }

    /// Must come before the first effect of an edge that chooses.
    pub(super) fn prepare_choice(&mut self) -> Flow {
        if self.thread.depth == 0
            && (self.has_chosen || self.has_interacted || self.edges > MAX_EDGES_BEFORE_CHOICE)
            && self.edges > 0
        {
            return stop(Stop::Pause);
        }
        Ok(())
    }

    pub(super) fn choose(&mut self, count: usize) -> usize {
        self.has_chosen |= count > 1;
        if count > 1 {
            self.host.choose(count)
        } else {
            0
        }
    }

    /// Some value of the type, between the bounds.
    pub(super) fn pick(&mut self, ty: Type, range: Option<(i128, i128)>, what: &str) -> Value {
        let (low, high) = range.unwrap_or(ty.bounds().into_inner());
        if high - low < MAX_ENUMERATED {
            return value_of(low + self.choose((high - low + 1) as usize) as i128, ty);
        }
        let nearest = 0.clamp(low, high);
        let small = self.code.samples.iter().map(|&it| i128::from(it));
        let moved = small.clone().take(5).map(|it| nearest + it);
        let all = moved
            .chain([high, low])
            .chain(small)
            .chain([high - 1, low + 1]);
        let mut samples = indexmap::IndexSet::<i128, foldhash::fast::FixedState>::default();
        samples.extend(
            all.filter(|it| (low..=high).contains(it))
                .take(if ty == Type::Addr { 2 } else { usize::MAX }),
        );
        self.has_chosen = true;
        let position = self.position();
        value_of(
            samples[self.host.sample(samples.len(), &|| {
                format!("{position} depends on {what}, of which only some values were tried")
            })],
            ty,
        )
    }

    /// Decides enough of the open variables that the edge reads. Returns whether that has done
    /// the edge's work.
    pub(super) fn narrow_inputs(&mut self, (id, loc): Site) -> Flow<bool> {
        let (proc, liveness, base) = (
            &self.code.program.procs[id],
            self.code.liveness(id),
            self.index_of(Var::new(0)),
        );
        self.thread.open_inputs.retain(|open| {
            open.index < base || liveness.is_live(loc, Var::from_u32(open.index - base))
        });
        let edge = proc.locations[loc].edges.first();
        let is_last_use = |var| {
            proc.successors(loc)
                .all(|next| !liveness.is_live(next, var))
                || edge.is_some_and(|it| it.action.defined() == Some(var))
        };
        if let Some(&Action::Assign(copy, Expr::Var(source))) = edge.map(|it| &it.action)
            && let Some(position) = self.open_position(source).filter(|_| is_last_use(source))
        {
            let open = self.thread.open_inputs.remove(position);
            self.set(copy, self.variables()[source.index()].clone());
            self.open(OpenInput {
                index: self.index_of(copy),
                ..open
            });
            return Ok(true);
        }
        let result = proc.result.map(Expr::Var);
        let operands = edge.map_or(result.iter().collect(), |edge| edge.action.operands());
        let mut read = Vec::new();
        for operand in &operands {
            operand.for_each_var(&mut |var| {
                read.extend(
                    Some(var)
                        .filter(|var| !read.contains(var) && self.open_position(*var).is_some()),
                )
            });
        }
        let target = edge.and_then(|edge| match edge.action {
            Action::Assign(target, _) if !self.must_choose_at_once(target) => Some(target),
            _ => None,
        });
        let (mut is_prepared, mut passed_on) = (false, None);
        while !read.is_empty() {
            let plan = |&var: &Var| {
                let mut parts = self.parts(var, &operands, is_last_use(var));
                for part in &mut parts {
                    part.form.take_if(|form| {
                        *form != Form::Constant && !(target.is_some() && is_last_use(var))
                    });
                }
                parts
            };
            // One that needs no single values goes first, since it may spare another them.
            let plans = read.iter().map(plan).enumerate();
            let Some((index, parts)) =
                plans.min_by_key(|(_, parts)| parts.iter().any(|part| part.form.is_none()))
            else {
                break;
            };
            if (parts.len() > 1 || parts[0].form.is_none())
                && !std::mem::replace(&mut is_prepared, true)
            {
                self.prepare_choice()?;
            }
            let part = parts[self.choose(parts.len())];
            passed_on = self.narrow(read.remove(index), part).or(passed_on);
        }
        let (Some(open), Some(target)) = (passed_on, target) else {
            return Ok(false);
        };
        let value = self.eval(operands[0]);
        self.thread
            .open_inputs
            .retain(|other| other.index != open.index);
        self.set(target, value);
        self.open(OpenInput {
            index: self.index_of(target),
            ..open
        });
        Ok(true)
    }

    /// Keeps the variable within the part. Gives the input that the edge's result is a function of, if any.
    fn narrow(&mut self, var: Var, Part { low, high, form }: Part) -> Option<OpenInput> {
        let open = self.thread.open_inputs[self.open_position(var)?];
        let declared = &self.code.program.inputs[open.input];
        let input = match form {
            Some(_) => value_of(0.clamp(low, high), declared.ty),
            None => self.pick(declared.ty, Some((low, high)), &declared.description),
        };
        self.host.decide(open.ticket, input.bits());
        self.set(
            var,
            match declared.ty {
                Type::Int(int) => Value::Bits(open.image.at(int.widen(input.bits())) as i64),
                _ => input,
            },
        );
        let open = OpenInput { low, high, ..open };
        if form.is_some() && low < high {
            self.open(open);
        }
        match form? {
            Form::Affine(image) => Some(OpenInput { image, ..open }),
            Form::Constant => None,
        }
    }

    /// Intervals that together stand for all values of an open variable.
    fn parts(&self, var: Var, operands: &[&Expr], is_last_use: bool) -> Vec<Part> {
        let value = |expr: &Expr, ty: IntType, input| self.number_of(expr, ty, var, input);
        let Some(whole) = self.interval(var, &value) else {
            let open = self
                .open_position(var)
                .map(|position| self.thread.open_inputs[position]);
            return Vec::from_iter(open.map(|OpenInput { low, high, .. }| Part {
                low,
                high,
                form: None,
            }));
        };
        let mut moduli = Vec::new();
        let is_reduced = is_last_use
            && whole.image == Affine::INPUT
            && operands
                .iter()
                .all(|operand| self.find_moduli(operand, var, &mut moduli));
        let (true, &[modulus @ 1..=i128::MAX]) = (is_reduced, &moduli[..]) else {
            return whole.parts(operands);
        };
        // One period of each sign has all the remainders.
        let (up, down) = (whole.low.max(0), whole.high.min(-1));
        let periods = [
            (up, whole.high.min(up + modulus - 1)),
            (whole.low.max(down - modulus + 1), down),
        ];
        let periods = periods.into_iter().filter(|(low, high)| low <= high);
        periods
            .flat_map(|(low, high)| Interval { low, high, ..whole }.parts(operands))
            .collect()
    }

    /// That of a variable that holds an open integer.
    fn interval<'i>(
        &self,
        var: Var,
        value: &'i dyn Fn(&Expr, IntType, i128) -> Option<i128>,
    ) -> Option<Interval<'i>> {
        let OpenInput {
            input,
            low,
            high,
            image,
            ..
        } = self.thread.open_inputs[self.open_position(var)?];
        matches!(self.code.program.inputs[input].ty, Type::Int(_)).then_some(Interval {
            var,
            image,
            low,
            high,
            value,
        })
    }

    /// The expression's number if `var` is open and has this input, unless that depends on anything else that is unknown.
    fn number_of(&self, expr: &Expr, ty: IntType, var: Var, input: i128) -> Option<i128> {
        let is_plain = |other: Var| {
            !self.thread.has_numeric_addresses || self.variables()[other.index()].object().is_none()
        };
        let closed = |part: &Expr, ty: IntType, _| {
            let is_known =
                !part.uses_any(|other| self.open_position(other).is_some() || !is_plain(other));
            is_known.then(|| ty.widen(part.eval_bits(self.variables())))
        };
        let is_settled = |other: Var| match self.open_position(other) {
            Some(_) => self
                .interval(other, &closed)
                .is_some_and(|interval| matches!(interval.form(expr), Ok(Form::Constant))),
            None => is_plain(other),
        };
        if expr.uses_any(|other| other != var && !is_settled(other)) {
            return None;
        } else if !expr.uses_any(|other| other == var) {
            return Some(ty.widen(expr.eval_bits(self.variables())));
        }
        let mut variables = self.variables().to_vec();
        variables[var.index()] = Value::Bits(
            self.thread.open_inputs[self.open_position(var)?]
                .image
                .at(input) as i64,
        );
        Some(ty.widen(expr.eval_bits(&variables)))
    }

    /// Whether the expression uses the variable only modulo numbers, which it adds.
    fn find_moduli(&self, expr: &Expr, var: Var, moduli: &mut Vec<i128>) -> bool {
        let Expr::Apply(op, ty, operands) = expr else {
            return *expr != Expr::Var(var);
        };
        let is_it = |operand: &Expr| match operand {
            Expr::Apply(Op::To(Type::Int(wide)), Type::Int(narrow), inner) => {
                // A number that is not negative keeps its value in a type of either sign.
                let is_natural = self
                    .open_position(var)
                    .is_some_and(|position| self.thread.open_inputs[position].low >= 0);
                inner[0] == Expr::Var(var)
                    && (is_natural || wide.min() <= narrow.min())
                    && narrow.max() <= wide.max()
            }
            _ => *operand == Expr::Var(var),
        };
        let number = match (&operands[..], ty) {
            ([own, other], Type::Int(int)) if is_it(own) && !other.uses_any(|it| it == var) => {
                self.number_of(other, *int, var, 0)
            }
            _ => None,
        };
        match (op, number) {
            (Op::Rem, Some(modulus)) => moduli.push(modulus.abs()),
            (Op::And, Some(mask @ 0..MAX_ENUMERATED)) => {
                moduli.push((mask as u64 + 1).next_power_of_two().into())
            }
            _ => {
                return operands
                    .iter()
                    .all(|operand| self.find_moduli(operand, var, moduli));
            }
        }
        true
    }
}

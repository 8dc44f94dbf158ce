//! Inputs, which are chosen as late and as little as possible.
//!
//! A variable that takes an input holds an interval. Comparisons only split it. Any other use
//! needs one value: each in turn if there are few, and otherwise a sample, which proves nothing.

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

/// How an edge's expressions use an open variable.
#[derive(Default)]
struct Uses {
    /// The numbers that it is compared with.
    compared: Vec<i128>,
    /// The numbers that it is reduced modulo.
    moduli: Vec<i128>,
    has_other: bool,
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
            && (self.has_chosen || self.edges > MAX_EDGES_BEFORE_CHOICE)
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
        operands.iter().for_each(|it| {
            it.for_each_var(&mut |var| read.extend(Some(var).filter(|var| !read.contains(var))))
        });
        let mut is_prepared = false;
        for var in read {
            let Some(position) = self.open_position(var) else {
                continue;
            };
            let mut uses = Uses::default();
            operands
                .iter()
                .for_each(|operand| self.find_uses(operand, var, &mut uses));
            let (open, ty) = (self.thread.open_inputs[position], proc.vars[var].ty);
            let parts = parts(&uses, open, ty, is_last_use(var));
            if parts.as_ref().is_none_or(|parts| parts.len() > 1)
                && !std::mem::replace(&mut is_prepared, true)
            {
                self.prepare_choice()?;
            }
            let (value, (low, high)) = match parts {
                Some(parts) => {
                    let (low, high) = parts[self.choose(parts.len())];
                    (value_of(0.clamp(low, high), ty), (low, high))
                }
                None => (
                    self.pick(
                        ty,
                        Some((open.low, open.high)),
                        &self.code.program.inputs[open.input].description,
                    ),
                    (0, 0),
                ),
            };
            self.host.decide(open.ticket, value.bits());
            self.set(var, value);
            if low < high {
                self.open(OpenInput { low, high, ..open });
            }
        }
        Ok(false)
    }

    fn find_uses(&self, expr: &Expr, var: Var, uses: &mut Uses) {
        let Expr::Apply(op, ty, operands) = expr else {
            uses.has_other |= *expr == Expr::Var(var);
            return;
        };
        let number = |other: &Expr| {
            let mut is_fixed = true;
            other.for_each_var(&mut |it| is_fixed &= self.open_position(it).is_none());
            let Type::Int(int) = ty else { return None };
            other.for_each_var(&mut |it| {
                is_fixed &= !self.thread.has_numeric_addresses
                    || self.variables()[it.index()].object().is_none()
            });
            is_fixed.then(|| int.widen(other.eval_bits(self.variables())))
        };
        let is_it = |operand: &Expr| match operand {
            Expr::Apply(Op::To(wide), narrow @ Type::Int(_), inner) => {
                inner[0] == Expr::Var(var)
                    && wide.bounds().start() <= narrow.bounds().start()
                    && narrow.bounds().end() <= wide.bounds().end()
                    && matches!(wide, Type::Int(_))
            }
            _ => *operand == Expr::Var(var),
        };
        match (op, &operands[..]) {
            (Op::Eq | Op::Ne | Op::Lt | Op::Le, [own, other] | [other, own])
                if is_it(own)
                    && let Some(number) = number(other) =>
            {
                uses.compared.push(number)
            }
            (Op::Rem, [own, other])
                if is_it(own)
                    && let Some(modulus) = number(other) =>
            {
                uses.moduli.push(modulus.abs())
            }
            (Op::And, [own, other])
                if is_it(own)
                    && let Some(mask @ 0..MAX_ENUMERATED) = number(other) =>
            {
                uses.moduli
                    .push((mask as u64 + 1).next_power_of_two().into())
            }
            _ => operands
                .iter()
                .for_each(|operand| self.find_uses(operand, var, uses)),
        }
    }
}

/// Intervals that together stand for all values, in each of which the edge does the same.
fn parts(
    uses: &Uses,
    OpenInput { low, high, .. }: OpenInput,
    ty: Type,
    is_last_use: bool,
) -> Option<Vec<(i128, i128)>> {
    if uses.has_other || !matches!(ty, Type::Int(_)) {
        return None;
    }
    match uses.moduli[..] {
        [] => {
            let cuts = uses
                .compared
                .iter()
                .flat_map(|&it| [it, it + 1])
                .filter(|&it| low < it && it <= high);
            let starts: std::collections::BTreeSet<i128> = cuts.chain([low]).collect();
            let ends = starts.iter().skip(1).map(|next| next - 1).chain([high]);
            Some(starts.iter().copied().zip(ends).collect())
        }
        [modulus @ 1..=MAX_ENUMERATED] if is_last_use && uses.compared.is_empty() => {
            let (up, down) = (low.max(0), high.min(-1));
            let values =
                (up..=high.min(up + modulus - 1)).chain(low.max(down - modulus + 1)..=down);
            Some(values.map(|it| (it, it)).collect())
        }
        _ => None,
    }
}

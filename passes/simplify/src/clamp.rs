//! Merges integers that no comparison tells apart.
//!
//! An id that is printed, and checked by `id > 0`, cannot be sliced away. But where a value is
//! only copied and compared with constants, all values beyond those constants act alike.
//! Clamping it as it is stored or sent gives processors that differ only in such ids one state.

use foldhash::HashMap;
use scoopc_ir::*;

/// What holds an integer between its making and its uses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Var(ProcId, Var),
    Field(FieldId),
}

/// Values below `low` act like `low`, and those above `high` like `high`.
#[derive(Clone, Copy, PartialEq)]
struct Window {
    low: i128,
    high: i128,
}

const EXACT: Window = Window {
    low: i128::MIN,
    high: i128::MAX,
};

/// A window that has grown this often becomes exact, which keeps the time linear.
const MAX_WIDENINGS: u32 = 8;

pub fn clamp(program: &mut Program) {
    let windows = Windows::of(program);
    for proc in program.procs.values_mut() {
        for loc in proc.locations.keys() {
            let mut edges = std::mem::take(&mut proc.locations[loc].edges);
            match edges.first_mut().map(|edge| &mut edge.action) {
                Some(Action::Store(Place::Field(_, field), value)) => {
                    windows.clamp(Holder::Field(*field), value, proc);
                }
                Some(Action::Call {
                    callee: Callee::Direct(callee),
                    args,
                    ..
                }) => {
                    for (param, arg) in (0..).map(Var::from_u32).zip(args) {
                        windows.clamp(Holder::Var(*callee, param), arg, proc);
                    }
                }
                _ => {}
            }
            proc.locations[loc].edges = edges;
        }
    }
}

#[derive(Default)]
struct Windows {
    /// Each holder's window, and how often it has grown.
    known: HashMap<Holder, (Window, u32)>,
    /// The holders that are copied into each.
    sources: HashMap<Holder, Vec<Holder>>,
    grown: Vec<Holder>,
}

impl Windows {
    fn of(program: &Program) -> Windows {
        let mut windows = Windows::default();
        for (id, proc) in &program.procs {
            for (_, edge) in proc.edges() {
                windows.add_action(id, &edge.action);
            }
            if let Some(result) = proc.result {
                windows.widen(Holder::Var(id, result), EXACT);
            }
        }
        let sources = std::mem::take(&mut windows.sources);
        while let Some(holder) = windows.grown.pop() {
            for &source in sources.get(&holder).into_iter().flatten() {
                windows.widen(source, windows.known[&holder].0);
            }
        }
        windows
    }

    fn add_action(&mut self, proc: ProcId, action: &Action) {
        if let Action::Load(var, Place::Field(_, field)) = *action {
            self.add_copy(Holder::Field(field), Holder::Var(proc, var));
        }
        for (position, operand) in (0..).zip(action.operands()) {
            let destination = match *action {
                Action::Assign(var, _) => Some(Holder::Var(proc, var)),
                Action::Store(Place::Field(_, field), _) if position == 1 => {
                    Some(Holder::Field(field))
                }
                Action::Call {
                    callee: Callee::Direct(callee),
                    ..
                } => Some(Holder::Var(callee, Var::from_u32(position))),
                _ => None,
            };
            match (operand, destination) {
                (Expr::Var(var), Some(to)) => self.add_copy(Holder::Var(proc, *var), to),
                _ => self.add_uses(proc, operand),
            }
        }
    }

    fn add_copy(&mut self, from: Holder, to: Holder) {
        self.sources.entry(to).or_default().push(from);
    }

    fn add_uses(&mut self, proc: ProcId, expr: &Expr) {
        match expr {
            Expr::Const(..) => {}
            Expr::Var(var) => self.widen(Holder::Var(proc, *var), EXACT),
            Expr::Apply(op, ty, operands) => match compared(*op, *ty, operands) {
                Some((var, window)) => self.widen(Holder::Var(proc, var), window),
                None => operands.iter().for_each(|e| self.add_uses(proc, e)),
            },
        }
    }

    fn widen(&mut self, holder: Holder, by: Window) {
        let (window, widenings) = self.known.entry(holder).or_insert((by, 0));
        let hull = Window {
            low: window.low.min(by.low),
            high: window.high.max(by.high),
        };
        if hull != *window || *widenings == 0 {
            *widenings += 1;
            *window = if *widenings > MAX_WIDENINGS {
                scoopc_ir::cap_reached(
                    MAX_WIDENINGS,
                    "widenings of the values of a number that are told apart",
                );
                EXACT
            } else {
                hull
            };
            self.grown.push(holder);
        }
    }

    fn clamp(&self, destination: Holder, value: &mut Expr, proc: &Proc) {
        let ty = value.ty(proc);
        let (Type::Int(int), Some(&(Window { low, high }, _))) = (ty, self.known.get(&destination))
        else {
            return;
        };
        let constant = |number: i128| Expr::Const(ty, Value::Bits(number as i64));
        if let Expr::Const(_, known) = value {
            *value = constant(int.widen(known.bits()).clamp(low, high));
            return;
        }
        let less = |a, b| Expr::apply(Op::Lt, ty, [a, b]);
        let beyond_high = (high < int.max()).then(|| (less(constant(high), value.clone()), high));
        let beyond_low = (low > int.min()).then(|| (less(value.clone(), constant(low)), low));
        for (beyond, bound) in beyond_high.into_iter().chain(beyond_low) {
            *value = Expr::apply(Op::If, Type::Bool, [beyond, constant(bound), value.clone()]);
        }
    }
}

/// The variable and its window, if this compares an integer variable with a constant.
fn compared(op: Op, ty: Type, operands: &[Expr]) -> Option<(Var, Window)> {
    let (int, var, bound, var_first) = match (ty, operands) {
        (Type::Int(int), [Expr::Var(var), Expr::Const(_, bound)]) => (int, var, bound, true),
        (Type::Int(int), [Expr::Const(_, bound), Expr::Var(var)]) => (int, var, bound, false),
        _ => return None,
    };
    let bound = int.widen(bound.bits());
    let (low, high) = match (op, var_first) {
        (Op::Eq | Op::Ne, _) => (bound - 1, bound + 1),
        (Op::Lt, true) | (Op::Le, false) => (bound - 1, bound),
        (Op::Lt, false) | (Op::Le, true) => (bound, bound + 1),
        _ => return None,
    };
    Some((*var, Window { low, high }))
}

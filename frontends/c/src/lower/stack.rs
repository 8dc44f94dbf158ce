//! Checks that frames fit in their thread's stack.
//!
//! Each thread has a variable with the bytes that it has spent. One whose stack is not of the default
//! size starts with the difference. Only what any compiler must keep on the stack is counted.

use super::Compiler;
use super::body::{Body, int};
use super::scope::Life;
use scoopc_ir::*;

const DEFAULT_STACK: i64 = 8 << 20;
const LEAST_STACK: i64 = 16 << 10;
/// A return address, and what aligns the next frame.
const CALL_BYTES: i64 = 16;
/// A smaller frame is counted only if it recurs.
const LARGE_FRAME: i64 = 512;
/// A recursion of smaller frames passes the machine's limit on calls before it fills the default stack.
const SMALL_FRAME: i64 = 40;

impl Body<'_> {
    /// The most bytes that the objects of fixed size take at one time.
    pub fn frame_bytes(&self) -> i64 {
        let mut totals: Vec<i64> = Vec::new();
        for (life, before) in &self.lives {
            let own = match life {
                Life::Block(_, _, size) | Life::Lasting(_, _, size, _) => {
                    size.constant().map_or(0, Value::bits)
                }
                _ => 0,
            };
            totals.push(own + before.map_or(0, |index| totals[index]));
        }
        CALL_BYTES + totals.into_iter().max().unwrap_or(0)
    }
}

/// The size of a variable-length array or a block from `alloca`, and whether it is the latter.
fn growth(action: &Action, program: &Program) -> Option<(Expr, bool)> {
    let Action::Memory(MemoryAction::New { block, size, .. }) = action else {
        return None;
    };
    let block = &program.blocks[*block];
    let is_alloca = block.name == "alloca";
    (block.storage == Storage::Stack && (is_alloca || size.constant().is_none()))
        .then(|| (size.clone(), is_alloca))
}

impl Compiler<'_> {
    fn spent_stack(&mut self) -> GlobalId {
        let globals = &mut self.program.globals;
        *self.spent_stack.get_or_insert_with(|| {
            globals.push(Global {
                name: "the stack that is spent".to_owned(),
                ty: Type::I64,
                inherited: false,
            })
        })
    }

    /// For a thread that has just started.
    pub(super) fn limit_stack(&mut self, size: Expr) -> Action {
        let spent = self
            .body
            .apply(Op::Sub, [int(Type::I64, DEFAULT_STACK), size]);
        Action::Store(Place::Global(self.spent_stack()), spent)
    }

    /// Comes once all procedures are complete.
    pub(super) fn check_stacks(&mut self) {
        let has_own_sizes = self.spent_stack.is_some();
        let components = CallGraph::of(&self.program).components();
        let (mut counted, mut total) = (Vec::new(), 0_i64);
        for (&id, &bytes) in &self.frame_bytes {
            let mut edges = self.program.procs[id].edges();
            let is_unbounded = components.is_recursive(id)
                && (has_own_sizes || bytes > SMALL_FRAME)
                || edges.any(|(_, edge)| growth(&edge.action, &self.program).is_some());
            if is_unbounded || bytes >= LARGE_FRAME {
                counted.push((id, bytes));
                total = total.saturating_add(if is_unbounded { i64::MAX } else { bytes });
            }
        }
        if total
            <= if has_own_sizes {
                LEAST_STACK
            } else {
                DEFAULT_STACK
            }
        {
            return;
        }
        for (id, bytes) in counted {
            let mut body = Body::new("", 0, self.body.span);
            std::mem::swap(&mut body.proc, &mut self.program.procs[id]);
            self.program.procs[id] = self.within(body, |this| this.count_frame(bytes)).1.proc;
        }
    }

    fn count_frame(&mut self, bytes: i64) {
        let (spent, proc) = (Place::Global(self.spent_stack()), &self.body.proc);
        let growing = proc
            .edges()
            .filter_map(|(loc, edge)| Some((loc, growth(&edge.action, &self.program)?)));
        let (growing, entry, exit) = (Vec::from_iter(growing), proc.entry, proc.exit);
        self.body.span = proc.routine.map_or(self.body.span, |routine| {
            self.program.routines[routine].span
        });

        self.body.here = self.body.location();
        self.body.proc.entry = self.body.here;
        let before = self
            .body
            .compute(Type::I64, |var| Action::Load(var, spent.clone()));
        let with_frame = self
            .body
            .apply(Op::Add, [before.clone(), int(Type::I64, bytes)]);
        self.spend(with_frame.clone());
        self.body.flow_into(entry);
        self.body.here = exit;
        self.body.emit(Action::Store(spent.clone(), before));
        self.body.proc.exit = self.body.here;

        for (loc, (size, is_alloca)) in growing {
            let edge = self.body.proc.locations[loc].edges.remove(0);
            (self.body.here, self.body.span) = (loc, edge.span);
            // An array may have ended when the next is made.
            let base = match is_alloca {
                true => self
                    .body
                    .compute(Type::I64, |var| Action::Load(var, spent.clone())),
                false => with_frame.clone(),
            };
            let total = self.body.apply(Op::Add, [base, size]);
            self.spend(total);
            self.body.proc.locations[self.body.here].edges.push(edge);
        }
    }

    fn spend(&mut self, total: Expr) {
        let fits = self
            .body
            .apply(Op::Le, [total.clone(), int(Type::I64, DEFAULT_STACK)]);
        self.check(
            fits,
            Kind::Memory,
            "a frame that does not fit in its thread's stack",
        );
        let spent = Place::Global(self.spent_stack());
        self.body.emit(Action::Store(spent, total));
    }
}

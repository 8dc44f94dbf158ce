//! Prepares a program for single runs: records that are only passed by value become variables.
//!
//! A run takes uninitialised memory as zeroes, and tells no address from a number. So this is no
//! step towards a proof.

use super::chain::Chain;
use super::promote::{self, access, resolve};
use foldhash::HashMap;
use scoopc_ir::*;
use scoopc_simplify::{local::clean, splice::splice};
use std::collections::BTreeMap;

/// In locations: the longest callee that is inlined, and the longest caller.
const MAX_CALLEE: usize = 100;
const MAX_CALLER: usize = 2_000;
/// In bytes: a longer copy stays one action.
const MAX_SPLIT: i64 = 128;

pub fn streamline(original: &Program) -> Program {
    let mut program = super::layout::with_answers(original, &[]);
    for &id in CallGraph::of(original).components().callees_first() {
        let mut proc = std::mem::replace(&mut program.procs[id], Proc::new(String::new()));
        for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
            // Only a search looks for threads that spin.
            if edge.action == Action::Thread(ThreadAction::Progress) {
                edge.action = Action::Skip;
            }
        }
        if zero_stack_blocks(&mut proc, &program) && proc.locations.len() <= MAX_CALLER {
            inline_leaves(&mut proc, id, &mut program);
            clean(&mut proc, &program);
            split_copies(&mut proc, &program);
            if promote::stack_blocks(&mut proc, &program) {
                clean(&mut proc, &program);
            }
        }
        program.procs[id] = proc;
    }
    crate::debug_verify(&program, "streamlining");
    program
}

/// Returns whether there are any.
fn zero_stack_blocks(proc: &mut Proc, program: &Program) -> bool {
    let mut has_any = false;
    for edge in proc.locations.values_mut().flat_map(|at| &mut at.edges) {
        if let Action::Memory(MemoryAction::New { block, zeroed, .. }) = &mut edge.action
            && program.blocks[*block].storage == Storage::Stack
        {
            (*zeroed, has_any) = (true, true);
        }
    }
    has_any
}

/// Inlines the callees that take addresses, and neither call nor synchronise. No wait is in one, so
/// reports of deadlocks keep their functions.
fn inline_leaves(proc: &mut Proc, own: ProcId, program: &mut Program) {
    let is_leaf = |callee: &Proc| {
        callee.locations.len() <= MAX_CALLEE
            && callee
                .params()
                .any(|param| callee.vars[param].ty == Type::Addr)
            && callee
                .edges()
                .all(|it| !matches!(it.1.action, Action::Call { .. } | Action::Thread(_)))
    };
    for site in proc.locations.keys() {
        if let Some(&Edge {
            action:
                Action::Call {
                    callee: Callee::Direct(id),
                    ..
                },
            span,
            ..
        }) = proc.locations[site].edges.first()
            && id != own
            && proc.locations.len() <= MAX_CALLER
            && is_leaf(&program.procs[id])
        {
            let callee = &copy_for_site(id, span, program);
            splice(
                proc,
                site,
                callee,
                Liveness::of(callee).live_at(callee.entry),
                program,
                |_| {},
            );
        }
    }
}

/// The callee, with spans from which a report can tell the call.
fn copy_for_site(id: ProcId, site: Span, program: &mut Program) -> Proc {
    let (mut callee, mut files) = (program.procs[id].clone(), HashMap::default());
    for edge in callee.locations.values_mut().flat_map(|at| &mut at.edges) {
        if program.is_users(edge.span) {
            let file = edge.span.file;
            edge.span.file = *files
                .entry(file)
                .or_insert_with(|| program.file_of_inlined(file, id, site));
        }
    }
    callee
}

/// The values in a stack block by their offsets. None overlap.
#[derive(Default)]
struct Layout(BTreeMap<i64, Type>);

impl Layout {
    fn add(&mut self, offset: i64, ty: Type, program: &Program) {
        let end = |offset: i64, ty| offset + i64::from(program.size_of(ty));
        let before = self.0.range(..end(offset, ty)).next_back();
        if before.is_none_or(|(&at, &other)| end(at, other) <= offset) {
            self.0.insert(offset, ty);
        }
    }
}

/// A copy, or a filling with zeroes, with the places in stack blocks that it has.
struct Transfer {
    loc: Loc,
    to: Expr,
    from: Option<Expr>,
    size: i64,
    places: Vec<(Var, i64)>,
}

impl Transfer {
    /// The values that it moves, as far as the layouts tell. With `fills_gaps`, the rest as integers.
    fn pieces(
        &self,
        layouts: &HashMap<Var, Layout>,
        fills_gaps: bool,
        program: &Program,
    ) -> Layout {
        let mut pieces = Layout::default();
        for (block, start) in &self.places {
            for (&at, &ty) in layouts
                .get(block)
                .iter()
                .flat_map(|it| it.0.range(start..&(start + self.size)))
            {
                if at - start + i64::from(program.size_of(ty)) <= self.size {
                    pieces.add(at - start, ty, program);
                }
            }
        }
        for bytes in [8, 4, 2, 1].into_iter().filter(|_| fills_gaps) {
            for index in 0..self.size / bytes {
                pieces.add(index * bytes, Type::int(8 * bytes as u8, false), program);
            }
        }
        pieces
    }
}

/// Makes reads and writes of the short copies to and from stack blocks.
fn split_copies(proc: &mut Proc, program: &Program) {
    let (aliases, mut layouts) = (
        promote::candidates(proc, program).1,
        HashMap::<Var, Layout>::default(),
    );
    let place = |address: &Expr| {
        resolve(address, &aliases).filter(|it| (0..=i32::MAX.into()).contains(&it.1))
    };
    let mut transfers = Vec::new();
    for (loc, edge) in proc.edges() {
        let (to, from, size) = match &edge.action {
            Action::Memory(MemoryAction::Copy { to, from, size }) => (to, Some(from), size),
            Action::Memory(MemoryAction::Fill {
                to,
                byte: Expr::Const(_, Value::Bits(0)),
                size,
            }) => (to, None, size),
            action => {
                if let Some(((block, offset), ty)) =
                    access(action, &proc.vars).and_then(|it| Some((place(it.0)?, it.1)))
                {
                    layouts.entry(block).or_default().add(offset, ty, program);
                }
                continue;
            }
        };
        let places = Vec::from_iter([Some(to), from].into_iter().flatten().filter_map(place));
        if let Some(size @ 1..=MAX_SPLIT) = size
            .constant()
            .map(Value::bits)
            .filter(|_| !places.is_empty())
        {
            transfers.push(Transfer {
                loc,
                to: to.clone(),
                from: from.cloned(),
                size,
                places,
            });
        }
    }
    // Types travel along a chain of copies in both directions, before any gap gets one.
    for fills_gaps in [false, true] {
        for transfer in transfers.iter().chain(transfers.iter().rev()) {
            for (offset, ty) in transfer.pieces(&layouts, fills_gaps, program).0 {
                for &(block, start) in &transfer.places {
                    layouts
                        .entry(block)
                        .or_default()
                        .add(start + offset, ty, program);
                }
            }
        }
    }
    for transfer in transfers {
        let pieces = transfer.pieces(&layouts, true, program).0;
        let Edge { target, span, .. } = proc.locations[transfer.loc].edges.remove(0);
        let at = |address: &Expr, offset: i64, proc: &Proc| {
            let operands = [address.clone(), Expr::Const(Type::I64, Value::Bits(offset))];
            Expr::folded(Op::Offset, Type::Addr, operands.into(), proc)
        };
        let moves = pieces.into_iter().map(|(offset, ty)| {
            (
                at(&transfer.to, offset, proc),
                transfer.from.as_ref().map(|it| at(it, offset, proc)),
                ty,
            )
        });
        let (moves, mut writes) = (Vec::from_iter(moves), Vec::new());
        let mut chain = Chain::at(proc, transfer.loc, span);
        for (to, from, ty) in moves {
            let read = |from| {
                chain.compute(ty, |var| {
                    Action::Memory(MemoryAction::Read(var, from, Order::Plain))
                })
            };
            writes.push(MemoryAction::Write(
                to,
                ty,
                from.map_or(Expr::zero(ty), read),
                Order::Plain,
            ));
        }
        writes
            .into_iter()
            .for_each(|write| chain.then(Action::Memory(write)));
        chain.lead(Action::Skip, target);
    }
}

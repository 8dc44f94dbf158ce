//! Lets a signal's handler, or asynchronous cancellation, interrupt the user's code anywhere.

use super::Compiler;
use super::body::Body;
use crate::error::Result;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

/// The library uses this function of its own if a thread can be interrupted outside its calls.
const POLL: &str = "__scoopc_poll";
/// It uses this one if signals come from outside. That is called only before a read of what a handler writes.
const HEED_SIGNALS: &str = "__scoopc_heed_signals";
/// Its body is made here.
const MAY_RETURN: &str = "__scoopc_may_return";

type Filter<'f> = dyn Fn(&Action, bool) -> bool + 'f;

fn called(action: &Action) -> Option<ProcId> {
    match action {
        Action::Call {
            callee: Callee::Direct(callee),
            ..
        } => Some(*callee),
        _ => None,
    }
}

/// The static block that the address is plainly in.
fn block_of(address: &Expr) -> Option<u32> {
    match address {
        Expr::Apply(Op::Offset, _, operands) => block_of(&operands[0]),
        _ => address.constant()?.object(),
    }
}

/// The static blocks that the functions, or the user's functions that they call, write by name.
fn blocks_written(program: &Program, mut pending: Vec<ProcId>) -> HashSet<u32> {
    use MemoryAction::*;
    let (mut seen, mut blocks) = (HashSet::default(), HashSet::default());
    while let Some(id) = pending.pop() {
        if program.procs[id].routine.is_none() || !seen.insert(id) {
            continue;
        }
        for (_, edge) in program.procs[id].edges() {
            match &edge.action {
                Action::Memory(
                    Write(address, ..) | Update { address, .. } | CompareSwap { address, .. },
                ) => blocks.extend(block_of(address)),
                action => pending.extend(called(action)),
            }
        }
    }
    blocks
}

/// False if each path ends the program. A call that is still being looked into counts as one that returns.
fn may_return(program: &Program, id: ProcId, known: &mut HashMap<ProcId, bool>) -> bool {
    const MAX_LOOKED_INTO: usize = 2_000;
    let proc = &program.procs[id];
    if let Some(&answer) = known.get(&id) {
        return answer;
    } else if known.len() >= MAX_LOOKED_INTO || proc.edges().next().is_none() {
        return true;
    }
    known.insert(id, true);
    let (mut seen, mut pending) = (HashSet::default(), vec![proc.entry]);
    while let Some(loc) = pending.pop() {
        if !seen.insert(loc) {
            continue;
        }
        for edge in &proc.locations[loc].edges {
            let ends = match called(&edge.action) {
                // A handler raises its signal again to die of it.
                Some(callee) => {
                    matches!(program.procs[callee].name.as_str(), "raise" | "kill")
                        || !may_return(program, callee, known)
                }
                None => matches!(edge.action, Action::Halt(_)),
            };
            pending.extend((!ends).then_some(edge.target));
        }
    }
    known.insert(id, seen.contains(&proc.exit));
    known[&id]
}

/// Whether an interruption before the action can differ from one after it.
fn is_visible(action: &Action) -> bool {
    use MemoryAction::*;
    matches!(
        action,
        Action::Memory(Read(..) | Write(..) | Update { .. } | CompareSwap { .. })
            | Action::Memory(Copy { .. } | Fill { .. })
            | Action::Call { .. }
    )
}

impl Compiler<'_> {
    pub(super) fn allow_interruptions(&mut self) -> Result<()> {
        if self.uses(MAY_RETURN) {
            self.define_may_return()?;
        }
        if self.uses(POLL) {
            // Every cycle has an edge to a location with a lower number.
            self.call_before(POLL, &|action, goes_back| goes_back || is_visible(action))
        } else if self.uses(HEED_SIGNALS) {
            let flags = blocks_written(&self.program, self.handlers());
            self.call_before(HEED_SIGNALS, &|action, _| match action {
                Action::Memory(MemoryAction::Read(_, address, _)) => {
                    block_of(address).is_some_and(|it| flags.contains(&it))
                }
                _ => false,
            })
        } else {
            Ok(())
        }
    }

    /// The functions that may be the handlers of signals.
    fn handlers(&self) -> Vec<ProcId> {
        let fits = |proc: &ProcId| {
            [Type::I32, Type::Addr, Type::Addr].starts_with(&self.signatures[proc].lowered().0)
        };
        self.addressed.keys().copied().filter(fits).collect()
    }

    fn define_may_return(&mut self) -> Result<()> {
        let Some(proc) = self.library_function(MAY_RETURN)? else {
            return Ok(());
        };
        let (mut ending, mut known) = (self.handlers(), HashMap::default());
        ending.retain(|&it| !may_return(&self.program, it, &mut known));
        let body = self.new_body(proc, 0, self.signatures[&proc].lowered());
        self.define(proc, body, |this| {
            let params = Vec::from_iter(this.body.proc.params().map(Expr::Var));
            let mut answer = Expr::bool(true);
            for handler in ending {
                let address = this.function_address(handler);
                let differs = this.body.apply(Op::Ne, [params[0].clone(), address]);
                answer = this.body.apply(Op::And, [answer, differs]);
            }
            if let Some(result) = this.body.proc.result {
                let answer = this.body.to(this.body.proc.vars[result].ty, answer);
                this.body.emit(Action::Assign(result, answer));
            }
            Ok(())
        })
    }

    /// Has the user's code call the function before the actions that `is_wanted` accepts. That is
    /// also told whether the edge to the action goes back.
    fn call_before(&mut self, function: &'static str, is_wanted: &Filter) -> Result<()> {
        if !self.labels.is_empty() {
            return self.unsupported(
                "a formula about a program with both labels and asynchronous signals",
            );
        }
        let Some(poll) = self.library_function(function)? else {
            return Ok(());
        };
        let observers = self.options.observers.as_deref().unwrap_or_default();
        for id in self.program.procs.keys() {
            let proc = &mut self.program.procs[id];
            if proc.routine.is_some() && !observers.contains(&proc.name) {
                let mut body = Body::new("", 0, self.body.span);
                std::mem::swap(&mut body.proc, proc);
                self.insert_polls(&mut body, poll, is_wanted);
                self.program.procs[id] = body.proc;
            }
        }
        Ok(())
    }

    fn insert_polls(&self, body: &mut Body, poll: ProcId, is_wanted: &Filter) {
        let mut polls = HashMap::default();
        for loc in body.proc.locations.keys() {
            for index in 0..body.proc.locations[loc].edges.len() {
                let target = body.proc.locations[loc].edges[index].target;
                let next = body.proc.locations[target].edges.first();
                let Some(next) = next.filter(|next| is_wanted(&next.action, target <= loc)) else {
                    continue;
                };
                body.span = next.span;
                let start = *polls.entry(target).or_insert_with(|| {
                    let start = body.location();
                    body.here = start;
                    self.divert_while_jumping(body, target);
                    body.call(poll, Vec::new(), None);
                    body.flow_into(target);
                    start
                });
                body.proc.locations[loc].edges[index].target = start;
            }
        }
    }
}

//! Calls, returns, and the requests that become threads.

use super::heap::{Cell, Heap, Job, ObjectId, RegionId, Request, Restart, Start};
use super::state::{Access, Frame};
use super::{Builder, PartialEdge};
use crate::{EventKind, Mark, Mover, Spawn};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use scoopc_ir::{
    Action, CallKind, Callee, Expr, Loc, Placement, ProcId, Program, Runtime, Type, Var,
    cap_reached,
};
use scoopc_smt::Term;

/// A procedure is on the stack at most so many times.
const MAX_RECURSION: usize = 3;

type Done = Result<(), Restart>;

/// The value of a parameter.
#[derive(Clone, Copy)]
pub enum Argument {
    Object(Option<ObjectId>),
    Value(Term),
}

pub fn loop_heads(program: &Program) -> SecondaryMap<ProcId, EntitySet<Loc>> {
    let mut heads = SecondaryMap::new();
    for (id, proc) in program.procs.iter() {
        heads[id] = crate::graph::loop_heads([proc.entry], |loc| proc.successors(loc));
    }
    heads
}

/// The procedures that end without a decision. It cannot matter who runs such a one, or when.
pub fn closed_procs(
    program: &Program,
    heads: &SecondaryMap<ProcId, EntitySet<Loc>>,
) -> SecondaryMap<ProcId, bool> {
    let (mut closed, mut has_grown) = (SecondaryMap::<ProcId, bool>::new(), true);
    while std::mem::take(&mut has_grown) {
        for (id, proc) in program.procs.iter() {
            let is_closed = |action: &Action| match action {
                Action::Call { callee, kind, .. } => {
                    *kind == CallKind::Local && program.callees(*callee).all(|c| closed[c])
                }
                Action::Allocate { placement, .. } => *placement == Placement::Here,
                Action::Reserve(_) | Action::Halt(_) | Action::Havoc(Some(_), _) => false,
                _ => true,
            };
            if !closed[id]
                && heads[id].is_empty()
                && proc.edges().all(|(_, edge)| is_closed(&edge.action))
            {
                (closed[id], has_grown) = (true, true);
            }
        }
    }
    closed
}

impl Builder<'_> {
    pub(super) fn call(
        &mut self,
        mut draft: PartialEdge,
        callee: Callee,
        args: &[Expr],
        kind: CallKind,
    ) -> Done {
        let (program, mut arguments) = (self.program, Vec::new());
        for arg in args {
            arguments.push(
                match (
                    arg.ty(&program.procs[draft.state.top().proc]),
                    Self::reference(&draft, arg),
                ) {
                    (Type::Ref, None) => return self.unsupported(draft, "a reference is computed"),
                    (Type::Ref, Some(object)) => Argument::Object(object),
                    _ => Argument::Value(self.value(&mut draft, arg)),
                },
            );
        }
        let objects = Vec::from_iter(
            arguments
                .iter()
                .map(|&argument| object_of(argument).map(|id| self.heap.object(id))),
        );
        let target = objects.first().copied().flatten();
        let current = draft.state.top().region;
        let proc = match callee {
            Callee::Direct(proc) => Some(proc),
            Callee::Method(method) => target.and_then(|t| program.methods[method].target(t.class)),
        };
        let region = if kind == CallKind::Local {
            Some(current)
        } else {
            target.map(|t| t.region)
        };
        let Some((proc, region)) = proc.zip(region) else {
            return self.unsupported(draft, "a run makes a call whose target may be void");
        };
        if kind == CallKind::Local || self.heap.are_same(region, current) == Some(true) {
            return self.enter(draft, proc, &arguments, region, false);
        }
        if objects
            .iter()
            .flatten()
            .any(|o| program.classes[o.class].expanded)
        {
            return self.unsupported(draft, "a run copies an expanded object to another region");
        }
        // Each is none where a summary leaves it open.
        let is_lent = draft
            .state
            .frames
            .iter()
            .map(|frame| self.heap.are_same(frame.region, region));
        let passes_lock = objects.iter().skip(1).flatten().map(|object| {
            match (
                self.heap.are_same(object.region, region),
                self.controls(&draft, object.region),
            ) {
                (Some(true), _) | (_, Some(false)) => Some(false),
                (Some(false), Some(true)) => Some(true),
                _ => None,
            }
        });
        let must_wait = kind != CallKind::Command || self.heap.region(region).is_passive;
        let reasons = Vec::from_iter(is_lent.clone().chain(passes_lock).chain([Some(must_wait)]));
        let runs_at_once =
            kind == CallKind::Plant || is_lent.into_iter().any(|lent| lent == Some(true));
        if reasons.iter().any(|&reason| reason != Some(false)) {
            let mut draft = draft.clone();
            if region != self.heap.job(draft.state.job).region {
                self.heap.require_shared(region)?;
            }
            let frees = !runs_at_once && self.await_region(&mut draft, region)?;
            self.enter(draft, proc, &arguments, region, frees)?;
        }
        if reasons.contains(&Some(true)) {
            Ok(())
        } else {
            self.log(draft, proc, &arguments, region)
        }
    }

    /// Makes an asynchronous call.
    fn log(
        &mut self,
        mut draft: PartialEdge,
        proc: ProcId,
        arguments: &[Argument],
        region: RegionId,
    ) -> Done {
        let request = Request {
            proc,
            objects: arguments
                .iter()
                .map(|&argument| object_of(argument))
                .collect(),
            is_awaited: false,
        };
        for &object in request.objects.iter().flatten() {
            if self.heap.object(object).region != region {
                self.heap.require_shared(self.heap.object(object).region)?;
            }
        }
        let access = draft.state.access(region).map(|access| *access);
        if self.closed[proc] && !self.heap.is_private(region) && access != Some(Access::Queued) {
            return self.enter(draft, proc, arguments, region, false);
        }
        let (job, caller) = (draft.state.job, draft.state.top_mut());
        caller.loc = self.program.procs[caller.proc].locations[caller.loc].edges[0].target;
        if let Some(requests) = draft.state.unstarted.get_mut(&region) {
            let position = requests.len();
            requests.push(request);
            for (var, value) in values_of(arguments) {
                draft.assign(
                    self.symbol(Cell::Argument(job, region, position, proc, var)),
                    value,
                );
            }
            return self.emit(draft);
        }
        if self.keeps_deadlocks() {
            return self.unsupported(
                draft,
                "a region that others can reserve gets a request that loops or reserves",
            );
        }
        let is_guarded = access.is_some_and(|access| access != Access::Unguarded);
        let job = Job {
            region,
            requests: vec![request],
            start: if access == Some(Access::Queued) {
                Start::WhenFree
            } else {
                Start::AtOnce
            },
            is_numbered: is_guarded
                && job == Heap::ROOT_JOB
                && self.options.runtime != Runtime::Bag,
        };
        if is_guarded {
            self.queue_behind_request(&mut draft, region);
        }
        let values = values_of(arguments).map(|(var, value)| (0, var, value));
        self.spawn(draft, job, values.collect())
    }

    /// `values` has the position of a request, a parameter of it, and its value.
    fn spawn(&mut self, mut draft: PartialEdge, job: Job, values: Vec<(usize, Var, Term)>) -> Done {
        let id = self.heap.add_job(job.clone());
        let (template, mut arguments) = (self.template(id)?, Vec::new());
        for (position, var, value) in values {
            let cell = Cell::Argument(id, job.region, position, job.requests[position].proc, var);
            arguments.push((self.symbol(cell), value));
        }
        if job.is_numbered {
            let issued = self.read(Cell::Issued(job.region));
            arguments.push((self.symbol(Cell::Number(id)), issued));
            self.count(&mut draft, Cell::Issued(job.region), 1);
        }
        draft.edge.marks.push(Mark::new(
            EventKind::Serve,
            self.model.terms.int(job.region.0 as i128),
        ));
        draft.edge.spawn = Some(Spawn {
            template,
            arguments,
        });
        draft.edge.mover = Mover::Left;
        self.emit(draft)
    }

    /// Starts a private region that nothing refers to any more, or gives the draft back.
    pub(super) fn start_forgotten_region(
        &mut self,
        mut draft: PartialEdge,
    ) -> Result<Option<PartialEdge>, Restart> {
        let state = &draft.state;
        let is_forgotten = |region: &RegionId| {
            let mut objects = state.frames.iter().flat_map(|frame| frame.objects.values());
            !state.holds(*region) && objects.all(|&id| self.heap.object(id).region != *region)
        };
        let Some(region) = state.unstarted.keys().copied().find(is_forgotten) else {
            return Ok(Some(draft));
        };
        let requests = draft.state.unstarted.remove(&region).unwrap_or_default();
        let mut values = Vec::new();
        for (position, &Request { proc, .. }) in requests.iter().enumerate() {
            for var in self.value_parameters(proc) {
                values.push((
                    position,
                    var,
                    self.read(Cell::Argument(draft.state.job, region, position, proc, var)),
                ));
            }
        }
        let job = Job {
            region,
            requests,
            start: Start::AtOnce,
            is_numbered: false,
        };
        if job.requests.is_empty() {
            self.emit(draft).map(|()| None)
        } else {
            self.spawn(draft, job, values).map(|()| None)
        }
    }

    /// Requests to a private region are put off, so their client must not do anything that they
    /// could have come before, nor anything that may not end.
    pub(super) fn require_no_requests(&self, draft: &PartialEdge) -> Done {
        let mut waiting = draft
            .state
            .unstarted
            .iter()
            .filter(|(_, requests)| !requests.is_empty());
        waiting.try_for_each(|(&region, _)| self.heap.require_shared(region))
    }

    fn value_parameters(&self, proc: ProcId) -> Vec<Var> {
        let proc = &self.program.procs[proc];
        proc.params()
            .filter(|&var| proc.vars[var].ty != Type::Ref)
            .collect()
    }

    /// The next step of a thread whose stack is empty.
    pub(super) fn continue_job(&mut self, mut draft: PartialEdge) -> Done {
        let (id, progress) = (draft.state.job, draft.state.progress);
        let job = self.heap.job(id).clone();
        draft.state.progress += 1;
        if progress == 0 && id == Heap::ROOT_JOB {
            return self.enter(draft, self.program.entry, &[], job.region, false);
        } else if progress == 0 {
            self.start_job(&mut draft, &job);
            return self.emit(draft);
        }
        let Some(Request { proc, objects, .. }) = job.requests.get(progress - 1) else {
            self.end_job(&mut draft, &job);
            return self.end(draft, None);
        };
        let mut arguments = Vec::from_iter(objects.iter().map(|&object| Argument::Object(object)));
        for var in self.value_parameters(*proc) {
            arguments[var.index()] = Argument::Value(self.read(Cell::Argument(
                id,
                job.region,
                progress - 1,
                *proc,
                var,
            )));
        }
        self.enter(draft, *proc, &arguments, job.region, false)
    }

    fn enter(
        &mut self,
        mut draft: PartialEdge,
        id: ProcId,
        arguments: &[Argument],
        region: RegionId,
        frees: bool,
    ) -> Done {
        let depth = draft
            .state
            .frames
            .iter()
            .filter(|frame| frame.proc == id)
            .count();
        if depth == MAX_RECURSION {
            cap_reached(MAX_RECURSION, "nested calls of one routine in the model");
            return self.unsupported(draft, "a run recurses deeper than the abstraction follows");
        }
        let proc = &self.program.procs[id];
        draft.state.frames.push(Frame {
            proc: id,
            loc: proc.entry,
            depth: depth as u8,
            region,
            objects: Default::default(),
            frees,
        });
        for &var in self.liveness[id.index()].live_at(proc.entry) {
            match (arguments.get(var.index()), proc.vars[var].ty) {
                (Some(&argument), _) => self.pass(&mut draft, var, argument),
                (None, Type::Ref) => {}
                (None, ty) => self.set(&mut draft, var, self.model.terms.zero(ty.into())),
            }
        }
        self.emit(draft)
    }

    fn pass(&mut self, draft: &mut PartialEdge, var: Var, argument: Argument) {
        match argument {
            Argument::Object(object) => Self::refer(draft, var, object),
            Argument::Value(value) => self.set(draft, var, value),
        }
    }

    /// Returns from the top frame.
    pub(super) fn leave(&mut self, mut draft: PartialEdge) -> Done {
        let result = self.program.procs[draft.state.top().proc]
            .result
            .map(|var| match self.var_type(&draft, var) {
                Type::Ref => Argument::Object(draft.state.top().objects.get(&var).copied()),
                _ => Argument::Value(self.value(&mut draft, &Expr::Var(var))),
            });
        let &Frame { region, frees, .. } = draft.state.top();
        draft.state.frames.pop();
        if frees {
            self.free(&mut draft, Cell::Busy(region));
        }
        if let Some(caller) = draft.state.frames.last_mut() {
            let call = &self.program.procs[caller.proc].locations[caller.loc].edges[0];
            caller.loc = call.target;
            let is_expanded = |id| self.program.classes[self.heap.object(id).class].expanded;
            let is_across = self.heap.are_same(caller.region, region) != Some(true)
                && !matches!(
                    call.action,
                    Action::Call {
                        kind: CallKind::Local,
                        ..
                    }
                );
            if is_across && result.and_then(object_of).is_some_and(is_expanded) {
                return self
                    .unsupported(draft, "a run copies an expanded object to another region");
            }
            if let Some((var, result)) = call.action.defined().zip(result) {
                self.pass(&mut draft, var, result);
            }
        }
        self.emit(draft)
    }
}

fn object_of(argument: Argument) -> Option<ObjectId> {
    match argument {
        Argument::Object(object) => object,
        Argument::Value(_) => None,
    }
}

fn values_of(arguments: &[Argument]) -> impl Iterator<Item = (Var, Term)> {
    arguments
        .iter()
        .enumerate()
        .filter_map(|(index, argument)| match argument {
            Argument::Object(_) => None,
            Argument::Value(value) => Some((Var::new(index), *value)),
        })
}

//! What the actions on values and objects do.

use super::heap::{Cell, Heap, Identity, Object, ObjectId, Part, Region, Restart};
use super::{Builder, PartialEdge};
use crate::{Error, EventKind, Mark};
use cranelift_entity::EntityRef;
use scoopc_ir::{
    Action, ClassId, Expr, Kind, Op, Place, Placement, Runtime, Type, Var, cap_reached,
};
use scoopc_smt::{Encoder, Map, Signed, Sort, Symbol, Term};

/// A site that makes more objects on one path makes a summary instead.
const MAX_SINGLES: u32 = 24;

type Done = Result<(), Restart>;

impl Builder<'_> {
    /// Adds the edges that leave a location.
    pub(super) fn step(&mut self, draft: PartialEdge) -> Done {
        let Some(mut draft) = self.start_forgotten_region(draft)? else {
            return Ok(());
        };
        let Some(frame) = draft.state.frames.last() else {
            return self.continue_job(draft);
        };
        let (program, loc) = (self.program, frame.loc);
        let edges = &program.procs[frame.proc].locations[loc].edges;
        if self.loop_heads[frame.proc].contains(loc) {
            self.require_no_requests(&draft)?;
        }
        if self.delays_awaited_request(&draft) {
            return self.unsupported(
                draft,
                "a request that others wait for loops, waits or uses another region",
            );
        }
        if edges.is_empty() {
            return self.leave(draft);
        }
        if let [edge] = &edges[..] {
            if !matches!(edge.action, Action::Call { .. }) {
                draft.state.top_mut().loc = edge.target;
            }
            return self.act(draft, &edge.action, loc);
        }
        let Action::Assume(condition) = &edges[0].action else {
            return self.unsupported(draft, "a branch has no condition");
        };
        let condition = self.value(&mut draft, condition);
        for (edge, truth) in edges.iter().zip([true, false]) {
            let mut side = draft.assuming(self.model.terms.literal(condition, truth));
            side.state.top_mut().loc = edge.target;
            self.emit(side)?;
        }
        Ok(())
    }

    fn act(&mut self, mut draft: PartialEdge, action: &Action, loc: scoopc_ir::Loc) -> Done {
        match action {
            Action::Skip | Action::Havoc(None, _) | Action::Output(_) | Action::Sleep(_) => {}
            Action::Assign(var, value) if self.var_type(&draft, *var) == Type::Ref => {
                return self.assign_reference(draft, *var, value);
            }
            Action::Assign(var, value) => {
                let value = self.value(&mut draft, value);
                self.set(&mut draft, *var, value);
            }
            Action::Havoc(Some(var), input) => {
                let value = crate::threads::input(
                    &self.model.terms,
                    &self.program.inputs[*input],
                    &mut draft.edge,
                );
                let what = EventKind::Input;
                draft.edge.marks.push(Mark::new(what, value));
                self.set(&mut draft, *var, value);
            }
            Action::Load(var, place) => return self.load(draft, *var, place),
            Action::Store(place, value) => return self.store(draft, place, value),
            Action::Allocate {
                result,
                class,
                length,
                placement,
            } => {
                return self.allocate(draft, (*result, loc), *class, length.as_ref(), *placement);
            }
            Action::Call {
                callee, args, kind, ..
            } => return self.call(draft, *callee, args, *kind),
            Action::Check(condition, check) => {
                let holds = self.value(&mut draft, condition);
                self.fail(
                    draft.assuming(self.model.terms.not(holds)),
                    self.program.checks[*check].kind,
                )?;
                draft.edge.command.guard.push(holds);
            }
            Action::Reserve(objects) => return self.reserve(draft, objects),
            Action::Release => self.release(&mut draft),
            Action::Wait(objects, check) => {
                return self.wait(draft, objects, self.program.checks[*check].kind);
            }
            Action::Raise => return self.fail(draft, Kind::Exception),
            Action::Halt(_) => {
                self.require_no_requests(&draft)?;
                return self.end(draft, None);
            }
            Action::Unsupported(what) => {
                return self.unsupported(
                    draft,
                    &format!("a run reaches {what}, which is not supported"),
                );
            }
            Action::Assume(_) | Action::Memory(_) | Action::Thread(_) => {
                return self.unsupported(draft, "a run reaches an action of threads");
            }
        }
        self.emit(draft)
    }

    /// A failure that is no violation raises an exception, which the model does not follow.
    pub(super) fn fail(&mut self, draft: PartialEdge, kind: Kind) -> Done {
        match [kind, Kind::Exception]
            .into_iter()
            .find(|kind| self.options.kinds.contains(kind))
        {
            Some(kind) => self.end(draft, Some(Error::Violation(kind))),
            None => self.unsupported(
                draft,
                "a run raises an exception, which the abstraction does not follow",
            ),
        }
    }

    pub(super) fn var_type(&self, draft: &PartialEdge, var: Var) -> Type {
        self.program.procs[draft.state.top().proc].vars[var].ty
    }

    pub(super) fn var_symbol(&mut self, draft: &PartialEdge, var: Var) -> Symbol {
        let frame = draft.state.top();
        self.symbol(Cell::Var(draft.state.job, frame.proc, frame.depth, var))
    }

    pub(super) fn set(&mut self, draft: &mut PartialEdge, var: Var, value: Term) {
        let symbol = self.var_symbol(draft, var);
        draft.assign(symbol, value);
        if self.model.terms.symbols(value).is_empty() {
            draft.constants.insert(symbol, value);
        }
    }

    pub(super) fn refer(draft: &mut PartialEdge, var: Var, object: Option<ObjectId>) {
        let objects = &mut draft.state.top_mut().objects;
        objects.remove(&var);
        objects.extend(object.map(|object| (var, object)));
    }

    /// None unless the reference is a variable or null.
    pub(super) fn reference(draft: &PartialEdge, expr: &Expr) -> Option<Option<ObjectId>> {
        match expr {
            Expr::Var(var) => Some(draft.state.top().objects.get(var).copied()),
            Expr::Const(..) => Some(None),
            Expr::Apply(..) => None,
        }
    }

    fn assign_reference(&mut self, mut draft: PartialEdge, var: Var, value: &Expr) -> Done {
        if let Expr::Apply(Op::If, _, operands) = value {
            let condition = self.value(&mut draft, &operands[0]);
            self.assign_reference(draft.assuming(condition), var, &operands[1])?;
            let otherwise = draft.assuming(self.model.terms.not(condition));
            return self.assign_reference(otherwise, var, &operands[2]);
        }
        let Some(object) = Self::reference(&draft, value) else {
            return self.unsupported(draft, "a reference is computed");
        };
        Self::refer(&mut draft, var, object);
        self.emit(draft)
    }

    /// The term of an expression that is no reference.
    pub(super) fn value(&mut self, draft: &mut PartialEdge, expr: &Expr) -> Term {
        let mut vars = Map::default();
        expr.for_each_var(&mut |var| {
            let term = match self.var_type(draft, var) {
                Type::Ref => Term::ZERO,
                _ => {
                    let symbol = self.var_symbol(draft, var);
                    draft
                        .constants
                        .get(&symbol)
                        .copied()
                        .unwrap_or(self.model.terms.var(symbol))
                }
            };
            vars.insert(var, term);
        });
        let terms = &self.model.terms;
        let [mut encoder, mut guesser] = [(); 2].map(|()| Encoder::new(terms, Signed::Wraps));
        let term = encoder.encode(expr, &mut |part| match part {
            Expr::Var(var) => Some(vars[var]),
            Expr::Apply(op, Type::Ref, operands) => {
                let known = self.test_references(draft, *op, operands);
                Some(known.map_or_else(|| guesser.arbitrary(Type::Bool), Term::bool))
            }
            _ => None,
        });
        draft
            .edge
            .command
            .inputs
            .extend(encoder.inputs.into_iter().chain(guesser.inputs));
        term
    }

    fn test_references(&self, draft: &PartialEdge, op: Op, operands: &[Expr]) -> Option<bool> {
        let a = Self::reference(draft, &operands[0])?;
        let b = Self::reference(draft, &operands[operands.len() - 1])?;
        let [first, second] = [a, b].map(|id| id.map(|id| self.heap.object(id)));
        match op {
            Op::Is(class) => Some(first.is_some_and(|object| object.class == class)),
            Op::SameRegion => first
                .zip(second)
                .map_or(Some(false), |(a, b)| self.heap.are_same(a.region, b.region)),
            _ if a == b && first.is_some_and(|object| object.count.is_none()) => None,
            _ => Some((a == b) == (op == Op::Eq)),
        }
    }

    /// Such a global is one variable, which is right as long as no region has an older value.
    fn is_inherited(&self, place: &Place) -> bool {
        matches!(place, Place::Global(id) if self.program.globals[*id].inherited)
    }

    /// Keeps the value of a part if it is constant, and no other thread can change it.
    fn remember(&mut self, draft: &mut PartialEdge, part: Part, value: Term) {
        let is_own = self.heap.region_of(part) == self.heap.job(draft.state.job).region;
        if is_own && !self.heap.is_summary(part) && self.model.terms.symbols(value).is_empty() {
            let symbol = self.symbol(self.cell(draft, part));
            self.parts.insert(symbol);
            draft.constants.insert(symbol, value);
        }
    }

    /// The part of the heap that a place is, and its index if it is an element.
    fn locate(
        &mut self,
        draft: &mut PartialEdge,
        place: &Place,
    ) -> Option<(Part, Cell, Option<Term>)> {
        let (part, index) = match place {
            Place::Field(object, field) => {
                (Part::Field(Self::reference(draft, object)??, *field), None)
            }
            Place::Length(array) => (Part::Length(Self::reference(draft, array)??), None),
            Place::Element(array, _, index) => (
                Part::Elements(Self::reference(draft, array)??),
                Some(self.value(draft, index)),
            ),
            Place::Global(id) if self.is_inherited(place) => (Part::Global(Heap::ROOT, *id), None),
            Place::Global(id) => (Part::Global(draft.state.top().region, *id), None),
        };
        Some((part, self.cell(draft, part), index))
    }

    fn cell(&self, draft: &PartialEdge, part: Part) -> Cell {
        Cell::Part(
            part,
            self.heap
                .is_private(self.heap.region_of(part))
                .then_some(draft.state.job),
        )
    }

    fn load(&mut self, mut draft: PartialEdge, var: Var, place: &Place) -> Done {
        let Some((part, cell, index)) = self.locate(&mut draft, place) else {
            return self.unsupported(draft, "a run reads through a reference that may be void");
        };
        if self.is_inherited(place) && self.heap.is_too_old(draft.state.top().region) {
            return self.unsupported(draft, "a region reads process-wide state that is younger");
        }
        let (ty, symbol) = (self.type_of(part), self.symbol(cell));
        let (terms, mut value) = (&self.model.terms, self.model.terms.var(symbol));
        value = draft.constants.get(&symbol).copied().unwrap_or(value);
        if self.heap.is_summary(part) {
            let mut encoder = Encoder::new(terms, Signed::Wraps);
            value = encoder.arbitrary(ty);
            draft.edge.command.inputs.append(&mut encoder.inputs);
        } else if let Some(index) = index {
            value = terms.select(value, index);
            match ty {
                Type::Bool => value = terms.ne(value, Term::ZERO),
                Type::Int(int) => {
                    draft
                        .edge
                        .command
                        .guard
                        .push(terms.within(value, int.min(), int.max()))
                }
                _ => {}
            }
        }
        if ty != Type::Ref {
            self.set(&mut draft, var, value);
            return self.emit(draft);
        }
        for object in self.heap.contents(cell).into_iter().map(Some).chain([None]) {
            let number = self.model.terms.int(ObjectId::number(object));
            let mut case = draft.assuming(self.model.terms.eq(value, number));
            Self::refer(&mut case, var, object);
            self.emit(case)?;
        }
        Ok(())
    }

    fn store(&mut self, mut draft: PartialEdge, place: &Place, value: &Expr) -> Done {
        let Some((part, cell, index)) = self.locate(&mut draft, place) else {
            return self.unsupported(draft, "a run writes through a reference that may be void");
        };
        if self.is_inherited(place) {
            if draft.state.job != Heap::ROOT_JOB || draft.state.has_made_processors {
                return self.unsupported(
                    draft,
                    "a run changes process-wide state after making processors",
                );
            }
            self.heap.age_regions();
        }
        let mut value = match (self.type_of(part), Self::reference(&draft, value)) {
            (Type::Ref, None) => return self.unsupported(draft, "a reference is computed"),
            (Type::Ref, Some(object)) => {
                if let Some(object) = object {
                    let region = self.heap.object(object).region;
                    if region != self.heap.region_of(part) {
                        self.heap.require_shared(region)?;
                    }
                    self.heap.add_content(cell, object);
                }
                self.model.terms.int(ObjectId::number(object))
            }
            _ => self.value(&mut draft, value),
        };
        if !self.heap.is_summary(part) {
            let (symbol, terms) = (self.symbol(cell), &self.model.terms);
            if let Some(index) = index {
                let number = if terms.sort(value) == Sort::Bool {
                    terms.indicator(value)
                } else {
                    value
                };
                let old = draft.constants.get(&symbol).copied();
                value = terms.store(old.unwrap_or(terms.var(symbol)), index, number);
            }
            draft.assign(symbol, value);
            self.remember(&mut draft, part, value);
        }
        self.emit(draft)
    }

    fn allocate(
        &mut self,
        mut draft: PartialEdge,
        (result, loc): (Var, scoopc_ir::Loc),
        class: ClassId,
        length: Option<&Expr>,
        placement: Placement,
    ) -> Done {
        let (job, site) = (draft.state.job, (draft.state.top().proc, loc));
        let mut region = draft.state.top().region;
        let is_passive = placement == Placement::Passive;
        let is_private = placement == Placement::Active
            && length.is_none()
            && self.options.runtime != Runtime::Bag
            && !self.heap.shared_sites.contains(&site);
        // Only a thread that is alone in making them can count objects.
        let is_only_maker = match (placement, self.heap.region(region).identity) {
            (Placement::Here, _) if self.heap.is_coarse => false,
            (Placement::Here, Identity::Private(..)) => true,
            (Placement::Here, Identity::Summary) => false,
            _ => job == Heap::ROOT_JOB,
        };
        let mut count = is_private.then_some(0);
        if !is_private && is_only_maker && !self.heap.summary_sites.contains(&site) {
            let made = draft.state.made.entry(site).or_default();
            if *made == MAX_SINGLES {
                cap_reached(
                    MAX_SINGLES,
                    "objects from one place that the model tells apart",
                );
                return Err(Restart::NotSingle(site));
            }
            // The first object of a private region has the count 0.
            count = Some(
                *made + u32::from(placement == Placement::Here && self.heap.is_private(region)),
            );
            *made += 1;
        }
        if placement != Placement::Here {
            let identities = (0..).map(|number| {
                if is_private {
                    Identity::Private(job, number)
                } else {
                    count.map_or(Identity::Summary, Identity::Single)
                }
            });
            let site = Some((site, class));
            let mut regions = identities.map(|identity| {
                self.heap.add_region(Region {
                    site,
                    identity,
                    is_passive,
                })
            });
            region = regions
                .find(|id| !draft.state.unstarted.contains_key(id))
                .expect("there is no end of numbers");
            self.open_new_region(&mut draft, region);
        }
        let object = self.heap.add_object(Object {
            site,
            class,
            region,
            count,
        });
        if let Some(length) = length.filter(|_| count.is_some()) {
            let length = self.value(&mut draft, length);
            draft.assign(self.symbol(self.cell(&draft, Part::Length(object))), length);
            self.remember(&mut draft, Part::Length(object), length);
            self.remember(
                &mut draft,
                Part::Elements(object),
                self.model.terms.zero(Sort::Array),
            );
        }
        for &field in &self.program.classes[class].fields {
            let zero = self.model.terms.zero(self.program.fields[field].ty.into());
            self.remember(&mut draft, Part::Field(object, field), zero);
        }
        Self::refer(&mut draft, result, Some(object));
        self.emit(draft)
    }

    /// Drops what the state knows of variables that will not be read again.
    pub(super) fn forget_dead(&mut self, draft: &mut PartialEdge) {
        let mut constants = super::Constants::new();
        let height = draft.state.frames.len();
        for (position, frame) in draft.state.frames.iter_mut().enumerate() {
            let (liveness, mut loc) = (&self.liveness[frame.proc.index()], frame.loc);
            let mut overwritten = None;
            if position + 1 < height {
                let call = &self.program.procs[frame.proc].locations[loc].edges[0];
                (loc, overwritten) = (call.target, call.action.defined());
            }
            let is_live = |var: Var| liveness.is_live(loc, var) && Some(var) != overwritten;
            frame.objects.retain(|&var, _| is_live(var));
            let live = liveness.live_at(loc).iter().filter(|&&var| is_live(var));
            let cells = live.map(|&var| Cell::Var(draft.state.job, frame.proc, frame.depth, var));
            let symbols = cells.filter_map(|cell| self.symbols.get(&cell));
            constants.extend(symbols.filter_map(|symbol| draft.constants.remove_entry(symbol)));
        }
        draft
            .constants
            .retain(|symbol, _| self.parts.contains(symbol));
        draft.constants.append(&mut constants);
    }
}

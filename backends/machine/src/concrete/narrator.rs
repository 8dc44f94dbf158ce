//! Tells a run in the words of the source language.

use crate::interpret::{Event, Observation};
use crate::region::{Processor, RegionId};
use hashbrown::{HashMap, HashSet};
use scoopc_ir::{Change, CheckId, ClassId, Expr, Op, Position, Program, Step, Type, Value};

/// How many changes one step lists at most.
const MAX_CHANGES: usize = 8;

#[derive(Clone)]
pub(super) struct Narrator<'p> {
    program: &'p Program,
    /// While false, only names and causes are kept.
    pub is_telling: bool,
    pub steps: Vec<Step>,
    /// Per region: the class of its first object, and its number among those of that class.
    names: HashMap<RegionId, (ClassId, u32)>,
    regions_of_class: HashMap<ClassId, u32>,
    /// Per processor: the step that its next changes belong to.
    open_steps: HashMap<RegionId, usize>,
    /// The regions whose creation procedure has yet to start.
    newborn: HashSet<RegionId>,
    /// Per processor: the depth of the creation procedure that it runs. First values are no news.
    initialising: HashMap<RegionId, usize>,
    /// Per processor: the wait condition that it last found false.
    pub conditions: HashMap<RegionId, CheckId>,
    /// Per processor: what raised the exception that it last met.
    causes: HashMap<RegionId, Step>,
    last_cause: Option<Step>,
    /// Has an exception been lost, or ended the first processor?
    pub has_unhandled: bool,
}

impl<'p> Narrator<'p> {
    pub fn new(program: &'p Program, is_telling: bool) -> Self {
        Narrator {
            program,
            is_telling,
            steps: Default::default(),
            names: Default::default(),
            regions_of_class: Default::default(),
            open_steps: Default::default(),
            newborn: Default::default(),
            initialising: Default::default(),
            conditions: Default::default(),
            causes: Default::default(),
            last_cause: Default::default(),
            has_unhandled: false,
        }
    }

    pub fn name(&self, region: RegionId) -> String {
        match self.names.get(&region) {
            Some(&(class, _)) if region == 0 => self.program.classes[class].name.clone(),
            Some(&(class, number)) => format!("{}#{number}", self.program.classes[class].name),
            None => "main".to_owned(),
        }
    }

    pub fn list(&self, regions: &[RegionId]) -> String {
        regions
            .iter()
            .map(|&region| self.name(region))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Later changes start steps of their own.
    pub fn close_steps(&mut self) {
        self.open_steps.clear();
    }

    #[inline]
    pub fn record(&mut self, processor: RegionId, stack: &Processor, event: &Event) {
        match *event {
            Event::Checked(_) | Event::Output(_) | Event::Read(_, None) => {}
            Event::Allocated {
                region,
                class,
                is_new_region,
            } if is_new_region || region == 0 => {
                self.name_region(processor, stack, region, class);
            }
            Event::Failed(_) | Event::Raised | Event::LostException(_) | Event::Unhandled => {
                self.record_failure(processor, stack, event);
            }
            Event::Withdrew(check) if !self.is_telling => {
                self.conditions.insert(processor, check);
            }
            _ if self.is_telling => self.tell_event(processor, stack, event),
            _ => {}
        }
    }

    fn name_region(
        &mut self,
        processor: RegionId,
        stack: &Processor,
        region: RegionId,
        class: ClassId,
    ) {
        if self.names.contains_key(&region) {
            return;
        }
        let count = self.regions_of_class.entry(class).or_default();
        *count += u32::from(region != 0);
        self.names.insert(region, (class, *count));
        if region == 0 || !self.is_telling {
            return;
        }
        self.newborn.insert(region);
        let (name, creator) = (self.name(region), self.name(processor));
        match self
            .steps
            .last_mut()
            .filter(|last| last.processor == creator && last.action.starts_with("creates "))
        {
            Some(last) => last.action += &format!(", {name}"),
            None => self.tell(processor, stack, format!("creates {name}")),
        }
    }

    fn record_failure(&mut self, processor: RegionId, stack: &Processor, event: &Event) {
        let cause = |region| self.causes.get(&region).or(self.last_cause.as_ref());
        let recall = |cause: Option<&Step>| {
            cause.map_or(String::new(), |cause| {
                format!(
                    ": {} {} at {}",
                    cause.processor, cause.action, cause.position
                )
            })
        };
        let mut step = self.step(processor, stack, String::new());
        match *event {
            Event::Failed(check) => {
                let check = &self.program.checks[check];
                step.action = match check.kind {
                    scoopc_ir::Kind::VoidCall => {
                        format!("makes a {}", check.description.trim_start_matches("a "))
                    }
                    _ => format!("violates the {}", check.description),
                };
            }
            // The end of a handler passes on an exception that has been told already.
            Event::Raised if self.is_in_handler(stack) => return,
            Event::Raised => step.action = "raises an exception".to_owned(),
            Event::LostException(region) => {
                step.action = format!(
                    "loses an exception, since no synchronous call follows{}",
                    recall(cause(region))
                );
                step.position = cause(region).map_or(step.position, |cause| cause.position.clone());
            }
            _ => {
                step.action = format!(
                    "ends with an unhandled exception{}",
                    recall(self.last_cause.as_ref())
                );
                step.position = self
                    .last_cause
                    .as_ref()
                    .map_or(step.position, |cause| cause.position.clone());
            }
        }
        let is_cause = matches!(event, Event::Failed(_) | Event::Raised);
        if is_cause {
            self.causes.insert(processor, step.clone());
            self.last_cause = Some(step.clone());
        }
        self.has_unhandled |= !is_cause;
        if self.is_telling || !is_cause {
            self.steps.push(step);
        }
        self.open_steps.remove(&processor);
    }

    /// Is the top frame at a place that only an exception leads to?
    fn is_in_handler(&self, stack: &Processor) -> bool {
        let Some(top) = stack.frames.last() else {
            return false;
        };
        let proc = &self.program.procs[top.proc];
        let mut seen = cranelift_entity::EntitySet::new();
        let mut pending = vec![proc.entry];
        while let Some(loc) = pending.pop() {
            let edges = proc.locations[loc]
                .edges
                .iter()
                .filter(|edge| edge.action.continues());
            pending.extend(
                seen.insert(loc)
                    .then_some(edges)
                    .into_iter()
                    .flatten()
                    .map(|edge| edge.target),
            );
        }
        !seen.contains(top.loc)
    }

    fn tell_event(&mut self, processor: RegionId, stack: &Processor, event: &Event) {
        let program = self.program;
        let routine = stack
            .whereabouts(program)
            .map_or("", |(routine, _)| routine);
        let action = match *event {
            Event::Observed(Observation::Enters) => format!("enters {routine}"),
            Event::Observed(Observation::Leaves) => format!("leaves {routine}"),
            Event::Observed(Observation::AtLabel(check)) => {
                format!("is at the {}", program.checks[check].description)
            }
            Event::Entered(_) => {
                let depth = stack.frames.len();
                self.initialising
                    .retain(|&runner, &mut start| runner != processor || start < depth);
                if stack
                    .frames
                    .last()
                    .is_some_and(|top| self.newborn.remove(&top.region))
                {
                    self.initialising.entry(processor).or_insert(depth);
                }
                return;
            }
            Event::Serving(_) if self.initialising.contains_key(&processor) => return,
            Event::Serving(proc) => format!("runs {}", program.procs[proc].name),
            Event::Reserved(regions) => format!("reserves {} in {routine}", self.list(regions)),
            Event::Withdrew(check) => {
                self.conditions.insert(processor, check);
                format!(
                    "finds the {} false, and waits",
                    program.checks[check].description
                )
            }
            Event::Read(input, Some(value)) => {
                let input = &program.inputs[input];
                format!(
                    "reads {} from {}",
                    self.show(value, input.ty),
                    input.description
                )
            }
            Event::Stored {
                region,
                field,
                old,
                new,
            } => {
                let field = &program.fields[field];
                let is_users = stack
                    .frames
                    .last()
                    .is_some_and(|top| program.procs[top.proc].routine.is_some());
                let is_own = self
                    .names
                    .get(&region)
                    .is_some_and(|&(class, _)| class == field.class);
                let is_first = self
                    .initialising
                    .get(&processor)
                    .is_some_and(|&start| start <= stack.frames.len());
                if old != new && !field.name.starts_with('$') && is_users && !is_first {
                    let owner = if is_own {
                        self.name(region)
                    } else {
                        program.classes[field.class].name.clone()
                    };
                    let (old, new) = (self.show(old, field.ty), self.show(new, field.ty));
                    self.change(
                        processor,
                        stack,
                        Change {
                            name: format!("{owner}.{}", field.name),
                            old,
                            new,
                        },
                    );
                }
                return;
            }
            _ => return,
        };
        self.tell(processor, stack, action);
    }

    fn change(&mut self, processor: RegionId, stack: &Processor, change: Change) {
        if self
            .open_steps
            .get(&processor)
            .is_none_or(|&open| open + 1 != self.steps.len())
        {
            let routine = stack
                .whereabouts(self.program)
                .map_or("", |(routine, _)| routine);
            self.tell(processor, stack, format!("goes on in {routine}"));
        }
        let Some(Step { changes, .. }) = self.steps.last_mut() else {
            return;
        };
        match changes
            .iter()
            .position(|earlier| earlier.name == change.name)
        {
            Some(earlier) => changes[earlier].new = change.new,
            None if changes.len() < MAX_CHANGES => changes.push(change),
            None => {}
        }
    }

    pub fn tell(&mut self, processor: RegionId, stack: &Processor, action: String) {
        self.open_steps.insert(processor, self.steps.len());
        self.steps.push(self.step(processor, stack, action));
    }

    fn step(&self, processor: RegionId, stack: &Processor, action: String) -> Step {
        let nowhere = || Position {
            file: String::new(),
            line: 0,
            column: 0,
        };
        let position = stack.position(self.program).unwrap_or_else(nowhere);
        Step {
            processor: self.name(processor),
            position,
            action,
            changes: Vec::new(),
        }
    }

    fn show(&self, value: &Value, ty: Type) -> String {
        match (value, ty) {
            (Value::Null, _) => "Void".to_owned(),
            (Value::Ref(pointer), _) => match self.names.get(&pointer.region) {
                Some(name) if name.0 == pointer.class => self.name(pointer.region),
                _ => format!("<{}>", self.program.classes[pointer.class].name),
            },
            (Value::Text(text), _) => format!("{:?}", String::from_iter(text.iter().take(40))),
            (_, Type::Bool) => if value.is_true() { "True" } else { "False" }.to_owned(),
            _ => Expr::apply(Op::To(Type::Text), ty, [Expr::Const(ty, value.clone())])
                .eval(&[])
                .chars()
                .iter()
                .collect(),
        }
    }
}

//! Tells a run in the words of the source language.

use super::operands::Operands;
use crate::interpret::{Event, Observation};
use crate::region::{Processor, RegionId};
use hashbrown::{HashMap, HashSet};
use scoopc_ir::{
    Change, CheckId, ClassId, Diagnosis, Expr, NamedValue, Op, Program, Step, Type, Value,
};

/// How many changes one step lists at most.
const MAX_CHANGES: usize = 8;

#[derive(Clone)]
pub(super) struct Narrator<'p> {
    pub program: &'p Program,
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
    /// Per processor: the wait condition that it last found false, and why.
    pub conditions: HashMap<RegionId, (CheckId, Vec<NamedValue>)>,
    /// Only in a run that is told.
    pub operands: Option<Operands>,
    /// Per processor: what raised the exception that it last met.
    pub causes: HashMap<RegionId, Diagnosis>,
    pub last_cause: Option<Diagnosis>,
    /// The first exception that has been lost, or has ended the first processor.
    pub unhandled: Option<Diagnosis>,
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
            operands: is_telling.then(Operands::default),
            unhandled: None,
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

    pub fn close_step(&mut self, processor: RegionId) {
        self.open_steps.remove(&processor);
    }

    #[inline]
    pub fn record(&mut self, processor: RegionId, stack: &Processor, event: &Event) {
        match (&mut self.operands, event) {
            (Some(operands), Event::Entered(_)) => operands.enter(processor, stack),
            (Some(operands), &Event::Computed(var)) => {
                operands.record(processor, stack, var, self.program)
            }
            _ => {}
        }
        if let Event::Withdrew(check) = *event {
            let values = self.values_of(processor, stack, check);
            self.conditions.insert(processor, (check, values));
        }
        match *event {
            Event::Computed(_) | Event::Checked(_) | Event::Output(_) | Event::Read(_, None) => {}
            Event::Allocated {
                region,
                class,
                is_new_region,
            } if is_new_region || region == 0 => {
                self.name_region(processor, stack, region, class);
            }
            Event::Failed(check) => self.record_cause(processor, stack, Some(check)),
            Event::Raised => self.record_cause(processor, stack, None),
            Event::LostException(_) | Event::Unhandled => {
                self.record_unhandled(processor, stack, event)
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
        self.add_partners(&[region]);
    }

    fn add_partners(&mut self, regions: &[RegionId]) {
        let names = Vec::from_iter(regions.iter().map(|&region| self.name(region)));
        if let Some(last) = self.steps.last_mut() {
            last.partners.extend(names);
        }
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
            Event::Reserved(regions) => {
                self.tell(
                    processor,
                    stack,
                    format!("reserves {} in {routine}", self.list(regions)),
                );
                return self.add_partners(regions);
            }
            Event::Withdrew(check) => {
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

    pub fn step(&self, processor: RegionId, stack: &Processor, action: String) -> Step {
        Step {
            processor: self.name(processor),
            position: stack.position(self.program).unwrap_or_default(),
            action,
            ..Step::default()
        }
    }

    pub fn show(&self, value: &Value, ty: Type) -> String {
        match (value, ty) {
            (Value::Null, _) => "Void".to_owned(),
            (Value::Ref(pointer), _) => match self.names.get(&pointer.region) {
                Some(name) if name.0 == pointer.class => self.name(pointer.region),
                _ => format!("<{}>", self.program.classes[pointer.class].name),
            },
            _ => show_basic(value, ty),
        }
    }
}

/// As Eiffel writes a value that is no reference.
pub(crate) fn show_basic(value: &Value, ty: Type) -> String {
    match (value, ty) {
        (Value::Text(text), _) => format!("{:?}", String::from_iter(text.iter().take(40))),
        (_, Type::Bool) => if value.is_true() { "True" } else { "False" }.to_owned(),
        _ => {
            let text = Expr::apply(Op::To(Type::Text), ty, [Expr::Const(ty, value.clone())]);
            text.eval(&[]).chars().iter().collect()
        }
    }
}

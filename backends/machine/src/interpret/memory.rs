//! Loads, stores and allocation.

use super::edges::Next;
use super::{Event, Flow, Host, Running, World, valid};
use crate::Machine;
use crate::decision::Choice;
use crate::region::{Block, Processor, Region, RegionId};
use cranelift_entity::EntityRef;
use foldhash::fast::FixedState;
use scoopc_ir::{ClassId, Expr, Place, Placement, Pointer, Value, Var};
use std::hash::{BuildHasher, Hash, Hasher};

const MAX_ARRAY_LENGTH: i64 = 1 << 24;
/// What making a region costs, in edges, so that one step cannot make thousands.
const REGION_FUEL: i64 = 100;

/// The cells of the object that `object` gives, which must be in the current region.
#[inline]
fn cells<'r>(
    region: &'r mut Region,
    current: RegionId,
    object: &Expr,
    vars: &[Value],
) -> Flow<&'r mut [Value]> {
    let pointer = valid(
        object.eval(vars).pointer(),
        "a load or store goes through null",
    )?;
    let cells = region
        .heap
        .object_mut(pointer.object)
        .filter(|_| pointer.region == current);
    valid(cells, "a load or store leaves the current region")
}

impl<H: Host> World<'_, H> {
    #[inline]
    fn cell(&mut self, running: &mut Running, place: &Place) -> Flow<&mut Value> {
        let (program, current) = (self.machine.program, running.top().region);
        let (region, vars) = (self.region(current)?, running.stack.vars());
        let cell = match place {
            Place::Field(object, field) => {
                cells(region, current, object, vars)?.get_mut(program.fields[*field].index as usize)
            }
            Place::Element(array, class, index) => {
                let elements = cells(region, current, array, vars)?
                    .get_mut(program.classes[*class].fields.len()..);
                elements.and_then(|elements| elements.get_mut(index.eval_bits(vars) as usize))
            }
            Place::Global(global) => region.globals.get_mut(global.index()),
            Place::Length(_) => None,
        };
        valid(cell, "a load or store leaves its object")
    }

    #[inline]
    pub(super) fn load(&mut self, running: &mut Running, place: &Place) -> Flow<Value> {
        let Place::Length(array) = place else {
            return Ok(self.cell(running, place)?.clone());
        };
        let classes = &self.machine.program.classes;
        let current = running.top().region;
        let vars = running.stack.vars();
        let fields = array
            .eval(vars)
            .pointer()
            .map_or(0, |array| classes[array.class].fields.len());
        Ok(Value::Bits(
            cells(self.region(current)?, current, array, vars)?.len() as i64 - fields as i64,
        ))
    }

    #[inline]
    pub(super) fn store(&mut self, running: &mut Running, place: &Place, new: Value) -> Flow<Next> {
        let region = running.top().region;
        let is_watched = self.observes && !self.region(region)?.observed.is_empty();
        let before = if is_watched {
            self.count_objects(region)?
        } else {
            Vec::new()
        };
        let old = std::mem::replace(self.cell(running, place)?, new.clone());
        if is_watched
            && self.count_objects(region)? != before
            && let Some(pause) = running.needs(Choice::Observe)
        {
            *self.cell(running, place)? = old;
            return Ok(Next::Paused(pause));
        }
        if let Place::Field(_, field) = *place {
            self.emit(
                running,
                Event::Stored {
                    region,
                    field,
                    old: &old,
                    new: &new,
                },
            );
        }
        Ok(Next::Onward)
    }

    pub(super) fn allocate(
        &mut self,
        running: &mut Running,
        result: Var,
        class: ClassId,
        length: Option<&Expr>,
        placement: Placement,
    ) -> Flow<Next> {
        let program = self.machine.program;
        let is_counted = self.observes && self.machine.is_counted(class);
        if is_counted && let Some(pause) = running.needs(Choice::Observe) {
            return Ok(Next::Paused(pause));
        }
        let length = length.map_or(0, |length| length.eval_bits(running.stack.vars()));
        if !(0..=MAX_ARRAY_LENGTH).contains(&length) {
            scoopc_ir::cap_reached(MAX_ARRAY_LENGTH, "elements in an array");
            let what =
                format!("an array of {length} elements is past the limit of {MAX_ARRAY_LENGTH}");
            return Err(self.unsupported(running, &what));
        }
        let id = match placement {
            Placement::Here => running.top().region,
            _ => self.new_region(running, placement == Placement::Passive)?,
        };
        let layout = &program.classes[class];
        let fields = layout
            .fields
            .iter()
            .map(|&field| Value::zero(program.fields[field].ty));
        let elements = layout
            .element
            .into_iter()
            .flat_map(|ty| std::iter::repeat_n(Value::zero(ty), length as usize));
        let region = self.region(id)?;
        let object = region.heap.push(fields.chain(elements));
        let value = Value::Ref(Pointer {
            region: id,
            object,
            class,
        });
        if is_counted {
            region.observed.push(value.clone());
        }
        self.allocated += 1 + layout.fields.len() + length as usize;
        self.fuel -= length / 4;
        self.emit(
            running,
            Event::Allocated {
                region: id,
                class,
                is_new_region: placement != Placement::Here,
            },
        );
        running.assign(result, value);
        Ok(Next::Onward)
    }

    /// Makes a region, reserved by its creator.
    fn new_region(&mut self, running: &mut Running, is_passive: bool) -> Flow<RegionId> {
        let (machine, current) = (self.machine, running.top().region);
        let mut region = Region::new(machine.program, Some(self.region(current)?), is_passive);
        region.queue.push_back(Block::open(running.id));
        let here = valid(self.regions.get(current), "the current region is gone")?;
        let key = || {
            creation_key(
                machine,
                &running.stack,
                (running.id == 0).then_some((current, here)),
            )
        };
        let id = self.host.allocate(running.id, &key);
        self.regions.insert(id, region);
        running
            .stack
            .reservations
            .push(running.stack.held.len() as u32);
        running.stack.held.push(id);
        self.fuel -= REGION_FUEL;
        Ok(id)
    }

    /// A value as a call into the region `to` receives it: an expanded object is copied there.
    pub(super) fn carry(&mut self, value: Value, to: RegionId, depth: u32) -> Flow<Value> {
        let classes = &self.machine.program.classes;
        let is_copied = |pointer: &Pointer| pointer.region != to && classes[pointer.class].expanded;
        let Some(pointer) = value.pointer().filter(is_copied) else {
            return Ok(value);
        };
        let cells = self
            .region(pointer.region)?
            .heap
            .object(pointer.object)
            .filter(|_| depth < 64);
        let cells = valid(cells, "an expanded object is gone, or contains itself")?.to_vec();
        let cells: Vec<Value> = cells
            .into_iter()
            .map(|cell| self.carry(cell, to, depth + 1))
            .collect::<Flow<_>>()?;
        self.allocated += 1 + cells.len();
        Ok(Value::Ref(Pointer {
            region: to,
            object: self.region(to)?.heap.push(cells),
            ..pointer
        }))
    }
}

/// Tells creations apart by their place in the program. The first processor usually sets up the
/// others in a loop, so for it the numbers at hand in its `heap` and on its stack count too.
fn creation_key(machine: &Machine, stack: &Processor, heap: Option<(RegionId, &Region)>) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    for frame in stack.frames.iter().rev().take(4) {
        (frame.proc, frame.loc).hash(&mut hasher);
        let Some((id, region)) = heap else { continue };
        let liveness = &machine.code(frame.proc).liveness;
        for var in machine.program.procs[frame.proc]
            .vars
            .keys()
            .filter(|&var| liveness.is_live(frame.loc, var))
        {
            let value = &stack.values[frame.base as usize + var.index()];
            let object = value.pointer().filter(|pointer| pointer.region == id);
            let cells = object
                .and_then(|pointer| region.heap.object(pointer.object))
                .unwrap_or_default();
            for value in cells.iter().take(16).chain([value]) {
                value.bits().hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}

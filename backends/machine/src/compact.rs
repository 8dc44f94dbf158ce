//! Collects garbage within regions, and numbers what is left canonically.

use crate::Machine;
use crate::interpret::Regions;
use crate::region::{Heap, Mode, Processor, Region, RegionId};
use cranelift_entity::EntityRef;
use foldhash::fast::FixedState;
use hashbrown::HashMap;
use indexmap::IndexSet;
use scoopc_ir::Value;

const UNNUMBERED: u32 = u32::MAX;

/// The exported objects of one region.
struct Ports {
    /// Their present numbers, by the numbers they will have.
    objects: Vec<u32>,
    /// The free numbers below the last, in descending order.
    holes: Vec<u32>,
}

struct Exports<'a> {
    regions: &'a Regions,
    ports: HashMap<RegionId, Ports>,
    /// The objects that are exported only now.
    added: HashMap<(RegionId, u32), u32>,
    /// The regions that have gained a port since they were copied.
    stale: IndexSet<RegionId, FixedState>,
}

impl<'a> Exports<'a> {
    fn new(regions: &'a Regions, ids: &[RegionId]) -> Self {
        let ports_of = |&id: &RegionId| {
            let exported = &regions.get(id)?.heap.exported;
            let count = exported
                .iter()
                .rposition(|&is| is)
                .map_or(0, |last| last as u32 + 1);
            let objects = (0..count).map(|port| {
                if exported[port as usize] {
                    port
                } else {
                    UNNUMBERED
                }
            });
            let holes = (0..count).rev().filter(|&port| !exported[port as usize]);
            Some((
                id,
                Ports {
                    objects: objects.collect(),
                    holes: holes.collect(),
                },
            ))
        };
        let ports = ids.iter().filter_map(ports_of).collect();
        Exports {
            regions,
            ports,
            added: HashMap::new(),
            stale: IndexSet::default(),
        }
    }

    /// The number by which other regions know an object from now on.
    fn port(&mut self, region: RegionId, object: u32) -> u32 {
        let is_new = self
            .regions
            .get(region)
            .is_some_and(|owner| !owner.heap.is_exported(object));
        let Some(Ports { objects, holes }) = self.ports.get_mut(&region).filter(|_| is_new) else {
            return object;
        };
        *self.added.entry((region, object)).or_insert_with(|| {
            let port = holes.pop().unwrap_or(objects.len() as u32);
            objects.resize(objects.len().max(port as usize + 1), UNNUMBERED);
            objects[port as usize] = object;
            self.stale.insert(region);
            port
        })
    }
}

/// Copies of the regions at hand, without dead variables and unreachable objects. An object that
/// is exported stays, under its number; the others are numbered in the order they are reached.
pub(crate) fn compact(machine: &Machine, regions: &mut Regions) -> Vec<(RegionId, Region)> {
    let mut order = regions.touched.clone();
    order.sort_unstable();
    for &id in &order {
        if let Some(region) = regions.get_mut(id) {
            reset_dead_variables(machine, &mut region.processor);
        }
    }
    let mut exports = Exports::new(regions, &order);
    let mut copies: Vec<Option<Region>> = order.iter().map(|_| None).collect();
    let mut round = order.clone();
    while !round.is_empty() {
        for id in round {
            if let (Ok(index), Some(region)) = (order.binary_search(&id), regions.get(id)) {
                exports.stale.swap_remove(&id);
                copies[index] = Some(copy(id, region, &mut exports));
            }
        }
        round = exports.stale.drain(..).collect();
    }
    order
        .into_iter()
        .zip(copies.into_iter().flatten())
        .collect()
}

fn copy(id: RegionId, region: &Region, exports: &mut Exports) -> Region {
    let mut order = exports
        .ports
        .get(&id)
        .map_or(Vec::new(), |ports| ports.objects.clone());
    let exported = order.iter().map(|&old| old != UNNUMBERED).collect();
    let mut numbers = vec![UNNUMBERED; region.heap.ends.len()];
    for (new, &old) in order.iter().enumerate() {
        if let Some(number) = numbers.get_mut(old as usize) {
            *number = new as u32;
        }
    }
    let mut forward = |value: &mut Value, order: &mut Vec<u32>| {
        let Value::Ref(pointer) = value else { return };
        if pointer.region != id {
            pointer.object = exports.port(pointer.region, pointer.object);
        } else if let Some(number) = numbers.get_mut(pointer.object as usize) {
            if *number == UNNUMBERED {
                *number = order.len() as u32;
                order.push(pointer.object);
            }
            pointer.object = *number;
        }
    };
    let mut copy = Region {
        is_passive: region.is_passive,
        heap: Heap {
            exported,
            ..Heap::default()
        },
        globals: region.globals.clone(),
        observed: region.observed.clone(),
        queue: region.queue.clone(),
        watchers: region.watchers.clone(),
        processor: region.processor.clone(),
    };
    for root in copy.roots_mut() {
        forward(root, &mut order);
    }
    while let Some(&old) = order.get(copy.heap.ends.len()) {
        let start = copy.heap.cells.len();
        copy.heap
            .push(region.heap.object(old).unwrap_or_default().iter().cloned());
        for cell in copy.heap.cells[start..].iter_mut() {
            forward(cell, &mut order);
        }
    }
    copy
}

fn reset_dead_variables(machine: &Machine, processor: &mut Processor) {
    let Processor {
        frames,
        values,
        mode,
        ..
    } = processor;
    for (depth, frame) in frames.iter().enumerate() {
        let proc = &machine.program.procs[frame.proc];
        let liveness = &machine.code(frame.proc).liveness;
        let at = &proc.locations[frame.loc];
        // An edge that is under way has read its operands.
        let under_way = at
            .edges
            .first()
            .filter(|_| depth + 1 < frames.len() || *mode == Mode::Raising);
        for (var, declared) in &proc.vars {
            let is_live = under_way.map_or(liveness.is_live(frame.loc, var), |edge| {
                let is_needed =
                    edge.action.defined() != Some(var) && liveness.is_live(edge.target, var);
                is_needed
                    || at
                        .handler
                        .is_some_and(|handler| liveness.is_live(handler.target, var))
            });
            let value = &mut values[frame.base as usize + var.index()];
            if !is_live && !matches!(value, Value::Bits(0) | Value::Null) {
                *value = Value::zero(declared.ty);
            }
        }
    }
}

//! The machine as a transition system: a component per region, and a move per decision.

mod body;
mod contents;
mod host;
mod label;

pub use label::{Label, ScheduleBuilder};

use crate::compact::compact;
use crate::decision::Choice;
use crate::interpret::{Detached, Flow, Host, Stop, World};
use crate::region::{Mode, Pause, Region, RegionId};
use crate::{Decision, Machine};
use body::Body;
use cranelift_entity::EntityRef;
use host::SearchHost;
use label::LabelEvent;
use scoopc_ir::{CheckId, Kind, ProcId};
use scoopc_search::{Component, Effect, Link, Move, Moves, Role, Slot, TransitionSystem, View};
use std::sync::atomic::{AtomicBool, Ordering};

/// The most edges in a fused step. What is left to do then becomes moves of its own, so that an
/// endless computation is a cycle or an endless path, and hides no other processor.
const STEP_FUEL: i64 = 20_000;

/// How much one move does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steps {
    /// One edge of one processor.
    Single,
    /// A decision, and all that follows from it in any processor without another decision.
    Fused,
    /// As `Fused`, but a wait condition that fails and changes nothing is no move at all. That
    /// hides the moment for which it holds its locks, which only fairness can tell.
    FusedWithoutRetries,
}

pub struct System<'p> {
    machine: Machine<'p>,
    steps: Steps,
    entered: Vec<AtomicBool>,
    checked: Vec<AtomicBool>,
}

type SearchWorld<'a, 'v, 'p> = World<'a, SearchHost<'a, 'v, 'p>>;
type Writes = Vec<(Slot, Component<Body>)>;

impl<'p> System<'p> {
    pub fn new(machine: Machine<'p>, steps: Steps) -> System<'p> {
        let flags = |count| (0..count).map(|_| AtomicBool::new(false)).collect();
        let entered = flags(machine.program.procs.len());
        let checked = flags(machine.program.checks.len());
        System {
            machine,
            steps,
            entered,
            checked,
        }
    }

    /// Has any move so far called this procedure?
    pub fn has_entered(&self, proc: ProcId) -> bool {
        proc == self.machine.program.entry || self.entered[proc.index()].load(Ordering::Relaxed)
    }

    pub fn has_checked(&self, check: CheckId) -> bool {
        self.checked[check.index()].load(Ordering::Relaxed)
    }

    fn world<'a, 'v>(&'a self, view: &'a mut View<'v, Self>) -> SearchWorld<'a, 'v, 'p> {
        World::new(
            &self.machine,
            SearchHost {
                system: self,
                view,
                events: Vec::new(),
                created: Vec::new(),
            },
        )
    }

    fn try_moves(&self, actor: RegionId, view: &mut View<Self>) -> Flow<Moves<Self>> {
        let mut world = self.world(view);
        let processor = &world.region(actor)?.processor;
        let place = processor.frames.last().map(|top| (top.proc, top.loc));
        let pause = match (self.steps, processor.pause) {
            (Steps::Single, _) => self.peek(actor, &mut world),
            (_, pause) => pause,
        };
        let mut moves = Moves::from(Vec::new());
        let mut sampled = None;
        let permits = match pause {
            Pause::Dormant => Vec::new(),
            Pause::Runnable => vec![None],
            Pause::Deciding(choice) => {
                let options = world.options(actor, choice)?;
                if options.is_sample
                    && let Choice::Input(input) = choice
                {
                    let program = self.machine.program;
                    let place = world.region(actor)?.processor.position(program);
                    let place = place.map_or(String::new(), |place| format!("{place}: "));
                    let what = &program.inputs[input].description;
                    let clause = format!(
                        "{place}the run depends on {what}, of whose values only some were tried"
                    );
                    sampled = Some(dead_end(actor, Effect::Sampled(clause.into())));
                }
                moves.locks = options.locks;
                options.decisions.into_iter().map(Some).collect()
            }
        };
        if permits.is_empty()
            && let Some(obstacle) = world.obstacle(actor)?
        {
            moves.waits_for = world
                .in_the_way(&obstacle)?
                .into_iter()
                .map(Slot::from_u32)
                .collect();
        }
        // Finding the options has changed nothing, so the first move can use the loaded regions.
        let mut loaded = (self.steps != Steps::Single).then_some(world.regions);
        for permit in permits {
            let mut world = self.world(view);
            world.regions = loaded.take().unwrap_or_default();
            let Some(effect) = self.effect(actor, permit, &mut world)? else {
                continue;
            };
            let progress = self.progress(&world);
            let label = Label {
                actor,
                place,
                events: world.host.events.into(),
            };
            moves.moves.push(Move {
                label,
                effect,
                progress,
            });
        }
        moves.moves.extend(sampled);
        Ok(moves)
    }

    /// To the search for deadlocks, a processor with pending requests gets on only by making way
    /// for them. So one that loops for ever in front of them is stuck.
    fn progress(&self, world: &SearchWorld<'_, '_, 'p>) -> Vec<Slot> {
        let minds_requests = self.machine.stops_at(Kind::Deadlock);
        let progressed = world.progressed.iter();
        progressed
            .filter(|&&(id, served)| !minds_requests || served >= world.backlog(id))
            .map(|&(id, _)| Slot::from_u32(id))
            .collect()
    }

    /// Whether a single step can be taken, needs a decision, or must wait.
    fn peek(&self, actor: RegionId, world: &mut SearchWorld<'_, '_, 'p>) -> Pause {
        world.fuel = 1;
        world.advance(actor, None).unwrap_or(Pause::Runnable)
    }

    /// None for a retry that is left out.
    fn effect(
        &self,
        actor: RegionId,
        permit: Option<Decision>,
        world: &mut SearchWorld<'_, '_, 'p>,
    ) -> Flow<Option<Effect<Self>>> {
        let may_be_retry =
            self.steps == Steps::FusedWithoutRetries && permit == Some(Decision::Reserve);
        let writes = self.execute(actor, permit, world).and_then(|()| {
            let writes = self.commit(world)?;
            let is_asleep = matches!(world.region(actor)?.processor.mode, Mode::Asleep(_));
            Ok((!(may_be_retry && is_asleep && self.was_a_retry(actor, world)?)).then_some(writes))
        });
        Ok(match writes.map_err(|stop| *stop) {
            Ok(writes) => writes.map(Effect::Write),
            Err(Stop::Violation(kind)) => Some(Effect::Fault(kind)),
            Err(Stop::Halt(_)) => Some(Effect::Halt),
            Err(Stop::Unsupported(what)) => Some(Effect::Unsupported(what.into())),
            Err(invalid @ Stop::Invalid(_)) => return Err(Box::new(invalid)),
        })
    }

    fn execute(
        &self,
        actor: RegionId,
        permit: Option<Decision>,
        world: &mut SearchWorld<'_, '_, 'p>,
    ) -> Flow {
        world.host.events.extend(
            permit
                .clone()
                .map(|decision| LabelEvent::Decided(actor, decision)),
        );
        let fuel = if self.steps == Steps::Single {
            1
        } else {
            STEP_FUEL
        };
        world.fuel = fuel;
        let mut result = world.advance(actor, permit);
        // Those that it has woken get their turn, so that short-lived processors do not pile up.
        let fuel = match self.steps {
            Steps::Single => fuel,
            _ => 2 * fuel - std::mem::replace(&mut world.fuel, fuel),
        };
        while result.is_ok()
            && world.fuel > 0
            && let Some(woken) = world.woken.pop()
        {
            result = world.advance(woken, None);
        }
        world.host.view.charge((fuel - world.fuel) as u64);
        result.map(drop)
    }

    /// Is the state as it was, but for the actor's sleep?
    fn was_a_retry(&self, actor: RegionId, world: &mut SearchWorld<'_, '_, 'p>) -> Flow<bool> {
        if !world.host.created.is_empty() {
            return Ok(false);
        }
        world.end_sleep(actor)?;
        world.region(actor)?.processor.pause = Pause::Deciding(Choice::Reserve);
        let writes = self.commit(world)?;
        Ok(writes
            .iter()
            .all(|(slot, new)| world.host.view.read(*slot) == Some((&new.body, &new.links))))
    }

    /// The components of the regions at hand.
    fn commit<H: Host>(&self, world: &mut World<H>) -> Flow<Writes> {
        let regions = compact(&self.machine, &mut world.regions);
        let encode = |(id, mut region): (RegionId, Region)| {
            if self.steps == Steps::Single {
                // Every processor looks for itself, in every state, whether it can move.
                let has_work =
                    region.is_executing() || !(region.queue.is_empty() || region.is_passive);
                region.processor.pause = if has_work {
                    Pause::Deciding(Choice::Observe)
                } else {
                    Pause::Dormant
                };
            }
            let counts = if self.machine.program.probes.is_empty() {
                Vec::new()
            } else {
                world.counts(id)?
            };
            Ok((Slot::from_u32(id), Body::encode(id, region, counts)))
        };
        regions.into_iter().map(encode).collect()
    }
}

/// A move that stands for what is not searched.
fn dead_end(actor: RegionId, effect: Effect<System>) -> Move<System> {
    let label = Label {
        actor,
        place: None,
        events: Box::default(),
    };
    Move {
        label,
        effect,
        progress: Vec::new(),
    }
}

impl TransitionSystem for System<'_> {
    type Body = Body;
    type Label = Label;
    type Fault = Kind;

    fn initial(&self) -> Vec<Component<Body>> {
        let mut world = World::new(&self.machine, Detached);
        world.start();
        let writes = self
            .commit(&mut world)
            .expect("the first region has no objects to test");
        writes.into_iter().map(|(_, component)| component).collect()
    }

    fn role(&self, body: &Body) -> Role {
        body.role.clone()
    }

    fn moves(&self, actor: Slot, view: &mut View<Self>) -> Moves<Self> {
        self.try_moves(actor.as_u32(), view)
            .unwrap_or_else(|stop| match *stop {
                Stop::Invalid(_) if view.is_hypothetical() => Vec::new().into(),
                stop => {
                    let effect = Effect::Unsupported(stop.to_string().into());
                    vec![dead_end(actor.as_u32(), effect)].into()
                }
            })
    }

    fn collect(&self, body: &Body, links: &[Link], live_ports: &[u32]) -> Option<Component<Body>> {
        // Any number that no link has will do for the region itself.
        let id = (0..).find(|&id| links.iter().all(|link| link.slot.as_u32() != id))?;
        let mut region = body.decode(id, links);
        for (port, is_exported) in (0..).zip(&mut region.heap.exported) {
            *is_exported = live_ports.binary_search(&port).is_ok();
        }
        let mut world = World::new(&self.machine, Detached);
        world.regions.insert(id, region);
        let (_, region) = compact(&self.machine, &mut world.regions).pop()?;
        Some(Body::encode(id, region, body.role.counts.clone()))
    }
}

//! A program of threads as a transition system: each thread and each block is a component.

use super::code::{Boundary, Code, Machine};
use super::events::Recorder;
use super::interpret::{Fault, Flow, Host, Interpreter, Stop, stop, users_frame};
use super::object::{Named, Object, Phase, Thread};
use cranelift_entity::EntityRef;
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use scoopc_ir::{Counterexample, ProcId, Span};
use scoopc_search::*;
use std::borrow::Cow;

/// Of the values that stand for an input, the search tries this many.
const SAMPLES: usize = 7;
const MAX_MOVES: usize = 4096;
/// The first number of an object that the step has made.
const FRESH: u32 = 1 << 31;
/// The slot of [`Object::Root`].
const ROOT: usize = 1;

#[derive(Clone, Debug)]
pub struct Label {
    pub actor: Slot,
    /// Where the step starts.
    pub function: ProcId,
    pub span: Span,
    /// They tell the actor's moves apart.
    pub choices: Vec<u32>,
    /// The threads that it starts.
    pub children: Vec<Slot>,
}

pub struct System<'m> {
    pub(super) machine: &'m Machine<'m>,
    /// For each static block and the names: its position among the root's links, if it can change.
    positions: Vec<Option<usize>>,
}

struct Step<'m> {
    effect: Effect<System<'m>>,
    children: Vec<Slot>,
    /// The thread is still in a loop that has an exit. If all its steps from some state on are such, it spins.
    may_spin: bool,
}

impl<'m> From<Effect<System<'m>>> for Step<'m> {
    fn from(effect: Effect<System<'m>>) -> Step<'m> {
        Step {
            effect,
            children: Vec::new(),
            may_spin: false,
        }
    }
}

/// The objects that a step has looked at. Numbers up to that of the names stand for themselves;
/// after them come slots here, and positions of links in a component.
struct Window<'a, 'v, 'm> {
    system: &'a System<'m>,
    view: &'a mut View<'v, System<'m>>,
    root: &'v [Link],
    objects: IndexMap<u32, (Cow<'a, Object>, bool), FixedState>,
    fresh: Vec<Object>,
    /// Each choice so far, with the number of its alternatives.
    choices: &'a mut Vec<(u32, u32)>,
    chosen: usize,
    gap: &'a mut Option<String>,
}

impl<'a, 'v: 'a, 'm> Window<'a, 'v, 'm> {
    fn first_slot(&self) -> u32 {
        self.system.positions.len() as u32
    }

    fn slot(&self, object: u32) -> Option<Slot> {
        match object.checked_sub(self.first_slot()) {
            Some(slot) => Some(Slot::from_u32(slot)),
            None => Some(self.root.get(self.system.positions[object as usize]?)?.slot),
        }
    }

    fn load(&mut self, object: u32) -> Flow<&mut (Cow<'a, Object>, bool)> {
        if let Some(index) = self.objects.get_index_of(&object) {
            return Ok(&mut self.objects[index]);
        }
        let first_slot = self.first_slot();
        let loaded = match self.slot(object) {
            None => Cow::Borrowed(
                self.system
                    .machine
                    .code
                    .statics
                    .get(object as usize)
                    .and_then(Option::as_ref)
                    .ok_or(Stop::Nonsense)?,
            ),
            Some(slot) => match self.view.read(slot).ok_or(Stop::Nonsense)? {
                (body, []) => Cow::Borrowed(body),
                (body, links) => {
                    let mut own = body.clone();
                    own.rename(&mut |it| {
                        it.checked_sub(first_slot)
                            .map_or(it, |link| first_slot + links[link as usize].slot.as_u32())
                    });
                    Cow::Owned(own)
                }
            },
        };
        Ok(self.objects.entry(object).or_insert((loaded, false)))
    }

    /// The components that have changed, and the slots of the new threads.
    fn commit(
        &mut self,
        actor: Slot,
        root: Slot,
        thread: Thread,
    ) -> (Vec<(Slot, Component<Object>)>, Vec<Slot>) {
        let (code, first_slot) = (self.system.machine.code, self.first_slot());
        let changed = std::mem::take(&mut self.objects)
            .into_iter()
            .filter(|it| it.1.1);
        let mut pending: Vec<(Slot, Object)> = changed
            .filter_map(|(object, (body, _))| Some((self.slot(object)?, body.into_owned())))
            .collect();
        pending.push((actor, Object::Thread(thread)));
        let (mut placed, mut count) = (vec![None; self.fresh.len()], 0);
        let threads: Vec<usize> = (0..self.fresh.len())
            .filter(|&index| matches!(self.fresh[index], Object::Thread(_)))
            .collect();
        let mut place = |index: usize, pending: &mut Vec<(Slot, Object)>| {
            *placed[index].get_or_insert_with(|| {
                let object = std::mem::replace(&mut self.fresh[index], Object::Root);
                let key = if let Object::Block(block) = &object {
                    1 + u64::from(block.declaration.as_u32())
                } else {
                    0
                };
                let slot = self.view.allocate(actor, key, count);
                count += 1;
                pending.push((slot, object));
                slot
            })
        };
        let children = threads
            .into_iter()
            .map(|index| place(index, &mut pending))
            .collect();
        let mut written = Vec::new();
        while let Some((slot, mut body)) = pending.pop() {
            let mut links = IndexSet::<Slot, FixedState>::default();
            if let Object::Thread(thread) = &mut body {
                *thread = thread.frozen(code);
                links.extend(Some(root).filter(|_| thread.phase != Phase::Ended));
            }
            body.rename(&mut |object| match object {
                FRESH.. => {
                    first_slot
                        + links
                            .insert_full(place((object - FRESH) as usize, &mut pending))
                            .0 as u32
                }
                _ => object.checked_sub(first_slot).map_or(object, |slot| {
                    first_slot + links.insert_full(Slot::from_u32(slot)).0 as u32
                }),
            });
            written.push((
                slot,
                Component {
                    body,
                    links: links.into_iter().map(Link::from).collect(),
                },
            ));
        }
        (written, children)
    }
}

impl<'a, 'v: 'a> Host for Window<'a, 'v, '_> {
    fn get(&mut self, object: u32) -> Flow<&Object> {
        match object.checked_sub(FRESH) {
            Some(index) => Ok(&self.fresh[index as usize]),
            None => Ok(&self.load(object)?.0),
        }
    }

    fn get_mut(&mut self, object: u32) -> Flow<&mut Object> {
        if let Some(index) = object.checked_sub(FRESH) {
            return Ok(&mut self.fresh[index as usize]);
        }
        let (body, is_changed) = self.load(object)?;
        *is_changed = true;
        Ok(body.to_mut())
    }

    fn add(&mut self, object: Object) -> u32 {
        self.fresh.push(object);
        FRESH + self.fresh.len() as u32 - 1
    }

    fn choose(&mut self, count: usize) -> usize {
        if self.chosen == self.choices.len() {
            self.choices.push((0, count as u32));
        }
        self.chosen += 1;
        self.choices[self.chosen - 1].0 as usize
    }

    fn sample(&mut self, count: usize, what: &dyn Fn() -> String) -> usize {
        self.gap.get_or_insert_with(what);
        self.choose(count.min(SAMPLES))
    }
}

impl<'m> System<'m> {
    pub fn new(machine: &'m Machine<'m>) -> System<'m> {
        let code = machine.code;
        let changes = (0..code.names())
            .map(|object| code.statics[object as usize].is_some() && !code.is_read_only(object));
        let mut next = 0..;
        System {
            machine,
            positions: changes
                .chain([true])
                .map(|changes| changes.then(|| next.next()).flatten())
                .collect(),
        }
    }

    /// Runs the steps again, for their events.
    pub fn counterexample(&self, trace: &Trace<Self>) -> Counterexample {
        let mut recorder = Recorder::new(self.machine);
        let mut threads = foldhash::HashMap::from_iter([(Slot::new(0), 0)]);
        for label in &trace.labels {
            threads.extend(label.children.iter().copied().zip(recorder.threads.len()..));
            if let Some(&thread) = threads.get(&label.actor) {
                recorder.step(thread, &label.choices);
            }
        }
        let stuck = match &trace.violation {
            Violation::Fault(_) => Vec::new(),
            Violation::Deadlock(slots) => slots
                .iter()
                .filter_map(|slot| Some(*threads.get(slot)? as u32))
                .collect(),
        };
        Counterexample {
            stuck,
            ..recorder.run
        }
    }
}

pub(super) fn first_objects(code: &Code) -> [Object; 2] {
    let main = Thread::new(code, code.program.entry, [], code.asks_names.into());
    let names = code.asks_names.then(|| Named::Running(code.names() + 1));
    [
        Object::Names(names.into_iter().collect()),
        Object::Thread(main),
    ]
}

impl<'m> TransitionSystem for System<'m> {
    type Body = Object;
    type Label = Label;
    type Fault = Fault;

    fn initial(&self) -> Vec<Component<Object>> {
        let code = self.machine.code;
        let [names, Object::Thread(main)] = first_objects(code) else {
            unreachable!("the second is a thread")
        };
        let link = |index| Link::from(Slot::new(index));
        let statics = code
            .statics
            .iter()
            .zip(&self.positions)
            .filter_map(|(block, position)| position.and(block.clone()));
        let mut all = vec![
            Component {
                body: Object::Thread(main.frozen(code)),
                links: vec![link(ROOT)],
            },
            Component {
                body: Object::Root,
                links: Vec::new(),
            },
        ];
        all.extend(statics.map(|body| Component {
            body,
            links: Vec::new(),
        }));
        all.push(Component {
            body: names,
            links: code.asks_names.then(|| link(0)).into_iter().collect(),
        });
        all[ROOT].links = (2..all.len()).map(link).collect();
        all
    }

    fn role(&self, body: &Object) -> Role {
        let Object::Thread(thread) = body else {
            return Role::of(Activity::Idle);
        };
        self.role_of(thread)
    }

    fn moves(&self, actor: Slot, view: &mut View<'_, Self>) -> Moves<Self> {
        let mut moves = Moves::from(Vec::new());
        let Some((Object::Thread(thread), [root, ..])) = view.read(actor) else {
            return moves;
        };
        let (function, span) = users_frame(self.machine.code.program, thread);
        let mut add = |choices: &[(u32, u32)],
                       Step {
                           effect,
                           children,
                           may_spin,
                       }| {
            let label = Label {
                actor,
                function,
                span,
                choices: choices.iter().map(|it| it.0).collect(),
                children,
            };
            moves.moves.push(Move {
                label,
                effect,
                progress: if may_spin { Vec::new() } else { vec![actor] },
            });
            moves.moves.len()
        };
        if thread.phase == Phase::Halting {
            add(&[], Effect::Halt.into());
            return moves;
        }
        let (mut choices, mut gap, mut waits_for) = (Vec::new(), None, Vec::new());
        for attempt in 0.. {
            match self.attempt(actor, root.slot, view, &mut choices, &mut gap) {
                Ok(step) => drop(add(&choices, step)),
                Err(ref stop) if let Stop::Blocked(threads) = &**stop => {
                    let first_slot = self.positions.len() as u32;
                    waits_for.extend(
                        threads
                            .iter()
                            .filter(|&&it| it < FRESH && choices.is_empty())
                            .map(|it| Slot::from_u32(it - first_slot)),
                    );
                }
                Err(_) => {}
            }
            while choices.pop_if(|last| last.0 + 1 == last.1).is_some() {}
            let Some(last) = choices.last_mut() else {
                break;
            };
            last.0 += 1;
            if attempt == MAX_MOVES {
                gap = Some(format!(
                    "an atomic region at {} makes too many choices",
                    self.machine.code.program.position(span)
                ));
                break;
            }
        }
        gap.map(|gap| add(&[], Effect::Sampled(gap.into()).into()));
        Moves { waits_for, ..moves }
    }
}

impl<'m> System<'m> {
    fn role_of(&self, thread: &Thread) -> Role {
        Role::of(match (thread.phase, thread.site()) {
            (Phase::Halting, _) if self.machine.finds_deadlocks => {
                Activity::Ready { site: u64::MAX }
            }
            (Phase::Running, Some((proc, loc))) => {
                let is_ending = loc == self.machine.code.program.procs[proc].exit;
                match self.machine.rules[proc][loc].1 {
                    // An access that may meet a mark does not commute with the step that wipes it.
                    Boundary::Never if !is_ending && !self.machine.marking[proc].contains(loc) => {
                        Activity::Independent
                    }
                    _ => Activity::Ready {
                        site: u64::from(proc.as_u32()) << 32 | u64::from(loc.as_u32()),
                    },
                }
            }
            _ => Activity::Idle,
        })
    }

    /// What a procedure without parameters gives in a state. None if it fails, has an effect, or
    /// depends on a choice.
    pub fn evaluate(&self, proc: ProcId, view: &mut View<'_, Self>) -> Option<bool> {
        let (code, mut choices, mut gap) = (self.machine.code, Vec::new(), None);
        let mut window = Window {
            system: self,
            root: view.read(Slot::new(ROOT))?.1,
            view,
            objects: IndexMap::default(),
            fresh: Vec::new(),
            choices: &mut choices,
            chosen: 0,
            gap: &mut gap,
        };
        let (me, mut thread) = (
            window.first_slot() + ROOT as u32,
            Thread::new(code, proc, [], 0),
        );
        let truth =
            Interpreter::new(self.machine, &mut window, &mut thread, me).run_to_result(proc)?;
        let is_pure = window.chosen == 0 && window.objects.values().all(|it| !it.1);
        is_pure.then_some(truth)
    }

    /// The step under the choices so far, to which it adds first alternatives.
    fn attempt(
        &self,
        actor: Slot,
        root: Slot,
        view: &mut View<'_, Self>,
        choices: &mut Vec<(u32, u32)>,
        gap: &mut Option<String>,
    ) -> Flow<Step<'m>> {
        let links = view.read(root).ok_or(Stop::Nonsense)?.1;
        let mut window = Window {
            system: self,
            view,
            root: links,
            objects: IndexMap::default(),
            fresh: Vec::new(),
            choices,
            chosen: 0,
            gap,
        };
        let me = window.first_slot() + actor.as_u32();
        let Object::Thread(mut thread) =
            std::mem::replace(&mut window.load(me)?.0, Cow::Owned(Object::Root)).into_owned()
        else {
            return stop(Stop::Nonsense);
        };
        let goes_first = self.role_of(&thread).activity == Activity::Independent;
        thread.thaw(self.machine.code);
        let mut interpreter = Interpreter::new(self.machine, &mut window, &mut thread, me);
        let (ending, edges) = (interpreter.step(), interpreter.edges);
        let may_spin = interpreter.may_spin();
        window.view.charge(100 + 2 * edges);
        match ending {
            Stop::Fault(fault) => return Ok(Effect::Fault(fault).into()),
            Stop::Gap(reason) => return Ok(Effect::Unsupported(reason.into()).into()),
            Stop::Blocked(_) | Stop::Nonsense => return stop(ending),
            // No other thread gets to see what it did last.
            Stop::Halt
                if thread.depth > 0
                    || !goes_first
                        && window.fresh.is_empty()
                        && window.objects.values().all(|it| !it.1) =>
            {
                return if self.machine.finds_deadlocks {
                    Ok(Effect::Halt.into())
                } else {
                    stop(ending)
                };
            }
            Stop::Halt => {
                thread = Thread {
                    phase: Phase::Halting,
                    ..Thread::default()
                }
            }
            Stop::Pause | Stop::Ended => {}
        }
        let (written, children) = window.commit(actor, root, thread);
        Ok(Step {
            effect: Effect::Write(written),
            children,
            may_spin,
        })
    }
}

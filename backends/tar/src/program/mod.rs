//! A model with so many threads, as an automaton over letters. Its states are made on demand.

mod flow;
mod joins;

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap, entity_impl};
pub use flow::Flow;
use joins::Joins;
use scoopc_flat::{EdgeId, LocationId, Model, Path, Step, TemplateId};
use scoopc_ir::cap_reached;
use scoopc_smt::{Bounds, Command, Map, Sort, Symbol};
use serde::{Deserialize, Serialize};

pub const MAX_THREADS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ThreadId(u32);
entity_impl!(ThreadId, "thread");

/// A location of one thread.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PlaceId(u32);
entity_impl!(PlaceId, "place");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LetterId(u32);
entity_impl!(LetterId, "letter");

/// Room for one thread besides the main one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub parent: ThreadId,
    pub template: TemplateId,
}

pub struct Place {
    pub thread: ThreadId,
    pub location: LocationId,
    pub letters: Vec<LetterId>,
    /// Whether a join of its thread passes.
    pub has_ended: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    None,
    Starts(ThreadId),
    /// It starts a thread for which there is no room. No proof may pass over it.
    Overflows(Slot),
    /// It leads to an error location.
    Fails,
}

/// An edge as one thread takes it.
pub struct Letter {
    pub thread: ThreadId,
    pub edge: EdgeId,
    pub source: PlaceId,
    pub target: PlaceId,
    pub command: Command,
    pub effect: Effect,
    /// The threads that must have ended.
    pub awaits: Vec<ThreadId>,
    /// Slots are filled in order: this one must be taken.
    follows: Option<ThreadId>,
}

impl Letter {
    pub fn is_goal(&self) -> bool {
        matches!(self.effect, Effect::Fails | Effect::Overflows(_))
    }
}

/// Where each thread is, if it has started.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Control(Box<[Option<PlaceId>]>);

impl Control {
    pub fn place(&self, thread: ThreadId) -> Option<PlaceId> {
        self.0[thread.index()]
    }

    pub fn places(&self) -> impl Iterator<Item = PlaceId> + '_ {
        self.0.iter().flatten().copied()
    }
}

pub struct Program<'m> {
    pub model: &'m Model,
    pub slots: Vec<Slot>,
    pub entries: PrimaryMap<ThreadId, PlaceId>,
    pub places: PrimaryMap<PlaceId, Place>,
    pub letters: PrimaryMap<LetterId, Letter>,
    /// An index of which no letter and no predicate speaks.
    pub cell: Symbol,
}

fn template_of(slots: &[Slot], thread: ThreadId) -> TemplateId {
    thread
        .index()
        .checked_sub(1)
        .map_or(Model::MAIN, |slot| slots[slot].template)
}

/// The slots, and one for each unique template that their threads can start and that has none.
fn completed(model: &Model, mut slots: Vec<Slot>) -> Vec<Slot> {
    let mut next = 0;
    while next <= slots.len() && slots.len() < MAX_THREADS {
        let parent = ThreadId::new(next);
        for edge in model.edges.values() {
            if let Some(spawn) = &edge.spawn
                && model.locations[edge.source].template == template_of(&slots, parent)
                && model.templates[spawn.template].is_unique
                && slots.iter().all(|slot| slot.template != spawn.template)
            {
                let template = spawn.template;
                slots.push(Slot { parent, template });
            }
        }
        next += 1;
    }
    slots
}

impl<'m> Program<'m> {
    /// With room for each thread of a unique template, and for the `instances` of others. Fails,
    /// with a clause, if that is too much or makes no sense.
    pub fn new(model: &'m Model, instances: Vec<Slot>) -> Result<Program<'m>, String> {
        let mut slots = completed(model, Vec::new());
        for slot in instances {
            let template = model.templates.get(slot.template);
            if slot.parent.index() > slots.len()
                || template.is_none_or(|template| template.is_unique)
            {
                return Err("a thread has no parent or no template".to_owned());
            }
            slots.push(slot);
        }
        if slots.len() >= MAX_THREADS {
            cap_reached(MAX_THREADS, "threads in trace abstraction");
            return Err(format!("a run has more than {MAX_THREADS} threads"));
        }
        let mut program = Program {
            model,
            slots,
            entries: PrimaryMap::new(),
            places: PrimaryMap::new(),
            letters: PrimaryMap::new(),
            cell: model.terms.declare("$cell", Sort::Int, Bounds::NONE),
        };
        let joins = Joins::of(model, &program.slots);
        for _ in 0..=program.slots.len() {
            program.add_thread(&joins);
        }
        Ok(program)
    }

    /// What [`Program::new`] was given.
    pub fn instances(&self) -> Vec<Slot> {
        let is_common = |slot: &Slot| !self.model.templates[slot.template].is_unique;
        self.slots.iter().copied().filter(is_common).collect()
    }

    fn add_thread(&mut self, joins: &Joins) {
        let (model, thread) = (self.model, self.entries.next_key());
        let (mut known, mut pending) = (Map::default(), Vec::new());
        let mut place = |this: &mut Self, pending: &mut Vec<PlaceId>, location| {
            *known.entry(location).or_insert_with(|| {
                pending.push(this.places.next_key());
                this.places.push(Place {
                    thread,
                    location,
                    letters: Vec::new(),
                    has_ended: joins.has_ended(location),
                })
            })
        };
        let entry = model.templates[template_of(&self.slots, thread)].entry;
        let entry = place(self, &mut pending, entry);
        self.entries.push(entry);
        while let Some(source) = pending.pop() {
            for &edge in &model.locations[self.places[source].location].edges {
                let target = place(self, &mut pending, model.edges[edge].target);
                for (effect, follows) in self.effects(thread, edge) {
                    let mut command = self.command(thread, edge, effect);
                    let awaits = joins.extract(&model.terms, &mut command);
                    let letter = self.letters.push(Letter {
                        thread,
                        edge,
                        source,
                        target,
                        command,
                        effect,
                        awaits,
                        follows,
                    });
                    self.places[source].letters.push(letter);
                }
            }
        }
    }

    /// One for each letter of the edge, with the thread that must have started before it.
    fn effects(&self, parent: ThreadId, edge: EdgeId) -> Vec<(Effect, Option<ThreadId>)> {
        let edge = &self.model.edges[edge];
        let template = match &edge.spawn {
            _ if self.model.locations[edge.target].error.is_some() => {
                return vec![(Effect::Fails, None)];
            }
            None => return vec![(Effect::None, None)],
            Some(spawn) => spawn.template,
        };
        let wanted = Slot { parent, template };
        let mut effects = Vec::new();
        let mut last = None;
        for (index, _) in self
            .slots
            .iter()
            .enumerate()
            .filter(|&(_, slot)| *slot == wanted)
        {
            let child = ThreadId::new(index + 1);
            effects.push((Effect::Starts(child), last.replace(child)));
        }
        if last.is_none() || !self.model.templates[template].is_unique {
            effects.push((Effect::Overflows(wanted), last));
        }
        effects
    }

    /// No two threads share an input. A goal is taken only once, so its inputs might as well be
    /// chosen at the start: they become variables, of which assertions can speak.
    fn command(&self, thread: ThreadId, edge: EdgeId, effect: Effect) -> Command {
        let (terms, thread) = (&self.model.terms, thread.as_u32());
        let child = match effect {
            Effect::Starts(child) => child.as_u32(),
            _ => thread,
        };
        let mut command = self.model.command(Step { thread, edge }, child);
        let (inputs, mut copy) = (command.inputs.clone(), thread);
        if matches!(effect, Effect::Fails | Effect::Overflows(_)) {
            (command.inputs, command.updates) = Default::default();
            copy += MAX_THREADS as u32;
        }
        command.renamed(terms, |symbol| {
            if inputs.contains(&symbol) {
                terms.copy(symbol, copy)
            } else {
                symbol
            }
        })
    }

    /// The letters that can be taken once the main thread is no longer alone.
    pub fn concurrent_letters(&self) -> impl Iterator<Item = &Letter> {
        let spawns = self
            .letters
            .values()
            .filter(|letter| letter.effect != Effect::None);
        let starts = spawns
            .map(|letter| letter.target)
            .chain(self.entries.values().skip(1).copied());
        let (mut reached, mut pending) = (EntitySet::new(), Vec::from_iter(starts));
        while let Some(place) = pending.pop() {
            if reached.insert(place) {
                let letters = self.places[place].letters.iter();
                pending.extend(letters.map(|&letter| self.letters[letter].target));
            }
        }
        self.letters
            .values()
            .filter(move |letter| reached.contains(letter.source))
    }

    pub fn start(&self) -> Control {
        let mut places = vec![None; self.entries.len()];
        places[0] = Some(self.entries[ThreadId(0)]);
        Control(places.into())
    }

    pub fn has_ended(&self, control: &Control, thread: ThreadId) -> bool {
        control
            .place(thread)
            .is_some_and(|place| self.places[place].has_ended)
    }

    /// The letters that the control state lets the thread at this place take.
    pub fn enabled(&self, control: &Control, place: PlaceId) -> impl Iterator<Item = LetterId> {
        let letters = self.places[place].letters.iter().copied();
        letters.filter(move |&letter| {
            let letter = &self.letters[letter];
            let has_started = |thread| control.place(thread).is_some();
            letter
                .awaits
                .iter()
                .all(|&thread| self.has_ended(control, thread))
                && letter.follows.is_none_or(has_started)
                && !matches!(letter.effect, Effect::Starts(child) if has_started(child))
        })
    }

    pub fn after(&self, control: &Control, letter: LetterId) -> Control {
        let (letter, mut places) = (&self.letters[letter], control.0.clone());
        places[letter.thread.index()] = Some(letter.target);
        if let Effect::Starts(child) = letter.effect {
            places[child.index()] = Some(self.entries[child]);
        }
        Control(places)
    }

    /// A word from the start, as a path of the model.
    pub fn path(&self, word: &[LetterId]) -> Path {
        let (mut numbers, mut last) = (SecondaryMap::<ThreadId, u32>::new(), 0);
        let step = |&letter: &LetterId| {
            let letter = &self.letters[letter];
            if let Effect::Starts(child) = letter.effect {
                last += 1;
                numbers[child] = last;
            }
            Step {
                thread: numbers[letter.thread],
                edge: letter.edge,
            }
        };
        Path(word.iter().map(step).collect())
    }
}

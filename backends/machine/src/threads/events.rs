//! Takes the steps of a trace again with every object at hand, for their events.

use super::code::Machine;
use super::interaction::{Cell, Interaction};
use super::interpret::{Flow, Host, Interpreter, Stop};
use super::object::{Object, Phase, Thread};
use super::steps::{Script, StepId, Steps};
use super::store::ValueId;
use scoopc_ir::{Counterexample, Event, UninitialisedByte, Value};

pub struct Recorder<'m> {
    machine: &'m Machine<'m>,
    objects: Vec<Object>,
    /// The threads' objects, in the order of their start.
    pub threads: Vec<u32>,
    running: u32,
    /// Choices to come, last first.
    script: Vec<u32>,
    /// For each source of uninitialised bytes: its event, and its distance from that one's address.
    sources: foldhash::HashMap<u32, (u32, u32)>,
    pub run: Counterexample,
}

impl<'m> Recorder<'m> {
    pub fn new(machine: &'m Machine<'m>) -> Recorder<'m> {
        let statics = machine
            .code
            .statics
            .iter()
            .map(|it| it.clone().unwrap_or(Object::Root));
        let objects = Vec::from_iter(statics.chain(super::system::first_objects(machine.code)));
        Recorder {
            machine,
            threads: vec![objects.len() as u32 - 1],
            objects,
            running: 0,
            script: Vec::new(),
            sources: Default::default(),
            run: Counterexample::default(),
        }
    }

    pub fn step(&mut self, index: usize, choices: &[u32]) {
        let Some(&me) = self.threads.get(index) else {
            return;
        };
        let mut object = std::mem::replace(&mut self.objects[me as usize], Object::Root);
        if let Object::Thread(
            thread @ Thread {
                phase: Phase::Running,
                ..
            },
        ) = &mut object
        {
            (self.running, self.script) = (index as u32, choices.iter().rev().copied().collect());
            let events = self.run.events.len() as u32;
            if let Stop::Blocked(_) = Interpreter::new(self.machine, self, thread, me).step() {
                self.withdraw(events);
            }
        }
        self.objects[me as usize] = object;
    }
}

impl Host for Recorder<'_> {
    fn get(&mut self, object: u32) -> Flow<&Object> {
        Ok(&self.objects[object as usize])
    }

    fn get_mut(&mut self, object: u32) -> Flow<&mut Object> {
        Ok(&mut self.objects[object as usize])
    }

    fn add(&mut self, object: Object) -> u32 {
        let number = self.objects.len() as u32;
        self.threads
            .extend(matches!(object, Object::Thread(_)).then_some(number));
        self.objects.push(object);
        number
    }

    fn choose(&mut self, count: usize) -> usize {
        self.script
            .pop()
            .map_or(0, |choice| (choice as usize).min(count - 1))
    }

    fn sample(&mut self, count: usize, _what: &dyn Fn() -> String) -> usize {
        self.choose(count)
    }

    fn event(&mut self, thread: &Thread) -> u32 {
        let origin = thread.origin(self.machine.code);
        self.run.events.push(Event {
            thread: self.running,
            origin,
            value: 0,
        });
        self.run.events.len() as u32 - 1
    }

    fn withdraw(&mut self, ticket: u32) {
        self.run.events.truncate(ticket as usize);
    }

    fn decide(&mut self, ticket: u32, value: i64) {
        if let Some(event) = self.run.events.get_mut(ticket as usize) {
            event.value = value;
        }
    }

    fn introduce_source(&mut self, source: u32, ticket: u32, distance: u32) {
        self.sources.insert(source, (ticket, distance));
    }

    fn decide_byte(&mut self, object: u32, offset: u32, value: u8) {
        if let Some(&(event, distance)) = self.sources.get(&object) {
            let distance = distance + offset;
            self.run.uninitialised.push(UninitialisedByte {
                event,
                distance,
                value,
            });
        }
    }
}

/// Takes [cached steps](Steps) again, for their events.
pub struct Retelling<'r> {
    recorder: Recorder<'r>,
    steps: &'r Steps<'r>,
    script: Script,
    /// The event of the step's atomic access.
    atomic_event: Option<u32>,
}

impl<'r> Retelling<'r> {
    pub fn new(machine: &'r Machine<'r>, steps: &'r Steps<'r>) -> Retelling<'r> {
        Retelling {
            recorder: Recorder::new(machine),
            steps,
            script: Script::default(),
            atomic_event: None,
        }
    }

    /// The number that the run gives the thread.
    pub fn number_of(&self, thread: u32) -> u32 {
        let object = self.steps.store.thread_object(thread);
        self.recorder
            .threads
            .iter()
            .position(|&other| other == object)
            .unwrap_or(0) as u32
    }

    /// Gives the event of its atomic access, if it has one.
    pub fn step(&mut self, thread: u32, id: StepId) -> Option<u32> {
        let (me, machine) = (
            self.steps.store.thread_object(thread),
            self.recorder.machine,
        );
        self.script = self.steps[id].script.clone();
        self.script.fresh.reverse();
        self.recorder.running = self.number_of(thread);
        self.recorder.script = self.script.choices.iter().rev().copied().collect();
        let mut object = std::mem::replace(&mut self.recorder.objects[me as usize], Object::Root);
        if let Object::Thread(thread) = &mut object {
            Interpreter::new(machine, self, thread, me).step();
        }
        self.recorder.objects[me as usize] = object;
        self.atomic_event.take()
    }

    pub fn poke(&mut self, cell: Cell, value: ValueId) {
        self.steps.store.write_back(
            &mut self.recorder.objects[cell.object as usize],
            cell,
            value,
        );
    }

    pub fn finish(self) -> Counterexample {
        self.recorder.run
    }
}

impl Host for Retelling<'_> {
    const IS_DETACHED: bool = true;

    fn get(&mut self, object: u32) -> Flow<&Object> {
        self.recorder.get(object)
    }

    fn get_mut(&mut self, object: u32) -> Flow<&mut Object> {
        self.recorder.get_mut(object)
    }

    fn add(&mut self, object: Object) -> u32 {
        let (
            number,
            Recorder {
                objects, threads, ..
            },
        ) = (
            self.script
                .fresh
                .pop()
                .expect("the step has made it before"),
            &mut self.recorder,
        );
        threads.extend(matches!(object, Object::Thread(_)).then_some(number));
        objects.resize(objects.len().max(number as usize + 1), Object::Root);
        objects[number as usize] = object;
        number
    }

    fn choose(&mut self, count: usize) -> usize {
        self.recorder.choose(count)
    }

    fn sample(&mut self, count: usize, _what: &dyn Fn() -> String) -> usize {
        self.choose(count)
    }

    fn event(&mut self, thread: &Thread) -> u32 {
        self.recorder.event(thread)
    }

    fn withdraw(&mut self, ticket: u32) {
        self.recorder.withdraw(ticket);
    }

    fn decide(&mut self, ticket: u32, value: i64) {
        self.recorder.decide(ticket, value);
    }

    fn introduce_source(&mut self, source: u32, ticket: u32, distance: u32) {
        self.recorder.introduce_source(source, ticket, distance);
    }

    fn decide_byte(&mut self, object: u32, offset: u32, value: u8) {
        self.recorder.decide_byte(object, offset, value);
    }

    fn tell(&mut self, interaction: Interaction) {
        if let Interaction::Atomic { .. } = interaction {
            self.atomic_event = Some(self.recorder.run.events.len() as u32 - 1);
        }
    }

    fn load(&mut self, _cell: Cell) -> Flow<Option<Value>> {
        Ok(self
            .script
            .loaded
            .and_then(|id| self.steps.store.value(id))
            .cloned())
    }

    fn name_of(&self, thread: u32) -> usize {
        self.steps.store.name_of(thread)
    }

    fn thread_named(&self, name: usize) -> Option<u32> {
        self.steps
            .store
            .thread_named(name)
            .filter(|&object| (object as usize) < self.recorder.objects.len())
    }
}

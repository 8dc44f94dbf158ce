//! Takes the steps of a trace again with every object at hand, for their events.

use super::code::Machine;
use super::interpret::{Flow, Host, Interpreter, Stop};
use super::object::{Object, Phase, Thread};
use scoopc_ir::{Counterexample, Event, UninitialisedByte};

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

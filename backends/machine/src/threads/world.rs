//! One state with every object at hand, for single runs.

use super::code::Machine;
use super::interpret::{Deed, Flow, Host, Interpreter, Question, Stop};
use super::narrator::Narrator;
use super::object::{Object, Phase, Thread};
use super::run::Outside;
use scoopc_ir::Event;

/// The objects that may be made before the first collection.
const FIRST_COLLECTION: usize = 1 << 16;

/// Where the answers to questions come from.
pub enum Answers<'w> {
    /// From the script, and else at random, when they are needed.
    Chosen,
    /// This one for the next event.
    Fixed(i64),
    Outside(Outside<'w>),
}

pub struct World<'w> {
    pub machine: &'w Machine<'w>,
    objects: Vec<Object>,
    vacancies: Vec<u32>,
    next_collection: usize,
    /// The threads' objects, in the order of their start.
    pub threads: Vec<u32>,
    pub running: usize,
    pub random: fastrand::Rng,
    /// Choices to come, last first.
    pub script: Vec<u32>,
    pub answers: Answers<'w>,
    pub events: Option<Vec<Event>>,
    pub narrator: Option<Narrator<'w>>,
    pub edges: u64,
}

impl<'w> World<'w> {
    pub fn new(machine: &'w Machine<'w>, random: fastrand::Rng) -> World<'w> {
        let statics = machine
            .code
            .statics
            .iter()
            .map(|it| it.clone().unwrap_or(Object::Root));
        let objects: Vec<Object> = statics
            .chain(super::system::first_objects(machine.code))
            .collect();
        World {
            machine,
            threads: vec![objects.len() as u32 - 1],
            next_collection: objects.len() + FIRST_COLLECTION,
            edges: objects.len() as u64,
            objects,
            vacancies: Vec::new(),
            running: 0,
            random,
            script: Vec::new(),
            answers: Answers::Chosen,
            events: None,
            narrator: None,
        }
    }

    pub fn thread(&self, index: usize) -> &Thread {
        match &self.objects[self.threads[index] as usize] {
            Object::Thread(thread) => thread,
            _ => unreachable!("threads are never collected"),
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = (u32, &Object)> {
        (0..).zip(&self.objects)
    }

    pub fn step(&mut self, index: usize) -> Stop {
        self.with_thread(index, |interpreter| interpreter.step())
    }

    pub fn with_thread(
        &mut self,
        index: usize,
        run: impl FnOnce(&mut Interpreter<'_, Self>) -> Stop,
    ) -> Stop {
        if self.thread(index).phase != Phase::Running {
            return Stop::Ended;
        }
        let me = self.threads[index];
        let Object::Thread(mut thread) =
            std::mem::replace(&mut self.objects[me as usize], Object::Root)
        else {
            return Stop::Nonsense;
        };
        self.running = index;
        let events = self.events.as_ref().map_or(0, Vec::len);
        let mut interpreter = Interpreter::new(self.machine, self, &mut thread, me);
        let (stop, edges) = (run(&mut interpreter), interpreter.edges);
        self.edges += edges + 4;
        if matches!(stop, Stop::Blocked(_)) {
            self.withdraw(events as u32);
        }
        self.objects[me as usize] = Object::Thread(thread);
        if self.objects.len() >= self.next_collection
            && self.vacancies.is_empty()
            && self.narrator.is_none()
        {
            self.collect();
        }
        stop
    }

    /// Frees the numbers of the blocks that nothing refers to.
    fn collect(&mut self) {
        let mut is_reached = vec![false; self.objects.len()];
        let mut pending: Vec<u32> = (0..=self.machine.code.names())
            .chain(self.threads.iter().copied())
            .collect();
        while let Some(object) = pending.pop() {
            if !std::mem::replace(&mut is_reached[object as usize], true) {
                self.objects[object as usize].rename(&mut |it| *pending.push_mut(it));
            }
        }
        self.vacancies = (0..self.objects.len() as u32)
            .filter(|&object| !is_reached[object as usize])
            .collect();
        self.next_collection = 2 * (self.objects.len() - self.vacancies.len()) + FIRST_COLLECTION;
    }
}

impl Host for World<'_> {
    #[inline]
    fn get(&mut self, object: u32) -> Flow<&Object> {
        Ok(&self.objects[object as usize])
    }

    #[inline]
    fn get_mut(&mut self, object: u32) -> Flow<&mut Object> {
        Ok(&mut self.objects[object as usize])
    }

    fn add(&mut self, object: Object) -> u32 {
        let number = self.vacancies.pop().unwrap_or_else(|| {
            self.objects.push(Object::Root);
            self.objects.len() as u32 - 1
        });
        if matches!(object, Object::Thread(_)) {
            self.threads.push(number);
        }
        if let Some(narrator) = &mut self.narrator {
            narrator.introduce(number, &object);
        }
        self.objects[number as usize] = object;
        number
    }

    fn choose(&mut self, count: usize) -> usize {
        self.script.pop().map_or_else(
            || self.random.usize(..count),
            |choice| (choice as usize).min(count - 1),
        )
    }

    fn sample(&mut self, count: usize, _what: &dyn Fn() -> String) -> usize {
        // Small numbers keep runs short, and find most bugs.
        let likely = if self.script.is_empty() && self.random.u8(..8) > 0 {
            count.min(5)
        } else {
            count
        };
        self.choose(likely)
    }

    fn given(&mut self, question: Question) -> Option<i64> {
        match &mut self.answers {
            Answers::Chosen => None,
            Answers::Fixed(answer) => Some(*answer),
            Answers::Outside(outside) => {
                Some(outside.answer(question, self.machine.code.program, &mut self.random))
            }
        }
    }

    #[inline]
    fn event(&mut self, thread: &Thread) -> u32 {
        let Some(events) = &mut self.events else {
            return 0;
        };
        events.push(Event {
            thread: self.running as u32,
            origin: thread.origin(self.machine.code),
            value: 0,
        });
        events.len() as u32 - 1
    }

    fn withdraw(&mut self, ticket: u32) {
        self.events
            .iter_mut()
            .for_each(|all| all.truncate(ticket as usize));
    }

    fn decide(&mut self, ticket: u32, value: i64) {
        if let Some(event) = self
            .events
            .as_mut()
            .and_then(|all| all.get_mut(ticket as usize))
        {
            event.value = value;
        }
    }

    #[inline]
    fn listens(&self) -> bool {
        self.narrator.is_some() || matches!(self.answers, Answers::Outside(_))
    }

    #[inline]
    fn tell(&mut self, thread: &Thread, deed: Deed) {
        match (&mut self.narrator, &mut self.answers) {
            (Some(narrator), _) => narrator.tell(self.running, thread, deed),
            (_, Answers::Outside(outside)) => outside.tell(deed),
            _ => {}
        }
    }

    fn is_single_run(&self) -> bool {
        true
    }
}

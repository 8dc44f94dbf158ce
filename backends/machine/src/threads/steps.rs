//! The steps of threads whose atomic locations are kept elsewhere, each computed once.
//!
//! A step is a function of its thread and of the answers to its questions: what an object holds, which
//! value an atomic read gets, which way a choice goes. So the steps from one state of a thread form a
//! decision tree, which grows as answers turn up.

use super::code::Machine;
use super::interaction::{Cell, Interaction, PlainKind};
use super::interpret::{Fault, Flow, Host, Interpreter, Stop, stop};
use super::object::{Object, Phase, Thread};
use super::store::{Allocation, ComponentId, Objects, Store, ValueId};
use cranelift_entity::{PrimaryMap, entity_impl};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use scoopc_ir::{Kind, Value};
use smallvec::SmallVec;
use std::sync::Arc;

/// Of the values that stand for an input, so many are tried.
const SAMPLES: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StepId(u32);
entity_impl!(StepId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct NodeId(u32);
entity_impl!(NodeId);

#[derive(Clone, Debug, PartialEq)]
pub enum StepEnd {
    Moved,
    /// Nothing has happened. With the thread that it would join.
    Blocked(Option<u32>),
    /// Nothing has happened, and the run may end here.
    Discarded,
    Violation(Kind),
    Unsupported(Arc<str>),
}

/// The answers that a step cannot find in its objects.
#[derive(Clone, Default)]
pub struct Script {
    pub(super) choices: Vec<u32>,
    pub(super) loaded: Option<ValueId>,
    pub(super) fresh: Vec<u32>,
}

pub struct Step {
    pub end: StepEnd,
    pub interactions: Vec<Interaction>,
    /// The objects that it changes. Its own thread comes first.
    pub written: Vec<(u32, ComponentId)>,
    /// A clause, if it has taken one of some values that stand for more.
    pub sampled: Option<Arc<str>>,
    /// Its thread is still in a loop that has an exit.
    pub may_spin: bool,
    /// It makes an object that is no thread.
    pub allocates: bool,
    ends_private_block: bool,
    pub(super) script: Script,
}

impl Step {
    /// What its atomic read has got.
    pub fn loaded(&self) -> Option<ValueId> {
        self.script.loaded
    }
}

#[derive(Clone, Copy)]
enum Question {
    Contents(u32),
    LivingSize(u32),
    /// The number for a new object, after so many of its sort in this step.
    Fresh(Allocation, u32),
    Load(Cell),
    Choice(u32),
}

#[derive(Clone, Copy)]
enum Node {
    Unknown,
    /// With its newest answer and where that leads, which saves most looks into the table.
    Ask(Question, u32, NodeId),
    Leaf(StepId),
}

/// A step, and how many later writes its atomic read passes over.
pub type Alternative = (StepId, u16);

/// The values that a read of a cell may get, the latest first. With none, it gets the block's.
pub type Readable<'r> = &'r dyn Fn(Cell, &mut SmallVec<[ValueId; 8]>);

pub struct Steps<'m> {
    pub store: Store<'m>,
    machine: &'m Machine<'m>,
    nodes: PrimaryMap<NodeId, Node>,
    roots: HashMap<(u32, ComponentId), NodeId>,
    children: HashMap<(NodeId, u32), NodeId>,
    steps: PrimaryMap<StepId, Step>,
    /// The edges that have been interpreted.
    pub edges: u64,
}

impl std::ops::Index<StepId> for Steps<'_> {
    type Output = Step;

    fn index(&self, id: StepId) -> &Step {
        &self.steps[id]
    }
}

/// A walk down one tree.
struct Walk<'w> {
    objects: &'w Objects,
    thread: u32,
    readable: Readable<'w>,
    answers: Answers,
    found: &'w mut Vec<Alternative>,
}

/// Those to the choices and the load of a step so far.
type Answers = SmallVec<[u32; 8]>;

/// What a tree lacks for a state.
pub struct Lack(Lacking);

enum Lacking {
    Path(Answers),
    Value(Cell),
}

impl<'m> Steps<'m> {
    pub fn new(machine: &'m Machine<'m>, store: Store<'m>) -> Steps<'m> {
        Steps {
            store,
            machine,
            nodes: PrimaryMap::new(),
            roots: HashMap::default(),
            children: HashMap::default(),
            steps: PrimaryMap::new(),
            edges: 0,
        }
    }

    /// Adds all that a running thread can do next, unless something must be [supplied](Steps::supply) first.
    pub fn find(
        &self,
        objects: &Objects,
        thread: u32,
        readable: Readable,
        found: &mut Vec<Alternative>,
    ) -> Result<(), Lack> {
        let own = self.store.thread_component(objects, thread);
        let mut walk = Walk {
            objects,
            thread,
            readable,
            answers: Answers::new(),
            found,
        };
        self.descend(&mut walk, self.roots.get(&(thread, own)).copied(), 0)
    }

    #[cold]
    pub fn supply(&mut self, objects: &Objects, thread: u32, Lack(lack): Lack) {
        match lack {
            Lacking::Path(answers) => self.interpret(objects, thread, &answers),
            Lacking::Value(cell) => _ = self.store.peek(objects, cell),
        }
    }

    pub fn apply(&self, objects: &mut Objects, thread: u32, id: StepId) {
        let step = &self.steps[id];
        step.written
            .iter()
            .for_each(|&(object, component)| self.store.set(objects, object, component));
        if step.ends_private_block {
            self.store.reclaim_private_blocks(objects, thread);
        }
    }

    #[inline]
    fn child(&self, node: NodeId, answer: u32) -> Option<NodeId> {
        match self.nodes[node] {
            Node::Ask(_, newest, child) if newest == answer && child != node => Some(child),
            _ => self.children.get(&(node, answer)).copied(),
        }
    }

    fn descend(
        &self,
        walk: &mut Walk,
        mut next: Option<NodeId>,
        staleness: u16,
    ) -> Result<(), Lack> {
        while let Some(node) = next {
            let answer = match self.nodes[node] {
                Node::Unknown => None,
                Node::Leaf(step) => {
                    walk.found.push((step, staleness));
                    return Ok(());
                }
                Node::Ask(Question::Contents(object), ..) => {
                    Some(self.store.component(walk.objects, object).as_u32())
                }
                Node::Ask(Question::LivingSize(object), ..) => {
                    Some(self.store.living_size(walk.objects, object))
                }
                Node::Ask(Question::Fresh(sort, earlier), ..) => {
                    self.store
                        .known_fresh(walk.objects, walk.thread, sort, earlier)
                }
                Node::Ask(Question::Choice(count), ..) => {
                    return (0..count)
                        .try_for_each(|choice| self.branch(walk, node, choice, staleness));
                }
                Node::Ask(Question::Load(cell), ..) => {
                    let mut values = SmallVec::new();
                    (walk.readable)(cell, &mut values);
                    if values.is_empty() {
                        let in_block = self.store.known_peek(walk.objects, cell);
                        values.push(in_block.ok_or(Lack(Lacking::Value(cell)))?);
                    }
                    return (0..).zip(values).try_for_each(|(staleness, value)| {
                        self.branch(walk, node, value.as_u32(), staleness)
                    });
                }
            };
            next = answer.and_then(|answer| self.child(node, answer));
        }
        Err(Lack(Lacking::Path(std::mem::take(&mut walk.answers))))
    }

    fn branch(
        &self,
        walk: &mut Walk,
        node: NodeId,
        answer: u32,
        staleness: u16,
    ) -> Result<(), Lack> {
        walk.answers.push(answer);
        self.descend(walk, self.child(node, answer), staleness)?;
        walk.answers.pop();
        Ok(())
    }

    /// Takes the step as far as the answers go, and adds its path to the tree.
    fn interpret(&mut self, objects: &Objects, number: u32, answers: &[u32]) {
        let me = self.store.thread_object(number);
        let Object::Thread(mut thread) = self.store.object(objects, me).clone() else {
            unreachable!("only a thread takes steps");
        };
        thread.thaw(self.machine.code);
        let mut trial = Trial {
            store: &mut self.store,
            objects,
            thread: number,
            answers: answers.iter(),
            loaded: IndexMap::default(),
            path: Vec::new(),
            open: None,
            interactions: Vec::new(),
            script: Script::default(),
            sampled: None,
        };
        let mut interpreter = Interpreter::new(self.machine, &mut trial, &mut thread, me);
        let (ending, may_spin) = (interpreter.step(), interpreter.may_spin());
        self.edges += interpreter.edges;
        let (path, open) = (std::mem::take(&mut trial.path), trial.open);
        let step = open
            .is_none()
            .then(|| trial.conclude(self.machine, ending, thread, may_spin));
        let own = self.store.thread_component(objects, number);
        let mut node =
            *(self.roots.entry((number, own))).or_insert_with(|| self.nodes.push(Node::Unknown));
        for (question, answer) in path {
            let child = *(self.children.entry((node, answer)))
                .or_insert_with(|| self.nodes.push(Node::Unknown));
            self.nodes[node] = Node::Ask(question, answer, child);
            node = child;
        }
        // Another job may have supplied it meanwhile.
        if let Node::Unknown = self.nodes[node] {
            self.nodes[node] = match (step, open) {
                (Some(step), _) => Node::Leaf(self.steps.push(step)),
                (None, question) => Node::Ask(
                    question.expect("a step that has no end has a question"),
                    0,
                    node,
                ),
            };
        }
    }
}

/// One attempt at a step.
struct Trial<'t, 'm> {
    store: &'t mut Store<'m>,
    objects: &'t Objects,
    thread: u32,
    answers: std::slice::Iter<'t, u32>,
    /// The objects that it has looked at. One that it has changed is owned.
    loaded: IndexMap<u32, Option<Object>, FixedState>,
    path: Vec<(Question, u32)>,
    /// The first question that the walk has no answer to. What follows it counts for nothing.
    open: Option<Question>,
    interactions: Vec<Interaction>,
    script: Script,
    sampled: Option<Arc<str>>,
}

impl Trial<'_, '_> {
    fn note(&mut self, question: Question, answer: u32) {
        if self.open.is_none() {
            self.path.push((question, answer));
        }
    }

    fn ask_walk(&mut self, question: Question) -> Option<u32> {
        let answer = self.answers.next().copied();
        match answer {
            Some(answer) => self.note(question, answer),
            None => self.open = self.open.or(Some(question)),
        }
        answer
    }

    fn look_at(&mut self, object: u32) {
        if !self.loaded.contains_key(&object) {
            self.note(
                Question::Contents(object),
                self.store.component(self.objects, object).as_u32(),
            );
            self.loaded.insert(object, None);
        }
    }

    fn conclude(self, machine: &Machine, ending: Stop, mut thread: Thread, may_spin: bool) -> Step {
        let Trial {
            store,
            thread: number,
            loaded,
            mut interactions,
            script,
            sampled,
            ..
        } = self;
        let end = match ending {
            Stop::Fault(Fault::Violation(kind)) => StepEnd::Violation(kind),
            Stop::Gap(clause) => StepEnd::Unsupported(clause.into()),
            Stop::Blocked(threads) => StepEnd::Blocked(threads.first().copied()),
            Stop::Halt if thread.depth > 0 => StepEnd::Discarded,
            Stop::Halt => {
                thread = Thread {
                    phase: Phase::Halting,
                    ..Thread::default()
                };
                StepEnd::Moved
            }
            Stop::Pause | Stop::Ended => StepEnd::Moved,
            Stop::Fault(Fault::Conflict(_) | Fault::WrongGuess(_)) | Stop::Nonsense => {
                unreachable!("no marks are left, and all objects are real")
            }
        };
        merge_plain_accesses(&mut interactions);
        let allocates = script
            .fresh
            .iter()
            .any(|&object| store.thread_of(object).is_none());
        let (mut written, mut ends_private_block) = (Vec::new(), false);
        if end == StepEnd::Moved {
            let changed = loaded
                .into_iter()
                .filter_map(|(object, body)| Some((object, body?)));
            for (object, mut body) in [(store.thread_object(number), Object::Thread(thread))]
                .into_iter()
                .chain(changed)
            {
                match &mut body {
                    Object::Thread(thread) => *thread = thread.frozen(machine.code),
                    Object::Block(block) => {
                        ends_private_block |= !block.is_alive && store.is_private(block.declaration)
                    }
                    _ => {}
                }
                written.push((object, store.intern(object, body)));
            }
        }
        Step {
            end,
            interactions,
            written,
            sampled,
            may_spin,
            allocates,
            ends_private_block,
            script,
        }
    }
}

/// Between two actions that synchronise, only the bytes of the plain accesses matter.
fn merge_plain_accesses(interactions: &mut Vec<Interaction>) {
    let key = |interaction: &Interaction| match *interaction {
        Interaction::Plain {
            cell,
            kind,
            may_race,
        } => Some((kind, may_race, cell)),
        _ => None,
    };
    for run in
        interactions.chunk_by_mut(|first, second| key(first).is_some() && key(second).is_some())
    {
        run.sort_unstable_by_key(key);
    }
    interactions.dedup_by(|later, earlier| extend(earlier, later));
}

/// Makes one plain access stand for a like one that starts within it or at its end.
fn extend(earlier: &mut Interaction, later: &Interaction) -> bool {
    let (
        Interaction::Plain {
            cell,
            kind,
            may_race,
        },
        &Interaction::Plain {
            cell: next,
            kind: next_kind,
            may_race: next_may_race,
        },
    ) = (earlier, later)
    else {
        return false;
    };
    let joins = (cell.object, *kind, *may_race) == (next.object, next_kind, next_may_race)
        && (cell.start..=cell.end).contains(&next.start);
    if joins {
        cell.end = cell.end.max(next.end);
    }
    joins
}

impl Host for Trial<'_, '_> {
    const IS_DETACHED: bool = true;

    fn get(&mut self, object: u32) -> Flow<&Object> {
        self.look_at(object);
        Ok(self.loaded[&object]
            .as_ref()
            .unwrap_or_else(|| self.store.object(self.objects, object)))
    }

    fn get_mut(&mut self, object: u32) -> Flow<&mut Object> {
        self.look_at(object);
        Ok(self.loaded[&object]
            .get_or_insert_with(|| self.store.object(self.objects, object).clone()))
    }

    fn add(&mut self, object: Object) -> u32 {
        let sort = self.store.allocation_of(&object);
        let is_like = |(question, _): &&(Question, u32)| matches!(question, Question::Fresh(other, _) if *other == sort);
        let earlier = match self.path.iter().rfind(is_like) {
            Some((Question::Fresh(_, earlier), _)) => earlier + 1,
            _ => 0,
        };
        let number = self.store.fresh(self.objects, self.thread, sort, earlier);
        self.note(Question::Fresh(sort, earlier), number);
        if let (Object::Block(block), Allocation::Shared) = (&object, sort) {
            let cell = Cell {
                object: number,
                start: 0,
                end: block.size(),
            };
            self.tell(Interaction::Plain {
                cell,
                kind: PlainKind::Write,
                may_race: true,
            });
        }
        self.loaded.insert(number, Some(object));
        self.script.fresh.push(number);
        number
    }

    fn choose(&mut self, count: usize) -> usize {
        let choice = self.ask_walk(Question::Choice(count as u32)).unwrap_or(0);
        self.script.choices.push(choice);
        choice as usize
    }

    fn sample(&mut self, count: usize, what: &dyn Fn() -> String) -> usize {
        self.sampled.get_or_insert_with(|| what().into());
        self.choose(count.min(SAMPLES))
    }

    fn has_given_up(&self) -> bool {
        self.open.is_some()
    }

    fn tell(&mut self, interaction: Interaction) {
        const RECENT: usize = 8;
        let recent = self.interactions.iter_mut().rev().take(RECENT);
        if !recent
            .take_while(|earlier| matches!(earlier, Interaction::Plain { .. }))
            .any(|earlier| extend(earlier, &interaction))
        {
            self.interactions.push(interaction);
        }
    }

    fn living_size(&mut self, object: u32) -> Flow<u32> {
        let size = self.store.living_size(self.objects, object);
        self.note(Question::LivingSize(object), size);
        Ok(size)
    }

    fn load(&mut self, cell: Cell) -> Flow<Option<Value>> {
        let Some(answer) = self.ask_walk(Question::Load(cell)) else {
            return stop(Stop::Pause);
        };
        self.script.loaded = Some(ValueId::from_u32(answer));
        Ok(self.store.value(ValueId::from_u32(answer)).cloned())
    }

    fn name_of(&self, thread: u32) -> usize {
        self.store.name_of(thread)
    }

    fn thread_named(&self, name: usize) -> Option<u32> {
        self.store.thread_named(name)
    }
}

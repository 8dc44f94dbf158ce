//! Tells a run in the words of the source: what threads do to one another, and how it ends.

use super::block::Mark;
use super::code::Code;
use super::interpret::{Deed, Fault, Stop, users_frame};
use super::object::{Object, Thread};
use super::run::Printer;
use super::world::World;
use crate::Ending;
use foldhash::{HashMap, HashSet};
use scoopc_ir::*;

/// Stands for the thread with the following number, until its function is known.
const THREAD: char = '\u{1}';

/// With more notes before the first thread starts, their writes are left out.
const MAX_PREPARATION: usize = 12;

struct Note {
    thread: usize,
    span: Span,
    action: String,
    change: Option<Change>,
    /// The object, if the note matters only where another thread touches that too.
    access: Option<(u32, bool)>,
    passage: Passage,
}

/// A place that a thread passes, as a witness for another tool names it.
pub struct Landmark {
    pub thread: usize,
    pub position: Position,
    pub passage: Passage,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Passage {
    /// It starts the next thread.
    Start,
    /// A call gives this value.
    Input(String),
    /// It moves after another thread has.
    Switch,
    Fault,
}

pub struct Narrator<'c> {
    code: &'c Code<'c>,
    printer: Option<Printer<'c>>,
    notes: Vec<Note>,
    /// The declaration of each block that was allocated, and its number among those on the heap.
    blocks: HashMap<u32, (BlockId, usize)>,
    heap_blocks: usize,
    /// The position of each thread's object, and the thread that last had each name.
    threads: HashMap<u32, usize>,
    named: HashMap<u32, usize>,
    /// The function that each thread was started with.
    functions: HashMap<usize, &'c str>,
    /// The condition variables that threads wait on, until a signal comes.
    unsignalled: HashMap<usize, Value>,
}

impl<'c> Narrator<'c> {
    pub fn new(code: &'c Code<'c>, printer: Option<Printer<'c>>) -> Narrator<'c> {
        let threads = HashMap::from_iter([(code.names() + 1, 0)]);
        let (blocks, named, functions, unsignalled) = Default::default();
        Narrator {
            code,
            printer,
            notes: Vec::new(),
            blocks,
            heap_blocks: 0,
            threads,
            named,
            functions,
            unsignalled,
        }
    }

    pub fn interruption(&mut self) -> Option<String> {
        self.printer.as_mut()?.console.interruption()
    }

    pub fn introduce(&mut self, number: u32, object: &Object) {
        match object {
            Object::Block(block) => {
                self.heap_blocks += usize::from(
                    self.code.program.blocks[block.declaration].storage == Storage::Heap,
                );
                self.blocks
                    .insert(number, (block.declaration, self.heap_blocks));
            }
            Object::Thread(thread) => {
                // The library's first procedure gets the user's function before its argument.
                let function = thread.values.first().and_then(Value::object);
                let block =
                    function.and_then(|it| self.code.program.blocks.get(BlockId::from_u32(it)));
                self.functions
                    .extend(block.map(|it| (self.threads.len(), &it.name[..])));
                self.named.insert(thread.name, self.threads.len());
                self.threads.insert(number, self.threads.len());
            }
            _ => {}
        }
    }

    /// The variable or the part of one that is at the address.
    fn place(&self, address: &Value, is_whole: bool) -> String {
        let Some(object) = address.object() else {
            return "memory".to_owned();
        };
        let (declaration, number) = self
            .blocks
            .get(&object)
            .copied()
            .unwrap_or((BlockId::from_u32(object), 0));
        let Some(block) = self.code.program.blocks.get(declaration) else {
            return "memory".to_owned();
        };
        let name = if block.storage == Storage::Heap {
            format!("heap#{number}")
        } else {
            block.name.clone()
        };
        let path = block.shape.path(address.bits() as u32);
        // The members of the library's types are no part of the story.
        let path = path.split(".__").next().unwrap_or_default();
        if is_whole && address.bits() == 0 {
            name
        } else {
            name + path
        }
    }

    fn show(&self, ty: Type, value: &Value) -> String {
        match ty {
            Type::Int(int) => int.widen(value.bits()).to_string(),
            Type::F32 | Type::F64 => value.as_real().to_string(),
            Type::Addr if value.object().is_some() => format!("&{}", self.place(value, true)),
            Type::Addr if value.bits() == 0 => "NULL".to_owned(),
            _ => value.bits().to_string(),
        }
    }

    fn meet(&mut self, index: usize, thread: &Thread) {
        let mut procs = thread.frames.iter().map(|frame| frame.proc);
        if let Some(proc) = procs.find(|&proc| self.code.program.procs[proc].routine.is_some()) {
            self.functions
                .entry(index)
                .or_insert(&self.code.program.procs[proc].name);
        }
    }

    pub fn tell(&mut self, index: usize, thread: &Thread, deed: Deed) {
        let program = self.code.program;
        self.meet(index, thread);
        let span = users_frame(program, thread).1;
        let (mut change, mut access) = (None, None);
        let passage = match deed {
            Deed::OnThread("starts", _) => Passage::Start,
            Deed::Input(input, value) if program.inputs[input].description.ends_with("()`") => {
                Passage::Input(self.show(program.inputs[input].ty, value))
            }
            _ => Passage::Switch,
        };
        let action = match deed {
            Deed::Output(text) => return self.printer.iter_mut().for_each(|it| it.print(text)),
            Deed::Sleep(_) => return,
            Deed::Input(input, value)
                if value.bits() == 0
                    && !program.inputs[input]
                        .description
                        .starts_with(['`', 'a', 'w']) =>
            {
                return;
            }
            Deed::Input(input, value) => format!(
                "takes {} for {}",
                self.show(program.inputs[input].ty, value),
                program.inputs[input].description
            ),
            Deed::Read(address, ty, value) => {
                access = address.object().map(|it| (it, false));
                format!(
                    "reads {} = {}",
                    self.place(address, false),
                    self.show(ty, value)
                )
            }
            Deed::Write(address, ty, old, new) => {
                let (name, old) = (
                    self.place(address, false),
                    old.map_or("?".to_owned(), |it| self.show(ty, &it)),
                );
                access = address.object().map(|it| (it, true));
                format!(
                    "writes {}",
                    change
                        .insert(Change {
                            name,
                            old,
                            new: self.show(ty, new)
                        })
                        .name
                )
            }
            Deed::OnAddress(verb, address) => {
                let mut manner = "";
                match verb {
                    "waits on" => drop(self.unsignalled.insert(index, address.clone())),
                    "signals" | "broadcasts on" => self.unsignalled.retain(|_, it| it != address),
                    "wakes from" if self.unsignalled.remove(&index).is_some() => {
                        manner = " without a signal, which POSIX allows"
                    }
                    "copies to" | "fills" => access = address.object().map(|it| (it, true)),
                    _ => {}
                }
                format!(
                    "{verb} {}{manner}",
                    self.place(address, matches!(verb, "frees" | "copies to" | "fills"))
                )
            }
            Deed::OnThread("ends", _) => return,
            Deed::OnThread(verb, number) => {
                let known = if verb == "joins" {
                    &self.named
                } else {
                    &self.threads
                };
                format!("{verb} {THREAD}{}", known.get(&number).unwrap_or(&0))
            }
        };
        if program.is_users(span) {
            self.notes.push(Note {
                thread: index,
                span,
                action,
                change,
                access,
                passage,
            });
        }
    }

    fn thread_name(&self, index: usize) -> String {
        let function = self.functions.get(&index).unwrap_or(&"thread");
        if index == 0 {
            "main".to_owned()
        } else {
            format!("{function}#{index}")
        }
    }

    /// The notes that matter, with those of one thread at one line joined.
    fn steps(&self) -> Vec<Step> {
        let (mut first_user, mut shared, mut written) =
            (HashMap::default(), HashSet::default(), HashSet::default());
        let start = self
            .notes
            .iter()
            .position(|note| note.action.contains(THREAD))
            .unwrap_or(0);
        for (position, note) in self.notes.iter().enumerate() {
            let Some((object, is_write)) = note.access else {
                continue;
            };
            shared.extend(
                Some(object)
                    .filter(|_| *first_user.entry(object).or_insert(note.thread) != note.thread),
            );
            written.extend(Some(object).filter(|_| is_write && position >= start));
        }
        let is_alone = self.threads.len() == 1;
        let is_idle = |change: &Change| change.old == change.new;
        let matters = |&(position, note): &(usize, &Note)| {
            note.access.is_none_or(|(object, is_write)| {
                if is_alone {
                    is_write && !note.change.as_ref().is_some_and(is_idle)
                } else if is_write {
                    // Threads show what they read of a long preparation.
                    shared.contains(&object) && (position >= start || start <= MAX_PREPARATION)
                } else {
                    shared.contains(&object)
                        && position >= start
                        && (written.contains(&object) || start > MAX_PREPARATION)
                }
            })
        };
        let mut steps = Vec::<Step>::new();
        for (_, note) in self.notes.iter().enumerate().filter(matters) {
            let action = match note.action.split_once(THREAD) {
                Some((verb, number)) => {
                    format!("{verb}{}", self.thread_name(number.parse().unwrap_or(0)))
                }
                None => note.action.clone(),
            };
            let (processor, position) = (
                self.thread_name(note.thread),
                self.code.program.position(note.span),
            );
            let is_same_line = |last: &&mut Step| {
                last.processor == processor
                    && last.position.line == position.line
                    && last.position.file == position.file
                    && last.action.len() < 60
            };
            match steps.last_mut().filter(is_same_line) {
                Some(last) if last.action.ends_with(&action) && note.change.is_none() => {}
                Some(last) => last.action = format!("{}, {action}", last.action),
                None => steps.push(Step {
                    processor,
                    position,
                    action,
                    changes: Vec::new(),
                }),
            }
            steps.last_mut().into_iter().for_each(|last| {
                last.changes
                    .extend(note.change.clone().filter(|it| !is_idle(it)))
            });
        }
        steps
    }

    /// Learns of what a run that was not followed has made.
    fn catch_up(&mut self, world: &World) {
        if self.printer.is_none() {
            world
                .objects()
                .filter(|it| matches!(it.1, Object::Block(_)))
                .for_each(|(number, object)| self.introduce(number, object));
            self.threads = world.threads.iter().copied().zip(0..).collect();
        }
        (0..world.threads.len()).for_each(|index| self.meet(index, world.thread(index)));
    }

    /// The run up to a fault of the thread with this index.
    pub fn landmarks(&self, world: &World, index: usize, fault: &Fault) -> Vec<Landmark> {
        let program = self.code.program;
        let mut ends = vec![(index, users_frame(program, world.thread(index)).1)];
        let mut notes = Vec::from_iter(&self.notes);
        if let &Fault::Race(object, _, mark) = fault {
            // The other thread stops before its access.
            let (rival, span) = self.source_of(world, index, object, mark);
            let access = notes
                .iter()
                .rposition(|note| (note.thread, note.span) == (rival, span));
            let mut positions = 0..;
            notes.retain(|note| positions.next() < access || note.thread != rival);
            ends.insert(0, (rival, span));
        }
        let mut last = 0;
        notes.retain(|note| {
            std::mem::replace(&mut last, note.thread) != note.thread
                || note.passage != Passage::Switch
        });
        let passed = notes
            .into_iter()
            .map(|note| (note.thread, note.span, note.passage.clone()));
        let all = passed.chain(
            ends.into_iter()
                .map(|(thread, span)| (thread, span, Passage::Fault)),
        );
        all.map(|(thread, span, passage)| Landmark {
            thread,
            position: program.position(span),
            passage,
        })
        .collect()
    }

    pub fn conclude_with_fault(
        mut self,
        world: &World,
        index: usize,
        fault: Fault,
    ) -> (Ending, Trace) {
        self.catch_up(world);
        let program = self.code.program;
        let span = users_frame(program, world.thread(index)).1;
        let (kind, action) = match fault {
            Fault::Violation(kind, ref what) => (kind, format!("fails: {what}")),
            Fault::Race(object, own, other) => {
                let place = self.place(
                    &Value::Address {
                        object,
                        offset: own.start.max(other.start).into(),
                    },
                    false,
                );
                let (rival, at) = self.source_of(world, index, object, other);
                let rival = format!(
                    "the {} by {} at {}",
                    other.touch.noun(),
                    self.thread_name(rival),
                    program.position(at).short()
                );
                (
                    Kind::DataRace,
                    format!("{}s {place}, in a race with {rival}", own.touch.noun()),
                )
            }
            Fault::Conflict(_) => return (Ending::Finished, Trace::default()),
        };
        // The other access of a race belongs in the story, though it is the only one so far.
        if let Fault::Race(object, ..) = fault {
            self.notes
                .iter_mut()
                .filter(|note| note.access.is_some_and(|it| it.0 == object))
                .rev()
                .take(MAX_PREPARATION)
                .for_each(|note| note.access = None);
        }
        let mut steps = self.steps();
        steps.push(Step {
            processor: self.thread_name(index),
            position: program.position(span),
            action,
            changes: Vec::new(),
        });
        (
            Ending::Violated(kind),
            Trace {
                steps,
                ..Trace::default()
            },
        )
    }

    /// The thread that has left the mark, and the user's line that made the access.
    fn source_of(&self, world: &World, own: usize, object: u32, mark: Mark) -> (usize, Span) {
        let program = self.code.program;
        let rival = (0..world.threads.len())
            .find(|&it| it != own && world.thread(it).marks.contains(&(object, mark)))
            .unwrap_or(0);
        let span = program.procs[mark.site.0].locations[mark.site.1].edges[0].span;
        let noted = self
            .notes
            .iter()
            .rfind(|note| note.thread == rival && note.access.is_some_and(|it| it.0 == object));
        (
            rival,
            noted
                .filter(|_| !program.is_users(span))
                .map_or(span, |note| note.span),
        )
    }

    pub fn conclude_with_deadlock(mut self, world: &mut World, stuck: &[usize]) -> (Ending, Trace) {
        self.catch_up(world);
        let program = self.code.program;
        let waits = stuck.iter().map(|&index| {
            let others = if let Stop::Blocked(others) = world.step(index) {
                others
            } else {
                Vec::new()
            };
            let mut others: Vec<String> = others
                .iter()
                .filter_map(|it| Some(self.thread_name(*self.threads.get(it)?)))
                .collect();
            let thread = world.thread(index);
            let (proc, span) = users_frame(program, thread);
            let top = thread.frames.last().and_then(|top| {
                Some((
                    top,
                    program.procs[top.proc].locations[top.loc].edges.first()?,
                ))
            });
            let at = |address: &Expr| {
                top.map_or(String::new(), |it| {
                    self.place(&address.eval(&thread.values[it.0.base as usize..]), false)
                })
            };
            let waits = match top.map(|it| &it.1.action) {
                Some(Action::Thread(ThreadAction::Lock(address, _))) => {
                    format!("to lock {}", at(address))
                }
                Some(Action::Thread(ThreadAction::Park(address))) => {
                    format!("for a signal on {}", at(address))
                }
                Some(Action::Thread(ThreadAction::Join { .. })) => {
                    format!("for {} to end", std::mem::take(&mut others).concat())
                }
                _ => format!(
                    "in `{}`",
                    top.map_or("", |it| &program.procs[it.0.proc].name)
                ),
            };
            Wait {
                processor: self.thread_name(index),
                position: program.position(span),
                routine: program.procs[proc].name.clone(),
                waits,
                held_by: others,
            }
        });
        let waits = waits.collect();
        (
            Ending::Violated(Kind::Deadlock),
            Trace {
                steps: self.steps(),
                waits,
                loop_start: None,
            },
        )
    }
}

//! Tells a run in the words of the source: what threads do to one another, and how it ends.

mod ending;
mod landmarks;
mod names;
mod steps;

pub use landmarks::{Landmark, Passage};

use super::code::Code;
use super::interpret::{Deed, users_frame};
use super::object::Thread;
use super::run::Printer;
use foldhash::HashMap;
use scoopc_ir::*;

/// Stands for the thread with the following number, until its function is known.
const THREAD: char = '\u{1}';

struct Note {
    thread: usize,
    span: Span,
    action: String,
    change: Option<Change>,
    /// The object, if the note matters only where another thread touches that too.
    access: Option<(u32, bool)>,
    passage: Passage,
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
            // The library's own bookkeeping.
            Deed::Read(address, ..) | Deed::Write(address, ..)
                if self.place(address, true).starts_with("__scoopc_") =>
            {
                return;
            }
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
}

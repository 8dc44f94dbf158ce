//! Tells a run in the words of the source: what threads do to one another, and how it ends.

mod ending;
mod landmarks;
mod names;
mod operands;
mod privacy;
mod steps;

pub use landmarks::{Landmark, Passage};
pub use names::place;

use crate::clock::Epoch;
use crate::interpret::{Break, Flow, Turn};
use crate::older_writes::{Author, Surprise};
use foldhash::HashMap;
use names::{is_bookkeeping, show, thread_name};
use operands::Operands;
use privacy::{LibraryUse, Owners, object_of_call};
use scoopc_ir::*;
use scoopc_schedule::Actor;

struct Note {
    thread: Actor,
    epoch: Epoch,
    /// Those of the run before it.
    edges: u64,
    span: Span,
    action: String,
    /// Of what it accesses, locks or signals.
    address: u64,
    /// The thread whose name follows the action.
    object: Option<Actor>,
    /// The threads that its signal or its unlock lets go on.
    woken: Vec<Actor>,
    change: Option<Change>,
    /// The start of a block and whether it is written, if the note matters only where another thread
    /// touches that block too.
    access: Option<(u64, bool)>,
    in_library: Option<LibraryUse>,
    passage: Passage,
}

pub struct Narrator<'p> {
    program: &'p Program,
    /// How many edges at the start of the run are not told.
    untold: u64,
    notes: Vec<Note>,
    owners: Owners,
    operands: Operands,
    /// The condition variables that threads wait on, until a signal comes.
    unsignalled: HashMap<Actor, u64>,
}

impl<'p> Narrator<'p> {
    pub fn new(program: &'p Program, untold: u64) -> Narrator<'p> {
        Narrator {
            program,
            untold,
            notes: Vec::new(),
            owners: Owners::default(),
            operands: Operands::default(),
            unsignalled: HashMap::default(),
        }
    }

    /// Takes the thread's next edge, and makes notes of what it does.
    pub fn tell_edge(&mut self, turn: &mut Turn) -> Flow {
        let top = turn.thread.frames.last().copied();
        let edge = top.and_then(|top| top.edge(self.program));
        top.into_iter()
            .for_each(|top| self.operands.watch(turn, top));
        let in_library = top
            .zip(edge)
            .and_then(|(top, edge)| self.owners.watch(turn, top, edge));
        let is_told = |edge: &&Edge| {
            matches!(
                edge.action,
                Action::Memory(_) | Action::Thread(_) | Action::Havoc(..)
            )
        };
        let Some((top, edge)) = top.zip(edge.filter(is_told)) else {
            return self.step(turn);
        };
        let (action, span) = (&edge.action, turn.thread.place(self.program).1);
        let (operands, ty) = (
            turn.operands(top, action),
            turn.image.accessed_type(top.proc, action),
        );
        let held = |turn: &Turn| {
            let (memory, size) = (&turn.world.memory, self.program.size_of(ty));
            (size > 0 && memory.allows(operands[0], size.into(), false))
                .then(|| ty.loaded(memory.load(operands[0], size)))
        };
        let (old, epoch, edges) = (held(turn), turn.thread.clock.epoch, turn.world.edges);
        let is_unused = turn.image.is_unused_input(top.proc, edge);
        let awake = turn.world.woken.len();
        self.step(turn)?;
        let surprise = turn
            .world
            .older_writes
            .as_mut()
            .and_then(|writes| writes.surprise.take());
        if is_unused || !self.program.is_users(span) {
            return Ok(());
        }
        let result = action
            .defined()
            .map_or(0, |var| turn.thread.slots[top.slot(var)]);
        if surprise.is_some() && matches!(action, Action::Memory(MemoryAction::Read(..))) {
            self.operands.correct_last_read(turn, result);
        }
        let is_release = matches!(
            action,
            Action::Thread(ThreadAction::Notify { .. } | ThreadAction::Unlock(_))
        );
        let woken = turn
            .world
            .woken
            .get(awake..)
            .filter(|_| is_release)
            .unwrap_or_default();
        let blank = || Note {
            thread: turn.me,
            epoch,
            edges,
            span,
            action: String::new(),
            address: operands[0],
            object: None,
            woken: woken.to_vec(),
            change: None,
            access: None,
            in_library,
            passage: Passage::Switch,
        };
        match action {
            Action::Memory(MemoryAction::New { .. }) => self.owners.note_allocation(turn, result),
            // The library's queue of waiters is the first word of a condition variable.
            Action::Memory(_)
                if let Some(LibraryUse { function, .. }) = in_library
                    && ty == Type::Addr
                    && object_of_call(&turn.thread, turn.world) == Some(operands[0]) =>
            {
                let function = &self.program.procs[function].name;
                let object = place(turn.world, operands[0], false);
                if !function.ends_with("_init") {
                    let action = format!("calls `{function}` on {object}");
                    self.notes.push(Note { action, ..blank() });
                }
            }
            Action::Memory(MemoryAction::Read(..))
                if in_library.is_some() && is_bookkeeping(turn.world, operands[0]) => {}
            Action::Memory(action) if let Some(surprise) = surprise => {
                self.tell_surprise(turn, action, ty, [operands[0], result], surprise, blank())
            }
            Action::Memory(action) => {
                self.tell_access(turn, action, ty, operands, old.zip(held(turn)), blank)
            }
            Action::Thread(action) => {
                self.tell_synchronisation(turn, action, operands[0], result, blank())
            }
            Action::Havoc(_, input) => {
                self.tell_input(turn, &self.program.inputs[*input], result, blank())
            }
            _ => {}
        }
        Ok(())
    }

    /// A region that has to wait has not happened.
    fn step(&mut self, turn: &mut Turn) -> Flow {
        let was_in_region = turn.world.region.is_open();
        let result = turn.step();
        if was_in_region && let Err(Break::Blocked(_)) = result {
            self.notes.truncate(
                self.notes
                    .partition_point(|note| note.edges < turn.world.region.began_at),
            );
        }
        result
    }

    fn tell_input(&mut self, turn: &Turn, input: &Input, value: u64, note: Note) {
        if input.kind == InputKind::UndefinedCall {
            let action = format!(
                "passes over `{}`, which has no definition",
                input.description
            );
            return self.notes.push(Note {
                action,
                passage: Passage::Switch,
                ..note
            });
        }
        let is_usual = value == 0 && !input.description.starts_with(['`', 'a', 'w']);
        if is_usual
            || matches!(
                input.kind,
                InputKind::AnyLayout
                    | InputKind::SoleRun
                    | InputKind::Reuse
                    | InputKind::StandIn
                    | InputKind::Approximation
                    | InputKind::FineClock
                    | InputKind::Leak
            )
            || input.kind == InputKind::Spurious && value == 0
        {
            return;
        }
        let shown = show(turn.world, input.ty, value);
        self.notes.push(Note {
            action: match input.description.strip_prefix("whether ") {
                Some(clause) if value == 1 => format!("finds that {clause}"),
                _ => format!("takes {shown} for {}", input.description),
            },
            passage: if input.description.ends_with("()`") {
                Passage::Input(shown)
            } else {
                Passage::Switch
            },
            ..note
        });
    }

    /// An atomic access that comes before a write which has been made.
    fn tell_surprise(
        &mut self,
        turn: &Turn,
        action: &MemoryAction,
        ty: Type,
        [address, read]: [u64; 2],
        Surprise { seen, missed }: Surprise,
        note: Note,
    ) {
        let (world, name) = (&*turn.world, place(turn.world, address, false));
        let by = |author: Option<Author>| match author {
            Some(Author {
                thread,
                span: Some(span),
            }) => format!(
                "{}'s write at {}",
                thread_name(world, thread),
                self.program.position(span).short()
            ),
            Some(Author { thread, span: None }) => {
                format!("an earlier write by {}", thread_name(world, thread))
            }
            None => "its value before any atomic write".to_owned(),
        };
        let (newer, value) = (by(missed.0), show(world, ty, missed.1));
        let action = match action {
            MemoryAction::Write(..) => {
                format!("writes {name}, which all threads see before {newer}")
            }
            _ => format!(
                "reads {name} = {}, {}{}: no release and acquire order the {value} of {newer} before this {} read",
                show(world, ty, read),
                if seen.is_some() { "from " } else { "" },
                by(seen),
                action.order()
            ),
        };
        self.notes.push(Note { action, ..note });
    }

    /// `values` are those at the address, before and after.
    fn tell_access(
        &mut self,
        turn: &Turn,
        action: &MemoryAction,
        ty: Type,
        [address, second, size]: [u64; 3],
        values: Option<(u64, u64)>,
        blank: impl Fn() -> Note,
    ) {
        use MemoryAction::*;
        let (world, (old, new)) = (&*turn.world, values.unwrap_or_default());
        // The order of addresses is no event of the program's.
        if place(world, address, true).starts_with("__scoopc_") {
            return;
        }
        let (name, block) = (
            place(world, address, false),
            world.memory.living_block(address).map(|it| it.start),
        );
        let mut tell = |action: String, is_write, change| {
            self.notes.push(Note {
                action,
                change,
                access: block.map(|it| (it, is_write)),
                ..blank()
            })
        };
        if let Read(..) | Update { .. } | CompareSwap { .. } = action {
            tell(
                format!("reads {name} = {}", show(world, ty, old)),
                false,
                None,
            );
        }
        let whole = || place(world, address, true);
        match action {
            CompareSwap { .. } if old != second => {}
            Write(..) | Update { .. } | CompareSwap { .. } => {
                let (old, new) = (show(world, ty, old), show(world, ty, new));
                tell(
                    format!("writes {name}"),
                    true,
                    Some(Change { name, old, new }),
                )
            }
            Free(_) if address != 0 => tell(format!("frees {}", whole()), true, None),
            Copy { .. } if size != 0 => tell(format!("copies to {}", whole()), true, None),
            Fill { .. } if size != 0 => tell(format!("fills {}", whole()), true, None),
            _ => {}
        }
    }

    fn tell_synchronisation(
        &mut self,
        turn: &Turn,
        action: &ThreadAction,
        operand: u64,
        result: u64,
        note: Note,
    ) {
        use ThreadAction::*;
        let on_thread =
            |verb: &str, name: u64, passage| (verb.to_owned(), Some(name as Actor - 1), passage);
        let on_lock = |verb: &str, manner: &str| {
            (
                format!("{verb} {}{manner}", place(turn.world, operand, false)),
                None,
                Passage::Switch,
            )
        };
        let (action, object, passage) = match *action {
            Spawn { .. } => on_thread("starts", turn.world.threads.len() as u64, Passage::Start),
            Join { .. } => on_thread("joins", operand, Passage::Switch),
            TryLock(..) if result == 0 => on_lock("fails to lock", ""),
            Lock(_, LockMode::Shared) | TryLock(_, _, LockMode::Shared) => {
                on_lock("locks for reading", "")
            }
            Lock(..) | TryLock(..) => on_lock("locks", ""),
            Unlock(_) => on_lock("unlocks", ""),
            Enlist(_) => {
                self.unsignalled.insert(turn.me, operand);
                on_lock("waits on", "")
            }
            Park(_) if self.unsignalled.remove(&turn.me).is_some() => {
                on_lock("wakes from", " without a signal, which POSIX allows")
            }
            Withdraw(_) if self.unsignalled.remove(&turn.me).is_some() => {
                on_lock("stops waiting on", "")
            }
            Park(_) | Withdraw(_) => on_lock("wakes from", ""),
            Notify { all, .. } => {
                self.unsignalled.retain(|_, it| *it != operand);
                on_lock(if all { "broadcasts on" } else { "signals" }, "")
            }
            _ => return,
        };
        // The library looks at a lock's first word before it uses the lock.
        let look = format!("reads {} =", place(turn.world, operand, false));
        self.notes.pop_if(|last| {
            (last.thread, last.span) == (note.thread, note.span) && last.action.starts_with(&look)
        });
        self.notes.push(Note {
            action,
            object,
            passage,
            ..note
        });
    }
}

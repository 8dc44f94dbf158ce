//! The parts of a state: blocks, threads, and the table of threads' names.

use super::affine::Affine;
use super::block::{Block, Mark};
use super::coarse::Guard;
use super::code::{Code, Site};
use cranelift_entity::EntityRef;
use scoopc_ir::{InputId, Loc, Origin, ProcId, Value, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub proc: ProcId,
    /// In a caller, the location of the call.
    pub loc: Loc,
    /// Where its variables start in [`Thread::values`].
    pub base: u32,
}

/// A variable whose input has not been chosen yet, beyond these bounds of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpenInput {
    /// In [`Thread::values`].
    pub index: u32,
    pub input: InputId,
    pub low: i128,
    pub high: i128,
    /// The variable's value, in terms of the input.
    pub image: Affine,
    /// What the host knows the `Havoc` by.
    pub ticket: u32,
}

/// A variable that holds a copy of [uninitialised](super::uninitialised) bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Undefined {
    /// In [`Thread::values`].
    pub index: u32,
    pub source: u32,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    #[default]
    Running,
    /// It is about to end the whole run. Others may still move first.
    Halting,
    Ended,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Thread {
    pub phase: Phase,
    pub frames: Vec<Frame>,
    /// All variables of all frames; when frozen, only the live ones.
    pub values: Vec<Value>,
    /// Once it has ended under a host that is detached: its result.
    pub globals: Vec<Value>,
    /// 0 if nothing asks for it.
    pub name: u32,
    /// The marks that it has put on blocks.
    pub marks: Vec<(u32, Mark)>,
    /// Sorted by index.
    pub open_inputs: Vec<OpenInput>,
    /// Sorted by index.
    pub undefined: Vec<Undefined>,
    /// Whether its integers may [stand for addresses](super::numbers).
    pub has_numeric_addresses: bool,
    /// Its living stack blocks, if the program can leave them by `Exit`.
    pub stack_blocks: Vec<u32>,
    /// How many atomic regions it is in.
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Named {
    Nobody,
    Running(u32),
    Ended(Value),
    /// Under a [guess](super::coarse): one of the threads that run this procedure.
    Alike {
        proc: ProcId,
        has_ended: bool,
        awaits_all: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Block(Block),
    Thread(Thread),
    /// By name, from 1.
    Names(Vec<Named>),
    /// In a search: the component that links to the static blocks and the names.
    Root,
}

fn rename_in(value: &mut Value, rename: &mut impl FnMut(u32) -> u32) {
    if let Value::Address { object, .. } = value {
        *object = rename(*object);
    }
}

impl Object {
    /// Those that it has addresses in.
    pub fn for_each_object(&self, visit: &mut impl FnMut(u32)) {
        match self {
            Object::Block(block) => block
                .pointers
                .values()
                .chain(block.sources.values())
                .copied()
                .for_each(visit),
            Object::Thread(thread) => {
                let sources = thread.undefined.iter().map(|undefined| undefined.source);
                thread
                    .values
                    .iter()
                    .chain(&thread.globals)
                    .filter_map(Value::object)
                    .chain(sources)
                    .for_each(visit);
            }
            Object::Names(_) | Object::Root => {}
        }
    }

    /// Replaces the number of each object that this one refers to.
    pub fn rename(&mut self, rename: &mut impl FnMut(u32) -> u32) {
        match self {
            Object::Block(block) => {
                let threads = block
                    .holders
                    .iter_mut()
                    .map(|it| &mut it.1)
                    .chain(block.waiters.iter_mut().map(|it| &mut it.1));
                block
                    .pointers
                    .values_mut()
                    .chain(block.sources.values_mut())
                    .chain(threads)
                    .chain(match &mut block.guard {
                        Guard::Read(lock, _) | Guard::Written(lock, _) => Some(lock),
                        Guard::None | Guard::ReadUnderSeveral => None,
                    })
                    .for_each(|it| *it = rename(*it));
            }
            Object::Thread(thread) => {
                thread
                    .values
                    .iter_mut()
                    .chain(&mut thread.globals)
                    .for_each(|it| rename_in(it, rename));
                thread
                    .marks
                    .iter_mut()
                    .map(|it| &mut it.0)
                    .chain(thread.undefined.iter_mut().map(|it| &mut it.source))
                    .chain(&mut thread.stack_blocks)
                    .for_each(|it| *it = rename(*it));
            }
            Object::Names(names) => names.iter_mut().for_each(|named| match named {
                Named::Nobody | Named::Alike { .. } => {}
                Named::Running(thread) => *thread = rename(*thread),
                Named::Ended(result) => rename_in(result, rename),
            }),
            Object::Root => {}
        }
    }
}

impl Thread {
    pub fn new(
        code: &Code,
        proc: ProcId,
        arguments: impl IntoIterator<Item = Value>,
        name: u32,
    ) -> Thread {
        let globals = code
            .program
            .globals
            .values()
            .map(|it| Value::zero(it.ty))
            .collect();
        let mut thread = Thread {
            values: arguments.into_iter().collect(),
            globals,
            name,
            ..Thread::default()
        };
        thread.enter(code, proc, 0);
        thread
    }

    /// Pushes a frame, whose arguments are the values from `base` on.
    #[inline]
    pub fn enter(&mut self, code: &Code, id: ProcId, base: usize) {
        let proc = &code.program.procs[id];
        let locals = proc.vars.values().skip(proc.arity);
        self.values.extend(locals.map(|var| Value::zero(var.ty)));
        self.frames.push(Frame {
            proc: id,
            loc: proc.entry,
            base: base as u32,
        });
    }

    pub fn site(&self) -> Option<Site> {
        self.frames.last().map(|top| (top.proc, top.loc))
    }

    pub fn origin(&self, code: &Code) -> Origin {
        self.frames.iter().fold(Origin::default(), |sum, frame| {
            sum + code.program.origin(frame.proc, frame.loc)
        })
    }

    /// The indices of the values that may still be read, in ascending order.
    fn live<'a>(frames: &'a [Frame], code: &'a Code) -> impl Iterator<Item = usize> + 'a {
        frames.iter().enumerate().flat_map(move |(depth, frame)| {
            let (loc, result) = match code.program.procs[frame.proc].locations[frame.loc]
                .edges
                .first()
            {
                Some(call) if depth + 1 < frames.len() => (call.target, call.action.defined()),
                _ => (frame.loc, None),
            };
            let vars = code
                .liveness(frame.proc)
                .live_at(loc)
                .iter()
                .filter(move |&&var| Some(var) != result);
            vars.map(|var: &Var| frame.base as usize + var.index())
        })
    }

    /// A copy without dead variables, as states hold it.
    pub fn frozen(&self, code: &Code) -> Thread {
        let live = || Thread::live(&self.frames, code);
        let is_live = |index: u32| live().any(|it| it == index as usize);
        let open = self.open_inputs.iter().filter(|it| is_live(it.index));
        let undefined = self.undefined.iter().filter(|it| is_live(it.index));
        Thread {
            frames: self.frames.clone(),
            values: live().map(|index| self.values[index].clone()).collect(),
            globals: self.globals.clone(),
            marks: self.marks.clone(),
            open_inputs: open.copied().collect(),
            undefined: undefined.copied().collect(),
            stack_blocks: self.stack_blocks.clone(),
            ..*self
        }
    }

    pub fn thaw(&mut self, code: &Code) {
        let size = self.frames.last().map_or(0, |top| {
            top.base as usize + code.program.procs[top.proc].vars.len()
        });
        let live = std::mem::replace(
            &mut self.values,
            (0..size).map(|_| Value::Bits(0)).collect(),
        );
        for (index, value) in Thread::live(&self.frames, code).zip(live) {
            self.values[index] = value;
        }
    }
}

//! One run with the console as the world outside, and time that passes only in sleep.

use super::code::{Code, Machine};
use super::hunt::Scheduler;
use super::interpret::{Deed, Question, Stop};
use super::narrator::Narrator;
use super::world::{Answers, World};
use crate::{Console, Ending};
use scoopc_ir::{InputKind, Kind, Program, Trace, Type, Value};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// Output, whose characters each stand for a byte, on its way to a console.
pub struct Printer<'c> {
    pub console: &'c mut dyn Console,
    line: Vec<u8>,
}

impl<'c> Printer<'c> {
    pub fn new(console: &'c mut dyn Console) -> Printer<'c> {
        Printer {
            console,
            line: Vec::new(),
        }
    }

    pub fn print(&mut self, text: &Value) {
        self.line
            .extend(text.chars().iter().map(|&byte| byte as u8));
        if self.line.last().is_some_and(u8::is_ascii) {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.console
            .write(&String::from_utf8_lossy(&std::mem::take(&mut self.line)));
    }
}

pub struct Outside<'c> {
    printer: Printer<'c>,
    unread: VecDeque<u8>,
    /// In nanoseconds: the time since the start, and how long the running thread wants to sleep.
    now: i64,
    nap: Option<i64>,
}

impl Outside<'_> {
    fn peek(&mut self) -> Option<u8> {
        if self.unread.is_empty() {
            self.unread.extend(self.printer.console.read_line().bytes());
        }
        self.unread.front().copied()
    }

    fn take_while(&mut self, belongs: fn(u8) -> bool) -> String {
        std::iter::from_fn(|| {
            self.peek()
                .filter(|&byte| belongs(byte))
                .and_then(|_| self.unread.pop_front())
        })
        .map(char::from)
        .collect()
    }

    pub fn answer(
        &mut self,
        question: Question,
        program: &Program,
        random: &mut fastrand::Rng,
    ) -> i64 {
        let Question::Input(input) = question else {
            return 1;
        };
        let input = &program.inputs[input];
        let is_in_number = |byte: u8| byte.is_ascii_digit() || byte == b'-' || byte == b'+';
        match (input.kind, &input.range) {
            (InputKind::Clock, _) => self.printer.console.start_time() + self.now / 1_000_000,
            (InputKind::Character, _) => self
                .peek()
                .and_then(|_| self.unread.pop_front())
                .map_or(-1, i64::from),
            // An input from -1 to 1 asks whether a number comes next, or the end.
            (InputKind::Line, Some(range)) if *range == (-1..=1) => {
                self.take_while(|byte| byte.is_ascii_whitespace());
                self.peek().map_or(-1, |byte| is_in_number(byte).into())
            }
            (InputKind::Line, _) => self.take_while(is_in_number).parse().unwrap_or(0),
            (InputKind::Spurious | InputKind::AnyLayout, _) => 0,
            (InputKind::Arbitrary, Some(range)) => random.i64(range.clone()),
            (InputKind::Arbitrary, None) => {
                if matches!(input.ty, Type::Bool | Type::Int(_)) {
                    random.i64(0..4)
                } else {
                    0
                }
            }
        }
    }

    pub fn tell(&mut self, deed: Deed) {
        match deed {
            Deed::Output(text) => self.printer.print(text),
            Deed::Sleep(nanoseconds) => {
                self.nap = Some(nanoseconds.max(0).saturating_add(self.nap.unwrap_or(0)))
            }
            _ => {}
        }
    }
}

/// Runs the program once. The trace has only the violation, if there is one.
pub fn run(
    program: &Program,
    kinds: &[Kind],
    seed: u64,
    console: &mut dyn Console,
) -> (Ending, Trace) {
    let code = Code::new(program);
    let machine = Machine::plain(&code, kinds);
    let mut world = World::new(&machine, fastrand::Rng::with_seed(seed));
    world.answers = Answers::Outside(Outside {
        printer: Printer::new(console),
        unread: VecDeque::new(),
        now: 0,
        nap: None,
    });
    let (mut scheduler, mut sleepers) = (Scheduler::new(&mut world.random), BinaryHeap::new());
    scheduler.be_fair();
    loop {
        let turn = scheduler.turn(&mut world);
        let Answers::Outside(outside) = &mut world.answers else {
            unreachable!("they were set above")
        };
        if let Some(reason) = outside.printer.console.interruption() {
            return (Ending::Unfinished(reason), Trace::default());
        }
        // A step takes a microsecond, so that a thread that spins lets sleepers wake.
        outside.now = outside.now.saturating_add(1_000);
        let nap = outside.nap.take().and_then(|nap| {
            Some(Reverse((
                outside.now.saturating_add(nap),
                scheduler.suspend()?,
            )))
        });
        sleepers.extend(nap);
        if let Some(&Reverse((time, thread))) = sleepers
            .peek()
            .filter(|it| turn.is_none() || it.0.0 <= outside.now)
        {
            outside.now = outside.now.max(time);
            scheduler.resume(thread);
            sleepers.pop();
            if turn.is_none() {
                continue;
            }
        }
        let narrator = || Narrator::new(&code, None);
        return match turn {
            Some((_, Stop::Pause | Stop::Ended | Stop::Blocked(_) | Stop::Nonsense)) => continue,
            Some((_, Stop::Halt(status))) => (Ending::Halted(status), Trace::default()),
            Some((_, Stop::Gap(reason))) => (Ending::Unfinished(reason), Trace::default()),
            Some((thread, Stop::Fault(fault))) => {
                narrator().conclude_with_fault(&world, thread, fault)
            }
            None if scheduler.blocked().is_empty() => (Ending::Finished, Trace::default()),
            None => narrator().conclude_with_deadlock(&mut world, &scheduler.blocked()),
        };
    }
}

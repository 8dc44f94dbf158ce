//! The world outside a run: where its choices come from, and where its output goes.

use crate::interpret::Turn;
use crate::memory::Memory;
use crate::schedule::{Choice, Uninitialised};
use scoopc_ir::*;
use scoopc_jit::Frame;
use scoopc_schedule::{Console, NANOSECONDS_PER_EDGE};
use smallvec::SmallVec;
use std::collections::VecDeque;

/// The samples that come first are the likeliest, since small numbers keep runs short.
const LIKELY_SAMPLES: usize = 5;
/// A ranged input with more values is a generator of random numbers.
const MAX_COUNT: i128 = 1 << 20;

/// What a choice is about. The answer 0 is the usual one.
#[derive(Clone, Copy)]
pub enum Question {
    Input(InputId),
    WakesSpuriously,
    /// Which of so many, from the one that has waited longest.
    Waiter(usize),
    /// Which of so many, from the latest.
    OlderWrite(usize),
}

/// The console's input. It keeps what it has read, so that the run can be made again.
#[derive(Default)]
pub struct Keyboard {
    pub typed: VecDeque<u8>,
    pub consumed: Vec<u8>,
    /// Whether more may be read.
    pub is_live: bool,
}

pub enum Inputs<'c> {
    Sampled,
    Typed(Keyboard),
    /// The choices to come, and the bytes that blocks start with.
    Recorded(&'c [Choice], &'c [Uninitialised]),
    /// This answer for the next edge.
    Given(i64),
}

pub struct Outside<'c> {
    pub inputs: Inputs<'c>,
    pub console: Option<&'c mut dyn Console>,
    /// In milliseconds since 1970.
    pub start_time: i64,
}

impl<'c> Outside<'c> {
    /// Any time serves a run that has no console. At the end of a second, a forgotten carry shows.
    pub const SILENT_START: i64 = 1_000_000_000_999;
    pub fn silent(inputs: Inputs<'c>) -> Outside<'c> {
        Outside {
            inputs,
            console: None,
            start_time: Outside::SILENT_START,
        }
    }

    pub fn new(inputs: Inputs<'c>, console: &'c mut dyn Console) -> Outside<'c> {
        Outside {
            start_time: console.start_time(),
            console: Some(console),
            ..Outside::silent(inputs)
        }
    }

    pub fn into_keyboard(self) -> Keyboard {
        match self.inputs {
            Inputs::Typed(keyboard) => keyboard,
            _ => Keyboard::default(),
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        if let Some(console) = &mut self.console {
            console.write(bytes);
        }
    }

    pub fn interruption(&mut self) -> Option<String> {
        self.console.as_mut()?.interruption()
    }

    #[inline]
    pub fn fill_uninitialised(&self, memory: &mut Memory, address: u64, storage: &Storage) {
        let Inputs::Recorded(_, all @ [_, ..]) = self.inputs else {
            return;
        };
        let Some(&block) = memory.living_block(address) else {
            return;
        };
        let is_own = |it: &&Uninitialised| {
            (it.is_on_heap, it.block) == (*storage == Storage::Heap, block.number)
        };
        for byte in all
            .iter()
            .filter(is_own)
            .filter(|it| it.offset < block.size)
        {
            memory.store(address + u64::from(byte.offset), 1, byte.value.into());
        }
    }

    /// Takes the next byte that was typed, if it is one of those wanted.
    fn take_if(&mut self, is_wanted: impl Fn(u8) -> bool) -> Result<u8, Option<u8>> {
        let Inputs::Typed(keyboard) = &mut self.inputs else {
            return Err(None);
        };
        if let Some(console) = self
            .console
            .as_mut()
            .filter(|_| keyboard.is_live && keyboard.typed.is_empty())
        {
            keyboard.typed.extend(console.read_line());
        }
        let byte = keyboard.typed.pop_front_if(|byte| is_wanted(*byte));
        keyboard.consumed.extend(byte);
        byte.ok_or(keyboard.typed.front().copied())
    }

    fn read(&mut self, input: &Input) -> i64 {
        let is_in_number = |byte: u8| byte.is_ascii_digit() || byte == b'-' || byte == b'+';
        match (input.kind, &input.range) {
            (InputKind::Character, _) => self.take_if(|_| true).map_or(-1, i64::from),
            // An input from -1 to 1 asks whether a number comes next, or the end.
            (_, Some(range)) if *range == (-1..=1) => loop {
                if let Err(next) = self.take_if(|byte| byte.is_ascii_whitespace()) {
                    return next.map_or(-1, |byte| is_in_number(byte).into());
                }
            },
            _ => {
                let digits = std::iter::from_fn(|| self.take_if(is_in_number).ok());
                String::from_iter(digits.map(char::from))
                    .parse()
                    .unwrap_or(0)
            }
        }
    }
}

impl Turn<'_, '_, '_> {
    /// Each character of the text stands for a byte.
    pub fn print(&mut self, frame: Frame, text: &Expr) {
        if self.outside.console.is_some() {
            self.append(frame, text);
        }
    }

    pub fn print_byte(&mut self, byte: u8) {
        self.outside.write(&[byte]);
    }

    /// Writes a text part by part.
    fn append(&mut self, frame: Frame, text: &Expr) {
        let computed;
        let text = match text {
            Expr::Apply(Op::Add, _, parts) => {
                return parts.iter().for_each(|part| self.append(frame, part));
            }
            Expr::Const(_, text) => text,
            _ => {
                computed = self.value(frame, text);
                &computed
            }
        };
        let bytes = text.chars().iter().map(|&byte| byte as u8);
        self.outside.write(&SmallVec::<[u8; 64]>::from_iter(bytes));
    }

    pub fn input(&mut self, id: InputId) -> u64 {
        let input = &self.program.inputs[id];
        match input.kind {
            InputKind::AnyLayout => return self.world.is_for_any_layout.into(),
            InputKind::SoleRun => return 0,
            InputKind::Reuse => return 1,
            InputKind::StandIn => {
                self.world.overruled_input = Some(id);
                return -1_i64 as u64;
            }
            InputKind::Approximation => {
                let span = self.thread.place(self.program).1;
                self.world.approximation.get_or_insert((id, span));
                return 0;
            }
            InputKind::UndefinedCall => {
                let span = self.thread.place(self.program).1;
                self.world.undefined_call.get_or_insert((id, span));
                return 0;
            }
            InputKind::Leak => return self.has_lost_block().into(),
            _ => {}
        }
        let mut bits = self.choose(Question::Input(id));
        if self.world.is_for_any_layout {
            let real = self.with_time_in_order(input, bits);
            if real != bits {
                (bits, self.world.overruled_input) = (real, Some(id));
            }
        }
        match input.kind {
            InputKind::FineClock => self.world.last_clock_reading = bits,
            InputKind::Clock => self.world.last_clock_reading = bits.saturating_mul(1_000_000),
            _ => {}
        }
        match input.ty {
            Type::Int(int) => {
                int.widen(int.wrap(bits))
                    .clamp(*input.bounds().start(), *input.bounds().end()) as u64
            }
            Type::Bool => (bits != 0).into(),
            Type::F32 => Type::F32.loaded(Type::F32.stored(bits as u64)),
            Type::Text => {
                self.world
                    .texts
                    .insert_full(bits.to_string().chars().collect::<Vec<_>>().into())
                    .0 as u64
            }
            _ => bits as u64,
        }
    }

    /// A proof takes any times. Its run is real only if they go forward, by as much as its threads sleep.
    fn with_time_in_order(&mut self, input: &Input, chosen: i64) -> i64 {
        const SECOND: i64 = 1_000_000_000;
        let earliest = self.world.earliest_time;
        let (start, unit) = match input.kind {
            InputKind::FineClock => (0, 1),
            InputKind::Seconds => (0, SECOND),
            InputKind::Fraction => (
                earliest - earliest % SECOND,
                (SECOND / (*input.bounds().end() as i64).saturating_add(1).max(1)).max(1),
            ),
            _ => return chosen,
        };
        let value = chosen.max((earliest - start) / unit);
        self.world.earliest_time = earliest.max(value.saturating_mul(unit).saturating_add(start));
        value
    }

    pub fn choose(&mut self, question: Question) -> i64 {
        let number = self.world.choices;
        self.world.choices += 1;
        let value = match (&mut self.outside.inputs, question) {
            (Inputs::Given(value), _) => *value,
            (Inputs::Recorded(choices, _), _) => match choices.split_first() {
                Some((next, rest)) if next.number == number => {
                    *choices = rest;
                    next.value
                }
                _ => 0,
            },
            (_, Question::Input(input)) => self.fresh_input(&self.program.inputs[input]),
            (_, Question::WakesSpuriously) => self.steering.is_odd().into(),
            (_, Question::Waiter(count) | Question::OlderWrite(count))
                if self.steering.is_odd() =>
            {
                self.steering.random.usize(..count) as i64
            }
            (_, Question::Waiter(_) | Question::OlderWrite(_)) => 0,
        };
        if let Some(log) = self.world.log.as_mut().filter(|_| value != 0) {
            log.add_choice(number, value);
        }
        value
    }

    fn fresh_input(&mut self, input: &Input) -> i64 {
        let (is_typed, random) = (
            matches!(self.outside.inputs, Inputs::Typed(_)),
            &mut self.steering.random,
        );
        match (input.kind, &input.range) {
            (InputKind::Clock | InputKind::FineClock, _) => {
                let in_turn = (self.world.edges - self.start) as i64 * NANOSECONDS_PER_EDGE;
                let start = self.outside.start_time.saturating_mul(1_000_000);
                let now = start
                    .saturating_add(self.steering.now)
                    .saturating_add(in_turn);
                if input.kind == InputKind::Clock {
                    now / 1_000_000
                } else {
                    now
                }
            }
            (InputKind::Spurious, _) => self.steering.is_odd().into(),
            (InputKind::Character | InputKind::Line, _) if is_typed => self.outside.read(input),
            (_, Some(range)) if is_typed => random.i64(range.clone()),
            (_, None) if is_typed && matches!(input.ty, Type::Bool | Type::Int(_)) => {
                random.i64(0..4)
            }
            _ if is_typed => 0,
            _ => sample(input, &self.world.executable.samples, random),
        }
    }
}

fn sample(input: &Input, samples: &[i64], random: &mut fastrand::Rng) -> i64 {
    let bounds = input.bounds();
    let (low, high) = (*bounds.start(), *bounds.end());
    let is_generator = input.range.is_some() && low == 0 && high > MAX_COUNT;
    let number = match random.u8(..32) {
        odds if high - low <= 256 || odds == 0 || is_generator && odds < 24 => random.i128(bounds),
        1 => [low, high, low + 1, high - 1][random.usize(..4)],
        2..8 => samples[random.usize(..samples.len())].into(),
        _ => match i128::from(samples[random.usize(..LIKELY_SAMPLES.min(samples.len()))]) {
            small if bounds.contains(&small) => small,
            small => 0.clamp(low, high) + small,
        },
    };
    match input.ty {
        Type::F32 | Type::F64 => Value::real(number as f64 / 2.0).bits(),
        // A pointer among the inputs points to no object.
        Type::Addr => (number != 0).into(),
        _ => number.clamp(low, high) as i64,
    }
}

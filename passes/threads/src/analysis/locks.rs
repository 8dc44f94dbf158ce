//! The locks that a thread is sure to hold, and what they say of an access.

use super::ownership::Array;
use super::targets::{Target, Targets};
use scoopc_analysis::points_to::Pointees;
use scoopc_ir::*;
use scoopc_simplify::local::substituted;

/// Of more locks, the innermost are not counted.
const MAX_HELD: usize = 16;
/// To give up locks in more blocks is to give up all.
const MAX_RELEASED: usize = 64;
/// As [`MAX_HELD`], for atomic regions. To close so many is to close all.
const MAX_DEPTH: u8 = 8;
/// An address that recursion has made larger is forgotten.
pub const MAX_ADDRESS_SIZE: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Held {
    pub mode: LockMode,
    pub targets: Targets,
    /// Whether the targets are one place in one object, in every run.
    pub is_fixed: bool,
    /// The thread did not hold it already.
    pub is_first_hold: bool,
    /// The address, while none of its variables has changed.
    pub address: Option<Expr>,
}

impl Held {
    /// With other expressions for the variables of its address. None if it can then not be told.
    pub fn renamed(&self, replacement: &impl Fn(Var) -> Option<Expr>) -> Option<Held> {
        let address = self
            .address
            .as_ref()
            .and_then(|it| substituted(it, replacement));
        let address = address.filter(|it| it.size() <= MAX_ADDRESS_SIZE);
        (self.is_fixed || address.is_some()).then(|| Held {
            address,
            ..self.clone()
        })
    }

    fn without(&self, var: Var) -> Option<Held> {
        self.renamed(&|used| (used != var).then_some(Expr::Var(used)))
    }

    fn is_surely(&self, other: &Held) -> bool {
        let has_same_address = self.address.is_some() && self.address == other.address;
        self.targets == other.targets && (self.is_fixed || has_same_address)
    }

    /// The locks that are held on each of two paths.
    pub fn common(own: &[Held], others: &[Held]) -> Vec<Held> {
        let on_both = |own: &Held| {
            let is_same = |other: &&Held| own.mode == other.mode && own.is_surely(other);
            let other = others.iter().find(is_same)?;
            Some(Held {
                address: own.address.clone().filter(|_| own.address == other.address),
                is_first_hold: own.is_first_hold && other.is_first_hold,
                ..own.clone()
            })
        };
        own.iter().filter_map(on_both).collect()
    }

    pub fn distinct(locks: impl IntoIterator<Item = Held>) -> Vec<Held> {
        let mut effect = LockEffect::default();
        locks.into_iter().for_each(|lock| effect.acquire(lock));
        effect.acquired
    }

    /// The ways in which the lock follows from an access at this address.
    pub fn guards(&self, accessed: &Expr) -> impl Iterator<Item = Guard> + use<> {
        let fixed = self.is_fixed.then(|| Guard::Fixed(self.targets[0]));
        fixed.into_iter().chain(self.relative_guard(accessed))
    }

    fn relative_guard(&self, accessed: &Expr) -> Option<Guard> {
        let lock = Linear::of(self.address.as_ref()?)?;
        let data = Linear::of(accessed)?;
        if lock.index != data.index {
            return None;
        }
        match (lock.in_static_array(), data.in_static_array()) {
            (Some(locks), Some(cells))
                if (locks.block, locks.stride) == (cells.block, cells.stride) =>
            {
                Some(Guard::Beside(locks.start.wrapping_sub(cells.start)))
            }
            (Some(locks), Some(cells)) => Some(Guard::Indexed { locks, cells }),
            _ if lock.base == data.base && lock.stride == data.stride => {
                Some(Guard::Beside(lock.offset.wrapping_sub(data.offset)))
            }
            _ => None,
        }
    }
}

#[derive(Clone, PartialEq)]
enum Released {
    At(Targets),
    All,
}

impl Default for Released {
    fn default() -> Released {
        Released::At(Targets::default())
    }
}

impl Released {
    fn may_include(&self, lock: &Held) -> bool {
        match self {
            Released::At(targets) => lock.targets.may_alias(targets),
            Released::All => true,
        }
    }

    fn include(&mut self, more: &Released) {
        if let (Released::At(own), Released::At(more)) = (&mut *self, more) {
            own.include(more);
            if own.len() <= MAX_RELEASED {
                return;
            }
        }
        *self = Released::All;
    }
}

/// What a procedure has done to its thread's locks and atomic regions since it was called.
#[derive(Clone, Default, PartialEq)]
pub struct LockEffect {
    /// Those that it has surely taken, and where those of its caller lie that it may have given up.
    acquired: Vec<Held>,
    released: Released,
    /// A lock that is held if the variable is true.
    tried: Option<(Var, Held)>,
    /// It has closed at most so many of its caller's regions, and then opened at least so many.
    closed: u8,
    opened: u8,
}

impl LockEffect {
    pub fn held_after<'h>(&'h self, at_entry: &'h [Held]) -> impl Iterator<Item = &'h Held> {
        let kept = at_entry
            .iter()
            .filter(|lock| !self.released.may_include(lock));
        kept.chain(&self.acquired)
    }

    pub fn depth_after(&self, at_entry: u8) -> u8 {
        (at_entry.saturating_sub(self.closed) + self.opened).min(MAX_DEPTH)
    }

    /// What holds of one path or the other.
    pub fn join(&self, other: &LockEffect) -> LockEffect {
        let mut released = self.released.clone();
        released.include(&other.released);
        LockEffect {
            acquired: Held::common(&self.acquired, &other.acquired),
            released,
            tried: self.tried.clone().filter(|_| self.tried == other.tried),
            closed: self.closed.max(other.closed),
            opened: self.opened.min(other.opened),
        }
    }

    /// Adds what a callee does.
    pub fn append(&mut self, next: LockEffect) {
        self.lose(&next.released);
        next.acquired
            .into_iter()
            .for_each(|lock| self.acquire(lock));
        if next.closed == MAX_DEPTH {
            self.opened = 0;
        }
        (0..next.closed).for_each(|_| self.close_region());
        (0..next.opened).for_each(|_| self.open_region());
    }

    /// See [`Held::renamed`].
    pub fn renamed(&self, replacement: &impl Fn(Var) -> Option<Expr>) -> LockEffect {
        LockEffect {
            acquired: self
                .acquired
                .iter()
                .filter_map(|it| it.renamed(replacement))
                .collect(),
            released: self.released.clone(),
            tried: None,
            ..*self
        }
    }

    pub fn acquire(&mut self, lock: Held) {
        if self.acquired.len() < MAX_HELD && !self.acquired.contains(&lock) {
            self.acquired.push(lock);
        }
    }

    /// To give up the very lock that the procedure has taken leaves those of its caller alone.
    pub fn release(&mut self, lock: &Held) {
        let is_own = |held: &Held| held.is_first_hold && held.is_surely(lock);
        let released = Released::At(lock.targets.clone());
        if self.acquired.iter().any(is_own) {
            self.forget_aliases(&released);
        } else {
            self.lose(&released);
        }
    }

    fn forget_aliases(&mut self, released: &Released) {
        self.acquired.retain(|held| !released.may_include(held));
        self.tried.take_if(|(_, lock)| released.may_include(lock));
    }

    fn lose(&mut self, released: &Released) {
        self.forget_aliases(released);
        self.released.include(released);
    }

    pub fn hold_if(&mut self, outcome: Var, lock: Held) {
        self.tried = lock.without(outcome).map(|lock| (outcome, lock));
    }

    /// The lock that is held if the condition is true.
    pub fn held_if(&self, condition: &Expr) -> Option<&Held> {
        let (outcome, lock) = self.tried.as_ref()?;
        (tested(condition, true) == Some(*outcome)).then_some(lock)
    }

    pub fn mentions(&self, var: Var) -> bool {
        let locks = self
            .acquired
            .iter()
            .chain(self.tried.as_ref().map(|it| &it.1));
        let mut addresses = locks.flat_map(|lock| &lock.address);
        self.tried.as_ref().is_some_and(|it| it.0 == var)
            || addresses.any(|address| address.uses_any(|used| used == var))
    }

    pub fn forget(&mut self, var: Var) {
        self.acquired = self
            .acquired
            .iter()
            .filter_map(|it| it.without(var))
            .collect();
        let tried = self.tried.take().filter(|it| it.0 != var);
        self.tried = tried.and_then(|(outcome, lock)| Some((outcome, lock.without(var)?)));
    }

    pub fn open_region(&mut self) {
        self.opened = (self.opened + 1).min(MAX_DEPTH);
    }

    pub fn close_region(&mut self) {
        match self.opened {
            0 => self.closed = (self.closed + 1).min(MAX_DEPTH),
            _ => self.opened -= 1,
        }
    }
}

/// The variable that is true if the condition has this truth.
fn tested(condition: &Expr, truth: bool) -> Option<Var> {
    match condition {
        Expr::Var(var) => truth.then_some(*var),
        Expr::Apply(Op::Not, _, inner) => tested(&inner[0], !truth),
        _ => None,
    }
}

/// Two accesses with equal guards hold the same lock if they start at the same address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Guard {
    /// They do so in any case.
    Fixed(Target),
    /// The lock lies so many bytes from the access.
    Beside(i64),
    /// The lock and the data have the same index.
    Indexed {
        locks: StaticArray,
        cells: StaticArray,
    },
    /// The object was made for the thread. This holds wherever in it the accesses start.
    OwnObject,
    /// The access lies so many bytes from an argument that moves on with each thread of a spawn.
    OwnCell {
        spawn: Site,
        position: usize,
        offset: i64,
    },
    /// Its index is an argument that counts those threads.
    OwnIndex {
        spawn: Site,
        array: Array,
        stride: i64,
        offset: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StaticArray {
    block: Option<u32>,
    start: i64,
    stride: i64,
}

/// An address as `base + index * stride + offset`. Without an index the stride is 0.
pub struct Linear<'e> {
    pub base: &'e Expr,
    pub index: Option<&'e Expr>,
    pub stride: i64,
    pub offset: i64,
}

impl<'e> Linear<'e> {
    pub fn of(address: &'e Expr) -> Option<Linear<'e>> {
        let Expr::Apply(Op::Offset, _, operands) = address else {
            return Some(Linear {
                base: address,
                index: None,
                stride: 0,
                offset: 0,
            });
        };
        let inner = Linear::of(&operands[0])?;
        let (index, stride) = match &operands[1] {
            Expr::Const(_, more) => {
                let offset = inner.offset.wrapping_add(more.bits());
                return Some(Linear { offset, ..inner });
            }
            Expr::Apply(Op::Mul, _, factors) => (&factors[0], factors[1].constant()?.bits()),
            index => (index, 1),
        };
        (inner.index.is_none() && stride != 0).then_some(Linear {
            index: Some(index),
            stride,
            ..inner
        })
    }

    fn in_static_array(&self) -> Option<StaticArray> {
        let base = self.base.constant()?;
        Some(StaticArray {
            block: base.object(),
            start: base.bits().wrapping_add(self.offset),
            stride: self.stride,
        })
    }
}

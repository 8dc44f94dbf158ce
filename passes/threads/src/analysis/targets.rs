//! The places that an address may point to.

use num_integer::Integer;
use scoopc_analysis::points_to::Pointees;
use scoopc_ir::*;
use smallvec::{SmallVec, smallvec};

/// The offsets `start + k * stride` in a block, for any integer `k`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub block: BlockId,
    pub start: i64,
    pub stride: u64,
}

impl Target {
    pub(crate) fn exactly(block: BlockId, start: i64) -> Target {
        Target {
            block,
            start,
            stride: 0,
        }
    }

    pub(super) fn anywhere_in_block(self) -> Target {
        Target {
            start: 0,
            stride: 1,
            ..self
        }
    }

    pub(super) fn moved(self, by: i64, stride: u64) -> Target {
        let stride = self.stride.gcd(&stride);
        match (self.start.checked_add(by), i64::try_from(stride)) {
            (Some(start), Ok(0)) => Target { start, ..self },
            (Some(start), Ok(modulus)) => Target {
                start: start.rem_euclid(modulus),
                stride,
                ..self
            },
            _ => self.anywhere_in_block(),
        }
    }

    /// Do such accesses overlap only where they start at the same address?
    pub fn is_aligned_with(
        &self,
        size: Option<i64>,
        other: &Target,
        other_size: Option<i64>,
    ) -> bool {
        let stride = self.stride.gcd(&other.stride);
        let distance = self.start.abs_diff(other.start);
        size == other_size
            && size.is_some_and(|size| {
                (stride == 0 || size as u64 <= stride) && distance.is_multiple_of(stride)
            })
    }

    /// Can so many bytes here, and so many there, have one in common?
    pub fn overlaps(&self, size: Option<i64>, other: &Target, other_size: Option<i64>) -> bool {
        let (Some(size), Some(other_size)) = (size, other_size) else {
            return self.block == other.block;
        };
        let distance = i128::from(other.start) - i128::from(self.start);
        let (ahead, behind) = match i128::from(self.stride.gcd(&other.stride)) {
            0 => (distance, -distance),
            stride => (distance.rem_euclid(stride), (-distance).rem_euclid(stride)),
        };
        self.block == other.block
            && ((0..size.into()).contains(&ahead) || (0..other_size.into()).contains(&behind))
    }
}

/// At most one target in each block, sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Targets(SmallVec<[Target; 1]>);

impl std::ops::Deref for Targets {
    type Target = [Target];

    fn deref(&self) -> &[Target] {
        &self.0
    }
}

impl Targets {
    pub fn only(target: Target) -> Targets {
        Targets(smallvec![target])
    }

    /// Nothing for a plain number.
    pub fn of_constant(value: &Value) -> Targets {
        let block = value.object().map(BlockId::from_u32);
        Targets(
            block
                .map(|block| Target::exactly(block, value.bits()))
                .into_iter()
                .collect(),
        )
    }

    pub fn may_be_in(&self, block: BlockId) -> bool {
        self.binary_search_by_key(&block, |target| target.block)
            .is_ok()
    }

    /// May an address of this set equal one of the other?
    pub fn may_alias(&self, other: &Targets) -> bool {
        self.iter().any(|own| {
            other
                .iter()
                .any(|theirs| own.overlaps(Some(1), theirs, Some(1)))
        })
    }

    fn map(self, change: impl Fn(Target) -> Target) -> Targets {
        Targets(self.0.into_iter().map(change).collect())
    }
}

/// Whether the program ever makes a number of an address in a block.
#[derive(Clone, Copy)]
pub struct ExposesAddresses(pub bool);

impl Pointees for Targets {
    type Context = ExposesAddresses;

    fn include(&mut self, more: &Targets) -> bool {
        let mut has_grown = false;
        for &new in more.iter() {
            match self.0.binary_search_by_key(&new.block, |known| known.block) {
                Ok(index) => {
                    let known = self.0[index];
                    let both = known.moved(0, new.stride.gcd(&known.start.abs_diff(new.start)));
                    has_grown |= both != known;
                    self.0[index] = both;
                }
                Err(index) => {
                    self.0.insert(index, new);
                    has_grown = true;
                }
            }
        }
        has_grown
    }

    /// An integer has targets if it may stand for an address, or was computed from one that does.
    fn of(expr: &Expr, exposes: ExposesAddresses, var: &mut impl FnMut(Var) -> Targets) -> Targets {
        let (op, ty, operands) = match expr {
            Expr::Const(_, value) => return Targets::of_constant(value),
            Expr::Var(own) => return var(*own),
            Expr::Apply(op, ty, operands) => (*op, *ty, operands),
        };
        let mut union = |operands: &[Expr]| {
            let mut targets = Targets::default();
            for operand in operands {
                targets.include(&Targets::of(operand, exposes, var));
            }
            targets
        };
        match (op, ty) {
            (Op::Offset, _) => {
                let (by, stride) = congruence(&operands[1]);
                let mut targets = union(&operands[..1]).map(|target| target.moved(by, stride));
                // The distance between two blocks leads from one to the other.
                let is_from_number = operands[0]
                    .constant()
                    .is_some_and(|base| base.object().is_none());
                if exposes.0 || is_from_number {
                    targets.include(&union(&operands[1..]).map(Target::anywhere_in_block));
                }
                targets
            }
            (Op::If, _) => union(&operands[1..]),
            (Op::Eq | Op::Ne | Op::Lt | Op::Le, _) | (_, Type::Addr) => Targets::default(),
            _ => union(operands).map(Target::anywhere_in_block),
        }
    }
}

/// A number as `constant + k * stride`.
fn congruence(expr: &Expr) -> (i64, u64) {
    match expr {
        Expr::Const(_, value) => (value.bits(), 0),
        Expr::Apply(Op::Mul, _, factors) => match factors[1].constant().or(factors[0].constant()) {
            Some(factor) => (0, factor.bits().unsigned_abs()),
            None => (0, 1),
        },
        _ => (0, 1),
    }
}

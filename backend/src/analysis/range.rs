//! The bounds of a scalar integer, and how many of its low bits are zero.

use crate::ir::Scalar;

/// Bounds on a value's bits, read as an unsigned number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: u64,
    pub high: u64,
    /// At least this many low bits are zero.
    pub zeros: u32,
}

impl Range {
    pub fn full(scalar: Scalar) -> Range {
        Range::new(0, scalar.mask())
    }

    pub fn new(low: u64, high: u64) -> Range {
        Range { low, high, zeros: if low == high { low.trailing_zeros() } else { 0 } }
    }

    pub fn join(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high), zeros: self.zeros.min(other.zeros) }
    }

    pub fn is_non_negative(self, scalar: Scalar) -> bool {
        self.high <= scalar.mask() >> 1
    }

    /// The least and the greatest value, as a signed or an unsigned number.
    pub fn read(self, scalar: Scalar, signed: bool) -> (i128, i128) {
        let top = i128::from(scalar.mask() >> 1);
        match (signed, scalar.signed(self.low), scalar.signed(self.high)) {
            (false, ..) => (self.low.into(), self.high.into()),
            (true, 0.., ..0) => (-top - 1, top),
            (true, low, high) => (low.into(), high.into()),
        }
    }

    /// The range of the numbers from `low` to `high` once they are cut to a width.
    pub fn wrapped(scalar: Scalar, low: i128, high: i128) -> Range {
        let cut = |number: i128| number as u64 & scalar.mask();
        if low >> scalar.width() == high >> scalar.width() {
            Range::new(cut(low), cut(high))
        } else {
            Range::full(scalar)
        }
    }

    pub(super) fn with_zeros(self, zeros: u32) -> Range {
        Range { zeros: self.zeros.max(zeros).min(64), ..self }
    }
}

//! Reading constants. A specialization constant is never one of them.

use smallvec::smallvec;

use crate::grammar::Op;
use crate::ir::{Id, Lanes, Module};

impl Module {
    pub fn is_constant(&self, id: Id) -> bool {
        self.op(id).is_constant()
    }

    /// The bits of a scalar constant.
    #[inline]
    pub fn bits(&self, id: Id) -> Option<u64> {
        if self.is_constant(id) { self.constant_bits(id) } else { None }
    }

    fn constant_bits(&self, id: Id) -> Option<u64> {
        let bits = match self.op(id) {
            Op::Constant => match self.lits(id)[..] {
                [low] => u64::from(low),
                [low, high] => u64::from(high) << 32 | u64::from(low),
                _ => return None,
            },
            Op::ConstantTrue => 1,
            Op::ConstantFalse | Op::ConstantNull => 0,
            _ => return None,
        };
        Some(bits & self.scalar(self.ty(id))?.mask())
    }

    /// The value of a scalar integer constant, without sign extension.
    #[inline]
    pub fn int(&self, id: Id) -> Option<u64> {
        self.bits(id).filter(|_| self.op(self.ty(id)) == Op::TypeInt)
    }

    /// The lanes of a scalar or vector constant.
    pub fn lanes(&self, id: Id) -> Option<Lanes> {
        if !self.is_constant(id) {
            return None;
        }
        let lanes = self.shape_of(id)?.lanes;
        match self.op(id) {
            Op::ConstantComposite => self.args(id).map(|lane| self.bits(lane)).collect(),
            Op::ConstantCompositeReplicateEXT => Some(smallvec![self.bits(self.arg(id, 0))?; lanes]),
            Op::ConstantNull => Some(smallvec![0; lanes]),
            _ => Some(smallvec![self.bits(id)?]),
        }
    }

    /// The bits that all lanes of a constant have.
    #[inline]
    pub fn splat(&self, id: Id) -> Option<u64> {
        if self.is_constant(id) { self.constant_bits(id).or_else(|| self.common_lane(id)) } else { None }
    }

    fn common_lane(&self, id: Id) -> Option<u64> {
        let lanes = self.lanes(id)?;
        lanes.iter().all(|&lane| lane == lanes[0]).then(|| lanes[0])
    }
}

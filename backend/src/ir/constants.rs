//! Reading and making constants. A specialization constant is never one of them.

use smallvec::{SmallVec, smallvec};
use spirv::{Capability, ExecutionMode};

use super::{Id, Ids, Module, Scalar};
use crate::grammar::Op;

/// The bits of each lane of a scalar or a vector, zero above the type's width.
pub type Lanes = SmallVec<[u64; 4]>;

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

    /// The constant of a scalar or vector type that has `bits`, cut to the width, in every lane.
    pub fn constant(&mut self, ty: Id, bits: u64) -> Id {
        let lanes: Lanes = smallvec![bits; self.length(ty).unwrap_or(1) as usize];
        self.constant_lanes(ty, &lanes)
    }

    pub fn constant_lanes(&mut self, ty: Id, lanes: &[u64]) -> Id {
        if self.op(ty) == Op::TypeVector {
            let lane_type = self.arg(ty, 0);
            let parts: Ids = lanes.iter().map(|&lane| self.constant_lanes(lane_type, &[lane])).collect();
            return self.intern(Op::ConstantComposite, ty, &parts, &[]);
        }
        let scalar = self.scalar(ty).expect("constants are made only of types that have a shape");
        let bits = lanes[0] & scalar.mask();
        match scalar {
            Scalar::Bool => self.intern(if bits == 1 { Op::ConstantTrue } else { Op::ConstantFalse }, ty, &[], &[]),
            _ if scalar.width() == 64 => self.intern(Op::Constant, ty, &[], &[bits as u32, (bits >> 32) as u32]),
            Scalar::Int(_) if self.lits(ty)[1] != 0 => {
                self.intern(Op::Constant, ty, &[], &[scalar.signed(bits) as u32])
            }
            _ => self.intern(Op::Constant, ty, &[], &[bits as u32]),
        }
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        let ty = self.bool_type();
        self.constant_lanes(ty, &[u64::from(value)])
    }

    pub fn uint(&mut self, value: u32) -> Id {
        let ty = self.uint_type();
        self.constant_lanes(ty, &[u64::from(value)])
    }

    pub fn undef(&mut self, ty: Id) -> Id {
        self.intern(Op::Undef, ty, &[], &[])
    }

    /// The size of a workgroup, if the module has one entry point, is no library, and specialization cannot change it.
    pub fn workgroup_size(&self) -> Option<[u64; 3]> {
        if self.has_capability(Capability::Linkage) {
            return None;
        }
        if self.size_constant.is_some() {
            return self.lanes(self.size_constant)?[..].try_into().ok();
        }
        let is_size =
            |mode: u32| [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId].map(|m| m as u32).contains(&mode);
        let mut modes =
            self.directives.iter().filter(|directive| matches!(directive.op, Op::ExecutionMode | Op::ExecutionModeId));
        let mode = modes.find(|mode| is_size(self.words[mode.lits][0])).filter(|_| self.entry_points().count() == 1)?;
        let sizes = self.words[mode.lits][1..]
            .iter()
            .map(|&size| Some(size.into()))
            .chain(mode.ids[1..].iter().map(|&id| self.int(self.resolve(id))));
        sizes.collect::<Option<Lanes>>()?[..].try_into().ok()
    }

    /// A part of a constant or undefined composite, or of one that is made of specialization constants.
    pub fn constant_part(&mut self, composite: Id, index: u32) -> Option<Id> {
        let ty = self.element(self.ty(composite), u64::from(index)).get()?;
        match self.op(composite) {
            Op::ConstantComposite | Op::SpecConstantComposite => self.arg(composite, index as usize).get(),
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => Some(self.arg(composite, 0)),
            _ if !self.can_merge(ty) => None,
            Op::ConstantNull if self.shape(ty).is_some() => Some(self.constant(ty, 0)),
            Op::ConstantNull | Op::Undef => Some(self.intern(self.op(composite), ty, &[], &[])),
            _ => None,
        }
    }
}

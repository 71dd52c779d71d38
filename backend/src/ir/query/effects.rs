//! The effect of an instruction, given its operands.

use spirv::{Capability, ImageOperands, MemoryAccess, StorageClass};

use crate::grammar::{Effect, Op};
use crate::ir::{Flags, Id, Module};

impl Module {
    #[inline]
    pub fn effect(&self, inst: Id) -> Effect {
        match self.rough_effect(inst) {
            Effect::TRAPS if self.is_safe_anywhere(inst) => Effect::NONE,
            effect => effect,
        }
    }

    /// The same, but quicker, and with `TRAPS` also where only its operands make an instruction safe.
    #[inline(always)]
    pub fn rough_effect(&self, inst: Id) -> Effect {
        match self.op(inst).effect() {
            effect if effect.is_pure() && self.has_cooperative && self.is_cooperative_type(self.ty(inst)) => {
                Effect::GROUP
            }
            effect if effect.is_pure() || effect.intersects(Effect::ORDERED | Effect::CONTROL) => effect,
            _ => self.refined_effect(inst),
        }
    }

    #[inline(never)]
    fn refined_effect(&self, inst: Id) -> Effect {
        let op = self.op(inst);
        match op {
            Op::Load => self.load_effect(inst),
            Op::Store if !self.is_plain_access(inst) => Effect::ORDERED_ACCESS,
            Op::CopyMemory if !self.lits(inst).is_empty() || self.args(inst).any(|pointer| self.is_shared(pointer)) => {
                Effect::ORDERED_ACCESS
            }
            Op::ImageRead | Op::ImageSparseRead | Op::ImageFetch | Op::ImageSparseFetch => self.texel_effect(inst),
            Op::ImageGather | Op::ImageSparseGather if self.has_implicit_level(inst) => Effect::QUAD_READ,
            _ => op.effect(),
        }
    }

    fn texel_effect(&self, read: Id) -> Effect {
        let (effect, operands) = (self.op(read).effect(), ImageOperands::from_bits_retain(self.mask(read)));
        let is_volatile = effect == Effect::READ && self.image_flags(self.arg(read, 0)).contains(Flags::VOLATILE);
        match () {
            () if is_volatile => Effect::ORDERED_ACCESS,
            () if operands.intersects(ImageOperands::VOLATILE_TEXEL | ImageOperands::MAKE_TEXEL_VISIBLE) => {
                Effect::ORDERED_ACCESS
            }
            () if operands.contains(ImageOperands::NON_PRIVATE_TEXEL) => Effect::READ,
            () => effect,
        }
    }

    /// With AMD's extension, a gather that names no level takes it from derivatives, as a sample does.
    fn has_implicit_level(&self, gather: Id) -> bool {
        self.mask(gather) & ImageOperands::LOD.bits() == 0 && self.has_capability(Capability::ImageGatherBiasLodAMD)
    }

    fn is_safe_anywhere(&self, inst: Id) -> bool {
        match self.op(inst) {
            Op::Load => {
                let pointer = self.arg(inst, 0);
                self.class_of(pointer) != Some(StorageClass::UniformConstant) && self.is_static_pointer(pointer)
            }
            Op::AccessChain | Op::InBoundsAccessChain => self.is_static_pointer(inst),
            // A single descriptor is taken to be bound.
            Op::ArrayLength => self.op(self.arg(inst, 0)) == Op::Variable,
            Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod => self.has_safe_divisor(inst),
            _ => false,
        }
    }

    /// Whether an instruction depends on which invocations run it together, or may.
    pub fn is_convergent(&self, inst: Id) -> bool {
        self.rough_effect(inst).is_convergent()
    }

    fn has_safe_divisor(&self, division: Id) -> bool {
        let (divisor, signed) = (self.arg(division, 1), !matches!(self.op(division), Op::UDiv | Op::UMod));
        if !signed && self.op(divisor) == Op::UMax {
            return self.args(divisor).any(|bound| self.splat(bound).is_some_and(|bits| bits != 0));
        }
        let (Some(lanes), Some(shape)) = (self.lanes(divisor), self.shape_of(divisor)) else { return false };
        lanes.iter().all(|&lane| lane != 0 && !(signed && lane == shape.scalar.mask()))
    }

    fn load_effect(&self, load: Id) -> Effect {
        let pointer = self.arg(load, 0);
        let class = self.class_of(pointer);
        if class == Some(StorageClass::UniformConstant) {
            return Effect::TRAPS;
        }
        let flags = self.memory_flags(self.root(pointer));
        let ordered = MemoryAccess::VOLATILE | MemoryAccess::MAKE_POINTER_VISIBLE;
        if flags.contains(Flags::VOLATILE) || self.mask(load) & ordered.bits() != 0 {
            return Effect::ORDERED_ACCESS;
        }
        match class {
            Some(StorageClass::Input | StorageClass::PushConstant) => Effect::TRAPS,
            // These see, after a barrier, what others have written.
            _ if flags.contains(Flags::COHERENT) || self.mask(load) & MemoryAccess::NON_PRIVATE_POINTER.bits() != 0 => {
                Effect::READ
            }
            _ if flags.contains(Flags::NON_WRITABLE) => Effect::FIXED_READ,
            _ => Effect::READ,
        }
    }
}

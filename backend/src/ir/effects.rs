//! The effect of an instruction, given its operands.

use spirv::{ImageOperands, MemoryAccess, StorageClass};

use super::{Flags, Id, Ids, Module};
use crate::grammar::{Effect, Op};

impl Module {
    /// The variable, parameter or other value that a pointer was derived from by access chains.
    #[inline]
    pub fn root(&self, mut pointer: Id) -> Id {
        while self.op(pointer).is_access_chain() || self.op(pointer) == Op::CopyObject {
            pointer = self.arg(pointer, 0);
        }
        pointer
    }

    /// The indices that lead from a pointer's root to it.
    pub fn path(&self, mut pointer: Id) -> Ids {
        let mut path = Ids::new();
        while self.op(pointer).is_access_chain() || self.op(pointer) == Op::CopyObject {
            path.extend(self.args(pointer).skip(1).rev());
            pointer = self.arg(pointer, 0);
        }
        path.reverse();
        path
    }

    /// Whether a pointer goes into memory that the application binds.
    pub fn is_buffer(&self, pointer: Id) -> bool {
        use StorageClass::{Image, PhysicalStorageBuffer, StorageBuffer, Uniform};
        matches!(self.class_of(pointer), Some(Uniform | StorageBuffer | PhysicalStorageBuffer | Image))
    }

    /// Whether a pointer goes into memory that only this invocation sees.
    pub fn is_own(&self, pointer: Id) -> bool {
        matches!(self.class_of(pointer), Some(StorageClass::Function | StorageClass::Private))
    }

    /// Whether a variable is an array of buffers, images or samplers.
    pub fn is_descriptor_array(&self, root: Id) -> bool {
        let is_bound = self.is_buffer(root) || self.class_of(root) == Some(StorageClass::UniformConstant);
        is_bound
            && self.op(root) == Op::Variable
            && matches!(self.op(self.pointee(root)), Op::TypeArray | Op::TypeRuntimeArray)
    }

    /// What is known of the memory behind the root of a pointer.
    pub fn memory_flags(&self, root: Id) -> Flags {
        match self.op(root) {
            Op::Variable => self[root].flags,
            _ => self.decorated & (Flags::VOLATILE | Flags::COHERENT),
        }
    }

    /// The memory or image operands of an access.
    #[inline]
    fn mask(&self, access: Id) -> u32 {
        if self[access].lits.is_empty() { 0 } else { self.lits(access)[0] }
    }

    /// Whether a load or a store may be merged with others, moved or dropped by the usual rules of aliasing.
    #[inline]
    pub fn is_plain_access(&self, access: Id) -> bool {
        let harmless = MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL | MemoryAccess::NON_PRIVATE_POINTER;
        let special = Flags::VOLATILE | Flags::COHERENT;
        let has_special = self.has_volatile || self.decorated.intersects(special);
        self.mask(access) & !harmless.bits() == 0
            && !(has_special && self.memory_flags(self.root(self.arg(access, 0))).intersects(special))
    }

    /// Whether every index from a variable down to `pointer` is a constant within its array's declared length.
    pub fn is_static_pointer(&self, mut pointer: Id) -> bool {
        while self.op(pointer).is_access_chain() {
            let mut ty = self.pointee(self.arg(pointer, 0));
            for index in self.args(pointer).skip(1) {
                match self.int(index) {
                    Some(index) if self.length(ty).is_some_and(|length| index < length) => ty = self.element(ty, index),
                    _ => return false,
                }
            }
            pointer = self.arg(pointer, 0);
        }
        self.op(pointer) == Op::Variable
    }

    #[inline]
    pub fn effect(&self, inst: Id) -> Effect {
        match self.rough_effect(inst) {
            Effect::Partial if self.is_safe_anywhere(inst) => Effect::Speculatable,
            effect => effect,
        }
    }

    /// The same, but quicker, and `Partial` also where only its operands make an instruction `Speculatable`.
    #[inline(always)]
    pub fn rough_effect(&self, inst: Id) -> Effect {
        match self.op(inst).effect() {
            Effect::Speculatable | Effect::Partial
                if self.has_cooperative && self.is_cooperative_type(self.ty(inst)) =>
            {
                Effect::Tangled
            }
            effect @ (Effect::Speculatable | Effect::Partial) => effect,
            effect @ (Effect::Synchronizes | Effect::Unknown | Effect::Control) => effect,
            _ => self.refined_effect(inst),
        }
    }

    #[inline(never)]
    fn refined_effect(&self, inst: Id) -> Effect {
        let op = self.op(inst);
        match op {
            Op::Load => self.load_effect(inst),
            Op::Store if !self.is_plain_access(inst) => Effect::Synchronizes,
            Op::CopyMemory if !self.lits(inst).is_empty() || !self.is_plain_access(inst) => Effect::Synchronizes,
            Op::ImageRead | Op::ImageSparseRead | Op::ImageFetch | Op::ImageSparseFetch => {
                let ordered = ImageOperands::VOLATILE_TEXEL | ImageOperands::MAKE_TEXEL_VISIBLE;
                let volatile = op.effect() == Effect::Reads && self.decorated.contains(Flags::VOLATILE);
                let marked = self.mask(inst) & ordered.bits() != 0;
                if volatile || marked { Effect::Synchronizes } else { op.effect() }
            }
            _ => op.effect(),
        }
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
        matches!(self.rough_effect(inst), Effect::Derivative | Effect::Tangled | Effect::Unknown)
            || self.op(inst) == Op::ControlBarrier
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
            return Effect::Partial;
        }
        let flags = self.memory_flags(self.root(pointer));
        let ordered = MemoryAccess::VOLATILE | MemoryAccess::MAKE_POINTER_VISIBLE;
        if flags.contains(Flags::VOLATILE) || self.mask(load) & ordered.bits() != 0 {
            return Effect::Synchronizes;
        }
        match class {
            Some(StorageClass::Input | StorageClass::PushConstant) => Effect::Partial,
            _ if flags.contains(Flags::NON_WRITABLE) && !flags.contains(Flags::COHERENT) => Effect::ReadOnly,
            _ => Effect::Reads,
        }
    }
}

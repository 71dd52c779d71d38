//! Pointers, and what is known of the memory behind them.

use spirv::{Decoration as Kind, ImageOperands, MemoryAccess, StorageClass};

use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, Module};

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

    /// Whether a variable is a storage buffer, in either of its spellings.
    pub fn is_storage_buffer(&self, variable: Id) -> bool {
        self.class_of(variable) == Some(StorageClass::StorageBuffer)
            || self.has(self.pointee(variable), Flags::BUFFER_BLOCK)
    }

    /// Whether a pointer goes into memory that only this invocation sees.
    pub fn is_own(&self, pointer: Id) -> bool {
        matches!(self.class_of(pointer), Some(StorageClass::Function | StorageClass::Private))
    }

    pub fn workgroup_variables(&self) -> impl Iterator<Item = Id> {
        self.globals
            .iter()
            .copied()
            .filter(|&id| self.op(id) == Op::Variable && self.class_of(id) == Some(StorageClass::Workgroup))
    }

    /// Whether a variable is an array of buffers, images or samplers.
    pub fn is_descriptor_array(&self, root: Id) -> bool {
        let is_bound = self.is_buffer(root) || self.class_of(root) == Some(StorageClass::UniformConstant);
        is_bound
            && self.op(root) == Op::Variable
            && matches!(self.op(self.pointee(root)), Op::TypeArray | Op::TypeRuntimeArray)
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

    /// What is known of the memory behind the root of a pointer.
    #[inline]
    pub fn memory_flags(&self, root: Id) -> Flags {
        match self.op(root) {
            Op::Variable => self[root].flags,
            _ if self.shared_by_class.is_empty() => Flags::empty(),
            _ => self.flags_of_any_source(root),
        }
    }

    /// For a pointer that is passed, chosen or made from an address: the marks of all that it may point into.
    fn flags_of_any_source(&self, root: Id) -> Flags {
        let (class, pointee) = (self.class_of(root), self.pointee(root));
        let of_class = |class| self.shared_by_class.iter().find(|entry| entry.0 == class).map(|entry| entry.1);
        let is_whole_block = || self.decorations(pointee).iter().any(|found| found.kind() == Some(Kind::Block));
        let is_inner_address = class == Some(StorageClass::PhysicalStorageBuffer) && !is_whole_block();
        let around = of_class(None).filter(|_| is_inner_address || pointee.is_none());
        of_class(class).unwrap_or_default() | around.unwrap_or_default() | self.member_flags(pointee)
    }

    /// The same for the memory behind an image.
    pub(super) fn image_flags(&self, mut image: Id) -> Flags {
        while self.op(image) == Op::CopyObject {
            image = self.arg(image, 0);
        }
        match self.class_of(self.arg(image, 0)) {
            Some(StorageClass::UniformConstant) if self.op(image) == Op::Load => {
                self.memory_flags(self.root(self.arg(image, 0)))
            }
            _ => self.decorated & Flags::SHARED,
        }
    }

    /// The memory or image operands of an access.
    #[inline]
    pub fn mask(&self, access: Id) -> u32 {
        if self[access].lits.is_empty() { 0 } else { self.lits(access)[0] }
    }

    /// The place among an image instruction's operands of its offset, if it has one.
    pub fn offset_place(&self, inst: Id) -> Option<usize> {
        let operands = ImageOperands::from_bits_retain(self.mask(inst));
        // The operands stand in the order of their bits, and only these later ones have any.
        let later = ImageOperands::CONST_OFFSETS
            | ImageOperands::SAMPLE
            | ImageOperands::MIN_LOD
            | ImageOperands::MAKE_TEXEL_AVAILABLE
            | ImageOperands::MAKE_TEXEL_VISIBLE
            | ImageOperands::OFFSETS;
        let place = self.arg_count(inst).checked_sub(1 + (operands & later).iter().count());
        place.filter(|_| operands.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSET))
    }

    /// Whether a load or a store may be merged with others, moved or dropped by the usual rules of aliasing.
    #[inline]
    pub fn is_plain_access(&self, access: Id) -> bool {
        let harmless = MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL | MemoryAccess::NON_PRIVATE_POINTER;
        self.mask(access) & !harmless.bits() == 0 && !self.is_shared(self.arg(access, 0))
    }

    /// Whether the memory behind a pointer is volatile or coherent.
    #[inline]
    pub(super) fn is_shared(&self, pointer: Id) -> bool {
        !self.shared_by_class.is_empty() && self.memory_flags(self.root(pointer)).intersects(Flags::SHARED)
    }
}

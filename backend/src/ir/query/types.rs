//! Questions about types.

use smallvec::SmallVec;
use spirv::{Capability, StorageClass};

use crate::grammar::Op;
use crate::ir::{Flags, Holds, Id, Module, Scalar, Shape, Ty, TypeFacts};

impl Module {
    #[inline(always)]
    pub(in crate::ir) fn facts(&self, ty: Ty) -> TypeFacts {
        self.facts[ty.node()]
    }

    /// What a vector, a matrix or an array is made of, or what a pointer type points to.
    #[inline(always)]
    pub fn inner(&self, ty: Ty) -> Ty {
        Ty::from_node(self.arg(ty, 0))
    }

    /// The types of a struct's members.
    pub fn members(&self, ty: Ty) -> impl ExactSizeIterator<Item = Ty> + Clone {
        self.args(ty).map(Ty::from_node)
    }

    pub fn holds(&self, ty: Ty) -> Holds {
        self.facts(ty).holds
    }

    /// Whether any member of a type, at any depth, is volatile or coherent.
    pub fn member_flags(&self, ty: Ty) -> Flags {
        self.facts(ty).shared
    }

    pub(in crate::ir) fn is_cooperative_type(&self, ty: Ty) -> bool {
        matches!(self.op(ty), Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    }

    #[inline]
    pub fn scalar(&self, ty: Ty) -> Option<Scalar> {
        self.shape(ty).filter(|shape| shape.lanes == 1).map(|shape| shape.scalar)
    }

    /// The lane type of a vector; any other type itself.
    #[inline(always)]
    pub fn lane_type(&self, ty: Ty) -> Ty {
        if self.op(ty) == Op::TypeVector { self.inner(ty) } else { ty }
    }

    #[inline]
    pub fn shape(&self, ty: Ty) -> Option<Shape> {
        let TypeFacts { is_float, width, lanes, .. } = self.facts(ty);
        let scalar = match (is_float, width.into()) {
            (true, width) => Scalar::Float(width),
            (false, 1) => Scalar::Bool,
            (false, width) => Scalar::Int(width),
        };
        (lanes > 0).then_some(Shape { scalar, lanes: lanes.into() })
    }

    /// The shape of a value's type.
    pub fn shape_of(&self, value: Id) -> Option<Shape> {
        self.shape(self.ty(value))
    }

    pub fn is_aggregate(&self, ty: Ty) -> bool {
        matches!(self.op(ty), Op::TypeStruct | Op::TypeArray | Op::TypeMatrix)
    }

    pub fn is_pointer_type(&self, ty: Ty) -> bool {
        matches!(self.op(ty), Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    /// The storage class that a value points into.
    #[inline]
    pub fn class_of(&self, pointer: Id) -> Option<StorageClass> {
        self.facts(self.ty(pointer)).class
    }

    /// The type that a value points to; none for an untyped pointer.
    #[inline]
    pub fn pointee(&self, pointer: Id) -> Ty {
        self.facts(self.ty(pointer)).pointee
    }

    /// How many members, elements, columns or lanes a type has, if that is known before specialization.
    #[inline]
    pub fn length(&self, ty: Ty) -> Option<u64> {
        match self.facts(ty).lanes {
            0 => self.length_without_shape(ty),
            1 => None,
            lanes => Some(lanes.into()),
        }
    }

    fn length_without_shape(&self, ty: Ty) -> Option<u64> {
        match self.op(ty) {
            Op::TypeStruct => Some(self.arg_count(ty) as u64),
            Op::TypeVector | Op::TypeMatrix => Some(u64::from(self.lits(ty)[0])),
            Op::TypeArray => self.int(self.arg(ty, 1)),
            _ => None,
        }
    }

    /// The type of a part of a composite; none if there is no such part. Only a struct needs the index.
    #[inline(always)]
    pub fn element(&self, ty: Ty, index: u64) -> Ty {
        match self.op(ty) {
            Op::TypeStruct => Ty::from_node(self.arg(ty, usize::try_from(index).unwrap_or(usize::MAX))),
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => self.inner(ty),
            _ => Ty::NONE,
        }
    }

    /// The type of the part of a composite that literal indices select; none if there is no such part.
    #[inline]
    pub fn part_type(&self, ty: Ty, indices: &[u32]) -> Ty {
        match (self.facts(ty), indices) {
            (TypeFacts { lanes, lane, .. }, &[index]) if index < lanes.into() => lane,
            _ => self.nested_part_type(ty, indices),
        }
    }

    fn nested_part_type(&self, ty: Ty, indices: &[u32]) -> Ty {
        indices.iter().map(|&index| u64::from(index)).fold(ty, |ty, index| match self.length(ty) {
            Some(length) if index >= length => Ty::NONE,
            _ => self.element(ty, index),
        })
    }

    /// Whether `test` holds for a type or for any type in it, not looking through pointers.
    /// Also true for a type too deep or too wide to search.
    pub fn type_has(&self, ty: Ty, test: impl Fn(Ty) -> bool) -> bool {
        let mut work = SmallVec::<[Ty; 4]>::from_slice(&[ty]);
        for _ in 0..1 << 15 {
            let Some(ty) = work.pop() else { return false };
            if test(ty) {
                return true;
            }
            match self.op(ty) {
                Op::TypeStruct => work.extend(self.members(ty)),
                _ => work.extend(self.element(ty, 0).get()),
            }
        }
        true
    }

    /// Whether the capabilities allow only loads, stores and conversions of this scalar or vector type.
    pub fn is_storage_only(&self, ty: Ty) -> bool {
        let TypeFacts { is_float, width, .. } = self.facts(ty);
        self.storage_only[usize::from(is_float)] & u32::from(width / 8) != 0
    }

    /// Whether a new phi, or an undefined value, may have this type.
    pub fn can_merge(&self, ty: Ty) -> bool {
        self.can_select(ty)
            || !self.type_has(ty, |ty| match self.op(ty) {
                Op::TypeInt | Op::TypeFloat => self.is_storage_only(ty),
                Op::TypeBool | Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct => false,
                Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => false,
                Op::TypePointer => self.lits(ty)[0] != StorageClass::PhysicalStorageBuffer as u32,
                _ => true,
            })
    }

    /// Whether OpSelect may choose between values of this type in every version of SPIR-V.
    pub fn can_select(&self, ty: Ty) -> bool {
        self.shape(ty).is_some() && !self.is_storage_only(ty)
    }

    /// Whether a type is an image, a sampler or the like.
    pub fn is_handle_type(&self, ty: Ty) -> bool {
        matches!(self.op(ty), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR)
    }

    /// Whether no variable and no phi may have this type.
    #[inline]
    pub fn is_resource_type(&self, ty: Ty) -> bool {
        let holds = self.holds(ty);
        let allows_pointers = || {
            self.has_capability(Capability::VariablePointers)
                || self.has_capability(Capability::VariablePointersStorageBuffer)
        };
        holds.intersects(Holds::HANDLE | Holds::RUNTIME_ARRAY)
            || (holds.contains(Holds::LOGICAL_POINTER) && !allows_pointers())
    }

    /// About how many 32-bit registers a value of this type takes.
    #[inline]
    pub fn registers(&self, ty: Ty) -> u32 {
        match self.facts(ty) {
            TypeFacts { lanes: 0, .. } => self.registers_without_shape(ty),
            TypeFacts { lanes, width, .. } => u32::from(lanes * width.div_ceil(32)),
        }
    }

    fn registers_without_shape(&self, ty: Ty) -> u32 {
        match self.op(ty) {
            Op::TypeInt | Op::TypeFloat => self.lits(ty)[0].div_ceil(32),
            Op::TypeVector | Op::TypeMatrix => self.lits(ty)[0].saturating_mul(self.registers(self.inner(ty))).min(64),
            Op::TypeArray | Op::TypeStruct => 4 * self.length(ty).unwrap_or(16).min(16) as u32,
            _ => 0,
        }
    }
}

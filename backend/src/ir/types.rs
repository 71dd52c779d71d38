//! Questions about types, and making new ones.

use spirv::StorageClass;

use super::equality::hash_value;
use super::{Attrs, Flags, Id, Module};
use crate::grammar::Op;

/// A scalar type that the optimizer can compute with. Floats are IEEE 754 binary ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int(u32),
    Float(u32),
}

impl Scalar {
    pub fn width(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::Int(width) | Scalar::Float(width) => width,
        }
    }

    /// All of the type's bits.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// Reads bits as a two's complement number.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.width();
        (bits << unused) as i64 >> unused
    }

    pub fn is_int(self) -> bool {
        matches!(self, Scalar::Int(_))
    }
}

/// A scalar or a vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub scalar: Scalar,
    pub lanes: usize,
}

/// The answers to the commonest questions about a type, worked out when it is declared.
#[derive(Clone, Copy, Default)]
pub(super) struct TypeFacts {
    is_float: bool,
    width: u8,
    /// Zero for a type that has no [`Shape`].
    lanes: u8,
    /// For a vector.
    lane: Id,
    /// For a pointer.
    pub class: Option<StorageClass>,
    pub pointee: Id,
    /// For an array or a struct, the [`Flags::SHARED`] of the members at any depth.
    shared: Flags,
    pub holds: Holds,
}

bitflags::bitflags! {
    /// What a type is or has in it, not looking through pointers.
    #[derive(Clone, Copy, Default)]
    pub struct Holds: u8 {
        /// An image, a sampler or the like.
        const HANDLE = 1;
        const LOGICAL_POINTER = 2;
        const ADDRESS = 4;
        const ARRAY = 8;
        const RUNTIME_ARRAY = 16;
    }
}

impl Module {
    /// The undecorated global with these operands, made if it does not exist.
    pub fn intern(&mut self, op: Op, ty: Id, args: &[Id], lits: &[u32]) -> Id {
        let hash = hash_value(op, ty, Attrs::default(), args.iter().copied(), lits);
        let is_same = |known: Id| {
            (self.op(known), self.ty(known)) == (op, ty)
                && self.lits(known).iter().eq(lits)
                && self.args(known).eq(args.iter().copied())
        };
        self.interned.find(hash, is_same).unwrap_or_else(|| {
            let id = self.create(op, ty, args, lits);
            self.add_global(id);
            self.interned.add(hash, id);
            id
        })
    }

    /// Makes a node the last global.
    #[inline]
    pub fn add_global(&mut self, id: Id) {
        if self.ty(id).is_none() {
            self.note_type(id);
        }
        self.globals.push(id);
    }

    fn note_type(&mut self, id: Id) {
        let scalar = |is_float, bits| TypeFacts { is_float, width: bits as u8, lanes: 1, ..TypeFacts::default() };
        let facts = match (self.op(id), self.lits(id)) {
            (Op::TypeBool, _) => scalar(false, 1),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => scalar(false, bits),
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => scalar(true, bits),
            (Op::TypeVector, &[lanes @ 2..=16]) if self.scalar(self.arg(id, 0)).is_some() => {
                TypeFacts { lanes: lanes as u8, lane: self.arg(id, 0), ..self.facts[self.arg(id, 0)] }
            }
            (Op::TypePointer | Op::TypeUntypedPointerKHR, &[class]) => {
                let class = StorageClass::from_u32(class);
                let is_address = class == Some(StorageClass::PhysicalStorageBuffer);
                let holds = if is_address { Holds::ADDRESS } else { Holds::LOGICAL_POINTER };
                TypeFacts { class, pointee: self.arg(id, 0), holds, ..TypeFacts::default() }
            }
            (Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray, _) => self.aggregate_facts(id),
            _ if self.is_handle_type(id) => TypeFacts { holds: Holds::HANDLE, ..TypeFacts::default() },
            _ => TypeFacts::default(),
        };
        if facts.lanes > 0 || !facts.holds.is_empty() || !facts.shared.is_empty() {
            self.facts[id] = facts;
        }
        self.has_cooperative |= self.is_cooperative_type(id);
    }

    fn aggregate_facts(&self, ty: Id) -> TypeFacts {
        let mut facts = TypeFacts::default();
        facts.holds.set(Holds::ARRAY, self.op(ty) == Op::TypeArray);
        facts.holds.set(Holds::RUNTIME_ARRAY, self.op(ty) == Op::TypeRuntimeArray);
        for part in self.args(ty) {
            // Only an address may be named before it is declared.
            facts.holds |= if self.is_removed(part) { Holds::ADDRESS } else { self.holds(part) };
            facts.shared |= self.member_flags(part);
        }
        if self.decorated.intersects(Flags::SHARED) {
            self.decorations(ty).iter().for_each(|member| facts.shared |= member.flags & Flags::SHARED);
        }
        facts
    }

    pub fn holds(&self, ty: Id) -> Holds {
        self.facts[ty].holds
    }

    /// Whether any member of a type, at any depth, is volatile or coherent.
    pub fn member_flags(&self, ty: Id) -> Flags {
        self.facts[ty].shared
    }

    pub fn is_cooperative_type(&self, ty: Id) -> bool {
        matches!(self.op(ty), Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    }

    /// Lets [`Module::intern`] find a global. Returns an equal one that it finds already.
    pub fn register(&mut self, id: Id) -> Option<Id> {
        let hash = self.compressed_hash(id);
        let known = self.interned.find(hash, |known| self.same_value(known, id));
        if known.is_none() {
            self.interned.add(hash, id);
        }
        known
    }

    pub fn bool_type(&mut self) -> Id {
        self.intern(Op::TypeBool, Id::NONE, &[], &[])
    }

    pub fn uint_type(&mut self) -> Id {
        self.intern(Op::TypeInt, Id::NONE, &[], &[32, 0])
    }

    /// A vector type, or the scalar itself for one lane.
    pub fn vector_type(&mut self, scalar: Id, lanes: usize) -> Id {
        if lanes == 1 { scalar } else { self.intern(Op::TypeVector, Id::NONE, &[scalar], &[lanes as u32]) }
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, Id::NONE, &[pointee], &[class as u32])
    }

    #[inline]
    pub fn scalar(&self, ty: Id) -> Option<Scalar> {
        self.shape(ty).filter(|shape| shape.lanes == 1).map(|shape| shape.scalar)
    }

    /// The lane type of a vector; any other type itself.
    #[inline(always)]
    pub fn lane_type(&self, ty: Id) -> Id {
        if self.op(ty) == Op::TypeVector { self.arg(ty, 0) } else { ty }
    }

    #[inline]
    pub fn shape(&self, ty: Id) -> Option<Shape> {
        let TypeFacts { is_float, width, lanes, .. } = self.facts[ty];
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

    pub fn is_aggregate(&self, ty: Id) -> bool {
        matches!(self.op(ty), Op::TypeStruct | Op::TypeArray | Op::TypeMatrix)
    }

    pub fn is_pointer_type(&self, ty: Id) -> bool {
        matches!(self.op(ty), Op::TypePointer | Op::TypeUntypedPointerKHR)
    }

    /// The storage class that a value points into.
    #[inline]
    pub fn class_of(&self, pointer: Id) -> Option<StorageClass> {
        self.facts[self.ty(pointer)].class
    }

    /// The type that a value points to; none for an untyped pointer.
    #[inline]
    pub fn pointee(&self, pointer: Id) -> Id {
        self.facts[self.ty(pointer)].pointee
    }

    /// How many members, elements, columns or lanes a type has, if that is known before specialization.
    #[inline]
    pub fn length(&self, ty: Id) -> Option<u64> {
        match self.facts[ty].lanes {
            0 => self.length_without_shape(ty),
            1 => None,
            lanes => Some(lanes.into()),
        }
    }

    fn length_without_shape(&self, ty: Id) -> Option<u64> {
        match self.op(ty) {
            Op::TypeStruct => Some(self.arg_count(ty) as u64),
            Op::TypeVector | Op::TypeMatrix => Some(u64::from(self.lits(ty)[0])),
            Op::TypeArray => self.int(self.arg(ty, 1)),
            _ => None,
        }
    }

    /// The type of a part of a composite; none if there is no such part. Only a struct needs the index.
    #[inline(always)]
    pub fn element(&self, ty: Id, index: u64) -> Id {
        match self.op(ty) {
            Op::TypeStruct => self.arg(ty, usize::try_from(index).unwrap_or(usize::MAX)),
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => self.arg(ty, 0),
            _ => Id::NONE,
        }
    }

    /// The type of the part of a composite that literal indices select; none if there is no such part.
    #[inline]
    pub fn part_type(&self, ty: Id, indices: &[u32]) -> Id {
        match (self.facts[ty], indices) {
            (TypeFacts { lanes, lane, .. }, &[index]) if index < lanes.into() => lane,
            _ => self.nested_part_type(ty, indices),
        }
    }

    fn nested_part_type(&self, ty: Id, indices: &[u32]) -> Id {
        indices.iter().map(|&index| u64::from(index)).fold(ty, |ty, index| match self.length(ty) {
            Some(length) if index >= length => Id::NONE,
            _ => self.element(ty, index),
        })
    }

    /// Whether `test` holds for a type or for any type in it, not looking through pointers.
    /// Also true for a type too deep or too wide to search.
    pub fn type_has(&self, ty: Id, test: impl Fn(Id) -> bool) -> bool {
        let mut work = super::Ids::from_slice(&[ty]);
        for _ in 0..1 << 15 {
            let Some(ty) = work.pop() else { return false };
            if test(ty) {
                return true;
            }
            match self.op(ty) {
                Op::TypeStruct => work.extend(self.args(ty)),
                _ => work.extend(self.element(ty, 0).get()),
            }
        }
        true
    }

    /// Whether the capabilities allow only loads, stores and conversions of this scalar or vector type.
    pub fn is_storage_only(&self, ty: Id) -> bool {
        let TypeFacts { is_float, width, .. } = self.facts[ty];
        self.storage_only[usize::from(is_float)] & u32::from(width / 8) != 0
    }

    /// Whether a new phi, or an undefined value, may have this type.
    pub fn can_merge(&self, ty: Id) -> bool {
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
    pub fn can_select(&self, ty: Id) -> bool {
        self.shape(ty).is_some() && !self.is_storage_only(ty)
    }

    /// Whether a type is an image, a sampler or the like.
    pub fn is_handle_type(&self, ty: Id) -> bool {
        matches!(self.op(ty), Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR)
    }

    /// About how many 32-bit registers a value of this type takes.
    #[inline]
    pub fn registers(&self, ty: Id) -> u32 {
        match self.facts[ty] {
            TypeFacts { lanes: 0, .. } => self.registers_without_shape(ty),
            TypeFacts { lanes, width, .. } => u32::from(lanes * width.div_ceil(32)),
        }
    }

    fn registers_without_shape(&self, ty: Id) -> u32 {
        match self.op(ty) {
            Op::TypeInt | Op::TypeFloat => self.lits(ty)[0].div_ceil(32),
            Op::TypeVector | Op::TypeMatrix => self.lits(ty)[0].saturating_mul(self.registers(self.arg(ty, 0))).min(64),
            Op::TypeArray | Op::TypeStruct => 4 * self.length(ty).unwrap_or(16).min(16) as u32,
            _ => 0,
        }
    }
}

//! Making types and constants, and removing variables and functions.

use rustc_hash::FxHashSet;
use smallvec::smallvec;
use spirv::StorageClass;

use crate::grammar::Op;
use crate::ir::{Attrs, DebugOp, Flags, Holds, Id, Ids, Lanes, Module, Scalar, Ty, TypeFacts, hash_value};

impl Module {
    /// The undecorated global with these operands, made if it does not exist.
    pub fn intern(&mut self, op: Op, ty: Ty, args: &[Id], lits: &[u32]) -> Id {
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
            self.note_type(Ty::from_node(id));
        }
        self.globals.push(id);
    }

    fn note_type(&mut self, ty: Ty) {
        let scalar = |is_float, bits| TypeFacts { is_float, width: bits as u8, lanes: 1, ..TypeFacts::default() };
        let facts = match (self.op(ty), self.lits(ty)) {
            (Op::TypeBool, _) => scalar(false, 1),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => scalar(false, bits),
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => scalar(true, bits),
            (Op::TypeVector, &[lanes @ 2..=16]) if self.scalar(self.inner(ty)).is_some() => {
                TypeFacts { lanes: lanes as u8, lane: self.inner(ty), ..self.facts(self.inner(ty)) }
            }
            (Op::TypePointer | Op::TypeUntypedPointerKHR, &[class]) => {
                let class = StorageClass::from_u32(class);
                let is_address = class == Some(StorageClass::PhysicalStorageBuffer);
                let holds = if is_address { Holds::ADDRESS } else { Holds::LOGICAL_POINTER };
                TypeFacts { class, pointee: self.inner(ty), holds, ..TypeFacts::default() }
            }
            (Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray, _) => self.aggregate_facts(ty),
            _ if self.is_handle_type(ty) => TypeFacts { holds: Holds::HANDLE, ..TypeFacts::default() },
            _ => TypeFacts::default(),
        };
        if facts.lanes > 0 || !facts.holds.is_empty() || !facts.shared.is_empty() {
            self.facts[ty.node()] = facts;
        }
        self.has_cooperative |= self.is_cooperative_type(ty);
    }

    fn aggregate_facts(&self, ty: Ty) -> TypeFacts {
        let mut facts = TypeFacts::default();
        facts.holds.set(Holds::ARRAY, self.op(ty) == Op::TypeArray);
        facts.holds.set(Holds::RUNTIME_ARRAY, self.op(ty) == Op::TypeRuntimeArray);
        for part in self.members(ty) {
            // Only an address may be named before it is declared.
            facts.holds |= if self.is_removed(part.node()) { Holds::ADDRESS } else { self.holds(part) };
            facts.shared |= self.member_flags(part);
        }
        if self.decorated.intersects(Flags::SHARED) {
            self.decorations(ty).iter().for_each(|member| facts.shared |= member.flags & Flags::SHARED);
        }
        facts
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

    pub fn intern_type(&mut self, op: Op, args: &[Id], lits: &[u32]) -> Ty {
        Ty::from_node(self.intern(op, Ty::NONE, args, lits))
    }

    pub fn bool_type(&mut self) -> Ty {
        self.intern_type(Op::TypeBool, &[], &[])
    }

    pub fn uint_type(&mut self) -> Ty {
        self.intern_type(Op::TypeInt, &[], &[32, 0])
    }

    /// A vector type, or the scalar itself for one lane.
    pub fn vector_type(&mut self, scalar: Ty, lanes: usize) -> Ty {
        if lanes == 1 { scalar } else { self.intern_type(Op::TypeVector, &[scalar.node()], &[lanes as u32]) }
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Ty) -> Ty {
        self.intern_type(Op::TypePointer, &[pointee.node()], &[class as u32])
    }

    /// The constant of a scalar or vector type that has `bits`, cut to the width, in every lane.
    pub fn constant(&mut self, ty: Ty, bits: u64) -> Id {
        let lanes: Lanes = smallvec![bits; self.length(ty).unwrap_or(1) as usize];
        self.constant_lanes(ty, &lanes)
    }

    pub fn constant_lanes(&mut self, ty: Ty, lanes: &[u64]) -> Id {
        if self.op(ty) == Op::TypeVector {
            let lane_type = self.inner(ty);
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

    pub fn undef(&mut self, ty: Ty) -> Id {
        self.intern(Op::Undef, ty, &[], &[])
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

    /// Removes global variables that only access chains use, with those. Returns whether there were any.
    pub fn remove_accessed_variables(&mut self, variables: &FxHashSet<Id>) -> bool {
        if !variables.is_empty() {
            let chains = self.find(|inst| self.op(inst).is_access_chain() && variables.contains(&self.root(inst)));
            chains.into_iter().rev().for_each(|chain| _ = self.remove(chain));
            self.remove_variables(variables);
        }
        !variables.is_empty()
    }

    /// Removes global variables that no function uses, also from the interfaces and from their descriptions.
    pub fn remove_variables(&mut self, variables: &FxHashSet<Id>) {
        for directive in self.directives.iter_mut().filter(|directive| directive.op == Op::EntryPoint) {
            directive.ids.retain(|id| !variables.contains(id));
        }
        self.globals.retain(|global| !variables.contains(global));
        for &variable in variables {
            if self.uses(variable) > 0 {
                let none = self.intern_debug(DebugOp::DebugInfoNone, &[]);
                self.replace_uses(variable, none);
            }
        }
    }

    /// Removes the functions that no entry point and no exported function reaches. Returns whether there were any.
    pub fn remove_uncalled(&mut self) -> bool {
        if self.functions.len() == 1 && self.entry_points().next().is_some() {
            return false;
        }
        let entries: FxHashSet<Id> = self.entry_points().collect();
        let (count, mut work) = (self.functions.len(), self.functions.clone());
        while let Some(function) = work.pop() {
            if self.op(function) == Op::Function
                && self.uses(function) == 0
                && !entries.contains(&function)
                && !self.is_linked(function)
            {
                self.erase(function, &mut |unused| work.push(unused));
            }
        }
        self.functions = self.functions.iter().copied().filter(|&function| !self.is_removed(function)).collect();
        self.functions.len() < count
    }
}

//! Making instructions at a place.

use spirv::{BuiltIn, StorageClass};

use crate::grammar::Op;
use crate::ir::{Edit, Id, Ids, Loc, Module, Ty};

/// Inserts instructions before one, with that one's source location.
pub struct Builder<'m> {
    pub m: &'m mut Module,
    at: Id,
    loc: Loc,
}

impl Module {
    pub fn before(&mut self, at: Id) -> Builder<'_> {
        Builder { at, loc: self[at].loc, m: self }
    }

    /// A new function-local variable, before `at`.
    pub fn local_variable(&mut self, at: Id, ty: Ty) -> Id {
        let pointer = self.pointer_type(StorageClass::Function, ty);
        self.before(at).with_lits(Op::Variable, pointer, &[], &[StorageClass::Function as u32])
    }
}

impl Builder<'_> {
    fn place(&mut self, inst: Id) -> Id {
        self.m[inst].loc = self.loc;
        self.m.insert_before(self.at, inst);
        inst
    }

    pub fn with_lits(&mut self, op: Op, ty: Ty, args: &[Id], lits: &[u32]) -> Id {
        let inst = self.m.create(op, ty, args, lits);
        self.place(inst)
    }

    pub fn op(&mut self, op: Op, ty: Ty, args: &[Id]) -> Id {
        self.with_lits(op, ty, args, &[])
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, a: Id, b: Id) -> Id {
        self.op(op, self.m.ty(a), &[a, b])
    }

    /// An operation on a value and a constant of its type.
    pub fn with_constant(&mut self, op: Op, a: Id, bits: u64) -> Id {
        let constant = self.m.constant(self.m.ty(a), bits);
        self.binary(op, a, constant)
    }

    /// A comparison of scalars.
    pub fn compare(&mut self, op: Op, a: Id, b: Id) -> Id {
        let ty = self.m.bool_type();
        self.op(op, ty, &[a, b])
    }

    pub fn not(&mut self, condition: Id) -> Id {
        self.op(Op::LogicalNot, self.m.ty(condition), &[condition])
    }

    /// Chooses between scalars or vectors by one condition, which before SPIR-V 1.4 has to be spread over the lanes.
    pub fn select(&mut self, mut condition: Id, yes: Id, no: Id) -> Id {
        let ty = self.m.ty(yes);
        if self.m.op(ty) == Op::TypeVector && self.m.version < 0x1_0400 {
            let lanes = self.m.lits(ty)[0] as usize;
            let mask = self.m.vector_type(self.m.ty(condition), lanes);
            condition = self.op(Op::CompositeConstruct, mask, &Ids::from_elem(condition, lanes));
        }
        self.op(Op::Select, ty, &[condition, yes, no])
    }

    /// A select that passes on what `model` did.
    pub fn select_for(&mut self, model: Id, condition: Id, yes: Id, no: Id) -> Id {
        let select = self.select(condition, yes, no);
        self.m.inherit(select, model, Edit::Copy);
        select
    }

    /// The same bits as another type of the same shape, such as with the other signedness.
    pub fn cast(&mut self, ty: Ty, value: Id) -> Id {
        if self.m.ty(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }

    pub fn extract(&mut self, composite: Id, index: u32) -> Id {
        let ty = self.m.element(self.m.ty(composite), u64::from(index));
        self.with_lits(Op::CompositeExtract, ty, &[composite], &[index])
    }

    /// A pointer to the part that these indices select.
    pub fn chain(&mut self, pointer: Id, indices: &[Id]) -> Id {
        let (Some(class), false) = (self.m.class_of(pointer), indices.is_empty()) else { return pointer };
        let step = |ty, &index: &Id| self.m.element(ty, self.m.int(index).unwrap_or(0));
        let part = indices.iter().fold(self.m.pointee(pointer), step);
        let args: Ids = std::iter::once(pointer).chain(indices.iter().copied()).collect();
        let ty = self.m.pointer_type(class, part);
        let chain = self.op(Op::AccessChain, ty, &args);
        self.m.inherit(chain, pointer, Edit::Copy);
        chain
    }

    /// The same for literal indices.
    pub fn part_pointer(&mut self, pointer: Id, path: &[u32]) -> Id {
        let indices: Ids = path.iter().map(|&index| self.m.uint(index)).collect();
        self.chain(pointer, &indices)
    }

    pub fn load(&mut self, pointer: Id) -> Id {
        self.op(Op::Load, self.m.pointee(pointer), &[pointer])
    }

    /// Reads a built-in as this type, whatever signedness the module has declared it with.
    pub fn built_in(&mut self, kind: BuiltIn, ty: Ty) -> Id {
        let variable = self.m.built_in_variable(kind, ty);
        let value = self.load(variable);
        self.cast(ty, value)
    }

    pub fn store(&mut self, pointer: Id, value: Id) -> Id {
        self.op(Op::Store, Ty::NONE, &[pointer, value])
    }

    /// Jumps to `target` if `condition` is `when`.
    pub fn jump_when(&mut self, condition: Id, when: bool, target: Id, values: &[Id]) -> Id {
        let args: Ids = std::iter::once(condition).chain(values.iter().copied()).collect();
        let edge = self.m.create_edge(if when { Op::JumpIf } else { Op::JumpUnless }, target, &args);
        self.place(edge)
    }

    /// An if whose arms are still empty.
    pub fn branch(&mut self, condition: Id) -> (Id, [Id; 2]) {
        let construct = self.with_lits(Op::If, Ty::NONE, &[condition], &[0]);
        (construct, [self.m.add_region(construct), self.m.add_region(construct)])
    }

    /// An if that does nothing yet, and the jump that ends each arm.
    pub fn empty_branch(&mut self, condition: Id) -> (Id, [Id; 2]) {
        let (construct, arms) = self.branch(condition);
        let ends = arms.map(|arm| self.m.append_jump(arm, construct, &[]));
        ends.iter().for_each(|&end| self.m[end].loc = self.loc);
        (construct, ends)
    }

    /// A block whose region is still empty.
    pub fn block(&mut self) -> (Id, Id) {
        let construct = self.op(Op::Block, Ty::NONE, &[]);
        (construct, self.m.add_region(construct))
    }
}

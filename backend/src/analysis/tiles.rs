//! How a shader uses its workgroup memory.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{BuiltIn, Scope, StorageClass};

use super::built_in_read;
use crate::grammar::Op;
use crate::ir::{Id, Module, Ty};

/// The variables that have no initializer and overlay no other, each with the instructions that take a pointer into
/// it. Access chains are not among those.
pub fn tiles(m: &Module) -> Vec<(Id, Vec<Id>)> {
    let mut uses = FxHashMap::<Id, Vec<Id>>::default();
    for inst in m.find(|inst| !m.op(inst).is_access_chain()) {
        let pointers = m.args(inst).filter(|&arg| m.class_of(arg) == Some(StorageClass::Workgroup));
        pointers.for_each(|pointer| uses.entry(m.root(pointer)).or_default().push(inst));
    }
    let plain = m.workgroup_variables().filter(|&variable| m.arg_count(variable) == 0 && !m.is_decorated(variable));
    plain.filter_map(|variable| Some((variable, uses.remove(&variable)?))).collect()
}

/// Whether an instruction is a load or a store that asks for nothing more.
pub fn is_bare_access(m: &Module, inst: Id) -> bool {
    matches!(m.op(inst), Op::Load | Op::Store) && m.lits(inst).is_empty() && m.is_plain_access(inst)
}

/// The arrays that a type nests, outermost first, and what they hold.
pub fn array_nest(m: &Module, mut ty: Ty) -> (SmallVec<[Ty; 3]>, Ty) {
    let mut arrays = SmallVec::new();
    while m.op(ty) == Op::TypeArray {
        arrays.push(ty);
        ty = m.inner(ty);
    }
    (arrays, ty)
}

/// Whether a value is the invocation's index in a workgroup of this size.
pub fn is_own_index(m: &Module, value: Id, size: [u64; 3]) -> bool {
    match built_in_read(m, if m.op(value) == Op::Bitcast { m.arg(value, 0) } else { value }) {
        Some((BuiltIn::LocalInvocationId, Some(0))) => size[1..] == [1, 1],
        found => found == Some((BuiltIn::LocalInvocationIndex, None)),
    }
}

/// Whether an instruction is a barrier at which the whole workgroup meets.
pub fn is_workgroup_barrier(m: &Module, inst: Id) -> bool {
    m.op(inst) == Op::ControlBarrier && m.int(m.arg(inst, 0)) == Some(Scope::Workgroup as u64)
}

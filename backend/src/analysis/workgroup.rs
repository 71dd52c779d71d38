//! The size of a workgroup, and the built-ins that place an invocation.

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel};

use crate::grammar::Op;
use crate::ir::{Id, Lanes, Module, Ty};

/// The size of a workgroup, if the module has one entry point, is no library, and specialization cannot change it.
pub fn workgroup_size(m: &Module) -> Option<[u64; 3]> {
    if m.has_capability(Capability::Linkage) {
        return None;
    }
    if m.size_constant.is_some() {
        return m.lanes(m.size_constant)?[..].try_into().ok();
    }
    let is_size = |mode: u32| [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId].map(|m| m as u32).contains(&mode);
    let mut modes =
        m.directives.iter().filter(|directive| matches!(directive.op, Op::ExecutionMode | Op::ExecutionModeId));
    let mode = modes.find(|mode| is_size(m.words[mode.lits][0])).filter(|_| m.entry_points().count() == 1)?;
    let sizes = m.words[mode.lits][1..]
        .iter()
        .map(|&size| Some(size.into()))
        .chain(mode.ids[1..].iter().map(|&id| m.int(m.resolve(id))));
    sizes.collect::<Option<Lanes>>()?[..].try_into().ok()
}

/// Whether the module is one compute shader in one function.
pub fn is_lone_compute(m: &Module) -> bool {
    let mut models = m.directives.iter().filter(|found| found.op == Op::EntryPoint).map(|found| m.words[found.lits][0]);
    m.functions.len() == 1
        && !m.has_capability(Capability::Linkage)
        && (models.next(), models.next()) == (Some(ExecutionModel::GLCompute as u32), None)
}

pub fn built_in(m: &Module, variable: Id) -> Option<BuiltIn> {
    BuiltIn::from_u32(m.decoration(variable, None, Decoration::BuiltIn)?)
}

/// The built-in that a load reads or that a lane is extracted from, with that lane unless it is the whole.
pub fn built_in_read(m: &Module, value: Id) -> Option<(BuiltIn, Option<usize>)> {
    let (load, lane) = match m.op(value) {
        Op::CompositeExtract => (m.arg(value, 0), Some(m.lits(value)[0] as usize)),
        _ => (value, None),
    };
    let pointer = (m.op(load) == Op::Load).then(|| m.arg(load, 0))?;
    let kind = built_in(m, m.root(pointer))?;
    match (&m.path(pointer)[..], lane) {
        ([], _) => Some((kind, lane)),
        (&[index], None) => Some((kind, Some(m.int(index)? as usize))),
        _ => None,
    }
}

/// At most how many bytes of workgroup memory the module takes, with what a driver may put between variables.
pub fn workgroup_bytes(m: &Module) -> Option<u64> {
    m.workgroup_variables()
        .try_fold(0u64, |sum, variable| sum.checked_add(bytes(m, m.pointee(variable), 4)?)?.checked_add(32))
}

/// At most how many bytes a type takes; `None` if that is not known.
fn bytes(m: &Module, ty: Ty, depth: u32) -> Option<u64> {
    let part = |ty| bytes(m, ty, depth.checked_sub(1)?);
    match (m.op(ty), m.shape(ty)) {
        (Op::TypeBool, _) => Some(4),
        (Op::TypeVector | Op::TypeMatrix, _) => Some(m.length(ty)?.next_power_of_two() * part(m.inner(ty))?),
        (_, Some(shape)) => Some(u64::from(shape.scalar.width() / 8)),
        (Op::TypeArray, _) => m.length(ty)?.checked_mul(part(m.inner(ty))?),
        (Op::TypeStruct, _) if m.arg_count(ty) <= 16 => {
            m.members(ty).try_fold(0u64, |sum, ty| sum.checked_add(part(ty)?.checked_next_multiple_of(32)?))
        }
        _ => None,
    }
}

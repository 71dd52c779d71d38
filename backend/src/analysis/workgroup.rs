//! The size of a workgroup.

use spirv::{Capability, ExecutionMode};

use crate::grammar::Op;
use crate::ir::{Lanes, Module};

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

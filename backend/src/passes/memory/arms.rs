//! What both arms of an if are sure to read, or to compute on the way to that, is done once before it.

use spirv::StorageClass;

use crate::analysis::Uniformity;
use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, Module};

/// How many instructions of each arm are compared.
const MAX_SEARCH: usize = 64;

pub fn share(m: &mut Module) -> bool {
    let (mut uniformity, mut changed) = (Uniformity::default(), false);
    let has_two_arms =
        |inst| m.op(inst) == Op::If && m.arms(inst).iter().all(|&arm| !m.is_bare(arm)) && !m.is_fixed(inst);
    let branches = if m.constructs().any(has_two_arms) { m.find(has_two_arms) } else { Vec::new() };
    for construct in branches.into_iter().rev() {
        let [yes, no] = m.arms(construct).map(|arm| sure_reads(m, arm));
        for inst in yes {
            // Equal operands are defined before the if, or have just been moved there.
            let twin = no.iter().copied().rfind(|&twin| m.op(twin) == m.op(inst) && m.same_value(inst, twin));
            if let Some(twin) = twin.filter(|_| !may_diverge(m, inst, &mut uniformity, 4)) {
                m.hoist_before(construct, inst);
                m.replace_uses(twin, inst);
                m.remove(twin);
                changed = true;
            }
        }
    }
    changed
}

/// The instructions without effect that an arm always runs, and that would give the same at its start.
fn sure_reads(m: &Module, arm: Id) -> Ids {
    let (mut sure, mut is_unwritten) = (Ids::new(), true);
    for inst in m.insts(arm).take(MAX_SEARCH) {
        let effect = m.rough_effect(inst);
        if effect.may_leave() {
            break;
        }
        is_unwritten &= effect.is_removable();
        if effect.is_repeatable() || (is_unwritten && m.op(inst) == Op::Load && m.is_plain_access(inst)) {
            sure.push(inst);
        }
    }
    sure
}

/// Whether an instruction reaches a descriptor by an index that need only be uniform within each arm.
fn may_diverge(m: &Module, value: Id, uniformity: &mut Uniformity, depth: u32) -> bool {
    let is_resource = |&arg: &Id| m.is_pointer_type(m.ty(arg)) || m.is_handle_type(m.ty(arg));
    if m.op(value).is_access_chain() && m.is_descriptor_array(m.root(value)) {
        return !m.has(value, Flags::NON_UNIFORM)
            && m.path(value).first().is_some_and(|&index| !uniformity.holds(m, index));
    }
    // Any other way to a descriptor, such as an untyped chain or a heap, may choose it by any operand.
    let is_typed = m.op(value).is_access_chain() && m.op(m.root(value)) == Op::Variable;
    let chooses = match m.class_of(value) {
        Some(StorageClass::PhysicalStorageBuffer) => false,
        // Vulkan asks the same of indices into these.
        Some(StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR) => true,
        _ => is_resource(&value) && !is_typed,
    };
    m.args(value).any(|arg| match is_resource(&arg) {
        true => depth == 0 || m.op(arg) == Op::Param || may_diverge(m, arg, uniformity, depth - 1),
        false => chooses && !m.has(value, Flags::NON_UNIFORM) && !uniformity.holds(m, arg),
    })
}

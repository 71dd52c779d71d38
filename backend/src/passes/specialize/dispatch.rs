//! What the caller knows of a dispatch: its counts of workgroups, the lengths of its buffers, and which of
//! them overlap nothing.

use spirv::{BuiltIn, Capability, Decoration};

use crate::Options;
use crate::analysis::{Place, built_in_read};
use crate::grammar::Op;
use crate::ir::{Flags, Id, Module};

pub fn set_dispatch(m: &mut Module, options: &Options) {
    for index in 0..if options.apart.is_empty() { 0 } else { m.globals.len() } {
        let global = m.globals[index];
        // Unlike Restrict, the promise says nothing of device addresses.
        if binding(m, global).is_some_and(|own| options.apart.contains(&own))
            && !m.has_capability(Capability::PhysicalStorageBufferAddresses)
        {
            m[global].flags |= Flags::RESTRICT;
        }
    }
    // A count of zero runs nothing, and so promises nothing.
    m.groups = options.groups.filter(|counts| !counts.contains(&0));
    if m.groups.is_none() && options.buffer_lengths.is_empty() {
        return;
    }
    for inst in m.find_ops(&[Op::Load, Op::ArrayLength]) {
        let lanes = match (m.groups, built_in_read(m, inst)) {
            (Some(counts), Some((BuiltIn::NumWorkgroups, None))) => Some(counts.map(u64::from).to_vec()),
            (Some(counts), Some((BuiltIn::NumWorkgroups, Some(lane)))) => {
                counts.get(lane).map(|&count| vec![count.into()])
            }
            _ if m.op(inst) == Op::ArrayLength => length(m, inst, options).map(|length| vec![length]),
            _ => None,
        };
        if let Some(lanes) = lanes.filter(|lanes| m.shape_of(inst).is_some_and(|shape| shape.lanes == lanes.len())) {
            let constant = m.constant_lanes(m.ty(inst), &lanes);
            m.replace(inst, constant);
        }
    }
}

fn binding(m: &Module, variable: Id) -> Option<[u32; 2]> {
    let number = |kind| m.decoration(variable, None, kind).filter(|_| m.op(variable) == Op::Variable);
    Some([number(Decoration::DescriptorSet)?, number(Decoration::Binding)?])
}

fn length(m: &Module, inst: Id, options: &Options) -> Option<u64> {
    let buffer = m.arg(inst, 0);
    let &(_, bytes) = options.buffer_lengths.iter().find(|(given, _)| Some(*given) == binding(m, buffer))?;
    let array = Place::whole(m.pointee(buffer)).part(m, m.lits(inst)[0].into())?;
    u64::from(bytes).checked_sub(array.offset)?.checked_div(array.stride(m)?)
}

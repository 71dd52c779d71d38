//! Runs a compute shader's workgroups.

use spirv::BuiltIn;

use crate::budget::{Sampler, Spent};
use crate::code::Port;
use crate::machine::{Machine, Who};
use crate::registers::Lane;

/// The built-in inputs of subgroups, for an invocation with this index among so many.
pub fn subgroup_input(port: Port, index: u32, count: u32, size: u32) -> u32 {
    let Port::BuiltIn(built_in, word) = port else { return 0 };
    let (own, all) = (1u128 << (index % size), u128::MAX >> (128 - size));
    let mask = match built_in {
        BuiltIn::SubgroupSize => return size,
        BuiltIn::SubgroupId => return index / size,
        BuiltIn::NumSubgroups => return count.div_ceil(size),
        BuiltIn::SubgroupLocalInvocationId => return index % size,
        BuiltIn::SubgroupEqMask => own,
        BuiltIn::SubgroupLtMask => own - 1,
        BuiltIn::SubgroupLeMask => own | (own - 1),
        BuiltIn::SubgroupGeMask => all & !(own - 1),
        BuiltIn::SubgroupGtMask => all & !(own | (own - 1)),
        _ => 0,
    };
    mask.wrapping_shr(32 * word) as u32
}

/// Gives lane after lane the inputs of the invocations from `first` on.
pub fn set_inputs(machine: &mut Machine, groups: [u32; 3], group: [u32; 3], first: u32) {
    let (program, [x, y, z]) = (machine.cx.program, group.map(u64::from));
    let size = program.workgroup;
    machine.who = Who::Workgroup(groups, x + u64::from(groups[0]) * (y + u64::from(groups[1]) * z));
    for wire in &program.inputs {
        let axis = if let Port::BuiltIn(_, axis @ ..3) = wire.port { axis as usize } else { 0 };
        let local = |index: u32| index / size[..axis].iter().product::<u32>() % size[axis];
        for (lane, index) in (0..machine.registers.width as Lane).zip(first..) {
            let value = match wire.port {
                Port::BuiltIn(BuiltIn::NumWorkgroups, _) => groups[axis],
                Port::BuiltIn(BuiltIn::WorkgroupSize, _) => size[axis],
                Port::BuiltIn(BuiltIn::WorkgroupId, _) => group[axis],
                Port::BuiltIn(BuiltIn::LocalInvocationId, _) => local(index),
                Port::BuiltIn(BuiltIn::GlobalInvocationId, _) => {
                    group[axis].wrapping_mul(size[axis]).wrapping_add(local(index))
                }
                Port::BuiltIn(BuiltIn::LocalInvocationIndex, _) => index,
                port => subgroup_input(port, index, size.iter().product(), program.subgroup_size.into()),
            };
            machine.registers.set(wire.slot, lane, (value.into(), 0));
        }
    }
}

/// It may take this part of what is left of the budget.
pub fn dispatch(machine: &mut Machine, groups: [u32; 3], part: f64) -> Result<(), Spent> {
    let ([width, height, depth], lanes) = (groups.map(u64::from), Vec::from_iter(0..machine.registers.width as Lane));
    let total = (width * height).saturating_mul(depth);
    let mut sampler = Sampler::new(total, &machine.cx.log.meter, part);
    machine.cx.log.groups[1] = machine.cx.log.groups[1].saturating_add(total);
    while let Some(index) = sampler.next(&machine.cx.log.meter) {
        set_inputs(
            machine,
            groups,
            [index % width, index / width % height, index / width / height].map(|along| along as u32),
            0,
        );
        machine.run(&lanes)?;
        machine.cx.log.groups[0] += 1;
    }
    Ok(())
}

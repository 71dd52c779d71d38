//! Removes the barriers that order nothing, and narrows the others where a workgroup is one subgroup.
//!
//! A barrier orders nothing if no access to shared memory can come before it, or none after it, or if an equal barrier
//! has run since the last one.

use spirv::{Capability, StorageClass};

use crate::analysis::{is_lone_compute, is_workgroup_barrier, workgroup_size};
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Module};
use crate::pass::{Context, Pass};

pub const BARRIERS: Pass = Pass::new("barriers", barriers).only_if(|m, _| m.has_op(&[Op::ControlBarrier]));

fn barriers(m: &mut Module, cx: &mut Context) -> bool {
    if !is_lone_compute(m) {
        return false;
    }
    let (body, mut idle) = (m.body(m.functions[0]), Vec::new());
    repeated(m, body, &mut idle);
    let top: Vec<_> = m.insts(body).collect();
    let [first, last] =
        [top.iter().position(|&inst| accesses(m, inst)), top.iter().rposition(|&inst| accesses(m, inst))];
    let outer = top[..first.unwrap_or(top.len())].iter().chain(&top[last.map_or(top.len(), |last| last + 1)..]);
    idle.extend(outer.filter(|&&inst| m.op(inst) == Op::ControlBarrier));
    idle.sort_unstable();
    idle.dedup();
    for &barrier in &idle {
        cx.did(m, barrier, "barrier removed: it orders nothing");
        m.remove(barrier);
    }
    let (lanes, size) = (cx.options.lanes().map(u64::from), workgroup_size(m));
    let mut wide = if lanes.is_some_and(|lanes| size == Some([lanes, 1, 1])) {
        m.find_ops(&[Op::ControlBarrier])
    } else {
        Vec::new()
    };
    wide.retain(|&barrier| is_workgroup_barrier(m, barrier));
    for &barrier in &wide {
        let scope = m.use_subgroups(Capability::GroupNonUniform);
        m.set_arg(barrier, 0, scope);
        cx.did(m, barrier, "barrier narrowed: the workgroup is one subgroup");
    }
    !idle.is_empty() || !wide.is_empty()
}

/// Whether an instruction, or one in it, may touch memory that another invocation touches and some may write.
fn accesses(m: &Module, inst: Id) -> bool {
    let mut touches = |inst: Id| match (m.op(inst), m.rough_effect(inst)) {
        (Op::ControlBarrier | Op::MemoryBarrier | Op::Variable, _) => false,
        (Op::Load | Op::Store, _) => {
            use StorageClass::{Function, Input, Private, PushConstant, UniformConstant};
            !matches!(m.class_of(m.arg(inst, 0)), Some(Function | Private | Input | PushConstant | UniformConstant))
        }
        (_, effect) => effect.intersects(Effect::READS | Effect::WRITES | Effect::UNKNOWN),
    };
    touches(inst) || m.any_inside(inst, &mut touches)
}

fn repeated(m: &Module, region: Id, idle: &mut Vec<Id>) {
    let mut latest = None;
    for inst in m.insts(region) {
        m.regions(inst).iter().for_each(|&inner| repeated(m, inner, idle));
        match m.op(inst) {
            Op::ControlBarrier if latest.is_some_and(|latest| m.args(latest).eq(m.args(inst))) => idle.push(inst),
            Op::ControlBarrier => latest = Some(inst),
            _ if latest.is_none() => {}
            // A fence takes effect with the next barrier.
            op if op == Op::MemoryBarrier || op.is_construct() || accesses(m, inst) => latest = None,
            _ => {}
        }
    }
}

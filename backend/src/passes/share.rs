//! Has a subgroup read an address that all its lanes have once, where a driver cannot tell that they do.
//!
//! ```text
//! row = (8 * SubgroupId + lane) / 64    =>    row = BroadcastFirst((8 * SubgroupId + lane) / 64)
//! ```
//!
//! Drivers follow which values are uniform, but not which bits. So the broadcast stands where arithmetic drops the last
//! bits that differ, and only if the address of a load is computed from it.

use rustc_hash::FxHashSet;
use spirv::{Capability, StorageClass};

use crate::analysis::{Divergence, is_lone_compute};
use crate::grammar::Op;
use crate::ir::{Id, Module};
use crate::pass::{Context, Pass};

pub const SHARE_LOADS: Pass = Pass::new("share-loads", share_loads).only_if(|_, cx| cx.options.lanes().is_some());

fn share_loads(m: &mut Module, cx: &mut Context) -> bool {
    if cx.options.lanes().is_none() || cx.target.workgroup_width == 0 || !is_lone_compute(m) {
        return false;
    }
    let divergence = Divergence::new(m, cx.options.lanes());
    let is_memory = |pointer| m.is_buffer(pointer) || m.class_of(pointer) == Some(StorageClass::Workgroup);
    let pointers = m.find_ops(&[Op::Load]).into_iter().map(|load| m.arg(load, 0));
    let mut work: Vec<Id> =
        pointers.filter(|&pointer| is_memory(pointer) && divergence.is_uniform(m, pointer)).collect();
    let (mut seen, mut hidden) = (FxHashSet::default(), Vec::new());
    while let Some(value) = work.pop() {
        match m.op(value) {
            _ if m.is_global(value) || m.is_convergent(value) && m.op(value) != Op::Param || !seen.insert(value) => {}
            Op::Param => work.extend(m.sources(value)),
            _ if m.args(value).all(|arg| divergence.is_uniform(m, arg)) => work.extend(m.args(value)),
            Op::Load | Op::CompositeExtract => {}
            _ => hidden.push(value),
        }
    }
    for &value in &hidden {
        let (scope, op, ty, args) =
            (m.use_subgroups(Capability::GroupNonUniformBallot), m.op(value), m.ty(value), m.arg_list(value));
        let mut build = m.before(value);
        let own = build.op(op, ty, &args);
        let shared = build.op(Op::GroupNonUniformBroadcastFirst, ty, &[scope, own]);
        m.replace_alone(value, shared);
    }
    !hidden.is_empty()
}

//! Computes an invocation's ids from its subgroup and its lane, so that it shows what a subgroup has in common.
//!
//! ```text
//! local size 16, 16:  y = LocalInvocationId.y    =>    local size 256:  y = SubgroupId * 8 / 16
//! ```
//!
//! Vulkan leaves open which invocations share a subgroup, so any such numbering is a right one. It is also the one that
//! devices use, so a shader with subgroup operations sees no change; only such a shader keeps a narrow workgroup as it is.

mod exchange;

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode};

use crate::analysis::{built_in, built_in_read, is_lone_compute, workgroup_size};
use crate::grammar::Op;
use crate::ir::{Builder, Directive, Id, Ids, Module, Scalar};
use crate::pass::{Context, Pass};
pub use exchange::EXCHANGE;

pub const NUMBER_LANES: Pass = Pass::new("number-lanes", number_lanes).only_if(|_, cx| cx.options.lanes().is_some());

const IDS: [BuiltIn; 3] = [BuiltIn::LocalInvocationId, BuiltIn::LocalInvocationIndex, BuiltIn::GlobalInvocationId];

fn number_lanes(m: &mut Module, cx: &mut Context) -> bool {
    Numbering::plan(m, cx).is_some_and(|numbering| numbering.apply(m))
}

struct Numbering {
    size: [u64; 3],
    lanes: u64,
    /// The instructions that take a pointer to one of the ids.
    reads: Vec<Id>,
}

impl Numbering {
    fn of(m: &Module, size: [u64; 3], lanes: u64) -> Numbering {
        let is_id = |pointer| {
            m.class_of(pointer).is_some() && built_in(m, m.root(pointer)).is_some_and(|kind| IDS.contains(&kind))
        };
        Numbering { size, lanes, reads: m.find(|inst| !m.op(inst).is_access_chain() && m.args(inst).any(is_id)) }
    }

    /// `None` if the ids have to stay as they are.
    fn plan(m: &Module, cx: &Context) -> Option<Numbering> {
        let (lanes, size) = (u64::from(cx.options.lanes()?), workgroup_size(m)?);
        let total = size.into_iter().fold(1, u64::saturating_mul);
        let has_quads = [Capability::ComputeDerivativeGroupQuadsKHR, Capability::ComputeDerivativeGroupLinearKHR];
        let sees_subgroups = || {
            !m.find(|inst| m.is_convergent(inst) && m.op(inst) != Op::ControlBarrier).is_empty()
                || m.has_capability(Capability::GroupNonUniform)
        };
        if total == 0
            || total > cx.target.workgroup_width.into()
            || total % lanes != 0
            || !is_lone_compute(m)
            || has_quads.into_iter().any(|capability| m.has_capability(capability))
            || size[0] % lanes != 0 && sees_subgroups()
        {
            return None;
        }
        let is_word = |read| m.shape_of(read).is_some_and(|shape| shape.scalar == Scalar::Int(32));
        let is_plain = |&read: &Id| {
            m.op(read) == Op::Load && is_word(read) && built_in_read(m, read).is_some_and(|(_, lane)| lane < Some(3))
        };
        Some(Numbering::of(m, size, lanes)).filter(|found| !found.reads.is_empty() && found.reads.iter().all(is_plain))
    }

    fn apply(self, m: &mut Module) -> bool {
        set_width(m, self.size.iter().product::<u64>() as u32);
        m.use_subgroups(Capability::GroupNonUniform);
        let first = m.first(m.body(m.functions[0]));
        let [local, index, global] = ids(&mut m.before(first), self.size, self.lanes);
        for read in self.reads {
            let Some((kind, lane)) = built_in_read(m, read) else { continue };
            let whole = match kind {
                BuiltIn::LocalInvocationId => local,
                BuiltIn::LocalInvocationIndex => index,
                _ => global,
            };
            let (ty, mut build) = (m.ty(read), m.before(read));
            let value = lane.map_or(whole, |lane| build.extract(whole, lane as u32));
            let value = build.cast(ty, value);
            m.replace_alone(read, value);
        }
        true
    }
}

/// The constant that was the size keeps its value, for the code that reads it.
fn set_width(m: &mut Module, width: u32) {
    let is_size = |found: &Directive| {
        let modes = [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId].map(|mode| mode as u32);
        matches!(found.op, Op::ExecutionMode | Op::ExecutionModeId) && modes.contains(&m.words[found.lits][0])
    };
    m.directives = m.directives.iter().filter(|found| !is_size(found)).cloned().collect();
    if let Some(constant) = std::mem::take(&mut m.size_constant).get() {
        m.retain_decorations(constant, |decoration| decoration.kind() != Some(Decoration::BuiltIn));
    }
    let lits = m.words.add(&[ExecutionMode::LocalSize as u32, width, 1, 1]);
    m.directives.push(Directive { op: Op::ExecutionMode, ids: Ids::from_slice(&m.functions), lits });
}

/// The local id, the local index and the global id.
fn ids(build: &mut Builder, size: [u64; 3], lanes: u64) -> [Id; 3] {
    let uint = build.m.uint_type();
    let triple = build.m.vector_type(uint, 3);
    let kinds =
        [(BuiltIn::SubgroupId, uint), (BuiltIn::SubgroupLocalInvocationId, uint), (BuiltIn::WorkgroupId, triple)];
    let [subgroup, lane, group] = kinds.map(|(kind, ty)| build.built_in(kind, ty));
    let first = build.with_constant(Op::IMul, subgroup, lanes);
    let index = build.binary(Op::IAdd, first, lane);
    let local = [0, 1, 2].map(|axis| {
        let step: u64 = size[..axis].iter().product();
        let steps = build.with_constant(Op::UDiv, if step.is_multiple_of(lanes) { first } else { index }, step);
        build.with_constant(Op::UMod, steps, size[axis])
    });
    let global = [0, 1, 2].map(|axis| {
        let group = build.extract(group, axis as u32);
        let start = build.with_constant(Op::IMul, group, size[axis]);
        build.binary(Op::IAdd, start, local[axis])
    });
    [build.op(Op::CompositeConstruct, triple, &local), index, build.op(Op::CompositeConstruct, triple, &global)]
}

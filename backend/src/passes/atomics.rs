//! Combines the atomics that a subgroup does on one address, where nothing uses what they return.
//!
//! ```text
//! AtomicIAdd p, x    =>    sum = GroupNonUniformIAdd x; if Elect { AtomicIAdd p, sum }
//! ```
//!
//! That is one of the orders in which they could have run. GPU drivers do this themselves.

use spirv::{Capability, GroupOperation};

use crate::analysis::{Divergence, is_lone_compute};
use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar};
use crate::pass::{Context, Pass};

pub const COMBINE_ATOMICS: Pass =
    Pass::new("combine-atomics", combine_atomics).only_if(|_, cx| cx.options.lanes().is_some());

const REDUCTIONS: [(Op, Op); 9] = [
    (Op::AtomicIAdd, Op::GroupNonUniformIAdd),
    (Op::AtomicISub, Op::GroupNonUniformIAdd),
    (Op::AtomicSMin, Op::GroupNonUniformSMin),
    (Op::AtomicUMin, Op::GroupNonUniformUMin),
    (Op::AtomicSMax, Op::GroupNonUniformSMax),
    (Op::AtomicUMax, Op::GroupNonUniformUMax),
    (Op::AtomicAnd, Op::GroupNonUniformBitwiseAnd),
    (Op::AtomicOr, Op::GroupNonUniformBitwiseOr),
    (Op::AtomicXor, Op::GroupNonUniformBitwiseXor),
];

fn combine_atomics(m: &mut Module, cx: &mut Context) -> bool {
    if cx.options.lanes().is_none() || cx.target.combine_atomics == 0 || !is_lone_compute(m) {
        return false;
    }
    let mut atomics = m.find_ops(&REDUCTIONS.map(|(atomic, _)| atomic));
    // Semantics would order the other accesses of each invocation, and a volatile one may not be merged.
    atomics.retain(|&atomic| {
        let is_relaxed = m.int(m.arg(atomic, 2)) == Some(0)
            && !m.memory_flags(m.root(m.arg(atomic, 0))).contains(crate::ir::Flags::VOLATILE);
        m.uses(atomic) == 0 && is_relaxed && m.scalar(m.ty(atomic)) == Some(Scalar::Int(32)) && !is_alone(m, atomic)
    });
    if !atomics.is_empty() {
        let divergence = Divergence::new(m, cx.options.lanes());
        atomics.retain(|&atomic| divergence.is_uniform(m, m.arg(atomic, 0)));
    }
    for &atomic in &atomics {
        let Some(&(_, reduction)) = REDUCTIONS.iter().find(|pair| pair.0 == m.op(atomic)) else { continue };
        let (scope, ty, own, boolean) =
            (m.use_subgroups(Capability::GroupNonUniformArithmetic), m.ty(atomic), m.arg(atomic, 3), m.bool_type());
        let mut build = m.before(atomic);
        let all = build.with_lits(reduction, ty, &[scope, own], &[GroupOperation::Reduce as u32]);
        let is_first = build.op(Op::GroupNonUniformElect, boolean, &[scope]);
        let (_, [first, _]) = build.empty_branch(is_first);
        m.set_arg(atomic, 3, all);
        m.move_before(first, atomic);
        cx.did(m, atomic, "atomics of a subgroup combined");
    }
    !atomics.is_empty()
}

/// Whether the shader seems to have chosen one invocation for it already.
fn is_alone(m: &Module, atomic: Id) -> bool {
    m.ancestors(atomic).any(|around| {
        let condition = m.arg(around, 0);
        let is_first =
            || m.op(condition) == Op::IEqual && crate::analysis::built_in_read(m, m.arg(condition, 0)).is_some();
        m.op(around) == Op::If && (m.op(condition) == Op::GroupNonUniformElect || is_first())
    })
}

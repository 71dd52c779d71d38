//! About how long an instruction takes, in scalar operations.

use crate::grammar::Op;
use crate::ir::{Id, Module};

pub fn cost(m: &Module, inst: Id) -> u32 {
    let lanes = |value| m.registers(m.ty(value)).max(1);
    let op = m.op(inst);
    let each = match op {
        Op::CompositeExtract
        | Op::CompositeConstruct
        | Op::CompositeInsert
        | Op::VectorShuffle
        | Op::CopyObject
        | Op::Bitcast
        | Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::SampledImage
        | Op::Image
        | Op::Variable
        | Op::FNegate
        | Op::FAbs
        | Op::Jump
        | Op::ArrayLength => 0,
        Op::Load if m.rough_effect(inst).is_pure() => 0,
        Op::Dot | Op::Any | Op::All => return lanes(m.arg(inst, 0)),
        Op::Length | Op::Distance | Op::Normalize => return 2 * lanes(m.arg(inst, 0)) + 4,
        Op::Store => return 4 * lanes(m.arg(inst, 1)),
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod if m.is_constant(m.arg(inst, 1)) => 4,
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => 16,
        Op::Sin | Op::Cos | Op::Exp | Op::Exp2 | Op::Log | Op::Log2 => 8,
        Op::Tan
        | Op::Asin
        | Op::Acos
        | Op::Atan
        | Op::Atan2
        | Op::Sinh
        | Op::Cosh
        | Op::Tanh
        | Op::Asinh
        | Op::Acosh
        | Op::Atanh
        | Op::Pow
        | Op::MatrixInverse
        | Op::Determinant => 16,
        Op::FDiv
        | Op::FMod
        | Op::FRem
        | Op::Sqrt
        | Op::InverseSqrt
        | Op::SmoothStep
        | Op::Refract
        | Op::Reflect
        | Op::MatrixTimesVector
        | Op::VectorTimesMatrix
        | Op::MatrixTimesMatrix => 4,
        Op::FMix | Op::Cross | Op::FClamp | Op::UClamp | Op::SClamp => 2,
        _ if op.effect().is_pure() => 1,
        _ => 4,
    };
    each * lanes(inst)
}

/// Whether `copies` of a loop's body keep the if/else statements in any loop around it, or in the loop itself if it
/// `remains`, within `limit`.
pub fn diamonds_fit(m: &Module, construct: Id, copies: u32, remains: bool, limit: u32) -> bool {
    let count = |construct| {
        let mut count = 0;
        m.any_inside(construct, &mut |inst| {
            let joins = m.regions(inst).iter().filter(|&&region| !m.is_bare(region) && m.falls_through(region)).count();
            count += u32::from(matches!(m.op(inst), Op::If | Op::Switch) && joins > 1);
            count > limit
        });
        count
    };
    let added = count(construct).saturating_mul(copies.saturating_sub(1));
    let outermost =
        || m.ancestors(construct).filter(|&outer| m.op(outer) == Op::Loop).last().or(remains.then_some(construct));
    added == 0 || outermost().is_none_or(|outermost| count(outermost).saturating_add(added) <= limit)
}

//! Removes the 64-bit countdown that naga adds to each loop, where another exit is proven to come first.
//!
//!     bound = (!0, !0); loop { break if all(bound == 0); bound -= (bound.y == 0 ? 1 : 0, 1); ... }

use super::Context;
use crate::analysis::{exits, is_finite};
use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar, Shape};

pub fn unbound(m: &mut Module, cx: &mut Context) -> bool {
    let mut changed = false;
    for construct in m.loops() {
        let Some(exit) = exits(m, construct).find(|exit| exit.when && is_countdown(m, construct, exit.condition))
        else {
            continue;
        };
        let is_narrow = |&param: &Id| m.scalar(m.ty(param)) != Some(Scalar::Int(64));
        if m.params(m.body(construct)).iter().all(is_narrow) && is_finite(m, construct) {
            let never = m.boolean(false);
            m.set_arg(exit.inst, 0, never);
            cx.did(m, construct, "loop bound removed: the loop always ends before it");
            changed = true;
        } else {
            cx.missed(m, construct, "loop bound kept: the loop is not proven to end without it");
        }
    }
    changed
}

fn is_countdown(m: &Module, construct: Id, condition: Id) -> bool {
    let operands = |value: Id, op: Op| (m.op(value) == op).then(|| [0, 1, 2].map(|index| m.arg(value, index)));
    let zero_test =
        |value: Id| operands(value, Op::IEqual).filter(|&[_, zero, _]| m.splat(zero) == Some(0)).map(|[x, ..]| x);
    let matches = || {
        let bound = zero_test(operands(condition, Op::All)?[0])?;
        let is_pair = m.shape_of(bound) == Some(Shape { scalar: Scalar::Int(32), lanes: 2 });
        let index = (is_pair && m.op(bound) == Op::Param && m.parent(bound) == m.body(construct))
            .then(|| m.param_index(bound))?;
        let [from, step, _] = operands(m.arg(m.back_edge(construct)?, index), Op::ISub)?;
        let [borrow, one, _] = operands(step, Op::CompositeConstruct)?;
        let [wraps, yes, no] = operands(borrow, Op::Select)?;
        let low = zero_test(wraps)?;
        let is_low_word = operands(low, Op::CompositeExtract)?[0] == bound && m[low].lits[..] == [1];
        let starts_full = m.splat(m.arg(construct, index)) == Some(u32::MAX.into());
        Some(
            from == bound
                && is_low_word
                && starts_full
                && [one, yes, no].map(|k| m.int(k)) == [Some(1), Some(1), Some(0)],
        )
    };
    matches().unwrap_or(false)
}

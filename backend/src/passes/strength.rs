//! Replaces the product of a counter and an invariant by a second counter.
//!
//! ```text
//! for (i = 0; ; i += 2) a((i + 1) * n)    =>    for (i = 0, p = 0; ; i += 2, p += 2 * n) a(p + n)
//! ```

use rustc_hash::FxHashMap;

use crate::analysis::{Counter, Linear, Pressure, Uniformity, free_loops};
use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar};
use crate::pass::{Context, Pass};

pub const REDUCE_STRENGTH: Pass =
    Pass::new("reduce-strength", reduce_strength).only_if(|m, cx| cx.target.reduce_strength > 0 && m.has_loops());

fn reduce_strength(m: &mut Module, cx: &mut Context) -> bool {
    if cx.target.reduce_strength == 0 {
        return false;
    }
    let (mut uniformity, mut pressure, mut changed) = (Uniformity::default(), Pressure::default(), false);
    for construct in free_loops(m) {
        let Some(counter) = Counter::all(m, construct).find(|counter| counter.scalar == Scalar::Int(32)) else {
            continue;
        };
        let (body, mut products) = (m.body(construct), FxHashMap::default());
        for inst in
            m.find_inside(construct, |inst| m.op(inst) == Op::IMul && m.shape_of(inst) == m.shape_of(counter.param))
        {
            let split = |(varying, factor): (Id, Id)| {
                let sum = Linear::of(m, varying);
                (sum.terms[..] == [(counter.param, 1)] && !m.is_global(factor) && !m.contains(body, factor))
                    .then_some((sum.constant, factor))
            };
            let (a, b) = (m.arg(inst, 0), m.arg(inst, 1));
            let Some((offset, factor)) = split((a, b)).or_else(|| split((b, a))) else { continue };
            // A uniform product is as cheap as a sum on a GPU's scalar unit.
            let is_uniform = [factor, counter.first(m)].iter().all(|&value| uniformity.holds(m, value));
            let mut has_room = || pressure.of(m, construct).is_some_and(|used| used + 2 <= cx.target.registers);
            if cx.target.reduce_strength <= u32::from(is_uniform)
                || products.len() >= 8
                || !(products.contains_key(&factor) || has_room())
            {
                continue;
            }
            let product = *products.entry(factor).or_insert_with(|| add_counter(m, construct, &counter, factor));
            let (ty, ahead) = (m.ty(inst), m.before(construct).with_constant(Op::IMul, factor, offset.into()));
            let value = m.before(inst).op(Op::IAdd, ty, &[product, ahead]);
            m.replace(inst, value);
            changed = true;
        }
        if !products.is_empty() {
            cx.did(m, construct, "multiplication by the counter turned into addition");
        }
    }
    changed
}

/// A new parameter of the loop that is always the counter times `factor`.
fn add_counter(m: &mut Module, construct: Id, counter: &Counter, factor: Id) -> Id {
    let (body, first) = (m.body(construct), counter.first(m));
    let (product, back) = (m.add_param(body, m.ty(factor)), m.terminator(body));
    let start = m.before(construct).binary(Op::IMul, factor, first);
    let stride = m.before(construct).with_constant(Op::IMul, factor, counter.step as u64);
    let next = m.before(back).binary(Op::IAdd, product, stride);
    m.push_arg(construct, start);
    m.push_arg(back, next);
    product
}

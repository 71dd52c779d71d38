//! Works round a fault of SwiftShader: it goes on running a loop for lanes that have left it, with their reads giving
//! nothing, and keeps for them only what a phi holds. It also removes phis that have one source.
//!
//! So a loop that passes on one value, made from a read in its last iteration, gets a second exit that is never taken:
//!
//! ```text
//! loop { x = read; break(x) if c }    =>    loop (k = 1) { break(0) if k == 0; x = read; break(x) if c; repeat(3k) }
//! ```
//!
//! A power of three is odd, and no driver sees that. lavapipe 22.3, which has the same fault, would see through a
//! flag that is made from `c`.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::analysis::{Counter, Divergence, exits, loops};
use crate::grammar::Op;
use crate::ir::{Flags, Id, Ids, Module};
use crate::pass::{Context, Pass};

pub const SEAL_EXITS: Pass = Pass::new("seal-exits", seal_exits).only_if(|m, _| m.has_loops());

fn seal_exits(m: &mut Module, _: &mut Context) -> bool {
    let (divergence, mut changed) = (OnceCell::new(), false);
    for construct in loops(m) {
        let results = m.param_list(construct);
        if !results.iter().any(|&result| is_exposed(m, construct, result)) {
            continue;
        }
        let Some(back) = exits(m, construct).next().and(m.back_edge(construct)) else { continue };
        let is_uniform = |counter: Counter| {
            let divergence = divergence.get_or_init(|| Divergence::new(m, None));
            [counter.first(m), counter.bound].iter().all(|&value| divergence.is_uniform(m, value))
        };
        let leave_together = m.edges(construct).count() == 1
            && exits(m, construct).count() == 1
            && Counter::all(m, construct).any(is_uniform);
        let can_be_null =
            |&result: &Id| m.can_merge(m.ty(result)) && !m.type_has(m.ty(result), |ty| m.is_pointer_type(ty));
        if leave_together || !results.iter().all(can_be_null) {
            continue;
        }
        let (body, zero, one) = (m.body(construct), m.uint(0), m.uint(1));
        let (odd, first) = (m.add_param(body, m.ty(one)), m.first(body));
        let next = m.before(first).with_constant(Op::IMul, odd, 3);
        m.push_arg(construct, one);
        m.push_arg(back, next);
        let nulls: Ids = results.iter().map(|&result| m.intern(Op::ConstantNull, m.ty(result), &[], &[])).collect();
        let never = m.before(first).compare(Op::IEqual, odd, zero);
        m.before(first).jump_when(never, true, construct, &nulls);
        m[construct].flags -= Flags::COUNTED;
        changed = true;
    }
    changed
}

fn is_exposed(m: &Module, construct: Id, result: Id) -> bool {
    let mut work: Vec<Id> = m.sources(result).filter(|&source| m.op(source) != Op::Undef).collect();
    work.dedup();
    let (is_one_value, mut seen) = (work.len() == 1, FxHashSet::default());
    while let Some(value) = work.pop().filter(|_| is_one_value) {
        match m.effect(value) {
            _ if !seen.insert(value) || !m.contains(m.body(construct), value) || m.op(value) == Op::Param => {}
            effect if effect.is_pure() => work.extend(m.args(value)),
            _ => return true,
        }
    }
    false
}

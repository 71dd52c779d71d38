//! Works round a fault of lavapipe 22.3: where putting a uniform's value into a shader lets it unroll a loop, and the code
//! grows, it compiles the shader anew for each dispatch. A loop that we have made smaller may newly come under its limit.
//!
//! So a large loop whose count is such a uniform gets a DontUnroll hint. A small one does not, since a GPU
//! driver may gain by unrolling it in part.

use spirv::{LoopControl, StorageClass};

use crate::analysis::{Counter, cost, free_loops};
use crate::grammar::Op;
use crate::ir::{Id, Module};
use crate::pass::{Context, Pass};

pub const PIN_LOOPS: Pass =
    Pass::new("pin-loops", pin_loops).only_if(|m, cx| cx.target.pinned_cost > 0 && m.has_loops());

/// How many operations lie between a uniform and a count, at most.
const MAX_DEPTH: u32 = 3;
/// The driver unrolls no loop with more instructions than this.
const MAX_SIZE: usize = 1024;

fn pin_loops(m: &mut Module, cx: &mut Context) -> bool {
    let mut loops = if cx.target.pinned_cost > 0 { free_loops(m) } else { Vec::new() };
    loops.retain(|&construct| {
        let is_large = || {
            let mut total = 0;
            m.for_each_inside(construct, |inst| total += cost(m, inst));
            total >= cx.target.pinned_cost
        };
        let is_counted = |counter: Counter| m.is_constant(counter.first(m)) && is_uniform(m, counter.bound, MAX_DEPTH);
        m.lits(construct) == [0]
            && Counter::all(m, construct).any(is_counted)
            && m.size_within(construct, MAX_SIZE).is_some()
            && is_large()
    });
    loops.iter().for_each(|&construct| m.set_lits(construct, &[LoopControl::DONT_UNROLL.bits()]));
    !loops.is_empty()
}

/// Whether a value is made from push constants and uniform buffers, and from nothing else but constants.
fn is_uniform(m: &Module, value: Id, depth: u32) -> bool {
    if m.op(value) == Op::Load {
        let pointer = m.arg(value, 0);
        return matches!(m.class_of(pointer), Some(StorageClass::PushConstant | StorageClass::Uniform))
            && !m.is_storage_buffer(m.root(pointer));
    }
    let mut operands = m.args(value).filter(|&arg| !m.is_global(arg)).peekable();
    depth > 0
        && operands.peek().is_some()
        && m.op(value) != Op::Param
        && m.effect(value).is_pure()
        && operands.all(|arg| is_uniform(m, arg, depth - 1))
}

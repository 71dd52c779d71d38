//! Recovers counted loops from what translators emit: an endless loop with a break at the top and an add further down.
//!
//! ```text
//! loop (i) { x; break if !(i < n); ...; j = i + 1; ...; repeat(j) }    =>    for (i; i < n; i + 1) { x; ... }
//! ```
//!
//! The test is written in the loop's header and the step in its continue construct, which is what decompilers and
//! drivers' loop analyses look for.

mod flag;

use rustc_hash::FxHashSet;
use spirv::StorageClass;

use crate::analysis::loops;
use crate::grammar::Op;
use crate::ir::{Cloner, Flags, Id, Ids, Module};
use crate::pass::{Context, Litter, Pass};

pub const RECOVER_LOOPS: Pass = Pass::new("recover-loops", recover_loops).only_if(|m, _| m.has_loops());

/// How many instructions may stand before a loop's test, and how many paths may lead to its step.
const MAX_SEARCH: usize = 256;
/// How many values the test of a for-loop may read or make.
const MAX_TEST: usize = 32;

fn recover_loops(m: &mut Module, cx: &mut Context) -> bool {
    let (mut changed, mut is_reshaped) = (false, false);
    for construct in loops(m) {
        let Some(back) = m.back_edge(construct) else { continue };
        if cx.options.opengl_safe_loops && m.any_inside(construct, &mut |inst| uses_storage(m, inst)) {
            cx.missed(m, construct, "for-loop not recovered: it accesses a storage buffer or an image");
            m[construct].flags |= Flags::ENDLESS;
            continue;
        }
        if flag::remove_first_iteration_flag(m, construct) {
            cx.did(m, construct, "first-iteration flag removed");
            changed = true;
        }
        for index in 0..m.arg_count(back) {
            changed |= merge_steps(m, back, index);
        }
        let was_counted = m[construct].flags.contains(Flags::COUNTED) && m.counted_parts(construct).is_some();
        m[construct].flags -= Flags::COUNTED;
        match shape(m, construct, back) {
            Ok(()) => {
                m[construct].flags |= Flags::COUNTED;
                cx.did(m, construct, "for-loop recovered");
                is_reshaped |= !was_counted;
            }
            Err(reason) => cx.missed(m, construct, format_args!("for-loop not recovered: {reason}")),
        }
    }
    if !changed {
        cx.leaves = Litter::empty();
    }
    changed | is_reshaped
}

fn uses_storage(m: &Module, inst: Id) -> bool {
    let is_storage = |value: Id| match m.class_of(value) {
        Some(StorageClass::Uniform) => m.type_has(m.pointee(m.root(value)), |ty| m.has(ty, Flags::BUFFER_BLOCK)),
        Some(_) => m.is_buffer(value),
        None => m.op(m.ty(value)) == Op::TypeImage && m.lits(m.ty(value))[4] == 2,
    };
    m.op(inst) == Op::FunctionCall || m.args(inst).any(is_storage)
}

/// Where every path to the back edge computes the same next value for itself, computes it once there.
fn merge_steps(m: &mut Module, back: Id, index: usize) -> bool {
    let (body, joined) = (m.parent(back), m.arg(back, index));
    let is_result =
        |value: Id| m.op(value) == Op::Param && matches!(m.op(m.parent(value)), Op::If | Op::Block | Op::Switch);
    let (mut work, mut steps) = (Ids::from_elem(joined, 1), Ids::new());
    for _ in 0..MAX_SEARCH {
        match work.pop() {
            Some(value) if is_result(value) && m.contains(body, value) => work.extend(m.sources(value)),
            Some(value) => steps.push(value),
            None => break,
        }
    }
    let Some(&step) = steps.first().filter(|_| work.is_empty() && is_result(joined)) else { return false };
    let is_visible = |operand: Id| !m.contains(body, operand) || m.region_of(operand) == body;
    let is_one_step = m.effect(step).is_speculatable() && steps.iter().all(|&other| m.same_value(step, other));
    if !is_one_step || !m.contains(body, step) || !m.args(step).all(is_visible) || m.loses_non_uniform(joined, step) {
        return false;
    }
    let merged = Cloner::default().copy_before(m, back, step);
    m.note_move(merged);
    m.set_arg(back, index, merged);
    true
}

/// Leaves only the test before the loop's first exit, and puts the step of the counter that it tests last.
fn shape(m: &mut Module, construct: Id, back: Id) -> Result<(), &'static str> {
    let body = m.body(construct);
    let exit = m.insts(body).take(MAX_SEARCH).find(|&inst| !m.effect(inst).only_reads());
    let exit = exit.filter(|&exit| m.op(exit).is_conditional_jump() && m.target(exit) == construct);
    let exit = exit.ok_or("it does not start with its exit test")?;
    let prefix: Ids = m.insts(body).take_while(|&inst| inst != exit).collect();
    let needed_by = |roots: &mut dyn Iterator<Item = Id>| {
        let mut needed = FxHashSet::with_capacity_and_hasher(14, Default::default());
        needed.extend(roots);
        for inst in prefix.iter().rev() {
            if needed.contains(inst) {
                m.args(*inst).for_each(|arg| _ = needed.insert(arg));
            }
        }
        needed
    };
    let (tested, needed) =
        (needed_by(&mut m.args(exit).take(1)), (m.arg_count(exit) > 1).then(|| needed_by(&mut m.args(exit))));
    let needed = needed.as_ref().unwrap_or(&tested);
    if tested.len() > MAX_TEST {
        return Err("its exit test is most of its work");
    }
    let counters: Ids = m.params(body).iter().copied().filter(|param| tested.contains(param)).collect();
    let next = |counter: Id| m.arg(back, m.param_index(counter));
    let steps = |&counter: &Id| m.effect(next(counter)).is_pure() && m.args(next(counter)).any(|arg| arg == counter);
    let Some(counter) = counters.iter().copied().find(steps) else {
        let differs = counters.iter().any(|&counter| m.op(next(counter)) == Op::Param);
        return Err(if differs { "its paths step the counter differently" } else { "its test reads no counter" });
    };
    let (step, after) = (next(counter), m.next(exit));
    prefix.iter().filter(|inst| !needed.contains(inst)).for_each(|&inst| m.move_before(after, inst));
    if m.uses(step) == 1 {
        m.move_before(back, step);
    } else if m.prev(back) != step {
        let copy = Cloner::default().copy_before(m, back, step);
        m.set_arg(back, m.param_index(counter), copy);
    }
    Ok(())
}

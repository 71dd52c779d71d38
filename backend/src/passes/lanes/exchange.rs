//! Turns an array in workgroup memory into shuffles, if each invocation writes its own element and reads those of its subgroup.
//!
//! ```text
//! a[id] = x; barrier; y = a[id ^ 1]    =>    own = x; barrier; y = Shuffle(own, (id ^ 1) % 8)
//! ```
//!
//! Unless the two race, a load gives what the element's owner stored last, and that is in the owner's local. The owner
//! must take part in the shuffle, so it stands where a barrier shows that the whole workgroup is.

use spirv::Capability;

use super::Numbering;
use crate::analysis::{Ranges, is_bare_access, is_invariant_in, is_own_index, is_workgroup_barrier, tiles};
use crate::grammar::Op;
use crate::ir::{Cloner, Id, Module};
use crate::pass::{Context, Pass};

pub const EXCHANGE: Pass = Pass::new("exchange", exchange).only_if(|_, cx| cx.options.lanes().is_some());

/// How many instructions are looked through for a barrier.
const MAX_DISTANCE: usize = 64;
/// How many operations an index may be away from the invocation's own.
const MAX_DEPTH: u32 = 4;

struct Exchange {
    load: Id,
    index: Id,
    /// Where the shuffle goes: the load, or an if around it. None if the element is the invocation's own.
    at: Id,
}

fn exchange(m: &mut Module, cx: &mut Context) -> bool {
    if cx.target.shuffles == 0 {
        return false;
    }
    let Some(numbering) = Numbering::plan(m, cx) else { return false };
    let mut changed = false;
    for (_, accesses) in tiles(m) {
        let Some(exchanges) = exchanges(m, &numbering, &accesses) else { continue };
        let first = m.first(m.body(m.functions[0]));
        let local = m.local_variable(first, m.ty(exchanges[0].load));
        for store in accesses.into_iter().filter(|&access| m.op(access) == Op::Store).collect::<Vec<_>>() {
            m.set_arg(store, 0, local);
        }
        for Exchange { load, index, at } in exchanges {
            m.set_arg(load, 0, local);
            if at.is_some() {
                cx.did(m, load, "a read of a neighbour's workgroup memory became a shuffle");
                shuffle(m, load, index, at, numbering.lanes);
            }
        }
        changed = true;
    }
    // Indices may have been copied, and with them reads of the ids.
    changed && Numbering::of(m, numbering.size, numbering.lanes).apply(m)
}

fn shuffle(m: &mut Module, load: Id, index: Id, at: Id, lanes: u64) {
    let (scope, uint) = (m.use_subgroups(Capability::GroupNonUniformShuffle), m.uint_type());
    let (local, index) = (m.arg(load, 0), m.resolve(index));
    let index = if at == load { index } else { Cloner::default().copy_expression(m, at, m.parent(load), index) };
    let mut build = m.before(at);
    let (own, index) = (build.load(local), build.cast(uint, index));
    let lane = build.with_constant(Op::BitwiseAnd, index, lanes - 1);
    let value = build.op(Op::GroupNonUniformShuffle, build.m.ty(own), &[scope, own, lane]);
    m.replace_alone(load, value);
}

/// The loads of an array, if it can go and some of them read another invocation's element.
fn exchanges(m: &Module, numbering: &Numbering, accesses: &[Id]) -> Option<Vec<Exchange>> {
    let (mut found, ranges) = (Vec::new(), Ranges::default());
    for &access in accesses {
        let pointer = is_bare_access(m, access).then(|| m.arg(access, 0))?;
        let &[index] = &m.path(pointer)[..] else { return None };
        let is_word = |ty| m.shape(ty).is_some_and(|shape| shape.scalar.width() == 32);
        if !is_word(m.pointee(pointer)) || !is_word(m.ty(index)) || m.op(m.pointee(m.root(pointer))) != Op::TypeArray {
            return None;
        }
        let at = match (m.op(access), is_own_index(m, index, numbering.size)) {
            (Op::Store, true) => continue,
            (Op::Load, true) => Id::NONE,
            (Op::Load, false) if stays(m, numbering, &ranges, index, MAX_DEPTH) => place(m, access, index)?,
            _ => return None,
        };
        found.push(Exchange { load: access, index, at });
    }
    found.iter().any(|exchange| exchange.at.is_some()).then_some(found)
}

/// Whether an index is that of an invocation in the same subgroup, or of none.
fn stays(m: &Module, numbering: &Numbering, ranges: &Ranges, index: Id, depth: u32) -> bool {
    let (total, lanes) = (numbering.size.iter().product::<u64>(), numbering.lanes);
    let keeps = |a: Id, b: Id| {
        let fits = match m.op(index) {
            Op::BitwiseXor | Op::BitwiseOr => ranges.of(m, b).high < lanes,
            Op::BitwiseAnd => m.int(b).is_some_and(|mask| !mask & (total.next_power_of_two() - 1) < lanes),
            Op::IAdd => ranges.of(m, b).high < lanes.min(1 << ranges.of(m, a).zeros.min(32)),
            _ => false,
        };
        fits && stays(m, numbering, ranges, a, depth - 1)
    };
    let (a, b) = (m.arg(index, 0), m.arg(index, 1));
    total == lanes || is_own_index(m, index, numbering.size) || depth > 0 && (keeps(a, b) || keeps(b, a))
}

fn place(m: &Module, load: Id, index: Id) -> Option<Id> {
    let (arm, branch) = (m.parent(load), m.parent(m.parent(load)));
    let can_leave = || {
        let is_first = |inst: Id| !m.op(inst).is_construct() && m.op(inst) != Op::Store;
        m.op(branch) == Op::If
            && is_invariant_in(m, arm, index)
            && m.insts(arm).take(MAX_DISTANCE).find(|&inst| inst == load || !is_first(inst)) == Some(load)
    };
    Some(load)
        .filter(|_| follows_barrier(m, load))
        .or_else(|| (can_leave() && follows_barrier(m, branch)).then_some(branch))
}

/// Whether all who met at a barrier come to an instruction together.
fn follows_barrier(m: &Module, inst: Id) -> bool {
    let earlier = std::iter::successors(m.prev(inst).get(), |&inst| m.prev(inst).get()).take(MAX_DISTANCE);
    let mut straight = earlier.take_while(|&inst| m.size_within(inst, MAX_DISTANCE).is_some() && !m.may_escape(inst));
    straight.any(|inst| is_workgroup_barrier(m, inst))
}

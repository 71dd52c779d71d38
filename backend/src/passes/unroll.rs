//! Replaces a loop that is known to repeat a few times by a copy of its body for each iteration.
//!
//! ```text
//! for i in 0..2 { a(i); break if c(i) }    =>    block { a(0); break if c(0); a(1); break if c(1) }
//! ```
//!
//! Invocations that go on meet before each copy and those that leave meet at the block's end, as they did in the loop.

use rustc_hash::FxHashSet;
use spirv::LoopControl;

use crate::analysis::{Trips, diamonds_fit, flaw, flawed, loaded_registers, loops, slice, trips};
use crate::grammar::Op;
use crate::ir::{BulkCloner, Flags, Id, Ids, Module, Table, reshape};
use crate::pass::{Context, Pass};

pub const UNROLL: Pass = Pass::new("unroll", unroll).only_if(|m, _| m.has_loops());

/// The most iterations, and the most instructions in all, that Unroll hints are honoured for.
const HINTED_TRIPS: u32 = 1 << 16;
const HINTED_SIZE: usize = 1 << 20;
/// The same where only a maximum of the iterations is known, and the most exits that unrolling may leave.
const MAX_GUESSED_TRIPS: u32 = 64;
const MAX_EXITS: usize = 4096;
/// Without hints, unrolling may add this many instructions for each that the module has, beyond one forced loop's.
const GROWTH: usize = 4;

fn unroll(m: &mut Module, cx: &mut Context) -> bool {
    let mut budget = GROWTH * m.size() + 4 * cx.target.forced_unroll_size as usize;
    let mut hinted_budget = HINTED_SIZE.saturating_sub(m.size());
    let (mut cloner, mut changed) = (BulkCloner::new(), false);
    let required = if cx.is_legalizing { hiding_flaws(m) } else { Table::new() };
    for construct in loops(m) {
        let hint = LoopControl::from_bits_truncate(m.lits(construct)[0]);
        let is_hinted = hint.contains(LoopControl::UNROLL) && !hint.contains(LoopControl::DONT_UNROLL);
        if m[construct].flags.contains(Flags::UNROLLED) {
            continue;
        }
        let decision = match () {
            () if required[construct] => require(m, construct, &mut hinted_budget),
            () if m.is_fixed(construct) => Err("an Invariant output depends on it".into()),
            () => decide(m, construct, hint, cx, if is_hinted { &mut hinted_budget } else { &mut budget }),
        };
        match decision {
            Ok((trips, reason)) => {
                let (count, bound) = (iterations(m, construct, &trips), if trips.is_exact { "" } else { "at most " });
                cx.did(m, construct, format_args!("loop of {bound}{count} iterations unrolled{reason}"));
                expand(m, &mut cloner, construct, &trips);
                changed = true;
            }
            Err(reason) => {
                let despite = if is_hinted { ", despite its Unroll hint" } else { "" };
                cx.missed(m, construct, format_args!("loop not unrolled fully{despite}: {reason}"));
            }
        }
    }
    changed
}

/// Marks, among other things, the loops that keep an offset from being a constant or a resource from being known.
fn hiding_flaws(m: &Module) -> Table<bool> {
    let mut seeds: Vec<Id> = flawed(m).into_iter().filter_map(|id| Some(flaw(m, id)?.1)).collect();
    seeds.extend(m.find(|inst| m.op(inst).is_access_chain() && flaw(m, m.root(inst)).is_some()));
    slice(m, seeds)
}

/// For a loop without whose unrolling the module stays invalid, no cost counts and no hint.
fn require(m: &Module, construct: Id, budget: &mut usize) -> Result<(Trips, &'static str), String> {
    let trips =
        trips(m, construct, HINTED_TRIPS).filter(|trips| trips.is_stated).ok_or("its count is not a constant")?;
    let total = m.size_within(construct, *budget).map(|size| size.saturating_mul(trips.repeats as usize));
    *budget = total.and_then(|total| budget.checked_sub(total)).ok_or("the module has grown as much as it may")?;
    Ok((trips, ", to make the module valid"))
}

/// How many times the bulk of the body runs: once more than the loop repeats if the exit stands late.
fn iterations(m: &Module, construct: Id, trips: &Trips) -> u32 {
    let before = m.insts(m.body(construct)).take_while(|&inst| inst != trips.exit.inst).count();
    trips.repeats + u32::from(before > m.insts_from(trips.exit.inst).count())
}

fn decide(
    m: &Module,
    construct: Id,
    hint: LoopControl,
    cx: &Context,
    budget: &mut usize,
) -> Result<(Trips, &'static str), String> {
    if hint.contains(LoopControl::DONT_UNROLL) {
        return Err("it has a DontUnroll hint".into());
    }
    let (target, is_hinted) =
        (&cx.target, hint.contains(LoopControl::UNROLL) && cx.options.level != crate::Level::Size);
    let cap = if is_hinted { HINTED_TRIPS } else { target.unroll_trips };
    let trips = trips(m, construct, cap).ok_or_else(|| format!("it is not known to end within {cap} iterations"))?;
    if !m.can_merge_params(construct) {
        return Err("it passes on a value that no phi may hold".into());
    }
    let count = iterations(m, construct, &trips);
    if trips.repeats == 0 || (count == 1 && trips.repeats == 1) {
        return Ok((trips, ""));
    }
    // A hint asks for a count that the shader states, not for all that a counter's type could hold.
    if trips.repeats > MAX_GUESSED_TRIPS.max(target.unroll_trips) && !trips.is_stated {
        return Err("its count is not a constant".into());
    }
    if m.edges(construct).count().saturating_sub(1) * count as usize > MAX_EXITS {
        return Err(format!("that would leave more than {MAX_EXITS} exits"));
    }
    let largest = if is_hinted { HINTED_SIZE } else { target.unroll_size.max(target.forced_unroll_size) as usize };
    let too_large = |limit| format!("that would leave more than {limit} instructions");
    let size = m.size_within(construct, largest).ok_or_else(|| too_large(largest))?;
    // The counters, their tests and the jump back all fold away.
    let total = size.saturating_sub(trips.known.len() + 1).max(1) * count as usize;
    let has_loop = m.any_inside(construct, &mut |inst| m.op(inst) == Op::Loop);
    let indexing = indexing(m, construct, &trips, count);
    if !is_hinted
        && indexing != Indexing::Slow
        && loaded_registers(m, construct).saturating_mul(count) > target.unroll_loads
    {
        return Err("its loads would be issued together and need too many registers".into());
    }
    let barriers = m.find_inside(construct, |inst| m.op(inst) == Op::ControlBarrier).len() as u32;
    if !is_hinted && indexing == Indexing::None && barriers.saturating_mul(count) > target.unroll_barriers {
        return Err("it has a barrier".into());
    }
    let forced = if trips.is_exact { target.forced_unroll_size } else { target.forced_unroll_size / 8 };
    let (limit, reason) = match () {
        () if is_hinted => (HINTED_SIZE, ", as its hint asks"),
        () if indexing != Indexing::None => (forced as usize, ", because its counter indexes an array"),
        () if !trips.is_stated => (target.unroll_size as usize / 16, ""),
        // Copies of a loop save only a small part of its time, and exits that remain keep their branches.
        () if has_loop || !trips.is_exact => (target.unroll_size as usize / 4, ""),
        () => (target.unroll_size as usize, ""),
    };
    if total > limit.max(size) {
        return Err(too_large(limit));
    }
    if !diamonds_fit(m, construct, count, false, target.loop_diamonds) {
        return Err("that would leave too many if/else statements in the loop around it".into());
    }
    *budget = budget.checked_sub(total).ok_or("the module has grown as much as it may")?;
    Ok((trips, reason))
}

/// What a counter, or a value derived from one, is an index into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Indexing {
    None,
    /// A table of constants, or an array or matrix with as many elements as the loop has iterations.
    Covered,
    /// An array or matrix that could be values.
    Slow,
}

fn indexing(m: &Module, construct: Id, trips: &Trips, count: u32) -> Indexing {
    let params = m.params(m.body(construct)).iter().copied();
    let mut derived: FxHashSet<Id> = params.filter(|param| trips.known.contains(param)).collect();
    let mut found = Indexing::None;
    m.for_each_inside(construct, |inst| {
        let op = m.op(inst);
        if !m.args(inst).any(|arg| derived.contains(&arg)) {
            return;
        }
        if op == Op::Loop {
            // The counter of a triangular nest's inner loop is known once this loop is unrolled.
            let inner = m.params(m.body(inst)).iter().zip(m.args(inst)).filter(|(_, first)| derived.contains(first));
            derived.extend(inner.map(|(&param, _)| param).collect::<Ids>());
        } else if op.is_access_chain() {
            let is_local = m.is_own(inst);
            let is_table = m.memory_flags(m.root(inst)).contains(Flags::NON_WRITABLE);
            let mut ty = m.pointee(m.arg(inst, 0));
            for index in m.args(inst).skip(1) {
                let is_array = matches!(m.op(ty), Op::TypeArray | Op::TypeMatrix);
                found = found.max(match m.length(ty).filter(|_| is_array && derived.contains(&index)) {
                    Some(_) if is_local && !is_table => Indexing::Slow,
                    Some(length) if is_local || length == count.into() => Indexing::Covered,
                    _ => Indexing::None,
                });
                ty = m.element(ty, m.int(index).unwrap_or(0));
            }
        } else if op.effect().is_pure() && m.shape_of(inst).is_some() {
            derived.insert(inst);
        }
    });
    found
}

fn expand(m: &mut Module, cloner: &mut BulkCloner, construct: Id, trips: &Trips) {
    reshape::lift_variables(m, construct);
    let (body, exit) = (m.body(construct), trips.exit.inst);
    let (params, back) = (m.param_list(body), m.terminator(body));
    let (block, region) = reshape::block_in_place_of(m, construct);
    m.append_unreachable(region);
    let (end, mut values) = (m.terminator(region), m.arg_list(construct));
    cloner.map(construct, block);
    // An exit that is known to be taken only in the last iteration is left out of the others.
    let resumed = if trips.is_exact && m.op(exit).is_conditional_jump() { m.next(exit) } else { exit };
    for _ in 0..trips.repeats {
        cloner.map_all(&params, &values);
        cloner.copy_range(m, end, m.first(body), exit);
        cloner.copy_range(m, end, resumed, back);
        values = cloner.get_all(&m.edge_args(back));
    }
    cloner.map_all(&params, &values);
    cloner.copy_range(m, end, m.first(body), m.next(exit));
    let taken = m.boolean(trips.exit.when);
    m.set_arg(cloner.get(exit), 0, taken);
    m.remove(construct);
}

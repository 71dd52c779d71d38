//! A loop that only its counter ends gets a copy in front that tests once for several iterations.
//!
//! ```text
//! for (; i < n; i++) a(i)    =>    for (; i < n - 1; i += 2) { a(i); a(i + 1) }; for (; i < n; i++) a(i)
//! ```

use crate::analysis::{Counter, Linear, Ranges, Uniformity};
use crate::grammar::{Effect, Op};
use crate::ir::{Cloner, Flags, Id, Ids, Module, Scalar, reshape};

/// The size of a small workgroup.
const SHARED_STRIDE: i64 = 32;

/// Whether the new loop runs only on aligned arrays, if there is one.
pub fn unroll(m: &mut Module, construct: Id, factor: u32, aligns: bool, uniformity: &mut Uniformity) -> Option<bool> {
    let is_only_exit = |counter: &Counter| m.edges(construct).all(|edge| edge == counter.exit.inst);
    let is_plain =
        |counter: &Counter| counter.approaches() && counter.scalar == Scalar::Int(32) && counter.step.abs() < 1 << 16;
    let counter = Counter::all(m, construct).filter(is_only_exit).find(is_plain)?;
    // Where lanes differ in their count, a workgroup would run both loops to the end.
    if !m.op(counter.exit.inst).is_conditional_jump() || !uniformity.holds(m, counter.bound) {
        return None;
    }
    // Invocations that stride through one range together each have few iterations, and the second loop gets most.
    if counter.step.abs() >= SHARED_STRIDE && !uniformity.holds(m, counter.first(m)) {
        return None;
    }
    reshape::lift_variables(m, construct);
    // The second loop brings together invocations that are in different iterations.
    m.note_move(construct);
    let (body, mut cloner) = (m.body(construct), Cloner::default());
    let (params, back, first) = (m.param_list(body), m.terminator(body), counter.first(m));
    // How far the counter is from its value at the start of a trip when that trip's last test reads it.
    let reach = counter.step.unsigned_abs() * u64::from(factor - u32::from(!counter.tests_next));
    let ((test, plain), mut aligned) = (stricter_test(m, construct, &counter, reach), Cloner::default());
    let mut limit = plain;
    if aligns && factor.is_multiple_of(4) && counter.step == 1 {
        limit = require_alignment(m, construct, &counter, limit, &mut aligned, uniformity);
    }

    let (main, region) = super::loop_like(m, construct);
    let mut values = m.param_list(region);
    let results: Ids = params.iter().map(|&param| m.add_param_like(main, param)).collect();
    let end = m.append_jump(region, region, &[]);
    m[end].loc = m[construct].loc;
    let place = m.param_index(counter.param);
    let goes_on = m.before(end).compare(test, values[place], limit);
    m.before(end).jump_when(goes_on, false, main, &values);
    for _ in 0..factor {
        cloner.map_all(&params, &values);
        cloner.copy_range(m, end, m.first(body), counter.exit.inst);
        cloner.copy_range(m, end, m.next(counter.exit.inst), back);
        values = cloner.get_all(&m.edge_args(back));
    }
    m.set_args(end, &values);
    // Only where indices are made: another instruction may need a specialization constant to stay a constant.
    let arithmetic = [Op::IAdd, Op::ISub, Op::IMul, Op::ShiftLeftLogical, Op::Bitcast];
    for inst in m.find_inside(main, |inst| m.op(inst).is_among(&arithmetic)) {
        m.set_args(inst, &aligned.get_all(&m.arg_list(inst)));
    }
    m.set_args(construct, &results);
    match constant_end(m, &counter, first, limit, factor) {
        Some(constant) => m.set_arg(construct, place, constant),
        None => m[construct].flags |= Flags::UNROLLED,
    }
    Some(limit != plain)
}

/// A strict comparison and a limit such that a counter that passes them is still within its bound `reach` further on.
fn stricter_test(m: &mut Module, construct: Id, counter: &Counter, reach: u64) -> (Op, Id) {
    let (lowest, highest) = if counter.is_signed() { (1 << 31, (1 << 31) - 1) } else { (0, u64::from(u32::MAX)) };
    let (test, clamp) = match (counter.step > 0, counter.is_signed()) {
        (true, true) => (Op::SLessThan, Op::SMax),
        (true, false) => (Op::ULessThan, Op::UMax),
        (false, true) => (Op::SGreaterThan, Op::SMin),
        (false, false) => (Op::UGreaterThan, Op::UMin),
    };
    let reach = reach - u64::from(counter.is_inclusive());
    let (edge, shift) = if counter.step > 0 { (lowest + reach, Op::ISub) } else { (highest - reach, Op::IAdd) };
    let (bound, ty) =
        (Cloner::default().copy_expression(m, construct, m.body(construct), counter.bound), m.ty(counter.param));
    if let Some(bits) = m.int(bound) {
        let read = |bits: u64| if counter.is_signed() { counter.scalar.signed(bits) } else { bits as i64 };
        let limit = if counter.step > 0 {
            read(bits).max(read(edge)) - reach as i64
        } else {
            read(bits).min(read(edge)) + reach as i64
        };
        return (test, m.constant(ty, limit as u64));
    }
    let mut build = m.before(construct);
    let bound = build.cast(ty, bound);
    let clamped = build.with_constant(clamp, bound, edge);
    (test, build.with_constant(shift, clamped, reach))
}

/// The counter's value after the first loop, if that is known. The second loop can then be unrolled away.
fn constant_end(m: &mut Module, counter: &Counter, first: Id, limit: Id, factor: u32) -> Option<Id> {
    let read =
        |value| m.int(value).map(|bits| if counter.is_signed() { counter.scalar.signed(bits) } else { bits as i64 });
    let (start, stride) = (read(first)?, counter.step * i64::from(factor));
    let trips = ((read(limit)? - start) * stride.signum()).max(0).unsigned_abs().div_ceil(stride.unsigned_abs());
    let end = start + trips as i64 * stride;
    // A counter that wraps round passes the test again.
    let fits = if counter.is_signed() { i32::try_from(end).is_ok() } else { u32::try_from(end).is_ok() };
    fits.then(|| m.constant(m.ty(first), end as u64))
}

/// Makes the first loop run only if the arrays that it walks through start at a multiple of four elements, so that
/// `merge-loads` can read them as vectors. Only uniform tests are made, so that no workgroup needs both loops.
fn require_alignment(
    m: &mut Module,
    construct: Id,
    counter: &Counter,
    limit: Id,
    aligned: &mut Cloner,
    uniformity: &mut Uniformity,
) -> Id {
    let (body, ranges) = (m.body(construct), Ranges::default());
    if ranges.of(m, counter.first(m)).zeros < 2 {
        return limit;
    }
    let is_walk =
        |inst: &Id| m.op(*inst) == Op::Load && m.effect(*inst) == Effect::FIXED_READ && m.registers(m.ty(*inst)) == 1;
    let indices: Ids = m.insts(body).filter(is_walk).filter_map(|load| m.path(m.arg(load, 0)).pop()).collect();
    let mut limit = limit;
    for index in indices {
        let mut sum = Linear::of(m, index);
        let walks = sum.terms.contains(&(counter.param, 1)) && sum.constant.is_multiple_of(4);
        sum.terms.retain(|&mut (term, factor)| {
            term != counter.param && factor.trailing_zeros() + ranges.of(m, term).zeros < 2
        });
        let mut witness = |term: Id| {
            let factors = m.args(term).filter(|_| m.op(term) == Op::IMul);
            std::iter::once(term).chain(factors).find(|&value| !m.contains(body, term) && uniformity.holds(m, value))
        };
        let witnesses: Option<Vec<(Id, Id)>> =
            sum.terms.iter().map(|&(term, _)| Some((term, witness(term)?))).collect();
        for (term, witness) in witnesses.filter(|_| walks).into_iter().flatten() {
            let (zero, first, mut build) = (m.uint(0), counter.first(m), m.before(construct));
            let low = build.with_constant(Op::BitwiseAnd, witness, 3);
            let is_aligned = build.compare(Op::IEqual, low, zero);
            limit = build.select(is_aligned, limit, first);
            aligned.map(term, build.with_constant(Op::BitwiseAnd, term, !3));
        }
    }
    limit
}

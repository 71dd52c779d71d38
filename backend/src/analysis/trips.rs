//! How often a loop repeats.
//!
//! The loop is run here on those of its parameters that start from constants, until an exit is known to be taken.
//! That covers any comparison and any step, wrap-around and floats. Failing that, a counter's range gives a maximum.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::induction::Exit;
use super::{Counter, Ranges, exits, is_bound_test, is_invariant};
use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar};
use crate::rules::eval::{Value, evaluate_instruction};

/// How many operations deep a condition or a step is evaluated.
const MAX_DEPTH: u32 = 32;
/// How many iterations of a loop without a counter are run to see that it ends.
const FINITE_TRIPS: u32 = 256;

pub struct Trips {
    /// The loop repeats at most this often: in the iteration after that, `exit` is taken.
    pub repeats: u32,
    pub exit: Exit,
    /// Whether nothing else ends the loop, and that exit never does earlier.
    pub is_exact: bool,
    /// Whether that exit tests constants, rather than a bound of which only the range is known.
    pub is_stated: bool,
    /// The parameters whose value is known in every iteration, and what is worked out from them.
    pub known: FxHashSet<Id>,
}

/// `None` if the loop is not known to repeat at most `limit` times.
pub fn trips(m: &Module, construct: Id, limit: u32) -> Option<Trips> {
    let tests: SmallVec<[Exit; 4]> = exits(m, construct).collect();
    simulate(m, construct, tests.clone(), limit).or_else(|| {
        let ranges = Ranges::default();
        let bounded = Counter::among(m, construct, tests).filter_map(|counter| {
            let (low, high) = counter.span(ranges.of(m, counter.first(m)), ranges.of(m, counter.bound))?;
            let repeats = u32::try_from((high - low) / i128::from(counter.step).abs()).ok().filter(|&n| n <= limit)?;
            let known = m.is_constant(counter.first(m)).then_some(counter.param).into_iter().collect();
            Some(Trips { repeats, exit: counter.exit, is_exact: false, is_stated: false, known })
        });
        bounded.min_by_key(|trips| trips.repeats)
    })
}

/// Whether a loop is proven to end, if the loops in it do.
pub fn is_finite(m: &Module, construct: Id) -> bool {
    let ranges = Ranges::default();
    let ends = |counter: Counter| match counter.test {
        Op::INotEqual => counter.step % 2 != 0 && is_invariant(m, construct, counter.bound),
        // The bound's range holds in every iteration, so it may be read anew in each.
        _ => counter.span(ranges.of(m, counter.first(m)), ranges.of(m, counter.bound)).is_some(),
    };
    m.back_edge(construct).is_none()
        || exits(m, construct).filter_map(|exit| Counter::of(m, construct, exit)).any(ends)
        || trips(m, construct, FINITE_TRIPS).is_some()
}

fn simulate(m: &Module, construct: Id, mut tests: SmallVec<[Exit; 4]>, limit: u32) -> Option<Trips> {
    let (params, back) = (m.params(m.body(construct)), m.back_edge(construct)?);
    let mut is_exact = m.edges(construct).count() <= 1 && tests.len() == 1;
    tests.retain(|exit| !(exit.when && is_bound_test(m, exit.condition)));
    if !tests.iter().any(|exit| may_be_known(m, exit.condition)) {
        return None;
    }
    let starts = params.iter().zip(m.args(construct)).filter_map(|(&param, first)| Some((param, Value::of(m, first)?)));
    let mut state: Vec<(Id, Value)> = starts.collect();
    let mut run =
        Iteration { m, values: FxHashMap::with_capacity_and_hasher(24, Default::default()), knows_truth: false };
    for repeats in 0..=limit {
        run.values.clear();
        run.values.extend(state.iter().map(|(param, value)| (*param, Some(value.clone()))));
        run.knows_truth = state.iter().any(|(_, value)| value.scalar == Scalar::Bool);
        let mut taken = None;
        // An unknown test is dropped, unless it joins several of which a known one may yet decide it.
        tests.retain(|exit| {
            let value = run.value(exit.condition, MAX_DEPTH).map(|value| value.lanes[0] != 0);
            taken = taken.or((value == Some(exit.when)).then_some(*exit));
            is_exact &= value.is_some();
            let joins = matches!(m.op(exit.condition), Op::Param | Op::Select | Op::LogicalAnd | Op::LogicalOr);
            value.is_some() || (joins && run.knows_truth)
        });
        if tests.is_empty() {
            break;
        }
        let before = state.len();
        state.retain_mut(|(param, value)| {
            run.value(m.edge_arg(back, m.param_index(*param)), MAX_DEPTH).map(|next| *value = next).is_some()
        });
        let known = || run.values.iter().filter(|(_, value)| value.is_some()).map(|(&id, _)| id).collect();
        if let Some(exit) = taken {
            return Some(Trips { repeats, exit, is_exact, is_stated: true, known: known() });
        }
        // Once only a counter's test is left to decide, the rest need not be run.
        if let (&[exit], true) = (&tests[..], state.len() == before)
            && let Some(counter) = Counter::of(m, construct, exit)
            && let Some((_, value)) = state.iter().find(|(param, _)| *param == counter.param)
            && let Some(bound) = m.int(counter.bound)
        {
            let repeats =
                (repeats + 1..=limit).zip(counter.goes_on(value.lanes[0], bound)).find(|&(_, goes_on)| !goes_on)?.0;
            return Some(Trips { repeats, exit, is_exact, is_stated: true, known: known() });
        }
        if state.is_empty() {
            break;
        }
    }
    None
}

/// Rules out the usual comparison with a run-time bound.
fn may_be_known(m: &Module, condition: Id) -> bool {
    let is_opaque = |value| if m.is_global(value) { !m.is_constant(value) } else { m.op(value) == Op::Load };
    m.op(condition).mirrored().is_none() || !m.args(condition).any(is_opaque)
}

struct Iteration<'m> {
    m: &'m Module,
    values: FxHashMap<Id, Option<Value>>,
    /// Whether any of those is a known boolean.
    knows_truth: bool,
}

impl Iteration<'_> {
    fn value(&mut self, value: Id, depth: u32) -> Option<Value> {
        if self.m.is_global(value) {
            return Value::of(self.m, value);
        }
        if !self.m.op(value).effect().is_pure() && self.m.op(value) != Op::Param {
            return None;
        }
        if let Some(known) = self.values.get(&value) {
            return known.clone();
        }
        let result = self.compute(value, depth.checked_sub(1)?);
        self.knows_truth |= result.as_ref().is_some_and(|known| known.scalar == Scalar::Bool);
        self.values.insert(value, result.clone());
        result
    }

    fn compute(&mut self, value: Id, depth: u32) -> Option<Value> {
        let m = self.m;
        let truth =
            |value: Option<Value>| value.filter(|value| value.lanes.len() == 1).map(|value| value.lanes[0] != 0);
        match m.op(value) {
            Op::Param if m.op(m.parent(value)) == Op::If => {
                let construct = m.parent(value);
                let arm = m.arms(construct)[usize::from(!truth(self.value(m.arg(construct, 0), depth))?)];
                m.falls_through(arm).then(|| self.value(m.edge_arg(m.terminator(arm), m.param_index(value)), depth))?
            }
            Op::Select if m.op(m.ty(m.arg(value, 0))) == Op::TypeBool => {
                let chosen = if truth(self.value(m.arg(value, 0), depth))? { 1 } else { 2 };
                self.value(m.arg(value, chosen), depth)
            }
            op @ (Op::LogicalAnd | Op::LogicalOr) if m.op(m.ty(value)) == Op::TypeBool => {
                let [a, b] = [0, 1].map(|index| self.value(m.arg(value, index), depth));
                let decides = |operand: &Option<Value>| truth(operand.clone()) == Some(op == Op::LogicalOr);
                if decides(&a) {
                    a
                } else if decides(&b) {
                    b
                } else {
                    a.and(b)
                }
            }
            op if op.effect().is_pure() => {
                let operands: SmallVec<[Value; 3]> =
                    m.args(value).map(|arg| self.value(arg, depth)).collect::<Option<_>>()?;
                evaluate_instruction(m, value, &operands)
            }
            _ => None,
        }
    }
}

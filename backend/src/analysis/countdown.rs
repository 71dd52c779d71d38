//! Recognises the 64-bit countdown that naga adds to each loop.

use rustc_hash::FxHashSet;

use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar, Shape};

/// How many values a countdown is followed through.
const MAX_SEARCH: usize = 256;

fn operands(m: &Module, value: Id, op: Op) -> Option<[Id; 3]> {
    (m.op(value) == op).then(|| [0, 1, 2].map(|index| m.arg(value, index)))
}

/// What a comparison tests for zero.
fn zero_test(m: &Module, value: Id) -> Option<Id> {
    operands(m, value, Op::IEqual).filter(|&[_, zero, _]| m.splat(zero) == Some(0)).map(|[tested, ..]| tested)
}

/// The pair of words that `value` is one less than.
fn decremented(m: &Module, value: Id) -> Option<Id> {
    let [from, step, _] = operands(m, value, Op::ISub)?;
    let [borrow, one, _] = operands(m, step, Op::CompositeConstruct)?;
    let [wraps, yes, no] = operands(m, borrow, Op::Select)?;
    let low = zero_test(m, wraps)?;
    let is_low_word = operands(m, low, Op::CompositeExtract)?[0] == from && m.lits(low)[..] == [1];
    (is_low_word && [one, yes, no].map(|k| m.int(k)) == [Some(1), Some(1), Some(0)]).then_some(from)
}

/// Whether a condition tests for zero a pair of words that starts near 2^64 and only ever steps down by one.
pub fn is_bound_test(m: &Module, condition: Id) -> bool {
    let is_pair = |&bound: &Id| m.shape_of(bound) == Some(Shape { scalar: Scalar::Int(32), lanes: 2 });
    let Some(bound) = operands(m, condition, Op::All).and_then(|[test, ..]| zero_test(m, test)).filter(is_pair) else {
        return false;
    };
    let (mut work, mut seen) = (vec![bound], FxHashSet::default());
    while let Some(value) = work.pop().filter(|_| seen.len() < MAX_SEARCH) {
        match decremented(m, value) {
            _ if !seen.insert(value) => {}
            Some(from) => work.push(from),
            None if m.op(value) == Op::Param && m.is_reached(m.parent(value)) => work.extend(m.sources(value)),
            None if m.lanes(value).is_some_and(|words| words[0] == u32::MAX.into()) => {}
            None => return false,
        }
    }
    seen.len() < MAX_SEARCH
}

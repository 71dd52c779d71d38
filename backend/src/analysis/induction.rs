//! A loop's exits and counters.

use super::{Range, is_invariant};
use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar};
use crate::rules::eval::int;

/// A test that every iteration makes, unless it has left the loop before.
#[derive(Clone, Copy)]
pub struct Exit {
    /// A conditional jump, or an if with an arm that leaves.
    pub inst: Id,
    pub condition: Id,
    /// The value of the condition that leaves the loop.
    pub when: bool,
}

pub fn exits(m: &Module, construct: Id) -> impl Iterator<Item = Exit> {
    m.insts(m.body(construct)).filter_map(|inst| {
        let when = match m.op(inst) {
            Op::JumpIf => true,
            Op::JumpUnless => false,
            Op::If => m.arms(inst).into_iter().position(|arm| !m.falls_through(arm))? == 0,
            _ => return None,
        };
        Some(Exit { inst, condition: m.arg(inst, 0), when })
    })
}

/// A parameter that a constant is added to in each iteration, and an exit that compares it with an invariant bound.
#[derive(Clone, Copy)]
pub struct Counter {
    pub exit: Exit,
    pub param: Id,
    pub scalar: Scalar,
    pub step: i64,
    /// Whether the exit tests the value after the step.
    pub tests_next: bool,
    /// The loop goes on while `counter test bound` holds.
    pub test: Op,
    pub bound: Id,
}

impl Counter {
    pub fn all(m: &Module, construct: Id) -> impl Iterator<Item = Counter> {
        Counter::among(m, construct, exits(m, construct))
    }

    pub(super) fn among(
        m: &Module,
        construct: Id,
        exits: impl IntoIterator<Item = Exit>,
    ) -> impl Iterator<Item = Counter> {
        let counters = exits.into_iter().filter_map(move |exit| Counter::of(m, construct, exit));
        counters.filter(move |counter| is_invariant(m, construct, counter.bound))
    }

    /// The bound may change from one iteration to the next.
    pub fn of(m: &Module, construct: Id, exit: Exit) -> Option<Counter> {
        let (body, back, op) = (m.body(construct), m.back_edge(construct)?, m.op(exit.condition));
        let test = if exit.when { op.opposite()? } else { op };
        let (a, b) = (m.arg(exit.condition, 0), m.arg(exit.condition, 1));
        [(a, test, b), (b, test.mirrored()?, a)].into_iter().find_map(|(tested, test, bound)| {
            let tested = if m.op(tested) == Op::Bitcast && m.shape_of(m.arg(tested, 0)) == m.shape_of(tested) {
                m.arg(tested, 0)
            } else {
                tested
            };
            let param = if m.op(tested) == Op::Param { tested } else { m.arg(tested, 0) };
            if m.op(param) != Op::Param || m.parent(param) != body {
                return None;
            }
            let (next, scalar) = (m.edge_arg(back, m.param_index(param)), m.scalar(m.ty(param))?);
            let amount = scalar.signed(m.int(m.arg(next, 1))?);
            let step = match m.op(next) {
                Op::IAdd => amount,
                Op::ISub => amount.checked_neg()?,
                _ => return None,
            };
            let counts = m.arg(next, 0) == param && step != 0 && (tested == param || m.same_value(tested, next));
            counts.then_some(Counter { exit, param, scalar, step, tests_next: tested != param, test, bound })
        })
    }

    /// Whether the loop goes on in each iteration, from the one in which the parameter has these bits.
    pub(super) fn goes_on(self, bits: u64, bound: u64) -> impl Iterator<Item = bool> {
        (i64::from(self.tests_next)..).map(move |steps| {
            let tested = bits.wrapping_add_signed(self.step.wrapping_mul(steps)) & self.scalar.mask();
            int::evaluate(self.test, self.scalar, &[tested, bound]) != Some(0)
        })
    }

    pub fn is_signed(&self) -> bool {
        self.test.is_signed_comparison()
    }

    pub fn is_inclusive(&self) -> bool {
        matches!(self.test, Op::ULessThanEqual | Op::SLessThanEqual | Op::UGreaterThanEqual | Op::SGreaterThanEqual)
    }

    /// Whether the test is an ordering and the step goes towards the bound.
    pub fn approaches(&self) -> bool {
        match self.test {
            Op::ULessThan | Op::ULessThanEqual | Op::SLessThan | Op::SLessThanEqual => self.step > 0,
            Op::IEqual | Op::INotEqual => false,
            _ => self.step < 0,
        }
    }

    pub fn first(&self, m: &Module) -> Id {
        m.arg(m.parent(m.parent(self.param)), m.param_index(self.param))
    }

    /// The least and the greatest value that the parameter has in any iteration, as the test reads it, given the
    /// ranges of its first value and of the bound. `None` if it may wrap around.
    pub fn span(&self, first: Range, bound: Range) -> Option<(i128, i128)> {
        let read = |range: Range| range.read(self.scalar, self.is_signed());
        let ((low, high), (first, bound)) = (read(Range::full(self.scalar)), (read(first), read(bound)));
        let (step, slack) = (i128::from(self.step), i128::from(!self.is_inclusive()));
        let (ahead, behind) = if self.tests_next { (step, 0) } else { (0, step) };
        let span = match step > 0 {
            true => (first.0, first.1.max(bound.1 - slack + behind)),
            false => (first.0.min(bound.0 + slack + behind), first.1),
        };
        let fits = |value: i128| (low..=high).contains(&value) && (low..=high).contains(&(value + ahead));
        (self.approaches() && fits(span.0) && fits(span.1)).then_some(span)
    }
}

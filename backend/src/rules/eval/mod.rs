//! What an operation gives for constant operands.
//!
//! There is no answer where SPIR-V leaves the result undefined or drivers may differ by more than rounding: division
//! by zero, oversized shifts, conversions that do not fit, NaN and denormals.

mod float;
mod geometry;
pub mod int;
mod pack;

pub use float::{decode, encode, nearest};

use crate::grammar::Op;
use crate::ir::{Flags, Id, Lanes, Module, Scalar, Shape};

/// A scalar or vector constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub scalar: Scalar,
    pub lanes: Lanes,
}

impl Value {
    pub fn of(m: &Module, constant: Id) -> Option<Value> {
        let lanes = m.lanes(constant)?;
        Some(Value { scalar: m.shape_of(constant)?.scalar, lanes })
    }

    /// A scalar stands for itself in every lane.
    fn lane(&self, index: usize) -> Option<u64> {
        self.lanes.get(if self.lanes.len() == 1 { 0 } else { index }).copied()
    }
}

/// The value of an instruction if its operands had these values.
pub fn evaluate_instruction(m: &Module, inst: Id, operands: &[Value]) -> Option<Value> {
    evaluate_in(m, m.op(inst), m.shape_of(inst).filter(|_| !m.has(inst, Flags::OTHER))?, operands, m.lits(inst))
}

/// What an operation gives under a module's rounding and denormal modes.
pub fn evaluate_in(m: &Module, op: Op, result: Shape, operands: &[Value], lits: &[u32]) -> Option<Value> {
    let is_special = |scalar| matches!(scalar, Scalar::Float(width) if m.special_floats & (width / 8) != 0);
    let computes = !matches!(op, Op::Select | Op::Bitcast | Op::CompositeConstruct | Op::CompositeExtract);
    if !op.effect().is_pure()
        || (computes && (is_special(result.scalar) || operands.iter().any(|operand| is_special(operand.scalar))))
    {
        return None;
    }
    evaluate(op, result, operands, lits)
}

/// The same under the default modes.
pub fn evaluate(op: Op, result: Shape, operands: &[Value], lits: &[u32]) -> Option<Value> {
    let first = operands.first()?;
    let all = || operands.iter().flat_map(|operand| operand.lanes.iter().copied());
    let replaced = |mut lanes: Lanes, index: u64, lane: u64| {
        *lanes.get_mut(usize::try_from(index).ok()?)? = lane;
        Some(lanes)
    };
    let lanes: Lanes = match (op, operands) {
        (Op::CopyObject | Op::CompositeConstruct, _) => all().collect(),
        (Op::CompositeConstructReplicateEXT, _) => Lanes::from_elem(first.lanes[0], result.lanes),
        (Op::CompositeExtract | Op::VectorShuffle, _) => {
            lits.iter().map(|&index| all().nth(index as usize)).collect::<Option<_>>()?
        }
        (Op::VectorExtractDynamic, [_, index]) => {
            Lanes::from_elem(*first.lanes.get(usize::try_from(index.lanes[0]).ok()?)?, 1)
        }
        (Op::CompositeInsert, [lane, vector]) => {
            replaced(vector.lanes.clone(), (*lits.first()?).into(), lane.lanes[0])?
        }
        (Op::VectorInsertDynamic, [_, lane, index]) => replaced(first.lanes.clone(), index.lanes[0], lane.lanes[0])?,
        (Op::Any, _) => Lanes::from_elem(all().any(|lane| lane != 0).into(), 1),
        (Op::All, _) => Lanes::from_elem(all().all(|lane| lane != 0).into(), 1),
        (Op::Bitcast | Op::PackDouble2x32 | Op::UnpackDouble2x32, _) => pack::bitcast(first, result),
        _ => pack::evaluate(op, first)
            .or_else(|| geometry::evaluate(op, operands))
            .or_else(|| (0..result.lanes).map(|index| evaluate_lane(op, result.scalar, operands, index)).collect())?,
    };
    let lanes: Lanes = lanes.into_iter().map(|lane| lane & result.scalar.mask()).collect();
    (lanes.len() == result.lanes).then_some(Value { scalar: result.scalar, lanes })
}

fn evaluate_lane(op: Op, result: Scalar, operands: &[Value], index: usize) -> Option<u64> {
    let bits: Lanes = operands.iter().map(|operand| operand.lane(index)).collect::<Option<_>>()?;
    match (op, operands[0].scalar, &bits[..]) {
        (Op::Select, _, &[condition, yes, no]) => Some(if condition != 0 { yes } else { no }),
        (Op::ConvertUToF, _, &[x]) => float::from_integer(result, x.into()),
        (Op::ConvertSToF, from, &[x]) => float::from_integer(result, from.signed(x).into()),
        (Op::Ldexp, from, &[x, exponent]) => float::scale(from, x, operands[1].scalar.signed(exponent)),
        (_, from @ Scalar::Float(_), _) => float::evaluate(op, from, result, &bits),
        (_, from, _) => int::evaluate(op, from, &bits),
    }
}

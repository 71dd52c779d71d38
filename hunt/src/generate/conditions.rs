//! Boolean expressions.

use spirv::Op;

use super::builder::Ty;
use super::{Generator, Value};

/// Each comparison with its negation and its mirror image.
pub const COMPARISONS: [[Op; 3]; 10] = [
    [Op::IEqual, Op::INotEqual, Op::IEqual],
    [Op::INotEqual, Op::IEqual, Op::INotEqual],
    [Op::ULessThan, Op::UGreaterThanEqual, Op::UGreaterThan],
    [Op::ULessThanEqual, Op::UGreaterThan, Op::UGreaterThanEqual],
    [Op::UGreaterThan, Op::ULessThanEqual, Op::ULessThan],
    [Op::UGreaterThanEqual, Op::ULessThan, Op::ULessThanEqual],
    [Op::SLessThan, Op::SGreaterThanEqual, Op::SGreaterThan],
    [Op::SLessThanEqual, Op::SGreaterThan, Op::SGreaterThanEqual],
    [Op::SGreaterThan, Op::SLessThanEqual, Op::SLessThan],
    [Op::SGreaterThanEqual, Op::SLessThan, Op::SLessThanEqual],
];

impl Generator {
    /// Unlike a plain condition, this may branch itself.
    pub(super) fn branch_condition(&mut self) -> Value {
        if self.dice.chance(12) { self.short_circuit() } else { self.sometimes_uniform(|this| this.condition(1)) }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Value {
        let comparison = self.dice.pick(&COMPARISONS)[0];
        let value = match self.dice.below(24) {
            0 => return self.constant_of(Ty::Bool),
            1 => return self.interface.spec_flag,
            2 | 3 if let Some(value) = self.earlier(|value| value.ty == Ty::Bool) => return value,
            4 | 5 if let Some(slot) = self.slot(|slot| slot.ty == Ty::Bool) => return self.read(slot),
            6..=8 if depth > 0 => {
                let op = self.dice.pick(&[Op::LogicalAnd, Op::LogicalOr, Op::LogicalEqual, Op::LogicalNotEqual]);
                let operands = [self.condition(depth - 1), self.condition(depth - 1)];
                self.pure(op, Ty::Bool, &operands)
            }
            9 if depth > 0 => {
                let operand = self.condition(depth - 1);
                self.pure(Op::LogicalNot, Ty::Bool, &[operand])
            }
            10 | 11 if self.style.floats => {
                let op = self.dice.pick(&[
                    Op::FOrdLessThan,
                    Op::FOrdGreaterThanEqual,
                    Op::FOrdEqual,
                    Op::FUnordLessThanEqual,
                    Op::FUnordGreaterThan,
                    Op::FUnordNotEqual,
                ]);
                let operands = [self.float(depth), self.float(0)];
                self.pure(op, Ty::Bool, &operands)
            }
            12 if depth > 0 => {
                let operands = [(); 2].map(|()| self.value(Ty::Vector(&Ty::Int, 2), 0));
                let lanes = self.pure(comparison, Ty::Vector(&Ty::Bool, 2), &operands);
                let op = self.dice.pick(&[Op::Any, Op::All]);
                self.pure(op, Ty::Bool, &[lanes])
            }
            13..=15 => {
                let operands = [self.integer(depth), self.integer(0)];
                self.pure(comparison, Ty::Bool, &operands)
            }
            // Small numbers, so that both outcomes are common.
            _ => {
                let (any, end) = (self.integer(0), self.dice.pick(&[2, 4, 8]));
                let small = if any.max < 40 { any } else { self.with(Op::BitwiseAnd, any, end - 1).at_most(end - 1) };
                let bits = self.dice.below(small.max + 1);
                let constant = self.constant(small.ty, bits);
                self.pure(comparison, Ty::Bool, &[small, constant])
            }
        };
        self.remember(value)
    }
}

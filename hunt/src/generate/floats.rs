//! Float expressions whose results are exact in any order of evaluation.

use spirv::{Decoration, GlslStd450Op as Glsl, Op};

use super::builder::Ty;
use super::{Generator, Value};

/// The largest magnitude of a float in a variable or a composite.
pub const STORED_FLOAT: u32 = 256;
/// The largest magnitude of any float: far enough below 2^24 that sums are exact in any order.
const EXACT_FLOAT: u32 = 1 << 20;

impl Generator {
    pub(super) fn float_constant(&mut self, number: f32) -> Value {
        self.constant(Ty::Float, number.to_bits()).at_most(number.abs().ceil() as u32)
    }

    pub(super) fn float_within(&mut self, value: Value, max: u32) -> Value {
        if value.max <= max {
            return value;
        }
        let (low, high) = (self.float_constant(-(max as f32)), self.float_constant(max as f32));
        self.glsl(Glsl::FClamp, Ty::Float, &[value, low, high]).at_most(max)
    }

    pub(super) fn float(&mut self, depth: u32) -> Value {
        if depth == 0 {
            return match self.dice.below(5) {
                0 if let Some(slot) = self.slot(|slot| slot.ty == Ty::Float) => self.read(slot),
                1 if let Some(value) = self.earlier(|value| value.ty == Ty::Float) => value,
                2 => self.constant_of(Ty::Float),
                _ => {
                    let (small, op) = (self.index(64), self.dice.pick(&[Op::ConvertUToF, Op::ConvertSToF]));
                    self.pure(op, Ty::Float, &[small]).at_most(small.max)
                }
            };
        }
        let [a, b] = [depth - 1, 0].map(|depth| {
            let value = self.float(depth);
            self.float_within(value, EXACT_FLOAT.isqrt() / 2)
        });
        let value = match self.dice.below(10) {
            op @ 0..=2 => {
                let value = self.pure([Op::FAdd, Op::FSub, Op::FMul][op as usize], Ty::Float, &[a, b]);
                if self.dice.chance(15) {
                    self.module.decorate(value.id, Decoration::NoContraction, &[]);
                }
                value.at_most((a.max * b.max).max(a.max + b.max))
            }
            3 => self.pure(Op::FNegate, Ty::Float, &[a]).at_most(a.max),
            4 => {
                let op = self.dice.pick(&[Glsl::FAbs, Glsl::FSign, Glsl::Floor]);
                self.glsl(op, Ty::Float, &[a]).at_most(a.max)
            }
            5 => {
                let op = self.dice.pick(&[Glsl::FMin, Glsl::FMax, Glsl::NMin, Glsl::NMax, Glsl::Step]);
                self.glsl(op, Ty::Float, &[a, b]).at_most(a.max.max(b.max).max(1))
            }
            6 => self.glsl(Glsl::Fma, Ty::Float, &[a, b, a]).at_most(a.max * b.max + a.max),
            7 => {
                let quarter = self.float_constant(0.25);
                let scaled = self.pure(Op::FMul, Ty::Float, &[a, quarter]);
                let op = self.dice.pick(&[Glsl::Floor, Glsl::Ceil, Glsl::Trunc, Glsl::RoundEven]);
                self.glsl(op, Ty::Float, &[scaled]).at_most(a.max)
            }
            8 => {
                let operands = [(); 2].map(|()| self.value(Ty::Vector(&Ty::Float, 2), 0));
                self.pure(Op::Dot, Ty::Float, &operands).at_most(2 * STORED_FLOAT * STORED_FLOAT)
            }
            _ => {
                let column = &Ty::Vector(&Ty::Float, 2);
                let operands = [self.value(Ty::Matrix(column, 2), 0), self.value(*column, 0)];
                let product = self.pure(Op::MatrixTimesVector, *column, &operands);
                let lane = self.dice.below(2);
                self.extract(product, lane).at_most(2 * STORED_FLOAT * STORED_FLOAT)
            }
        };
        self.remember(value)
    }
}

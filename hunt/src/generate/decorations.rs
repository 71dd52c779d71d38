//! Decorations that hold where they stand, and that an edit could carry to where they do not.

use spirv::{Decoration, Op};

use super::builder::Ty;
use super::{Generator, Value};

impl Generator {
    /// No program has a race, so these change no result.
    pub(super) fn decorate_buffers(&mut self) {
        for buffer in [self.interface.input, self.interface.data, self.interface.other] {
            for (chance, decoration) in [(25, Decoration::Coherent), (15, Decoration::Volatile)] {
                if self.style.decorations && self.dice.chance(chance) {
                    self.module.decorate(buffer, decoration, &[]);
                }
            }
        }
    }

    /// Asserts some of what is known of the sum or product that was just made of operands no larger than it.
    pub(super) fn asserted(&mut self, value: Value) -> Value {
        let may_say_no_wrap = self.module.version >= 4 && value.max <= i32::MAX as u32;
        for (holds, decoration) in [
            (may_say_no_wrap, Decoration::NoSignedWrap),
            (may_say_no_wrap, Decoration::NoUnsignedWrap),
            (value.uniform && self.function.lockstep, Decoration::Uniform),
        ] {
            if holds && self.style.decorations && self.dice.chance(50) {
                self.module.decorate(value.id, decoration, &[]);
            }
        }
        value
    }

    fn relaxed(&mut self, value: Value) -> Value {
        self.module.decorate(value.id, Decoration::RelaxedPrecision, &[]);
        value
    }

    /// Arithmetic that fits 15 bits and is marked as relaxed, between arithmetic that needs all 32.
    pub(super) fn mixed_precision(&mut self) {
        let (wide, other) = (self.unsigned(0), self.unsigned(0));
        // Cutting the operand does not change these bits.
        let [a, b] = [wide, other].map(|value| self.with(Op::BitwiseAnd, value, 127));
        let (a, op) = (self.relaxed(a), self.dice.pick(&[Op::IAdd, Op::IMul, Op::BitwiseOr]));
        let second = if self.dice.chance(50) { b } else { self.uint(96) };
        let mut narrow = self.pure(op, Ty::Uint, &[a, second]);
        self.relaxed(narrow);
        if self.dice.chance(40) {
            let variable = self.variable(Ty::Uint, None);
            self.relaxed(Value::any(variable.id, Ty::Uint));
            self.store(variable, narrow);
            narrow = self.load(variable);
            self.relaxed(narrow);
        }
        // The same operation again, which a rule may combine with the relaxed one.
        let large = self.dice.word() | 1 << 20;
        let result = self.with(op, narrow, large);
        self.share(narrow.at_most(127 * 127));
        self.observe(result);
    }
}

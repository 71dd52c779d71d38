//! What real kernels do and chance would seldom put together: the shapes that the passes for speed look for.

use spirv::{Op, StorageClass};

use super::builder::Ty;
use super::counting::{Plan, Step, Test};
use super::interface::{INPUT, INVOCATIONS};
use super::{Generator, Value};

impl Generator {
    /// An element of a row that a loop's counter walks along, in the read-only buffer or the shared tile.
    fn streamed(&mut self) -> Value {
        if self.function.reads_tile && self.dice.chance(60) {
            let index = self.index(INVOCATIONS);
            return self.shared_at(index);
        }
        let column = self.index(24);
        let row = match self.dice.below(3) {
            0 if self.dice.chance(30) => self.interface.specs[0].0,
            0 => self.index(INPUT - 24),
            _ => {
                let (row, stride) = (self.index(4), self.dice.pick(&[4, 8, 9]));
                self.with(Op::IMul, row, stride)
            }
        };
        let index = self.pure(Op::IAdd, Ty::Uint, &[row, column]);
        self.asserted(index.at_most(INPUT - 1));
        self.input_at(index)
    }

    /// One step of a dot product, a histogram or a random number generator, on a variable or on memory.
    pub(super) fn accumulation(&mut self) {
        let mut term = self.streamed();
        if self.dice.chance(50) {
            let factor = self.streamed();
            term = self.pure(Op::IMul, Ty::Uint, &[term, factor]);
        }
        if self.dice.chance(25) {
            let (op, member) = (self.dice.pick(&[Op::UMod, Op::UDiv]), 3 + self.dice.below(2));
            let divisor = self.push_constant(member);
            term = self.pure(op, Ty::Uint, &[term, divisor]);
        }
        if self.dice.chance(50) {
            return self.observe(term);
        }
        let place = self.own_memory(false);
        let old = self.load(place);
        let sum = self.pure(Op::IAdd, Ty::Uint, &[old, term]);
        self.store(place, sum);
    }

    /// The whole body of a tight loop.
    pub(super) fn tight_body(&mut self) {
        if self.dice.chance(25) {
            let (state, mask) = (self.read(0), self.dice.pick(&[3, 7, 15]));
            let (low, zero) = (self.with(Op::BitwiseAnd, state, mask), self.uint(0));
            let escapes = self.pure(Op::IEqual, Ty::Bool, &[low, zero]);
            self.jump_if(Some(escapes));
        }
        if self.dice.chance(40) {
            self.strided_offset();
        }
        match self.dice.below(9) {
            8 => {
                let (state, zero) = (self.read(0), self.uint(0));
                let low = self.with(Op::BitwiseAnd, state, 2);
                let sometimes = self.pure(Op::IEqual, Ty::Bool, &[low, zero]);
                self.branch(sometimes, false, |this, _| {
                    let value = this.ragged_load();
                    this.observe(value);
                });
            }
            0 | 1 => {
                let member = self.dice.below(3);
                let (mode, bits) = (self.push_constant(member), self.dice.below(8));
                let (limit, both) = (self.uint(bits), self.dice.chance(50));
                let is_on = self.pure(Op::ULessThan, Ty::Bool, &[mode, limit]);
                self.branch(is_on, both, |this, _| this.accumulation());
            }
            2 => {
                let term = self.plain_leaf();
                self.observe(term);
            }
            _ => self.accumulation(),
        }
    }

    /// The product of a loop's counter and a stride that the loop does not change.
    fn strided_offset(&mut self) {
        let innermost = self.function.slots.iter().rposition(|slot| slot.ty.is_integer() && slot.max < u32::MAX);
        let Some(counter) = innermost.map(|slot| self.read(slot)) else { return };
        let ahead = self.dice.pick(&[0, 0, 1, u32::MAX]);
        let row = self.with(Op::IAdd, counter, ahead);
        let stride =
            if self.dice.chance(80) { Value::any(self.function.invocation, Ty::Uint) } else { self.push_constant(5) };
        let offset = self.pure(Op::IMul, Ty::Uint, &[row, stride]);
        self.observe(offset);
    }

    /// A loop such as Fibonacci's, in which two variables trade places, so that their phis feed each other.
    pub(super) fn recurrence(&mut self) {
        if self.trip_limit() < 2 {
            return self.simple_statement();
        }
        let (starts, in_order) = ([self.unsigned(0), self.unsigned(0)], self.dice.chance(50));
        let plan = self.plan(Test::BeforeBody, self.trip_limit(), 50);
        let slots = self.function.slots.len();
        let (first, second) = if in_order { (slots + 1, slots + 2) } else { (slots + 2, slots + 1) };
        let last = self.loop_over(plan, &starts, |this, _, _| {
            let [a, b] = [this.read(first), this.read(second)];
            let sum = this.pure(Op::IAdd, Ty::Uint, &[a, b]);
            this.write(first, sum);
            this.write(second, a);
        });
        last.into_iter().for_each(|value| self.observe(value));
    }

    /// A loop whose counter wraps. It ends the program, and what is observed is its first trips and any too many, so
    /// that a driver that cuts long loops short still gives the right result.
    pub(super) fn lap(&mut self) {
        let (plan, starts, slots) = (self.wrapping_plan(), [self.uint(0); 2], self.function.slots.len());
        let all = self.uint(plan.trips);
        let last = self.loop_over(plan, &starts, |this, counter, _| {
            let ([trips, sum], first) = ([this.read(slots + 1), this.read(slots + 2)], this.uint(100));
            let is_early = this.pure(Op::ULessThan, Ty::Bool, &[trips, first]);
            let (more, next) = (this.pure(Op::IAdd, Ty::Uint, &[sum, counter]), this.with(Op::IAdd, trips, 1));
            let sum = this.pure(Op::Select, Ty::Uint, &[is_early, more, sum]);
            this.write(slots + 1, next);
            this.write(slots + 2, sum);
        });
        let at_least_all = self.glsl(spirv::GlslStd450Op::UMax, Ty::Uint, &[last[1], all]);
        [at_least_all, last[2]].into_iter().for_each(|value| self.observe(value));
    }

    /// An insertion sort of a private array: a triangular nest whose inner exit depends on the data.
    pub(super) fn sort(&mut self) {
        let length: u32 = self.dice.pick(&[3, 4, 5, 9]);
        if self.trip_limit() < length * length / 2 {
            return self.simple_statement();
        }
        let ty = Ty::Array(&Ty::Uint, length);
        let (array, contents) = (self.variable(ty, None), self.value(ty, 0));
        self.store(array, contents);
        let element = |this: &mut Self, at: Value| this.chain(StorageClass::Function, Ty::Uint, array.id, &[at.id]);
        let plan = |start, bound, op, comparison| {
            let step = Step { op, by: 1, may_skip: false };
            Plan { start, bound, step, comparison, trips: length - 1, max: length - 1 }
        };
        let [zero, one, end] = [0, 1, length].map(|bits| self.uint(bits));
        self.loop_over(plan(one, end, Op::IAdd, Op::ULessThan), &[], |this, outer, _| {
            let place = element(this, outer);
            let key = this.load(place);
            let hole = this.loop_over(plan(outer, zero, Op::ISub, Op::UGreaterThan), &[], |this, inner, merge| {
                let before = this.with(Op::ISub, inner, 1);
                let [from, to] = [element(this, before), element(this, inner)];
                let other = this.load(from);
                let in_order = this.pure(Op::ULessThanEqual, Ty::Bool, &[other, key]);
                this.branch(in_order, false, |this, _| this.go(merge));
                this.store(to, other);
            });
            let place = element(this, hole[0]);
            this.store(place, key);
        });
        let sorted = self.load(array);
        self.observe(sorted);
    }

    /// A division as naga guards it: by 1 where the divisor is 0, or the quotient would overflow.
    pub(super) fn guarded_division(&mut self, dividend: Value) -> Value {
        let ty = dividend.ty;
        let divisor = self.sometimes_uniform(|this| this.value(ty, 0));
        let equals = |this: &mut Self, value, bits| {
            let constant = this.constant(ty, bits);
            this.pure(Op::IEqual, Ty::Bool, &[value, constant])
        };
        let mut is_bad = equals(self, divisor, 0);
        if ty == Ty::Int {
            let both = [equals(self, dividend, 1 << 31), equals(self, divisor, u32::MAX)];
            let overflows = self.pure(Op::LogicalAnd, Ty::Bool, &both);
            is_bad = self.pure(Op::LogicalOr, Ty::Bool, &[is_bad, overflows]);
        }
        let one = self.constant(ty, 1);
        let safe = self.pure(Op::Select, ty, &[is_bad, one, divisor]);
        let op = if ty == Ty::Int { Op::SDiv } else { self.dice.pick(&[Op::UDiv, Op::UMod]) };
        self.pure(op, ty, &[dividend, safe])
    }
}

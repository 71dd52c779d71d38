//! What kernels are known for: reduction trees, butterflies, transposed tiles and sums of products of bytes. Some of
//! each are a little off, so that a pass must tell.

use spirv::Op;
use spirv::StorageClass::Workgroup;

use super::Team;
use crate::generate::builder::{Id, Ty};

impl Team {
    fn count(&self) -> u32 {
        self.size.iter().product()
    }

    fn own_index(&mut self) -> Id {
        if self.size[1..] == [1, 1] && self.dice.chance(50) { self.id(0, 0) } else { self.read(self.ids[3]) }
    }

    fn new_tile(&mut self, lengths: &[u32]) -> Id {
        let word = self.module.ty(Ty::Uint);
        let ty = lengths.iter().rfold(word, |ty, &length| {
            let length = self.module.constant(Ty::Uint, length);
            self.module.intern(Op::TypeArray, None, &[ty, length])
        });
        self.module.variable(Workgroup, ty, None)
    }

    fn element(&mut self, tile: Id, indices: &[Id]) -> Id {
        let word = self.module.ty(Ty::Uint);
        self.chain(Workgroup, word, &[&[tile], indices].concat())
    }

    fn read_element(&mut self, tile: Id, indices: &[Id]) -> Id {
        let pointer = self.element(tile, indices);
        self.read(pointer)
    }

    /// A word that differs between invocations and with all that was read.
    fn mixed(&mut self) -> Id {
        let (unique, sum, factor) = (self.unique(), self.read(self.sum), self.dice.word() | 1);
        self.scaled(unique, factor, sum)
    }

    fn write_element(&mut self, tile: Id, indices: &[Id]) {
        let (pointer, word) = (self.element(tile, indices), self.mixed());
        self.effect(Op::Store, &[pointer, word]);
    }

    pub(super) fn tree(&mut self) {
        let (count, own) = (self.count(), self.own_index());
        let tiles: Vec<_> = (0..self.dice.pick(&[1, 1, 2])).map(|_| self.new_tile(&[count])).collect();
        for _ in 0..self.dice.pick(&[1, 1, 2]) {
            tiles.iter().for_each(|&tile| self.write_element(tile, &[own]));
            let (is_barrier_first, last) = (self.dice.chance(30), self.dice.pick(&[0, 0, 0, 0, 0, 1]));
            let first = 1 << (count.ilog2() - self.dice.pick(&[1, 1, 2]));
            if !is_barrier_first {
                self.barrier();
            }
            let [first, last] = [first, last].map(|bits| self.uint(bits));
            self.counted(first, (Op::UGreaterThan, last), (Op::ShiftRightLogical, 1), |this, distance| {
                let takes_part = this.emit(Op::ULessThan, Ty::Bool, &[own, distance]);
                if is_barrier_first {
                    this.barrier();
                }
                this.when(takes_part, |this| tiles.iter().for_each(|&tile| this.tree_step(tile, own, distance)));
                if !is_barrier_first {
                    this.barrier();
                }
            });
            if is_barrier_first {
                self.barrier();
            }
            for &tile in &tiles {
                let [zero, one] = [0, 1].map(|index| self.uint(index));
                let index = self.dice.weighted(&[(12, zero), (1, one), (1, own)]);
                let result = self.read_element(tile, &[index]);
                self.fold(result);
            }
            self.barrier();
        }
    }

    fn tree_step(&mut self, tile: Id, own: Id, distance: Id) {
        let other = self.emit(Op::IAdd, Ty::Uint, &[own, distance]);
        let [low, high] = [own, other].map(|index| self.read_element(tile, &[index]));
        let op = self.dice.pick(&[Op::IAdd, Op::IAdd, Op::IMul, Op::BitwiseXor, Op::ISub]);
        let low = match self.dice.below(12) {
            0..=2 => self.with(Op::IMul, low, 3),
            3 => {
                let foreign = self.dice.pick(&[own, distance]);
                self.scaled(low, 3, foreign)
            }
            _ => low,
        };
        let (result, pointer) = (self.emit(op, Ty::Uint, &[low, high]), self.element(tile, &[own]));
        self.effect(Op::Store, &[pointer, result]);
    }

    pub(super) fn butterfly(&mut self) {
        let (tile, own) = (self.new_tile(&[self.count()]), self.own_index());
        for _ in 0..1 + self.dice.below(3) {
            self.write_element(tile, &[own]);
            self.barrier();
            let read = |this: &mut Self| {
                let bit = 1 << this.dice.below(this.count().trailing_zeros().min(4));
                let index = match this.dice.below(3) {
                    0 => {
                        let (first, lane) = (this.with(Op::BitwiseAnd, own, !(2 * bit - 1)), this.below(2 * bit, 1));
                        this.emit(Op::IAdd, Ty::Uint, &[first, lane])
                    }
                    1 => this.with(Op::BitwiseOr, own, bit),
                    _ => this.with(Op::BitwiseXor, own, bit),
                };
                let word = this.read_element(tile, &[index]);
                this.fold(word);
            };
            match self.dice.below(6) {
                0 | 1 => self.branch(1, read),
                2 => self.repeat(1, read),
                _ => read(self),
            }
            self.barrier();
        }
    }

    /// Each invocation writes in its own row, and reads in others'.
    pub(super) fn column(&mut self) {
        let (count, width, is_flat) = (self.count(), self.dice.pick(&[16, 32, 32, 9]), self.dice.chance(50));
        let tile = if is_flat { self.new_tile(&[count * width]) } else { self.new_tile(&[count, width]) };
        let column = self.dice.below(width);
        let (column, own, other) = (self.uint(column), self.own_index(), self.below(count, 1));
        let [own, other] =
            [own, other].map(|row| if is_flat { vec![self.scaled(row, width, column)] } else { vec![row, column] });
        self.write_element(tile, &own);
        self.barrier();
        let word = self.read_element(tile, &other);
        self.fold(word);
        self.barrier();
    }

    pub(super) fn byte_products(&mut self) {
        let (words, signs) = ([0, 0].map(|_| self.mixed()), [0, 0].map(|_| self.dice.chance(50)));
        let mut sum = self.uint(0);
        for place in 0..4 {
            let [x, y] = [0, 1].map(|side| {
                let (place, is_signed) = (place ^ u32::from(self.dice.chance(2)), signs[side] ^ self.dice.chance(2));
                self.byte(words[side], 8 * place, is_signed)
            });
            let product = self.emit(Op::IMul, Ty::Uint, &[x, y]);
            sum = self.emit(Op::IAdd, Ty::Uint, &[sum, product]);
            if self.dice.chance(3) {
                let used = self.dice.pick(&[sum, product]);
                self.fold(used);
            }
        }
        self.fold(sum);
    }

    fn byte(&mut self, word: Id, offset: u32, is_signed: bool) -> Id {
        if self.dice.chance(40) {
            let (offset, count) = (self.uint(offset), self.uint(8));
            let op = if is_signed { Op::BitFieldSExtract } else { Op::BitFieldUExtract };
            self.emit(op, Ty::Uint, &[word, offset, count])
        } else if is_signed || self.dice.chance(30) {
            let top = self.with(Op::ShiftLeftLogical, word, 24 - offset);
            self.with(if is_signed { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical }, top, 24)
        } else {
            let low = self.with(Op::ShiftRightLogical, word, offset);
            self.with(Op::BitwiseAnd, low, 0xff)
        }
    }
}

//! Specialization constants that are computed from others, and so fold only as far as those are fixed.

use spirv::Op;
use spvhone_job::integer;

use super::builder::{Id, Ty};
use super::integers::WRAPPING;
use super::{Generator, Value};

impl Generator {
    pub(super) fn derive_specs(&mut self) {
        for _ in 0..1 + self.dice.below(4) {
            let [(a, x), (b, y)] = [self.dice.pick(&self.interface.specs), self.spec_or_constant()];
            let (id, bits) = match self.dice.below(5) {
                0 => {
                    let id = self.spec_op(Op::Select, Ty::Uint, &[self.interface.spec_flag.id, a.id, b.id]);
                    (id, if self.interface.is_flag_set { x } else { y })
                }
                1 => {
                    let (op, lane) = (self.dice.pick(&WRAPPING), self.dice.below(2));
                    let pair = Ty::Vector(&Ty::Uint, 2);
                    let type_id = Some(self.module.ty(pair));
                    let [left, right] = [[a.id, b.id], [b.id, b.id]]
                        .map(|lanes| self.module.declare(Op::SpecConstantComposite, type_id, &lanes));
                    let both = self.spec_op(op, pair, &[left, right]);
                    (self.spec_op(Op::CompositeExtract, Ty::Uint, &[both, lane]), apply(op, [x, y][lane as usize], y))
                }
                _ => {
                    let op = self.dice.pick(&WRAPPING);
                    (self.spec_op(op, Ty::Uint, &[a.id, b.id]), apply(op, x, y))
                }
            };
            self.interface.specs.push((Value { id, ty: Ty::Uint, uniform: true, max: bits }, bits));
        }
    }

    fn spec_or_constant(&mut self) -> (Value, u32) {
        let bits = self.dice.below(5);
        if self.dice.chance(50) { self.dice.pick(&self.interface.specs) } else { (self.uint(bits), bits) }
    }

    fn spec_op(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Id {
        let ty = self.module.ty(ty);
        self.module.declare(Op::SpecConstantOp, Some(ty), &[&[op as u32], operands].concat())
    }
}

fn apply(op: Op, a: u32, b: u32) -> u32 {
    integer::binary(op, 32, a.into(), b.into()).expect("these operations are defined for all operands") as u32
}

//! Scalars and vectors of 8 to 32 bits a lane, which are only moved and converted.

use spirv::{Capability, Op};

use super::Team;
use crate::Dice;
use crate::generate::builder::{Builder, Id, Ty};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy)]
pub struct Packed {
    kind: Kind,
    bits: u32,
    pub lanes: u32,
}

impl Packed {
    pub fn any(dice: &mut Dice, is_narrow: bool) -> Packed {
        let bits = if is_narrow { dice.pick(&[8, 16, 16, 32]) } else { 32 };
        let kind = dice.pick(&[Kind::Unsigned, Kind::Signed, if bits == 8 { Kind::Unsigned } else { Kind::Float }]);
        Packed { kind, bits, lanes: dice.pick(&[1, 1, 1, 2, 2, 3, 4, 4]) }
    }

    /// Its alignment, and its stride in an array.
    pub fn stride(self) -> u32 {
        self.bits / 8 * self.lanes.next_power_of_two()
    }

    pub fn lane(self) -> Packed {
        Packed { lanes: 1, ..self }
    }

    fn wide(self) -> Packed {
        Packed { bits: 32, ..self }
    }

    /// Declares what it needs in a buffer, or also what computing with it needs.
    pub fn require(self, module: &mut Builder, computes: bool) {
        let needed = match (self.bits, self.kind) {
            (8, _) => [Capability::StorageBuffer8BitAccess, Capability::Int8],
            (16, Kind::Float) => [Capability::StorageBuffer16BitAccess, Capability::Float16],
            (16, _) => [Capability::StorageBuffer16BitAccess, Capability::Int16],
            _ => return,
        };
        needed[..1 + usize::from(computes)].iter().for_each(|&capability| module.require(capability));
    }

    pub fn ty(self, module: &mut Builder) -> Id {
        let lane = match self.kind {
            Kind::Float => module.intern(Op::TypeFloat, None, &[self.bits]),
            kind => module.intern(Op::TypeInt, None, &[self.bits, u32::from(kind == Kind::Signed)]),
        };
        if self.lanes == 1 { lane } else { module.intern(Op::TypeVector, None, &[lane, self.lanes]) }
    }
}

impl Team {
    fn convert(&mut self, value: Id, from: Packed, to: Packed) -> Id {
        let (op, ty) = ([Op::UConvert, Op::SConvert, Op::FConvert][to.kind as usize], to.ty(&mut self.module));
        if from.bits == to.bits { value } else { self.typed(op, ty, &[value]) }
    }

    /// Folds in what a pointer reaches, or one lane of it.
    pub(super) fn observe(&mut self, class: spirv::StorageClass, mut pointer: Id, mut packed: Packed) {
        if packed.lanes > 1 && self.dice.chance(25) {
            let lane = self.dice.below(packed.lanes);
            let (lane, ty) = (self.uint(lane), packed.lane().ty(&mut self.module));
            (pointer, packed) = (self.chain(class, ty, &[pointer, lane]), packed.lane());
        }
        let (ty, lane_type) = (packed.ty(&mut self.module), packed.wide().lane().ty(&mut self.module));
        let value = self.typed(Op::Load, ty, &[pointer]);
        let wide = self.convert(value, packed, packed.wide());
        for lane in 0..packed.lanes {
            let part =
                if packed.lanes == 1 { wide } else { self.typed(Op::CompositeExtract, lane_type, &[wide, lane]) };
            let word = if packed.kind == Kind::Unsigned { part } else { self.emit(Op::Bitcast, Ty::Uint, &[part]) };
            self.fold(word);
        }
    }

    /// Stores lanes that come from the sum. Floats are small whole numbers.
    pub(super) fn fill(&mut self, pointer: Id, packed: Packed) {
        let (sum, index, lane_type) =
            (self.read(self.sum), self.read(self.ids[3]), packed.wide().lane().ty(&mut self.module));
        let seed = self.scaled(index, 0x0101_0107, sum);
        let lane = |lane: u32| {
            let word = self.with(Op::IMul, seed, 2 * lane + 3);
            match packed.kind {
                Kind::Unsigned => word,
                Kind::Signed => self.typed(Op::Bitcast, lane_type, &[word]),
                Kind::Float => {
                    let small = self.with(Op::BitwiseAnd, word, 1023);
                    self.typed(Op::ConvertUToF, lane_type, &[small])
                }
            }
        };
        let (lanes, ty): (Vec<_>, _) = ((0..packed.lanes).map(lane).collect(), packed.wide().ty(&mut self.module));
        let wide = if packed.lanes == 1 { lanes[0] } else { self.typed(Op::CompositeConstruct, ty, &lanes) };
        let value = self.convert(wide, packed.wide(), packed);
        self.effect(Op::Store, &[pointer, value]);
    }
}

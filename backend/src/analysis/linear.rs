//! An integer as a sum of multiples of other values, modulo 2^32.

use smallvec::SmallVec;

use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar};

/// How many operations are looked through.
const FUEL: u32 = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// Values and their factors, in the order of the values.
    pub terms: SmallVec<[(Id, u32); 4]>,
    pub constant: u32,
}

impl Linear {
    pub fn of(m: &Module, value: Id) -> Linear {
        let mut sum = Linear::default();
        sum.add_multiple(m, value, 1);
        sum
    }

    pub fn add_multiple(&mut self, m: &Module, value: Id, factor: u32) {
        self.add(m, value, factor, &mut { FUEL });
        self.terms.retain(|(_, factor)| *factor != 0);
        self.terms.sort_unstable();
    }

    /// `self - other`, if that is a constant.
    pub fn distance(&self, other: &Linear) -> Option<u32> {
        (self.terms == other.terms).then(|| self.constant.wrapping_sub(other.constant))
    }

    fn add(&mut self, m: &Module, value: Id, factor: u32, fuel: &mut u32) {
        let is_word = |value| m.scalar(m.ty(value)) == Some(Scalar::Int(32));
        let (a, b) = (m.arg(value, 0), m.arg(value, 1));
        let op = if *fuel > 0 && is_word(value) { m.op(value) } else { Op::Undef };
        *fuel = fuel.saturating_sub(1);
        match (op, m.int(b)) {
            (Op::Constant, _) => self.constant = self.constant.wrapping_add(factor.wrapping_mul(m.lits(value)[0])),
            (Op::IAdd | Op::ISub, _) => {
                self.add(m, b, if op == Op::IAdd { factor } else { factor.wrapping_neg() }, fuel);
                self.add(m, a, factor, fuel);
            }
            (Op::IMul, Some(k)) => self.add(m, a, factor.wrapping_mul(k as u32), fuel),
            (Op::ShiftLeftLogical, Some(k @ 0..32)) => self.add(m, a, factor << k, fuel),
            (Op::Bitcast, _) if is_word(a) => self.add(m, a, factor, fuel),
            _ => match self.terms.iter_mut().find(|(known, _)| *known == value) {
                Some((_, known)) => *known = known.wrapping_add(factor),
                None => self.terms.push((value, factor)),
            },
        }
    }
}

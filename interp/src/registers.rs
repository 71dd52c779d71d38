//! The values of all invocations that run in step. Each scalar has a slot, with a lane for each invocation.

use crate::module::{SITE_BITS, Site};
use crate::number::Num;

pub type Slot = u32;
pub type Lane = u16;

/// What is wrong with a value, and where that began. A result takes the greatest mark of its operands.
pub type Mark = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// A float from outside its function's domain. Devices give a NaN, mostly. Also a texel from outside its
    /// image that only distrusted bounds checks define.
    Domain = 1,
    Undefined,
    /// Memory that nothing has written. A load makes that `Undefined`, and becomes its site.
    Unwritten,
    /// A pointer whose index is out of bounds, which is no fault until it is followed.
    Stray,
}

impl Flaw {
    pub const fn at(self, site: Site) -> Mark {
        (self as u32) << SITE_BITS | site
    }

    pub fn of(mark: Mark) -> Option<(Flaw, Site)> {
        let all = [Flaw::Domain, Flaw::Undefined, Flaw::Unwritten, Flaw::Stray];
        Some((*all.get((mark >> SITE_BITS).checked_sub(1)? as usize)?, mark % (1 << SITE_BITS)))
    }
}

/// The loop of one operation over the lanes.
pub type Kernel = fn(&mut Registers, &[Lane], &Scalar);

/// An operation on scalars.
pub struct Scalar {
    pub kernel: Kernel,
    pub to: Slot,
    pub args: [Slot; 4],
    /// The type of the first operand, and of the result.
    pub num: Num,
    pub out: Num,
    /// For a result that is not defined.
    pub mark: Mark,
}

pub struct Registers {
    pub width: usize,
    bits: Vec<u64>,
    marks: Vec<Mark>,
}

impl Registers {
    pub fn new(slots: usize, width: usize) -> Registers {
        Registers { width, bits: vec![0; slots * width], marks: vec![0; slots * width] }
    }

    #[inline]
    pub fn get(&self, slot: Slot, lane: Lane) -> (u64, Mark) {
        let at = slot as usize * self.width + lane as usize;
        (self.bits[at], self.marks[at])
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, lane: Lane, value: (u64, Mark)) {
        let at = slot as usize * self.width + lane as usize;
        (self.bits[at], self.marks[at]) = value;
    }

    /// Over all lanes, whether or not they run.
    #[inline]
    pub fn worst_mark(&self, slot: Slot) -> Mark {
        self.marks[slot as usize * self.width..][..self.width].iter().fold(0, |a, &b| a.max(b))
    }

    /// In every lane.
    pub fn fill(&mut self, first: Slot, count: u32, (bits, mark): (u64, Mark)) {
        let range = first as usize * self.width..(first + count) as usize * self.width;
        self.bits[range.clone()].fill(bits);
        self.marks[range].fill(mark);
    }

    #[inline]
    pub fn copy(&mut self, lanes: &[Lane], to: Slot, from: Slot) {
        if lanes.len() == self.width && self.width >= 8 {
            let (to, from) = (to as usize * self.width, from as usize * self.width);
            self.bits.copy_within(from..from + self.width, to);
            self.marks.copy_within(from..from + self.width, to);
        } else {
            lanes.iter().for_each(|&lane| self.set(to, lane, self.get(from, lane)));
        }
    }

    /// `compute` gives a result, and whether it is defined.
    #[inline]
    pub fn map<const N: usize>(&mut self, lanes: &[Lane], scalar: &Scalar, compute: impl Fn([u64; N]) -> (u64, bool)) {
        self.map_marked::<N>(lanes, scalar, |operands| {
            let (bits, is_defined) = compute(operands.map(|operand| operand.0));
            let inherited = operands.iter().fold(0, |mark, operand| operand.1.max(mark));
            (bits, if is_defined || inherited != 0 { inherited } else { scalar.mark })
        })
    }

    #[inline]
    pub fn map_marked<const N: usize>(
        &mut self,
        lanes: &[Lane],
        scalar: &Scalar,
        compute: impl Fn([(u64, Mark); N]) -> (u64, Mark),
    ) {
        let starts: [usize; N] = std::array::from_fn(|index| scalar.args[index] as usize * self.width);
        let (to, bits, marks) = (scalar.to as usize * self.width, &mut self.bits[..], &mut self.marks[..]);
        for lane in lanes.iter().map(|&lane| lane as usize) {
            (bits[to + lane], marks[to + lane]) =
                compute(starts.map(|start| (bits[start + lane], marks[start + lane])));
        }
    }
}

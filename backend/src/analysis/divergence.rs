//! Which values may differ between the invocations of a subgroup that compute them together.
//!
//! For an integer it is known how many low bits may differ: `8 * SubgroupId + SubgroupLocalInvocationId` has three, so an
//! eighth of it has none. A result of a construct also differs where invocations may come to it by different ways or in
//! different iterations. A loop's parameter does not, since those that are still in a loop are in the same iteration.

use spirv::{BuiltIn, StorageClass};

use super::{Ranges, built_in, built_in_read, workgroup_size};
use crate::grammar::{Effect, Op};
use crate::ir::{Id, Module, Scalar, Table};

/// Each round takes news once round the loops. If there is news after these, all is taken to differ.
const MAX_ROUNDS: usize = 8;

/// Any bit may differ.
const ALL: u8 = 64;

pub struct Divergence {
    /// For a value, one more than how many of its low bits may differ; zero if it was not seen.
    bits: Table<u8>,
    is_settled: bool,
}

struct Walker<'m> {
    m: &'m Module,
    found: Divergence,
    /// The constructs that invocations may leave apart.
    parted: Table<bool>,
    ranges: Ranges,
    lane_bits: u8,
    has_news: bool,
}

impl Divergence {
    pub fn new(m: &Module, subgroup_size: Option<u32>) -> Divergence {
        let (found, lane_bits) =
            (Divergence { bits: m.table(), is_settled: false }, subgroup_size.map_or(7, u32::ilog2) as u8);
        let mut walker = Walker { m, found, parted: m.table(), ranges: Ranges::default(), lane_bits, has_news: true };
        for _ in 0..MAX_ROUNDS {
            walker.has_news = false;
            m.functions.iter().for_each(|&function| walker.construct(function));
            if !walker.has_news {
                walker.found.is_settled = true;
                break;
            }
        }
        walker.found
    }

    /// A value that was made after the analysis is not.
    pub fn is_uniform(&self, m: &Module, value: Id) -> bool {
        if m.is_global(value) { global(m, value) == 0 } else { self.is_settled && self.bits[value] == 1 }
    }
}

/// Of a variable, whether what it holds may differ.
fn global(m: &Module, value: Id) -> u8 {
    use BuiltIn::{NumSubgroups, NumWorkgroups, SubgroupId, SubgroupSize, WorkgroupId};
    let is_uniform = match (m.op(value), m.class_of(value)) {
        (Op::Undef, _) => false,
        (_, Some(StorageClass::Input)) => {
            matches!(built_in(m, value), Some(WorkgroupId | NumWorkgroups | SubgroupId | NumSubgroups | SubgroupSize))
        }
        (_, Some(StorageClass::Workgroup | StorageClass::PushConstant | StorageClass::UniformConstant) | None) => true,
        _ => m.is_buffer(value),
    };
    if is_uniform { 0 } else { ALL }
}

impl Walker<'_> {
    fn of(&self, value: Id) -> u8 {
        if self.m.is_global(value) { global(self.m, value) } else { self.found.bits[value].saturating_sub(1) }
    }

    fn note(&mut self, value: Id, bits: u8) {
        self.found.bits[value] = self.found.bits[value].max(bits.min(ALL) + 1);
    }

    fn chooses(&self, construct: Id) -> bool {
        matches!(self.m.op(construct), Op::If | Op::Switch) && self.of(self.m.arg(construct, 0)) > 0
    }

    /// Returns whether any differs more than was known.
    fn params(&mut self, label: Id, is_parted: bool) -> bool {
        let (m, mut has_grown) = (self.m, false);
        for &param in m.params(label) {
            let before = self.of(param);
            self.note(
                param,
                if is_parted { ALL } else { m.sources(param).map(|source| self.of(source)).max().unwrap_or(ALL) },
            );
            has_grown |= self.of(param) > before;
        }
        has_grown
    }

    fn construct(&mut self, construct: Id) {
        let m = self.m;
        for &region in m.regions(construct) {
            let is_joined = m.op(construct) != Op::Loop && (self.chooses(construct) || self.parted[construct]);
            self.params(region, is_joined || m.op(construct) == Op::Function);
            for inst in m.insts(region) {
                match m.target(inst).get() {
                    _ if m.op(inst).is_construct() => self.construct(inst),
                    Some(target) => self.jump(inst, target),
                    None => self.note(inst, self.value(inst)),
                }
            }
            self.has_news |= m.op(construct) == Op::Loop && self.params(region, false);
        }
        self.params(construct, self.chooses(construct) || self.parted[construct]);
    }

    /// Those who take a jump that others do not are apart from them until its target. The last round sees every earlier
    /// jump, as a construct that is newly parted is news.
    fn jump(&mut self, jump: Id, target: Id) {
        let m = self.m;
        if m.op(target) == Op::Region && m.op(m.parent(target)) == Op::Loop {
            return;
        }
        let last = if m.op(target) == Op::Region { m.parent(target) } else { target };
        let left = || m.ancestors(jump).take_while(|&around| around != last).chain([last]);
        let is_partial = m.op(jump).is_conditional_jump() && self.of(m.arg(jump, 0)) > 0;
        if is_partial || left().any(|around| self.chooses(around) || self.parted[around]) {
            for around in left().filter(|&around| m.op(around) != Op::If) {
                self.has_news |= !std::mem::replace(&mut self.parted[around], true);
            }
        }
    }

    fn value(&self, inst: Id) -> u8 {
        let (m, op) = (self.m, self.m.op(inst));
        match (op, built_in_read(m, inst)) {
            (_, Some((BuiltIn::SubgroupLocalInvocationId, _))) => return self.lane_bits,
            (_, Some((BuiltIn::LocalInvocationId | BuiltIn::GlobalInvocationId, Some(lane))))
                if workgroup_size(m).is_some_and(|size| size.get(lane) == Some(&1)) =>
            {
                return 0;
            }
            (
                Op::GroupNonUniformBroadcastFirst
                | Op::GroupNonUniformBallot
                | Op::GroupNonUniformAll
                | Op::GroupNonUniformAny,
                _,
            ) => {
                return 0;
            }
            _ => {}
        }
        // Where equal addresses give different values there is a race, unless the access is coherent or atomic.
        let effect = m.rough_effect(inst);
        let is_function = effect.is_repeatable() || effect == Effect::READ && op == Op::Load && m.is_plain_access(inst);
        match m.args(inst).map(|arg| self.of(arg)).max().unwrap_or(ALL) {
            _ if !is_function => ALL,
            0 => 0,
            _ if m.scalar(m.ty(inst)) == Some(Scalar::Int(32)) => self.integer(inst).unwrap_or(ALL),
            _ => ALL,
        }
    }

    /// For a word with an operand that differs.
    fn integer(&self, inst: Id) -> Option<u8> {
        let (m, [a, b]) = (self.m, [0, 1].map(|index| self.m.arg(inst, index)));
        let (x, y) = (self.of(a), if b.is_some() { self.of(b) } else { 0 });
        let zeros = |value| self.ranges.of(m, value).zeros;
        // A sum carries nothing out of the bits that differ if the other operand has only zeros there.
        let keeps = |bits: u8, other: Id| (self.of(other) == 0 && zeros(other) >= bits.into()).then_some(bits);
        let power = || m.int(b).filter(|factor| factor.is_power_of_two()).map(|factor| factor.ilog2() as u8);
        let shift = || m.int(b).filter(|&shift| shift < 32).map(|shift| shift as u8);
        let is_unsigned = || [a, b].iter().all(|&value| self.ranges.of(m, value).is_non_negative(Scalar::Int(32)));
        match m.op(inst) {
            _ if x.max(y) >= 32 || m.scalar(m.ty(a)) != Some(Scalar::Int(32)) => None,
            Op::Bitcast | Op::CopyObject => Some(x),
            Op::IAdd => keeps(x, b).or_else(|| keeps(y, a)),
            Op::ISub => keeps(x, b),
            Op::BitwiseAnd if y == 0 && zeros(b) >= x.into() => Some(0),
            Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor => Some(x.max(y)),
            Op::IMul => Some(x + power()?),
            Op::ShiftLeftLogical => Some(x + shift()?),
            Op::ShiftRightLogical | Op::ShiftRightArithmetic => Some(x.saturating_sub(shift()?)),
            Op::UDiv => keeps(x, b).map(|_| 0),
            Op::SDiv if is_unsigned() => keeps(x, b).map(|_| 0),
            Op::UMod => keeps(x, b),
            _ => None,
        }
    }
}

//! Barriers, and operations on subgroups. Each of those is made of gathers, folds and plain arithmetic.

use spirv::{BuiltIn, GroupOperation, Op};

use super::kernel::*;
use super::memory::memories;
use super::{Lower, Lowered, Value};
use crate::code::{Action, Fold, Memory, Scope};
use crate::module::Instruction;
use crate::number::Num;
use crate::registers::{Kernel, Slot};

type Combine = fn(Num, u64, u64) -> u64;

/// With its identity.
fn combiner(op: Op, num: Num) -> Option<(Combine, u64)> {
    use Op::*;
    let all = num.wrap(u64::MAX);
    Some(match op {
        GroupNonUniformIAdd => (|n, a, b| n.wrap(a.wrapping_add(b)), 0),
        GroupNonUniformIMul => (|n, a, b| n.wrap(a.wrapping_mul(b)), 1),
        GroupNonUniformFAdd => (|n, a, b| n.raw(n.real(a) + n.real(b)), 0),
        GroupNonUniformFMul => (|n, a, b| n.raw(n.real(a) * n.real(b)), num.raw(1.0)),
        GroupNonUniformUMin => (|_, a, b| a.min(b), all),
        GroupNonUniformUMax => (|_, a, b| a.max(b), 0),
        GroupNonUniformSMin => (|n, a, b| if n.signed(a) < n.signed(b) { a } else { b }, all / 2),
        GroupNonUniformSMax => (|n, a, b| if n.signed(a) > n.signed(b) { a } else { b }, all / 2 + 1),
        GroupNonUniformFMin => (|n, a, b| n.raw(n.real(a).min(n.real(b))), num.raw(f64::INFINITY)),
        GroupNonUniformFMax => (|n, a, b| n.raw(n.real(a).max(n.real(b))), num.raw(f64::NEG_INFINITY)),
        GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => (|_, a, b| a & b, all),
        GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => (|_, a, b| a | b, 0),
        GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor => (|_, a, b| a ^ b, 0),
        _ => return None,
    })
}

/// The lane to read, from one's own, an operand, and the size of a cluster.
fn source(op: Op) -> Option<Kernel> {
    use Op::*;
    Some(match op {
        GroupNonUniformBroadcast | GroupNonUniformShuffle | SubgroupReadInvocationKHR => bits!(|_, _own, lane| lane),
        GroupNonUniformShuffleXor => XOR,
        GroupNonUniformShuffleUp => bits!(|_, own, distance| own.wrapping_sub(distance)),
        GroupNonUniformShuffleDown => SUM,
        GroupNonUniformQuadBroadcast => bits!(|_, own, lane| own & !3 | lane, if lane < 4),
        GroupNonUniformQuadSwap => bits!(|_, own, direction| own ^ (direction + 1)),
        GroupNonUniformRotateKHR => {
            bits!(|_, own, distance, size| own & !(size - 1) | own.wrapping_add(distance) & (size - 1))
        }
        _ => return None,
    })
}

impl Lower<'_> {
    pub(super) fn group(&mut self, &Instruction { op, ty, ref args, .. }: &Instruction) -> Lowered<Option<Value>> {
        let name = format!("{op:?}");
        let slots = match (op, &args[..]) {
            (Op::MemoryBarrier, &[_, semantics]) | (Op::ControlBarrier, &[_, _, semantics]) => {
                let (memories, is_subgroup) =
                    (memories(self.literal(semantics)?), self.literal(args[0])? == spirv::Scope::Subgroup as u64);
                let scope =
                    (op == Op::ControlBarrier).then_some(if is_subgroup { Scope::Subgroup } else { Scope::Workgroup });
                self.program.uses_subgroups |= scope == Some(Scope::Subgroup);
                // Older front ends leave the semantics of `barrier()` out.
                self.push(Action::Barrier(scope, memories | u8::from(scope.is_some()) << Memory::Shared as u8));
                return Ok(Some(Vec::new().into()));
            }
            (Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR, _) => self.subgroup(op, ty, args)?,
            _ if name.starts_with("Subgroup") => self.subgroup(op, ty, args)?,
            (_, [_scope, rest @ ..]) if name.starts_with("GroupNonUniform") => self.subgroup(op, ty, rest)?,
            _ => None,
        };
        self.program.uses_subgroups |= slots.is_some();
        Ok(slots.map(Value::from))
    }

    fn fold(&mut self, from: Slot, num: Num, op: Option<Op>, operation: GroupOperation, span: u64) -> Slot {
        let (to, span) = (self.fresh(), span.clamp(1, self.settings.subgroup_size.into()) as u16);
        let (combine, identity) = op.and_then(|op| combiner(op, num)).unzip();
        self.push(Action::Fold(Fold { to, from, num, combine, identity: identity.unwrap_or(0), operation, span }));
        to
    }

    /// Over the whole subgroup. Without an operation, the first lane's value.
    fn whole(&mut self, from: Slot, num: Num, op: Option<Op>) -> Slot {
        self.fold(from, num, op, GroupOperation::Reduce, u64::MAX)
    }

    fn subgroup(&mut self, op: Op, ty: u32, args: &[u32]) -> Lowered<Option<Vec<Slot>>> {
        use Op::*;
        let (num, size) = (self.program.types[ty].num, u64::from(self.settings.subgroup_size));
        let (all, any) = (Some(GroupNonUniformLogicalAnd), Some(GroupNonUniformBitwiseOr));
        let lane = self.built_in(BuiltIn::SubgroupLocalInvocationId, 0);
        let operation = || {
            GroupOperation::from_u32(args[0])
                .filter(|_| args[0] <= GroupOperation::ClusteredReduce as u32)
                .ok_or("partitioned operations")
        };
        let cluster = |lower: &mut Self| args.get(2).map_or(Ok(size), |&id| lower.literal(id));
        Ok(Some(match op {
            _ if combiner(op, num).is_some() => {
                let (operation, span) = (operation()?, cluster(self)?);
                self.each(&args[1..2], |lower, slots| lower.fold(slots[0], num, Some(op), operation, span))?
            }
            _ if let Some(kernel) = source(op) => {
                let operands = [lane, self.scalar(args[1])?, cluster(self).map(|size| self.constant(size.max(1)))?];
                let index = self.apply(kernel, Num::U32, &operands);
                self.each(&args[..1], |lower, slots| {
                    let to = lower.fresh();
                    lower.push(Action::Gather { to, from: slots[0], index });
                    to
                })?
            }
            GroupNonUniformElect => {
                let first = self.whole(lane, Num::U32, None);
                vec![self.apply(EQUAL, num, &[lane, first])]
            }
            GroupNonUniformBroadcastFirst | SubgroupFirstInvocationKHR => {
                self.each(args, |lower, slots| lower.whole(slots[0], num, None))?
            }
            GroupNonUniformAll | SubgroupAllKHR => self.each(args, |lower, slots| lower.whole(slots[0], num, all))?,
            GroupNonUniformAny | SubgroupAnyKHR => self.each(args, |lower, slots| lower.whole(slots[0], num, any))?,
            GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR => {
                let combine = if op == GroupNonUniformQuadAllKHR { all } else { any };
                self.each(args, |lower, slots| lower.fold(slots[0], num, combine, GroupOperation::Reduce, 4))?
            }
            GroupNonUniformAllEqual | SubgroupAllEqualKHR => {
                let own = self.num_of(args[0]);
                let equal: Kernel = if own.is_float() { holds!(|a, b| a == b) } else { EQUAL };
                let each = self.each(args, |lower, slots| {
                    let first = lower.whole(slots[0], own, None);
                    lower.convert(equal, [own, num], &[slots[0], first])
                })?;
                let here = self.reduce(AND, num, &each);
                vec![self.whole(here, num, all)]
            }
            GroupNonUniformBallot | SubgroupBallotKHR => {
                let vote = self.scalar(args[0])?;
                let word = |word| {
                    let operands = [vote, lane, self.constant(word)];
                    let bit = self.apply(
                        bits!(|_, vote, lane, word| (u64::from(lane / 32 == word) & vote) << (lane % 32)),
                        num,
                        &operands,
                    );
                    if 32 * word < size { self.whole(bit, num, any) } else { self.constant(0) }
                };
                (0..4).map(word).collect()
            }
            GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract => {
                let (halves, index) =
                    (self.ballot_below(args[0], None)?, args.get(1).map_or(Ok(lane), |&id| self.scalar(id))?);
                vec![self.apply(
                    bits!(|_, low, high, index| [low, high][(index / 64 % 2) as usize] >> (index % 64)),
                    num,
                    &[halves[0], halves[1], index],
                )]
            }
            GroupNonUniformBallotBitCount => {
                let end = match operation()? {
                    GroupOperation::InclusiveScan => Some(self.apply(bits!(|_, lane| lane + 1), num, &[lane])),
                    operation => (operation == GroupOperation::ExclusiveScan).then_some(lane),
                };
                let halves = self.ballot_below(args[1], end)?;
                vec![self.apply(bits!(|_, low, high| (low.count_ones() + high.count_ones()).into()), num, &halves)]
            }
            GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => {
                let find: Kernel = match op {
                    GroupNonUniformBallotFindLSB => {
                        bits!(|_, low, high| (u128::from(high) << 64 | u128::from(low)).trailing_zeros().into(), if low | high != 0)
                    }
                    _ => {
                        bits!(|_, low, high| (u128::from(high) << 64 | u128::from(low | 1)).ilog2().into(), if low | high != 0)
                    }
                };
                let halves = self.ballot_below(args[0], None)?;
                vec![self.apply(find, num, &halves)]
            }
            _ => return Ok(None),
        }))
    }

    /// A ballot as two halves, without the bits from `end` on, or from the subgroup's size on.
    fn ballot_below(&mut self, ballot: u32, end: Option<Slot>) -> Lowered<Vec<Slot>> {
        let (words, end) =
            (self.slots(ballot)?, end.unwrap_or_else(|| self.constant(self.settings.subgroup_size.into())));
        let below = |(word, &bits): (u64, &Slot)| {
            let operands = [end, self.constant(32 * word)];
            let mask =
                self.apply(bits!(|_, end, start| (1 << end.saturating_sub(start).min(32)) - 1), Num::U32, &operands);
            self.apply(AND, Num::U32, &[bits, mask])
        };
        let words: Vec<_> = (0..).zip(&words[..]).map(below).collect();
        Ok(self.recut(&words, 32, 64))
    }
}

//! Constant folding and algebra. Every rule is exact, NaN, infinity and signed zero included, but for `fast_math`'s.

mod composite;
pub mod eval;
mod float;
mod int;
mod legal;
mod logic;
mod pointer;

use smallvec::SmallVec;

use crate::grammar::Op;
use crate::ir::{Flags, Id, Module, Scalar, Ty};
use eval::{Value, evaluate_instruction};

/// What a rule needs of the instruction that it looks at.
struct Site<'m> {
    m: &'m mut Module,
    inst: Id,
    op: Op,
    ty: Ty,
    /// The first three operands.
    a: Id,
    b: Id,
    c: Id,
}

/// Applies one rule. Returns a value to put in the instruction's place, or the instruction itself if it was changed.
/// Any instructions that this makes stand before it.
#[inline]
pub fn apply(m: &mut Module, inst: Id, fast_math: bool) -> Option<Id> {
    if m.has(inst, Flags::OTHER) {
        return None;
    }
    if !may_apply(m, inst) {
        debug_assert!(search(m, inst, fast_math).is_none(), "may_apply hides a rule for Op{:?}", m.op(inst));
        return None;
    }
    search(m, inst, fast_math)
}

/// Rules out, by what makes their operands, the commonest instructions that no rule fits.
#[inline]
fn may_apply(m: &Module, inst: Id) -> bool {
    let maker = |index| m.op(m.arg(inst, index));
    let is_opaque = |op| {
        matches!(
            op,
            Op::Load
                | Op::Param
                | Op::FAdd
                | Op::FMul
                | Op::MatrixTimesVector
                | Op::VectorTimesMatrix
                | Op::ImageSampleImplicitLod
        )
    };
    match m.op(inst) {
        Op::Load => m.arg_count(m.root(m.arg(inst, 0))) > 0,
        Op::AccessChain => maker(0) != Op::Variable || m.arg_count(inst) == 1,
        Op::CompositeExtract => !is_opaque(maker(0)),
        Op::CompositeConstruct => maker(0) == Op::CompositeExtract || maker(0).is_constant() || m.arg_count(inst) == 0,
        Op::VectorShuffle => {
            let whole = m.arg(inst, 0);
            let is_part = || {
                m.ty(whole) != m.ty(inst) && m.lits(inst).iter().all(|&lane| Some(lane.into()) < m.length(m.ty(whole)))
            };
            !(is_opaque(maker(0)) && whole == m.arg(inst, 1) && is_part())
        }
        Op::IAdd => {
            let is_sum = matches!(maker(0), Op::IAdd | Op::ISub);
            match m.bits(m.arg(inst, 1)) {
                Some(1..) => is_sum || maker(0).is_constant(),
                _ => [maker(0), maker(1)].iter().any(|&op| op == Op::ISub || op.is_constant()),
            }
        }
        op @ (Op::IMul
        | Op::BitwiseAnd
        | Op::BitwiseOr
        | Op::ShiftLeftLogical
        | Op::ShiftRightLogical
        | Op::ULessThan
        | Op::UGreaterThanEqual) => {
            let b = m.arg(inst, 1);
            let is_special =
                |k: u64| k == 0 || (k == 1 && op == Op::IMul) || Some(k) == m.scalar(m.ty(b)).map(Scalar::mask);
            maker(0).is_constant()
                || maker(0) == op
                || m.arg(inst, 0) == b
                || (m.is_constant(b) && m.bits(b).is_none_or(is_special))
        }
        Op::Bitcast => maker(0).is_constant() || maker(0) == Op::Bitcast || m.ty(m.arg(inst, 0)) == m.ty(inst),
        Op::ConvertUToF | Op::ConvertSToF | Op::FConvert | Op::Fma => maker(0).is_constant(),
        Op::FAdd
        | Op::FSub
        | Op::FMul
        | Op::FDiv
        | Op::Dot
        | Op::Normalize
        | Op::VectorTimesScalar
        | Op::MatrixTimesVector
        | Op::VectorTimesMatrix => maker(0).is_constant() | maker(1).is_constant(),
        op if op.takes_offset() => legal::has_constant_offset(m, inst),
        _ => true,
    }
}

#[inline(never)]
fn search(m: &mut Module, inst: Id, fast_math: bool) -> Option<Id> {
    let (op, ty, a, b, c) = (m.op(inst), m.ty(inst), m.arg(inst, 0), m.arg(inst, 1), m.arg(inst, 2));
    let site = &mut Site { m, inst, op, ty, a, b, c };
    if site.m.is_constant(a) {
        if let Some(constant) = fold(site.m, inst) {
            return Some(constant);
        }
        if let Some(swapped) = op.is_commutative().then_some(op).or(op.mirrored()).filter(|_| !site.m.is_constant(b)) {
            return site.turn_into(swapped, &[b, a]);
        }
    }
    let value = match op {
        Op::AccessChain | Op::InBoundsAccessChain => pointer::chain(site),
        Op::Load => pointer::table_entry(site),
        Op::CopyObject
        | Op::CopyLogical
        | Op::CompositeExtract
        | Op::CompositeInsert
        | Op::CompositeConstruct
        | Op::VectorShuffle
        | Op::VectorExtractDynamic
        | Op::VectorInsertDynamic => composite::apply(site),
        Op::Select => logic::apply(site),
        Op::Bitcast => int::apply(site),
        _ if op.takes_offset() => legal::offset(site),
        _ if op.is_interpolation() => legal::interpolant(site),
        _ => match site.m.shape(ty)?.scalar {
            Scalar::Bool => logic::apply(site),
            Scalar::Int(_) => int::apply(site),
            Scalar::Float(_) => float::apply(site, fast_math),
        },
    }?;
    // Integer operations may differ from their operands in signedness.
    Some(m.before(inst).cast(ty, value))
}

#[inline(never)]
fn fold(m: &mut Module, inst: Id) -> Option<Id> {
    if !m.args(inst).all(|arg| m.is_constant(arg)) || m.is_storage_only(m.ty(inst)) {
        return None;
    }
    let operands: SmallVec<[Value; 3]> = m.args(inst).map(|arg| Value::of(m, arg)).collect::<Option<_>>()?;
    let value = evaluate_instruction(m, inst, &operands)?;
    Some(m.constant_lanes(m.ty(inst), &value.lanes))
}

impl Site<'_> {
    fn turn_into(&mut self, op: Op, args: &[Id]) -> Option<Id> {
        self.turn_into_with(op, args, &[])
    }

    fn turn_into_with(&mut self, op: Op, args: &[Id], lits: &[u32]) -> Option<Id> {
        self.m.rewrite(self.inst, op, args, lits);
        Some(self.inst)
    }

    /// Makes this an operation on `x` and a constant of its type.
    fn turn_into_constant_form(&mut self, op: Op, x: Id, bits: u64) -> Option<Id> {
        let constant = self.m.constant(self.m.ty(x), bits);
        self.turn_into(op, &[x, constant])
    }

    fn constant(&mut self, bits: u64) -> Option<Id> {
        self.m.shape(self.ty).map(|_| self.m.constant(self.ty, bits))
    }

    /// The first two operands of `value`, if it is this operation and a rule may look through it.
    fn operands_of(&self, value: Id, op: Op) -> Option<(Id, Id)> {
        let m = &*self.m;
        (m.op(value) == op && !m.has(value, Flags::OTHER | Flags::NON_UNIFORM))
            .then(|| (m.arg(value, 0), m.arg(value, 1)))
    }
}

//! The operand types of the instructions that passes interpret. A pass may take these for granted.

use crate::grammar::Op;
use crate::ir::{Id, Module, Scalar, Shape, Ty, TypeFacts};

/// Whether the types of an instruction's operands, which are given, and of its result fit its opcode.
#[inline(always)]
pub(super) fn is_well_typed(m: &Module, inst: Id, op: Op, ty: Ty, types: &[Ty]) -> bool {
    let arg_ty = |index: usize| types.get(index).copied().unwrap_or_default();
    let lits = || m.lits(inst);
    // Types that the optimizer cannot look into, such as cooperative matrices, are left to the validator.
    let part_fits = |whole: Ty, part: Ty| m.part_type(whole, lits()) == part || m.element(whole, 0).is_none();
    match op {
        Op::Load => accesses(m, arg_ty(0), ty),
        Op::Store => types.len() > 1 && accesses(m, types[0], types[1]),
        Op::AccessChain | Op::InBoundsAccessChain => is_well_typed_chain(m, inst, types),
        Op::CopyMemory => m.is_pointer_type(arg_ty(0)) && m.is_pointer_type(arg_ty(1)),
        Op::Variable => {
            m.class_of(inst).is_some_and(|class| class as u32 == lits()[0])
                && m.pointee(inst).is_some()
                && types.iter().all(|&initializer| initializer == m.pointee(inst))
        }
        Op::CopyObject => arg_ty(0) == ty,
        Op::CompositeExtract => !lits().is_empty() && part_fits(arg_ty(0), ty),
        Op::CompositeInsert => !lits().is_empty() && arg_ty(1) == ty && part_fits(ty, arg_ty(0)),
        Op::CompositeConstruct | Op::ConstantComposite => is_well_typed_composite(m, op, ty, types),
        Op::CompositeConstructReplicateEXT | Op::ConstantCompositeReplicateEXT => {
            m.element(ty, 0).get().is_none_or(|element| element == arg_ty(0))
        }
        Op::VectorShuffle => {
            let lanes = |ty| m.length(ty).filter(|_| m.op(ty) == Op::TypeVector);
            let (Some(a), Some(b)) = (lanes(arg_ty(0)), lanes(arg_ty(1))) else { return true };
            lanes(ty) == Some(lits().len() as u64)
                && (0..2).all(|index| m.lane_type(arg_ty(index)) == m.lane_type(ty))
                && lits().iter().all(|&lane| u64::from(lane) < a + b || lane == u32::MAX)
        }
        Op::VectorExtractDynamic => m.op(arg_ty(0)) != Op::TypeVector || m.lane_type(arg_ty(0)) == ty,
        Op::VectorInsertDynamic => arg_ty(0) == ty && m.shape(ty).is_none_or(|_| m.lane_type(ty) == arg_ty(1)),
        Op::Select => {
            let fits = |condition: Shape| condition.lanes == 1 || m.length(ty) == Some(condition.lanes as u64);
            arg_ty(1) == ty
                && arg_ty(2) == ty
                && m.shape(arg_ty(0)).is_none_or(|shape| shape.scalar == Scalar::Bool && fits(shape))
        }
        Op::FunctionCall => {
            let callee = m.arg(inst, 0);
            m.op(callee) == Op::Function
                && m.ty(callee) == ty
                && m.params(m.body(callee)).iter().map(|&p| m.ty(p)).eq(types[1..].iter().copied())
        }
        Op::Constant => match m.scalar(ty) {
            Some(scalar) => scalar != Scalar::Bool && lits().len() as u32 == scalar.width().div_ceil(32),
            None => matches!(m.op(ty), Op::TypeInt | Op::TypeFloat),
        },
        Op::ConstantTrue | Op::ConstantFalse => m.op(ty) == Op::TypeBool,
        _ => is_well_typed_arithmetic(m, op, ty, types),
    }
}

pub(super) fn is_well_typed_type(m: &Module, ty: Ty) -> bool {
    let holds = |lanes: &[Op]| (2..=16).contains(&m.lits(ty)[0]) && lanes.contains(&m.op(m.arg(ty, 0)));
    match m.op(ty) {
        Op::TypeVector => holds(&[Op::TypeBool, Op::TypeInt, Op::TypeFloat]),
        Op::TypeMatrix => holds(&[Op::TypeVector]),
        _ => true,
    }
}

/// Whether a pointer of this type may be used to load or store a value of the other.
fn accesses(m: &Module, pointer: Ty, ty: Ty) -> bool {
    let TypeFacts { class, pointee, .. } = m.facts(pointer);
    class.is_some() && (pointee == ty || pointee.is_none())
}

#[inline(never)]
fn is_well_typed_chain(m: &Module, chain: Id, types: &[Ty]) -> bool {
    let Some((&base, indices)) = types.split_first() else { return false };
    let (TypeFacts { class, pointee: mut ty, .. }, result) = (m.facts(base), m.facts(m.ty(chain)));
    for (place, &index) in (1..).zip(indices) {
        if m.op(index) != Op::TypeInt {
            return false;
        }
        ty = match m.op(ty) {
            Op::TypeStruct => m.int(m.arg(chain, place)).map_or(Ty::NONE, |member| m.element(ty, member)),
            _ => match m.element(ty, 0).get() {
                Some(element) => element,
                None => return m.arg(ty, 0).is_some() && result.class.is_some(),
            },
        };
    }
    ty.is_some() && result.pointee == ty && result.class == class
}

fn is_well_typed_composite(m: &Module, op: Op, ty: Ty, parts: &[Ty]) -> bool {
    let Some(length) = m.length(ty) else { return m.scalar(ty).is_none() };
    if m.op(ty) == Op::TypeVector && op == Op::CompositeConstruct {
        let lane = m.lane_type(ty);
        let lanes = |&part: &Ty| {
            if part == lane { Some(1) } else { m.length(part).filter(|_| m.lane_type(part) == lane) }
        };
        return parts.iter().map(lanes).sum::<Option<u64>>() == Some(length);
    }
    parts.len() as u64 == length && parts.iter().zip(0..).all(|(&part, index)| part == m.element(ty, index))
}

#[inline(always)]
fn is_well_typed_arithmetic(m: &Module, op: Op, ty: Ty, types: &[Ty]) -> bool {
    let first = || m.shape(*types.first()?);
    let Some(result) = m.shape(ty) else {
        // Only vectors and matrices of a kind that has no shape may take the place of one that has.
        return first().is_none() || !matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::FAdd | Op::FSub | Op::FMul);
    };
    let alike = || types.iter().all(|&other| other == ty);
    let all = |test: &dyn Fn(Shape) -> bool| types.iter().all(|&ty| m.shape(ty).is_some_and(test));
    match op {
        Op::IAdd
        | Op::ISub
        | Op::IMul
        | Op::UDiv
        | Op::SDiv
        | Op::UMod
        | Op::SRem
        | Op::SMod
        | Op::SNegate
        | Op::Not
        | Op::BitwiseAnd
        | Op::BitwiseOr
        | Op::BitwiseXor
        | Op::UMin
        | Op::UMax
        | Op::SMin
        | Op::SMax
        | Op::UClamp
        | Op::SClamp => result.scalar.is_int() && (alike() || all(&|shape| shape == result)),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            first() == Some(result) && all(&|shape| shape.scalar.is_int() && shape.lanes == result.lanes)
        }
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNegate => matches!(result.scalar, Scalar::Float(_)) && alike(),
        Op::LogicalAnd | Op::LogicalOr | Op::LogicalNot | Op::LogicalEqual | Op::LogicalNotEqual => {
            result.scalar == Scalar::Bool && alike()
        }
        Op::IEqual
        | Op::INotEqual
        | Op::ULessThan
        | Op::SLessThan
        | Op::UGreaterThan
        | Op::SGreaterThan
        | Op::ULessThanEqual
        | Op::SLessThanEqual
        | Op::UGreaterThanEqual
        | Op::SGreaterThanEqual => {
            result.scalar == Scalar::Bool
                && all(&|shape| shape.scalar.is_int() && shape.lanes == result.lanes && Some(shape) == first())
        }
        Op::Bitcast => first()
            .is_none_or(|from| from.lanes as u32 * from.scalar.width() == result.lanes as u32 * result.scalar.width()),
        _ => true,
    }
}

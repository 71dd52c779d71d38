//! The operand types of the instructions that passes interpret. A pass may take these for granted.

use super::types::TypeFacts;
use super::{Id, Module, Scalar, Shape};
use crate::grammar::Op;

impl Module {
    /// Whether the types of an instruction's operands, which are given, and of its result fit its opcode.
    #[inline(always)]
    pub(super) fn is_well_typed(&self, inst: Id, op: Op, ty: Id, types: &[Id]) -> bool {
        let arg_ty = |index: usize| types.get(index).copied().unwrap_or_default();
        let lits = || self.lits(inst);
        // Types that the optimizer cannot look into, such as cooperative matrices, are left to the validator.
        let part_fits = |whole: Id, part: Id| self.part_type(whole, lits()) == part || self.element(whole, 0).is_none();
        match op {
            Op::Load => self.accesses(arg_ty(0), ty),
            Op::Store => types.len() > 1 && self.accesses(types[0], types[1]),
            Op::AccessChain | Op::InBoundsAccessChain => self.is_well_typed_chain(inst, types),
            Op::CopyMemory => self.is_pointer_type(arg_ty(0)) && self.is_pointer_type(arg_ty(1)),
            Op::Variable => {
                self.class_of(inst).is_some_and(|class| class as u32 == lits()[0])
                    && self.pointee(inst).is_some()
                    && types.iter().all(|&initializer| initializer == self.pointee(inst))
            }
            Op::CopyObject => arg_ty(0) == ty,
            Op::CompositeExtract => !lits().is_empty() && part_fits(arg_ty(0), ty),
            Op::CompositeInsert => !lits().is_empty() && arg_ty(1) == ty && part_fits(ty, arg_ty(0)),
            Op::CompositeConstruct | Op::ConstantComposite => self.is_well_typed_composite(op, ty, types),
            Op::CompositeConstructReplicateEXT | Op::ConstantCompositeReplicateEXT => {
                self.element(ty, 0).get().is_none_or(|element| element == arg_ty(0))
            }
            Op::VectorShuffle => {
                let lanes = |ty| self.length(ty).filter(|_| self.op(ty) == Op::TypeVector);
                let (Some(a), Some(b)) = (lanes(arg_ty(0)), lanes(arg_ty(1))) else { return true };
                lanes(ty) == Some(lits().len() as u64)
                    && (0..2).all(|index| self.lane_type(arg_ty(index)) == self.lane_type(ty))
                    && lits().iter().all(|&lane| u64::from(lane) < a + b || lane == u32::MAX)
            }
            Op::VectorExtractDynamic => self.op(arg_ty(0)) != Op::TypeVector || self.lane_type(arg_ty(0)) == ty,
            Op::VectorInsertDynamic => {
                arg_ty(0) == ty && self.shape(ty).is_none_or(|_| self.lane_type(ty) == arg_ty(1))
            }
            Op::Select => {
                let fits = |condition: Shape| condition.lanes == 1 || self.length(ty) == Some(condition.lanes as u64);
                arg_ty(1) == ty
                    && arg_ty(2) == ty
                    && self.shape(arg_ty(0)).is_none_or(|shape| shape.scalar == Scalar::Bool && fits(shape))
            }
            Op::FunctionCall => {
                let callee = self.arg(inst, 0);
                self.op(callee) == Op::Function
                    && self.ty(callee) == ty
                    && self.params(self.body(callee)).iter().map(|&p| self.ty(p)).eq(types[1..].iter().copied())
            }
            Op::Constant => match self.scalar(ty) {
                Some(scalar) => scalar != Scalar::Bool && lits().len() as u32 == scalar.width().div_ceil(32),
                None => matches!(self.op(ty), Op::TypeInt | Op::TypeFloat),
            },
            Op::ConstantTrue | Op::ConstantFalse => self.op(ty) == Op::TypeBool,
            _ => self.is_well_typed_arithmetic(op, ty, types),
        }
    }

    pub(super) fn is_well_typed_type(&self, ty: Id) -> bool {
        let holds = |lanes: &[Op]| (2..=16).contains(&self.lits(ty)[0]) && lanes.contains(&self.op(self.arg(ty, 0)));
        match self.op(ty) {
            Op::TypeVector => holds(&[Op::TypeBool, Op::TypeInt, Op::TypeFloat]),
            Op::TypeMatrix => holds(&[Op::TypeVector]),
            _ => true,
        }
    }

    /// Whether a pointer of this type may be used to load or store a value of the other.
    fn accesses(&self, pointer: Id, ty: Id) -> bool {
        let TypeFacts { class, pointee, .. } = self.facts[pointer];
        class.is_some() && (pointee == ty || pointee.is_none())
    }

    #[inline(never)]
    fn is_well_typed_chain(&self, chain: Id, types: &[Id]) -> bool {
        let Some((&base, indices)) = types.split_first() else { return false };
        let (TypeFacts { class, pointee: mut ty, .. }, result) = (self.facts[base], self.facts[self.ty(chain)]);
        for (place, &index) in (1..).zip(indices) {
            if self.op(index) != Op::TypeInt {
                return false;
            }
            ty = match self.op(ty) {
                Op::TypeStruct => self.int(self.arg(chain, place)).map_or(Id::NONE, |member| self.element(ty, member)),
                _ => match self.element(ty, 0).get() {
                    Some(element) => element,
                    None => return self.arg(ty, 0).is_some() && result.class.is_some(),
                },
            };
        }
        ty.is_some() && result.pointee == ty && result.class == class
    }

    fn is_well_typed_composite(&self, op: Op, ty: Id, parts: &[Id]) -> bool {
        let Some(length) = self.length(ty) else { return self.scalar(ty).is_none() };
        if self.op(ty) == Op::TypeVector && op == Op::CompositeConstruct {
            let lane = self.lane_type(ty);
            let lanes = |&part: &Id| {
                if part == lane { Some(1) } else { self.length(part).filter(|_| self.lane_type(part) == lane) }
            };
            return parts.iter().map(lanes).sum::<Option<u64>>() == Some(length);
        }
        parts.len() as u64 == length && parts.iter().zip(0..).all(|(&part, index)| part == self.element(ty, index))
    }

    #[inline(always)]
    fn is_well_typed_arithmetic(&self, op: Op, ty: Id, types: &[Id]) -> bool {
        let first = || self.shape(*types.first()?);
        let Some(result) = self.shape(ty) else {
            // Only vectors and matrices of a kind that has no shape may take the place of one that has.
            return first().is_none() || !matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::FAdd | Op::FSub | Op::FMul);
        };
        let alike = || types.iter().all(|&other| other == ty);
        let all = |test: &dyn Fn(Shape) -> bool| types.iter().all(|&ty| self.shape(ty).is_some_and(test));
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
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNegate => {
                matches!(result.scalar, Scalar::Float(_)) && alike()
            }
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
            Op::Bitcast => first().is_none_or(|from| {
                from.lanes as u32 * from.scalar.width() == result.lanes as u32 * result.scalar.width()
            }),
            _ => true,
        }
    }
}

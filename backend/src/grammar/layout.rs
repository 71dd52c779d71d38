//! Which operands of an instruction are ids and which are literal words.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use spirv::MemoryAccess;

use super::{Op, Syntax};

/// Operands that are consumed in order. The reader sorts words into ids and literals; the writer merges them again.
pub trait Operands {
    /// Consumes an id. `None` if there is none.
    fn id(&mut self) -> Option<()>;
    /// Consumes a literal word. `None` if there is none.
    fn literal(&mut self) -> Option<u32>;
    fn is_empty(&self) -> bool;
}

/// Consumes the operands that follow the result id. `None` if they do not fit the grammar.
pub fn walk_operands(op: Op, syntax: Syntax, operands: &mut impl Operands) -> Option<()> {
    let skipped = usize::from(syntax.has_type) + usize::from(syntax.has_result);
    for operand in &syntax.instruction.operands[skipped..] {
        match operand.quantifier {
            OperandQuantifier::One => walk_operand(op, operand.kind, operands)?,
            OperandQuantifier::ZeroOrOne if operands.is_empty() => {}
            OperandQuantifier::ZeroOrOne => walk_operand(op, operand.kind, operands)?,
            OperandQuantifier::ZeroOrMore => {
                while !operands.is_empty() {
                    walk_operand(op, operand.kind, operands)?;
                }
            }
        }
    }
    operands.is_empty().then_some(())
}

fn walk_operand(op: Op, kind: OperandKind, operands: &mut impl Operands) -> Option<()> {
    use OperandKind as Kind;
    match kind {
        Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => operands.id()?,
        Kind::PairIdRefIdRef => operands.id().and_then(|()| operands.id())?,
        Kind::PairIdRefLiteralInteger => operands.id().and_then(|()| operands.literal()).map(drop)?,
        Kind::LiteralString => while !operands.literal()?.to_le_bytes().contains(&0) {},
        Kind::LiteralSpecConstantOpInteger => {
            let (inner, syntax) = Op::core(operands.literal()?).filter(|(inner, _)| *inner != op)?;
            walk_operands(inner, syntax, operands)?;
        }
        Kind::MemoryAccess => {
            let mask = MemoryAccess::from_bits(operands.literal()?)?;
            if mask.contains(MemoryAccess::ALIGNED) {
                operands.literal()?;
            }
            let plain = MemoryAccess::VOLATILE
                | MemoryAccess::ALIGNED
                | MemoryAccess::NONTEMPORAL
                | MemoryAccess::NON_PRIVATE_POINTER;
            (mask - plain).iter().try_for_each(|_| operands.id())?;
        }
        // The parameters of these enumerants end the instruction and are all of one kind.
        Kind::ImageOperands
        | Kind::TensorAddressingOperands
        | Kind::TensorOperands
        | Kind::Decoration
        | Kind::ExecutionMode
        | Kind::LoopControl
        | Kind::LiteralContextDependentNumber => {
            operands.literal()?;
            let ids = matches!(kind, Kind::ImageOperands | Kind::TensorAddressingOperands | Kind::TensorOperands)
                || matches!(op, Op::DecorateId | Op::MemberDecorateIdEXT | Op::ExecutionModeId);
            while !operands.is_empty() {
                if ids { operands.id()? } else { operands.literal().map(drop)? }
            }
        }
        _ => operands.literal().map(drop)?,
    }
    Some(())
}

//! Which operands of an instruction are ids and which are literal words.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};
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

/// The layout that nearly all instructions have, which needs no walk through the grammar: some ids, then some
/// literal words, and then a tail.
#[derive(Clone, Copy)]
pub(super) struct Form {
    ids: u8,
    literals: u8,
    tail: Tail,
}

#[derive(Clone, Copy)]
enum Tail {
    /// Nothing, or optional operands that only a walk can sort.
    Optional,
    /// At least and at most this many ids.
    Ids(u8, u16),
    Literals,
    String,
    /// Operands that only a walk can sort.
    Other,
}

impl Form {
    pub(super) fn of(op: Op, mut operands: &[LogicalOperand]) -> Form {
        use OperandKind as Kind;
        use OperandQuantifier::{One, ZeroOrMore};
        let mut take = |kinds: &[Kind]| {
            let count = operands.iter().take_while(|next| next.quantifier == One && kinds.contains(&next.kind)).count();
            operands = &operands[count..];
            count as u8
        };
        let ids = take(&[Kind::IdRef, Kind::IdScope, Kind::IdMemorySemantics]);
        let literals = take(&[
            Kind::LiteralInteger,
            Kind::LiteralExtInstInteger,
            Kind::StorageClass,
            Kind::Capability,
            Kind::AddressingModel,
            Kind::MemoryModel,
            Kind::FunctionControl,
            Kind::SelectionControl,
        ]);
        let is_open = |kind| {
            kind == Kind::LiteralContextDependentNumber
                || (kind == Kind::Decoration && matches!(op, Op::Decorate | Op::MemberDecorate))
        };
        let (literals, tail) = match operands {
            [last] if is_open(last.kind) => (literals + 1, Tail::Literals),
            [last] if last.kind == Kind::IdRef => {
                let most = if last.quantifier == ZeroOrMore { u16::MAX } else { 1 };
                (literals, Tail::Ids((last.quantifier == One).into(), most))
            }
            [last] if (last.kind, last.quantifier) == (Kind::LiteralInteger, ZeroOrMore) => (literals, Tail::Literals),
            [last] if (last.kind, last.quantifier) == (Kind::LiteralString, One) => (literals, Tail::String),
            _ if operands.iter().all(|operand| operand.quantifier != One) => (literals, Tail::Optional),
            _ => (literals, Tail::Other),
        };
        Form { ids, literals, tail }
    }
}

impl Syntax {
    /// Splits the operands that follow the result id into ids, literals and more ids, if they have the usual [`Form`].
    #[inline]
    pub fn split<'w>(&self, words: &'w [u32]) -> Option<[&'w [u32]; 3]> {
        let (ids, rest) = words.split_at_checked(self.form.ids.into())?;
        let (literals, tail) = rest.split_at_checked(self.form.literals.into())?;
        let fits = match self.form.tail {
            Tail::Ids(least, most) => {
                return (least.into()..=most.into()).contains(&tail.len()).then_some([ids, literals, tail]);
            }
            Tail::Optional => tail.is_empty(),
            Tail::Literals => true,
            Tail::String => tail.iter().position(|&word| ends_string(word)).is_some_and(|end| end + 1 == tail.len()),
            Tail::Other => false,
        };
        fits.then_some([ids, rest, &[]])
    }

    /// How many of this many ids stand before the literals, if all others stand after them.
    pub fn leading_ids(&self, ids: usize) -> Option<usize> {
        let leading = self.form.ids.into();
        (ids == leading || (ids > leading && matches!(self.form.tail, Tail::Ids(..)))).then_some(leading)
    }
}

/// Whether a word has a zero byte.
pub fn ends_string(word: u32) -> bool {
    word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0
}

/// Consumes the operands that follow the result id. `None` if they do not fit the grammar.
pub fn walk_operands(op: Op, syntax: &Syntax, operands: &mut impl Operands) -> Option<()> {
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
        Kind::LiteralString => while !ends_string(operands.literal()?) {},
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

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
    /// How many words the tail has at least and at most, where no walk is needed.
    lengths: (u8, u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tail {
    Ids,
    Literals,
    /// Literals of which the last ends a string.
    String,
    /// Operands that only a walk can sort.
    Other,
}

/// How many of an instruction's operands are the ids before its literals, the literals, and the ids after them.
#[derive(Clone, Copy)]
pub struct Split {
    pub leading: usize,
    pub literals: usize,
    pub trailing: usize,
}

impl Form {
    pub(super) fn of(op: Op, mut operands: &[LogicalOperand]) -> Form {
        use OperandKind as Kind;
        use OperandQuantifier::{One, ZeroOrMore, ZeroOrOne};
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
            Kind::SourceLanguage,
            Kind::Dim,
            Kind::ImageFormat,
        ]);
        let is_open = |kind| {
            kind == Kind::LiteralContextDependentNumber
                || (kind == Kind::Decoration && matches!(op, Op::Decorate | Op::MemberDecorate))
                || matches!((kind, op), (Kind::ExecutionMode, Op::ExecutionMode) | (Kind::LoopControl, _))
        };
        let (literals, tail, longest) = match operands {
            [last] if is_open(last.kind) => (literals + 1, Tail::Literals, u16::MAX),
            [last] => match (last.kind, last.quantifier) {
                (Kind::IdRef, One | ZeroOrOne) => (literals, Tail::Ids, 1),
                (Kind::IdRef, ZeroOrMore) => (literals, Tail::Ids, u16::MAX),
                (Kind::LiteralInteger, ZeroOrMore) => (literals, Tail::Literals, u16::MAX),
                (Kind::LiteralString, One) => (literals, Tail::String, u16::MAX),
                _ => (literals, Tail::Other, 0),
            },
            _ => (literals, Tail::Other, 0),
        };
        let required = tail != Tail::Literals && operands.iter().any(|operand| operand.quantifier == One);
        Form { ids, literals, tail, lengths: (required.into(), longest) }
    }
}

impl Syntax {
    /// Splits the operands that follow the result id, if they have the usual [`Form`].
    #[inline(always)]
    pub fn split(&self, words: &[u32]) -> Option<Split> {
        let Form { ids, literals, tail, lengths: (least, most) } = self.form;
        let (leading, literals) = (usize::from(ids), usize::from(literals));
        let rest = words.len().wrapping_sub(leading + literals);
        if rest < least.into() || rest > most.into() || (tail == Tail::String && !ends_string(*words.last()?)) {
            return None;
        }
        let trailing = if tail == Tail::Ids { rest } else { 0 };
        Some(Split { leading, literals: literals + rest - trailing, trailing })
    }

    /// How many of this many ids stand before the literals, if all others stand after them.
    pub fn leading_ids(&self, ids: usize) -> Option<usize> {
        let leading = self.form.ids.into();
        (ids == leading || (ids > leading && self.form.tail == Tail::Ids)).then_some(leading)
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

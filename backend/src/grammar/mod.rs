//! What is known of each opcode: its name, its operand layout and its effect.

mod effect;
mod layout;
mod ops;

pub use effect::Effect;
pub use layout::{Operands, Split, ends_string, walk_operands};
pub use ops::Op;

use std::fmt;
use std::sync::OnceLock;

use rspirv::grammar::{GLSL_STD_450_INSTRUCTION_TABLE, INSTRUCTION_TABLE, Instruction, OperandKind};

/// The grammar of a core opcode.
#[derive(Clone, Copy)]
pub struct Syntax {
    instruction: &'static Instruction<'static>,
    pub has_type: bool,
    pub has_result: bool,
    pub family: Family,
    form: layout::Form,
}

/// What an opcode's name says of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Type,
    Constant,
    /// A decoration, a member's name or source text.
    Annotation,
    Other,
}

impl Family {
    fn of(name: &str) -> Family {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        match () {
            () if starts(&["Type"]) => Family::Type,
            () if starts(&["Constant", "SpecConstant"]) => Family::Constant,
            () if starts(&["Decor", "Member", "GroupDecorate", "GroupMember", "Source"]) => Family::Annotation,
            () => Family::Other,
        }
    }
}

impl Syntax {
    #[cold]
    fn of(op: Op) -> Option<Syntax> {
        let op = Op::NEWER.iter().find(|newer| newer.op == op).map_or(op, |newer| newer.like);
        let instruction = INSTRUCTION_TABLE.lookup_opcode(op.number())?;
        let has = |kind| instruction.operands.iter().take(2).any(|operand| operand.kind == kind);
        let (has_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
        let operands = &instruction.operands[usize::from(has_type) + usize::from(has_result)..];
        let (family, form) = (Family::of(instruction.opname), layout::Form::of(op, operands));
        Some(Syntax { instruction, has_type, has_result, family, form })
    }
}

/// Filled as opcodes are met: making all of it takes longer than optimizing a small shader.
static SYNTAX: [OnceLock<Option<Syntax>>; ops::TABLE_SIZE] = [const { OnceLock::new() }; ops::TABLE_SIZE];

impl Op {
    pub const CONSTRUCTS: [Op; 5] = [Op::If, Op::Switch, Op::Loop, Op::Block, Op::Iteration];

    /// The core opcode with this number, if the grammar has it.
    #[inline(always)]
    pub fn core(number: u32) -> Option<(Op, &'static Syntax)> {
        let op = Op(number as u16);
        Some((op, SYNTAX.get(number as usize)?.get_or_init(|| Syntax::of(op)).as_ref()?))
    }

    /// The GLSL.std.450 instruction with this number, and how many operands it takes.
    pub fn glsl(number: u32) -> Option<(Op, usize)> {
        let instruction = GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number)?;
        Some((Op(Op::GLSL_BASE + number as u16), instruction.operands.len()))
    }

    /// This opcode's number in GLSL.std.450, if it is from there.
    pub fn glsl_number(self) -> Option<u32> {
        (Op::GLSL_BASE..Op::IR_BASE).contains(&self.0).then(|| u32::from(self.0 - Op::GLSL_BASE))
    }

    pub fn number(self) -> u32 {
        u32::from(self.0)
    }

    pub fn name(self) -> &'static str {
        if let Some(newer) = Op::NEWER.iter().find(|newer| newer.op == self) {
            return newer.name;
        }
        match (Op::core(self.number()), self.glsl_number()) {
            (Some((_, syntax)), _) => syntax.instruction.opname,
            (_, Some(number)) => GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number).map_or("?", |i| i.opname),
            _ => self.ir_name(),
        }
    }

    pub fn family(self) -> Family {
        Op::core(self.number()).map_or(Family::Other, |(_, syntax)| syntax.family)
    }

    /// For a constant list, this compiles to what a `match` would.
    #[inline(always)]
    pub fn is_among(self, ops: &[Op]) -> bool {
        ops.iter().any(|op| op.0 == self.0)
    }

    pub fn is_construct(self) -> bool {
        self.is_among(&Op::CONSTRUCTS)
    }

    pub fn is_conditional_jump(self) -> bool {
        matches!(self, Op::JumpIf | Op::JumpUnless)
    }

    pub fn is_terminator(self) -> bool {
        self == Op::Jump || self.is_leave()
    }

    /// Whether this may stand only outside the blocks of a function.
    #[inline]
    pub fn is_declaration(self) -> bool {
        self.effect().is_unknown()
            && (self.family() != Family::Other
                || matches!(self, Op::Capability | Op::Extension | Op::ExtInstImport | Op::MemoryModel | Op::String)
                || matches!(self, Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId | Op::ModuleProcessed)
                || matches!(self, Op::Name | Op::Function | Op::FunctionParameter | Op::FunctionEnd | Op::Label))
    }

    pub fn is_access_chain(self) -> bool {
        matches!(self, Op::AccessChain | Op::InBoundsAccessChain)
    }

    pub fn is_signed_comparison(self) -> bool {
        matches!(self, Op::SLessThan | Op::SLessThanEqual | Op::SGreaterThan | Op::SGreaterThanEqual)
    }

    /// The comparison of integers or booleans that holds when this one does not.
    pub fn opposite(self) -> Option<Op> {
        self.partner(&[
            (Op::IEqual, Op::INotEqual),
            (Op::LogicalEqual, Op::LogicalNotEqual),
            (Op::ULessThan, Op::UGreaterThanEqual),
            (Op::UGreaterThan, Op::ULessThanEqual),
            (Op::SLessThan, Op::SGreaterThanEqual),
            (Op::SGreaterThan, Op::SLessThanEqual),
        ])
    }

    /// The comparison of integers that gives the same with its operands swapped.
    pub fn mirrored(self) -> Option<Op> {
        self.partner(&[
            (Op::IEqual, Op::IEqual),
            (Op::INotEqual, Op::INotEqual),
            (Op::ULessThan, Op::UGreaterThan),
            (Op::ULessThanEqual, Op::UGreaterThanEqual),
            (Op::SLessThan, Op::SGreaterThan),
            (Op::SLessThanEqual, Op::SGreaterThanEqual),
        ])
    }

    fn partner(self, pairs: &[(Op, Op)]) -> Option<Op> {
        pairs.iter().find_map(|&(a, b)| if self == a { Some(b) } else { (self == b).then_some(a) })
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[test]
fn no_opcode_of_the_grammar_has_a_number_of_ours() {
    assert!(Op::OWN.into_iter().all(|number| Op::core(number.into()).is_none()));
}

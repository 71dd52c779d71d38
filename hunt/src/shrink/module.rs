//! A module as the reducer edits it. It is read by rspirv's parser and shares nothing with the optimizer's IR.

use std::collections::{HashMap, HashSet};

use rspirv::binary::{Assemble, Consumer, ParseAction};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use spirv::Op;

pub type Id = u32;

#[derive(Clone, Default)]
pub struct Module {
    version: u32,
    bound: Id,
    /// All that comes before the first function.
    pub globals: Vec<Instruction>,
    pub functions: Vec<Function>,
}

#[derive(Clone)]
pub struct Function {
    /// `OpFunction` and the parameters.
    pub head: Vec<Instruction>,
    pub blocks: Vec<Block>,
}

#[derive(Clone)]
pub struct Block {
    pub label: Id,
    pub code: Vec<Instruction>,
}

/// The ids that an instruction names as operands.
pub fn ids(instruction: &Instruction) -> impl Iterator<Item = Id> + '_ {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

/// An operand that is an id, or else 0, which is no id.
pub fn id_at(instruction: &Instruction, index: usize) -> Id {
    instruction.operands.get(index).and_then(Operand::id_ref_any).unwrap_or(0)
}

pub fn branch(to: Id) -> Instruction {
    Instruction::new(Op::Branch, None, None, vec![Operand::IdRef(to)])
}

impl Block {
    pub fn successors(&self) -> Vec<Id> {
        let Some(last) = self.code.last() else { return Vec::new() };
        match last.class.opcode {
            Op::Branch => ids(last).collect(),
            Op::BranchConditional | Op::Switch => ids(last).skip(1).collect(),
            _ => Vec::new(),
        }
    }

    /// The merge instruction, if this is a header.
    pub fn merge(&self) -> Option<&Instruction> {
        self.code.iter().nth_back(1).filter(|merge| matches!(merge.class.opcode, Op::LoopMerge | Op::SelectionMerge))
    }

    pub fn loop_merge(&self) -> Option<&Instruction> {
        self.merge().filter(|merge| merge.class.opcode == Op::LoopMerge)
    }
}

impl Function {
    pub fn id(&self) -> Id {
        self.head[0].result_id.unwrap_or(0)
    }

    pub fn code(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.code)
    }

    /// The blocks that branches lead to from the entry.
    pub fn reachable(&self) -> HashSet<Id> {
        let blocks: HashMap<_, _> = self.blocks.iter().map(|block| (block.label, block)).collect();
        let (mut seen, mut pending) = (HashSet::new(), Vec::from_iter(self.blocks.first().map(|entry| entry.label)));
        while let Some(label) = pending.pop() {
            if seen.insert(label) {
                pending.extend(blocks.get(&label).into_iter().flat_map(|block| block.successors()));
            }
        }
        seen
    }

    /// Makes phis name `new` where they name the predecessor `old`.
    pub fn rename_predecessor(&mut self, old: Id, new: Id) {
        let phis = self.blocks.iter_mut().flat_map(|block| &mut block.code).filter(|phi| phi.class.opcode == Op::Phi);
        for operand in phis.flat_map(|phi| &mut phi.operands).filter(|operand| **operand == Operand::IdRef(old)) {
            *operand = Operand::IdRef(new);
        }
    }
}

impl Consumer for Module {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        (self.version, self.bound) = (header.version, header.bound);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        match (instruction.class.opcode, self.functions.last_mut()) {
            (Op::Function, _) => self.functions.push(Function { head: vec![instruction], blocks: Vec::new() }),
            (_, None) => self.globals.push(instruction),
            (Op::FunctionParameter, Some(function)) => function.head.push(instruction),
            (Op::Label, Some(function)) => {
                function.blocks.push(Block { label: instruction.result_id.unwrap_or(0), code: Vec::new() });
            }
            // Only debug information stands outside blocks here, and it is dropped.
            (_, Some(function)) => {
                let is_open = |block: &&mut Block| {
                    !block
                        .code
                        .last()
                        .is_some_and(|last| rspirv::grammar::reflect::is_block_terminator(last.class.opcode))
                };
                if let Some(block) = function.blocks.last_mut().filter(is_open) {
                    block.code.push(instruction);
                }
            }
        }
        ParseAction::Continue
    }
}

impl Module {
    pub fn parse(words: &[u32]) -> Result<Self, String> {
        let mut module = Module::default();
        rspirv::binary::parse_words(words, &mut module).map_err(|error| error.to_string())?;
        Ok(module)
    }

    pub fn words(&self) -> Vec<u32> {
        let mut words = vec![spirv::MAGIC_NUMBER, self.version, 0, self.bound, 0];
        self.globals.iter().for_each(|instruction| instruction.assemble_into(&mut words));
        for function in &self.functions {
            function.head.iter().for_each(|instruction| instruction.assemble_into(&mut words));
            for block in &function.blocks {
                words.extend([2 << 16 | Op::Label as u32, block.label]);
                block.code.iter().for_each(|instruction| instruction.assemble_into(&mut words));
            }
            words.push(1 << 16 | Op::FunctionEnd as u32);
        }
        words
    }

    pub fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// The instructions in blocks.
    pub fn code(&self) -> impl Iterator<Item = &Instruction> {
        self.functions.iter().flat_map(Function::code)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        self.functions.iter_mut().flat_map(|function| &mut function.blocks)
    }

    pub fn definitions(&self) -> HashMap<Id, &Instruction> {
        let heads = self.functions.iter().flat_map(|function| &function.head);
        let all = self.globals.iter().chain(heads).chain(self.code());
        all.filter_map(|instruction| Some((instruction.result_id?, instruction))).collect()
    }

    /// A 32-bit constant, or without `bits` the null of any type.
    pub fn constant(&mut self, ty: Id, bits: Option<u32>) -> Id {
        let op = if bits.is_some() { Op::Constant } else { Op::ConstantNull };
        let operands = Vec::from_iter(bits.map(Operand::LiteralBit32));
        let is_it = |found: &&Instruction| {
            (found.class.opcode, found.result_type, &found.operands) == (op, Some(ty), &operands)
        };
        self.globals.iter().find(is_it).and_then(|found| found.result_id).unwrap_or_else(|| {
            let id = self.new_id();
            self.globals.push(Instruction::new(op, Some(ty), Some(id), operands));
            id
        })
    }

    /// Removes the instruction that defines `old`, and makes its users use `new`.
    pub fn replace(&mut self, old: Id, new: Id) {
        for block in self.blocks_mut() {
            block.code.retain(|instruction| instruction.result_id != Some(old));
            let operands = block.code.iter_mut().flat_map(|instruction| &mut instruction.operands);
            operands.filter_map(Operand::id_ref_any_mut).filter(|id| **id == old).for_each(|id| *id = new);
        }
    }
}

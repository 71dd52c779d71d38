//! Faults such as optimizers have shipped, each as a change to the module that a pass leaves.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Block, Instruction, Module, Operand};
use rspirv::grammar::INSTRUCTION_TABLE;
use spirv::{Decoration, Op};

fn id(instruction: &Instruction, operand: usize) -> u32 {
    instruction.operands.get(operand).and_then(Operand::id_ref_any).unwrap_or(0)
}

fn is(instruction: &Instruction, op: Op) -> bool {
    instruction.class.opcode == op
}

fn blocks(module: &mut Module) -> impl Iterator<Item = &mut Block> {
    module.functions.iter_mut().flat_map(|function| &mut function.blocks)
}

fn code(module: &mut Module) -> impl Iterator<Item = &mut Instruction> {
    blocks(module).flat_map(|block| &mut block.instructions)
}

fn definitions(module: &Module) -> HashMap<u32, Instruction> {
    module.all_inst_iter().filter_map(|found| Some((found.result_id?, found.clone()))).collect()
}

fn constants(module: &Module) -> HashMap<u32, u32> {
    let value = |constant: &Instruction| match constant.operands[0] {
        Operand::LiteralBit32(bits) => Some((constant.result_id?, bits)),
        _ => None,
    };
    module.types_global_values.iter().filter(|global| is(global, Op::Constant)).filter_map(value).collect()
}

fn rewrite(instruction: &mut Instruction, op: Op) {
    instruction.class = INSTRUCTION_TABLE.get(op);
}

/// The variable that a load or a store goes to.
fn variable(definitions: &HashMap<u32, Instruction>, access: &Instruction) -> u32 {
    match &definitions[&id(access, 0)] {
        chain if chain.class.opname.ends_with("AccessChain") => variable(definitions, chain),
        _ => id(access, 0),
    }
}

fn buffers(module: &Module) -> HashSet<u32> {
    let bindings = module.annotations.iter().filter(|found| found.operands.contains(&Decoration::Binding.into()));
    bindings.map(|decoration| id(decoration, 0)).collect()
}

pub fn trip_count_off_by_one(module: &mut Module) {
    for block in blocks(module).filter(|block| block.instructions.iter().any(|found| is(found, Op::LoopMerge))) {
        let condition = id(block.instructions.last().unwrap(), 0);
        for test in block.instructions.iter_mut().filter(|test| test.result_id == Some(condition)) {
            match test.class.opcode {
                Op::ULessThan => rewrite(test, Op::ULessThanEqual),
                Op::SLessThan => rewrite(test, Op::SLessThanEqual),
                _ => {}
            }
        }
    }
}

/// Takes two bindings for two buffers: a load moves above a store to another binding, where its address allows.
pub fn load_hoisted_past_aliasing_store(module: &mut Module) {
    let (definitions, buffers) = (definitions(module), buffers(module));
    for code in blocks(module).map(|block| &mut block.instructions) {
        for at in 0..code.len() {
            if !is(&code[at], Op::Load) || !buffers.contains(&variable(&definitions, &code[at])) {
                continue;
            }
            let stays_below = |other: &Instruction| {
                other.result_id == Some(id(&code[at], 0))
                    || is(other, Op::Phi)
                    || (is(other, Op::Store) && variable(&definitions, other) == variable(&definitions, &code[at]))
            };
            let first = code[..at].iter().rposition(stays_below).map_or(0, |last| last + 1);
            if let Some(store) = code[first..at].iter().position(|store| is(store, Op::Store)) {
                code[first + store..=at].rotate_right(1);
            }
        }
    }
}

pub fn signed_shift_done_unsigned(module: &mut Module) {
    let shifts = code(module).filter(|shift| is(shift, Op::ShiftRightArithmetic));
    shifts.for_each(|shift| rewrite(shift, Op::ShiftRightLogical));
}

pub fn signed_comparison_done_unsigned(module: &mut Module) {
    let is_loop_test = |block: &Block| {
        is(block.instructions.last().unwrap(), Op::BranchConditional)
            && !block.instructions.iter().any(|merge| is(merge, Op::SelectionMerge))
    };
    for test in blocks(module).filter(|block| !is_loop_test(block)).flat_map(|block| &mut block.instructions) {
        match test.class.opcode {
            Op::SGreaterThan => rewrite(test, Op::UGreaterThan),
            Op::SLessThan => rewrite(test, Op::ULessThan),
            Op::SLessThanEqual => rewrite(test, Op::ULessThanEqual),
            _ => {}
        }
    }
}

/// Moves a subgroup operation from the start of an arm to before its branch, as if it were arithmetic.
pub fn subgroup_operation_hoisted(module: &mut Module) {
    for blocks in module.functions.iter_mut().map(|function| &mut function.blocks) {
        for from in 1..blocks.len() {
            let [header, arm] = &mut blocks[from - 1..=from] else { unreachable!() };
            let merge = header.instructions.iter().position(|merge| is(merge, Op::SelectionMerge));
            let at = arm.instructions.iter().position(|found| found.class.opname.starts_with("GroupNonUniform"));
            let (Some(merge), Some(at)) = (merge, at) else { continue };
            if arm.instructions[..at].iter().all(|value| value.result_id.is_some() && !is(value, Op::Phi)) {
                header.instructions.splice(merge..merge, arm.instructions.drain(..=at));
            }
        }
    }
}

pub fn load_hoisted_past_barrier(module: &mut Module) {
    for code in blocks(module).map(|block| &mut block.instructions) {
        let barriers: Vec<_> = (0..code.len()).filter(|&at| is(&code[at], Op::ControlBarrier)).collect();
        for pair in barriers.chunks_exact(2) {
            code[pair[0]..pair[1]].rotate_left(1);
        }
    }
}

/// Takes a store for dead if a later one goes to the same buffer.
pub fn live_store_removed(module: &mut Module) {
    let (definitions, buffers) = (definitions(module), buffers(module));
    for code in blocks(module).map(|block| &mut block.instructions) {
        let mut later = HashSet::new();
        code.reverse();
        code.retain(|store| {
            !is(store, Op::Store)
                || !buffers.contains(&variable(&definitions, store))
                || later.insert(variable(&definitions, store))
        });
        code.reverse();
    }
}

pub fn unused_atomic_removed(module: &mut Module) {
    let used: HashSet<_> = code(module).flat_map(|user| user.operands.iter().filter_map(Operand::id_ref_any)).collect();
    for block in blocks(module) {
        block
            .instructions
            .retain(|atomic| !atomic.class.opname.starts_with("Atomic") || used.contains(&atomic.result_id.unwrap()));
    }
}

/// Puts the constant second, as one does for addition.
pub fn subtraction_taken_as_commutative(module: &mut Module) {
    let constants = constants(module);
    let indices: HashSet<_> = code(module)
        .filter(|chain| chain.class.opname.ends_with("AccessChain"))
        .map(|chain| id(chain, chain.operands.len() - 1))
        .collect();
    for difference in code(module).filter(|found| is(found, Op::ISub) && !indices.contains(&found.result_id.unwrap())) {
        if constants.contains_key(&id(difference, 0)) {
            difference.operands.swap(0, 1);
        }
    }
}

/// Copies one phi after the other, so that the second sees the first one's new value.
pub fn phis_copied_in_sequence(module: &mut Module) {
    for block in blocks(module) {
        let mut earlier = HashMap::<u32, Vec<Operand>>::new();
        for phi in block.instructions.iter_mut().filter(|phi| is(phi, Op::Phi)) {
            for pair in phi.operands.chunks_mut(2) {
                let sources = earlier.get(&pair[0].unwrap_id_ref()).into_iter().flat_map(|sources| sources.chunks(2));
                if let Some(source) = sources.into_iter().find(|source| source[1] == pair[1]) {
                    pair[0] = source[0].clone();
                }
            }
            earlier.insert(phi.result_id.unwrap(), phi.operands.clone());
        }
    }
}

pub fn spec_constant_folded_to_default(module: &mut Module) {
    module.annotations.retain(|decoration| !decoration.operands.contains(&Decoration::SpecId.into()));
}

/// Makes a mask of every constant modulus, not only of powers of two.
pub fn remainder_taken_as_mask(module: &mut Module) {
    let (constants, mut masks) = (constants(module), Vec::new());
    let mut bound = module.header.as_ref().unwrap().bound;
    for remainder in code(module).filter(|remainder| is(remainder, Op::UMod)) {
        if let Some(modulus) = constants.get(&id(remainder, 1)).filter(|&&modulus| modulus != 0) {
            masks.push(Instruction::new(Op::Constant, remainder.result_type, Some(bound), vec![(modulus - 1).into()]));
            remainder.operands[1] = Operand::IdRef(bound);
            rewrite(remainder, Op::BitwiseAnd);
            bound += 1;
        }
    }
    module.types_global_values.extend(masks);
    module.header.as_mut().unwrap().bound = bound;
}

/// Leaves a use above its definition, which is invalid.
pub fn operand_sunk_below_its_user(module: &mut Module) {
    for code in blocks(module).map(|block| &mut block.instructions) {
        if let Some(at) =
            code.windows(2).position(|two| is(&two[0], Op::BitwiseXor) && two[0].result_id == Some(id(&two[1], 1)))
        {
            code.swap(at, at + 1);
        }
    }
}

pub fn panic_on_switch_with_shared_label(module: &mut Module) {
    for switch in code(module).filter(|switch| is(switch, Op::Switch)) {
        let labels: Vec<_> = switch.operands.iter().skip(2).filter_map(Operand::id_ref_any).collect();
        assert_eq!(labels.iter().collect::<HashSet<_>>().len(), labels.len(), "each case has its own label");
    }
}

//! Mends a module after edits, and removes what they left without a use.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Instruction, Operand};
use spirv::{BuiltIn, Op};

use super::module::{Function, Id, Module, branch, id_at, ids};

/// Drops unreachable blocks, fits phis to their predecessors, and puts nulls in place of values that are gone.
/// `types` has the type of each value from before the edits.
pub fn mend(module: &mut Module, types: &HashMap<Id, Id>) {
    let mut functions = std::mem::take(&mut module.functions);
    for function in &mut functions {
        drop_unreachable(function);
        fit_phis(function, module);
        let defined: HashSet<_> = function.head.iter().chain(function.code()).filter_map(|i| i.result_id).collect();
        let operands = function.blocks.iter_mut().flat_map(|block| &mut block.code).flat_map(|i| &mut i.operands);
        for id in operands.filter_map(Operand::id_ref_any_mut).filter(|id| !defined.contains(id)) {
            if let Some(&ty) = types.get(id) {
                *id = module.constant(ty, None);
            }
        }
    }
    module.functions = functions;
}

/// A live header's merge and continue blocks stay, as stubs.
fn drop_unreachable(function: &mut Function) {
    let reachable = function.reachable();
    let mut stubs = HashMap::new();
    for header in function.blocks.iter().filter(|block| reachable.contains(&block.label)) {
        stubs.extend(
            header.merge().map(|merge| (id_at(merge, 0), Instruction::new(Op::Unreachable, None, None, vec![]))),
        );
        stubs.extend(header.loop_merge().map(|merge| (id_at(merge, 1), branch(header.label))));
    }
    function.blocks.retain_mut(|block| {
        reachable.contains(&block.label) || stubs.remove(&block.label).map(|stub| block.code = vec![stub]).is_some()
    });
}

fn fit_phis(function: &mut Function, module: &mut Module) {
    let mut predecessors = HashMap::<Id, Vec<Id>>::new();
    for block in &function.blocks {
        for successor in block.successors() {
            let list = predecessors.entry(successor).or_default();
            list.extend((list.last() != Some(&block.label)).then_some(block.label));
        }
    }
    for block in &mut function.blocks {
        for phi in block.code.iter_mut().filter(|phi| phi.class.opcode == Op::Phi) {
            let known: Vec<_> = ids(phi).collect();
            phi.operands.clear();
            for &from in predecessors.get(&block.label).into_iter().flatten() {
                let value = known.chunks(2).find(|pair| pair[1] == from).map(|pair| pair[0]);
                let value = value.unwrap_or_else(|| module.constant(phi.result_type.unwrap_or(0), None));
                phi.operands.extend([value, from].map(Operand::IdRef));
            }
        }
    }
}

/// Removes phis with one source, and joins each block to the one that only it leads to.
pub fn straighten(module: &mut Module) {
    let only_source = |phi: &Instruction| {
        let mut sources = ids(phi).step_by(2).filter(|&source| Some(source) != phi.result_id);
        let first = sources.next()?;
        sources.all(|source| source == first).then_some((phi.result_id?, first))
    };
    loop {
        let found = module.code().filter(|phi| phi.class.opcode == Op::Phi).find_map(only_source);
        let Some((phi, source)) = found else { break };
        module.replace(phi, source);
    }
    for function in &mut module.functions {
        let mut at = 0;
        while at < function.blocks.len() {
            if !absorb_successor(function, at) {
                at += 1;
            }
        }
    }
}

fn absorb_successor(function: &mut Function, at: usize) -> bool {
    let block = &function.blocks[at];
    let ([next], Some(Op::Branch)) = (&block.successors()[..], block.code.last().map(|last| last.class.opcode)) else {
        return false;
    };
    let mentions = function.code().filter(|user| user.class.opcode != Op::Phi).flat_map(ids).filter(|id| id == next);
    let Some(other) = function.blocks.iter().position(|block| block.label == *next).filter(|&other| other > at) else {
        return false;
    };
    let successor = &function.blocks[other];
    let is_header = block.merge().is_some();
    if mentions.count() != 1 || (is_header && (successor.merge().is_some() || successor.successors().is_empty())) {
        return false;
    }
    let successor = function.blocks.remove(other);
    let block = &mut function.blocks[at];
    block.code.pop();
    let merge = if is_header { block.code.pop() } else { None };
    block.code.extend(successor.code);
    let last = block.code.len() - 1;
    block.code.splice(last..last, merge);
    let label = block.label;
    function.rename_predecessor(successor.label, label);
    true
}

/// Whether an instruction matters without a use.
pub fn has_effect(instruction: &Instruction) -> bool {
    instruction.result_id.is_none()
        || instruction.class.opcode == Op::FunctionCall
        || instruction.class.opname.starts_with("Atomic")
}

/// Names and decorations, which go when their target does.
fn is_annotation(instruction: &Instruction) -> bool {
    let name = instruction.class.opname;
    instruction.result_id.is_none()
        && (name.ends_with("Name") || name.contains("Decorate") || name == "TypeForwardPointer")
}

/// Removes functions and globals that nothing uses and, with `values`, such values in functions too.
pub fn sweep(module: &mut Module, values: bool) {
    let definitions = module.definitions();
    let uses = |instruction| ids(instruction).chain(instruction.result_type);
    let mut pending = Vec::new();
    for global in module.globals.iter().filter(|global| global.result_id.is_none()) {
        if global.class.opcode == Op::EntryPoint {
            pending.extend(ids(global).take(1));
        } else if !is_annotation(global) || global.operands.contains(&Operand::BuiltIn(BuiltIn::WorkgroupSize)) {
            pending.extend(ids(global));
        }
    }
    let functions: HashMap<_, _> = module.functions.iter().map(|function| (function.id(), function)).collect();
    let mut live = HashSet::new();
    while let Some(id) = pending.pop() {
        if !live.insert(id) {
            continue;
        }
        pending.extend(definitions.get(&id).into_iter().flat_map(|definition| uses(definition)));
        if let Some(function) = functions.get(&id) {
            let kept = function.head.iter().chain(function.code().filter(|i| !values || has_effect(i)));
            pending.extend(kept.flat_map(|instruction| uses(instruction).chain(instruction.result_id)));
        }
    }
    let is_live = |instruction: &Instruction| instruction.result_id.is_none_or(|id| live.contains(&id));
    module.functions.retain(|function| live.contains(&function.id()));
    module.blocks_mut().for_each(|block| block.code.retain(is_live));
    module
        .globals
        .retain(|global| is_live(global) && (!is_annotation(global) || ids(global).all(|id| live.contains(&id))));
    for entry in module.globals.iter_mut().filter(|global| global.class.opcode == Op::EntryPoint) {
        entry.operands.retain(|operand| operand.id_ref_any().is_none_or(|id| live.contains(&id)));
    }
}

/// How many loops repeat and have no `break`.
pub fn endless_loops(module: &Module) -> usize {
    let count = |function: &Function| {
        let reachable = function.reachable();
        let merges = function.blocks.iter().filter_map(|block| block.loop_merge());
        merges.filter(|merge| reachable.contains(&id_at(merge, 1)) && !reachable.contains(&id_at(merge, 0))).count()
    };
    module.functions.iter().map(count).sum()
}

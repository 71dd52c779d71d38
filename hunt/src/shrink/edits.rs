//! The ways to make a module smaller. An edit need not keep it valid: each result is validated.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Instruction, Operand};
use spirv::{ExecutionMode, Op, SelectionControl, StorageClass};

use super::guards::{bounded, counters, own_places, shared_initializations};
use super::module::{Block, Id, Module, branch, id_at, ids};
use super::tidy::has_effect;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Gives a variable null as its initializer, so that its stores can go.
    Initialize(Id),
    OneInvocation,
    /// Goes from a header straight to its merge block.
    Skip(Id),
    /// Makes a block always branch to this successor.
    Choose(Id, Id),
    /// Removes a loop's back edge.
    RunOnce(Id),
    /// Removes an instruction; its users get null.
    Delete(Instruction),
    /// Replaces a value with a 32-bit constant.
    Constant(Id, u32),
    /// Replaces a value with another.
    Forward(Id, Id),
    /// Moves a function into its only call.
    Inline(Id),
}

/// Each lists the edits of one kind. They are tried in this order, the most sweeping first.
pub const KINDS: [fn(&Module) -> Vec<Edit>; 9] =
    [preparations, effects, skips, choices, inlinings, zeros, forwards, other_constants, declarations];

fn preparations(module: &Module) -> Vec<Edit> {
    let is_bare = |variable: &&Instruction| {
        matches!(variable.operands[..], [Operand::StorageClass(StorageClass::Function | StorageClass::Private)])
    };
    let variables =
        module.globals.iter().chain(module.code()).filter(|i| i.class.opcode == Op::Variable).filter(is_bare);
    variables.filter_map(|variable| variable.result_id.map(Edit::Initialize)).chain([Edit::OneInvocation]).collect()
}

fn blocks(module: &Module) -> impl Iterator<Item = &Block> {
    module.functions.iter().flat_map(|function| &function.blocks)
}

fn skips(module: &Module) -> Vec<Edit> {
    blocks(module).filter(|block| block.merge().is_some()).map(|header| Edit::Skip(header.label)).collect()
}

fn choices(module: &Module) -> Vec<Edit> {
    let mut edits = Vec::new();
    for block in blocks(module) {
        edits.extend(block.loop_merge().map(|_| Edit::RunOnce(block.label)));
        if let successors @ [_, _, ..] = &block.successors()[..] {
            edits.extend(successors.iter().map(|&to| Edit::Choose(block.label, to)));
        }
    }
    edits
}

fn inlinings(module: &Module) -> Vec<Edit> {
    let calls = module.code().filter(|call| call.class.opcode == Op::FunctionCall);
    calls.filter_map(|call| call.result_id.map(Edit::Inline)).collect()
}

fn effects(module: &Module) -> Vec<Edit> {
    let (mut kept, used) = (counters(module), module.code().flat_map(ids).collect::<HashSet<_>>());
    kept.extend(shared_initializations(module));
    let removable = module.code().filter(|instruction| match instruction.class.opcode {
        Op::LoopMerge | Op::SelectionMerge => false,
        Op::Store => !kept.contains(&id_at(instruction, 0)),
        op if rspirv::grammar::reflect::is_block_terminator(op) => false,
        _ => has_effect(instruction) || instruction.result_id.is_some_and(|id| !used.contains(&id)),
    });
    removable.cloned().map(Edit::Delete).collect()
}

fn declarations(module: &Module) -> Vec<Edit> {
    let optional = module.globals.iter().filter(|global| {
        let name = global.class.opname;
        name.starts_with("Source") || matches!(name, "Capability" | "Extension" | "ModuleProcessed" | "Line" | "NoLine")
    });
    optional.cloned().map(Edit::Delete).collect()
}

/// The values that may be replaced, users before their operands, each with the opcode of its type.
fn values(module: &Module) -> Vec<(&Instruction, Id, Op)> {
    let (definitions, mut kept) = (module.definitions(), counters(module));
    kept.extend(own_places(module));
    let branches =
        blocks(module).filter_map(|block| block.code.last()).filter(|last| last.class.opcode == Op::BranchConditional);
    let conditions: HashSet<_> = branches.map(|branch| id_at(branch, 0)).collect();
    let described = module.code().filter_map(|value| {
        let (id, ty) = (value.result_id?, definitions.get(&value.result_type?)?);
        let is_data = matches!(
            ty.class.opname,
            "TypeBool" | "TypeInt" | "TypeFloat" | "TypeVector" | "TypeMatrix" | "TypeArray" | "TypeStruct"
        );
        // Of integers, only those of 32 bits take constants other than null.
        let is_odd = ty.class.opcode == Op::TypeInt && ty.operands[0] != Operand::LiteralBit32(32);
        let kind = if is_odd { Op::Nop } else { ty.class.opcode };
        (is_data && !kept.contains(&id) && !conditions.contains(&id)).then_some((value, id, kind))
    });
    described.collect::<Vec<_>>().into_iter().rev().collect()
}

fn zeros(module: &Module) -> Vec<Edit> {
    let divisors = bounded(module, true);
    let edit = |(value, id, kind): (&Instruction, _, _)| match kind {
        Op::TypeInt => Edit::Constant(id, divisors.contains(&id).into()),
        _ => Edit::Delete(value.clone()),
    };
    values(module).into_iter().map(edit).collect()
}

fn other_constants(module: &Module) -> Vec<Edit> {
    let bounded = bounded(module, false);
    let integers: Vec<_> =
        values(module).into_iter().filter(|value| value.2 == Op::TypeInt).map(|value| value.1).collect();
    let ones = integers.iter().map(|&id| Edit::Constant(id, 1));
    ones.chain(integers.iter().filter(|id| !bounded.contains(id)).map(|&id| Edit::Constant(id, -11i32 as u32)))
        .collect()
}

/// A value becomes one of its operands, and a load the value last stored through its pointer.
fn forwards(module: &Module) -> Vec<Edit> {
    let (definitions, bounded) = (module.definitions(), bounded(module, false));
    let (mut stored, mut loaded) = (HashMap::new(), HashMap::new());
    for instruction in module.code() {
        match (instruction.class.opcode, id_at(instruction, 0)) {
            (Op::Store, pointer) => _ = stored.insert(pointer, id_at(instruction, 1)),
            (Op::Load, pointer) => loaded.extend(instruction.result_id.zip(stored.get(&pointer).copied())),
            _ => {}
        }
    }
    let mut edits = Vec::new();
    for (value, id, kind) in values(module) {
        let fits = |operand: &Id| {
            let definition = definitions.get(operand).filter(|found| !found.class.opname.starts_with("Constant"));
            let ty = definition.and_then(|definition| definition.result_type);
            let is_integer = ty.and_then(|ty| definitions.get(&ty)).is_some_and(|ty| ty.class.opcode == Op::TypeInt);
            !bounded.contains(&id) && *operand != id && (ty == value.result_type || (is_integer && kind == Op::TypeInt))
        };
        edits.extend(ids(value).filter(fits).chain(loaded.get(&id).copied()).map(|other| Edit::Forward(id, other)));
    }
    edits
}

impl Edit {
    /// Does nothing, and gives `None`, where earlier edits have removed its subject.
    pub fn apply(&self, module: &mut Module) -> Option<()> {
        let type_of = |module: &Module, id| {
            module.globals.iter().chain(module.code()).find(|i| i.result_id == Some(id))?.result_type
        };
        match *self {
            Edit::Initialize(id) => {
                let pointer = type_of(module, id)?;
                let pointee = id_at(module.globals.iter().find(|ty| ty.result_id == Some(pointer))?, 1);
                let null = Operand::IdRef(module.constant(pointee, None));
                if let Some(at) = module.globals.iter().position(|global| global.result_id == Some(id)) {
                    // A global must follow its initializer.
                    let mut variable = module.globals.remove(at);
                    variable.operands.push(null);
                    module.globals.push(variable);
                } else {
                    let mut code = module.blocks_mut().flat_map(|block| &mut block.code);
                    code.find(|variable| variable.result_id == Some(id))?.operands.push(null);
                }
            }
            Edit::OneInvocation => {
                let local_size = Operand::ExecutionMode(ExecutionMode::LocalSize);
                let mode = module.globals.iter_mut().find(|mode| mode.operands.get(1) == Some(&local_size))?;
                mode.operands[2..].fill(Operand::LiteralBit32(1));
            }
            Edit::Skip(label) => {
                let header = module.blocks_mut().find(|block| block.label == label)?;
                let merge = id_at(header.merge()?, 0);
                header.code.truncate(header.code.len() - 2);
                header.code.push(branch(merge));
            }
            Edit::Choose(label, to) => {
                let block =
                    module.blocks_mut().find(|block| block.label == label && block.successors().contains(&to))?;
                let selects = block.merge().is_some() && block.loop_merge().is_none();
                block.code.truncate(block.code.len() - 1 - usize::from(selects));
                block.code.push(branch(to));
            }
            Edit::RunOnce(label) => run_once(module, label)?,
            Edit::Delete(ref instruction) => {
                // Of equal instructions the last goes, and then the others get their turn.
                let lists =
                    module.functions.iter_mut().flat_map(|function| &mut function.blocks).map(|block| &mut block.code);
                let mut places = lists.chain([&mut module.globals]).rev();
                places
                    .find_map(|list| list.iter().rposition(|found| found == instruction).map(|at| list.remove(at)))?;
            }
            Edit::Constant(id, bits) => {
                let constant = module.constant(type_of(module, id)?, Some(bits));
                module.replace(id, constant);
            }
            Edit::Forward(id, other) => {
                module.definitions().get(&other)?;
                module.replace(id, other);
            }
            Edit::Inline(call) => inline(module, call)?,
        }
        Some(())
    }
}

fn run_once(module: &mut Module, label: Id) -> Option<()> {
    let mut blocks: Vec<_> = module.blocks_mut().skip_while(|block| block.label != label).collect();
    let merge = id_at(blocks.first()?.loop_merge()?, 0);
    let latch = blocks.iter_mut().find(|block| block.successors().contains(&label))?;
    *latch.code.last_mut()? = branch(merge);
    let (at, forks) = (blocks[0].code.len() - 2, blocks[0].successors().len() > 1);
    let operands = vec![Operand::IdRef(merge), Operand::SelectionControl(SelectionControl::NONE)];
    blocks[0].code.splice(at..=at, forks.then(|| Instruction::new(Op::SelectionMerge, None, None, operands)));
    Some(())
}

/// Returns become branches, which is valid if none of them stands inside a construct.
fn inline(module: &mut Module, id: Id) -> Option<()> {
    let call = module.code().find(|call| call.result_id == Some(id))?.clone();
    if module.code().flat_map(ids).filter(|&used| used == id_at(&call, 0)).count() != 1 {
        return None;
    }
    let mut callee =
        module.functions.remove(module.functions.iter().position(|function| function.id() == id_at(&call, 0))?);
    let rest = module.new_id();
    let mut result = Instruction::new(Op::Phi, call.result_type, call.result_id, Vec::new());
    for block in &mut callee.blocks {
        let last = block.code.last_mut()?;
        if matches!(last.class.opcode, Op::Return | Op::ReturnValue) {
            result.operands.extend(ids(last).flat_map(|value| [value, block.label]).map(Operand::IdRef));
            *last = branch(rest);
        }
    }
    let entry = callee.blocks.first_mut()?;
    let variables: Vec<_> = entry.code.extract_if(.., |variable| variable.class.opcode == Op::Variable).collect();
    let entry = entry.label;

    let caller = module.functions.iter_mut().find(|function| function.code().any(|found| *found == call))?;
    let at = caller.blocks.iter().position(|block| block.code.contains(&call))?;
    caller.rename_predecessor(caller.blocks[at].label, rest);
    let code = &mut caller.blocks[at].code;
    let mut after = code.split_off(code.iter().position(|found| *found == call)?);
    code.push(branch(entry));
    after.splice(..1, (!result.operands.is_empty()).then_some(result));
    caller.blocks.splice(at + 1..at + 1, callee.blocks.into_iter().chain([Block { label: rest, code: after }]));
    caller.blocks[0].code.splice(..0, variables);
    for (parameter, argument) in callee.head.iter().zip(ids(&call)).skip(1) {
        module.replace(parameter.result_id?, argument);
    }
    Some(())
}

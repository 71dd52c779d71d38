//! Single changes to a module, such as a person makes by mistake.

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand};
use spirv::{GlslStd450Op as Std, Op};

/// Each becomes the other.
const OPPOSITES: [[Op; 2]; 16] = [
    [Op::FAdd, Op::FSub],
    [Op::FMul, Op::FDiv],
    [Op::IAdd, Op::ISub],
    [Op::BitwiseAnd, Op::BitwiseOr],
    [Op::LogicalAnd, Op::LogicalOr],
    [Op::ShiftLeftLogical, Op::ShiftRightLogical],
    [Op::IEqual, Op::INotEqual],
    [Op::FOrdEqual, Op::FUnordNotEqual],
    [Op::FOrdLessThan, Op::FOrdGreaterThan],
    [Op::FOrdLessThanEqual, Op::FOrdGreaterThanEqual],
    [Op::SLessThan, Op::SLessThanEqual],
    [Op::SGreaterThan, Op::SGreaterThanEqual],
    [Op::ULessThan, Op::ULessThanEqual],
    [Op::UGreaterThan, Op::UGreaterThanEqual],
    [Op::DPdx, Op::DPdy],
    [Op::Any, Op::All],
];

const FUNCTIONS: [[Std; 2]; 5] = [
    [Std::FMin, Std::FMax],
    [Std::Sin, Std::Cos],
    [Std::Floor, Std::Ceil],
    [Std::Exp, Std::Exp2],
    [Std::Normalize, Std::FAbs],
];

fn other<T: Copy + PartialEq>(pairs: &[[T; 2]], own: T) -> Option<T> {
    pairs.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|&each| each == own)?]))
}

/// Changes an instruction in its way number `way`, if it has that. Returns a constant that the module then needs.
fn change(module: &Module, instruction: &mut Instruction, way: usize) -> Option<Option<Instruction>> {
    let (op, operands) = (instruction.class.opcode, &mut instruction.operands);
    match (way, op, &mut operands[..]) {
        (0, Op::ExtInst, [_, Operand::LiteralExtInstInteger(function), ..]) => {
            *function = other(&FUNCTIONS, Std::from_u32(*function)?)? as u32
        }
        (0, Op::VectorShuffle, [_, _, first, second, ..]) | (1, Op::FSub | Op::FDiv | Op::ISub, [first, second]) => {
            std::mem::swap(first, second)
        }
        (0, ..) => instruction.class = rspirv::grammar::INSTRUCTION_TABLE.get(other(&OPPOSITES, op)?),
        (2.., _, operands)
            if !matches!(op, Op::AccessChain | Op::ControlBarrier | Op::MemoryBarrier | Op::Variable) =>
        {
            let Operand::IdRef(id) = operands.get_mut(way - 2)? else { return None };
            let find = |id| module.types_global_values.iter().find(|global| global.result_id == Some(id));
            let mut constant = find(*id).filter(|global| global.class.opcode == Op::Constant)?.clone();
            let Operand::LiteralBit32(bits) = &mut constant.operands[0] else { return None };
            let is_float = find(constant.result_type?)?.class.opcode == Op::TypeFloat;
            *bits = if is_float { (f32::from_bits(*bits) * 1.25 + 0.125).to_bits() } else { bits.wrapping_add(1) };
            *id = module.header.as_ref()?.bound;
            constant.result_id = Some(*id);
            return Some(Some(constant));
        }
        _ => return None,
    }
    Some(None)
}

/// Every module that differs in one place, in a fixed order that jumps about, each with the change in words.
pub fn variants(module: &Module) -> impl Iterator<Item = (String, Vec<u32>)> {
    let count = module.functions.iter().flat_map(|function| function.all_inst_iter()).count();
    let mut places: Vec<_> = (0..count).flat_map(|index| (0..6).map(move |way| (index, way))).collect();
    places.sort_by_key(|&(index, way)| (6 * index as u64 + way as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    places.into_iter().filter_map(|(index, way)| {
        let mut instruction = module.functions.iter().flat_map(|function| function.all_inst_iter()).nth(index)?.clone();
        let what = format!("way {way} of Op{:?} %{}", instruction.class.opcode, instruction.result_id.unwrap_or(0));
        let (constant, mut changed) = (change(module, &mut instruction, way)?, module.clone());
        *changed.functions.iter_mut().flat_map(|function| function.all_inst_iter_mut()).nth(index)? = instruction;
        changed.header.as_mut()?.bound += 1;
        changed.types_global_values.extend(constant);
        Some((what, changed.assemble()))
    })
}

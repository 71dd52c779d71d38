//! Takes explicit layouts off the variables that may not have them.
//!
//! naga gives every array a stride and every struct offsets. Vulkan forbids those in Workgroup memory, and after SPIR-V
//! 1.4 in Function and Private memory. A type that no buffer uses loses its layout. One that a buffer also uses gets a
//! plain twin, and values are converted where they are loaded and stored.

use std::collections::{HashMap, HashSet};

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use spirv::{Decoration, Op, StorageClass};

pub fn apply(words: &[u32]) -> Result<Vec<u32>, String> {
    let mut module = rspirv::dr::load_words(words).map_err(|error| error.to_string())?;
    let globals = std::mem::take(&mut module.types_global_values);
    let mut twins = Twins {
        declared: globals.iter().filter_map(|global| Some((global.result_id?, global.clone()))).collect(),
        in_buffers: HashSet::new(),
        made: HashMap::new(),
        globals: Vec::new(),
        bound: words[3],
    };
    let is_plain = |class: &Operand| match class {
        Operand::StorageClass(StorageClass::Function | StorageClass::Private) => words[1] > 0x10400,
        class => *class == Operand::StorageClass(StorageClass::Workgroup),
    };
    for pointer in globals.iter().filter(|global| global.class.opcode == Op::TypePointer) {
        use StorageClass::{PushConstant, StorageBuffer, Uniform};
        if matches!(pointer.operands[0], Operand::StorageClass(Uniform | StorageBuffer | PushConstant)) {
            twins.mark(id(pointer, 1));
        }
    }
    module.annotations.retain(|annotation| {
        use Decoration::{ArrayStride, ColMajor, MatrixStride, Offset};
        let is_layout =
            |operand| matches!(operand, &Operand::Decoration(ArrayStride | Offset | ColMajor | MatrixStride));
        !annotation.operands.iter().any(is_layout) || twins.in_buffers.contains(&id(annotation, 0))
    });

    // The pointee that each changed pointer type had.
    let mut pointees = HashMap::new();
    for mut global in globals {
        if global.class.opcode == Op::TypePointer && is_plain(&global.operands[0]) {
            pointees.extend(global.result_id.map(|pointer| (pointer, id(&global, 1))));
            global.operands[1] = Operand::IdRef(twins.of(id(&global, 1)));
        }
        twins.initializer(&mut global, &pointees);
        twins.globals.push(global);
    }
    let code = module.functions.iter().flat_map(|function| function.all_inst_iter()).chain(&twins.globals);
    let pointers: HashMap<_, _> = code.filter_map(|i| Some((i.result_id?, *pointees.get(&i.result_type?)?))).collect();
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut instruction in std::mem::take(&mut block.instructions) {
            twins.initializer(&mut instruction, &pointees);
            let code = &mut block.instructions;
            match (instruction.class.opcode, pointers.get(&id(&instruction, 0)).filter(|&&ty| twins.of(ty) != ty)) {
                (Op::Load, Some(&ty)) => {
                    let (result, loaded) = (instruction.result_id, twins.new_id());
                    code.push(Instruction::new(Op::Load, Some(twins.of(ty)), Some(loaded), instruction.operands));
                    let converted = twins.convert(loaded, ty, false, code);
                    code.push(Instruction::new(Op::CopyObject, Some(ty), result, vec![Operand::IdRef(converted)]));
                }
                (Op::Store, Some(&ty)) => {
                    instruction.operands[1] = Operand::IdRef(twins.convert(id(&instruction, 1), ty, true, code));
                    code.push(instruction);
                }
                _ => code.push(instruction),
            }
        }
    }
    module.types_global_values = twins.globals;
    let mut words = module.assemble();
    words[3] = twins.bound;
    Ok(words)
}

fn id(instruction: &Instruction, operand: usize) -> u32 {
    instruction.operands.get(operand).and_then(Operand::id_ref_any).unwrap_or(0)
}

struct Twins {
    declared: HashMap<u32, Instruction>,
    /// The arrays and structs that keep their layout.
    in_buffers: HashSet<u32>,
    made: HashMap<u32, u32>,
    /// The new module's types, constants and variables so far.
    globals: Vec<Instruction>,
    bound: u32,
}

impl Twins {
    fn new_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    fn mark(&mut self, ty: u32) {
        let is_aggregate =
            |ty: &&Instruction| matches!(ty.class.opcode, Op::TypeArray | Op::TypeRuntimeArray | Op::TypeStruct);
        if let Some(declaration) = self.declared.get(&ty).filter(is_aggregate).cloned()
            && self.in_buffers.insert(ty)
        {
            declaration.operands.iter().filter_map(Operand::id_ref_any).for_each(|part| self.mark(part));
        }
    }

    /// A type or a constant without layout: itself if it has none, or else its twin, declared now if need be.
    fn of(&mut self, original: u32) -> u32 {
        if let Some(&twin) = self.made.get(&original) {
            return twin;
        }
        let mut twin = self.declared[&original].clone();
        twin.result_type = twin.result_type.map(|ty| self.of(ty));
        twin.operands.iter_mut().filter_map(Operand::id_ref_any_mut).for_each(|part| *part = self.of(*part));
        let differs = twin != self.declared[&original] || self.in_buffers.contains(&original);
        let made = if differs { self.new_id() } else { original };
        self.globals.extend(differs.then_some(Instruction { result_id: Some(made), ..twin }));
        self.made.insert(original, made);
        made
    }

    fn initializer(&mut self, variable: &mut Instruction, pointees: &HashMap<u32, u32>) {
        if let (Op::Variable, [_, Operand::IdRef(initial)]) = (variable.class.opcode, &mut variable.operands[..])
            && variable.result_type.is_some_and(|pointer| pointees.contains_key(&pointer))
        {
            *initial = self.of(*initial);
        }
    }

    /// Converts a value from `ty` to its twin, or back.
    fn convert(&mut self, value: u32, ty: u32, to_twin: bool, code: &mut Vec<Instruction>) -> u32 {
        if self.of(ty) == ty {
            return value;
        }
        if self.declared.contains_key(&value) {
            return self.of(value);
        }
        let declaration = &self.declared[&ty];
        let parts: Vec<_> = match self.declared.get(&id(declaration, 1)).and_then(|length| length.operands.first()) {
            Some(&Operand::LiteralBit32(length)) if declaration.class.opcode == Op::TypeArray => {
                vec![id(declaration, 0); length as usize]
            }
            _ => declaration.operands.iter().filter_map(Operand::id_ref_any).collect(),
        };
        let mut converted = Vec::new();
        for (index, part) in (0..).zip(parts) {
            let (from, extracted) = (if to_twin { part } else { self.of(part) }, self.new_id());
            let operands = vec![Operand::IdRef(value), Operand::LiteralBit32(index)];
            code.push(Instruction::new(Op::CompositeExtract, Some(from), Some(extracted), operands));
            converted.push(Operand::IdRef(self.convert(extracted, part, to_twin, code)));
        }
        let (to, result) = (if to_twin { self.of(ty) } else { ty }, self.new_id());
        code.push(Instruction::new(Op::CompositeConstruct, Some(to), Some(result), converted));
        result
    }
}

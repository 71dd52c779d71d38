//! A valid module, decoded for the interpreter.

use std::collections::HashMap;

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use spirv::{BuiltIn, Decoration, Op, StorageClass};
use spvhone_job::words::{instructions, string};

use super::ops::Kind;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub op: Op,
    /// The result's type and id, or 0.
    pub ty: u32,
    pub id: u32,
    pub args: &'a [u32],
}

pub(in crate::inputs) struct Program<'a> {
    /// Everything before the first function.
    pub(super) globals: Vec<Instruction<'a>>,
    pub(super) code: Vec<Instruction<'a>>,
    /// By id: a label's or function's place in `code`.
    pub(super) places: Vec<usize>,
    /// By id: a value's type.
    pub(super) types: Vec<u32>,
    /// By id: the kind of a type's or a value's components.
    pub(super) kinds: Vec<Kind>,
    pub(super) built_ins: HashMap<u32, BuiltIn>,
    pub(super) spec_ids: HashMap<u32, u32>,
    pub(super) entry: u32,
}

impl<'a> Program<'a> {
    /// `None` if the module has an opcode that the grammar lacks.
    pub fn decode(words: &'a [u32], entry: &str) -> Option<Self> {
        let bound = *words.get(3)? as usize;
        let mut program = Self {
            globals: Vec::new(),
            code: Vec::new(),
            places: vec![0; bound],
            types: vec![0; bound],
            kinds: vec![Kind::default(); bound],
            built_ins: HashMap::new(),
            spec_ids: HashMap::new(),
            entry: 0,
        };
        let (mut shapes, mut glsl) = (HashMap::new(), None);
        for (op, mut args) in instructions(words) {
            let op = op?;
            let has = *shapes.entry(op).or_insert_with(|| {
                let operands = INSTRUCTION_TABLE.get(op).operands;
                [OperandKind::IdResultType, OperandKind::IdResult].map(|kind| operands.iter().any(|o| o.kind == kind))
            });
            let [ty, id] = has.map(|has| if has { args.split_off_first().copied().unwrap_or(0) } else { 0 });
            *program.types.get_mut(id as usize)? = ty;
            program.kinds[id as usize] = match (op, args) {
                (Op::TypePointer, &[class, _]) if class == StorageClass::PhysicalStorageBuffer as u32 => {
                    Kind { float: false, bits: 64 }
                }
                (Op::TypeBool, _) => Kind { float: false, bits: 1 },
                (Op::TypeInt | Op::TypeFloat, &[bits @ 1..=64, ..]) => Kind { float: op == Op::TypeFloat, bits },
                (Op::TypeVector | Op::TypeMatrix, &[part, ..]) => *program.kinds.get(part as usize)?,
                _ => *program.kinds.get(ty as usize)?,
            };
            program.places[id as usize] = program.code.len();
            match (op, args) {
                (Op::EntryPoint, &[_, function, ref name @ ..]) if string(name).0 == entry => {
                    program.entry = function;
                }
                (Op::ExtInstImport, _) if string(args).0 == "GLSL.std.450" => glsl = Some(id),
                (Op::Decorate, &[target, kind, value]) if kind == Decoration::BuiltIn as u32 => {
                    program.built_ins.extend(BuiltIn::from_u32(value).map(|built_in| (target, built_in)));
                }
                (Op::Decorate, &[target, kind, value]) if kind == Decoration::SpecId as u32 => {
                    program.spec_ids.insert(target, value);
                }
                (Op::Label | Op::Line | Op::NoLine | Op::SelectionMerge, _) => {}
                (Op::ExtInst, _) if args.first().copied() != glsl => {}
                _ if op == Op::Function || !program.code.is_empty() => {
                    program.code.push(Instruction { op, ty, id, args })
                }
                _ => program.globals.push(Instruction { op, ty, id, args }),
            }
        }
        Some(program)
    }

    /// A measure of what setting up a machine costs.
    pub fn len(&self) -> usize {
        self.globals.len() + self.types.len() / 8
    }
}

//! The sections of a module being generated, with interned types and constants.

use std::collections::HashMap;

use spirv::{Capability, Decoration, Op, StorageClass};
use spvhone_job::integer;

pub type Id = u32;

/// The type of a value. Vectors and matrices have their element and count, as arrays do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Void,
    Bool,
    Uint,
    Int,
    /// An integer of another width than 32.
    Sized {
        bits: u32,
        signed: bool,
    },
    Float,
    Vector(&'static Ty, u32),
    Matrix(&'static Ty, u32),
    Array(&'static Ty, u32),
    Struct(&'static [Ty]),
}

impl Ty {
    /// The types of a composite's parts; none for a scalar.
    pub fn parts(self) -> Vec<Ty> {
        match self {
            Ty::Vector(part, count) | Ty::Matrix(part, count) | Ty::Array(part, count) => vec![*part; count as usize],
            Ty::Struct(members) => members.to_vec(),
            _ => Vec::new(),
        }
    }

    /// Whether it is an integer of 32 bits.
    pub fn is_integer(self) -> bool {
        matches!(self, Ty::Uint | Ty::Int)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Ty::Int | Ty::Sized { signed: true, .. })
    }

    /// The integer type of the same width that is signed or not.
    pub fn with_sign(self, signed: bool) -> Ty {
        match self {
            Ty::Sized { bits, .. } => Ty::Sized { bits, signed },
            _ if signed => Ty::Int,
            _ => Ty::Uint,
        }
    }

    /// The width of a scalar.
    pub fn bits(self) -> u32 {
        if let Ty::Sized { bits, .. } = self { bits } else { 32 }
    }
}

pub fn instruction(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The id of GLSL.std.450.
pub const GLSL: Id = 1;
/// The id of the file name in line information.
pub const FILE: Id = 2;

pub struct Builder {
    /// The minor version of SPIR-V.
    pub version: u32,
    pub functions: Vec<u32>,
    last_id: Id,
    capabilities: Vec<Capability>,
    names: Vec<u32>,
    decorations: Vec<u32>,
    declarations: Vec<u32>,
    interned: HashMap<Vec<u32>, Id>,
    interface: Vec<Id>,
}

impl Builder {
    pub fn new(version: u32) -> Self {
        Builder {
            version,
            functions: Vec::new(),
            last_id: FILE,
            capabilities: vec![Capability::Shader],
            names: Vec::new(),
            decorations: Vec::new(),
            declarations: Vec::new(),
            interned: HashMap::new(),
            interface: Vec::new(),
        }
    }

    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn name_member(&mut self, id: Id, member: u32, name: &str) {
        self.names.extend(instruction(Op::MemberName, &[vec![id, member], string(name)].concat()));
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.extend(instruction(Op::Decorate, &[&[id, decoration as u32], operands].concat()));
    }

    pub fn decorate_member(&mut self, id: Id, member: u32, decoration: Decoration, operands: &[u32]) {
        self.decorations
            .extend(instruction(Op::MemberDecorate, &[&[id, member, decoration as u32], operands].concat()));
    }

    /// Declares a type, or with `ty` a constant or variable, that is distinct from all others.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        self.declarations.extend(instruction(op, &[ty.as_slice(), &[id], operands].concat()));
        id
    }

    pub fn intern(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = [&[op as u32], ty.as_slice(), operands].concat();
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.declare(op, ty, operands);
        self.interned.insert(key, id);
        id
    }

    pub fn ty(&mut self, ty: Ty) -> Id {
        let (op, operands) = match ty {
            Ty::Void => (Op::TypeVoid, vec![]),
            Ty::Bool => (Op::TypeBool, vec![]),
            Ty::Uint => (Op::TypeInt, vec![32, 0]),
            Ty::Int => (Op::TypeInt, vec![32, 1]),
            Ty::Sized { bits, signed } => {
                self.require(match bits {
                    8 => Capability::Int8,
                    16 => Capability::Int16,
                    _ => Capability::Int64,
                });
                (Op::TypeInt, vec![bits, signed.into()])
            }
            Ty::Float => (Op::TypeFloat, vec![32]),
            Ty::Vector(part, count) => (Op::TypeVector, vec![self.ty(*part), count]),
            Ty::Matrix(part, count) => (Op::TypeMatrix, vec![self.ty(*part), count]),
            Ty::Array(part, count) => (Op::TypeArray, vec![self.ty(*part), self.constant(Ty::Uint, count)]),
            Ty::Struct(members) => (Op::TypeStruct, members.iter().map(|&member| self.ty(member)).collect()),
        };
        self.intern(op, None, &operands)
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, None, &[class as u32, pointee])
    }

    /// A scalar constant with these bits, truncated or sign-extended.
    pub fn constant(&mut self, ty: Ty, bits: u32) -> Id {
        self.wide_constant(ty, bits as i32 as u64)
    }

    pub fn wide_constant(&mut self, ty: Ty, bits: u64) -> Id {
        let (type_id, width) = (Some(self.ty(ty)), ty.bits());
        let bits = if ty.is_signed() { integer::signed(bits, width) as u64 } else { integer::truncate(bits, width) };
        match ty {
            Ty::Bool => self.intern(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, type_id, &[]),
            _ if width == 64 => self.intern(Op::Constant, type_id, &[bits as u32, (bits >> 32) as u32]),
            _ => self.intern(Op::Constant, type_id, &[bits as u32]),
        }
    }

    pub fn variable(&mut self, class: StorageClass, pointee: Id, initializer: Option<Id>) -> Id {
        let pointer = self.pointer(class, pointee);
        let id = self.declare(Op::Variable, Some(pointer), &[&[class as u32], initializer.as_slice()].concat());
        if self.version >= 4 || class == StorageClass::Input {
            self.interface.push(id);
        }
        id
    }

    pub fn finish(self, main: Id, [x, y, z]: [u32; 3]) -> Vec<u32> {
        let mut words = vec![spirv::MAGIC_NUMBER, 0x10000 | self.version << 8, 0, self.last_id + 1, 0];
        words
            .extend(self.capabilities.iter().flat_map(|&capability| instruction(Op::Capability, &[capability as u32])));
        let compute = spirv::ExecutionModel::GLCompute as u32;
        for section in [
            instruction(Op::ExtInstImport, &[vec![GLSL], string("GLSL.std.450")].concat()),
            instruction(Op::MemoryModel, &[spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32]),
            instruction(Op::EntryPoint, &[vec![compute, main], string("main"), self.interface].concat()),
            instruction(Op::ExecutionMode, &[main, spirv::ExecutionMode::LocalSize as u32, x, y, z]),
            instruction(Op::String, &[vec![FILE], string("generated")].concat()),
            self.names,
            self.decorations,
            self.declarations,
            self.functions,
        ] {
            words.extend(section);
        }
        words
    }
}

//! One pass over a module's words that collects its declarations.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind, OperandQuantifier};
use spirv::{BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, FPEncoding, ImageFormat, Op, StorageClass};

use super::addresses::{self, Addresses};
use super::{BindingKind, Error, Image, Member, Scalar, SpecConstant, Struct, Type};
use crate::integer;
use crate::words::string;

/// SPIR-V's limit for structs. It also bounds every recursion over a [`Type`].
const MAX_TYPE_DEPTH: u32 = 255;

pub(super) enum Declared {
    Data(Type),
    Opaque(BindingKind),
}

pub(super) struct Variable {
    pub id: u32,
    pub class: Option<StorageClass>,
    pub pointee: u32,
}

pub(super) struct EntryPoint<'a> {
    pub name: String,
    pub stage: ExecutionModel,
    pub function: u32,
    pub listed: &'a [u32],
}

/// An id, or a member of it.
type Target = (u32, Option<u32>);

#[derive(Default)]
pub(super) struct Module<'a> {
    pub entry_points: Vec<EntryPoint<'a>>,
    pub types: HashMap<u32, Declared>,
    /// The element type and length of each array type.
    pub arrays: HashMap<u32, (u32, Option<u32>)>,
    pub variables: Vec<Variable>,
    pub spec_constants: Vec<SpecConstant>,
    /// The constituents of the constant decorated `WorkgroupSize`.
    pub workgroup_size: Option<&'a [u32]>,
    /// Each type of device address, with what it points to.
    pub far_pointers: Vec<(u32, u32)>,
    pub addresses: Addresses,
    names: HashMap<Target, &'a [u32]>,
    /// Each decoration with its first operand.
    decorations: HashMap<Target, Vec<(u32, u32)>>,
    modes: HashMap<(u32, u32), &'a [u32]>,
    depths: HashMap<u32, u32>,
    pointees: HashMap<u32, u32>,
    constants: HashMap<u32, u64>,
    composites: HashMap<u32, &'a [u32]>,
    /// The ids that each function's instructions refer to.
    references: HashMap<u32, Vec<u32>>,
}

impl<'a> Module<'a> {
    pub fn read(words: &'a [u32], spec: &BTreeMap<u32, u64>) -> Result<Self, Error> {
        let [spirv::MAGIC_NUMBER, _, _, _, _, body @ ..] = words else {
            return Err(Error::Invalid("the header is missing".into()));
        };
        let (mut module, mut rest, mut function) =
            (Self { addresses: addresses::find(words), ..Self::default() }, body, None);
        let mut shapes = HashMap::new();
        while let Some(&first) = rest.first() {
            let Some(operands) = rest.get(1..first as usize >> 16) else {
                return Err(Error::Invalid(format!("the instruction at word {} is cut off", words.len() - rest.len())));
            };
            rest = &rest[operands.len() + 1..];
            match (Op::from_u32(first & 0xffff), function) {
                (Some(Op::Function), _) => function = operands.get(1).copied(),
                (Some(op), Some(function)) => {
                    let ids = *shapes.entry(op).or_insert_with(|| leading_ids(op));
                    // The first four operands of OpExtInst end in its number, which could pass for a variable's id.
                    let first = if op == Op::ExtInst { 4 } else { 0 };
                    module.references.entry(function).or_default().extend(operands.iter().take(ids).skip(first));
                }
                (Some(op), None) => module.declare(op, operands, spec)?,
                (None, _) => {}
            }
        }
        Ok(module)
    }

    pub fn entry_point(&self, name: Option<&str>) -> Result<&EntryPoint<'a>, Error> {
        let names = || self.entry_points.iter().map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(", ");
        let problem = match (name, &self.entry_points[..]) {
            (_, []) => "the module has no entry point".to_owned(),
            (None, [only]) => return Ok(only),
            (None, _) => format!("the module has several entry points; name one of {}", names()),
            (Some(name), all) => match all.iter().find(|entry| entry.name == name) {
                Some(entry) => return Ok(entry),
                None => format!("entry point \"{name}\" does not exist; the module has {}", names()),
            },
        };
        Err(Error::EntryPoint(problem))
    }

    /// The ids that a function and those it calls refer to.
    pub fn used_by(&self, function: u32) -> HashSet<u32> {
        let (mut used, mut pending) = (HashSet::new(), vec![function]);
        while let Some(id) = pending.pop() {
            pending.extend(self.references.get(&id).into_iter().flatten().filter(|&&id| used.insert(id)));
        }
        used
    }

    pub fn name(&self, id: u32, member: Option<u32>) -> String {
        self.names.get(&(id, member)).map(|words| string(words).0).unwrap_or_default()
    }

    /// The decoration's first operand, or zero if it has none.
    pub fn decoration(&self, id: u32, member: Option<u32>, decoration: Decoration) -> Option<u32> {
        let all = self.decorations.get(&(id, member))?;
        all.iter().find(|(kind, _)| *kind == decoration as u32).map(|&(_, operand)| operand)
    }

    pub fn mode(&self, function: u32, mode: ExecutionMode) -> Option<&'a [u32]> {
        self.modes.get(&(function, mode as u32)).copied()
    }

    pub fn constant(&self, id: u32) -> Option<u64> {
        self.constants.get(&id).copied()
    }

    pub fn data_type(&self, id: u32) -> Type {
        match self.types.get(&id) {
            Some(Declared::Data(ty)) => ty.clone(),
            _ => Type::Opaque,
        }
    }

    /// The type of address that a type is, or is an array of.
    pub fn pointer_in(&self, ty: u32) -> Option<u32> {
        let inner = std::iter::successors(Some(ty), |ty| Some(self.arrays.get(ty)?.0)).last()?;
        (self.scalar(inner)? == Scalar::Address).then_some(inner)
    }

    fn scalar(&self, id: u32) -> Option<Scalar> {
        match self.types.get(&id)? {
            Declared::Data(Type::Scalar(scalar)) => Some(*scalar),
            _ => None,
        }
    }

    fn declare(&mut self, op: Op, operands: &'a [u32], spec: &BTreeMap<u32, u64>) -> Result<(), Error> {
        match (op, operands) {
            (Op::EntryPoint, &[model, function, ref rest @ ..]) => {
                let (name, listed) = string(rest);
                let stage = ExecutionModel::from_u32(model)
                    .ok_or_else(|| Error::Invalid(format!("unknown execution model {model}")))?;
                self.entry_points.push(EntryPoint { name, stage, function, listed });
            }
            (Op::ExecutionMode | Op::ExecutionModeId, &[function, mode, ref rest @ ..]) => {
                self.modes.insert((function, mode), rest);
            }
            (Op::Name, &[id, ref name @ ..]) => drop(self.names.insert((id, None), name)),
            (Op::MemberName, &[id, member, ref name @ ..]) => drop(self.names.insert((id, Some(member)), name)),
            (Op::Decorate, &[id, kind, ref rest @ ..]) => self.decorate((id, None), kind, rest),
            (Op::MemberDecorate, &[id, member, kind, ref rest @ ..]) => self.decorate((id, Some(member)), kind, rest),
            (Op::GroupDecorate, &[group, ref ids @ ..]) => ids.iter().for_each(|&id| self.inherit((id, None), group)),
            (Op::GroupMemberDecorate, &[group, ref pairs @ ..]) => {
                pairs.chunks_exact(2).for_each(|pair| self.inherit((pair[0], Some(pair[1])), group));
            }
            (Op::Variable, &[ty, id, class, ..]) => {
                let pointee = self.pointees.get(&ty).copied().unwrap_or(0);
                self.variables.push(Variable { id, class: StorageClass::from_u32(class), pointee });
            }
            (Op::UntypedVariableKHR, &[_, id, class, pointee, ..]) => {
                self.variables.push(Variable { id, class: StorageClass::from_u32(class), pointee });
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, &[_, id, ref parts @ ..]) => {
                self.composites.insert(id, parts);
                if self.decoration(id, None, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32) {
                    self.workgroup_size = Some(parts);
                }
            }
            (Op::Constant | Op::SpecConstant, &[ty, id, low, ref high @ ..]) => {
                self.define(ty, id, u64::from(low) | u64::from(high.first().copied().unwrap_or(0)) << 32, spec);
            }
            (Op::ConstantTrue | Op::SpecConstantTrue, &[ty, id]) => self.define(ty, id, 1, spec),
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull, &[ty, id]) => self.define(ty, id, 0, spec),
            (Op::SpecConstantOp, &[ty, id, op, ref arguments @ ..]) => {
                if let Some(value) = Op::from_u32(op).and_then(|op| self.evaluate(op, arguments)) {
                    self.define(ty, id, value.into(), spec);
                }
            }
            (_, &[id, ref rest @ ..]) => return self.declare_type(op, id, rest),
            _ => {}
        }
        Ok(())
    }

    fn decorate(&mut self, target: Target, kind: u32, operands: &[u32]) {
        let all = self.decorations.entry(target).or_default();
        if all.iter().all(|(other, _)| *other != kind) && Decoration::from_u32(kind).is_some() {
            all.push((kind, operands.first().copied().unwrap_or(0)));
        }
    }

    fn inherit(&mut self, target: Target, group: u32) {
        for (kind, operand) in self.decorations.get(&(group, None)).cloned().unwrap_or_default() {
            self.decorate(target, kind, &[operand]);
        }
    }

    fn define(&mut self, ty: u32, id: u32, default: u64, spec: &BTreeMap<u32, u64>) {
        let mut value = default;
        if let Some((spec_id, scalar)) = self.decoration(id, None, Decoration::SpecId).zip(self.scalar(ty)) {
            value = spec.get(&spec_id).copied().unwrap_or(default);
            self.spec_constants.push(SpecConstant { id: spec_id, name: self.name(id, None), scalar, value });
        }
        self.constants.insert(id, value);
    }

    /// An `OpSpecConstantOp` on 32-bit integers and booleans: what array lengths and workgroup sizes are made of.
    fn evaluate(&self, op: Op, arguments: &[u32]) -> Option<u32> {
        if let (Op::CompositeExtract, &[composite, ref path @ ..]) = (op, arguments) {
            let part = path.iter().try_fold(composite, |id, &i| self.composites.get(&id)?.get(i as usize).copied())?;
            return self.constant(part).map(|value| value as u32);
        }
        let values: Vec<u32> = arguments.iter().map(|&id| Some(self.constant(id)? as u32)).collect::<Option<_>>()?;
        Some(match (op, &values[..]) {
            (Op::UConvert | Op::SConvert, &[a]) => a,
            (Op::SNegate, &[a]) => a.wrapping_neg(),
            (Op::Not, &[a]) => !a,
            (Op::LogicalNot, &[a]) => (a == 0).into(),
            (Op::Select, &[condition, a, b]) => [b, a][usize::from(condition != 0)],
            (_, &[a, b]) => integer::binary(op, 32, a.into(), b.into())? as u32,
            _ => return None,
        })
    }

    fn declare_type(&mut self, op: Op, id: u32, operands: &[u32]) -> Result<(), Error> {
        let scalar = |scalar| Declared::Data(Type::Scalar(scalar));
        let mut parts: &[u32] = &[];
        let declared = match (op, operands) {
            (Op::TypeBool, _) => scalar(Scalar::Bool),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), 0]) => scalar(Scalar::Uint(bits)),
            (Op::TypeInt, &[bits @ (8 | 16 | 32 | 64), _]) => scalar(Scalar::Int(bits)),
            (Op::TypeFloat, &[bits @ (16 | 32 | 64)]) => scalar(Scalar::Float(bits)),
            (Op::TypeFloat, &[16, encoding]) if encoding == FPEncoding::BFloat16KHR as u32 => scalar(Scalar::BFloat16),
            // 8-bit floats are reflected as their bits.
            (Op::TypeFloat, &[8, _]) => scalar(Scalar::Uint(8)),
            (Op::TypeForwardPointer, _) => scalar(Scalar::Address),
            (Op::TypePointer, &[class, pointee]) => {
                self.far_pointers
                    .extend((class == StorageClass::PhysicalStorageBuffer as u32).then_some((id, pointee)));
                self.pointees.insert(id, pointee);
                scalar(Scalar::Address)
            }
            (Op::TypeVector, &[component, count @ 2..=16]) => {
                Declared::Data(self.scalar(component).map_or(Type::Opaque, |scalar| Type::Vector(scalar, count)))
            }
            (Op::TypeMatrix, &[column, columns @ 2..=4]) => Declared::Data(match self.data_type(column) {
                Type::Vector(scalar, rows) => Type::Matrix { scalar, columns, rows, stride: 0, row_major: false },
                _ => Type::Opaque,
            }),
            (Op::TypeArray | Op::TypeRuntimeArray, &[element, ref length @ ..]) => {
                if element == id || self.types.contains_key(&id) || !self.types.contains_key(&element) {
                    // Its element is unknown here; recording it could close a cycle.
                    self.types.entry(id).or_insert(Declared::Data(Type::Opaque));
                    return Ok(());
                }
                parts = &operands[..1];
                let length = length.first().map(|&length| self.constant(length).unwrap_or(1) as u32);
                let stride = self.decoration(id, None, Decoration::ArrayStride).unwrap_or(0);
                self.arrays.insert(id, (element, length));
                Declared::Data(Type::Array { element: Arc::new(self.data_type(element)), length, stride })
            }
            (Op::TypeStruct, _) => {
                parts = operands;
                Declared::Data(self.struct_type(id, operands))
            }
            (Op::TypeImage, _) => Declared::Opaque(self.image_type(operands).unwrap_or(BindingKind::Other)),
            (Op::TypeSampler, _) => Declared::Opaque(BindingKind::Sampler),
            (Op::TypeSampledImage, &[image]) => Declared::Opaque(match self.types.get(&image) {
                Some(&Declared::Opaque(BindingKind::SampledImage(image))) if image.dim == Dim::DimBuffer => {
                    BindingKind::SampledImage(image)
                }
                Some(&Declared::Opaque(BindingKind::SampledImage(image))) => BindingKind::CombinedImageSampler(image),
                _ => BindingKind::Other,
            }),
            (Op::TypeAccelerationStructureKHR, _) => Declared::Opaque(BindingKind::Other),
            _ => return Ok(()),
        };
        let depth = parts.iter().map(|part| self.depths.get(part).map_or(1, |depth| depth + 1)).max().unwrap_or(0);
        if depth > MAX_TYPE_DEPTH {
            return Err(Error::Invalid(format!("types are nested more than {MAX_TYPE_DEPTH} deep")));
        }
        self.depths.insert(id, depth);
        self.types.insert(id, declared);
        Ok(())
    }

    fn struct_type(&self, id: u32, members: &[u32]) -> Type {
        let member = |(index, &ty)| {
            let decoration = |decoration| self.decoration(id, Some(index), decoration);
            let pointer = self.pointer_in(ty).or(self.addresses.members.get(&(id, index)).copied());
            let mut ty = self.data_type(ty);
            if let Some(stride) = decoration(Decoration::MatrixStride) {
                ty = ty.with_matrix_layout(stride, decoration(Decoration::RowMajor).is_some());
            }
            Member {
                name: self.name(id, Some(index)),
                offset: decoration(Decoration::Offset).unwrap_or(0),
                ty,
                pointer,
            }
        };
        let members: Vec<_> = (0..).zip(members).map(member).collect();
        let size = members.iter().map(|member| member.ty.size().saturating_add(member.offset.into())).max();
        Type::Struct(Arc::new(Struct { name: self.name(id, None), members, size: size.unwrap_or(0) }))
    }

    fn image_type(&self, operands: &[u32]) -> Option<BindingKind> {
        let &[component, dim, depth, arrayed, multisampled, sampled, format, ..] = operands else { return None };
        let image = Image {
            scalar: self.scalar(component)?,
            dim: Dim::from_u32(dim)?,
            depth: depth == 1,
            arrayed: arrayed == 1,
            multisampled: multisampled == 1,
            format: ImageFormat::from_u32(format)?,
        };
        Some(match (image.dim, sampled) {
            (Dim::DimSubpassData, _) => BindingKind::InputAttachment(image),
            (_, 2) => BindingKind::StorageImage(image),
            _ => BindingKind::SampledImage(image),
        })
    }
}

/// How many of an opcode's first operands are ids. No pointer to a variable stands after a literal.
fn leading_ids(op: Op) -> usize {
    use OperandKind::{IdMemorySemantics, IdRef, IdResult, IdResultType, IdScope, PairIdRefIdRef};
    let operands = INSTRUCTION_TABLE.get(op).operands;
    let is_id = |kind| matches!(kind, IdResultType | IdResult | IdRef | IdScope | IdMemorySemantics | PairIdRefIdRef);
    let ids = operands.iter().take_while(|operand| is_id(operand.kind)).count();
    let open_ended = operands[..ids].last().is_some_and(|last| last.quantifier == OperandQuantifier::ZeroOrMore);
    if open_ended || op == Op::ExtInst { usize::MAX } else { ids }
}

//! What front ends for HLSL leave for an optimizer to remove, and Vulkan does not allow.

use spirv::{Capability, ImageOperands, SourceLanguage, StorageClass};

use super::{Holds, Id, Module};
use crate::grammar::Op;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// A variable or a value holds an image, a sampler or a buffer.
    Resource,
    /// A sample or a fetch takes its offset from a value. Only `maintenance8` allows that.
    Offset,
    /// An interpolation takes a value or a copy in place of an input.
    Interpolant,
}

impl Module {
    /// Whether no variable and no phi may have this type.
    #[inline]
    pub fn is_resource_type(&self, ty: Id) -> bool {
        let holds = self.holds(ty);
        let allows_pointers = || {
            self.has_capability(Capability::VariablePointers)
                || self.has_capability(Capability::VariablePointersStorageBuffer)
        };
        holds.intersects(Holds::HANDLE | Holds::RUNTIME_ARRAY)
            || (holds.contains(Holds::LOGICAL_POINTER) && !allows_pointers())
    }

    /// What is wrong with an instruction, a parameter or a function, and the value that is to blame.
    pub fn flaw(&self, id: Id) -> Option<(Flaw, Id)> {
        let (op, ty) = (self.op(id), self.ty(id));
        let is_aggregate = || matches!(self.op(ty), Op::TypeStruct | Op::TypeArray);
        let holds_resource = match op {
            _ if op.takes_offset() => return self.variable_offset(id).map(|offset| (Flaw::Offset, offset)),
            _ if op.is_interpolation() => {
                let from = self.arg(id, 0);
                return (self.class_of(from) != Some(StorageClass::Input)).then_some((Flaw::Interpolant, from));
            }
            Op::Variable => self.is_own(id) && self.is_resource_type(self.pointee(id)),
            Op::Param if self.is_function_param(id) => {
                (is_aggregate() && self.is_resource_type(ty))
                    || (self.is_own(id) && self.is_resource_type(self.pointee(id)))
            }
            Op::Function => !self.is_handle_type(ty) && self.is_resource_type(ty),
            Op::Param
            | Op::Select
            | Op::Undef
            | Op::CompositeConstruct
            | Op::CompositeExtract
            | Op::CompositeInsert => self.is_resource_type(ty),
            _ => false,
        };
        holds_resource.then_some((Flaw::Resource, id))
    }

    /// The place among an image instruction's operands of its offset, if it has one.
    pub fn offset_place(&self, inst: Id) -> Option<usize> {
        let operands = ImageOperands::from_bits_retain(self.mask(inst));
        // The operands stand in the order of their bits, and only these later ones have any.
        let later = ImageOperands::CONST_OFFSETS
            | ImageOperands::SAMPLE
            | ImageOperands::MIN_LOD
            | ImageOperands::MAKE_TEXEL_AVAILABLE
            | ImageOperands::MAKE_TEXEL_VISIBLE
            | ImageOperands::OFFSETS;
        let place = self.arg_count(inst).checked_sub(1 + (operands & later).iter().count());
        place.filter(|_| operands.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSET))
    }

    fn variable_offset(&self, inst: Id) -> Option<Id> {
        let offset = self.arg(inst, self.offset_place(inst)?);
        let is_constant = self.mask(inst) & ImageOperands::CONST_OFFSET.bits() != 0 && self.is_global(offset);
        (!is_constant).then_some(offset)
    }

    /// Everything that has a flaw, in program order.
    pub fn flawed(&self) -> Vec<Id> {
        let mut all = self.globals.clone();
        all.retain(|&global| self.op(global) == Op::Variable);
        for &function in &self.functions {
            all.extend(self.params(self.body(function)).iter().chain([&function]));
            self.for_each_inside(function, |inst| {
                let params = self.regions(inst).iter().chain([&inst]).flat_map(|&label| self.params(label));
                all.extend(
                    params.copied().chain([inst]).chain(self.args(inst).filter(|&arg| self.op(arg) == Op::Undef)),
                );
            });
        }
        all.retain(|&id| self.flaw(id).is_some());
        all
    }

    /// For a module as it was read: whether it is invalid until it is optimized, or else may be.
    pub fn find_legality(&self) -> Legality {
        // The reader puts a function's variables first.
        let declarations = |&function: &Id| {
            let variables = self.insts(self.body(function)).take_while(|&inst| self.op(inst) == Op::Variable);
            self.params(self.body(function)).iter().copied().chain([function]).chain(variables)
        };
        let variables = self.globals.iter().copied().filter(|&global| self.op(global) == Op::Variable);
        let has_flaw = |capability, test: fn(Op) -> bool| {
            self.has_capability(capability)
                && self.nodes_since(0).any(|id| test(self.op(id)) && self.flaw(id).is_some())
        };
        if variables.chain(self.functions.iter().flat_map(declarations)).any(|id| self.flaw(id).is_some())
            || has_flaw(Capability::InterpolationFunction, Op::is_interpolation)
        {
            return Legality::Illegal;
        }
        if !has_flaw(Capability::ImageGatherExtended, Op::takes_offset) {
            return Legality::Legal;
        }
        let source = self.directives.iter().find(|directive| directive.op == Op::Source);
        match source.and_then(|source| SourceLanguage::from_u32(self.words[source.lits][0])) {
            Some(SourceLanguage::GLSL | SourceLanguage::ESSL) => Legality::Legal,
            // glslang and DXC both call the entry function from a wrapper, until their output is legalized.
            Some(SourceLanguage::HLSL) if self.has_calls() => Legality::Illegal,
            _ => Legality::Doubtful,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Legality {
    Legal,
    /// It has offsets that are not constants, and may be meant for a device that allows them.
    Doubtful,
    Illegal,
}

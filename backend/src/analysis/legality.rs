//! What front ends for HLSL leave for an optimizer to remove, and Vulkan does not allow.

use spirv::{Capability, ImageOperands, SourceLanguage, StorageClass};

use crate::grammar::Op;
use crate::ir::{Id, Legality, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// A variable or a value holds an image, a sampler or a buffer.
    Resource,
    /// A sample or a fetch takes its offset from a value. Only `maintenance8` allows that.
    Offset,
    /// An interpolation takes a value or a copy in place of an input.
    Interpolant,
}

/// What is wrong with an instruction, a parameter or a function, and the value that is to blame.
pub fn flaw(m: &Module, id: Id) -> Option<(Flaw, Id)> {
    let (op, ty) = (m.op(id), m.ty(id));
    let is_aggregate = || matches!(m.op(ty), Op::TypeStruct | Op::TypeArray);
    let holds_resource = match op {
        _ if op.takes_offset() => return variable_offset(m, id).map(|offset| (Flaw::Offset, offset)),
        _ if op.is_interpolation() => {
            let from = m.arg(id, 0);
            return (m.class_of(from) != Some(StorageClass::Input)).then_some((Flaw::Interpolant, from));
        }
        Op::Variable => m.is_own(id) && m.is_resource_type(m.pointee(id)),
        Op::Param if m.is_function_param(id) => {
            (is_aggregate() && m.is_resource_type(ty)) || (m.is_own(id) && m.is_resource_type(m.pointee(id)))
        }
        Op::Function => !m.is_handle_type(ty) && m.is_resource_type(ty),
        Op::Param | Op::Select | Op::Undef | Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert => {
            m.is_resource_type(ty)
        }
        _ => false,
    };
    holds_resource.then_some((Flaw::Resource, id))
}

fn variable_offset(m: &Module, inst: Id) -> Option<Id> {
    let offset = m.arg(inst, m.offset_place(inst)?);
    let is_constant = m.mask(inst) & ImageOperands::CONST_OFFSET.bits() != 0 && m.is_global(offset);
    (!is_constant).then_some(offset)
}

/// Everything that has a flaw, in program order.
pub fn flawed(m: &Module) -> Vec<Id> {
    let mut all = m.globals.clone();
    all.retain(|&global| m.op(global) == Op::Variable);
    for &function in &m.functions {
        all.extend(m.params(m.body(function)).iter().chain([&function]));
        m.for_each_inside(function, |inst| {
            let params = m.regions(inst).iter().chain([&inst]).flat_map(|&label| m.params(label));
            all.extend(params.copied().chain([inst]).chain(m.args(inst).filter(|&arg| m.op(arg) == Op::Undef)));
        });
    }
    all.retain(|&id| flaw(m, id).is_some());
    all
}

/// For a module as it was read: whether it is invalid until it is optimized, or else may be.
pub fn find_legality(m: &Module) -> Legality {
    // The reader puts a function's variables first.
    let declarations = |&function: &Id| {
        let variables = m.insts(m.body(function)).take_while(|&inst| m.op(inst) == Op::Variable);
        m.params(m.body(function)).iter().copied().chain([function]).chain(variables)
    };
    let variables = m.globals.iter().copied().filter(|&global| m.op(global) == Op::Variable);
    let has_flaw = |capability, test: fn(Op) -> bool| {
        m.has_capability(capability) && m.nodes_since(0).any(|id| test(m.op(id)) && flaw(m, id).is_some())
    };
    if variables.chain(m.functions.iter().flat_map(declarations)).any(|id| flaw(m, id).is_some())
        || has_flaw(Capability::InterpolationFunction, Op::is_interpolation)
    {
        return Legality::Illegal;
    }
    if !has_flaw(Capability::ImageGatherExtended, Op::takes_offset) {
        return Legality::Legal;
    }
    let source = m.directives.iter().find(|directive| directive.op == Op::Source);
    match source.and_then(|source| SourceLanguage::from_u32(m.words[source.lits][0])) {
        Some(SourceLanguage::GLSL | SourceLanguage::ESSL) => Legality::Legal,
        // glslang and DXC both call the entry function from a wrapper, until their output is legalized.
        Some(SourceLanguage::HLSL) if m.has_calls() => Legality::Illegal,
        _ => Legality::Doubtful,
    }
}

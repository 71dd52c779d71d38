//! Gives offsets and interpolations the operands that Vulkan asks for, once other rules have brought those to light.

use smallvec::SmallVec;
use spirv::{ImageOperands, StorageClass};

use super::Site;
use super::composite::lane_source;
use crate::grammar::Op;
use crate::ir::{Id, Ids, Lits, Module};

/// How many operations are looked through for an input.
const MAX_CHAIN: usize = 64;

/// Whether an image instruction has an Offset that could be a ConstOffset.
pub(super) fn has_constant_offset(m: &Module, inst: Id) -> bool {
    let is_constant = |offset| m.is_global(offset) && m.op(offset) != Op::Undef;
    m.mask(inst) & ImageOperands::OFFSET.bits() != 0
        && m.offset_place(inst).is_some_and(|place| is_constant(m.arg(inst, place)))
}

pub(super) fn offset(s: &mut Site) -> Option<Id> {
    has_constant_offset(s.m, s.inst).then(|| {
        // Their bits are neighbours, so the operand keeps its place.
        let mask = s.m.mask(s.inst) ^ (ImageOperands::OFFSET | ImageOperands::CONST_OFFSET).bits();
        s.m.set_lits(s.inst, &[mask]);
        s.inst
    })
}

/// A scalar or a vector in an input: a pointer, and the indices that lead on from it.
type Input = (Id, Lits);

/// Interpolates the inputs that a value was read from, in place of the value.
pub(super) fn interpolant(s: &mut Site) -> Option<Id> {
    let lanes = s.m.shape_of(s.a)?.lanes as u32;
    let source = |lane| input_of(s.m, s.a, (lanes > 1).then_some(lane));
    let sources: SmallVec<[(Input, Option<u32>); 4]> = (0..lanes).map(source).collect::<Option<_>>()?;
    let (mut parts, mut whole) = (Ids::new(), Id::NONE);
    for (index, (input, lane)) in sources.iter().enumerate() {
        if index == 0 || sources[index - 1].0 != *input {
            let mut args = s.m.arg_list(s.inst);
            args[0] = s.m.before(s.inst).part_pointer(input.0, &input.1);
            let ty = s.m.pointee(args[0]);
            whole = s.m.before(s.inst).op(s.op, ty, &args);
        }
        parts.push(lane.map_or(whole, |lane| s.m.before(s.inst).extract(whole, lane)));
    }
    Some(if lanes == 1 { parts[0] } else { s.m.before(s.inst).op(Op::CompositeConstruct, s.ty, &parts) })
}

/// The input that a scalar, or a lane of a vector, was read from, and its lane there.
fn input_of(m: &Module, mut value: Id, mut lane: Option<u32>) -> Option<(Input, Option<u32>)> {
    let mut path = Lits::new();
    for _ in 0..MAX_CHAIN {
        let whole = m.arg(value, 0);
        match m.op(value) {
            Op::Load => return (m.class_of(whole) == Some(StorageClass::Input)).then_some(((whole, path), lane)),
            Op::CopyObject | Op::CopyLogical => value = whole,
            Op::CompositeExtract => {
                let (&last, before) = m.lits(value).split_last()?;
                let is_lane = m.op(m.part_type(m.ty(whole), before)) == Op::TypeVector;
                path.insert_from_slice(0, if is_lane { before } else { m.lits(value) });
                (value, lane) = (whole, if is_lane { Some(last) } else { lane });
            }
            Op::CompositeInsert if path.is_empty() => {
                (value, lane) = if m.lits(value) == [lane?] { (whole, None) } else { (m.arg(value, 1), lane) }
            }
            Op::CompositeConstruct | Op::VectorShuffle if path.is_empty() => {
                (value, lane) = lane_source(m, value, lane?)?
            }
            _ => return None,
        }
    }
    None
}

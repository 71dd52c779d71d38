//! What a shader does with its images and its samples, which their declarations do not say.

use std::collections::{BTreeMap, BTreeSet};

use spirv::{BuiltIn, Capability, Decoration, Op};
use spvhone_job::words::instructions;

/// The variables of the images and samplers through which depths are compared.
pub(super) fn comparing(words: &[u32]) -> BTreeSet<u32> {
    let (mut sources, mut parameters, mut calls) = (BTreeMap::<u32, Vec<u32>>::new(), BTreeMap::new(), Vec::new());
    let (mut wanted, mut function) = (Vec::new(), 0);
    for (op, operands) in instructions(words) {
        match (op, operands) {
            (Some(Op::Function), &[_, id, ..]) => function = id,
            (Some(Op::FunctionParameter), &[_, id]) => parameters.entry(function).or_insert_with(Vec::new).push(id),
            (Some(Op::FunctionCall), &[_, _, callee, ref arguments @ ..]) => calls.push((callee, arguments)),
            (Some(Op::SampledImage), &[_, id, image, sampler]) => _ = sources.insert(id, vec![image, sampler]),
            (Some(Op::Load | Op::AccessChain | Op::CopyObject | Op::Image), &[_, id, from, ..]) => {
                sources.insert(id, vec![from]);
            }
            (Some(op), &[_, _, image, ..]) if is_comparison(op) => wanted.push(image),
            _ => {}
        }
    }
    for (callee, arguments) in calls {
        let pairs = parameters.get(&callee).into_iter().flatten().zip(arguments);
        pairs.for_each(|(&parameter, &argument)| sources.entry(parameter).or_default().push(argument));
    }
    let mut found = BTreeSet::new();
    while let Some(id) = wanted.pop() {
        wanted.extend(sources.get(&id).filter(|_| !found.contains(&id)).into_iter().flatten());
        found.insert(id);
    }
    found
}

fn is_comparison(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        ImageSampleDrefImplicitLod
            | ImageSampleDrefExplicitLod
            | ImageSampleProjDrefImplicitLod
            | ImageSampleProjDrefExplicitLod
            | ImageDrefGather
    )
}

/// Whether a fragment shader can tell that its target has several samples.
pub(crate) fn knows_samples(words: &[u32]) -> bool {
    const CAPABILITIES: [u32; 2] = [Capability::SampleRateShading as u32, Capability::InterpolationFunction as u32];
    instructions(words).any(|(op, operands)| match (op, operands) {
        (Some(Op::Capability), [capability]) => CAPABILITIES.contains(capability),
        (Some(Op::Decorate), [_, rest @ ..]) => rest == [Decoration::BuiltIn as u32, BuiltIn::SampleMask as u32],
        _ => false,
    })
}

/// Whether a shader can tell how long its buffers are.
pub(super) fn knows_lengths(words: &[u32]) -> bool {
    instructions(words).any(|(op, _)| op == Some(Op::ArrayLength))
}

/// Whether a shader expects floats that are not finite.
pub(super) fn knows_specials(words: &[u32]) -> bool {
    instructions(words).any(|(op, _)| matches!(op, Some(Op::IsNan | Op::IsInf)))
}

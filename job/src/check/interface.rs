//! A pipeline against its shaders: all that an entry point uses is there, and of the right kind.

use crate::Job;
use crate::ensure::ensure;
use crate::job::{Descriptor, DescriptorKind, ImageKind, Pipeline, Stage, StageKind};
use crate::reflect::{self, BindingKind, Dim, Interface};

/// The stage's interface, with its spec constants set.
pub(crate) fn reflect(job: &Job, stage: &Stage) -> Result<Interface, String> {
    let shader = &job.shaders[stage.shader];
    reflect::reflect_stage(&shader.words, &stage.entry, stage.kind.model(), &stage.spec_values())
        .map_err(|error| format!("shader {}: {error}", shader.name))
}

pub(super) fn check(job: &Job, pipeline: &Pipeline, stage: &Stage, interface: &Interface) -> Result<(), String> {
    let name = &job.shaders[stage.shader].name;
    for (id, value) in &stage.specialization {
        if let Some(constant) = interface.spec_constants.iter().find(|constant| constant.id == *id) {
            let size = constant.scalar.size() as usize;
            ensure!(value.len() == size, "spec constant {id} of {name} takes {size} bytes, not {}", value.len());
        }
    }
    if interface.push_constants.is_some() {
        ensure!(!pipeline.push_constants.is_empty(), "shader {name} uses push constants, but none are given");
    }
    for wanted in interface.bindings.iter().filter(|binding| binding.used) {
        check_binding(job, pipeline, wanted)
            .map_err(|why| format!("shader {name} uses set {} binding {}, {why}", wanted.set, wanted.binding))?;
    }
    if let (StageKind::Vertex, Some(state)) = (stage.kind, &pipeline.graphics) {
        for input in &interface.inputs {
            let given = state.attributes.iter().any(|attribute| attribute.location == input.location);
            ensure!(given, "shader {name} reads vertex location {}, which has no data", input.location);
        }
    }
    Ok(())
}

fn check_binding(job: &Job, pipeline: &Pipeline, wanted: &reflect::Binding) -> Result<(), String> {
    use DescriptorKind as K;
    let bound = (pipeline.bindings.iter())
        .find(|bound| (bound.set, bound.binding) == (wanted.set, wanted.binding))
        .ok_or("where nothing is bound")?;
    let (kinds, image): (&[K], _) = match &wanted.kind {
        BindingKind::StorageBuffer(_) => (&[K::StorageBuffer, K::StorageBufferDynamic], None),
        BindingKind::UniformBuffer(_) => (&[K::UniformBuffer, K::UniformBufferDynamic], None),
        BindingKind::StorageImage(image) if image.dim == Dim::DimBuffer => (&[K::StorageTexelBuffer], None),
        BindingKind::SampledImage(image) if image.dim == Dim::DimBuffer => (&[K::UniformTexelBuffer], None),
        BindingKind::StorageImage(image) => (&[K::StorageImage], Some(image)),
        BindingKind::SampledImage(image) => (&[K::SampledImage, K::CombinedImageSampler], Some(image)),
        BindingKind::CombinedImageSampler(image) => (&[K::CombinedImageSampler], Some(image)),
        BindingKind::Sampler => (&[K::Sampler, K::CombinedImageSampler], None),
        BindingKind::InputAttachment(_) | BindingKind::Other => return Err("of a kind that a job cannot bind".into()),
    };
    ensure!(kinds.contains(&bound.kind), "as a {:?}, but a {:?} is bound", kinds[0], bound.kind);
    let (count, given) = (wanted.count.unwrap_or(1) as usize, bound.descriptors.len());
    ensure!(count <= given, "as an array of {count}, but {given} are bound");

    for descriptor in &bound.descriptors {
        let (Some(declared), &Descriptor::Image { image, .. }) = (image, descriptor) else { continue };
        let image = &job.images[image];
        let shape = match image.kind {
            ImageKind::D1 => (Dim::Dim1D, false),
            ImageKind::D2 => (Dim::Dim2D, false),
            ImageKind::D3 => (Dim::Dim3D, false),
            ImageKind::Cube => (Dim::DimCube, false),
            ImageKind::D1Array => (Dim::Dim1D, true),
            ImageKind::D2Array => (Dim::Dim2D, true),
            ImageKind::CubeArray => (Dim::DimCube, true),
        };
        ensure!(
            shape == (declared.dim, declared.arrayed) && declared.multisampled == (image.samples > 1),
            "as another type of image than {}, which is {:?} with {} samples",
            image.name,
            image.kind,
            image.samples
        );
    }
    Ok(())
}

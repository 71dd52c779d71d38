//! A pipeline around one entry point, made from reflection. It is compiled and never run.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use spvhone_frontend::{self as frontend, SourceOptions};
use spvhone_job::reflect::{self, BindingKind, Dim, ExecutionModel, Interface};
use spvhone_job::{
    Attachment, Attribute, Binding, Descriptor, DescriptorKind, Format, Graphics, Image, Job, Pipeline, Shader, Stage,
    StageKind,
};

use crate::Error;
use crate::inputs::fullscreen::{Slot, slots};

/// The descriptors given to an array without a length.
const UNBOUNDED_ARRAY: u32 = 256;

/// A job whose first shader and whose pipeline's first stage are the entry point.
pub fn around(shader: Shader, entry: &str) -> Result<Job, Error> {
    let interface = reflect::reflect(&shader.words, Some(entry), &BTreeMap::new())?;
    let kind = match interface.stage {
        ExecutionModel::GLCompute => StageKind::Compute,
        ExecutionModel::Vertex => StageKind::Vertex,
        ExecutionModel::Fragment => StageKind::Fragment,
        other => return Err(Error::Unsupported(format!("the {other:?} stage is not measured"))),
    };
    let mut pipeline = Pipeline::new(&shader.name, vec![Stage::new(kind, 0, entry)]);
    pipeline.bindings = bindings(&interface)?;
    pipeline.push_constants =
        vec![0; interface.push_constants.as_ref().map_or(0, |block| block.ty.size().min(1 << 16) as usize)];
    let mut job = Job::default();
    job.shaders.push(shader);
    if kind != StageKind::Compute {
        add_partner(&mut job, &mut pipeline, &interface)?;
    }
    job.pipelines.push(pipeline);
    Ok(job)
}

/// A captured job's pipeline without its data. The subgroup size is left to the device, which is seldom the one that
/// it ran on.
pub fn alone(recorded: Job) -> Job {
    let mut job = Job::default();
    (job.shaders, job.pipelines) = (recorded.shaders, recorded.pipelines);
    job.pipelines[0].bindings.iter_mut().for_each(|binding| binding.descriptors.fill(Descriptor::buffer(0)));
    let stage = &mut job.pipelines[0].stages[0];
    (stage.subgroup_size, stage.full_subgroups) = (None, false);
    job
}

fn bindings(interface: &Interface) -> Result<Vec<Binding>, Error> {
    let mut bindings = BTreeMap::new();
    for found in interface.bindings.iter().filter(|binding| binding.used) {
        let kind = match &found.kind {
            BindingKind::StorageBuffer(_) => DescriptorKind::StorageBuffer,
            BindingKind::UniformBuffer(_) => DescriptorKind::UniformBuffer,
            BindingKind::StorageImage(image) if image.dim == Dim::DimBuffer => DescriptorKind::StorageTexelBuffer,
            BindingKind::SampledImage(image) | BindingKind::CombinedImageSampler(image)
                if image.dim == Dim::DimBuffer =>
            {
                DescriptorKind::UniformTexelBuffer
            }
            BindingKind::StorageImage(_) => DescriptorKind::StorageImage,
            BindingKind::SampledImage(_) => DescriptorKind::SampledImage,
            BindingKind::CombinedImageSampler(_) => DescriptorKind::CombinedImageSampler,
            BindingKind::Sampler => DescriptorKind::Sampler,
            _ => {
                let cause = format!("\"{}\" is an input attachment or an acceleration structure", found.name);
                return Err(Error::Unsupported(cause));
            }
        };
        let count = found.count.unwrap_or(UNBOUNDED_ARRAY).min(1 << 20) as usize;
        let binding =
            Binding { set: found.set, binding: found.binding, kind, descriptors: vec![Descriptor::buffer(0); count] };
        let first = bindings.entry((found.set, found.binding)).or_insert(binding);
        // HLSL's texture and sampler of one number.
        if first.kind != kind && [first.kind, kind].contains(&DescriptorKind::Sampler) {
            first.kind = DescriptorKind::CombinedImageSampler;
        }
    }
    Ok(bindings.into_values().collect())
}

/// Adds the other graphics stage, the vertex inputs and the targets. Drivers optimize across stages, so the partner
/// gives each input a value of its own that is not constant, or uses each output.
fn add_partner(job: &mut Job, pipeline: &mut Pipeline, interface: &Interface) -> Result<(), Error> {
    let (inputs, outputs) = (slots(&interface.inputs)?, slots(&interface.outputs)?);
    let mut graphics = Graphics::new([1, 1], &[]);
    let mut target = |format| {
        job.images.push(Image::new("target", format, 1, 1));
        Some(Attachment { image: job.images.len() - 1, level: 0 })
    };
    let (kind, name, source) = if interface.stage == ExecutionModel::Vertex {
        let formats: BTreeMap<_, _> = inputs.iter().map(|slot| (slot.location, Format::wide(slot.scalar))).collect();
        let attribute = |(location, format)| Attribute { location, format, offset: 0, stride: 16, per_instance: false };
        graphics.attributes = formats.into_iter().map(attribute).collect();
        graphics.colors.push(target(Format::R32G32B32A32_SFLOAT));
        let body = |index, _: &str| format!("color = color * color + length(v{index} * 0.5);");
        (
            StageKind::Fragment,
            "partner.frag",
            partner(&outputs, "flat in", "layout(location = 0) out vec4 color;", "color = gl_FragCoord;", body),
        )
    } else {
        for slot in &outputs {
            graphics.colors.resize(graphics.colors.len().max(slot.location as usize + 1), None);
            graphics.colors[slot.location as usize] = target(Format::wide(slot.scalar));
        }
        let body = |index, ty: &str| format!("gl_Position += sin(gl_Position) * 9.0; v{index} = {ty}(gl_Position);");
        (
            StageKind::Vertex,
            "partner.vert",
            partner(&inputs, "out", "", "gl_Position = gl_VertexIndex * vec4(1, 2, 3, 4);", body),
        )
    };
    graphics.depth_stencil = target(Format::D32_SFLOAT);
    (graphics.depth.test, graphics.depth.write) = (true, true);
    let words = frontend::compile(Path::new(name), source.as_bytes(), &SourceOptions::default())
        .map_err(|error| Error::Unsupported(format!("no partner stage fits its interface: {error}")))?
        .words;
    job.shaders.push(Shader { name: name.into(), words });
    pipeline.stages.push(Stage::new(kind, 1, "main"));
    pipeline.graphics = Some(graphics);
    Ok(())
}

/// GLSL that declares a variable for each slot, and has a `statement` for each, given its number and type.
fn partner(slots: &[Slot], storage: &str, header: &str, start: &str, statement: fn(usize, &str) -> String) -> String {
    let (mut declarations, mut body) = (String::new(), String::new());
    for (index, slot) in slots.iter().enumerate() {
        let (location, component, ty) = (slot.location, slot.of.component, slot.glsl_type());
        _ = writeln!(declarations, "layout(location = {location}, component = {component}) {storage} {ty} v{index};");
        _ = writeln!(body, "{}", statement(index, &ty));
    }
    format!("#version 450\n{header}\n{declarations}void main() {{\n{start}\n{body}}}\n")
}

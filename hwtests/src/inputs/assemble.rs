//! Turns a finished plan into a job, and into the flags that would give it again.

use clap::ValueEnum;
use spvhone_job::reflect::{Binding, BindingKind, Dim, Interface};
use spvhone_job::{
    self as job, AddressMode, Buffer, Command, CompareOp, Descriptor, DescriptorKind, Filter, Image, Job, Pipeline,
    Resource, Sampler, Shader, Stage, StageKind,
};

use super::block::{Block, Kind};
use super::expect::Answer;
use super::fill::Fill;
use super::flags::State;
use super::fullscreen::Scene;
use super::leaf::address;
use super::plan::Plan;
use super::texture::Texture;
use super::{copies, samples, slot};
use crate::Error;
use crate::layout::{Layout, field};

/// A job for one shader.
#[derive(Clone)]
pub(crate) struct Made {
    pub job: Job,
    pub interface: Interface,
    /// The types of the resources of which the job itself does not say enough.
    pub layouts: Vec<(Resource, Layout)>,
    /// The flags that would give it again, a line each.
    pub flags: Vec<String>,
    pub warnings: Vec<String>,
    pub answers: Vec<Answer>,
}

impl Plan {
    pub fn make(&self, shader: Shader) -> Result<Made, Error> {
        let is_draw = self.is_draw();
        let mut stage =
            Stage::new(if is_draw { StageKind::Fragment } else { StageKind::Compute }, 0, &self.interface.entry);
        let mut lines = Vec::new();
        for (&id, &bits) in &self.spec {
            let constant =
                self.interface.spec_constants.iter().find(|constant| constant.id == id).expect("it was found");
            stage.specialization.push((id, bits.to_le_bytes()[..constant.scalar.size() as usize].to_vec()));
            let (field, value) = (field(constant.scalar), field(constant.scalar).decode(bits));
            let fill =
                if value.as_f64().is_nan() { Fill::Bits(field.bits, vec![bits]) } else { Fill::Values(vec![value]) };
            lines.push(format!("--spec {id}={fill}"));
        }
        let (mut job, mut pipeline) = (Job::default(), Pipeline::new(&shader.name, vec![stage]));
        job.shaders.push(shader);
        if let Some(push) = self.blocks.iter().find(|block| block.kind == Kind::Push) {
            pipeline.push_constants = push.bytes(0, push.size_with(0));
            pipeline.push_pointers = push.pointers(push.size_with(0));
            lines.extend(push.flags());
        }
        let mut layouts = self.add_buffers(&mut job, &mut pipeline, &mut lines);
        self.add_textures(&mut job, &mut pipeline, &mut lines);
        if is_draw {
            let scene = Scene {
                interface: &self.interface,
                size: self.frame,
                varyings: &self.varyings,
                states: &self.states,
                noise: self.noise,
            };
            layouts.extend(scene.add(&mut job, &mut pipeline)?);
            lines.extend(scene.flags());
            lines.insert(0, format!("--size {}x{}", self.frame[0], self.frame[1]));
        } else {
            let groups @ [x, y, z] = self.groups.unwrap_or([1; 3]);
            job.commands.push(Command::Dispatch { pipeline: 0, groups, timed: false });
            lines.insert(0, format!("--groups {x},{y},{z}"));
        }
        job.pipelines.push(pipeline);
        layouts.extend(self.paint_samples(&mut job)?);
        let states: Vec<_> = self
            .states
            .iter()
            .filter_map(ValueEnum::to_possible_value)
            .map(|state| state.get_name().to_owned())
            .collect();
        lines.extend((!states.is_empty()).then(|| format!("--state {}", states.join(","))));
        Ok(Made {
            job,
            interface: self.interface.clone(),
            layouts,
            flags: lines,
            warnings: Vec::new(),
            answers: Vec::new(),
        })
    }

    /// Returns an empty layout for each image that is painted and only read, as that is no output of the shader.
    fn paint_samples(&self, job: &mut Job) -> Result<Vec<(Resource, Layout)>, Error> {
        let (has, pipeline) = (|state| self.states.contains(&state), &job.pipelines[0]);
        let read = pipeline
            .bindings
            .iter()
            .filter(|binding| !binding.kind.is_storage())
            .flat_map(|binding| &binding.descriptors);
        let is_open = |image: &Image| {
            self.textures.iter().any(|(texture, own)| texture.is_open() && image.name.starts_with(&own.name))
        };
        let wants =
            |image: &Image| has(State::Samples) && image.samples > 1 && image.format.is_color() && is_open(image);
        let images =
            read.filter_map(
                |descriptor| if let &Descriptor::Image { image, .. } = descriptor { Some(image) } else { None },
            );
        let images = Vec::from_iter(images.filter(|&image| wants(&job.images[image])));
        let targets = pipeline.graphics.iter().filter(|_| has(State::Painted) && has(State::Multisampled));
        let all = Vec::from_iter(
            targets.flat_map(|state| state.colors.iter().flatten()).map(|target| target.image).chain(images.clone()),
        );
        samples::paint(job, &all)?;
        Ok(images.into_iter().map(|image| (Resource::Image(image), Layout::Views(Vec::new()))).collect())
    }

    /// Returns the layout of each buffer.
    fn add_buffers(&self, job: &mut Job, pipeline: &mut Pipeline, lines: &mut Vec<String>) -> Vec<(Resource, Layout)> {
        let mut layouts = Vec::new();
        for (block, binding, size) in self.buffers() {
            let kind =
                if block.kind == Kind::Uniform { DescriptorKind::UniformBuffer } else { DescriptorKind::StorageBuffer };
            let taken = job.buffers.iter().any(|buffer| buffer.name == block.names[0]);
            let name = if taken {
                format!("{}@{}.{}", block.names[0], binding.set, binding.binding)
            } else {
                block.names[0].clone()
            };
            // What may be written decides how to compare, where a binding has several views.
            let mut views: Vec<_> = self
                .blocks
                .iter()
                .filter_map(|view| Some((view, view.binding.as_ref().filter(|own| slot(own) == slot(binding))?)))
                .collect();
            views.sort_by_key(|(view, own)| (!own.writable, view.leaves.iter().all(|leaf| leaf.field.is_integer())));
            let layout = Layout::Views(views.iter().map(|(view, _)| view.ty.clone()).collect());
            bind(pipeline, binding, kind, |copy| {
                let resource = Resource::Buffer(job.buffers.len());
                layouts.push((resource, layout.clone()));
                job.buffers.push(buffer(copy_name(&name, binding, copy), block, copy, size));
                Descriptor::buffer(job.buffers.len() - 1)
            });
            lines.extend(block.flags());
        }
        for (index, block, size) in self.targets() {
            let is_taken = job.buffers.iter().any(|buffer| buffer.name == block.names[0]);
            let name = if is_taken { format!("{}@{index}", block.names[0]) } else { block.names[0].clone() };
            for copy in 0..block.copies {
                layouts.push((Resource::Buffer(job.buffers.len()), Layout::Views(vec![block.ty.clone()])));
                let name = if block.copies == 1 { name.clone() } else { format!("{name}[{copy}]") };
                let mut buffer = buffer(name, block, copy, size);
                buffer.address = Some(address(index, copy));
                job.buffers.push(buffer);
            }
            lines.extend(block.flags());
        }
        layouts
    }

    fn add_textures(&self, job: &mut Job, pipeline: &mut Pipeline, lines: &mut Vec<String>) {
        let sampler = |job: &mut Job, filter, compare| {
            let mut sampler = Sampler::default();
            (sampler.mag_filter, sampler.min_filter, sampler.compare) = (filter, filter, compare);
            let mode = self.states.iter().rev().find_map(|state| state.address_mode());
            sampler.address_modes = [mode.unwrap_or(AddressMode::ClampToEdge); 3];
            if self.textures.iter().any(|(texture, _)| texture.format.is_integer())
                && mode == Some(AddressMode::ClampToBorder)
            {
                // An integer image needs a border of its own kind.
                sampler.address_modes = [AddressMode::MirroredRepeat; 3];
            }
            if self.states.contains(&State::Mipmaps) {
                (sampler.mipmap_filter, sampler.max_lod) = (filter, 1000.0);
            }
            job.samplers.push(sampler);
            job.samplers.len() - 1
        };
        // Not every device can filter these.
        let filter = |texture: &Texture| {
            let first = texture.format.element().fields[0];
            if first.is_integer() || first.bits > 16 { Filter::Nearest } else { Filter::Linear }
        };
        for (texture, image) in &self.textures {
            let binding = &texture.binding;
            let has_sampler =
                self.interface.bindings.iter().any(|other| {
                    matches!(other.kind, BindingKind::Sampler) && other.used && slot(other) == slot(binding)
                });
            let kind = match (&binding.kind, texture.ty.dim) {
                (BindingKind::StorageImage(_), Dim::DimBuffer) => DescriptorKind::StorageTexelBuffer,
                (_, Dim::DimBuffer) => DescriptorKind::UniformTexelBuffer,
                (BindingKind::StorageImage(_), _) => DescriptorKind::StorageImage,
                (BindingKind::SampledImage(_), _) if !has_sampler => DescriptorKind::SampledImage,
                _ => DescriptorKind::CombinedImageSampler,
            };
            let compare = self.comparing.contains(&binding.id).then_some(CompareOp::LessOrEqual);
            let sampler =
                (kind == DescriptorKind::CombinedImageSampler).then(|| sampler(job, filter(texture), compare));
            bind(pipeline, binding, kind, |copy| {
                let mut image = image.clone();
                (image.name, image.data) = (copy_name(&image.name, binding, copy), texture.texels(&image, copy));
                if texture.ty.dim == Dim::DimBuffer {
                    let mut buffer = Buffer::new(image.name, image.data);
                    buffer.element = Some(image.format.element());
                    job.buffers.push(buffer);
                    return Descriptor::Texels { buffer: job.buffers.len() - 1, format: image.format };
                }
                job.images.push(image);
                Descriptor::Image { image: job.images.len() - 1, base_level: 0, sampler }
            });
            lines.push(texture.flag(self.frame));
        }
        let mut separate = self.textures.iter().filter(|(t, _)| matches!(t.binding.kind, BindingKind::SampledImage(_)));
        let nearest = separate.any(|(texture, _)| filter(texture) == Filter::Nearest);
        for binding in self.interface.bindings.iter().filter(|binding| matches!(binding.kind, BindingKind::Sampler)) {
            let compare = self.comparing.contains(&binding.id).then_some(CompareOp::LessOrEqual);
            let sampler = sampler(job, if nearest { Filter::Nearest } else { Filter::Linear }, compare);
            bind(pipeline, binding, DescriptorKind::Sampler, |_| Descriptor::Sampler(sampler));
        }
    }
}

fn buffer(name: String, block: &Block, copy: u32, size: u64) -> Buffer {
    let mut buffer = Buffer::new(name, block.bytes(copy, size));
    buffer.pointers = block.pointers(size);
    buffer
}

fn copy_name(name: &str, binding: &Binding, copy: u32) -> String {
    if binding.count == Some(1) { name.to_owned() } else { format!("{name}[{copy}]") }
}

/// Makes each descriptor of a binding, unless its place is taken.
fn bind(pipeline: &mut Pipeline, to: &Binding, kind: DescriptorKind, descriptor: impl FnMut(u32) -> Descriptor) {
    if pipeline.bindings.iter().all(|other| (other.set, other.binding) != slot(to)) {
        let descriptors = (0..copies(to)).map(descriptor).collect();
        pipeline.bindings.push(job::Binding { set: to.set, binding: to.binding, kind, descriptors });
    }
}

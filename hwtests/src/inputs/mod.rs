//! Makes a job for one shader: from what the user described, and for the rest from what the shader does.

mod block;
mod fill;
mod fit;
mod flags;
pub(crate) mod fullscreen;
pub(crate) mod npy;
mod probe;
mod texture;

use std::collections::BTreeMap;
use std::path::Path;

use spvhone_runtime::job::{
    self, AddressMode, Buffer, Command, CompareOp, Descriptor, DescriptorKind, Filter, Image, Pipeline, Requirement,
    Resource, Sampler, Shader, Stage, StageKind,
};
use spvhone_runtime::reflect::{self, Binding, BindingKind, Dim, ExecutionModel, Interface, Scalar};
use spvhone_runtime::{DeviceInfo, DeviceKind, Job};

use block::{Block, Kind};
use fill::Fill;
pub(crate) use fill::Noise;
pub use flags::Inputs;
use flags::{find, matching};
pub(crate) use flags::{from_comments, parse};
use texture::Texture;
pub(crate) use texture::read_rgba8;

use crate::layout::{Layout, field};
use crate::{Error, Executor, Workload};

/// The largest buffer, image or input file.
const MAX_RESOURCE_BYTES: u64 = 1 << 30;

/// The most that all of a job's buffers and images may take.
const MAX_JOB_BYTES: u64 = 2 << 30;

/// The descriptors in an array that has no length.
const OPEN_DESCRIPTORS: u32 = 16;

/// The most descriptors in one binding.
const MAX_DESCRIPTORS: u32 = 4096;

fn too_large(name: &str, size: u64) -> Error {
    Error::Input(format!("{name} would take {size} bytes, and the limit is {} MiB", MAX_RESOURCE_BYTES >> 20))
}

fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    crate::file::read(path, MAX_RESOURCE_BYTES, |size| too_large("the file", size).to_string())
}

/// Its name if it has one, `SET.BINDING`, and in set 0 the binding alone.
fn binding_names(binding: &Binding) -> Vec<String> {
    let name = Some(binding.name.clone()).filter(|name| !name.is_empty());
    let alone = (binding.set == 0).then(|| binding.binding.to_string());
    name.into_iter().chain([format!("{}.{}", binding.set, binding.binding)]).chain(alone).collect()
}

fn slot(binding: &Binding) -> (u32, u32) {
    (binding.set, binding.binding)
}

fn copies(binding: &Binding) -> u32 {
    binding.count.unwrap_or(OPEN_DESCRIPTORS)
}

/// Everything about a job's inputs, short of the bytes.
struct Plan {
    interface: Interface,
    spec: BTreeMap<u32, u64>,
    blocks: Vec<Block>,
    /// Each with its image, still without contents.
    textures: Vec<(Texture, Image)>,
    frame: [u32; 2],
    groups: Option<[u32; 3]>,
    subgroup_size: u32,
}

/// Makes the job, and returns the shader's interface with it.
pub(crate) fn build(
    shader: Shader,
    entry: Option<&str>,
    inputs: &Inputs,
    executor: &mut Executor,
) -> Result<(Workload, Interface), Error> {
    let device = executor.info().clone();
    let mut plan = Plan::new(&shader.words, entry, inputs, &device)?;
    let guessed = !plan.textures.is_empty()
        || plan.blocks.iter().any(|block| block.runtime_array().is_some() && block.length.is_none());
    let warnings = fit::fit(&shader.words, &mut plan, &device);
    plan.check_size(&device)?;
    let mut workload = plan.workload(shader)?;
    workload.warnings = warnings;
    workload.inputs.push(format!("--seed {}", inputs.seed.unwrap_or(1)));

    if inputs.robust.unwrap_or(guessed) {
        let images = (!plan.textures.is_empty()).then_some("robustImageAccess");
        for feature in images.into_iter().chain(["robustBufferAccess2"]) {
            if inputs.robust.is_some() || executor.supports(feature)? {
                workload.job.requirements.push(Requirement::Feature(feature.into()));
            }
        }
    }
    if workload.job.requirements.contains(&Requirement::Feature("robustBufferAccess2".into())) {
        workload.inputs.push("--robust".into());
    }
    Ok((workload, plan.interface))
}

/// The bits of each spec constant that a flag sets.
fn specialization(interface: &Interface, inputs: &Inputs) -> Result<BTreeMap<u32, u64>, Error> {
    let mut spec = BTreeMap::new();
    let mut constants = interface.spec_constants.clone();
    constants.dedup_by_key(|constant| constant.id);
    for (name, setting) in inputs.spec.iter().flat_map(|flag| &flag.0) {
        let names = |constant: &reflect::SpecConstant| {
            [constant.name.clone(), constant.id.to_string()].into_iter().filter(|name| !name.is_empty()).collect()
        };
        let constant = &constants[find("spec constant", name, &constants, names)?];
        let wrong = |cause: &str| Error::Input(format!("spec constant {name}: {cause}"));
        let bits = match Fill::parse(setting, field(constant.scalar)).map_err(|cause| wrong(&cause))? {
            Fill::Values(values) if values.len() == 1 => field(constant.scalar).encode(values[0]),
            _ => return Err(wrong("it takes one value")),
        };
        spec.insert(constant.id, if constant.scalar == Scalar::Bool { bits.min(1) } else { bits });
    }
    Ok(spec)
}

impl Plan {
    /// With what the flags say, and first guesses for the rest.
    fn new(words: &[u32], entry: Option<&str>, inputs: &Inputs, device: &DeviceInfo) -> Result<Self, Error> {
        let spec = specialization(&reflect::reflect(words, entry, &BTreeMap::new())?, inputs)?;
        let interface = reflect::reflect(words, entry, &spec)?;
        let is_draw = match interface.stage {
            ExecutionModel::GLCompute => false,
            ExecutionModel::Fragment => true,
            stage => return Err(Error::Unsupported(format!("a {stage:?} shader runs only as part of a script"))),
        };
        if is_draw && inputs.groups.is_some() {
            return Err(Error::Input("a fragment shader has no workgroups; --size sets its frame".into()));
        }
        if interface.workgroup_size.contains(&0) {
            return Err(Error::Input("a side of the workgroup is 0; set it with --spec".into()));
        }
        // One that is not used is bound for the sake of `--against`, unless its place is taken.
        let taken =
            |binding: &Binding| interface.bindings.iter().any(|other| other.used && slot(other) == slot(binding));
        let bound: Vec<_> = interface.bindings.iter().filter(|binding| binding.used || !taken(binding)).collect();
        let noise = Noise::new(inputs.seed.unwrap_or(1));

        let mut textures = Vec::new();
        for &binding in &bound {
            match binding.kind {
                _ if copies(binding) > MAX_DESCRIPTORS => {
                    return Err(Error::Input(format!("{} has more than {MAX_DESCRIPTORS} descriptors", binding.name)));
                }
                BindingKind::StorageImage(ty)
                | BindingKind::SampledImage(ty)
                | BindingKind::CombinedImageSampler(ty) => {
                    textures.push(Texture::new(binding, ty, noise));
                }
                BindingKind::StorageBuffer(_) | BindingKind::UniformBuffer(_) | BindingKind::Sampler => {}
                _ if !binding.used => {}
                _ => {
                    let kinds = "a subpass input or an acceleration structure";
                    return Err(Error::Unsupported(format!("no input can be made for {}, {kinds}", binding.name)));
                }
            }
        }
        for description in &inputs.image {
            let index = find("image", &description.name, &textures, |texture| texture.names.clone())?;
            textures[index].describe(description)?;
        }
        let first_size = textures.iter().find_map(|texture| texture.size).map(|[width, height, _]| [width, height]);
        let frame = inputs.size.or(first_size).unwrap_or([if device.kind == DeviceKind::Cpu { 256 } else { 1024 }; 2]);
        let known_frame = (is_draw || !textures.is_empty() || inputs.size.is_some()).then_some(frame);

        let push = interface.push_constants.iter().map(|push| (push.id, Kind::Push, None, &push.ty));
        let buffers = bound.iter().filter_map(|&binding| match &binding.kind {
            BindingKind::StorageBuffer(ty) => Some((binding.id, Kind::Storage, Some(binding), ty)),
            BindingKind::UniformBuffer(ty) => Some((binding.id, Kind::Uniform, Some(binding), ty)),
            _ => None,
        });
        let blocks =
            push.chain(buffers).map(|(id, kind, binding, ty)| Block::new(id, kind, binding, ty, noise, known_frame));
        let mut blocks = blocks.collect::<Result<Vec<_>, _>>()?;
        describe_blocks(&mut blocks, inputs)?;

        let textures = textures.into_iter().map(|texture| texture.image(frame).map(|image| (texture, image)));
        let (textures, groups) = (textures.collect::<Result<_, _>>()?, inputs.groups);
        Ok(Self { interface, spec, blocks, textures, frame, groups, subgroup_size: device.subgroup_size.max(1) })
    }

    /// The block that gives each binding its contents, and the size that all of the binding's views need.
    fn buffers(&self) -> Vec<(&Block, &Binding, u64)> {
        let bound: Vec<_> = self.blocks.iter().filter_map(|block| Some((block, block.binding.as_ref()?))).collect();
        let one = |views: &[(&'_ Block, &'_ Binding)]| {
            let described = views.iter().position(|(block, _)| block.described);
            let size = |block: &Block| block.size_with(block.length.unwrap_or(1));
            let fixed = views.iter().map(|(block, _)| block.size_with(1));
            let open =
                views.iter().filter(|(block, _)| described.is_none() || block.described).map(|(block, _)| size(block));
            (described.unwrap_or(0), fixed.chain(open).max().unwrap_or(0))
        };
        let by_slot = bound.chunk_by(|a, b| slot(a.1) == slot(b.1));
        by_slot
            .map(|views| (one(views), views))
            .map(|((main, size), views)| (views[main].0, views[main].1, size))
            .collect()
    }

    /// Refuses what is too large, before anything is allocated.
    fn check_size(&self, device: &DeviceInfo) -> Result<(), Error> {
        let (check_limit, limits) = (spvhone_runtime::Error::check_limit, &device.limits);
        if let Some(push) = &self.interface.push_constants {
            let what = "the size of the push constants".to_owned();
            check_limit(what, push.ty.size(), "maxPushConstantsSize", limits.push_constants)?;
        }
        let mut total: u64 =
            self.textures.iter().map(|(t, image)| image.byte_size() * u64::from(copies(&t.binding))).sum();
        for (block, binding, size) in self.buffers() {
            if size > MAX_RESOURCE_BYTES {
                return Err(too_large(&block.names[0], size));
            }
            total += size * u64::from(copies(binding));
        }
        if total > MAX_JOB_BYTES {
            return Err(Error::Input(format!(
                "the inputs would take {total} bytes, and the limit is {} MiB",
                MAX_JOB_BYTES >> 20
            )));
        }
        for (block, _, size) in self.buffers() {
            check_limit(
                format!("the size of {}", block.names[0]),
                size,
                "maxStorageBufferRange",
                limits.storage_range,
            )?;
        }
        Ok(())
    }

    fn workload(&self, shader: Shader) -> Result<Workload, Error> {
        let is_draw = self.interface.stage == ExecutionModel::Fragment;
        let mut stage =
            Stage::new(if is_draw { StageKind::Fragment } else { StageKind::Compute }, 0, &self.interface.entry);
        let mut lines = Vec::new();
        for (&id, &bits) in &self.spec {
            let constant =
                self.interface.spec_constants.iter().find(|constant| constant.id == id).expect("it was found");
            stage.specialization.push((id, bits.to_le_bytes()[..constant.scalar.size() as usize].to_vec()));
            lines.push(format!("--spec {id}={}", field(constant.scalar).decode(bits)));
        }
        let (mut job, mut pipeline) = (Job::default(), Pipeline::new(&shader.name, vec![stage]));
        job.shaders.push(shader);
        if let Some(push) = self.blocks.iter().find(|block| block.kind == Kind::Push) {
            pipeline.push_constants = push.bytes(0, push.size_with(0));
            lines.extend(push.flags());
        }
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
            // What was written decides how to compare, where a binding has several views.
            let mut views = self
                .blocks
                .iter()
                .filter(|view| view.binding.as_ref().is_some_and(|b| b.writable && slot(b) == slot(binding)));
            let written = views.next();
            bind(&mut pipeline, binding, kind, |copy| {
                let resource = Resource::Buffer(job.buffers.len());
                layouts.push((resource, Layout::Block(written.unwrap_or(block).ty.clone())));
                job.buffers.push(Buffer::new(copy_name(&name, binding, copy), block.bytes(copy, size)));
                Descriptor::buffer(job.buffers.len() - 1)
            });
            lines.extend(block.flags());
        }
        self.add_textures(&mut job, &mut pipeline, &mut lines);
        if is_draw {
            layouts.extend(fullscreen::add(&mut job, &mut pipeline, &self.interface, self.frame)?);
            lines.insert(0, format!("--size {}x{}", self.frame[0], self.frame[1]));
        } else {
            let groups @ [x, y, z] = self.groups.unwrap_or([1; 3]);
            job.commands.push(Command::Dispatch { pipeline: 0, groups, timed: false });
            lines.insert(0, format!("--groups {x},{y},{z}"));
        }
        job.pipelines.push(pipeline);
        let mut workload = Workload::from(job);
        workload.layouts.extend(layouts);
        workload.inputs = lines;
        Ok(workload)
    }

    fn add_textures(&self, job: &mut Job, pipeline: &mut Pipeline, lines: &mut Vec<String>) {
        let sampler = |job: &mut Job, filter, compare| {
            let mut sampler = Sampler::default();
            (sampler.mag_filter, sampler.min_filter, sampler.compare) = (filter, filter, compare);
            sampler.address_modes = [AddressMode::ClampToEdge; 3];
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
            let compare = texture.ty.depth.then_some(CompareOp::LessOrEqual);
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
            let sampler = sampler(job, if nearest { Filter::Nearest } else { Filter::Linear }, None);
            bind(pipeline, binding, DescriptorKind::Sampler, |_| Descriptor::Sampler(sampler));
        }
    }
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

fn describe_blocks(blocks: &mut [Block], inputs: &Inputs) -> Result<(), Error> {
    let (push, buffers) = blocks.split_at_mut(blocks.partition_point(|block| block.kind == Kind::Push));
    for description in &inputs.buffer {
        let names = |block: &Block| block.names.clone();
        // A binding's number names all its views; the first stands for them.
        let index = match matching(&description.name, buffers, names)[..] {
            [first, .., last]
                if buffers[first].binding.as_ref().map(slot) == buffers[last].binding.as_ref().map(slot) =>
            {
                first
            }
            _ => find("buffer", &description.name, buffers, names)?,
        };
        buffers[index].describe(description)?;
    }
    for (kind, blocks, flags) in [("push constant", push, &inputs.push), ("buffer member", buffers, &inputs.uniform)] {
        for (name, setting) in flags.iter().flat_map(|flag| &flag.0) {
            let leaves: Vec<_> =
                (0..blocks.len()).flat_map(|b| (0..blocks[b].leaves.len()).map(move |l| (b, l))).collect();
            let names = |&(block, leaf): &(usize, usize)| blocks[block].leaf_names(&blocks[block].leaves[leaf]);
            let (block, leaf) = leaves[find(kind, name, &leaves, names)?];
            blocks[block].assign(leaf, setting)?;
        }
    }
    Ok(())
}

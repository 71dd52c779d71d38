//! What one dispatch can reach, and its job without the contents.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type};
use spvhone_job::reflect::{self, BindingKind, Dim};
use spvhone_job::{self as job, DescriptorKind as Kind, Job, Requirement, StageKind, SubgroupSize};

use super::bound::{Bound, Groups};
use super::images::Part;
use super::regions::{self, Range, Region};
use super::resources::{Buffer, Resources, Sampler, format};
use super::sets::{Descriptor, Set, Slot, is_dynamic};
use crate::shaders::Program;
use crate::sync::lock;
use crate::vulkan::Gpu;

/// The most descriptors of one binding.
const MAX_DESCRIPTORS: u32 = 4096;

#[derive(Default)]
pub struct Plan {
    /// Its first buffers are the regions, and its images the parts.
    pub job: Job,
    pub ranges: Vec<Range>,
    pub regions: Vec<Region>,
    pub parts: Vec<Part>,
    /// The three counts of an indirect dispatch.
    pub counts: Option<Range>,
    /// Each binding that was read, with how often it had been written.
    pub versions: Vec<(Arc<Set>, u32, u64)>,
    /// Until the ranges are merged, a descriptor names its range, or one of these counted from the top.
    inline: Vec<job::Buffer>,
    /// For each range, the name of its binding.
    names: Vec<String>,
}

impl Plan {
    pub fn new(
        gpu: &Gpu,
        resources: &Resources,
        program: &Program,
        bound: &Bound,
        groups: Groups,
    ) -> Result<Plan, String> {
        let (interface, mut plan) = (program.interface()?, Plan::default());
        let counts = match groups {
            _ if program.has_descriptor_buffers => return Err("its descriptors lie in a descriptor buffer".into()),
            _ if bound.is_conditional => return Err("it runs under conditional rendering".into()),
            Groups::Based => return Err("it starts at another workgroup than the first".into()),
            Groups::Direct(counts) => counts,
            Groups::Indirect(buffer, offset) => {
                let buffer = resources.buffers.get(buffer).ok_or("its counts lie in an unknown buffer")?;
                plan.counts = Some(Range::new(buffer, offset, 12, false, None)?);
                [0; 3]
            }
        };
        let mut pipeline = plan.pipeline(program);
        pipeline.push_constants = bound.pushed(program);
        let used: Vec<_> = interface.bindings.iter().filter(|binding| binding.used).collect();
        for views in used.chunk_by(|a, b| (a.set, a.binding) == (b.set, b.binding)) {
            pipeline.bindings.push(plan.binding(bound, views)?);
        }
        if !interface.pointees.is_empty() {
            for (address, buffer) in resources.addressed() {
                plan.ranges.push(Range::new(buffer, 0, u64::MAX, true, Some(address))?);
            }
        }
        plan.place(&mut pipeline);
        plan.job.pipelines.push(pipeline);
        plan.job.commands.push(job::Command::Dispatch { pipeline: 0, groups: counts, timed: false });
        plan.job.optional = gpu.features.iter().cloned().map(Requirement::Feature).collect();
        Ok(plan)
    }

    fn pipeline(&mut self, program: &Program) -> job::Pipeline {
        use vk::PipelineShaderStageCreateFlags as Flags;
        let (source, name) = (&program.stages[0], program.describe().name);
        self.job.shaders.push(job::Shader { name: name.clone(), words: source.module.words.clone() });
        let mut stage = job::Stage::new(StageKind::Compute, 0, &source.entry);
        let declared = program.interface().map_or(&[][..], |interface| &interface.spec_constants);
        stage.specialization = source
            .constants
            .iter()
            .filter(|(id, _)| declared.iter().any(|constant| constant.id == *id))
            .cloned()
            .collect();
        stage.subgroup_size = source.subgroup_size.map(SubgroupSize::Exactly);
        stage.full_subgroups = source.flags.contains(Flags::REQUIRE_FULL_SUBGROUPS);
        stage.varying_subgroup_size = source.flags.contains(Flags::ALLOW_VARYING_SUBGROUP_SIZE);
        job::Pipeline::new(name, vec![stage])
    }

    /// From all the declarations of one binding.
    fn binding(&mut self, bound: &Bound, views: &[&reflect::Binding]) -> Result<job::Binding, String> {
        let reflect::Binding { set: number, binding, .. } = *views[0];
        let place = format!("set {number} binding {binding}");
        let unset = || format!("{place} is not bound through a descriptor set, or is null");
        let (set, offsets) = bound.sets.get(&number).ok_or_else(unset)?;
        let slot = set.layout.get(&binding).ok_or_else(unset)?;
        let contents = lock(&set.bindings).get(&binding).cloned().unwrap_or_default();
        self.versions.push((set.clone(), binding, contents.version));
        let name = Some(views[0].name.clone()).filter(|name| !name.is_empty()).unwrap_or(format!("{number}.{binding}"));
        let written = contents.descriptors.last_key_value().map_or(1, |(&last, _)| last + 1);
        if slot.kind == Type::INLINE_UNIFORM_BLOCK {
            let byte = |at| if let Some(&Descriptor::Byte(byte)) = contents.descriptors.get(&at) { byte } else { 0 };
            self.inline.push(job::Buffer::new(name, (0..slot.count).map(byte).collect()));
            let descriptors = vec![job::Descriptor::buffer(usize::MAX - (self.inline.len() - 1))];
            return Ok(job::Binding { set: number, binding, kind: Kind::UniformBuffer, descriptors });
        }
        let kind = kind(views, slot).ok_or_else(|| format!("{place} is of a kind that a job cannot hold"))?;
        let count = views.iter().map(|view| view.count.unwrap_or(written)).max().unwrap_or(1);
        if count > MAX_DESCRIPTORS {
            return Err(format!("{place} has more than {MAX_DESCRIPTORS} descriptors"));
        }
        let (is_writable, mut found) = (views.iter().any(|view| view.writable), Vec::new());
        for element in 0..count {
            let name = if count == 1 { name.clone() } else { format!("{name}[{element}]") };
            let shift = offsets.get(set.dynamic_before(binding) + element as usize).filter(|_| is_dynamic(slot.kind));
            let fixed = slot.samplers.get(element as usize).cloned().flatten();
            let mut descriptor = contents.descriptors.get(&element).cloned().unwrap_or(Descriptor::Other);
            match (&mut descriptor, fixed) {
                (Descriptor::Buffer { offset, .. }, _) => *offset += u64::from(shift.copied().unwrap_or(0)),
                (Descriptor::Image { sampler, .. }, Some(fixed)) => *sampler = Some(fixed),
                (_, sampler @ Some(_)) => {
                    descriptor = Descriptor::Image { view: None, layout: Default::default(), sampler }
                }
                _ => {}
            }
            found.push(self.descriptor(descriptor, kind, slot, is_writable, name)?);
        }
        // The shader does not use an element that is empty, so any other can stand in for it.
        let spare = found.iter().flatten().next().copied().ok_or_else(unset)?;
        let descriptors = found.into_iter().map(|descriptor| descriptor.unwrap_or(spare)).collect();
        Ok(job::Binding { set: number, binding, kind, descriptors })
    }

    /// `None` for one that is empty, or whose resource has gone.
    fn descriptor(
        &mut self,
        descriptor: Descriptor,
        kind: Kind,
        slot: &Slot,
        is_writable: bool,
        name: String,
    ) -> Result<Option<job::Descriptor>, String> {
        Ok(Some(match descriptor {
            Descriptor::Buffer { buffer, offset, range } if let Some(buffer) = Buffer::alive(&buffer) => {
                let (buffer, range) = self.range(Range::new(buffer, offset, range, is_writable, None)?, name);
                job::Descriptor::Buffer { buffer, offset: 0, range: Some(range), dynamic_offset: 0 }
            }
            Descriptor::Texels(Some(view)) if let Some(buffer) = Buffer::alive(&view.buffer) => {
                let format = format(view.format)?;
                let (buffer, size) = self.range(Range::new(buffer, view.offset, view.range, is_writable, None)?, name);
                job::Descriptor::TexelRange {
                    buffer,
                    format,
                    offset: 0,
                    range: size - size % format.element().stride as u64,
                }
            }
            Descriptor::Image { sampler: Some(sampler), .. } if kind == Kind::Sampler => {
                job::Descriptor::Sampler(self.sampler(&sampler)?)
            }
            Descriptor::Image { view: Some(view), layout, sampler } if kind != Kind::Sampler => {
                // An element that the shader does not use may be in any layout, which a change of it would destroy.
                if slot.may_be_partly_bound && layout != vk::ImageLayout::GENERAL {
                    return Err("it has a partly bound array of images".into());
                }
                let image = self.part(Part::new(&view, layout, kind == Kind::StorageImage, &name)?, is_writable)?;
                let sampler =
                    sampler.filter(|_| kind == Kind::CombinedImageSampler).map(|sampler| self.sampler(&sampler));
                job::Descriptor::Image { image, base_level: 0, sampler: sampler.transpose()? }
            }
            _ => return Ok(None),
        }))
    }

    fn range(&mut self, range: Range, name: String) -> (usize, u64) {
        self.names.push(name);
        (self.ranges.len(), self.ranges.push_mut(range).size)
    }

    fn part(&mut self, part: Part, is_writable: bool) -> Result<usize, String> {
        let index = self.parts.iter().position(|other| other.is_same(&part)).unwrap_or(self.parts.len());
        if index == self.parts.len() {
            self.job.images.push(part.shape.clone());
            self.parts.push(part);
        }
        self.parts[index].is_writable |= is_writable;
        let own = &self.parts[index];
        let clashes =
            |other: &Part| !other.is_same(own) && other.overlaps(own) && (other.is_writable || own.is_writable);
        if self.parts.iter().any(clashes) {
            Err("it writes an image that it also has in another view".into())
        } else {
            Ok(index)
        }
    }

    fn sampler(&mut self, sampler: &Sampler) -> Result<usize, String> {
        self.job.samplers.push(sampler.clone().ok_or("it has a sampler with a bias, a reduction or a custom border")?);
        Ok(self.job.samplers.len() - 1)
    }

    /// Makes the job's buffers, and points the descriptors at them.
    fn place(&mut self, pipeline: &mut job::Pipeline) {
        let (regions, places) = regions::merge(&self.ranges);
        let mut names = vec![None; regions.len()];
        self.names.iter().zip(&places).for_each(|(name, &(region, _))| _ = names[region].get_or_insert(name));
        for (index, name) in names.into_iter().enumerate() {
            let is_taken = |name: &&String| self.job.buffers.iter().any(|other| other.name == **name);
            let name = name.map_or(format!("memory{index}"), |name| {
                if is_taken(&name) { format!("{name}@{index}") } else { name.clone() }
            });
            self.job.buffers.push(job::Buffer::new(name, Vec::new()));
        }
        for descriptor in pipeline.bindings.iter_mut().flat_map(|binding| &mut binding.descriptors) {
            if let job::Descriptor::Buffer { buffer, offset, .. } | job::Descriptor::TexelRange { buffer, offset, .. } =
                descriptor
            {
                (*buffer, *offset) =
                    places.get(*buffer).copied().unwrap_or_else(|| (regions.len() + (usize::MAX - *buffer), 0));
            }
        }
        self.job.buffers.append(&mut self.inline);
        self.regions = regions;
    }
}

/// By what the shader declares, since a mutable descriptor's layout does not tell.
fn kind(views: &[&reflect::Binding], slot: &Slot) -> Option<Kind> {
    let has_image = views.iter().any(|view| !matches!(view.kind, BindingKind::Sampler));
    Some(match views[0].kind {
        _ if slot.kind == Type::COMBINED_IMAGE_SAMPLER && has_image => Kind::CombinedImageSampler,
        BindingKind::StorageBuffer(_) => Kind::StorageBuffer,
        BindingKind::UniformBuffer(_) => Kind::UniformBuffer,
        BindingKind::StorageImage(image) if image.dim == Dim::DimBuffer => Kind::StorageTexelBuffer,
        BindingKind::SampledImage(image) if image.dim == Dim::DimBuffer => Kind::UniformTexelBuffer,
        BindingKind::StorageImage(_) => Kind::StorageImage,
        BindingKind::SampledImage(_) => Kind::SampledImage,
        BindingKind::Sampler => Kind::Sampler,
        _ => return None,
    })
}

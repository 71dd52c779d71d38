//! Pipeline layouts, and descriptor sets that point at a job's resources.

use std::sync::Arc;

use ash::vk;
use spvhone_job::{self as job, Binding, Descriptor, Error};

use super::logical::Owned;
use super::memory::Resources;
use super::{Doing, Logical, unknown};

fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(binding.kind as i32)
}

pub struct Layout {
    pub raw: Owned<vk::PipelineLayout>,
    /// The stages that see every binding and the push constants.
    pub stages: vk::ShaderStageFlags,
    sets: Vec<Owned<vk::DescriptorSetLayout>>,
}

impl Layout {
    /// Needs only the number and type of each binding's descriptors, not what they refer to.
    pub fn new(device: &Arc<Logical>, pipeline: &job::Pipeline) -> Result<Layout, Error> {
        let stages = pipeline.stages.iter().fold(Default::default(), |all, stage| all | stage.kind.vk());
        let mut sets = Vec::new();
        for set in 0..pipeline.bindings.iter().map(|binding| binding.set + 1).max().unwrap_or(0) {
            let bindings = pipeline.bindings.iter().filter(|binding| binding.set == set).map(|binding| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(binding.binding)
                    .descriptor_type(descriptor_type(binding))
                    .descriptor_count(binding.descriptors.len() as u32)
                    .stage_flags(stages)
            });
            let bindings: Vec<_> = bindings.collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: the bindings are distinct and within the device's limits.
            sets.push(device.own(unsafe { device.raw.create_descriptor_set_layout(&info, None) })?);
        }
        let handles: Vec<_> = sets.iter().map(|set| **set).collect();
        let size = pipeline.push_constants.len().next_multiple_of(4) as u32;
        let range = (size > 0).then_some(vk::PushConstantRange { stage_flags: stages, offset: 0, size });
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&handles).push_constant_ranges(range.as_slice());
        // SAFETY: the sets and the range are within the device's limits.
        let raw = device.own(unsafe { device.raw.create_pipeline_layout(&info, None) })?;
        Ok(Layout { raw, stages, sets })
    }
}

#[derive(Default)]
pub struct Sets {
    pub raw: Vec<vk::DescriptorSet>,
    pub dynamic_offsets: Vec<u32>,
    pool: Option<Owned<vk::DescriptorPool>>,
    image_views: Vec<Owned<vk::ImageView>>,
    buffer_views: Vec<Owned<vk::BufferView>>,
}

impl Sets {
    pub fn new(layout: &Layout, bindings: &[Binding], resources: &Resources) -> Result<Sets, Error> {
        let (device, mut sets) = (&layout.raw.device, Sets::default());
        if bindings.is_empty() {
            return Ok(sets);
        }
        let sizes = bindings.iter().map(|binding| vk::DescriptorPoolSize {
            ty: descriptor_type(binding),
            descriptor_count: binding.descriptors.len() as u32,
        });
        let sizes: Vec<_> = sizes.collect();
        let layouts: Vec<_> = layout.sets.iter().map(|set| **set).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
        // SAFETY: the pool has room for exactly these sets.
        unsafe {
            let pool = sets.pool.insert(device.own(device.raw.create_descriptor_pool(&info, None))?);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(**pool).set_layouts(&layouts);
            sets.raw = device.raw.allocate_descriptor_sets(&info).doing("allocate descriptor sets")?;
        }
        // Vulkan takes dynamic offsets in this order.
        let mut bindings: Vec<_> = bindings.iter().collect();
        bindings.sort_by_key(|binding| (binding.set, binding.binding));
        for binding in bindings {
            for index in 0..binding.descriptors.len() {
                sets.write(device, binding, index, resources)?;
            }
        }
        Ok(sets)
    }

    fn write(
        &mut self,
        device: &Arc<Logical>,
        binding: &Binding,
        index: usize,
        resources: &Resources,
    ) -> Result<(), Error> {
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.raw[binding.set as usize])
            .dst_binding(binding.binding)
            .dst_array_element(index as u32)
            .descriptor_type(descriptor_type(binding));
        // SAFETY: the descriptor suits the binding's type, and the set is not in use yet.
        let update = |write: vk::WriteDescriptorSet| unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        match binding.descriptors[index] {
            Descriptor::Buffer { buffer, offset, range, dynamic_offset } => {
                let buffer = &resources.buffers[buffer];
                let range = range.unwrap_or(buffer.size - offset - u64::from(dynamic_offset));
                self.dynamic_offsets.extend(binding.kind.is_dynamic().then_some(dynamic_offset));
                update(write.buffer_info(&[vk::DescriptorBufferInfo { buffer: *buffer.raw, offset, range }]));
            }
            descriptor @ (Descriptor::Texels { buffer, format } | Descriptor::TexelRange { buffer, format, .. }) => {
                let (offset, range) = match descriptor {
                    Descriptor::TexelRange { offset, range, .. } => (offset, range),
                    _ => (0, vk::WHOLE_SIZE),
                };
                let info = vk::BufferViewCreateInfo::default()
                    .buffer(*resources.buffers[buffer].raw)
                    .format(format.vk())
                    .offset(offset)
                    .range(range);
                // SAFETY: the device supports the format in texel buffers.
                let view = device.own(unsafe { device.raw.create_buffer_view(&info, None) })?;
                update(write.texel_buffer_view(&[*view]));
                self.buffer_views.push(view);
            }
            Descriptor::Image { image, base_level, sampler } => {
                let view = resources.images[image].shader_view(base_level)?;
                update(write.image_info(&[vk::DescriptorImageInfo {
                    sampler: sampler.map_or(vk::Sampler::null(), |sampler| *resources.samplers[sampler]),
                    image_view: *view,
                    image_layout: vk::ImageLayout::GENERAL,
                }]));
                self.image_views.push(view);
            }
            Descriptor::Sampler(sampler) => {
                update(write.image_info(&[vk::DescriptorImageInfo::default().sampler(*resources.samplers[sampler])]));
            }
            other => return Err(unknown(other)),
        }
        Ok(())
    }
}

//! A job against a device's limits, after specialization. Image sizes are checked where images are created.

use std::fmt::Display;

use ash::vk;
use spvhone_job::reflect::Interface;
use spvhone_job::*;

use crate::vulkan::Physical;

pub(super) fn check(job: &Job, interfaces: &[Vec<Interface>], device: &Physical) -> Result<(), Error> {
    let limits = &device.limits;
    for (pipeline, interfaces) in job.layouts().iter().zip(interfaces) {
        counts(pipeline, limits)?;
        match &pipeline.graphics {
            Some(state) => graphics(&pipeline.name, state, limits)?,
            None => workgroup(pipeline, &interfaces[0], device)?,
        }
    }
    for (_, used) in job.uses() {
        for binding in &used.bindings {
            binding.descriptors.iter().try_for_each(|descriptor| range(job, binding.kind, descriptor, limits))?;
        }
    }
    let writable = job.writable();
    for groups in job.all_commands().filter_map(Command::groups) {
        let groups = match groups {
            Groups::Direct(groups) => groups,
            Groups::Indirect { buffer, offset } if !writable.contains(&Resource::Buffer(buffer)) => {
                let words = job.buffers[buffer].data[offset as usize..].as_chunks().0;
                [0, 1, 2].map(|axis| u32::from_le_bytes(words[axis]))
            }
            _ => continue,
        };
        for ((axis, groups), allowed) in "xyz".chars().zip(groups).zip(limits.max_compute_work_group_count) {
            let what = format_args!("the number of workgroups along {axis}");
            Error::check_limit(what, groups, "maxComputeWorkGroupCount", allowed)?;
        }
    }
    Ok(())
}

fn aligned(offset: u64, alignment: u64) -> Result<(), Error> {
    let problem = || Error::Unsupported(format!("a buffer offset of {offset} (it needs multiples of {alignment})"));
    offset.is_multiple_of(alignment).then_some(()).ok_or_else(problem)
}

fn check_all(owner: impl Display, rows: &[(&str, u64, &str, u32)]) -> Result<(), Error> {
    rows.iter().try_for_each(|&(what, needed, limit, allowed)| {
        Error::check_limit(format_args!("the {what} of {owner}"), needed, limit, allowed)
    })
}

#[rustfmt::skip]
fn counts(pipeline: &Pipeline, l: &vk::PhysicalDeviceLimits) -> Result<(), Error> {
    use DescriptorKind::*;
    let count = |kinds: &[DescriptorKind]| {
        pipeline.bindings.iter().filter(|b| kinds.contains(&b.kind)).map(|b| b.descriptors.len() as u64).sum()
    };
    let sets = pipeline.bindings.iter().map(|binding| u64::from(binding.set) + 1).max().unwrap_or(0);
    check_all(&pipeline.name, &[
        ("number of descriptor sets", sets, "maxBoundDescriptorSets", l.max_bound_descriptor_sets),
        ("push constant size", pipeline.push_constants.len() as u64, "maxPushConstantsSize", l.max_push_constants_size),
        ("number of storage buffers", count(&[StorageBuffer, StorageBufferDynamic]),
            "maxPerStageDescriptorStorageBuffers", l.max_per_stage_descriptor_storage_buffers),
        ("number of uniform buffers", count(&[UniformBuffer, UniformBufferDynamic]),
            "maxPerStageDescriptorUniformBuffers", l.max_per_stage_descriptor_uniform_buffers),
        ("number of dynamic storage buffers", count(&[StorageBufferDynamic]),
            "maxDescriptorSetStorageBuffersDynamic", l.max_descriptor_set_storage_buffers_dynamic),
        ("number of dynamic uniform buffers", count(&[UniformBufferDynamic]),
            "maxDescriptorSetUniformBuffersDynamic", l.max_descriptor_set_uniform_buffers_dynamic),
        ("number of samplers", count(&[Sampler, CombinedImageSampler]),
            "maxPerStageDescriptorSamplers", l.max_per_stage_descriptor_samplers),
        ("number of sampled images", count(&[SampledImage, CombinedImageSampler, UniformTexelBuffer]),
            "maxPerStageDescriptorSampledImages", l.max_per_stage_descriptor_sampled_images),
        ("number of storage images", count(&[StorageImage, StorageTexelBuffer]),
            "maxPerStageDescriptorStorageImages", l.max_per_stage_descriptor_storage_images),
    ])
}

fn range(job: &Job, kind: DescriptorKind, descriptor: &Descriptor, l: &vk::PhysicalDeviceLimits) -> Result<(), Error> {
    let texels = |buffer: usize, format: Format, bytes: u64| {
        let count = bytes / format.element().stride as u64;
        let row = ("number of texels", count, "maxTexelBufferElements", l.max_texel_buffer_elements);
        check_all(&job.buffers[buffer].name, &[row])
    };
    match *descriptor {
        Descriptor::Buffer { buffer, offset, range, dynamic_offset } => {
            let Buffer { name, data, .. } = &job.buffers[buffer];
            let (limit, allowed, alignment) = match kind.is_storage() {
                true => ("maxStorageBufferRange", l.max_storage_buffer_range, l.min_storage_buffer_offset_alignment),
                false => ("maxUniformBufferRange", l.max_uniform_buffer_range, l.min_uniform_buffer_offset_alignment),
            };
            aligned(offset, alignment).and(aligned(dynamic_offset.into(), alignment))?;
            let range = range.unwrap_or(data.len() as u64 - offset - u64::from(dynamic_offset));
            check_all(name, &[("size in bytes", range, limit, allowed)])
        }
        Descriptor::Texels { buffer, format } => texels(buffer, format, job.buffers[buffer].data.len() as u64),
        Descriptor::TexelRange { buffer, format, offset, range } => {
            aligned(offset, l.min_texel_buffer_offset_alignment).and(texels(buffer, format, range))
        }
        _ => Ok(()),
    }
}

fn workgroup(pipeline: &Pipeline, interface: &Interface, device: &Physical) -> Result<(), Error> {
    let (name, stage, l) = (&pipeline.name, &pipeline.stages[0], &device.limits);
    let [x, y, z] = interface.workgroup_size.map(u64::from);
    let invocations = (x * y).saturating_mul(z);
    if invocations == 0 {
        return Err(Error::Invalid(format!("the workgroup size of {name} is {x}x{y}x{z}")));
    }
    check_all(
        name,
        &[
            ("workgroup size along x", x, "maxComputeWorkGroupSize", l.max_compute_work_group_size[0]),
            ("workgroup size along y", y, "maxComputeWorkGroupSize", l.max_compute_work_group_size[1]),
            ("workgroup size along z", z, "maxComputeWorkGroupSize", l.max_compute_work_group_size[2]),
            ("workgroup size", invocations, "maxComputeWorkGroupInvocations", l.max_compute_work_group_invocations),
            ("shared memory", interface.shared_memory, "maxComputeSharedMemorySize", l.max_compute_shared_memory_size),
        ],
    )?;
    let subgroup = match stage.subgroup_size {
        Some(size) => device.subgroup_size(size),
        None if stage.varying_subgroup_size => device.subgroup_size(SubgroupSize::Max),
        None => device.info.subgroup_size,
    };
    if stage.subgroup_size.is_some() {
        let subgroups = invocations.div_ceil(subgroup.max(1).into());
        check_all(
            name,
            &[("number of subgroups", subgroups, "maxComputeWorkgroupSubgroups", device.workgroup_subgroups)],
        )?;
    }
    if stage.full_subgroups && !x.is_multiple_of(subgroup.into()) {
        return Err(Error::Unsupported(format!(
            "full subgroups in a workgroup {x} wide (its subgroups have {subgroup})"
        )));
    }
    Ok(())
}

#[rustfmt::skip]
fn graphics(name: &str, state: &Graphics, l: &vk::PhysicalDeviceLimits) -> Result<(), Error> {
    let most = |of: fn(&Attribute) -> u64| state.attributes.iter().map(of).max().unwrap_or(0);
    let patch = if state.topology == Topology::PatchList { state.patch_control_points } else { 0 };
    let [width, height] = state.viewport.map_or([0; 2], |viewport| viewport.size.map(|length| length.abs() as u64));
    check_all(name, &[
        ("framebuffer width", state.size[0].into(), "maxFramebufferWidth", l.max_framebuffer_width),
        ("framebuffer height", state.size[1].into(), "maxFramebufferHeight", l.max_framebuffer_height),
        ("viewport width", width, "maxViewportDimensions", l.max_viewport_dimensions[0]),
        ("viewport height", height, "maxViewportDimensions", l.max_viewport_dimensions[1]),
        ("number of colour attachments", state.colors.len() as u64, "maxColorAttachments", l.max_color_attachments),
        ("number of vertex buffers", state.attributes.len() as u64, "maxVertexInputBindings", l.max_vertex_input_bindings),
        ("number of vertex locations", most(|attribute| u64::from(attribute.location) + 1),
            "maxVertexInputAttributes", l.max_vertex_input_attributes),
        ("vertex stride", most(|attribute| attribute.stride.into()),
            "maxVertexInputBindingStride", l.max_vertex_input_binding_stride),
        ("patch size", patch.into(), "maxTessellationPatchSize", l.max_tessellation_patch_size),
    ])
}

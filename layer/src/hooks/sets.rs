//! Follows descriptor sets, with their layouts, pools and templates.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk;

use super::{Allocator, Hook, hooks, made};
use crate::capture::sets::{self, Set, Template};
use crate::device::Device;
use crate::journal::guard;
use crate::sync::lock;
use crate::vulkan::raw;

pub const HOOKS: &[Hook] = hooks! {
    PFN_vkCreateDescriptorSetLayout create_layout, PFN_vkDestroyDescriptorSetLayout destroy_layout,
    PFN_vkCreatePipelineLayout create_pipeline_layout, PFN_vkDestroyPipelineLayout destroy_pipeline_layout,
    PFN_vkCreateDescriptorUpdateTemplate create_template, PFN_vkDestroyDescriptorUpdateTemplate destroy_template,
    PFN_vkAllocateDescriptorSets allocate, PFN_vkFreeDescriptorSets free,
    PFN_vkResetDescriptorPool reset_pool, PFN_vkDestroyDescriptorPool destroy_pool,
    PFN_vkUpdateDescriptorSets update, PFN_vkUpdateDescriptorSetWithTemplate update_from,
};

unsafe extern "system" fn create_layout(
    handle: vk::Device,
    info: *const vk::DescriptorSetLayoutCreateInfo,
    allocator: Allocator,
    layout: *mut vk::DescriptorSetLayout,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().create_descriptor_set_layout)(handle, info, allocator, layout), || {
        device.sets.layouts.insert(*layout, Arc::new(sets::layout(&device.resources, &*info)));
    })
}

unsafe extern "system" fn destroy_layout(handle: vk::Device, layout: vk::DescriptorSetLayout, allocator: Allocator) {
    let device = Device::of(handle);
    device.sets.layouts.remove(layout);
    (device.gpu.raw.fp_v1_0().destroy_descriptor_set_layout)(handle, layout, allocator);
}

unsafe extern "system" fn create_pipeline_layout(
    handle: vk::Device,
    info: *const vk::PipelineLayoutCreateInfo,
    allocator: Allocator,
    layout: *mut vk::PipelineLayout,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().create_pipeline_layout)(handle, info, allocator, layout), || {
        let sets =
            raw::slice((*info).p_set_layouts, (*info).set_layout_count).iter().map(|&set| device.sets.layouts.get(set));
        device.sets.pipeline_layouts.insert(*layout, sets.collect());
    })
}

unsafe extern "system" fn destroy_pipeline_layout(
    handle: vk::Device,
    layout: vk::PipelineLayout,
    allocator: Allocator,
) {
    let device = Device::of(handle);
    device.sets.pipeline_layouts.remove(layout);
    (device.gpu.raw.fp_v1_0().destroy_pipeline_layout)(handle, layout, allocator);
}

unsafe extern "system" fn create_template(
    handle: vk::Device,
    info: *const vk::DescriptorUpdateTemplateCreateInfo,
    allocator: Allocator,
    template: *mut vk::DescriptorUpdateTemplate,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_1().create_descriptor_update_template)(handle, info, allocator, template), || {
        let entries = raw::slice((*info).p_descriptor_update_entries, (*info).descriptor_update_entry_count).to_vec();
        let is_compute = (*info).pipeline_bind_point == vk::PipelineBindPoint::COMPUTE;
        device.sets.templates.insert(*template, Arc::new(Template { entries, is_compute }));
    })
}

unsafe extern "system" fn destroy_template(
    handle: vk::Device,
    template: vk::DescriptorUpdateTemplate,
    allocator: Allocator,
) {
    let device = Device::of(handle);
    device.sets.templates.remove(template);
    (device.gpu.raw.fp_v1_1().destroy_descriptor_update_template)(handle, template, allocator);
}

unsafe extern "system" fn allocate(
    handle: vk::Device,
    info: *const vk::DescriptorSetAllocateInfo,
    out: *mut vk::DescriptorSet,
) -> vk::Result {
    let (device, count) = (Device::of(handle), (*info).descriptor_set_count);
    made((device.gpu.raw.fp_v1_0().allocate_descriptor_sets)(handle, info, out), || {
        let pool = device.sets.pools.get((*info).descriptor_pool).unwrap_or_default();
        for (&set, &layout) in raw::slice(out, count).iter().zip(raw::slice((*info).p_set_layouts, count)) {
            device.sets.sets.insert(set, Set::new(device.sets.layouts.get(layout).unwrap_or_default()));
            lock(&pool).insert(set);
        }
        device.sets.pools.insert((*info).descriptor_pool, pool);
    })
}

unsafe extern "system" fn free(
    handle: vk::Device,
    pool: vk::DescriptorPool,
    count: u32,
    sets: *const vk::DescriptorSet,
) -> vk::Result {
    let device = Device::of(handle);
    for set in raw::slice(sets, count) {
        device.sets.pools.get(pool).inspect(|pool| _ = lock(pool).remove(set));
        device.sets.sets.remove(*set);
    }
    (device.gpu.raw.fp_v1_0().free_descriptor_sets)(handle, pool, count, sets)
}

fn forget_pool(device: &Device, pool: vk::DescriptorPool) {
    device.sets.pools.remove(pool).inspect(|pool| lock(pool).iter().for_each(|&set| _ = device.sets.sets.remove(set)));
}

unsafe extern "system" fn reset_pool(
    handle: vk::Device,
    pool: vk::DescriptorPool,
    flags: vk::DescriptorPoolResetFlags,
) -> vk::Result {
    let device = Device::of(handle);
    forget_pool(&device, pool);
    (device.gpu.raw.fp_v1_0().reset_descriptor_pool)(handle, pool, flags)
}

unsafe extern "system" fn destroy_pool(handle: vk::Device, pool: vk::DescriptorPool, allocator: Allocator) {
    let device = Device::of(handle);
    forget_pool(&device, pool);
    (device.gpu.raw.fp_v1_0().destroy_descriptor_pool)(handle, pool, allocator);
}

unsafe extern "system" fn update(
    handle: vk::Device,
    write_count: u32,
    writes: *const vk::WriteDescriptorSet,
    copy_count: u32,
    copies: *const vk::CopyDescriptorSet,
) {
    let device = Device::of(handle);
    guard(|| {
        let known = &device.sets.sets;
        for write in raw::slice(writes, write_count) {
            known.get(write.dst_set).inspect(|set| set.update(&device.resources, write));
        }
        for copy in raw::slice(copies, copy_count) {
            known.get(copy.dst_set).zip(known.get(copy.src_set)).inspect(|(to, from)| to.copy(from, copy));
        }
    });
    (device.gpu.raw.fp_v1_0().update_descriptor_sets)(handle, write_count, writes, copy_count, copies);
}

unsafe extern "system" fn update_from(
    handle: vk::Device,
    set: vk::DescriptorSet,
    template: vk::DescriptorUpdateTemplate,
    data: *const c_void,
) {
    let device = Device::of(handle);
    if let Some((set, template)) = device.sets.sets.get(set).zip(device.sets.templates.get(template)) {
        guard(|| set.update_from(&device.resources, &template, data.cast()));
    }
    (device.gpu.raw.fp_v1_1().update_descriptor_set_with_template)(handle, set, template, data);
}

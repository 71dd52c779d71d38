//! The life of command buffers, and the render passes that decide how many queries a timestamp takes.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::{Allocator, Hook, hooks, made, with_recording};
use crate::device::{CommandPool, Device};
use crate::journal::{self, SETTINGS, guard};
use crate::sync::lock;
use crate::timing::Recording;
use crate::vulkan::raw;

pub const HOOKS: &[Hook] = hooks! {
    PFN_vkCreateCommandPool create_pool, PFN_vkResetCommandPool reset_pool, PFN_vkDestroyCommandPool destroy_pool,
    PFN_vkAllocateCommandBuffers allocate, PFN_vkFreeCommandBuffers free, PFN_vkResetCommandBuffer reset,
    PFN_vkBeginCommandBuffer begin, PFN_vkEndCommandBuffer end, PFN_vkCmdExecuteCommands execute,
    PFN_vkCreateRenderPass create_pass, PFN_vkCreateRenderPass2 create_pass2, PFN_vkCmdBeginRendering begin_rendering,
};

unsafe extern "system" fn create_pool(
    handle: vk::Device,
    info: *const vk::CommandPoolCreateInfo,
    allocator: Allocator,
    pool: *mut vk::CommandPool,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().create_command_pool)(handle, info, allocator, pool), || {
        let (index, is_protected) =
            ((*info).queue_family_index, (*info).flags.contains(vk::CommandPoolCreateFlags::PROTECTED));
        let family = &device.gpu.families[index as usize];
        let can_time = family.timestamp_valid_bits > 0 && !is_protected && SETTINGS.mode.times();
        if !can_time
            && SETTINGS.mode.times()
            && family.queue_flags.intersects(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS)
        {
            journal::note("work on a protected queue, or on one without timestamps, is not seen");
        }
        device
            .pools
            .insert(*pool, Arc::new(CommandPool { family: can_time.then_some(index), buffers: Mutex::default() }));
    })
}

unsafe extern "system" fn reset_pool(
    handle: vk::Device,
    pool: vk::CommandPool,
    flags: vk::CommandPoolResetFlags,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().reset_command_pool)(handle, pool, flags), || {
        let buffers = device.pools.get(pool).map(|pool| lock(&pool.buffers).clone()).unwrap_or_default();
        buffers.into_iter().for_each(|commands| _ = with_recording(&device, commands, Recording::reset));
    })
}

// A handle is forgotten before the driver may give it to another thread, and what it held is dropped after.
unsafe extern "system" fn destroy_pool(handle: vk::Device, pool: vk::CommandPool, allocator: Allocator) {
    let device = Device::of(handle);
    let buffers = device.pools.remove(pool).map(|pool| lock(&pool.buffers).clone()).unwrap_or_default();
    let recordings: Vec<_> = buffers.into_iter().map(|commands| device.recordings.remove(commands)).collect();
    (device.gpu.raw.fp_v1_0().destroy_command_pool)(handle, pool, allocator);
    guard(|| drop(recordings));
}

unsafe extern "system" fn allocate(
    handle: vk::Device,
    info: *const vk::CommandBufferAllocateInfo,
    out: *mut vk::CommandBuffer,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().allocate_command_buffers)(handle, info, out), || {
        let Some(pool) = device.pools.get((*info).command_pool) else { return };
        for &commands in raw::slice(out, (*info).command_buffer_count) {
            let recording = Recording::new(pool.family, (*info).level == vk::CommandBufferLevel::SECONDARY);
            device.recordings.insert(commands, Arc::new(Mutex::new(recording)));
            lock(&pool.buffers).insert(commands);
        }
    })
}

unsafe extern "system" fn free(handle: vk::Device, pool: vk::CommandPool, count: u32, first: *const vk::CommandBuffer) {
    let (device, buffers) = (Device::of(handle), raw::slice(first, count));
    device
        .pools
        .get(pool)
        .into_iter()
        .for_each(|pool| buffers.iter().for_each(|commands| _ = lock(&pool.buffers).remove(commands)));
    let recordings: Vec<_> = buffers.iter().map(|&commands| device.recordings.remove(commands)).collect();
    (device.gpu.raw.fp_v1_0().free_command_buffers)(handle, pool, count, first);
    guard(|| drop(recordings));
}

unsafe extern "system" fn reset(commands: vk::CommandBuffer, flags: vk::CommandBufferResetFlags) -> vk::Result {
    let device = Device::of(commands);
    made((device.gpu.raw.fp_v1_0().reset_command_buffer)(commands, flags), || {
        _ = with_recording(&device, commands, Recording::reset)
    })
}

unsafe extern "system" fn begin(commands: vk::CommandBuffer, info: *const vk::CommandBufferBeginInfo) -> vk::Result {
    let (device, flags) = (Device::of(commands), (*info).flags);
    let result = (device.gpu.raw.fp_v1_0().begin_command_buffer)(commands, info);
    with_recording(&device, commands, |recording| {
        recording.begin(&device.queries, flags);
        if recording.is_secondary && flags.contains(vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE) {
            let rendering =
                raw::find::<vk::CommandBufferInheritanceRenderingInfo>((*(*info).p_inheritance_info).p_next);
            note_views(&device, rendering.map(|rendering| rendering.view_mask));
        }
    });
    result
}

unsafe extern "system" fn end(commands: vk::CommandBuffer) -> vk::Result {
    let device = Device::of(commands);
    with_recording(&device, commands, |recording| recording.ended = recording.log.take().map(Arc::new));
    (device.gpu.raw.fp_v1_0().end_command_buffer)(commands)
}

unsafe extern "system" fn execute(commands: vk::CommandBuffer, count: u32, first: *const vk::CommandBuffer) {
    let device = Device::of(commands);
    let logs = raw::slice(first, count)
        .iter()
        .filter_map(|&child| with_recording(&device, child, |child| child.ended.clone())?);
    let logs: Vec<_> = logs.collect();
    with_recording(&device, commands, |recording| {
        recording.log.iter_mut().for_each(|log| log.children.extend(logs.clone()))
    });
    (device.gpu.raw.fp_v1_0().cmd_execute_commands)(commands, count, first);
}

fn note_views(device: &Device, masks: impl IntoIterator<Item = u32>) {
    masks.into_iter().for_each(|mask| _ = device.queries.views.fetch_max(mask.count_ones(), Ordering::Relaxed));
}

unsafe extern "system" fn create_pass(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo,
    allocator: Allocator,
    pass: *mut vk::RenderPass,
) -> vk::Result {
    let (device, views) = (Device::of(handle), raw::find::<vk::RenderPassMultiviewCreateInfo>((*info).p_next));
    note_views(&device, views.iter().flat_map(|views| raw::slice(views.p_view_masks, views.subpass_count)).copied());
    (device.gpu.raw.fp_v1_0().create_render_pass)(handle, info, allocator, pass)
}

unsafe extern "system" fn create_pass2(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo2,
    allocator: Allocator,
    pass: *mut vk::RenderPass,
) -> vk::Result {
    let device = Device::of(handle);
    note_views(&device, raw::slice((*info).p_subpasses, (*info).subpass_count).iter().map(|subpass| subpass.view_mask));
    (device.gpu.raw.fp_v1_2().create_render_pass2)(handle, info, allocator, pass)
}

unsafe extern "system" fn begin_rendering(commands: vk::CommandBuffer, info: *const vk::RenderingInfo) {
    let device = Device::of(commands);
    note_views(&device, [(*info).view_mask]);
    (device.gpu.raw.fp_v1_3().cmd_begin_rendering)(commands, info);
}

//! The commands that give compute shaders their descriptors and push constants.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk::{self, CommandBuffer, PipelineBindPoint as Point, ShaderStageFlags as Stages};

use super::{Hook, hooks, with_recording};
use crate::capture::Bound;
use crate::capture::sets::Set;
use crate::device::Device;
use crate::vulkan::raw;

/// Those that variants need.
pub const PUSH: &[Hook] = hooks! { PFN_vkCmdPushConstants constants, PFN_vkCmdPushConstants2KHR constants2, };

pub const HOOKS: &[Hook] = hooks! {
    PFN_vkCmdBindDescriptorSets bind, PFN_vkCmdBindDescriptorSets2KHR bind2,
    PFN_vkCmdPushConstants constants, PFN_vkCmdPushConstants2KHR constants2,
    PFN_vkCmdPushDescriptorSetKHR push, PFN_vkCmdPushDescriptorSet2KHR push2,
    PFN_vkCmdPushDescriptorSetWithTemplateKHR push_from, PFN_vkCmdPushDescriptorSetWithTemplate2KHR push_from2,
    PFN_vkCmdBeginConditionalRenderingEXT begin_condition, PFN_vkCmdEndConditionalRenderingEXT end_condition,
};

/// Changes what is bound, if the command is for compute shaders. Returns the device.
unsafe fn change(commands: CommandBuffer, is_compute: bool, change: impl FnOnce(&Device, &mut Bound)) -> Arc<Device> {
    let device = Device::of(commands);
    if is_compute {
        with_recording(&device, commands, |recording| change(&device, &mut recording.bound));
    }
    device
}

fn bind_sets(device: &Device, bound: &mut Bound, first: u32, sets: &[vk::DescriptorSet], mut offsets: &[u32]) {
    for (number, &set) in (first..).zip(sets) {
        bound.sets.remove(&number);
        if let Some(set) = device.sets.sets.get(set) {
            let own = offsets.split_off(..set.dynamic_before(u32::MAX)).unwrap_or_default();
            bound.sets.insert(number, (set, own.to_vec()));
        }
    }
}

unsafe extern "system" fn bind(
    commands: CommandBuffer,
    point: Point,
    layout: vk::PipelineLayout,
    first: u32,
    count: u32,
    sets: *const vk::DescriptorSet,
    offset_count: u32,
    offsets: *const u32,
) {
    let device = change(commands, point == Point::COMPUTE, |device, bound| {
        bind_sets(device, bound, first, raw::slice(sets, count), raw::slice(offsets, offset_count))
    });
    (device.gpu.raw.fp_v1_0().cmd_bind_descriptor_sets)(
        commands,
        point,
        layout,
        first,
        count,
        sets,
        offset_count,
        offsets,
    );
}

unsafe extern "system" fn bind2(commands: CommandBuffer, given: *const vk::BindDescriptorSetsInfoKHR) {
    let info = &*given;
    let device = change(commands, info.stage_flags.contains(Stages::COMPUTE), |device, bound| {
        let sets = raw::slice(info.p_descriptor_sets, info.descriptor_set_count);
        bind_sets(device, bound, info.first_set, sets, raw::slice(info.p_dynamic_offsets, info.dynamic_offset_count))
    });
    (device.gpu.maintenance6.cmd_bind_descriptor_sets2_khr)(commands, given);
}

unsafe fn set_constants(
    commands: CommandBuffer,
    stages: Stages,
    offset: u32,
    size: u32,
    values: *const c_void,
) -> Arc<Device> {
    change(commands, stages.contains(Stages::COMPUTE), |_, bound| {
        let (bytes, range) = (&mut bound.push_constants, offset as usize..(offset + size) as usize);
        bytes.resize(bytes.len().max(range.end), 0);
        bytes[range].copy_from_slice(raw::slice(values.cast(), size));
    })
}

unsafe extern "system" fn constants(
    commands: CommandBuffer,
    layout: vk::PipelineLayout,
    stages: Stages,
    offset: u32,
    size: u32,
    values: *const c_void,
) {
    let device = set_constants(commands, stages, offset, size, values);
    (device.gpu.raw.fp_v1_0().cmd_push_constants)(commands, layout, stages, offset, size, values);
}

unsafe extern "system" fn constants2(commands: CommandBuffer, info: *const vk::PushConstantsInfoKHR) {
    let device = set_constants(commands, (*info).stage_flags, (*info).offset, (*info).size, (*info).p_values);
    (device.gpu.maintenance6.cmd_push_constants2_khr)(commands, info);
}

/// A new set for pushed descriptors. It starts with those that were there, as a push may change only some.
fn pushed(device: &Device, bound: &mut Bound, layout: vk::PipelineLayout, number: u32) -> Option<Arc<Set>> {
    let before = bound.sets.remove(&number).map(|(set, _)| crate::sync::lock(&set.bindings).clone());
    let layout = device.sets.pipeline_layouts.get(layout)?.get(number as usize)?.clone()?;
    let set = Arc::new(Set { layout, bindings: before.unwrap_or_default().into() });
    bound.sets.insert(number, (set.clone(), Vec::new()));
    Some(set)
}

unsafe fn push_writes(
    commands: CommandBuffer,
    is_compute: bool,
    layout: vk::PipelineLayout,
    number: u32,
    writes: &[vk::WriteDescriptorSet],
) -> Arc<Device> {
    change(commands, is_compute, |device, bound| {
        pushed(device, bound, layout, number)
            .inspect(|set| writes.iter().for_each(|write| set.update(&device.resources, write)));
    })
}

unsafe extern "system" fn push(
    commands: CommandBuffer,
    point: Point,
    layout: vk::PipelineLayout,
    number: u32,
    count: u32,
    writes: *const vk::WriteDescriptorSet,
) {
    let device = push_writes(commands, point == Point::COMPUTE, layout, number, raw::slice(writes, count));
    (device.gpu.push.cmd_push_descriptor_set_khr)(commands, point, layout, number, count, writes);
}

unsafe extern "system" fn push2(commands: CommandBuffer, given: *const vk::PushDescriptorSetInfoKHR) {
    let (info, writes) = (&*given, raw::slice((*given).p_descriptor_writes, (*given).descriptor_write_count));
    let device = push_writes(commands, info.stage_flags.contains(Stages::COMPUTE), info.layout, info.set, writes);
    (device.gpu.maintenance6.cmd_push_descriptor_set2_khr)(commands, given);
}

unsafe fn push_template(
    commands: CommandBuffer,
    template: vk::DescriptorUpdateTemplate,
    layout: vk::PipelineLayout,
    number: u32,
    data: *const c_void,
) -> Arc<Device> {
    change(commands, true, |device, bound| {
        if let Some(template) = device.sets.templates.get(template).filter(|template| template.is_compute) {
            pushed(device, bound, layout, number)
                .inspect(|set| set.update_from(&device.resources, &template, data.cast()));
        }
    })
}

unsafe extern "system" fn push_from(
    commands: CommandBuffer,
    template: vk::DescriptorUpdateTemplate,
    layout: vk::PipelineLayout,
    number: u32,
    data: *const c_void,
) {
    let device = push_template(commands, template, layout, number, data);
    (device.gpu.push.cmd_push_descriptor_set_with_template_khr)(commands, template, layout, number, data);
}

unsafe extern "system" fn push_from2(commands: CommandBuffer, info: *const vk::PushDescriptorSetWithTemplateInfoKHR) {
    let device =
        push_template(commands, (*info).descriptor_update_template, (*info).layout, (*info).set, (*info).p_data);
    (device.gpu.maintenance6.cmd_push_descriptor_set_with_template2_khr)(commands, info);
}

unsafe extern "system" fn begin_condition(commands: CommandBuffer, info: *const vk::ConditionalRenderingBeginInfoEXT) {
    (change(commands, true, |_, bound| bound.is_conditional = true).gpu.conditions.cmd_begin_conditional_rendering_ext)(
        commands, info,
    );
}

unsafe extern "system" fn end_condition(commands: CommandBuffer) {
    (change(commands, true, |_, bound| bound.is_conditional = false).gpu.conditions.cmd_end_conditional_rendering_ext)(
        commands,
    );
}

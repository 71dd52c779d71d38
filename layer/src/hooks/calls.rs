//! The commands that bind shaders, and those that run them.

use ash::vk::{self, Buffer, CommandBuffer};

use super::{Hook, hooks, variants, with_recording};
use crate::Mode;
use crate::capture::{Claim, Groups, Snapshot, work_key};
use crate::device::Device;
use crate::journal::{SETTINGS, guard};
use crate::shaders::Kind;
use crate::vulkan::{Gpu, raw};

unsafe extern "system" fn bind_pipeline(commands: CommandBuffer, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
    let device = Device::of(commands);
    with_recording(&device, commands, |recording| {
        if point == vk::PipelineBindPoint::COMPUTE {
            // The last one's variants must not outlive it.
            recording.programs[Kind::Compute as usize] = None;
        }
        let program = device.pipelines.get(pipeline)?;
        recording.objects.retain(|_| program.kind != Kind::Graphics);
        recording.programs[program.kind as usize].replace(program)
    });
    (device.gpu.raw.fp_v1_0().cmd_bind_pipeline)(commands, point, pipeline);
}

unsafe extern "system" fn bind_objects(
    commands: CommandBuffer,
    count: u32,
    stages: *const vk::ShaderStageFlags,
    objects: *const vk::ShaderEXT,
) {
    let device = Device::of(commands);
    with_recording(&device, commands, |recording| {
        for (index, &stage) in raw::slice(stages, count).iter().enumerate() {
            let object = raw::slice(objects, count).get(index).and_then(|&object| device.objects.get(object));
            if stage == vk::ShaderStageFlags::COMPUTE {
                recording.programs[Kind::Compute as usize] = object;
            } else {
                recording.objects.retain(|&(other, _)| other != stage);
                recording.objects.extend(object.map(|object| (stage, object)));
                recording.objects.sort_by_key(|&(stage, _)| stage);
                recording.programs[Kind::Graphics as usize] = None;
            }
        }
    });
    (device.gpu.objects.cmd_bind_shaders_ext)(commands, count, stages, objects);
}

/// Puts timestamps around a call, and outside those the copies of a dispatch that is captured. A variant may stand in.
unsafe fn around(commands: CommandBuffer, kind: Kind, groups: Option<Groups>, call: impl FnOnce(&Gpu)) {
    let (device, mut snapshot, mut swap) = (Device::of(commands), None, None);
    let query = with_recording(&device, commands, |recording| {
        let (program, mut work) = (recording.program(kind), 0);
        swap = variants::choose(&device, &program, &recording.bound, groups);
        let log = recording.log.as_mut()?;
        if let Some(groups) = groups.filter(|_| SETTINGS.mode == Mode::Capture) {
            work = work_key(program.key, &recording.bound.pushed(&program), groups);
            let take = |claim| Snapshot::new(&device.gpu, &device.resources, claim, &program, &recording.bound, groups);
            snapshot = guard(|| Claim::new([program.key, work], recording.serial).and_then(take)).flatten();
            log.snapshots.extend(snapshot.clone());
            snapshot.iter().for_each(|snapshot| snapshot.copy(commands, false));
        }
        recording.start(commands, program, work)
    });
    let bind = |which: usize| {
        swap.iter()
            .for_each(|pair| device.gpu.raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pair[which]))
    };
    bind(0);
    call(&device.gpu);
    bind(1);
    if let Some((pool, query)) = query.flatten() {
        device.gpu.raw.cmd_write_timestamp(commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, pool, query);
    }
    snapshot.iter().for_each(|snapshot| _ = guard(|| snapshot.copy(commands, true)));
}

/// Each line is a command's type, where the driver's function is, its kind and groups, and its further arguments.
macro_rules! calls {
    ($($type:ident: $table:ident$(.$version:ident())? $name:ident, $kind:ident $groups:expr, ($($argument:ident: $its:ty),*);)*) => {
        $(unsafe extern "system" fn $name(commands: CommandBuffer, $($argument: $its),*) {
            around(commands, Kind::$kind, $groups, |gpu| (gpu.$table$(.$version())?.$name)(commands, $($argument),*))
        })*
        pub const HOOKS: &[Hook] = hooks! {
            PFN_vkCmdBindPipeline bind_pipeline, PFN_vkCmdBindShadersEXT bind_objects, $($type $name,)*
        };
    };
}

/// Those that variants need.
pub const COMPUTE: &[Hook] = hooks! {
    PFN_vkCmdBindPipeline bind_pipeline, PFN_vkCmdBindShadersEXT bind_objects, PFN_vkCmdDispatch cmd_dispatch,
    PFN_vkCmdDispatchIndirect cmd_dispatch_indirect, PFN_vkCmdDispatchBase cmd_dispatch_base,
};

type Table = *const vk::StridedDeviceAddressRegionKHR;

calls! {
    PFN_vkCmdDispatch: raw.fp_v1_0() cmd_dispatch, Compute Some(Groups::Direct([x, y, z])), (x: u32, y: u32, z: u32);
    PFN_vkCmdDispatchIndirect: raw.fp_v1_0() cmd_dispatch_indirect, Compute Some(Groups::Indirect(buffer, offset)),
        (buffer: Buffer, offset: u64);
    PFN_vkCmdDispatchBase: raw.fp_v1_1() cmd_dispatch_base,
        Compute Some(if a | b | c == 0 { Groups::Direct([x, y, z]) } else { Groups::Based }),
        (a: u32, b: u32, c: u32, x: u32, y: u32, z: u32);
    PFN_vkCmdDraw: raw.fp_v1_0() cmd_draw, Graphics None, (a: u32, b: u32, c: u32, d: u32);
    PFN_vkCmdDrawIndexed: raw.fp_v1_0() cmd_draw_indexed, Graphics None, (a: u32, b: u32, c: u32, d: i32, e: u32);
    PFN_vkCmdDrawIndirect: raw.fp_v1_0() cmd_draw_indirect, Graphics None, (a: Buffer, b: u64, c: u32, d: u32);
    PFN_vkCmdDrawIndexedIndirect: raw.fp_v1_0() cmd_draw_indexed_indirect, Graphics None,
        (a: Buffer, b: u64, c: u32, d: u32);
    PFN_vkCmdDrawIndirectCount: raw.fp_v1_2() cmd_draw_indirect_count, Graphics None,
        (a: Buffer, b: u64, c: Buffer, d: u64, e: u32, f: u32);
    PFN_vkCmdDrawIndexedIndirectCount: raw.fp_v1_2() cmd_draw_indexed_indirect_count, Graphics None,
        (a: Buffer, b: u64, c: Buffer, d: u64, e: u32, f: u32);
    PFN_vkCmdDrawIndirectByteCountEXT: feedback cmd_draw_indirect_byte_count_ext, Graphics None,
        (a: u32, b: u32, c: Buffer, d: u64, e: u32, f: u32);
    PFN_vkCmdDrawMultiEXT: multi_draw cmd_draw_multi_ext, Graphics None,
        (a: u32, b: *const vk::MultiDrawInfoEXT, c: u32, d: u32, e: u32);
    PFN_vkCmdDrawMultiIndexedEXT: multi_draw cmd_draw_multi_indexed_ext, Graphics None,
        (a: u32, b: *const vk::MultiDrawIndexedInfoEXT, c: u32, d: u32, e: u32, f: *const i32);
    PFN_vkCmdDrawMeshTasksEXT: meshes cmd_draw_mesh_tasks_ext, Graphics None, (x: u32, y: u32, z: u32);
    PFN_vkCmdDrawMeshTasksIndirectEXT: meshes cmd_draw_mesh_tasks_indirect_ext, Graphics None,
        (a: Buffer, b: u64, c: u32, d: u32);
    PFN_vkCmdDrawMeshTasksIndirectCountEXT: meshes cmd_draw_mesh_tasks_indirect_count_ext, Graphics None,
        (a: Buffer, b: u64, c: Buffer, d: u64, e: u32, f: u32);
    PFN_vkCmdTraceRaysKHR: rays cmd_trace_rays_khr, Rays None,
        (a: Table, b: Table, c: Table, d: Table, x: u32, y: u32, z: u32);
    PFN_vkCmdTraceRaysIndirectKHR: rays cmd_trace_rays_indirect_khr, Rays None,
        (a: Table, b: Table, c: Table, d: Table, address: u64);
    PFN_vkCmdTraceRaysIndirect2KHR: maintenance1 cmd_trace_rays_indirect2_khr, Rays None, (address: u64);
}

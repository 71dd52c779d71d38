//! Every way in which shaders reach a driver. They are swapped when a pipeline is made, where their constants are known.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk::{self, Handle};

use super::{Allocator, Hook, hooks, made, variants};
use crate::device::Device;
use crate::journal::{SETTINGS, guard};
use crate::shaders::{self, Kind, Module, Program, Stage};
use crate::sync::lock;
use crate::vulkan::raw::{self, Copies};

pub const HOOKS: &[Hook] = hooks! {
    PFN_vkCreateShaderModule create_module, PFN_vkDestroyShaderModule destroy_module,
    PFN_vkCreateComputePipelines create_compute, PFN_vkCreateGraphicsPipelines create_graphics,
    PFN_vkCreateRayTracingPipelinesKHR create_rays, PFN_vkCreateRayTracingPipelinesNV create_rays_nv,
    PFN_vkDestroyPipeline destroy_pipeline, PFN_vkCreateShadersEXT create_objects, PFN_vkDestroyShaderEXT destroy_object,
    PFN_vkSetDebugUtilsObjectNameEXT set_name,
};

const REFUSED: &str = "refused by the driver once optimized";

unsafe extern "system" fn create_module(
    handle: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    allocator: Allocator,
    module: *mut vk::ShaderModule,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().create_shader_module)(handle, info, allocator, module), || {
        device.modules.insert(*module, Module::new((*info).p_code.cast(), (*info).code_size));
    })
}

unsafe extern "system" fn destroy_module(handle: vk::Device, module: vk::ShaderModule, allocator: Allocator) {
    let device = Device::of(handle);
    device.modules.remove(module);
    (device.gpu.raw.fp_v1_0().destroy_shader_module)(handle, module, allocator);
}

unsafe extern "system" fn destroy_pipeline(handle: vk::Device, pipeline: vk::Pipeline, allocator: Allocator) {
    let device = Device::of(handle);
    device.pipelines.remove(pipeline).into_iter().for_each(|program| variants::destroy(&device, &program));
    (device.gpu.raw.fp_v1_0().destroy_pipeline)(handle, pipeline, allocator);
}

unsafe extern "system" fn destroy_object(handle: vk::Device, object: vk::ShaderEXT, allocator: Allocator) {
    let device = Device::of(handle);
    device.objects.remove(object);
    (device.gpu.objects.destroy_shader_ext)(handle, object, allocator);
}

unsafe extern "system" fn set_name(handle: vk::Device, info: *const vk::DebugUtilsObjectNameInfoEXT) -> vk::Result {
    let (device, object) = (Device::of(handle), (*info).object_handle);
    guard(|| {
        let name = raw::text((*info).p_object_name);
        let module = match (*info).object_type {
            vk::ObjectType::SHADER_MODULE => device.modules.get(Handle::from_raw(object))?,
            vk::ObjectType::SHADER_EXT => device.objects.get(Handle::from_raw(object))?.stages.first()?.module.clone(),
            vk::ObjectType::PIPELINE => {
                return device.pipelines.get(Handle::from_raw(object)).map(|found| *lock(&found.debug_name) = name);
            }
            _ => return None,
        };
        *lock(&module.debug_name) = name;
        Some(())
    });
    (device.gpu.debug.set_debug_utils_object_name_ext)(handle, info)
}

/// What the layer needs of one pipeline's create info, which is a copy.
struct Parts<'a> {
    chain: *const c_void,
    flags: vk::PipelineCreateFlags,
    stages: &'a mut [vk::PipelineShaderStageCreateInfo<'a>],
    libraries: Option<&'a vk::PipelineLibraryCreateInfoKHR<'a>>,
}

/// The stages of one call, with what the driver is to get in their place.
struct Swap<'a> {
    device: &'a Device,
    copies: Copies,
    /// Made for this call alone.
    modules: Vec<vk::ShaderModule>,
    /// The ids of the stages that were changed.
    changed: Vec<String>,
    programs: Vec<Arc<Program>>,
}

impl<'a> Swap<'a> {
    fn new(device: &'a Device) -> Self {
        Swap { device, copies: Copies::default(), modules: Vec::new(), changed: Vec::new(), programs: Vec::new() }
    }

    /// The words for a stage, unless a chain around it has what may bear on its code in an unknown way.
    unsafe fn substitute(&mut self, stage: &Stage, chains: [*const c_void; 2]) -> Option<&'a [u32]> {
        SETTINGS.mode.optimizes().then_some(())?;
        if let Some(kind) = chains.into_iter().find_map(|chain| raw::unknown(chain)) {
            shaders::leave(stage.id(), format!("beside a structure of the unknown type {kind}"));
            return None;
        }
        let words = guard(|| shaders::substitute(stage, &self.device.gpu));
        let words = words.or_else(|| {
            shaders::leave(stage.id(), "after an internal error");
            None
        })??;
        self.changed.push(stage.id());
        Some(self.copies.of(&words))
    }

    unsafe fn stage(
        &mut self,
        info: &mut vk::PipelineShaderStageCreateInfo,
        outer: *const c_void,
    ) -> Option<Arc<Stage>> {
        let chained = raw::find::<vk::ShaderModuleCreateInfo>(info.p_next).filter(|_| info.module.is_null());
        let Some(module) = self
            .device
            .modules
            .get(info.module)
            .or(chained.map(|code| Module::new(code.p_code.cast(), code.code_size)))
        else {
            let given = raw::find::<vk::PipelineShaderStageModuleIdentifierCreateInfoEXT>(info.p_next)?;
            without_code(raw::slice(given.p_identifier, given.identifier_size), "given by identifier alone");
            return None;
        };
        if let Some(named) = raw::find::<vk::DebugUtilsObjectNameInfoEXT>(info.p_next).filter(|_| chained.is_some()) {
            *lock(&module.debug_name) = raw::text(named.p_object_name);
        }
        let stage = Stage::new(module, info.p_name, info.p_specialization_info, info.p_next, info.flags);
        if let Some(words) = self.substitute(&stage, [outer, info.p_next]) {
            let code = vk::ShaderModuleCreateInfo::default().code(words);
            let taken = match chained {
                Some(_) => self.copies.in_chain::<vk::ShaderModuleCreateInfo>(&mut info.p_next).map(|own| {
                    (own.p_code, own.code_size) = (code.p_code, code.code_size);
                }),
                None => self
                    .device
                    .gpu
                    .raw
                    .create_shader_module(&code, None)
                    .ok()
                    .map(|module| info.module = *self.modules.push_mut(module)),
            };
            taken.unwrap_or_else(|| shaders::leave(stage.id(), REFUSED));
        }
        Some(stage)
    }

    unsafe fn pipeline(&mut self, kind: Kind, Parts { chain, flags, stages, libraries }: Parts) {
        let mut found: Vec<_> = stages.iter_mut().filter_map(|stage| self.stage(stage, chain)).collect();
        let libraries = libraries.map_or(&[][..], |given| raw::slice(given.p_libraries, given.library_count));
        libraries
            .iter()
            .filter_map(|&library| self.device.pipelines.get(library))
            .for_each(|library| found.extend(library.stages.iter().cloned()));
        let has_buffers =
            all_flags(chain, flags) & u64::from(vk::PipelineCreateFlags::DESCRIPTOR_BUFFER_EXT.as_raw()) != 0;
        self.programs.push(Program::new(kind, found, has_buffers));
    }

    /// Creates with our copies, and if that fails, with what the application gave.
    unsafe fn create<I, H: Handle + Copy>(
        &mut self,
        infos: (Option<&mut [I]>, *const I),
        out: (*mut H, u32),
        create: impl Fn(*const I) -> vk::Result,
        destroy: impl Fn(H),
    ) -> vk::Result {
        let Some(ours) = infos.0.filter(|_| !self.changed.is_empty()) else { return create(infos.1) };
        // A driver need not write those after the first that fails.
        out.0.write_bytes(0, out.1 as usize);
        let result = create(ours.as_ptr());
        if result.as_raw() >= 0 {
            return result;
        }
        raw::slice(out.0, out.1).iter().filter(|handle| !handle.is_null()).for_each(|&handle| destroy(handle));
        made(create(infos.1), || self.changed.drain(..).for_each(|id| shaders::leave(id, REFUSED)))
    }
}

impl Drop for Swap<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        self.modules.iter().for_each(|&module| unsafe { self.device.gpu.raw.destroy_shader_module(module, None) });
    }
}

fn without_code(identity: &[u8], reason: &str) {
    if SETTINGS.mode.optimizes() {
        shaders::leave(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity)), reason);
    }
}

unsafe fn all_flags(chain: *const c_void, flags: vk::PipelineCreateFlags) -> u64 {
    raw::find::<vk::PipelineCreateFlags2CreateInfoKHR>(chain).map_or(flags.as_raw().into(), |wide| wide.flags.as_raw())
}

unsafe fn create_pipelines<'a, I: Copy + 'a>(
    device: &Device,
    kind: Kind,
    (infos, count): (*const I, u32),
    (allocator, out): (Allocator, *mut vk::Pipeline),
    parts: impl Fn(&'a mut I, &mut Copies) -> Parts<'a>,
    create: impl Fn(*const I) -> vk::Result,
) -> vk::Result {
    let mut swap = Swap::new(device);
    let ours = guard(|| {
        let ours = swap.copies.of(raw::slice(infos, count)).as_mut_ptr();
        for index in 0..count as usize {
            let parts = parts(&mut *ours.add(index), &mut swap.copies);
            swap.pipeline(kind, parts);
        }
        std::slice::from_raw_parts_mut(ours, count as usize)
    });
    let destroy = |pipeline| (device.gpu.raw.fp_v1_0().destroy_pipeline)(device.gpu.raw.handle(), pipeline, allocator);
    let result = swap.create((ours, infos), (out, count), create, destroy);
    for (&pipeline, program) in raw::slice(out, count).iter().zip(swap.programs.drain(..)) {
        if (SETTINGS.mode.times() || shaders::has_variants()) && !pipeline.is_null() {
            device.pipelines.insert(pipeline, program);
        }
    }
    result
}

/// Points a create info at a copy of its stages.
unsafe fn own_stages<'a>(
    copies: &mut Copies,
    first: &mut *const vk::PipelineShaderStageCreateInfo<'a>,
    count: u32,
) -> &'a mut [vk::PipelineShaderStageCreateInfo<'a>] {
    let stages = copies.of(raw::slice(*first, count));
    if !stages.is_empty() {
        *first = stages.as_ptr();
    }
    stages
}

unsafe extern "system" fn create_compute(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo,
    allocator: Allocator,
    out: *mut vk::Pipeline,
) -> vk::Result {
    let device = Device::of(handle);
    let create =
        |infos| (device.gpu.raw.fp_v1_0().create_compute_pipelines)(handle, cache, count, infos, allocator, out);
    let result = create_pipelines(
        &device,
        Kind::Compute,
        (infos, count),
        (allocator, out),
        |info, _| Parts {
            chain: info.p_next,
            flags: info.flags,
            stages: std::slice::from_mut(&mut info.stage),
            libraries: None,
        },
        create,
    );
    for (info, &own) in raw::slice(infos, count)
        .iter()
        .zip(raw::slice(out, count))
        .filter(|_| result.as_raw() >= 0 && shaders::has_variants())
    {
        guard(|| variants::create(&device, cache, info, all_flags(info.p_next, info.flags), own));
    }
    result
}

unsafe extern "system" fn create_graphics(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::GraphicsPipelineCreateInfo,
    allocator: Allocator,
    out: *mut vk::Pipeline,
) -> vk::Result {
    use vk::GraphicsPipelineLibraryFlagsEXT as Subset;
    let device = Device::of(handle);
    let create =
        |infos| (device.gpu.raw.fp_v1_0().create_graphics_pipelines)(handle, cache, count, infos, allocator, out);
    create_pipelines(
        &device,
        Kind::Graphics,
        (infos, count),
        (allocator, out),
        |info, copies| {
            let (chain, flags) = (info.p_next, info.flags);
            let libraries = raw::find::<vk::PipelineLibraryCreateInfoKHR>(chain);
            let is_library = all_flags(chain, flags) & u64::from(vk::PipelineCreateFlags::LIBRARY_KHR.as_raw()) != 0;
            // Otherwise the stages are ignored, and may be anything.
            let has_shaders = match raw::find::<vk::GraphicsPipelineLibraryCreateInfoEXT>(chain) {
                Some(subset) => subset.flags.intersects(Subset::PRE_RASTERIZATION_SHADERS | Subset::FRAGMENT_SHADER),
                None => !is_library && libraries.is_none_or(|given| given.library_count == 0),
            };
            Parts {
                chain,
                flags,
                stages: own_stages(copies, &mut info.p_stages, if has_shaders { info.stage_count } else { 0 }),
                libraries,
            }
        },
        create,
    )
}

/// Our copies do not outlive the call, so a deferred one is done at once, as a driver may choose to.
unsafe extern "system" fn create_rays(
    handle: vk::Device,
    deferred: vk::DeferredOperationKHR,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::RayTracingPipelineCreateInfoKHR,
    allocator: Allocator,
    out: *mut vk::Pipeline,
) -> vk::Result {
    let (device, now) = (Device::of(handle), vk::DeferredOperationKHR::null());
    let create =
        |infos| (device.gpu.rays.create_ray_tracing_pipelines_khr)(handle, now, cache, count, infos, allocator, out);
    let result = create_pipelines(
        &device,
        Kind::Rays,
        (infos, count),
        (allocator, out),
        |info, copies| {
            let stages = own_stages(copies, &mut info.p_stages, info.stage_count);
            Parts { chain: info.p_next, flags: info.flags, stages, libraries: info.p_library_info.as_ref() }
        },
        create,
    );
    if result == vk::Result::SUCCESS && deferred != now { vk::Result::OPERATION_NOT_DEFERRED_KHR } else { result }
}

unsafe extern "system" fn create_rays_nv(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::RayTracingPipelineCreateInfoNV,
    allocator: Allocator,
    out: *mut vk::Pipeline,
) -> vk::Result {
    let device = Device::of(handle);
    let create =
        |infos| (device.gpu.rays_nv.create_ray_tracing_pipelines_nv)(handle, cache, count, infos, allocator, out);
    create_pipelines(
        &device,
        Kind::Rays,
        (infos, count),
        (allocator, out),
        |info, copies| Parts {
            chain: info.p_next,
            flags: info.flags,
            stages: own_stages(copies, &mut info.p_stages, info.stage_count),
            libraries: None,
        },
        create,
    )
}

unsafe fn object(swap: &mut Swap, info: &mut vk::ShaderCreateInfoEXT) {
    use vk::{PipelineShaderStageCreateFlags as Own, ShaderCreateFlagsEXT as Given};
    let kind = if info.stage == vk::ShaderStageFlags::COMPUTE { Kind::Compute } else { Kind::Graphics };
    if info.code_type != vk::ShaderCodeTypeEXT::SPIRV {
        without_code(raw::slice(info.p_code.cast(), info.code_size as u32), "given as the driver's own binary");
        return swap.programs.push(Program::new(kind, Vec::new(), false));
    }
    let pairs = [
        (Given::REQUIRE_FULL_SUBGROUPS, Own::REQUIRE_FULL_SUBGROUPS),
        (Given::ALLOW_VARYING_SUBGROUP_SIZE, Own::ALLOW_VARYING_SUBGROUP_SIZE),
    ];
    let flags =
        pairs.into_iter().filter(|pair| info.flags.contains(pair.0)).fold(Own::empty(), |all, pair| all | pair.1);
    let stage = Stage::new(
        Module::new(info.p_code.cast(), info.code_size),
        info.p_name,
        info.p_specialization_info,
        info.p_next,
        flags,
    );
    if let Some(words) = swap.substitute(&stage, [info.p_next, std::ptr::null()]) {
        (info.p_code, info.code_size) = (words.as_ptr().cast(), size_of_val(words));
    }
    swap.programs.push(Program::new(kind, vec![stage], false));
}

unsafe extern "system" fn create_objects(
    handle: vk::Device,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT,
    allocator: Allocator,
    out: *mut vk::ShaderEXT,
) -> vk::Result {
    let device = Device::of(handle);
    let (mut swap, calls) = (Swap::new(&device), &device.gpu.objects);
    let ours = guard(|| {
        let ours = swap.copies.of(raw::slice(infos, count));
        ours.iter_mut().for_each(|info| object(&mut swap, info));
        ours
    });
    let create = |infos| (calls.create_shaders_ext)(handle, count, infos, allocator, out);
    let result =
        swap.create((ours, infos), (out, count), create, |made| (calls.destroy_shader_ext)(handle, made, allocator));
    for (&made, program) in raw::slice(out, count).iter().zip(swap.programs.drain(..)) {
        if SETTINGS.mode.times() && !made.is_null() {
            device.objects.insert(made, program);
        }
    }
    result
}

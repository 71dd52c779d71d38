//! The functions and the properties of an instance and a device, below the layer.

use std::ffi::{CStr, CString, c_void};

use ash::{ext, khr, nv, vk};
use spvhone_backend::TargetKind;

use super::raw;
use crate::facts::Abilities;

pub struct Instance {
    pub raw: ash::Instance,
    pub lookup: vk::PFN_vkGetInstanceProcAddr,
    /// The Vulkan version that the application asked for.
    pub version: u32,
}

pub type SetLoaderData = unsafe extern "system" fn(vk::Device, *mut c_void) -> vk::Result;

pub struct Gpu {
    /// A function that the device has only from an extension stands in for the core's.
    pub raw: ash::Device,
    pub lookup: vk::PFN_vkGetDeviceProcAddr,
    pub conditions: ext::conditional_rendering::DeviceFn,
    pub debug: ext::debug_utils::DeviceFn,
    pub feedback: ext::transform_feedback::DeviceFn,
    pub maintenance1: khr::ray_tracing_maintenance1::DeviceFn,
    pub maintenance6: khr::maintenance6::DeviceFn,
    pub meshes: ext::mesh_shader::DeviceFn,
    pub multi_draw: ext::multi_draw::DeviceFn,
    pub objects: ext::shader_object::DeviceFn,
    pub push: khr::push_descriptor::DeviceFn,
    pub rays: khr::ray_tracing_pipeline::DeviceFn,
    pub rays_nv: nv::ray_tracing::DeviceFn,
    pub swapchain: khr::swapchain::DeviceFn,
    /// Makes a command buffer of the layer's own known to the loader and to the layers below.
    pub set_loader_data: Option<SetLoaderData>,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub families: Vec<vk::QueueFamilyProperties>,
    /// The nanoseconds of a timestamp's tick.
    pub period: f64,
    /// With its driver.
    pub name: String,
    /// Zero under Vulkan 1.0.
    pub subgroup_size: u32,
    pub target: TargetKind,
    pub abilities: Abilities,
    /// Those that are enabled.
    pub features: Vec<String>,
}

impl Gpu {
    pub unsafe fn new(
        instance: &Instance,
        physical: vk::PhysicalDevice,
        device: vk::Device,
        lookup: vk::PFN_vkGetDeviceProcAddr,
        set_loader_data: Option<SetLoaderData>,
    ) -> Gpu {
        let load = |name: &CStr| {
            let other = |suffix: &str| {
                let name = CString::new([core_name(name.to_bytes()), suffix.as_bytes()].concat()).ok()?;
                lookup(device, name.as_ptr())
            };
            let found = lookup(device, name.as_ptr()).or_else(|| ["", "KHR", "EXT", "AMD"].into_iter().find_map(other));
            // Some drivers and layers give the functions of an instance's extensions only through the instance.
            let is_debug = name.to_bytes().starts_with(b"vkSetDebugUtils");
            let found = found.or_else(|| is_debug.then(|| (instance.lookup)(instance.raw.handle(), name.as_ptr()))?);
            found.map_or(std::ptr::null(), |function| function as *const c_void)
        };
        let properties = instance.raw.get_physical_device_properties(physical);
        let (mut subgroup, mut driver) =
            <(vk::PhysicalDeviceSubgroupProperties, vk::PhysicalDeviceDriverProperties)>::default();
        if instance.version.min(properties.api_version) >= vk::API_VERSION_1_1 {
            let mut more = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
            if instance.version.min(properties.api_version) >= vk::API_VERSION_1_2 {
                more = more.push_next(&mut driver);
            }
            instance.raw.get_physical_device_properties2(physical, &mut more);
        }
        let names = [properties.device_name.as_ptr(), driver.driver_info.as_ptr()].map(|name| raw::text(name));
        let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
        use vk::SubgroupFeatureFlags as Kind;
        let wanted = Kind::BASIC | Kind::BALLOT | Kind::ARITHMETIC | Kind::SHUFFLE;
        let subgroup_size =
            (is_software && subgroup.supported_operations.contains(wanted)).then_some(subgroup.subgroup_size);
        Gpu {
            raw: ash::Device::load_with(load, device),
            lookup,
            conditions: ext::conditional_rendering::DeviceFn::load(load),
            debug: ext::debug_utils::DeviceFn::load(load),
            feedback: ext::transform_feedback::DeviceFn::load(load),
            maintenance1: khr::ray_tracing_maintenance1::DeviceFn::load(load),
            maintenance6: khr::maintenance6::DeviceFn::load(load),
            meshes: ext::mesh_shader::DeviceFn::load(load),
            multi_draw: ext::multi_draw::DeviceFn::load(load),
            objects: ext::shader_object::DeviceFn::load(load),
            push: khr::push_descriptor::DeviceFn::load(load),
            rays: khr::ray_tracing_pipeline::DeviceFn::load(load),
            rays_nv: nv::ray_tracing::DeviceFn::load(load),
            swapchain: khr::swapchain::DeviceFn::load(load),
            set_loader_data,
            memory: instance.raw.get_physical_device_memory_properties(physical),
            families: instance.raw.get_physical_device_queue_family_properties(physical),
            period: properties.limits.timestamp_period.into(),
            name: names.join(", ").trim_end_matches(", ").into(),
            subgroup_size: subgroup.subgroup_size,
            target: TargetKind::for_device(is_software, properties.vendor_id),
            abilities: Abilities { subgroup_size, ..Abilities::default() },
            features: Vec::new(),
        }
    }

    /// Makes all that follows, the host included, wait for and see all that came before.
    pub unsafe fn barrier(&self, commands: vk::CommandBuffer, images: &[vk::ImageMemoryBarrier]) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let all = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (before, after) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
        self.raw.cmd_pipeline_barrier(commands, before, after, Default::default(), &[all], &[], images);
    }
}

/// A function's name without the ending that it loses in the core. Those that differ only so take the same arguments.
pub fn core_name(name: &[u8]) -> &[u8] {
    [b"KHR", b"EXT", b"AMD"].iter().find_map(|suffix| name.strip_suffix(*suffix)).unwrap_or(name)
}

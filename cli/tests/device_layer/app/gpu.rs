//! A device with all that the ways can use, and memory on it.

use std::ffi::{CStr, CString};
use std::sync::{LazyLock, Mutex};

use ash::vk;

const EXTENSIONS: [&CStr; 10] = [
    c"VK_KHR_push_descriptor",
    c"VK_EXT_descriptor_buffer",
    c"VK_KHR_maintenance5",
    c"VK_EXT_shader_object",
    c"VK_KHR_pipeline_library",
    c"VK_EXT_graphics_pipeline_library",
    c"VK_EXT_mesh_shader",
    c"VK_KHR_ray_tracing_pipeline",
    c"VK_KHR_acceleration_structure",
    c"VK_KHR_deferred_host_operations",
];

static ENTRY: LazyLock<ash::Entry> = LazyLock::new(|| unsafe { ash::Entry::load() }.unwrap());

pub struct Gpu {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub raw: ash::Device,
    pub queue: Mutex<vk::Queue>,
    extensions: Vec<&'static CStr>,
}

/// Of 4 KiB, which the host can reach.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub raw: vk::Buffer,
    pub address: u64,
    mapped: *mut u32,
}

impl Buffer {
    pub unsafe fn write(&self, offset: u64, words: &[u32]) {
        self.mapped.byte_add(offset as usize).copy_from(words.as_ptr(), words.len());
    }

    pub unsafe fn read(&self, offset: u64) -> [u32; 64] {
        self.mapped.byte_add(offset as usize).cast::<[u32; 64]>().read()
    }

    pub fn range(&self, offset: u64, range: u64) -> [vk::DescriptorBufferInfo; 1] {
        [vk::DescriptorBufferInfo { buffer: self.raw, offset, range }]
    }
}

impl Gpu {
    pub unsafe fn new() -> Gpu {
        let kind = std::env::var("APP_DEVICE").unwrap_or_default();
        let version = if kind == "older" { vk::API_VERSION_1_2 } else { vk::API_VERSION_1_3 };
        let application = vk::ApplicationInfo::default().api_version(version);
        let names = [c"VK_EXT_debug_utils".as_ptr()];
        let info = vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&names);
        let instance = ENTRY.create_instance(&info, None).unwrap();
        let physical = instance.enumerate_physical_devices().unwrap()[0];
        let offered = instance.enumerate_device_extension_properties(physical).unwrap();
        let is_offered = |name: &&CStr| offered.iter().any(|own| own.extension_name_as_c_str() == Ok(name));
        let extensions: Vec<_> = EXTENSIONS.into_iter().filter(is_offered).filter(|_| kind != "older").collect();

        let mut v12 =
            vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true).timeline_semaphore(true);
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default()
            .synchronization2(true)
            .inline_uniform_block(true)
            .dynamic_rendering(true)
            .maintenance4(true);
        let mut buffers = vk::PhysicalDeviceDescriptorBufferFeaturesEXT::default().descriptor_buffer(true);
        let mut fifth = vk::PhysicalDeviceMaintenance5FeaturesKHR::default().maintenance5(true);
        let mut objects = vk::PhysicalDeviceShaderObjectFeaturesEXT::default().shader_object(true);
        let mut parts = vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT::default().graphics_pipeline_library(true);
        let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default().mesh_shader(true);
        let mut rays = vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default().ray_tracing_pipeline(true);
        let optional: [(usize, &mut dyn vk::ExtendsDeviceCreateInfo); _] =
            [(1, &mut buffers), (2, &mut fifth), (3, &mut objects), (5, &mut parts), (6, &mut meshes), (7, &mut rays)];
        let core = vk::PhysicalDeviceFeatures::default()
            .fragment_stores_and_atomics(true)
            .robust_buffer_access(kind == "robust");
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .enabled_features(&core)
            .push_next(&mut v12);
        if kind != "older" {
            info = info.push_next(&mut v13);
        }
        for (_, features) in optional.into_iter().filter(|(place, _)| extensions.contains(&EXTENSIONS[*place])) {
            info = info.push_next(features);
        }
        let raw = instance.create_device(physical, &info, None).unwrap();
        Gpu { queue: Mutex::new(raw.get_device_queue(0, 0)), instance, physical, raw, extensions }
    }

    pub fn has(&self, extension: &str) -> bool {
        extension.is_empty() || self.extensions.iter().any(|own| own.to_bytes() == extension.as_bytes())
    }

    pub unsafe fn name(&self, object: impl vk::Handle, name: &str) {
        let name = CString::new(name).unwrap();
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
        ash::ext::debug_utils::Device::new(&self.instance, &self.raw).set_debug_utils_object_name(&info).unwrap();
    }

    pub unsafe fn memory(&self, needs: vk::MemoryRequirements, wanted: vk::MemoryPropertyFlags) -> vk::DeviceMemory {
        let kinds = self.instance.get_physical_device_memory_properties(self.physical).memory_types;
        let suits = |&kind: &u32| {
            needs.memory_type_bits >> kind & 1 == 1 && kinds[kind as usize].property_flags.contains(wanted)
        };
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index((0..32).find(suits).unwrap())
            .push_next(&mut flags);
        self.raw.allocate_memory(&info, None).unwrap()
    }

    /// It cannot be copied from, unless its usage says so.
    pub unsafe fn buffer(&self, usage: vk::BufferUsageFlags) -> Buffer {
        let info =
            vk::BufferCreateInfo::default().size(4096).usage(usage | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
        let raw = self.raw.create_buffer(&info, None).unwrap();
        let host = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.memory(self.raw.get_buffer_memory_requirements(raw), host);
        self.raw.bind_buffer_memory(raw, memory, 0).unwrap();
        let mapped = self.raw.map_memory(memory, 0, 4096, Default::default()).unwrap().cast::<u32>();
        mapped.write_bytes(0, 1024);
        let address = self.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
        Buffer { raw, address, mapped }
    }
}

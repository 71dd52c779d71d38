//! The contract with the loader, as its `LoaderLayerInterface.md` gives it: instances, devices and the lookup of functions.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Once};

use ash::vk;

use crate::device::{DEVICES, Device, INSTANCES};
use crate::facts::is_robust;
use crate::hooks::{self, Hook, hooks};
use crate::journal::{self, Event, SETTINGS, guard};
use crate::vulkan::{Gpu, Instance, SetLoaderData, core_name, enabled_features, raw};
use crate::{Mode, shaders, timing};

/// `VkNegotiateLayerInterface`.
#[repr(C)]
pub struct Negotiation {
    kind: u32,
    next: *mut c_void,
    version: u32,
    instance_lookup: Option<vk::PFN_vkGetInstanceProcAddr>,
    device_lookup: Option<vk::PFN_vkGetDeviceProcAddr>,
    physical_device_lookup: Option<vk::PFN_vkGetInstanceProcAddr>,
}

/// `VkLayerInstanceLink` and `VkLayerDeviceLink`. Only the latter's last member is a device's lookup.
#[repr(C)]
struct Link {
    next: *mut Link,
    instance_lookup: vk::PFN_vkGetInstanceProcAddr,
    device_lookup: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`.
#[repr(C)]
struct LoaderInfo {
    kind: vk::StructureType,
    next: *const c_void,
    function: u32,
    value: *mut c_void,
}

const LINK_INFO: u32 = 0;
const DATA_CALLBACK: u32 = 1;

/// Answers `vkNegotiateLoaderLayerInterfaceVersion`, with a `VkResult`.
pub fn negotiate(negotiation: &mut Negotiation) -> i32 {
    if negotiation.version < 2 {
        return vk::Result::ERROR_INITIALIZATION_FAILED.as_raw();
    }
    // The layer has its own copy of the standard library, so this silences none of the application's panics.
    std::panic::set_hook(Box::new(|_| ()));
    (negotiation.version, negotiation.physical_device_lookup) = (2, None);
    negotiation.instance_lookup = Some(instance_lookup);
    negotiation.device_lookup = Some(device_lookup);
    vk::Result::SUCCESS.as_raw()
}

unsafe fn loader_info(mut node: *const c_void, kind: vk::StructureType, function: u32) -> Option<*mut LoaderInfo> {
    while node.cast::<vk::BaseInStructure>().as_ref()?.s_type != kind
        || (*node.cast::<LoaderInfo>()).function != function
    {
        node = (*node.cast::<vk::BaseInStructure>()).p_next.cast();
    }
    Some(node.cast_mut().cast())
}

/// Takes this layer's link from the loader's list.
unsafe fn take_link<'a>(chain: *const c_void, kind: vk::StructureType) -> Option<&'a Link> {
    let info = loader_info(chain, kind, LINK_INFO)?;
    let link = (*info).value.cast::<Link>().as_ref()?;
    (*info).value = link.next.cast();
    Some(link)
}

unsafe fn find(hooks: &[Hook], name: *const c_char) -> vk::PFN_vkVoidFunction {
    let name = core_name(CStr::from_ptr(name).to_bytes());
    hooks.iter().find(|hook| core_name(hook.name().as_bytes()) == name).map(|hook| hook.function())
}

/// A hook for a device's function. Each mode has only those that it needs, so the others cost nothing.
unsafe fn device_hook(name: *const c_char) -> vk::PFN_vkVoidFunction {
    const OWN: &[Hook] = hooks! { PFN_vkGetDeviceProcAddr device_lookup, PFN_vkDestroyDevice destroy_device, };
    let tables = [
        (true, &[OWN, hooks::pipelines::HOOKS][..]),
        (SETTINGS.mode.times() || SETTINGS.frames.is_some(), &[hooks::submit::PRESENT]),
        (SETTINGS.mode.times(), &[hooks::buffers::HOOKS, hooks::calls::HOOKS, hooks::submit::HOOKS]),
        (shaders::has_variants(), &[hooks::buffers::HOOKS, hooks::calls::COMPUTE, hooks::bindings::PUSH]),
        (
            SETTINGS.mode == Mode::Capture || shaders::needs_buffers(),
            &[hooks::resources::BUFFERS, hooks::sets::HOOKS, hooks::bindings::HOOKS],
        ),
        (SETTINGS.mode == Mode::Capture, &[hooks::resources::IMAGES]),
    ];
    tables.into_iter().filter(|table| table.0).flat_map(|table| table.1).find_map(|hooks| find(hooks, name))
}

unsafe extern "system" fn instance_lookup(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    const OWN: &[Hook] = hooks! {
        PFN_vkGetInstanceProcAddr instance_lookup, PFN_vkCreateInstance create_instance,
        PFN_vkDestroyInstance destroy_instance, PFN_vkCreateDevice create_device,
    };
    find(OWN, name).or_else(|| {
        let known = INSTANCES.get((instance != vk::Instance::null()).then(|| raw::dispatch_key(instance))?)?;
        let below = (known.lookup)(instance, name)?;
        device_hook(name).or(Some(below))
    })
}

unsafe extern "system" fn device_lookup(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    let below = (DEVICES.get(raw::dispatch_key(device))?.gpu.lookup)(device, name)?;
    device_hook(name).or(Some(below))
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: *mut vk::Instance,
) -> vk::Result {
    let lookup =
        take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO).map(|link| link.instance_lookup);
    let Some((lookup, create)) =
        lookup.and_then(|lookup| Some((lookup, lookup(vk::Instance::null(), c"vkCreateInstance".as_ptr())?)))
    else {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    };
    let result =
        std::mem::transmute::<unsafe extern "system" fn(), vk::PFN_vkCreateInstance>(create)(info, allocator, made);
    if result == vk::Result::SUCCESS {
        let load =
            |name: &CStr| lookup(*made, name.as_ptr()).map_or(std::ptr::null(), |function| function as *const c_void);
        let version = (*info).p_application_info.as_ref().map_or(0, |application| application.api_version);
        INSTANCES.insert(
            raw::dispatch_key(*made),
            Arc::new(Instance { raw: ash::Instance::load_with(load, *made), lookup, version }),
        );
    }
    result
}

unsafe extern "system" fn destroy_instance(instance: vk::Instance, allocator: *const vk::AllocationCallbacks) {
    if let Some(known) =
        (instance != vk::Instance::null()).then(|| INSTANCES.remove(raw::dispatch_key(instance))).flatten()
    {
        (known.raw.fp_v1_0().destroy_instance)(instance, allocator);
    }
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    made: *mut vk::Device,
) -> vk::Result {
    let kind = vk::StructureType::LOADER_DEVICE_CREATE_INFO;
    let found = || {
        let (link, instance) = (take_link((*info).p_next, kind)?, INSTANCES.get(raw::dispatch_key(physical))?);
        Some((
            (link.instance_lookup)(instance.raw.handle(), c"vkCreateDevice".as_ptr())?,
            link.device_lookup?,
            instance,
        ))
    };
    let Some((create, lookup, instance)) = found() else { return vk::Result::ERROR_INITIALIZATION_FAILED };
    let adopt = loader_info((*info).p_next, kind, DATA_CALLBACK);
    let adopt = adopt.and_then(|info| std::mem::transmute::<*mut c_void, Option<SetLoaderData>>((*info).value));
    let (mut info, mut copies) = (*info, raw::Copies::default());
    let ask = || {
        instance.ask_for_int64(physical, &mut info, &mut copies);
        instance.ask_for_dot_product(physical, &mut info, &mut copies)
    };
    let has_dot_product = SETTINGS.mode.optimizes() && guard(ask) == Some(true);
    let result = std::mem::transmute::<unsafe extern "system" fn(), vk::PFN_vkCreateDevice>(create)(
        physical, &info, allocator, made,
    );
    if result == vk::Result::SUCCESS {
        let mut gpu = Gpu::new(&instance, physical, *made, lookup, adopt);
        guard(|| {
            gpu.features = enabled_features(&info);
            let has = |name: &str| gpu.features.iter().any(|feature| feature == name);
            (gpu.abilities.has_int64, gpu.abilities.has_dot_product) = (has("shaderInt64"), has_dot_product);
            gpu.abilities.is_robust = is_robust(has);
            journal::write([Event::Device(gpu.name.clone())]);
        });
        DEVICES.insert(raw::dispatch_key(*made), Arc::new(Device::new(gpu)));
        watch_exit();
    }
    result
}

unsafe extern "system" fn destroy_device(handle: vk::Device, allocator: *const vk::AllocationCallbacks) {
    let Some(device) = (handle != vk::Device::null()).then(|| DEVICES.remove(raw::dispatch_key(handle))).flatten()
    else {
        return;
    };
    let gpu = device.gpu.clone();
    guard(move || device.collector.finish());
    (gpu.raw.fp_v1_0().destroy_device)(handle, allocator);
}

/// Many applications end without destroying their device. The handler calls no Vulkan, as others may have run before it.
fn watch_exit() {
    static PROCESS: AtomicU32 = AtomicU32::new(0);
    static ONCE: Once = Once::new();
    extern "C" fn at_exit() {
        // A child of `fork` has none of the threads.
        if PROCESS.load(Ordering::Relaxed) == std::process::id() {
            guard(timing::finish_all);
            guard(hooks::variants::report);
            guard(journal::conclude);
        }
    }
    ONCE.call_once(|| {
        PROCESS.store(std::process::id(), Ordering::Relaxed);
        // SAFETY: the library is linked so that it is never unloaded.
        unsafe { libc::atexit(at_exit) };
    });
}

//! Arrays and chains of structures, as Vulkan passes them.

use std::ffi::{CStr, c_char, c_void};

use ash::vk::{self, TaggedStructure};
use spvhone_job::registry::REGISTRY;

/// An empty array may have any pointer, and an optional one none.
pub unsafe fn slice<'a, T>(first: *const T, count: u32) -> &'a [T] {
    if count == 0 || first.is_null() { &[] } else { std::slice::from_raw_parts(first, count as usize) }
}

pub unsafe fn text(text: *const c_char) -> String {
    if text.is_null() { String::new() } else { CStr::from_ptr(text).to_string_lossy().into_owned() }
}

pub unsafe fn chain<'a>(first: *const c_void) -> impl Iterator<Item = &'a vk::BaseInStructure<'a>> {
    std::iter::successors(first.cast::<vk::BaseInStructure>().as_ref(), |node| node.p_next.as_ref())
}

pub unsafe fn find<'a, T: TaggedStructure>(first: *const c_void) -> Option<&'a T> {
    let mut node = first.cast::<vk::BaseInStructure>();
    while node.as_ref()?.s_type != T::STRUCTURE_TYPE {
        node = (*node).p_next;
    }
    node.cast::<T>().as_ref()
}

/// The type of the first structure that is newer than this layer.
pub unsafe fn unknown(first: *const c_void) -> Option<i32> {
    let has_no_name = |kind: &vk::StructureType| format!("{kind:?}").parse::<i32>().is_ok();
    chain(first).map(|node| node.s_type).find(has_no_name).map(vk::StructureType::as_raw)
}

/// The sizes of what may stand in the chains that the layer edits.
fn size_of_structure(kind: vk::StructureType) -> Option<usize> {
    macro_rules! sizes {
        ($($name:ident)*) => { [$((vk::$name::STRUCTURE_TYPE, size_of::<vk::$name>())),*] };
    }
    let sizes = sizes! {
        ShaderModuleCreateInfo PipelineShaderStageRequiredSubgroupSizeCreateInfo DebugUtilsObjectNameInfoEXT
        PipelineRobustnessCreateInfoEXT ShaderModuleValidationCacheCreateInfoEXT
        PipelineShaderStageModuleIdentifierCreateInfoEXT
        BufferUsageFlags2CreateInfoKHR ExternalMemoryBufferCreateInfo BufferOpaqueCaptureAddressCreateInfo
        ImageViewUsageCreateInfo SamplerYcbcrConversionInfo ImageViewMinLodCreateInfoEXT ImageViewASTCDecodeModeEXT
        FramebufferAttachmentsCreateInfo PhysicalDeviceFeatures2 DeviceGroupDeviceCreateInfo
        DeviceGroupSubmitInfo TimelineSemaphoreSubmitInfo ProtectedSubmitInfo PerformanceQuerySubmitInfoKHR
    };
    let head = size_of::<vk::BaseInStructure>();
    let features = REGISTRY.features.iter().filter(|known| known.s_type != 0);
    let features = features.map(|known| (vk::StructureType::from_raw(known.s_type), head + 4 * known.members.len()));
    // The loader's has a number and a pointer.
    let loader = (vk::StructureType::LOADER_DEVICE_CREATE_INFO, head + 2 * size_of::<usize>());
    sizes.into_iter().chain([loader]).chain(features).find(|&(other, _)| other == kind).map(|(_, size)| size)
}

/// Copies of what the application passed, to be changed in its place: its own may be read-only, or shared by threads.
#[derive(Default)]
pub struct Copies(Vec<Vec<u64>>);

impl Copies {
    unsafe fn bytes(&mut self, from: *const u8, size: usize) -> *mut u8 {
        let to = self.0.push_mut(vec![0; size.div_ceil(8)]).as_mut_ptr().cast::<u8>();
        to.copy_from_nonoverlapping(from, size);
        to
    }

    /// A copy that lives as long as this does.
    pub unsafe fn of<'a, T: Copy>(&mut self, items: &[T]) -> &'a mut [T] {
        std::slice::from_raw_parts_mut(self.bytes(items.as_ptr().cast(), size_of_val(items)).cast(), items.len())
    }

    /// Makes a chain one of copies as far as its `T`. `None` if it has none, or something unknown stands before it.
    pub unsafe fn in_chain<'a, T: TaggedStructure>(&mut self, mut link: &mut *const c_void) -> Option<&'a mut T> {
        find::<T>(*link)?;
        loop {
            let kind = (*link.cast::<vk::BaseInStructure>()).s_type;
            let copy = self.bytes(link.cast(), size_of_structure(kind)?).cast::<vk::BaseInStructure>();
            *link = copy.cast();
            if kind == T::STRUCTURE_TYPE {
                return copy.cast::<T>().as_mut();
            }
            link = &mut *(&raw mut (*copy).p_next).cast();
        }
    }
}

/// The loader's table behind a dispatchable handle, which an instance or a device shares with all that it owns.
pub unsafe fn dispatch_key(handle: impl vk::Handle) -> usize {
    *(handle.as_raw() as usize as *const usize)
}

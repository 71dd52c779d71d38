//! Follows memory, buffers, images and samplers, and makes those that shaders can reach fit to be copied from.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk::{self, BufferUsageFlags as BufferUsage, ImageUsageFlags as ImageUsage};

use super::{Allocator, Hook, hooks, made};
use crate::Mode;
use crate::capture::resources::{self, BufferInfo, BufferView, ImageInfo, ImageView, Tracked, retire};
use crate::device::Device;
use crate::journal::SETTINGS;
use crate::vulkan::raw::{self, Copies};

pub const BUFFERS: &[Hook] = hooks! {
    PFN_vkAllocateMemory allocate, PFN_vkFreeMemory free,
    PFN_vkCreateBuffer create_buffer, PFN_vkDestroyBuffer destroy_buffer, PFN_vkGetBufferDeviceAddress address,
    PFN_vkBindBufferMemory bind_buffer, PFN_vkBindBufferMemory2 bind_buffers,
    PFN_vkGetDeviceBufferMemoryRequirements buffer_requirements,
};

pub const IMAGES: &[Hook] = hooks! {
    PFN_vkCreateImage create_image, PFN_vkDestroyImage destroy_image,
    PFN_vkBindImageMemory bind_image, PFN_vkBindImageMemory2 bind_images,
    PFN_vkGetDeviceImageMemoryRequirements image_requirements, PFN_vkCreateFramebuffer create_framebuffer,
    PFN_vkCreateBufferView create_buffer_view, PFN_vkDestroyBufferView destroy_buffer_view,
    PFN_vkCreateImageView create_image_view, PFN_vkDestroyImageView destroy_image_view,
    PFN_vkCreateSampler create_sampler, PFN_vkDestroySampler destroy_sampler,
};

unsafe extern "system" fn allocate(
    handle: vk::Device,
    info: *const vk::MemoryAllocateInfo,
    allocator: Allocator,
    memory: *mut vk::DeviceMemory,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().allocate_memory)(handle, info, allocator, memory), || {
        let is_imported = raw::find::<vk::ImportMemoryHostPointerInfoEXT>((*info).p_next).is_some();
        let has_file = raw::find::<vk::ImportMemoryFdInfoKHR>((*info).p_next).is_some();
        device.resources.has_imports.fetch_or(is_imported || has_file, Ordering::Relaxed);
        device.resources.memories.insert(*memory, Tracked::new(*memory, is_imported));
    })
}

unsafe extern "system" fn free(handle: vk::Device, memory: vk::DeviceMemory, allocator: Allocator) {
    let device = Device::of(handle);
    retire(&device.gpu, &device.resources.memories, memory, allocator, device.gpu.raw.fp_v1_0().free_memory);
}

/// Returns whether it can be copied from.
unsafe fn widen_buffer(info: &mut vk::BufferCreateInfo, copies: &mut Copies) -> bool {
    if SETTINGS.mode != Mode::Capture {
        return false;
    } else if raw::find::<vk::BufferUsageFlags2CreateInfoKHR>(info.p_next).is_none() {
        info.usage |= BufferUsage::TRANSFER_SRC;
    } else if let Some(wide) = copies.in_chain::<vk::BufferUsageFlags2CreateInfoKHR>(&mut info.p_next) {
        wide.usage |= vk::BufferUsageFlags2KHR::TRANSFER_SRC;
    } else {
        return false;
    }
    !info.flags.contains(vk::BufferCreateFlags::PROTECTED)
}

unsafe extern "system" fn create_buffer(
    handle: vk::Device,
    info: *const vk::BufferCreateInfo,
    allocator: Allocator,
    buffer: *mut vk::Buffer,
) -> vk::Result {
    let (device, mut info, mut copies) = (Device::of(handle), *info, Copies::default());
    let can_copy = widen_buffer(&mut info, &mut copies);
    made((device.gpu.raw.fp_v1_0().create_buffer)(handle, &info, allocator, buffer), || {
        let known = BufferInfo { size: info.size, can_copy, place: Default::default(), address: Default::default() };
        device.resources.buffers.insert(*buffer, Tracked::new(*buffer, known));
    })
}

unsafe extern "system" fn buffer_requirements(
    handle: vk::Device,
    asked: *const vk::DeviceBufferMemoryRequirements,
    out: *mut vk::MemoryRequirements2,
) {
    let (mut info, mut copies) = (*(*asked).p_create_info, Copies::default());
    widen_buffer(&mut info, &mut copies);
    (Device::of(handle).gpu.raw.fp_v1_3().get_device_buffer_memory_requirements)(
        handle,
        &(*asked).create_info(&info),
        out,
    );
}

unsafe extern "system" fn destroy_buffer(handle: vk::Device, buffer: vk::Buffer, allocator: Allocator) {
    let device = Device::of(handle);
    retire(&device.gpu, &device.resources.buffers, buffer, allocator, device.gpu.raw.fp_v1_0().destroy_buffer);
}

unsafe extern "system" fn address(handle: vk::Device, info: *const vk::BufferDeviceAddressInfo) -> u64 {
    let device = Device::of(handle);
    let address = (device.gpu.raw.fp_v1_2().get_buffer_device_address)(handle, info);
    device
        .resources
        .buffers
        .get((*info).buffer)
        .inspect(|buffer| buffer.known.address.store(address, Ordering::Relaxed));
    address
}

fn place_buffer(device: &Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) {
    device.resources.buffers.get(buffer).inspect(|buffer| device.resources.place(&buffer.known.place, memory, offset));
}

unsafe extern "system" fn bind_buffer(
    handle: vk::Device,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    offset: u64,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().bind_buffer_memory)(handle, buffer, memory, offset), || {
        place_buffer(&device, buffer, memory, offset)
    })
}

unsafe extern "system" fn bind_buffers(
    handle: vk::Device,
    count: u32,
    infos: *const vk::BindBufferMemoryInfo,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_1().bind_buffer_memory2)(handle, count, infos), || {
        raw::slice(infos, count)
            .iter()
            .for_each(|info| place_buffer(&device, info.buffer, info.memory, info.memory_offset));
    })
}

/// An imageless framebuffer must name the usage of its images and views exactly, so one rule widens all three.
fn widen(usage: &mut ImageUsage) {
    if usage.intersects(ImageUsage::SAMPLED | ImageUsage::STORAGE) {
        *usage |= ImageUsage::TRANSFER_SRC;
    }
}

/// An image that is shared with another API or process must be made as that expects.
unsafe fn widen_image(info: &mut vk::ImageCreateInfo) {
    let is_shared = raw::find::<vk::ExternalMemoryImageCreateInfo>(info.p_next)
        .is_some_and(|shared| !shared.handle_types.is_empty())
        || raw::find::<vk::ImageSwapchainCreateInfoKHR>(info.p_next).is_some();
    if !is_shared && info.tiling != vk::ImageTiling::DRM_FORMAT_MODIFIER_EXT {
        widen(&mut info.usage);
    }
}

unsafe extern "system" fn create_image(
    handle: vk::Device,
    info: *const vk::ImageCreateInfo,
    allocator: Allocator,
    image: *mut vk::Image,
) -> vk::Result {
    let (device, mut info) = (Device::of(handle), *info);
    widen_image(&mut info);
    made((device.gpu.raw.fp_v1_0().create_image)(handle, &info, allocator, image), || {
        let known = ImageInfo {
            kind: info.image_type,
            format: info.format,
            size: [info.extent.width, info.extent.height, info.extent.depth],
            levels: info.mip_levels,
            layers: info.array_layers,
            is_multisampled: info.samples != vk::SampleCountFlags::TYPE_1,
            can_copy: info.usage.contains(ImageUsage::TRANSFER_SRC)
                && !info.flags.contains(vk::ImageCreateFlags::PROTECTED),
            place: Default::default(),
        };
        device.resources.images.insert(*image, Tracked::new(*image, known));
    })
}

unsafe extern "system" fn image_requirements(
    handle: vk::Device,
    asked: *const vk::DeviceImageMemoryRequirements,
    out: *mut vk::MemoryRequirements2,
) {
    let mut info = *(*asked).p_create_info;
    widen_image(&mut info);
    (Device::of(handle).gpu.raw.fp_v1_3().get_device_image_memory_requirements)(
        handle,
        &(*asked).create_info(&info),
        out,
    );
}

unsafe extern "system" fn destroy_image(handle: vk::Device, image: vk::Image, allocator: Allocator) {
    let device = Device::of(handle);
    retire(&device.gpu, &device.resources.images, image, allocator, device.gpu.raw.fp_v1_0().destroy_image);
}

fn place_image(device: &Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) {
    device.resources.images.get(image).inspect(|image| device.resources.place(&image.known.place, memory, offset));
}

unsafe extern "system" fn bind_image(
    handle: vk::Device,
    image: vk::Image,
    memory: vk::DeviceMemory,
    offset: u64,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().bind_image_memory)(handle, image, memory, offset), || {
        place_image(&device, image, memory, offset)
    })
}

unsafe extern "system" fn bind_images(
    handle: vk::Device,
    count: u32,
    infos: *const vk::BindImageMemoryInfo,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_1().bind_image_memory2)(handle, count, infos), || {
        raw::slice(infos, count)
            .iter()
            .for_each(|info| place_image(&device, info.image, info.memory, info.memory_offset));
    })
}

unsafe extern "system" fn create_framebuffer(
    handle: vk::Device,
    info: *const vk::FramebufferCreateInfo,
    allocator: Allocator,
    out: *mut vk::Framebuffer,
) -> vk::Result {
    let (mut info, mut copies) = (*info, Copies::default());
    if let Some(list) = copies.in_chain::<vk::FramebufferAttachmentsCreateInfo>(&mut info.p_next) {
        let images = copies.of(raw::slice(list.p_attachment_image_infos, list.attachment_image_info_count));
        images.iter_mut().for_each(|image| widen(&mut image.usage));
        list.p_attachment_image_infos = images.as_ptr();
    }
    (Device::of(handle).gpu.raw.fp_v1_0().create_framebuffer)(handle, &info, allocator, out)
}

unsafe extern "system" fn create_buffer_view(
    handle: vk::Device,
    info: *const vk::BufferViewCreateInfo,
    allocator: Allocator,
    view: *mut vk::BufferView,
) -> vk::Result {
    let (device, vk::BufferViewCreateInfo { buffer, format, offset, range, .. }) = (Device::of(handle), *info);
    made((device.gpu.raw.fp_v1_0().create_buffer_view)(handle, info, allocator, view), || {
        let buffer = device.resources.buffers.get(buffer).as_ref().map(Arc::downgrade).unwrap_or_default();
        device.resources.buffer_views.insert(*view, Arc::new(BufferView { buffer, format, offset, range }));
    })
}

unsafe extern "system" fn destroy_buffer_view(handle: vk::Device, view: vk::BufferView, allocator: Allocator) {
    let device = Device::of(handle);
    device.resources.buffer_views.remove(view);
    (device.gpu.raw.fp_v1_0().destroy_buffer_view)(handle, view, allocator);
}

unsafe extern "system" fn create_image_view(
    handle: vk::Device,
    info: *const vk::ImageViewCreateInfo,
    allocator: Allocator,
    view: *mut vk::ImageView,
) -> vk::Result {
    let (device, mut info, mut copies) = (Device::of(handle), *info, Copies::default());
    let image = device.resources.images.get(info.image);
    if image.as_ref().is_some_and(|image| image.known.can_copy) {
        copies
            .in_chain::<vk::ImageViewUsageCreateInfo>(&mut info.p_next)
            .into_iter()
            .for_each(|own| widen(&mut own.usage));
    }
    made((device.gpu.raw.fp_v1_0().create_image_view)(handle, &info, allocator, view), || {
        use vk::ComponentSwizzle as Channel;
        let vk::ComponentMapping { r, g, b, a } = info.components;
        let channels = [(r, Channel::R), (g, Channel::G), (b, Channel::B), (a, Channel::A)];
        let known = ImageView {
            image: image.as_ref().map(Arc::downgrade).unwrap_or_default(),
            kind: info.view_type,
            format: info.format,
            range: info.subresource_range,
            is_swizzled: channels.iter().any(|&(given, own)| given != own && given != Channel::IDENTITY),
        };
        device.resources.image_views.insert(*view, Arc::new(known));
    })
}

unsafe extern "system" fn destroy_image_view(handle: vk::Device, view: vk::ImageView, allocator: Allocator) {
    let device = Device::of(handle);
    device.resources.image_views.remove(view);
    (device.gpu.raw.fp_v1_0().destroy_image_view)(handle, view, allocator);
}

unsafe extern "system" fn create_sampler(
    handle: vk::Device,
    info: *const vk::SamplerCreateInfo,
    allocator: Allocator,
    sampler: *mut vk::Sampler,
) -> vk::Result {
    let device = Device::of(handle);
    made((device.gpu.raw.fp_v1_0().create_sampler)(handle, info, allocator, sampler), || {
        device.resources.samplers.insert(*sampler, Arc::new(resources::sampler(&*info)));
    })
}

unsafe extern "system" fn destroy_sampler(handle: vk::Device, sampler: vk::Sampler, allocator: Allocator) {
    let device = Device::of(handle);
    device.resources.samplers.remove(sampler);
    (device.gpu.raw.fp_v1_0().destroy_sampler)(handle, sampler, allocator);
}

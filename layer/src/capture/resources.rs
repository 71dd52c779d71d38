//! The application's memory, buffers, images and samplers.
//!
//! A snapshot may copy what the dispatch itself never touches, such as a buffer that an address could reach. The
//! application is free to destroy that at once, so it is destroyed only when the last snapshot lets go of it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use ash::vk::{self, Handle};
use spvhone_job as job;

use crate::sync::{Table, lock};
use crate::vulkan::Gpu;

type Destroy = Box<dyn FnOnce() + Send>;

/// An object of the application, with what the layer knows of it.
pub struct Tracked<H, T> {
    pub raw: H,
    pub known: T,
    /// Set once the application has destroyed it.
    destroy: Mutex<Option<Destroy>>,
}

impl<H, T> Tracked<H, T> {
    pub fn new(raw: H, known: T) -> Arc<Self> {
        Arc::new(Tracked { raw, known, destroy: Mutex::default() })
    }

    /// The object, unless the application has destroyed it.
    pub fn alive(weak: &Weak<Self>) -> Option<Arc<Self>> {
        weak.upgrade().filter(|object| lock(&object.destroy).is_none())
    }
}

impl<H, T> Drop for Tracked<H, T> {
    fn drop(&mut self) {
        lock(&self.destroy).take().into_iter().for_each(|destroy| destroy());
    }
}

/// Destroys an object now, or when the last snapshot with it goes.
pub unsafe fn retire<H: Handle + Copy + Eq + std::hash::Hash + Send + 'static, T>(
    gpu: &Gpu,
    table: &Table<H, Arc<Tracked<H, T>>>,
    handle: H,
    allocator: *const vk::AllocationCallbacks,
    destroy: unsafe extern "system" fn(vk::Device, H, *const vk::AllocationCallbacks),
) {
    struct Callbacks(Option<vk::AllocationCallbacks<'static>>);
    // SAFETY: an allocator must be ready for calls from any thread that makes Vulkan calls.
    unsafe impl Send for Callbacks {}
    let (device, callbacks) =
        (gpu.raw.handle(), Callbacks(allocator.cast::<vk::AllocationCallbacks<'static>>().as_ref().copied()));
    let destroy = move || {
        let callbacks = callbacks;
        destroy(device, handle, callbacks.0.as_ref().map_or(std::ptr::null(), std::ptr::from_ref));
    };
    match table.remove(handle) {
        Some(object) => *lock(&object.destroy) = Some(Box::new(destroy)),
        None => destroy(),
    }
}

/// With whether it is the application's own host memory, which may go at any time.
pub type Memory = Tracked<vk::DeviceMemory, bool>;

/// Where an object lies. A sparse one has no place.
#[derive(Default)]
pub struct Place(pub OnceLock<(Weak<Memory>, u64)>);

impl Place {
    /// The memory and the offset in it, if it has a place; an error if that memory was freed.
    pub fn get(&self) -> Result<Option<(Arc<Memory>, u64)>, String> {
        let alive = |(memory, offset): &(Weak<Memory>, u64)| Some((Memory::alive(memory)?, *offset));
        self.0.get().map(|place| alive(place).ok_or_else(|| "it binds memory that was freed".into())).transpose()
    }
}

pub struct BufferInfo {
    pub size: u64,
    pub can_copy: bool,
    pub place: Place,
    /// Zero until the application asks for it.
    pub address: AtomicU64,
}

pub type Buffer = Tracked<vk::Buffer, BufferInfo>;

pub struct ImageInfo {
    pub kind: vk::ImageType,
    pub format: vk::Format,
    pub size: [u32; 3],
    pub levels: u32,
    pub layers: u32,
    pub is_multisampled: bool,
    pub can_copy: bool,
    pub place: Place,
}

pub type Image = Tracked<vk::Image, ImageInfo>;

pub struct ImageView {
    pub image: Weak<Image>,
    pub kind: vk::ImageViewType,
    pub format: vk::Format,
    pub range: vk::ImageSubresourceRange,
    pub is_swizzled: bool,
}

pub struct BufferView {
    pub buffer: Weak<Buffer>,
    pub format: vk::Format,
    pub offset: u64,
    pub range: u64,
}

/// `None` for one that a job cannot hold.
pub type Sampler = Option<job::Sampler>;

#[derive(Default)]
pub struct Resources {
    /// Whether any memory came from outside.
    pub has_imports: AtomicBool,
    pub memories: Table<vk::DeviceMemory, Arc<Memory>>,
    pub buffers: Table<vk::Buffer, Arc<Buffer>>,
    pub images: Table<vk::Image, Arc<Image>>,
    pub buffer_views: Table<vk::BufferView, Arc<BufferView>>,
    pub image_views: Table<vk::ImageView, Arc<ImageView>>,
    pub samplers: Table<vk::Sampler, Arc<Sampler>>,
}

impl Resources {
    pub fn place(&self, place: &Place, memory: vk::DeviceMemory, offset: u64) {
        self.memories.get(memory).into_iter().for_each(|memory| _ = place.0.set((Arc::downgrade(&memory), offset)));
    }

    /// The buffers that a device address may reach, by address.
    pub fn addressed(&self) -> Vec<(u64, Arc<Buffer>)> {
        let is_safe = |buffer: &Arc<Buffer>| {
            buffer.known.can_copy
                && buffer.known.place.get().is_ok_and(|place| place.is_none_or(|(memory, _)| !memory.known))
        };
        let buffers = self.buffers.values().into_iter().filter(is_safe);
        let mut found: Vec<_> = buffers.map(|buffer| (buffer.known.address.load(Ordering::Relaxed), buffer)).collect();
        found.retain(|(address, _)| *address != 0);
        found.sort_by_key(|(address, _)| *address);
        found
    }
}

pub fn sampler(info: &vk::SamplerCreateInfo) -> Sampler {
    use job::{AddressMode::*, BorderColor::*, CompareOp::*, Filter};
    let pick = |raw: i32| usize::try_from(raw).unwrap_or(usize::MAX);
    let filter = |raw| [Filter::Nearest, Filter::Linear].get(pick(raw)).copied();
    let mode = |mode: vk::SamplerAddressMode| {
        [Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge].get(pick(mode.as_raw())).copied()
    };
    let colors = [
        FloatTransparentBlack,
        IntTransparentBlack,
        FloatOpaqueBlack,
        IntOpaqueBlack,
        FloatOpaqueWhite,
        IntOpaqueWhite,
    ];
    let comparisons = [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always];
    let mut sampler = job::Sampler::default();
    (sampler.mag_filter, sampler.min_filter) = (filter(info.mag_filter.as_raw())?, filter(info.min_filter.as_raw())?);
    sampler.mipmap_filter = filter(info.mipmap_mode.as_raw())?;
    sampler.address_modes = [mode(info.address_mode_u)?, mode(info.address_mode_v)?, mode(info.address_mode_w)?];
    if sampler.address_modes.contains(&ClampToBorder) {
        sampler.border_color = *colors.get(pick(info.border_color.as_raw()))?;
    }
    (sampler.min_lod, sampler.max_lod) = (info.min_lod.max(f32::MIN), info.max_lod.min(f32::MAX));
    sampler.unnormalized_coordinates = info.unnormalized_coordinates != 0;
    sampler.compare = comparisons.get(pick(info.compare_op.as_raw())).copied().filter(|_| info.compare_enable != 0);
    // SAFETY: the chain is the application's.
    let reduction = unsafe { crate::vulkan::raw::find::<vk::SamplerReductionModeCreateInfo>(info.p_next) };
    let averages = reduction.is_none_or(|given| given.reduction_mode == vk::SamplerReductionMode::WEIGHTED_AVERAGE);
    (averages && info.mip_lod_bias == 0.0).then_some(sampler)
}

pub fn format(format: vk::Format) -> Result<job::Format, String> {
    format!("{format:?}").parse().map_err(|_| format!("it binds the format {format:?}"))
}

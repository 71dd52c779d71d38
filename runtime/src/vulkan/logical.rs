//! A logical device, the objects that it owns, and submission.

use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use ash::vk;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use spvhone_job::{Error, Requirement};

use super::physical::FeatureBlock;
use super::{Doing, Enabled, Physical};

/// The least that gpu-allocator takes. SwiftShader clears each block, and most jobs are small.
const BLOCK_SIZE: u64 = 4 << 20;

pub struct Logical {
    pub physical: Arc<Physical>,
    pub raw: ash::Device,
    pub enabled: Enabled,
    queue: Mutex<vk::Queue>,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    timeout: Duration,
    /// Set once the device is lost or hangs. It may still be using any object, so from then on none is freed.
    failure: OnceLock<Error>,
}

impl Logical {
    pub fn new(physical: &Arc<Physical>, mut enabled: Enabled, timeout: Duration) -> Result<Arc<Logical>, Error> {
        // A device that lists this must have it enabled, and its features are what any other device can always do.
        physical.enable(&Requirement::Extension("VK_KHR_portability_subset".into()), &mut enabled);
        let mut blocks = vec![FeatureBlock::new(0)];
        let mut last = 0;
        for &(s_type, member, _) in &enabled.features {
            if s_type != std::mem::replace(&mut last, s_type) {
                blocks.push(FeatureBlock::new(s_type));
            }
            blocks.last_mut().expect("starts with one").members[member] = vk::TRUE;
        }
        let chain = blocks.iter_mut().rev().fold(std::ptr::null_mut(), |next, block| {
            block.next = next;
            std::ptr::from_mut(block).cast()
        });

        let extensions: std::collections::BTreeSet<CString> =
            enabled.extensions.iter().map(String::as_str).flat_map(CString::new).collect();
        let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(physical.queue_family).queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        info.p_next = chain;
        // SAFETY: the device offers each feature and extension, and the chain outlives the call.
        let raw = unsafe { physical.instance.raw.create_device(physical.raw, &info, None) }.doing("create a device")?;

        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: physical.instance.raw.clone(),
            device: raw.clone(),
            physical_device: physical.raw,
            debug_settings: Default::default(),
            buffer_device_address: enabled.has_feature("bufferDeviceAddress"),
            allocation_sizes: AllocationSizes::new(BLOCK_SIZE, BLOCK_SIZE)
                .with_max_device_memblock_size(64 * BLOCK_SIZE)
                .with_max_host_memblock_size(16 * BLOCK_SIZE),
        })
        .map_err(|error| Error::Driver(error.to_string()))?;
        Ok(Arc::new(Logical {
            physical: physical.clone(),
            // SAFETY: the device was created with this queue.
            queue: Mutex::new(unsafe { raw.get_device_queue(physical.queue_family, 0) }),
            raw,
            enabled,
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            timeout,
            failure: OnceLock::new(),
        }))
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    pub(super) fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes ownership of an object that was just created on this device.
    pub(super) fn own<T: Object>(self: &Arc<Self>, created: Result<T, vk::Result>) -> Result<Owned<T>, Error> {
        Ok(Owned { device: self.clone(), handle: created.doing(T::CREATING)? })
    }
}

impl Drop for Logical {
    fn drop(&mut self) {
        if self.has_failed() {
            // The driver's threads may still run, so it must stay loaded.
            return std::mem::forget(self.physical.clone());
        }
        // SAFETY: every object holds an `Arc` of this, so none is left, and every submission was waited for.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}

pub trait Object: Copy {
    const CREATING: &str;

    /// # Safety
    ///
    /// The object belongs to `device`, which is not using it.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! objects {
    ($($name:ident $destroy:ident,)*) => {$(
        impl Object for vk::$name {
            const CREATING: &str = concat!("create a Vk", stringify!($name));

            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: as the caller promises.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

objects! {
    Buffer destroy_buffer,
    BufferView destroy_buffer_view,
    CommandPool destroy_command_pool,
    DescriptorPool destroy_descriptor_pool,
    DescriptorSetLayout destroy_descriptor_set_layout,
    Fence destroy_fence,
    Framebuffer destroy_framebuffer,
    Image destroy_image,
    ImageView destroy_image_view,
    Pipeline destroy_pipeline,
    PipelineLayout destroy_pipeline_layout,
    QueryPool destroy_query_pool,
    RenderPass destroy_render_pass,
    Sampler destroy_sampler,
    ShaderModule destroy_shader_module,
}

/// A Vulkan object that is destroyed on drop.
pub struct Owned<T: Object> {
    pub(super) device: Arc<Logical>,
    handle: T,
}

impl<T: Object> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.device.has_failed() {
            // SAFETY: `submit` returns only when the device is idle or marked as failed.
            unsafe { self.handle.destroy(&self.device.raw) }
        }
    }
}

/// A command buffer while it is being recorded, outside a render pass.
#[derive(Clone, Copy)]
pub struct Recorder<'a> {
    pub(super) device: &'a ash::Device,
    pub(super) buffer: vk::CommandBuffer,
}

impl Recorder<'_> {
    /// Makes all that follows, the host included, wait for and see all that came before.
    pub(super) fn barrier(self) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (before, after) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
        // SAFETY: the buffer is recording.
        unsafe {
            self.device.cmd_pipeline_barrier(self.buffer, before, after, Default::default(), &[barrier], &[], &[])
        }
    }
}

/// Recorded commands. Their owner keeps alive the objects that they use.
pub struct Commands {
    pool: Owned<vk::CommandPool>,
    buffer: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
}

impl Commands {
    pub fn record(device: &Arc<Logical>, record: impl FnOnce(Recorder)) -> Result<Commands, Error> {
        let raw = &device.raw;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(device.physical.queue_family);
        // SAFETY: the pool is new and no other thread has it.
        unsafe {
            let pool = device.own(raw.create_command_pool(&pool, None))?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
            let buffer = raw.allocate_command_buffers(&info).doing("allocate a command buffer")?[0];
            raw.begin_command_buffer(buffer, &Default::default()).doing("record commands")?;
            let recorder = Recorder { device: raw, buffer };
            record(recorder);
            recorder.barrier();
            raw.end_command_buffer(buffer).doing("record commands")?;
            Ok(Commands { pool, buffer, fence: device.own(raw.create_fence(&Default::default(), None))? })
        }
    }

    /// Runs the commands to their end, and returns how long that took on the host's clock.
    pub fn submit(&mut self) -> Result<Duration, Error> {
        let device = &self.pool.device;
        let queue = device.queue.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(failure) = device.failure.get() {
            return Err(failure.clone());
        }
        let (buffers, fences) = ([self.buffer], [*self.fence]);
        let submits = [vk::SubmitInfo::default().command_buffers(&buffers)];
        let timeout = u64::try_from(device.timeout.as_nanos()).unwrap_or(u64::MAX);
        let start = Instant::now();
        // SAFETY: the queue is locked, and an earlier submission of this buffer has ended.
        let result = unsafe {
            (device.raw.reset_fences(&fences))
                .and_then(|()| device.raw.queue_submit(*queue, &submits, fences[0]))
                .and_then(|()| device.raw.wait_for_fences(&fences, true, timeout))
                .map(|()| start.elapsed())
                // A wait on a lost device may report success.
                .and_then(|time| device.raw.queue_wait_idle(*queue).map(|()| time))
        };
        match result {
            Err(vk::Result::TIMEOUT) => Err(Error::Timeout(device.timeout)),
            _ => result.doing("run commands"),
        }
        .map_err(|error| device.failure.get_or_init(|| error).clone())
    }
}

//! Buffers, images and samplers on the device.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use spvhone_job::{self as job, AddressMap, Command, DescriptorKind, Error, Format, ImageKind, Job, Resource};

use super::logical::Owned;
use super::{Doing, Logical, unknown};

struct Memory {
    device: Arc<Logical>,
    allocation: Allocation,
}

impl Memory {
    fn new(
        device: &Arc<Logical>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Memory, Error> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        let allocation = (device.allocator().allocate(&request))
            .map_err(|error| Error::Driver(format!("cannot allocate {} bytes: {error}", requirements.size)))?;
        Ok(Memory { device: device.clone(), allocation })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if !self.device.has_failed()
            && let Err(error) = self.device.allocator().free(std::mem::take(&mut self.allocation))
        {
            log::warn!("cannot free device memory: {error}");
        }
    }
}

pub struct Buffer {
    pub raw: Owned<vk::Buffer>,
    pub size: u64,
    memory: Memory,
}

impl Buffer {
    pub fn new(
        device: &Arc<Logical>,
        size: u64,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Buffer, Error> {
        let usage = usage | vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size.max(1)).usage(usage);
        // SAFETY: the memory is allocated to the new buffer's requirements.
        unsafe {
            let raw = device.own(device.raw.create_buffer(&info, None))?;
            let mut requirements = device.raw.get_buffer_memory_requirements(*raw);
            if usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS) {
                requirements.alignment = requirements.alignment.max(job::ADDRESS_ALIGNMENT);
                // So that a pointer to its end is never taken for one to the start of the next.
                requirements.size += 1;
            }
            let memory = Memory::new(device, requirements, location, true)?;
            (device.raw.bind_buffer_memory(*raw, memory.allocation.memory(), memory.allocation.offset()))
                .doing("bind memory")?;
            Ok(Buffer { raw, size, memory })
        }
    }

    /// It must have been made with the usage for that.
    fn address(&self) -> u64 {
        let (device, info) = (&self.raw.device, vk::BufferDeviceAddressInfo::default().buffer(*self.raw));
        // SAFETY: the feature is enabled, as an extension before Vulkan 1.2, and the buffer has memory.
        unsafe {
            match device.physical.minor {
                ..2 => ash::khr::buffer_device_address::Device::new(&device.physical.instance.raw, &device.raw)
                    .get_buffer_device_address(&info),
                _ => device.raw.get_buffer_device_address(&info),
            }
        }
    }

    /// The bytes of a staging buffer. gpu-allocator gives those coherent memory, so nothing needs flushing.
    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.memory.allocation.mapped_slice_mut().expect("staging memory is mapped")[..self.size as usize]
    }
}

pub struct Image {
    pub raw: Owned<vk::Image>,
    /// The job's image, without its data.
    pub shape: job::Image,
    _memory: Memory,
}

pub fn aspects(format: Format) -> vk::ImageAspectFlags {
    match (format.has_depth(), format.has_stencil()) {
        (false, false) => vk::ImageAspectFlags::COLOR,
        (true, false) => vk::ImageAspectFlags::DEPTH,
        (false, true) => vk::ImageAspectFlags::STENCIL,
        (true, true) => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
    }
}

pub fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

impl Image {
    pub fn new(device: &Arc<Logical>, image: &job::Image, usage: vk::ImageUsageFlags) -> Result<Image, Error> {
        let (image_type, flags) = match image.kind {
            ImageKind::D1 | ImageKind::D1Array => (vk::ImageType::TYPE_1D, Default::default()),
            ImageKind::D2 | ImageKind::D2Array => (vk::ImageType::TYPE_2D, Default::default()),
            ImageKind::Cube | ImageKind::CubeArray => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::CUBE_COMPATIBLE),
            ImageKind::D3 => (vk::ImageType::TYPE_3D, Default::default()),
            other => return Err(unknown(other)),
        };
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(image_type)
            .format(image.format.vk())
            .extent(extent(image.size))
            .mip_levels(image.levels)
            .array_layers(image.layers)
            .samples(vk::SampleCountFlags::from_raw(image.samples))
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        check_support(device, image, &info, usage)?;
        // SAFETY: the device supports such an image, and the memory is allocated to its requirements.
        unsafe {
            let raw = device.own(device.raw.create_image(&info, None))?;
            let requirements = device.raw.get_image_memory_requirements(*raw);
            let memory = Memory::new(device, requirements, MemoryLocation::GpuOnly, false)?;
            (device.raw.bind_image_memory(*raw, memory.allocation.memory(), memory.allocation.offset()))
                .doing("bind memory")?;
            Ok(Image { raw, shape: image.without_data(), _memory: memory })
        }
    }

    /// These mip levels, in all layers and aspects.
    pub fn range(&self, levels: std::ops::Range<u32>) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask: aspects(self.shape.format),
            base_mip_level: levels.start,
            level_count: levels.end - levels.start,
            base_array_layer: 0,
            layer_count: self.shape.layers,
        }
    }

    /// One mip level, in all layers and aspects.
    pub fn level(&self, mip_level: u32) -> vk::ImageSubresourceLayers {
        let (aspect_mask, layer_count) = (aspects(self.shape.format), self.shape.layers);
        vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer: 0, layer_count }
    }

    /// What shaders see. Of depth and stencil, that is depth.
    pub fn shader_view(&self, base_level: u32) -> Result<Owned<vk::ImageView>, Error> {
        let mut range = self.range(base_level..self.shape.levels);
        if self.shape.format.has_depth() {
            range.aspect_mask = vk::ImageAspectFlags::DEPTH;
        }
        let kind = match self.shape.kind {
            ImageKind::D1 => vk::ImageViewType::TYPE_1D,
            ImageKind::D2 => vk::ImageViewType::TYPE_2D,
            ImageKind::D3 => vk::ImageViewType::TYPE_3D,
            ImageKind::D1Array => vk::ImageViewType::TYPE_1D_ARRAY,
            ImageKind::D2Array => vk::ImageViewType::TYPE_2D_ARRAY,
            ImageKind::Cube => vk::ImageViewType::CUBE,
            ImageKind::CubeArray => vk::ImageViewType::CUBE_ARRAY,
            other => return Err(unknown(other)),
        };
        self.view(kind, range)
    }

    pub fn attachment_view(&self, level: u32) -> Result<Owned<vk::ImageView>, Error> {
        self.view(vk::ImageViewType::TYPE_2D, self.range(level..level + 1).layer_count(1))
    }

    fn view(&self, kind: vk::ImageViewType, range: vk::ImageSubresourceRange) -> Result<Owned<vk::ImageView>, Error> {
        let device = &self.raw.device;
        let info = vk::ImageViewCreateInfo::default()
            .image(*self.raw)
            .view_type(kind)
            .format(self.shape.format.vk())
            .subresource_range(range);
        // SAFETY: the range lies in the image.
        device.own(unsafe { device.raw.create_image_view(&info, None) })
    }
}

fn check_support(
    device: &Logical,
    image: &job::Image,
    info: &vk::ImageCreateInfo,
    usage: vk::ImageUsageFlags,
) -> Result<(), Error> {
    let physical = &device.physical;
    let vk::ImageCreateInfo { format, image_type, tiling, flags, .. } = *info;
    // SAFETY: a query with valid enumerations.
    let supported = unsafe {
        (physical.instance.raw).get_physical_device_image_format_properties(
            physical.raw,
            format,
            image_type,
            tiling,
            info.usage,
            flags,
        )
    };
    let purpose = if usage.is_empty() { info.usage } else { usage };
    let supported = supported.map_err(|_| Error::Unsupported(format!("{format:?} images for {purpose:?} use")))?;
    if !supported.sample_counts.contains(info.samples) {
        return Err(Error::Unsupported(format!(
            "{format:?} images with {} samples for {purpose:?} use",
            image.samples
        )));
    }
    let vk::Extent3D { width, height, depth } = supported.max_extent;
    for (what, needed, limit, allowed) in [
        ("width", image.size[0], "maxExtent", width),
        ("height", image.size[1], "maxExtent", height),
        ("depth", image.size[2], "maxExtent", depth),
        ("number of layers", image.layers, "maxArrayLayers", supported.max_array_layers),
        ("number of mip levels", image.levels, "maxMipLevels", supported.max_mip_levels),
    ] {
        Error::check_limit(format_args!("the {what} of image {}", image.name), needed, limit, allowed)?;
    }
    Ok(())
}

fn sampler(device: &Arc<Logical>, sampler: &job::Sampler) -> Result<Owned<vk::Sampler>, Error> {
    let [u, v, w] = sampler.address_modes.map(|mode| vk::SamplerAddressMode::from_raw(mode as i32));
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::from_raw(sampler.mag_filter as i32))
        .min_filter(vk::Filter::from_raw(sampler.min_filter as i32))
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(sampler.mipmap_filter as i32))
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .border_color(vk::BorderColor::from_raw(sampler.border_color as i32))
        .min_lod(sampler.min_lod)
        .max_lod(sampler.max_lod)
        .unnormalized_coordinates(sampler.unnormalized_coordinates)
        .compare_enable(sampler.compare.is_some())
        .compare_op(vk::CompareOp::from_raw(sampler.compare.unwrap_or_default() as i32));
    // SAFETY: the job's enumerations have Vulkan's values.
    device.own(unsafe { device.raw.create_sampler(&info, None) })
}

/// A job's resources in device-local memory, by their index in the job.
pub struct Resources {
    pub buffers: Vec<Buffer>,
    pub images: Vec<Image>,
    pub samplers: Vec<Owned<vk::Sampler>>,
    /// Where the buffers lie as the job has it, and on the device.
    addresses: [AddressMap; 2],
    /// For each buffer, the offsets of its pointers.
    pointers: Vec<Vec<u64>>,
}

impl Resources {
    pub fn new(device: &Arc<Logical>, job: &Job) -> Result<Resources, Error> {
        let (buffer_usage, image_usage) = usage(job);
        let buffers = (job.buffers.iter().zip(buffer_usage))
            .map(|(buffer, usage)| Buffer::new(device, buffer.data.len() as u64, usage, MemoryLocation::GpuOnly));
        let images = job.images.iter().zip(image_usage).map(|(image, usage)| Image::new(device, image, usage));
        let buffers: Vec<_> = buffers.collect::<Result<_, _>>()?;
        let placed =
            job.buffers.iter().zip(&buffers).map(|(ours, made)| (ours.address.map(|_| made.address()), made.size));
        Ok(Resources {
            addresses: [job.address_map(), AddressMap::new(placed)],
            pointers: job.buffers.iter().map(|buffer| buffer.pointers.clone()).collect(),
            buffers,
            images: images.collect::<Result<_, _>>()?,
            samplers: job.samplers.iter().map(|description| sampler(device, description)).collect::<Result<_, _>>()?,
        })
    }

    /// Turns the job's addresses at these offsets into the device's.
    pub fn relocate(&self, bytes: &mut [u8], pointers: &[u64]) {
        self.addresses[0].translate(&self.addresses[1], bytes, pointers);
    }

    /// Turns the device's addresses in a buffer's contents back into the job's.
    pub fn restore_addresses(&self, buffer: usize, bytes: &mut [u8]) {
        self.addresses[1].translate(&self.addresses[0], bytes, &self.pointers[buffer]);
    }
}

fn usage(job: &Job) -> (Vec<vk::BufferUsageFlags>, Vec<vk::ImageUsageFlags>) {
    use vk::{BufferUsageFlags as B, ImageUsageFlags as I};
    let (mut buffers, mut images) = (vec![B::empty(); job.buffers.len()], vec![I::empty(); job.images.len()]);
    for (usage, _) in buffers.iter_mut().zip(&job.buffers).filter(|(_, buffer)| buffer.address.is_some()) {
        *usage |= B::SHADER_DEVICE_ADDRESS | B::STORAGE_BUFFER;
    }
    for (_, pipeline) in job.uses() {
        for binding in &pipeline.bindings {
            for resource in binding.descriptors.iter().filter_map(job::Descriptor::resource) {
                match (resource, binding.kind) {
                    (Resource::Image(i), DescriptorKind::StorageImage) => images[i] |= I::STORAGE,
                    (Resource::Image(i), _) => images[i] |= I::SAMPLED,
                    (Resource::Buffer(i), DescriptorKind::UniformTexelBuffer) => buffers[i] |= B::UNIFORM_TEXEL_BUFFER,
                    (Resource::Buffer(i), DescriptorKind::StorageTexelBuffer) => buffers[i] |= B::STORAGE_TEXEL_BUFFER,
                    (Resource::Buffer(i), kind) if kind.is_storage() => buffers[i] |= B::STORAGE_BUFFER,
                    (Resource::Buffer(i), _) => buffers[i] |= B::UNIFORM_BUFFER,
                }
            }
        }
        for target in pipeline.graphics.iter().flat_map(job::Graphics::attachments) {
            let is_color = job.images[target.image].format.is_color();
            images[target.image] |= if is_color { I::COLOR_ATTACHMENT } else { I::DEPTH_STENCIL_ATTACHMENT };
        }
    }
    for command in job.all_commands() {
        if let Command::Draw(draw) = command {
            draw.vertex_buffers.iter().for_each(|&i| buffers[i] |= B::VERTEX_BUFFER);
            draw.indices.iter().for_each(|&(i, _)| buffers[i] |= B::INDEX_BUFFER);
        }
        if let Some(job::Groups::Indirect { buffer, .. }) = command.groups() {
            buffers[buffer] |= B::INDIRECT_BUFFER;
        }
    }
    (buffers, images)
}

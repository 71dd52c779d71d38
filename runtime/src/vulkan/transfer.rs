//! Moves contents between the host and device-local resources through staging buffers, and between resources.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use spvhone_job::{self as job, Error, Job, Numeric, Resource};

use super::logical::Recorder;
use super::memory::{Buffer, Image, Resources, extent};
use super::{Commands, Logical, Objects};

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// One aspect of one mip level. Vulkan copies depth and stencil apart, where a job has them in one texel.
struct Plane {
    region: vk::BufferImageCopy,
    texels: usize,
    /// Where the first texel's part starts in the job's data, and the bytes to the next.
    packed: (usize, usize),
    /// Bytes of a texel in the staging buffer.
    staged_stride: usize,
    /// The bytes of a texel that this aspect has.
    width: usize,
}

impl Plane {
    /// The runs of bytes to copy: where each is in the job's data and in the staging buffer, and its length.
    fn runs(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let ((start, stride), staged) = (self.packed, self.region.buffer_offset as usize);
        let (count, length) = if self.width == stride { (1, self.texels * stride) } else { (self.texels, self.width) };
        (0..count).map(move |i| (start + i * stride, staged + i * self.staged_stride, length))
    }
}

/// The planes of an image, and the size of a staging buffer for them.
fn planes(image: &Image) -> (Vec<Plane>, u64) {
    use vk::ImageAspectFlags as Aspect;
    let (format, stride) = (image.shape.format, image.shape.format.element().stride);
    let parts = match format.has_depth() && format.has_stencil() {
        true => {
            vec![(Aspect::DEPTH, 0, stride - 1, (stride - 1).next_power_of_two()), (Aspect::STENCIL, stride - 1, 1, 1)]
        }
        false => vec![(super::memory::aspects(format), 0, stride, stride)],
    };
    let (mut planes, mut packed, mut staged) = (Vec::new(), 0, 0usize);
    for level in 0..image.shape.levels {
        let texels = image.shape.level_texels(level) as usize;
        for &(aspect, offset, width, staged_stride) in &parts {
            staged = staged.next_multiple_of(4 * staged_stride);
            let region = vk::BufferImageCopy::default()
                .buffer_offset(staged as u64)
                .image_subresource(image.level(level).aspect_mask(aspect))
                .image_extent(extent(image.shape.level_size(level)));
            planes.push(Plane { region, texels, packed: (packed + offset, stride), staged_stride, width });
            staged += texels * staged_stride;
        }
        packed += texels * stride;
    }
    (planes, staged as u64)
}

fn regions(planes: &[Plane]) -> Vec<vk::BufferImageCopy> {
    planes.iter().map(|plane| plane.region).collect()
}

impl Recorder<'_> {
    fn copy_buffer(self, from: &Buffer, to: &Buffer) {
        if from.size > 0 {
            // SAFETY: the buffers differ, and the destination is large enough.
            unsafe {
                self.device.cmd_copy_buffer(
                    self.buffer,
                    *from.raw,
                    *to.raw,
                    &[vk::BufferCopy::default().size(from.size)],
                )
            }
        }
    }

    fn upload(self, from: &Buffer, to: &Image, regions: &[vk::BufferImageCopy]) {
        // SAFETY: the regions lie in both.
        unsafe { self.device.cmd_copy_buffer_to_image(self.buffer, *from.raw, *to.raw, GENERAL, regions) }
    }

    fn download(self, from: &Image, to: &Buffer, regions: &[vk::BufferImageCopy]) {
        // SAFETY: the regions lie in both.
        unsafe { self.device.cmd_copy_image_to_buffer(self.buffer, *from.raw, GENERAL, *to.raw, regions) }
    }

    /// Drops an image's contents, and brings it into the one layout that we use.
    fn initialize(self, image: &Image) {
        let barrier = vk::ImageMemoryBarrier::default()
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .new_layout(GENERAL)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(*image.raw)
            .subresource_range(image.range(0..image.shape.levels));
        let (before, after) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::TRANSFER);
        // SAFETY: the buffer is recording.
        unsafe {
            self.device.cmd_pipeline_barrier(self.buffer, before, after, Default::default(), &[], &[], &[barrier])
        }
    }

    pub(super) fn clear(self, image: &Image, levels: std::ops::Range<u32>, value: [f64; 4]) {
        let (format, ranges) = (image.shape.format, [image.range(levels)]);
        let color = match format.element().fields[0].numeric {
            Numeric::Uint => vk::ClearColorValue { uint32: value.map(|channel| channel as u32) },
            Numeric::Sint => vk::ClearColorValue { int32: value.map(|channel| channel as i32) },
            _ => vk::ClearColorValue { float32: value.map(|channel| channel as f32) },
        };
        let depth = vk::ClearDepthStencilValue { depth: value[0] as f32, stencil: value[1] as u32 };
        // SAFETY: the levels lie in the image, and the command suits its format.
        unsafe {
            match format.is_color() {
                true => self.device.cmd_clear_color_image(self.buffer, *image.raw, GENERAL, &color, &ranges),
                false => self.device.cmd_clear_depth_stencil_image(self.buffer, *image.raw, GENERAL, &depth, &ranges),
            }
        }
    }

    pub(super) fn copy(self, resources: &Resources, from: Resource, to: Resource) {
        let Resources { buffers, images, .. } = resources;
        let first_level = |image: &Image| [planes(image).0[0].region];
        match (from, to) {
            (Resource::Buffer(from), Resource::Buffer(to)) => self.copy_buffer(&buffers[from], &buffers[to]),
            (Resource::Buffer(from), Resource::Image(to)) => {
                self.upload(&buffers[from], &images[to], &first_level(&images[to]))
            }
            (Resource::Image(from), Resource::Buffer(to)) => {
                self.download(&images[from], &buffers[to], &first_level(&images[from]))
            }
            (Resource::Image(from), Resource::Image(to)) => {
                let (from, to) = (&images[from], &images[to]);
                let region = vk::ImageCopy::default()
                    .src_subresource(from.level(0))
                    .dst_subresource(to.level(0))
                    .extent(extent(from.shape.size));
                // SAFETY: the images differ and have the same shape.
                unsafe { self.device.cmd_copy_image(self.buffer, *from.raw, GENERAL, *to.raw, GENERAL, &[region]) }
            }
        }
    }
}

/// The first texel of an image's data as a clear value.
fn first_texel(image: &job::Image) -> [f64; 4] {
    let (element, mut value) = (image.format.element(), [0.0; 4]);
    if image.data.len() >= element.stride {
        for field in &element.fields {
            let index = field.channel.and_then(|channel| "RGBADS".find(channel)).unwrap_or(0) % 4;
            value[index] = image.format.linear(field, &image.data);
        }
    }
    value
}

/// Commands that give some resources their initial contents.
pub struct Upload {
    pub commands: Commands,
    _staging: Vec<Buffer>,
}

impl Upload {
    pub fn new(objects: &Objects, job: &Job, which: &[Resource]) -> Result<Upload, Error> {
        let Objects { device, resources, .. } = objects;
        // For uploads the allocator would prefer the device's own memory, and each side keeps these to restore from.
        let staging_buffer = |size| Buffer::new(device, size, Default::default(), MemoryLocation::GpuToCpu);
        let mut staging = Vec::new();
        for &resource in which {
            staging.push(match resource {
                Resource::Buffer(i) => {
                    let mut buffer = staging_buffer(resources.buffers[i].size)?;
                    buffer.bytes().copy_from_slice(&job.buffers[i].data);
                    resources.relocate(buffer.bytes(), &job.buffers[i].pointers);
                    Some(buffer)
                }
                Resource::Image(i) if job.images[i].samples > 1 => None,
                Resource::Image(i) => {
                    let (planes, size) = planes(&resources.images[i]);
                    let mut buffer = staging_buffer(size)?;
                    let bytes = buffer.bytes();
                    bytes.fill(0);
                    for (packed, staged, length) in planes.iter().flat_map(Plane::runs) {
                        let given = job.images[i].data.get(packed..).unwrap_or_default();
                        let length = length.min(given.len());
                        bytes[staged..staged + length].copy_from_slice(&given[..length]);
                    }
                    Some(buffer)
                }
            });
        }
        let commands = Commands::record(device, |recorder| {
            for (&resource, staged) in which.iter().zip(&staging) {
                match (resource, staged) {
                    (Resource::Buffer(i), staged) => {
                        staged.iter().for_each(|from| recorder.copy_buffer(from, &resources.buffers[i]))
                    }
                    (Resource::Image(i), staged) => {
                        let image = &resources.images[i];
                        recorder.initialize(image);
                        match staged {
                            Some(staged) => recorder.upload(staged, image, &regions(&planes(image).0)),
                            None => recorder.clear(image, 0..1, first_texel(&job.images[i])),
                        }
                    }
                }
            }
        })?;
        Ok(Upload { commands, _staging: staging.into_iter().flatten().collect() })
    }
}

impl Objects {
    pub fn read(&self, resource: Resource) -> Result<Vec<u8>, Error> {
        let missing = || Error::Invalid(format!("the job has no {resource:?}"));
        match resource {
            Resource::Buffer(i) => {
                let buffer = self.resources.buffers.get(i).ok_or_else(missing)?;
                let mut staging = Buffer::new(&self.device, buffer.size, Default::default(), MemoryLocation::GpuToCpu)?;
                Commands::record(&self.device, |recorder| recorder.copy_buffer(buffer, &staging))?.submit()?;
                let mut bytes = staging.bytes().to_vec();
                self.resources.restore_addresses(i, &mut bytes);
                Ok(bytes)
            }
            Resource::Image(i) => match self.resources.images.get(i).ok_or_else(missing)? {
                image if image.shape.samples == 1 => read_image(&self.device, image),
                image => read_image(&self.device, &resolved(&self.device, image)?),
            },
        }
    }
}

fn read_image(device: &Arc<Logical>, image: &Image) -> Result<Vec<u8>, Error> {
    let (planes, size) = planes(image);
    let mut staging = Buffer::new(device, size, Default::default(), MemoryLocation::GpuToCpu)?;
    Commands::record(device, |recorder| recorder.download(image, &staging, &regions(&planes)))?.submit()?;
    let (bytes, mut data) = (staging.bytes(), vec![0; image.shape.byte_size() as usize]);
    for (packed, staged, length) in planes.iter().flat_map(Plane::runs) {
        data[packed..packed + length].copy_from_slice(&bytes[staged..staged + length]);
    }
    if image.shape.format.vk() == vk::Format::X8_D24_UNORM_PACK32 {
        // A copy leaves the unused byte undefined.
        data.chunks_exact_mut(4).for_each(|texel| texel[3] = 0);
    }
    Ok(data)
}

fn resolved(device: &Arc<Logical>, image: &Image) -> Result<Image, Error> {
    if !image.shape.is_readable() {
        return Err(Error::Invalid(format!("{} is multisampled depth, which cannot be read", image.shape.name)));
    }
    let mut single = image.shape.clone();
    single.samples = 1;
    let single = Image::new(device, &single, vk::ImageUsageFlags::COLOR_ATTACHMENT)?;
    let region = vk::ImageResolve::default()
        .src_subresource(image.level(0))
        .dst_subresource(single.level(0))
        .extent(extent(image.shape.size));
    Commands::record(device, |recorder| {
        recorder.initialize(&single);
        // SAFETY: the images differ only in their samples.
        unsafe {
            recorder.device.cmd_resolve_image(recorder.buffer, *image.raw, GENERAL, *single.raw, GENERAL, &[region])
        }
    })?
    .submit()?;
    Ok(single)
}

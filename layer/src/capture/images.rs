//! The part of an image that a view shows, as an image of a job.

use std::sync::Arc;

use ash::vk::{self, ImageAspectFlags as Aspect};
use spvhone_job::{self as job, ImageKind};

use super::resources::{Image, ImageView, Memory, format};

pub struct Part {
    pub image: Arc<Image>,
    _memory: Option<Arc<Memory>>,
    /// With every aspect of the image, and no open end.
    range: vk::ImageSubresourceRange,
    pub layout: vk::ImageLayout,
    pub is_writable: bool,
    /// Without its data.
    pub shape: job::Image,
}

impl Part {
    pub fn new(view: &ImageView, layout: vk::ImageLayout, is_storage: bool, name: &str) -> Result<Part, String> {
        let image =
            Image::alive(&view.image).ok_or("it binds an image that the layer cannot read, such as a swap chain's")?;
        let (known, mut range) = (&image.known, view.range);
        let kinds = [
            ImageKind::D1,
            ImageKind::D2,
            ImageKind::D3,
            ImageKind::Cube,
            ImageKind::D1Array,
            ImageKind::D2Array,
            ImageKind::CubeArray,
        ];
        let kind = *kinds.get(view.kind.as_raw() as usize).ok_or("it binds an unknown kind of view")?;
        let problems = [
            (!known.can_copy, "an image that cannot be copied from"),
            (known.is_multisampled, "a multisampled image"),
            (view.is_swizzled, "a view that reorders channels"),
            (known.kind == vk::ImageType::TYPE_3D && kind != ImageKind::D3, "a slice of a 3D image"),
            (
                range.aspect_mask != Aspect::COLOR && range.aspect_mask != Aspect::DEPTH,
                "stencil, or a plane of an image",
            ),
        ];
        if let Some((_, what)) = problems.iter().find(|problem| problem.0) {
            return Err(format!("it binds {what}"));
        }
        if format(known.format)?.has_stencil() {
            range.aspect_mask |= Aspect::STENCIL;
        }
        // Only depth is copied.
        let format = format(match view.format {
            vk::Format::D16_UNORM_S8_UINT => vk::Format::D16_UNORM,
            vk::Format::D24_UNORM_S8_UINT => vk::Format::X8_D24_UNORM_PACK32,
            vk::Format::D32_SFLOAT_S8_UINT => vk::Format::D32_SFLOAT,
            other => other,
        })?;
        range.level_count = if is_storage { 1 } else { range.level_count.min(known.levels - range.base_mip_level) };
        range.layer_count = range.layer_count.min(known.layers - range.base_array_layer);
        let mut shape = job::Image::new(name, format, 1, 1);
        shape.size = known.size.map(|side| (side >> range.base_mip_level).max(1));
        (shape.kind, shape.layers, shape.levels) = (kind, range.layer_count, range.level_count);
        let memory = known.place.get()?.map(|(memory, _)| memory);
        Ok(Part { image, _memory: memory, range, layout, is_writable: false, shape })
    }

    fn spans(&self) -> [(u32, u32); 2] {
        let range = &self.range;
        [(range.base_mip_level, range.level_count), (range.base_array_layer, range.layer_count)]
    }

    pub fn is_same(&self, other: &Part) -> bool {
        let key = |part: &Part| (part.image.raw, part.spans(), part.shape.kind, part.shape.format);
        key(self) == key(other)
    }

    pub fn overlaps(&self, other: &Part) -> bool {
        let meet = |(a, b): (&(u32, u32), (u32, u32))| a.0 < b.0 + b.1 && b.0 < a.0 + a.1;
        self.image.raw == other.image.raw && self.spans().iter().zip(other.spans()).all(meet)
    }

    /// The layout in which it is copied.
    pub fn source_layout(&self) -> vk::ImageLayout {
        if self.layout == vk::ImageLayout::GENERAL { self.layout } else { vk::ImageLayout::TRANSFER_SRC_OPTIMAL }
    }

    pub fn transition(&self, from: vk::ImageLayout, to: vk::ImageLayout) -> vk::ImageMemoryBarrier<'static> {
        vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ)
            .old_layout(from)
            .new_layout(to)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(self.image.raw)
            .subresource_range(self.range)
    }

    /// A copy of one of its levels.
    pub fn region(&self, level: u32, to: u64) -> vk::BufferImageCopy {
        let ([width, height, depth], range) = (self.shape.level_size(level), &self.range);
        let layers = vk::ImageSubresourceLayers {
            aspect_mask: range.aspect_mask & !Aspect::STENCIL,
            mip_level: range.base_mip_level + level,
            base_array_layer: range.base_array_layer,
            layer_count: range.layer_count,
        };
        vk::BufferImageCopy::default().buffer_offset(to).image_subresource(layers).image_extent(vk::Extent3D {
            width,
            height,
            depth,
        })
    }
}

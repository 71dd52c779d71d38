//! Descriptor sets, and all the ways to fill them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use ash::vk::{self, DescriptorBindingFlags as Flags, DescriptorType as Type};

use super::resources::{Buffer, BufferView, ImageView, Resources, Sampler};
use crate::sync::{Table, lock};
use crate::vulkan::raw;

/// One binding of a layout.
pub struct Slot {
    pub kind: Type,
    /// Descriptors, or the bytes of an inline block.
    pub count: u32,
    pub samplers: Vec<Option<Arc<Sampler>>>,
    pub may_be_partly_bound: bool,
    /// After a command that uses it was recorded.
    pub may_change: bool,
}

pub type Layout = BTreeMap<u32, Slot>;

#[derive(Clone)]
pub enum Descriptor {
    Buffer {
        buffer: Weak<Buffer>,
        offset: u64,
        range: u64,
    },
    Texels(Option<Arc<BufferView>>),
    Image {
        view: Option<Arc<ImageView>>,
        layout: vk::ImageLayout,
        sampler: Option<Arc<Sampler>>,
    },
    /// Of an inline uniform block.
    Byte(u8),
    Other,
}

#[derive(Clone, Default)]
pub struct Contents {
    /// How often it was written.
    pub version: u64,
    /// By element. Bindless arrays are mostly empty.
    pub descriptors: BTreeMap<u32, Descriptor>,
}

pub struct Set {
    pub layout: Arc<Layout>,
    pub bindings: Mutex<BTreeMap<u32, Contents>>,
}

impl Set {
    pub fn new(layout: Arc<Layout>) -> Arc<Set> {
        Arc::new(Set { layout, bindings: Mutex::default() })
    }

    /// The binding and the element of each descriptor from one on. An update runs over into the next bindings.
    fn places(&self, binding: u32, element: u32) -> impl Iterator<Item = (u32, u32)> {
        let mut skipped = element;
        self.layout.range(binding..).flat_map(move |(&binding, slot)| {
            let first = skipped.min(slot.count);
            skipped -= first;
            (first..slot.count).map(move |element| (binding, element))
        })
    }

    fn write(&self, binding: u32, element: u32, descriptors: impl Iterator<Item = Descriptor>) {
        let mut bindings = lock(&self.bindings);
        for (descriptor, (binding, element)) in descriptors.zip(self.places(binding, element)) {
            let contents = bindings.entry(binding).or_default();
            contents.version += 1;
            contents.descriptors.insert(element, descriptor);
        }
    }

    pub fn version(&self, binding: u32) -> u64 {
        lock(&self.bindings).get(&binding).map_or(0, |contents| contents.version)
    }

    /// How many dynamic offsets the bindings before this one take.
    pub fn dynamic_before(&self, binding: u32) -> usize {
        self.layout
            .range(..binding)
            .filter(|(_, slot)| is_dynamic(slot.kind))
            .map(|(_, slot)| slot.count as usize)
            .sum()
    }

    pub unsafe fn update(&self, resources: &Resources, write: &vk::WriteDescriptorSet) {
        let inline = || raw::find::<vk::WriteDescriptorSetInlineUniformBlock>(write.p_next);
        let (first, stride) = match write.descriptor_type {
            kind if is_image(kind) => (write.p_image_info.cast(), size_of::<vk::DescriptorImageInfo>()),
            Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => (write.p_texel_buffer_view.cast(), 8),
            Type::INLINE_UNIFORM_BLOCK => (inline().map_or(std::ptr::null(), |block| block.p_data.cast()), 1),
            _ => (write.p_buffer_info.cast::<u8>(), size_of::<vk::DescriptorBufferInfo>()),
        };
        let read = |index| descriptor(resources, write.descriptor_type, first.wrapping_add(index * stride));
        self.write(write.dst_binding, write.dst_array_element, (0..write.descriptor_count as usize).map(read));
    }

    pub unsafe fn update_from(&self, resources: &Resources, template: &Template, data: *const u8) {
        for entry in &template.entries {
            let stride = if entry.descriptor_type == Type::INLINE_UNIFORM_BLOCK { 1 } else { entry.stride };
            let read =
                |index| descriptor(resources, entry.descriptor_type, data.wrapping_add(entry.offset + index * stride));
            self.write(entry.dst_binding, entry.dst_array_element, (0..entry.descriptor_count as usize).map(read));
        }
    }

    pub fn copy(&self, from: &Set, copy: &vk::CopyDescriptorSet) {
        let places = from.places(copy.src_binding, copy.src_array_element).take(copy.descriptor_count as usize);
        let bindings = lock(&from.bindings);
        let found = |(binding, element)| bindings.get(&binding)?.descriptors.get(&element).cloned();
        let descriptors: Vec<_> = places.map(|place| found(place).unwrap_or(Descriptor::Other)).collect();
        drop(bindings);
        self.write(copy.dst_binding, copy.dst_array_element, descriptors.into_iter());
    }
}

pub fn is_dynamic(kind: Type) -> bool {
    matches!(kind, Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC)
}

fn is_image(kind: Type) -> bool {
    matches!(kind, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER | Type::SAMPLED_IMAGE | Type::STORAGE_IMAGE)
}

/// A member that the type ignores may hold anything, so handles are only ever looked up.
unsafe fn descriptor(resources: &Resources, kind: Type, at: *const u8) -> Descriptor {
    match kind {
        _ if is_image(kind) => {
            let info = at.cast::<vk::DescriptorImageInfo>().read_unaligned();
            let (view, sampler) = (resources.image_views.get(info.image_view), resources.samplers.get(info.sampler));
            Descriptor::Image { view, layout: info.image_layout, sampler }
        }
        Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => {
            Descriptor::Texels(resources.buffer_views.get(at.cast::<vk::BufferView>().read_unaligned()))
        }
        Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER | Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC => {
            let vk::DescriptorBufferInfo { buffer, offset, range } =
                at.cast::<vk::DescriptorBufferInfo>().read_unaligned();
            Descriptor::Buffer {
                buffer: resources.buffers.get(buffer).as_ref().map(Arc::downgrade).unwrap_or_default(),
                offset,
                range,
            }
        }
        Type::INLINE_UNIFORM_BLOCK => Descriptor::Byte(*at),
        _ => Descriptor::Other,
    }
}

pub struct Template {
    pub entries: Vec<vk::DescriptorUpdateTemplateEntry>,
    /// Of one for push descriptors.
    pub is_compute: bool,
}

/// The sets of one pool, which go when it is reset.
pub type Pool = Mutex<rustc_hash::FxHashSet<vk::DescriptorSet>>;

#[derive(Default)]
pub struct Sets {
    pub layouts: Table<vk::DescriptorSetLayout, Arc<Layout>>,
    pub pipeline_layouts: Table<vk::PipelineLayout, Arc<[Option<Arc<Layout>>]>>,
    pub templates: Table<vk::DescriptorUpdateTemplate, Arc<Template>>,
    pub pools: Table<vk::DescriptorPool, Arc<Pool>>,
    pub sets: Table<vk::DescriptorSet, Arc<Set>>,
}

pub unsafe fn layout(resources: &Resources, info: &vk::DescriptorSetLayoutCreateInfo) -> Layout {
    let flags = raw::find::<vk::DescriptorSetLayoutBindingFlagsCreateInfo>(info.p_next);
    let flags = flags.map_or(&[][..], |flags| raw::slice(flags.p_binding_flags, flags.binding_count));
    let slot = |(index, binding): (usize, &vk::DescriptorSetLayoutBinding)| {
        let (kind, count) = (binding.descriptor_type, binding.descriptor_count);
        let has_samplers = matches!(kind, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER);
        let fixed = raw::slice(binding.p_immutable_samplers, if has_samplers { count } else { 0 });
        let samplers = fixed.iter().map(|&sampler| resources.samplers.get(sampler)).collect();
        let (own, late) = (
            flags.get(index).copied().unwrap_or_default(),
            Flags::UPDATE_AFTER_BIND | Flags::UPDATE_UNUSED_WHILE_PENDING,
        );
        let (may_be_partly_bound, may_change) = (own.contains(Flags::PARTIALLY_BOUND), own.intersects(late));
        (binding.binding, Slot { kind, count, samplers, may_be_partly_bound, may_change })
    };
    raw::slice(info.p_bindings, info.binding_count).iter().enumerate().map(slot).collect()
}

//! The ways to give a shader its input.

use ash::vk::{self, DescriptorSetLayoutCreateFlags as Flags, DescriptorType as Type, ImageLayout as Layout};

use super::work::{Work, source};

pub unsafe fn dynamic_offset(work: &mut Work) {
    work.lay_out(Type::STORAGE_BUFFER_DYNAMIC, 1, Flags::empty());
    work.input.write(0, &[0; 64]);
    work.input.write(768, &source());
    work.write(work.descriptor(1, Type::STORAGE_BUFFER_DYNAMIC).buffer_info(&work.input.range(256, 256)));
    work.offsets = vec![512];
    work.run(Work::dispatch);
}

/// One entry runs on from the first binding into the second.
pub unsafe fn template(work: &mut Work) {
    work.lay_out(Type::STORAGE_BUFFER, 1, Flags::empty());
    let data = [work.output.range(0, 256), work.input.range(0, 256)];
    let entry = vk::DescriptorUpdateTemplateEntry::default().descriptor_type(Type::STORAGE_BUFFER);
    let entries = [entry.descriptor_count(2).stride(size_of_val(&data[0]))];
    let info = vk::DescriptorUpdateTemplateCreateInfo::default()
        .descriptor_update_entries(&entries)
        .descriptor_set_layout(work.set_layout);
    let template = work.gpu.raw.create_descriptor_update_template(&info, None).unwrap();
    work.gpu.raw.update_descriptor_set_with_template(work.set, template, data.as_ptr().cast());
    work.run(Work::dispatch);
}

pub unsafe fn copied_set(work: &mut Work) {
    let copy = vk::CopyDescriptorSet::default().src_set(work.set).src_binding(1).dst_binding(1).descriptor_count(1);
    work.lay_out(Type::STORAGE_BUFFER, 1, Flags::empty());
    work.gpu.raw.update_descriptor_sets(&[], &[copy.dst_set(work.set)]);
    work.run(Work::dispatch);
}

/// The input lies within the output's range.
pub unsafe fn overlap(work: &mut Work) {
    work.output.write(512, &source());
    work.write(work.descriptor(1, Type::STORAGE_BUFFER).buffer_info(&work.output.range(512, 1024)));
    work.run(Work::dispatch);
}

pub unsafe fn pushed(work: &mut Work) {
    work.lay_out(Type::STORAGE_BUFFER, 1, Flags::PUSH_DESCRIPTOR_KHR);
    work.run_with(|work, commands| {
        let ranges = [work.output.range(0, 256), work.input.range(0, 256)];
        let writes = [0, 1].map(|at| work.descriptor(at, Type::STORAGE_BUFFER).buffer_info(&ranges[at as usize]));
        let calls = ash::khr::push_descriptor::Device::new(&work.gpu.instance, &work.gpu.raw);
        calls.cmd_push_descriptor_set(commands, work.point, work.layout, 0, &writes);
        work.dispatch(commands);
    });
}

pub unsafe fn inline_uniform(work: &mut Work) {
    work.define = "UNIFORM";
    work.lay_out(Type::INLINE_UNIFORM_BLOCK, 256, Flags::empty());
    let words = source();
    let mut block = vk::WriteDescriptorSetInlineUniformBlock::default().data(bytemuck::cast_slice(&words));
    work.write(work.descriptor(1, Type::INLINE_UNIFORM_BLOCK).descriptor_count(256).push_next(&mut block));
    work.run(Work::dispatch);
}

pub unsafe fn texel_buffer(work: &mut Work) {
    work.define = "TEXELS";
    work.lay_out(Type::UNIFORM_TEXEL_BUFFER, 1, Flags::empty());
    work.input.write(0, &[0; 64]);
    work.input.write(256, &source());
    let info = vk::BufferViewCreateInfo::default().buffer(work.input.raw).format(vk::Format::R32_UINT);
    let view = work.gpu.raw.create_buffer_view(&info.offset(256).range(vk::WHOLE_SIZE), None).unwrap();
    work.write(work.descriptor(1, Type::UNIFORM_TEXEL_BUFFER).texel_buffer_view(&[view]));
    work.run(Work::dispatch);
}

pub unsafe fn sampled_image(work: &mut Work) {
    work.define = "SAMPLED";
    image(work, Type::COMBINED_IMAGE_SAMPLER, vk::ImageUsageFlags::SAMPLED, Layout::SHADER_READ_ONLY_OPTIMAL);
}

pub unsafe fn storage_image(work: &mut Work) {
    work.define = "IMAGE";
    image(work, Type::STORAGE_IMAGE, vk::ImageUsageFlags::STORAGE, Layout::GENERAL);
}

/// The view shows the second level of the second layer.
unsafe fn image(work: &mut Work, kind: Type, usage: vk::ImageUsageFlags, layout: Layout) {
    work.lay_out(kind, 1, Flags::empty());
    let (raw, format, aspect_mask) = (&work.gpu.raw, vk::Format::R32_UINT, vk::ImageAspectFlags::COLOR);
    let extent = |width| vk::Extent3D { width, height: 1, depth: 1 };
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(extent(128))
        .mip_levels(2)
        .array_layers(2)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage | vk::ImageUsageFlags::TRANSFER_DST);
    let image = raw.create_image(&info, None).unwrap();
    let memory = work.gpu.memory(raw.get_image_memory_requirements(image), Default::default());
    raw.bind_image_memory2(&[vk::BindImageMemoryInfo::default().image(image).memory(memory)]).unwrap();
    let range = vk::ImageSubresourceRange {
        aspect_mask,
        base_mip_level: 1,
        level_count: 1,
        base_array_layer: 1,
        layer_count: 1,
    };
    let staging = work.gpu.buffer(vk::BufferUsageFlags::TRANSFER_SRC);
    staging.write(0, &source());
    work.submit(work.record(vk::CommandBufferLevel::PRIMARY, |commands| {
        let change = |from, to| {
            let (all, any) =
                (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
            let barrier = vk::ImageMemoryBarrier::default().image(image).subresource_range(range);
            let barrier = barrier.old_layout(from).new_layout(to).src_access_mask(any).dst_access_mask(any);
            raw.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]);
        };
        let part = vk::ImageSubresourceLayers { aspect_mask, mip_level: 1, base_array_layer: 1, layer_count: 1 };
        let region = vk::BufferImageCopy::default().image_subresource(part).image_extent(extent(64));
        change(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL);
        raw.cmd_copy_buffer_to_image(commands, staging.raw, image, Layout::TRANSFER_DST_OPTIMAL, &[region]);
        change(Layout::TRANSFER_DST_OPTIMAL, layout);
    }));
    let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(format);
    let image_view = raw.create_image_view(&info.subresource_range(range), None).unwrap();
    let sampler = raw.create_sampler(&Default::default(), None).unwrap();
    let info = [vk::DescriptorImageInfo { sampler, image_view, image_layout: layout }];
    work.write(work.descriptor(1, kind).image_info(&info));
    work.run(Work::dispatch);
}

/// A push constant points into a buffer, which points to the input.
pub unsafe fn address(work: &mut Work) {
    let link = work.gpu.buffer(vk::BufferUsageFlags::STORAGE_BUFFER);
    link.write(32, bytemuck::cast_slice(&[work.input.address]));
    (work.define, work.link) = ("ADDRESS", link.address + 32);
    work.run(Work::dispatch);
}

pub unsafe fn descriptor_buffer(work: &mut Work) {
    work.lay_out(Type::STORAGE_BUFFER, 1, Flags::DESCRIPTOR_BUFFER_EXT);
    work.compute_pipeline(vk::PipelineCreateFlags::DESCRIPTOR_BUFFER_EXT);
    let (gpu, usage) = (&work.gpu, vk::BufferUsageFlags::RESOURCE_DESCRIPTOR_BUFFER_EXT);
    let (calls, table) = (ash::ext::descriptor_buffer::Device::new(&gpu.instance, &gpu.raw), gpu.buffer(usage));
    let mut sizes = vk::PhysicalDeviceDescriptorBufferPropertiesEXT::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut sizes);
    gpu.instance.get_physical_device_properties2(gpu.physical, &mut properties);
    for (binding, buffer) in (0..).zip([work.output, work.input]) {
        let range = vk::DescriptorAddressInfoEXT::default().address(buffer.address).range(256);
        let data = vk::DescriptorDataEXT { p_storage_buffer: &range };
        let mut words = vec![0; sizes.storage_buffer_descriptor_size / 4];
        let info = vk::DescriptorGetInfoEXT::default().ty(Type::STORAGE_BUFFER).data(data);
        calls.get_descriptor(&info, bytemuck::cast_slice_mut(&mut words));
        table.write(calls.get_descriptor_set_layout_binding_offset(work.set_layout, binding), &words);
    }
    work.run_with(|work, commands| {
        let info = vk::DescriptorBufferBindingInfoEXT::default().address(table.address).usage(usage);
        calls.cmd_bind_descriptor_buffers(commands, &[info]);
        calls.cmd_set_descriptor_buffer_offsets(commands, work.point, work.layout, 0, &[0], &[0]);
        work.dispatch(commands);
    });
}

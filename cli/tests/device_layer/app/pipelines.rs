//! The ways to hand a shader to the driver.

use ash::vk::{self, GraphicsPipelineLibraryFlagsEXT as Subset, ShaderStageFlags as Stages};

use super::work::{Work, compile};

const VERTEX: &str = "#version 460
void main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1); }";

const MESH: &str = "#version 460
#extension GL_EXT_mesh_shader : require
layout(triangles, max_vertices = 3, max_primitives = 1) out;
void main() {
    SetMeshOutputsEXT(3, 1);
    for (int i = 0; i < 3; i++) gl_MeshVerticesEXT[i].gl_Position = vec4(i == 1 ? 3 : -1, i == 2 ? 3 : -1, 0, 1);
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
}";

const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: 64, height: 1 } };

pub unsafe fn chained_module(work: &mut Work) {
    let words = work.kernel("comp");
    let mut code = vk::ShaderModuleCreateInfo::default().code(&words);
    let stage = vk::PipelineShaderStageCreateInfo::default().stage(Stages::COMPUTE).name(c"main");
    let stage = stage.specialization_info(work.constants()).push_next(&mut code);
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(work.layout);
    work.adopt(work.gpu.raw.create_compute_pipelines(Default::default(), &[info], None).unwrap()[0]);
    work.run(Work::dispatch);
}

pub unsafe fn shader_object(work: &mut Work) {
    let (words, layouts, ranges) = (work.kernel("comp"), [work.set_layout], Work::push_ranges());
    let info = vk::ShaderCreateInfoEXT::default()
        .stage(Stages::COMPUTE)
        .code_type(vk::ShaderCodeTypeEXT::SPIRV)
        .code(bytemuck::cast_slice(&words))
        .name(c"main")
        .set_layouts(&layouts)
        .push_constant_ranges(&ranges)
        .specialization_info(work.constants());
    let calls = ash::ext::shader_object::Device::new(&work.gpu.instance, &work.gpu.raw);
    let objects = calls.create_shaders(&[info], None).unwrap();
    work.gpu.name(objects[0], work.name);
    work.submit(work.record(vk::CommandBufferLevel::PRIMARY, |commands| {
        calls.cmd_bind_shaders(commands, &[Stages::COMPUTE], &objects);
        work.bind(commands);
        work.dispatch(commands);
    }));
}

/// A whole pipeline that has no attachments, or a part of one.
unsafe fn graphics(work: &Work, stages: &[vk::PipelineShaderStageCreateInfo], subset: Option<Subset>) -> vk::Pipeline {
    let (viewports, scissors) = ([vk::Viewport::default().width(64.0).height(1.0).max_depth(1.0)], [AREA]);
    let (input, depth, blend) = Default::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let view = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let mut rendering = vk::PipelineRenderingCreateInfo::default();
    let mut part = subset.map(|subset| vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(subset));
    let mut info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&view)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(work.layout)
        .push_next(&mut rendering);
    if let Some(part) = &mut part {
        info = info.flags(vk::PipelineCreateFlags::LIBRARY_KHR).push_next(part);
    }
    work.gpu.raw.create_graphics_pipelines(Default::default(), &[info], None).unwrap()[0]
}

unsafe fn stages(work: &mut Work, first: Stages) -> [vk::PipelineShaderStageCreateInfo<'static>; 2] {
    (work.define, work.point) = ("FRAGMENT", vk::PipelineBindPoint::GRAPHICS);
    let (name, text) = if first == Stages::VERTEX { ("cover.vert", VERTEX) } else { ("cover.mesh", MESH) };
    [work.stage(first, &compile(name, text, "PLAIN")), work.stage(Stages::FRAGMENT, &work.kernel("frag"))]
}

unsafe fn render(work: &mut Work, pipeline: vk::Pipeline, call: impl FnOnce(&Work, vk::CommandBuffer)) {
    work.adopt(pipeline);
    work.run_with(|work, commands| {
        work.gpu.raw.cmd_begin_rendering(commands, &vk::RenderingInfo::default().render_area(AREA).layer_count(1));
        call(work, commands);
        work.gpu.raw.cmd_end_rendering(commands);
    });
}

pub unsafe fn draw(work: &mut Work) {
    let stages = stages(work, Stages::VERTEX);
    render(work, graphics(work, &stages, None), |work, commands| work.gpu.raw.cmd_draw(commands, 3, 1, 0, 0));
}

pub unsafe fn library(work: &mut Work) {
    let [vertex, fragment] = stages(work, Stages::VERTEX);
    let parts = [
        graphics(work, &[vertex], Some(Subset::VERTEX_INPUT_INTERFACE | Subset::PRE_RASTERIZATION_SHADERS)),
        graphics(work, &[fragment], Some(Subset::FRAGMENT_SHADER | Subset::FRAGMENT_OUTPUT_INTERFACE)),
    ];
    let mut libraries = vk::PipelineLibraryCreateInfoKHR::default().libraries(&parts);
    let info = vk::GraphicsPipelineCreateInfo::default().layout(work.layout).push_next(&mut libraries);
    let whole = work.gpu.raw.create_graphics_pipelines(Default::default(), &[info], None).unwrap()[0];
    render(work, whole, |work, commands| work.gpu.raw.cmd_draw(commands, 3, 1, 0, 0));
}

pub unsafe fn mesh(work: &mut Work) {
    let stages = stages(work, Stages::MESH_EXT);
    let calls = ash::ext::mesh_shader::Device::new(&work.gpu.instance, &work.gpu.raw);
    render(work, graphics(work, &stages, None), |_, commands| calls.cmd_draw_mesh_tasks(commands, 1, 1, 1));
}

pub unsafe fn rays(work: &mut Work) {
    (work.define, work.point) = ("RAYS", vk::PipelineBindPoint::RAY_TRACING_KHR);
    let (gpu, unused) = (work.gpu.clone(), vk::SHADER_UNUSED_KHR);
    let calls = ash::khr::ray_tracing_pipeline::Device::new(&gpu.instance, &gpu.raw);
    let stages = [work.stage(Stages::RAYGEN_KHR, &work.kernel("rgen"))];
    let group = vk::RayTracingShaderGroupCreateInfoKHR::default().closest_hit_shader(unused);
    let groups = [group.any_hit_shader(unused).intersection_shader(unused)];
    let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(&stages).groups(&groups).layout(work.layout);
    work.adopt(calls.create_ray_tracing_pipelines(Default::default(), Default::default(), &[info], None).unwrap()[0]);
    // Every device has handles of 32 bytes.
    let handle = calls.get_ray_tracing_shader_group_handles(work.pipeline, 0, 1, 32).unwrap();
    let table = gpu.buffer(vk::BufferUsageFlags::SHADER_BINDING_TABLE_KHR);
    let offset = table.address.next_multiple_of(64) - table.address;
    table.write(offset, &Vec::from_iter(handle.as_chunks().0.iter().copied().map(u32::from_ne_bytes)));
    let first = vk::StridedDeviceAddressRegionKHR { device_address: table.address + offset, stride: 32, size: 32 };
    let none = Default::default();
    work.run_with(|_, commands| calls.cmd_trace_rays(commands, &first, &none, &none, &none, 64, 1, 1));
}

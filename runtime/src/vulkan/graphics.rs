//! Render passes, framebuffers and the fixed-function state of graphics pipelines.

use std::sync::Arc;

use ash::vk;
use spvhone_job::{Attachment, Error, Graphics, Job, Stencil, Topology, Viewport};

use super::Logical;
use super::logical::Owned;
use super::memory::Resources;

/// One subpass that loads and stores each of [`Graphics::attachments`].
pub fn render_pass(device: &Arc<Logical>, job: &Job, state: &Graphics) -> Result<Owned<vk::RenderPass>, Error> {
    let layout = vk::ImageLayout::GENERAL;
    let attachments = state.attachments().map(|target| {
        vk::AttachmentDescription::default()
            .format(job.images[target.image].format.vk())
            .samples(vk::SampleCountFlags::from_raw(job.images[target.image].samples))
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(vk::AttachmentStoreOp::STORE)
            .stencil_load_op(vk::AttachmentLoadOp::LOAD)
            .stencil_store_op(vk::AttachmentStoreOp::STORE)
            .initial_layout(layout)
            .final_layout(layout)
    });
    let attachments: Vec<_> = attachments.collect();

    let mut indices = 0..;
    let mut reference = |target: &Option<Attachment>| vk::AttachmentReference {
        attachment: target.and_then(|_| indices.next()).unwrap_or(vk::ATTACHMENT_UNUSED),
        layout,
    };
    let colors: Vec<_> = state.colors.iter().map(&mut reference).collect();
    let resolves: Vec<_> = (0..colors.len()).map(|i| reference(state.resolves.get(i).unwrap_or(&None))).collect();
    let depth_stencil = reference(&state.depth_stencil);
    let mut subpass =
        vk::SubpassDescription::default().color_attachments(&colors).depth_stencil_attachment(&depth_stencil);
    if !state.resolves.is_empty() {
        subpass = subpass.resolve_attachments(&resolves);
    }
    let subpasses = [subpass];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    // SAFETY: the references lie in `attachments`, whose sample counts agree.
    device.own(unsafe { device.raw.create_render_pass(&info, None) })
}

pub struct Framebuffer {
    pub raw: Owned<vk::Framebuffer>,
    pub area: vk::Rect2D,
    _views: Vec<Owned<vk::ImageView>>,
}

fn area(state: &Graphics) -> vk::Rect2D {
    vk::Extent2D { width: state.size[0], height: state.size[1] }.into()
}

impl Framebuffer {
    pub fn new(pass: &Owned<vk::RenderPass>, state: &Graphics, resources: &Resources) -> Result<Framebuffer, Error> {
        let views = state.attachments().map(|target| resources.images[target.image].attachment_view(target.level));
        let views = views.collect::<Result<Vec<_>, _>>()?;
        let handles: Vec<_> = views.iter().map(|view| **view).collect();
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(**pass)
            .attachments(&handles)
            .width(state.size[0])
            .height(state.size[1])
            .layers(1);
        // SAFETY: the views are those of the pass, and at least as large as the framebuffer.
        let raw = pass.device.own(unsafe { pass.device.raw.create_framebuffer(&info, None) })?;
        Ok(Framebuffer { raw, area: area(state), _views: views })
    }
}

fn stencil(face: Stencil) -> vk::StencilOpState {
    vk::StencilOpState {
        fail_op: vk::StencilOp::from_raw(face.fail as i32),
        pass_op: vk::StencilOp::from_raw(face.pass as i32),
        depth_fail_op: vk::StencilOp::from_raw(face.depth_fail as i32),
        compare_op: vk::CompareOp::from_raw(face.compare as i32),
        compare_mask: face.compare_mask,
        write_mask: face.write_mask,
        reference: face.reference,
    }
}

fn blend(job: &Job, state: &Graphics, target: &Option<Attachment>) -> vk::PipelineColorBlendAttachmentState {
    let plain = vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
    let is_integer = |target: Attachment| job.images[target.image].format.is_integer();
    let Some(blend) = state.blend.filter(|_| !target.is_some_and(is_integer)) else { return plain };
    plain
        .blend_enable(true)
        .src_color_blend_factor(vk::BlendFactor::from_raw(blend.color.source as i32))
        .dst_color_blend_factor(vk::BlendFactor::from_raw(blend.color.destination as i32))
        .color_blend_op(vk::BlendOp::from_raw(blend.color.op as i32))
        .src_alpha_blend_factor(vk::BlendFactor::from_raw(blend.alpha.source as i32))
        .dst_alpha_blend_factor(vk::BlendFactor::from_raw(blend.alpha.destination as i32))
        .alpha_blend_op(vk::BlendOp::from_raw(blend.alpha.op as i32))
}

/// Adds the fixed-function state to `info`, and creates the pipeline.
pub fn create(
    device: &Logical,
    job: &Job,
    state: &Graphics,
    info: vk::GraphicsPipelineCreateInfo,
) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
    // Each attribute has a binding of its own, and its offset is given when the buffer is bound.
    let (bindings, attributes): (Vec<_>, Vec<_>) = (state.attributes.iter().zip(0..))
        .map(|(attribute, binding)| {
            let input_rate = vk::VertexInputRate::from_raw(attribute.per_instance.into());
            let (location, format) = (attribute.location, attribute.format.vk());
            (
                vk::VertexInputBindingDescription { binding, stride: attribute.stride, input_rate },
                vk::VertexInputAttributeDescription { location, binding, format, offset: 0 },
            )
        })
        .unzip();
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::from_raw(state.topology as i32))
        .primitive_restart_enable(state.primitive_restart);
    let tessellation =
        vk::PipelineTessellationStateCreateInfo::default().patch_control_points(state.patch_control_points);

    let whole = Viewport { origin: [0.0; 2], size: state.size.map(|length| length as f32), depth_range: [0.0, 1.0] };
    let Viewport { origin: [x, y], size: [width, height], depth_range: [min_depth, max_depth] } =
        state.viewport.unwrap_or(whole);
    let (viewports, scissors) = ([vk::Viewport { x, y, width, height, min_depth, max_depth }], [area(state)]);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);

    let depth = &state.depth;
    let [constant, clamp, slope] = depth.bias.unwrap_or_default();
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(depth.clamp)
        .polygon_mode(vk::PolygonMode::from_raw(state.polygon_mode as i32))
        .depth_bias_enable(depth.bias.is_some())
        .depth_bias_constant_factor(constant)
        .depth_bias_clamp(clamp)
        .depth_bias_slope_factor(slope)
        .line_width(1.0);
    let samples = state.attachments().map(|target| job.images[target.image].samples).max().unwrap_or(1);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(samples));

    let [front, back] = state.stencil.unwrap_or_default().map(stencil);
    let [least, greatest] = depth.bounds.unwrap_or_default();
    let depth_stencil = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(depth.test)
        .depth_write_enable(depth.write)
        .depth_compare_op(vk::CompareOp::from_raw(depth.compare as i32))
        .depth_bounds_test_enable(depth.bounds.is_some())
        .min_depth_bounds(least)
        .max_depth_bounds(greatest)
        .stencil_test_enable(state.stencil.is_some())
        .front(front)
        .back(back);
    let blends: Vec<_> = state.colors.iter().map(|target| blend(job, state, target)).collect();
    let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

    let mut info = info
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth_stencil)
        .color_blend_state(&blending);
    if state.topology == Topology::PatchList {
        info = info.tessellation_state(&tessellation);
    }
    // SAFETY: the device has enabled what the state and the stages need, and all of it outlives the call.
    unsafe { device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
}

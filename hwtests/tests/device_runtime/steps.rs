//! What real work needs of a job: arguments for each step, views, addresses and indirect dispatches.

use spvhone_job::*;

use crate::jobs::{DATA, compute, refusal, shader, words};
use crate::{assert_silent, device};

fn bytes(words: &[u32]) -> Vec<u8> {
    bytemuck::cast_slice(words).to_vec()
}

fn view(binding: u32, buffer: usize, offset: u64, range: u64) -> Binding {
    let descriptors = vec![Descriptor::Buffer { buffer, offset, range: Some(range), dynamic_offset: 0 }];
    Binding { set: 0, binding, kind: DescriptorKind::StorageBuffer, descriptors }
}

fn step(groups: u32, bindings: Vec<Binding>, push: &[u32]) -> Command {
    let mut step = Step::new(0, Groups::Direct([groups, 1, 1]));
    (step.arguments.bindings, step.arguments.push_constants) = (bindings, bytes(push));
    Command::Step(step)
}

/// Each buffer's words after the second of two runs.
#[track_caller]
fn outputs(job: &Job) -> Vec<Vec<u32>> {
    let device = device();
    let mut prepared = device.prepare(job).unwrap();
    assert_eq!(prepared.run().and_then(|_| prepared.run()).unwrap().passes.len(), job.passes().len());
    let outputs = (0..job.buffers.len()).map(|index| words(prepared.read(Resource::Buffer(index)).unwrap())).collect();
    assert_silent(&device);
    outputs
}

const ADD: &str = "DATA layout(push_constant) uniform P { uint add; }; void main() { data[gl_WorkGroupID.x] += add; }";

#[test]
fn each_step_has_its_own_bindings_constants_and_groups() {
    let mut job = compute(ADD);
    job.pipelines[0].push_constants = bytes(&[100]);
    job.buffers.push(Buffer::new("other", bytes(&[0; 66])));
    let repeated = vec![step(2, vec![view(0, 1, 256, 8)], &[7, 0])];
    job.commands.extend([step(3, vec![], &[10]), Command::Repeat { count: 2, commands: repeated }]);
    job.commands.push(step(1, vec![view(0, 1, 0, 4)], &[]));
    assert_eq!(job.written(), [DATA, Resource::Buffer(1)]);
    let outputs = outputs(&job);
    assert_eq!(outputs[0], [111, 12, 13, 4]);
    assert_eq!([&outputs[1][..2], &outputs[1][64..]], [[100, 0], [14, 14]]);
}

#[test]
fn a_pipeline_may_leave_all_to_its_steps_but_each_must_give_all() {
    let mut job = compute(ADD);
    job.pipelines[0].bindings.clear();
    job.commands = vec![step(1, vec![view(0, 0, 0, 4)], &[5]), step(1, vec![view(0, 0, 0, 4), view(3, 0, 0, 4)], &[1])];
    assert_eq!(outputs(&job)[0], [7, 2, 3, 4]);

    let says = |job: &Job, wanted| assert!(refusal(&device(), job).to_string().contains(wanted), "{wanted}");
    job.commands[1] = step(1, vec![], &[5]);
    says(&job, "uses set 0 binding 0, where nothing is bound");
    let dynamic = Binding { kind: DescriptorKind::StorageBufferDynamic, ..view(0, 0, 0, 4) };
    job.commands[1] = step(1, vec![dynamic], &[5]);
    says(&job, "its commands differ in the kind or the length of set 0 binding 0");
}

#[test]
fn several_bindings_view_one_buffer() {
    let mut job = compute(
        "layout(binding = 0) coherent buffer A { uint a[]; }; layout(binding = 1) coherent buffer B { uint b[]; };
         void main() { a[64] = 9; memoryBarrierBuffer(); b[1] = b[0] + b.length(); }",
    );
    job.buffers[0].data = bytes(&[0; 70]);
    job.pipelines[0].bindings = vec![view(0, 0, 0, 280), view(1, 0, 256, 12)];
    assert_eq!(outputs(&job)[0][64..66], [9, 12]);
}

#[test]
fn an_indirect_dispatch_reads_what_the_step_before_wrote() {
    let mut job = compute(ADD);
    job.buffers.push(Buffer::new("counts", bytes(&[0, 1, 1, 1])));
    let mut indirect = Step::new(0, Groups::Indirect { buffer: 1, offset: 4 });
    indirect.arguments.push_constants = bytes(&[10]);
    job.commands = vec![step(2, vec![view(0, 1, 0, 8)], &[2]), Command::Step(indirect)];
    assert_eq!(outputs(&job), [[11, 12, 13, 4], [2, 3, 1, 1]]);

    job.commands.remove(0);
    job.buffers[1].data = bytes(&[0, 1, u32::MAX, 1]);
    assert!(matches!(refusal(&device(), &job), Error::Limit { limit, .. } if limit == "maxComputeWorkGroupCount"));
    job.buffers[1].data.truncate(12);
    assert!(refusal(&device(), &job).to_string().contains("counts has no three aligned words at byte 4"));
}

#[test]
fn addresses_are_relocated_and_read_back_as_the_job_has_them() {
    let mut job = compute(
        "#extension GL_EXT_buffer_reference : require
         #extension GL_EXT_buffer_reference_uvec2 : require
         layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint v[]; };
         layout(buffer_reference, buffer_reference_align = 8) buffer Links { Words first, none, copy; };
         layout(push_constant) uniform P { uint skipped; Links links; };
         void main() {
             links.first.v[0] += uvec2(links.first).x % 256;
             links.first.v[1] = uvec2(links.none).x;
             links.copy = links.first;
         }",
    );
    job.pipelines[0].bindings.clear();
    job.buffers[0].address = Some(0x500);
    job.buffers.push(Buffer::new("links", bytes(&[0x508, 0, 0, 0, 0, 0])));
    (job.buffers[1].address, job.buffers[1].pointers) = (Some(7 << 32), vec![0, 8, 16]);
    (job.pipelines[0].push_constants, job.pipelines[0].push_pointers) = (bytes(&[0, 0, 0, 7]), vec![8]);
    assert_eq!(job.written().len(), 2);
    assert_eq!(outputs(&job), [&[1, 2, 11, 0][..], &[0x508, 0, 0, 0, 0x508, 0]]);

    job.buffers[1].address = Some(0x500);
    assert_eq!(refusal(&device(), &job), Error::Invalid("the addresses of data and links overlap".into()));
    job.buffers[1].pointers.push(20);
    assert_eq!(refusal(&device(), &job), Error::Invalid("links: a pointer lies past the end".into()));
}

#[test]
fn a_texel_buffer_is_part_of_a_buffer() {
    let mut job = compute(
        "DATA layout(binding = 1) uniform usamplerBuffer texels;
         void main() { data[0] = textureSize(texels); data[1] = texelFetch(texels, 1).x; }",
    );
    job.buffers.push(Buffer::new("texels", bytes(&Vec::from_iter(0..100))));
    let format = "R32_UINT".parse().unwrap();
    let descriptors = vec![Descriptor::TexelRange { buffer: 1, format, offset: 256, range: 12 }];
    job.pipelines[0].bindings.push(Binding {
        set: 0,
        binding: 1,
        kind: DescriptorKind::UniformTexelBuffer,
        descriptors,
    });
    assert_eq!(outputs(&job)[0][..2], [3, 65]);
}

#[test]
fn a_stage_names_its_entry_point() {
    let source = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(1) fn first() { data[0] = 50; }
        @compute @workgroup_size(1) fn second() { data[1] = 60; }";
    let mut job = compute("void main() {}");
    job.shaders[0].words =
        spvhone_frontend::compile("a.wgsl".as_ref(), source.as_bytes(), &<_>::default()).unwrap().words;
    job.pipelines[0].stages[0].entry = "second".into();
    assert_eq!(outputs(&job)[0], [1, 60, 3, 4]);
}

#[test]
fn a_required_subgroup_size_holds_or_is_refused_by_name() {
    let device = device();
    let mut job = compute(
        "#extension GL_KHR_shader_subgroup_basic : require
         DATA void main() { data[0] = gl_SubgroupSize; }",
    );
    let size = device.info().subgroup_size;
    job.pipelines[0].stages[0].subgroup_size = Some(SubgroupSize::Exactly(size));
    match device.prepare(&job) {
        Ok(_) => assert_eq!(outputs(&job)[0][0], size),
        Err(error) => assert!(matches!(&error, Error::Unsupported(what) if what.contains("subgroup")), "{error}"),
    }
    job.pipelines[0].stages[0].subgroup_size = Some(SubgroupSize::Exactly(1024));
    assert!(matches!(refusal(&device, &job), Error::Unsupported(what) if what.contains("subgroup")));
}

/// A read past the end of the bound range gives zero under the feature.
#[test]
fn optional_features_are_enabled_where_the_device_has_them() {
    let mut job = compute("DATA void main() { data[0] = data[data[1]]; }");
    let robust = Requirement::Feature("robustBufferAccess2".into());
    job.optional = vec![Requirement::Extension("VK_EXT_of_no_device".into()), robust.clone()];
    assert_eq!(outputs(&job)[0][0], 3);
    if device().supports(&robust) {
        job.pipelines[0].bindings = vec![view(0, 0, 0, 8)];
        assert_eq!(outputs(&job)[0][0], 0);
    }
}

#[test]
fn a_draw_has_its_own_push_constants() {
    let mut job = Job::default();
    let corner = "void main() { gl_Position = vec4(gl_VertexIndex / 2 * 4 - 1, gl_VertexIndex % 2 * 4 - 1, 0, 1); }";
    let paint = "layout(push_constant) uniform P { uint x, color; }; layout(location = 0) out vec4 c;
        void main() { if (uint(gl_FragCoord.x) != x) discard; c = unpackUnorm4x8(color); }";
    job.shaders = vec![shader("a.vert", corner), shader("a.frag", paint)];
    job.images.push(Image::new("frame", Format::R8G8B8A8_UNORM, 2, 1));
    let stages = vec![Stage::new(StageKind::Vertex, 0, "main"), Stage::new(StageKind::Fragment, 1, "main")];
    job.pipelines.push(Pipeline::new("draw", stages));
    job.pipelines[0].graphics = Some(Graphics::new([2, 1], &[0]));
    for push in [[0, 0x11], [1, 0x2200]] {
        let mut draw = Draw::new(0, 3);
        draw.arguments.push_constants = bytes(&push);
        job.commands.push(Command::Draw(draw));
    }
    let device = device();
    let mut prepared = device.prepare(&job).unwrap();
    prepared.run().unwrap();
    assert_eq!(words(prepared.read(Resource::Image(0)).unwrap()), [0x11, 0x2200]);
    assert_silent(&device);
}

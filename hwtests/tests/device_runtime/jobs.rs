//! Jobs built by hand.

use std::path::Path;
use std::time::Duration;

use spvhone_frontend::{self as frontend, SourceOptions};
use spvhone_job::*;
use spvhone_runtime::Device;

use crate::{assert_silent, device};

pub const DATA: Resource = Resource::Buffer(0);

pub fn shader(name: &str, source: &str) -> Shader {
    let source = format!("#version 450\n{source}");
    let words = frontend::compile(Path::new(name), source.as_bytes(), &SourceOptions::default()).unwrap().words;
    Shader { name: name.into(), words }
}

fn dispatch(timed: bool) -> Command {
    Command::Dispatch { pipeline: 0, groups: [1; 3], timed }
}

/// One dispatch over `uint data[]`, which starts as 1, 2, 3, 4.
pub fn compute(source: &str) -> Job {
    let mut job = Job::default();
    job.shaders.push(shader("test.comp", &source.replace("DATA", "layout(binding = 0) buffer B { uint data[]; };")));
    job.buffers.push(Buffer::new("data", bytemuck::cast_slice(&[1u32, 2, 3, 4]).to_vec()));
    let mut pipeline = Pipeline::new("test", vec![Stage::new(StageKind::Compute, 0, "main")]);
    let descriptors = vec![Descriptor::buffer(0)];
    pipeline.bindings.push(Binding { set: 0, binding: 0, kind: DescriptorKind::StorageBuffer, descriptors });
    job.pipelines.push(pipeline);
    job.commands.push(dispatch(false));
    job
}

pub fn words(bytes: Vec<u8>) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

pub fn refusal(device: &Device, job: &Job) -> Error {
    device.prepare(job).err().expect("the job is refused")
}

#[test]
fn interleaved_jobs_start_each_run_from_their_inputs() {
    let device = device();
    let mut job = compute(
        "layout(local_size_x = 4) in; layout(constant_id = 3) const uint k = 1; DATA
         layout(push_constant) uniform P { uint add; };
         void main() { uint i = gl_LocalInvocationIndex; data[i] = data[i] * k + add; }",
    );
    job.pipelines[0].push_constants = 10u32.to_le_bytes().into();
    let mut first = device.prepare(&job).unwrap();
    job.pipelines[0].stages[0].specialization.push((3, 2u32.to_le_bytes().into()));
    let mut second = device.prepare(&job).unwrap();
    assert_eq!(job.written(), [DATA]);
    assert_eq!(words(first.read(DATA).unwrap()), [1, 2, 3, 4]);
    for _ in 0..3 {
        first.run().unwrap();
        second.run().unwrap();
        assert_eq!(words(first.read(DATA).unwrap()), [11, 12, 13, 14]);
        assert_eq!(words(second.read(DATA).unwrap()), [12, 14, 16, 18]);
    }
    assert!(first.pipeline_time() > Duration::ZERO);
    drop((first, second));
    assert_silent(&device);
}

#[test]
fn a_frame_is_the_marked_commands_and_checkpoints_see_the_state_between() {
    let device = device();
    let mut job = compute("DATA void main() { data[0] *= 2; }");
    job.commands.push(Command::Repeat { count: 3, commands: vec![dispatch(false), Command::Checkpoint(7)] });
    assert_eq!(device.prepare(&job).unwrap().run().unwrap().passes.len(), 2);

    job.commands.push(dispatch(true));
    let mut prepared = device.prepare(&job).unwrap();
    let frame = prepared.run().unwrap();
    assert_eq!((job.passes(), &frame.passes[..]), (vec!["test"], &[frame.time][..]));
    assert!(Duration::ZERO < frame.time && frame.time <= frame.wall, "{frame:?}");

    let mut seen = Vec::new();
    prepared.run_checked(|number, state| state.read(DATA).map(|data| seen.push((number, words(data)[0])))).unwrap();
    assert_eq!(seen, [(7, 4), (7, 8), (7, 16)]);
    assert_eq!(words(prepared.read(DATA).unwrap())[0], 32);
    assert_silent(&device);
}

#[test]
fn images_keep_their_layers_levels_and_aspects() {
    let device = device();
    let mut cube = Image::new("cube", Format::R8G8B8A8_UNORM, 4, 4);
    (cube.kind, cube.layers, cube.levels) = (ImageKind::Cube, 6, 3);
    cube.data = (0..cube.byte_size()).map(|byte| (byte % 251) as u8).collect();
    let mut depth = Image::new("depth", "D32_SFLOAT_S8_UINT".parse().unwrap(), 3, 1);
    depth.data = [[0, 0, 0, 0x3f, 7], [0, 0, 0x80, 0x3f, 8], [0, 0, 0, 0x3e, 9]].concat();
    let mut job = Job::default();
    job.images = vec![cube, depth];
    let prepared = device.prepare(&job).unwrap();
    for (index, image) in job.images.iter().enumerate() {
        assert_eq!(prepared.read(Resource::Image(index)).unwrap(), image.data, "{}", image.name);
    }
    assert_silent(&device);
}

#[test]
fn a_draw_needs_no_vertex_data() {
    let device = device();
    let mut job = Job::default();
    job.shaders = vec![
        shader(
            "a.vert",
            "void main() { gl_Position = vec4(gl_VertexIndex / 2 * 4 - 1, gl_VertexIndex % 2 * 4 - 1, 0, 1); }",
        ),
        shader("a.frag", "layout(location = 0) out vec4 c; void main() { c = vec4(floor(gl_FragCoord.xy), 0, 1); }"),
    ];
    job.images.push(Image::new("frame", Format::R8G8B8A8_UNORM, 2, 1));
    let mut pipeline = Pipeline::new(
        "draw",
        vec![Stage::new(StageKind::Vertex, 0, "main"), Stage::new(StageKind::Fragment, 1, "main")],
    );
    pipeline.graphics = Some(Graphics::new([2, 1], &[0]));
    job.pipelines.push(pipeline);
    job.commands.push(Command::Draw(Draw::new(0, 3)));
    let mut prepared = device.prepare(&job).unwrap();
    assert!(prepared.run().unwrap().time > Duration::ZERO);
    assert_eq!(prepared.read(job.written()[0]).unwrap(), [0, 0, 0, 255, 255, 0, 0, 255]);
    assert_silent(&device);
}

#[test]
fn a_capability_enables_its_feature_or_names_it() {
    let device = device();
    let job = compute(
        "#extension GL_ARB_gpu_shader_int64 : require
         DATA void main() { data[0] = uint((uint64_t(data[3]) << 40) >> 33); }",
    );
    if device.supports(&Requirement::Feature("shaderInt64".into())) {
        let mut prepared = device.prepare(&job).unwrap();
        prepared.run().unwrap();
        assert_eq!(words(prepared.read(DATA).unwrap())[0], 512);
    } else {
        assert_eq!(refusal(&device, &job), Error::Unsupported("shaderInt64 (for the SPIR-V capability Int64)".into()));
    }
    let mut job = compute("DATA void main() {}");
    job.requirements.push(Requirement::Extension("VK_EXT_of_no_device".into()));
    assert_eq!(refusal(&device, &job), Error::Unsupported("VK_EXT_of_no_device".into()));
    assert_silent(&device);
}

#[test]
fn limits_are_checked_after_specialization() {
    let device = device();
    let job = compute(
        "layout(local_size_x_id = 0) in; layout(constant_id = 1) const uint n = 1; shared uint s[n * 2]; DATA
         void main() { s[data[0]] = 1; data[1] = s[1]; }",
    );
    let limit = |change: fn(&mut Job)| {
        let mut job = job.clone();
        change(&mut job);
        match refusal(&device, &job) {
            Error::Limit { limit, needed, .. } => format!("{limit} {needed}"),
            other => panic!("{other}"),
        }
    };
    fn specialize(job: &mut Job, id: u32) {
        job.pipelines[0].stages[0].specialization.push((id, 1_000_000u32.to_le_bytes().into()));
    }
    assert_eq!(limit(|job| specialize(job, 0)), "maxComputeWorkGroupSize 1000000");
    assert_eq!(limit(|job| specialize(job, 1)), "maxComputeSharedMemorySize 8000000");
    assert_eq!(limit(|job| job.pipelines[0].push_constants = vec![0; 1 << 16]), "maxPushConstantsSize 65536");
    assert_eq!(
        limit(|job| job.commands[0] = Command::Dispatch { pipeline: 0, groups: [1, u32::MAX, 1], timed: false }),
        "maxComputeWorkGroupCount 4294967295"
    );
    assert_silent(&device);
}

#[test]
fn a_job_that_misses_a_binding_does_not_reach_the_driver() {
    let mut job = compute("DATA void main() { data[0] = 0; }");
    job.pipelines[0].bindings[0].binding = 1;
    let message = "pipeline test: shader test.comp uses set 0 binding 0, where nothing is bound";
    assert_eq!(refusal(&device(), &job), Error::Invalid(message.into()));
}

/// Vulkan limits the subgroups of a workgroup whose subgroup size is required.
#[test]
fn too_many_subgroups_never_reach_the_driver() {
    let device = device();
    let side = device.info().limits.invocations;
    let mut job = compute(&format!("layout(local_size_x = {side}) in; DATA void main() {{ data[0] = 0; }}"));
    job.pipelines[0].stages[0].subgroup_size = Some(SubgroupSize::Min);
    match device.prepare(&job) {
        Ok(_) | Err(Error::Limit { .. } | Error::Unsupported(_)) => {
            assert_eq!(device.take_validation_messages(), [""; 0])
        }
        Err(error) => panic!("{error}"),
    }
}

/// Without this, a layer that failed to load would pass for a silent one.
#[test]
fn the_validation_layer_is_heard() {
    let device = device();
    let mut job = compute("layout(push_constant) uniform P { uint a, b; }; DATA void main() { data[0] = b; }");
    job.pipelines[0].push_constants = vec![0; 4];
    device.prepare(&job).unwrap();
    assert_eq!(device.take_validation_messages(), [""; 0], "the range holds the whole block");
    // A name for a member that does not exist harms no driver.
    let words = &mut job.shaders[0].words;
    let name = words.iter().position(|&word| word == 4 << 16 | spirv::Op::MemberName as u32).unwrap();
    words[name + 2] = 99;
    _ = device.prepare(&job);
    let messages = device.take_validation_messages();
    assert!(messages.iter().any(|message| message.starts_with("VUID-")), "{messages:?}");
}

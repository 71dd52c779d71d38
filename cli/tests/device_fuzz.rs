//! `spvhone fuzz` and `spvhone reduce`: the hunt for faults of the optimizer.

mod common;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use spvhone_backend::{Options, optimize};
use spvhone_hwtests::fuzz::{Case, QUICK_COUNT, QUICK_SIZE};
use spvhone_hwtests::reduce::Fault;
use spvhone_hwtests::{Error, Executor, Symptom, Workload, is_script, script};
use spvhone_job::{Job, Resource};

use common::{Folder, PROGRAM, assert_says, in_project, isolated, printed};

#[track_caller]
fn expect(folder: &Folder, arguments: &str, code: i32, expected: &str) {
    assert_says(&printed(&mut folder.spvhone(arguments), code), expected);
}

/// For each driver of `ci/env`: part of its name, and the seeds that it runs wrongly once they are optimized, that it runs wrongly
/// as they are and otherwise once optimized, that it cannot compile, and that it runs wrongly as they are.
/// docs/fuzzing.md lists the faults.
const KNOWN: [(&str, &str, [&[u64]; 4]); 3] = [
    ("lavapipe-new", "LLVM 2", [&[], &[47], &[], &[47, 142]]),
    ("lavapipe-system", "LLVM 1", [&[], &[14], &[15, 19, 27, 47, 49, 55, 72, 74, 87, 159, 166], &[14, 40, 142]]),
    ("swiftshader", "SwiftShader", [&[], &[4, 14, 84], &[], &[4, 14, 40, 84]]),
];

/// The seeds in the lines that say this.
fn seeds(text: &str, cause: &str) -> Vec<u64> {
    let lists = text
        .lines()
        .filter(|line| line.contains(cause))
        .filter_map(|line| line.split_once("seed ")?.1.split(':').next());
    let mut seeds: Vec<_> =
        lists.flat_map(|list| list.split([',', ')', ' ']).filter_map(|seed| seed.parse().ok())).collect();
    seeds.sort_unstable();
    seeds
}

#[test]
fn the_quick_run_finds_no_fault_and_fires_every_pass() {
    let mut command = Command::new(PROGRAM);
    command.args(["fuzz", "--timeout=5"]);
    // Where ci/env has chosen one software driver, the others give the second opinion.
    let chosen = PathBuf::from(std::env::var_os("VK_DRIVER_FILES").unwrap_or_default());
    let known = KNOWN.iter().find(|(driver, ..)| chosen.file_stem().is_some_and(|stem| stem == *driver));
    if let Some((_, name, _)) = known {
        let all = KNOWN.map(|(driver, ..)| chosen.with_file_name(format!("{driver}.json")));
        command.env("VK_DRIVER_FILES", std::env::join_paths(all).unwrap()).args(["--device", name]);
    }
    let expected = known.map_or([&[][..]; 4], |known| known.2);
    let text = printed(&mut command, if expected[0].is_empty() { 0 } else { 3 });
    assert_says(&text, &format!("{QUICK_COUNT} programs in"));
    let causes =
        ["probably the driver's fault", "the driver gets the original wrong", "the original failed: compiling"];
    assert_eq!(causes.map(|cause| seeds(&text, cause)), expected[..3], "{text}");
    assert_eq!(seeds(&text, "agrees with the interpreter"), expected[3], "{text}");
    let is_explained =
        |line: &str| causes.iter().chain(&["lacks shaderInt", "lacks storageBuffer"]).any(|cause| line.contains(cause));
    assert!(text.lines().filter(|line| line.starts_with("skipped")).all(is_explained), "{text}");
    // SwiftShader has only words.
    let is_untested = |line: &&str| {
        line.ends_with("untested") && !(line.starts_with("widen") && text.contains("device: SwiftShader"))
    };
    assert_eq!(text.lines().find(is_untested), None, "{text}");
}

#[test]
fn a_broken_promise_is_reduced_to_a_script_that_shows_it() {
    let source = "#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint v[]; };
layout(push_constant) uniform P { uint scale; };
void main() {
    uint id = gl_GlobalInvocationID.x, sum = 0;
    for (uint i = 0; i < 5; i++) sum += (v[id] >> i) % 7;
    v[id] = sum * 3 + scale;
}";
    let folder = Folder::with(&[("a.comp", source)]);
    expect(&folder, "reduce a.comp -o a.amber --push scale=5 --assume-push scale=5", 3, "nothing to reduce");
    expect(&folder, "reduce a.comp -o a.amber --push scale=5 --assume-push scale=6", 0, "reduced from");
    let script = folder.text("a.amber");
    assert!(script.contains("--assume-push scale=6") && !script.contains("OpLoopMerge"), "{script}");
    expect(&folder, "run a.amber", 0, "1 passed");
    expect(&folder, "compare a.amber --no-timing --assume-push scale=6", 1, "MISMATCH");
}

#[test]
fn a_fragment_shaders_reproducer_shows_its_fault_and_can_be_reduced_again() {
    let source = "#version 450
layout(location = 0) out vec4 color;
layout(push_constant) uniform P { float scale; };
layout(constant_id = 0) const float BIAS = 1;
void main() { color = vec4(scale + BIAS); }";
    let folder = Folder::with(&[("a.frag", source)]);
    expect(&folder, "reduce a.frag -o a.amber --size 4x4 --push scale=5 --assume-push scale=5", 3, "nothing to reduce");
    expect(&folder, "reduce a.frag -o a.amber --size 4x4 --push scale=5 --assume-push scale=6", 0, "reduced from");
    expect(&folder, "reduce a.amber -o b.amber --assume-push scale=6", 0, "reduced from");
    expect(&folder, "compare b.amber --no-timing --assume-push scale=6", 1, "MISMATCH");
    expect(&folder, "compare b.amber --no-timing --assume-push other=6", 2, "does not exist");
    expect(&folder, "reduce a.frag -o c.amber --size 4x4 --spec 0=2 --assume-spec 0=3", 0, "reduced from");
    expect(&folder, "compare c.amber --no-timing --assume-spec 0=3", 1, "MISMATCH");
    // The default tolerance would let this difference pass.
    expect(
        &folder,
        "reduce a.frag -o d.amber --size 4x4 --push scale=5 --assume-push scale=5.00001 --ulp 1",
        0,
        "reduced",
    );
    expect(&folder, "compare d.amber --no-timing --assume-push scale=5.00001", 1, "MISMATCH");
}

#[test]
fn a_fault_that_needs_unlegalized_hlsl_is_named_as_such() {
    let source = "RWStructuredBuffer<uint> data;
struct Holder { Texture2D<float> picture; };
Texture2D<float> picture;
[numthreads(8, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
    Holder holder;
    holder.picture = picture;
    data[id.x] = uint(100 * holder.picture.Load(int3(0, 0, 0)));
}";
    // These passes do not legalize it.
    let folder = Folder::with(&[("a.hlsl", source)]);
    expect(&folder, "compare a.hlsl --groups 1 --passes dce --no-timing", 1, "invalid SPIR-V");
    expect(&folder, "reduce a.hlsl --groups 1 --passes dce -o a.amber", 3, "until it is legalized");
    expect(&folder, "reduce a.hlsl --groups 1 -o a.amber", 3, "nothing to reduce");
}

/// A fault that takes no device to write.
fn fault_in(job: Job) -> Fault {
    Fault::new(Workload::from(job), 0, Options::default(), Symptom::Crash("a test".into()), None)
}

#[test]
fn a_script_that_is_written_again_gives_the_same_outputs() {
    let mut executor = Executor::open(&isolated()).unwrap();
    let files = ["cli/tests/device_run/scripts", "shaders/frames"].map(|folder| in_project(folder).read_dir().unwrap());
    let paths = files.into_iter().flatten().map(|file| file.unwrap().path());
    for path in paths.filter(|path| is_script(path) && !path.ends_with("descriptors.amber")) {
        let job = script::load(&path).unwrap().job;
        let text = fault_in(job.clone()).script(&mut executor, &optimize, "").unwrap();
        let again = script::parse(&path, &text).unwrap().job;
        let outputs = match executor.outputs(&job) {
            Err(Error::Unsupported(_)) => continue,
            outputs => outputs.unwrap(),
        };
        let written: BTreeMap<_, _> = again.written().into_iter().zip(executor.outputs(&again).unwrap()).collect();
        for (resource, output) in job.written().into_iter().zip(outputs) {
            let suffix = match resource {
                Resource::Buffer(index) => format!("_b{index}"),
                Resource::Image(index) => format!("_i{index}"),
            };
            let found = written.iter().find(|&(&other, _)| again.name(other).ends_with(&suffix));
            assert!(found.is_some_and(|(_, found)| *found == output), "{}: {}", path.display(), job.name(resource));
        }
    }
}

#[test]
fn what_cannot_be_written_is_refused_before_shrinking() {
    let mut fault = fault_in(script::load(&in_project("cli/tests/device_run/scripts/descriptors.amber")).unwrap().job);
    let refusal = fault
        .reduce(&mut Executor::open(&isolated()).unwrap(), &optimize, &mut |_| panic!("it began to shrink"))
        .unwrap_err();
    assert_eq!(refusal.to_string(), "a texel buffer cannot be written as AmberScript");
}

/// Cuts each relaxed integer result to 16 bits, as a mobile GPU may. Software drivers keep all 32.
fn with_precision_lowered(words: &[u32]) -> Option<Vec<u32>> {
    use rspirv::binary::Assemble;
    use rspirv::dr::{Builder, Instruction, Operand};
    use rspirv::spirv::{Decoration, Op};

    let module = rspirv::dr::load_words(words).unwrap();
    let is_relaxed = |note: &&Instruction| note.operands[1] == Operand::Decoration(Decoration::RelaxedPrecision);
    let relaxed: Vec<_> =
        module.annotations.iter().filter(is_relaxed).map(|note| note.operands[0].unwrap_id_ref()).collect();
    let mut builder = Builder::new_from_module(module);
    let uint = builder.type_int(32, 0);
    let mask = builder.constant_bit32(uint, 0xffff);
    let wide: BTreeMap<_, _> = relaxed.into_iter().map(|id| (id, builder.id())).collect();
    let mut module = builder.module();
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        let lower = |mut inst: Instruction| match inst.result_id.and_then(|id| wide.get(&id)) {
            Some(&id) if inst.result_type == Some(uint) && inst.class.opcode != Op::Phi => {
                let operands = [id, mask].map(Operand::IdRef).into();
                let cut = Instruction::new(Op::BitwiseAnd, Some(uint), inst.result_id.replace(id), operands);
                vec![inst, cut]
            }
            _ => vec![inst],
        };
        block.instructions = block.instructions.drain(..).flat_map(lower).collect();
    }
    (!wide.is_empty()).then(|| module.assemble())
}

#[test]
fn relaxed_precision_reaches_no_value_that_needs_more() {
    let mut executor = Executor::open(&isolated()).unwrap();
    let mut checked = 0;
    for seed in 0..QUICK_COUNT {
        let Case { workload: Workload { mut job, .. }, options, .. } = Case::new(seed.into(), QUICK_SIZE);
        job.shaders[0].words = optimize(&job.shaders[0].words, &options).unwrap().words;
        let Some(lowered) = with_precision_lowered(&job.shaders[0].words) else { continue };
        // The quick run accounts for programs that a driver cannot run.
        let Ok(exact) = executor.outputs(&job) else { continue };
        job.shaders[0].words = lowered;
        assert!(executor.outputs(&job).unwrap() == exact, "seed {seed}");
        checked += 1;
    }
    assert!(checked >= 20, "{checked}");
}

//! Bad input gets exit code 2 and its cause, and leaves an existing output as it was.

use std::process::Command;

use rstest::rstest;

use crate::{ASSEMBLY, Folder, texts};

/// Runs with 1 GiB of address space, of which the program's own code and stacks take a good part.
fn refused(folder: &Folder, arguments: &[&str], cause: &str) {
    folder.write("out.spv", "precious");
    let opt = folder.command(&[arguments, &["-o", "out.spv"]].concat());
    let mut capped = Command::new("sh");
    capped.args(["-c", "ulimit -v 1048576 && exec \"$@\"", "sh"]).arg(opt.get_program()).args(opt.get_args());
    let (_, err) = texts(capped.current_dir(folder).output().unwrap(), 2);
    assert!(err.contains(cause), "{err}");
    assert_eq!(folder.read("out.spv"), b"precious");
}

#[rstest]
#[case("a.spv", b"", "a.spv: the file is empty")]
#[case("a.spv", b"#version 450", "a.spv: not a SPIR-V binary")]
#[case("a.spv", b"\x03\x02\x23\x07\0\0", "a.spv: truncated SPIR-V")]
#[case("a.spvasm", b"OpCapability Shader\nOpNonsense", "a.spvasm:2: 1: Invalid Opcode name")]
#[case("a.comp", b"\xff\xfe#\0v\0", "save it as UTF-8")]
#[case("a.glsl", b"#version 450\nvoid main() {}", "give --stage")]
#[case("a.txt", b"hello", "give --language")]
#[case("a.hlsl", b"[numthreads(1, 1, 1)] void other() {}", "--entry")]
#[case("a.wgsl", b"\nfn broken(", "a.wgsl:2")]
#[case("a.wgsl", b"fn helper() {}", "there is no entry point")]
fn a_bad_file_is_refused(#[case] name: &str, #[case] contents: &[u8], #[case] cause: &str) {
    refused(Folder::empty().write(name, contents), &[name], cause);
}

#[rstest]
#[case(&["absent.spv"], "absent.spv: No such file")]
#[case(&["a.spvasm", "--passes", "nonsense"], "the passes are")]
#[case(&["a.spvasm", "--target-env", "opengl4.5"], "choose from vulkan1.0")]
#[case(&["a.spvasm", "--target", "toaster"], "choose from generic")]
#[case(&["a.spvasm", "-D=1"], "NAME=VALUE")]
#[case(&["a.spvasm", "--loop-fission=4"], "--loop-fission is not implemented")]
#[case(&["a.spvasm", "--loop-unroll-partial=4"], "--loop-unroll-partial=4 is not implemented")]
#[case(&["a.spvasm", "-Oconfig=absent"], "absent: No such file")]
#[case(&["a.spvasm", "-Oconfig=/dev/zero"], "at most 1 MiB")]
#[case(&["a.spvasm", "--spec", "size=4"], "a constant's id")]
#[case(&["a.spvasm", "--assume", "luck"], "no-alias, robust-access")]
#[case(&["a.spvasm", "--assume-push", "count"], "count=4096")]
#[case(&["a.spvasm", "--threshold", "luck=7"], "a whole number for one of")]
#[case(&["a.spvasm", "--tuning", "a.spvasm"], "--tuning")]
fn a_bad_flag_is_refused(#[case] arguments: &[&str], #[case] cause: &str) {
    refused(Folder::empty().write("a.spvasm", ASSEMBLY), arguments, cause);
}

#[rstest]
#[case::four_billion_ids(|words: &mut Vec<u32>| words[3] = u32::MAX)]
#[case::ids_above_the_bound(|words: &mut Vec<u32>| words[3] = 3)]
#[case::only_a_header(|words: &mut Vec<u32>| words.truncate(5))]
#[case::no_end_of_the_function(|words: &mut Vec<u32>| words.truncate(words.len() - 1))]
#[case::cut_inside_an_instruction(|words: &mut Vec<u32>| words.truncate(words.len() - 3))]
#[case::an_instruction_of_no_words(|words: &mut Vec<u32>| words[5] &= 0xffff)]
#[case::an_instruction_past_the_end(|words: &mut Vec<u32>| words[5] |= 0xffff_0000)]
#[case::a_store_of_nothing(|words: &mut Vec<u32>| *words.iter_mut().nth_back(2).unwrap() = 0)]
fn a_damaged_module_is_refused(#[case] damage: fn(&mut Vec<u32>)) {
    let folder = Folder::empty();
    let mut words: Vec<_> = folder.binary().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    damage(&mut words);
    let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    refused(folder.write("a.spv", bytes), &["a.spv"], "a.spv: invalid SPIR-V");
}

#[test]
fn control_flow_may_nest_as_deeply_as_spirv_allows() {
    let nested = |depth: u32| {
        let open = |i| format!("OpSelectionMerge %m{i} None\nOpBranchConditional %flag %t{i} %m{i}\n%t{i} = OpLabel\n");
        let close = |i| format!("OpBranch %m{i}\n%m{i} = OpLabel\n");
        let store = "OpStore %member %sum\n";
        let code = (0..depth).map(open).chain([store.into()]).chain((0..depth).rev().map(close)).collect::<String>();
        let declared = "%bool = OpTypeBool\n%flag = OpSpecConstantTrue %bool\n%zero =";
        ASSEMBLY.replace(store, &code).replace("%zero =", declared)
    };
    let folder = Folder::empty();
    folder.write("a.spvasm", nested(1023)).opt(&["a.spvasm", "-o", "a.spv"], 0);
    refused(folder.write("a.spvasm", nested(20_000)), &["a.spvasm"], "nest");
}

#[test]
fn a_module_that_is_too_new_for_the_environment_is_refused() {
    let mut module = Folder::empty().binary();
    module[5] = 5;
    refused(
        Folder::empty().write("a.spv", module),
        &["a.spv", "--target-env=vulkan1.1"],
        "SPIR-V 1.5, which vulkan1.1",
    );
}

#[test]
fn validation_refuses_an_invalid_input() {
    let invalid = ASSEMBLY.replace("OpDecorate %buffer Binding 0", "");
    refused(Folder::empty().write("a.spvasm", invalid), &["a.spvasm", "--validate"], "a.spvasm: invalid SPIR-V");
}

#[test]
fn files_past_the_limits_are_refused() {
    let folder = Folder::empty();
    std::fs::File::create(folder.path("huge.spv")).unwrap().set_len(8 << 30).unwrap();
    refused(&folder, &["huge.spv"], "at most 256 MiB");
    refused(folder.write("huge.comp", ";".repeat(17 << 20)), &["huge.comp"], "at most 16 MiB");
}

#[rstest]
fn a_source_that_nests_too_deeply_is_refused(
    #[values("a.comp", "a.hlsl", "a.wgsl")] name: &str,
    #[values("(", "{", "~", "f(v, v) + ", "if (v) { v; } else ")] level: &str,
) {
    let text = format!("// numthreads\n{}", level.repeat(100_000));
    refused(
        Folder::empty().write(name, text),
        &[name],
        &format!("{name}:2: brackets, operators and else-ifs nest too"),
    );
}

#[test]
fn a_source_that_crashes_its_front_end_is_refused() {
    let source = "Texture2D<float4> heap[64];
SamplerState wrap;
Texture2D<float4> albedo(uint slot) { return heap[slot]; }
float4 main(float2 uv : TEXCOORD0) : SV_Target { return albedo(3).Sample(wrap, uv); }";
    refused(Folder::empty().write("a.frag.hlsl", source), &["a.frag.hlsl"], "a.frag.hlsl: the front end crashed");
}

#[test]
fn a_huge_comma_expression_is_refused() {
    let source = format!("#version 450\nvoid main() {{ int a = 0; ({}a); }}", "a, ".repeat(300_000));
    refused(Folder::empty().write("a.comp", source), &["a.comp"], "a.comp:2: ");
}

#[test]
fn macros_that_multiply_are_refused() {
    let source =
        format!("#version 450\n#define D(x) x x x x\nvoid main() {{ {}0;{} }}", "D(".repeat(30), ")".repeat(30));
    refused(Folder::empty().write("a.comp", source), &["a.comp"], "macros");
}

#[test]
fn hlsl_that_cannot_be_legalized_is_an_error_even_without_strict() {
    let source = "Texture2D<float4> picture;
float4 main(nointerpolation int2 step : STEP) : SV_Target { return picture.Load(int3(0, 0, 0), step); }";
    let folder = Folder::with(&[("a.frag.hlsl", source)]);
    let (_, err) = texts(folder.spvhone("opt a.frag.hlsl -o a.spv").output().unwrap(), 3);
    assert!(err.contains("the offset of a sample or a fetch is not a constant") && !folder.path("a.spv").exists());
}

#[test]
fn a_missing_tool_is_not_the_inputs_fault() {
    let folder = Folder::empty();
    let mut command = folder.write("a.spv", folder.binary()).command(&["a.spv", "-o", "b.spv", "--validate"]);
    assert!(texts(command.env("PATH", "").output().unwrap(), 3).1.contains("install SPIRV-Tools"));
}

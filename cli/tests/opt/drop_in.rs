//! spirv-opt's flags, its name, and what else a build needs.

use std::process::Command;

use rstest::rstest;

use crate::{ASSEMBLY, Folder, texts};

/// Stores spec constant 7 plus the push constant `count`. Binding 5 and spec constant 8 are unused.
const MODULE: &str = r#"; Version: 1.3
OpCapability Shader
OpExtension "SPV_GOOGLE_hlsl_functionality1"
OpExtension "SPV_KHR_non_semantic_info"
%notes = OpExtInstImport "NonSemantic.Notes"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize 1 1 1
OpName %buffer "results"
OpMemberName %push_block 0 "count"
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorateString %id UserSemantic "SV_DispatchThreadID"
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %push_block Block
OpMemberDecorate %push_block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
OpDecorate %unused DescriptorSet 0
OpDecorate %unused Binding 5
OpDecorate %size SpecId 7
OpDecorate %scale SpecId 8
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%uvec3 = OpTypeVector %uint 3
%block = OpTypeStruct %uint
%push_block = OpTypeStruct %uint
%to_uvec3 = OpTypePointer Input %uvec3
%to_block = OpTypePointer StorageBuffer %block
%to_uint = OpTypePointer StorageBuffer %uint
%to_push = OpTypePointer PushConstant %push_block
%to_count = OpTypePointer PushConstant %uint
%id = OpVariable %to_uvec3 Input
%buffer = OpVariable %to_block StorageBuffer
%unused = OpVariable %to_block StorageBuffer
%push = OpVariable %to_push PushConstant
%zero = OpConstant %uint 0
%size = OpSpecConstant %uint 40
%scale = OpSpecConstant %float 1
%note = OpExtInst %void %notes 1 %zero
%main = OpFunction %void None %function
%entry = OpLabel
%member = OpAccessChain %to_count %push %zero
%count = OpLoad %uint %member
%sum = OpIAdd %uint %size %count
%result = OpAccessChain %to_uint %buffer %zero
OpStore %result %sum
OpReturn
OpFunctionEnd
"#;

#[rstest]
#[case(
    &["-O", "--preserve-bindings", "--preserve-interface", "--preserve-spec-constants", "--compact-ids"],
    &["Binding 5", "GlobalInvocationId", "SpecId 8", "\"results\"", "SV_DispatchThreadID"],
    &[]
)]
#[case(&["-Os", "--strip-debug", "--strip-debug"], &["SV_DispatchThreadID"], &["OpName", "OpMemberName"])]
#[case(&["--strip-nonsemantic"], &["OpName"], &["NonSemantic", "SV_DispatchThreadID"])]
#[case(&["--strip-reflect"], &["OpName"], &["NonSemantic", "SV_DispatchThreadID"])]
#[case(&["--remove-unused-bindings"], &["Binding 0"], &["Binding 5"])]
#[case(&["--set-spec-const-default-value", "7:0x10 8:-2.5"], &["OpSpecConstant %uint 16", "%float -2.5"], &[])]
#[case(&["--set-spec-const-default-value=7:9", "--freeze-spec-const"], &["OpConstant %uint 9"], &["OpSpecConstant"])]
#[case(&["--spec", "7=30", "--assume-push", "count=12"], &["OpConstant %uint 42", "SpecId 8"], &["SpecId 7", "OpLoad"])]
#[case(&["--target-env=vulkan1.1", "--scalar-block-layout", "--max-id-bound=4194303"], &["OpIAdd"], &[])]
fn flags_have_their_meaning(#[case] flags: &[&str], #[case] present: &[&str], #[case] absent: &[&str]) {
    let folder = Folder::empty();
    let (out, _) =
        folder.write("a.spvasm", MODULE).opt(&[flags, &["a.spvasm", "--emit=asm", "--validate"]].concat(), 0);
    present.iter().for_each(|text| assert!(out.contains(text), "no {text} in {out}"));
    absent.iter().for_each(|text| assert!(!out.contains(text), "{text} in {out}"));
}

#[test]
fn named_passes_run_alone_from_the_command_line_or_a_file() {
    let folder = Folder::empty();
    folder.write("a.spvasm", ASSEMBLY);
    folder.write("my flags", "\u{feff}# größe\r\n--ccp\r\n\r\n--eliminate-dead-code-aggressive # last\r\n");
    let assembly = |flags: &[&str]| folder.opt(&[flags, &["a.spvasm", "--emit=asm"]].concat(), 0).0;
    let swept = assembly(&["--eliminate-dead-code-aggressive"]);
    assert!(swept.contains("OpIAdd") && !swept.contains("OpIMul"), "{swept}");
    let folded = assembly(&["-Oconfig=my flags"]);
    assert!(!folded.contains("OpIAdd") && folded.contains("OpConstant %uint 5"), "{folded}");
    assert_eq!(assembly(&["-O", "--eliminate-dead-code-aggressive"]), assembly(&["-O"]));
}

#[test]
fn an_id_bound_above_the_limit_fails() {
    let folder = Folder::empty();
    let (_, err) = folder.write("a.spvasm", ASSEMBLY).opt(&["a.spvasm", "-o", "a.spv", "--max-id-bound=5"], 1);
    assert!(err.contains("above --max-id-bound=5") && !folder.path("a.spv").exists(), "{err}");
}

#[test]
fn legalization_makes_resources_in_locals_structs_and_parameters_valid() {
    let source = "Texture2D image; SamplerState nearest; RWStructuredBuffer<float4> results;
struct Material { Texture2D image; SamplerState filtering; float2 scale; };
float4 look_up(Material from, float2 at) { return from.image.SampleLevel(from.filtering, at * from.scale, 0); }
void put(RWStructuredBuffer<float4> to, uint at, float4 value) { to[at] = value; }
[numthreads(8, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
    Material material = { image, nearest, float2(0.5, 0.25) };
    Texture2D local = image;
    put(results, id.x, look_up(material, id.xy) + local.Load(int3(id)));
}";
    let folder = Folder::empty();
    let words = spvhone_frontend::compile("a.hlsl".as_ref(), source.as_bytes(), &Default::default()).unwrap().words;
    folder.write("a.spv", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    folder.opt(&["a.spv", "-o", "b.spv", "--validate"], 2);
    for flags in [&["--legalize-hlsl"][..], &["--legalize-hlsl", "-Os"], &["-O", "--skip-validation"]] {
        folder.opt(&[flags, &["a.spv", "-o", "b.spv", "--validate"]].concat(), 0);
    }
}

#[test]
#[cfg(unix)]
fn under_the_name_of_spirv_opt_it_runs_what_it_is_asked_to() {
    let folder = Folder::empty();
    std::os::unix::fs::symlink(crate::common::PROGRAM, folder.path("spirv-opt")).unwrap();
    folder.write("a.spv", folder.binary()).opt(&["a.spv", "-Os", "-o", "expected.spv"], 0);
    let run = |arguments: &[&str]| {
        let mut command = Command::new(folder.path("spirv-opt"));
        command.current_dir(&folder).args(arguments).stdin(std::fs::File::open(folder.path("a.spv")).unwrap());
        texts(command.output().unwrap(), 0).0
    };
    run(&["-Os", "--skip-validation", "-o", "out.spv"]);
    assert_eq!(folder.read("out.spv"), folder.read("expected.spv"));
    assert!(run(&["a.spv", "--strip-debug", "--emit=asm"]).contains("OpIAdd"));
    assert!(run(&["--version"]).starts_with("spvhone "));
}

#[test]
fn a_depfile_lists_the_includes() {
    let folder = Folder::empty();
    folder.write("in/a.comp", "#version 450\n#include <my lib.glsl>\n").write("in/b.spvasm", ASSEMBLY);
    folder.write("lib/my lib.glsl", "#include \"$#.glsl\"\n").write("lib/$#.glsl", "void main() {}\n");
    folder.opt(&["in", "-Ilib", "-o", "out", "--depfile", "out.d"], 0);
    let expected = "out/a.comp.spv: in/a.comp lib/my\\ lib.glsl lib/$$\\#.glsl\nout/b.spv: in/b.spvasm\n";
    assert_eq!(String::from_utf8(folder.read("out.d")).unwrap(), expected);
}

#[rstest]
fn completions_know_the_commands_and_flags(#[values("bash", "zsh", "fish", "PowerShell")] shell: &str) {
    let (script, _) = texts(Command::new(crate::common::PROGRAM).args(["completions", shell]).output().unwrap(), 0);
    assert!(script.contains("compare") && script.contains("strip-debug"));
}

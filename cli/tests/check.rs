//! `spvhone check` and `--device interpreter`, with no driver.

mod common;

use common::{Folder, assert_says, in_project, printed};
use rstest::rstest;

/// The body stands on line 10.
fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "#version 450
        #extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        // spvhone: --groups 3 --buffer source:len=192,range=1..50 --buffer result:len=192,const=0
        layout(local_size_x = 64) in; shared uint tile[64]; shared uint total; {declarations}
        layout(binding = 0) readonly buffer Source {{ uint source[]; }};
        layout(binding = 1) coherent buffer Result {{ uint result[]; }};
        void main() {{ uint i = gl_GlobalInvocationID.x, own = gl_LocalInvocationIndex, x = source[i];
        {body}
        }}"
    )
}

#[track_caller]
fn without_driver(folder: &Folder, arguments: &str, code: i32) -> String {
    printed(folder.spvhone(arguments).env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json"), code)
}

#[track_caller]
fn check(declarations: &str, body: &str, flags: &str, code: i32) -> String {
    without_driver(&Folder::with(&[("a.comp", kernel(declarations, body))]), &format!("check a.comp {flags}"), code)
}

const ADDRESS: &str = "layout(buffer_reference, buffer_reference_align = 16) buffer Far { uvec4 v[4]; }; layout(push_constant) uniform P { Far far; };";

#[rstest]
#[case::read_after_write(
    "",
    "tile[own] = x; result[i] = tile[own ^ 1];",
    "data race on tile[1]: invocation (0, 0, 0) of workgroup (0, 0, 0) reads it, and invocation (1, 0, 0)"
)]
#[case::write_after_read(
    "",
    "tile[own] = x; barrier(); result[i] = tile[63 - own]; tile[own] = 0;",
    "data race on tile[0]"
)]
#[case::a_reduction_that_trusts_its_subgroup(
    "",
    "tile[own] = x; barrier(); for (uint s = 8; s > 0; s /= 2) if (own < s) tile[own] += tile[own + s]; result[i] = x;",
    "with no barrier between them"
)]
#[case::one_reader_among_many(
    "",
    "if (own == 0) total = x; barrier(); result[i] = total; if (own == 63) total = 0;",
    "data race on total"
)]
#[case::between_workgroups("", "if (own == 0) result[0] += x;", "of workgroup (1, 0, 0)")]
#[case::a_barrier_does_not_reach_other_workgroups(
    "",
    "result[i] = x; memoryBarrier(); barrier(); result[i] += result[(i + 64) % 192];",
    "nothing orders the two"
)]
#[case::a_barrier_that_does_not_cover_buffers(
    "",
    "result[i] = x; barrier(); if (own == 0) result[i] = result[i + 1];",
    "does not cover this memory"
)]
#[case::a_plain_write_beside_atomics(
    "",
    "if (own == 0) total = 0; atomicAdd(total, x); barrier(); result[i] = total;",
    "writes it atomically"
)]
#[case::a_flag_that_several_set(
    "",
    "total = 0; barrier(); if (own > 9) total = 1; result[i] = total;",
    "data race on total"
)]
#[case::a_subgroup_barrier_between_subgroups(
    "",
    "tile[own] = x; subgroupBarrier(); result[i] = tile[own ^ 32];",
    "data race on tile[32]"
)]
#[case::past_a_buffer(
    "",
    "result[i + 1] = x;",
    "invocation (63, 0, 0) of workgroup (2, 0, 0) writes result[192], and result has 192 elements"
)]
#[case::before_a_buffer("", "result[i] = source[int(i) - 1];", "reads source[-1]")]
#[case::past_shared_memory("", "tile[own + 1] = x;", "writes tile[64], and tile has 64 elements")]
#[case::past_a_local_array(
    "struct S { uint a[3]; };",
    "S s = S(uint[](1, 2, x)); result[i] = s.a[own % 4];",
    "reads s.a[3]"
)]
#[case::past_a_device_address(ADDRESS, "result[i] = Far(uint64_t(far) - 16).v[0].x;", "through a device address")]
#[case::misaligned(ADDRESS, "uvec4 v = Far(uint64_t(far) + 4).v[0]; result[i] = v.x;", "misaligned address")]
#[case::an_unwritten_variable(
    "",
    "uint sum; sum += x; result[i] = sum;",
    "stored to result[0], in invocation (0, 0, 0) of workgroup (0, 0, 0); it comes from sum, which is read before"
)]
#[case::unwritten_shared_memory(
    "",
    "if (own < 63) tile[own] = x; barrier(); result[i] = tile[63 - own];",
    "it comes from tile[63]"
)]
#[case::fresh_in_each_call(
    "uint f(bool b) { uint kept; if (b) kept = 1; return kept; }",
    "result[i] = f(true) + f(false);",
    "it comes from kept"
)]
#[case::in_a_branch(
    "",
    "uint t[2]; t[0] = 1; if (t[own % 2] > 0) result[i] = x;",
    "decides a branch, in invocation (1, 0, 0)"
)]
#[case::in_an_index(
    "",
    "result[i] = source[x / own % 64];",
    "is used as an index or an address, in invocation (0, 0, 0) of workgroup (0, 0, 0); it comes from a division by zero"
)]
#[case::a_wide_shift(
    "",
    "result[i] = x << own;",
    "invocation (32, 0, 0) of workgroup (0, 0, 0); it comes from a shift by the width or more"
)]
#[case::a_conversion("", "result[i] = uint(-float(x));", "a float that its integer type cannot hold")]
#[case::a_barrier_in_a_branch(
    "",
    "if (own < 60) barrier(); result[i] = x;",
    "only 60 of 64 invocations reach this barrier"
)]
#[case::a_barrier_after_a_return(
    "",
    "if (i >= 190) return; barrier(); result[i] = x;",
    "invocation (62, 0, 0) of workgroup (2, 0, 0) does not"
)]
#[case::a_barrier_in_an_uneven_loop(
    "",
    "for (uint j = own; j < 100; j += 64) barrier(); result[i] = x;",
    "only 36 of 64"
)]
fn a_fault_is_named(#[case] declarations: &str, #[case] body: &str, #[case] message: &str) {
    let text = check(declarations, body, "", 1);
    let line = text.lines().find(|line| line.starts_with("  error") && line.contains(message));
    assert!(line.is_some_and(|line| line.contains("a.comp:10")), "{text}");
}

#[rstest]
#[case::a_reduction(
    "",
    "tile[own] = x; for (uint s = 32; s > 0; s /= 2) { barrier(); if (own < s) tile[own] += tile[own + s]; } if (own == 0) result[i] = tile[0];"
)]
#[case::atomics("", "if (own == 0) total = 0; barrier(); atomicAdd(total, x); barrier(); atomicMax(result[0], total);")]
#[case::a_barrier_for_buffers(
    "",
    "result[i] = x; memoryBarrierBuffer(); barrier(); if (own == 0) result[i] = result[i + 1];"
)]
#[case::a_subgroup_barrier("", "tile[own] = x; subgroupBarrier(); result[i] = tile[own ^ 1];")]
#[case::the_last_workgroup_sums_up(
    "",
    "if (own == 0) { result[i + 1] = x; memoryBarrierBuffer(); if (atomicAdd(result[0], 1) == 2) result[2] = result[1] + result[65]; }"
)]
#[case::neighbouring_bytes("layout(binding = 2) buffer Bytes { uint8_t bytes[]; };", "bytes[i] = uint8_t(x);")]
#[case::a_copy_that_is_dropped("", "uvec2 a; a.x = x; uvec2 b = a; tile[own] = b.y; result[i] = b.x;")]
#[case::an_arm_that_is_not_chosen(
    "",
    "uint q = x / own, s = x << own; result[i] = (own > 0 ? q : 0) + (own < 32 ? s : 0);"
)]
#[case::a_condition_that_is_already_decided(
    "",
    "bool known = own > 0, big; if (known) big = x > 9; if (known && big) result[i] = x;"
)]
#[case::a_whole_workgroup_returns("", "if (gl_WorkGroupID.x == 1) return; barrier(); result[i] = x;")]
#[case::barriers_in_a_switch_and_a_call(
    "void meet() { barrier(); }",
    "switch (x % 3) { case 0: x++; case 1: x *= 2; break; default: x = 0; } meet(); result[i] = x;"
)]
fn a_correct_shader_passes(#[case] declarations: &str, #[case] body: &str) {
    assert_says(&check(declarations, body, "", 0), "0 errors, 0 warnings");
}

#[rstest]
#[case("total = 7; barrier(); result[i] = total + x;", "the write stores the value that is there")]
#[case("result[i] = subgroupAdd(x);", "the result depends on the subgroup size; with 8 in place of 32")]
#[case("result[i] = floatBitsToUint(sqrt(9.0 - x));", "a function outside its domain")]
fn what_may_be_meant_is_a_warning(#[case] body: &str, #[case] message: &str) {
    assert_says(&check("", body, "", 0), message);
}

#[test]
fn the_subgroup_size_and_robustness_can_be_chosen() {
    let body = "tile[own] = x; subgroupBarrier(); result[i] = tile[own ^ 32];";
    assert_says(&check("", body, "--subgroup-size 64", 0), "with 32 in place of 64, data race");
    check("", "result[i] = source[i + 9];", "--robust", 0);
    check("", "result[i] = source[i + 9];", "--robust=auto", 1);
    assert_says(&check("", body, "--subgroup-size 12", 2), "a power of two");
}

#[test]
fn past_its_time_it_samples_and_still_runs_the_last_workgroup() {
    let body = "if (gl_WorkGroupID.y == 59999 && own == 0) result[i + 999] = x;";
    let text = check("", body, "--groups 3,60000,1000 --time 0.2", 1);
    assert!(text.contains("of workgroup (2, 59999, 999)") || text.contains("59999"), "{text}");
    assert_says(&text, "only a sample of");
    assert_says(&check("", "while (x > 0) x |= 1; result[i] = x;", "--time 0.1 --sets 1", 3), "may never end");
}

#[test]
fn a_fragment_is_named_by_its_pixel() {
    let source = "#version 450
        layout(location = 0) out vec4 color;
        void main() { vec4 c; if (gl_FragCoord.x < 5) c = vec4(1); color = c; }";
    let text = without_driver(&Folder::with(&[("a.frag", source)]), "check a.frag --json=r.json", 1);
    assert_says(&text, "a.frag:3: an undefined value reaches the output color.x, in pixel (5, 0)");
}

#[test]
fn a_scripts_finding_has_the_scripts_line() {
    let script = format!(
        "#!amber\nSHADER compute main GLSL\n{}\nEND
        BUFFER source DATA_TYPE uint32 SIZE 64 SERIES_FROM 0 INC_BY 1
        PIPELINE compute main
          ATTACH main
          BIND BUFFER source AS storage DESCRIPTOR_SET 0 BINDING 0
          BIND BUFFER source AS storage DESCRIPTOR_SET 0 BINDING 1
        END
        RUN main 1 1 1",
        kernel("", "result[i ^ 1] = x;").replace("// spvhone:", "//")
    );
    let folder = Folder::with(&[("a.amber", script.replace('\n', "\r\n"))]);
    assert_says(&without_driver(&folder, "check a.amber --json=r.json", 1), "a.amber:12: data race on result[1]");
    assert_eq!(folder.json("r.json")["cases"][0]["check"]["findings"][0]["kind"], "race");
}

#[test]
fn an_opcode_that_it_lacks_is_a_skip_with_its_name() {
    let source = kernel("", "result[i] = clockRealtime2x32EXT().x;").replacen(
        "#extension GL_KHR_shader_subgroup_arithmetic",
        "#extension GL_EXT_shader_realtime_clock",
        1,
    );
    assert_says(
        &without_driver(&Folder::with(&[("a.comp", source)]), "check a.comp", 3),
        "skipped: the interpreter lacks OpReadClockKHR",
    );
}

#[test]
fn the_interpreter_stands_in_for_a_device() {
    let folder = Folder::with(&[("a.comp", kernel("", "for (int j = 0; j < 4; j++) result[i] += x >> j;"))]);
    assert_says(&without_driver(&folder, "compare a.comp", 3), "--device interpreter");
    let text = without_driver(&folder, "compare a.comp --device Interpreter:4 --time 0.02 --processes 2", 0);
    assert!(text.contains("identical") && text.contains("the host's clock"), "{text}");
    assert_says(&without_driver(&folder, "fuzz --device interpreter --count 20", 0), "0 faults of the optimizer");
    assert_says(&without_driver(&folder, "run a.comp --device interpreter:x", 2), "is no subgroup size");
    let cases = in_project("shaders/cases");
    assert_says(&printed(folder.spvhone("run --optimize --device interpreter").arg(&cases), 0), "16 passed");
    assert_says(&printed(folder.spvhone("check").arg(&cases), 0), "16 passed");
}

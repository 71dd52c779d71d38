//! What agrees, what does not, and what proves nothing.

use rstest::rstest;

use crate::{DOUBLE, Folder, assert_says, double_and, printed, shaders};

#[rstest]
#[case::kernels("", 19)]
#[case::more("more", 19)]
#[case::frames("frames", 2)]
fn the_projects_shaders_agree_with_the_validation_layer_silent(#[case] folder: &str, #[case] count: usize) {
    let files = shaders().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let (scratch, files) = (Folder::new(), files.filter(|path| path.is_file()));
    let text = printed(scratch.command("--no-timing --validation-layer").args(files), 0);
    assert!(text.ends_with(&format!("{count} passed, 0 failed, 0 skipped\n")) && !text.contains("warning"), "{text}");
}

#[test]
fn a_planted_wrong_element_is_pointed_at() {
    let folder = Folder::new();
    folder.write("b.comp", double_and("if (i == 137) result[i] = 7.0;"));
    let text = folder.compare("a.comp --against b.comp --buffer source:const=1.5", 1);
    assert_says(&text, "MISMATCH in 1 of 256 values; the first is in result[137], where 3.0 became 7.0");
    assert!(text.ends_with("0 passed, 1 failed, 0 skipped\n"), "{text}");
}

#[test]
fn a_mismatch_names_the_member_through_arrays_and_row_major_matrices() {
    let source = "#version 450
        layout(local_size_x = 1) in;
        struct Bone { vec3 tip; mat3x2 turn[2]; };
        layout(binding = 0, row_major) buffer Rig { uint count; Bone bones[]; } rig;
        void main() { rig.bones[5].turn[1][2].y = 1.0; }";
    let folder = Folder::new();
    folder.write("a.comp", source).write("b.comp", source.replace("1.0", "2.0"));
    assert_says(&folder.compare("a.comp --against b.comp", 1), "rig.bones[5].turn[1][2].y, where 1.0 became 2.0");
}

#[rstest]
#[case("", 0, "within tolerance: the largest error is 7.6e-6, in result[9]")]
#[case("--exact", 1, "MISMATCH in 1 of")]
#[case("--ulp 32", 0, "within tolerance")]
#[case("--ulp 31", 1, "MISMATCH in 1 of")]
fn a_small_error_is_judged_by_the_tolerance(#[case] flags: &str, #[case] code: i32, #[case] verdict: &str) {
    let folder = Folder::new();
    folder.write("b.comp", double_and("if (i == 9) result[i] = uintBitsToFloat(floatBitsToUint(result[i]) + 32);"));
    assert_says(&folder.compare(&format!("a.comp --against b.comp {flags}"), code), verdict);
}

#[test]
fn a_tolerance_may_stand_in_the_source_and_the_command_line_overrides_it() {
    let folder = Folder::new();
    folder.write("a.comp", format!("{DOUBLE}// spvhone: --atol 0.5")).write("b.comp", double_and("result[i] += 0.25;"));
    folder.compare("a.comp --against b.comp", 0);
    folder.compare("a.comp --against b.comp --atol 0.1", 1);
}

#[rstest]
#[case("a.comp --push count=0", "the original wrote nothing")]
#[case("a.comp --buffer source:const=nan", "the original wrote only NaNs")]
fn outputs_that_prove_nothing_are_inconclusive(#[case] arguments: &str, #[case] reason: &str) {
    let text = Folder::new().compare(arguments, 3);
    assert_says(&text, &format!("inconclusive: {reason}"));
    assert!(text.ends_with("0 passed, 0 failed, 1 skipped\n"), "{text}");
}

#[test]
fn an_original_that_does_not_repeat_is_inconclusive() {
    // Workgroups draw tickets in whatever order the driver's threads reach them.
    let source = "#version 450
        // spvhone: --groups 4096 --buffer tickets:len=4096,const=0 --buffer Counter:const=0
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer Counter { uint next; };
        layout(binding = 1) buffer Tickets { uint tickets[]; };
        void main() {
            uint sum = 0;
            for (int i = 0; i < 500; i++) sum = atomicAdd(next, 1) + 31 * sum;
            tickets[gl_WorkGroupID.x] = sum;
        }";
    let folder = Folder::new();
    folder.write("race.comp", source).write("SwiftShader.ini", "[Processor]\nThreadCount=8\n");
    let text = printed(folder.command("race.comp --no-timing").env("LP_NUM_THREADS", "8"), 3);
    assert_says(&text, "inconclusive: the original is not repeatable (in tickets[");
}

#[test]
fn a_wrong_texel_of_a_draw_is_pointed_at() {
    let source = "#version 450
        layout(binding = 0) uniform sampler2D scene;
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec3 color;
        void main() { color = texture(scene, uv).bgr; }";
    let folder = Folder::new();
    folder.write("a.frag", source);
    folder.write("b.frag", source.replace("bgr;", "bgr; if (ivec2(gl_FragCoord) == ivec2(20, 3)) color.g = 2.0;"));
    let text = folder.compare("a.frag --against b.frag --size 32x16 --validation-layer", 1);
    assert_says(&text, "MISMATCH in 1 of 1536 values; the first is in color(20, 3).g");
}

#[test]
fn the_library_asserts_agreement() {
    let folder = Folder::new();
    folder.write("same.comp", DOUBLE.replace("* 2.0", "+ source[i]")).write("off.comp", double_and("result[i]++;"));
    let [a, same, off] = ["a.comp", "same.comp", "off.comp"].map(|name| folder.path(name));
    spvhone_hwtests::assert_agree(&a, same, "--exact");
    spvhone_hwtests::assert_optimized_agrees(&a, "--push count=100");
    let panic = std::panic::catch_unwind(|| spvhone_hwtests::assert_agree(&a, off, "")).unwrap_err();
    assert_says(panic.downcast_ref::<String>().unwrap(), "MISMATCH in 256 of 256 values");
}

//! Shaders that differ only on some inputs or in some states, whose fault a mismatch is, and what a verdict covers.

use rstest::rstest;

use crate::common::in_project;
use crate::inputs::npy;
use crate::{DOUBLE, Folder, assert_says, double_and, printed};

/// Each file in `pairs` says how it differs from its twin.
#[test]
fn every_wrong_twin_is_caught_and_its_flags_repeat_that() {
    let (folder, pairs) = (Folder::empty(), in_project("cli/tests/device_compare/pairs"));
    let twins = pairs.read_dir().unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let twins: Vec<_> = twins.filter(|path| path.contains(".wrong.")).collect();
    assert!(twins.len() >= 23);
    let is_swiftshader = printed(&mut folder.spvhone("devices"), 0).contains("SwiftShader");
    for twin in twins {
        if is_swiftshader && twin.contains("dual_blend") {
            assert_says(&printed(folder.command("--no-timing").arg(&twin), 3), "dualSrcBlend");
            continue;
        }
        let compare = |flags: &str| {
            printed(
                folder.command("--no-timing --validation-layer").args(flags.split_whitespace()).args([
                    &twin.replace(".wrong.", "."),
                    "--against",
                    &twin,
                ]),
                1,
            )
        };
        let text = compare("");
        assert!(text.contains("the other shader's fault") && !text.contains("validation"), "{text}");
        if let Some((_, flags)) = text.lines().find_map(|line| line.split_once("these flags repeat it: ")) {
            let mismatch = text.lines().find(|line| line.contains("MISMATCH") || line.contains("FAILED")).unwrap();
            assert_says(&compare(&format!("{flags} --sets 1")), mismatch);
        }
    }
}

#[test]
fn a_race_is_the_shaders_fault_and_is_not_timed() {
    let folder = Folder::new();
    folder.write("a.comp", double_and("result[i] += result[i ^ 1];"));
    let text = printed(&mut folder.command("a.comp --json=r.json"), 3);
    assert_says(&text, "the shader's fault: a.comp:11: data race on result[");
    let comparison = &folder.json("r.json")["cases"][0]["comparison"];
    assert!(comparison["original"].is_null() && comparison["sides"][0]["cause"]["culprit"] == "shader", "{comparison}");
}

#[test]
fn an_index_out_of_bounds_is_not_blamed_on_a_pass() {
    let folder = Folder::new();
    folder.write("a.comp", double_and("float t[4] = float[](1, 2, source[i], 4); result[i] = t[i % 5];"));
    let text = folder.compare("a.comp --target cpu", 3);
    assert_says(
        &text,
        "the shader's fault: a.comp:11: out of bounds: invocation (4, 0, 0) of workgroup (0, 0, 0) reads t[4]",
    );
    assert!(!text.contains("first pass"), "{text}");
}

#[rstest]
#[case::a_stray_write_that_our_bounds_checks_drop("result[i + 1000000] = 1.0;", "--robust=auto", "out of bounds")]
#[case::a_race_that_changes_nothing_here("if (result[i ^ 64] < 0.0) result[i] = 0.0;", "", "data race")]
fn a_side_with_equal_outputs_fails_for_a_fault_of_its_own(
    #[case] more: &str,
    #[case] flags: &str,
    #[case] fault: &str,
) {
    let folder = Folder::new();
    folder.write("b.comp", double_and(more));
    assert_says(
        &folder.compare(&format!("a.comp --against b.comp {flags}"), 1),
        &format!("other shader's fault: b.comp:11: {fault}"),
    );
}

#[test]
fn a_verdict_says_what_never_ran() {
    let folder = Folder::new();
    folder.write("a.comp", double_and("if (source[i] > 5.0)\nresult[i] = 0.0;"));
    assert_says(&folder.compare("a.comp", 0), "3 of 5 blocks ran (60%), on 1 set of inputs; never ran: a.comp:9,12");
}

#[rstest]
#[case(&format!("if (count == 7) {{ {} }}", "result[i] += sin(source[i]);".repeat(9)), "little of the shader ran")]
#[case("result[i] = min(result[i], 1.0);", "the original's output is constant")]
fn an_agreement_that_proves_little_is_inconclusive(#[case] more: &str, #[case] reason: &str) {
    assert_says(&Folder::new().write("a.comp", double_and(more)).compare("a.comp", 3), reason);
}

#[test]
fn a_shader_that_can_only_give_a_constant_has_a_verdict() {
    Folder::new().write("a.comp", DOUBLE.replace("source[i] * 2.0", "count")).compare("a.comp", 0);
}

#[test]
fn inputs_are_steered_to_a_hit() {
    let source = "#version 450
        layout(local_size_x = 8, local_size_y = 8) in;
        struct Ball { vec3 centre; float radius; int kind; };
        layout(binding = 0) readonly buffer Scene { Ball balls[]; };
        layout(binding = 1, rgba8) writeonly uniform image2D picture;
        void main() {
            vec3 ray = normalize(vec3(vec2(gl_GlobalInvocationID.xy) / imageSize(picture) - 0.5, 1));
            float light = 0;
            for (int i = 0; i < balls.length(); i++) {
                float along = dot(ray, balls[i].centre);
                if (balls[i].kind == 77 && along > 2 && distance(along * ray, balls[i].centre) < balls[i].radius) light += 1 / along;
            }
            imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(light));
        }";
    let folder = Folder::with(&[("a.comp", source), ("black.comp", &source.replace("vec4(light)", "vec4(0)"))]);
    assert_says(&folder.compare("a.comp --against black.comp --image picture:const=0.5", 1), "these flags repeat it");
}

#[test]
fn a_mismatch_has_its_largest_value_and_its_places() {
    let folder = Folder::new();
    folder.write("b.comp", double_and("if (i % 64 < 2) result[i] += i + 1;"));
    let text = folder.compare("a.comp --against b.comp --buffer source:const=1", 1);
    assert_says(
        &text,
        "the largest is in result[193], where 2.0 became 196.0; they lie from result[0] to result[193], in 4 runs, one every 64 values",
    );
}

#[rstest]
#[case("compare --no-timing")]
#[case("run")]
#[case("check")]
fn a_known_answer_is_checked(#[case] command: &str) {
    let folder = Folder::new();
    let file = |values: &[f32]| npy("<f4", &format!("({},)", values.len()), bytemuck::cast_slice(values));
    let mut right: Vec<_> = (0..256).map(|i| 2.0 * i as f32).collect();
    folder.write("right.npy", file(&right)).write("short.npy", file(&right[1..]));
    right[9] = 1.0;
    folder.write("wrong.npy", file(&right));
    let run = |expect: &str, code| {
        printed(&mut folder.spvhone(&format!("{command} a.comp --buffer source:iota --expect {expect}")), code)
    };
    run("result=right.npy", 0);
    assert_says(&run("result=wrong.npy", 1), "result[9], where 1.0 became 18.0");
    assert_says(&run("result=short.npy", 2), "it has 255 numbers, and the output has 256");
    assert_says(&run("other=right.npy", 2), "does not exist");
}

#[test]
fn a_side_that_needs_what_the_device_lacks_is_skipped() {
    let other = double_and("result[i] += float(gl_SMIDNV) * 0.0;")
        .replace("450", "450\n#extension GL_NV_shader_sm_builtins : require");
    let text = Folder::new().write("b.comp", other).compare("a.comp --against b.comp", 3);
    assert_says(&text, "skipped: the device lacks shaderSMBuiltins");
}

#[test]
fn a_fragment_shader_with_one_more_output_fails() {
    let source = "#version 450\nlayout(location = 0) out vec4 a; /* b */ void main() { a = gl_FragCoord; }";
    let other = source.replace("/* b */", "layout(location = 1) out vec4 b;").replace("a = ", "b = a = ");
    assert_says(
        &Folder::with(&[("a.frag", source), ("b.frag", &other)]).compare("a.frag --against b.frag", 1),
        "its output \"b\"",
    );
}

#[test]
fn a_member_of_a_scripts_struct_has_its_own_tolerance() {
    let script = "#!amber
        SHADER compute main GLSL
        #version 450
        layout(push_constant) uniform P { float small; };
        layout(binding = 0) buffer B { vec4 v[]; };
        void main() { v[gl_WorkGroupID.x] = vec4(5000, 6000, 7000, small); }
        END
        BUFFER v DATA_TYPE vec4<float> SIZE 4 FILL 0
        BUFFER push DATA_TYPE float DATA 0.25 END
        PIPELINE compute main
          ATTACH main
          BIND BUFFER v AS storage DESCRIPTOR_SET 0 BINDING 0
          BIND BUFFER push AS push_constant
        END
        RUN main 4 1 1";
    assert_says(
        &Folder::new().write("a.amber", script).compare("a.amber --assume-push small=0.75", 1),
        "0.25 became 0.75",
    );
}

#[test]
fn every_report_has_the_command_that_repeats_it() {
    let folder = Folder::with(&[("a <b>.comp", DOUBLE)]);
    printed(folder.command("--time 0.02 --processes 2 --json=r.json --html r.html --junit r.xml").arg("a <b>.comp"), 0);
    let report = folder.json("r.json");
    assert!(report["command_line"].as_str().unwrap().ends_with("--junit r.xml 'a <b>.comp'"), "{report}");
    ["r.html", "r.xml"].iter().for_each(|name| assert_says(&folder.text(name), "r.xml &#39;a &#60;b&#62;.comp&#39;"));
    let timing = &report["cases"][0]["comparison"]["original"];
    assert!(
        (timing["gb_per_second"].as_f64().unwrap() * timing["median_ms"].as_f64().unwrap() * 1e6 - 2048.0).abs() < 1e-6
    );
}

//! What `run` says when an `EXPECT` is not met, the device lacks something, or a script is not quite right.

use crate::{DOUBLE, Folder, printed, run, spvhone};

/// Each `EXPECT` that must fail, with what is said of it.
const UNMET: &[(&str, &str)] = &[
    ("data IDX 4 EQ 4 7 9", "data has 6 at byte 8, expected 7 (2 of 3 wrong)"),
    ("data IDX 0 NE 2", "data has 2 at byte 0, expected other than 2"),
    ("data IDX 0 LT 2", "data has 2 at byte 0, expected less than 2"),
    ("data IDX 0 LE 1", "data has 2 at byte 0, expected at most 1"),
    ("data IDX 0 GT 2", "data has 2 at byte 0, expected more than 2"),
    ("data IDX 0 GE 3", "data has 2 at byte 0, expected at least 3"),
    ("data IDX 12 TOLERANCE 1 EQ 10", "data has 8 at byte 12, expected 10"),
    ("data IDX 12 TOLERANCE 19% EQ 10", "data has 8 at byte 12, expected 10"),
    ("odd IDX 0 TOLERANCE 1000 EQ 0", "odd has NaN at byte 0, expected 0.0"),
    ("odd IDX 4 TOLERANCE 1000% EQ 1", "odd has inf at byte 4, expected 1.0"),
    ("data EQ_BUFFER other", "data differs from other: 8 against 12 at byte 12 (1 of 4 values)"),
    ("data RMSE_BUFFER other TOLERANCE 1.9", "data differs from other: the root mean square error is 2.000000"),
    ("black IDX 1 0 SIZE 1 2 EQ_RGB 0 0 1", "black has 0 0 0 at pixel (1, 0), expected 0 0 1 (2 of 2 wrong)"),
    ("black IDX 0 0 SIZE 1 1 EQ_RGBA 0 0 0 255", "black has 0 0 0 0 at pixel (0, 0), expected 0 0 0 255"),
    ("black EQ_HISTOGRAM_EMD_BUFFER grey TOLERANCE 0.4", "black differs from grey: the distance between their"),
];

#[test]
fn each_form_of_expect_can_fail_and_says_where() {
    let mut script = format!(
        "{DOUBLE}BUFFER other DATA_TYPE uint32 DATA 2 4 6 12 END
        BUFFER odd DATA_TYPE float DATA nan inf END
        IMAGE black FORMAT R8G8B8A8_UNORM WIDTH 2 HEIGHT 2 FILL 0
        IMAGE grey FORMAT R8G8B8A8_UNORM WIDTH 2 HEIGHT 2 FILL 128\n"
    );
    let head = script.len();
    for some in UNMET.chunks(8) {
        script.truncate(head);
        script.extend(some.iter().map(|(expectation, _)| format!("EXPECT {expectation}\n")));
        let text = run(&script, &[], 1);
        for ((_, message), line) in some.iter().zip(18..) {
            assert!(text.contains(&format!("line {line}: {message}")), "{message}\n{text}");
        }
        assert!(text.ends_with("0 passed, 1 failed, 0 skipped\n"), "{text}");
    }
}

#[test]
fn an_expectation_in_a_repeat_holds_in_every_round() {
    let text = run(&format!("{DOUBLE}REPEAT 3\nEXPECT data IDX 0 NE 4\nRUN double 1 1 1\nEND"), &[], 1);
    assert!(text.contains("line 15: data has 4"), "{text}");
}

#[test]
fn the_optimizer_is_not_blamed_for_what_the_original_fails() {
    let text = run(&DOUBLE.replace("2 4 6 8", "2 4 6 9"), &["--optimize"], 1);
    assert!(text.contains("the original shaders fail too"), "{text}");
}

#[test]
fn a_missing_feature_is_a_skip_that_names_it() {
    let lacking = format!("{DOUBLE}DEVICE_EXTENSION VK_EXT_of_no_device");
    let folder = Folder::with(&[("a.amber", DOUBLE), ("b.amber", &lacking)]);
    for flags in [&[][..], &["--optimize"]] {
        let text = printed(spvhone("run").arg(folder.as_ref()).args(flags), 0);
        assert!(text.contains("b.amber: the device lacks VK_EXT_of_no_device\n"), "{text}");
        assert!(text.ends_with("1 passed, 0 failed, 1 skipped\n"), "{text}");
    }
    run(&lacking, &[], 3);
}

#[test]
fn what_amber_lets_through_runs_with_a_warning() {
    let script = DOUBLE
        .replace("DATA 1 2", "DATA 0x100000001 2")
        .replace("ATTACH double", "ATTACH double\nSUBGROUP double\nFULLY_POPULATED on\nEND");
    let text = run(&script, &["--validation-layer"], 0);
    assert!(text.contains("warning: line 7: 4294967297 is not an integer of 32 bits"), "{text}");
    assert!(text.contains("warning: line 8: FULLY_POPULATED is ignored"), "{text}");
}

#[test]
fn assembly_is_spirv_1_4_where_the_script_needs_that() {
    let script = "#!amber
        DEVICE_EXTENSION VK_KHR_spirv_1_4
        SHADER compute empty SPIRV-ASM
        ; Version: 1.0
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %main = OpFunction %void None %function
        %entry = OpLabel
        OpReturn
        OpFunctionEnd
        END
        PIPELINE compute empty
        ATTACH empty
        END";
    let version =
        |text: &str| spvhone_hwtests::script::parse("a.amber".as_ref(), text).unwrap().job.shaders[0].words[1];
    assert_eq!(version(script), 0x0001_0400);
    assert_eq!(version(&script.replace("SPIRV-ASM", "SPIRV-ASM TARGET_ENV spv1.2")), 0x0001_0200);
}

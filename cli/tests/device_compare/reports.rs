//! Timings, suites and the files for CI.

use rstest::rstest;
use spvhone_frontend::{Peer, spirv_opt};

use crate::{DOUBLE, Folder, SLOW, assert_says, double_and, printed, shaders};

#[rstest]
#[case("-O", Peer::Speed)]
#[case("-Os", Peer::Size)]
fn spirv_opt_runs_at_the_optimizers_level(#[case] level: &str, #[case] peer: Peer) {
    let folder = Folder::new();
    folder.write("a.comp", std::fs::read(shaders().join("prng.comp")).unwrap());
    folder.compare(&format!("a.comp --groups 1 {level} --against spirv-opt --dump out"), 0);
    let module = |side: &str| -> Vec<u32> {
        let bytes = folder.read(&format!("out/{side}/a.comp.spv"));
        bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()
    };
    let after = |peer| spirv_opt(&module("original"), peer).unwrap();
    assert!(after(Peer::Speed) != after(Peer::Size), "the shader does not tell the levels apart");
    assert!(module("spirv-opt") == after(peer));
}

#[test]
fn timings_have_every_figure_and_the_gate_fails_a_far_slower_shader() {
    let folder = Folder::new();
    folder.write("slow.comp", double_and(SLOW));
    let flags = "--against slow.comp --against spirv-opt --time 50ms --processes 4 --fail-if-slower 10 --json out.json";
    let text = printed(&mut folder.command(&format!("a.comp {flags}")), 1);
    assert_says(&text, "FAILED: slow.comp takes over 10% longer");

    let report = folder.json("out.json");
    let comparison = &report["cases"][0]["comparison"];
    assert_eq!((&report["version"], &comparison["sides"][1]["label"]), (&1.into(), &"spirv-opt".into()));
    let (original, slow) = (&comparison["original"], &comparison["sides"][0]["timing"]);
    let figure = |value: &serde_json::Value| value.as_f64().unwrap();
    assert!((figure(&original["fps"]) * figure(&original["median_ms"]) - 1000.0).abs() < 1e-6);
    assert!(figure(&original["median_ms"]) <= figure(&original["p99_ms"]));
    assert!(["low", "ratio", "high"].map(|end| figure(&slow["speedup"][end])).is_sorted());
    assert_eq!(slow["frames_ms"].as_array().unwrap().len(), 4);
}

/// Two passes over one buffer, the second with thousands of times the work.
const FRAME: &str = "#!amber
SHADER compute count GLSL
#version 450
layout(binding = 0) buffer Data { uint data[]; };
void main() { for (uint j = 0; j < data[0]; j++) data[gl_WorkGroupID.x + 1] ^= data[gl_WorkGroupID.x + 1] / 3 + j; }
END
BUFFER data DATA_TYPE uint32 SIZE 2001 FILL 500
PIPELINE compute light
  ATTACH count
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
DERIVE_PIPELINE heavy FROM light
END
RUN light 1 1 1
RUN heavy 2000 1 1
";

#[test]
fn a_scripts_frame_is_its_timed_runs_or_all_of_them() {
    let folder = Folder::new();
    folder.write("all.amber", FRAME).write("marked.AMBER", FRAME.replace("RUN light", "RUN TIMED_EXECUTION light"));
    let mut command = folder.command("all.amber marked.AMBER --time 20ms --processes 2 --seed 3 --json=out.json");
    let text = printed(&mut command, 0);
    assert_says(&text, "share of frame");
    assert_says(&text, "the input flags were not used");

    let report = folder.json("out.json");
    let passes = |case: usize| report["cases"][case]["comparison"]["original"]["passes"].clone();
    let shares = [0, 1].map(|pass| passes(0)[pass]["share"].as_f64().unwrap());
    assert!(shares[0] < shares[1] && (shares[0] + shares[1] - 1.0).abs() < 1e-9, "{shares:?}");
    assert_eq!(passes(1), serde_json::json!([{ "name": "light", "share": 1.0 }]));
}

#[test]
fn a_suite_reports_every_kind_of_case_and_keeps_names_as_text() {
    let folder = Folder::new();
    folder.write("<b>&\".comp", DOUBLE).write("broken.comp", "#version 450\nvoid main() { <script> }");
    folder
        .write("idle.comp", DOUBLE.replace("count=256", "count=0"))
        .write("lone.vert", "#version 450\nvoid main() {}");
    folder
        .write("post.frag", "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = gl_FragCoord / 8.0; }");
    let text = folder.compare(". --device all --size 8x8 --junit out/r.xml --html out/r.html", 2);
    assert!(text.ends_with("3 passed, 1 failed, 2 skipped\n"), "{text}");

    let (xml, page) = (folder.text("out/r.xml"), folder.text("out/r.html"));
    assert_says(&xml, r#"failures="0" errors="2" skipped="1""#);
    for report in [&xml, &page] {
        assert_says(report, "./&#60;b&#62;&#38;&#34;.comp");
        assert!(!report.contains("<script"));
    }
    assert_eq!(page.matches("<img src=\"data:image/png;base64,").count(), 3);
}

#[test]
fn shards_cover_a_suite_once() {
    let folder = Folder::new();
    folder.write("b.comp", DOUBLE).write("c.comp", DOUBLE);
    let names = |shard: &str| {
        let output = folder.command(&format!("--json . --no-timing --shard {shard}")).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        report["cases"].as_array().unwrap().iter().map(|case| case["name"].to_string()).collect::<String>()
    };
    assert_eq!([names("1/2"), names("2/2")], [r#""./a.comp""./c.comp""#, r#""./b.comp""#]);
}

//! `spvhone stats`, on RADV's compile-only device.

mod common;

use common::{Folder, printed};

const FRAGMENT: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) flat in ivec2 mode;
layout(binding = 0) uniform sampler2D colors;
layout(location = 0) out vec4 color;
void main() { color = mode.y > 3 ? texture(colors, uv) * sin(uv.x) : vec4(0); }";

const VERTEX: &str = "#version 450
layout(location = 0) in vec3 position;
layout(push_constant) uniform P { mat4 view; };
layout(location = 0) out vec3 normal;
void main() { gl_Position = view * vec4(position, 1); normal = NORMAL; }";

const KERNELS: &str = "@group(0) @binding(0) var<storage, read_write> v: array<u32>;
@compute @workgroup_size(64) fn a(@builtin(global_invocation_id) id: vec3u) { v[id.x] *= 3; }
@compute @workgroup_size(64) fn b(@builtin(global_invocation_id) id: vec3u) { v[id.x] /= v[0]; }";

/// All that a run prints; it must end with this code.
#[track_caller]
fn stats(folder: &Folder, arguments: &[&str], code: i32) -> String {
    printed(folder.spvhone("stats").args(arguments), code)
}

#[test]
fn each_stage_is_measured_and_what_cannot_be_is_named() {
    let geometry = "#version 450\nlayout(points) in; layout(points, max_vertices = 1) out; void main() {}";
    let folder = Folder::with(&[
        ("a.frag", FRAGMENT),
        ("b.geom", geometry),
        ("c.wgsl", KERNELS),
        ("d.spv", "junk"),
        ("e.vert", VERTEX),
    ]);
    let text = stats(&folder, &[".", "--gpu", "vega10", "-DNORMAL=position", "--json", "out.json"], 2);
    for expected in [
        "VEGA10",
        "Totals (4 of 6)",
        "Max Waves",
        "b.geom: skipped",
        "d.spv: bad input",
        "4 compared, 1 failed, 1 skipped",
    ] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
    let json = folder.json("out.json");
    let instructions = |name: &str| {
        let shader = json["shaders"].as_array().unwrap().iter().find(|shader| shader["name"] == name).unwrap();
        shader["after"]["Instructions"].as_f64().unwrap()
    };
    assert_eq!(json["version"], 1);
    assert!(instructions("c.wgsl:b") > instructions("c.wgsl:a"));
    // With constant inputs from its partner, the fragment shader would shrink to an export.
    assert!(instructions("a.frag") > 15.0);
}

#[test]
fn a_baseline_gates_on_what_got_worse() {
    let folder = Folder::with(&[("a.vert", VERTEX)]);
    let run = |arguments: &[&str], code| stats(&folder, &[&["a.vert"], arguments].concat(), code);
    run(&["--gpu=navi21", "-DNORMAL=position", "--json=base.json"], 0);
    // The extra work feeds only an output, so this also shows that the partner keeps outputs alive.
    let worse = ["--gpu=navi21", "-DNORMAL=normalize(sin(position))", "--baseline=base.json"];
    let text = run(&[&worse[..], &["--fail-on=spills,instructions=5"]].concat(), 1);
    assert!(
        text.contains("FAILED: Instructions of a.vert")
            && text.contains("Most hurt")
            && !text.contains("FAILED: Spilled"),
        "{text}"
    );
    assert!(run(&["--gpu=vega10", "--baseline=base.json"], 2).contains("it was measured on"));
}

#[test]
fn the_other_side_can_be_the_peer_or_a_run_without_a_pass() {
    let folder = Folder::with(&[("c.wgsl", KERNELS)]);
    let pass = spvhone_backend::pass_names()[0];
    assert!(stats(&folder, &[".", "--gpu=vega10", "--against=spirv-opt"], 0).contains("before: spirv-opt -O;"));
    assert!(stats(&folder, &[".", "--gpu=vega10", "--without", pass], 0).contains(&format!("without {pass};")));
    assert!(stats(&folder, &[".", "--gpu=toaster"], 2).contains("does not know \"toaster\""));
}

//! `spvhone fuzz` and `spvhone reduce`: the hunt for faults of the optimizer.

use std::path::PathBuf;
use std::process::Command;

use spvhone_hwtests::fuzz::QUICK_COUNT;

/// The exit code, and all that was printed.
fn run(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn spvhone() -> Command {
    Command::new(env!("CARGO_BIN_EXE_spvhone"))
}

#[test]
fn the_quick_run_finds_no_fault_and_fires_every_pass() {
    let mut command = spvhone();
    command.args(["fuzz", "--timeout=5"]);
    // Where ci/env has chosen one software driver, another gives the second opinion.
    if let (Some(first), Some(tools)) = (std::env::var_os("VK_DRIVER_FILES"), std::env::var_os("SPVHONE_TOOLS")) {
        let (_, listed) = run(spvhone().arg("devices"));
        let (name, other) =
            if listed.contains("SwiftShader") { ("SwiftShader", "lavapipe-new") } else { ("llvmpipe", "swiftshader") };
        let second = PathBuf::from(tools).join(format!("drivers/{other}.json"));
        command.env("VK_DRIVER_FILES", std::env::join_paths([first.into(), second]).unwrap()).args(["--device", name]);
    }
    let (_, text) = run(&mut command);
    assert!(
        text.contains(&format!("{QUICK_COUNT} programs in")) && text.contains(" 0 faults of the optimizer"),
        "{text}"
    );
    assert!(!text.contains("untested"), "{text}");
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
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.comp"), source).unwrap();
    let expect = |arguments: &str, code, expected| {
        let (status, text) = run(spvhone().current_dir(&folder).args(arguments.split(' ')));
        assert!(status == code && text.contains(expected), "{status}: {text}");
    };
    expect("reduce a.comp -o a.amber --push scale=5 --assume-push scale=5", 3, "nothing to reduce");
    expect("reduce a.comp -o a.amber --push scale=5 --assume-push scale=6", 0, "reduced from");
    let script = std::fs::read_to_string(folder.path().join("a.amber")).unwrap();
    assert!(script.contains("--assume-push scale=6") && !script.contains("OpLoopMerge"), "{script}");
    expect("run a.amber", 0, "1 passed");
    expect("compare a.amber --no-timing --assume-push scale=6", 1, "MISMATCH");
}

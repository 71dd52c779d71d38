//! A capture as a regression suite, and one that is cut short, damaged or made to do harm.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use rstest::rstest;
use serde_json::{Value, json};

use crate::common::{Folder, assert_says, printed};
use crate::{APP_ARGUMENTS, app, files, in_shell, on_app, spoiled};

/// In the folder `c`, with the file of its first dispatch.
fn captured(ways: &str) -> (Folder, PathBuf) {
    let folder = Folder::empty();
    printed(&mut on_app(&folder, "capture --coverage 100 -o c", ways), 0);
    let first = files(&folder, "c", ".dispatch").remove(0);
    (folder, first)
}

#[test]
fn compare_weighs_by_calls_and_writes_every_report() {
    let (folder, _) = captured("resubmitted,storage-image");
    let flags = "--time 0.02 --processes 2 --json=r.json --html r.html --junit r.xml";
    assert_says(&printed(&mut folder.spvhone(&format!("compare c {flags}")), 0), "total of 2 of 2 dispatches");
    let report = folder.json("r.json");
    let weighted =
        |case: &Value| case["calls"].as_f64().unwrap() * case["comparison"]["original"]["median_ms"].as_f64().unwrap();
    let sum: f64 = report["cases"].as_array().unwrap().iter().map(weighted).sum();
    assert!((report["totals"][0]["original_ms"].as_f64().unwrap() / sum - 1.0).abs() < 1e-9, "{report}");
    assert!(report["cases"].as_array().unwrap().iter().any(|case| case["calls"] == 5));
    assert_says(&folder.text("r.html"), "weighted by calls");
    assert_says(&folder.text("r.xml"), "storage-image");
    let [plain, with_facts] = ["", "--with-facts"].map(|flag| {
        assert_says(
            &printed(&mut folder.spvhone(&format!("stats c --gpu vega10 --json=s.json {flag}")), 0),
            "2 compared",
        );
        folder.json("s.json")["shaders"][0]["after"].clone()
    });
    assert_ne!(plain, with_facts);
}

#[test]
fn a_wrong_shader_is_caught_on_the_recorded_data() {
    let (folder, first) = captured("plain");
    let words = spvhone_job::capture::Dispatch::load(&first).unwrap().job.shaders.remove(0).words;
    folder.write("same.spv", bytemuck::cast_slice(&words)).write("other.spv", spoiled(bytemuck::cast_slice(&words)));
    printed(&mut folder.spvhone("compare c --no-timing --against same.spv"), 0);
    assert_says(&printed(&mut folder.spvhone("compare c --no-timing --against other.spv"), 1), "MISMATCH");
    // A promise that does not hold stands in for a fault.
    assert_says(&printed(&mut folder.spvhone("compare c --no-timing --assume-push start=1"), 1), "MISMATCH");
    printed(folder.spvhone("reduce --assume-push start=1 -o small.amber").arg(&first), 0);
    assert_says(&folder.text("small.amber"), "RUN");

    let mut header: Value = serde_json::from_slice(&std::fs::read(&first).unwrap()).unwrap();
    header["outputs"][0][1] = header["inputs"][0].clone();
    std::fs::write(&first, header.to_string()).unwrap();
    assert_says(&printed(&mut folder.spvhone("run c"), 1), "not as recorded");
}

#[rstest]
#[case("/version", json!(2), "it has version 2")]
#[case("/module/chunks/0", json!("../../outside"), "the name of a chunk is no hash")]
#[case("/module/size", json!(1u64 << 50), "cannot hold")]
#[case("/inputs", json!([]), "not every buffer and image has its contents")]
#[case("/job/pipelines/0/bindings", json!([]), "binding")]
#[case("/job/commands", json!([]), "its job is not one dispatch")]
fn a_changed_header_is_refused_and_the_rest_runs(#[case] place: &str, #[case] value: Value, #[case] cause: &str) {
    let (folder, first) = captured("plain,template");
    let mut header: Value = serde_json::from_slice(&std::fs::read(&first).unwrap()).unwrap();
    *header.pointer_mut(place).unwrap() = value;
    std::fs::write(&first, header.to_string()).unwrap();
    let text = printed(&mut folder.spvhone("run c"), 2);
    assert!(text.contains(cause) && text.contains("1 passed"), "{text}");
}

#[test]
fn damaged_contents_are_named_and_links_are_not_followed() {
    let (folder, first) = captured("plain");
    let blob = files(&folder, "c/blobs", "").remove(0);
    let whole = std::fs::read(&blob).unwrap();
    std::fs::write(&blob, &whole[..whole.len() / 2]).unwrap();
    assert_says(&printed(&mut folder.spvhone("run c"), 2), "is damaged");
    std::fs::remove_file(&blob).unwrap();
    std::os::unix::fs::symlink(folder.write("outside", &whole).path("outside"), &blob).unwrap();
    assert_says(&printed(&mut folder.spvhone("run c"), 2), "is behind a link");
    std::fs::remove_file(&first).unwrap();
    assert_says(&printed(&mut folder.spvhone("compare c"), 2), first.file_name().unwrap().to_str().unwrap());
}

#[test]
fn what_was_stored_outlives_a_kill_of_everything() {
    let folder = Folder::empty();
    let mut command = on_app(&folder, "capture -o c", "plain,address");
    command.env("APP_END", "hang").env("TMPDIR", folder.path("")).process_group(0).stdout(Stdio::piped());
    let (child, start) = (command.spawn().unwrap(), Instant::now());
    while files(&folder, "c", ".dispatch").len() < 2 && start.elapsed() < Duration::from_secs(90) {
        std::thread::sleep(Duration::from_millis(20));
    }
    killpg(Pid::from_raw(child.id() as i32), Signal::SIGKILL).unwrap();
    assert_eq!(child.wait_with_output().unwrap().status.code(), None);
    assert_says(&printed(&mut folder.spvhone("run c"), 0), "2 passed");
}

#[test]
fn a_dispatch_that_cannot_be_written_is_listed_and_the_application_goes_on() {
    let folder = Folder::empty();
    let mut command = in_shell(&folder, "capture -o c", r#"mkdir -p c; : >c/blobs; APP_WAYS=plain exec "$@""#);
    let text = printed(command.arg(app()).args(APP_ARGUMENTS), 0);
    assert!(text.contains("way plain: right") && text.contains("not recorded: plain"), "{text}");
    assert_says(folder.json("c/capture.json")["missed"][0]["reason"].as_str().unwrap(), "it cannot be written");
}

#[test]
fn the_size_is_bounded_and_other_files_are_never_replaced() {
    let (folder, _) = captured("plain,template,indirect,secondary");
    let text = printed(
        &mut on_app(&folder, "capture --coverage 100 --max-size 10k -o c", "plain,template,indirect,secondary"),
        0,
    );
    assert_says(&text, "it does not fit in --max-size");
    let all = [files(&folder, "c", ".json"), files(&folder, "c", ".dispatch"), files(&folder, "c/blobs", "")];
    assert!(all.concat().iter().map(|path| path.metadata().unwrap().len()).sum::<u64>() <= 10 << 10);
    assert_says(&printed(&mut folder.spvhone("run c"), 0), "passed");
    folder.write("own/notes.txt", "mine");
    assert_says(&printed(&mut on_app(&folder, "capture -o own", "plain"), 2), "it holds files, and is no capture");
}

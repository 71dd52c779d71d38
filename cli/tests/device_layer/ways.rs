//! Each way to bind, record, submit and make a pipeline, from many threads on two devices, with the validation layer
//! below ours.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Command;

use serde_json::Value;

use crate::app::WAYS;
use crate::common::{Folder, assert_says, printed};
use crate::{files, on_app, spoiled};

/// The ways that ended so. No other ending may occur, but for a skip.
#[track_caller]
fn ways(command: &mut Command, ending: &str) -> (BTreeSet<String>, String) {
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("VK_LAYER_VALIDATE_SYNC", "1");
    let text = printed(command.env("APP_END", "0"), 0);
    assert!(!text.contains("Validation") && !text.contains("internal error"), "{text}");
    let lines = text.lines().filter_map(|line| line.strip_prefix("way ")?.split_once(": "));
    let (done, skipped): (Vec<_>, Vec<_>) = lines.partition(|(_, own)| *own == ending);
    assert!(done.len() + skipped.len() == WAYS.len() && done.len() > 15, "{text}");
    for (name, reason) in skipped {
        assert!(reason.starts_with("skipped"), "{text}");
        _ = writeln!(std::io::stderr(), "{name}: {reason}");
    }
    (done.into_iter().map(|(name, _)| name.into()).collect(), text)
}

fn names(rows: &Value) -> BTreeSet<String> {
    rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap().into()).collect()
}

#[test]
fn exec_swaps_every_shader_and_changes_no_result() {
    let folder = Folder::empty();
    let (right, text) = ways(&mut on_app(&folder, "exec --strict --dump dump", ""), "right");
    assert_says(&text, " shaders optimized, 0 unchanged\n");
    // Only if the driver gets what the layer puts in can this go wrong.
    for path in files(&folder, "dump", ".after.spv") {
        std::fs::write(&path, spoiled(&std::fs::read(&path).unwrap())).unwrap();
    }
    assert_eq!(ways(&mut on_app(&folder, "exec --replace dump", ""), "wrong").0, right);
}

#[test]
fn profile_counts_every_call_under_its_name() {
    let folder = Folder::empty();
    let (right, _) = ways(&mut on_app(&folder, "profile --json=p.json --trace t.json", ""), "right");
    let (rows, trace) = (&folder.json("p.json")["pipelines"], folder.json("t.json"));
    assert_eq!(names(rows), right);
    for row in rows.as_array().unwrap() {
        let calls = [("based", 2), ("resubmitted", 5)].iter().find(|way| row["name"] == way.0).map_or(1, |way| way.1);
        let spans = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == row["name"]);
        assert_eq!((&row["calls"], spans.count()), (&calls.into(), calls), "{row}");
    }
    let shares: f64 = rows.as_array().unwrap().iter().map(|row| row["share"].as_f64().unwrap()).sum();
    assert!((shares - 1.0).abs() < 1e-9);
}

#[test]
fn capture_records_every_dispatch_or_says_why_not() {
    let folder = Folder::empty();
    let (mut right, text) = ways(&mut on_app(&folder, "capture --coverage 100 -o c", ""), "right");
    let index = folder.json("c/capture.json");
    assert_says(&text, "it starts at another workgroup than the first");
    let mut missed = BTreeSet::from(["based".to_owned()]);
    missed.extend(right.take("descriptor-buffer"));
    right.retain(|name| !["draw", "library", "mesh", "rays"].contains(&&**name));
    assert_eq!((names(&index["dispatches"]), names(&index["missed"])), (right.clone(), missed));

    let text = printed(&mut folder.spvhone("run c --optimize --validation-layer --json=run.json"), 0);
    let cases = folder.json("run.json")["cases"].as_array().unwrap().clone();
    assert!(cases.len() == right.len() && cases.iter().all(|case| case["status"] == "passed"), "{text}");

    let job = |name: &str| {
        let path = files(&folder, "c", &format!("-{name}.dispatch")).remove(0);
        spvhone_job::capture::Dispatch::load(&path).unwrap().job
    };
    let sizes = |name| Vec::from_iter(job(name).buffers.iter().map(|buffer| buffer.data.len()));
    assert_eq!((sizes("overlap"), sizes("template")), (vec![1536], vec![256, 256]));
    assert_eq!(job("address").buffers.len(), 3, "only the output, and what the addresses reach");
}

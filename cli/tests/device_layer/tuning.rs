//! An application's tuning: from a capture, and in the layer.

use rstest::rstest;
use serde_json::{Value, json};

use crate::common::{Folder, assert_says, printed};
use crate::on_app;

/// The file that `tune` writes for these ways. Its timings are noise, so the tests put in what they need.
fn tuned(ways: &str) -> (Folder, Value) {
    let folder = Folder::empty();
    printed(&mut on_app(&folder, "capture --coverage 100 -o c", ways), 0);
    assert_says(&printed(&mut folder.spvhone("tune c -o t.json --budget 1"), 0), "for exec --tuning");
    let tuning = folder.json("t.json");
    (folder, tuning)
}

#[test]
fn a_variant_runs_only_where_its_facts_hold() {
    let (folder, mut tuning) = tuned("resubmitted");
    let mut exec = |variants: Value, command: &str| {
        (tuning["pipelines"][0]["thresholds"], tuning["pipelines"][0]["variants"]) = (Value::Null, variants);
        folder.write("t.json", tuning.to_string());
        let text = printed(
            on_app(&folder, command, "resubmitted").env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
            0,
        );
        assert!(text.contains("way resubmitted: right") && !text.contains("Validation"), "{text}");
        text
    };
    let variant = |start: u32| json!({ "facts": { "push": { "8": start } }, "thresholds": {} });
    // A variant for another start would give wrong results.
    let text = exec(json!([variant(999)]), "exec --tuning t.json");
    assert!(text.contains("used in 0 of 1 recorded") && text.contains("fastest by the tuning"), "{text}");
    assert_says(
        &exec(json!([variant(999), variant(1000)]), "exec --strict --tuning t.json"),
        "used in 1 of 1 recorded",
    );
    assert!(!exec(json!([variant(1000)]), "exec --tuning t.json --only none").contains("variant"));
    exec(json!([variant(1000)]), "compare --runs 2 --tuning t.json");
    assert_says(&printed(&mut folder.spvhone("compare c --no-timing --tuning t.json"), 0), "1 passed");
}

#[test]
fn a_tuning_that_does_not_fit_is_ignored_with_a_message() {
    let (folder, tuning) = tuned("plain");
    for (place, value, message) in
        [("/device", "another GPU", "the tuning is for another GPU"), ("/pipelines/0/module", "0123", "did not appear")]
    {
        let mut changed = tuning.clone();
        *changed.pointer_mut(place).unwrap() = value.into();
        folder.write("t.json", changed.to_string());
        let text = printed(&mut on_app(&folder, "exec --tuning t.json", "plain"), 0);
        assert!(text.contains(message) && text.contains("1 shaders optimized"), "{text}");
    }
    folder.write("a.comp", "#version 450\nvoid main() {}");
    assert_says(&printed(&mut folder.spvhone("opt a.comp -o a.spv --tuning t.json"), 2), "an application's tuning");
    assert_says(&printed(&mut folder.spvhone("tune c -o t.spv"), 2), "a .json file");
}

/// The output is bound with 1024 bytes, and in `overlap` the input lies within those.
#[rstest]
#[case("plain", 1)]
#[case("overlap", 0)]
fn the_layer_sees_group_counts_lengths_and_overlap(#[case] way: &str, #[case] apart: u32) {
    let (folder, mut tuning) = tuned(way);
    for (facts, used) in [
        (json!({ "groups": [4, 1, 1], "lengths": [[[0, 0], 1024]], "whole_buffers": true }), 1),
        (json!({ "groups": [4, 2, 1] }), 0),
        (json!({ "lengths": [[[0, 0], 512]] }), 0),
        (json!({ "groups": [4, 1, 1], "apart": [[0, 0], [0, 1]] }), apart),
    ] {
        tuning["pipelines"][0]["variants"] = json!([{ "facts": facts, "thresholds": { "coarsen_x": 2 } }]);
        folder.write("t.json", tuning.to_string());
        let text = printed(&mut on_app(&folder, "exec --strict --tuning t.json", way), 0);
        assert_says(&text, &format!("way {way}: right"));
        assert_says(&text, &format!("used in {used} of 1 recorded"));
    }
}

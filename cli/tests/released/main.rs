//! What 2f6359b released still works: its library, its flags, and the files in `stored`, which it wrote.

mod api;
#[path = "../common/mod.rs"]
mod common;

use std::collections::BTreeSet;
use std::process::Command;

use common::{PROGRAM, assert_says, in_project, printed};
use rstest::rstest;
use serde_json::Value;
use spvhone_layer::tuning::Tunings;

fn spvhone(arguments: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.current_dir(in_project("cli/tests/released/stored")).args(arguments.split(' '));
    command
}

fn stored(name: &str) -> String {
    std::fs::read_to_string(in_project("cli/tests/released/stored").join(name)).unwrap()
}

#[test]
fn every_flag_is_still_offered() {
    for (command, flags) in stored("flags.txt").lines().map(|line| line.split_once(": ").unwrap()) {
        let help = printed(&mut spvhone(&format!("{command} --help")), 0);
        let words: BTreeSet<_> = help.split(|c: char| !c.is_alphanumeric() && c != '-').collect();
        let lost: Vec<_> = flags.split(' ').filter(|flag| !words.contains(flag)).collect();
        assert!(lost.is_empty(), "{command} has lost {lost:?}");
    }
}

/// It names every threshold.
#[test]
fn a_tuning_file_opens_and_counts() {
    let ir = |flags: &str| printed(&mut spvhone(&format!("opt sum.comp --emit ir -o - {flags}")), 0);
    assert_ne!(ir("--tuning tuning.json"), ir("--target cpu"));
}

#[test]
fn a_baseline_opens() {
    assert_says(&printed(&mut spvhone("stats sum.comp --gpu vega10 --baseline stats.json"), 0), "1 compared");
}

/// Version 1, of three dispatches of the layer's test application. It was not written by 2f6359b, which had no captures.
#[test]
fn a_capture_opens_and_replays() {
    assert_says(&printed(&mut spvhone("run capture --optimize"), 0), "3 passed");
    assert_says(&printed(&mut spvhone("check capture"), 0), "3 passed");
}

/// Version 2, for that capture, with a fact of each kind.
#[test]
fn an_applications_tuning_opens_whole() {
    let name = "application.tuning.json";
    let read = Tunings::load(&in_project("cli/tests/released/stored").join(name)).unwrap().unwrap();
    assert_eq!(serde_json::to_value(read).unwrap(), serde_json::from_str::<Value>(&stored(name)).unwrap());
    assert_says(&printed(&mut spvhone(&format!("compare capture --no-timing --tuning {name}")), 0), "3 passed");
}

/// The path of each value that is not null, with its kind.
fn shape(value: &Value, path: String, found: &mut BTreeSet<String>) {
    match value {
        Value::Null => {}
        Value::Array(parts) => parts.iter().for_each(|part| shape(part, format!("{path}[]"), found)),
        Value::Object(fields) => fields.iter().for_each(|(name, part)| shape(part, format!("{path}.{name}"), found)),
        _ if path == ".version" || path.ends_with(".status") => _ = found.insert(format!("{path} = {value}")),
        _ => _ = found.insert(format!("{path}: {:?}", std::mem::discriminant(value))),
    }
}

#[rstest]
#[case("compare.json", "compare sum.comp --time 0.02 --processes 2 --clock cpu --json")]
#[case("mismatch.json", "compare sum.comp --no-timing --push n=40 --assume-push n=3 --json")]
#[case("run.json", "run one.amber --optimize --json")]
#[case("devices.json", "devices --json")]
#[case("stats.json", "stats sum.comp --gpu vega10 --json")]
fn a_result_has_every_field_that_it_had(#[case] name: &str, #[case] arguments: &str) {
    let [old, new] = [stored(name).into_bytes(), spvhone(arguments).output().unwrap().stdout].map(|json| {
        let mut found = BTreeSet::new();
        shape(&serde_json::from_slice(&json).unwrap(), String::new(), &mut found);
        found
    });
    assert!(old.len() > 10 && old.is_subset(&new), "lost: {:?}", &old - &new);
}

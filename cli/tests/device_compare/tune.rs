//! The search, with a stand-in for the optimizer whose variants have known speeds and faults, and the command.

use std::time::Duration;

use spvhone_backend::{Optimized, Options};
use spvhone_frontend::{self as frontend, SourceOptions};
use spvhone_hwtests::tune::{self, TuneError, TuneOptions, Tuned};
use spvhone_hwtests::{Executor, Workload};

use crate::common::isolated;
use crate::{Folder, SLOW, assert_says, double_and, printed, shaders};

/// Tunes `a.comp`, whose input is 1.5 and then 1.25. `statement` gives the variant of the thresholds a, b and c.
fn tuned(statement: impl Fn([u32; 3]) -> String) -> Result<Tuned, TuneError> {
    let (folder, source) = (Folder::new(), SourceOptions::default());
    let mut executor = Executor::open(&isolated()).unwrap();
    let workloads = ["1.5", "1.25"].map(|value| {
        let inputs = format!("--buffer source:const={value}").parse().unwrap();
        Workload::from_shader(&folder.path("a.comp"), &source, &inputs, &mut executor).unwrap()
    });
    let compiled = std::cell::RefCell::new(std::collections::HashMap::new());
    let optimizer = |_: &[u32], options: &Options| {
        let value = |name| options.tuning.iter().find(|(known, _)| known == name).map_or(0, |&(_, value)| value);
        let mut compiled = compiled.borrow_mut();
        let words = compiled.entry(statement(["a", "b", "c"].map(value))).or_insert_with_key(|statement: &String| {
            folder.write("variant.comp", double_and(statement));
            frontend::compile_file(&folder.path("variant.comp"), &source).unwrap().words
        });
        let mut optimized = Optimized::default();
        optimized.words = words.clone();
        Ok(optimized)
    };
    let mut options = TuneOptions::default();
    options.knobs = ["a", "b", "c", "idle"].map(|name| (name.into(), vec![0, 1, 2])).into();
    options.budget = Duration::from_secs(600);
    options.timing.duration = Duration::from_millis(50);
    tune::tune(&mut executor, workloads.each_ref(), &options, &optimizer, &mut |_, _| {})
}

#[test]
fn a_gain_of_two_thresholds_together_is_found_and_wrong_variants_are_rejected() {
    let tuned = tuned(|thresholds| match thresholds {
        [_, _, 1] => "result[i] = 0.5;".into(),
        [_, _, 2] => "result[i] = 3.0;".into(),
        [2, 1, _] => String::new(),
        _ => SLOW.into(),
    });
    let tuned = tuned.unwrap();
    assert_eq!(Vec::from_iter(tuned.tuning.thresholds), [("a".into(), 2), ("b".into(), 1)]);
    assert_eq!((tuned.variants, tuned.exhausted, tuned.winner.is_some()), (3, true, true));
    let [always, later] = &tuned.rejected[..] else { panic!("{:?}", tuned.rejected) };
    assert_eq!(Vec::from_iter(always.tuning.thresholds.clone()), [("c".into(), 1)]);
    assert_says(&always.reason, "3.0 became 0.5");
    assert_says(&later.reason, "on other inputs: MISMATCH");
}

#[test]
fn the_plain_result_is_kept_when_nothing_wins() {
    let tuned = tuned(|[a, ..]| if a == 0 { String::new() } else { SLOW.into() }).unwrap();
    assert_eq!((tuned.variants, tuned.winner, tuned.tuning.thresholds.len()), (1, None, 0));
}

#[test]
fn a_wrong_plain_result_is_an_error() {
    assert!(matches!(tuned(|_| "result[i] = 3.0;".into()), Err(TuneError::Wrong(_))));
}

#[test]
fn opt_replays_the_file_without_a_device() {
    let folder = Folder::new();
    folder.write("prng.comp", std::fs::read(shaders().join("prng.comp")).unwrap());
    assert_says(&printed(&mut folder.spvhone("tune prng.comp -o a.comp"), 2), "expected a file such as");
    let text = printed(&mut folder.spvhone("tune prng.comp -o out/tuned.spv --budget 2s"), 0);
    assert!(!text.contains("rejected"), "{text}");
    let mut replay = folder.spvhone("opt prng.comp -o replayed.spv --tuning out/tuned.tuning.json");
    printed(replay.env("VK_DRIVER_FILES", "none.json"), 0);
    assert_eq!(folder.read("replayed.spv"), folder.read("out/tuned.spv"));
}

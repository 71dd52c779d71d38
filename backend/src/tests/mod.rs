//! Tests that need several parts of the crate. Most check a rewrite of arithmetic, by running the code before and after
//! it with the arithmetic of `oracle`.

mod algebra;
#[cfg(all(feature = "glslang", feature = "wgsl", feature = "tools"))]
mod compacting;
mod folding;
mod loops;
mod machine;
mod oracle;
mod program;
mod random;
mod reading;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::Options;
use program::{Pass, Program};

/// Checks a property on the same cases in every run.
fn for_all<S: Strategy>(cases: u32, strategy: S, check: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 256, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::XorShift));
    let property = |value| {
        check(value);
        Ok(())
    };
    runner.run(&strategy, property).unwrap_or_else(|failure| panic!("{failure}"));
}

/// Each line of a table is `before => after`, or an expression that must stay. `A|B` makes a line for each operation,
/// which `@` then stands for.
fn rows(table: &str) -> Vec<(String, Option<String>)> {
    let mut rows = Vec::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let choices = line.split(['(', ')', ' ']).find(|word| word.contains('|')).unwrap_or("|");
        for choice in choices.split_terminator('|') {
            let line = line.replace(choices, choice).replace('@', choice);
            let (before, after) = line.split_once(" => ").map_or((&line[..], None), |(a, b)| (a, Some(b.into())));
            rows.push((before.into(), after));
        }
    }
    rows
}

/// Asserts that each rewrite is made, and is right: for the first type, for all inputs of up to 16 bits in all.
fn assert_rewrites(pass: Pass, types: &[&'static str], table: &str) {
    for (text, expected) in rows(table) {
        for (index, ty) in types.iter().enumerate() {
            let before = Program::new(&text, ty);
            let after = before.after(pass, &Options::default());
            let expected_form = Program::new(expected.as_ref().unwrap_or(&text), ty).show();
            assert_eq!(after.as_ref().unwrap_or(&before).show(), expected_form, "{text} of {ty}");
            if let Some(after) = after {
                let samples = before.samples(if index == 0 { 1 << 16 } else { 1 << 8 }, 100);
                assert!(before.assert_kept_by(&after, &samples) > 0, "{text} of {ty} is never defined");
            }
        }
    }
}

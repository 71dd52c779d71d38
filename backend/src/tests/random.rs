//! Random expressions, so that a rule or a range that reaches further than it should is found.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;

use super::for_all;
use super::machine::{Machine, Val};
use super::program::{Pass, Program};
use crate::Options;
use crate::analysis::Ranges;

use crate::passes::{RANGES, SIMPLIFY};

pub const COMPARISONS: &str = "IEqual INotEqual ULessThan ULessThanEqual UGreaterThan UGreaterThanEqual SLessThan \
                               SLessThanEqual SGreaterThan SGreaterThanEqual";
pub const ARITHMETIC: &str = "IAdd ISub IMul UDiv UMod SDiv SRem SMod ShiftLeftLogical ShiftRightLogical \
                              ShiftRightArithmetic BitwiseAnd BitwiseOr BitwiseXor UMin UMax SMin SMax";
pub const NUMBERS: &str = "0 1 2 3 4 7 8 15 100 -1 -2 -8 min max";

pub fn word(words: &str) -> BoxedStrategy<String> {
    select(words.split(' ').map(String::from).collect::<Vec<_>>()).boxed()
}

/// Fills each `_` of a pattern from the next strategy.
pub fn fill(pattern: &'static str, parts: &[&BoxedStrategy<String>]) -> BoxedStrategy<String> {
    let parts: Vec<_> = parts.iter().copied().cloned().collect();
    parts
        .prop_map(move |parts| parts.iter().fold(pattern.into(), |text: String, part| text.replacen('_', part, 1)))
        .boxed()
}

fn integers(inputs: &'static str) -> impl Strategy<Value = String> {
    let (number, input, op, test) = (word(NUMBERS), word(inputs), word(ARITHMETIC), word(COMPARISONS));
    let step = fill("(_ _ _)", &[&op, &input, &number]);
    prop_oneof![2 => input.clone(), 1 => number.clone(), 3 => step].prop_recursive(3, 16, 2, move |e| {
        let simple = fill("(_ _ _)", &[&test, &input, &e]);
        let condition = prop_oneof![
            3 => simple.clone(),
            1 => fill("(LogicalNot (_ _ _))", &[&test, &e, &number]),
            1 => fill("(_ _ _)", &[&word("LogicalAnd LogicalOr"), &simple, &simple]),
        ];
        prop_oneof![
            4 => fill("(_ _ _)", &[&op, &e, &number]),
            3 => fill("(_ _ _)", &[&op, &e, &e]),
            1 => fill("(_ _)", &[&word("SNegate Not SAbs BitCount"), &e]),
            1 => fill("(_ _ _ _)", &[&word("UClamp SClamp BitFieldUExtract"), &e, &number, &e]),
            1 => fill("(_:t (_:_ _))", &[&word("UConvert SConvert"), &word("UConvert SConvert"), &word("u8 i16 u64"), &e]),
            3 => fill("(_ _ _ _)", &[&word("Select If If"), &condition.boxed(), &e, &e]),
        ]
    })
}

/// Asserts that each integer of each run lies in the range that the analysis gives it.
pub fn assert_within_ranges(program: &Program, samples: &[Vec<Val>]) {
    let (m, analysis) = (&program.m, Ranges::default());
    let (mut machine, mut known) = (Machine::new(m), m.table::<Option<_>>());
    for inputs in samples {
        machine.run(inputs);
        for &(id, bits) in &machine.trace {
            let range = *known[id].get_or_insert_with(|| analysis.of(m, id));
            let holds = (range.low..=range.high).contains(&bits) && bits.trailing_zeros() >= range.zeros;
            assert!(holds, "{} is {bits} for {inputs:?}, outside {range:?}", m.op(id).name());
        }
    }
}

/// Returns how many of the programs each pass changed.
fn check<const N: usize>(
    cases: u32,
    programs: impl Strategy<Value = (String, &'static str)>,
    passes: [Pass; N],
) -> [u32; N] {
    let changed = [const { Cell::new(0) }; N];
    for_all(cases, programs, |(text, ty)| {
        let before = Program::new(&text, ty);
        let samples = before.samples(256, 48);
        assert_within_ranges(&before, &samples);
        for (pass, count) in passes.iter().zip(&changed) {
            if let Some(after) = before.after(*pass, &Options::default()) {
                before.assert_kept_by(&after, &samples);
                count.set(count.get() + 1);
            }
        }
    });
    changed.map(Cell::into_inner)
}

#[test]
fn expressions_of_one_byte_keep_every_value() {
    let changed = check(200, (integers("x"), select(&["u8", "i8"])), [SIMPLIFY.run, RANGES.run]);
    assert!(changed.iter().all(|&count| count > 40), "{changed:?}");
}

#[test]
fn wider_expressions_keep_their_values() {
    let changed =
        check(400, (integers("x x y"), select(&["u8", "i16", "u32", "i32", "u64"])), [SIMPLIFY.run, RANGES.run]);
    assert!(changed.iter().all(|&count| count > 80), "{changed:?}");
}

#[test]
fn float_expressions_keep_their_bits() {
    let floats = word("x x y 0 -0 1 -1 2 0.25 3 inf 16384 32768").prop_recursive(3, 8, 2, |e| {
        prop_oneof![
            3 => fill("(_ _ _)", &[&word("FAdd FSub FMul FDiv"), &e, &e]),
            2 => fill("(_ _)", &[&word("FNegate FAbs Floor Ceil Trunc RoundEven"), &e]),
            1 => fill("(Select (LogicalNot (_ _ _)) _ _)", &[&word("FOrdLessThan FUnordEqual"), &e, &e, &e, &e]),
        ]
    });
    let [changed] = check(400, (floats, select(&["f16", "f32", "f64", "f32x2"])), [SIMPLIFY.run]);
    assert!(changed > 100, "{changed}");
}

#[test]
fn lanes_end_up_in_their_places() {
    let (lane, either) = (word("#0 #1 #2 #3"), word("#0 #1 #2 #3 #4 #5 #6 #7 #-1"));
    let vectors = word("u u v 5:t4 undef:t4 null:t4").prop_recursive(4, 12, 2, move |e| {
        let scalar = prop_oneof![1 => word("x y 9"), 3 => fill("(CompositeExtract _ _)", &[&e, &lane])].boxed();
        let pair = prop_oneof![word("w"), fill("(VectorShuffle _ w _ _)", &[&e, &word("#1 #4 #5"), &lane])].boxed();
        prop_oneof![
            3 => fill("(CompositeInsert _ _ _)", &[&scalar, &e, &lane]),
            3 => fill("(VectorShuffle _ _ _ _ _ _)", &[&e, &e, &either, &lane, &either, &lane]),
            1 => fill("(CompositeConstruct:t4 _ _ _ _)", &[&scalar, &scalar, &scalar, &scalar]),
            1 => fill("(CompositeConstruct:t4 _ _ _)", &[&scalar, &pair, &scalar]),
        ]
    });
    let [changed] = check(300, (vectors, Just("u32")), [SIMPLIFY.run]);
    assert!(changed > 100, "{changed}");
}

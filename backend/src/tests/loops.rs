//! Trip counts, counters' ranges, and the passes that rely on them. Counters of 8 bits wrap around often.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;

use super::for_all;
use super::machine::Machine;
use super::program::{Pass, Program};
use super::random::{COMPARISONS, NUMBERS, assert_within_ranges, fill, word};
use crate::analysis::{is_finite, trips};
use crate::grammar::Op;
use crate::passes::{DIVIDE, PARTIAL_UNROLL, RANGES, UNROLL};
use crate::{Options, TargetKind};

fn loops() -> impl Strategy<Value = String> {
    let (number, test) = (word(NUMBERS), word(COMPARISONS));
    let limited = fill("(IAdd (BitwiseAnd x _) _)", &[&word("3 15 12"), &number]);
    let end = prop_oneof![3 => number.clone(), 2 => limited, 1 => word("x")].boxed();
    let step = prop_oneof![
        5 => fill("(_ i _)", &[&word("IAdd ISub"), &word("1 1 2 3 16 100 -1 -5 min")]),
        1 => fill("(_ i _)", &[&word("IMul ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic"), &word("1 2 3")]),
    ];
    (end.clone(), step, test, end, 0..4).prop_map(|(first, step, test, bound, form)| {
        let goes_on = match form {
            0 => format!("({test} i {bound})"),
            1 => format!("({test} {bound} i)"),
            2 => format!("({test} {step} {bound})"),
            _ => format!("({test} (Bitcast:s i) {bound})"),
        };
        format!("(Loop {first} {step} {goes_on} (SMin (UMin i -3) 100))")
    })
}

#[test]
fn loops_end_when_the_analyses_say_so_and_keep_their_results() {
    let options = Options { target: TargetKind::Cpu, ..Options::default() };
    let passes: [Pass; 3] = [RANGES.run, UNROLL.run, PARTIAL_UNROLL.run];
    // Exact counts, greatest counts, and changes by each pass.
    let seen = [const { Cell::new(0) }; 5];
    let count = |what: usize| seen[what].set(seen[what].get() + 1);
    for_all(300, (loops(), select(&["u8", "i8"])), |(text, ty)| {
        let program = Program::new(&text, ty);
        let (m, samples) = (&program.m, program.samples(1, 8));
        let construct = m.find(|inst| m.op(inst) == Op::Loop)[0];
        let (found, ends, mut machine) = (trips(m, construct, 64), is_finite(m, construct), Machine::new(m));
        for inputs in &samples {
            machine.run(inputs);
            assert!(!(ends && machine.ran_for_ever()), "it never ends for {inputs:?}");
            let least = |found: &crate::analysis::Trips| if found.is_exact { found.repeats } else { 0 };
            let allowed = found.as_ref().map_or(0..=u32::MAX, |found| least(found)..=found.repeats);
            assert!(allowed.contains(&machine.repeats), "{} repeats for {inputs:?}, not {allowed:?}", machine.repeats);
        }
        found.iter().for_each(|found| count(usize::from(!found.is_exact)));
        assert_within_ranges(&program, &samples);
        for (index, pass) in passes.into_iter().enumerate() {
            if let Some(after) = program.after(pass, &options) {
                program.assert_kept_by(&after, &samples);
                count(2 + index);
            }
        }
    });
    assert!(seen.iter().all(|count| count.get() >= 10), "{seen:?}");
}

#[test]
fn division_by_an_invariant_is_exact() {
    for op in ["UDiv", "UMod", "SDiv", "SRem", "SMod"] {
        for ty in ["u32", "i32"] {
            let before = Program::new(&format!("(Loop x (IAdd i 1) false ({op} i y))"), ty);
            let after = before.after(DIVIDE.run, &Options::default()).unwrap();
            assert!(after.show().contains("UMulExtended"), "{op} of {ty}");
            assert!(before.assert_kept_by(&after, &before.samples(0, 2000)) > 1500);
        }
    }
}

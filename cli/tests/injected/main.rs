//! The quick run must catch each injected fault, blame the right pass, and reduce it to a few instructions.

#[path = "../common/mod.rs"]
mod common;
mod faults;

use std::ops::ControlFlow;
use std::panic::catch_unwind;
use std::time::Duration;

use rspirv::binary::Assemble;
use rspirv::dr::Module;
use rstest::rstest;
use spvhone_backend::{Error, Optimized, Options, optimize};
use spvhone_hwtests::Executor;
use spvhone_hwtests::fuzz::{Case, Finding, QUICK_COUNT, QUICK_SIZE};
use spvhone_hwtests::reduce::Fault;

use faults::*;

const GOAL: usize = 50;

/// The real optimizer, except that the first run of `pass` also does `fault`.
fn faulty(words: &[u32], options: &Options, pass: &str, fault: fn(&mut Module)) -> Result<Optimized, Error> {
    let whole = optimize(words, options)?;
    let Some(at) = whole.runs.iter().position(|run| run.name == pass) else { return Ok(whole) };
    let mut part = options.clone();
    part.pass_limit = Some(at + 1);
    let mut first = optimize(words, &part)?;
    let mut module = rspirv::dr::load_words(&first.words).unwrap();
    fault(&mut module);
    if module.assemble() == rspirv::dr::load_words(&first.words).unwrap().assemble() {
        return Ok(whole);
    }
    (first.words, first.runs[at].changed) = (module.assemble(), true);
    part.passes = Some(whole.runs[at + 1..].iter().map(|run| run.name.into()).collect());
    // The later passes refuse an invalid module, which is then the output.
    match optimize(&first.words, &{
        part.pass_limit = None;
        part
    }) {
        Ok(mut rest) if at + 1 < whole.runs.len() => {
            rest.runs.splice(..0, first.runs);
            Ok(rest)
        }
        _ => Ok(first),
    }
}

fn executor(timeout: Duration) -> Executor {
    let mut setup = common::isolated();
    setup.isolation.timeout = Some(timeout);
    // A load before its barrier sees what the driver thread's last workgroup left. With one thread, that never varies.
    setup.isolation.env = [("MESA_SHADER_CACHE_DISABLE", "true"), ("GALLIVM_PERF", "nopt"), ("LP_NUM_THREADS", "1")]
        .map(|(name, value)| (name.into(), value.into()))
        .into();
    Executor::open(&setup).unwrap()
}

#[rstest]
#[case("unroll", trip_count_off_by_one)]
#[case("memory", load_hoisted_past_aliasing_store)]
#[case("simplify", signed_shift_done_unsigned)]
#[case("simplify", signed_comparison_done_unsigned)]
#[case("gcm", subgroup_operation_hoisted)]
#[case("memory", load_hoisted_past_barrier)]
#[case("dce", live_store_removed)]
#[case("dce", unused_atomic_removed)]
#[case("simplify", subtraction_taken_as_commutative)]
#[case("promote", phis_copied_in_sequence)]
#[case("simplify", spec_constant_folded_to_default)]
#[case("simplify", remainder_taken_as_mask)]
#[case("gcm", operand_sunk_below_its_user)]
#[case("inline", panic_on_switch_with_shared_label)]
fn a_fault_is_caught_blamed_and_reduced(#[case] pass: &str, #[case] fault: fn(&mut Module)) {
    let optimizer = |words: &[u32], options: &Options| faulty(words, options, pass, fault);
    let mut device = executor(Duration::from_secs(3));
    // The smallest programs first, as they are the quickest to reduce.
    let mut cases: Vec<_> = (0..QUICK_COUNT.into()).map(|seed| Case::new(seed, QUICK_SIZE)).collect();
    cases.sort_by_key(|case| case.workload.job.shaders[0].words.len());
    let caught = cases.into_iter().find_map(|case| {
        // Where the fault changes nothing, the device has nothing to add.
        let words = &case.workload.job.shaders[0].words;
        let outputs = catch_unwind(|| faulty(words, &case.options, pass, fault).unwrap().words);
        if outputs.is_ok_and(|wrong| wrong == optimize(words, &case.options).unwrap().words) {
            return None;
        }
        let Some(Finding::Optimizer(symptom, blame)) = case.check(&mut device, None, &optimizer).unwrap().finding
        else {
            return None;
        };
        // Drivers have faults of their own, which show without the injected one.
        let is_ours = case.check(&mut device, None, &optimize).unwrap().finding.is_none();
        is_ours.then(|| Fault::new(case.workload, 0, case.options, symptom, blame))
    });
    let mut caught = caught.expect("the quick run catches the fault");
    assert_eq!(caught.blame.as_ref().and_then(|blame| blame.pass.as_deref()), Some(pass), "{}", caught.symptom);

    let mut until_small =
        |now: &Fault| if now.instructions() < GOAL { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    caught.reduce(&mut device, &optimizer, &mut until_small).unwrap();
    let script = caught.script(&mut device, &optimizer, "").unwrap();
    assert!(caught.instructions() < GOAL, "{script}");
    let again = Fault::find(&mut device, &caught.workload, &caught.options, &optimizer).unwrap();
    assert_eq!(again.and_then(|again| again.blame?.pass).as_deref(), Some(pass), "{}\n{script}", caught.symptom);
}

//! The project's own scripts: one for each family of AmberScript's features, and the optimizer's regression cases.

use rstest::rstest;

use crate::{Case, in_project, report, spvhone, tally};

const FEATURES: &str = "cli/tests/device_run/scripts";

/// Whether it was skipped for something optional that it asks for by name.
fn lacks_what_it_asks_for(case: &Case) -> bool {
    let script = std::fs::read_to_string(&case.name).unwrap();
    let lacked = case.message.strip_prefix("the device lacks ").and_then(|rest| rest.split(' ').next());
    case.status == "skipped" && lacked.is_some_and(|name| script.contains(name))
}

#[rstest]
fn every_script_passes_under_the_validation_layer(
    #[values(FEATURES, "shaders/cases")] folder: &str,
    #[values(&[], &["--optimize"], &["--optimize", "-Os"], &["--optimize", "--target", "cpu"])] flags: &[&str],
) {
    let cases =
        report(spvhone("run").arg(in_project(folder)).args(["--validation-layer", "--strict"]).args(flags)).cases;
    tally(&format!("{folder} {}", flags.join(" ")), &cases);
    let wrong: Vec<_> = cases.iter().filter(|case| case.status != "passed" && !lacks_what_it_asks_for(case)).collect();
    assert!(cases.len() > 10 && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_script_can_be_compared_with_its_optimized_form() {
    let folder = in_project(FEATURES);
    let mut cases = report(spvhone("compare").arg(folder).args(["--no-timing", "--strict"])).cases;
    cases.retain(|case| case.name.ends_with(".amber"));
    let wrong: Vec<_> = cases.iter().filter(|case| case.status != "passed" && !lacks_what_it_asks_for(case)).collect();
    assert!(cases.len() > 10 && wrong.is_empty(), "{wrong:#?}");
}

/// Nothing that a script writes may escape `compare`, whichever way it was written.
#[rstest]
#[case("commands", &["saved", "values"])]
#[case("descriptors", &["high", "low", "result"])]
#[case("images", &["cube", "line", "result"])]
#[case("rectangles", &["earlier", "first", "second"])]
#[case("depth_stencil", &["depths", "frame"])]
#[case("multisample", &["frame", "samples"])]
#[case("mip_levels", &["frame", "pyramid"])]
fn all_that_a_script_writes_is_an_output(#[case] name: &str, #[case] outputs: &[&str]) {
    let job = spvhone_hwtests::script::load(&in_project(&format!("{FEATURES}/{name}.amber"))).unwrap().job;
    let mut written: Vec<_> = job.written().into_iter().map(|resource| job.name(resource)).collect();
    written.sort_unstable();
    assert_eq!(written, outputs);
}

/// Software drivers check bounds unasked, so no output tells. This reads the job on its way to the worker.
#[cfg(unix)]
#[rstest]
fn robust_access_is_enabled_where_the_optimizer_assumes_it(#[values(false, true)] assumed: bool) {
    use spvhone_hwtests::{Setup, isolate, report::Status, script};

    let worker = format!("tee request | '{}' \"$0\" \"$1\"", crate::common::PROGRAM);
    let folder = crate::Folder::with(&[(isolate::WORKER_ARGUMENT, worker)]);
    let mut setup = Setup::default();
    (setup.isolation.program, setup.isolation.directory) = (Some("sh".into()), Some(folder.as_ref().into()));
    let mut options = spvhone_backend::Options::default();
    options.assume_robust_access = assumed;
    let script = script::parse("a.amber".as_ref(), crate::DOUBLE).unwrap();
    assert_eq!(script::check(&script, &setup, Some(&options)).unwrap().status, Status::Passed);
    assert_eq!(String::from_utf8_lossy(&folder.read("request")).contains("robustBufferAccess"), assumed);
}

//! Other projects' scripts, from the folder that `SPVHONE_CORPUS` names.

use std::path::PathBuf;

use crate::{Case, report, spvhone, tally};

#[test]
#[ignore = "needs the corpus that SPVHONE_CORPUS names"]
fn what_passes_plain_passes_optimized() {
    let corpus = PathBuf::from(std::env::var_os("SPVHONE_CORPUS").expect("SPVHONE_CORPUS is set"));
    let shard = |shard: &str| {
        let flags = ["amber", "vk-gl-cts", "--optimize", "--strict", "--shard", shard];
        report(spvhone("run").current_dir(&corpus).args(flags))
    };
    let (first, second) = std::thread::scope(|scope| {
        let second = scope.spawn(|| shard("2/2"));
        (shard("1/2"), second.join().unwrap())
    });
    let driver = &first.devices[0].driver;
    let mesa = driver.strip_prefix("llvmpipe Mesa ").and_then(|version| version.split('.').next()?.parse().ok());
    // Older drivers fail or crash on some of the originals.
    let is_conformant = mesa >= Some(26u32);
    let cases: Vec<_> = first.cases.into_iter().chain(second.cases).collect();
    tally("the corpus, optimized", &cases);

    let is_right = |case: &&Case| match &case.status[..] {
        status if case.name.contains("expect_fail") => status == "failed" && case.message.contains("fail too"),
        // A generator's input, with placeholders.
        status if case.name.ends_with("template.amber") => status == "bad_input",
        "passed" | "skipped" => true,
        _ => !is_conformant && case.message.starts_with("the original shaders"),
    };
    let wrong: Vec<_> = cases.iter().filter(|case| !is_right(case)).collect();
    assert!(cases.len() > 600 && wrong.is_empty(), "{wrong:#?}");

    let floors = if is_conformant { [95, 85] } else { [20, 55] };
    for (set, floor) in ["vk-gl-cts/amber-compute", "vk-gl-cts/amber-graphics"].into_iter().zip(floors) {
        let all = cases.iter().filter(|case| case.name.starts_with(set));
        let (passed, all) = (all.clone().filter(|case| case.status == "passed").count(), all.count());
        assert!(all > 0 && 100 * passed >= floor * all, "{passed} of the {all} scripts of {set} pass on {driver}");
    }
}

//! The backend's file tests on a device.

#[path = "../../../backend/tests/passes/case.rs"]
mod case;

use std::time::Duration;

use spvhone_backend::TargetKind;
use spvhone_frontend as frontend;
use spvhone_hwtests::{Candidate, CompareOptions, Error, Executor, Inputs, Verdict, Workload, compare};

use crate::common::{in_project, isolated};
use case::Case;

const PRELUDE_INPUTS: &str = "--groups 1 --buffer source:len=4096,range=0..100 \
    --buffer result:len=4096,range=0..100 --buffer other:len=4096,range=0..100";

/// Where a pass must not fire, its output says little: all passes then get their chance to be wrong.
fn faults(executor: &mut Executor, case: &Case) -> Result<Vec<String>, Error> {
    let (mut options, has_prelude) = (case.options.clone(), case.text.contains("prelude.glsl"));
    let fires = case.pass.is_none() || case.values("fires").any(|(_, fires)| fires == "yes");
    if !fires {
        (options.passes, options.target, options.tuning) = (None, TargetKind::Cpu, Vec::new());
    }
    options.subgroup_size = options.subgroup_size.map(|_| executor.info().subgroup_size);
    let code = case.text.lines().filter_map(|line| line.split("//").next());
    let words: Vec<_> = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric())).collect();
    let reads = |name| has_prelude && words.contains(&name);
    let push = if reads("n") || reads("d") { "--push n=11,d=7" } else { "" };
    let sets = if case.text.contains("--sets") { "" } else { "--sets 1" };
    let inputs: Inputs =
        format!("{} {push} {sets}", if has_prelude { PRELUDE_INPUTS } else { "--size 32x32" }).parse()?;
    let like = case.values("like").next().map(|(_, file)| case.path.with_file_name(file));
    let original = like.as_ref().unwrap_or(&case.path);
    let mut workload = Workload::load(original, &case.source, &inputs.assuming(&options), executor)?;
    let source = like.as_ref().map(|_| frontend::compile_file(&case.path, &case.source)).transpose()?;
    let optimized = source.map(|source| spvhone_backend::optimize(&source.words, &options).unwrap().words);

    let mut faults = Vec::new();
    for count in [11u32, 2, 0].into_iter().take(if reads("n") && fires { 3 } else { 1 }) {
        if reads("n") {
            workload.job.pipelines[0].push_constants[..4].copy_from_slice(&count.to_le_bytes());
        }
        let mut candidate = Candidate::Optimized(options.clone());
        if let Some(words) = &optimized {
            let mut job = workload.job.clone();
            job.shaders[0].words.clone_from(words);
            candidate = Candidate::Job("optimized".into(), Box::new(job));
        }
        let comparison = compare(executor, &workload, &[candidate], &CompareOptions::default())?;
        // The options may promise a feature that only the optimized side uses.
        if let Verdict::Failed { reason } = &comparison.sides[0].verdict
            && reason.starts_with("the device lacks")
        {
            return Err(Error::Unsupported(reason.clone()));
        }
        // With few trips or none, the outputs are meant to agree although little runs.
        let is_idle = |verdict: &Verdict| count < 11 && verdict.to_string().contains("; give inputs");
        let verdict = Some(&comparison.sides[0].verdict).filter(|verdict| !verdict.agrees() && !is_idle(verdict));
        let problems = verdict.map(Verdict::to_string).into_iter().chain(comparison.validation_messages);
        faults.extend(problems.map(|problem| format!("{} (n = {count}): {problem}", case.path.display())));
    }
    Ok(faults)
}

#[test]
fn every_case_gives_the_originals_outputs() {
    let mut setup = isolated();
    (setup.isolation.timeout, setup.validation_layer) = (Some(Duration::from_secs(60)), true);
    let mut executor = Executor::open(&setup).unwrap();
    let root = in_project("backend/tests/passes");
    let mut found = Vec::new();
    for case in case::folders(&root).iter().flat_map(|folder| case::all(folder)) {
        if case.values("no device").chain(case.values("error")).next().is_some() {
            continue;
        }
        match faults(&mut executor, &case) {
            Ok(faults) => found.extend(faults),
            Err(Error::Unsupported(reason)) if case.values("may lack").any(|(_, lacked)| reason.contains(lacked)) => {
                println!("skipped {}: {reason}", case.path.display());
            }
            Err(error) => found.push(format!("{}: {error}", case.path.display())),
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

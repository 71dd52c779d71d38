//! Looks for a shader's own faults on the interpreter.

use std::time::Duration;

use serde::Serialize;
use spvhone_interp::{Budget, Finding, Kind, Options, Report};
use spvhone_job::StageKind;

use crate::coverage::{Coverage, Tally};
use crate::interpret::{self, GLANCE, first_error, interpret};
use crate::{Error, Reference, Tolerance, Verdict, Workload};

/// The size of subgroups where nothing says otherwise, and those that a result is tried with too.
const SUBGROUP_SIZES: [u32; 3] = [32, 8, 64];

/// The findings on other inputs that are shown.
const SUSPICIONS: usize = 3;

/// What [`check`] found.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Checked {
    pub inputs: Vec<String>,
    pub subgroup_size: u32,
    /// Errors first.
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
    pub coverage: Option<Coverage>,
    /// The workgroups, or rows of quads, that ran, and all of them.
    pub workgroups: [u64; 2],
    pub is_complete: bool,
    /// Over all invocations, and how long those took.
    pub instructions: u64,
    pub seconds: f64,
    #[serde(skip)]
    pub has_answers: bool,
    /// Against those, if all of it ran.
    pub expected: Option<Verdict>,
}

/// Runs the job for about `time` at most, and for as long again with each other subgroup size if that may matter.
pub fn check(
    workload: &Workload,
    subgroup_size: Option<u32>,
    time: Duration,
    tolerance: Option<&Tolerance>,
) -> Result<Checked, Error> {
    let recorded = workload.recorded.as_ref().map(|recorded| recorded.origin.subgroup_size).filter(|&size| size > 0);
    let subgroup_size = subgroup_size.or(recorded).unwrap_or(SUBGROUP_SIZES[0]);
    let (tolerance, start) = (tolerance.unwrap_or(&workload.tolerance), std::time::Instant::now());
    // Our own bounds checks would only hide what is looked for.
    let mut bare = workload.clone();
    if bare.is_guarded() {
        (bare.job.requirements, bare.recipe) = (Vec::new(), None);
    }
    let options =
        |size| Options { budget: Budget { time: Some(time), ..Budget::default() }, ..interpret::options(size, 0) };
    let report = interpret(&bare, &bare.job, options(subgroup_size)).map_err(Error::Unsupported)?;
    let (seconds, mut findings, mut warnings) =
        (start.elapsed().as_secs_f64(), report.findings.clone(), workload.warnings.clone());
    let mut reference = Reference::given(workload, tolerance, report.outputs.clone());
    reference.integers.clone_from(&report.integers);

    let is_free = bare
        .job
        .pipelines
        .iter()
        .flat_map(|own| &own.stages)
        .all(|stage| stage.subgroup_size.is_none() || stage.kind != StageKind::Compute);
    let others = SUBGROUP_SIZES
        .into_iter()
        .filter(|&size| size != subgroup_size && report.uses_subgroups && is_free && first_error(&report).is_none());
    findings.extend(others.into_iter().find_map(|size| {
        dependence(&report, &reference, &interpret(&bare, &bare.job, options(size)).ok()?, [subgroup_size, size], &bare)
    }));

    let mut tally = Tally::default();
    tally.add(&report, workload.tested());
    if first_error(&report).is_none() {
        let further = workload.further(&[], &[], tolerance, subgroup_size);
        let mut suspicions = further.suspicions;
        for set in further.sets.iter().filter(|set| set.inputs != workload.inputs) {
            let Ok(report) = interpret(set, &set.job, interpret::options(subgroup_size, GLANCE)) else { continue };
            tally.add(&report, 1);
            suspicions.extend(
                first_error(&report)
                    .filter(|_| suspicions.is_empty())
                    .map(|finding| (finding.clone(), set.inputs.clone())),
            );
        }
        findings.extend(suspicions.into_iter().take(SUSPICIONS).map(|(finding, flags)| {
            let message = format!(
                "{}; that is on other inputs, which the shader may not be meant for: {}",
                finding.message,
                crate::workload::command_line(&flags)
            );
            Finding { is_error: false, message, ..finding }
        }));
    }
    if !report.is_complete && !workload.answers.is_empty() {
        warnings.push("the known answer was not checked, as only a part ran; give more --time".into());
    }
    findings.sort_by_key(|finding| !finding.is_error);
    Ok(Checked {
        inputs: workload.inputs.clone(),
        subgroup_size,
        findings,
        warnings,
        coverage: tally.coverage(),
        workgroups: report.groups,
        is_complete: report.is_complete,
        instructions: report.instructions,
        seconds,
        has_answers: !workload.answers.is_empty(),
        expected: reference.against_answers().filter(|_| report.is_complete).map(|(verdict, _)| verdict),
    })
}

/// A warning if the run with the second subgroup size goes otherwise.
fn dependence(
    first: &Report,
    reference: &Reference,
    second: &Report,
    [old, new]: [u32; 2],
    workload: &Workload,
) -> Option<Finding> {
    let (location, what) = match (first_error(second), reference.judge(&second.outputs)) {
        (Some(finding), _) => (finding.location.clone(), finding.message.clone()),
        (_, Verdict::Mismatch { first: difference, .. }) if first.is_complete && second.is_complete => {
            (workload.job.shaders[0].name.clone(), format!("it differs in {difference}"))
        }
        _ => return None,
    };
    let message = format!("the result depends on the subgroup size; with {new} in place of {old}, {what}");
    Some(Finding { kind: Kind::SubgroupSize, is_error: false, location, message, count: 1, place: Default::default() })
}

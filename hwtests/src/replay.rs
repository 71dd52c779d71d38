//! A dispatch from a capture, against what it wrote in its application.

use std::path::Path;

use spirv::{Capability, Op};
use spvhone_job::words::instructions;

use crate::report::{Case, Status};
use crate::{Candidate, CompareOptions, Error, Executor, Inputs, Reference, Workload, compare};

/// Replays a `.dispatch` file. With `optimizer`, its optimized shader must then give the original's outputs too.
pub fn check(
    executor: &mut Executor,
    path: &Path,
    inputs: &Inputs,
    optimizer: Option<spvhone_backend::Options>,
    options: &CompareOptions,
) -> Result<Case, Error> {
    let workload = Workload::from_dispatch(path, inputs)?;
    let mut case = against_the_record(executor, &workload, options)?;
    if options.dump.is_some() || optimizer.is_some() && case.status == Status::Passed {
        let optimized = optimizer.map(|mut optimizer| {
            workload.specialize(&mut optimizer, executor).map(|()| Candidate::Optimized(optimizer))
        });
        let optimized = optimized.transpose()?;
        let comparison = compare(executor, &workload, optimized.as_slice(), options)?;
        if optimized.is_some() && case.status == Status::Passed {
            case = Case::compared(comparison, None);
        }
    }
    case.calls = workload.calls();
    Ok(case)
}

fn against_the_record(executor: &mut Executor, workload: &Workload, options: &CompareOptions) -> Result<Case, Error> {
    let recorded = workload.recorded.as_ref().expect("it is from a capture");
    let (tolerance, origin) = (options.tolerance.as_ref().unwrap_or(&workload.tolerance), &recorded.origin);
    let outputs = executor.outputs(&workload.job)?;
    let verdict = Reference::given(workload, tolerance, recorded.outputs.clone()).judge(&outputs);
    if let Some(complaint) = executor.validation_messages()?.first() {
        return Ok(Case::new(Status::Failed, format!("the validation layer says: {complaint}")));
    }
    if verdict.agrees() {
        return Ok(Case::new(Status::Passed, format!("as recorded; {verdict}")));
    }
    let mut here = Reference::given(workload, tolerance, outputs);
    here.confirm(executor)?;
    let (theirs, ours) = (origin.subgroup_size, executor.info().subgroup_size);
    let is_free = workload.job.pipelines[0].stages[0].subgroup_size.is_none();
    Ok(match here.doubt() {
        Some(doubt) => Case::new(Status::Inconclusive, doubt),
        None if is_free && theirs != 0 && theirs != ours && uses_subgroups(&workload.job.shaders[0].words) => {
            Case::new(
                Status::Skipped,
                format!("its result depends on the subgroup size, which was {theirs} and is {ours} here"),
            )
        }
        None => Case::new(Status::Failed, format!("not as recorded on {}: {verdict}", origin.device)),
    })
}

fn uses_subgroups(words: &[u32]) -> bool {
    let capabilities = instructions(words).filter(|(op, _)| *op == Some(Op::Capability));
    let mut names = capabilities
        .filter_map(|(_, operands)| Capability::from_u32(*operands.first()?))
        .map(|name| format!("{name:?}"));
    names.any(|name| name.starts_with("GroupNonUniform") || name.starts_with("Subgroup"))
}

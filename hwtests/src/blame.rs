//! Finds the shader and the pass that make a job's outputs differ.

use serde::Serialize;
use spvhone_backend::{Optimized, Options};
use spvhone_hunt::Blame;

use crate::round::Round;
use crate::{Error, Executor, Verdict};

/// The first pass that changes the result, in one shader of a job.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ShaderBlame {
    /// The shader's name.
    pub shader: String,
    /// The pass.
    #[serde(flatten)]
    pub blame: Blame,
}

impl std::fmt::Display for ShaderBlame {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { shader, blame } = self;
        match &blame.pass {
            Some(pass) => {
                write!(f, "the first pass that changes the result is {pass} (run {}, in {shader})", blame.run)
            }
            None => write!(
                f,
                "the result changes before any pass, when {shader} is read, given any assumed values, and written"
            ),
        }
    }
}

/// As [`spvhone_hunt::blame`], for a judge that fails with this crate's errors.
pub fn blame(
    options: &Options,
    optimize: &dyn Fn(&Options) -> Result<Optimized, spvhone_backend::Error>,
    is_wrong: &mut dyn FnMut(&[u32]) -> Result<bool, Error>,
) -> Result<Option<Blame>, Error> {
    spvhone_hunt::blame(options, optimize, is_wrong)
}

/// The reruns that may crash the driver or time out before the search is given up. Each may cost a whole timeout, or a
/// reset of the GPU.
const MAX_LOSSES: usize = 2;

/// Optimizes one shader more at a time, in case the fault shows only with the ones before it optimized.
pub(crate) fn guilty_pass(
    executor: &mut Executor,
    round: &mut Round,
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<Option<ShaderBlame>, Error> {
    let (workload, mut losses) = (round.workload, 0);
    let mut job = workload.job.clone();
    for (index, source) in workload.sources().into_iter().enumerate() {
        let options = &workload.options_for(index, options);
        let mut was_valid = source == workload.job.shaders[index].words;
        let mut is_wrong = |words: &[u32]| {
            // HLSL that needs legalizing is invalid until the passes have done that.
            if workload.rules.broken_by(words)?.is_some() {
                return Ok(was_valid);
            }
            was_valid = true;
            job.shaders[index].words = words.to_vec();
            if round.own_fault(&job).is_some() {
                return Ok(true);
            }
            if losses == MAX_LOSSES {
                return Err(Error::CouldNotRun(format!("the driver failed {MAX_LOSSES} more times")));
            }
            let verdict = round.reference.check(executor, &job)?;
            losses += usize::from(matches!(verdict, Verdict::Failed { .. }));
            Ok(verdict.is_fault())
        };
        let optimize = |options: &Options| spvhone_backend::optimize(source, options);
        let is_its_turn =
            index + 1 == workload.tested() || optimize(options).map_or(Ok(true), |whole| is_wrong(&whole.words))?;
        let shader = workload.job.shaders[index].name.clone();
        match is_its_turn.then(|| blame(options, &optimize, &mut is_wrong)) {
            Some(Err(Error::CouldNotRun(cause))) => {
                warnings.push(format!("the search for the guilty pass was given up, as {cause}"));
                break;
            }
            Some(found) => return Ok(found?.map(|blame| ShaderBlame { shader, blame })),
            None => {}
        }
    }
    Ok(None)
}

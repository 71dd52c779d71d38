//! AmberScript files: loading one, and running it in a worker, as it is or optimized, to say which side is at fault.

use spvhone_backend::Options;
use spvhone_job::amber::{Problem, Script};

use crate::isolate::{Service, Worker};
use crate::report::{Case, Status};
use crate::workload::robust_access;
use crate::{Candidate, Error, Setup, Workload, blame, devices};

pub use crate::source::script::{load, parse};

/// The most unmet expectations that a message lists.
const SHOWN: usize = 10;

/// The child's side of [`check`].
#[derive(Default)]
pub struct ScriptService;

impl Service for ScriptService {
    const NAME: &'static str = "script";
    /// The script, the device, and whether to use the validation layer.
    type Request = (Script, Option<String>, bool);
    /// The unmet expectations, and the layer's messages.
    type Reply = Result<(Vec<Problem>, Vec<String>), spvhone_job::Error>;

    fn handle(&mut self, (script, select, validate): Self::Request) -> Self::Reply {
        let executor = devices::open(select, validate)?;
        Ok((script.run(&executor)?, executor.take_complaints()))
    }
}

/// What went wrong in one run, if anything.
fn faults(script: &Script, setup: &Setup) -> Result<Option<String>, Error> {
    let mut worker = Worker::<ScriptService>::start(&setup.isolation)?;
    let (unmet, complaints) = worker.call((script.clone(), setup.device.clone(), setup.validation_layer))??;
    let mut lines: Vec<_> = unmet.iter().take(SHOWN).map(Problem::to_string).collect();
    lines.extend((unmet.len() > SHOWN).then(|| format!("and {} more unmet expectations", unmet.len() - SHOWN)));
    lines.extend(complaints.first().map(|complaint| format!("the validation layer says: {complaint}")));
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

/// Runs a script and judges its `EXPECT` lines; with `optimizer`, on its optimized shaders.
///
/// When those fail, the original runs too, and if it passes, the message names the guilty shader and pass.
pub fn check(script: &Script, setup: &Setup, optimizer: Option<&Options>) -> Result<Case, Error> {
    let passed = |notes: &[String]| {
        let count = script.expectations();
        let met = format!("{count} expectation{} met", if count == 1 { "" } else { "s" });
        let notes = script.warnings.iter().map(Problem::to_string).chain(notes.iter().cloned());
        Case::new(Status::Passed, notes.fold(met, |text, note| text + "\nwarning: " + note.as_str()))
    };
    let Some(options) = optimizer else {
        return Ok(faults(script, setup)?.map_or_else(|| passed(&[]), |faults| Case::new(Status::Failed, faults)));
    };

    let mut script = script.clone();
    script.job.requirements.extend(options.assume_robust_access.then(robust_access));
    let script = &script;
    let (mut optimized, mut warnings) = (script.clone(), Vec::new());
    optimized.job =
        match Candidate::Optimized(options.clone()).job(&Workload::from(script.job.clone()), &mut warnings)? {
            Ok(job) => job,
            Err(problem) => return Ok(Case::new(Status::Failed, format!("the optimizer failed on {problem}"))),
        };
    let (ran, symptom) = match faults(&optimized, setup) {
        Ok(None) => return Ok(passed(&warnings)),
        Ok(Some(faults)) => (true, faults),
        Err(Error::Interrupted) => return Err(Error::Interrupted),
        // Even a missing feature is the optimizer's fault, unless the original misses one too.
        Err(error) => (false, error.to_string()),
    };
    if let Some(faults) = faults(script, setup).map_err(|error| error.during("the original shaders"))? {
        return Ok(Case::new(Status::Failed, format!("the original shaders fail too\n{faults}")));
    }
    // Each step of the search could cost a whole timeout.
    let guilty = if ran { guilty_pass(script, setup, options)? } else { None };
    let guilty = guilty.map(|guilty| format!("; {guilty}")).unwrap_or_default();
    Ok(Case::new(Status::Failed, format!("only the optimized shaders fail{guilty}\n{symptom}")))
}

/// Whether a variant of a script that passes does not.
fn goes_wrong(script: &Script, setup: &Setup) -> Result<bool, Error> {
    match faults(script, setup) {
        Err(Error::Interrupted) => Err(Error::Interrupted),
        outcome => Ok(outcome != Ok(None)),
    }
}

/// The first shader whose optimized form alone fails the script, with the first pass that makes it so.
fn guilty_pass(script: &Script, setup: &Setup, options: &Options) -> Result<Option<String>, Error> {
    let workload = Workload::from(script.job.clone());
    for (index, shader) in script.job.shaders.iter().enumerate() {
        let options = &workload.options_for(index, options);
        let optimize = |options: &Options| spvhone_backend::optimize(&shader.words, options);
        let mut is_wrong = |words: &[u32]| {
            let mut changed = script.clone();
            changed.job.shaders[index].words = words.to_vec();
            Ok(workload.rules.broken_by(words)?.is_some() || goes_wrong(&changed, setup)?)
        };
        if optimize(options).map_or(Ok(true), |whole| is_wrong(&whole.words))?
            && let Some(found) = blame(options, &optimize, &mut is_wrong)?
        {
            let pass =
                found.pass.map_or("reading and writing it".into(), |pass| format!("{pass} (pass run {})", found.run));
            return Ok(Some(format!("shader {} goes wrong at {pass}", shader.name)));
        }
    }
    Ok(None)
}

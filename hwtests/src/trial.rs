//! One shader of a job through the optimizer and onto a device: what goes wrong, and which pass did it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use spvhone_backend::{Optimized, Options};
use spvhone_interp::Report;
use spvhone_job::Job;

use crate::interpret::{self, INQUIRY, first_error, interpret, own_fault};
use crate::{Blame, Error, Executor, Reference, Verdict, Workload, blame};

/// [`spvhone_backend::optimize`], or something in its place.
pub type Optimizer<'a> = &'a dyn Fn(&[u32], &Options) -> Result<Optimized, spvhone_backend::Error>;

/// How an optimized shader is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symptom {
    /// The optimizer failed or panicked.
    Crash(String),
    /// Its output is not valid.
    Invalid(String),
    /// Its output computes something else.
    Mismatch(String),
    /// The driver crashes or hangs on its output, and not on the original.
    DriverFailure(String),
    /// The device shows nothing, but on the interpreter its output does something undefined or computes something else.
    Interpreted(String),
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Crash(cause) => write!(f, "the optimizer failed: {cause}"),
            Self::Invalid(cause) => write!(f, "the output is {cause}"),
            Self::Mismatch(cause) | Self::Interpreted(cause) => write!(f, "{cause}"),
            Self::DriverFailure(cause) => write!(f, "the output does not run: {cause}"),
        }
    }
}

impl Symptom {
    /// Whether it took a run to show.
    pub(crate) fn is_on_device(&self) -> bool {
        matches!(self, Self::Mismatch(_) | Self::DriverFailure(_) | Self::Interpreted(_))
    }

    /// Whether it is of the same kind and, for a message of a tool, begins with the same words, numbers aside.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let gist = |text: &str| text.chars().filter(char::is_ascii_alphabetic).take(32).collect::<String>();
        match (self, other) {
            (Self::Crash(a), Self::Crash(b))
            | (Self::Invalid(a), Self::Invalid(b))
            | (Self::Interpreted(a), Self::Interpreted(b)) => gist(a) == gist(b),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

pub(crate) struct Trial<'a> {
    workload: &'a Workload,
    shader: usize,
    optimizer: Optimizer<'a>,
    /// The original's outputs, once they are needed.
    reference: Option<Reference<'a>>,
    judged: HashMap<Vec<u32>, Option<Symptom>>,
    /// Whether the interpreter judges, in place of the device.
    interprets: bool,
    /// The original on the interpreter, if it ends there.
    truth: OnceCell<Option<Report>>,
}

impl<'a> Trial<'a> {
    pub fn new(workload: &'a Workload, shader: usize, optimizer: Optimizer<'a>) -> Self {
        let judged = HashMap::from([(workload.job.shaders[shader].words.clone(), None)]);
        Self { workload, shader, optimizer, reference: None, judged, interprets: false, truth: OnceCell::new() }
    }

    /// Lets the interpreter judge from here on, with the device's size of subgroups.
    pub fn turn_to_interpreter(&mut self) {
        self.judged.retain(|words, _| *words == self.workload.job.shaders[self.shader].words);
        self.interprets = true;
    }

    fn interpreted(&self, executor: &Executor, job: &Job) -> Option<Report> {
        let options = interpret::options(executor.info().subgroup_size, INQUIRY);
        interpret(self.workload, job, options).ok().filter(|report| report.is_complete)
    }

    pub fn truth(&self, executor: &Executor) -> Option<&Report> {
        self.truth.get_or_init(|| self.interpreted(executor, &self.workload.job)).as_ref()
    }

    pub fn agree(&self, right: &[Vec<u8>], other: &[Vec<u8>]) -> bool {
        Reference::given(self.workload, &self.workload.tolerance, right.into()).judge(other).agrees()
    }

    /// What the interpreter has against these words. `None` unless it runs both sides, and the original is sound.
    pub fn objection(&self, executor: &Executor, words: &[u32]) -> Option<Option<String>> {
        let truth = self.truth(executor).filter(|truth| first_error(truth).is_none())?;
        let other = self.interpreted(executor, &self.workload.job_with(self.shader, words))?;
        let unsound = own_fault(&other, truth).map(|fault| format!("the output is not sound: {}", fault.message));
        let differs =
            || (!self.agree(&truth.outputs, &other.outputs)).then(|| "the outputs differ on the interpreter".into());
        Some(unsound.or_else(differs))
    }

    pub fn optimize(&self, options: &Options) -> Result<Optimized, spvhone_backend::Error> {
        self.optimize_words(&self.workload.job.shaders[self.shader].words, options)
    }

    /// Optimizes another form of the shader.
    pub fn optimize_words(&self, words: &[u32], options: &Options) -> Result<Optimized, spvhone_backend::Error> {
        Self::guarded(self.optimizer, words, &self.workload.options_for(self.shader, options))
    }

    fn guarded(optimizer: Optimizer, words: &[u32], options: &Options) -> Result<Optimized, spvhone_backend::Error> {
        let mut options = options.clone();
        options.strict = true;
        catch_unwind(AssertUnwindSafe(|| optimizer(words, &options))).unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(spvhone_backend::Error::Internal(message.unwrap_or("a panic").into()))
        })
    }

    /// If the original has had to run.
    pub fn original_outputs(&self) -> Option<&[Vec<u8>]> {
        self.reference.as_ref().map(Reference::outputs)
    }

    /// What is wrong with the optimizer's result. Fails if the original does not run, or not repeatably.
    pub fn examine(
        &mut self,
        executor: &mut Executor,
        result: &Result<Optimized, spvhone_backend::Error>,
    ) -> Result<Option<Symptom>, Error> {
        match result {
            Ok(optimized) => self.judge(executor, &optimized.words),
            Err(spvhone_backend::Error::Usage(message)) => Err(Error::Input(message.clone())),
            Err(error) => Ok(Some(Symptom::Crash(error.to_string()))),
        }
    }

    fn judge(&mut self, executor: &mut Executor, words: &[u32]) -> Result<Option<Symptom>, Error> {
        if let Some(known) = self.judged.get(words) {
            return Ok(known.clone());
        }
        let symptom = match self.workload.rules.broken_by(words)? {
            Some(problem) => Some(Symptom::Invalid(problem)),
            None if self.interprets => self.objection(executor, words).flatten().map(Symptom::Interpreted),
            None => self.run(executor, words)?,
        };
        self.judged.insert(words.to_vec(), symptom.clone());
        Ok(symptom)
    }

    fn run(&mut self, executor: &mut Executor, words: &[u32]) -> Result<Option<Symptom>, Error> {
        let reference = match &mut self.reference {
            Some(reference) => reference,
            empty => empty.insert(Reference::record(executor, self.workload, &self.workload.tolerance)?),
        };
        match reference.check(executor, &self.workload.job_with(self.shader, words))? {
            Verdict::Inconclusive { reason } => Err(Error::CouldNotRun(reason)),
            Verdict::Failed { reason } => Ok(Some(Symptom::DriverFailure(reason))),
            verdict => Ok(verdict.is_fault().then(|| Symptom::Mismatch(verdict.to_string()))),
        }
    }

    /// The first pass after which there is such a symptom.
    pub fn blame(
        &mut self,
        executor: &mut Executor,
        options: &Options,
        symptom: &Symptom,
    ) -> Result<Option<Blame>, Error> {
        let (optimizer, words) = (self.optimizer, &self.workload.job.shaders[self.shader].words);
        let options = &self.workload.options_for(self.shader, options);
        blame(options, &|options| Self::guarded(optimizer, words, options), &mut |words| match symptom {
            Symptom::Crash(_) => Ok(false),
            Symptom::Invalid(_) => Ok(self.workload.rules.broken_by(words)?.is_some()),
            _ => Ok(self.judge(executor, words)?.is_some()),
        })
    }
}

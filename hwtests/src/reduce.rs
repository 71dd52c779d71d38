//! Shrinks a shader that the optimizer gets wrong, for as long as the same pass does.

use std::ops::ControlFlow;

use spvhone_backend::Options;
use spvhone_hunt::{plainer, shrink};
use spvhone_job::{Command, Groups, Resource, Step};

use crate::source::{Rules, script};
use crate::trial::Trial;
use crate::{Blame, Error, Executor, Optimizer, Symptom, Workload, isolate};

/// How many wrong words of each buffer a script checks.
const EXPECTED_WORDS: usize = 4;

/// A workload that goes wrong when one of its shaders is optimized.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// The workload, with the original shaders.
    pub workload: Workload,
    /// The index of the shader.
    pub shader: usize,
    /// How it is optimized.
    pub options: Options,
    /// What goes wrong.
    pub symptom: Symptom,
    /// The first pass after which it does.
    pub blame: Option<Blame>,
}

impl Fault {
    /// A fault that is known already.
    pub fn new(workload: Workload, shader: usize, options: Options, symptom: Symptom, blame: Option<Blame>) -> Self {
        Self { workload, shader, options, symptom, blame }
    }

    /// Optimizes each shader in turn, until one goes wrong.
    ///
    /// HLSL that needs legalizing is taken in its legalized form. A fault that shows only before that is an error, since
    /// both the reducer and a script need a valid module.
    pub fn find(
        executor: &mut Executor,
        workload: &Workload,
        options: &Options,
        optimizer: Optimizer,
    ) -> Result<Option<Self>, Error> {
        for (shader, source) in workload.sources().into_iter().enumerate() {
            let (valid, mut trial) = (&workload.job.shaders[shader], Trial::new(workload, shader, optimizer));
            let result = trial.optimize(options);
            let mut symptom = trial.examine(executor, &result)?;
            if symptom.is_none()
                && source != valid.words
                && let Some(symptom) = trial.examine(executor, &trial.optimize_words(source, options))?
            {
                return Err(Error::Unsupported(format!(
                    "{}: {symptom}\n  This shows only on the HLSL front end's output, which is not valid SPIR-V until it \
                     is legalized, so a reproducer cannot hold it. Report the source and the flags",
                    valid.name
                )));
            }
            if symptom.is_none() {
                trial.turn_to_interpreter();
                symptom = trial.examine(executor, &result)?;
            }
            if let Some(symptom) = symptom {
                let blame = trial.blame(executor, options, &symptom)?;
                let workload = workload.with_shader(shader, &valid.words);
                return Ok(Some(Self { workload, shader, options: options.clone(), symptom, blame }));
            }
        }
        Ok(None)
    }

    /// The number of instructions in the shader's functions.
    pub fn instructions(&self) -> usize {
        spvhone_hunt::instructions(&self.workload.job.shaders[self.shader].words)
    }

    /// Makes the options plainer and the shader smaller while it stays valid, its original stays repeatable, and the same
    /// pass brings about the same kind of symptom. `progress` is called before each edit of the shader, and may end the
    /// search; so does Ctrl-C. Fails at once if [`Self::script`] could not write the workload.
    pub fn reduce(
        &mut self,
        executor: &mut Executor,
        optimizer: Optimizer,
        progress: &mut dyn FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        // A script must keep Vulkan's rules. What applications break is nearly always the one about layouts.
        if self.workload.rules != Rules::Vulkan
            && let Ok(words) = spvhone_frontend::unlayout::apply(&self.workload.job.shaders[self.shader].words)
        {
            self.adopt(executor, self.workload.with_shader(self.shader, &words), self.options.clone(), optimizer)?;
        }
        self.check_writable()?;
        let mut one_group = self.workload.clone();
        for command in &mut one_group.job.commands {
            if let Command::Dispatch { groups, .. } | Command::Step(Step { groups: Groups::Direct(groups), .. }) =
                command
            {
                *groups = [1; 3];
            }
        }
        self.adopt(executor, one_group, self.options.clone(), optimizer)?;
        let mut kept = 0;
        while let Some(options) = plainer(&self.options).into_iter().nth(kept) {
            kept += usize::from(!self.adopt(executor, self.workload.clone(), options, optimizer)?);
        }

        let (start, mut failure) = (self.workload.job.shaders[self.shader].words.clone(), None);
        let searched = shrink(&start, &mut |words| {
            progress(self).continue_value().filter(|()| !isolate::interrupted())?;
            let candidate = self.workload.with_shader(self.shader, words);
            self.adopt(executor, candidate, self.options.clone(), optimizer).map_err(|error| failure = Some(error)).ok()
        });
        searched.map_err(|cause| Error::Unsupported(format!("the reducer cannot read this module: {cause}")))?;
        match failure {
            None | Some(Error::Interrupted) => Ok(()),
            Some(error) => Err(error),
        }
    }

    /// The workload as AmberScript under a comment. It expects the original's values of some words that the optimized
    /// shader gets wrong, so that it passes as it is and fails when optimized.
    pub fn script(&self, executor: &mut Executor, optimizer: Optimizer, comment: &str) -> Result<String, Error> {
        let (job, mut expected) = (&self.workload.job, Vec::new());
        if let (Symptom::Mismatch(_), Ok(optimized)) =
            (&self.symptom, Trial::new(&self.workload, self.shader, optimizer).optimize(&self.options))
        {
            let wrong = self.workload.job_with(self.shader, &optimized.words);
            for ((resource, right), wrong) in
                job.written().into_iter().zip(executor.outputs(job)?).zip(executor.outputs(&wrong)?)
            {
                let Resource::Buffer(buffer) = resource else { continue };
                let pairs = right.as_chunks().0.iter().zip(wrong.as_chunks().0).enumerate();
                let differing = pairs.filter(|(_, (right, wrong))| right != wrong).take(EXPECTED_WORDS);
                expected.extend(differing.map(|(index, (right, _))| (buffer, 4 * index, u32::from_le_bytes(*right))));
            }
        }
        let tolerance = self.workload.tolerance.given().map(|given| format!("\nspvhone:{}", given.flags()));
        script::write(job, &format!("{comment}{}", tolerance.unwrap_or_default()), &expected)
    }

    fn check_writable(&self) -> Result<(), Error> {
        let job = &self.workload.job;
        if job.pipelines.iter().flat_map(|pipeline| &pipeline.stages).all(|stage| stage.shader != self.shader) {
            let name = &job.shaders[self.shader].name;
            return Err(Error::Unsupported(format!("no RUN uses shader {name}, so a reproducer would not hold it")));
        }
        match script::parse("reproducer".as_ref(), &script::write(job, "", &[])?) {
            Err(Error::Input(cause)) => {
                Err(Error::Unsupported(format!("this job cannot be written as AmberScript that loads: {cause}")))
            }
            loaded => loaded.map(drop),
        }
    }

    /// Takes the candidate and the options if they have this fault.
    fn adopt(
        &mut self,
        executor: &mut Executor,
        candidate: Workload,
        options: Options,
        optimizer: Optimizer,
    ) -> Result<bool, Error> {
        if self.workload.rules.broken_by(&candidate.job.shaders[self.shader].words)?.is_some() {
            return Ok(false);
        }
        let mut trial = Trial::new(&candidate, self.shader, optimizer);
        if matches!(self.symptom, Symptom::Interpreted(_)) {
            trial.turn_to_interpreter();
        }
        match self.recurs(executor, &mut trial, &options) {
            Ok(Some(symptom)) => (self.workload, self.options, self.symptom) = (candidate, options, symptom),
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            // The edit may have made the original hang, or differ from run to run.
            Ok(None) | Err(_) => return Ok(false),
        }
        Ok(true)
    }

    fn recurs(&self, executor: &mut Executor, trial: &mut Trial, options: &Options) -> Result<Option<Symptom>, Error> {
        let result = trial.optimize(options);
        let pass = self.blame.as_ref().and_then(|blame| blame.pass.as_deref()).filter(|_| self.symptom.is_on_device());
        let runs = result.iter().flat_map(|optimized| optimized.runs.iter().enumerate());
        let suspects: Vec<_> =
            runs.filter(|(_, run)| Some(run.name) == pass && run.changed).map(|(at, _)| at).collect();
        let symptom = match (&result, &self.symptom) {
            _ if pass.is_some() && suspects.is_empty() => None,
            (Ok(_), Symptom::Crash(_)) => None,
            (Ok(optimized), Symptom::Invalid(_)) => {
                self.workload.rules.broken_by(&optimized.words)?.map(Symptom::Invalid)
            }
            _ => trial.examine(executor, &result)?,
        };
        let symptom = symptom.filter(|symptom| symptom.resembles(&self.symptom));
        if symptom.is_none() || pass.is_none() {
            return Ok(symptom);
        }
        // A difference that another pass brings about is another fault, or undefined behaviour that an edit let in.
        let mut is_wrong_after = |runs| {
            let mut options = options.clone();
            options.pass_limit = Some(runs);
            Ok::<_, Error>(trial.examine(executor, &trial.optimize(&options))?.is_some())
        };
        for run in suspects {
            if is_wrong_after(run + 1)? {
                return Ok(if is_wrong_after(run)? { None } else { symptom });
            }
        }
        Ok(None)
    }
}

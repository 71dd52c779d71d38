//! One set of inputs: the original on the device and on the interpreter, and then each side against it.

use spvhone_interp::{Finding, Kind, Report};
use spvhone_job::Job;

use crate::cause::{self, Cause, Culprit};
use crate::interpret::{self, GLANCE, first_error, interpret, own_fault};
use crate::tolerance::Spread;
use crate::{Error, Executor, Reference, Tolerance, Verdict, Workload};

pub(crate) struct Round<'a> {
    pub workload: &'a Workload,
    pub reference: Reference<'a>,
    /// Of the original, or why there is none.
    pub report: Result<Report, String>,
    subgroup_size: u32,
}

/// How one side did on one set.
#[derive(Clone)]
pub(crate) struct Judged {
    pub verdict: Verdict,
    pub outputs: Vec<Vec<u8>>,
    pub cause: Option<Cause>,
    pub spread: Option<Spread>,
    /// Whether it is inconclusive for a reason that other sets do not make up for.
    pub is_final: bool,
}

impl From<Verdict> for Judged {
    fn from(verdict: Verdict) -> Self {
        Self { is_final: !verdict.agrees(), verdict, outputs: Vec::new(), cause: None, spread: None }
    }
}

impl<'a> Round<'a> {
    /// An error has the flags of the set.
    pub fn start(executor: &mut Executor, workload: &'a Workload, tolerance: &Tolerance) -> Result<Self, Error> {
        let subgroup_size = executor.info().subgroup_size;
        let report = interpret(workload, &workload.job, interpret::options(subgroup_size, GLANCE));
        let mut reference = Reference::record(executor, workload, tolerance).map_err(|error| {
            let Error::CouldNotRun(mut message) = error else { return error };
            message.extend(
                report.iter().filter_map(first_error).map(|finding| format!("\nthe shader's fault: {finding}")),
            );
            message.extend(workload.flags().map(|flags| format!("\nthe inputs were {flags}")));
            Error::CouldNotRun(message)
        })?;
        reference.integers = report.iter().flat_map(|report| report.integers.clone()).collect();
        Ok(Self { workload, reference, report, subgroup_size })
    }

    /// What the original does that is undefined.
    pub fn fault(&self) -> Option<&Finding> {
        let errors = self.report.iter().flat_map(|report| &report.findings).filter(|finding| finding.is_error);
        errors.min_by_key(|finding| finding.kind)
    }

    pub fn is_sound(&self) -> bool {
        self.fault().is_none() && self.reference.doubt().is_none()
    }

    /// What the interpreter finds in a side and not in the original.
    pub fn own_fault(&self, job: &Job) -> Option<Finding> {
        let run = |job, budget| interpret(self.workload, job, interpret::options(self.subgroup_size, budget)).ok();
        let original = self.report.as_ref().ok().filter(|_| job.shaders != self.workload.job.shaders)?;
        let side = run(job, GLANCE)?;
        let found = own_fault(&side, original)?;
        // The two may have been sampled in other workgroups.
        let is_shared = !original.is_complete
            && run(&self.workload.job, 10 * GLANCE).is_some_and(|more| own_fault(&side, &more).is_none());
        (!is_shared).then(|| found.clone())
    }

    /// `owner` answers for the job. The optimizer may not need more of the device than the original does.
    pub fn judge(&mut self, executor: &mut Executor, job: &Job, owner: Culprit) -> Result<Judged, Error> {
        let (verdict, outputs) = self.reference.check_and_keep(executor, job, owner == Culprit::OtherShader)?;
        let differences = self.reference.differences(&outputs);
        let mut judged = Judged { outputs, ..verdict.into() };
        let shaders = |finding: &Finding| Cause { culprit: Culprit::Shader, evidence: finding.to_string() };
        let side = Some((owner, job, &judged.outputs[..])).filter(|_| judged.verdict.is_fault());
        judged.cause = match (&judged.verdict, self.fault()) {
            (Verdict::Skipped { .. }, _) => None,
            (_, Some(finding)) => Some(shaders(finding)),
            _ if side.is_some() || self.reference.is_unstable() => {
                Some(cause::find(self.workload, &self.reference, self.subgroup_size, side))
            }
            _ => self.own_fault(job).map(|finding| Cause { culprit: owner, evidence: finding.to_string() }),
        };
        // An index or a value that goes wrong may be the fault of inputs that were made up. A race is not.
        let is_certain = self.fault().is_some_and(|finding| matches!(finding.kind, Kind::Race | Kind::Barrier));
        judged.is_final = is_certain
            || self.reference.is_unstable()
            || differences.mismatches > 0
            || !matches!(judged.verdict, Verdict::Inconclusive { .. }) && !judged.verdict.agrees();
        match (judged.cause.as_ref().map(|cause| cause.culprit), &judged.verdict) {
            (Some(Culprit::Shader), Verdict::Inconclusive { .. }) | (None, _) => {}
            (Some(Culprit::Shader), verdict) => {
                let outcome = if verdict.agrees() {
                    "that the outputs agree proves nothing"
                } else {
                    "the sides may differ, as they do"
                };
                judged.verdict =
                    Verdict::Inconclusive { reason: format!("what the original does is undefined, so {outcome}") };
            }
            (Some(culprit), verdict) if culprit == owner && !verdict.is_fault() => {
                let reason = "what it does is undefined, and what the original does is not".into();
                (judged.verdict, judged.is_final) = (Verdict::Failed { reason }, true);
            }
            _ => {}
        }
        judged.spread = differences.spread.filter(|_| judged.verdict.is_fault());
        Ok(judged)
    }
}

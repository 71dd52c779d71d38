//! Whose fault a mismatch is, by what the interpreter makes of both sides.

use std::fmt;

use serde::Serialize;
use spvhone_job::Job;

use crate::interpret::{self, INQUIRY, first_error, interpret, own_fault};
use crate::{Reference, Verdict, Workload};

/// Who is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Culprit {
    /// The original does something undefined.
    Shader,
    /// The optimized form computes something else.
    Optimizer,
    /// The shader that it was compared against does.
    OtherShader,
    /// Both compute the same, but not on this device.
    Driver,
    /// The interpreter cannot tell.
    Unknown,
}

/// Who is at fault, and how that is known.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// Who.
    pub culprit: Culprit,
    /// How it is known.
    pub evidence: String,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let whose = match self.culprit {
            Culprit::Shader => "the shader's fault",
            Culprit::Optimizer => "the optimizer's fault",
            Culprit::OtherShader => "the other shader's fault",
            Culprit::Driver => "the driver's fault",
            Culprit::Unknown => "whose fault it is cannot be told",
        };
        write!(f, "{whose}: {}", self.evidence)
    }
}

/// `side` is the other job, with who answers for it and what it gave on the device, if it ran. Without one, the
/// original differs from itself.
pub(crate) fn find(
    workload: &Workload,
    reference: &Reference,
    subgroup_size: u32,
    side: Option<(Culprit, &Job, &[Vec<u8>])>,
) -> Cause {
    let inquire = || -> Result<_, String> {
        let run = |job| interpret(workload, job, interpret::options(subgroup_size, INQUIRY));
        let original = run(&workload.job)?;
        if let Some(finding) = first_error(&original) {
            return Ok((Culprit::Shader, finding.to_string()));
        }
        let Some((owner, job, outputs)) = side else {
            let [ran, all] = original.groups;
            return Err(format!(
                "the interpreter finds no race and no undefined value in {ran} of {all} workgroups; the order of atomics may matter"
            ));
        };
        let other = run(job)?;
        if let Some(finding) = own_fault(&other, &original) {
            return Ok((owner, finding.to_string()));
        }
        if !(original.is_complete && other.is_complete) {
            return Err("the interpreter finds no fault, but the job is too long for it to compare the outputs".into());
        }
        let (doubt, truth) = (original.findings.first().cloned(), reference.with_outputs(original.outputs));
        if let Verdict::Mismatch { first, .. } = truth.judge(&other.outputs) {
            return Ok((owner, format!("on the interpreter too, they differ in {first}")));
        }
        if let Some(warning) = doubt {
            return Ok((Culprit::Shader, format!("both sides agree on the interpreter, which warns: {warning}")));
        }
        let is_right = |outputs: &[Vec<u8>]| !outputs.is_empty() && truth.judge(outputs).agrees();
        let which = match (is_right(reference.outputs()), is_right(outputs)) {
            (true, _) if outputs.is_empty() => "and the device does not run this one",
            (true, _) => "and the device gets this one wrong",
            (false, true) => "and the device gets the original wrong",
            (false, false) => {
                "and the device differs from it on both; it may round or reorder floats as it likes, so the tolerance may be too tight"
            }
        };
        Ok((Culprit::Driver, format!("both sides agree on the interpreter, {which}")))
    };
    let (culprit, evidence) = inquire().unwrap_or_else(|reason| (Culprit::Unknown, reason));
    Cause { culprit, evidence }
}

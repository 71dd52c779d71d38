//! What a varied name stands for in a shader, and the job that gives it another value.

use std::path::Path;

use spirv::{BuiltIn, Decoration, ExecutionMode, Op};
use spvhone_frontend::SourceOptions;
use spvhone_job::Job;
use spvhone_job::reflect::Interface;
use spvhone_job::words::instructions;

use crate::{Candidate, Error, Workload, inputs};

const AXES: [&str; 3] = ["local_size_x", "local_size_y", "local_size_z"];

#[derive(Clone, Copy, PartialEq)]
pub enum Knob {
    Spec,
    Size(usize),
    Macro,
}

/// A shader with the inputs that every candidate gets.
pub struct Subject<'a> {
    pub workload: &'a Workload,
    pub interface: &'a Interface,
    pub path: &'a Path,
    pub source: &'a SourceOptions,
}

impl Subject<'_> {
    /// Fails for a name that the shader lacks, and for a value that it cannot take.
    pub fn knob(&self, name: &str, values: &[String]) -> Result<Knob, Error> {
        let constants = &self.interface.spec_constants;
        if constants.iter().any(|own| own.name.eq_ignore_ascii_case(name) || own.id.to_string() == name) {
            return values.iter().try_for_each(|value| self.spec(name, value).map(drop)).map(|()| Knob::Spec);
        }
        if let Some(axis) = AXES.iter().position(|axis| axis.eq_ignore_ascii_case(name)) {
            let resized = |value: &String| resize(&mut self.workload.job.shaders[0].words.clone(), axis, value);
            return values.iter().try_for_each(resized).map(|()| Knob::Size(axis));
        }
        let words = |value: &String| {
            self.with_macros(vec![(name.into(), value.clone())]).map(|job| job.shaders[0].words.clone())
        };
        let is_used = |value| !words(value).is_ok_and(|own| own == self.workload.job.shaders[0].words);
        if self.workload.recipe.is_some() && values.iter().chain([&"?".into()]).any(is_used) {
            return Ok(Knob::Macro);
        }
        let known = constants.iter().map(|own| if own.name.is_empty() { own.id.to_string() } else { own.name.clone() });
        let known = known.chain(AXES.map(String::from)).collect::<Vec<_>>().join(", ");
        Err(Error::Input(format!("{name} is no macro that the shader uses, and none of {known}")))
    }

    fn spec(&self, name: &str, value: &str) -> Result<Vec<(u32, Vec<u8>)>, Error> {
        let given = format!("--spec {}", crate::file::quoted(&format!("{name}={value}"))).parse()?;
        let bits = inputs::specialization(self.interface, &given)?;
        let constants = self.interface.spec_constants.iter();
        Ok(constants
            .filter_map(|own| Some((own.id, bits.get(&own.id)?.to_le_bytes()[..own.scalar.size() as usize].to_vec())))
            .collect())
    }

    fn with_macros(&self, macros: Vec<(String, String)>) -> Result<Job, Error> {
        let mut source = self.source.clone();
        source.defines.retain(|(name, _)| macros.iter().all(|(own, _)| own != name));
        source.defines.extend(macros);
        match self.workload.clone().candidate(self.path, &source)? {
            Candidate::Job(_, job) => Ok(*job),
            _ => unreachable!("a file gives a job"),
        }
    }

    pub fn job<'a>(
        &self,
        settings: impl Iterator<Item = (Knob, &'a String, &'a String)> + Clone,
    ) -> Result<Job, Error> {
        let macros: Vec<_> = settings
            .clone()
            .filter(|own| own.0 == Knob::Macro)
            .map(|(_, name, value)| (name.clone(), value.clone()))
            .collect();
        let mut job = if macros.is_empty() { self.workload.job.clone() } else { self.with_macros(macros)? };
        for (knob, name, value) in settings {
            match knob {
                Knob::Spec => {
                    let (given, stages) = (self.spec(name, value)?, &mut job.pipelines[0].stages);
                    for stage in stages.iter_mut().filter(|stage| stage.shader == 0) {
                        stage.specialization.retain(|(id, _)| *id != given[0].0);
                        stage.specialization.push(given[0].clone());
                    }
                }
                Knob::Size(axis) => resize(&mut job.shaders[0].words, axis, value)?,
                Knob::Macro => {}
            }
        }
        Ok(job)
    }
}

/// Changes one axis of a fixed workgroup size. A front end has folded `gl_WorkGroupSize.x` into the code, where nothing
/// tells it from another number: such a candidate gives other outputs, and is rejected.
fn resize(words: &mut Vec<u32>, axis: usize, value: &str) -> Result<(), Error> {
    let wrong = |cause: &str| Error::Input(format!("{}: {cause}", AXES[axis]));
    let size =
        value.parse().ok().filter(|&size: &u32| size > 0).ok_or_else(|| wrong(&format!("\"{value}\" is no size")))?;
    let marks = [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32];
    let marked = instructions(words)
        .find_map(|(op, operands)| (op == Some(Op::Decorate) && operands[1..] == marks).then(|| operands[0]));
    let fixed = |id: u32| {
        instructions(words)
            .find(|(op, operands)| *op == Some(Op::Constant) && operands[1] == id)
            .map(|(_, operands)| operands[0])
    };
    let is_by_id =
        |op, operands: &[u32]| op == Some(Op::ExecutionModeId) && operands[1] == ExecutionMode::LocalSizeId as u32;
    let (mut edited, fresh, mut ty, mut is_resized) = (words[..5].to_vec(), words[3], None, false);
    let mut at = 5;
    for (op, operands) in instructions(words) {
        let mut inst = words[at..=at + operands.len()].to_vec();
        at += inst.len();
        let is_marked =
            matches!(op, Some(Op::ConstantComposite | Op::SpecConstantComposite)) && Some(operands[1]) == marked;
        if op == Some(Op::ExecutionMode) && operands[1] == ExecutionMode::LocalSize as u32 {
            (inst[3 + axis], is_resized) = (size, true);
        } else if is_marked || is_by_id(op, operands) {
            ty = Some(fixed(operands[2 + axis]).ok_or_else(|| wrong("a spec constant gives it; vary that"))?);
            (inst[3 + axis], is_resized) = (fresh, true);
        }
        edited.extend(inst);
    }
    if let Some(ty) = ty {
        let before = instructions(&edited).take_while(|(op, operands)| *op != Some(Op::TypeInt) || operands[0] != ty);
        let after = 5 + before.map(|(_, operands)| 1 + operands.len()).sum::<usize>() + 4;
        edited.splice(after..after, [4 << 16 | Op::Constant as u32, ty, fresh, size]);
        edited[3] += 1;
    }
    *words = edited;
    is_resized.then_some(()).ok_or_else(|| wrong("the shader has no workgroups"))
}

//! The other side of a comparison, and its job.

use std::path::Path;

use spvhone_backend::Options;
use spvhone_frontend::{self as frontend, Peer, SourceOptions};
use spvhone_job::Job;
use spvhone_job::reflect::{self, BindingKind, Interface};

use crate::inputs::fullscreen::slots;
use crate::source::{entry, in_file, lined, load};
use crate::workload::Single;
use crate::{Error, Workload};

/// What the original is compared with.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a comparison has only a few")]
pub enum Candidate {
    /// Its optimized form.
    Optimized(Options),
    /// Its form after these passes of spirv-opt. This side only informs: its faults fail nothing.
    SpirvOpt(Peer),
    /// A job with the same resources and other shaders, and its label.
    Job(String, Box<Job>),
}

impl Candidate {
    pub(crate) fn label(&self) -> &str {
        match self {
            Self::Optimized(_) => "optimized",
            Self::SpirvOpt(_) => "spirv-opt",
            Self::Job(label, _) => label,
        }
    }

    /// Its job, or how its optimizer failed.
    pub(crate) fn job(&self, workload: &Workload, warnings: &mut Vec<String>) -> Result<Result<Job, String>, Error> {
        let mut job = workload.job.clone();
        for (index, (shader, source)) in job.shaders.iter_mut().zip(workload.sources()).enumerate() {
            let words = match self {
                Self::Job(_, job) => return Ok(Ok((**job).clone())),
                Self::SpirvOpt(peer) => frontend::spirv_opt(&shader.words, *peer).map_err(|error| error.to_string()),
                Self::Optimized(options) => {
                    match spvhone_backend::optimize(source, &workload.options_for(index, options)) {
                        Ok(optimized) => {
                            warnings
                                .extend(optimized.warnings.iter().map(|warning| format!("{}: {warning}", shader.name)));
                            Ok(optimized.words)
                        }
                        Err(spvhone_backend::Error::Usage(message)) => return Err(Error::Input(message)),
                        Err(error) => Err(error.to_string()),
                    }
                }
            };
            let problem = match words {
                Ok(words) if words == shader.words => None,
                Ok(words) => {
                    shader.words = words;
                    workload.rules.broken_by(&shader.words)?.map(|problem| format!("its output is {problem}"))
                }
                Err(problem) => Some(problem),
            };
            if let Some(problem) = problem {
                return Ok(Err(format!("{}: {problem}", shader.name)));
            }
        }
        Ok(Ok(job))
    }
}

impl Workload {
    /// The job with another file's shader in place of the original. May add a warning.
    pub fn candidate(&mut self, path: &Path, options: &SourceOptions) -> Result<Candidate, Error> {
        let Some(Single { interface: ours, .. }) = &self.single else {
            return Err(Error::Input("a script can only be compared with its optimized forms".into()));
        };
        let (compiled, shader) = load(path, options)?;
        self.lined.extend(lined(path, options, &compiled, &shader));
        let mut job = self.job.clone();
        let stage = job.pipelines[0].stages.iter_mut().find(|stage| stage.shader == 0).expect("the shader has a stage");
        let theirs = reflect::reflect(&shader.words, entry(&shader, options).as_deref(), &stage.spec_values());
        let theirs = theirs.map_err(|error| in_file(path, error.into()))?;
        if let Some(misfit) = misfit(ours, &theirs) {
            // A capture holds many shaders, and this may stand for another of them.
            let error = if self.recorded.is_some() { Error::Unsupported } else { Error::Input };
            return Err(error(format!("{}: {misfit}, so it cannot take the same inputs", path.display())));
        }
        let warning = (ours.workgroup_size != theirs.workgroup_size).then(|| {
            let (size, original) = (theirs.workgroup_size, ours.workgroup_size);
            format!("{} has workgroups of {size:?}, not {original:?}, and runs the same number of them", shader.name)
        });
        stage.entry = theirs.entry;
        job.shaders[0] = shader;
        self.warnings.extend(warning);
        Ok(Candidate::Job(path.display().to_string(), Box::new(job)))
    }

    /// Says so if a job's fragment shader has an output that the original lacks, and that no target thus shows.
    pub(crate) fn surplus(&self, job: &Job) -> Option<String> {
        let (ours, stage) =
            (&self.single.as_ref()?.interface, job.pipelines.first()?.stages.iter().find(|stage| stage.shader == 0)?);
        let theirs = reflect::reflect(&job.shaders[0].words, Some(&stage.entry), &stage.spec_values()).ok()?;
        let (known, all) = (slots(&ours.outputs).ok()?, slots(&theirs.outputs).ok()?);
        let known: Vec<_> = known.iter().flat_map(|slot| slot.channels()).collect();
        let extra = all.iter().find(|slot| slot.channels().any(|channel| !known.contains(&channel)))?;
        Some(format!(
            "its output \"{}\" at location {} has channels that the original does not write",
            extra.of.name, extra.location
        ))
    }
}

/// What `theirs` needs and a job made for `ours` lacks.
fn misfit(ours: &Interface, theirs: &Interface) -> Option<String> {
    if ours.stage != theirs.stage {
        return Some(format!("its stage is {:?}, and the original's {:?}", theirs.stage, ours.stage));
    }
    let push_size = |interface: &Interface| interface.push_constants.as_ref().map_or(0, |block| block.ty.size());
    if push_size(theirs) > push_size(ours) {
        return Some(format!("it has {} bytes of push constants, the original {}", push_size(theirs), push_size(ours)));
    }
    let serves = |ours: &reflect::Binding, theirs: &reflect::Binding| {
        let same_kind = match (&ours.kind, &theirs.kind) {
            (BindingKind::UniformBuffer(ours), BindingKind::UniformBuffer(theirs)) => ours.size() >= theirs.size(),
            (ours, theirs) => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
        };
        same_kind && (ours.set, ours.binding, ours.count) == (theirs.set, theirs.binding, theirs.count)
    };
    let lacking = theirs.bindings.iter().find(|b| b.used && !ours.bindings.iter().any(|a| serves(a, b)))?;
    Some(format!(
        "the original has nothing like its \"{}\" at binding {}.{}",
        lacking.name, lacking.set, lacking.binding
    ))
}

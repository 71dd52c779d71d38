//! A job, with what a comparison needs to know about it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use spvhone_backend::Options;
use spvhone_frontend::SourceOptions;
use spvhone_job::capture::{Dispatch, Origin};
use spvhone_job::reflect::{Interface, Scalar, SpecConstant};
use spvhone_job::{Job, Requirement, Resource};
use spvhone_layer::facts::{Abilities, is_robust};

use crate::inputs::{self, Answer, Inputs, Made, Recipe};
use crate::layout::Layout;
use crate::source::capture::{self, Loaded, is_captured};
use crate::source::lines::Lined;
use crate::source::script::{self, is_script};
use crate::source::{Rules, entry, in_file, lined, load};
use crate::{Error, Executor, Tolerance};

/// The original side of a comparison: a job, and the types of what it writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Workload {
    /// The job, with the original shaders.
    pub job: Job,
    /// The inputs, a line each, as they were given or chosen.
    pub inputs: Vec<String>,
    /// What may spoil the comparison, such as an index out of bounds.
    pub warnings: Vec<String>,
    /// The tolerance that the source's `// spvhone:` lines ask for, or the default.
    pub tolerance: Tolerance,
    pub(crate) layouts: BTreeMap<Resource, Layout>,
    /// Of a job made for one shader, which is then the job's first.
    pub(crate) single: Option<Single>,
    /// What the original shaders keep, and so all others must.
    pub(crate) rules: Rules,
    /// Of a dispatch from a capture.
    pub(crate) recorded: Option<Arc<Recorded>>,
    /// Of a lone shader.
    pub(crate) recipe: Option<Arc<Recipe>>,
    pub(crate) answers: Vec<Answer>,
    /// Of the shaders of any side that have sources.
    pub(crate) lined: Vec<Lined>,
}

/// What a dispatch did in its application.
#[derive(Debug)]
pub(crate) struct Recorded {
    /// The contents of [`Job::written`] after it.
    pub outputs: Vec<Vec<u8>>,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) struct Single {
    pub interface: Interface,
    /// What the front end gave. For HLSL that needs legalizing, this is not what the job runs.
    pub source: Vec<u32>,
}

impl From<Job> for Workload {
    fn from(job: Job) -> Self {
        let layouts = job.resources().map(|resource| (resource, Layout::of(&job, resource))).collect();
        Self {
            job,
            inputs: Vec::new(),
            warnings: Vec::new(),
            tolerance: Tolerance::default(),
            layouts,
            single: None,
            rules: Rules::Vulkan,
            recorded: None,
            recipe: None,
            answers: Vec::new(),
            lined: Vec::new(),
        }
    }
}

/// What a job needs for [`Options::assume_robust_access`] to be true of it.
pub(crate) fn robust_access() -> Requirement {
    Requirement::Feature("robustBufferAccess".into())
}

/// Lines of flags as one, in which each value is a word of a shell.
pub(crate) fn command_line(flags: &[String]) -> String {
    let one = |line: &String| {
        line.split_once(' ').map_or(line.clone(), |(flag, value)| format!("{flag} {}", crate::file::quoted(value)))
    };
    flags.iter().map(one).collect::<Vec<_>>().join(" ")
}

/// Keeps only this entry point, with the values that its spec constants have.
pub(crate) fn specialize(interface: &Interface, options: &mut Options) {
    let text = |&SpecConstant { scalar, value, .. }: &SpecConstant| match scalar {
        Scalar::Bool => (value != 0).to_string(),
        Scalar::Int(bits @ 1..=64) => ((value << (64 - bits)) as i64 >> (64 - bits)).to_string(),
        Scalar::Uint(_) => value.to_string(),
        _ => format!("0x{value:0digits$x}", digits = 2 * scalar.size() as usize),
    };
    for constant in &interface.spec_constants {
        if options.spec_constants.iter().all(|(id, _)| *id != constant.id) {
            options.spec_constants.push((constant.id, text(constant)));
        }
    }
    (options.entry_point, options.freeze_spec_constants) = (Some(interface.entry.clone()), true);
}

impl Workload {
    /// The job of an AmberScript file, without its `EXPECT` lines, or of a capture's `.dispatch` file; for any other file, as [`Self::from_shader`].
    pub fn load(path: &Path, options: &SourceOptions, inputs: &Inputs, executor: &mut Executor) -> Result<Self, Error> {
        if inputs.has_answers() && (is_script(path) || is_captured(path)) {
            Err(in_file(
                path,
                Error::Input(
                    "--expect is for a lone shader; a script and a capture say for themselves what they expect".into(),
                ),
            ))
        } else if is_script(path) {
            Self::from_script(path, inputs)
        } else if is_captured(path) {
            Self::from_dispatch(path, inputs)
        } else {
            Self::from_shader(path, options, inputs, executor)
        }
    }

    fn from_script(path: &Path, inputs: &Inputs) -> Result<Self, Error> {
        let text = script::read_text(path)?;
        let (script, lined) = script::parse_lined(path, &text)?;
        let mut workload = Self { lined, ..Self::from(script.job) };
        workload.job.requirements.extend(inputs.robust_access.then(robust_access));
        workload.warnings.extend(script.warnings.iter().map(ToString::to_string));
        let (described, tolerance) =
            inputs::from_comments(&text, Path::new("")).map_err(|error| in_file(path, error))?;
        workload.tolerance = tolerance;
        if !(inputs.is_empty() && described.is_empty()) {
            workload.warnings.push("a script has its own inputs, so the input flags were not used".into());
        }
        Ok(workload)
    }

    pub(crate) fn from_dispatch(path: &Path, inputs: &Inputs) -> Result<Self, Error> {
        let Loaded { dispatch: Dispatch { job, mut outputs, origin }, mut interface, rules, warning } =
            capture::load(path)?;
        interface.bindings.retain(|binding| binding.used);
        let after = |resource| outputs.remove(&resource).unwrap_or_else(|| job.data(resource).to_vec());
        let outputs = job.written().into_iter().map(after).collect();
        let mut workload = Self::from(job);
        (workload.rules, workload.warnings) = (rules, Vec::from_iter(warning));
        let job = &mut workload.job;
        job.requirements.extend(inputs.robust_access.then(robust_access));
        workload.layouts.extend(
            (0..job.buffers.len())
                .filter_map(|index| Some((Resource::Buffer(index), Layout::as_written(job, &interface, index)?))),
        );
        let calls = if origin.calls > 0 { format!(", for {} of its dispatches", origin.calls) } else { String::new() };
        workload.inputs.push(format!("recorded from an application on {}{calls}", origin.device));
        workload.warnings.extend(
            (!inputs.is_empty()).then(|| "a capture has its own inputs, so the input flags were not used".into()),
        );
        workload.single = Some(Single { interface, source: job.shaders[0].words.clone() });
        workload.recorded = Some(Arc::new(Recorded { outputs, origin }));
        Ok(workload)
    }

    /// How many of an application's dispatches it stands for, if it is from a capture.
    #[doc(hidden)]
    pub fn calls(&self) -> Option<u64> {
        self.recorded.as_ref().map(|recorded| recorded.origin.calls.max(1))
    }

    /// For a dispatch from a capture, fixes the spec constants and uses the device's abilities as `spvhone exec` does.
    /// The constants are given as text, so that flags can repeat the options.
    #[doc(hidden)]
    pub fn specialize(&self, options: &mut Options, executor: &mut Executor) -> Result<(), Error> {
        let (Some(single), Some(recorded)) = (&self.single, &self.recorded) else { return Ok(()) };
        specialize(&single.interface, options);
        let is_software = executor.info().kind == spvhone_job::DeviceKind::Cpu;
        let had = |name: &str| self.job.optional.contains(&Requirement::Feature(name.into()));
        let abilities = Abilities {
            has_int64: (is_software || had("shaderInt64")) && executor.supports("shaderInt64")?,
            has_dot_product: executor.supports("shaderIntegerDotProduct")?,
            is_robust: is_robust(had),
            subgroup_size: (is_software && recorded.origin.subgroup_size > 0).then_some(executor.info().subgroup_size),
        };
        abilities.apply(options);
        Ok(())
    }

    /// Makes a job for a compute or fragment shader. `inputs` refine the source's `// spvhone:` lines, and whatever
    /// both leave open is chosen to fit the shader and the device.
    pub fn from_shader(
        path: &Path,
        options: &SourceOptions,
        inputs: &Inputs,
        executor: &mut Executor,
    ) -> Result<Self, Error> {
        let (compiled, shader) = load(path, options)?;
        let lined = lined(path, options, &compiled, &shader);
        let build = || {
            let folder = path.parent().unwrap_or(Path::new(""));
            let (mut described, tolerance) = inputs::from_comments(compiled.text.as_deref().unwrap_or(""), folder)?;
            described.refine(inputs);
            let (entry, device) = (entry(&shader, options), executor.info().clone());
            let (recipe, made) = Recipe::new(shader, entry, described, device, |name| executor.supports(name))?;
            let single = Some(Single { interface: made.interface.clone(), source: compiled.words });
            let (recipe, lined) = (Some(Arc::new(recipe)), Vec::from_iter(lined));
            let mut workload = Self { tolerance, single, recipe, lined, ..Self::from_made(made) };
            workload.job.requirements.extend(inputs.robust_access.then(robust_access));
            Ok(workload)
        };
        build().map_err(|error| in_file(path, error))
    }

    pub(crate) fn from_made(made: Made) -> Self {
        let mut workload =
            Self { inputs: made.flags, warnings: made.warnings, answers: made.answers, ..Self::from(made.job) };
        workload.layouts.extend(made.layouts);
        workload
    }

    /// The flags that give a lone shader these inputs.
    pub(crate) fn flags(&self) -> Option<String> {
        self.recipe.as_ref().map(|_| command_line(&self.inputs))
    }

    /// Whether its bounds checks are ours, so that the shader cannot count on them.
    pub(crate) fn is_guarded(&self) -> bool {
        self.recipe.as_ref().is_some_and(|recipe| recipe.is_guarded())
    }

    /// How many of the job's shaders, from the first on, are under test.
    pub(crate) fn tested(&self) -> usize {
        self.sources().len()
    }

    /// A lone shader may be given a depth target for the sake of another side.
    pub(crate) fn is_output(&self, resource: Resource) -> bool {
        let is_depth = matches!(resource, Resource::Image(image) if self.job.images[image].format.has_depth());
        !is_depth || self.single.as_ref().is_none_or(|single| single.interface.writes_depth)
    }

    /// What the job can write, in the order of its outputs.
    pub(crate) fn written(&self) -> impl Iterator<Item = (Resource, &Layout)> {
        self.job.written().into_iter().map(|resource| (resource, &self.layouts[&resource]))
    }

    /// The job with these words in place of one shader's.
    pub(crate) fn job_with(&self, shader: usize, words: &[u32]) -> Job {
        let mut job = self.job.clone();
        job.shaders[shader].words = words.to_vec();
        job
    }

    /// The workload with these valid words as one shader, both to run and to optimize.
    pub(crate) fn with_shader(&self, shader: usize, words: &[u32]) -> Self {
        let mut workload = self.clone();
        workload.job.shaders[shader].words = words.to_vec();
        if let Some(single) = workload.single.as_mut().filter(|_| shader == 0) {
            single.source = words.to_vec();
        }
        workload
    }

    /// The options for one shader, without the promises about constants that only other shaders of the job have.
    pub(crate) fn options_for(&self, shader: usize, options: &Options) -> Options {
        let (sources, mut options) = (self.sources(), options.clone());
        let applies = |promise: &dyn Fn(&mut Options)| {
            let mut alone = Options::default();
            alone.pass_limit = Some(0);
            promise(&mut alone);
            let takes = |words: &&[u32]| {
                !matches!(spvhone_backend::optimize(words, &alone), Err(spvhone_backend::Error::Usage(_)))
            };
            // One that no shader takes is kept, for the optimizer to refuse.
            sources.len() == 1 || takes(&sources[shader]) || !sources.iter().any(takes)
        };
        options.push_constants.retain(|push| applies(&|alone| alone.push_constants.push(push.clone())));
        options.spec_constants.retain(|spec| applies(&|alone| alone.spec_constants.push(spec.clone())));
        options
    }

    /// What the optimizer is given for each shader under test, by the shader's index in the job.
    pub(crate) fn sources(&self) -> Vec<&[u32]> {
        match &self.single {
            Some(single) => vec![&single.source],
            None => self.job.shaders.iter().map(|shader| &shader.words[..]).collect(),
        }
    }
}

//! What a driver's compiler makes of shaders: registers, spills, size and occupancy, before and after.

mod pipeline;
mod radv;
mod report;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use spvhone_backend::Options;
use spvhone_frontend::{self as frontend, Peer, SourceOptions, Validation};
use spvhone_job::capture::Dispatch;
use spvhone_job::{DeviceInfo, Job, Shader, reflect};

use crate::devices;

pub use report::{Change, Gate, Report};

use crate::isolate::{Service, Worker};
use crate::source::Rules;
use crate::source::capture::{self, Loaded, is_captured};
use crate::workload::specialize;
use crate::{Error, Setup};

/// A shader's statistics, by name.
pub type Statistics = BTreeMap<String, f64>;

/// What the optimized shader is measured against.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "the variants are released, and a run has one")]
pub enum Before {
    /// The shader as it is.
    Original,
    /// The shader optimized otherwise.
    Optimized(Options),
    /// The shader after spirv-opt.
    SpirvOpt(Peer),
    /// What an earlier report measured after optimization.
    Baseline(Report),
}

/// One entry point's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The file, and the entry point if the file has several.
    pub name: String,
    /// The statistics of the other side.
    pub before: Option<Statistics>,
    /// The statistics after optimization.
    pub after: Option<Statistics>,
    /// Why one of them is missing.
    pub problem: Option<Problem>,
}

/// Why an entry point was not compared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "reason", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Problem {
    /// The file is no valid shader.
    BadInput(String),
    /// Its stage is not measured, the device lacks a feature, or the baseline lacks it.
    Skipped(String),
    /// The other side could not be compiled.
    BeforeFailed(String),
    /// Only the optimized side could not be compiled.
    AfterFailed(String),
}

/// Compiles pipelines on one device. After a crash, the next one starts a new worker.
pub struct Compiler {
    setup: Setup,
    info: DeviceInfo,
    worker: Option<Worker<StatsService>>,
    with_facts: bool,
}

impl Compiler {
    /// Opens a device that gives statistics or, with `gpu`, RADV's compile-only device for that chip, such as `vega10`.
    pub fn open(setup: &Setup, gpu: Option<&str>) -> Result<Self, Error> {
        let mut setup = setup.clone();
        setup.isolation.disable_shader_cache();
        if let Some(gpu) = gpu {
            setup.isolation.env.extend(radv::environment(gpu)?);
        }
        let mut worker = Worker::start(&setup.isolation)?;
        let info = match (ask(&mut worker, &setup, None), gpu) {
            (Ok((info, _)), Some(gpu)) if !info.name.to_lowercase().contains(&gpu.to_lowercase()) => {
                return Err(radv::unavailable(&format!("RADV opened {} instead", info.name)));
            }
            (Ok((info, _)), _) => info,
            (Err(error), Some(gpu)) if error.to_string().contains("Unknown family") => {
                return Err(Error::Input(format!(
                    "this RADV does not know \"{gpu}\"; try polaris10, vega10, navi21 or gfx1100"
                )));
            }
            (Err(Error::CouldNotRun(cause)), Some(_)) => return Err(radv::unavailable(&cause)),
            (Err(Error::Unsupported(cause)), None) => {
                return Err(Error::Unsupported(format!("{cause}; --gpu vega10 gives AMD's statistics without a GPU")));
            }
            (Err(error), _) => return Err(error),
        };
        Ok(Self { setup, info, worker: Some(worker), with_facts: false })
    }

    /// Has the optimizer rely on all facts of a captured dispatch, as a variant of `tune` may.
    #[doc(hidden)]
    pub fn use_facts(&mut self, with_facts: bool) {
        self.with_facts = with_facts;
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Measures each entry point of a file. Fails only on Ctrl-C.
    pub fn measure(
        &mut self,
        path: &Path,
        source: &SourceOptions,
        before: &Before,
        after: &Options,
    ) -> Result<Vec<Entry>, Error> {
        let name = path.strip_prefix(".").unwrap_or(path).to_string_lossy().into_owned();
        let (mut before, mut after, mut recorded) = (Cow::Borrowed(before), after.clone(), None);
        let mut rules = Rules::Vulkan;
        let mut load = || {
            if is_captured(path) {
                let Loaded { dispatch: Dispatch { job, .. }, interface, rules: own, .. } = capture::load(path)?;
                rules = own;
                let rely = |options: &mut Options| {
                    specialize(&interface, options);
                    if self.with_facts {
                        capture::facts(&job, &interface).apply(options);
                    }
                };
                rely(&mut after);
                if matches!(*before, Before::Optimized(_))
                    && let Before::Optimized(options) = before.to_mut()
                {
                    rely(options);
                }
                let words = recorded.insert(pipeline::alone(job)).shaders[0].words.clone();
                return Ok((words.clone(), words, vec![interface.entry], false));
            }
            let compiled = frontend::compile_file(path, source)?;
            let original = compiled.valid_words(&Validation::permissive())?;
            let mut entries: Vec<_> = reflect::entry_points(&original)?.into_iter().map(|entry| entry.0).collect();
            let several = entries.len() > 1;
            entries.retain(|entry| source.entry.as_ref().is_none_or(|wanted| wanted == entry));
            if entries.is_empty() {
                return Err(Error::Input("it has no such entry point".into()));
            }
            Ok((compiled.words, original, entries, several))
        };
        let (words, original, entries, several) = match load() {
            Ok(loaded) => loaded,
            Err(error) => {
                let problem = if matches!(error, Error::Input(_)) { Problem::BadInput } else { Problem::BeforeFailed };
                return Ok(vec![Entry { name, before: None, after: None, problem: Some(problem(error.to_string())) }]);
            }
        };
        let (before, after) = (&*before, &after);
        let other = match before {
            Before::Original | Before::Baseline(_) => Ok(original.clone()),
            Before::Optimized(options) => optimized(&words, options, rules),
            Before::SpirvOpt(peer) => frontend::spirv_opt(&original, *peer).map_err(Error::from),
        };
        let ours = optimized(&words, after, rules);
        let measure = |entry: &String| {
            let name = if several { format!("{name}:{entry}") } else { name.clone() };
            let around = || pipeline::around(Shader { name: name.clone(), words: original.clone() }, entry);
            let job = recorded.clone().map_or_else(around, Ok);
            let mut compile = |words: &Result<Vec<u32>, Error>| {
                let mut job = job.clone()?;
                job.shaders[0].words = words.clone()?;
                self.compile(job)
            };
            let after = compile(&ours);
            let before = match before {
                Before::Baseline(report) => (report.entries.iter().find(|old| old.name == name))
                    .and_then(|old| old.after.clone())
                    .ok_or_else(|| Error::Unsupported("it is not in the baseline".into())),
                _ if other == ours => after.clone(),
                _ => compile(&other),
            };
            let problem = problem(&before, &after)?;
            Ok(Entry { name, before: before.ok(), after: after.ok(), problem })
        };
        entries.iter().map(measure).collect()
    }

    fn compile(&mut self, job: Job) -> Result<Statistics, Error> {
        let mut worker = self.worker.take().map_or_else(|| Worker::start(&self.setup.isolation), Ok)?;
        let answer = ask(&mut worker, &self.setup, Some(job));
        if !matches!(answer, Err(Error::CouldNotRun(_))) {
            self.worker = Some(worker);
        }
        // RADV's names, in the form that Mesa's reports have made familiar. Hashes differ even where the code does not.
        let named = answer?.1.into_iter().filter(|(name, _)| !name.to_lowercase().contains("hash"));
        let familiar = |name: String| match name.as_str() {
            "Subgroups per SIMD" => "Max Waves".into(),
            "Code size" => "Code Size".into(),
            "Scratch size" => "Scratch Size".into(),
            _ => name,
        };
        Ok(named.map(|(name, value)| (familiar(name), value)).collect())
    }
}

/// Why two sides cannot be compared, if so. Fails only on Ctrl-C.
fn problem(before: &Result<Statistics, Error>, after: &Result<Statistics, Error>) -> Result<Option<Problem>, Error> {
    Ok(match (before, after) {
        (Err(Error::Interrupted), _) | (_, Err(Error::Interrupted)) => return Err(Error::Interrupted),
        (Err(Error::Unsupported(cause)), Err(Error::Unsupported(_)) | Ok(_)) => {
            Some(Problem::Skipped(after.as_ref().err().map_or(cause.clone(), Error::to_string)))
        }
        (Err(Error::Unsupported(_)), Err(error)) | (Err(error), _) => Some(Problem::BeforeFailed(error.to_string())),
        (Ok(_), Err(error)) => Some(Problem::AfterFailed(error.to_string())),
        (Ok(_), Ok(_)) => None,
    })
}

fn optimized(words: &[u32], options: &Options, rules: Rules) -> Result<Vec<u32>, Error> {
    let mut options = options.clone();
    options.strict = true;
    let words =
        spvhone_backend::optimize(words, &options).map_err(|error| Error::CouldNotRun(error.to_string()))?.words;
    rules
        .broken_by(&words)?
        .map_or(Ok(words), |problem| Err(Error::CouldNotRun(format!("the optimizer's output is {problem}"))))
}

fn ask(worker: &mut Worker<StatsService>, setup: &Setup, job: Option<Job>) -> Result<(DeviceInfo, Statistics), Error> {
    Ok(worker.call((setup.device.clone(), job))??)
}

/// The child's side of a [`Compiler`].
#[derive(Default)]
pub struct StatsService(Option<devices::Opened>);

impl Service for StatsService {
    const NAME: &'static str = "stats";
    /// The device, and a job whose first stage is to be measured.
    type Request = (Option<String>, Option<Job>);
    type Reply = Result<(DeviceInfo, Statistics), spvhone_job::Error>;

    fn handle(&mut self, (select, job): Self::Request) -> Self::Reply {
        let device = match &mut self.0 {
            Some(device) => device,
            empty => empty.insert(devices::open(select, false)?),
        };
        let statistics = device.statistics(&job.unwrap_or_default())?.pop().unwrap_or_default();
        Ok((device.info().clone(), statistics))
    }
}

//! Times several jobs against each other.

mod interval;

use std::ffi::OsString;
use std::time::{Duration, Instant};

use serde::Serialize;
use spvhone_job::{Command, DeviceKind, Image, Job, Pipeline, Shader, Stage, StageKind};

pub use interval::Speedup;
pub(crate) use interval::quantile;

use crate::executor::Sample;
use crate::{Error, Executor, Setup};

/// The fewest and the most runs of each side in one process.
const ROUNDS: std::ops::RangeInclusive<usize> = 4..=200;

/// The share of a process's time that goes to warming up, after the first run.
const WARM_UP: f64 = 0.15;

/// Timing that takes this much longer than was asked for says so, and makes do with few processes.
const PATIENCE: Duration = Duration::from_secs(10);
const FEW_PROCESSES: usize = 3;

/// The fewest ticks of a clock that a frame must take.
const TICKS: u32 = 20;

/// What a frame's time is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Clock {
    /// The device's timestamps
    Device,
    /// The process's CPU time, with one driver thread; for software drivers
    Cpu,
    /// The host's time from submitting to the end; for devices without timestamps, or with coarse ones
    Host,
}

impl Clock {
    fn reading(self, sample: &Sample) -> Duration {
        match self {
            Self::Device => sample.frame.time,
            Self::Cpu => sample.cpu,
            Self::Host => sample.frame.wall,
        }
    }

    /// A frame's milliseconds. Where it is too short for this clock, the host's stands in.
    pub(crate) fn read(self, sample: &Sample) -> f64 {
        ms(Some(self.reading(sample)).filter(|time| !time.is_zero()).unwrap_or(sample.frame.wall))
    }

    /// Whether these frames take only a few of its ticks, so that neither their ratio nor its interval means much. A
    /// tick is the least distance between two readings.
    fn is_too_coarse<'a>(self, samples: impl Iterator<Item = &'a Sample>) -> bool {
        let mut readings: Vec<_> = samples.map(|sample| self.reading(sample)).chain([Duration::ZERO]).collect();
        readings.sort();
        let tick = readings.windows(2).map(|pair| pair[1] - pair[0]).filter(|gap| !gap.is_zero()).min();
        tick.is_none_or(|tick| readings[readings.len() / 4] < TICKS * tick)
    }
}

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl std::fmt::Display for Clock {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Device => "device timestamps",
            Self::Cpu => "CPU time with one driver thread",
            Self::Host => "the host's clock",
        })
    }
}

/// How long to measure. Start from `TimingOptions::default()` and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimingOptions {
    /// By default CPU time on a software driver, unless only a part of the job is timed, and else timestamps.
    pub clock: Option<Clock>,
    /// How many processes measure, one after the other; at least 2.
    pub processes: usize,
    /// The time that they spend on running, together.
    pub duration: Duration,
    /// Whether drivers may use their disk caches, which hides the time to compile.
    pub(crate) keeps_caches: bool,
}

impl Default for TimingOptions {
    fn default() -> Self {
        Self { clock: None, processes: 6, duration: Duration::from_secs(2), keeps_caches: false }
    }
}

/// One side's times. A frame is one run of the job's timed commands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// The median frame time.
    pub median_ms: f64,
    /// The 99th percentile.
    pub p99_ms: f64,
    /// Frames per second, at the median.
    pub fps: f64,
    /// For a frame of compute shaders, the size of all its buffers and images over the median, in GB/s.
    pub gb_per_second: Option<f64>,
    /// Against the original; `None` for the original itself.
    pub speedup: Option<Speedup>,
    /// Creating the pipelines, plus what the first frame took beyond the median: some drivers compile only then.
    pub pipeline_ms: f64,
    /// Each pass of the frame, by the device's timestamps.
    pub passes: Vec<PassShare>,
    /// Every frame's time, process by process.
    pub frames_ms: Vec<Vec<f64>>,
}

impl Timing {
    /// How much faster this side is than another of the same measurement.
    pub(crate) fn against(&self, base: &Self) -> Speedup {
        Speedup::estimate(base.frames_ms.iter().zip(&self.frames_ms).map(|(a, b)| (&a[..], &b[..])))
    }
}

/// One dispatch or draw of a frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PassShare {
    /// Its pipeline.
    pub name: String,
    /// Its share of the frame, from 0 to 1.
    pub share: f64,
}

/// What one process saw of one side.
#[derive(Default)]
struct Series {
    pipeline: Duration,
    first_frame: Duration,
    samples: Vec<Sample>,
}

/// A clock, and how to start the processes that it is read in.
pub(crate) struct Stopwatch {
    pub clock: Clock,
    setup: Setup,
    /// The processes' working directory.
    _folder: tempfile::TempDir,
}

impl Stopwatch {
    /// With the wanted clock, or else the one that suits the executor's device and the job.
    pub fn new(executor: &Executor, job: &Job, options: &TimingOptions) -> Result<Self, Error> {
        let wanted = options.clock;
        // The thread count is set for a child, and a test binary's other threads would be charged too.
        let cpu_possible = executor.info().kind == DeviceKind::Cpu && executor.setup().isolation.program.is_some();
        let clock = match wanted {
            Some(Clock::Device) | None
                if !(executor.info().timestamps || wanted.is_none() && cpu_possible && !job.has_timed_marks()) =>
            {
                Clock::Host
            }
            Some(Clock::Cpu) if !cpu_possible => {
                return Err(Error::Input("CPU time measures only a software driver, in a child process".into()));
            }
            Some(clock) => clock,
            None if cpu_possible && !job.has_timed_marks() => Clock::Cpu,
            None => Clock::Device,
        };
        let folder = tempfile::tempdir().map_err(could_not_run)?;
        let mut setup = timing_setup(executor.setup(), clock, folder.path())?;
        if !options.keeps_caches {
            setup.isolation.disable_shader_cache();
        }
        Ok(Self { clock, setup, _folder: folder })
    }

    pub fn open(&self) -> Result<Executor, Error> {
        Executor::open(&self.setup)
    }
}

/// Times labelled jobs, the original first.
pub(crate) fn measure(
    executor: &Executor,
    sides: &[(&str, &Job)],
    options: &TimingOptions,
    warnings: &mut Vec<String>,
) -> Result<(Clock, Vec<Timing>), Error> {
    let stopwatch = Stopwatch::new(executor, sides[0].1, options)?;
    let (mut processes, start) = (options.processes.max(2), Instant::now());
    let mut by_side: Vec<Vec<Series>> = sides.iter().map(|_| Vec::new()).collect();
    while by_side[0].len() < processes {
        let series =
            one_process(stopwatch.open()?, sides, by_side[0].len(), options.duration.div_f64(processes as f64))?;
        let compiling: Duration =
            series.iter().map(|one| one.pipeline + one.first_frame.saturating_sub(one.samples[0].frame.wall)).sum();
        by_side.iter_mut().zip(series).for_each(|(all, one)| all.push(one));
        if by_side[0].len() == 1
            && !options.keeps_caches
            && start.elapsed().mul_f64(processes as f64) > 2 * options.duration + PATIENCE
        {
            // A number of processes that was asked for holds.
            processes = if processes == TimingOptions::default().processes { FEW_PROCESSES } else { processes };
            let [each, compiling] = [start.elapsed(), compiling].map(|time| time.as_secs_f64());
            log::warn!(
                "timing takes about {:.0} s: each of {processes} processes needs {each:.1} s, of which {compiling:.1} s go to compiling",
                each * processes as f64
            );
            warnings.push(format!("timing took longer than --time: each of {processes} processes needed {each:.1} s, of which {compiling:.1} s went to compiling"));
        }
    }
    let mut clock = stopwatch.clock;
    if clock != Clock::Host && clock.is_too_coarse(by_side.iter().flatten().flat_map(|one| &one.samples)) {
        warnings.push(format!(
            "a frame is too short to be measured by {clock}; the host's clock stands in, and counts the submission too"
        ));
        clock = Clock::Host;
    }
    let mut timings: Vec<_> =
        by_side.iter().zip(sides).map(|(series, (_, job))| summarize(series, job, clock)).collect();
    let (original, others) = timings.split_first_mut().expect("there is an original");
    for other in others {
        other.speedup = Some(other.against(original));
    }
    Ok((clock, timings))
}

fn could_not_run(error: std::io::Error) -> Error {
    Error::CouldNotRun(format!("cannot set up the timing: {error}"))
}

fn timing_setup(setup: &Setup, clock: Clock, folder: &std::path::Path) -> Result<Setup, Error> {
    let mut setup = Setup { validation_layer: false, ..setup.clone() };
    let env = &mut setup.isolation.env;
    if clock == Clock::Cpu {
        env.push(("LP_NUM_THREADS".into(), "1".into()));
        // SwiftShader reads its settings from the working directory, so the loader's paths must not depend on that.
        std::fs::write(folder.join("SwiftShader.ini"), "[Processor]\nThreadCount=1\n").map_err(could_not_run)?;
        setup.isolation.directory = Some(folder.to_owned());
        for name in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES", "LD_LIBRARY_PATH"] {
            env.extend(absolute_paths(name).map(|paths| (name.into(), paths)));
        }
    }
    Ok(setup)
}

fn absolute_paths(variable: &str) -> Option<OsString> {
    let paths = std::env::var_os(variable)?;
    std::env::join_paths(std::env::split_paths(&paths).map(|path| std::path::absolute(&path).unwrap_or(path))).ok()
}

fn one_process(
    mut executor: Executor,
    sides: &[(&str, &Job)],
    process: usize,
    budget: Duration,
) -> Result<Vec<Series>, Error> {
    // Slot 0 pays for the driver's own start-up, which would otherwise count as the first side's compile time.
    executor.load(&empty_job())?;
    executor.run(0)?;

    // Which side is allocated first, and which runs first in a round, both rotate.
    let order: Vec<usize> = (0..sides.len()).map(|slot| (slot + process) % sides.len()).collect();
    let blame = |side: usize| move |error: Error| error.during(format!("{} failed while it was timed", sides[side].0));
    let mut series: Vec<Series> = sides.iter().map(|_| Series::default()).collect();
    for (slot, &side) in order.iter().enumerate() {
        series[side].pipeline = executor.prepare(sides[side].1).map_err(blame(side))?;
        series[side].first_frame = executor.run(slot + 1).map_err(blame(side))?.frame.wall;
    }
    let mut round = |number: usize, series: &mut [Series]| {
        (0..sides.len()).map(|turn| (turn + number) % sides.len()).try_for_each(|slot| {
            let sample = executor.run(slot + 1).map_err(blame(order[slot]))?;
            series[order[slot]].samples.push(sample);
            Ok::<_, Error>(())
        })
    };
    let start = Instant::now();
    while start.elapsed() < budget.mul_f64(WARM_UP) {
        round(0, &mut series)?;
    }
    series.iter_mut().for_each(|one| one.samples.clear());
    let mut rounds = 0;
    while rounds < *ROUNDS.start() || rounds % sides.len() != 0 || (rounds < *ROUNDS.end() && start.elapsed() < budget)
    {
        round(rounds, &mut series)?;
        rounds += 1;
    }
    Ok(series)
}

fn summarize(series: &[Series], job: &Job, clock: Clock) -> Timing {
    let frame = |sample: &Sample| clock.read(sample);
    let median = |samples: &[Sample], of: &dyn Fn(&Sample) -> Duration| {
        quantile(samples.iter().map(|sample| ms(of(sample))).collect(), 0.5)
    };
    let frames_ms: Vec<Vec<f64>> = series.iter().map(|one| one.samples.iter().map(frame).collect()).collect();
    let median_ms = quantile(frames_ms.concat(), 0.5);
    let compiling = |one: &Series| {
        ms(one.pipeline) + (ms(one.first_frame) - median(&one.samples, &|sample| sample.frame.wall)).max(0.0)
    };

    let samples: Vec<Sample> = series.iter().flat_map(|one| one.samples.iter().cloned()).collect();
    let names = job.passes();
    let times: Vec<f64> = (0..names.len()).map(|pass| median(&samples, &|sample| sample.frame.passes[pass])).collect();
    let total = times.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let bytes = job
        .buffers
        .iter()
        .map(|buffer| buffer.data.len() as u64)
        .chain(job.images.iter().map(Image::byte_size))
        .sum::<u64>();
    Timing {
        median_ms,
        p99_ms: quantile(frames_ms.concat(), 0.99),
        fps: 1e3 / median_ms,
        gb_per_second: job
            .pipelines
            .iter()
            .all(|pipeline| pipeline.graphics.is_none())
            .then(|| bytes as f64 / median_ms / 1e6),
        speedup: None,
        pipeline_ms: quantile(series.iter().map(compiling).collect(), 0.5),
        passes: names
            .iter()
            .zip(times)
            .map(|(&name, time)| PassShare { name: name.into(), share: time / total })
            .collect(),
        frames_ms,
    }
}

/// One dispatch of `void main() {}`.
fn empty_job() -> Job {
    use spirv::Op;
    let instructions: [(Op, &[u32]); 10] = [
        (Op::Capability, &[spirv::Capability::Shader as u32]),
        (Op::MemoryModel, &[spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32]),
        (Op::EntryPoint, &[spirv::ExecutionModel::GLCompute as u32, 1, u32::from_le_bytes(*b"main"), 0]),
        (Op::ExecutionMode, &[1, spirv::ExecutionMode::LocalSize as u32, 1, 1, 1]),
        (Op::TypeVoid, &[2]),
        (Op::TypeFunction, &[3, 2]),
        (Op::Function, &[2, 1, 0, 3]),
        (Op::Label, &[4]),
        (Op::Return, &[]),
        (Op::FunctionEnd, &[]),
    ];
    let mut words = vec![spirv::MAGIC_NUMBER, 0x10000, 0, 5, 0];
    for (op, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    }
    let mut job = Job::default();
    job.shaders.push(Shader { name: "empty".into(), words });
    job.pipelines.push(Pipeline::new("empty", vec![Stage::new(StageKind::Compute, 0, "main")]));
    job.commands.push(Command::Dispatch { pipeline: 0, groups: [1; 3], timed: false });
    job
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use spvhone_job::Frame;

    use super::*;

    #[rstest]
    #[case::all_zero(&[0, 0, 0, 0, 0, 0], true)]
    #[case::a_tick_now_and_then(&[0, 0, 1000, 0, 1000, 1000], true)]
    #[case::always_one_tick(&[4000; 6], true)]
    #[case::a_few_ticks(&[3000, 4000, 3000, 9000, 9000, 10000], true)]
    #[case::many_ticks(&[30000, 31000, 30000, 90000, 93000, 91000], false)]
    fn a_coarse_clock_is_noticed(#[case] micros: &[u64], #[case] is_coarse: bool) {
        let sample = |&micros| Sample {
            frame: Frame::new(vec![Duration::from_micros(micros)], Duration::from_millis(7)),
            cpu: Duration::ZERO,
        };
        let samples: Vec<_> = micros.iter().map(sample).collect();
        assert_eq!(Clock::Device.is_too_coarse(samples.iter()), is_coarse);
        assert_eq!(Clock::Cpu.read(&samples[0]), 7.0);
    }
}

//! The interpreter in the place of a device.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use spvhone_job::{
    AtCheckpoint, Command, DeviceInfo, DeviceKind, Error, Execution, Executor, Frame, Job, Requirement, Resource,
};

use crate::budget::Budget;
use crate::log::Log;
use crate::memory::Memory;
use crate::race::MAX_LANES;
use crate::run::{Options, Programs, Run, SUBGROUP_SIZES, steps};

/// The index of the interpreter, which no list of Vulkan devices reaches.
const INDEX: usize = 99;

const NAME: &str = "interpreter";

/// Runs jobs with no driver. Where a value is undefined it gives zero, mostly, and an access out of bounds does nothing.
pub struct Interpreter {
    info: DeviceInfo,
}

impl Interpreter {
    /// With subgroups of this size: a power of two up to 128.
    pub fn new(subgroup_size: u32) -> Result<Interpreter, Error> {
        if !(SUBGROUP_SIZES.contains(&subgroup_size) && subgroup_size.is_power_of_two()) {
            return Err(Error::Invalid(format!(
                "a subgroup's size is a power of two up to 128, and not {subgroup_size}"
            )));
        }
        let mut info = DeviceInfo::default();
        (info.index, info.name, info.kind, info.vulkan) = (INDEX, NAME.into(), DeviceKind::Interpreter, [1, 3, 0]);
        (info.driver, info.subgroup_size) = (format!("spvhone {}", env!("CARGO_PKG_VERSION")), subgroup_size);
        let limits = &mut info.limits;
        (limits.groups, limits.invocations, limits.shared_memory) = ([u32::MAX; 3], MAX_LANES as u32, 1 << 20);
        (limits.storage_range, limits.uniform_range, limits.texels, limits.push_constants) =
            (u32::MAX, u32::MAX, u32::MAX, 4096);
        (limits.image_sides, limits.image_layers, limits.frame) = ([1 << 15; 4], 1 << 15, [1 << 15; 2]);
        Ok(Interpreter { info })
    }

    /// The one that a device's name stands for, if it is `interpreter`, with subgroups of 32, or `interpreter:SIZE`.
    pub fn named(wanted: &str) -> Option<Result<Interpreter, Error>> {
        let (name, size) = wanted.split_once(':').unwrap_or((wanted, "32"));
        let unclear = |_| Error::Invalid(format!("\"{size}\" is no subgroup size; write {NAME}:16, for example"));
        name.trim().eq_ignore_ascii_case(NAME).then(|| Interpreter::new(size.trim().parse().map_err(unclear)?))
    }
}

impl Executor for Interpreter {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// What it lacks shows in the instructions.
    fn supports(&self, _: &Requirement) -> bool {
        true
    }

    fn prepare(&self, job: &Job) -> Result<Box<dyn Execution>, Error> {
        let (start, options) = (
            Instant::now(),
            Options {
                subgroup_size: self.info.subgroup_size,
                budget: Budget::default(),
                watches: false,
                distrusts_robustness: false,
            },
        );
        let programs = Arc::new(Programs::new(job, &options)?);
        Ok(Box::new(Prepared { job: Arc::new(job.clone()), programs, time: start.elapsed(), memory: Memory::new(job) }))
    }
}

struct Prepared {
    job: Arc<Job>,
    programs: Arc<Programs>,
    time: Duration,
    memory: Memory,
}

impl Prepared {
    /// Returns the time of each command, by its place.
    fn execute(&mut self, check: AtCheckpoint) -> Result<BTreeMap<usize, Duration>, Error> {
        let (job, programs, mut times) = (self.job.clone(), self.programs.clone(), BTreeMap::new());
        self.memory = Memory::default();
        let mut run = Run::new(&job, &programs, Log::new(Budget::default(), false));
        for (place, command) in steps(&job.commands) {
            *times.entry(place).or_default() += run.timed(command).expect("there is no budget");
            if let &Command::Checkpoint(number) = command {
                std::mem::swap(&mut self.memory, &mut run.memory);
                check(number, self)?;
                std::mem::swap(&mut self.memory, &mut run.memory);
            }
        }
        if !run.is_whole() {
            return Err(Error::Unsupported("the clipping of triangles that reach behind the eye".into()));
        }
        self.memory = run.memory;
        Ok(times)
    }
}

impl Execution for Prepared {
    fn pipeline_time(&self) -> Duration {
        self.time
    }

    fn restore(&mut self) -> Result<(), Error> {
        self.memory = Memory::new(&self.job);
        Ok(())
    }

    fn run(&mut self) -> Result<Frame, Error> {
        let (times, marked_only) = (self.execute(&mut |_, _| Ok(()))?, self.job.has_timed_marks());
        let passes = self
            .job
            .all_commands()
            .enumerate()
            .filter(|(_, command)| command.run().is_some_and(|run| run.1 == marked_only));
        Ok(Frame::new(
            passes.map(|(place, _)| times.get(&place).copied().unwrap_or_default()).collect(),
            times.values().sum(),
        ))
    }

    fn run_checked(&mut self, check: AtCheckpoint) -> Result<(), Error> {
        self.execute(check).map(drop)
    }

    fn read(&self, resource: Resource) -> Result<Vec<u8>, Error> {
        let exists = self.job.resources().any(|own| own == resource);
        exists
            .then(|| self.memory.read(&self.job, resource))
            .ok_or_else(|| Error::Invalid(format!("the job has no {resource:?}")))
    }
}

//! A job on a device, ready to run.

use std::sync::Arc;
use std::time::Duration;

use spvhone_job::{AtCheckpoint, Command, Error, Execution, Frame, Job, Resource};

use crate::vulkan::{Bound, Commands, Logical, Objects, Recorder, Timestamps, Upload};

/// A command, with the pass that it is and its place in [`Schedule::bound`].
struct Entry {
    command: Command,
    pass: Option<usize>,
    bound: Option<usize>,
}

/// A job's commands with the repeats unrolled.
#[derive(Default)]
struct Schedule {
    /// Each command once.
    commands: Vec<Entry>,
    bound: Vec<Bound>,
    /// Indices into `commands`, in the order of a run.
    order: Vec<usize>,
    passes: usize,
}

impl Schedule {
    fn add(&mut self, commands: &[Command], marked_only: bool) {
        for command in commands {
            if let Command::Repeat { count, commands } = command {
                let start = self.order.len();
                self.add(commands, marked_only);
                let body = self.order.split_off(start);
                self.order.extend(body.repeat(*count as usize));
            } else {
                let pass = command.run().filter(|&(_, timed)| timed == marked_only).map(|_| self.passes);
                self.passes += usize::from(pass.is_some());
                self.order.push(self.commands.len());
                self.commands.push(Entry { command: command.clone(), pass, bound: None });
            }
        }
    }

    /// Commands without arguments of their own share their pipeline's.
    fn bind(&mut self, job: &Job, objects: &Objects) -> Result<(), Error> {
        let mut shared = vec![None; job.pipelines.len()];
        for Entry { command, bound, .. } in &mut self.commands {
            let Some((index, _)) = command.run() else { continue };
            let pipeline = &job.pipelines[index];
            let made = match (command.arguments(), shared[index]) {
                (Some((_, arguments)), _) => objects.bound(index, &pipeline.with(arguments))?,
                (None, None) => {
                    shared[index] = Some(self.bound.len());
                    objects.bound(index, pipeline)?
                }
                (None, known) => {
                    *bound = known;
                    continue;
                }
            };
            *bound = Some(self.bound.len());
            self.bound.push(made);
        }
        Ok(())
    }

    fn record(&self, objects: &Objects, recorder: Recorder, entry: &Entry) {
        objects.record(recorder, &entry.command, entry.bound.map(|index| &self.bound[index]));
    }

    fn steps(&self) -> impl Iterator<Item = &Entry> {
        self.order.iter().map(|&index| &self.commands[index])
    }

    /// The pass of each timed step.
    fn intervals(&self) -> impl Iterator<Item = usize> {
        self.steps().filter_map(|entry| entry.pass)
    }
}

/// A job that is ready to run. Several can be alive at once.
pub struct Prepared {
    frame: Commands,
    restore: Upload,
    timestamps: Option<Timestamps>,
    schedule: Schedule,
    objects: Objects,
    /// Whether a run has changed the initial contents.
    dirty: bool,
}

impl Prepared {
    pub(crate) fn new(device: Arc<Logical>, job: &Job) -> Result<Prepared, Error> {
        let objects = Objects::new(device, job)?;
        let (device, writable) = (&objects.device, job.writable());
        let constant: Vec<_> = job.resources().filter(|resource| !writable.contains(resource)).collect();
        constant.chunks(1).try_for_each(|one| Upload::new(&objects, job, one)?.commands.submit().map(drop))?;
        let mut restore = Upload::new(&objects, job, &Vec::from_iter(writable))?;
        restore.commands.submit()?;

        let mut schedule = Schedule::default();
        schedule.add(&job.commands, job.has_timed_marks());
        schedule.bind(job, &objects)?;
        let intervals = schedule.intervals().count() as u32;
        let timestamps = (intervals > 0 && device.physical.info.timestamps)
            .then(|| Timestamps::new(device, intervals))
            .transpose()?;
        let frame = Commands::record(device, |recorder| {
            timestamps.iter().for_each(|timestamps| timestamps.reset(recorder));
            let mut interval = 0;
            for entry in schedule.steps() {
                match (entry.pass, &timestamps) {
                    (Some(_), Some(timestamps)) => {
                        timestamps.measure(recorder, interval, || schedule.record(&objects, recorder, entry));
                        interval += 1;
                    }
                    _ => schedule.record(&objects, recorder, entry),
                }
            }
        })?;
        Ok(Prepared { frame, restore, timestamps, objects, schedule, dirty: false })
    }

    /// How long the driver took to create the pipelines.
    pub fn pipeline_time(&self) -> Duration {
        self.objects.pipeline_time()
    }

    /// Gives what the job can write its initial contents again. [`run`](Self::run) does so when needed; call this
    /// first to keep that work out of a measurement of your own.
    pub fn restore(&mut self) -> Result<(), Error> {
        if std::mem::take(&mut self.dirty) {
            self.restore.commands.submit()?;
        }
        Ok(())
    }

    /// Runs the job from its initial contents, passing over checkpoints.
    ///
    /// On a device without timestamps, each timed command gets an equal share of the host's time.
    pub fn run(&mut self) -> Result<Frame, Error> {
        self.restore()?;
        self.dirty = true;
        let wall = self.frame.submit()?;
        let times = match &self.timestamps {
            Some(timestamps) => timestamps.read()?,
            None => {
                let count = self.schedule.intervals().count();
                vec![wall / count.max(1) as u32; count]
            }
        };
        let mut passes = vec![Duration::ZERO; self.schedule.passes];
        self.schedule.intervals().zip(times).for_each(|(pass, time)| passes[pass] += time);
        Ok(Frame::new(passes, wall))
    }

    /// Runs the job from its initial contents, and calls `check` at each checkpoint with its number.
    pub fn run_checked(&mut self, mut check: impl FnMut(usize, &Prepared) -> Result<(), Error>) -> Result<(), Error> {
        self.restore()?;
        self.dirty = true;
        let steps: Vec<_> = self.schedule.steps().collect();
        for part in steps.split_inclusive(|entry| matches!(entry.command, Command::Checkpoint(_))) {
            Commands::record(&self.objects.device, |recorder| {
                part.iter().for_each(|entry| self.schedule.record(&self.objects, recorder, entry));
            })?
            .submit()?;
            if let Some(&Command::Checkpoint(number)) = part.last().map(|entry| &entry.command) {
                check(number, self)?;
            }
        }
        Ok(())
    }

    /// The present contents of a buffer or an image, laid out as its `data`.
    pub fn read(&self, resource: Resource) -> Result<Vec<u8>, Error> {
        self.objects.read(resource)
    }
}

impl Execution for Prepared {
    fn pipeline_time(&self) -> Duration {
        self.pipeline_time()
    }

    fn restore(&mut self) -> Result<(), Error> {
        self.restore()
    }

    fn run(&mut self) -> Result<Frame, Error> {
        self.run()
    }

    fn run_checked(&mut self, check: AtCheckpoint) -> Result<(), Error> {
        self.run_checked(|number, state| check(number, state))
    }

    fn read(&self, resource: Resource) -> Result<Vec<u8>, Error> {
        self.read(resource)
    }
}

//! Runs the commands of a job.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use spvhone_job::{Command, Error, Groups, Job, Pipeline, Resource, Stage, StageKind, SubgroupSize};

use crate::budget::{Budget, Spent};
use crate::code::Program;
use crate::dispatch::dispatch;
use crate::draw;
use crate::log::{Block, Comparison, Finding, Log, Trail};
use crate::lower::{Settings, WAVE, lower};
use crate::machine::{Context, Machine};
use crate::memory::{Memory, has_feature};
use crate::module::Module;
use crate::texture::Texture;
use crate::variance::outputs_may_vary;

/// The subgroup sizes that there are.
pub const SUBGROUP_SIZES: std::ops::RangeInclusive<u32> = 1..=128;

/// How to run a job.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Unless a stage requires another. A power of two.
    pub subgroup_size: u32,
    /// Past it, only some workgroups run.
    pub budget: Budget,
    /// Whether to note [`Report::comparisons`].
    pub watches: bool,
    /// Whether to warn of an access out of bounds that the job's bounds checks make harmless.
    pub distrusts_robustness: bool,
}

/// What a run did.
#[derive(Clone, Debug)]
pub struct Report {
    /// The contents of [`Job::written`] at the end.
    pub outputs: Vec<Vec<u8>>,
    /// For each of those, whether an integer was last stored in each four bytes. Empty if none ever was.
    pub integers: Vec<Vec<bool>>,
    /// In the order in which they were met.
    pub findings: Vec<Finding>,
    /// A block of a shader that several pipelines use is there for each.
    pub blocks: Vec<Block>,
    /// Those that were made.
    pub comparisons: Vec<Comparison>,
    /// The workgroups, or in a draw the rows of quads, that ran; and how many the commands that began have.
    pub groups: [u64; 2],
    /// Whether all of every command ran.
    pub is_complete: bool,
    /// Over all invocations.
    pub instructions: u64,
    /// What that cost of [`Budget::instructions`].
    pub cost: u64,
    /// Whether a shader asks about subgroups.
    pub uses_subgroups: bool,
    /// By shader, whether what it stores can differ between its invocations.
    pub may_vary: Vec<bool>,
}

/// Runs a job, and looks for faults of its shaders.
pub fn check(job: &Job, options: &Options) -> Result<Report, Error> {
    let programs = Programs::new(job, options)?;
    let mut run = Run::new(job, &programs, Log::new(options.budget, true));
    run.memory.distrusts_robustness = options.distrusts_robustness;
    let has_ended = steps(&job.commands).try_for_each(|(_, command)| run.command(command)).is_ok();
    let (written, all) =
        (job.written(), || programs.0.iter().flatten().map(|(_, program)| program).zip(run.trails.iter().flatten()));
    Ok(Report {
        outputs: written.iter().map(|&resource| run.memory.read(job, resource)).collect(),
        integers: written
            .iter()
            .map(|&resource| run.memory.stores[run.memory.index(resource)].integers.clone())
            .collect(),
        blocks: all().flat_map(|(program, trail)| trail.blocks(program)).collect(),
        comparisons: all().flat_map(|(program, trail)| trail.comparisons(program)).collect(),
        uses_subgroups: all().any(|(program, _)| program.uses_subgroups),
        may_vary: (0..job.shaders.len())
            .map(|shader| all().any(|(program, trail)| trail.shader == shader && outputs_may_vary(program)))
            .collect(),
        is_complete: has_ended && run.is_whole(),
        groups: run.log.groups,
        instructions: run.instructions,
        cost: run.log.meter.instructions,
        findings: run.log.findings,
    })
}

/// The commands in the order of a run, each with its place in [`Job::all_commands`].
pub fn steps(commands: &[Command]) -> impl Iterator<Item = (usize, &Command)> {
    fn count(command: &Command) -> usize {
        1 + if let Command::Repeat { commands, .. } = command { commands.iter().map(count).sum() } else { 0 }
    }
    fn from<'a>(commands: &'a [Command], mut next: usize) -> Box<dyn Iterator<Item = (usize, &'a Command)> + 'a> {
        Box::new(commands.iter().flat_map(move |command| -> Box<dyn Iterator<Item = _>> {
            let place = next;
            next += count(command);
            match command {
                Command::Repeat { count, commands } => {
                    Box::new((0..*count).flat_map(move |_| from(commands, place + 1)))
                }
                _ => Box::new(std::iter::once((place, command))),
            }
        }))
    }
    from(commands, 0)
}

/// By pipeline, each stage with its program. A vertex shader comes first.
pub struct Programs(Vec<Vec<(Stage, Program)>>);

impl Programs {
    pub fn new(job: &Job, options: &Options) -> Result<Programs, Error> {
        spvhone_job::check::job(job).map_err(Error::Invalid)?;
        let mut modules = BTreeMap::new();
        let mut program = |stage: &Stage| {
            let shader = &job.shaders[stage.shader];
            let module =
                modules.entry(stage.shader).or_insert_with(|| Module::read(&shader.name, &shader.words).map(Arc::new));
            let size = match stage.subgroup_size {
                Some(SubgroupSize::Exactly(size)) => size,
                _ => options.subgroup_size,
            };
            if !(SUBGROUP_SIZES.contains(&size) && size.is_power_of_two()) {
                return Err(format!("subgroups of {size}"));
            }
            let settings = Settings {
                model: stage.kind.model(),
                entry: &stage.entry,
                spec: &stage.spec_values(),
                subgroup_size: size as u16,
                watches: options.watches,
                guesses: false,
                has_maintenance8: has_feature(job, "maintenance8"),
            };
            Ok((stage.clone(), lower(&module.clone()?, &settings)?))
        };
        let pipeline = |pipeline: &Pipeline| {
            if let Some(lack) = pipeline.graphics.as_ref().and_then(|state| draw::lack(pipeline, state)) {
                return Err(lack.into());
            }
            let mut stages = pipeline.stages.iter().map(&mut program).collect::<Result<Vec<_>, String>>()?;
            stages.sort_by_key(|(stage, _)| stage.kind);
            Ok(stages)
        };
        job.pipelines.iter().map(pipeline).collect::<Result<_, _>>().map(Programs).map_err(Error::Unsupported)
    }
}

pub struct Run<'a> {
    job: &'a Job,
    programs: &'a Programs,
    trails: Vec<Vec<Trail>>,
    pub memory: Memory,
    log: Log,
    instructions: u64,
    /// The dispatches and draws that are still to come.
    left: usize,
}

impl<'a> Run<'a> {
    pub fn new(job: &'a Job, programs: &'a Programs, log: Log) -> Run<'a> {
        let trails = programs
            .0
            .iter()
            .map(|stages| stages.iter().map(|(stage, program)| Trail::new(stage.shader, program)).collect());
        let left = steps(&job.commands).filter(|(_, command)| command.run().is_some()).count();
        Run { job, programs, trails: trails.collect(), memory: Memory::new(job), log, instructions: 0, left }
    }

    /// Whether all of each command so far has run.
    pub fn is_whole(&self) -> bool {
        self.log.groups[0] == self.log.groups[1]
    }

    /// Returns how long it took.
    pub fn timed(&mut self, command: &Command) -> Result<Duration, Spent> {
        let start = Instant::now();
        self.command(command).map(|()| start.elapsed())
    }

    fn command(&mut self, command: &Command) -> Result<(), Spent> {
        match *command {
            Command::Clear { image, level, value } => {
                let (texture, count) =
                    (Texture::new(&self.job.images[image], level), self.job.images[image].level_texels(level));
                let mut texel = vec![0; texture.codec.stride];
                texture.codec.write(&mut texel, value, 0xf);
                let bytes = self.memory.bytes(Resource::Image(image))[texture.levels[0].1..].chunks_mut(texel.len());
                bytes.take(count as usize * texture.samples as usize).for_each(|own| own.copy_from_slice(&texel));
                self.log.meter.charge(count)
            }
            Command::Copy { from, to } => {
                let mut size = |resource| match resource {
                    Resource::Image(image) => {
                        self.job.images[image].level_texels(0) as usize * self.job.images[image].format.element().stride
                    }
                    Resource::Buffer(_) => self.memory.bytes(resource).len(),
                };
                let size = size(from).min(size(to));
                let bytes = self.memory.bytes(from)[..size].to_vec();
                self.memory.bytes(to)[..size].copy_from_slice(&bytes);
                self.log.meter.charge(size as u64 / 16)
            }
            _ => command.run().map_or(Ok(()), |(pipeline, _)| self.launch(pipeline, command)),
        }
    }

    fn launch(&mut self, index: usize, command: &Command) -> Result<(), Spent> {
        let (job, own) = (self.job, &self.job.pipelines[index]);
        let pipeline = command.arguments().map_or(Cow::Borrowed(own), |(_, arguments)| Cow::Owned(own.with(arguments)));
        self.left -= 1;
        let part = if self.left == 0 { 1.0 } else { 0.5 };
        self.log.is_unsure = !self.is_whole();
        if self.log.meter.share() > 1.0 {
            return Err(Spent);
        }
        if let (Command::Draw(draw), Some(state)) = (command, &pipeline.graphics) {
            let vertices = self.with_machine(&pipeline, [index, 0], |machine| draw::transform(machine, state, draw))?;
            return self
                .with_machine(&pipeline, [index, 1], |machine| draw::shade(machine, job, state, &vertices, part));
        }
        let groups = match command.groups() {
            Some(Groups::Direct(groups)) => groups,
            Some(Groups::Indirect { buffer, offset }) => {
                let words = self.memory.bytes(Resource::Buffer(buffer))[offset as usize..].as_chunks().0;
                [0, 1, 2].map(|axis| u32::from_le_bytes(words[axis]))
            }
            _ => [0; 3],
        };
        self.with_machine(&pipeline, [index, 0], |machine| dispatch(machine, groups, part))
    }

    fn with_machine<T>(
        &mut self,
        pipeline: &Pipeline,
        [index, stage]: [usize; 2],
        work: impl FnOnce(&mut Machine) -> T,
    ) -> T {
        let (Stage { kind, .. }, program) = &self.programs.0[index][stage];
        let width = match kind {
            StageKind::Compute => program.workgroup.iter().product::<u32>() as usize,
            _ => WAVE.max(program.subgroup_size.into()),
        };
        let views = self.memory.bind(self.job, pipeline, program, self.log.checks);
        let (trail, memory, log) = (&mut self.trails[index][stage], &mut self.memory, &mut self.log);
        let mut machine = Machine::new(Context { program, trail, memory, log, world: None }, views, width);
        let outcome = work(&mut machine);
        self.instructions += machine.steps;
        outcome
    }
}

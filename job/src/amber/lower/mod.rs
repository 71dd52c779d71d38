//! Declarations to a job. Each piece is checked as it is made, so that an error has its line.

mod data;
mod draws;

use std::collections::{BTreeSet, HashMap};

use super::ast::{Action, Ast, Statement, Work};
use super::expect::Expectation;
use super::lexer::Parsed;
use super::{Host, Problem, Script};
use crate::Job;
use crate::check;
use crate::ensure::ensure;
use crate::job::{self, Command, Descriptor, Resource, Shader, Topology};
use data::Home;

/// What `CLEAR` fills a pipeline's attachments with.
#[derive(Clone, Copy, PartialEq)]
struct ClearValues {
    color: [u32; 4],
    depth: f32,
    stencil: u32,
}

/// How a script's pipeline is run. Each way is one pipeline of the job.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variant {
    Compute,
    Rectangle(Topology),
    Array(Topology),
}

struct Lowering {
    ast: Ast,
    job: Job,
    /// The line of what is being lowered.
    line: usize,
    homes: Vec<Home>,
    variants: HashMap<(usize, Variant), usize>,
    clear_values: Vec<ClearValues>,
    checkpoints: Vec<Vec<Expectation>>,
    /// The commands so far, with repeats unrolled.
    steps: u64,
}

pub fn lower(mut ast: Ast, host: &mut dyn Host) -> Result<Script, Problem> {
    let statements = std::mem::take(&mut ast.statements);
    let (requirements, samplers) = (std::mem::take(&mut ast.requirements), std::mem::take(&mut ast.samplers));
    let mut lowering = Lowering {
        job: Job { requirements, samplers, ..Job::default() },
        line: 1,
        homes: Vec::new(),
        variants: HashMap::new(),
        clear_values: vec![ClearValues { color: [0; 4], depth: 1.0, stencil: 0 }; ast.pipelines.len()],
        checkpoints: Vec::new(),
        steps: 0,
        ast,
    };
    let commands = (lowering.place_data(&statements))
        .and_then(|()| lowering.compile_shaders(host))
        .and_then(|()| lowering.block(&statements, 1))
        .map_err(|message| Problem { line: lowering.line, message })?;
    let Lowering { job, ast, checkpoints, .. } = lowering;
    Ok(Script { job: Job { commands, ..job }, warnings: ast.warnings, checkpoints })
}

impl Lowering {
    /// Compiles each attached shader once, and points the stages at the job's modules.
    fn compile_shaders(&mut self, host: &mut dyn Host) -> Parsed {
        let mut compiled = HashMap::new();
        for pipeline in &mut self.ast.pipelines {
            for stage in &mut pipeline.base.stages {
                let passes = pipeline.passes.get(&stage.shader).cloned().unwrap_or_default();
                let (line, source) = &self.ast.shaders[stage.shader];
                let key = (stage.shader, passes);
                if !compiled.contains_key(&key) {
                    self.line = *line;
                    let words = host.compile(source, &key.1, &self.ast.virtual_files)?;
                    self.ast.budget.spend(4 * words.len() as u64)?;
                    self.job.shaders.push(Shader { name: source.name.clone(), words });
                }
                stage.shader = *compiled.entry(key).or_insert(self.job.shaders.len() - 1);
            }
        }
        Ok(())
    }

    /// Lowers statements that run `times` times.
    fn block(&mut self, statements: &[Statement], times: u32) -> Parsed<Vec<Command>> {
        let mut commands = Vec::new();
        for statement in statements {
            self.line = statement.line;
            let start = commands.len();
            self.statement(&statement.action, &mut commands)?;
            if !matches!(statement.action, Action::Repeat(..)) {
                commands[start..].iter().try_for_each(|command| check::command(&self.job, command))?;
                self.steps += (commands.len() - start) as u64 * u64::from(times);
                check::steps(self.steps)?;
            }
        }
        Ok(commands)
    }

    fn statement(&mut self, action: &Action, commands: &mut Vec<Command>) -> Parsed {
        match *action {
            Action::Run { pipeline, timed, ref work } => {
                commands.push(match *work {
                    Work::Dispatch(groups) => {
                        Command::Dispatch { pipeline: self.variant(pipeline, Variant::Compute)?, groups, timed }
                    }
                    _ => Command::Draw(job::Draw { timed, ..self.draw(pipeline, work)? }),
                });
                let written = self.ast.pipelines[pipeline].uses().filter(|&(_, _, writes)| writes);
                for (data, as_image, _) in written.collect::<BTreeSet<_>>() {
                    commands.extend(self.homes[data].mirror(as_image));
                }
            }
            Action::Clear(pipeline) => self.clear(pipeline, commands),
            Action::ClearColor(pipeline, color) => self.clear_values[pipeline].color = color,
            Action::ClearDepth(pipeline, depth) => self.clear_values[pipeline].depth = depth,
            Action::ClearStencil(pipeline, stencil) => self.clear_values[pipeline].stencil = stencil,
            Action::Copy { from, to } => commands.extend(self.copy(from, to)),
            Action::Expect(data, ref test) => {
                let expectation = self.expectation(data, test)?;
                match commands.last() {
                    Some(&Command::Checkpoint(last)) => self.checkpoints[last].push(expectation),
                    _ => {
                        commands.push(Command::Checkpoint(self.checkpoints.len()));
                        self.checkpoints.push(vec![expectation]);
                    }
                }
            }
            Action::Repeat(mut count, ref body) => {
                let sets_clear_values = body.iter().any(|statement| {
                    matches!(
                        statement.action,
                        Action::ClearColor(..) | Action::ClearDepth(..) | Action::ClearStencil(..)
                    )
                });
                // The first round may clear with values from before the loop, and the others with the body's.
                if sets_clear_values {
                    commands.extend(self.block(body, 1)?);
                    count -= 1;
                }
                let body = if count > 0 { self.block(body, count)? } else { Vec::new() };
                commands.extend((!body.is_empty()).then_some(Command::Repeat { count, commands: body }));
            }
        }
        Ok(())
    }

    fn clear(&self, pipeline: usize, commands: &mut Vec<Command>) {
        let ClearValues { color, depth, stencil } = self.clear_values[pipeline];
        let Some(state) = &self.ast.pipelines[pipeline].base.graphics else { return };
        for target in state.colors.iter().chain([&state.depth_stencil]).flatten() {
            let (home, level) = (self.homes[target.image], target.level);
            let image = home.image();
            let value = match self.job.images[image].format {
                format if !format.is_color() => [depth.into(), stencil.into(), 0.0, 0.0],
                format if format.is_integer() => color.map(f64::from),
                _ => color.map(|channel| f64::from(channel) / 255.0),
            };
            commands.push(Command::Clear { image, level, value });
            commands.extend(home.mirror(true));
        }
    }

    /// The job's pipeline for one way to run a script's pipeline.
    fn variant(&mut self, index: usize, variant: Variant) -> Parsed<usize> {
        if let Some(&known) = self.variants.get(&(index, variant)) {
            return Ok(known);
        }
        let source = &self.ast.pipelines[index];
        let mut pipeline = source.base.clone();
        self.ast.budget.spend(source.cost())?;
        for descriptor in pipeline.bindings.iter_mut().flat_map(|binding| &mut binding.descriptors) {
            match descriptor {
                Descriptor::Buffer { buffer, .. }
                | Descriptor::Texels { buffer, .. }
                | Descriptor::TexelRange { buffer, .. } => *buffer = self.homes[*buffer].buffer(),
                Descriptor::Image { image, .. } => *image = self.homes[*image].image(),
                Descriptor::Sampler(_) => {}
            }
        }
        if let Some(data) = source.push_constants {
            let home = self.homes[data];
            let name = self.job.name(Resource::Buffer(home.buffer()));
            ensure!(!home.is_written, "the script writes {name}, so it cannot hold push constants, which are fixed");
            let bytes = &self.job.buffers[home.buffer()].data;
            self.ast.budget.spend(bytes.len() as u64)?;
            pipeline.push_constants = bytes.clone();
            pipeline.push_pointers = self.job.buffers[home.buffer()].pointers.clone();
        }
        if let Variant::Rectangle(topology) | Variant::Array(topology) = variant {
            self.graphics(&mut pipeline, topology, variant == Variant::Rectangle(topology))?;
        }
        let [width, ..] = check::pipeline(&self.job, &pipeline)?[0].workgroup_size;
        // Some conformance scripts ask for this, which Vulkan forbids on every device.
        if width % 2 == 1 && std::mem::take(&mut pipeline.stages[0].full_subgroups) {
            let message = format!("FULLY_POPULATED is ignored: no subgroup size divides a workgroup {width} wide");
            self.ast.warnings.push(Problem { line: self.ast.pipelines[index].line, message });
        }
        self.variants.insert((index, variant), self.job.pipelines.len());
        self.job.pipelines.push(pipeline);
        Ok(self.job.pipelines.len() - 1)
    }
}

//! Writes a job as AmberScript.

macro_rules! say {
    ($writer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $writer.lines.push(line);
    }};
}

mod graphics;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use crate::job::*;
use crate::{integer, reflect};

/// Lines of a script, and the resources that they name.
struct Writer<'a> {
    job: &'a Job,
    lines: Vec<String>,
    used: BTreeSet<Resource>,
    addresses: &'a AddressMap,
}

/// One pipeline of the script. What a job's commands name, such as vertex buffers, a script's pipelines do.
#[derive(PartialEq)]
struct Run<'a> {
    pipeline: usize,
    arguments: Option<&'a Arguments>,
    vertex_buffers: &'a [usize],
    indices: Option<(usize, u32)>,
}

impl<'a> Run<'a> {
    fn of(command: &'a Command) -> Option<Self> {
        let arguments = command.arguments().map(|(_, arguments)| arguments);
        match *command {
            Command::Dispatch { pipeline, .. } | Command::Step(Step { pipeline, .. }) => {
                Some(Run { pipeline, arguments, vertex_buffers: &[], indices: None })
            }
            Command::Draw(Draw { pipeline, ref vertex_buffers, indices, .. }) => {
                Some(Run { pipeline, arguments, vertex_buffers, indices })
            }
            _ => None,
        }
    }
}

/// Each command once, with those of a repeat in its place.
fn flat(commands: &[Command]) -> Vec<&Command> {
    let nested = commands.iter().flat_map(|command| match command {
        Command::Repeat { commands, .. } => flat(commands),
        _ => vec![command],
    });
    nested.collect()
}

/// `OneMinusSrcAlpha` as `one_minus_src_alpha`: Amber's keywords are Vulkan's names.
fn keyword(value: impl Debug) -> String {
    let separated = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
    format!("{value:?}").chars().flat_map(separated).skip(1).collect()
}

fn unsupported(what: &str) -> String {
    format!("{what} cannot be written as AmberScript")
}

/// `DATA ... END`, eight values to a line.
fn data(values: impl Iterator<Item = String>) -> String {
    let values: Vec<_> = values.collect();
    values.chunks(8).fold("DATA\n".to_owned(), |text, line| text + "  " + line.join(" ").as_str() + "\n") + "END"
}

/// The bytes of the integers that these are written as, unless they are indices.
fn plain_width(bytes: &[u8]) -> usize {
    if bytes.len().is_multiple_of(4) { 4 } else { 1 }
}

fn buffer(name: &str, bytes: &[u8], width: usize) -> String {
    let values: Vec<_> = bytes.chunks(width).map(integer::from_le_bytes).collect();
    let contents = match values[..] {
        [first, _, ..] if values.iter().all(|&value| value == first) => format!("SIZE {} FILL {first}", values.len()),
        _ => data(values.iter().map(u64::to_string)),
    };
    format!("BUFFER {name} DATA_TYPE uint{} {contents}", 8 * width)
}

/// A stage's `SUBGROUP` block, if it sets anything.
fn subgroup(stage: &Stage) -> Option<String> {
    let size = stage.subgroup_size.map(|size| match size {
        SubgroupSize::Exactly(size) => size.to_string(),
        _ => keyword(size).to_uppercase(),
    });
    let mut settings = size.map(|size| format!("    REQUIRED_SIZE {size}\n")).unwrap_or_default();
    settings.extend(stage.full_subgroups.then_some("    FULLY_POPULATED on\n"));
    settings.extend(stage.varying_subgroup_size.then_some("    VARYING_SIZE on\n"));
    (!settings.is_empty()).then(|| format!("\n  SUBGROUP shader{}\n{settings}  END", stage.shader))
}

/// Writes a job as a script, or says what of it a script cannot hold.
///
/// `assembly` has the text of each shader. Each of `expected` is a buffer, a byte offset in it, and the word that is to
/// be there in the end.
pub fn write(
    job: &Job,
    assembly: &[String],
    comment: &str,
    expected: &[(usize, usize, u32)],
) -> Result<String, String> {
    let addresses = &job.address_map();
    let addressed = job.buffers.iter().enumerate().filter(|(_, buffer)| buffer.address.is_some());
    let used = addressed.map(|(index, _)| Resource::Buffer(index)).collect();
    let mut body = Writer { job, lines: Vec::new(), used, addresses };
    let mut runs = Vec::new();
    for run in flat(&job.commands).into_iter().filter_map(Run::of) {
        if !runs.contains(&run) {
            runs.push(run);
        }
    }
    body.targets();
    for (index, run) in runs.iter().enumerate() {
        body.pipeline(index, run)?;
    }
    body.commands(&job.commands, &runs)?;
    let width = |index: usize| {
        let indices = runs.iter().filter_map(|run| run.indices).find(|&(buffer, _)| buffer == index);
        indices.map_or_else(|| plain_width(&job.buffers[index].data), |(_, width)| width as usize)
    };
    for &(index, offset, word) in expected {
        let bytes = word.to_le_bytes();
        let values: Vec<_> = bytes.chunks(width(index)).map(|part| integer::from_le_bytes(part).to_string()).collect();
        say!(body, "EXPECT {} IDX {offset} EQ {}", body.name(Resource::Buffer(index)), values.join(" "));
    }

    let mut head = Writer { job, lines: vec!["#!amber".into()], used: BTreeSet::new(), addresses };
    head.lines.extend(comment.lines().map(|line| format!("# {line}")));
    for requirement in &job.requirements {
        match requirement {
            Requirement::Feature(name) => say!(head, "DEVICE_FEATURE {name}"),
            Requirement::Extension(name) => say!(head, "DEVICE_EXTENSION {name}"),
            Requirement::InstanceExtension(name) => say!(head, "INSTANCE_EXTENSION {name}"),
            _ => {}
        }
    }
    let stages: BTreeMap<_, _> =
        job.pipelines.iter().flat_map(|p| &p.stages).map(|stage| (stage.shader, stage.kind)).collect();
    for (index, kind) in stages {
        let words = &job.shaders[index].words;
        let (minor, assembly) = (words[1] >> 8 & 0xff, &assembly[index]);
        let kind = if head.is_multi(index) { "multi".into() } else { keyword(kind) };
        say!(head, "\nSHADER {kind} shader{index} SPIRV-ASM TARGET_ENV spv1.{minor}\n{assembly}END\n");
    }
    for &resource in &body.used {
        let name = head.name(resource);
        match resource {
            Resource::Buffer(index) => head.lines.push(buffer(&name, &job.buffers[index].data, width(index))),
            Resource::Image(index) => head.image(&name, &job.images[index])?,
        }
    }
    for &resource in &body.used {
        if let Resource::Buffer(index) = resource {
            let name = head.name(resource);
            head.pointers(&name, &job.buffers[index].data, &job.buffers[index].pointers);
        }
    }
    for (index, sampler) in job.samplers.iter().enumerate() {
        head.sampler(index, sampler);
    }
    Ok([head.lines, body.lines].concat().join("\n") + "\n")
}

impl Writer<'_> {
    fn name(&mut self, resource: Resource) -> String {
        self.used.insert(resource);
        let word: String = self.job.name(resource).chars().filter(|c| c.is_ascii_alphabetic() || *c == '_').collect();
        match resource {
            Resource::Buffer(index) => format!("{word}_b{index}"),
            Resource::Image(index) => format!("{word}_i{index}"),
        }
    }

    fn pointers(&mut self, holder: &str, bytes: &[u8], offsets: &[u64]) {
        for &at in offsets {
            if let Some((target, offset)) = self.addresses.find(integer::from_le_bytes(&bytes[at as usize..][..8])) {
                say!(self, "ADDRESS {} OFFSET {offset} IN {holder} AT {at}", self.name(Resource::Buffer(target)));
            }
        }
    }

    fn image(&mut self, name: &str, image: &Image) -> Result<(), String> {
        let [width, height, depth] = image.size;
        let mut shape = match image.kind {
            ImageKind::D1 => format!("DIM_1D WIDTH {width}"),
            ImageKind::D2 => format!("DIM_2D WIDTH {width} HEIGHT {height}"),
            ImageKind::D3 => format!("DIM_3D WIDTH {width} HEIGHT {height} DEPTH {depth}"),
            _ => return Err(unsupported("a cube or array image")),
        };
        let element = image.format.element();
        let mut first_level = image.data.clone();
        first_level.resize(image.level_texels(0) as usize * element.stride, 0);
        let texels = first_level.chunks_exact(element.stride);
        let is_packed = image.format.is_packed();
        let values = texels.flat_map(|texel| match is_packed {
            true => vec![integer::from_le_bytes(texel).to_string()],
            false => element.fields.iter().map(|field| field.get(texel).to_string()).collect(),
        });
        shape.extend((image.data.iter().any(|&byte| byte != 0)).then(|| format!(" {}", data(values))));
        let levels = if image.levels > 1 { format!(" MIP_LEVELS {}", image.levels) } else { String::new() };
        let samples = if image.samples > 1 { format!(" SAMPLES {}", image.samples) } else { String::new() };
        say!(self, "IMAGE {name} FORMAT {}{levels}{samples} {shape}", image.format);
        Ok(())
    }

    fn sampler(&mut self, index: usize, sampler: &Sampler) {
        let [mag, min] = [sampler.mag_filter, sampler.min_filter].map(keyword);
        let [u, v, w] = sampler.address_modes.map(keyword);
        let mut text =
            format!("SAMPLER sampler{index} MAG_FILTER {mag} MIN_FILTER {min} ADDRESS_MODE_U {u} ADDRESS_MODE_V {v}");
        text += &format!(" ADDRESS_MODE_W {w} BORDER_COLOR {}", keyword(sampler.border_color));
        text += &format!(" MIN_LOD {:?} MAX_LOD {:?}", sampler.min_lod, sampler.max_lod);
        text.extend(sampler.unnormalized_coordinates.then_some(" UNNORMALIZED_COORDS"));
        text.extend(sampler.compare.map(|op| format!(" COMPARE on COMPARE_OP {}", keyword(op))));
        self.lines.push(text);
    }

    /// Whether the job runs the module as several stages.
    fn is_multi(&self, shader: usize) -> bool {
        let stages = self.job.pipelines.iter().flat_map(|pipeline| &pipeline.stages);
        stages.filter(|stage| stage.shader == shader).map(|stage| stage.kind).collect::<BTreeSet<_>>().len() > 1
    }

    fn attach(&self, stage: &Stage) -> String {
        let mut text = format!("  ATTACH shader{}", stage.shader);
        text.extend(self.is_multi(stage.shader).then(|| format!(" TYPE {}", keyword(stage.kind))));
        text.extend((stage.entry != "main").then(|| format!(" ENTRY_POINT {}", stage.entry)));
        text
    }

    fn pipeline(&mut self, index: usize, run: &Run) -> Result<(), String> {
        let pipeline = &self.job.pipelines[run.pipeline].with(run.arguments.unwrap_or(&Arguments::default()));
        let (mut bound, mut pushes, mut attached) = (BTreeSet::new(), false, Vec::new());
        for stage in &pipeline.stages {
            let interface =
                reflect::reflect(&self.job.shaders[stage.shader].words, Some(&stage.entry), &BTreeMap::new())
                    .map_err(|error| error.to_string())?;
            bound.extend(interface.bindings.iter().map(|binding| (binding.set, binding.binding)));
            pushes |= interface.push_constants.is_some();
            let mut text = self.attach(stage);
            for (id, bytes) in
                stage.specialization.iter().filter(|(id, _)| interface.spec_constants.iter().any(|c| c.id == *id))
            {
                let value = integer::from_le_bytes(bytes);
                text += &format!(" SPECIALIZE {id} AS uint{} {value}", 8 * bytes.len());
            }
            text.extend(subgroup(stage));
            attached.push(text);
        }
        if pushes {
            self.lines.push(buffer(
                &format!("push{index}"),
                &pipeline.push_constants,
                plain_width(&pipeline.push_constants),
            ));
            self.pointers(&format!("push{index}"), &pipeline.push_constants, &pipeline.push_pointers);
            attached.push(format!("  BIND BUFFER push{index} AS push_constant"));
        }
        say!(self, "\nPIPELINE {} pipeline{index}", if pipeline.graphics.is_some() { "graphics" } else { "compute" });
        self.lines.extend(attached);
        for binding in pipeline.bindings.iter().filter(|binding| bound.contains(&(binding.set, binding.binding))) {
            self.binding(binding)?;
        }
        if let Some(graphics) = &pipeline.graphics {
            self.graphics(graphics, run)?;
        }
        say!(self, "END\n");
        Ok(())
    }

    fn binding(&mut self, binding: &Binding) -> Result<(), String> {
        let (mut names, mut sampled, mut level) = (Vec::new(), String::new(), String::new());
        let mut parts = Vec::new();
        for descriptor in &binding.descriptors {
            names.push(match *descriptor {
                Descriptor::Buffer { buffer, offset, range, dynamic_offset } => {
                    parts.push([dynamic_offset.into(), offset.into(), range.map_or(-1, i128::from)]);
                    self.name(Resource::Buffer(buffer))
                }
                Descriptor::Image { image, base_level, sampler } => {
                    sampled = sampler.map(|index| format!(" SAMPLER sampler{index}")).unwrap_or_default();
                    level = if base_level > 0 { format!(" BASE_MIP_LEVEL {base_level}") } else { String::new() };
                    self.name(Resource::Image(image))
                }
                Descriptor::Sampler(index) => format!("sampler{index}"),
                _ => return Err(unsupported("a texel buffer")),
            });
        }
        let (what, kind) = match binding.kind {
            DescriptorKind::Sampler => ("SAMPLER", String::new()),
            kind => ("BUFFER", format!(" AS {}", keyword(kind).replace("_buffer", ""))),
        };
        let mut ranges = String::new();
        for (at, (word, default)) in
            [("OFFSET", 0), ("DESCRIPTOR_OFFSET", 0), ("DESCRIPTOR_RANGE", -1)].into_iter().enumerate()
        {
            if kind.ends_with("_dynamic") && at == 0 || parts.iter().any(|part| part[at] != default) {
                ranges += &format!(" {word}");
                ranges.extend(parts.iter().map(|part| format!(" {}", part[at])));
            }
        }
        let (array, names) = (if names.len() > 1 { "_ARRAY" } else { "" }, names.join(" "));
        say!(
            self,
            "  BIND {what}{array} {names}{kind}{sampled} DESCRIPTOR_SET {} BINDING {}{level}{ranges}",
            binding.set,
            binding.binding
        );
        Ok(())
    }

    fn commands(&mut self, commands: &[Command], runs: &[Run]) -> Result<(), String> {
        for command in commands {
            let pipeline = Run::of(command).and_then(|run| runs.iter().position(|other| *other == run)).unwrap_or(0);
            let run = |timed| format!("RUN {}pipeline{pipeline}", if timed { "TIMED_EXECUTION " } else { "" });
            match *command {
                Command::Dispatch { groups: [x, y, z], timed, .. }
                | Command::Step(Step { groups: Groups::Direct([x, y, z]), timed, .. }) => {
                    say!(self, "{} {x} {y} {z}", run(timed))
                }
                Command::Step(_) => return Err(unsupported("an indirect dispatch")),
                Command::Draw(ref draw) => say!(self, "{} {}", run(draw.timed), graphics::draw(self.job, draw)),
                Command::Clear { image, level, value } => self.clear(image, level, value)?,
                Command::Copy { from, to } => say!(self, "COPY {} TO {}", self.name(from), self.name(to)),
                Command::Repeat { count, ref commands } => {
                    say!(self, "REPEAT {count}");
                    self.commands(commands, runs)?;
                    say!(self, "END");
                }
                Command::Checkpoint(_) => {}
            }
        }
        Ok(())
    }
}

//! Writes a job as AmberScript.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use spvhone_backend::frontend;
use spvhone_runtime::job::*;
use spvhone_runtime::{integer, reflect};

use crate::Error;

/// Lines of a script, and the resources that they name.
struct Writer<'a> {
    job: &'a Job,
    lines: Vec<String>,
    used: BTreeSet<Resource>,
}

macro_rules! say {
    ($writer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $writer.lines.push(line);
    }};
}

/// `OneMinusSrcAlpha` as `one_minus_src_alpha`: Amber's keywords are Vulkan's names.
fn keyword(value: impl Debug) -> String {
    let separated = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
    format!("{value:?}").chars().flat_map(separated).skip(1).collect()
}

fn unsupported(what: &str) -> Error {
    Error::Unsupported(format!("{what} cannot be written as AmberScript"))
}

/// `DATA ... END`, eight values to a line.
fn data(values: impl Iterator<Item = String>) -> String {
    let values: Vec<_> = values.collect();
    values.chunks(8).fold("DATA\n".to_owned(), |text, line| text + "  " + line.join(" ").as_str() + "\n") + "END"
}

fn buffer(name: &str, bytes: &[u8]) -> String {
    let (ty, values): (_, Vec<u32>) = match bytes.as_chunks() {
        (words, []) => ("uint32", words.iter().copied().map(u32::from_le_bytes).collect()),
        _ => ("uint8", bytes.iter().copied().map(u32::from).collect()),
    };
    let contents = match values[..] {
        [first, _, ..] if values.iter().all(|&value| value == first) => format!("SIZE {} FILL {first}", values.len()),
        _ => data(values.iter().map(u32::to_string)),
    };
    format!("BUFFER {name} DATA_TYPE {ty} {contents}")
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

/// The script. Each of `expected` is a buffer, a byte offset in it, and the word that is to be there in the end.
pub fn write(job: &Job, comment: &str, expected: &[(usize, usize, u32)]) -> Result<String, Error> {
    let mut body = Writer { job, lines: Vec::new(), used: BTreeSet::new() };
    for (index, pipeline) in job.pipelines.iter().enumerate() {
        body.pipeline(index, pipeline)?;
    }
    body.commands(&job.commands)?;
    for &(index, offset, word) in expected {
        // In the type that `buffer` declares.
        let values = match job.buffers[index].data.len().is_multiple_of(4) {
            true => word.to_string(),
            false => word.to_le_bytes().map(|byte| byte.to_string()).join(" "),
        };
        say!(body, "EXPECT {} IDX {offset} EQ {values}", body.name(Resource::Buffer(index)));
    }

    let mut head = Writer { job, lines: vec!["#!amber".into()], used: BTreeSet::new() };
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
        let (minor, assembly) = (words[1] >> 8 & 0xff, frontend::disassemble(words)?);
        say!(head, "\nSHADER {} shader{index} SPIRV-ASM TARGET_ENV spv1.{minor}\n{assembly}END\n", keyword(kind));
    }
    for &resource in &body.used {
        let name = head.name(resource);
        match resource {
            Resource::Buffer(index) => head.lines.push(buffer(&name, &job.buffers[index].data)),
            Resource::Image(index) => head.image(&name, &job.images[index])?,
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

    fn image(&mut self, name: &str, image: &Image) -> Result<(), Error> {
        let [width, height, depth] = image.size;
        let mut shape = match image.kind {
            ImageKind::D1 => format!("DIM_1D WIDTH {width}"),
            ImageKind::D2 => format!("DIM_2D WIDTH {width} HEIGHT {height}"),
            ImageKind::D3 => format!("DIM_3D WIDTH {width} HEIGHT {height} DEPTH {depth}"),
            _ => return Err(unsupported("a cube or array image")),
        };
        let element = image.format.element();
        let texels = image.data.chunks_exact(element.stride).take(image.level_texels(0) as usize);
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

    fn pipeline(&mut self, index: usize, pipeline: &Pipeline) -> Result<(), Error> {
        let (mut bound, mut pushes, mut attached) = (BTreeSet::new(), false, Vec::new());
        for stage in &pipeline.stages {
            let interface =
                reflect::reflect(&self.job.shaders[stage.shader].words, Some(&stage.entry), &BTreeMap::new())?;
            bound.extend(interface.bindings.iter().map(|binding| (binding.set, binding.binding)));
            pushes |= interface.push_constants.is_some();
            let mut text = format!("  ATTACH shader{}", stage.shader);
            text.extend((stage.entry != "main").then(|| format!(" ENTRY_POINT {}", stage.entry)));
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
            self.lines.push(buffer(&format!("push{index}"), &pipeline.push_constants));
            attached.push(format!("  BIND BUFFER push{index} AS push_constant"));
        }
        say!(self, "\nPIPELINE {} pipeline{index}", if pipeline.graphics.is_some() { "graphics" } else { "compute" });
        self.lines.extend(attached);
        for binding in pipeline.bindings.iter().filter(|binding| bound.contains(&(binding.set, binding.binding))) {
            self.binding(binding)?;
        }
        if let Some(graphics) = &pipeline.graphics {
            self.graphics(graphics)?;
        }
        say!(self, "END\n");
        Ok(())
    }

    fn binding(&mut self, binding: &Binding) -> Result<(), Error> {
        let (mut names, mut sampled, mut level) = (Vec::new(), String::new(), String::new());
        for descriptor in &binding.descriptors {
            names.push(match *descriptor {
                Descriptor::Buffer { buffer, offset: 0, range: None, dynamic_offset: 0 } => {
                    self.name(Resource::Buffer(buffer))
                }
                Descriptor::Image { image, base_level, sampler } => {
                    sampled = sampler.map(|index| format!(" SAMPLER sampler{index}")).unwrap_or_default();
                    level = if base_level > 0 { format!(" BASE_MIP_LEVEL {base_level}") } else { String::new() };
                    self.name(Resource::Image(image))
                }
                Descriptor::Sampler(index) => format!("sampler{index}"),
                _ => return Err(unsupported("a texel buffer, or a part of a buffer,")),
            });
        }
        let (what, kind) = match binding.kind {
            DescriptorKind::Sampler => ("SAMPLER", String::new()),
            DescriptorKind::UniformBuffer | DescriptorKind::UniformBufferDynamic => ("BUFFER", " AS uniform".into()),
            DescriptorKind::StorageBuffer | DescriptorKind::StorageBufferDynamic => ("BUFFER", " AS storage".into()),
            kind => ("BUFFER", format!(" AS {}", keyword(kind))),
        };
        let (array, names) = (if names.len() > 1 { "_ARRAY" } else { "" }, names.join(" "));
        say!(
            self,
            "  BIND {what}{array} {names}{kind}{sampled} DESCRIPTOR_SET {} BINDING {}{level}",
            binding.set,
            binding.binding
        );
        Ok(())
    }

    /// The state of a draw over the whole frame.
    fn graphics(&mut self, graphics: &Graphics) -> Result<(), Error> {
        let mut plain = Graphics::new(graphics.size, &[]);
        (plain.colors, plain.depth_stencil) = (graphics.colors.clone(), graphics.depth_stencil);
        (plain.depth.test, plain.depth.write) = (graphics.depth_stencil.is_some(), graphics.depth_stencil.is_some());
        if plain != *graphics {
            return Err(unsupported("a draw with vertex data or fixed-function state"));
        }
        say!(self, "  FRAMEBUFFER_SIZE {} {}", graphics.size[0], graphics.size[1]);
        for (location, target) in graphics.colors.iter().enumerate().filter_map(|(at, target)| Some((at, (*target)?))) {
            say!(self, "  BIND BUFFER {} AS color LOCATION {location}", self.name(Resource::Image(target.image)));
        }
        if let Some(target) = graphics.depth_stencil {
            say!(self, "  BIND BUFFER {} AS depth_stencil", self.name(Resource::Image(target.image)));
            say!(self, "  DEPTH\n    TEST on\n    WRITE on\n    COMPARE_OP always\n  END");
        }
        Ok(())
    }

    fn commands(&mut self, commands: &[Command]) -> Result<(), Error> {
        for command in commands {
            match command {
                Command::Dispatch { pipeline, groups: [x, y, z], .. } => {
                    say!(self, "RUN pipeline{pipeline} {x} {y} {z}")
                }
                Command::Draw(Draw { pipeline, first, count, .. }) => {
                    say!(self, "RUN pipeline{pipeline} DRAW_ARRAY AS TRIANGLE_LIST START_IDX {first} COUNT {count}");
                }
                Command::Copy { from, to } => say!(self, "COPY {} TO {}", self.name(*from), self.name(*to)),
                Command::Repeat { count, commands } => {
                    say!(self, "REPEAT {count}");
                    self.commands(commands)?;
                    say!(self, "END");
                }
                Command::Checkpoint(_) => {}
                _ => return Err(unsupported("a clear")),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// The job with this image and subgroup setting, the script that is written for it, and its job.
    fn round_trip(image: &str, subgroup: &str, expected: &[(usize, usize, u32)]) -> (Job, String, Job) {
        let text = format!(
            "#!amber
            SHADER compute main GLSL
            #version 450
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer Data {{ float data[]; }};
            layout(binding = 1) uniform sampler2D picture;
            void main() {{ data[0] = texelFetch(picture, ivec2(0), 0).x; }}
            END
            BUFFER data DATA_TYPE uint8 DATA 1 2 3 4 5 END
            IMAGE picture {image}
            SAMPLER nearest
            PIPELINE compute main
              ATTACH main
              SUBGROUP main
                {subgroup}
              END
              BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
              BIND BUFFER picture AS combined_image_sampler SAMPLER nearest DESCRIPTOR_SET 0 BINDING 1
            END
            RUN main 1 1 1"
        );
        let load = |text: &str| crate::script::parse("a.amber".as_ref(), text).unwrap().job;
        let job = load(&text);
        let written = write(&job, "", expected).unwrap();
        let again = load(&written);
        (job, written, again)
    }

    const PLAIN: &str = "FORMAT R8_UNORM WIDTH 2 DATA 1 2 END";

    #[rstest]
    #[case("FORMAT R16G16_SFLOAT WIDTH 2 DATA 0.1 -2 inf 65504 END")]
    #[case("FORMAT A2B10G10R10_UNORM_PACK32 WIDTH 2 DATA 0xc0100803 7 END")]
    #[case("FORMAT B10G11R11_UFLOAT_PACK32 WIDTH 1 DATA 0x72003c0 END")]
    fn texels_are_kept(#[case] image: &str) {
        let (job, _, again) = round_trip(image, "", &[]);
        assert_eq!(again.images[0].data, job.images[0].data);
    }

    #[rstest]
    #[case("REQUIRED_SIZE 8")]
    #[case("REQUIRED_SIZE MAX FULLY_POPULATED on")]
    #[case("VARYING_SIZE on")]
    fn subgroup_settings_are_kept(#[case] subgroup: &str) {
        let (job, _, again) = round_trip(PLAIN, subgroup, &[]);
        assert_eq!(again.pipelines[0].stages, job.pipelines[0].stages);
    }

    #[test]
    fn a_buffer_of_bytes_is_expected_in_bytes() {
        let (_, written, _) = round_trip(PLAIN, "", &[(0, 0, 0x0403_0201)]);
        assert!(written.contains("IDX 0 EQ 1 2 3 4\n"), "{written}");
    }
}

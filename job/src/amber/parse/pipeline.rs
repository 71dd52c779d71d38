//! `PIPELINE` and `DERIVE_PIPELINE`: shaders, bindings, attachments and vertex data.

use super::{MAX_ITEMS, Parser, STAGES, unknown_command};
use crate::Format;
use crate::amber::ast::{Data, Pipeline};
use crate::amber::lexer::{Parsed, quote, unexpected};
use crate::amber::types::{DataType, Layout, encode};
use crate::ensure::ensure;
use crate::job::{self, Attachment, Attribute, Binding, Descriptor, DescriptorKind, Graphics, Stage, SubgroupSize};

/// More than any device has.
const MAX_LOCATION: u32 = 255;

#[derive(Clone, Copy)]
enum Role {
    Color,
    DepthStencil,
    Resolve,
    PushConstant,
    Descriptor(DescriptorKind),
}

const ROLES: [(&str, Role); 13] = [
    ("uniform", Role::Descriptor(DescriptorKind::UniformBuffer)),
    ("storage", Role::Descriptor(DescriptorKind::StorageBuffer)),
    ("uniform_dynamic", Role::Descriptor(DescriptorKind::UniformBufferDynamic)),
    ("storage_dynamic", Role::Descriptor(DescriptorKind::StorageBufferDynamic)),
    ("uniform_texel_buffer", Role::Descriptor(DescriptorKind::UniformTexelBuffer)),
    ("storage_texel_buffer", Role::Descriptor(DescriptorKind::StorageTexelBuffer)),
    ("storage_image", Role::Descriptor(DescriptorKind::StorageImage)),
    ("sampled_image", Role::Descriptor(DescriptorKind::SampledImage)),
    ("combined_image_sampler", Role::Descriptor(DescriptorKind::CombinedImageSampler)),
    ("push_constant", Role::PushConstant),
    ("color", Role::Color),
    ("depth_stencil", Role::DepthStencil),
    ("resolve", Role::Resolve),
];

impl Pipeline {
    pub(super) fn graphics(&mut self) -> Parsed<&mut Graphics> {
        self.base.graphics.as_mut().ok_or_else(|| "this is for graphics pipelines only".into())
    }
}

impl<'a> Parser<'a> {
    pub(super) fn pipeline(&mut self) -> Parsed {
        let draws = self.lexer.choice(&[("compute", false), ("graphics", true)])?;
        let name = self.pipelines.fresh(&mut self.lexer)?;
        let mut base = job::Pipeline::new(name, Vec::new());
        base.graphics = draws.then(|| Graphics { patch_control_points: 3, ..Graphics::new([250, 250], &[]) });
        let face = job::Stencil { compare_mask: u32::MAX, write_mask: u32::MAX, ..Default::default() };
        let pipeline = Pipeline {
            line: self.lexer.line,
            base,
            passes: Default::default(),
            push_constants: None,
            vertex_data: Vec::new(),
            index_data: None,
            resolves: Vec::new(),
            stencil: (false, [face; 2]),
        };
        self.pipeline_body(name, pipeline)
    }

    pub(super) fn derived_pipeline(&mut self) -> Parsed {
        let name = self.pipelines.fresh(&mut self.lexer)?;
        self.lexer.keyword("FROM")?;
        let mut pipeline = self.ast.pipelines[self.pipelines.find(&mut self.lexer)?].clone();
        (pipeline.line, pipeline.base.name) = (self.lexer.line, name.into());
        self.pipeline_body(name, pipeline)
    }

    fn pipeline_body(&mut self, name: &'a str, mut pipeline: Pipeline) -> Parsed {
        self.lexer.end_of_line()?;
        while let Some(word) = self.lexer.next_in_block(pipeline.line)? {
            match word {
                "ATTACH" => self.attach(&mut pipeline)?,
                "SHADER_OPTIMIZATION" => self.optimization(&mut pipeline)?,
                "SUBGROUP" => self.subgroup(&mut pipeline)?,
                "BIND" => self.bind(&mut pipeline)?,
                "VERTEX_DATA" => self.vertex_data(&mut pipeline)?,
                "INDEX_DATA" => pipeline.index_data = Some(self.data.find(&mut self.lexer)?),
                "FRAMEBUFFER_SIZE" => {
                    // Amber takes it in compute pipelines too.
                    let size = [self.lexer.positive()?, self.lexer.positive()?];
                    pipeline.base.graphics.iter_mut().for_each(|state| state.size = size);
                }
                "VIEWPORT" => self.viewport(pipeline.graphics()?)?,
                "POLYGON_MODE" => self.polygon_mode(pipeline.graphics()?)?,
                "PATCH_CONTROL_POINTS" => pipeline.graphics()?.patch_control_points = self.lexer.positive()?,
                "DEPTH" => self.depth(&mut pipeline.graphics()?.depth)?,
                "STENCIL" => self.stencil(&mut pipeline.stencil)?,
                "BLEND" => self.blend(pipeline.graphics()?)?,
                _ => return Err(unknown_command(word, &format!("in the pipeline of line {}", pipeline.line))),
            }
            self.lexer.end_of_line()?;
        }
        self.finish_graphics(&mut pipeline)?;
        self.ast.budget.spend(pipeline.cost())?;
        self.pipelines.indices.insert(name, self.ast.pipelines.len());
        self.ast.pipelines.push(pipeline);
        Ok(())
    }

    /// Settles what depends on the whole pipeline: the default target, the resolves, and the attachments' sizes.
    fn finish_graphics(&mut self, pipeline: &mut Pipeline) -> Parsed {
        let Some(state) = &mut pipeline.base.graphics else { return Ok(()) };
        let data = &mut self.ast.data;
        state.stencil = pipeline.stencil.0.then_some(pipeline.stencil.1);
        if state.colors.is_empty() {
            let image = *self.data.indices.entry("framebuffer").or_insert_with(|| {
                data.push(Data::new("framebuffer", pipeline.line, DataType::of_format(Format::B8G8R8A8_UNORM)));
                data.len() - 1
            });
            state.colors.push(Some(Attachment { image, level: 0 }));
        }
        let mut resolves = pipeline.resolves.iter().map(|&image| Attachment { image, level: 0 });
        if resolves.len() > 0 {
            let multisampled = |color: &Option<Attachment>| color.filter(|color| data[color.image].samples > 1);
            state.resolves =
                state.colors.iter().map(|color| multisampled(color).and_then(|_| resolves.next())).collect();
            ensure!(resolves.len() == 0, "the pipeline has more resolve targets than multisampled colour attachments");
        }
        for target in state.attachments() {
            let data = &mut data[target.image];
            if !std::mem::replace(&mut data.is_target, true) {
                let [width, height] = state.size.map(|length| length.saturating_mul(1 << target.level));
                let paid = data.byte_size();
                data.resize([width, height, 1]);
                self.ast.budget.spend(data.byte_size().saturating_sub(paid))?;
            }
        }
        Ok(())
    }

    fn attach(&mut self, pipeline: &mut Pipeline) -> Parsed {
        let shader = self.shaders.find(&mut self.lexer)?;
        let kind =
            if self.lexer.eat("TYPE") { self.lexer.choice(&STAGES[..6])? } else { self.ast.shaders[shader].1.stage };
        let mut stage = Stage::new(kind.ok_or("a multi shader needs a TYPE")?, shader, "main");
        if self.lexer.eat("ENTRY_POINT") {
            stage.entry = self.lexer.word("the entry point's name")?.into();
        }
        while self.lexer.eat("SPECIALIZE") {
            let id = self.lexer.uint()?;
            self.lexer.keyword("AS")?;
            let ty = DataType::named(self.lexer.word("a type")?, Layout::Std430)?;
            let [field] = ty.element.fields[..] else { return Err("a spec constant is one number".into()) };
            let bytes = encode(&field, self.lexer.value()?)?.to_le_bytes()[..field.bits as usize / 8].to_vec();
            stage.specialization.retain(|(other, _)| *other != id);
            ensure!(stage.specialization.len() < MAX_ITEMS, "a shader may have at most {MAX_ITEMS} spec constants");
            stage.specialization.push((id, bytes));
        }
        // A derived pipeline replaces its parent's shader.
        pipeline.base.stages.retain(|other| other.kind != stage.kind);
        pipeline.base.stages.push(stage);
        Ok(())
    }

    fn attached(&mut self, pipeline: &Pipeline) -> Parsed<usize> {
        let shader = self.shaders.find(&mut self.lexer)?;
        let name = &self.ast.shaders[shader].1.name;
        ensure!(pipeline.base.stages.iter().any(|stage| stage.shader == shader), "{name} is not attached above");
        Ok(shader)
    }

    fn optimization(&mut self, pipeline: &mut Pipeline) -> Parsed {
        let (start, shader, mut passes) = (self.lexer.line, self.attached(pipeline)?, Vec::new());
        while let Some(pass) = self.lexer.next_in_block(start)? {
            ensure!(passes.len() < MAX_ITEMS && pass.len() <= 256, "{} is one pass too many or too long", quote(pass));
            passes.push(pass.into());
        }
        pipeline.passes.insert(shader, passes);
        Ok(())
    }

    fn subgroup(&mut self, pipeline: &mut Pipeline) -> Parsed {
        let (start, shader) = (self.lexer.line, self.attached(pipeline)?);
        while let Some(word) = self.lexer.next_in_block(start)? {
            let stages = pipeline.base.stages.iter_mut().filter(|stage| stage.shader == shader);
            match word {
                "FULLY_POPULATED" => {
                    self.lexer.switch().map(|on| stages.for_each(|stage| stage.full_subgroups = on))?
                }
                "VARYING_SIZE" => {
                    self.lexer.switch().map(|on| stages.for_each(|stage| stage.varying_subgroup_size = on))?
                }
                "REQUIRED_SIZE" => {
                    let size = match self.lexer.at_number() {
                        true => SubgroupSize::Exactly(self.lexer.positive()?),
                        false => self.lexer.choice(&[("MIN", SubgroupSize::Min), ("MAX", SubgroupSize::Max)])?,
                    };
                    stages.for_each(|stage| stage.subgroup_size = Some(size));
                }
                _ => return Err(unexpected(Some(word), "FULLY_POPULATED, VARYING_SIZE, REQUIRED_SIZE or END")),
            }
        }
        Ok(())
    }

    fn bind(&mut self, pipeline: &mut Pipeline) -> Parsed {
        let (samplers, array) = self.lexer.choice(&[
            ("BUFFER", (false, false)),
            ("BUFFER_ARRAY", (false, true)),
            ("SAMPLER", (true, false)),
            ("SAMPLER_ARRAY", (true, true)),
        ])?;
        let (names, end) = if samplers { (&self.samplers, "DESCRIPTOR_SET") } else { (&self.data, "AS") };
        let mut items = vec![names.find(&mut self.lexer)?];
        while array && self.lexer.peek() != Some(end) {
            ensure!(items.len() < MAX_ITEMS, "an array may have at most {MAX_ITEMS} descriptors");
            items.push(names.find(&mut self.lexer)?);
        }
        if samplers {
            return self.descriptors(pipeline, DescriptorKind::Sampler, &items);
        }
        self.lexer.keyword("AS")?;
        match (self.lexer.choice(&ROLES)?, &items[..]) {
            (Role::Descriptor(kind), _) => self.descriptors(pipeline, kind, &items)?,
            (Role::PushConstant, &[data]) => pipeline.push_constants = Some(data),
            (Role::DepthStencil, &[image]) => pipeline.graphics()?.depth_stencil = Some(Attachment { image, level: 0 }),
            (Role::Resolve, &[data]) if pipeline.resolves.len() <= MAX_LOCATION as usize => {
                pipeline.resolves.push(data)
            }
            (Role::Color, &[image]) => {
                self.lexer.keyword("LOCATION")?;
                let location = self.lexer.within(0, MAX_LOCATION)? as usize;
                let colors = &mut pipeline.graphics()?.colors;
                colors.resize(colors.len().max(location + 1), None);
                colors[location] = Some(Attachment { image, level: self.base_level()? });
            }
            _ => return Err("too many buffers are bound in this role".into()),
        }
        Ok(())
    }

    fn base_level(&mut self) -> Parsed<u32> {
        if self.lexer.eat("BASE_MIP_LEVEL") { self.lexer.within(0, 31) } else { Ok(0) }
    }

    /// After an optional keyword, one number for each descriptor. A range of -1 is the whole buffer.
    fn per_descriptor(&mut self, keyword: &str, count: usize) -> Parsed<Vec<Option<u32>>> {
        if !self.lexer.eat(keyword) {
            return Ok(vec![None; count]);
        }
        let whole = |parser: &mut Self| keyword == "DESCRIPTOR_RANGE" && parser.lexer.eat("-1");
        (0..count).map(|_| if whole(self) { Ok(None) } else { self.lexer.uint().map(Some) }).collect()
    }

    fn descriptors(&mut self, pipeline: &mut Pipeline, kind: DescriptorKind, items: &[usize]) -> Parsed {
        use DescriptorKind as K;
        let mut sampler = None;
        if kind == K::CombinedImageSampler {
            self.lexer.keyword("SAMPLER")?;
            sampler = Some(self.samplers.find(&mut self.lexer)?);
        }
        self.lexer.keyword("DESCRIPTOR_SET")?;
        let set = self.lexer.uint()?;
        self.lexer.keyword("BINDING")?;
        let binding = self.lexer.uint()?;

        let descriptors = match kind {
            K::Sampler => items.iter().map(|&sampler| Descriptor::Sampler(sampler)).collect(),
            K::StorageImage | K::SampledImage | K::CombinedImageSampler => {
                let base_level = self.base_level()?;
                items.iter().map(|&image| Descriptor::Image { image, base_level, sampler }).collect()
            }
            K::UniformTexelBuffer | K::StorageTexelBuffer => (items.iter())
                .map(|&buffer| Ok(Descriptor::Texels { buffer, format: self.ast.data[buffer].format()? }))
                .collect::<Parsed<_>>()?,
            _ => {
                let dynamic = self.per_descriptor("OFFSET", items.len())?;
                let offsets = self.per_descriptor("DESCRIPTOR_OFFSET", items.len())?;
                let ranges = self.per_descriptor("DESCRIPTOR_RANGE", items.len())?;
                let descriptor = |(i, &buffer): (usize, &usize)| Descriptor::Buffer {
                    buffer,
                    offset: offsets[i].unwrap_or(0).into(),
                    range: ranges[i].map(u64::from),
                    dynamic_offset: dynamic[i].unwrap_or(0),
                };
                items.iter().enumerate().map(descriptor).collect()
            }
        };
        let bindings = &mut pipeline.base.bindings;
        bindings.retain(|other| (other.set, other.binding) != (set, binding));
        ensure!(bindings.len() < MAX_ITEMS, "a pipeline may have at most {MAX_ITEMS} bindings");
        self.ast.budget.spend(64 * items.len() as u64)?;
        bindings.push(Binding { set, binding, kind, descriptors });
        Ok(())
    }

    fn vertex_data(&mut self, pipeline: &mut Pipeline) -> Parsed {
        let data = self.data.find(&mut self.lexer)?;
        self.lexer.keyword("LOCATION")?;
        let location = self.lexer.within(0, MAX_LOCATION)?;
        let (mut per_instance, mut format, mut offset, mut stride) = (false, None, 0, None);
        while let Some(word) = self.lexer.next() {
            match word {
                "RATE" => per_instance = self.lexer.choice(&[("vertex", false), ("instance", true)])?,
                "FORMAT" => format = Some(self.format()?),
                "OFFSET" => offset = self.lexer.uint()?,
                "STRIDE" => stride = Some(self.lexer.positive()?),
                _ => return Err(unexpected(Some(word), "RATE, FORMAT, OFFSET or STRIDE")),
            }
        }
        let (format, packed) = match format {
            Some(format) => (format, DataType::of_format(format).element.stride),
            None => (self.ast.data[data].format()?, self.ast.data[data].ty.element.stride),
        };
        let attribute = Attribute { location, format, offset, stride: stride.unwrap_or(packed as u32), per_instance };
        let attributes = &mut pipeline.graphics()?.attributes;
        match attributes.iter().position(|other| other.location == location) {
            Some(index) => (attributes[index], pipeline.vertex_data[index]) = (attribute, data),
            None => {
                attributes.push(attribute);
                pipeline.vertex_data.push(data);
            }
        }
        Ok(())
    }
}

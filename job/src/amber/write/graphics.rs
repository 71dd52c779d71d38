//! Attachments, vertex data, fixed-function state, draws and clears.

use std::collections::BTreeSet;

use super::{Run, Writer, flat, keyword, unsupported};
use crate::job::*;

fn switch(on: bool) -> &'static str {
    if on { "on" } else { "off" }
}

/// What follows the pipeline's name in a `RUN`.
pub(super) fn draw(job: &Job, draw: &Draw) -> String {
    let Draw { first, count, first_instance, instances, .. } = *draw;
    let topology = job.pipelines[draw.pipeline].graphics.as_ref().map(|state| state.topology).unwrap_or_default();
    let mut text = format!("DRAW_ARRAY AS {}", keyword(topology).to_uppercase());
    text.extend(draw.indices.map(|_| " INDEXED"));
    text += &format!(" START_IDX {first} COUNT {count}");
    if (first_instance, instances) != (0, 1) {
        text += &format!(" START_INSTANCE {first_instance} INSTANCE_COUNT {instances}");
    }
    text
}

impl Writer<'_> {
    /// Pipelines that draw nothing, each with one level of an image. A script clears only through a pipeline, and the
    /// first that attaches an image sets its size.
    pub(super) fn targets(&mut self) {
        let (job, mut targets) = (self.job, BTreeSet::new());
        for command in flat(&job.commands) {
            if let Command::Clear { image, level, .. } = *command {
                targets.extend([(image, 0), (image, level)]);
            }
        }
        for state in job.pipelines.iter().filter_map(|pipeline| pipeline.graphics.as_ref()) {
            let all = state.colors.iter().chain(&state.resolves).chain([&state.depth_stencil]).flatten();
            let resized =
                all.filter(|to| state.size.map(|length| length << to.level) != job.images[to.image].size[..2]);
            targets.extend(resized.map(|to| (to.image, 0)));
        }
        let vertex = job.pipelines.iter().flat_map(|p| &p.stages).find(|stage| stage.kind == StageKind::Vertex);
        for (image, level) in targets {
            let [width, height, _] = job.images[image].level_size(level);
            say!(self, "\nPIPELINE graphics target{image}_{level}");
            self.lines.extend(vertex.map(|stage| self.attach(stage)));
            say!(self, "  FRAMEBUFFER_SIZE {width} {height}");
            self.attachment(Attachment { image, level }, 0);
            say!(self, "END");
        }
    }

    pub(super) fn clear(&mut self, image: usize, level: u32, value: [f64; 4]) -> Result<(), String> {
        let (format, target) = (self.job.images[image].format, format!("target{image}_{level}"));
        if format.is_color() {
            let scale = if format.is_integer() { 1.0 } else { 255.0 };
            let bytes @ [red, green, blue, alpha] = value.map(|channel| (channel * scale).round() as u8);
            if bytes.map(|byte| f64::from(byte) / scale) != value {
                return Err(unsupported("a clear colour that 8 bits do not hold"));
            }
            say!(self, "CLEAR_COLOR {target} {red} {green} {blue} {alpha}");
        } else {
            say!(self, "CLEAR_DEPTH {target} {:?}\nCLEAR_STENCIL {target} {}", value[0], value[1]);
        }
        say!(self, "CLEAR {target}");
        Ok(())
    }

    fn attachment(&mut self, Attachment { image, level }: Attachment, location: usize) {
        let is_color = self.job.images[image].format.is_color();
        let mut role = if is_color { format!("color LOCATION {location}") } else { "depth_stencil".into() };
        role.extend((level > 0).then(|| format!(" BASE_MIP_LEVEL {level}")));
        say!(self, "  BIND BUFFER {} AS {role}", self.name(Resource::Image(image)));
    }

    pub(super) fn graphics(&mut self, state: &Graphics, run: &Run) -> Result<(), String> {
        if state.primitive_restart {
            return Err(unsupported("primitive restart"));
        }
        say!(self, "  FRAMEBUFFER_SIZE {} {}", state.size[0], state.size[1]);
        for (location, target) in state.colors.iter().chain([&state.depth_stencil]).enumerate() {
            target.iter().for_each(|&target| self.attachment(target, location));
        }
        for target in state.resolves.iter().flatten() {
            say!(self, "  BIND BUFFER {} AS resolve", self.name(Resource::Image(target.image)));
        }
        for (attribute, &buffer) in state.attributes.iter().zip(run.vertex_buffers) {
            self.vertex_data(*attribute, buffer, run.pipeline)?;
        }
        if let Some((buffer, _)) = run.indices {
            say!(self, "  INDEX_DATA {}", self.name(Resource::Buffer(buffer)));
        }
        if state.topology == Topology::PatchList {
            say!(self, "  PATCH_CONTROL_POINTS {}", state.patch_control_points);
        }
        if state.polygon_mode != PolygonMode::Fill {
            say!(self, "  POLYGON_MODE {}", keyword(state.polygon_mode));
        }
        if let Some(Viewport { origin: [x, y], size: [width, height], depth_range: [near, far] }) = state.viewport {
            say!(self, "  VIEWPORT {x:?} {y:?} SIZE {width:?} {height:?} MIN_DEPTH {near:?} MAX_DEPTH {far:?}");
        }
        if state.depth != Depth::default() {
            self.depth(&state.depth);
        }
        for (side, face) in ["front", "back"].into_iter().zip(state.stencil.iter().flatten()) {
            self.stencil(side, face);
        }
        state.blend.iter().for_each(|blend| self.blend(blend));
        Ok(())
    }

    fn vertex_data(&mut self, attribute: Attribute, buffer: usize, pipeline: usize) -> Result<(), String> {
        let Attribute { location, format, offset, mut stride, mut per_instance } = attribute;
        // A script has no stride of 0, which the further inputs of a `DRAW_RECT` have. In the first instance, an input
        // that advances per instance stands as still.
        if stride == 0 {
            let is_instanced = |command: &Command| matches!(command, Command::Draw(draw) if draw.pipeline == pipeline && (draw.first_instance, draw.instances) != (0, 1));
            if flat(&self.job.commands).into_iter().any(is_instanced) {
                return Err(unsupported("a vertex stride of 0 in an instanced draw"));
            }
            (stride, per_instance) = (format.element().stride as u32, true);
        }
        let (name, rate) = (self.name(Resource::Buffer(buffer)), if per_instance { "instance" } else { "vertex" });
        say!(
            self,
            "  VERTEX_DATA {name} LOCATION {location} RATE {rate} FORMAT {format} OFFSET {offset} STRIDE {stride}"
        );
        Ok(())
    }

    fn depth(&mut self, depth: &Depth) {
        let [test, write, clamp] = [depth.test, depth.write, depth.clamp].map(switch);
        say!(self, "  DEPTH\n    TEST {test}\n    WRITE {write}\n    CLAMP {clamp}");
        say!(self, "    COMPARE_OP {}", keyword(depth.compare));
        if let Some([min, max]) = depth.bounds {
            say!(self, "    BOUNDS min {min:?} max {max:?}");
        }
        if let Some([constant, clamp, slope]) = depth.bias {
            say!(self, "    BIAS constant {constant:?} clamp {clamp:?} slope {slope:?}");
        }
        say!(self, "  END");
    }

    fn stencil(&mut self, side: &str, face: &Stencil) {
        let [fail, pass, depth_fail] = [face.fail, face.pass, face.depth_fail].map(keyword);
        say!(self, "  STENCIL {side}\n    TEST on\n    COMPARE_OP {}", keyword(face.compare));
        say!(self, "    FAIL_OP {fail}\n    PASS_OP {pass}\n    DEPTH_FAIL_OP {depth_fail}");
        say!(self, "    COMPARE_MASK {}\n    WRITE_MASK {}", face.compare_mask, face.write_mask);
        say!(self, "    REFERENCE {}\n  END", face.reference);
    }

    fn blend(&mut self, blend: &Blend) {
        say!(self, "  BLEND");
        for (part, equation) in [("COLOR", blend.color), ("ALPHA", blend.alpha)] {
            say!(self, "    SRC_{part}_FACTOR {}", keyword(equation.source));
            say!(self, "    DST_{part}_FACTOR {}", keyword(equation.destination));
            say!(self, "    {part}_OP {}", keyword(equation.op));
        }
        say!(self, "  END");
    }
}

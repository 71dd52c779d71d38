//! A draw over the whole frame, for a fragment shader that comes alone.

use std::fmt::Write;
use std::path::Path;

use spvhone_frontend::{self as frontend, SourceOptions};
use spvhone_job::reflect::{Interface, Scalar, Type, Varying};
use spvhone_job::{
    Attachment, Command, Draw, Format, Graphics, Image, Job, Pipeline, Resource, Shader, Stage, StageKind,
};

use crate::Error;
use crate::layout::Layout;

/// More than any device has.
const MAX_LOCATIONS: usize = 128;

/// One location's worth of an input or output.
pub(crate) struct Slot<'a> {
    pub of: &'a Varying,
    pub location: u32,
    pub scalar: Scalar,
    lanes: u32,
}

impl Slot<'_> {
    pub fn glsl_type(&self) -> String {
        let (scalar, prefix) = match self.scalar {
            Scalar::Int(_) => ("int", "i"),
            Scalar::Uint(_) => ("uint", "u"),
            _ => ("float", ""),
        };
        if self.lanes == 1 { scalar.to_owned() } else { format!("{prefix}vec{}", self.lanes) }
    }
}

pub(crate) fn slots(varyings: &[Varying]) -> Result<Vec<Slot<'_>>, Error> {
    fn flatten(ty: &Type, into: &mut Vec<(Scalar, u32)>) -> Option<()> {
        match *ty {
            Type::Scalar(scalar) => into.push((scalar, 1)),
            Type::Vector(scalar, lanes) => into.push((scalar, lanes)),
            Type::Matrix { scalar, columns, rows, .. } => into.extend((0..columns).map(|_| (scalar, rows))),
            Type::Array { ref element, length, .. } => (0..length?).try_for_each(|_| flatten(element, into))?,
            Type::Struct(ref block) if !block.members.is_empty() => {
                block.members.iter().try_for_each(|member| flatten(&member.ty, into))?;
            }
            _ => return None,
        }
        (into.len() <= MAX_LOCATIONS && into.last()?.0.size() <= 4).then_some(())
    }
    let mut slots = Vec::new();
    for of in varyings {
        let mut parts = Vec::new();
        flatten(&of.ty, &mut parts).filter(|()| of.location < MAX_LOCATIONS as u32).ok_or_else(|| {
            Error::Unsupported(format!("no draw can be made for \"{}\", a {}; use a script", of.name, of.ty))
        })?;
        slots.extend((of.location..).zip(parts).map(|(location, (scalar, lanes))| Slot {
            of,
            location,
            scalar,
            lanes,
        }));
    }
    Ok(slots)
}

/// Adds the vertex shader, the targets and the draw. Returns the layout of each colour target, without the channels
/// that the shader leaves undefined.
pub(super) fn add(
    job: &mut Job,
    pipeline: &mut Pipeline,
    interface: &Interface,
    size: [u32; 2],
) -> Result<Vec<(Resource, Layout)>, Error> {
    pipeline.stages.insert(0, Stage::new(StageKind::Vertex, job.shaders.len(), "main"));
    job.shaders.push(vertex_shader(&slots(&interface.inputs)?)?);

    let (mut graphics, mut layouts) = (Graphics::new(size, &[]), Vec::new());
    let outputs = slots(&interface.outputs)?;
    for location in 0..outputs.iter().map(|slot| slot.location + 1).max().unwrap_or(0) {
        let here: Vec<_> = outputs.iter().filter(|slot| slot.location == location).collect();
        let Some(first) = here.first() else {
            graphics.colors.push(None);
            continue;
        };
        let numbered = first.of.name.is_empty() || location != first.of.location;
        let name = first.of.name.trim_start_matches("@entryPoint").trim_start_matches("out.var.");
        let name = if numbered {
            format!("{name}{}{location}", if name.is_empty() { "color" } else { "" })
        } else {
            name.into()
        };
        let image = Image::new(name, Format::wide(first.scalar), size[0], size[1]);
        let mut element = image.format.element();
        let written =
            |channel| here.iter().any(|slot| (slot.of.component..slot.of.component + slot.lanes).contains(&channel));
        element.fields.retain(|field| written(field.bit_offset / 32));
        layouts.push((Resource::Image(job.images.len()), Layout::Texels(element, image.clone())));
        graphics.colors.push(Some(Attachment { image: job.images.len(), level: 0 }));
        job.images.push(image);
    }
    if interface.writes_depth {
        graphics.depth_stencil = Some(Attachment { image: job.images.len(), level: 0 });
        (graphics.depth.test, graphics.depth.write) = (true, true);
        job.images.push(Image::new("depth", Format::D32_SFLOAT, size[0], size[1]));
    }
    pipeline.graphics = Some(graphics);
    job.commands.push(Command::Draw(Draw::new(0, 3)));
    Ok(layouts)
}

/// One triangle over the frame. Two floats get the position from 0 to 1, other floats a gradient of their own, and
/// integers zero.
fn vertex_shader(inputs: &[Slot]) -> Result<Shader, Error> {
    let (mut outputs, mut body) = (String::new(), String::new());
    for (index, slot) in inputs.iter().enumerate() {
        let (location, component, lanes) = (slot.location, slot.of.component, slot.lanes);
        let ty = slot.glsl_type();
        let value = match (slot.scalar, lanes, location % 3) {
            (Scalar::Int(_) | Scalar::Uint(_), ..) => "0",
            (_, 2, _) => "uv",
            (_, _, 0) => "vec4(uv, 0.75 - 0.5 * uv.x, 1.0)",
            (_, _, 1) => "vec4(0.25 + 0.5 * uv.y, 1.0 - 0.75 * uv.x, 0.5 + 0.25 * uv.x, 1.0)",
            _ => "vec4(1.0 - 0.5 * uv.x, 0.25 + 0.25 * uv.y, 0.25 + 0.5 * uv.y, 1.0)",
        };
        let _ = writeln!(outputs, "layout(location = {location}, component = {component}) out {ty} v{index};");
        let _ = writeln!(body, "v{index} = {ty}({value});");
    }
    let source = format!(
        "#version 450\n{outputs}void main() {{\nvec2 uv = vec2(gl_VertexIndex << 1 & 2, gl_VertexIndex & 2);\n\
         gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);\n{body}}}\n"
    );
    let name = "fullscreen.vert";
    let compiled = frontend::compile(Path::new(name), source.as_bytes(), &SourceOptions::default());
    let compiled =
        compiled.map_err(|error| Error::Unsupported(format!("no vertex shader fits its inputs: {error}")))?;
    Ok(Shader { name: name.into(), words: compiled.words })
}

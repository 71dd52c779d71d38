//! A draw over the whole frame, for a fragment shader that comes alone.

use std::collections::BTreeMap;

use spvhone_job::reflect::{Interface, Scalar, Type, Varying};
use spvhone_job::{
    Attachment, Blend, BlendEquation, BlendFactor, BlendOp, Buffer, Command, Draw, Format, Graphics, Image, Job,
    Pipeline, Resource, Stage, StageKind,
};

use super::fill::{Fill, Noise};
use super::flags::State;
use super::vertex::{self, Output};
use crate::Error;
use crate::layout::{Layout, field};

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
    /// Each by its location, its blend source and its component.
    pub fn channels(&self) -> impl Iterator<Item = [u32; 3]> {
        (0..self.lanes).map(|lane| [self.location, self.of.index, self.of.component + lane])
    }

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

/// What its values are given as.
pub(super) fn scalar_of(varying: &Varying) -> Scalar {
    match slots(std::slice::from_ref(varying)).unwrap_or_default().first().map(|slot| slot.scalar) {
        Some(Scalar::Int(_)) => Scalar::Int(32),
        Some(Scalar::Uint(_)) => Scalar::Uint(32),
        _ => Scalar::Float(32),
    }
}

/// Its name if it has one, `LOCATION.COMPONENT`, and the location alone.
pub(super) fn names(varying: &Varying) -> Vec<String> {
    let all =
        [varying.name.clone(), format!("{}.{}", varying.location, varying.component), varying.location.to_string()];
    all.into_iter().filter(|name| !name.is_empty()).collect()
}

/// All that a draw is made from.
pub(super) struct Scene<'a> {
    pub interface: &'a Interface,
    pub size: [u32; 2],
    pub varyings: &'a BTreeMap<usize, Fill>,
    pub states: &'a [State],
    pub noise: Noise,
}

impl Scene<'_> {
    /// Adds the vertex shader, the targets and the draw. Returns the layout of each colour target, without the channels
    /// that the shader leaves undefined.
    pub fn add(&self, job: &mut Job, pipeline: &mut Pipeline) -> Result<Vec<(Resource, Layout)>, Error> {
        let (size, has) = (self.size, |state| self.states.contains(&state));
        let mut outputs: Vec<_> = slots(&self.interface.inputs)?.iter().map(|slot| self.corners(slot)).collect();
        outputs.push(vertex::position(has(State::Tilted)));
        outputs.iter_mut().filter(|_| has(State::OtherFace)).for_each(|output| output.corners.swap(1, 2));
        pipeline.stages.insert(0, Stage::new(StageKind::Vertex, job.shaders.len(), "main"));
        job.shaders.push(vertex::shader(&outputs));

        let (mut graphics, mut layouts, samples) =
            (Graphics::new(size, &[]), Vec::new(), if has(State::Multisampled) { 4 } else { 1 });
        let (outputs, second): (Vec<_>, Vec<_>) =
            slots(&self.interface.outputs)?.into_iter().partition(|slot| slot.of.index == 0);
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
            let mut image = Image::new(name, Format::wide(first.scalar), size[0], size[1]);
            let mut element = image.format.element();
            let written = |channel| {
                here.iter().any(|slot| (slot.of.component..slot.of.component + slot.lanes).contains(&channel))
            };
            element.fields.retain(|field| written(field.bit_offset / 32));
            layouts.push((Resource::Image(job.images.len()), Layout::Texels(element, image.clone())));
            if has(State::Painted) {
                let paint = [23, 41, 59, 83]
                    .map(|n: u32| if image.format.is_integer() { n } else { (n as f32 / 128.0).to_bits() });
                image.data = bytemuck::bytes_of(&paint).repeat(image.level_texels(0) as usize);
            }
            image.samples = samples;
            graphics.colors.push(Some(Attachment { image: job.images.len(), level: 0 }));
            job.images.push(image);
        }
        let adding = |destination| BlendEquation { source: BlendFactor::One, destination, op: BlendOp::Add };
        let blend = Blend { color: adding(BlendFactor::Src1Color), alpha: adding(BlendFactor::Src1Alpha) };
        graphics.blend = (has(State::Painted) && !second.is_empty()).then_some(blend);
        if has(State::Painted) && has(State::Multisampled) && second.is_empty() {
            // Samples are read only as their mean. Each is weighed by its own paint, so that they cannot trade places.
            let weighing = |source| BlendEquation { source, destination: BlendFactor::Zero, op: BlendOp::Add };
            graphics.blend =
                Some(Blend { color: weighing(BlendFactor::DstColor), alpha: weighing(BlendFactor::DstAlpha) });
        }
        if self.interface.writes_depth || has(State::Depth) {
            graphics.depth_stencil = Some(Attachment { image: job.images.len(), level: 0 });
            (graphics.depth.test, graphics.depth.write) = (true, true);
            job.images.push(Image::new("depth", Format::D32_SFLOAT, size[0], size[1]));
            job.images.last_mut().expect("it was just added").samples = samples;
        }
        pipeline.graphics = Some(graphics);
        let mut draw = Draw::new(0, 3);
        if has(State::OtherFace) {
            // It is also the second primitive, after one with no area.
            (draw.count, draw.indices) = (6, Some((job.buffers.len(), 4)));
            job.buffers.push(Buffer::new("corners", bytemuck::cast_slice(&[0u32, 0, 0, 0, 1, 2]).into()));
        }
        job.commands.push(Command::Draw(draw));
        Ok(layouts)
    }

    /// A fill gives the values at the frame's top left, top right and bottom left. Without one, two floats get the
    /// position from 0 to 1, other floats a gradient, and integers zero.
    fn corners(&self, slot: &Slot) -> Output {
        let index = self.interface.inputs.iter().position(|input| std::ptr::eq(input, slot.of)).unwrap_or(0);
        let (own, lanes, noise) = (
            field(scalar_of(slot.of)),
            u64::from(slot.lanes),
            self.noise.fork(!u64::from(4 * slot.location + slot.of.component)),
        );
        let value = |corner: u64, lane: u64| {
            let [u, v] = [1, 2].map(|own| f64::from(corner == own));
            match (self.varyings.get(&index), lanes, slot.location % 3) {
                (Some(fill), ..) => fill
                    .value(noise, (3 * u64::from(slot.location - slot.of.location) + corner) * lanes + lane)
                    .as_f64(),
                _ if own.is_integer() => 0.0,
                (_, 2, _) => [u, v][lane as usize],
                (_, _, 0) => [u, v, 0.75 - 0.5 * u, 1.0][lane as usize],
                (_, _, 1) => [0.25 + 0.5 * v, 1.0 - 0.75 * u, 0.5 + 0.25 * u, 1.0][lane as usize],
                _ => [1.0 - 0.5 * u, 0.25 + 0.25 * v, 0.25 + 0.5 * v, 1.0][lane as usize],
            }
        };
        // The triangle's corners are twice as far out.
        let far =
            |corner, lane| if own.is_integer() { value(0, lane) } else { 2.0 * value(corner, lane) - value(0, lane) };
        let corner =
            |corner| (0..lanes).map(|lane| own.encode(spvhone_job::Value::Float(far(corner, lane))) as u32).collect();
        Output { place: Some([slot.location, slot.of.component]), scalar: slot.scalar, corners: [0, 1, 2].map(corner) }
    }

    /// The flags that would give it again.
    pub fn flags(&self) -> impl Iterator<Item = String> {
        self.varyings.iter().map(|(&index, fill)| {
            let all = &self.interface.inputs;
            let is_unique = |name: &String| all.iter().filter(|other| names(other).contains(name)).count() == 1;
            format!("--varying {}={fill}", names(&all[index]).into_iter().find(is_unique).unwrap_or_default())
        })
    }
}

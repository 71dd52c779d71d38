//! From vertex buffers to the corners of triangles.

use spirv::BuiltIn;
use spvhone_job::{Draw, Graphics, Resource, Topology};

use crate::budget::Spent;
use crate::code::Port;
use crate::dispatch::subgroup_input;
use crate::machine::{Machine, Who};
use crate::registers::Lane;
use crate::texture::Codec;

/// What a vertex shader gave.
pub struct Vertices {
    pub ports: Vec<Port>,
    /// For each vertex, the bits of each port.
    bits: Vec<u64>,
    /// Each with its provoking vertex first.
    pub triangles: Vec<[usize; 3]>,
}

impl Vertices {
    pub fn get(&self, vertex: usize, port: usize) -> u64 {
        self.bits[vertex * self.ports.len() + port]
    }
}

pub fn transform(machine: &mut Machine, state: &Graphics, draw: &Draw) -> Result<Vertices, Spent> {
    let (program, width, count) = (machine.cx.program, machine.registers.width, draw.count as usize);
    let codecs: Vec<_> = state.attributes.iter().map(|attribute| Codec::new(attribute.format)).collect();
    let mut vertices = Vertices {
        ports: program.outputs.iter().map(|wire| wire.port).collect(),
        bits: Vec::new(),
        triangles: Vec::new(),
    };
    let total = count * draw.instances as usize;
    for first in (0..total).step_by(width) {
        let lanes = Vec::from_iter(0..(total - first).min(width) as Lane);
        for (&lane, number) in lanes.iter().zip(first..) {
            let (memory, place) = (&*machine.cx.memory, draw.first as usize + number % count);
            let bytes = |buffer, at: usize, size: usize| {
                memory.stores[memory.index(Resource::Buffer(buffer))].bytes.get(at..at + size)
            };
            let listed = |(buffer, size): (usize, u32)| {
                bytes(buffer, place * size as usize, size as usize).unwrap_or_default().iter()
            };
            let vertex = draw
                .indices
                .map_or(place, |indices| listed(indices).rfold(0, |high, &low| high << 8 | usize::from(low)));
            let instance = draw.first_instance as usize + number / count;
            for wire in &program.inputs {
                let bits = match wire.port {
                    Port::BuiltIn(BuiltIn::VertexIndex, _) => vertex as u64,
                    Port::BuiltIn(BuiltIn::InstanceIndex, _) => instance as u64,
                    Port::BuiltIn(BuiltIn::BaseInstance, _) => draw.first_instance.into(),
                    Port::BuiltIn(BuiltIn::BaseVertex, _) if draw.indices.is_none() => draw.first.into(),
                    Port::Location(location, component, _) => {
                        let mut all = state.attributes.iter().zip(&codecs).zip(&draw.vertex_buffers);
                        let texel =
                            all.find(|((own, _), _)| own.location == location).and_then(|((own, codec), &buffer)| {
                                let index = if own.per_instance { instance } else { vertex };
                                Some(codec.read(bytes(
                                    buffer,
                                    own.offset as usize + index * own.stride as usize,
                                    codec.stride,
                                )?))
                            });
                        wire.num.encode(
                            texel.unwrap_or_default()[component as usize / usize::from(wire.num.bits).div_ceil(32)],
                        )
                    }
                    port => subgroup_input(port, lane.into(), width as u32, program.subgroup_size.into()).into(),
                };
                machine.registers.set(wire.slot, lane, (bits, 0));
            }
        }
        machine.who = Who::Vertices(first);
        machine.run(&lanes)?;
        for (&lane, wire) in lanes.iter().flat_map(|lane| program.outputs.iter().map(move |wire| (lane, wire))) {
            // The next stage may not read the others.
            let is_read = matches!(wire.port, Port::BuiltIn(BuiltIn::Position, _));
            let bits = is_read.then(|| machine.output(wire, lane)).flatten();
            vertices.bits.push(bits.unwrap_or(machine.registers.get(wire.slot, lane).0));
        }
    }
    for start in (0..total).step_by(count.max(1)) {
        let step = if state.topology == Topology::TriangleList { 3 } else { 1 };
        vertices.triangles.extend((0..count.saturating_sub(2)).step_by(step).map(|i| {
            let corners = match state.topology {
                Topology::TriangleStrip => [i, i + 1 + i % 2, i + 2 - i % 2],
                Topology::TriangleFan => [i + 1, i + 2, 0],
                _ => [i, i + 1, i + 2],
            };
            corners.map(|corner| start + corner)
        }));
    }
    Ok(vertices)
}

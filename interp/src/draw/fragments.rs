//! Runs a fragment shader on the quads of each triangle.

use spirv::BuiltIn;
use spvhone_job::{Graphics, Job};

use super::raster::{Triangle, mix};
use super::targets::Targets;
use super::vertices::Vertices;
use crate::budget::{Sampler, Spent};
use crate::code::Port;
use crate::dispatch::subgroup_input;
use crate::machine::{Machine, Who};
use crate::number::Num;
use crate::registers::Lane;
use crate::texture::sample_position;

#[derive(Clone, Copy)]
struct Fragment {
    pixel: [u32; 2],
    /// Which one it runs for, if it runs for each.
    sample: Option<u32>,
    /// The samples that it covers. A helper has none.
    mask: u32,
}

struct Shading<'a> {
    state: &'a Graphics,
    targets: Targets<'a>,
    vertices: &'a Vertices,
    /// For each input of the shader, the output of the vertices.
    sources: Vec<Option<usize>>,
}

/// It may take this part of what is left of the budget.
pub fn shade(machine: &mut Machine, job: &Job, state: &Graphics, vertices: &Vertices, part: f64) -> Result<(), Spent> {
    let find = |port| vertices.ports.iter().position(|&own| own == port);
    let position = [0, 1, 2, 3].map(|part| find(Port::BuiltIn(BuiltIn::Position, part)));
    let position = |vertex| position.map(|port| port.map_or(0.0, |port| Num::F32.real(vertices.get(vertex, port))));
    let (mut triangles, mut rows) = (Vec::new(), 0);
    for (index, corners) in vertices.triangles.iter().enumerate() {
        let positions = corners.map(position);
        match Triangle::new(positions, state) {
            Some(triangle) if !triangle.bounds[1].is_empty() => {
                let count = triangle.bounds[1].end.div_ceil(2) - triangle.bounds[1].start / 2;
                triangles.push((rows, index, triangle));
                rows += u64::from(count);
            }
            // One that would need clipping counts as not run.
            None => {
                machine.cx.log.groups[1] +=
                    u64::from(positions.iter().any(|at| at[3] <= 0.0) && positions.iter().any(|at| at[3] > 0.0))
            }
            _ => {}
        }
    }
    let sources = machine.cx.program.inputs.iter().map(|wire| find(wire.port)).collect();
    let shading = Shading { state, targets: Targets::new(job, state, machine.cx.memory), vertices, sources };
    let mut sampler = Sampler::new(rows, &machine.cx.log.meter, part);
    machine.cx.log.groups[1] += rows;
    while let Some(row) = sampler.next(&machine.cx.log.meter) {
        let (first, index, triangle) = &triangles[triangles.partition_point(|own| own.0 <= row) - 1];
        shading.row(machine, *index, triangle, (triangle.bounds[1].start & !1) + 2 * (row - first) as u32)?;
        machine.cx.log.groups[0] += 1;
    }
    shading.targets.resolve(job, machine.cx.memory);
    Ok(())
}

impl Shading<'_> {
    fn weights(&self, triangle: &Triangle, [x, y]: [u32; 2], sample: Option<u32>) -> [f64; 3] {
        let [dx, dy] = self.position(sample);
        triangle.weights([f64::from(x) + dx, f64::from(y) + dy])
    }

    fn position(&self, sample: Option<u32>) -> [f64; 2] {
        sample.map_or([0.5; 2], |sample| sample_position(self.targets.samples, sample))
    }

    fn test_depth(
        &self,
        machine: &mut Machine,
        triangle: &Triangle,
        pixel: [u32; 2],
        sample: u32,
        own: Option<f64>,
    ) -> bool {
        let depth = own.unwrap_or_else(|| triangle.depth(self.weights(triangle, pixel, Some(sample)))[0]);
        let [near, far] = if self.state.depth.clamp { triangle.depths } else { [0.0, 1.0] };
        self.targets.test_depth(machine.cx.memory, pixel, sample, depth.clamp(near, far))
    }

    fn row(&self, machine: &mut Machine, index: usize, triangle: &Triangle, top: u32) -> Result<(), Spent> {
        let (program, samples, mut fragments) = (machine.cx.program, self.targets.samples, Vec::new());
        let rates: Vec<_> = if program.runs_per_sample { (0..samples).map(Some).collect() } else { vec![None] };
        machine.cx.log.meter.charge(8 * u64::from(samples) * triangle.bounds[0].len() as u64)?;
        for left in (triangle.bounds[0].start & !1..triangle.bounds[0].end).step_by(2) {
            let quad = [[left, top], [left + 1, top], [left, top + 1], [left + 1, top + 1]].map(|pixel| {
                let is_covered = |&sample: &u32| {
                    let (weights, [near, far]) = (self.weights(triangle, pixel, Some(sample)), triangle.depths);
                    (0..2).all(|axis| triangle.bounds[axis].contains(&pixel[axis]))
                        && triangle.covers(weights)
                        && (self.state.depth.clamp || (near..=far).contains(&triangle.depth(weights)[0]))
                        && (!program.tests_early || self.test_depth(machine, triangle, pixel, sample, None))
                };
                (pixel, (0..samples).filter(is_covered).map(|sample| 1 << sample).sum::<u32>())
            });
            for &sample in &rates {
                let quad = quad.map(|(pixel, mask)| Fragment {
                    pixel,
                    sample,
                    mask: mask & sample.map_or(!0, |own| 1 << own),
                });
                fragments.extend(
                    Some(quad).filter(|quad| quad.iter().any(|fragment| fragment.mask != 0)).into_iter().flatten(),
                );
            }
        }
        for wave in fragments.chunks(machine.registers.width) {
            (0..).zip(wave).for_each(|(lane, &fragment)| self.set_inputs(machine, index, triangle, lane, fragment));
            machine.who = Who::Fragments(wave.iter().map(|fragment| fragment.pixel).collect());
            machine.cx.log.meter.charge((wave.len() * (16 + program.inputs.len() + program.outputs.len())) as u64)?;
            machine.run(&Vec::from_iter(0..wave.len() as Lane))?;
            (0..).zip(wave).for_each(|(lane, &fragment)| self.write_outputs(machine, triangle, lane, fragment));
        }
        Ok(())
    }

    fn set_inputs(
        &self,
        machine: &mut Machine,
        index: usize,
        triangle: &Triangle,
        lane: Lane,
        Fragment { pixel, sample, mask }: Fragment,
    ) {
        let (program, corners, flat) =
            (machine.cx.program, self.vertices.triangles[index], self.weights(triangle, pixel, sample));
        let (deep, [dx, dy], [depth, inverse]) =
            (triangle.in_perspective(flat), self.position(sample), triangle.depth(flat));
        machine.registers.set(program.helper, lane, ((mask == 0).into(), 0));
        for (wire, source) in program.inputs.iter().zip(&self.sources) {
            let bits = match (wire.port, source.map(|source| corners.map(|corner| self.vertices.get(corner, source)))) {
                (_, Some([first, ..])) if wire.is_flat || !wire.num.is_float() => first,
                (_, Some(all)) => {
                    wire.num.raw(mix(all.map(|bits| wire.num.real(bits)), if wire.is_linear { flat } else { deep }))
                }
                (Port::BuiltIn(BuiltIn::FragCoord, part), _) => {
                    Num::F32.raw([f64::from(pixel[0]) + dx, f64::from(pixel[1]) + dy, depth, inverse][part as usize])
                }
                (Port::BuiltIn(BuiltIn::SamplePosition, 2), _) => self.targets.samples.into(),
                (Port::BuiltIn(BuiltIn::SamplePosition, axis), _) => Num::F32.raw([dx, dy][axis as usize]),
                (Port::BuiltIn(BuiltIn::FrontFacing, _), _) => triangle.faces_front().into(),
                (Port::BuiltIn(BuiltIn::SampleId, _), _) => sample.unwrap_or(0).into(),
                (Port::BuiltIn(BuiltIn::SampleMask, 0), _) => mask.into(),
                (Port::BuiltIn(BuiltIn::PrimitiveId, _), _) => index as u64,
                (Port::BuiltIn(BuiltIn::BaryCoordKHR, corner), _) => Num::F32.raw(deep[corner as usize]),
                (Port::BuiltIn(BuiltIn::BaryCoordNoPerspKHR, corner), _) => Num::F32.raw(flat[corner as usize]),
                (port, _) => {
                    subgroup_input(port, lane.into(), machine.registers.width as u32, program.subgroup_size.into())
                        .into()
                }
            };
            machine.registers.set(wire.slot, lane, (bits, 0));
        }
    }

    fn write_outputs(
        &self,
        machine: &mut Machine,
        triangle: &Triangle,
        lane: Lane,
        Fragment { pixel, mut mask, .. }: Fragment,
    ) {
        let program = machine.cx.program;
        if machine.registers.get(program.helper, lane).0 != 0 {
            return;
        }
        let (mut colors, mut depth) = (vec![([[0.0; 4]; 2], 0); self.targets.locations()], None);
        for wire in &program.outputs {
            if matches!(wire.port, Port::Location(location, channel, index) if !self.targets.has(location, channel * (1 - index)))
            {
                continue;
            }
            match (wire.port, machine.output(wire, lane)) {
                (_, None) => machine.unwritten_output(wire, lane),
                (Port::Location(location, channel, index), Some(bits)) => {
                    let (sources, channels) = &mut colors[location as usize];
                    sources[index as usize][channel as usize] = wire.num.value(bits);
                    *channels |= u8::from(index == 0) << channel;
                }
                (Port::BuiltIn(BuiltIn::FragDepth, _), Some(bits)) => depth = Some(wire.num.real(bits)),
                (Port::BuiltIn(BuiltIn::SampleMask, 0), Some(bits)) => mask &= bits as u32,
                _ => {}
            }
        }
        for sample in (0..self.targets.samples).filter(|sample| mask >> sample & 1 == 1) {
            if program.tests_early || self.test_depth(machine, triangle, pixel, sample, depth) {
                colors.iter().enumerate().for_each(|(location, &color)| {
                    self.targets.write(machine.cx.memory, location, pixel, sample, color)
                });
            }
        }
    }
}

//! `DRAW_RECT`, `DRAW_GRID` and `DRAW_ARRAY`, and the graphics state that each needs.

use super::{Lowering, Variant};
use crate::amber::ast::Work;
use crate::amber::lexer::Parsed;
use crate::check;
use crate::ensure::ensure;
use crate::job::{Attribute, Buffer, Draw, Pipeline, StageKind, Topology};
use crate::reflect::Type;
use crate::{Format, Numeric};

/// Room for four channels of 32 bits.
const ZEROS: usize = 16;

impl Lowering {
    /// Points the attachments at the job's images, and sets the vertex inputs of a rectangle.
    pub(super) fn graphics(&self, pipeline: &mut Pipeline, topology: Topology, rectangle: bool) -> Parsed {
        let Some(state) = &mut pipeline.graphics else { return Ok(()) };
        state.topology = topology;
        for target in state.colors.iter_mut().chain(&mut state.resolves).chain([&mut state.depth_stencil]).flatten() {
            target.image = self.homes[target.image].image();
        }
        let vertex = pipeline.stages.iter().find(|stage| stage.kind == StageKind::Vertex);
        let (true, Some(vertex)) = (rectangle, vertex) else { return Ok(()) };

        // A rectangle has positions only. Other inputs read the zeros that its buffer starts with.
        let attribute =
            |location, format, offset, stride| Attribute { location, format, offset, stride, per_instance: false };
        state.attributes = vec![attribute(0, Format::R32G32_SFLOAT, ZEROS as u32, 8)];
        for input in check::reflect(&self.job, vertex)?.inputs {
            let format = match input.ty {
                Type::Scalar(scalar) | Type::Vector(scalar, _) => Format::wide(scalar),
                _ => Format::R32G32B32A32_SFLOAT,
            };
            if state.attributes.iter().all(|attribute| attribute.location != input.location) {
                state.attributes.push(attribute(input.location, format, 0, 0));
            }
        }
        Ok(())
    }

    pub(super) fn draw(&mut self, index: usize, work: &Work) -> Parsed<Draw> {
        match *work {
            Work::Rectangle { origin, size, cells } => self.rectangle(index, origin, size, cells),
            Work::Array { topology, indexed, first, count, first_instance, instances } => {
                let pipeline = self.variant(index, Variant::Array(topology))?;
                let source = &self.ast.pipelines[index];
                let vertex_buffers: Vec<_> = source.vertex_data.iter().map(|&data| self.homes[data].buffer()).collect();
                let (indices, available) = if indexed {
                    let (indices, count) =
                        self.indices(source.index_data.ok_or("an INDEXED draw needs INDEX_DATA")?)?;
                    (Some(indices), Some(count))
                } else {
                    (None, self.vertex_count(pipeline, &vertex_buffers))
                };
                let rest =
                    available.map(|available| u32::try_from(available).unwrap_or(u32::MAX).saturating_sub(first));
                let count = count.or(rest).ok_or("a draw without VERTEX_DATA needs a COUNT")?;
                Ok(Draw { vertex_buffers, indices, first, first_instance, instances, ..Draw::new(pipeline, count) })
            }
            Work::Dispatch(_) => Err("a dispatch is not a draw".into()),
        }
    }

    /// The job's buffer with the bytes of an index, and the number of indices.
    fn indices(&self, index: usize) -> Parsed<((usize, u32), u64)> {
        let data = &self.ast.data[index];
        let (field, stride) = (data.ty.element.fields[0], data.ty.element.stride);
        let plain = field.numeric != Numeric::Float && field.bits as usize == 8 * stride && stride <= 4;
        ensure!(plain, "the indices in {} must be integers of 8, 16 or 32 bits", data.name);
        Ok(((self.homes[index].buffer(), stride as u32), data.count))
    }

    /// The vertices that every per-vertex buffer has.
    fn vertex_count(&self, pipeline: usize, buffers: &[usize]) -> Option<u64> {
        let attributes = &self.job.pipelines[pipeline].graphics.as_ref()?.attributes;
        let per_vertex = attributes.iter().zip(buffers).filter(|(attribute, _)| !attribute.per_instance);
        let counts = per_vertex.map(|(attribute, &buffer)| {
            let first_end = attribute.offset as usize + attribute.format.element().stride;
            let rest = self.job.buffers[buffer].data.len().checked_sub(first_end);
            rest.map_or(0, |rest| rest as u64 / u64::from(attribute.stride) + 1)
        });
        counts.min()
    }

    /// The corners come in Amber's order, which decides what faces the front and what `gl_VertexIndex` is.
    fn rectangle(&mut self, index: usize, origin: [f32; 2], size: [f32; 2], cells: Option<[u32; 2]>) -> Parsed<Draw> {
        let (topology, corners): (_, &[[u32; 2]]) = match cells {
            None => (Topology::TriangleStrip, &[[0, 1], [0, 0], [1, 1], [1, 0]]),
            Some(_) => (Topology::TriangleList, &[[1, 1], [0, 1], [0, 0], [1, 1], [0, 0], [1, 0]]),
        };
        let pipeline = self.variant(index, Variant::Rectangle(topology))?;
        let state = self.job.pipelines[pipeline].graphics.as_ref().ok_or("it is not a graphics pipeline")?;
        let cells = cells.unwrap_or([1, 1]);
        let count = (u64::from(cells[0]) * u64::from(cells[1])).saturating_mul(corners.len() as u64);
        self.ast.budget.spend(count.saturating_mul(8).saturating_add(128 + 8 * state.attributes.len() as u64))?;

        let place = |axis: usize, edge: u32| {
            let frame = state.size[axis] as f32;
            (origin[axis] / frame * 2.0 - 1.0) + size[axis] / frame * 2.0 / cells[axis] as f32 * edge as f32
        };
        let mut bytes = vec![0; ZEROS];
        for row in 0..cells[1] {
            for column in 0..cells[0] {
                let positions = corners.iter().flat_map(|[x, y]| [place(0, column + x), place(1, row + y)]);
                bytes.extend(positions.flat_map(f32::to_le_bytes));
            }
        }
        let vertex_buffers = vec![self.job.buffers.len(); state.attributes.len()];
        self.job.buffers.push(Buffer::new(format!("the rectangle of line {}", self.line), bytes));
        Ok(Draw { vertex_buffers, ..Draw::new(pipeline, count as u32) })
    }
}

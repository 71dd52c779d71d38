//! Draws triangles with a vertex and a fragment shader: enough of a pipeline to run those.

mod fragments;
mod raster;
mod targets;
mod vertices;

use spvhone_job::{Graphics, Pipeline, PolygonMode, StageKind, Topology};

pub use fragments::shade;
pub use vertices::transform;

/// What a graphics pipeline needs that is not here.
pub fn lack(pipeline: &Pipeline, state: &Graphics) -> Option<&'static str> {
    use Topology::*;
    let stages = Vec::from_iter(pipeline.stages.iter().map(|stage| stage.kind));
    let needs = [
        (
            stages.len() != 2 || !stages.contains(&StageKind::Fragment),
            "stages other than a vertex and a fragment shader",
        ),
        (
            !matches!(state.topology, TriangleList | TriangleStrip | TriangleFan)
                || state.polygon_mode != PolygonMode::Fill,
            "points and lines",
        ),
        (state.primitive_restart, "primitive restart"),
        (state.stencil.is_some(), "stencil tests"),
        (state.depth.bias.is_some() || state.depth.bounds.is_some(), "depth bias and bounds"),
    ];
    needs.into_iter().find(|need| need.0).map(|need| need.1)
}

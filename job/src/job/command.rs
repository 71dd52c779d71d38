//! What a run does.

use serde::{Deserialize, Serialize};

use super::{Arguments, Resource};

/// One step of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// Runs a compute pipeline.
    Dispatch {
        /// The pipeline.
        pipeline: usize,
        /// Workgroups along each axis.
        groups: [u32; 3],
        /// Whether it belongs to the frame; see [`Job::passes`](super::Job::passes).
        timed: bool,
    },
    /// Runs a graphics pipeline.
    Draw(Draw),
    /// Fills one level of an image.
    Clear {
        /// The image.
        image: usize,
        /// The mip level.
        level: u32,
        /// Red, green, blue and alpha as a shader would write them; or depth and stencil.
        value: [f64; 4],
    },
    /// Copies a buffer or the first level of an image, byte for byte, to the start of another.
    Copy {
        /// The source.
        from: Resource,
        /// The destination.
        to: Resource,
    },
    /// Runs commands several times.
    Repeat {
        /// How often.
        count: u32,
        /// The commands.
        commands: Vec<Command>,
    },
    /// Where [`Execution::run_checked`](crate::Execution::run_checked) stops to let its caller read. The number is the
    /// caller's.
    Checkpoint(usize),
    /// Runs a compute pipeline with arguments of its own, or indirectly.
    Step(Step),
}

impl Command {
    /// The pipeline of a dispatch or a draw, and whether it is marked as timed.
    #[doc(hidden)]
    pub fn run(&self) -> Option<(usize, bool)> {
        match self {
            Command::Dispatch { pipeline, timed, .. }
            | Command::Draw(Draw { pipeline, timed, .. })
            | Command::Step(Step { pipeline, timed, .. }) => Some((*pipeline, *timed)),
            _ => None,
        }
    }

    /// The pipeline and the arguments of a dispatch or a draw that has some of its own.
    #[doc(hidden)]
    pub fn arguments(&self) -> Option<(usize, &Arguments)> {
        match self {
            Command::Step(Step { pipeline, arguments, .. }) | Command::Draw(Draw { pipeline, arguments, .. }) => {
                (!arguments.is_empty()).then_some((*pipeline, arguments))
            }
            _ => None,
        }
    }

    /// The workgroups of a dispatch.
    #[doc(hidden)]
    pub fn groups(&self) -> Option<Groups> {
        match *self {
            Command::Dispatch { groups, .. } => Some(Groups::Direct(groups)),
            Command::Step(Step { groups, .. }) => Some(groups),
            _ => None,
        }
    }
}

/// A dispatch with all that may differ from one to the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// The compute pipeline.
    pub pipeline: usize,
    /// How many workgroups run.
    pub groups: Groups,
    /// Its bindings and push constants.
    pub arguments: Arguments,
    /// Whether it belongs to the frame; see [`Job::passes`](super::Job::passes).
    pub timed: bool,
}

impl Step {
    /// With the pipeline's own bindings and push constants.
    pub fn new(pipeline: usize, groups: Groups) -> Self {
        Step { pipeline, groups, arguments: Arguments::default(), timed: false }
    }
}

/// The workgroups of a dispatch along each axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Groups {
    /// So many.
    Direct([u32; 3]),
    /// As three words of a buffer say when the step runs. If the job writes them, it must keep them within the
    /// device's limits.
    Indirect {
        /// The buffer.
        buffer: usize,
        /// The first byte: a multiple of four.
        offset: u64,
    },
}

/// One draw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Draw {
    /// The pipeline.
    pub pipeline: usize,
    /// The buffer of each of the pipeline's [`attributes`](super::Graphics::attributes).
    pub vertex_buffers: Vec<usize>,
    /// The index buffer, and the bytes of one index: 1, 2 or 4.
    pub indices: Option<(usize, u32)>,
    /// The first vertex or index.
    pub first: u32,
    /// How many vertices or indices.
    pub count: u32,
    /// The first instance.
    pub first_instance: u32,
    /// How many instances.
    pub instances: u32,
    /// Whether it belongs to the frame; see [`Job::passes`](super::Job::passes).
    pub timed: bool,
    /// Its bindings and push constants.
    #[serde(default)]
    pub arguments: Arguments,
}

impl Draw {
    /// One instance of `count` vertices, without vertex data.
    pub fn new(pipeline: usize, count: u32) -> Self {
        let (vertex_buffers, arguments) = (Vec::new(), Arguments::default());
        Draw {
            pipeline,
            vertex_buffers,
            indices: None,
            first: 0,
            count,
            first_instance: 0,
            instances: 1,
            timed: false,
            arguments,
        }
    }
}

//! Work for a device, as plain data. Things refer to each other by their index in the [`Job`].

mod graphics;
mod pipeline;
mod resource;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use graphics::*;
pub use pipeline::*;
pub use resource::*;

/// Resources with their initial contents, pipelines, and the commands of one frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Job {
    /// What the device must offer besides what the shaders and pipelines imply.
    pub requirements: Vec<Requirement>,
    /// The modules. Layouts come from the pipelines, so these can be swapped for optimized ones.
    pub shaders: Vec<Shader>,
    /// The buffers.
    pub buffers: Vec<Buffer>,
    /// The images.
    pub images: Vec<Image>,
    /// The samplers.
    pub samplers: Vec<Sampler>,
    /// The pipelines.
    pub pipelines: Vec<Pipeline>,
    /// What a run does. Each command sees all that the ones before it wrote.
    pub commands: Vec<Command>,
}

/// Something that a device may lack, by its Vulkan name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Requirement {
    /// A member of a feature structure, such as `shaderInt64` or `robustBufferAccess2`. It is enabled.
    Feature(String),
    /// A device extension. It is enabled, unless the device's Vulkan version includes it.
    Extension(String),
    /// An instance extension.
    InstanceExtension(String),
    /// A float control, such as `shaderDenormPreserveFloat16`, or a subgroup flag, such as
    /// `VK_SUBGROUP_FEATURE_BALLOT_BIT` or `subgroupSupportedStages.fragment`.
    Property(String),
}

impl Requirement {
    /// Its name in Vulkan.
    pub fn name(&self) -> &str {
        let (Self::Feature(name) | Self::Extension(name) | Self::InstanceExtension(name) | Self::Property(name)) = self;
        name
    }
}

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
        /// Whether it belongs to the frame; see [`Job::passes`].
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
}

impl Command {
    /// The pipeline of a dispatch or a draw, and whether it is marked as timed.
    #[doc(hidden)]
    pub fn run(&self) -> Option<(usize, bool)> {
        match self {
            Command::Dispatch { pipeline, timed, .. } | Command::Draw(Draw { pipeline, timed, .. }) => {
                Some((*pipeline, *timed))
            }
            _ => None,
        }
    }
}

impl Job {
    /// Each command once, in order; the commands of a repeat follow it.
    #[doc(hidden)]
    pub fn all_commands(&self) -> impl Iterator<Item = &Command> {
        let mut stack: Vec<&Command> = self.commands.iter().rev().collect();
        std::iter::from_fn(move || {
            let command = stack.pop()?;
            if let Command::Repeat { commands, .. } = command {
                stack.extend(commands.iter().rev());
            }
            Some(command)
        })
    }

    #[doc(hidden)]
    pub fn has_timed_marks(&self) -> bool {
        self.all_commands().any(|command| matches!(command.run(), Some((_, true))))
    }

    /// The pipeline's name for each pass of a frame, in the order of [`Frame::passes`](crate::Frame::passes).
    ///
    /// The passes are the dispatches and draws marked as timed, or all of them if none is.
    pub fn passes(&self) -> Vec<&str> {
        let marked_only = self.has_timed_marks();
        let runs = self.all_commands().filter_map(Command::run).filter(|&(_, timed)| timed == marked_only);
        runs.filter_map(|(pipeline, _)| Some(self.pipelines.get(pipeline)?.name.as_str())).collect()
    }

    /// What a run can write and [`Execution::read`](crate::Execution::read) can read: storage buffers and images,
    /// attachments, and the targets of clears and copies. Multisampled depth cannot be read and is left out.
    pub fn written(&self) -> Vec<Resource> {
        let readable = |resource: &Resource| match *resource {
            Resource::Buffer(_) => true,
            Resource::Image(image) => self.images.get(image).is_some_and(Image::is_readable),
        };
        self.writable().into_iter().filter(readable).collect()
    }

    #[doc(hidden)]
    pub fn writable(&self) -> BTreeSet<Resource> {
        let mut written = BTreeSet::new();
        for command in self.all_commands() {
            match command {
                Command::Clear { image, .. } => written.extend([Resource::Image(*image)]),
                Command::Copy { to, .. } => written.extend([*to]),
                _ => {
                    let pipeline = command.run().and_then(|(pipeline, _)| self.pipelines.get(pipeline));
                    written.extend(pipeline.into_iter().flat_map(Pipeline::written));
                }
            }
        }
        written
    }

    /// Every buffer, and then every image.
    pub fn resources(&self) -> impl Iterator<Item = Resource> + use<> {
        (0..self.buffers.len()).map(Resource::Buffer).chain((0..self.images.len()).map(Resource::Image))
    }

    /// The initial contents of a buffer or an image.
    pub fn data(&self, resource: Resource) -> &[u8] {
        match resource {
            Resource::Buffer(buffer) => &self.buffers[buffer].data,
            Resource::Image(image) => &self.images[image].data,
        }
    }

    /// The name of a buffer or an image.
    pub fn name(&self, resource: Resource) -> &str {
        match resource {
            Resource::Buffer(buffer) => &self.buffers[buffer].name,
            Resource::Image(image) => &self.images[image].name,
        }
    }

    /// What repeats through a buffer or an image, where that is known.
    pub fn element(&self, resource: Resource) -> Option<crate::Element> {
        match resource {
            Resource::Buffer(buffer) => self.buffers[buffer].element.clone(),
            Resource::Image(image) => Some(self.images[image].format.element()),
        }
    }
}

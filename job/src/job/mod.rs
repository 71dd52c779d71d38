//! Work for a device, as plain data. Things refer to each other by their index in the [`Job`].

mod addresses;
mod binding;
mod command;
mod graphics;
mod pipeline;
mod requirement;
mod resource;

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[doc(hidden)]
pub use addresses::AddressMap;
pub use binding::*;
pub use command::*;
pub use graphics::*;
pub use pipeline::*;
pub use requirement::*;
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
    /// What is enabled where the device offers it, such as the features that a recorded application had.
    #[serde(default)]
    pub optional: Vec<Requirement>,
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

    /// Each pipeline, by its index, once with each command's arguments. Its own count too, unless no command uses them.
    #[doc(hidden)]
    pub fn uses(&self) -> impl Iterator<Item = (usize, Cow<'_, Pipeline>)> {
        let (given, own): (Vec<_>, Vec<_>) = self.all_commands().partition(|command| command.arguments().is_some());
        let pipelines = |commands: &[&Command]| -> BTreeSet<_> {
            commands.iter().filter_map(|command| Some(command.run()?.0)).collect()
        };
        let idle = &pipelines(&given) - &pipelines(&own);
        let own = self.pipelines.iter().map(Cow::Borrowed).enumerate().filter(move |(index, _)| !idle.contains(index));
        let given = given.into_iter().filter_map(Command::arguments);
        own.chain(given.filter_map(|(index, given)| Some((index, Cow::Owned(self.pipelines.get(index)?.with(given))))))
    }

    /// Each pipeline with a binding in every place where a command gives it one, and room for all push constants.
    #[doc(hidden)]
    pub fn layouts(&self) -> Vec<Pipeline> {
        let mut layouts = self.pipelines.clone();
        layouts.iter_mut().for_each(|layout| layout.bindings.clear());
        let mut seen = BTreeSet::new();
        for (index, used) in self.uses() {
            let layout = &mut layouts[index];
            let fresh = used.bindings.iter().filter(|binding| seen.insert((index, binding.set, binding.binding)));
            layout.bindings.extend(fresh.cloned());
            layout.push_constants.resize(layout.push_constants.len().max(used.push_constants.len()), 0);
        }
        for layout in layouts.iter_mut().filter(|layout| !layout.push_constants.is_empty()) {
            // The range must hold all that a shader declares, even if less is given.
            let declared = layout.stages.iter().filter_map(|stage| {
                let words = &self.shaders.get(stage.shader)?.words;
                crate::reflect::reflect_stage(words, &stage.entry, stage.kind.model(), &stage.spec_values())
                    .ok()?
                    .push_constants
            });
            let size = declared.map(|block| block.ty.size().min(1 << 20) as usize).max().unwrap_or(0);
            layout.push_constants.resize(size.max(layout.push_constants.len()), 0);
        }
        layouts
    }

    /// Where the buffers lie that have an address.
    #[doc(hidden)]
    pub fn address_map(&self) -> AddressMap {
        AddressMap::new(self.buffers.iter().map(|buffer| (buffer.address, buffer.data.len() as u64)))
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
    /// buffers with an address, attachments, and the targets of clears and copies. Multisampled depth cannot be read and is left out.
    pub fn written(&self) -> Vec<Resource> {
        let readable = |resource: &Resource| match *resource {
            Resource::Buffer(_) => true,
            Resource::Image(image) => self.images.get(image).is_some_and(Image::is_readable),
        };
        self.writable().into_iter().filter(readable).collect()
    }

    #[doc(hidden)]
    pub fn writable(&self) -> BTreeSet<Resource> {
        let addressed = self.buffers.iter().enumerate().filter(|(_, buffer)| buffer.address.is_some());
        let mut written: BTreeSet<_> = addressed.map(|(index, _)| Resource::Buffer(index)).collect();
        for command in self.all_commands() {
            match command {
                Command::Clear { image, .. } => written.extend([Resource::Image(*image)]),
                Command::Copy { to, .. } => written.extend([*to]),
                _ => {
                    let pipeline = command.run().and_then(|(pipeline, _)| self.pipelines.get(pipeline));
                    match (pipeline, command.arguments()) {
                        (Some(pipeline), Some((_, arguments))) => written.extend(pipeline.with(arguments).written()),
                        _ => written.extend(pipeline.into_iter().flat_map(Pipeline::written)),
                    }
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

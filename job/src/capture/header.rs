//! A dispatch's own file: its job, and where the contents lie.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Contents, MAX_DISPATCH_BYTES, read_json, write_json};
use crate::ensure::ensure;
use crate::{Command, Job, Resource};

/// Where a dispatch comes from, and how much it counts there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// With its driver.
    pub device: String,
    /// That device's. Zero if it is not known.
    pub subgroup_size: u32,
    /// How many of the application's dispatches it stands for. Zero until the capture is finished.
    pub calls: u64,
    /// The device's time for those.
    pub seconds: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub(super) version: u32,
    #[serde(flatten)]
    pub origin: Origin,
    pub(super) module: Contents,
    /// For each buffer, and then each image.
    pub(super) inputs: Vec<Contents>,
    pub(super) outputs: Vec<(Resource, Contents)>,
    /// Without its words and its data.
    pub job: Job,
}

impl Header {
    pub fn load(path: &Path) -> Result<Header, String> {
        let mut header: Header = read_json(path)?;
        header.check().map_err(|cause| format!("it is damaged: {cause}"))?;
        let Job { shaders, buffers, images, pipelines, .. } = &mut header.job;
        buffers.iter_mut().for_each(|buffer| buffer.element = None);
        let names =
            buffers.iter_mut().map(|buffer| &mut buffer.name).chain(images.iter_mut().map(|image| &mut image.name));
        // They are printed.
        for name in names.chain([&mut shaders[0].name, &mut pipelines[0].name, &mut header.origin.device]) {
            *name = name.replace(char::is_control, " ");
        }
        Ok(header)
    }

    pub fn save(&self, path: &Path) -> Result<(), String> {
        write_json(path, serde_json::to_string(self))
    }

    /// The module, the inputs and the outputs.
    pub fn contents(&self) -> impl Iterator<Item = &Contents> {
        std::iter::once(&self.module).chain(&self.inputs).chain(self.outputs.iter().map(|(_, output)| output))
    }

    /// Whether it ran on the same data.
    pub fn has_inputs_of(&self, other: &Header) -> bool {
        (&self.inputs, &self.job) == (&other.inputs, &other.job)
    }

    fn check(&self) -> Result<(), String> {
        let job = &self.job;
        let is_one = matches!(
            (&job.shaders[..], &job.pipelines[..], &job.commands[..]),
            ([_], [pipeline], [Command::Dispatch { .. }]) if pipeline.stages.len() == 1 && pipeline.graphics.is_none()
        );
        ensure!(is_one, "its job is not one dispatch of one shader");
        ensure!(self.inputs.len() == job.resources().count(), "not every buffer and image has its contents");
        self.contents().try_for_each(Contents::check)?;
        let size = self.contents().map(|contents| contents.size).fold(0, u64::saturating_add);
        ensure!(size <= MAX_DISPATCH_BYTES, "it has {size} bytes, past the limit of {} MiB", MAX_DISPATCH_BYTES >> 20);
        for (resource, output) in &self.outputs {
            let input = match *resource {
                Resource::Buffer(index) => self.inputs[..job.buffers.len()].get(index),
                Resource::Image(index) => self.inputs[job.buffers.len()..].get(index),
            };
            ensure!(input.is_some_and(|input| input.size == output.size), "an output has no input of its size");
        }
        ensure!(!self.outputs.is_empty(), "it has no output");
        Ok(())
    }
}

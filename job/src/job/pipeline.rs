//! Shaders, and pipelines with what is bound to them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Arguments, Binding, Descriptor, Graphics, Resource};
use crate::integer;

/// A SPIR-V module. It must be valid: drivers do not check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shader {
    /// Its name in messages.
    pub name: String,
    /// The module, in the machine's byte order.
    pub words: Vec<u32>,
}

/// A stage that a job can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StageKind {
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
}

impl StageKind {
    /// Its name as it ends a [`Requirement::Property`](super::Requirement::Property).
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        ["vertex", "tessellationControl", "tessellationEvaluation", "geometry", "fragment", "compute"][self as usize]
    }

    #[doc(hidden)]
    pub fn vk(self) -> ash::vk::ShaderStageFlags {
        ash::vk::ShaderStageFlags::from_raw(1 << self as u32)
    }

    #[doc(hidden)]
    pub fn model(self) -> spirv::ExecutionModel {
        use spirv::ExecutionModel::*;
        [Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, GLCompute][self as usize]
    }
}

/// A subgroup size to require.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SubgroupSize {
    /// The device's smallest.
    Min,
    /// The device's largest.
    Max,
    /// This one.
    Exactly(u32),
}

/// One entry point of a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stage {
    /// The stage.
    pub kind: StageKind,
    /// The module.
    pub shader: usize,
    /// The entry point's name.
    pub entry: String,
    /// Spec constants by id, as little-endian bytes. A boolean takes four.
    pub specialization: Vec<(u32, Vec<u8>)>,
    /// The subgroup size to require.
    pub subgroup_size: Option<SubgroupSize>,
    /// Whether every subgroup must be full.
    pub full_subgroups: bool,
    /// Whether the subgroup size may vary.
    pub varying_subgroup_size: bool,
}

impl Stage {
    /// A stage with the default of each spec constant.
    pub fn new(kind: StageKind, shader: usize, entry: impl Into<String>) -> Self {
        Stage {
            kind,
            shader,
            entry: entry.into(),
            specialization: Vec::new(),
            subgroup_size: None,
            full_subgroups: false,
            varying_subgroup_size: false,
        }
    }

    /// The bits of each spec constant that it sets, as [`reflect`](crate::reflect::reflect) takes them.
    pub fn spec_values(&self) -> BTreeMap<u32, u64> {
        self.specialization.iter().map(|(id, bytes)| (*id, integer::from_le_bytes(bytes))).collect()
    }
}

/// A compute or graphics pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pipeline {
    /// Its name in messages and reports.
    pub name: String,
    /// One compute stage, or the graphics stages.
    pub stages: Vec<Stage>,
    /// What is bound.
    pub bindings: Vec<Binding>,
    /// The push constants, from offset 0.
    pub push_constants: Vec<u8>,
    /// The fixed-function state of a graphics pipeline.
    pub graphics: Option<Graphics>,
    /// The offsets of the device addresses in the push constants; see [`Buffer::address`](super::Buffer::address).
    #[serde(default)]
    pub push_pointers: Vec<u64>,
}

impl Pipeline {
    /// A pipeline with nothing bound.
    pub fn new(name: impl Into<String>, stages: Vec<Stage>) -> Self {
        Pipeline {
            name: name.into(),
            stages,
            bindings: Vec::new(),
            push_constants: Vec::new(),
            graphics: None,
            push_pointers: Vec::new(),
        }
    }

    /// The pipeline as a command with these arguments sees it.
    #[doc(hidden)]
    pub fn with(&self, arguments: &Arguments) -> Pipeline {
        let mut pipeline = self.clone();
        let given: BTreeSet<_> = arguments.bindings.iter().map(|given| (given.set, given.binding)).collect();
        pipeline.bindings.retain(|own| !given.contains(&(own.set, own.binding)));
        pipeline.bindings.extend(arguments.bindings.iter().cloned());
        if !arguments.push_constants.is_empty() {
            pipeline.push_constants.clone_from(&arguments.push_constants);
            pipeline.push_pointers.clone_from(&arguments.push_pointers);
        }
        pipeline
    }

    /// What running it can write.
    #[doc(hidden)]
    pub fn written(&self) -> impl Iterator<Item = Resource> {
        let storage = self
            .bindings
            .iter()
            .filter(|binding| binding.kind.is_storage())
            .flat_map(|binding| binding.descriptors.iter().filter_map(Descriptor::resource));
        storage.chain(self.graphics.iter().flat_map(Graphics::attachments).map(|target| Resource::Image(target.image)))
    }
}

//! What a script declares. Things refer to each other by index, in the order of declaration.

use std::collections::BTreeMap;

use super::expect::Test;
use super::lexer::Parsed;
use super::types::DataType;
use super::{Problem, Source};
use crate::Format;
use crate::ensure::ensure;
use crate::job::{self, DescriptorKind, ImageKind, Requirement, Topology};

#[derive(Default)]
pub struct Ast {
    pub requirements: Vec<Requirement>,
    pub virtual_files: BTreeMap<String, String>,
    /// Each with its line.
    pub shaders: Vec<(usize, Source)>,
    pub data: Vec<Data>,
    pub samplers: Vec<job::Sampler>,
    pub pipelines: Vec<Pipeline>,
    pub statements: Vec<Statement>,
    pub addresses: Vec<Address>,
    pub budget: Budget,
    pub warnings: Vec<Problem>,
}

/// Counts memory before it is allocated, since a few words of a script can ask for any amount.
#[derive(Default)]
pub struct Budget {
    pub limit: u64,
    spent: u64,
}

impl Budget {
    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }

    pub fn spend(&mut self, bytes: u64) -> Parsed {
        self.spent = self.spent.saturating_add(bytes);
        ensure!(self.spent <= self.limit, "the script needs more than its limit of {} MiB of data", self.limit >> 20);
        Ok(())
    }
}

/// A `BUFFER` or an `IMAGE`. How pipelines use it decides whether the job has a buffer, an image or both.
pub struct Data {
    pub name: String,
    pub line: usize,
    pub ty: DataType,
    /// Its initial elements. Those left out are zero.
    pub bytes: Vec<u8>,
    /// The number of elements.
    pub count: u64,
    /// Width, height and depth, once something has given them.
    pub size: Option<[u32; 3]>,
    /// Whether a pipeline has set `size` to that of its framebuffer.
    pub is_target: bool,
    pub kind: ImageKind,
    pub levels: u32,
    pub samples: u32,
}

impl Data {
    pub fn new(name: &str, line: usize, ty: DataType) -> Data {
        let (name, kind) = (name.into(), ImageKind::D2);
        Data { name, line, ty, bytes: Vec::new(), count: 0, size: None, is_target: false, kind, levels: 1, samples: 1 }
    }

    pub fn resize(&mut self, size: [u32; 3]) {
        self.size = Some(size);
        self.count = size.iter().fold(1, |count: u64, &length| count.saturating_mul(length.into()));
    }

    pub fn byte_size(&self) -> u64 {
        self.count.saturating_mul(self.ty.element.stride as u64)
    }

    pub fn format(&self) -> Parsed<Format> {
        self.ty.format.ok_or_else(|| format!("{} holds matrices or structs, which have no format", self.name))
    }
}

/// `ADDRESS`: the bytes of `holder` from `at` on point `offset` bytes into `target`.
pub struct Address {
    pub line: usize,
    pub target: usize,
    pub offset: u32,
    pub holder: usize,
    pub at: u32,
}

/// A pipeline. In its descriptors and attachments, buffers and images are indices of [`Ast::data`]; in its stages,
/// shaders are indices of [`Ast::shaders`].
#[derive(Clone)]
pub struct Pipeline {
    pub line: usize,
    pub base: job::Pipeline,
    /// The spirv-opt passes for a shader.
    pub passes: BTreeMap<usize, Vec<String>>,
    pub push_constants: Option<usize>,
    /// The data of each of the graphics state's attributes.
    pub vertex_data: Vec<usize>,
    pub index_data: Option<usize>,
    /// The resolve targets, in the order of the multisampled colour attachments.
    pub resolves: Vec<usize>,
    pub stencil: (bool, [job::Stencil; 2]),
}

impl Pipeline {
    /// Each use of data, with whether it is as an image and whether it can write.
    pub fn uses(&self) -> impl Iterator<Item = (usize, bool, bool)> {
        let bound = self.base.bindings.iter().flat_map(|binding| {
            let writes = DescriptorKind::is_storage(binding.kind);
            binding.descriptors.iter().filter_map(job::Descriptor::resource).map(move |resource| match resource {
                job::Resource::Buffer(data) => (data, false, writes),
                job::Resource::Image(data) => (data, true, writes),
            })
        });
        let targets =
            self.base.graphics.iter().flat_map(job::Graphics::attachments).map(|target| (target.image, true, true));
        bound.chain(targets).chain(self.vertex_data.iter().chain(&self.index_data).map(|&data| (data, false, false)))
    }

    /// About the bytes that a copy of this takes.
    pub fn cost(&self) -> u64 {
        let descriptors: usize = self.base.bindings.iter().map(|binding| 1 + binding.descriptors.len()).sum();
        let stages = self.base.stages.iter().map(|stage| stage.entry.len() + 64 * stage.specialization.len());
        let passes = self.passes.values().flatten().map(|pass| 32 + pass.len());
        (1024
            + self.base.name.len()
            + 64 * (descriptors + self.vertex_data.len())
            + stages.chain(passes).sum::<usize>()) as u64
    }
}

pub struct Statement {
    pub line: usize,
    pub action: Action,
}

pub enum Action {
    Run { pipeline: usize, timed: bool, work: Work },
    Clear(usize),
    ClearColor(usize, [u32; 4]),
    ClearDepth(usize, f32),
    ClearStencil(usize, u32),
    Copy { from: usize, to: usize },
    Expect(usize, Test<usize>),
    Repeat(u32, Vec<Statement>),
}

pub enum Work {
    Dispatch([u32; 3]),
    /// A rectangle in pixels, whole or as a grid of columns and rows.
    Rectangle {
        origin: [f32; 2],
        size: [f32; 2],
        cells: Option<[u32; 2]>,
    },
    Array {
        topology: Topology,
        indexed: bool,
        first: u32,
        count: Option<u32>,
        first_instance: u32,
        instances: u32,
    },
}

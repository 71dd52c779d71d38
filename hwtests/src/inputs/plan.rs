//! What a job's inputs are to be: as the flags describe them, with first guesses for the rest.

use std::collections::{BTreeMap, BTreeSet};

use spvhone_job::reflect::{self, Binding, BindingKind, ExecutionModel, Interface, Scalar};
use spvhone_job::{DeviceInfo, DeviceKind, Image};

use super::block::{Block, Kind};
use super::fill::{Fill, Noise};
use super::flags::{Inputs, State, find, matching};
use super::texture::Texture;
use super::{copies, fullscreen, pointers, slot, usage};
use crate::Error;
use crate::layout::field;

/// The most descriptors in one binding.
const MAX_DESCRIPTORS: u32 = 4096;

/// Everything about a job's inputs, short of the bytes.
pub(super) struct Plan {
    pub interface: Interface,
    pub spec: BTreeMap<u32, u64>,
    pub blocks: Vec<Block>,
    /// Each with its image, still without contents.
    pub textures: Vec<(Texture, Image)>,
    pub frame: [u32; 2],
    pub groups: Option<[u32; 3]>,
    pub subgroup_size: u32,
    /// By the index of a fragment shader's input.
    pub varyings: BTreeMap<usize, Fill>,
    /// Those that matter to the shader. Of several for samplers, the last holds.
    pub states: Vec<State>,
    /// The variables through which depths are compared.
    pub comparing: BTreeSet<u32>,
    pub noise: Noise,
}

/// The bits of each spec constant that a flag sets.
pub(crate) fn specialization(interface: &Interface, inputs: &Inputs) -> Result<BTreeMap<u32, u64>, Error> {
    let mut spec = BTreeMap::new();
    let mut constants = interface.spec_constants.clone();
    constants.dedup_by_key(|constant| constant.id);
    for (name, setting) in inputs.spec.iter().flat_map(|flag| &flag.0) {
        let names = |constant: &reflect::SpecConstant| {
            [constant.name.clone(), constant.id.to_string()].into_iter().filter(|name| !name.is_empty()).collect()
        };
        let constant = &constants[find("spec constant", name, &constants, names)?];
        let wrong = |cause: &str| Error::Input(format!("spec constant {name}: {cause}"));
        let bits = match Fill::parse(setting, field(constant.scalar)).map_err(|cause| wrong(&cause))? {
            fill if fill.listed() == Some(1) => fill.bits(field(constant.scalar), Noise::new(0), 0),
            _ => return Err(wrong("it takes one value")),
        };
        spec.insert(constant.id, if constant.scalar == Scalar::Bool { bits.min(1) } else { bits });
    }
    Ok(spec)
}

fn varyings(interface: &Interface, inputs: &Inputs) -> Result<BTreeMap<usize, Fill>, Error> {
    let one = |(name, setting): &(String, _)| {
        let index = find("varying", name, &interface.inputs, fullscreen::names)?;
        let fill = Fill::parse(setting, field(fullscreen::scalar_of(&interface.inputs[index])));
        Ok((index, fill.map_err(|cause| Error::Input(format!("varying {name}: {cause}")))?))
    };
    inputs.varying.iter().flat_map(|flag| &flag.0).map(one).collect()
}

impl Plan {
    /// With what the flags say, and first guesses for the rest.
    pub fn new(words: &[u32], entry: Option<&str>, inputs: &Inputs, device: &DeviceInfo) -> Result<Self, Error> {
        let spec = specialization(&reflect::reflect(words, entry, &BTreeMap::new())?, inputs)?;
        let interface = reflect::reflect(words, entry, &spec)?;
        let is_draw = match interface.stage {
            ExecutionModel::GLCompute => false,
            ExecutionModel::Fragment => true,
            stage => return Err(Error::Unsupported(format!("a {stage:?} shader runs only as part of a script"))),
        };
        if is_draw && inputs.groups.is_some() {
            return Err(Error::Input("a fragment shader has no workgroups; --size sets its frame".into()));
        }
        if interface.workgroup_size.contains(&0) {
            return Err(Error::Input("a side of the workgroup is 0; set it with --spec".into()));
        }
        // One that is not used is bound for the sake of `--against`, unless its place is taken.
        let taken =
            |binding: &Binding| interface.bindings.iter().any(|other| other.used && slot(other) == slot(binding));
        let bound: Vec<_> = interface.bindings.iter().filter(|binding| binding.used || !taken(binding)).collect();
        let noise = Noise::new(inputs.seed.unwrap_or(1));

        let (mut textures, comparing) = (Vec::new(), usage::comparing(words));
        for &binding in &bound {
            match binding.kind {
                _ if copies(binding) > MAX_DESCRIPTORS => {
                    return Err(Error::Input(format!("{} has more than {MAX_DESCRIPTORS} descriptors", binding.name)));
                }
                BindingKind::StorageImage(mut ty)
                | BindingKind::SampledImage(mut ty)
                | BindingKind::CombinedImageSampler(mut ty) => {
                    ty.depth |= comparing.contains(&binding.id);
                    textures.push(Texture::new(binding, ty, noise));
                }
                BindingKind::StorageBuffer(_) | BindingKind::UniformBuffer(_) | BindingKind::Sampler => {}
                _ if !binding.used => {}
                _ => {
                    let kinds = "a subpass input or an acceleration structure";
                    return Err(Error::Unsupported(format!("no input can be made for {}, {kinds}", binding.name)));
                }
            }
        }
        for description in &inputs.image {
            let index = find("image", &description.name, &textures, |texture| texture.names.clone())?;
            textures[index].describe(description)?;
        }
        let first_size = textures.iter().find_map(|texture| texture.size).map(|[width, height, _]| [width, height]);
        let frame = inputs.size.or(first_size).unwrap_or(
            [match device.kind {
                DeviceKind::Interpreter => 64,
                DeviceKind::Cpu => 256,
                _ => 1024,
            }; 2],
        );
        let known_frame = (is_draw || !textures.is_empty() || inputs.size.is_some()).then_some(frame);

        let push = interface.push_constants.iter().map(|push| (push.id, Kind::Push, None, &push.ty));
        let buffers = bound.iter().filter_map(|&binding| match &binding.kind {
            BindingKind::StorageBuffer(ty) => Some((binding.id, Kind::Storage, Some(binding), ty)),
            BindingKind::UniformBuffer(ty) => Some((binding.id, Kind::Uniform, Some(binding), ty)),
            _ => None,
        });
        let blocks =
            push.chain(buffers).map(|(id, kind, binding, ty)| Block::new(id, kind, binding, ty, noise, known_frame));
        let mut blocks = blocks.collect::<Result<Vec<_>, _>>()?;
        pointers::add_targets(&mut blocks, &interface, noise, known_frame)?;
        describe_blocks(&mut blocks, inputs)?;

        let has_levels = inputs.state.contains(&State::Mipmaps);
        let textures =
            textures.into_iter().map(|texture| texture.image(frame, has_levels).map(|image| (texture, image)));
        let (textures, groups, subgroup_size) =
            (textures.collect::<Result<_, _>>()?, inputs.groups, device.subgroup_size.max(1));
        let (varyings, states) = (varyings(&interface, inputs)?, Vec::new());
        let mut plan = Self {
            interface,
            spec,
            blocks,
            textures,
            frame,
            groups,
            subgroup_size,
            varyings,
            states,
            comparing,
            noise,
        };
        let matter = plan.states_that_matter();
        plan.states = inputs.state.iter().copied().filter(|state| matter.contains(state)).collect();
        Ok(plan)
    }

    pub fn states_that_matter(&self) -> Vec<State> {
        let any = |holds: fn(&Texture) -> bool| self.textures.iter().any(|(texture, _)| holds(texture));
        let matters = |state: &&State| match state {
            State::Repeat | State::Mirror | State::Border | State::Mipmaps => any(Texture::is_filtered),
            State::Samples => any(|texture| texture.ty.multisampled),
            _ => self.is_draw(),
        };
        <State as clap::ValueEnum>::value_variants().iter().filter(matters).copied().collect()
    }

    pub fn is_draw(&self) -> bool {
        self.interface.stage == ExecutionModel::Fragment
    }

    /// The blocks that addresses reach, each with its index and the size of its buffers.
    pub fn targets(&self) -> impl Iterator<Item = (usize, &Block, u64)> {
        let targets = self.blocks.iter().enumerate().filter(|(_, block)| block.is_target());
        targets.map(|(index, block)| (index, block, block.size_with(block.length.unwrap_or(1))))
    }

    /// The block that gives each binding its contents, and the size that all of the binding's views need.
    pub fn buffers(&self) -> Vec<(&Block, &Binding, u64)> {
        let bound: Vec<_> = self.blocks.iter().filter_map(|block| Some((block, block.binding.as_ref()?))).collect();
        let one = |views: &[(&'_ Block, &'_ Binding)]| {
            let described = views.iter().position(|(block, _)| block.described);
            let size = |block: &Block| block.size_with(block.length.unwrap_or(1));
            let fixed = views.iter().map(|(block, _)| block.size_with(1));
            let open =
                views.iter().filter(|(block, _)| described.is_none() || block.described).map(|(block, _)| size(block));
            (described.unwrap_or(0), fixed.chain(open).max().unwrap_or(0))
        };
        let by_slot = bound.chunk_by(|a, b| slot(a.1) == slot(b.1));
        by_slot
            .map(|views| (one(views), views))
            .map(|((main, size), views)| (views[main].0, views[main].1, size))
            .collect()
    }
}

fn describe_blocks(blocks: &mut [Block], inputs: &Inputs) -> Result<(), Error> {
    let (push, buffers) = blocks.split_at_mut(blocks.partition_point(|block| block.kind == Kind::Push));
    for description in &inputs.buffer {
        let names = |block: &Block| block.names.clone();
        // A binding's number names all its views; the first stands for them.
        let index = match matching(&description.name, buffers, names)[..] {
            [first, .., last]
                if !buffers[first].is_target()
                    && buffers[first].binding.as_ref().map(slot) == buffers[last].binding.as_ref().map(slot) =>
            {
                first
            }
            _ => find("buffer", &description.name, buffers, names)?,
        };
        buffers[index].describe(description)?;
    }
    for (kind, blocks, flags) in [("push constant", push, &inputs.push), ("buffer member", buffers, &inputs.uniform)] {
        for (name, setting) in flags.iter().flat_map(|flag| &flag.0) {
            let leaves: Vec<_> =
                (0..blocks.len()).flat_map(|b| (0..blocks[b].leaves.len()).map(move |l| (b, l))).collect();
            let names = |&(block, leaf): &(usize, usize)| blocks[block].leaf_names(&blocks[block].leaves[leaf]);
            let (block, leaf) = leaves[find(kind, name, &leaves, names)?];
            blocks[block].assign(leaf, setting)?;
        }
    }
    Ok(())
}

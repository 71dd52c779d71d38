//! What an entry point takes and gives: its resources, constants and stage interface, with names and types.

mod addresses;
mod module;
mod shared;
mod types;

use std::collections::BTreeMap;

use spirv::{Decoration, ExecutionMode, StorageClass};
pub use spirv::{Dim, ExecutionModel, ImageFormat};
pub use types::{Member, Scalar, Struct, Type};

use module::{Declared, Module, Variable};

/// Why a module could not be reflected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The words are not a SPIR-V module.
    #[error("invalid SPIR-V: {0}")]
    Invalid(String),
    /// The entry point does not exist, or none was named and there are several.
    #[error("{0}")]
    EntryPoint(String),
}

/// The interface of one entry point, after specialization.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Interface {
    /// The entry point's name.
    pub entry: String,
    /// Its stage.
    pub stage: ExecutionModel,
    /// The workgroup size; ones in stages that have none.
    pub workgroup_size: [u32; 3],
    /// The bytes of shared memory that it uses, without padding.
    pub shared_memory: u64,
    /// Whether a fragment shader sets its own depth.
    pub writes_depth: bool,
    /// Every descriptor of the module, by set and binding. Several may share one binding.
    pub bindings: Vec<Binding>,
    /// The push constant block that the entry point uses.
    pub push_constants: Option<PushConstants>,
    /// The specialization constants, by id.
    pub spec_constants: Vec<SpecConstant>,
    /// The stage's inputs, by location. Built-ins are left out.
    pub inputs: Vec<Varying>,
    /// The stage's outputs, by location. Built-ins are left out.
    pub outputs: Vec<Varying>,
    /// What device addresses point to, by the id of their type.
    #[doc(hidden)]
    pub pointees: BTreeMap<u32, Pointee>,
}

/// What one type of device address points to.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Pointee {
    pub ty: Type,
    /// The memory behind it: the same, or an array of that if the shader computes such addresses.
    pub block: Type,
    /// The bytes of one step of `OpPtrAccessChain`.
    pub stride: u32,
}

/// A descriptor, or an array of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding within the set.
    pub binding: u32,
    /// The variable's name, or else its block's. Empty in a stripped module.
    pub name: String,
    /// The variable's result id.
    pub id: u32,
    /// The number of descriptors, or `None` for an array without a length.
    pub count: Option<u32>,
    /// What is bound.
    pub kind: BindingKind,
    /// Whether the entry point, or a function that it calls, refers to it.
    pub used: bool,
    /// Whether the declaration allows stores.
    pub writable: bool,
}

/// The kind of a descriptor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum BindingKind {
    /// A storage buffer, with its block.
    StorageBuffer(Type),
    /// A uniform buffer, with its block.
    UniformBuffer(Type),
    /// An image for reads and writes; a storage texel buffer if its `dim` is `DimBuffer`.
    StorageImage(Image),
    /// An image without a sampler; a uniform texel buffer if its `dim` is `DimBuffer`.
    SampledImage(Image),
    /// An image with its sampler.
    CombinedImageSampler(Image),
    /// A subpass input.
    InputAttachment(Image),
    /// A sampler.
    Sampler,
    /// Anything else, such as an acceleration structure.
    Other,
}

/// The type of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// What a texel's components are read as.
    pub scalar: Scalar,
    /// The dimensionality.
    pub dim: Dim,
    /// Whether it is declared as a depth image.
    pub depth: bool,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples per texel.
    pub multisampled: bool,
    /// The format that the shader declares.
    pub format: ImageFormat,
}

/// A push constant block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PushConstants {
    /// The variable's result id.
    pub id: u32,
    /// The block.
    pub ty: Type,
}

/// A specialization constant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its `SpecId`.
    pub id: u32,
    /// Its name, if it has one.
    pub name: String,
    /// Its type.
    pub scalar: Scalar,
    /// The bits of its value, after specialization.
    #[doc(hidden)]
    pub value: u64,
}

/// An input or output of a stage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Varying {
    /// The variable's name, or the member's in a block.
    pub name: String,
    /// Its first location.
    pub location: u32,
    /// Its first component.
    pub component: u32,
    /// Its type.
    pub ty: Type,
    /// Which source of a blend it is.
    #[doc(hidden)]
    pub index: u32,
}

/// Reflects the named entry point, or the only one. `spec` gives the bits of specialization constants by `SpecId`.
pub fn reflect(words: &[u32], entry: Option<&str>, spec: &BTreeMap<u32, u64>) -> Result<Interface, Error> {
    interface(Module::read(words, spec)?, entry)
}

/// As [`reflect`], for a module whose stages may share an entry point's name.
#[doc(hidden)]
pub fn reflect_stage(
    words: &[u32],
    entry: &str,
    stage: ExecutionModel,
    spec: &BTreeMap<u32, u64>,
) -> Result<Interface, Error> {
    let mut module = Module::read(words, spec)?;
    module.entry_points.retain(|entry| entry.stage == stage);
    if module.entry_points.is_empty() {
        return Err(Error::EntryPoint(format!("the module has no {stage:?} entry point")));
    }
    interface(module, Some(entry))
}

fn interface(module: Module, entry: Option<&str>) -> Result<Interface, Error> {
    let entry = module.entry_point(entry)?;
    let used = module.used_by(entry.function);

    let mut bindings: Vec<_> =
        module.variables.iter().filter_map(|var| binding(&module, var, used.contains(&var.id))).collect();
    bindings.sort_by_key(|binding| (binding.set, binding.binding));
    let push_constants = module
        .variables
        .iter()
        .find(|var| var.class == Some(StorageClass::PushConstant) && used.contains(&var.id))
        .map(|var| PushConstants { id: var.id, ty: module.data_type(var.pointee) });
    let varyings = |class| {
        let listed = module.variables.iter().filter(|var| var.class == Some(class) && entry.listed.contains(&var.id));
        let mut all: Vec<_> = listed.flat_map(|var| varyings(&module, var)).collect();
        all.sort_by_key(|varying| (varying.location, varying.component));
        all
    };
    let mut spec_constants = module.spec_constants.clone();
    spec_constants.sort_by_key(|constant| constant.id);

    Ok(Interface {
        entry: entry.name.clone(),
        stage: entry.stage,
        workgroup_size: workgroup_size(&module, entry.function),
        shared_memory: shared::shared_memory(&module, &used),
        writes_depth: module.mode(entry.function, ExecutionMode::DepthReplacing).is_some(),
        bindings,
        push_constants,
        spec_constants,
        inputs: varyings(StorageClass::Input),
        outputs: varyings(StorageClass::Output),
        pointees: module.far_pointers.iter().map(|&(pointer, ty)| (pointer, pointee(&module, pointer, ty))).collect(),
    })
}

fn pointee(module: &Module, pointer: u32, id: u32) -> Pointee {
    let ty = module.data_type(id);
    let stride = module.decoration(pointer, None, Decoration::ArrayStride).unwrap_or(ty.size() as u32);
    let is_stepped = module.addresses.stepped.contains(&pointer) && ty.runtime_array().is_none();
    let is_block = matches!(ty, Type::Struct(_)) && !is_stepped;
    let block = if is_block { ty.clone() } else { ty.repeated(stride, module.pointer_in(id)) };
    Pointee { ty, block, stride }
}

/// The name and stage of each entry point.
pub fn entry_points(words: &[u32]) -> Result<Vec<(String, ExecutionModel)>, Error> {
    let module = Module::read(words, &BTreeMap::new())?;
    Ok(module.entry_points.into_iter().map(|entry| (entry.name, entry.stage)).collect())
}

fn workgroup_size(module: &Module, function: u32) -> [u32; 3] {
    let values = |ids: &[u32]| ids.iter().map(|&id| module.constant(id).unwrap_or(1) as u32).collect::<Vec<_>>();
    // A constant decorated WorkgroupSize overrides the execution modes.
    let size = (module.workgroup_size.map(values))
        .or_else(|| module.mode(function, ExecutionMode::LocalSizeId).map(values))
        .or_else(|| module.mode(function, ExecutionMode::LocalSize).map(<[u32]>::to_vec));
    size.and_then(|size| size.try_into().ok()).unwrap_or([1; 3])
}

fn binding(module: &Module, var: &Variable, used: bool) -> Option<Binding> {
    let binding = module.decoration(var.id, None, Decoration::Binding)?;
    let (mut ty, mut count) = (var.pointee, Some(1u32));
    while let Some(&(element, length)) = module.arrays.get(&ty) {
        count = count.zip(length).map(|(count, length)| count.saturating_mul(length));
        ty = element;
    }
    let has = |id, member, decoration| module.decoration(id, member, decoration).is_some();
    let mut writable = !has(var.id, None, Decoration::NonWritable);
    let kind = match (var.class, module.types.get(&ty)) {
        (Some(class), Some(Declared::Data(block @ Type::Struct(layout)))) => {
            writable &= (0..layout.members.len() as u32).any(|i| !has(ty, Some(i), Decoration::NonWritable));
            if class == StorageClass::StorageBuffer || has(ty, None, Decoration::BufferBlock) {
                BindingKind::StorageBuffer(block.clone())
            } else {
                BindingKind::UniformBuffer(block.clone())
            }
        }
        (_, Some(Declared::Opaque(kind))) => kind.clone(),
        _ => BindingKind::Other,
    };
    let name = [var.id, ty].into_iter().map(|id| module.name(id, None)).find(|name| !name.is_empty());
    Some(Binding {
        set: module.decoration(var.id, None, Decoration::DescriptorSet).unwrap_or(0),
        binding,
        name: name.unwrap_or_default(),
        id: var.id,
        count,
        writable: writable && matches!(kind, BindingKind::StorageBuffer(_) | BindingKind::StorageImage(_)),
        kind,
        used,
    })
}

/// The variable itself, or the members of a block whose locations stand on its members.
fn varyings(module: &Module, var: &Variable) -> Vec<Varying> {
    let varying = |id, member, ty| {
        Some(Varying {
            name: module.name(id, member),
            location: module.decoration(id, member, Decoration::Location)?,
            component: module.decoration(id, member, Decoration::Component).unwrap_or(0),
            index: module.decoration(id, member, Decoration::Index).unwrap_or(0),
            ty,
        })
    };
    let ty = module.data_type(var.pointee);
    match (varying(var.id, None, ty.clone()), ty) {
        (Some(whole), _) => vec![whole],
        (None, Type::Struct(block)) => (0..)
            .zip(&block.members)
            .filter_map(|(i, member)| varying(var.pointee, Some(i), member.ty.clone()))
            .collect(),
        (None, _) => Vec::new(),
    }
}

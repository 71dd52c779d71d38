//! Modules, the stages that use them, and the pipelines made of those.

use std::sync::{Arc, Mutex, OnceLock};

use ash::vk;
use spirv::Op;
use spvhone_job::reflect::{self, ExecutionModel, Interface};
use spvhone_job::words::{instructions, string};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::journal;
use crate::sync::lock;
use crate::tuning::Variant;
use crate::vulkan::raw;

pub struct Module {
    pub words: Vec<u32>,
    pub hash: u128,
    pub debug_name: Mutex<String>,
}

impl Module {
    pub unsafe fn new(code: *const u8, size: usize) -> Arc<Module> {
        let bytes = raw::slice(code, size as u32);
        let words = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        Arc::new(Module { words, hash: xxh3_128(bytes), debug_name: Mutex::default() })
    }

    pub fn id(&self) -> String {
        format!("{:016x}", self.hash as u64)
    }

    /// The name of the source file, as debug information gives it.
    fn file(&self) -> Option<String> {
        let head = || instructions(&self.words).take_while(|(op, _)| *op != Some(Op::Function));
        let named = head().find_map(|(op, operands)| operands.get(2).filter(|_| op == Some(Op::Source)));
        let mut strings = head().filter(|(op, operands)| *op == Some(Op::String) && !operands.is_empty());
        let is_path = |text: &str| text.contains('.') && !text.contains('\n') && text.len() < 1024;
        let path = strings.find_map(|(_, operands)| {
            Some(string(&operands[1..]).0).filter(|text| named.map_or_else(|| is_path(text), |id| *id == operands[0]))
        })?;
        path.rsplit(['/', '\\']).next().map(String::from).filter(|name| !name.is_empty())
    }
}

/// One entry point with its constants.
pub struct Stage {
    pub module: Arc<Module>,
    pub entry: String,
    /// By id.
    pub constants: Vec<(u32, Vec<u8>)>,
    pub subgroup_size: Option<u32>,
    pub flags: vk::PipelineShaderStageCreateFlags,
    /// Of the module, the entry point and the constants.
    pub hash: u128,
}

impl Stage {
    pub unsafe fn new(
        module: Arc<Module>,
        entry: *const std::ffi::c_char,
        constants: *const vk::SpecializationInfo,
        chain: *const std::ffi::c_void,
        flags: vk::PipelineShaderStageCreateFlags,
    ) -> Arc<Stage> {
        let (entry, info) = (raw::text(entry), constants.as_ref().copied().unwrap_or_default());
        let data = raw::slice(info.p_data.cast::<u8>(), info.data_size as u32);
        let value = |place: &vk::SpecializationMapEntry| {
            Some((place.constant_id, data.get(place.offset as usize..)?.get(..place.size)?.to_vec()))
        };
        let mut constants: Vec<_> =
            raw::slice(info.p_map_entries, info.map_entry_count).iter().filter_map(value).collect();
        constants.sort();
        let mut hasher = Xxh3::new();
        hasher.update(&module.hash.to_le_bytes());
        hasher.update(format!("{entry:?}{constants:?}").as_bytes());
        let size = raw::find::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>(chain);
        let subgroup_size = size.map(|size| size.required_subgroup_size);
        Arc::new(Stage { module, entry, constants, subgroup_size, flags, hash: hasher.digest128() })
    }

    /// The module's id, and more where that could stand for several stages.
    pub fn id(&self) -> String {
        let is_plain = self.entry == "main" && self.constants.is_empty();
        if is_plain { self.module.id() } else { format!("{}-{:08x}", self.module.id(), self.hash as u32) }
    }

    /// The bits of its constants, by id.
    pub fn values(&self) -> std::collections::BTreeMap<u32, u64> {
        self.constants.iter().map(|(id, bytes)| (*id, spvhone_job::integer::from_le_bytes(bytes))).collect()
    }

    /// What a person can find it by.
    pub fn name(&self) -> String {
        let given = Some(lock(&self.module.debug_name).clone()).filter(|name| !name.is_empty());
        let name = given.or_else(|| self.module.file()).unwrap_or_else(|| self.module.id());
        if self.entry == "main" { name } else { format!("{name}:{}", self.entry) }
    }
}

/// A bind point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Compute,
    Graphics,
    Rays,
}

/// A compute pipeline, and those that stand in for it where their facts hold.
pub struct Variants {
    pub own: vk::Pipeline,
    pub others: Vec<(&'static Variant, vk::Pipeline)>,
}

/// A pipeline, or shader objects that are bound together.
pub struct Program {
    pub kind: Kind,
    pub stages: Vec<Arc<Stage>>,
    /// The same in every process for the same stages.
    pub key: u64,
    pub debug_name: Mutex<String>,
    /// Whether its descriptors lie in buffers, not in sets.
    pub has_descriptor_buffers: bool,
    pub variants: OnceLock<Variants>,
    interface: OnceLock<Result<Interface, String>>,
}

impl Program {
    pub fn new(kind: Kind, stages: Vec<Arc<Stage>>, has_descriptor_buffers: bool) -> Arc<Program> {
        let key = Self::key_of(&stages);
        Arc::new(Program {
            kind,
            stages,
            key,
            debug_name: Mutex::default(),
            has_descriptor_buffers,
            variants: OnceLock::new(),
            interface: OnceLock::new(),
        })
    }

    pub fn key_of(stages: &[Arc<Stage>]) -> u64 {
        let key = |stage: &Arc<Stage>| stage.hash as u64 ^ u64::from(stage.subgroup_size.unwrap_or(0));
        stages.iter().map(key).fold(0, u64::wrapping_add)
    }

    pub fn describe(&self) -> journal::Pipeline {
        let mut names: Vec<_> = self.stages.iter().map(|stage| stage.name()).collect();
        names.dedup();
        let own = Some(lock(&self.debug_name).clone()).filter(|name| !name.is_empty());
        let name = own.unwrap_or_else(|| if names.is_empty() { "unknown shaders".into() } else { names.join(" + ") });
        journal::Pipeline {
            name: name.replace(char::is_control, " "),
            kind: ["compute", "graphics", "ray tracing"][self.kind as usize].into(),
            shaders: self.stages.iter().map(|stage| stage.id()).collect(),
        }
    }

    /// What its compute stage takes.
    pub fn interface(&self) -> Result<&Interface, String> {
        let reflect = || {
            let stage = self.stages.first().ok_or("its shader came without SPIR-V")?;
            reflect::reflect_stage(&stage.module.words, &stage.entry, ExecutionModel::GLCompute, &stage.values())
                .map_err(|error| error.to_string())
        };
        self.interface.get_or_init(reflect).as_ref().map_err(String::clone)
    }
}

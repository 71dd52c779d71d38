//! The features and extensions that a job needs of a device.

use std::collections::HashSet;

use ash::vk;
use rspirv::dr::Operand;
use spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass};
use spvhone_job::words::{instructions, string};
use spvhone_job::*;

use crate::vulkan::{Enabled, Physical, module_for};

struct Needs<'a> {
    device: &'a Physical,
    enabled: Enabled,
}

/// What the job's own requirements enable. These may change results, where what `of` adds only allows things.
pub(crate) fn asked_for(job: &Job, device: &Physical) -> Result<Enabled, Error> {
    let mut needs = Needs { device, enabled: Enabled::default() };
    job.requirements.iter().try_for_each(|requirement| needs.require(requirement))?;
    job.optional.iter().for_each(|wish| _ = needs.require(wish));
    Ok(needs.enabled)
}

pub(crate) fn of(job: &Job, device: &Physical) -> Result<Enabled, Error> {
    let mut needs = Needs { device, enabled: asked_for(job, device)? };
    // Only the validator could tell which block layouts a module relies on.
    needs.allow(&["scalarBlockLayout", "uniformBufferStandardLayout", "maintenance4"]);
    let mut seen = HashSet::new();
    needs.feature_if(job.buffers.iter().any(|buffer| buffer.address.is_some()), "bufferDeviceAddress")?;
    for (_, pipeline) in job.uses() {
        for stage in &pipeline.stages {
            if seen.insert((stage.shader, stage.kind)) {
                needs.module(&module_for(device, &job.shaders[stage.shader].words), stage.kind)?;
            }
            needs.subgroups(stage)?;
        }
        for binding in &pipeline.bindings {
            binding.descriptors.iter().try_for_each(|descriptor| needs.descriptor(job, binding.kind, descriptor))?;
        }
        if let Some(state) = &pipeline.graphics {
            needs.graphics(job, state)?;
        }
    }
    let mirrors = job.samplers.iter().any(|sampler| sampler.address_modes.contains(&AddressMode::MirrorClampToEdge));
    if mirrors {
        needs.require(&Requirement::Extension("VK_KHR_sampler_mirror_clamp_to_edge".into()))?;
    }
    needs.feature_if(mirrors && device.minor >= 2, "samplerMirrorClampToEdge")?;
    needs.feature_if(job.images.iter().any(|image| image.kind == ImageKind::CubeArray), "imageCubeArray")?;
    for command in job.all_commands() {
        match *command {
            Command::Draw(Draw { indices: Some((_, 1)), .. }) => needs.feature_if(true, "indexTypeUint8")?,
            Command::Clear { image, value, .. } if job.images[image].format.has_depth() => needs.depths(&value[..1])?,
            _ => {}
        }
    }
    Ok(needs.enabled)
}

impl Needs<'_> {
    fn require(&mut self, requirement: &Requirement) -> Result<(), Error> {
        let is_met = self.device.enable(requirement, &mut self.enabled);
        is_met.then_some(()).ok_or_else(|| Error::Unsupported(requirement.name().into()))
    }

    fn feature_if(&mut self, needed: bool, name: &str) -> Result<(), Error> {
        if needed { self.require(&Requirement::Feature(name.into())) } else { Ok(()) }
    }

    /// Enables the features that the device has. For those that a module may or may not rely on.
    fn allow(&mut self, names: &[&str]) {
        for &name in names {
            self.device.enable(&Requirement::Feature(name.into()), &mut self.enabled);
        }
    }

    fn module(&mut self, words: &[u32], stage: StageKind) -> Result<(), Error> {
        let minor = (words[1] >> 8) & 0xff;
        match (minor, self.device.minor) {
            (..=3, _) | (..=5, 2..) | (6, 3..) => {}
            (4, _) => self.require(&Requirement::Extension("VK_KHR_spirv_1_4".into()))?,
            _ => return Err(Error::Unsupported(format!("SPIR-V 1.{minor}"))),
        }
        for (op, operands) in instructions(words) {
            op.map_or(Ok(()), |op| self.instruction(op, operands, stage))?;
        }
        match stage {
            StageKind::Compute => {}
            StageKind::Fragment => self.allow(&["fragmentStoresAndAtomics"]),
            _ => self.allow(&["vertexPipelineStoresAndAtomics", "shaderTessellationAndGeometryPointSize"]),
        }
        Ok(())
    }

    fn instruction(&mut self, op: Op, operands: &[u32], stage: StageKind) -> Result<(), Error> {
        match (op, operands) {
            (Op::Capability, &[number]) => {
                let unknown = || Error::Unsupported(format!("the SPIR-V capability {number}"));
                self.capability(Capability::from_u32(number).ok_or_else(unknown)?)
            }
            (Op::Extension, name) => self.device.enable_spirv_extension(&string(name).0, &mut self.enabled),
            (Op::ExecutionMode | Op::ExecutionModeId, &[_, mode, ref rest @ ..]) => {
                let control = match ExecutionMode::from_u32(mode) {
                    Some(ExecutionMode::LocalSizeId) => return self.feature_if(true, "maintenance4"),
                    Some(ExecutionMode::DenormPreserve) => "DenormPreserve",
                    Some(ExecutionMode::DenormFlushToZero) => "DenormFlushToZero",
                    Some(ExecutionMode::SignedZeroInfNanPreserve) => "SignedZeroInfNanPreserve",
                    Some(ExecutionMode::RoundingModeRTE) => "RoundingModeRTE",
                    Some(ExecutionMode::RoundingModeRTZ) => "RoundingModeRTZ",
                    _ => return Ok(()),
                };
                rest.iter()
                    .try_for_each(|bits| self.require(&Requirement::Property(format!("shader{control}Float{bits}"))))
            }
            (Op::Variable, &[_, _, class, _initializer]) => {
                self.feature_if(class == StorageClass::Workgroup as u32, "shaderZeroInitializeWorkgroupMemory")
            }
            // Without the feature, a driver may write the second blend source to the target.
            (Op::Decorate, &[_, kind, 1]) => self.feature_if(kind == Decoration::Index as u32, "dualSrcBlend"),
            (Op::TerminateInvocation, _) => self.feature_if(true, "shaderTerminateInvocation"),
            _ if (Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32).contains(&(op as u32)) => {
                self.require(&Requirement::Property(format!("subgroupSupportedStages.{}", stage.name())))
            }
            _ => Ok(()),
        }
    }

    fn capability(&mut self, capability: Capability) -> Result<(), Error> {
        self.device.enable_capability(capability, &mut self.enabled)?;
        for implied in Operand::Capability(capability).required_capabilities() {
            // Vulkan does not list every capability that another implies.
            _ = self.capability(implied);
        }
        match capability {
            Capability::GroupNonUniform => self.allow(&["shaderSubgroupExtendedTypes", "subgroupBroadcastDynamicId"]),
            // The validator lets narrow types into blocks without the capabilities for that.
            Capability::Int16 | Capability::Float16 => {
                self.allow(&["storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess", "storagePushConstant16"])
            }
            Capability::Int8 => {
                self.allow(&["storageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess", "storagePushConstant8"])
            }
            // Vulkan 1.2 includes its extension, but only with both of these.
            Capability::ShaderViewportIndexLayerEXT if self.device.minor >= 2 => {
                ["shaderOutputLayer", "shaderOutputViewportIndex"]
                    .iter()
                    .try_for_each(|name| self.feature_if(true, name))?
            }
            Capability::VulkanMemoryModel => self.allow(&["vulkanMemoryModelDeviceScope"]),
            Capability::WorkgroupMemoryExplicitLayoutKHR => {
                self.allow(&["workgroupMemoryExplicitLayoutScalarBlockLayout"])
            }
            _ => {}
        }
        Ok(())
    }

    fn subgroups(&mut self, stage: &Stage) -> Result<(), Error> {
        self.feature_if(stage.full_subgroups, "computeFullSubgroups")?;
        self.feature_if(stage.varying_subgroup_size || stage.subgroup_size.is_some(), "subgroupSizeControl")?;
        let [least, greatest] = self.device.subgroup_sizes;
        match stage.subgroup_size {
            Some(_) if !self.device.subgroup_size_stages.contains(stage.kind.vk()) => {
                Err(Error::Unsupported(format!("required subgroup sizes in {} shaders", stage.kind.name())))
            }
            Some(SubgroupSize::Exactly(size)) if !(least..=greatest).contains(&size) => {
                Err(Error::Unsupported(format!("subgroups of {size} (it has {least} to {greatest})")))
            }
            _ => Ok(()),
        }
    }

    fn format(&self, format: Format, in_buffer: bool, needed: vk::FormatFeatureFlags) -> Result<(), Error> {
        let offered = self.device.format(format);
        let offered = if in_buffer { offered.buffer_features } else { offered.optimal_tiling_features };
        if offered.contains(needed) {
            Ok(())
        } else {
            Err(Error::Unsupported(format!("{needed:?} for format {format}")))
        }
    }

    fn descriptor(&mut self, job: &Job, kind: DescriptorKind, descriptor: &Descriptor) -> Result<(), Error> {
        use vk::FormatFeatureFlags as F;
        match *descriptor {
            Descriptor::Texels { format, .. } | Descriptor::TexelRange { format, .. } => self.format(
                format,
                true,
                if kind.is_storage() { F::STORAGE_TEXEL_BUFFER } else { F::UNIFORM_TEXEL_BUFFER },
            ),
            Descriptor::Image { image, sampler, .. } => {
                let image = &job.images[image];
                let blends = |sampler: &Sampler| {
                    sampler.compare.is_none() && [sampler.mag_filter, sampler.min_filter].contains(&Filter::Linear)
                };
                if sampler.is_some_and(|sampler| blends(&job.samplers[sampler])) {
                    self.format(image.format, false, F::SAMPLED_IMAGE_FILTER_LINEAR)?;
                }
                self.feature_if(kind.is_storage() && image.samples > 1, "shaderStorageImageMultisample")
            }
            _ => Ok(()),
        }
    }

    fn depths(&mut self, values: &[impl Copy + Into<f64>]) -> Result<(), Error> {
        if values.iter().all(|&value| (0.0..=1.0).contains(&value.into())) {
            return Ok(());
        }
        self.require(&Requirement::Extension("VK_EXT_depth_range_unrestricted".into()))
    }

    fn graphics(&mut self, job: &Job, state: &Graphics) -> Result<(), Error> {
        if !self.device.can_draw() {
            return Err(Error::Unsupported("a graphics queue".into()));
        }
        use Topology::*;
        let adjacency =
            [LineListWithAdjacency, LineStripWithAdjacency, TriangleListWithAdjacency, TriangleStripWithAdjacency];
        let lists = [PointList, LineList, TriangleList, LineListWithAdjacency, TriangleListWithAdjacency];
        let factors = state.blend.iter().flat_map(|b| [b.color, b.alpha]).flat_map(|e| [e.source, e.destination]);
        for (needed, name) in [
            (adjacency.contains(&state.topology), "geometryShader"),
            (state.primitive_restart && lists.contains(&state.topology), "primitiveTopologyListRestart"),
            (state.primitive_restart && state.topology == PatchList, "primitiveTopologyPatchListRestart"),
            (state.polygon_mode != PolygonMode::Fill, "fillModeNonSolid"),
            (state.depth.clamp, "depthClamp"),
            (state.depth.bounds.is_some(), "depthBounds"),
            (state.depth.bias.is_some_and(|[_, clamp, _]| clamp != 0.0), "depthBiasClamp"),
            (factors.max() >= Some(BlendFactor::Src1Color), "dualSrcBlend"),
        ] {
            self.feature_if(needed, name)?;
        }
        self.allow(&["fullDrawIndexUint32", "independentBlend"]);
        if state.topology == PointList || state.polygon_mode == PolygonMode::Point {
            // Gives points a size where the shader does not.
            self.allow(&["maintenance5"]);
        }
        for range in state.viewport.map(|viewport| viewport.depth_range).iter().chain(&state.depth.bounds) {
            self.depths(range)?;
        }
        for attribute in &state.attributes {
            self.format(attribute.format, true, vk::FormatFeatureFlags::VERTEX_BUFFER)?;
        }
        for target in state.colors.iter().flatten().filter(|_| state.blend.is_some()) {
            let format = job.images[target.image].format;
            if !format.is_integer() {
                self.format(format, false, vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND)?;
            }
        }
        Ok(())
    }
}

//! Shader stages, and pipelines made of them. No resource is needed yet.

use std::ffi::CString;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use spvhone_job::{self as job, Error, Job};

use super::descriptors::Layout;
use super::logical::Owned;
use super::{Logical, graphics, reconvergence};

/// What a `VkPipelineShaderStageCreateInfo` points at.
struct Stage<'a> {
    stage: &'a job::Stage,
    module: Owned<vk::ShaderModule>,
    entry: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
}

impl<'a> Stage<'a> {
    fn new(device: &Arc<Logical>, job: &Job, stage: &'a job::Stage) -> Result<Stage<'a>, Error> {
        let words = reconvergence::module_for(&device.physical, &job.shaders[stage.shader].words);
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: a job's modules are valid, and the device has enabled what they need.
        let module = device.own(unsafe { device.raw.create_shader_module(&info, None) })?;
        let entry =
            CString::new(&*stage.entry).map_err(|_| Error::Invalid("an entry point's name has a NUL".into()))?;
        let (mut constants, mut data) = (Vec::new(), Vec::new());
        for (id, value) in &stage.specialization {
            data.resize(data.len().next_multiple_of(8), 0);
            constants.push(vk::SpecializationMapEntry {
                constant_id: *id,
                offset: data.len() as u32,
                size: value.len(),
            });
            data.extend(value);
        }
        Ok(Stage { stage, module, entry, constants, data })
    }

    fn flags(&self) -> vk::PipelineShaderStageCreateFlags {
        let mut flags = vk::PipelineShaderStageCreateFlags::empty();
        if self.stage.full_subgroups {
            flags |= vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
        }
        if self.stage.varying_subgroup_size {
            flags |= vk::PipelineShaderStageCreateFlags::ALLOW_VARYING_SUBGROUP_SIZE;
        }
        flags
    }
}

pub struct Pipeline {
    pub raw: Owned<vk::Pipeline>,
    pub layout: Layout,
    pub render_pass: Option<Owned<vk::RenderPass>>,
    /// What the driver took for the modules and the pipeline.
    pub time: Duration,
}

impl Pipeline {
    pub fn new(
        device: &Arc<Logical>,
        job: &Job,
        pipeline: &job::Pipeline,
        flags: vk::PipelineCreateFlags,
    ) -> Result<Pipeline, Error> {
        let layout = Layout::new(device, pipeline)?;
        let render_pass =
            pipeline.graphics.as_ref().map(|state| graphics::render_pass(device, job, state)).transpose()?;
        let start = Instant::now();

        let stages =
            pipeline.stages.iter().map(|stage| Stage::new(device, job, stage)).collect::<Result<Vec<_>, _>>()?;
        let specializations: Vec<_> = (stages.iter())
            .map(|stage| vk::SpecializationInfo::default().map_entries(&stage.constants).data(&stage.data))
            .collect();
        let mut sizes: Vec<_> = (pipeline.stages.iter())
            .map(|stage| {
                let size = device.physical.subgroup_size(stage.subgroup_size?);
                Some(vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(size))
            })
            .collect();
        let infos: Vec<_> = (stages.iter().zip(&specializations).zip(&mut sizes))
            .map(|((stage, specialization), size)| {
                let info = vk::PipelineShaderStageCreateInfo::default()
                    .flags(stage.flags())
                    .stage(stage.stage.kind.vk())
                    .module(*stage.module)
                    .name(&stage.entry)
                    .specialization_info(specialization);
                size.iter_mut().fold(info, |info, size| info.push_next(size))
            })
            .collect();

        let created = match pipeline.graphics.as_ref().zip(render_pass.as_ref()) {
            Some((state, pass)) => {
                let info = vk::GraphicsPipelineCreateInfo::default().flags(flags).stages(&infos);
                graphics::create(device, job, state, info.layout(*layout.raw).render_pass(**pass))
            }
            None => {
                let info = vk::ComputePipelineCreateInfo::default().flags(flags).stage(infos[0]).layout(*layout.raw);
                // SAFETY: the layout covers what the stage uses, and the stage is within the device's limits.
                unsafe { device.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
            }
        };
        let raw = device.own(created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error))?;
        Ok(Pipeline { raw, layout, render_pass, time: start.elapsed() })
    }
}

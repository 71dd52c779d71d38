//! What the driver reports of a compiled pipeline, through VK_KHR_pipeline_executable_properties.

use std::collections::BTreeMap;
use std::sync::Arc;

use ash::{khr, vk};
use spvhone_job::{self as job, Error, Job};

use super::pipeline::Pipeline;
use super::{Doing, Logical};

/// The statistics of the executables that hold the pipeline's first stage, summed.
pub fn statistics(device: &Arc<Logical>, job: &Job, pipeline: &job::Pipeline) -> Result<BTreeMap<String, f64>, Error> {
    let compiled = Pipeline::new(device, job, pipeline, vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)?;
    let functions = khr::pipeline_executable_properties::Device::new(&device.physical.instance.raw, &device.raw);
    let info = vk::PipelineInfoKHR::default().pipeline(*compiled.raw);
    // SAFETY: the device has `pipelineExecutableInfo` enabled, and the pipeline is its own.
    let executables = unsafe { functions.get_pipeline_executable_properties(&info) }.doing("list executables")?;

    let mut sums = BTreeMap::new();
    for (index, _) in (0..).zip(&executables).filter(|(_, found)| found.stages.contains(pipeline.stages[0].kind.vk())) {
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(*compiled.raw).executable_index(index);
        // SAFETY: the pipeline was created to capture statistics, and has this executable.
        for statistic in unsafe { functions.get_pipeline_executable_statistics(&info) }.doing("give statistics")? {
            // SAFETY: the format says which member of the union is set.
            let value = unsafe {
                match statistic.format {
                    vk::PipelineExecutableStatisticFormatKHR::BOOL32 => statistic.value.b32.into(),
                    vk::PipelineExecutableStatisticFormatKHR::INT64 => statistic.value.i64 as f64,
                    vk::PipelineExecutableStatisticFormatKHR::UINT64 => statistic.value.u64 as f64,
                    _ => statistic.value.f64,
                }
            };
            *sums.entry(statistic.name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()).or_default() +=
                value;
        }
    }
    Ok(sums)
}

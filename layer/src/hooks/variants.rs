//! A variant is a second pipeline that rests on facts. Those are checked when a dispatch is recorded: the variant is
//! bound for that dispatch alone, and the application's own pipeline again after it.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;

use crate::capture::{Bound, Groups};
use crate::device::Device;
use crate::facts::Facts;
use crate::journal;
use crate::shaders::{self, Program, Variants};
use crate::vulkan::raw;

/// The recorded dispatches of pipelines that have variants: without one, and with one.
static COUNTS: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

/// Makes the variants of a compute pipeline that has just been made from `info`, which has these flags.
pub unsafe fn create(
    device: &Device,
    cache: vk::PipelineCache,
    info: &vk::ComputePipelineCreateInfo,
    flags: u64,
    own: vk::Pipeline,
) {
    use vk::PipelineCreateFlags as Flags;
    let is_plain = flags & u64::from((Flags::DERIVATIVE | Flags::LIBRARY_KHR | Flags::INDIRECT_BINDABLE_NV).as_raw()) == 0
        // Without a layout, push constants come by a command that the layer does not follow.
        && info.layout != vk::PipelineLayout::null()
        && [info.p_next, info.stage.p_next].into_iter().all(|chain| raw::unknown(chain).is_none());
    let Some(program) = device.pipelines.get(own).filter(|program| is_plain && program.stages.len() == 1) else {
        return;
    };
    let (gpu, mut others) = (&device.gpu, Vec::new());
    for (variant, words) in shaders::variants(&program.stages[0], gpu) {
        let made = gpu.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None).and_then(
            |module| {
                let made = gpu.raw.create_compute_pipelines(cache, &[info.stage(info.stage.module(module))], None);
                gpu.raw.destroy_shader_module(module, None);
                made.map_err(|(_, error)| error)
            },
        );
        match made {
            Ok(made) => others.push((variant, made[0])),
            Err(error) => {
                journal::note(format!("the driver refused a variant of {}: {error:?}", program.stages[0].id()))
            }
        }
    }
    if !others.is_empty() {
        _ = program.variants.set(Variants { own, others });
    }
}

pub unsafe fn destroy(device: &Device, program: &Program) {
    let others = program.variants.get().into_iter().flat_map(|variants| &variants.others);
    others.for_each(|&(_, pipeline)| device.gpu.raw.destroy_pipeline(pipeline, None));
}

/// The variant for a dispatch, and the pipeline to bind after it.
pub fn choose(device: &Device, program: &Program, bound: &Bound, groups: Option<Groups>) -> Option<[vk::Pipeline; 2]> {
    let Variants { own, others } = program.variants.get()?;
    let mut seen =
        Facts::new(&bound.push_constants, if let Some(Groups::Direct(counts)) = groups { Some(counts) } else { None });
    let wants_buffers =
        !program.has_descriptor_buffers && others.iter().any(|(variant, _)| variant.facts.are_of_buffers());
    if let Some(interface) = wants_buffers.then(|| program.interface().ok()).flatten() {
        seen.add_buffers(interface, |slot| bound.extent(slot));
        // Two imports may be of the same memory.
        seen.apart.retain(|_| !device.resources.has_imports.load(Ordering::Relaxed));
    }
    let chosen = others.iter().find(|(variant, _)| variant.facts.hold_in(&seen));
    COUNTS[usize::from(chosen.is_some())].fetch_add(1, Ordering::Relaxed);
    chosen.map(|&(_, variant)| [variant, *own])
}

/// Says how often the facts held.
pub fn report() {
    let [without, with] = COUNTS.each_ref().map(|count| count.swap(0, Ordering::Relaxed));
    if with + without > 0 {
        journal::note(format!(
            "a variant was used in {with} of {} recorded dispatches of the pipelines that have one",
            with + without
        ));
    }
}

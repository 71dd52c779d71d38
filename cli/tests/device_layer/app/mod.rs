//! An application that knows nothing of spvhone's layer. It computes one known result in each of the ways that Vulkan
//! offers, and prints how each went. It is this test program, started again with only [`run`] chosen.
//!
//! It destroys nothing unless a way is about that, as many applications do not.

#![allow(unsafe_op_in_unsafe_fn, reason = "nearly every line calls Vulkan")]

mod binding;
mod gpu;
mod pipelines;
mod submission;
mod work;

use std::sync::Arc;

use gpu::Gpu;
use work::Work;

/// In the kernel's results, and once among its words.
pub const MARK: u32 = 0x5a5a_0000;

/// Its name, the extension that it needs, and itself.
type Way = (&'static str, &'static str, unsafe fn(&mut Work));

pub const WAYS: &[Way] = &[
    ("plain", "", |work| unsafe { work.run(Work::dispatch) }),
    ("dynamic-offset", "", binding::dynamic_offset),
    ("template", "", binding::template),
    ("copied-set", "", binding::copied_set),
    ("overlap", "", binding::overlap),
    ("push-descriptors", "VK_KHR_push_descriptor", binding::pushed),
    ("inline-uniform", "", binding::inline_uniform),
    ("texel-buffer", "", binding::texel_buffer),
    ("sampled-image", "", binding::sampled_image),
    ("storage-image", "", binding::storage_image),
    ("address", "", binding::address),
    ("descriptor-buffer", "VK_EXT_descriptor_buffer", binding::descriptor_buffer),
    ("indirect", "", submission::indirect),
    ("based", "", submission::based),
    ("secondary", "", submission::secondary),
    ("resubmitted", "", submission::resubmitted),
    ("timeline", "", submission::wait_before_signal),
    ("chained-module", "VK_KHR_maintenance5", pipelines::chained_module),
    ("shader-object", "VK_EXT_shader_object", pipelines::shader_object),
    ("draw", "", pipelines::draw),
    ("library", "VK_EXT_graphics_pipeline_library", pipelines::library),
    ("mesh", "VK_EXT_mesh_shader", pipelines::mesh),
    ("rays", "VK_KHR_ray_tracing_pipeline", pipelines::rays),
];

/// `APP_WAYS` chooses among the ways, `APP_DEVICE` a device that is `robust` or `older`, `APP_DEFINE` a macro of the
/// kernel, and `APP_END` how the process ends. Half of the ways have a second device.
#[test]
fn run() {
    let chosen = std::env::var("APP_WAYS").ok();
    let is_chosen = |way: &Way| chosen.as_ref().is_none_or(|names| names.split(',').any(|name| name == way.0));
    let devices = unsafe { [Gpu::new(), Gpu::new()] }.map(Arc::new);
    let start = |(number, &(name, extension, way)): (u32, &Way)| {
        let gpu = devices[number as usize % 2].clone();
        std::thread::spawn(move || unsafe {
            if !gpu.has(extension) {
                return format!("{name}: skipped, as the device lacks {extension}");
            }
            let mut work = Work::new(gpu, name, number);
            way(&mut work);
            format!("{name}: {}", if work.is_right() { "right" } else { "wrong" })
        })
    };
    let threads: Vec<_> = (1..).zip(WAYS).filter(|(_, way)| is_chosen(way)).map(start).collect();
    let lines: Vec<_> = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
    lines.iter().for_each(|line| println!("way {line}"));
    match std::env::var("APP_END").as_deref() {
        Ok("hang") => std::thread::sleep(std::time::Duration::from_secs(100)),
        Ok(code) => std::process::exit(code.parse().unwrap()),
        Err(_) => assert!(!lines.iter().any(|line| line.ends_with("wrong")), "{lines:?}"),
    }
}

//! The functions that stand in for a device's. Each passes its call on exactly once, whatever goes wrong around it.

pub mod bindings;
pub mod buffers;
pub mod calls;
pub mod pipelines;
pub mod resources;
pub mod sets;
pub mod submit;
pub mod variants;

use ash::vk;

use crate::device::Device;
use crate::journal::guard;
use crate::sync::lock;
use crate::timing::Recording;

/// The name of a function's type, and ours.
pub struct Hook(pub &'static str, pub *const ());

impl Hook {
    pub fn name(&self) -> &'static str {
        &self.0["PFN_".len()..]
    }

    pub unsafe fn function(&self) -> unsafe extern "system" fn() {
        std::mem::transmute(self.1)
    }
}

/// Checks each function against the type that names it.
macro_rules! hooks {
    ($($type:ident $function:ident,)*) => {
        &[$($crate::hooks::Hook(stringify!($type), $function as ash::vk::$type as *const ()),)*]
    };
}
pub(crate) use hooks;

type Allocator<'a> = *const vk::AllocationCallbacks<'a>;

/// Takes note of what a call made, if it succeeded.
fn made(result: vk::Result, note: impl FnOnce()) -> vk::Result {
    if result == vk::Result::SUCCESS {
        guard(note);
    }
    result
}

fn with_recording<T>(
    device: &Device,
    commands: vk::CommandBuffer,
    work: impl FnOnce(&mut Recording) -> T,
) -> Option<T> {
    guard(|| device.recordings.get(commands).map(|recording| work(&mut lock(&recording))))?
}
